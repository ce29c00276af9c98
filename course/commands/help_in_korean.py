"""argparse's own words. It asks gettext for them, and Python comes with no Korean."""

import argparse

from agentlib.languages import say
from autograde.views.screen import fitted

KOREAN = {
    "usage: ": "사용법: ",
    "positional arguments": "인자",
    "options": "옵션",
    "show this help message and exit": "이 도움말을 보여 줍니다",
    "%(prog)s: error: %(message)s\n": "%(prog)s: 오류: %(message)s\n",
    "the following arguments are required: %s": "다음 인자가 필요합니다: %s",
    "unrecognized arguments: %s": "알 수 없는 인자입니다: %s",
    "argument %(argument_name)s: %(message)s": "%(argument_name)s: %(message)s",
    "expected one argument": "값이 하나 필요합니다",
    "expected at least one argument": "값이 하나 이상 필요합니다",
    "not allowed with argument %s": "%s 옵션과 함께 쓸 수 없습니다",
    "invalid %(type)s value: %(value)r": "%(value)r은(는) 쓸 수 없는 값입니다. 숫자를 쓰세요",
    "invalid choice: %(value)r (choose from %(choices)s)": "%(value)r은(는) 없습니다. 이 중에서 고르세요: %(choices)s",
    "ambiguous option: %(option)s could match %(matches)s": "%(option)s 옵션이 모호합니다: %(matches)s",
}


def translate_argparse() -> None:
    vars(argparse)["_"] = lambda words: say(KOREAN.get(words, words), words)


class FittingFormatter(argparse.HelpFormatter):
    """argparse counts Hangul as one column, and it takes two."""

    def _split_lines(self, text: str, width: int) -> list[str]:
        return [line.strip() for line in fitted(text, width)]

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        return "\n".join(indent + line for line in self._split_lines(text, width - len(indent)))
