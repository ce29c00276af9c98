"""`course term`: students by lessons. Missing, unmarked and not yet set are different things, and stay so."""

import csv
import io
import math
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from agentlib.languages import say
from autograde import CourseError
from autograde.classroom.folder import Classroom
from autograde.classroom.ledger import Ledger, lessons_with_grades
from autograde.classroom.record import EARLIER
from autograde.lms.dates import read_date
from autograde.lms.roster import Student
from autograde.lms.tables import as_number, as_text
from autograde.notebook.lesson import lesson_among
from autograde.notebook.template import Template
from autograde.scores.deadline import deadline_of
from autograde.scores.membership import Arrival, Membership, memberships
from autograde.scores.standings import Standing

State = Literal[
    "scored", "review", "unmarked", "unreadable", "extended", "missing", "excused", "undecided", "left?", "left"
]
# These say that something went wrong, and not what.
VAGUE = {"crashed", "wrong_shape", "cell_failed", "not_defined", "assertion_failed"}
LONG_AGO = datetime.min.replace(tzinfo=UTC)
# How many lessons are recent, and how long before the last one a lesson is still this week's.
RECENT, THIS_WEEK = 3, timedelta(days=4)


@dataclass(frozen=True)
class TermCell:
    state: State
    score: float | None = None
    is_late: bool = False
    has_work: bool = False
    undecided: Arrival | None = None

    def __str__(self) -> str:
        if self.state == "unmarked":
            return f"unmarked ({as_number(self.score)} so far)"
        return self.state if self.score is None else as_number(self.score)


@dataclass
class TermColumn:
    """With no `marks`, the lesson has not been graded yet. `began` is when its first file was received."""

    lesson: str
    title: str
    most: float
    short: str = ""
    began: datetime = LONG_AGO
    is_past: bool = True
    marks: dict[str, TermCell] = field(default_factory=dict)
    # For each student, the names and sentences of their mistakes.
    mistakes: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass
class Term:
    """`roll` is everyone whom the class has heard of, and `students` those of them who get a row."""

    columns: list[TermColumn] = field(default_factory=list)
    students: dict[str, Student] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)
    roll: dict[str, Student] = field(default_factory=dict)
    members: dict[str, Membership] = field(default_factory=dict)

    def add_ungraded(self, outline: Template) -> None:
        self.columns.append(TermColumn(outline.lesson, outline.title(outline.language), sum(outline.points.values())))

    def add(self, ledger: Ledger, outline: Template, most: float, standings: list[Standing]) -> None:
        self.roll, self.members = ledger.class_record.students, memberships(ledger.class_record)
        self.students |= {id: self.roll[id] for id, each in self.members.items() if each.absence and each.absence.given}
        column = TermColumn(outline.lesson, outline.title(outline.language), most, ledger.short_name)
        if (attempts := ledger.record.attempts) and all(attempt.source != EARLIER for attempt in attempts):
            column.began = read_date(attempts[0].received) or LONG_AGO
        column.is_past = all(due < datetime.now(UTC) for due in deadline_of(ledger).readings)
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
        """In the order in which the class did them."""
        return sorted((column for column in self.columns if column.marks), key=lambda column: column.began)

    @property
    def recent(self) -> list[TermColumn]:
        """The latest first."""
        return self.graded[::-1][:RECENT]

    @property
    def this_week(self) -> list[TermColumn]:
        recent = self.recent
        is_dated = bool(recent) and recent[0].began != LONG_AGO
        return [column for column in recent if recent[0].began - column.began < THIS_WEEK] if is_dated else recent[:1]

    @property
    def out_of(self) -> float:
        return 100 if self.weights else sum(column.most for column in self.graded)

    def in_order(self) -> list[Student]:
        return sorted(self.students.values(), key=lambda student: (student.section, student.shown_id))

    def has_left(self, student: Student) -> bool:
        return self.members[student.id].state == "left"

    def mark_of(self, student: Student, column: TermColumn) -> TermCell:
        return column.marks.get(student.id) or TermCell(
            "left" if self.members[student.id].is_away_for(column.lesson) else "missing"
        )

    def marks_of(self, student: Student) -> list[TermCell | None]:
        return [self.mark_of(student, column) if column.marks else None for column in self.columns]

    def missing_in(self, column: TermColumn) -> list[Student]:
        return [each for each in self.in_order() if each.enrolled and self.mark_of(each, column).state == "missing"]

    def is_scaled(self, student: Student) -> bool:
        return self.total(student) is not None and any(
            mark and mark.state == "excused" for mark in self.marks_of(student)
        )

    def total(self, student: Student) -> float | None:
        """Their share of what counts for them, on everyone's scale. None if they are excused from all of it."""
        earned = possible = whole = 0.0
        for column in self.columns:
            if column.marks and column.most:
                mark = self.mark_of(student, column)
                weight = self.weights.get(column.lesson, 1) if self.weights else column.most
                whole += weight
                possible += 0 if mark.state == "excused" else weight
                earned += weight / column.most * (mark.score or 0)
        if not possible:
            return None if whole else 0
        return earned * ((100 if self.weights else whole) / possible)

    def stopped(self) -> list[tuple[Student, list[str]]]:
        """Those who missed the last two lessons that they owed, or more, with those lessons."""
        found, graded = [], self.graded
        for student in filter(lambda student: student.enrolled, self.in_order()):
            missed: list[str] = []
            for column in graded:
                mark = self.mark_of(student, column)
                if mark.has_work or mark.state == "extended":
                    missed = []
                elif mark.state == "missing":
                    missed.append(column.short)
            found += [(student, missed)] if len(missed) > 1 else []
        return sorted(found, key=lambda pair: -len(pair[1]))

    def repeating(self) -> list[tuple[Student, str, list[str]]]:
        """Each student's commonest mistake, if they made it in a recent lesson and in another."""
        found, graded, recent = [], self.graded, self.recent
        for student in filter(lambda student: student.enrolled, self.in_order()):
            lessons, sentences = defaultdict(list), {}
            for column in graded:
                for name, sentence in column.mistakes.get(student.id, {}).items():
                    lessons[name].append(column.short)
                    sentences[name] = sentence
            lately = [name for column in recent for name in column.mistakes.get(student.id, {})]
            name = max(lately, key=lambda name: len(lessons[name]), default="")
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


def lessons_of_the_term(classroom: Classroom) -> list[str]:
    return sorted({*classroom.assignments(), *lessons_with_grades(classroom)})


def read_weights(classroom: Classroom, words: list[str]) -> dict[str, float]:
    """Each is LESSON=NUMBER, or the one word none."""
    weights, known = {}, lessons_of_the_term(classroom)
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
    has_work, undecided = standing.status != "missing", standing.undecided
    if standing.is_excused:
        return TermCell("excused", has_work=has_work)
    if not has_work:
        if standing.until and standing.until > datetime.now(UTC):
            return TermCell("extended")
        return TermCell(
            "left?" if standing.may_have_left else "undecided" if undecided else "missing", undecided=undecided
        )
    state: State = "unmarked" if standing.unmarked else "review" if standing.status == "review" else "scored"
    return TermCell("unreadable" if standing.score is None else state, standing.score, standing.late, True, undecided)
