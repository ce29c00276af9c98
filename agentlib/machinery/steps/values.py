"""Reads a learner's values without running any of their code: no `__repr__`, property, `__iter__` or metaclass.

So a type is tested with `issubclass(type(value), ...)`, since `isinstance` asks the value for its `__class__`.
"""

import ast
import enum
import re
import types
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from agentlib.languages import say
from agentlib.pictures.canvas import shorten
from agentlib.pictures.references import MOST_ROWS, Inside, first_members, with_the_classes

MOST_LETTERS, MOST_FIELDS, MOST_MESSAGES = 80, 200, 100
BRACKETS: dict[Any, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", deque: "[]"}
# Their `repr` shows no other object.
PLAIN_MODULES = ("decimal", "fractions", "pathlib", "pathlib._local", "re", "uuid")
PLAIN_TYPES = (types.NoneType, bool, float, complex, range, types.EllipsisType)
# A drawing is saved in the notebook, which is handed in.
API_KEY = re.compile(r"sk-ant-[\w-]+")
_name, _mro, _vars = (vars(type)[key].__get__ for key in ("__name__", "__mro__", "__dict__"))


def is_a(value: Any, kind: Any) -> bool:
    return issubclass(type(value), kind)


def _module(kind: type) -> str:
    module = vars(type)["__module__"].__get__(kind)
    return module if type(module) is str else ""


def _class_has(kind: type, name: str) -> bool:
    return any(name in _vars(base) for base in _mro(kind))


def _attributes(value: Any) -> dict[str, Any]:
    found: dict[Any, Any] = {}
    for base in _mro(type(value)):
        holder = _vars(base).get("__dict__")
        if is_a(holder, types.GetSetDescriptorType | types.MemberDescriptorType):
            found |= islice(_text_keyed(holder.__get__(value)), MOST_FIELDS)
        for name, slot in _vars(base).items() if "__slots__" in _vars(base) else ():
            if type(slot) is types.MemberDescriptorType:
                try:
                    found[name] = slot.__get__(value)
                except AttributeError:  # It is not set yet.
                    continue
    return {name: item for name, item in found.items() if not name.startswith("__")}


def _text_keyed(mapping: Any) -> Iterator[tuple[str, Any]]:
    return ((key, item) for key, item in islice(dict.items(mapping), MOST_FIELDS) if type(key) is str)


def class_data(kind: type) -> dict[str, Any]:
    """What a learner's class holds besides methods."""
    return {
        name: item
        for base in reversed(_mro(kind))
        if _module(base) == "__main__"
        for name, item in _vars(base).items()
        if type(name) is str and not name.startswith("_") and not _class_has(type(item), "__get__")
    }


def _fields(value: Any) -> dict[str, Any] | None:
    """None for a library's object, such as a client, whose insides are no business of the learner's."""
    kind = type(value)
    if is_a(value, type | BaseException | enum.Enum):
        return None
    if _module(kind) == "__main__" or kind is types.SimpleNamespace:
        return _attributes(value)
    if _class_has(kind, "__pydantic_fields__") or _class_has(kind, "__dataclass_fields__"):
        return {name: item for name, item in _attributes(value).items() if item is not None and name[:1] != "_"}
    return None


def _telling_fields(value: Any) -> dict[str, Any] | None:
    """Of a reply and its blocks, only what an agent's loop goes by."""
    fields = _fields(value)
    if fields and _module(type(value)).startswith("anthropic."):
        return {
            name: fields[name]
            for name in ("stop_reason", "content", "text", "thinking", "name", "input")
            if name in fields
        } or fields
    return fields


def as_text(value: Any, room: int = MOST_LETTERS) -> str:
    """Like the start of `repr(value)`, whatever its size."""
    text = ""
    for piece in _pieces(value, room, ()):
        text += piece
        if len(text) > room:
            return printable(text[:room]) + "…"
    return printable(text)


def printable(text: str) -> str:
    return API_KEY.sub("sk-ant-…", text.encode(errors="replace").decode())


def _pieces(value: Any, room: int, around: tuple[int, ...]) -> Iterator[str]:
    kind = type(value)
    if (text := _single(value, room)) is not None:
        yield text
        return
    if id(value) in around:
        yield "…"
        return
    around = (*around, id(value))
    container = next((base for base in BRACKETS if issubclass(kind, base)), None)
    entries: Iterator[tuple[str, Any]]
    if issubclass(kind, dict):
        opening, closing = "{}"
        entries = (("".join(islice(_pieces(key, room, around), 20)) + ": ", item) for key, item in dict.items(value))
    elif container:
        opening, closing = BRACKETS[container][0], BRACKETS[container][1]
        size = container.__len__(value)
        if container in (set, frozenset) and not size:
            opening, closing = "set(", ")"
        closing = ",)" if container is tuple and size == 1 else closing
        entries = (("", item) for item in container.__iter__(value))
    elif len(around) > 2 and _module(kind).startswith("anthropic.") and type(_attributes(value).get("type")) is str:
        yield f"<{_attributes(value)['type']}>"  # A block, within its reply.
        return
    elif (fields := _telling_fields(value)) is not None:
        opening, closing = f"{_name(kind)}(", ")"
        entries = ((f"{name}=", item) for name, item in fields.items())
    else:
        yield f"<{_name(kind)}>"
        return
    yield opening
    for index, (label, item) in enumerate(entries):
        yield (", " if index else "") + label
        yield from _pieces(item, room, around)
    yield closing


def _single(value: Any, room: int) -> str | None:
    """The text of a value that holds no others."""
    kind = type(value)
    if issubclass(kind, enum.Enum):
        return f"{_name(kind)}.{_attributes(value).get('_name_')}"
    if issubclass(kind, str):
        return repr(str.__getitem__(value, slice(room)))
    if issubclass(kind, PLAIN_TYPES):
        plain: Any = next(base for base in PLAIN_TYPES if issubclass(kind, base))
        return plain.__repr__(value)
    if issubclass(kind, int):
        return int.__repr__(value) if int.bit_length(value) < 2000 else say("<아주 큰 int>", "<a huge int>")
    if issubclass(kind, bytes):
        return repr(bytes.__getitem__(value, slice(room)))
    if issubclass(kind, type):
        return f"<class {_name(value)}>"
    if kind is types.MethodType:
        return as_text(value.__func__, room)
    if kind is types.FunctionType or kind is types.BuiltinFunctionType:
        return f"<function {value.__name__}>"
    if issubclass(kind, BaseException):
        return f"{_name(kind)}({', '.join(as_text(part, room) for part in _arguments(value))})"
    if issubclass(kind, ast.AST):
        return _tree(value)
    if _module(kind) == "datetime" and getattr(value, "tzinfo", None) is None:
        return str(value)
    return repr(value) if _module(kind) in PLAIN_MODULES else None


def _arguments(error: BaseException) -> list[Any]:
    return [part for part in vars(BaseException)["args"].__get__(error)[:3] if not is_a(part, BaseException | tuple)]


def error_text(error: BaseException) -> str:
    arguments = _arguments(error)
    is_sentence = len(arguments) == 1 and type(arguments[0]) is str and not is_a(error, KeyError)
    said = printable(arguments[0][:200]) if is_sentence else ", ".join(map(as_text, arguments))
    return _name(type(error)) + (f": {said}" if said else "")


def _tree(node: ast.AST) -> str:
    """A node of lesson 08's reads as the sum that it stands for."""
    parts: list[Any] = [node]
    for part in parts:
        is_node = is_a(part, ast.AST) and _module(type(part)) in ("ast", "_ast")
        if len(parts) > 300 or not (is_node or any(type(part) is kind for kind in (list, str, int, *PLAIN_TYPES))):
            return f"<{_name(type(node))}>"
        parts += vars(part).values() if is_node else part[:300] if type(part) is list else ()
    try:
        return f"<{_name(type(node))} {ast.unparse(node)}".rstrip() + ">"
    except (AttributeError, TypeError, ValueError, KeyError):  # It was built by hand, and lacks a part.
        return f"<{_name(type(node))}>"


def look_inside(value: Any) -> Inside | None:
    kind = type(value)
    if issubclass(kind, dict):
        entries = ((as_text(key, 24), item, False) for key, item in dict.items(value))
        return first_members(_name(kind), entries, dict.__len__(value))
    if issubclass(kind, set):
        return first_members(_name(kind), (("·", item, False) for item in set.__iter__(value)), set.__len__(value))
    if issubclass(kind, list):
        size = list.__len__(value)
        # A long list is seen to grow at its end.
        shown = range(size) if size <= MOST_ROWS else [*range(MOST_ROWS - 3), *range(size - 3, size)]
        members = [(str(index), list.__getitem__(value, index), False) for index in shown]
        return Inside(_name(kind), members, say(f"(모두 {size}개)", f"({size} in all)") if size > MOST_ROWS else "")
    if issubclass(kind, type):
        members = with_the_classes(class_data(value), {})
        return first_members(f"class {_name(value)}", members, len(members)) if members else None
    fields = None if issubclass(kind, str | int | float | tuple) else _telling_fields(value)
    if fields is None:
        return None
    members = with_the_classes(fields, class_data(kind))
    return first_members(_name(kind), members, len(members))


class Brief(NamedTuple):
    """An object on one line. It `is_lossy` if that leaves out data of the learner's."""

    text: str
    is_lossy: bool = False


def brief_of(value: Any) -> Brief | None:
    """None for the learner's classes and their instances, which always get a box."""
    if is_a(value, type) or _module(type(value)) == "__main__":
        return None
    text = as_text(value)
    first = next(list.__iter__(value), None) if is_a(value, list) else value
    return Brief(text, text.endswith("…") and not _module(type(first)).startswith("anthropic."))


def as_messages(value: Any) -> list[Any] | None:
    """A copy in plain data, if it is a list of messages."""
    if type(value) is not list or not 0 < len(value) <= MOST_MESSAGES:
        return None
    for message in value:
        fields = dict(_text_keyed(message)) if type(message) is dict else {}
        if type(fields.get("role")) is not str or "content" not in fields:
            return None
    return [_plain(message, [150], 6) for message in value]


def _plain(value: Any, room: list[int], depth: int) -> Any:
    room[0] -= 1
    if type(value) is str:
        return shorten(printable(value[:200]), 130)
    if value is None or type(value) is bool or type(value) is float or (type(value) is int and abs(value) < 1e18):
        return value
    if room[0] > 0 and depth:
        if type(value) is list or type(value) is tuple:
            return [_plain(item, room, depth - 1) for item in value[:20]] + ["…"] * (len(value) > 20)
        fields = dict(_text_keyed(value)) if is_a(value, dict) else _fields(value)
        if fields is not None:
            return {printable(key[:60]): _plain(item, room, depth - 1) for key, item in islice(fields.items(), 20)}
    return as_text(value)
