"""Checks for answers that are a value or a choice. A failure never shows the right one."""

from collections.abc import Sequence
from typing import Any

from agentlib.checking.compare import same
from agentlib.checking.mistakes import CheckFailed, Mistake
from agentlib.languages import say

NOT_A_CHOICE = Mistake(
    "not_a_choice",
    ko=("보기에 없는 답입니다.", "보기 가운데 하나를 따옴표로 감싸서 쓰세요."),
    en=("That is not one of the choices.", "Write one of them, in quotes."),
)


def predict(
    name: str, answer: Any, truth: Any, otherwise: Mistake, guesses: Sequence[tuple[Any, Mistake]] = ()
) -> None:
    """`truth` comes from running the code in question. Each likely wrong guess has its own mistake."""
    if not same(truth, answer):
        mistake = next((mistake for guess, mistake in guesses if same(guess, answer)), otherwise)
        raise CheckFailed(mistake, [f"{name} = {answer!r}"])


def judge(name: str, answer: Any, choices: Sequence[str], wrong: dict[str, Mistake]) -> None:
    """`wrong` holds the feedback for each of the `choices` that does not fit."""
    choice = str.lower(answer).strip() if isinstance(answer, str) else None
    example = [f"{name} = {answer!r}"]
    if choice not in list(choices):
        raise CheckFailed(NOT_A_CHOICE, [*example, say("보기: ", "choices: ") + ", ".join(map(repr, choices))])
    if choice in wrong:
        raise CheckFailed(wrong[choice], example)
