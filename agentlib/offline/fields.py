"""Is each field of a request there, known and of the right type? The SDK's own types say what is known."""

import json
import re
from typing import Any, get_args

from anthropic import types
from anthropic.types import beta

from agentlib.blocks import Json
from agentlib.offline.citations import check_search_results
from agentlib.offline.errors import NotSimulated, Refusal
from agentlib.offline.models import facts_of
from agentlib.offline.schemas import check_enforced_schemas, check_tools, format_of, is_forced
from agentlib.offline.shapes import check_choice, check_object, check_type
from agentlib.settings import MODEL

SIMULATED = {
    "model": str,
    "max_tokens": int,
    "messages": list,
    "system": (str, list),
    "tools": list,
    "tool_choice": dict,
    "stop_sequences": list,
    "stream": bool,
    "thinking": dict,
    "output_config": dict,
}
EFFORTS = ("low", "medium", "high", "xhigh", "max")
THINKING = {
    "adaptive": ("type", "display"),
    "enabled": ("type", "display", "budget_tokens"),
    "disabled": ("type",),
    "between_tools": ("type",),
}
# `caching` looks at the last. The others change nothing that a reply's reader could see.
PASSED_OVER = {"metadata", "service_tier", "cache_control"}
KNOWN = {
    *types.message_create_params.MessageCreateParamsBase.__annotations__,
    *beta.message_create_params.MessageCreateParamsBase.__annotations__,
}
MODELS = {MODEL, *get_args(get_args(types.Model)[0])}
BLOCKS: dict[str, tuple[Any, Json]] = {
    "text": (types.TextBlockParam, {"text": str}),
    "thinking": (types.ThinkingBlockParam, {"thinking": str, "signature": str}),
    "redacted_thinking": (types.RedactedThinkingBlockParam, {"data": str}),
    "tool_use": (types.ToolUseBlockParam, {"id": str, "name": str, "input": dict}),
    "tool_result": (types.ToolResultBlockParam, {"tool_use_id": str}),
    "search_result": (types.SearchResultBlockParam, {"source": str, "title": str, "content": list}),
}
OTHER_BLOCKS = re.compile(r"image|document|container_upload|compaction|tool_reference|\w+_tool_(use|result)")


def check_fields(request: Json, counting: bool) -> None:
    required = ["model", "messages"] if counting else ["model", "messages", "max_tokens"]
    present = {name: kind for name, kind in SIMULATED.items() if name in request or name in required}
    check_object(request, "", present, KNOWN | set(SIMULATED))
    if request["model"] not in MODELS:
        raise Refusal("unknown_model", f"model: {request['model']}", status=404)
    most = facts_of(request["model"]).most_output
    if not 0 <= request.get("max_tokens", 0) <= most:
        raise Refusal("max_tokens", f"max_tokens: Input should be from 0 to {most} for {request['model']}")
    for index, stop in enumerate(request.get("stop_sequences", [])):
        check_type(stop, f"stop_sequences.{index}", str)
        if not stop.strip():
            raise Refusal("empty", f"stop_sequences.{index}: each stop sequence must contain non-whitespace")
    if isinstance(request.get("system"), list):
        _check_blocks(request["system"], "system", ["text"])
    elif request.get("system", "").isspace():
        raise Refusal("empty", "system: text content blocks must contain non-whitespace text")
    for index, message in enumerate(request["messages"]):
        _check_message(message, f"messages.{index}")
    check_tools(request)
    _check_thinking_and_effort(request)
    check_enforced_schemas(request)
    check_search_results(request)
    if request.get("max_tokens") == 0:
        _check_warming(request)
    for name, value in request.items():
        if name not in SIMULATED and name not in PASSED_OVER and value is not None:
            raise NotSimulated(f"`{name}`")


def _check_warming(request: Json) -> None:
    needs_output = {
        "stream": request.get("stream"),
        "output_config.format": format_of(request),
        "a tool_choice that forces a call": is_forced(request),
    }
    if setting := next(filter(needs_output.get, needs_output), None):
        raise Refusal("no_tokens", f"max_tokens: it cannot be 0 together with {setting}")


def _check_thinking_and_effort(request: Json) -> None:
    check_object(request.get("output_config", {}), "output_config", {}, ("effort", "format", "task_budget"))
    effort = request.get("output_config", {}).get("effort")
    if request.get("output_config", {}).get("task_budget"):
        raise NotSimulated("`task_budget`")
    if effort is not None:
        check_choice(effort, "output_config.effort", EFFORTS, "effort")
    if "thinking" not in request:
        return
    thinking, kind = request["thinking"], request["thinking"].get("type")
    check_choice(kind, "thinking.type", facts_of(request["model"]).thinking or tuple(THINKING), "thinking")
    check_object(thinking, "thinking", {"budget_tokens": int} if kind == "enabled" else {}, THINKING[kind])
    if thinking.get("display") is not None:
        check_choice(thinking["display"], "thinking.display", ("summarized", "omitted"), "thinking")
    if kind == "enabled" and not 1024 <= thinking["budget_tokens"] < request.get("max_tokens", float("inf")):
        raise Refusal("thinking", "thinking.budget_tokens: it must be at least 1024, and less than max_tokens")
    if kind == "enabled" and is_forced(request):
        raise Refusal("thinking", "thinking: it cannot be enabled when tool_choice forces a call")
    if kind == "disabled" and effort in ("xhigh", "max") and request["model"] in ("claude-haiku-5-5", "claude-opus-5"):
        raise Refusal("thinking", f"thinking: it cannot be disabled at the effort {effort}")


def _check_message(message: Any, path: str) -> None:
    if isinstance(message, dict) and message.get("role", "user") not in ("user", "assistant", "system"):
        raise Refusal("bad_role", f"{path}.role: Unexpected role {json.dumps(message['role'])}")
    check_object(message, path, {"role": str, "content": (str, list)}, ("role", "content"))
    if isinstance(message["content"], list):
        _check_blocks(message["content"], f"{path}.content", list(BLOCKS))
    elif message["content"].isspace():
        raise Refusal("empty", f"{path}.content: text content blocks must contain non-whitespace text")


def _check_blocks(blocks: list[Any], parent: str, allowed: list[str]) -> None:
    for index, block in enumerate(blocks):
        path = f"{parent}.{index}"
        check_object(block, path, {"type": str}, block)
        if OTHER_BLOCKS.fullmatch(block["type"]):
            raise NotSimulated(f"`{block['type']}` blocks")
        if block["type"] not in allowed:
            raise Refusal("wrong_type", f"{path}.type: Input should be one of {allowed}")
        shape, required = BLOCKS[block["type"]]
        filled = {name: value for name, value in block.items() if value is not None or name in required}
        check_object(filled, path, required, shape.__annotations__)
        if block["type"] == "text" and not block["text"].strip():
            raise Refusal("empty", f"{path}.text: text content blocks must contain non-whitespace text")
        for name in block.keys() & {"id", "tool_use_id"}:
            if block[name] is not None and not re.fullmatch(r"[a-zA-Z0-9_-]+", block[name]):
                raise Refusal("call_id", f"{path}.{name}: String should match pattern '^[a-zA-Z0-9_-]+$'")
        if block["type"] == "tool_result":
            _check_result(block, path)
        if block["type"] == "search_result":
            _check_search_result(block, path)


def _check_result(block: Json, path: str) -> None:
    content = block.get("content", "")
    is_blocks = isinstance(content, list) and all(isinstance(item, dict) and "type" in item for item in content)
    if not isinstance(content, str) and not is_blocks:
        raise Refusal("result_content", f"{path}.content: Input should be a valid string or list of content blocks")
    if is_blocks:
        _check_blocks(content, f"{path}.content", ["text", "search_result"])
        if len({part["type"] for part in content}) > 1:
            raise Refusal("mixed_result", f"{path}.content: search results cannot be mixed with other blocks")
        for index, part in enumerate(content):
            if part.get("cache_control") is not None:
                where = f"{path}.content.{index}.cache_control"
                raise Refusal("mark_in_result", f"{where}: it cannot be inside the content of a `tool_result`")
    if block.get("status") is not None:
        if block.get("is_error") is not None:
            raise Refusal("status_with_error", f"{path}: `status` and `is_error` cannot be sent together")
        check_choice(block["status"], f"{path}.status", ("running", "completed", "failed"))
        if block["status"] == "running":
            raise NotSimulated("a result whose `status` is running")
    if block.get("is_error") is not None:
        check_type(block["is_error"], f"{path}.is_error", bool)
    if block.get("is_error") and not content:
        raise Refusal("empty_error", f"{path}.content: content cannot be empty if `is_error` is true")


def _check_search_result(block: Json, path: str) -> None:
    if not block["content"]:
        raise Refusal("empty", f"{path}.content: a search result needs at least one text block")
    _check_blocks(block["content"], f"{path}.content", ["text"])
    check_object(block.get("citations") or {}, f"{path}.citations", {}, ("enabled",))
