"""Turns a scripted `Reply` into the API's message, within the limits that the request sets."""

from agentlib.blocks import Json
from agentlib.offline.caching import cache_usage
from agentlib.offline.citations import cited_text
from agentlib.offline.history import signature
from agentlib.offline.schemas import is_forced
from agentlib.offline.script import Call, Cited, Reply
from agentlib.offline.tokens import estimate, estimate_request, estimate_text

# What a thinking block costs beyond the usual. The figures are invented: only their order is the API's.
MORE_THINKING = {"low": -8, "high": 24, "xhigh": 72, "max": 168}


def build_message(reply: Reply, request: Json, context_window: int, input_tokens: int | None = None) -> Json:
    # Ids come from the conversation, not from a counter, so threads cannot change them.
    fingerprint = signature(request)
    input_tokens = estimate_request(request) if input_tokens is None else input_tokens
    content = [_block(part, f"toolu_{fingerprint[:10]}{index}", request) for index, part in enumerate(reply.parts)]
    more = 0
    if reply.thinking and request.get("thinking", {}).get("type") != "disabled" and not is_forced(request):
        more = MORE_THINKING.get(request.get("output_config", {}).get("effort"), 0)
        if reply.thinking == "redacted":
            content.insert(0, {"type": "redacted_thinking", "data": fingerprint})
        else:
            content.insert(0, {"type": "thinking", "thinking": "", "signature": fingerprint})
    stop = reply.stop
    content, sequence = _end_at_sequence(content, request.get("stop_sequences", []))
    if sequence:
        stop = "stop_sequence"
    room = min(request["max_tokens"], context_window - input_tokens)
    output_tokens = max(estimate(content) + more, 1)
    if output_tokens > room:
        stop = "max_tokens" if room == request["max_tokens"] else "model_context_window_exceeded"
        content, sequence, output_tokens = _cut(content, max(room - more, 1)) if room else [], None, room
    return {
        "id": f"msg_{fingerprint}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": content,
        "stop_reason": stop,
        "stop_sequence": sequence,
        "usage": {"input_tokens": input_tokens, "output_tokens": output_tokens, **cache_usage()},
    }


def _block(part: str | Call | Cited, call_id: str, request: Json) -> Json:
    if isinstance(part, Cited):
        return cited_text(part, request)
    if isinstance(part, Call):
        return {"type": "tool_use", "id": call_id, "name": part.name, "input": part.input}
    return {"type": "text", "text": part}


def _end_at_sequence(content: list[Json], sequences: list[str]) -> tuple[list[Json], str | None]:
    for index, block in enumerate(content):
        text = block.get("text", "")
        if found := [sequence for sequence in sequences if sequence in text]:
            first = min(found, key=text.index)
            before = text.partition(first)[0]
            return content[:index] + ([{**block, "text": before}] if before.strip() else []), first
    return content, None


def _cut(content: list[Json], room: int) -> list[Json]:
    kept = []
    for block in content:
        size = estimate([block])
        if size <= room:
            kept.append(block)
            room -= size
            continue
        if block["type"] == "text":
            text = block["text"][: room * 4]
            while estimate_text(text) > room:
                text = text[:-1]
            kept += [{**block, "text": text}] if text.strip() else []
        elif room:
            # A call that is cut off arrives without its last argument.
            kept.append({**block, "input": dict(list(block["input"].items())[:-1])} if "input" in block else block)
        break
    return kept
