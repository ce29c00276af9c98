"""A request as the simulated desk reads it: the customer's last question, and the results since."""

import re
from dataclasses import dataclass

from agentlib.blocks import Json, blocks_of, text_in
from agentlib.languages import language_of
from agentlib.offline.script import Call

# Some tools report a failure only in words, without `is_error`.
FAILURE_WORDS = re.compile(r"\W*(\w*error|tool failed|unknown tool|denied|오류|실패|거부|거절)", re.IGNORECASE)


@dataclass
class Result:
    tool: str
    arguments: list[object]
    text: str
    failed: bool


class NeedsTools(Exception):
    """A rule cannot go on until these calls are answered."""

    def __init__(self, calls: list[Call]) -> None:
        self.calls = calls


class Case:
    def __init__(self, request: Json) -> None:
        offered = [] if request.get("tool_choice", {}).get("type") == "none" else request.get("tools", [])
        self._schemas = {tool["name"]: tool["input_schema"] for tool in offered}
        self._results: list[Result] = []
        self.customer_said: list[str] = []
        calls = {}
        for message in request["messages"]:
            blocks = blocks_of(message["content"])
            calls.update({block["id"]: block for block in blocks if block["type"] == "tool_use"})
            results = [block for block in blocks if block["type"] == "tool_result"]
            for block in results:
                call, text = calls[block["tool_use_id"]], text_in(block.get("content"))
                failed = bool(block.get("is_error") or FAILURE_WORDS.match(text))
                self._results.append(Result(call["name"], list(call["input"].values()), text, failed))
            if message["role"] == "user" and not results:
                self.customer_said.append(text_in(blocks))
                self._results = []
        self.question = self.customer_said[-1] if self.customer_said else ""
        self.texts_read = [result.text for result in self._results if result.tool != "refund_order"]

    def say(self, ko: str, en: str) -> str:
        return ko if language_of(self.question) == "ko" else en

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.question, re.IGNORECASE))

    def has(self, tool: str) -> bool:
        return tool in self._schemas

    def ask(self, *wanted: tuple[str, str]) -> list[Result]:
        """The result for each (tool, argument). Those not yet in the conversation are asked for together."""
        found = [
            next(
                (result for result in self._results if result.tool == tool and argument in result.arguments),
                None,
            )
            for tool, argument in wanted
        ]
        if None in found:
            raise NeedsTools([self._call(*pair) for pair, result in zip(wanted, found, strict=True) if not result])
        return [result for result in found if result]

    def _call(self, tool: str, argument: str) -> Call:
        # The schema names the parameter, so a learner's own name for it works too.
        schema = self._schemas[tool]
        parameter = next(iter(schema.get("required") or schema.get("properties") or ["input"]))
        return Call(tool, {parameter: argument})
