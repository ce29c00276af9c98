"""`course term`: students by lessons. Missing, unmarked and not yet set are different things, and stay so."""

import csv
import io
import math
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from agentlib.languages import say
from autograde import CourseError
from autograde.classroom.folder import Classroom
from autograde.classroom.ledger import lessons_with_grades
from autograde.lms.roster import Student
from autograde.lms.tables import as_number, as_text
from autograde.notebook.lesson import lesson_among
from autograde.notebook.template import Template
from autograde.scores.standings import Standing

State = Literal["scored", "review", "unmarked", "unreadable", "extended", "missing"]
# These say that something went wrong, and not what.
VAGUE = {"crashed", "wrong_shape", "cell_failed", "not_defined", "assertion_failed"}


@dataclass(frozen=True)
class TermCell:
    state: State
    score: float | None = None
    is_late: bool = False

    def __str__(self) -> str:
        if self.state == "unmarked":
            return f"unmarked ({as_number(self.score)} so far)"
        return self.state if self.score is None else as_number(self.score)


@dataclass
class TermColumn:
    """With no `marks`, the lesson has not been graded yet."""

    lesson: str
    title: str
    most: float
    marks: dict[str, TermCell] = field(default_factory=dict)
    # For each student, the names and sentences of their mistakes.
    mistakes: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass
class Term:
    columns: list[TermColumn] = field(default_factory=list)
    students: dict[str, Student] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)

    def add(self, outline: Template, most: float, standings: list[Standing]) -> None:
        column = TermColumn(outline.lesson, outline.title(outline.language), most)
        for standing in standings:
            self.students[standing.student.id] = standing.student
            column.marks[standing.student.id] = _mark_of(standing)
            column.mistakes[standing.student.id] = {
                verdict.mistake.name: verdict.sentences(outline.language)[0]
                for verdict in standing.result.verdicts.values()
                if verdict.outcome == "failed" and verdict.mistake and verdict.mistake.name not in VAGUE
            }
        self.columns.append(column)

    @property
    def graded(self) -> list[TermColumn]:
        return [column for column in self.columns if column.marks]

    @property
    def out_of(self) -> float:
        return 100 if self.weights else sum(column.most for column in self.graded)

    def in_order(self) -> list[Student]:
        return sorted(self.students.values(), key=lambda student: (student.section, student.shown_id))

    def marks_of(self, student: Student) -> list[TermCell | None]:
        return [column.marks.get(student.id, TermCell("missing")) if column.marks else None for column in self.columns]

    def total(self, student: Student) -> float:
        """Points so far, or with weights, the weighted mean of the lessons' percentages."""
        pairs = zip(self.columns, self.marks_of(student), strict=True)
        scores = [(column, mark.score or 0) for column, mark in pairs if mark]
        if not self.weights:
            return sum(score for _, score in scores)
        weighed = [(self.weights.get(column.lesson, 1), score / column.most) for column, score in scores if column.most]
        return 100 * sum(weight * share for weight, share in weighed) / (sum(weight for weight, _ in weighed) or 1)

    def stopped(self) -> list[tuple[Student, list[str]]]:
        """Those who missed the last two graded lessons or more, with those lessons."""
        found = []
        for student in filter(lambda student: student.enrolled, self.in_order()):
            missed: list[str] = []
            for column, mark in zip(self.columns, self.marks_of(student), strict=True):
                missed = missed if mark is None else [*missed, column.lesson] if mark.state == "missing" else []
            found += [(student, missed)] if len(missed) > 1 else []
        return sorted(found, key=lambda pair: -len(pair[1]))

    def repeating(self) -> list[tuple[Student, str, list[str]]]:
        """Each student's commonest mistake, if they made it in two lessons or more."""
        found = []
        for student in self.in_order():
            lessons, sentences = defaultdict(list), {}
            for column in self.graded:
                for name, sentence in column.mistakes.get(student.id, {}).items():
                    lessons[name].append(column.lesson)
                    sentences[name] = sentence
            name = max(lessons, key=lambda name: len(lessons[name]), default="")
            found += [(student, sentences[name], lessons[name])] if len(lessons[name]) > 1 else []
        return sorted(found, key=lambda row: -len(row[2]))

    def as_csv(self) -> bytes:
        text = io.StringIO()
        sheet = csv.writer(text)
        sheet.writerow(["student_id", "name", "section", *(as_text(column.lesson) for column in self.columns), "total"])
        for student in self.in_order():
            who = map(as_text, [student.shown_id, student.name, student.section])
            sheet.writerow([*who, *(mark or "" for mark in self.marks_of(student)), as_number(self.total(student))])
        # Without the byte order mark, Korean Excel misreads the file.
        return text.getvalue().encode("utf-8-sig", "replace")


def term_path(classroom: Classroom) -> Path:
    return classroom.grades / "term.csv"


def read_weights(classroom: Classroom, words: list[str]) -> dict[str, float]:
    """Each is LESSON=NUMBER, or the one word none."""
    weights, known = {}, sorted({*classroom.assignments(), *lessons_with_grades(classroom)})
    for word in [] if words == ["none"] else words:
        lesson, _, number = word.partition("=")
        try:
            weight = float(number)
        except ValueError:
            weight = math.nan
        if not 0 <= weight < 1e6:
            raise CourseError(
                say(
                    f"--weights {word}을(를) 읽을 수 없습니다. 09=2처럼 레슨=0 이상의 수로 쓰세요. 가중치를 없애려면 none을 씁니다.",
                    f"--weights {word} cannot be read. Write LESSON=NUMBER, such as 09=2, with 0 or more; or none, for no weights.",
                )
            )
        weights[lesson_among(known, lesson)] = weight
    return weights


def _mark_of(standing: Standing) -> TermCell:
    if standing.status == "missing":
        return TermCell("extended" if standing.until and standing.until > datetime.now(UTC) else "missing")
    if standing.score is None:
        return TermCell("unreadable", None, standing.late)
    state: State = "unmarked" if standing.unmarked else "review" if standing.status == "review" else "scored"
    return TermCell(state, standing.score, standing.late)
