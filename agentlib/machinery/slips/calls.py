"""Calls that fail before they start, and functions that were never called."""

import ast
import builtins
import dis
import inspect
import re
from typing import Any

from agentlib.languages import say
from agentlib.machinery.slips.scene import UNKNOWN, Scene
from agentlib.machinery.slips.slip import Slip


def bad_call(scene: Scene) -> Slip | None:
    call = scene.node
    if not isinstance(call, ast.Call):
        return None
    target = scene.held_by(call.func)
    owner = scene.value_of(call.func.value) if isinstance(call.func, ast.Attribute) else UNKNOWN
    if target is not UNKNOWN and target is not None and not callable(target) and not hasattr(target, "__get__"):
        return _not_a_function(scene, call, target)
    if any(isinstance(one, ast.Starred) for one in call.args) or not all(one.arg for one in call.keywords):
        return None
    if inspect.isclass(target) and target.__module__ == "__main__":
        if "__init__" not in vars(target) and not _takes(target, call, extra=0):
            fitting = [name for name, method in methods_of(target).items() if _takes(method, call, extra=1)]
            return misspelt_init(scene, target, fitting) or misplaced(scene, target, "__init__")
        target, owner = vars(target).get("__init__"), None
    if owner is UNKNOWN or not inspect.isfunction(target) or "." not in target.__qualname__ or inspect.ismodule(owner):
        return None
    parameters = list(inspect.signature(target).parameters)
    if inspect.isclass(owner) and isinstance(call.func, ast.Attribute):
        # `Base.method(self)` is a right way to call, and then something else is missing.
        at_hand = [scene.frame.f_locals.get("self"), *map(scene.value_of, call.args[:1])]
        has_instance = any(one is UNKNOWN or isinstance(one, owner) for one in at_hand)
        is_one_short = parameters[:1] == ["self"] and _takes(target, call, extra=1)
        return class_for_instance(scene, call.func.value, owner) if is_one_short and not has_instance else None
    if "self" in parameters or not _takes(target, call, extra=0):
        return None
    # It has its `self` under another name.
    if parameters and (parameters[0] in ("this", "me") or sorted(parameters[0].lower()) == sorted("self")):
        return None
    ko = f"파이썬은 인스턴스를 첫 인자로 넘기므로 인자가 하나 넘칩니다. `self`를 빠뜨렸다면 `def {target.__name__}(self, ...)`로 고치세요."
    en = f"Python passes the instance first, which makes one argument too many. If `self` is missing, write `def {target.__name__}(self, ...)`."
    return scene.slip("self", say(ko, en))


def _not_a_function(scene: Scene, call: ast.Call, value: Any) -> Slip:
    written, kind, instead = scene.text_of(call.func), type(value).__name__, ""
    only = call.args[0] if len(call.args) == 1 and not call.keywords else None
    key = scene.value_of(only) if only else UNKNOWN
    owner = scene.value_of(call.func.value) if isinstance(call.func, ast.Attribute) else UNKNOWN
    if written in vars(builtins) or inspect.isfunction(getattr(type(owner), getattr(call.func, "attr", ""), None)):
        ko = "이 값이 같은 이름의 함수를 가리고 있습니다. 값에 다른 이름을 붙이고 커널을 재시작하세요."
        en = "It hides the function of that name. Give the value another name, and restart the kernel."
    elif only and (isinstance(value, dict) or (isinstance(value, list | tuple | str) and type(key) is int)):
        ko, en = "항목을 꺼내려면 대괄호를 쓰세요.", "To take an item from it, use square brackets."
        is_there = isinstance(key, str | int) and key in (value if isinstance(value, dict) else range(len(value)))
        instead = f"{written}[{scene.text_of(only)}]" if is_there and not isinstance(call.func, ast.Tuple) else ""
    elif type(value) in (int, float) and only:
        ko, en = "곱하려던 것이라면 괄호 앞에 `*`를 쓰세요.", "To multiply, write `*` before the bracket."
    elif not call.args and not call.keywords and not inspect.ismodule(value):
        ko, en = "그 값을 쓰려던 것이라면 소괄호를 빼세요.", "If you want that value, drop the brackets."
    else:
        ko, en = "그런데 뒤에 소괄호가 와서 파이썬이 호출하려고 했습니다.", "The brackets after it make Python call it."
    fact = say(
        f"`{written}`(은)는 함수가 아니라 {kind} 값입니다. ", f"`{written}` is a value of type {kind}, not a function. "
    )
    return scene.slip("not_a_function", fact + say(ko, en), call if instead else call.func, instead)


def _takes(function: Any, call: ast.Call, extra: int) -> bool:
    try:
        inspect.signature(function).bind(*range(len(call.args) + extra), **{str(k.arg): 0 for k in call.keywords})
    except TypeError:
        return False
    return True


def methods_of(kind: type) -> dict[str, Any]:
    return {one.__name__: one for one in vars(kind).values() if inspect.isfunction(one)}


def stores(method: Any, name: str) -> bool:
    return any(step.opname == "STORE_ATTR" and step.argval == name for step in dis.get_instructions(method))


def misplaced(scene: Scene, kind: type, name: str) -> Slip | None:
    """A method that is indented too far is inside the one above it. Not far enough, it is outside the class."""
    inner = [code for one in methods_of(kind).values() for code in one.__code__.co_consts if inspect.iscode(code)]
    outer = getattr(scene.frame.f_globals.get(name), "__code__", None)
    if not any(code and code.co_name == name and code.co_varnames[:1] == ("self",) for code in [*inner, outer]):
        return None
    ko = f"`def {name}`(은)는 `class {kind.__name__}` 바로 안쪽에 있지 않아서 그 메서드가 아닙니다. 메서드로 만들려면 `class`보다 네 칸 안쪽에 맞추고 셀을 다시 실행하세요."
    en = f"`def {name}` is not directly inside `class {kind.__name__}`, so it is not its method. To make it one, put it four spaces in from `class`, and run its cell again."
    return scene.slip("method", say(ko, en))


def misspelt_init(scene: Scene, kind: type, candidates: list[str]) -> Slip | None:
    """`candidates` are the methods that would have prevented the error, had they been `__init__`."""
    found = next((name for name in candidates if re.fullmatch("(?i)_*(init|int|inti|innit|ini)_*", name)), "")
    if "__init__" in vars(kind) or not found:
        return None
    ko = f"`{found}` 메서드는 인스턴스를 만들 때 실행되지 않습니다. 밑줄이 앞뒤에 두 개씩인 `__init__`으로 고치세요."
    en = f"Python does not call `{found}` to make an instance. Spell it `__init__`, with two underscores on each side."
    return scene.slip("init", say(ko, en))


def class_for_instance(scene: Scene, node: ast.expr, kind: type) -> Slip:
    ko = f"`{scene.text_of(node)}`에 든 것은 인스턴스가 아니라 클래스입니다. 인스턴스는 `{kind.__name__}(...)`처럼 소괄호를 붙여 만드세요."
    en = f"`{scene.text_of(node)}` is the class, not an instance. Make one with brackets: `{kind.__name__}(...)`."
    return scene.slip("call", say(ko, en), node)


def not_called(scene: Scene, message: str) -> Slip | None:
    functions = [node for node in scene.operands() if inspect.isroutine(scene.held_by(node))]
    names_the_type = re.search(r"""(['"]|not )(function|method|builtin_function_or_method)\b""", message)
    return needs_brackets(scene, functions[0]) if len(functions) == 1 and names_the_type else None


def needs_brackets(scene: Scene, node: ast.expr) -> Slip:
    written = scene.text_of(node)
    ko = f"`{written}`만 쓰면 함수 자체를 가리킵니다. 결과를 얻으려면 `{written}(...)`처럼 소괄호를 붙여 호출하세요."
    en = f"`{written}` is the function itself. To get its result, call it with round brackets: `{written}(...)`."
    return scene.slip("call", say(ko, en), node)
