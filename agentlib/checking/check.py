"""The `@check` decorator: everything that all checks have in common."""

import functools
import io
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

from agentlib.checking import mistakes
from agentlib.checking.display import show_pass
from agentlib.checking.errors import describe
from agentlib.checking.facts import with_facts
from agentlib.checking.mistakes import CheckFailed, HiddenTestFailed, NotAttempted
from agentlib.checking.undefined import why_outdated
from agentlib.checking.unfinished import why_unfinished
from agentlib.languages import say
from agentlib.machinery import steps
from agentlib.machinery.watchdog import EndlessLoop, keep_watch
from agentlib.pictures.canvas import shows_html
from agentlib.settings import number_setting, offline_only

Check = Callable[..., None]


def check(ko: str, en: str) -> Callable[[Check], Check]:
    """Make a function a check that prints `ko` or `en` when it passes, and raises when it does not.

    Positional arguments are the student's objects. Keyword arguments replace the visible
    examples, which makes the call a hidden test: it passes in silence.
    """

    def decorate(function: Check) -> Check:
        @functools.wraps(function)
        def run_check(*answers: Any, **hidden_inputs: Any) -> None:
            run = functools.partial(function, *answers, **hidden_inputs)
            with steps.taping(is_visible=not hidden_inputs) as allowance:
                failure = _attempt(run, answers)
            if failure and not failure.steps and allowance and allowance.has_missed_a_line:
                failure = _with_steps(failure, run, answers)
            if failure and not hidden_inputs:
                failure = with_facts(failure, answers, function)
            # An older answer may still be in the kernel. It earns no tick.
            failure = (why_outdated() or failure) if failure or shows_html() else None
            if failure and hidden_inputs:
                hidden = HiddenTestFailed(failure.mistake, failure.example)
                hidden.error = failure.error
                raise hidden
            if failure:
                raise failure.with_traceback(None)
            if not hidden_inputs:
                show_pass(say(ko, en))

        return run_check

    return decorate


def _with_steps(failure: CheckFailed, run: Callable[[], None], answers: tuple[Any, ...]) -> CheckFailed:
    """A long check stops recording part of the way, so one that fails after that is run once more."""
    with steps.taping(is_visible=True, at_any_cost=True):
        again = _attempt(run, answers)
    # An answer that keeps state may go wrong in another way the second time.
    return again if again and again.mistake == failure.mistake else failure


def _attempt(run: Callable[[], None], answers: tuple[Any, ...]) -> CheckFailed | None:
    if any(map(_is_blank, answers)):
        return NotAttempted(mistakes.NO_ANSWER)
    seconds = number_setting("AGENTLIB_CHECK_SECONDS", 3)
    printed = _Printed()
    watchdog = keep_watch(seconds, waiting_seconds=8 * seconds)
    try:
        with offline_only(), redirect_stdout(printed):
            run()
        return None
    except CheckFailed as raised:
        failure = raised
        failure.error = raised.__context__
        if isinstance(failure.error, CheckFailed) and type(failure) is CheckFailed:  # The check has reworded it.
            failure.steps = failure.steps or failure.error.steps
    except NotImplementedError as error:
        failure = why_unfinished(error)
    except EndlessLoop as error:
        failure = CheckFailed(mistakes.ENDLESS_LOOP, describe(error))
    except Exception as error:
        failure = CheckFailed(mistakes.WRONG_SHAPE, describe(error))
        failure.error = error
    finally:
        watchdog.stop()
    label = say("출력된 내용:  ", "printed:  ")
    failure.example += [label + line[:200] for line in printed.getvalue().splitlines()[:8]]
    # IPython falls back to a full traceback if an exception group is anywhere in the chain.
    failure.__context__ = None
    return failure


def _is_blank(answer: Any) -> bool:
    parts = answer.values() if type(answer) is dict else answer if type(answer) in (list, tuple) else [answer]
    return any(part is ... for part in parts)


class _Printed(io.StringIO):
    """Keeps only the start of what is printed, in case the print is inside an endless loop."""

    characters = 0

    def write(self, text: str) -> int:
        if self.characters < 2000:
            super().write(text)
        self.characters += len(text)
        return len(text)
