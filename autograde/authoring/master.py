"""Reads a lesson's master as exercises, with their other answers."""

import ast
import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from agentlib.checking.undefined import defined_names
from agentlib.languages import say
from autograde import CourseError
from autograde.notebook import names
from autograde.notebook.cells import Cell, grade_id, is_answer, is_test
from autograde.notebook.lesson import notebook_path

VARIANT = re.compile(r"# (wrong|right|starter|harmless|reasons|steps)\b:? *(.*)\n?")
# A raw cell's tag `for:total` says that it belongs to the answer `total`.
OWNER_TAG = "for:"


@dataclass
class Variant:
    """A raw cell of a master: another answer, why some mutants may pass, or what `agentlib.stuck` shows."""

    kind: str
    label: str
    source: str
    cell: NotebookNode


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
        return not self.is_written and defines_code(self.answer.source)

    def of_kind(self, kind: str) -> list[Variant]:
        return [variant for variant in self.variants if variant.kind == kind]


def defines_code(source: str) -> bool:
    try:
        return any(isinstance(node, (*names.DEFINITIONS, ast.Lambda)) for node in ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return False


def named_exercise(cell: Cell) -> str:
    tags = [tag for tag in cell["metadata"].get("tags", []) if tag.startswith(OWNER_TAG)]
    return " ".join(tag.removeprefix(OWNER_TAG).strip() for tag in tags)


def exercises(notebook: NotebookNode, cleared: bool = False) -> list[Exercise]:
    """A raw cell belongs to the exercise that its tag names. With no tag, it is the one above, unless that is in doubt.

    Once the solutions are `cleared`, there is nothing left to raise a doubt by.
    """
    found: list[Exercise] = []
    placed: list[tuple[Variant, Exercise | None]] = []
    task = nbformat.v4.new_markdown_cell()
    for cell in notebook.cells:
        if is_answer(cell):
            found.append(Exercise(task, cell))
        elif is_test(cell) and found:
            found[-1].tests.append(cell)
        elif is_variant(cell):
            heading = VARIANT.match(cell.source)
            if not heading or not (found or named_exercise(cell)):
                raise CourseError(
                    say(
                        f"{cell.source[:30]!r}(으)로 시작하는 raw 셀이 있습니다. 문제 뒤로 옮기고, '# wrong: <실수>', '# right: <설명>', '# starter', '# harmless: <이유>' 중 하나로 시작하세요.",
                        f"A raw cell begins {cell.source[:30]!r}. Put it after an exercise, and begin it "
                        "with '# wrong: <mistake>', '# right: <label>', '# starter' or '# harmless: <reason>'.",
                    )
                )
            variant = Variant(heading[1], heading[2].strip(), cell.source[heading.end() :], cell)
            placed.append((variant, found[-1] if found else None))
        elif cell.cell_type == "markdown":
            task = cell
    # An answer whose grade_id was changed still has its cell id.
    by_id = {exercise.answer.get("id"): exercise for exercise in found} | {exercise.id: exercise for exercise in found}
    owners = [by_id.get(named_exercise(v.cell)) if named_exercise(v.cell) else above for v, above in placed]
    for (variant, _), owner in zip(placed, owners, strict=True):
        if owner:  # Otherwise its exercise was taken out.
            owner.variants.append(variant)
    for (variant, above), owner in zip(placed, owners, strict=True):
        if variant.kind == "starter" and not cleared:
            _require_no_doubt(variant, owner, above, found)
    return found


def _require_no_doubt(starter: Variant, owner: Exercise | None, above: Exercise | None, found: list[Exercise]) -> None:
    """Students would get a starter in the wrong place, and so two broken exercises."""
    is_tagged, defined = named_exercise(starter.cell), _defined(starter.source)
    if owner and not defined and not is_tagged:
        defined = {name for variant in owner.variants for name in _defined(variant.source)}
    fitting = [exercise for exercise in found if defined & _defined(exercise.answer.source)]
    others = [exercise for exercise in fitting if exercise is not owner and not exercise.of_kind("starter")]
    fits = not defined or any(exercise is owner for exercise in fitting)
    if owner and len(owner.of_kind("starter")) > 1:
        is_in_doubt = True
    elif is_tagged:
        is_in_doubt = not (owner and fits) and any(exercise is above for exercise in others)
    else:
        # An exercise that was put in just under a test leaves the one above it with no raw cells.
        earlier = found[: next(index for index, exercise in enumerate(found) if exercise is owner)]
        bare = [*takewhile(lambda exercise: not exercise.variants, reversed(earlier))]
        others += bare if not defined else []
        is_in_doubt = not fits or any(exercise in bare for exercise in others)
    if is_in_doubt:
        ids = ", ".join(dict.fromkeys(exercise.id for exercise in [owner, above, *others] if exercise))
        start = " ".join(starter.cell.source.split())[:50]
        raise CourseError(
            say(
                f"raw 셀 {start!r}이(가) 어느 문제({ids})의 시작 코드인지 알 수 없습니다. 그 셀에 {OWNER_TAG}<답안의 id> 태그를 달거나, 필요 없으면 지우세요. 강좌의 셀에는 `course class`가 태그를 달아 줍니다.",
                f"It is not clear which exercise ({ids}) the raw cell {start!r} is the starter of. Tag it {OWNER_TAG}<the answer's id>, or delete it; `course class` tags the course's own cells.",
            )
        )


def _defined(source: str) -> set[str]:
    return defined_names(source) | names.bound(source, imports=False)


def is_variant(cell: NotebookNode) -> bool:
    """Any raw cell that begins with a comment, so that a misspelt heading cannot release an answer."""
    return cell.cell_type == "raw" and cell.source.lstrip().startswith("#")


def read_lesson(folder: Path, lesson: str) -> NotebookNode:
    path = notebook_path(folder, lesson)
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(
            say(
                f"{path} 파일은 올바른 노트북이 아닙니다. git이나 사본에서 복구하세요.",
                f"{path} is not a valid notebook. Restore it from git or from a copy.",
            )
        ) from error
