"""Reads a lesson's notebook as exercises."""

import ast
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from agentlib.languages import say
from autograde import CourseError
from autograde.cells import grade_id, is_answer, is_test

# A lesson that writes files puts them in output/.
LEFT_OUT = shutil.ignore_patterns("__pycache__", ".*", "output")

HALVES = re.compile(r"\s*<!-- ko -->(?P<ko>.*?)<!-- en -->(?P<en>.*)", re.DOTALL)
VARIANT = re.compile(r"# (wrong|right|starter|harmless)\b:? *(.*)\n?")


@dataclass
class Variant:
    """A raw cell of a master: another answer, or a reason why some mutants may pass."""

    kind: str
    label: str
    source: str


@dataclass
class Exercise:
    task: NotebookNode
    answer: NotebookNode
    tests: list[NotebookNode] = field(default_factory=list)
    variants: list[Variant] = field(default_factory=list)

    @property
    def id(self) -> str:
        return grade_id(self.answer)

    @property
    def is_written(self) -> bool:
        return self.answer.cell_type == "markdown"

    @property
    def is_code(self) -> bool:
        """False for an answer that is only a value or a choice."""
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
        return not self.is_written and any(isinstance(node, kinds) for node in ast.walk(ast.parse(self.answer.source)))

    def of_kind(self, kind: str) -> list[Variant]:
        return [variant for variant in self.variants if variant.kind == kind]


def exercises(notebook: NotebookNode) -> list[Exercise]:
    found: list[Exercise] = []
    task = nbformat.v4.new_markdown_cell()
    for cell in notebook.cells:
        if is_answer(cell):
            found.append(Exercise(task, cell))
        elif is_test(cell):
            if not found or not grade_id(cell).startswith(f"{found[-1].id}_test"):
                raise CourseError(f"Test {grade_id(cell)} follows no answer of its name. Name it <answer id>_test.")
            found[-1].tests.append(cell)
        elif cell.cell_type == "raw":
            heading = VARIANT.match(cell.source)
            if not heading or not found:
                raise CourseError(
                    f"A raw cell begins {cell.source[:30]!r}. Put it after an exercise, and begin it "
                    "with '# wrong: <mistake>', '# right: <label>', '# starter' or '# harmless: <reason>'."
                )
            found[-1].variants.append(Variant(heading[1], heading[2].strip(), cell.source[heading.end() :]))
        elif cell.cell_type == "markdown":
            task = cell
    return found


def lesson_ids(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*/*.ipynb") if path.stem == path.parent.name)


def find_lesson(folder: Path, name: str) -> str:
    """`name` is a lesson's id, its number, or the path to its folder or notebook."""
    known = lesson_ids(folder)
    stem = Path(name).stem
    for lesson in known:
        if lesson == stem or (stem.isdigit() and lesson.startswith(f"{stem.zfill(2)}_")):
            return lesson
    choices = ", ".join(known) or "-"
    raise CourseError(
        say(
            f"{name!r} 레슨은 없습니다. 이 중에서 고르세요: {choices}",
            f"There is no lesson {name!r}. Choose from: {choices}",
        )
    )


def notebook_path(folder: Path, lesson: str) -> Path:
    return folder / lesson / f"{lesson}.ipynb"


def read_lesson(folder: Path, lesson: str) -> NotebookNode:
    path = notebook_path(folder, lesson)
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a valid notebook. Restore it from git or from a copy.") from error
