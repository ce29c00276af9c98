"""An exam's checks.py. It knows no question: each hidden test brings its own."""

import ast
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from agentlib.checking import NO_ANSWER, CheckFailed, HiddenTestFailed, Mistake, NotAttempted, check, undefined
from agentlib.checking.mistakes import ENDLESS_LOOP
from agentlib.languages import Phrase

# Now, or each student's process would load them at its first error.
from agentlib.machinery.slips import runtime, syntax  # noqa: F401
from autograde.notebook.verdict import PartlyRight
from autograde.questions.judging import judge
from autograde.questions.question import POINTS_A_PART, Example, Question, WrongAnswer

NO_WORDS = Phrase("", "")


def question(tested: Callable[[], list], names: dict[str, Any], scoring: str, explaining: str) -> int | None:
    """Gives each part's points or none, and names the first mistake. `tested` only tells the grader the answer's names."""
    kind, given, options, *parts = json.loads(scoring)
    examples = [[Example(*each) for each in part] for part in parts]
    bare = Question(kind, NO_WORDS, "", "", examples, NO_WORDS, given=given, options=dict.fromkeys(options, NO_WORDS))
    if not bare.is_code:
        names = _blanks_as_written([example.expression for [example] in examples]) | names
        # A value cannot loop, so all of them are tried in one go first.
        if not _failure(bare, names, None):
            return None
    failures = {}
    for number, part in enumerate(examples):
        if failure := _failure(replace(bare, parts=[part]), names, 0):
            failures[number] = failure
    credit = POINTS_A_PART[bare.kind] * (len(parts) - len(failures))
    for number, failure in failures.items():
        if failure.mistake is not NO_ANSWER:
            if failure.mistake is not ENDLESS_LOOP:
                failure = _failure(_with_wrong_answers(bare, explaining), names, number) or failure
            partly = PartlyRight(failure.mistake, failure.example)
            partly.credit, partly.error = credit, failure.error
            raise partly
    if not credit:
        raise NotAttempted(NO_ANSWER)
    return credit if failures else None


def _blanks_as_written(blanks: list[str]) -> dict[str, Any]:
    """The blanks share a cell, and a line that stops it, such as a word with no quotes, must cost only its own point."""
    cell, values = max(map(undefined.source_of, blanks), key=len), {}
    _, *pieces = re.split(rf"(?m)^[ \t]*({'|'.join(blanks)}) *= *", cell)
    for blank, text in zip(pieces[::2], pieces[1::2], strict=True):
        for value in (text.partition("\n")[0], text):
            with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                values[blank] = ast.literal_eval(value)
    return values


def _with_wrong_answers(bare: Question, explaining: str) -> Question:
    visible, *wrong = json.loads(explaining)
    answers = [WrongAnswer(Mistake(name, tuple(ko), tuple(en)), source) for name, ko, en, source in wrong]
    return replace(bare, examples=[Example(*each) for each in visible], wrong=answers)


def _failure(question: Question, names: dict[str, Any], part: int | None) -> CheckFailed | None:
    try:
        _hidden(question=question, names=names, part=part)
    except HiddenTestFailed as failure:
        return failure
    except KeyboardInterrupt:  # The parts have used up the cell's time between them.
        return HiddenTestFailed(ENDLESS_LOOP)
    return None


@check(ko="", en="")
def _hidden(question: Question, names: dict[str, Any], part: int | None) -> None:
    judge(question, names, part)
