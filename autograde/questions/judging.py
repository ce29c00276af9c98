"""Judges an answer to a question. Call these inside a `@check`, which watches for endless loops."""

import builtins
from collections.abc import Sequence
from typing import Any

from agentlib.checking import NO_ANSWER, CheckFailed, Mistake, NotAttempted, Trial, same
from agentlib.checking.mistakes import CRASHED, ENDLESS_LOOP, NO_RETURN, Compared
from agentlib.checking.values import NOT_A_CHOICE
from autograde.questions.question import Example, Question
from autograde.questions.running import names_after, value_of

OTHER_VALUE = Mistake(
    "other_value",
    ko=("이 코드가 만드는 값과 다릅니다.", "한 줄씩 따라가며 각 이름의 값을 적어 보세요. 문자열은 따옴표로 감쌉니다."),
    en=("That is not what the code makes.", "Go line by line, and note each name's value. A string needs quotes."),
)
OTHER_RESULT = Mistake(
    "other_result",
    ko=("문제가 요구하는 결과와 다릅니다.", "문제의 조건을 하나씩 코드와 맞춰 보세요."),
    en=("The result is not what the task asks for.", "Match each clause of the task to a line of your code."),
)


def judge(question: Question, names: dict[str, Any], part: int | None = None) -> None:
    """Raises CheckFailed unless the answer among `names` is right: in one part, or else in all, examples included."""
    every = [*question.examples, *(example for examples in question.parts for example in examples)]
    wanted = every if part is None else question.parts[part]
    if question.is_code:
        _judge_code(question, names, wanted, [example for example in every if example not in wanted])
    else:
        for example in wanted:
            _judge_value(question, example, names.get(example.expression, ...))


def _judge_value(question: Question, example: Example, value: Any) -> None:
    name = example.expression
    if value is ...:
        raise NotAttempted(NO_ANSWER)
    shown = [f"{name} = {value!r}"]
    if question.options:
        value = str.upper(value).strip(" .") if isinstance(value, str) else None
        if value not in question.options:
            raise CheckFailed(NOT_A_CHOICE, shown)
    if not same(value_of(example.expected), value):
        fitting = [each.mistake for each in question.wrong if same(names_after(each.source)[name], value)]
        raise CheckFailed(_only(fitting) or OTHER_VALUE, shown)


def _judge_code(question: Question, names: dict[str, Any], wanted: list[Example], others: list[Example]) -> None:
    """A mistake is named only if the answer does just what that wrong answer does, on every example."""
    failures = _failures(wanted, names)
    if not (first := next(filter(None, failures), None)):
        return
    if first.mistake in (OTHER_RESULT, CRASHED, NO_RETURN):
        conduct = _conduct([*failures, *_failures(others, names)])
        fitting = [
            each.mistake
            for each in question.wrong
            if _conduct(_failures([*wanted, *others], names_after(question.given, each.source))) == conduct
        ]
        if mistake := _only(fitting):
            named = CheckFailed(mistake, first.example)
            named.steps, named.__context__ = first.steps, first.__context__
            raise named
    raise first


def _failures(examples: Sequence[Example], names: dict[str, Any]) -> list[CheckFailed | None]:
    found: list[CheckFailed | None] = []
    for example in examples:
        try:
            _try(example, names)
            found.append(None)
        except CheckFailed as failure:
            found.append(failure)
            if failure.mistake is ENDLESS_LOOP or isinstance(failure, NotAttempted):
                break
    return found


def _try(example: Example, names: dict[str, Any]) -> None:
    trial = Trial(**names)
    if example.setup:
        trial.run(example.setup)
    if not example.raises:
        trial.expect(example.expression, value_of(example.expected), OTHER_RESULT)
        return
    kind = names.get(example.expected, getattr(builtins, example.expected, None))
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        kind = type(example.expected, (Exception,), {})  # The answer lacks that class, so nothing can raise it.
    trial.expect_error(example.expression, kind, OTHER_RESULT)


def _conduct(failures: list[CheckFailed | None]) -> list[str | None]:
    def outcome(failure: CheckFailed) -> str:
        last = failure.example[-1] if failure.example else ""
        return last.actual if isinstance(last, Compared) else repr(failure.__context__)

    return [outcome(failure) if failure else None for failure in failures]


def _only(fitting: Sequence[Mistake | str]) -> Mistake | None:
    return fitting[0] if len(set(fitting)) == 1 and isinstance(fitting[0], Mistake) else None
