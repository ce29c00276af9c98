"""What kind of cell is this, and has it changed since it was released?"""

import hashlib
import re
from typing import Any

Cell = dict[str, Any]

# The id of every course cell that has no grade_id begins with this.
COURSE_PREFIX = "course-"
LANGUAGE_LINE = re.compile(r"""agentlib\.setup\(["'](ko|en)["']\)""")


def grade_id(cell: Cell) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def is_answer(cell: Cell) -> bool:
    return bool(cell["metadata"].get("nbgrader", {}).get("solution"))


def is_test(cell: Cell) -> bool:
    return bool(cell["metadata"].get("nbgrader", {}).get("grade")) and not is_answer(cell)


def visible_part(test_source: str) -> str:
    return re.sub(r"(?ms)^[^\n]*BEGIN HIDDEN TESTS.*?END HIDDEN TESTS[^\n]*\n?", "", test_source).rstrip()


def fingerprint(source: str) -> str:
    """The same whatever an editor did to line ends and trailing spaces."""
    lines = [line.rstrip() for line in source.strip().splitlines()]
    return hashlib.sha256("\n".join(lines).encode("utf-8", "replace")).hexdigest()[:12]


def is_as_released(cell: Cell) -> bool:
    """As it was in the edition that it came from, which may be an older one."""
    return fingerprint(cell["source"]) == cell["metadata"].get("released")


def notebook_of(cells: list[Cell], lesson: str, language: str) -> dict[str, Any]:
    metadata = {
        "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        "course": {"lesson": lesson, "language": language},
    }
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
