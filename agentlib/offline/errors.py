"""Why the simulation did not answer."""

import anthropic

from agentlib.languages import say

# For each rule of the API, what the learner should do about it: (Korean, English).
ADVICE = {
    "unknown_field": (
        "API가 모르는 필드입니다. 응답 전체를 기록에 넣었다면 `response.to_param()`을 대신 넣으세요.",
        "The API has no such field. If you appended a whole reply, append `response.to_param()` instead.",
    ),
    "missing_field": ("꼭 필요한 필드입니다. 추가하세요.", "This field is required. Add it."),
    "wrong_type": (
        "맨 앞의 경로가 가리키는 값을 그 자료형으로 바꾸세요. 값이 `None`인 인자라면 아예 빼세요.",
        "Give the value at that path this type. If it is an argument set to `None`, leave it out.",
    ),
    "bad_role": (
        "role은 user나 assistant로 쓰세요. 도구 결과는 user 메시지에 담습니다.",
        "Use the role user or assistant. Tool results travel in a user message.",
    ),
    "system_first": ("시스템 프롬프트는 `system=` 인자로 주세요.", "Pass the system prompt as `system=`."),
    "empty": ("내용을 채우거나, 빈 부분을 빼세요.", "Put something in it, or leave the empty part out."),
    "prefill": (
        "대화는 user 메시지로 끝나야 합니다. 다음 질문이나 도구 결과를 추가하세요.",
        "End the conversation with a user message: add the next question, or the tool results.",
    ),
    "misplaced_block": (
        "tool_use와 thinking은 assistant 메시지에, tool_result는 user 메시지에 넣으세요.",
        "Put tool_use and thinking in an assistant message, and tool_result in a user message.",
    ),
    "unanswered_call": (
        "바로 다음 user 메시지에서 호출마다 tool_result를 하나씩 돌려주세요. 실패한 호출도 마찬가지입니다.",
        "Send one tool_result for every call, even a failed one, in the very next user message.",
    ),
    "text_before_results": (
        "도구 결과를 먼저 넣고, 글은 그 뒤에 넣으세요.",
        "Put the results first, and any text after them.",
    ),
    "orphan_result": (
        "이 호출이 담긴 assistant 메시지를 결과 바로 앞에 통째로 두세요.",
        "Keep the whole assistant message that made this call, just before its result.",
    ),
    "repeated_result": ("호출 하나에는 결과를 하나만 보내세요.", "Send only one result for each call."),
    "repeated_call": (
        "같은 assistant 메시지가 두 번 들어갔습니다. 셀을 다시 실행했다면 기록을 새로 만드세요.",
        "An assistant message is there twice. If you ran a cell again, start a new history.",
    ),
    "call_id": (
        "호출의 id는 응답에 있던 그대로 보내세요. 직접 만든다면 영문자, 숫자, _, -만 쓰세요.",
        "Send a call's id as the reply gave it. One of your own can have only ASCII letters, digits, _ and -.",
    ),
    "result_content": (
        "`str`이나 `json.dumps`로 결과를 문자열로 바꾸세요.",
        "Make the result text, with `str` or `json.dumps`.",
    ),
    "empty_error": ("무엇이 잘못됐는지 content에 적으세요.", "Say in the content what went wrong."),
    "tool_name": (
        "도구 이름에는 영문자, 숫자, _, -만 쓰세요.",
        "Use only ASCII letters, digits, _ and - in a tool's name.",
    ),
    "repeated_tool": (
        "도구 이름이 겹칩니다. 도구를 추가하는 셀을 두 번 실행했다면 리스트를 새로 만드세요.",
        "Two tools share a name. If you ran the cell that adds one twice, make the list again.",
    ),
    "tool_schema": (
        'input_schema는 `"type": "object"`인 올바른 JSON 스키마로 쓰세요.',
        'Make input_schema a valid JSON Schema with `"type": "object"`.',
    ),
    "tool_choice": (
        "`tools`에 있는 도구를 고르거나 tool_choice를 빼세요.",
        "Name one of your `tools`, or leave tool_choice out.",
    ),
    "thinking_changed": (
        "thinking 블록은 그 앞의 모든 내용에 묶여 있습니다. system, tools, 앞선 메시지를 그대로 보내거나 블록을 빼세요.",
        "A thinking block is tied to all before it. Keep system, tools and earlier messages as they were, or drop it.",
    ),
    "too_long": (
        "오래된 메시지나 긴 도구 결과를 줄이세요.",
        "Shorten the old messages or the long tool results.",
    ),
    "unknown_model": ("모델 이름에는 `agentlib.MODEL`을 쓰세요.", "Use `agentlib.MODEL` as the model."),
    "thread": ("대화 전체를 보내세요.", "Send the whole conversation."),
    "parameter_name": (
        "인자 이름은 영문자, 숫자, _, ., -로 64자까지 쓰세요. 한글은 description에 쓰면 됩니다.",
        "Name each parameter with up to 64 ASCII letters, digits, _, . and -. Other words can go in its description.",
    ),
    "union_at_top": (
        "anyOf, oneOf, allOf는 인자 하나의 항목 안으로 옮기거나, 도구를 둘로 나누세요.",
        "Move anyOf, oneOf or allOf inside one parameter, or make two tools.",
    ),
    "max_tokens": ("max_tokens를 이 범위의 수로 바꾸세요.", "Give max_tokens a number in that range."),
    "no_tokens": (
        "max_tokens=0은 캐시만 채웁니다. 이 설정을 빼거나 max_tokens를 늘리세요.",
        "max_tokens=0 only warms the cache. Leave that setting out, or raise max_tokens.",
    ),
    "thinking": (
        '`thinking`을 빼세요. 최신 모델에는 `{"type": "adaptive"}`도 쓸 수 있고, 생각의 양은 effort로 정합니다.',
        'Leave `thinking` out. Current models also take `{"type": "adaptive"}`, and effort sets how much they think.',
    ),
    "effort": ("effort는 이 가운데 하나로 쓰세요.", "Use one of those levels of effort."),
    "status_with_error": ("둘 중 `is_error`만 보내세요.", "Send only `is_error`."),
    "cache_marks": (
        "표시 하나가 그 앞의 내용을 모두 캐시합니다. 기록에 남은 예전 표시를 지우세요.",
        "One mark caches all that comes before it. Take the old marks out of the history.",
    ),
    "mark_in_result": (
        "표시를 content 안의 블록에서 tool_result 블록으로 옮기세요.",
        "Move the mark out of the content, onto the tool_result block itself.",
    ),
    "cache_ttl": (
        "1h 표시를 5m 표시보다 앞에 두고, 한 블록에는 ttl을 하나만 주세요.",
        "Put the 1h marks before the 5m ones, and give a block only one ttl.",
    ),
    "strict_schema": (
        "강제하는 스키마에는 JSON Schema의 일부만 쓸 수 있습니다. 나머지 조건은 description에 적고 코드로 검증하세요.",
        "An enforced schema can use only part of JSON Schema. Put the other rules in a description, and test them in code.",
    ),
    "too_complex": ("strict 도구나 선택 인자를 줄이세요.", "Make fewer tools strict, or fewer parameters optional."),
    "mixed_result": (
        "도구 결과 하나에는 search_result 블록만 담거나 text 블록만 담으세요.",
        "In one tool result, send only search_result blocks or only text blocks.",
    ),
    "mixed_citations": (
        "모든 search_result의 citations를 똑같이 설정하세요.",
        "Give every search_result the same setting for citations.",
    ),
    "citations_with_format": ("인용과 출력 형식 가운데 하나만 쓰세요.", "Ask for citations or a format, not both."),
}


class Refusal(Exception):
    """A request that the API would refuse. It reaches the learner as an HTTP error."""

    def __init__(self, rule: str, message: str, status: int = 400) -> None:
        super().__init__(f"{message}\n→ {say(*ADVICE[rule])}")
        self.rule = rule
        self.status = status


def broken_rule(error: BaseException | None) -> str | None:
    """The key in ADVICE behind an SDK error, so that a check can name the mistake."""
    return error.response.headers.get("simulation-rule") if isinstance(error, anthropic.APIStatusError) else None


class SimulationError(anthropic.AnthropicError):
    """The SDK would retry any other kind of exception, and then report a connection error."""


class ScriptExhausted(SimulationError):
    def __init__(self, steps: int) -> None:
        super().__init__(
            say(
                f"시뮬레이션의 대본 {steps}단계가 모두 끝났는데 요청이 또 왔습니다. "
                "셀을 다시 실행한 것이라면 클라이언트를 만드는 셀부터 실행하세요.",
                f"The simulation's script has {steps} step(s), and one more request arrived. "
                "If you ran a cell again, first run the cell that makes the client.",
            )
        )


class NotSimulated(SimulationError):
    def __init__(self, feature: str) -> None:
        super().__init__(
            say(
                f"오프라인 시뮬레이션은 이 기능을 흉내 내지 않습니다: {feature}. 빼거나, 대본을 주거나, 실제 모델을 쓰세요.",
                f"The offline simulation does not simulate {feature}. Leave it out, give it a script, or use a real model.",
            )
        )
