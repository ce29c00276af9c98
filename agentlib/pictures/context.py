"""What fills the context, request by request."""

from collections.abc import Iterable
from html import escape

from agentlib.blocks import Json, blocks_of
from agentlib.languages import say
from agentlib.offline.tokens import estimate, estimate_request
from agentlib.pictures.canvas import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, show

COLOURS = {"system": GREY, "tools": PURPLE, "user": BLUE, "assistant": GREEN, "tool_result": ORANGE}


def show_context(requests: Iterable[Json], window: int | None = None) -> None:
    """Draw one bar for each of `sent_requests(client)`, and a line at `window` tokens."""
    rows = [(_parts(request), estimate_request(request)) for request in requests]
    scale = max([window or 1, *(total for _, total in rows)])
    caption = say("요청별 입력 토큰(추정치)", "Input tokens per request (an estimate)")
    if window:
        caption += say(f", 컨텍스트 창 {window:,}", f", window {window:,}")
    legend = " ".join(f'<span style="color:{colour}">■</span>&nbsp;{name}' for name, colour in COLOURS.items())
    limit = (
        f'<div style="position:absolute;left:{window / scale:.1%};top:-2px;bottom:-2px;'
        f'border-left:2px dashed {RED}"></div>'
        if window
        else ""
    )
    bars, lines = [], [caption]
    for number, (parts, total) in enumerate(rows, 1):
        figure = f"{total:,}" + (" ⚠" if window and total > window else "")
        segments = "".join(
            f'<div title="{name}: {size}" style="width:{size / scale:.2%};background:{COLOURS[name]}"></div>'
            for name, size in parts.items()
        )
        bars.append(
            f'<div style="display:flex;gap:8px;margin:3px 0"><div style="width:2em;text-align:right">{number}</div>'
            f'<div style="flex:1;display:flex;position:relative">{segments}{limit}</div>'
            f'<div style="width:5.5em">{figure}</div></div>'
        )
        lines.append(f"{number:>3}  {figure:>8}  " + ", ".join(f"{name} {size}" for name, size in parts.items()))
    html = f'<div style="max-width:720px"><b>{escape(caption)}</b><div>{legend}</div>{"".join(bars)}</div>'
    show(html, "\n".join(lines))


def _parts(request: Json) -> dict[str, int]:
    parts = dict.fromkeys(COLOURS, 0)
    parts.update(system=estimate(blocks_of(request.get("system"))), tools=estimate(request.get("tools") or []))
    for message in request["messages"]:
        for block in blocks_of(message.get("content")):
            kind = "tool_result" if block.get("type") == "tool_result" else message.get("role")
            parts[kind if kind in parts else "user"] += estimate([block])
    return parts
