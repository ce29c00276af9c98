"""Reads values as people and chatbots write them: JSON or Python, in any quotes. Nothing is evaluated."""

import json
import math
import re
from typing import Any

from agentlib.blocks import Json
from agentlib.languages import say
from agentlib.pictures.canvas import shorten

# A curly or single quote may be an apostrophe, so it ends a text only where the value could end.
TEXT = r"""(?sx) "((?:\\.|[^"\\])*)"
    | [“”]((?:\\.|[^\\])*?)[“”"](?=\s*[,:)\]}])
    | ['‘’]((?:\\.|[^\\])*?)['‘’](?=\s*[,:)\]}])"""
NUMBER = r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?(?![\w.])"
WORDS = {"true": True, "false": False, "null": None, "none": None}
MOST_DEPTH = 40


class UnclearReply(Exception):
    """Its text is the reason, for the person who is asked again."""


class Reader:
    def __init__(self, text: str, at: int) -> None:
        self.text, self.at = text, at

    def take(self, pattern: str) -> re.Match[str] | None:
        while self.text[self.at : self.at + 1].isspace():
            self.at += 1
        found = re.compile(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found

    def arguments(self) -> tuple[list[Any], Json]:
        """From just inside the opening bracket: the values that have no name, and those that have."""
        unnamed: list[Any] = []
        named: Json = {}
        while not self.take(r"\)"):
            if name := self.take(r"((?:[\w.-]|\\_)+)\s*[=:]"):
                _put(named, name[1].replace("\\", ""), self.value())
            elif named:
                raise self._expected(say("인자 이름", "an argument's name"))
            else:
                unnamed.append(self.value())
            self._comma_or(")")
        return unnamed, named

    def value(self, depth: int = 0) -> Any:
        if found := self.take(TEXT):
            return _unescaped(found[found.lastindex or 0])
        if found := self.take(r"(?i)(true|false|null|none)\b"):
            return WORDS[found[0].casefold()]
        if (found := self.take(NUMBER)) and math.isfinite(number := json.loads(found[0])):
            return number
        if not found and depth < MOST_DEPTH and self.take(r"\["):
            items = []
            while not self.take(r"\]"):
                items.append(self.value(depth + 1))
                self._comma_or("]")
            return items
        if not found and depth < MOST_DEPTH and self.take(r"\{"):
            entries: Json = {}
            while not self.take(r"\}"):
                key = self.value(depth + 1)
                if not (isinstance(key, str) and self.take(":")):
                    raise self._expected(say("따옴표로 감싼 키와 콜론", "a key in quotes and a colon"))
                _put(entries, key, self.value(depth + 1))
                self._comma_or("}")
            return entries
        raise self._expected(say("값(숫자나, 따옴표로 감싼 문자열)", "a value (a number, or text in quotes)"))

    def _comma_or(self, closing: str) -> None:
        if not self.take(f",|(?={re.escape(closing)})"):
            raise self._expected(say(f"쉼표나 {closing}", f"a comma or {closing}"))

    def _expected(self, what: str) -> UnclearReply:
        rest = shorten(self.text[self.at :], 24)
        where = say(f"“{rest}” 자리에", f"at “{rest}”") if rest else say("맨 끝에", "at the end")
        return UnclearReply(
            say(f"읽을 수 없습니다. {where} 필요한 것: {what}.", f"This cannot be read: it needs {what} {where}.")
        )


def _put(entries: Json, key: str, value: Any) -> None:
    if key in entries:
        raise UnclearReply(say(f"{key} 값이 두 번 있습니다. 하나만 남기세요.", f"{key} is given twice. Keep one."))
    entries[key] = value


def _unescaped(text: str) -> str:
    """A backslash that begins no escape stays, as in a Windows path."""

    def meaning(found: re.Match[str]) -> str:
        if found[1]:
            return found[1]
        return json.loads(f'"{found[0]}"').encode("utf-8", "replace").decode()

    return re.sub(r"""\\(['“”‘’])|\\["\\/bfnrt]|(?:\\u[0-9a-fA-F]{4})+""", meaning, text)
