"""A finished message as the server-sent events of a stream."""

import json
from collections.abc import AsyncIterator, Iterator

import httpx2

from agentlib.blocks import Json
from agentlib.offline.script import ERROR_TYPES, Failure

PIECE = 12


class Events(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """One event at a time. With a `failure`, they break off after its number of deltas."""

    def __init__(self, message: Json, failure: Failure | None = None) -> None:
        self._message, self._failure = message, failure

    def __iter__(self) -> Iterator[bytes]:
        deltas = 0
        for event in _events(self._message):
            if self._failure and self._failure.after < 0:
                break
            if self._failure and deltas >= self._failure.after and event["type"] != "message_start":
                break
            if self._failure and event["type"] == "message_delta":
                break
            deltas += event["type"] == "content_block_delta" and event["delta"]["type"] in (
                "text_delta",
                "input_json_delta",
            )
            yield _as_bytes(event)
        match self._failure and self._failure.kind:
            case "timeout":
                raise httpx2.ReadTimeout("A simulated timeout")
            case "connection":
                raise httpx2.RemoteProtocolError("A simulated lost connection")
            case int(status):
                kind = ERROR_TYPES[status]
                yield _as_bytes({"type": "error", "error": {"type": kind, "message": f"A simulated {kind}"}})

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for chunk in self:
            yield chunk


def _as_bytes(event: Json) -> bytes:
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()


def _events(message: Json) -> Iterator[Json]:
    usage = message["usage"]
    unfinished: Json = {
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": {**usage, "output_tokens": 1},
    }
    yield {"type": "message_start", "message": message | unfinished}
    for index, block in enumerate(message["content"]):
        empty, deltas = _split(block)
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    ending = {key: message[key] for key in ("stop_reason", "stop_sequence")}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": usage["output_tokens"]}}
    yield {"type": "message_stop"}


def _split(block: Json) -> tuple[Json, list[Json]]:
    """The fields as they are when the block starts, and the deltas that fill them."""
    if block["type"] == "text":
        deltas: list[Json] = [{"type": "citations_delta", "citation": cited} for cited in block.get("citations", [])]
        deltas += [{"type": "text_delta", "text": piece} for piece in _pieces(block["text"])]
        return {"text": "", **({"citations": []} if "citations" in block else {})}, deltas
    if block["type"] == "tool_use":
        pieces = _pieces(json.dumps(block["input"], ensure_ascii=False)) if block["input"] else [""]
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    if block["type"] == "redacted_thinking":
        return {}, []
    return {"signature": ""}, [
        {"type": "thinking_delta", "thinking": block["thinking"]},
        {"type": "signature_delta", "signature": block["signature"]},
    ]


def _pieces(text: str) -> list[str]:
    return [text[start : start + PIECE] for start in range(0, len(text), PIECE)]
