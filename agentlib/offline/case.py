"""A request as the simulated desk reads it: the customer's last question, and the results since."""

import re
from dataclasses import dataclass

from agentlib.blocks import Json, blocks_of, text_in
from agentlib.languages import Phrase, language_of
from agentlib.offline.script import Call
from agentlib.offline.words import tidy
from agentlib.shop.tools import usual_name

# Some tools report a failure only in words, without `is_error`.
FAILURE_WORDS = re.compile(r"\W*(\w*error|tool failed|unknown tool|denied|오류|실패|거부|거절)", re.IGNORECASE)
REAL_MODEL = Phrase(
    "실제 모델을 쓰려면 `agentlib.client()`에 `by_hand=True`(아무 챗봇, 무료)나 `live=True`를 주세요. 설치한 강좌에는 `--local`도 있습니다.",
    "For a real model, give `agentlib.client()` `by_hand=True` (any chatbot, free) or `live=True`. The installed course also has `--local`.",
)


@dataclass
class ToolOutput:
    tool: str
    arguments: list[object]
    text: str
    failed: bool


class NeedsTools(Exception):
    """A rule cannot go on until these calls are answered."""

    def __init__(self, calls: list[Call]) -> None:
        self.calls = calls


class CannotTell(Exception):
    """The rules do not account for the whole question. The arguments say why, in Korean and in English."""


class Case:
    def __init__(self, request: Json) -> None:
        offered = [] if request.get("tool_choice", {}).get("type") == "none" else request.get("tools", [])
        self.tools: list[Json] = offered
        # A shop's tool is found under its usual name, even if it has been given another.
        self._by_name = {usual_name(tool): tool for tool in offered} | {tool["name"]: tool for tool in offered}
        self._results: list[ToolOutput] = []
        self.customer_said: list[str] = []
        calls = {}
        for message in request["messages"]:
            blocks = blocks_of(message["content"])
            calls.update({block["id"]: block for block in blocks if block["type"] == "tool_use"})
            results = [block for block in blocks if block["type"] == "tool_result"]
            for block in results:
                call, text = calls[block["tool_use_id"]], text_in(block.get("content"))
                failed = bool(block.get("is_error") or block.get("status") == "failed" or FAILURE_WORDS.match(text))
                self._results.append(ToolOutput(call["name"], list(call["input"].values()), text, failed))
            if message["role"] == "user" and not results:
                self.customer_said.append(text_in(blocks))
                self._results = []
        self.question = self.customer_said[-1] if self.customer_said else ""
        refunding = self._by_name.get("refund_order", {}).get("name", "refund_order")
        self.texts_read = [result.text for result in self._results if result.tool != refunding]

    def say(self, ko: str, en: str) -> str:
        return ko if language_of(self.question) == "ko" else en

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.question, re.IGNORECASE))

    def says(self, pattern: str) -> re.Match[str] | None:
        """Only if `pattern` is the whole question, but for the marks at its end."""
        return re.fullmatch(rf"(?:{pattern})[.?!]*", tidy(self.question), re.IGNORECASE)

    def declining(self, can_do: str, why: str = "") -> str:
        """What every simulation says in place of a guess."""
        what_it_is = self.say(
            "저는 Claude가 아니라 규칙 몇 개로 움직이는 시뮬레이션이라서, 모르는 것은 짐작하지 않습니다.",
            "I am a simulation made of a few rules, not Claude, and I will not guess.",
        )
        return " ".join(filter(None, [what_it_is, why, can_do, self.say(*REAL_MODEL)]))

    def has(self, tool: str) -> bool:
        return tool in self._by_name

    def ask(self, *wanted: tuple[str, str]) -> list[ToolOutput]:
        """The result for each (tool, argument). Those not yet in the conversation are asked for together."""
        return self.results_of(*(self._call(*pair) for pair in wanted))

    def results_of(self, *calls: Call) -> list[ToolOutput]:
        found = [next((result for result in self._results if _answers(result, call)), None) for call in calls]
        if None in found:
            raise NeedsTools([call for call, result in zip(calls, found, strict=True) if not result])
        return [result for result in found if result]

    def _call(self, tool: str, argument: str) -> Call:
        # The schema names the parameter, so a learner's own name for it works too.
        schema = self._by_name[tool]["input_schema"]
        parameter = next(iter(schema.get("required") or schema.get("properties") or ["input"]))
        return Call(self._by_name[tool]["name"], {parameter: argument})


def _answers(result: ToolOutput, call: Call) -> bool:
    wanted = list(call.input.values())
    return result.tool == call.name and (
        result.arguments == wanted or (len(wanted) == 1 and wanted[0] in result.arguments)
    )
