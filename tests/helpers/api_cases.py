"""Requests that the API refuses and requests that it accepts, for the simulation and for the real API."""

from agentlib import MODEL

HELLO = {"role": "user", "content": "Hello"}
TOOL = {"name": "lookup", "description": "Look a word up.", "input_schema": {"type": "object", "properties": {}}}


def text(words):
    return {"type": "text", "text": words}


def use(id="toolu_a", **fields):
    return {"type": "tool_use", "id": id, "name": "lookup", "input": {}, **fields}


def result(id="toolu_a", **fields):
    return {"type": "tool_result", "tool_use_id": id, "content": "found", **fields}


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def request(*messages, **fields):
    body = {"model": MODEL, "max_tokens": 64, "messages": list(messages), "tools": [TOOL], **fields}
    return {name: value for name, value in body.items() if value is not ...}


def marked(words, **mark):
    return {**text(words), "cache_control": {"type": "ephemeral", **mark}}


def found(*lines, cited=True):
    result = {"type": "search_result", "source": "https://shop.example/fee", "title": "Fee"}
    return result | {"content": list(map(text, lines)), "citations": {"enabled": cited}}


def closed(**properties):
    return {"type": "object", "properties": properties, "additionalProperties": False}


def with_schema(schema, **fields):
    return request(HELLO, tools=[{**TOOL, "input_schema": schema, **fields}])


def with_format(schema, *messages):
    return request(*messages or [HELLO], output_config={"format": {"type": "json_schema", "schema": schema}})


STRING, SCHEMA, FORMAT = {"type": "string"}, "tools.0.input_schema", "output_config.format.schema"
# Each is the request, the path that the error begins with, and the rule.
REFUSED = {
    "call with no result": (request(HELLO, assistant(use()), HELLO), "messages.1", "unanswered_call"),
    "one of two calls answered": (
        request(HELLO, assistant(use(), use("toolu_b")), user(result())),
        "messages.1",
        "unanswered_call",
    ),
    "text before results": (
        request(HELLO, assistant(use()), user(text("Here"), result())),
        "messages.2.content.1",
        "text_before_results",
    ),
    "result with no call": (
        request(HELLO, assistant(text("Hi")), user(result())),
        "messages.2.content.0",
        "orphan_result",
    ),
    "result first of all": (request(user(result())), "messages.0.content.0", "orphan_result"),
    "two results for one call": (
        request(HELLO, assistant(use()), user(result(), result())),
        "messages.2.content.1",
        "repeated_result",
    ),
    "repeated call id": (
        request(HELLO, *[assistant(use()), user(result())] * 2),
        "messages.3.content.0",
        "repeated_call",
    ),
    "dict as result": (
        request(HELLO, assistant(use()), user(result(content={"a": 1}))),
        "messages.2.content.0.content",
        "result_content",
    ),
    "list of numbers as result": (
        request(HELLO, assistant(use()), user(result(content=[1]))),
        "messages.2.content.0.content",
        "result_content",
    ),
    "empty error": (
        request(HELLO, assistant(use()), user(result(content="", is_error=True))),
        "messages.2.content.0.content",
        "empty_error",
    ),
    "input not an object": (
        request(HELLO, assistant(use(input="{}")), user(result())),
        "messages.1.content.0.input",
        "wrong_type",
    ),
    "call in a user turn": (request(user(use())), "messages.0.content.0", "misplaced_block"),
    "no messages": (request(), "messages", "empty"),
    "empty user text": (request({"role": "user", "content": ""}), "messages.0", "empty"),
    "empty user list": (request(user()), "messages.0", "empty"),
    "empty text block": (request(user(text(""))), "messages.0.content.0.text", "empty"),
    "blank text block": (request(user(text(" \n"))), "messages.0.content.0.text", "empty"),
    "role tool": (request({"role": "tool", "content": "5"}), "messages.0.role", "bad_role"),
    "system message first": (request({"role": "system", "content": "Be brief"}, HELLO), "messages.0", "system_first"),
    "prefill": (request(HELLO, assistant(text("The"))), "messages.1", "prefill"),
    "whole reply appended": (
        request(HELLO, {**assistant(text("Hi")), "id": "msg_1"}, HELLO),
        "messages.1.id",
        "unknown_field",
    ),
    "tools is None": (request(HELLO, tools=None), "tools", "wrong_type"),
    "system is None": (request(HELLO, system=None), "system", "wrong_type"),
    "temperature": (request(HELLO, temperature=0), "temperature", "unknown_field"),
    "no max_tokens": (request(HELLO, max_tokens=...), "max_tokens", "missing_field"),
    "fractional max_tokens": (request(HELLO, max_tokens=1.5), "max_tokens", "wrong_type"),
    "dot in tool name": (request(HELLO, tools=[{**TOOL, "name": "a.b"}]), "tools.0.name", "tool_name"),
    "Hangul tool name": (request(HELLO, tools=[{**TOOL, "name": "검색"}]), "tools.0.name", "tool_name"),
    "long tool name": (request(HELLO, tools=[{**TOOL, "name": "a" * 129}]), "tools.0.name", "tool_name"),
    "same tool twice": (request(HELLO, tools=[TOOL, TOOL]), "tools.1.name", "repeated_tool"),
    "no schema": (request(HELLO, tools=[{"name": "a"}]), "tools.0.input_schema", "missing_field"),
    "schema not an object": (
        request(HELLO, tools=[{**TOOL, "input_schema": {"type": "string"}}]),
        "tools.0.input_schema.type",
        "tool_schema",
    ),
    "invalid schema": (
        request(HELLO, tools=[{**TOOL, "input_schema": {"type": "object", "required": "q"}}]),
        "tools.0.input_schema",
        "tool_schema",
    ),
    "choice of no tool": (
        request(HELLO, tool_choice={"type": "tool", "name": "other"}),
        "tool_choice.name",
        "tool_choice",
    ),
    "forged thinking": (
        request(HELLO, assistant({"type": "thinking", "thinking": "", "signature": "x"}, use()), user(result())),
        "messages.1.content.0",
        "thinking_changed",
    ),
    "Hangul parameter": (with_schema(closed(수량=STRING)), f"{SCHEMA}.properties", "parameter_name"),
    "space in parameter": (with_schema(closed(**{"a b": STRING})), f"{SCHEMA}.properties", "parameter_name"),
    "long parameter": (with_schema(closed(**{"a" * 65: STRING})), f"{SCHEMA}.properties", "parameter_name"),
    **{
        f"{union} at the top": (with_schema({"type": "object", union: [closed()]}), SCHEMA, "union_at_top")
        for union in ("anyOf", "oneOf", "allOf")
    },
    "five cache marks": (request(user(*map(marked, "abcde"))), "cache_control", "cache_marks"),
    "four marks and one on the request": (
        request(user(*map(marked, "abcd"), text("e")), cache_control={"type": "ephemeral"}),
        "cache_control",
        "cache_marks",
    ),
    "1h after 5m": (request(user(marked("a"), marked("b", ttl="1h"))), "cache_control", "cache_ttl"),
    "a ttl of 10m": (request(user(marked("a", ttl="10m"))), "messages.0.content.0.cache_control.ttl", "wrong_type"),
    "a million max_tokens": (request(HELLO, max_tokens=1_000_000), "max_tokens", "max_tokens"),
    "negative max_tokens": (request(HELLO, max_tokens=-1), "max_tokens", "max_tokens"),
    "thinking on": (request(HELLO, thinking={"type": "on"}), "thinking.type", "thinking"),
    "thinking true": (request(HELLO, thinking=True), "thinking", "wrong_type"),
    "a thinking budget": (
        request(HELLO, max_tokens=4000, thinking={"type": "enabled", "budget_tokens": 2000}),
        "thinking.type",
        "thinking",
    ),
    "unknown effort": (request(HELLO, output_config={"effort": "some"}), "output_config.effort", "effort"),
    "status with is_error": (
        request(HELLO, assistant(use()), user(result(status="failed", is_error=True))),
        "messages.2.content.0",
        "status_with_error",
    ),
    "open strict schema": (with_schema(TOOL["input_schema"], strict=True), SCHEMA, "strict_schema"),
    "bound in a format": (with_format(closed(n={"type": "integer", "minimum": 1})), FORMAT, "strict_schema"),
    "recursive format": (with_format(closed(next={"$ref": "#"})), FORMAT, "strict_schema"),
    "25 optional fields": (with_format(closed(**{f"f{n}": STRING for n in range(25)})), FORMAT, "too_complex"),
    "citations on and off": (request(user(found("a"), found("b", cited=False))), "messages", "mixed_citations"),
    "citations and a format": (
        with_format(closed(), user(found("a"))),
        "output_config.format",
        "citations_with_format",
    ),
    **{
        f"call id {id!r}": (request(HELLO, assistant(use(id)), user(result(id))), "messages.1.content.0.id", "call_id")
        for id in ("lookup:0", "호출1", "", "a\n")
    },
    "dot in a result's id": (
        request(HELLO, assistant(use()), user(result("a.b"))),
        "messages.2.content.0.tool_use_id",
        "call_id",
    ),
    "mark inside a result": (
        request(HELLO, assistant(use()), user(result(content=[marked("a"), text("b")]))),
        "messages.2.content.0.content.0.cache_control",
        "mark_in_result",
    ),
    "blank system prompt": (request(HELLO, system=" \n"), "system", "empty"),
    "blank system block": (request(HELLO, system=[text(" ")]), "system.0.text", "empty"),
    **{
        f"{keyword} in a format": (with_format(closed(a={**rule, keyword: value})), FORMAT, "strict_schema")
        for rule, keyword, value in [
            ({"type": "array", "items": STRING}, "maxItems", 3),
            ({"type": "array", "items": STRING}, "uniqueItems", True),
            (closed(b=STRING), "minProperties", 1),
            ({}, "oneOf", [STRING, {"type": "null"}]),
        ]
    },
    "oneOf in a strict tool": (with_schema(closed(a={"oneOf": [STRING]}), strict=True), SCHEMA, "strict_schema"),
    "no tokens and a stream": (request(HELLO, max_tokens=0, stream=True), "max_tokens", "no_tokens"),
    "no tokens and a format": (with_format(closed()) | {"max_tokens": 0}, "max_tokens", "no_tokens"),
    "no tokens and a forced call": (
        request(HELLO, max_tokens=0, tool_choice={"type": "any"}),
        "max_tokens",
        "no_tokens",
    ),
    **{
        f"{thinking['type']} thinking on {model}": (
            request(HELLO, model=f"claude-{model}", max_tokens=4000, thinking=thinking),
            "thinking.type",
            "thinking",
        )
        for model, thinking in [
            *((model, {"type": "enabled", "budget_tokens": 2000}) for model in ("opus-4-8", "opus-4-7", "sonnet-5")),
            ("fable-5", {"type": "disabled"}),
            ("haiku-4-5", {"type": "adaptive"}),
        ]
    },
    "forged redacted thinking": (
        request(HELLO, assistant({"type": "redacted_thinking", "data": "x"}, use()), user(result())),
        "messages.1.content.0",
        "thinking_changed",
    ),
    "search result beside text": (
        request(HELLO, assistant(use()), user(result(content=[found("a"), text("b")]))),
        "messages.2.content.0.content",
        "mixed_result",
    ),
}
TWO_CALLS = [HELLO, assistant(use(), use("toolu_b"))]
ACCEPTED = {
    "two turns of one role": request(HELLO, HELLO),
    "assistant first": request(assistant(text("Hi")), HELLO),
    "results in any order": request(*TWO_CALLS, user(result("toolu_b"), result())),
    "text after results": request(HELLO, assistant(use()), user(result(), text("Go on"))),
    "empty result": request(HELLO, assistant(use()), user(result(content=""))),
    "result as blocks": request(HELLO, assistant(use()), user(result(content=[text("found")]))),
    "tool no longer offered": request(HELLO, assistant(use(name="gone")), user(result())),
    "null citations": request(HELLO, assistant({**text("Hi"), "citations": None}), HELLO),
    "caller": request(HELLO, assistant(use(caller={"type": "direct"})), user(result())),
    "system as blocks": request(HELLO, system=[text("Be brief")]),
    "four cache marks": request(user(marked("a", ttl="1h"), *map(marked, "bcd"))),
    "dot in a parameter": with_schema(closed(**{"a.b-c": STRING})),
    "union inside a parameter": with_schema(closed(a={"anyOf": [STRING, {"type": "null"}]})),
    "strict tool": with_schema(closed(a=STRING), strict=True),
    "adaptive thinking and effort": request(HELLO, thinking={"type": "adaptive"}, output_config={"effort": "low"}),
    "mark on a result": request(HELLO, assistant(use()), user(result(cache_control={"type": "ephemeral"}))),
    "empty system prompt": request(HELLO, system=""),
    "maxItems in a tool that is not strict": with_schema(closed(a={"type": "array", "maxItems": 3})),
    "a parameter called oneOf": with_schema(closed(oneOf=STRING), strict=True),
    "search results": request(user(found("a"), text("Hello"))),
}
# Reports of the real API disagree on these.
DISPUTED = {
    "results in two messages": request(*TWO_CALLS, user(result()), user(result("toolu_b"))),
    "empty assistant turn": request(HELLO, assistant(), HELLO),
}


def send(client, body):
    """As it is: `messages.create` would stop some of these before they were sent."""
    from anthropic.types import Message

    return client.post("/v1/messages", body=body, cast_to=Message)
