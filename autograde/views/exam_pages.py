"""The files that an instructor hands out, prints and marks from. All can be made again from what was drawn."""

import csv
import difflib
import io
import json
from collections.abc import Iterator
from pathlib import Path

from markupsafe import Markup

from agentlib.checking import Mistake
from autograde.exams.exam import VERSIONS, DrawnQuestion, Slot
from autograde.exams.papers import Papers
from autograde.exams.wording import facts_of, heading_of
from autograde.lms.roster import Student
from autograde.lms.tables import as_text
from autograde.views.pages import page

# Room to write more than the model answer has.
SPARE_LINES = 3


class ExamPages:
    """Each file is by its path in the exam's folder."""

    def __init__(self, papers: Papers, students: dict[str, Student]) -> None:
        self._papers, self._exam = papers, papers.exam
        self._dealt = [(students.get(id, Student(id)), version) for id, version in self._exam.dealt.items()]
        self._questions: dict[tuple[int, int, str, bool], Markup] = {}

    def of_versions(self) -> Iterator[tuple[Path, bytes]]:
        name = self._exam.name
        for folder, is_key, language, mark in self._kinds():
            for version in self._exam.versions:
                place = Path(folder, version, name)
                notebook = json.dumps(self._papers.notebook(version, language, solved=is_key), ensure_ascii=False)
                yield place / f"{name}{mark}.ipynb", notebook.encode()
                yield place / f"{name}{mark}.html", self._page([(None, version)], language, is_key)

    def of_the_class(self) -> Iterator[tuple[Path, bytes]]:
        """The list, and a page that prints every student's paper under their name, and one with every key."""
        text = io.StringIO()
        rows = [[as_text(student.shown_id), as_text(student.name), version] for student, version in self._dealt]
        csv.writer(text).writerows([["student_id", "name", "version"], *rows])
        # Without the byte order mark, Korean Excel misreads the file.
        yield Path(VERSIONS), text.getvalue().encode("utf-8-sig", "replace")
        named: list[tuple[Student | None, str]] = [pair for pair in self._dealt if pair[0].enrolled]
        held = set(self._exam.dealt.values())
        for folder, is_key, language, mark in self._kinds():
            unnamed = [(None, version) for version in self._exam.versions if is_key or version not in held]
            yield Path(f"{folder}{mark}.html"), self._page([*([] if is_key else named), *unnamed], language, is_key)

    def _kinds(self) -> Iterator[tuple[str, bool, str, str]]:
        for language in self._exam.languages:
            mark = "" if language == self._exam.languages[0] else f".{language}"
            yield from [("papers", False, language, mark), ("keys", True, language, mark)]

    def _page(self, copies: list[tuple[Student | None, str]], language: str, is_key: bool) -> bytes:
        def questions_of(version: str) -> list[Markup]:
            return [self._question(*each, language, is_key) for each in self._papers.questions(version)]

        facts = facts_of(self._exam).said_in(language)
        values = {"exam": self._exam, "facts": facts, "copies": copies, "is_key": is_key, "questions_of": questions_of}
        return page("exam_paper.html", language, **values).encode("utf-8", "replace")

    def _question(self, slot: Slot, pick: int, drawn: DrawnQuestion, language: str, is_key: bool) -> Markup:
        key, question = (slot.number, pick, language, is_key), drawn.question
        if key not in self._questions:
            starter, answer = question.starter.splitlines(), question.answer.splitlines()
            blocks = difflib.SequenceMatcher(None, starter, answer, autojunk=False).get_matching_blocks()
            kept = {block.b + offset for block in blocks for offset in range(block.size)}
            # The same room in every version, so that it tells nothing of the answer.
            longest = max(each.question.answer.count("\n") + 1 for each in self._papers.pools[slot.number - 1].variants)
            values = {
                "slot": slot,
                "variant": pick + 1,
                "question": question,
                "heading": heading_of(slot).said_in(language),
                "is_key": is_key,
                "answer": [(line, index not in kept) for index, line in enumerate(answer)],
                "mistakes": _mistakes(drawn, language) if slot.kind == "writing" else {},
                "room": SPARE_LINES + (longest if slot.kind == "writing" else 1),
            }
            self._questions[key] = Markup(page("exam_question.html", language, **values))
        return self._questions[key]


def _mistakes(drawn: DrawnQuestion, language: str) -> dict[str, list[int]]:
    """Each known mistake in words, with the points that the tests give to the answers that make it."""
    found: dict[str, list[int]] = {}
    for (mistake, _), points in zip(drawn.question.wrong, drawn.wrong_points, strict=True):
        if isinstance(mistake, Mistake):
            words = (mistake.ko if language == "ko" else mistake.en)[0]
            found[words] = sorted({*found.get(words, []), points})
    return found
