"""Token counts. They are an estimate: the real tokenizer is not public."""

import json
import math

from agentlib.blocks import Json, blocks_of, text_in

TURN = 3


def estimate_text(text: str) -> int:
    """Four ASCII characters to a token, and one token for any other character."""
    ascii_count = len(text.encode("ascii", "ignore"))
    return math.ceil(ascii_count / 4) + len(text) - ascii_count


def estimate(items: list[Json]) -> int:
    """For content blocks or tool definitions."""
    return sum(map(_estimate_item, items))


def estimate_request(request: Json) -> int:
    turns = sum(TURN + estimate(blocks_of(message.get("content"))) for message in request["messages"])
    return turns + estimate(blocks_of(request.get("system"))) + estimate(request.get("tools") or [])


def _estimate_item(item: Json) -> int:
    match item.get("type"):
        case "text":
            return estimate_text(item["text"])
        case "thinking" | "redacted_thinking":
            return 12
        case "tool_use":
            return 8 + estimate_text(item["name"] + json.dumps(item["input"], ensure_ascii=False))
        case "tool_result":
            return 8 + estimate_text(text_in(item.get("content")))
        case "search_result":
            return 8 + estimate_text(item["source"] + text_in([item]))
        case _:
            definition = {key: value for key, value in item.items() if key != "cache_control"}
            return estimate_text(json.dumps(definition, ensure_ascii=False))
