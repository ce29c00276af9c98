"""Runs each step in the student's process. A test sees their answers, and the course's meaning of every other name."""

import builtins
import math
import traceback
from dataclasses import replace
from typing import Any

from agentlib.checking import CheckFailed, HiddenTestFailed, Mistake, NotAttempted, undefined
from agentlib.checking.errors import describe
from agentlib.checking.mistakes import CRASHED, NO_CODE
from agentlib.checking.unfinished import why_unfinished
from autograde.notebook.verdict import PartlyRight, Verdict
from autograde.running.forgeries import Forgeries
from autograde.running.interpreter import Interpreter, Ran, described, text_of
from autograde.running.lacks import lack_behind
from autograde.running.messages import Response, Step
from autograde.running.tampering import Originals

ASSERTION_FAILED = Mistake(
    "assertion_failed",
    ko=("테스트의 `assert` 조건이 참이 아닙니다.", "답이 돌려주는 값을 문제의 설명과 비교해 보세요."),
    en=("An `assert` in the test does not hold.", "Compare what your answer gives with the task."),
)
BUILT_IN = frozenset(vars(builtins)) - {"__name__", "exit", "quit"}


class Proctor:
    """Make it after `checks` and the lesson's modules are imported, and before any student's code runs."""

    def __init__(self) -> None:
        self.interpreter = Interpreter()
        self._forgeries = Forgeries()
        self._originals = Originals()
        self.course_names: dict[str, Any] = {}
        # Each answer's name, and what its own cell left in it.
        self.answers: dict[str, Any] = {}

    def run(self, step: Step) -> Response:
        notebook = self.interpreter.names
        self._forgeries.trust(step)
        undefined.cell_started(step.source, notebook)
        if step.role == "test":
            return self._test(step)
        ran = self.interpreter.run(step.source, step.compiled)
        undefined.cell_ended(ran.error, notebook)
        if step.role == "course" and not ran.error:
            self.course_names |= {name: notebook[name] for name in step.names if name in notebook}
        elif step.role == "answer":
            for name in step.names:
                self.course_names.pop(name, None)
                self.answers[name] = None if ran.error else notebook.get(name)
        error = described(ran.error) if ran.error else None
        lack = lack_behind(ran.error) or (ran.missed if step.role != "course" else None)
        return Response(ran.printed, ran.value, error, lack=lack, warned=ran.warned)

    def _test(self, step: Step) -> Response:
        self._originals.restore()
        ran = self.interpreter.run(step.source, step.compiled, self._names_for(step))
        tampered = self._originals.restore()
        verdict = _verdict(step, ran)
        if verdict.mistake and self._forgeries.includes(verdict.mistake):
            verdict = replace(verdict, mistake=CRASHED)
        reply = Response(ran.printed, ran.value, verdict=verdict, tampered=tampered, warned=ran.warned)
        if ran.error:
            reply.lack = lack_behind(ran.error.error if isinstance(ran.error, CheckFailed) else ran.error) or ran.missed
            reply.rebound = next(filter(self._is_rebound, step.names), "")
        return reply

    def _is_rebound(self, name: str) -> bool:
        answer = self.answers.get(name)
        return answer is not None and answer is not ... and self.interpreter.names.get(name) is not answer

    def _names_for(self, step: Step) -> dict[str, Any]:
        notebook = self.interpreter.names
        names = _TestNames({name: value for name, value in notebook.items() if name not in BUILT_IN})
        names.update(self.course_names)
        names.update({name: notebook[name] for name in step.names if name in notebook})
        names.update({name: notebook[name] for name in self.answers.keys() & BUILT_IN & notebook.keys()})
        if self._originals.checks:
            names.update(checks=self._originals.checks)
        names.proctor = self
        return names


class _TestNames(dict):
    """What a test binds or deletes reaches the notebook too, as under nbgrader, so that it can stand in for a helper."""

    proctor: Proctor

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        self.proctor.interpreter.names[name] = value
        if name not in self.proctor.answers:
            self.proctor.course_names[name] = value

    def __delitem__(self, name: str) -> None:
        super().__delitem__(name)
        self.proctor.interpreter.names.pop(name, None)
        self.proctor.course_names.pop(name, None)


def _verdict(step: Step, ran: Ran) -> Verdict:
    error = ran.error
    if error is None:
        return Verdict(step.exercise, "passed", credit=_credit(ran.value))
    frames = [
        (frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__) if line is not None
    ]
    test_file, line = next((entry for entry in frames if entry[0].startswith("<cell-")), ("", 0))
    failure = _as_failure(error, in_the_test=frames[-1:] != [] and frames[-1][0] == test_file)
    example = [part[:500] for entry in failure.example for part in str(entry).splitlines()][:60]
    verdict = Verdict(step.exercise, "failed", failure.mistake, tuple(example))
    if isinstance(failure, PartlyRight):
        verdict = replace(verdict, credit=failure.credit)
    if isinstance(failure, NotAttempted):
        return replace(verdict, outcome="not_attempted")
    if failure.mistake.name == NO_CODE.name:  # Its words may quote the student's functions.
        verdict = replace(verdict, mistake=NO_CODE)
    return replace(verdict, hidden=line > step.visible_lines or isinstance(failure, HiddenTestFailed))


def _as_failure(error: BaseException, in_the_test: bool) -> CheckFailed:
    """Any error, as a check would have reported it."""
    if isinstance(error, CheckFailed):
        return error
    if isinstance(error, NotImplementedError):
        return why_unfinished(error)
    if isinstance(error, NameError) and error.name and in_the_test:
        return undefined.why_undefined(error.name)
    if isinstance(error, AssertionError) and in_the_test:
        return CheckFailed(ASSERTION_FAILED, [traceback.extract_tb(error.__traceback__)[-1].line or "", text_of(error)])
    return CheckFailed(CRASHED, describe(error))


def _credit(value: str | None) -> float | None:
    try:
        credit = float(value or "")
    except ValueError:
        return None
    return credit if math.isfinite(credit) and credit >= 0 else None
