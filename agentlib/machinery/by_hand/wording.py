"""A request in words, for a person or a chatbot. Nothing that a model would read is shortened."""

import json
from typing import Any

from agentlib.blocks import Json, blocks_of, text_in
from agentlib.languages import Phrase, say
from agentlib.offline.schemas import format_of, is_forced

OPENING = Phrase(
    "제가 만드는 프로그램 안의 언어 모델 역할을 맡아 주세요.",
    "Please play the language model inside a program that I am writing.",
)


def offered_tools(request: Json) -> list[Json]:
    choice = request.get("tool_choice", {})
    tools = [] if choice.get("type") == "none" else request.get("tools", [])
    return [tool for tool in tools if choice.get("name") in (None, tool["name"])]


def written_call(name: str, arguments: Json) -> str:
    return f"CALL {name}({', '.join(f'{key}={_json(value)}' for key, value in arguments.items())})"


def example_call(tool: Json) -> str:
    schema = tool["input_schema"]
    blanks: Json = {"integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}
    rules = {name: schema.get("properties", {}).get(name) for name in schema.get("required", [])}
    kinds = {name: str(rule.get("type")) if isinstance(rule, dict) else "" for name, rule in rules.items()}
    return written_call(tool["name"], {name: blanks.get(kind, "...") for name, kind in kinds.items()})


def setting_parts(request: Json) -> list[tuple[str, str]]:
    """All but the messages, each part with the name that the request gives it."""
    tools = [
        f"{tool['name']}: {tool.get('description', '')}\n  input_schema: {_json(tool['input_schema'])}"
        for tool in offered_tools(request)
    ]
    parts = [("system", text_in(request.get("system"))), ("tools", "\n".join(tools))]
    return [(name, text) for name, text in parts if text]


def message_parts(request: Json) -> list[tuple[str, str]]:
    """Each message's role and text. A result repeats its call, in place of an id."""
    calls, parts = {}, []
    for message in request["messages"]:
        lines = []
        for block in blocks_of(message["content"]):
            if block["type"] == "tool_use":
                calls[block["id"]] = written_call(block["name"], block["input"])
                lines.append(calls[block["id"]])
            elif block["type"] == "tool_result":
                failed = " (error)" if block.get("is_error") or block.get("status") == "failed" else ""
                called = calls[block["tool_use_id"]].removeprefix("CALL ")
                lines.append(f"RESULT{failed} {called}:\n{_text(block.get('content'))}")
            else:
                lines.append(_text([block]))
        parts.append((message["role"], "\n".join(filter(None, lines))))
    return parts


def demands(request: Json) -> list[str]:
    """What the request's other settings ask of the reply."""
    asked = []
    if is_forced(request):
        asked.append(say("이번에는 반드시 도구를 호출해야 합니다.", "This time the reply must call a tool."))
    if request.get("tool_choice", {}).get("disable_parallel_tool_use"):
        asked.append(say("호출은 한 번에 하나만 할 수 있습니다.", "Only one call at a time is allowed."))
    if format_of(request):
        schema = _json(format_of(request)["schema"])
        asked.append(
            say(
                f"답은 이 스키마에 맞는 JSON이어야 합니다: {schema}",
                f"An answer must be JSON that fits this schema: {schema}",
            )
        )
    most = request["max_tokens"]
    return [*asked, say(f"응답은 {most}토큰을 넘으면 잘립니다.", f"The reply is cut off after {most} tokens.")]


def for_a_chatbot(request: Json) -> str:
    """The whole request each time, as the API gets it, so a new chat does as well as the last one."""
    opening = say(*OPENING) + say(
        " 아래 대화에 이어질 assistant의 다음 메시지 하나만 써 주세요. 그 답을 프로그램에 그대로 붙여 넣을 것이니 저에게 하는 말은 덧붙이지 마세요.",
        " Write only the assistant's next message in the conversation below. I will paste it into the program as it is, so add no remarks to me.",
    )
    plainly = say("답은 사용자가 쓴 언어로, 서식 없는 글로 쓰세요.", "Answer in plain text, in the user's language.")
    rules = [] if format_of(request) else [plainly]
    if request.get("system"):
        rules.append(
            say(
                "<system>은 프로그램이 assistant에게 주는 지침입니다.",
                "<system> holds the program's instructions to the assistant.",
            )
        )
    if offered_tools(request):
        rules += say(
            [
                '<tools>의 도구는 제 프로그램이 실행합니다. 도구가 필요하면 코드 블록 안에 CALL tool_name(argument="text", other=2) 꼴로 쓰고 거기서 멈추세요. 값은 JSON으로 씁니다.',
                "서로의 결과가 필요 없는 호출은 한 줄에 하나씩 여러 개 써도 됩니다.",
                "RESULT는 제가 다음 메시지로 보내 드립니다. 결과를 지어내거나 웹 검색 같은 자체 도구를 쓰지 마세요. 도구가 더 필요 없으면 CALL 없이 답하세요.",
            ],
            [
                'My program runs the tools in <tools>. To use one, write CALL tool_name(argument="text", other=2) in a code block, with JSON values, and stop there.',
                "You may write several calls, one to a line, if none needs another's result.",
                "I will send each RESULT in my next message. Never make one up, and use no tools of your own, such as web search. When you need no more tools, answer without CALL.",
            ],
        )
    listed = "\n".join(f"- {rule}" for rule in [*rules, *demands(request)])
    parts = [f"<{name}>\n{text}\n</{name}>" for name, text in [*setting_parts(request), *message_parts(request)]]
    return "\n\n".join([opening, listed, *parts, say("assistant의 다음 메시지:", "The assistant's next message:")])


def _text(content: Any) -> str:
    sourced = [
        (f"[{block['source']}] " if "source" in block else "") + text_in([block]) for block in blocks_of(content)
    ]
    return "\n".join(sourced)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
