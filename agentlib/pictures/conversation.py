"""A conversation, with each tool call tied to its result by a number and a colour."""

import json
from collections.abc import Iterable
from html import escape
from typing import Any

from agentlib.blocks import Json, blocks_of, plain, text_in
from agentlib.languages import say
from agentlib.pictures.canvas import BLUE, GREEN, GREY, MONOSPACE, ORANGE, PURPLE, RED, box, shorten, show

CALL_COLOURS = (ORANGE, GREEN, PURPLE)


def show_conversation(messages: Iterable[Any]) -> None:
    """Draw a list of messages. A call with no result, or a result with no call, is flagged."""
    cards, lines = draw_messages(plain(list(messages)))
    empty = say("(메시지 없음)", "(no messages)")
    style = "max-width:720px;white-space:pre-wrap;overflow-wrap:anywhere"
    show(f'<div style="{style}">{"".join(cards) or empty}</div>', "\n".join(lines) or empty)


def draw_messages(messages: list[Any], is_growing: bool = False) -> tuple[list[str], list[str]]:
    """A card for each message, and all of them as lines of text. If it `is_growing`, the last calls may yet be answered."""
    turns = [
        (str(message.get("role")), blocks_of(message.get("content")))
        if isinstance(message, dict)
        else ("?", blocks_of([message]))
        for message in messages
    ]
    blocks = [block for _, content in turns for block in content]
    calls = [block.get("id") for block in blocks if block.get("type") == "tool_use"]
    answered = [block.get("tool_use_id") for block in blocks if block.get("type") == "tool_result"]
    if is_growing and turns:
        answered += [block.get("id") for block in turns[-1][1] if block.get("type") == "tool_use"]
    cards, lines = [], []
    for index, (role, content) in enumerate(turns):
        parts = [_describe(block, calls, answered) for block in content]
        lines += [
            f"[{index}] {role}",
            *(f"    {label} {text}".rstrip() if label else f"    {text}" for label, text, _ in parts),
        ]
        side, colour = ("right", BLUE) if role == "user" else ("left", GREY)
        cards.append(
            f'<div style="{box(colour)};margin:5px 0;margin-{side}:10%">'
            f'<div style="font-size:85%;{MONOSPACE}">[{index}] <b>{escape(role)}</b></div>'
            f"{''.join(_draw(*part) for part in parts)}</div>"
        )
    return cards, lines


def _describe(block: Json, calls: list[Any], answered: list[Any]) -> tuple[str, str, str]:
    """A label, the text and a colour."""
    match block.get("type"):
        case "text":
            return "", shorten(str(block.get("text")), 1200), ""
        case "tool_use":
            number = calls.index(block.get("id"))
            text = f"{block.get('name')} {json.dumps(block.get('input'), ensure_ascii=False, default=repr)}"
            label = say("호출", "call") + f" #{number + 1}"
            if block.get("id") not in answered:
                return label + say(" ⚠ 결과 없음", " ⚠ no result"), shorten(text, 300), RED
            return label + " →", shorten(text, 300), CALL_COLOURS[number % len(CALL_COLOURS)]
        case "tool_result":
            text = shorten(text_in(block.get("content")), 300)
            if block.get("tool_use_id") not in calls:
                return say("결과 ⚠ 호출 없음", "result ⚠ no call"), text, RED
            number = calls.index(block.get("tool_use_id"))
            label = say("⚠ 오류", "⚠ error") if block.get("is_error") else say("결과", "result")
            return f"{label} #{number + 1} ←", text, CALL_COLOURS[number % len(CALL_COLOURS)]
        case kind:
            return "", f"({kind})", ""


def _draw(label: str, text: str, colour: str) -> str:
    if not label:
        return f"<div>{escape(text)}</div>"
    style = f"{box(colour)};border-left-width:6px;margin:4px 0"
    return f'<div style="{style}"><b>{label}</b> <span style="{MONOSPACE};font-size:90%">{escape(text)}</span></div>'
