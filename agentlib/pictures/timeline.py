"""A trace as a timeline."""

from collections.abc import Iterable
from html import escape

from agentlib.blocks import Json
from agentlib.languages import say
from agentlib.pictures.canvas import BLUE, GREEN, GREY, ORANGE, PURPLE, shorten, show

COLOURS = {"agent": GREY, "model": BLUE, "tool": ORANGE, "memory_read": GREEN, "memory_write": PURPLE}


def show_timeline(events: Iterable[Json]) -> None:
    """Draw one bar per event, children under their parent.

    An event has `id`, `parent` (an id or None), `kind` (a key of COLOURS), `name`, `start` and `end`
    (seconds), and perhaps `tokens`.
    """
    events = sorted(events, key=lambda event: event["start"])
    origin = min((event["start"] for event in events), default=0)
    span = max((event["end"] - origin for event in events), default=0) or 1
    rows, lines = [], []
    for depth, event in _family_order(events):
        seconds = event["end"] - event["start"]
        label = shorten(f"{event['kind']}: {event['name']}", 60)
        figures = f"{seconds * 1000:,.0f} ms"
        if event.get("tokens"):
            figures += f" · {event['tokens']:,} " + say("토큰", "tokens")
        bar = (
            f"margin-left:{(event['start'] - origin) / span:.1%};width:{seconds / span:.1%};min-width:3px;"
            f"height:12px;border-radius:3px;background:{COLOURS.get(event['kind'], GREY)}"
        )
        rows.append(
            f'<div style="display:flex;align-items:center;gap:8px;border-top:1px solid {GREY}33">'
            f'<div style="width:38%;box-sizing:border-box;padding-left:{depth}em">{escape(label)}</div>'
            f'<div style="flex:1"><div style="{bar}"></div></div>'
            f'<div style="width:24%;text-align:right">{figures}</div></div>'
        )
        lines.append(f"{'  ' * depth}{label}  +{(event['start'] - origin) * 1000:,.0f} ms  {figures}")
    empty = say("(이벤트 없음)", "(no events)")
    show(
        f'<div style="max-width:820px;overflow-wrap:anywhere">{"".join(rows) or empty}</div>',
        "\n".join(lines) or empty,
    )


def _family_order(events: list[Json]) -> list[tuple[int, Json]]:
    ordered: list[tuple[int, Json]] = []
    waiting = list(events)

    def add(event: Json, depth: int) -> None:
        waiting.remove(event)
        ordered.append((depth, event))
        while child := next((other for other in waiting if other.get("parent") == event["id"]), None):
            add(child, depth + 1)

    while waiting:
        ids = {event["id"] for event in waiting}
        add(next((event for event in waiting if event.get("parent") not in ids), waiting[0]), 0)
    return ordered
