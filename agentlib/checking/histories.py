"""Reads what a student's code sent or kept, however it was written."""

from typing import Any

from agentlib.blocks import Json, blocks_of, plain, text_in


def meaning(messages: Any, show_errors: bool = False) -> list[str]:
    """One entry per block, so that every way of writing the same history compares equal."""
    entries = []
    for message in plain(messages):
        for block in blocks_of(message["content"]):
            is_result = block["type"] == "tool_result"
            detail = text_in(block.get("content")) if is_result else block.get("text", block.get("name", ""))
            flag = " (is_error)" if show_errors and block.get("is_error") else ""
            entries.append(f"{message['role']} {block['type']}{flag}: {detail}")
    return entries


def blocks_in(request: Json, kind: str) -> list[Json]:
    blocks = (block for message in request["messages"] for block in blocks_of(message["content"]))
    return [block for block in blocks if block["type"] == kind]
