"""Which lesson is this notebook? Its content says, whatever its file is called."""

import functools
from pathlib import Path

from agentlib.checking.undefined import defined_names
from autograde.cells import fingerprint, grade_id, is_answer, is_test, visible_part
from autograde.lesson import lesson_ids, notebook_path
from autograde.reading import Saved, Unreadable, read_saved
from autograde.template import Template


class Recogniser:
    def __init__(self, source: Path, template: Template) -> None:
        self._source, self.template = source, template

    def read(self, path: Path) -> Saved:
        saved = read_saved(path)
        lesson = self.template.lesson
        ids = {key for cell in saved.cells for key in (grade_id(cell), cell["id"])}
        if 2 * len(ids & self.template.tests.keys()) > len(self.template.tests):
            return saved
        signs = ids | {fingerprint(cell["source"]) for cell in saved.cells}
        signs |= {f"defines {name}" for cell in saved.cells for name in defined_names(cell["source"])}
        scores = {
            other: len(signs & marks) + (other == saved.course.get("lesson")) for other, marks in self._signs.items()
        }
        best = max(scores, key=lambda other: (scores[other], other == lesson))
        if not scores[best]:
            raise Unreadable("이 레슨의 내용이 없는 노트북입니다", f"it is a notebook, but holds nothing of {lesson}")
        if best != lesson:
            raise Unreadable(f"다른 레슨({best})의 노트북입니다", f"it is another lesson, {best}")
        return saved

    @functools.cached_property
    def _signs(self) -> dict[str, set[str]]:
        """For each lesson, the ids, cells and names that point to it."""
        signs = {}
        for lesson in lesson_ids(self._source):
            cells = [
                cell for cell in read_saved(notebook_path(self._source, lesson)).cells if cell["cell_type"] == "code"
            ]
            signs[lesson] = {grade_id(cell) for cell in cells if is_answer(cell) or is_test(cell)}
            signs[lesson] |= {
                fingerprint(visible_part(cell["source"])) for cell in cells if "agentlib.setup" not in cell["source"]
            }
            signs[lesson] |= {
                f"defines {name}" for cell in cells if is_answer(cell) for name in defined_names(cell["source"])
            }
        return signs
