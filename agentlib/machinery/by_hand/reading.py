"""What was typed or pasted, as a reply. An input box has one line, so nothing here depends on line breaks."""

import json
import re
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from referencing import Registry

from agentlib.blocks import Json
from agentlib.languages import say
from agentlib.machinery.by_hand.literals import Reader, UnclearReply
from agentlib.machinery.by_hand.wording import OPENING, example_call, offered_tools
from agentlib.offline.schemas import format_of, is_forced
from agentlib.offline.script import Call, Reply, reply

# Markdown may put stars or backticks round a word, and a backslash before an underscore.
NAME = r"(?P<name>(?:[A-Za-z0-9_-]|\\_)+)"
MARKED = rf"(?<![A-Z])CALL[\s:*`]+{NAME}[*`]*\s*(?=[({{])"
UNMARKED = rf"(?:(?i:call)\s+)?{NAME}\s*(?=\()"
FENCE = r"```(?:plaintext|text|txt|json|python|markdown|tool_code|bash)?"


class Doubtful(UnclearReply):
    """A model could reply so, but it is more likely a slip."""


def read_reply(typed: str, request: Json, is_meant: bool = False) -> Reply:
    """With `is_meant`, what is only doubtful goes through."""
    text = typed.strip().strip("\ufeff\u200b")
    if wrapped := re.fullmatch(rf"(?s){FENCE}((?:(?!```).)*)```", text):
        text = wrapped[1].strip()
    if not text:
        raise UnclearReply(
            say(
                "비어 있습니다. 응답을 입력하거나, 그만두려면 STOP을 입력하세요.",
                "That was empty. Enter a reply, or STOP.",
            )
        )
    if any(opening in text for opening in OPENING):
        raise UnclearReply(
            say(
                "이것은 요청입니다. 챗봇에 붙여 넣고, 챗봇이 쓴 답을 복사해 오세요.",
                "That is the request itself. Paste it into a chatbot, and copy what the chatbot answers.",
            )
        )
    tools = {tool["name"]: tool for tool in offered_tools(request)}
    before, calls = _bare_calls(text, tools) or _marked_calls(text, tools)
    _require_what_the_api_enforces(calls, tools, request)
    if not is_meant and (doubt := _doubt(text, calls, tools)):
        raise Doubtful(doubt)
    if calls:
        words = re.sub(rf"(?:{FENCE}\s*|(?<!\S)(?:-|1\.) )?[*`]{{0,3}}$", "", before, count=1).strip()
        return reply(words, *calls) if words else reply(*calls)
    return reply(_formatted(text, format_of(request)["schema"]) if format_of(request) else text)


def _bare_calls(text: str, tools: Json) -> tuple[str, list[Call]] | None:
    """CALL can be left out of a reply that is nothing but calls."""
    reader, calls = Reader(text.strip("`"), 0), []
    while (found := reader.take(UNMARKED)) and _name_in(found) in tools:
        calls.append(_call(_name_in(found), reader, tools))
        if reader.take(r"[,;]?\s*\Z"):
            return "", calls
        reader.take("[,;]")
    return None


def _marked_calls(text: str, tools: Json) -> tuple[str, list[Call]]:
    """Only the words before the first call are kept: a model's turn ends with its calls."""
    reader, calls, before = Reader(text, 0), list[Call](), text
    while True:
        found = re.compile(MARKED).search(text, reader.at)
        passed = text[reader.at : found.start() if found else None]
        if calls and any(re.search(rf"CALL\W+{re.escape(name)}", passed) for name in tools):
            raise UnclearReply(
                say("첫 호출 뒤에 읽을 수 없는 호출이 있습니다. ", "A call after the first cannot be read. ")
                + _how_to_call(tools)
            )
        if not found:
            return before, calls
        if calls and "RESULT" in passed:
            raise UnclearReply(
                say(
                    "챗봇이 도구 결과를 지어내고 호출을 이어 갔습니다. RESULT 앞까지만 붙여 넣으세요.",
                    "The chatbot made up a result, and went on calling. Paste only what comes before RESULT.",
                )
            )
        before, reader.at = before if calls else passed, found.end()
        try:
            calls.append(_call(_name_in(found), reader, tools))
        except UnclearReply:
            if calls or _name_in(found) in tools:
                raise
            return text, []  # Such as "CALL US (any day)".


def _name_in(found: re.Match[str]) -> str:
    return found["name"].replace("\\", "")


def _call(name: str, reader: Reader, tools: Json) -> Call:
    if not reader.take(r"\("):
        return Call(name, reader.value())
    unnamed, named = reader.arguments()
    if len(unnamed) == 1 and isinstance(unnamed[0], dict) and not named:
        return Call(name, unnamed[0])
    parameters = list(tools[name]["input_schema"].get("properties", {})) if name in tools else []
    if len(unnamed) > len(parameters) or named.keys() & set(parameters[: len(unnamed)]):
        raise UnclearReply(
            say("어느 값이 어느 인자인지 알 수 없습니다. ", "It is not clear which argument each value is. ")
            + _how_to_call(tools, name)
        )
    return Call(name, dict(zip(parameters, unnamed, strict=False)) | named)


def _require_what_the_api_enforces(calls: list[Call], tools: Json, request: Json) -> None:
    if calls and not tools:
        raise UnclearReply(
            say("이 요청에는 도구가 없습니다. 글로 답하세요.", "This request offers no tools. Answer in words.")
        )
    if is_forced(request) and not (calls and all(call.name in tools for call in calls)):
        raise UnclearReply(
            say("이 요청에는 호출로 답해야 합니다. ", "This request must get a call. ") + _how_to_call(tools)
        )
    if len(calls) > 1 and request.get("tool_choice", {}).get("disable_parallel_tool_use"):
        raise UnclearReply(
            say("이 요청은 호출을 하나만 받습니다. 하나만 남기세요.", "This request takes one call. Keep one.")
        )
    for call in calls:
        if tools.get(call.name, {}).get("strict") and (problem := _misfit(call, tools)):
            raise UnclearReply(problem)


def _doubt(text: str, calls: list[Call], tools: Json) -> str:
    name = _unmarked_call_in(re.sub(MARKED, "", text), tools)
    if tools and not calls and (name or re.search(r"(?<![A-Z])CALL\b", text)):
        return say(
            "호출처럼 보이지만 글로 읽힙니다. ", "This looks like a call, but would be sent as words. "
        ) + _how_to_call(tools, name)
    if name and "CALL" in text:
        return say(
            f"앞에 CALL이 없는 {name} 부분은 호출되지 않습니다.",
            f"Where {name} has no CALL before it, it is not called.",
        )
    for at, call in enumerate(calls):
        if call.name not in tools:
            names = ", ".join(tools)
            return say(
                f"{call.name} 도구는 없습니다. 있는 도구: {names}.", f"There is no tool {call.name}, only {names}."
            )
        if call in calls[:at]:
            return say(f"똑같은 {call.name} 호출이 두 번 있습니다.", f"The same call of {call.name} is there twice.")
        if problem := _misfit(call, tools):
            return problem
    return ""


def _unmarked_call_in(text: str, tools: Json) -> str:
    """A tool's name with a bracket after it, or as a name in JSON or XML, as chatbots write calls of their own."""
    text = text.replace("\\_", "_")
    shapes = r"""{0}\(|(?:name|tool|function|action)["”']?\s*[:=]\s*["“']{0}["”']|^(?i:call)\s+{0}\b|^{0}\s*(?:$|[{{"“']|\w+=)"""
    return next((name for name in tools if re.search(shapes.format(re.escape(name)), text)), "")


def _misfit(call: Call, tools: Json) -> str:
    schema = tools[call.name]["input_schema"]
    # A function would fail on an argument that its schema does not name.
    closed = {"additionalProperties": False} if "properties" in schema else {}
    problem = _problem(call.input, closed | schema)
    return problem and say(
        f"{call.name}의 인자가 스키마에 맞지 않습니다({problem}). ",
        f"The arguments of {call.name} do not fit its schema ({problem}). ",
    ) + _how_to_call(tools, call.name)


def _formatted(text: str, schema: Json) -> str:
    start = re.search(r"\[" if schema.get("type") == "array" else r"\{", text)
    value = Reader(text, start.start()).value() if start else text
    if problem := _problem(value, schema):
        raise UnclearReply(
            say(
                f"이 요청에는 스키마에 맞는 JSON으로 답해야 합니다({problem}).",
                f"This request must get JSON that fits its schema ({problem}).",
            )
        )
    return json.dumps(value, ensure_ascii=False)


def _problem(value: Any, schema: Json) -> str:
    # With a registry of its own, it fetches no `$ref`.
    error = best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(value))
    return error.message if error else ""


def _how_to_call(tools: Json, name: str = "") -> str:
    if not tools:
        return ""
    example = example_call(tools.get(name) or next(iter(tools.values())))
    return say(f"호출은 이렇게 씁니다: {example}.", f"A call is written {example}.")
