"""Do the messages of a request fit together as a conversation?"""

import hashlib
import json
from collections.abc import Iterator
from itertools import groupby, islice

from agentlib.blocks import THOUGHTS, Json, blocks_of, text_in
from agentlib.offline.errors import Refusal

ROLE_OF = dict.fromkeys(("tool_use", *THOUGHTS), "assistant") | dict.fromkeys(("tool_result", "search_result"), "user")


def check_history(request: Json, may_end_with_reply: bool) -> None:
    messages = request["messages"]
    if not messages:
        raise Refusal("empty", "messages: at least one message is required")
    if messages[0]["role"] == "system":
        raise Refusal("system_first", "messages.0: a system message cannot come first")
    for index, message in enumerate(messages):
        if message["role"] != "assistant" and not message["content"]:
            raise Refusal("empty", f"messages.{index}: {message['role']} messages must have non-empty content")
    _check_calls_and_results(messages)
    if messages[-1]["role"] == "assistant" and not may_end_with_reply:
        raise Refusal("prefill", f"messages.{len(messages) - 1}: This model does not support assistant prefill")
    _check_thinking(request)


def signature(request: Json) -> str:
    """What a thinking block at the start of the reply to `request` is signed with."""
    return list(_signatures(request))[-1]


def _turns(messages: list[Json]) -> Iterator[tuple[str, list[tuple[str, Json]]]]:
    """Messages of one role in a row count as one turn. Each block comes with its path."""
    spoken = [(index, message) for index, message in enumerate(messages) if message["content"]]
    for role, group in groupby(spoken, key=lambda pair: pair[1]["role"]):
        yield (
            role,
            [
                (f"messages.{index}.content.{position}", block)
                for index, message in group
                for position, block in enumerate(blocks_of(message["content"]))
            ],
        )


def _check_calls_and_results(messages: list[Json]) -> None:
    every_id: set[str] = set()
    waiting: dict[str, str] = {}
    for role, blocks in _turns(messages):
        calls: dict[str, str] = {}
        answered: set[str] = set()
        text_seen = False
        for path, block in blocks:
            if ROLE_OF.get(block["type"], role) != role:
                raise Refusal("misplaced_block", f"{path}: `{block['type']}` blocks cannot be in a `{role}` message")
            if block["type"] == "tool_use":
                if block["id"] in every_id:
                    raise Refusal("repeated_call", f"{path}: `tool_use` ids must be unique")
                every_id.add(block["id"])
                calls[block["id"]] = path
            elif block["type"] == "tool_result":
                _check_result(path, block["tool_use_id"], waiting, answered, text_seen)
                answered.add(block["tool_use_id"])
            else:
                text_seen = True
        _check_all_answered(waiting, answered)
        waiting = calls
    _check_all_answered(waiting, set())


def _check_result(path: str, call_id: str, waiting: dict[str, str], answered: set[str], text_seen: bool) -> None:
    if call_id not in waiting:
        raise Refusal("orphan_result", f"{path}: `tool_result` for {call_id} has no `tool_use` in the previous message")
    if call_id in answered:
        raise Refusal("repeated_result", f"{path}: each `tool_use` must have a single result: {call_id}")
    if text_seen:
        raise Refusal("text_before_results", f"{path}: `tool_result` blocks must come first in a message")


def _check_all_answered(waiting: dict[str, str], answered: set[str]) -> None:
    if missing := [call_id for call_id in waiting if call_id not in answered]:
        path = waiting[missing[0]].partition(".content")[0]
        raise Refusal(
            "unanswered_call",
            f"{path}: `tool_use` ids were found without `tool_result` blocks immediately after: {', '.join(missing)}",
        )


def _check_thinking(request: Json) -> None:
    signed = [
        (index, position, block)
        for index, message in enumerate(request["messages"])
        for position, block in enumerate(blocks_of(message["content"]))
        if block["type"] in THOUGHTS
    ]
    expected = list(islice(_signatures(request), signed[-1][0] + 1)) if signed else []
    for index, position, block in signed:
        field = "signature" if block["type"] == "thinking" else "data"
        if block[field] != expected[index] or block.get("thinking"):
            path = f"messages.{index}.content.{position}"
            raise Refusal("thinking_changed", f"{path}: Invalid `{field}` in `{block['type']}` block")


def _signatures(request: Json) -> Iterator[str]:
    """A hash of all that comes before each message, and then of everything.

    Only meaning is hashed, so every way of writing a block down gives the same signature.
    """
    tools = [[tool["name"], tool.get("description"), tool["input_schema"]] for tool in request.get("tools", [])]
    digest = hashlib.sha256(json.dumps([text_in(request.get("system")), tools], sort_keys=True).encode())
    for message in request["messages"]:
        yield digest.hexdigest()[:24]
        for block in blocks_of(message["content"]):
            if block["type"] not in THOUGHTS:
                meaning = [block.get(key) for key in ("type", "text", "id", "name", "input", "tool_use_id")]
                result = [text_in(block.get("content")), bool(block.get("is_error"))]
                digest.update(json.dumps([message["role"], meaning, result], sort_keys=True).encode())
    yield digest.hexdigest()[:24]
