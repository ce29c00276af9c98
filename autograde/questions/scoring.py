"""What an answer earns, for the gate and for drawing an exam, which try thousands and need no mistake named."""

import builtins
import functools
import io
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from typing import Any

from agentlib.checking import same
from agentlib.machinery.watchdog import EndlessLoop, keep_watch
from autograde.questions.question import POINTS_A_PART, Example, Question
from autograde.questions.running import compiled, names_after, value_of

SECONDS_TO_ANSWER = 0.5
Run = Callable[[str, str], dict[str, Any]]
_value_of = functools.lru_cache(maxsize=1024)(value_of)


def share_earned(question: Question, source: str) -> float:
    return points_earned(question, [source], names_after)[0] / question.points


def points_earned(question: Question, sources: list[str], run: Run) -> list[int]:
    """What the judge would give each, though it may have been written for another question."""
    passed = dict.fromkeys(sources, 0)
    for source in passed:
        watchdog = keep_watch(SECONDS_TO_ANSWER) if question.is_code else None
        try:
            with suppress(Exception, EndlessLoop), redirect_stdout(io.StringIO()):
                names = run(question.given, source)
                for part in question.parts:
                    passed[source] += all(_holds(example, dict(names)) for example in part)
        finally:
            if watchdog:
                watchdog.stop()
    return [passed[source] * POINTS_A_PART[question.kind] for source in sources]


def _holds(example: Example, names: dict[str, Any]) -> bool:
    with suppress(Exception):
        exec(compiled(example.setup, "exec"), names)
        try:
            value = eval(compiled(example.expression, "eval"), names)
        except Exception as error:
            kind = names.get(example.expected, getattr(builtins, example.expected, ()))
            return example.raises and isinstance(error, kind)
        return not example.raises and same(_value_of(example.expected), value)
    return False
