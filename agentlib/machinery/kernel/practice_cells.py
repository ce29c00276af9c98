"""Knows a practice cell by its text. It stands in a lesson, and is no part of it: Run All and the grader pass it over."""

import re

from agentlib.machinery.kernel import runs
from agentlib.pictures.canvas import is_attended, shows_html

HEADING = "# agentlib.practice: "
ANSWERS = re.compile(rf"\A\s*{re.escape(HEADING)}|^agentlib\.check_practice\(", re.MULTILINE)
GIVES_UP = re.compile(r"^agentlib\.check_practice\([^()\n]*give_up *= *True *\)", re.MULTILINE)
ASKS = re.compile(r"(import agentlib\s+)?(agentlib\.(practice|warm_up)\([^()\n]*\)\s*)+")


def is_practice(source: str) -> bool:
    return bool(ANSWERS.search(source) or ASKS.fullmatch(source.strip()))


def what_to_run(lines: list[str]) -> list[str]:
    """For IPython, before it parses a cell: a half-written answer must stop neither Run All nor giving up."""
    source = "".join(lines)
    if not (shows_html() and ANSWERS.search(source)):
        return lines
    if not is_attended() or runs.is_queued():
        return ["import agentlib\n", "agentlib.machinery.kernel.commands.say_nothing_was_done()\n"]
    giving_up = GIVES_UP.search(source)
    return ["import agentlib\n", f"{giving_up[0]}\n"] if giving_up else lines


# So IPython does not ask it whether a cell is complete.
what_to_run.has_side_effects = True  # type: ignore[attr-defined]
