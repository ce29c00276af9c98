"""Counts each check's failures, and points to `agentlib.stuck` from the third on."""

import json
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from agentlib.languages import say

ENOUGH_FAILURES = 3

_failures: Counter[str] = Counter()


def check_called_in(source: str) -> str:
    """The first call, without its spaces."""
    return "".join("".join(re.findall(r"(?m)^[ \t]*checks\.\w+\(.*", source)[:1]).split())


def advice_after_a_failure(call: str) -> str:
    _failures[call] += 1
    if not call or _failures[call] < ENOUGH_FAILURES:
        return ""
    exercise = _exercise_checked_by(call)
    command = f"agentlib.stuck({json.dumps(exercise, ensure_ascii=False) if exercise else ''})"
    return say(
        f"힌트를 다 읽고도 막혔다면 새 셀에서 `{command}`을 실행하세요.",
        f"Still stuck after the hints? Run `{command}` in a new cell.",
    )


def _exercise_checked_by(call: str) -> str:
    """By the lesson's file, since a check need not be named as its exercise is. Empty if that leaves a doubt."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        cells = json.loads(Path(f"{Path.cwd().name}.ipynb").read_bytes())["cells"]
        above, found = "", set()
        for cell in cells:
            marks = cell["metadata"].get("nbgrader", {})
            if marks.get("solution"):
                above = marks["grade_id"]
            elif marks.get("grade") and check_called_in("".join(cell["source"])) == call:
                # A learner may have moved the cell, so its own id counts for more than its place.
                named = marks["grade_id"].rpartition("_test")[0]
                is_known = any(other["metadata"].get("nbgrader", {}).get("grade_id") == named for other in cells)
                found.add(named if is_known else above)
        if len(found) == 1:
            return found.pop()
    return ""
