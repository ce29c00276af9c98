"""Works out which names and objects point at which. `names.py` draws the result."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from agentlib.languages import say
from agentlib.pictures.canvas import shorten

MOST_ROWS = 8
MOST_DEPTH = 4
MOST_BOXES = 30


# Label, value, and whether the value is only found by looking in the class.
Member = tuple[str, Any, bool]


@dataclass(eq=False)
class Row:
    text: str
    target: "Box | None" = None
    from_class: bool = False
    is_marked: bool = False
    # Its label and the identity of the object, whether that has a box or is written out.
    holds: tuple[str, int] | None = None


@dataclass(eq=False)
class Box:
    """`identity` tells the same box in another picture."""

    title: str
    column: int
    rows: list[Row] = field(default_factory=list)
    arrows_in: int = 0
    identity: object = None
    is_marked: bool = False


class Inside(NamedTuple):
    """The first members of an object that gets a box, and a last row for whatever they leave out."""

    title: str
    members: list[Member]
    rest: str = ""


def find_boxes(names: dict[str, Any]) -> list[Box]:
    """The first box holds the names. Each changeable object gets one box, however it is reached."""
    return link([(Box(say("이름", "names"), 0), names)], _inside, repr)


def link(
    scopes: list[tuple[Box, dict[str, Any]]], look_inside: Callable[[Any], Inside | None], as_text: Callable[[Any], str]
) -> list[Box]:
    """Fills each scope's box with its names. The boxes of the objects follow those."""
    references: Counter[int] = Counter()
    insides: dict[int, Inside | None] = {}
    boxes: dict[int, Box] = {}

    def inside_of(value: Any) -> Inside | None:
        if id(value) not in insides:
            insides[id(value)] = look_inside(value)
        return insides[id(value)]

    def count(value: Any, depth: int) -> None:
        if depth <= MOST_DEPTH and (inside := inside_of(value)):
            references[id(value)] += 1
            for _, item, _ in inside.members if references[id(value)] == 1 else ():
                count(item, depth + 1)

    def row(label: str, value: Any, column: int, inline: bool, from_class: bool = False) -> Row:
        has_room = column <= MOST_DEPTH and (len(boxes) < MOST_BOXES or id(value) in boxes)
        inside = inside_of(value) if has_room else None
        holds = (label, id(value)) if inside else None
        if not inside or (inline and references[id(value)] < 2):
            return Row(shorten(f"{label}: {as_text(value)}", 64 if inline else 36), from_class=from_class, holds=holds)
        if id(value) not in boxes:
            boxes[id(value)] = new = Box(inside.title, column, identity=id(value))
            is_container = issubclass(type(value), list | dict | set)
            new.rows = [row(key, item, column + 1, is_container, found) for key, item, found in inside.members]
            new.rows += [Row(inside.rest)] if inside.rest else []
            new.rows = new.rows or [Row(say("(비어 있음)", "(empty)"))]
        target = boxes[id(value)]
        target.arrows_in += 1
        target.column = max(target.column, column)
        return Row(shorten(label, 36), target, from_class, holds=holds)

    for _, names in scopes:
        for value in names.values():
            count(value, 1)
    for scope, names in scopes:
        scope.rows = [row(name, value, 1, inline=False) for name, value in names.items()]
    for box in boxes.values():
        # A box stands next to what it points at, so that its arrows are short.
        box.column = max(box.column, min((row.target.column for row in box.rows if row.target), default=0) - 1)
    insides.clear()
    return [*(scope for scope, _ in scopes), *boxes.values()]


def first_members(title: str, members: Iterable[Member], total: int) -> Inside:
    return Inside(title, list(islice(members, MOST_ROWS)), f"… +{total - MOST_ROWS}" if total > MOST_ROWS else "")


def with_the_classes(own: dict[str, Any], inherited: dict[str, Any]) -> list[Member]:
    label = say("{} (클래스의 것)", "{} (the class's)")
    return [(key, item, False) for key, item in own.items()] + [
        (label.format(key), item, True) for key, item in inherited.items() if key not in own
    ]


def _inside(value: Any) -> Inside | None:
    if not _changeable(value):
        return None
    members = _members(value)
    title = f"class {value.__name__}" if isinstance(value, type) else type(value).__name__
    return first_members(title, members, len(members))


def _changeable(value: Any) -> bool:
    return isinstance(value, list | dict | set) or (
        hasattr(value, "__dict__") and not inspect.isroutine(value) and not inspect.ismodule(value)
    )


def _members(value: Any) -> list[Member]:
    if isinstance(value, dict):
        return [(repr(key), item, False) for key, item in value.items()]
    if isinstance(value, list | set):
        return [(str(index) if isinstance(value, list) else "·", item, False) for index, item in enumerate(value)]

    def data(owner: Any) -> dict[str, Any]:
        return {
            key: item for key, item in vars(owner).items() if not key.startswith("__") and not hasattr(item, "__get__")
        }

    return with_the_classes(data(value), {} if isinstance(value, type) else data(type(value)))
