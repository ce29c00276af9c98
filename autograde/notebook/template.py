"""A lesson as the course released it: what a student's notebook is compared with and rebuilt from."""

import re
from collections import defaultdict
from typing import Any

from agentlib.checking.undefined import defined_names
from agentlib.languages import Phrase
from agentlib.pictures.canvas import shorten
from autograde.notebook import names
from autograde.notebook.cells import (
    LANGUAGE_LINE,
    Cell,
    fingerprint,
    grade_id,
    is_answer,
    is_as_released,
    is_task,
    is_test,
    points_of,
)
from autograde.notebook.reading import Saved

# As JupyterLab's Create Assignment panel makes one.
MADE_UP_ID = re.compile(r"cell-[0-9a-f]{4,}")


class Template:
    """`editions` holds each language's cells, which have the same ids.

    An instructor's template also has hidden tests and mark schemes in those cells, the cells as students got them in
    `released`, and the model answers in `solutions`.
    """

    def __init__(
        self,
        lesson: str,
        editions: dict[str, list[Cell]],
        language: str = "en",
        released: dict[str, list[Cell]] | None = None,
        solutions: dict[str, str] | None = None,
    ) -> None:
        self.lesson, self.editions, self.language = lesson, editions, language
        self.released, self.solutions = released or editions, solutions or {}
        self.cells = editions[language]
        self.by_id = {cell["id"]: cell for cell in self.cells}
        self.position = {cell["id"]: index for index, cell in enumerate(self.cells)}
        self.answers = [cell for cell in self.cells if is_answer(cell)]
        self.points = {cell["id"]: points for cell in self.cells if (points := points_of(cell)) is not None}
        # The ids of the cells that the first release did not have. A notebook may lack them through no fault.
        self.added: set[str] = set()
        # An exam has a template for each version.
        self.version = ""
        self.ids_by_text: dict[str, list[str]] = defaultdict(list)
        for cells in self.released.values():
            for cell in cells:
                if cell["id"] not in (ids := self.ids_by_text[fingerprint(cell["source"])]):
                    ids.append(cell["id"])
        self.tests: dict[str, list[Cell]] = {answer["id"]: [] for answer in self.answers}
        self.exercise_of: dict[str, str] = {}
        self._group_into_exercises()
        self.names = {answer["id"]: self._checked_names(answer) for answer in self.answers}
        self.needed = self._needed_cells()
        self.with_hidden_tests = {
            cell["id"]
            for cell in self.cells
            if is_test(cell) and fingerprint(cell["source"]) != fingerprint(self.released_source(cell["id"]))
        }

    def _group_into_exercises(self) -> None:
        """A test belongs to the answer above it. A task, or a test with no answer above, is an exercise by itself."""
        answer_id = ""
        for cell in self.cells:
            answer_id = cell["id"] if is_answer(cell) else "" if is_task(cell) else answer_id
            if is_answer(cell) or is_task(cell) or is_test(cell):
                self.exercise_of[cell["id"]] = answer_id or cell["id"]
            if is_test(cell) and answer_id:
                self.tests[answer_id].append(cell)

    def _checked_names(self, answer: Cell) -> set[str]:
        """The names that an answer must define, because its tests use them."""
        used = {name for test in self.tests[answer["id"]] for name in names.used(test["source"])}
        return self.defined_by(answer["id"]) & used if answer["cell_type"] == "code" else set()

    def _needed_cells(self) -> set[str]:
        """The set-up, and each cell that gives a test one of its names."""
        needed, binder = set(), dict[str, str]()
        for cell in self.cells:
            source = cell["source"]
            if is_test(cell):
                needed |= {binder[name] for name in names.used(source) if name in binder}
            elif is_answer(cell):
                binder = {name: id for name, id in binder.items() if name not in self.defined_by(cell["id"])}
            elif cell["cell_type"] == "code":
                binder.update((name, cell["id"]) for name in names.bound(source))
                if LANGUAGE_LINE.search(source):
                    needed.add(cell["id"])
        return needed

    def defined_by(self, answer_id: str) -> set[str]:
        source = self.solutions.get(answer_id) or self.by_id[answer_id]["source"]
        return defined_names(source) | names.bound(source, imports=False)

    def released_source(self, course_id: str, language: str = "") -> str:
        return self.released[language or self.language][self.position[course_id]]["source"]

    def follows_a_hidden_test(self, course_id: str) -> bool:
        """By then the student's code has seen hidden inputs, and whatever it makes may hold them."""
        return any(self.position[test] < self.position[course_id] for test in self.with_hidden_tests)

    def task_of(self, exercise: str, language: str) -> str:
        """The text that sets the exercise, as students got it."""
        position = self.position[exercise] - (0 if is_task(self.by_id[exercise]) else 1)
        above = self.cells[max(position, 0)]
        # A read-only cell may stand between a task and its answer.
        position -= above["cell_type"] == "code" and bool(grade_id(above)) and above["id"] not in self.exercise_of
        cell = self.released[language][max(position, 0)]
        return cell["source"] if cell["cell_type"] == "markdown" and not is_answer(cell) else ""

    def title(self, language: str) -> str:
        prose = "\n".join(cell["source"] for cell in self.released[language] if cell["cell_type"] == "markdown")
        return [*re.findall(r"(?m)^# +(.+)", prose), self.lesson][0]

    def title_of(self, exercise: str, language: str) -> str:
        """The last heading of its task, in Markdown. With none, its id; or else what it defines, or how its task begins."""
        prose = re.sub(r"(?s)```.*?```", "", self.task_of(exercise, language))
        if headings := re.findall(r"(?m)^#+ +(.+)", prose):
            return headings[-1]
        if not MADE_UP_ID.fullmatch(exercise):
            return exercise
        checked = ", ".join(f"`{name}`" for name in sorted(self.names.get(exercise, ())))
        opening = " ".join(re.sub(r"(?s)<[^>]*>|=== BEGIN MARK SCHEME.*|[*`]", "", prose).split())
        number = list(dict.fromkeys([*self.exercise_of.values(), exercise])).index(exercise) + 1
        return (
            checked or shorten(opening, 50) or Phrase(f"{number}번째 문제", f"Exercise no. {number}").said_in(language)
        )

    def name_of(self, exercise: str, language: str) -> str:
        """For a terminal: its id, unless that tells nobody anything."""
        return self.title_of(exercise, language).replace("`", "") if MADE_UP_ID.fullmatch(exercise) else exercise

    def is_untouched(self, cell: Cell, course_id: str) -> bool:
        """As this edition has it, or as the edition that the student got had it."""
        return course_id in self.ids_by_text.get(fingerprint(cell["source"]), ()) or is_as_released(cell)

    def language_of(self, saved: Saved) -> str:
        lines = (LANGUAGE_LINE.search(cell["source"]) for cell in saved.cells if cell["cell_type"] == "code")
        stated: Any = next((line[1] for line in lines if line), saved.course.get("language"))
        return stated if stated in list(self.editions) else self.language
