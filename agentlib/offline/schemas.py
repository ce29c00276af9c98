"""Are the tools well defined? And structured output: which schemas it takes, and whether a reply keeps to one."""

import functools
import json
import re
from collections.abc import Iterator
from typing import Any

import jsonschema
from anthropic import types

from agentlib.blocks import Json, text_in
from agentlib.offline.errors import NotSimulated, Refusal, SimulationError
from agentlib.offline.models import facts_of
from agentlib.offline.shapes import check_choice, check_object, check_type

UNENFORCEABLE = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"),
    *("maxItems", "uniqueItems", "minProperties", "maxProperties", "oneOf"),
}
MOST_STRICT_TOOLS, MOST_OPTIONAL, MOST_UNIONS = 20, 24, 16


def check_tools(request: Json) -> None:
    names: list[str] = []
    for index, tool in enumerate(request.get("tools", [])):
        path = f"tools.{index}"
        if isinstance(tool, dict) and re.fullmatch(r"\w+_\d{8}|mcp_toolset", str(tool.get("type"))):
            raise NotSimulated(f"the built-in tool `{tool['type']}`")
        check_object(tool, path, {"name": str, "input_schema": dict}, types.ToolParam.__annotations__)
        check_type(tool.get("description", ""), f"{path}.description", str)
        check_type(tool.get("strict", False), f"{path}.strict", bool)
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", tool["name"]):
            raise Refusal("tool_name", f"{path}.name: String should match pattern '^[a-zA-Z0-9_-]{{1,128}}$'")
        if tool["name"] in names:
            raise Refusal("repeated_tool", f"{path}.name: Tool names must be unique")
        if problem := _tool_schema_problem(json.dumps(tool["input_schema"])):
            raise Refusal(problem[0], f"{path}.input_schema{problem[1]}")
        names.append(tool["name"])
    choice = request.get("tool_choice", {"type": "auto"})
    check_choice(choice.get("type"), "tool_choice.type", ("auto", "any", "tool", "none"), "tool_choice")
    if choice["type"] == "tool" and choice.get("name") not in names:
        raise Refusal("tool_choice", f"tool_choice.name: Tool {choice.get('name')!r} not found in provided tools")
    if choice["type"] in ("any", "tool") and not (names and facts_of(request["model"]).can_be_forced):
        raise Refusal("tool_choice", "tool_choice: forced tool use needs tools, and a model that allows it")


def check_enforced_schemas(request: Json) -> None:
    tools = enumerate(request.get("tools", []))
    enforced = {f"tools.{index}.input_schema": tool["input_schema"] for index, tool in tools if tool.get("strict")}
    if len(enforced) > MOST_STRICT_TOOLS:
        raise Refusal("too_complex", f"tools: at most {MOST_STRICT_TOOLS} tools can be strict")
    if (wanted := format_of(request)) is not None:
        check_object(wanted, "output_config.format", {"type": str, "schema": dict}, ("type", "schema"))
        check_choice(wanted["type"], "output_config.format.type", ("json_schema",))
        if problem := _invalidity(wanted["schema"]):
            raise Refusal("strict_schema", f"output_config.format.schema: JSON schema is invalid: {problem}")
        enforced["output_config.format.schema"] = wanted["schema"]
    optional = unions = 0
    for path, schema in enforced.items():
        for part in _parts(schema):
            if problem := _unsupported(part, schema):
                raise Refusal("strict_schema", f"{path}: {problem}")
            properties = part.get("properties", {})
            optional += len(properties.keys() - set(part.get("required", [])))
            rules = [rule for rule in properties.values() if isinstance(rule, dict)]
            unions += sum("anyOf" in rule or isinstance(rule.get("type"), list) for rule in rules)
        if optional > MOST_OPTIONAL or unions > MOST_UNIONS:
            limits = f"{MOST_OPTIONAL} optional parameters and {MOST_UNIONS} with union types"
            raise Refusal("too_complex", f"{path}: a request's strict schemas can have at most {limits}")


def is_forced(request: Json) -> bool:
    return request.get("tool_choice", {}).get("type") in ("any", "tool")


def format_of(request: Json) -> Any:
    return (request.get("output_config") or {}).get("format")


def require_kept_schemas(message: Json, request: Json) -> None:
    """A script may not make the API break its guarantee, unless the stop reason says that the output is no good."""
    if message["stop_reason"] not in ("end_turn", "tool_use"):
        return
    strict = {tool["name"]: tool["input_schema"] for tool in request.get("tools", []) if tool.get("strict")}
    try:
        for block in message["content"]:
            if block["type"] == "tool_use" and block["name"] in strict:
                jsonschema.validate(block["input"], strict[block["name"]])
        if format_of(request) and message["stop_reason"] == "end_turn" and (text := text_in(message["content"])):
            jsonschema.validate(json.loads(text), format_of(request)["schema"])
    except (ValueError, jsonschema.ValidationError) as error:
        raise SimulationError(
            f"The scripted reply breaks a schema that the API enforces ({getattr(error, 'message', error)}). "
            'Correct it, or give it stop="schema_enforcement_failed".'
        ) from None


@functools.lru_cache(maxsize=256)
def _tool_schema_problem(text: str) -> tuple[str, str] | None:
    """Cached: this takes milliseconds, and every request of a loop repeats the same tools."""
    schema = json.loads(text)
    if schema.get("type") != "object":
        return "tool_schema", ".type: Input should be 'object'"
    if problem := _invalidity(schema):
        return "tool_schema", f": JSON schema is invalid: {problem}"
    if schema.keys() & {"anyOf", "oneOf", "allOf"}:
        return "union_at_top", ": input_schema does not support oneOf, allOf, or anyOf at the top level"
    if not all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name) for name in schema.get("properties", {})):
        return "parameter_name", ".properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'"
    return None


def _invalidity(schema: Json) -> str | None:
    try:
        jsonschema.Draft202012Validator.check_schema(schema)
    except jsonschema.SchemaError as error:
        return error.message
    return None


def _parts(schema: Any) -> Iterator[Json]:
    if isinstance(schema, dict):
        yield schema
        named = (part for key in ("properties", "$defs", "definitions") for part in schema.get(key, {}).values())
        listed = (part for key in ("anyOf", "allOf") for part in schema.get(key, []))
        for part in (*named, *listed, schema.get("items")):
            yield from _parts(part)


def _unsupported(part: Json, whole: Json) -> str:
    kinds = part["type"] if isinstance(part.get("type"), list) else [part.get("type")]
    if keywords := sorted(part.keys() & UNENFORCEABLE):
        return f"{', '.join(keywords)} cannot be enforced"
    if part.get("minItems", 0) > 1:
        return "minItems can only be 0 or 1"
    if "object" in kinds and part.get("additionalProperties") is not False:
        return "an object must have additionalProperties set to false"
    if "$ref" in part and not part["$ref"].startswith("#"):
        return "an external $ref is not supported"
    return "a recursive schema is not supported" if "$ref" in part and _loops(part["$ref"], whole, ()) else ""


def _loops(reference: str, whole: Json, on_the_way: tuple[str, ...]) -> bool:
    if reference == "#" or reference in on_the_way:
        return True
    target: Any = whole
    for key in reference.split("/")[1:]:
        target = target.get(key) if isinstance(target, dict) else None
    return any(_loops(part["$ref"], whole, (*on_the_way, reference)) for part in _parts(target) if "$ref" in part)
