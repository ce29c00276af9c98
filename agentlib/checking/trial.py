"""Runs a check's example. It is given as text, so what a failure shows is exactly what ran."""

import ast
import functools
import inspect
import os.path
import sys
from collections.abc import Callable, Coroutine
from types import CodeType
from typing import Any, NoReturn

from agentlib.checking import mistakes
from agentlib.checking.compare import same
from agentlib.checking.errors import describe, diagnose
from agentlib.checking.mistakes import CheckFailed, Compared, HiddenTestFailed, Mistake, NotAttempted
from agentlib.checking.unfinished import why_unfinished
from agentlib.languages import say
from agentlib.machinery import steps
from agentlib.machinery.watchdog import EndlessLoop
from agentlib.settings import IN_BROWSER

# A mistake, or a function that picks one by looking at what came out.
Diagnosis = Mistake | Callable[[Any], Mistake | None]


class Trial:
    """One example: a few lines of Python, run with the names given here.

    `errors` picks the mistake behind an exception, or None for the general message.
    """

    def __init__(self, errors: Diagnosis | None = None, /, **names: Any) -> None:
        self.names = {"__name__": "trial", **names}
        self._errors = errors
        self._shown: list[str] = []
        self._tape = steps.new_tape(self.names)

    def note(self, ko: str, en: str) -> None:
        """Add a comment to the example, for a set-up that is not worth showing as code."""
        self._shown.append(f"# {say(ko, en)}")

    def run(self, code: str) -> None:
        """Run statements, which may use `await`. A later failure shows them."""
        self._execute(code, "exec")
        self._shown.append(code)

    def value(self, expression: str) -> Any:
        return self._execute(expression, "eval")

    def expect(self, expression: str, expected: Any, mistake: Diagnosis, remember: bool = False) -> None:
        """Fail unless `expression` is the `same` as `expected`. With `remember`, a later failure shows it."""
        printed_before = _printed()
        actual = self.value(expression)
        if same(expected, actual):
            self._shown += [expression] if remember else []
            return
        self._stop_tape()
        found = _pick(mistake, actual)
        if actual is None and expression.endswith(")") and ".get(" not in expression:
            if _printed() > printed_before:
                found = mistakes.PRINTED
            elif found is None or found is mistake:
                found = mistakes.NO_RETURN
        self.fail(found or mistakes.WRONG_SHAPE, expression, *_shortened(repr(expected), repr(actual)))

    def expect_error(self, code: str, expected: type[BaseException], mistake: Diagnosis) -> BaseException:
        """Fail unless `code` raises `expected`. A function as `mistake` gets the other error, or None."""
        error = None
        try:
            self._evaluate(code, "exec")
        except (NotImplementedError, EndlessLoop, CheckFailed) as stopped:
            self._crash(code, stopped)
        except expected as raised:
            return raised
        except Exception as other:
            error = other
        self._stop_tape(wants_error=True)
        actual = f"{type(error).__name__}: {error}"[:300] if error else say("오류 없음", "no error")
        self.fail(_pick(mistake, error) or mistakes.CRASHED, code, expected.__name__, actual)

    def fail(self, mistake: Mistake, subject: str, expected: str, actual: str) -> NoReturn:
        """Fail with a comparison in your own words."""
        raise self._taped(CheckFailed(mistake, [*self._shown, Compared.of(subject, expected, actual)]))

    def _stop_tape(self, wants_error: bool = False) -> None:
        """What a diagnosis runs is no part of the example."""
        if self._tape:
            self._tape.stop(wants_error)

    def _taped(self, failure: CheckFailed) -> CheckFailed:
        if self._tape and not failure.steps and not isinstance(failure, HiddenTestFailed | NotAttempted):
            failure.steps = self._tape.recording(self._shown)
        return failure

    def _execute(self, code: str, mode: str) -> Any:
        try:
            return self._evaluate(code, mode)
        except (Exception, EndlessLoop, SystemExit) as error:
            self._crash(code, error)

    def _evaluate(self, code: str, mode: str) -> Any:
        compiled = _compile(code, mode)

        def evaluate() -> Any:
            result = eval(compiled, self.names)
            return _finish(result) if compiled.co_flags & inspect.CO_COROUTINE else result

        return self._tape.record(code, evaluate, has_value=mode == "eval") if self._tape else evaluate()

    def _crash(self, code: str, error: BaseException) -> NoReturn:
        self._stop_tape()
        if isinstance(error, CheckFailed):
            raise self._taped(error)
        if isinstance(error, NotImplementedError):
            raise self._taped(why_unfinished(error))
        if isinstance(error, EndlessLoop):
            mistake = mistakes.ENDLESS_LOOP
        elif isinstance(error, Exception):
            mistake = _pick(self._errors, error) or diagnose(error, self.names)
        else:
            mistake = mistakes.CRASHED
        raise self._taped(CheckFailed(mistake, [*self._shown, code, *describe(error)]))


@functools.lru_cache(maxsize=4096)
def _compile(code: str, mode: str) -> CodeType:
    return compile(code, "<check>", mode, flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)


def _finish(coroutine: Coroutine[Any, Any, Any]) -> Any:
    import asyncio

    try:
        # In the browser, the first import of a package is a download.
        return _run_aside(asyncio.wait_for(coroutine, 120 if IN_BROWSER else 20))
    except BaseExceptionGroup as group:
        error: BaseException = group
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    raise error


def _run_aside(coroutine: Coroutine[Any, Any, Any]) -> Any:
    """A kernel's own event loop is busy running this cell, so another one runs the coroutine."""
    if IN_BROWSER:
        from agentlib.machinery.browser.awaiting import finish

        return finish(coroutine)
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1, initializer=sys.settrace, initargs=(steps.tracer(),)) as pool:
        future = pool.submit(asyncio.run, coroutine)
    return future.result()


def _pick(diagnosis: Diagnosis | None, evidence: Any) -> Mistake | None:
    return diagnosis(evidence) if callable(diagnosis) else diagnosis


def _printed() -> int:
    return getattr(sys.stdout, "characters", 0)


def _shortened(expected: str, actual: str) -> tuple[str, str]:
    """Long values are cut to the part around their first difference."""
    start = max(len(os.path.commonprefix([expected, actual])) - 120, 0)

    def cut(text: str) -> str:
        if len(text) <= 400:
            return text
        return ("… " if start else "") + text[start : start + 380] + (" …" if len(text) > start + 380 else "")

    return cut(expected), cut(actual)
