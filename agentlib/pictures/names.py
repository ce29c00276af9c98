"""Boxes and arrows: which names and objects point at which list."""

from html import escape
from typing import Any

from agentlib.languages import say
from agentlib.pictures.canvas import BLUE, GREY, MONOSPACE, ORANGE, columns, show
from agentlib.pictures.references import Box, find_boxes

ROW_HEIGHT, LETTER_WIDTH, COLUMN_GAP, BOX_GAP = 22, 7.4, 56, 14


def show_names(**names: Any) -> None:
    """Draw what each name points at, as in `show_names(a=a, b=b)`. Shared objects are orange."""
    boxes = find_boxes(names)
    places = _arrange(boxes)
    width = max(x + wide for x, _, wide in places.values()) + 2
    height = max(y + _height(box) for box, (_, y, _) in places.items()) + 2
    text = _as_text(boxes)
    shapes = "".join(_draw(box, places) for box in boxes)
    show(
        f'<div style="overflow-x:auto"><svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape(text)}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" width="{width:.0f}" fill="currentColor" '
        f'style="max-width:100%;min-width:{0.75 * width:.0f}px;height:auto;font-size:12px;{MONOSPACE}">{shapes}</svg></div>',
        text,
    )


def _title(box: Box) -> str:
    shared = say(f" · {box.arrows_in}곳에서 공유", f" · shared by {box.arrows_in}")
    return box.title + (shared if box.arrows_in > 1 else "")


def _height(box: Box) -> int:
    return ROW_HEIGHT * (len(box.rows) + 1) + 4


def _arrange(boxes: list[Box]) -> dict[Box, tuple[float, float, float]]:
    """The left, top and width of each box, with the columns centred on one another."""
    stacks = [[box for box in boxes if box.column == number] for number in sorted({box.column for box in boxes})]
    heights = [sum(_height(box) + BOX_GAP for box in stack) for stack in stacks]
    places, x = {}, 2.0
    for stack, height in zip(stacks, heights, strict=True):
        texts = [text for box in stack for text in [_title(box), *(row.text for row in box.rows)]]
        width = LETTER_WIDTH * max(map(columns, texts)) + 24
        y = 2 + (max(heights) - height) / 2
        for box in stack:
            places[box] = (x, y, width)
            y += _height(box) + BOX_GAP
        x += width + COLUMN_GAP
    return places


def _colour(box: Box) -> str:
    return ORANGE if box.arrows_in > 1 else BLUE if box.arrows_in else GREY


def _draw(box: Box, places: dict[Box, tuple[float, float, float]]) -> str:
    x, y, width = places[box]
    shapes = [
        f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{_height(box)}" rx="6" fill="{_colour(box)}" '
        f'fill-opacity="0.13" stroke="{_colour(box)}" stroke-width="{3 if box.arrows_in > 1 else 1}"/>',
        f'<text x="{x + 9:.0f}" y="{y + 17:.0f}" font-weight="bold">{escape(_title(box))}</text>',
    ]
    for number, row in enumerate(box.rows, 1):
        baseline = y + 17 + ROW_HEIGHT * number
        slant = ' font-style="italic"' if row.from_class else ""
        shapes.append(f'<text x="{x + 9:.0f}" y="{baseline:.0f}"{slant}>{escape(row.text)}</text>')
        if row.target:
            left, top, _ = places[row.target]
            start, end, colour = baseline - 4, top + 13, _colour(row.target)
            dashes = ' stroke-dasharray="5 4"' if row.from_class else ""
            shapes.append(
                f'<path d="M{x + width - 8:.0f} {start:.0f} C{x + width + 36:.0f} {start:.0f} {left - 44:.0f} '
                f'{end:.0f} {left - 8:.0f} {end:.0f}" fill="none" stroke="{colour}" stroke-width="2"{dashes}/>'
                f'<circle cx="{x + width - 8:.0f}" cy="{start:.0f}" r="3" fill="{colour}"/>'
                f'<path d="M{left:.0f} {end:.0f} l-10 -5 v10 z" fill="{colour}"/>'
            )
    return "".join(shapes)


def _as_text(boxes: list[Box]) -> str:
    lines = []
    for number, box in enumerate(boxes):
        lines.append(f"#{number} {_title(box)}" if number else box.title)
        lines += [f"    {row.text}" + (f" → #{boxes.index(row.target)}" if row.target else "") for row in box.rows]
    return "\n".join(lines)
