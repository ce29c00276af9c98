"""Says what to do when a cell needs the set-up cell, and that has not run. The site and `course start` hook it up."""

from typing import Any

from agentlib.languages import Phrase
from agentlib.machinery.kernel import runs
from agentlib.pictures.canvas import ORANGE, is_attended, show
from agentlib.pictures.cards import card

GIVEN_BY_THE_SET_UP = {"checks", "agentlib", "sample", "shop"}


def advise(result: Any, language: str) -> None:
    """`result` is a cell's. No set-up has named the language yet."""
    error = result and result.error_in_exec
    if isinstance(error, NameError) and error.name in GIVEN_BY_THE_SET_UP and not runs.are_watched() and is_attended():
        text = Phrase(
            f"`{error.name}` 이름은 준비 셀이 만드는데, 커널을 시작한 뒤로 그 셀을 실행하지 않았습니다. 레슨 맨 위의 코드 셀부터 차례로 실행하세요.",
            f"`{error.name}` comes from the set-up cell, which has not run since the kernel started. Run the lesson's code cells in order, from the very first.",
        ).said_in(language)
        show(card(ORANGE, text), text)
