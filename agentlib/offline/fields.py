"""Is each field of a request there, known and of the right type? The SDK's own types say what is known."""

import functools
import json
import re
from typing import Any, get_args

import jsonschema
from anthropic import types
from anthropic.types import beta

from agentlib.blocks import Json
from agentlib.offline.errors import NotSimulated, Refusal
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
}
# These change nothing that a reply's reader could see.
IGNORED = {"metadata", "cache_control", "service_tier"}
KNOWN = {
    *types.message_create_params.MessageCreateParamsBase.__annotations__,
    *beta.message_create_params.MessageCreateParamsBase.__annotations__,
}
MODELS = {MODEL, *get_args(get_args(types.Model)[0])}
BLOCKS: dict[str, tuple[Any, Json]] = {
    "text": (types.TextBlockParam, {"text": str}),
    "thinking": (types.ThinkingBlockParam, {"thinking": str, "signature": str}),
    "tool_use": (types.ToolUseBlockParam, {"id": str, "name": str, "input": dict}),
    "tool_result": (types.ToolResultBlockParam, {"tool_use_id": str}),
}
OTHER_BLOCKS = re.compile(
    r"image|document|search_result|redacted_thinking|container_upload|compaction|tool_reference|\w+_tool_(use|result)"
)
TYPE_NAMES = {str: "string", int: "integer", list: "list", dict: "dictionary", bool: "boolean"}


def check_fields(request: Json, counting: bool) -> None:
    required = ["model", "messages"] if counting else ["model", "messages", "max_tokens"]
    present = {name: kind for name, kind in SIMULATED.items() if name in request or name in required}
    _check_object(request, "", present, KNOWN | set(SIMULATED))
    if request["model"] not in MODELS:
        raise Refusal("unknown_model", f"model: {request['model']}", status=404)
    if request.get("max_tokens", 1) < 1:
        raise Refusal("wrong_type", "max_tokens: Input should be greater than or equal to 1")
    for index, stop in enumerate(request.get("stop_sequences", [])):
        _check_type(stop, f"stop_sequences.{index}", str)
        if not stop.strip():
            raise Refusal("empty", f"stop_sequences.{index}: each stop sequence must contain non-whitespace")
    if isinstance(request.get("system"), list):
        _check_blocks(request["system"], "system", ["text"])
    for index, message in enumerate(request["messages"]):
        _check_message(message, f"messages.{index}")
    _check_tools(request)
    for name, value in request.items():
        if name not in SIMULATED and name not in IGNORED and value is not None:
            raise NotSimulated(f"`{name}`")


def _check_type(value: Any, path: str, kind: Any) -> None:
    kinds = kind if isinstance(kind, tuple) else (kind,)
    if type(value) not in kinds:
        raise Refusal("wrong_type", f"{path}: Input should be a valid {' or '.join(TYPE_NAMES[k] for k in kinds)}")


def _check_object(value: Any, path: str, required: Json, known: Any) -> None:
    _check_type(value, path, dict)
    prefix = f"{path}." if path else ""
    for name, kind in required.items():
        if name not in value:
            raise Refusal("missing_field", f"{prefix}{name}: Field required")
        _check_type(value[name], prefix + name, kind)
    for name in value:
        if name not in known:
            raise Refusal("unknown_field", f"{prefix}{name}: Extra inputs are not permitted")


def _check_message(message: Any, path: str) -> None:
    if isinstance(message, dict) and message.get("role", "user") not in ("user", "assistant", "system"):
        raise Refusal("bad_role", f"{path}.role: Unexpected role {json.dumps(message['role'])}")
    _check_object(message, path, {"role": str, "content": (str, list)}, ("role", "content"))
    if isinstance(message["content"], list):
        _check_blocks(message["content"], f"{path}.content", list(BLOCKS))
    elif message["content"].isspace():
        raise Refusal("empty", f"{path}.content: text content blocks must contain non-whitespace text")


def _check_blocks(blocks: list[Any], parent: str, allowed: list[str]) -> None:
    for index, block in enumerate(blocks):
        path = f"{parent}.{index}"
        _check_object(block, path, {"type": str}, block)
        if OTHER_BLOCKS.fullmatch(block["type"]):
            raise NotSimulated(f"`{block['type']}` blocks")
        if block["type"] not in allowed:
            raise Refusal("wrong_type", f"{path}.type: Input should be one of {allowed}")
        shape, required = BLOCKS[block["type"]]
        filled = {name: value for name, value in block.items() if value is not None or name in required}
        _check_object(filled, path, required, shape.__annotations__)
        if block["type"] == "text" and not block["text"].strip():
            raise Refusal("empty", f"{path}.text: text content blocks must contain non-whitespace text")
        if block["type"] == "tool_result":
            _check_result(block, path)


def _check_result(block: Json, path: str) -> None:
    content = block.get("content", "")
    is_blocks = isinstance(content, list) and all(isinstance(item, dict) and "type" in item for item in content)
    if not isinstance(content, str) and not is_blocks:
        raise Refusal("result_content", f"{path}.content: Input should be a valid string or list of content blocks")
    if is_blocks:
        _check_blocks(content, f"{path}.content", ["text"])
    if block.get("is_error") is not None:
        _check_type(block["is_error"], f"{path}.is_error", bool)
    if block.get("is_error") and not content:
        raise Refusal("empty_error", f"{path}.content: content cannot be empty if `is_error` is true")


def _check_tools(request: Json) -> None:
    names: list[str] = []
    for index, tool in enumerate(request.get("tools", [])):
        path = f"tools.{index}"
        if isinstance(tool, dict) and re.fullmatch(r"\w+_\d{8}|mcp_toolset", str(tool.get("type"))):
            raise NotSimulated(f"the built-in tool `{tool['type']}`")
        _check_object(tool, path, {"name": str, "input_schema": dict}, types.ToolParam.__annotations__)
        _check_type(tool.get("description", ""), f"{path}.description", str)
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", tool["name"]):
            raise Refusal("tool_name", f"{path}.name: String should match pattern '^[a-zA-Z0-9_-]{{1,128}}$'")
        if tool["name"] in names:
            raise Refusal("repeated_tool", f"{path}.name: Tool names must be unique")
        if tool["input_schema"].get("type") != "object":
            raise Refusal("tool_schema", f"{path}.input_schema.type: Input should be 'object'")
        if problem := _schema_problem(json.dumps(tool["input_schema"])):
            raise Refusal("tool_schema", f"{path}.input_schema: JSON schema is invalid: {problem}")
        names.append(tool["name"])
    choice = request.get("tool_choice", {"type": "auto"})
    if choice.get("type") not in ("auto", "any", "tool", "none"):
        raise Refusal("tool_choice", "tool_choice.type: Input should be 'auto', 'any', 'tool' or 'none'")
    if choice["type"] == "tool" and choice.get("name") not in names:
        raise Refusal("tool_choice", f"tool_choice.name: Tool {choice.get('name')!r} not found in provided tools")
    if choice["type"] in ("any", "tool") and (not names or request["model"] == "claude-sonnet-5-6"):
        raise Refusal("tool_choice", "tool_choice: forced tool use needs tools, and a model that allows it")


@functools.lru_cache(maxsize=256)
def _schema_problem(schema: str) -> str | None:
    """Cached: this takes milliseconds, and every request of a loop repeats the same tools."""
    try:
        jsonschema.Draft202012Validator.check_schema(json.loads(schema))
    except jsonschema.SchemaError as error:
        return error.message
    return None
