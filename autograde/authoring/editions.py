"""The nbgrader steps that turn a bilingual master into one language's notebook."""

import re

from nbformat import NotebookNode, from_dict
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Enum

from agentlib.languages import LANGUAGES, say
from autograde import CourseError
from autograde.authoring.master import exercises, is_variant
from autograde.notebook.cells import (
    COURSE_PREFIX,
    LANGUAGE_LINE,
    fingerprint,
    grade_id,
    in_language,
    is_answer,
    notebook_of,
)

# What is left of a marker that nbgrader did not recognise.
MISSPELT_MARKER = re.compile(r"(?im)^\s*(#{3,}|={3,})\s*((BEG\w*|END)\s+(SOL|HID|MARK)|[A-Z]+ HIDDEN\s*TEST)")


def is_lesson(resources: dict) -> bool:
    """Any other assignment in a class folder is left to nbgrader."""
    return resources["nbgrader"]["notebook"] == resources["nbgrader"]["assignment"]


class CheckStarters(NbGraderPreprocessor):
    """Refuses a starter whose exercise is in doubt. It needs the solutions, and so comes before they are cleared."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        if is_lesson(resources):
            exercises(nb)
        return nb, resources


class MakeEdition(NbGraderPreprocessor):
    """Keeps one language's prose, puts the starters in, and leaves the other answers out."""

    language = Enum(LANGUAGES, default_value="en").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        if any(cell.cell_type == "code" and re.search(r"(?m)^\s*#.*AUTOTEST", cell.source) for cell in nb.cells):
            raise CourseError(
                say(
                    "이 수업 폴더에서는 ### AUTOTEST를 쓸 수 없습니다. 테스트를 assert로 쓰세요.",
                    "### AUTOTEST is not supported in this class folder. Write the test with assert.",
                )
            )
        if not is_lesson(resources):
            return nb, resources
        for exercise in exercises(nb, cleared=True):
            for starter in exercise.of_kind("starter"):
                exercise.answer.source = starter.source
        nb.cells = [cell for cell in nb.cells if not is_variant(cell)]
        for cell in nb.cells:
            # Without a fixed id, nbformat would draw a new one on every build.
            cell.id = grade_id(cell) or COURSE_PREFIX + cell.get("id", fingerprint(cell.source))[:57]
            if cell.cell_type == "markdown" and not is_answer(cell):
                cell.source = in_language(cell.source, self.language)
            elif LANGUAGE_LINE.search(cell.source):
                cell.source = LANGUAGE_LINE.sub(f'agentlib.setup("{self.language}")', cell.source)
                cell.metadata.deletable = False
        nb.update(from_dict(notebook_of(nb.cells, resources["nbgrader"]["notebook"], self.language)))
        return nb, resources


class Release(NbGraderPreprocessor):
    """The last step: refuses a cell that would leak, and notes what each cell said when it was released."""

    def preprocess_cell(self, cell: NotebookNode, resources: dict, index: int) -> tuple[NotebookNode, dict]:
        if MISSPELT_MARKER.search(cell.source):
            raise CourseError(
                say(
                    f"{cell.get('id', index + 1)} 셀의 정답, 숨은 테스트 또는 채점 기준이 학생에게 보이게 됩니다. 그 셀의 BEGIN, END 표시를 확인하세요.",
                    f"Cell {cell.get('id', index + 1)} would show students a solution, a hidden test or a mark scheme. Check its markers.",
                )
            )
        cell.metadata.released = fingerprint(cell.source)
        return cell, resources
