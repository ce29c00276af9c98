"""A lesson as the course released it: what a student's notebook is compared with and rebuilt from."""

import re
from collections import defaultdict
from typing import Any

from agentlib.checking.undefined import defined_names
from autograde.cells import LANGUAGE_LINE, Cell, fingerprint, is_answer, is_as_released, is_test, visible_part
from autograde.reading import Saved


class Template:
    """`editions` holds each language's cells, which have the same ids. Test cells may hold hidden tests."""

    def __init__(self, lesson: str, editions: dict[str, list[Cell]], language: str = "en") -> None:
        self.lesson, self.editions, self.language = lesson, editions, language
        self.cells = editions[language]
        self.by_id = {cell["id"]: cell for cell in self.cells}
        self.position = {cell["id"]: index for index, cell in enumerate(self.cells)}
        self.answers = [cell for cell in self.cells if is_answer(cell)]
        self.ids_by_text: dict[str, list[str]] = defaultdict(list)
        for cells in editions.values():
            for cell in cells:
                if cell["id"] not in (ids := self.ids_by_text[fingerprint(released_source(cell))]):
                    ids.append(cell["id"])
        self.tests: dict[str, list[Cell]] = {answer["id"]: [] for answer in self.answers}
        answer_id = ""
        for cell in self.cells:
            answer_id = cell["id"] if is_answer(cell) else answer_id
            if is_test(cell):
                self.tests[answer_id].append(cell)
        self.names = {answer["id"]: self._checked_names(answer) for answer in self.answers}

    def _checked_names(self, answer: Cell) -> set[str]:
        """The names that an answer must define, because its tests use them."""
        used = re.findall(r"(?<![.\w])\w+", " ".join(released_source(test) for test in self.tests[answer["id"]]))
        return defined_names(answer["source"]) & set(used) if answer["cell_type"] == "code" else set()

    def is_untouched(self, cell: Cell, course_id: str) -> bool:
        """As this edition has it, or as the edition that the student got had it."""
        return course_id in self.ids_by_text.get(fingerprint(cell["source"]), ()) or is_as_released(cell)

    def language_of(self, saved: Saved) -> str:
        lines = (LANGUAGE_LINE.search(cell["source"]) for cell in saved.cells if cell["cell_type"] == "code")
        stated: Any = next((line[1] for line in lines if line), saved.course.get("language"))
        return stated if stated in list(self.editions) else self.language


def released_source(cell: Cell) -> str:
    return visible_part(cell["source"]) if is_test(cell) else cell["source"]
