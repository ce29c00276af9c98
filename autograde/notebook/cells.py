"""What kind of cell is this, and has it changed since it was released?"""

import functools
import hashlib
import re
from copy import deepcopy
from typing import Any

Cell = dict[str, Any]

# The id of every course cell that has no grade_id begins with this.
COURSE_PREFIX = "course-"
LANGUAGE_LINE = re.compile(r"""agentlib\.setup\(["'](ko|en)["']\)""")
KERNEL = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def halves(source: str) -> dict[str, str]:
    """The text after each of <!-- ko --> and <!-- en -->, with whatever comes before both."""
    shared, *parts = re.split(r"<!-- *(ko|en) *-->", source)
    return {code: (shared + text).strip() for code, text in zip(parts[::2], parts[1::2], strict=True) if text.strip()}


def in_language(source: str, language: str) -> str:
    """A cell that was written in one language is the same in both editions."""
    found = halves(source)
    return found.get(language) or next(iter(found.values()), source)


def grade_id(cell: Cell) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def is_answer(cell: Cell) -> bool:
    return bool(cell["metadata"].get("nbgrader", {}).get("solution"))


def is_test(cell: Cell) -> bool:
    return bool(cell["metadata"].get("nbgrader", {}).get("grade")) and not is_answer(cell)


def is_task(cell: Cell) -> bool:
    return bool(cell["metadata"].get("nbgrader", {}).get("task"))


def has_tag(cell: Cell, tag: str) -> bool:
    return tag in cell["metadata"].get("tags", [])


def points_of(cell: Cell) -> float | None:
    nbgrader = cell["metadata"].get("nbgrader", {})
    return float(nbgrader.get("points", 0)) if nbgrader.get("grade") or nbgrader.get("task") else None


@functools.lru_cache(maxsize=4096)
def fingerprint(source: str) -> str:
    """The same whatever an editor did to line ends and trailing spaces."""
    lines = [line.rstrip() for line in source.strip().splitlines()]
    return hashlib.sha256("\n".join(lines).encode("utf-8", "replace")).hexdigest()[:12]


def is_as_released(cell: Cell) -> bool:
    """As it was in the edition that it came from, which may be an older one."""
    return fingerprint(cell["source"]) == cell["metadata"].get("released")


def code_cell(source: str) -> Cell:
    return {"id": "", "cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}


def notebook_of(cells: list[Cell], lesson: str, language: str) -> dict[str, Any]:
    metadata = deepcopy(KERNEL) | {"course": {"lesson": lesson, "language": language}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
