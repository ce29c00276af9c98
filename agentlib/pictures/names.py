"""Boxes and arrows: which names and objects point at which list."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from agentlib.languages import say
from agentlib.pictures.canvas import BLUE, GREEN, GREY, MONOSPACE, ORANGE, YELLOW, columns, shorten, show
from agentlib.pictures.references import Box, Row, find_boxes

LINE, LETTER, COLUMN_GAP, BOX_GAP, LANE = 18, 7.3, 36, 12, 4
# The letters that fit across an output in a narrow window.
LETTERS_ACROSS = 58
LETTERS_STACKED = 36
# In pixels: the room for an output on a phone, and what a page takes beside an output.
PHONE, MARGINS = 320, 110


@dataclass
class Place:
    x: float
    y: float
    width: float
    letters: int


class Drawing(NamedTuple):
    width: float
    height: float
    shapes: list[str]

    def opening(self, label: str) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape(label)}" '
            f'viewBox="0 0 {self.width:.0f} {self.height:.0f}" width="{self.width:.0f}" fill="currentColor" '
            f'style="max-width:100%;height:auto;font-size:12px;{MONOSPACE}">'
        )

    def whole(self, label: str) -> str:
        return f"{self.opening(label)}{''.join(self.shapes)}</svg>"


def show_names(**names: Any) -> None:
    """Draw what each name points at, as in `show_names(a=a, b=b)`. Shared objects are orange."""
    boxes = find_boxes(names)
    wide, narrow, text = side_by_side(boxes), stacked(boxes), _as_text(boxes)
    if wide.width <= max(narrow.width, PHONE):
        return show(f"<div>{wide.whole(text)}</div>", text)
    # Where the wide one would shrink to small print, the other takes its place.
    name = f"agentlib-names-{wide.width:.0f}"
    swap = f".{name}>:first-child{{display:none}}.{name}>div{{display:block!important}}"
    style = f"<style>@media (max-width:{0.9 * wide.width + MARGINS:.0f}px){{{swap}}}</style>"
    show(
        f'<div class="{name}">{wide.whole(text)}<div style="display:none">{narrow.whole(text)}</div>{style}</div>', text
    )


def side_by_side(boxes: list[Box], letters_across: int = LETTERS_ACROSS, is_steady: bool = False) -> Drawing:
    """If it `is_steady`, a box goes by its first arrow alone, so that a later one does not move it."""
    places = _arrange(boxes, letters_across, is_steady)
    width = max(place.x + place.width for place in places.values()) + 22
    height = max(place.y + _height(item, place.letters) for item, place in _items(places)) + 2
    return Drawing(width, height, [*(_box(box, places[box]) for box in boxes), *_arrows(boxes, places)])


def stacked(boxes: list[Box]) -> Drawing:
    """For a phone: one box under another, with the arrows in lanes on the right."""
    width = LETTER * max(columns(line) for box in boxes for _, line in _lines(box, LETTERS_STACKED)) + 26
    places, y = {}, 2.0
    for box in sorted(boxes, key=lambda box: box.column):
        places[box] = Place(2, y, width, LETTERS_STACKED)
        y += _height(box, LETTERS_STACKED) + BOX_GAP / 2
    targets = [box for box in places if box.arrows_in]
    shapes, edge, gap = [_box(box, place) for box, place in places.items()], width + 2, min(7, 42 / (len(targets) or 1))
    for box, place in places.items():
        for row, target, level in _pointing(box, place):
            lane, end = 16 + gap * targets.index(target), places[target].y + 13
            turn = 5 if end > level else -5
            path = f" h{lane - 5:.0f} q5 0 5 {turn} V{end - turn:.0f} q0 {turn} -5 {turn} H{edge + 8:.0f}"
            shapes.append(_arrow(row, target, (edge, level), path, (edge, end), -1))
    return Drawing(edge + 18 + gap * len(targets), y, shapes)


def _title(box: Box) -> str:
    shared = say(f" · {box.arrows_in}곳에서 공유", f" · shared by {box.arrows_in}")
    return box.title + (shared if box.arrows_in > 1 else "")


@functools.lru_cache(maxsize=4096)
def _wrapped(text: str, letters: int) -> list[str]:
    lines = [""]
    for word in text.split(" "):
        if lines[-1].strip() and columns(f"{lines[-1]} {word}") > letters:
            lines.append(" ")
        lines[-1] += f" {word}" if lines[-1] else word
        # A word that is far too long for a line would make its whole column wide.
        while columns(lines[-1]) > letters + 6:
            head = shorten(lines[-1], letters + 1)[:-1]
            lines[-1:] = [head, "  " + lines[-1][len(head) :]]
    return lines


def _lines(box: Box, letters: int) -> list[tuple[Row | None, str]]:
    title = [(None, line) for line in _wrapped(_title(box), max(letters, 20))]
    return [*title, *((row, line) for row in box.rows for line in _wrapped(row.text, letters))]


def _height(item: Box | None, letters: int) -> int:
    return LINE * len(_lines(item, letters)) + 8 if item else LANE


def _items(places: dict[Any, Place]) -> Iterator[tuple[Box | None, Place]]:
    return ((key if isinstance(key, Box) else None, place) for key, place in places.items())


def _arrange(boxes: list[Box], letters_across: int, is_steady: bool) -> dict[Any, Place]:
    """A place for each box. An arrow that passes a column gets a lane there, keyed by (its row, the column)."""
    numbers = sorted({box.column for box in boxes})
    letters = max(letters_across // max(len(numbers) - 1, 1), 16)
    arrows = [(box, row, row.target) for box in boxes for row in box.rows if row.target]
    # How far down the page each arrow is, as it leaves the column before.
    levels: dict[Row, float] = {}
    places: dict[Any, Place] = {}
    x = 2.0
    for number in numbers:
        stack: dict[Any, float] = {}
        for box in (box for box in boxes if box.column == number):
            coming = [levels[row] for _, row, target in arrows if target is box and row in levels]
            coming = coming[:1] if is_steady else coming
            stack[box] = sum(coming) / len(coming) if coming else 0
        width = LETTER * max(columns(line) for box in stack for _, line in _lines(box, letters)) + 26
        stack |= {(row, number): levels[row] for box, row, target in arrows if box.column < number < target.column}
        y = 2.0
        for key in sorted(stack, key=stack.__getitem__):
            place = places[key] = Place(x, y, width, letters)
            if isinstance(key, Box):
                levels |= {row: y + 13 + LINE * at for at, (row, _) in enumerate(_lines(key, letters)) if row}
            else:
                levels[key[0]] = y
            y = place.y + _height(key if isinstance(key, Box) else None, letters) + BOX_GAP
        x += width + COLUMN_GAP
    return places


def _colour(box: Box) -> str:
    return ORANGE if box.arrows_in > 1 else BLUE if box.arrows_in else GREEN if box.is_marked else GREY


def _box(box: Box, place: Place) -> str:
    shapes = [
        f'<rect x="{place.x:.0f}" y="{place.y:.0f}" width="{place.width:.0f}" height="{_height(box, place.letters)}" '
        f'rx="6" fill="{_colour(box)}" fill-opacity="0.13" stroke="{_colour(box)}" '
        f'stroke-width="{3 if box.arrows_in > 1 or box.is_marked else 1}"/>'
    ]
    for at, (row, line) in enumerate(_lines(box, place.letters)):
        if row and row.is_marked:
            shapes.append(
                f'<rect x="{place.x + 3:.0f}" y="{place.y + 4 + LINE * at:.0f}" width="{place.width - 6:.0f}" '
                f'height="{LINE}" fill="{YELLOW}"/>'
            )
        style = ' font-weight="bold"' if row is None else ' font-style="italic"' if row.from_class else ""
        spot = f'x="{place.x + 8:.0f}" y="{place.y + 17 + LINE * at:.0f}"'
        shapes.append(f'<text {spot} xml:space="preserve"{style}>{escape(line)}</text>')
    return "".join(shapes)


def _pointing(box: Box, place: Place) -> Iterator[tuple[Row, Box, float]]:
    """Each row that has an arrow, its target, and how far down the arrow starts."""
    for row, at in {row: at for at, (row, _) in enumerate(_lines(box, place.letters))}.items():
        if row and row.target:
            yield row, row.target, place.y + 13 + LINE * at


def _arrows(boxes: list[Box], places: dict[Any, Place]) -> Iterator[str]:
    for box in boxes:
        start = places[box]
        for row, target, y in _pointing(box, start):
            end, x, path = places[target], start.x + start.width, ""
            tail = (x, y)
            for lane in (place for key, place in places.items() if isinstance(key, tuple) and key[0] is row):
                path += (
                    f" C{x + 18:.0f} {y:.0f} {lane.x - 18:.0f} {lane.y:.0f} {lane.x:.0f} {lane.y:.0f} h{lane.width:.0f}"
                )
                x, y = lane.x + lane.width, lane.y
            # An arrow to the same or an earlier column comes in from the right.
            side = 1 if end.x > start.x else -1
            tip, level = end.x if side == 1 else end.x + end.width, end.y + 13
            path += f" C{x + 18:.0f} {y:.0f} {tip - 26 * side:.0f} {level:.0f} {tip - 8 * side:.0f} {level:.0f}"
            yield _arrow(row, target, tail, path, (tip, level), side)


def _arrow(row: Row, target: Box, tail: tuple[float, float], path: str, tip: tuple[float, float], side: int) -> str:
    x, y, colour = tail[0] - 8, tail[1], _colour(target)
    dashes = ' stroke-dasharray="5 4"' if row.from_class else ""
    return (
        f'<path d="M{x:.0f} {y:.0f} h8{path}" fill="none" stroke="{colour}" stroke-width="2"{dashes}/>'
        f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3" fill="{colour}"/>'
        f'<path d="M{tip[0]:.0f} {tip[1]:.0f} l{-9 * side} -5 v10 z" fill="{colour}"/>'
    )


def _as_text(boxes: list[Box]) -> str:
    lines = []
    for number, box in enumerate(boxes):
        lines.append(f"#{number} {_title(box)}" if number else box.title)
        lines += [f"    {row.text}" + (f" → #{boxes.index(row.target)}" if row.target else "") for row in box.rows]
    return "\n".join(lines)
