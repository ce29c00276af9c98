"""An exam's checks.py. It knows no question: each hidden test brings its own, as plain values."""

from typing import Any

from agentlib.checking import NO_ANSWER, HiddenTestFailed, Mistake, NotAttempted, check
from agentlib.languages import Phrase
from autograde.questions.judging import judge
from autograde.questions.question import Example, Kind, Question, WrongAnswer

NO_WORDS = Phrase("", "")


def part(
    *answers: Any,
    names: dict[str, Any],
    kind: Kind,
    options: list[str],
    given: str,
    wanted: list[tuple],
    others: list[tuple],
    wrong: list[tuple[tuple, str]],
) -> None:
    """Passes if the `wanted` examples hold. `answers` are there to be named, so that a missing one is explained."""
    question = Question(
        kind,
        NO_WORDS,
        starter="",
        answer="",
        parts=[[Example(*each) for each in wanted]],
        explanation=NO_WORDS,
        given=given,
        options=dict.fromkeys(options, NO_WORDS),
        examples=[Example(*each) for each in others],
        wrong=[WrongAnswer(Mistake(*mistake), source) for mistake, source in wrong],
    )
    try:
        _hidden(question=question, names=names)
    except HiddenTestFailed as failure:
        if failure.mistake is NO_ANSWER:
            raise NotAttempted(NO_ANSWER) from None
        raise


@check(ko="", en="")
def _hidden(question: Question, names: dict[str, Any]) -> None:
    judge(question, names, 0)
