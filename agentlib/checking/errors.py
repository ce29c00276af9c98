"""Turns an error in a student's code into their line, their error and, if possible, its cause."""

import linecache
import re
import traceback

from agentlib.checking.mistakes import CRASHED, MISSPELT_INIT, NO_SELF, Mistake, Remark
from agentlib.languages import say
from agentlib.machinery import slips
from agentlib.machinery.watchdog import is_students


def describe(error: BaseException) -> list[str]:
    lines = [
        linecache.getline(frame.f_code.co_filename, number or 0).strip()
        for frame, number in traceback.walk_tb(error.__traceback__)
        if is_students(frame)
    ]
    where = [say("실행 중이던 줄:  ", "your line:  ") + line for line in lines[-1:] if line]
    if not isinstance(error, Exception):
        return where
    match getattr(error, "body", None):
        case {"error": {"message": str(message)}}:  # The SDK's own text wraps this in a dict.
            return [*where, f"{type(error).__name__}: {message}"]
    slip = slips.explain(error)
    # From Python 3.13. It would offer the learner's own misspelt parameter in place of the task's.
    text = re.sub(r"(keyword argument '\w+')\. Did you mean '\w+'\?$", r"\1", str(error))
    return [*where, f"{type(error).__name__}: {text}"[:600], *([Remark(slip.sentence)] if slip else [])]


def diagnose(error: Exception, names: dict[str, object]) -> Mistake:
    text = str(error)
    if isinstance(error, NameError) and error.name == "self":
        return NO_SELF
    if not isinstance(error, TypeError):
        return CRASHED
    if re.fullmatch(r"\w+\(\) takes no arguments", text):
        return MISSPELT_INIT
    if called := re.match(r"(\w+)\.(\w+)\(\) (takes .* given|got multiple values)", text):
        code = getattr(getattr(names.get(called[1]), called[2], None), "__code__", None)
        if code and "self" not in code.co_varnames[:1]:
            return NO_SELF
    return CRASHED
