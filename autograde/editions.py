"""The nbgrader steps that turn a bilingual master into one language's notebook."""

import re

from nbformat import NotebookNode, from_dict
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Enum

from agentlib.languages import LANGUAGES
from autograde import CourseError
from autograde.cells import COURSE_PREFIX, LANGUAGE_LINE, fingerprint, grade_id, is_answer, is_test, notebook_of
from autograde.lesson import HALVES, exercises


class MakeEdition(NbGraderPreprocessor):
    """Keeps one language's prose, puts the starters in, and leaves the raw cells out."""

    language = Enum(LANGUAGES, default_value="en").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        for exercise in exercises(nb):
            for starter in exercise.of_kind("starter"):
                exercise.answer.source = starter.source
        nb.cells = [cell for cell in nb.cells if cell.cell_type != "raw"]
        for cell in nb.cells:
            # Without a fixed id, nbformat would draw a new one on every build.
            cell.id = grade_id(cell) or COURSE_PREFIX + cell.id
            if cell.cell_type == "markdown" and not is_answer(cell):
                cell.source = self._half(cell.source)
            elif LANGUAGE_LINE.search(cell.source):
                cell.source = LANGUAGE_LINE.sub(f'agentlib.setup("{self.language}")', cell.source)
                cell.metadata.deletable = False
        nb.metadata = from_dict(notebook_of([], resources["nbgrader"]["notebook"], self.language)["metadata"])
        return nb, resources

    def _half(self, source: str) -> str:
        halves = HALVES.fullmatch(source)
        if not halves or not all(half.strip() for half in halves.groups()):
            raise CourseError(f"The cell that begins {source[:40]!r} needs a <!-- ko --> and an <!-- en --> half.")
        return halves[self.language].strip()


class Release(NbGraderPreprocessor):
    """The last step: refuses a cell that would leak, and notes what each cell said when it was released."""

    def preprocess_cell(self, cell: NotebookNode, resources: dict, index: int) -> tuple[NotebookNode, dict]:
        marker = re.search(r"(?im)^\s*#+\s*(BEG|END\b|.*HIDDEN\s*TEST).*", cell.source)
        hidden_call = is_test(cell) and re.search(r"\w=[^=]", cell.source)
        if cell.cell_type == "code" and (marker or hidden_call):
            raise CourseError(f"Cell {cell.id} would show students a solution or a hidden test. Check its markers.")
        cell.metadata.released = fingerprint(cell.source)
        return cell, resources
