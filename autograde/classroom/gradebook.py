"""Reads and writes nbgrader's own gradebook, a whole class at a time. Nothing is kept until `commit`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from nbgrader import api
from sqlalchemy import Column, MetaData, String, Table, Text, delete, insert, inspect, make_url, select, text, update
from sqlalchemy.exc import ArgumentError, DatabaseError

from agentlib.languages import Phrase, say
from autograde import CourseError, typed_json
from autograde.classroom.folder import Classroom
from autograde.lms.roster import Student

DOCUMENTS = Table("course_record", MetaData(), Column("name", String(160), primary_key=True), Column("json", Text()))
# The name of the one document that is not a lesson's.
CLASS = "the class"
# nbgrader's own export quotes nothing, so a name must not hold what would end a field or open a tag.
AS_TEXT = str.maketrans(',"<>\r\n', "，＂＜＞  ")
RESTORE = Phrase("gradebook.db를 사본에서 복구하세요.", "Restore gradebook.db from a copy.")

Document = TypeVar("Document")


class NotInGradebook(CourseError):
    pass


@dataclass
class Grade:
    id: str
    automatic: float | None
    by_hand: float | None
    extra: float | None
    needs_a_look: bool

    @property
    def score(self) -> float | None:
        score = self.automatic if self.by_hand is None else self.by_hand
        return None if score is None else score + (self.extra or 0)


@dataclass
class Submission:
    """One student's rows, with their grades by cell. `extension` is in seconds."""

    id: str
    assignment_id: str
    time: datetime | None
    extension: float
    penalty: float | None
    flagged: bool
    grades: dict[str, Grade] = field(default_factory=dict)


@dataclass
class AutomaticScores:
    """What the grader found for one student. With no `scores`, no notebook was run."""

    scores: dict[str, float | None] = field(default_factory=dict)
    unanswered: set[str] = field(default_factory=set)
    # The marks given by hand that are to be offered for a second look.
    outlived: set[str] = field(default_factory=set)


@contextmanager
def open_gradebook(classroom: Classroom) -> Iterator[api.Gradebook]:
    try:
        url = make_url(classroom.db_url)
        path = Path(classroom.root, url.database) if url.get_backend_name() == "sqlite" and url.database else None
        # nbgrader would take this for a new class, and start an empty gradebook.
        if path and not (path.is_file() and path.stat().st_size):
            raise NotInGradebook(
                say(f"{path} 파일이 없거나 비어 있습니다. {RESTORE.ko}", f"{path} is missing or empty. {RESTORE.en}")
            )
        with api.Gradebook(classroom.db_url, classroom.course_id or "default_course") as gradebook:
            if path and gradebook.db.scalar(text("PRAGMA quick_check")) != "ok":
                raise CourseError(
                    say(f"성적부가 손상되었습니다. {RESTORE.ko}", f"The gradebook is damaged. {RESTORE.en}")
                )
            yield gradebook
    except (ArgumentError, ModuleNotFoundError) as error:
        raise classroom.bad_setting(error) from error
    except (DatabaseError, api.InvalidEntry) as error:
        cause = str(getattr(error, "orig", error))
        advice = (
            say(*RESTORE)
            if "malformed" in cause or "not a database" in cause
            else say(
                "디스크에 여유 공간과 쓰기 권한이 있는지 확인하세요.", "See that the disk has room and can be written."
            )
        )
        if "locked" in cause:
            advice = say(
                "성적부를 열고 있는 프로그램을 닫고 다시 실행하세요.",
                "Close the program that has it open, and run this again.",
            )
        raise CourseError(
            say(
                f"성적부를 쓸 수 없었습니다({cause}). 바뀐 것은 없습니다. {advice}",
                f"The gradebook could not be used ({cause}). Nothing was changed. {advice}",
            )
        ) from error


def graded_lessons(gradebook: api.Gradebook) -> set[str]:
    """Those with a submission that the course has a record of, whether or not they are still in source/."""
    if not inspect(gradebook.db.connection()).has_table(DOCUMENTS.name):
        return set()
    has_work = select(api.SubmittedAssignment.id).where(api.SubmittedAssignment.assignment_id == api.Assignment.id)
    query = select(api.Assignment.name).where(api.Assignment.name.in_(select(DOCUMENTS.c.name)), has_work.exists())
    return set(gradebook.db.scalars(query))


def register(gradebook: api.Gradebook, name: str) -> None:
    """Enters an assignment that nbgrader does not generate. Its own way of adding one would commit at once."""
    assignment = gradebook.db.scalar(select(api.Assignment).where(api.Assignment.name == name))
    assignment = assignment or api.Assignment(name=name, course_id=gradebook.course_id)
    if not assignment.notebooks:
        gradebook.db.add(api.Notebook(name=name, assignment=assignment))
        gradebook.db.flush()


def notebooks_by_assignment(gradebook: api.Gradebook) -> dict[str, list[str]]:
    return {each.name: sorted(notebook.name for notebook in each.notebooks) for each in gradebook.assignments}


class LessonGradebook:
    """One lesson's part of the gradebook."""

    def __init__(self, gradebook: api.Gradebook, lesson: str, notebook: str = "") -> None:
        self._whole = gradebook
        self.db: Any = gradebook.db
        self._stored: dict[str, str] = {}
        try:
            self.notebook = gradebook.find_notebook(notebook or lesson, lesson)
        except api.MissingEntry:
            raise NotInGradebook(
                say(
                    f"성적부에 {lesson} 레슨이 없습니다. 다음을 실행하세요: nbgrader generate_assignment {lesson} --force",
                    f"{lesson} is not in the gradebook. Run: nbgrader generate_assignment {lesson} --force",
                )
            ) from None

    def commit(self) -> None:
        self.db.commit()

    def load(self, name: str, kind: type[Document]) -> Document | None:
        if not inspect(self.db.connection()).has_table(DOCUMENTS.name):
            return None
        stored = self.db.scalar(select(DOCUMENTS.c.json).where(DOCUMENTS.c.name == name))
        self._stored[name] = stored
        try:
            return None if stored is None else typed_json.read(kind, stored)
        except ValueError as error:
            raise CourseError(
                say(
                    f"성적부의 {name} 기록이 손상되었거나 더 새로운 버전의 것입니다. {RESTORE.ko}",
                    f"The gradebook's record of {name} is damaged, or from a newer release. {RESTORE.en}",
                )
            ) from error

    def save(self, name: str, document: object) -> None:
        if (written := typed_json.write(document)) != self._stored.get(name):
            DOCUMENTS.create(self.db.connection(), checkfirst=True)
            self.db.execute(delete(DOCUMENTS).where(DOCUMENTS.c.name == name))
            self.db.execute(insert(DOCUMENTS).values(name=name, json=written))
            self._stored[name] = written

    @property
    def due(self) -> datetime | None:
        return _in_utc(self.notebook.assignment.duedate)

    @property
    def points(self) -> dict[str, float]:
        return {cell.name: cell.max_score for cell in [*self.notebook.grade_cells, *self.notebook.task_cells]}

    def students(self) -> list[Student]:
        return [Student(id, _whole_name(*name)) for id, name in self._names().items()]

    def edited_names(self, students: dict[str, Student]) -> dict[str, str]:
        """Every commit leaves the two alike, so a name that differs was edited through nbgrader since."""
        return {
            id: _whole_name(*name)
            for id, name in self._names().items()
            if id in students and any(name) and not _is_spelling_of(students[id].name, *name)
        }

    def _names(self) -> dict[str, tuple[str, str]]:
        rows = self.db.execute(select(api.Student.id, api.Student.last_name, api.Student.first_name))
        return {id: (last or "", first or "") for id, last, first in rows}

    def lessons_with_work(self) -> set[str]:
        return set(self.db.scalars(select(api.Assignment.name).join(api.SubmittedAssignment).distinct()))

    def students_with_work(self) -> set[str]:
        return set(self.db.scalars(select(api.SubmittedAssignment.student_id)))

    def submissions(self) -> dict[str, Submission]:
        handed, notebook, grade = api.SubmittedAssignment, api.SubmittedNotebook, api.Grade
        query = select(handed.student_id, handed.timestamp, handed.extension, notebook.assignment_id, notebook.id)
        query = query.add_columns(notebook.late_submission_penalty, notebook.flagged).join_from(notebook, handed)
        found = {}
        for student, time, extension, assignment_id, id, penalty, flagged in self.db.execute(
            query.where(notebook.notebook_id == self.notebook.id)
        ):
            seconds = extension.total_seconds() if extension else 0
            found[student] = Submission(id, assignment_id, _in_utc(time), seconds, penalty, bool(flagged))
        columns = [grade.auto_score, grade.manual_score, grade.extra_credit, grade.needs_manual_grade]
        for student, cell, *values in self._rows(grade, *columns):
            found[student].grades[cell] = Grade(*values)
        return found

    def extensions(self) -> dict[str, float]:
        """In seconds, for each student with a submission."""
        handed = api.SubmittedAssignment
        query = select(handed.student_id, handed.extension).where(handed.assignment_id == self.notebook.assignment_id)
        return {student: more.total_seconds() if more else 0 for student, more in self.db.execute(query)}

    def comments(self) -> dict[tuple[str, str], str]:
        """Those given by hand, by student and cell."""
        rows = self._rows(api.Comment, api.Comment.manual_comment)
        return {(student, cell): comment for student, cell, _, comment in rows if comment}

    def name_students(self, students: list[Student]) -> None:
        table, known = api.Student, self._names()
        new = [{"id": student.id, **_names(student.name)} for student in students if student.id not in known]
        renamed = [
            {"id": student.id, **_names(student.name)}
            for student in students
            if student.id in known and not _is_spelling_of(student.name, *known[student.id])
        ]
        for statement, rows in [(insert(table), new), (update(table), renamed)]:
            if rows:
                self.db.execute(statement, rows)

    def store(self, marks: dict[str, AutomaticScores]) -> None:
        """Marks, comments and extensions given by hand are never touched."""
        old = self.submissions()
        # A first try that cannot be read gets no rows, and so no zero.
        notebooks = self._add_submissions({id: found for id, found in marks.items() if found.scores or id in old}, old)
        old_comments = {(student, cell): id for student, cell, id in self._rows(api.Comment)}
        graded = [(cell.name, cell.id) for cell in [*self.notebook.grade_cells, *self.notebook.task_cells]]
        answered = [(cell.name, cell.id) for cell in [*self.notebook.solution_cells, *self.notebook.task_cells]]
        grades, comments = [], []
        for student, notebook_id in notebooks.items():
            found = marks[student]
            for name, cell_id in graded:
                grade = old[student].grades.get(name) if student in old else None
                is_unmarked = found.scores.get(name) is None and not (grade and grade.by_hand is not None)
                values: dict[str, Any] = {
                    "auto_score": found.scores.get(name),
                    "needs_manual_grade": is_unmarked or name in found.outlived,
                }
                grades.append({"id": grade and grade.id, "cell_id": cell_id, "notebook_id": notebook_id, **values})
            for name, cell_id in answered:
                values = {"id": old_comments.get((student, name)), "cell_id": cell_id, "notebook_id": notebook_id}
                comments.append({**values, "auto_comment": "No response." if name in found.unanswered else None})
        self.write(api.Grade, grades)
        self.write(api.Comment, comments)

    def store_by_hand(self, marks: dict[tuple[str, str], float | None], comments: dict[tuple[str, str], str]) -> None:
        """Both are by student and cell. None takes a mark back."""
        submissions, grades = self.submissions(), []
        for (student, cell), mark in marks.items():
            grade = submissions[student].grades[cell]
            is_unmarked = mark is None and grade.automatic is None
            grades.append({"id": grade.id, "manual_score": mark, "needs_manual_grade": is_unmarked})
        self.write(api.Grade, grades)
        ids = {(student, cell): id for student, cell, id in self._rows(api.Comment)}
        # nbgrader makes no row for a test that has no answer above it.
        tests = {cell.name: cell.id for cell in self.notebook.grade_cells}
        rows = [
            {"id": ids.get((student, cell)), "manual_comment": text or None}
            | ({} if (student, cell) in ids else {"cell_id": tests[cell], "notebook_id": submissions[student].id})
            for (student, cell), text in comments.items()
        ]
        self.write(api.Comment, rows)

    def add_empty_submissions(self, students: set[str]) -> None:
        """For an assignment that is no lesson. nbgrader commits each."""
        for student in sorted(students):
            with self.db.no_autoflush:
                self._whole.add_submission(self.notebook.assignment.name, student)

    def reflect(self, penalties_and_flags: dict[str, tuple[float | None, bool]]) -> None:
        """So that Formgrader shows what the views do. The keys are submissions' ids."""
        rows = [
            {"id": id, "late_submission_penalty": penalty, "flagged": flag}
            for id, (penalty, flag) in penalties_and_flags.items()
        ]
        self.write(api.SubmittedNotebook, rows)

    def extend(self, seconds: dict[str, float]) -> None:
        """The keys are submitted assignments' ids."""
        rows = [{"id": id, "extension": timedelta(seconds=more) or None} for id, more in seconds.items()]
        self.write(api.SubmittedAssignment, rows)

    def set_times(self, times: dict[str, datetime | None]) -> None:
        """The keys are submitted assignments' ids."""
        self.write(api.SubmittedAssignment, [{"id": id, "timestamp": _as_stored(time)} for id, time in times.items()])

    def set_due(self, due: datetime | None) -> None:
        self.notebook.assignment.duedate = _as_stored(due)

    def write(self, table: Any, rows: list[dict[str, Any]]) -> None:
        """Rows with an id are updated. The others are given one, and inserted."""
        old, new = [row for row in rows if row["id"]], [row for row in rows if not row["id"]]
        for row in new:
            row["id"] = api.new_uuid()
        for statement, part in [(update(table), old), (insert(table.__table__), new)]:
            if part:
                self.db.execute(statement, part)

    def _rows(self, table: Any, *columns: Any) -> Any:
        """The student, the cell's name, the row's id and `columns`, for each grade or comment of this lesson."""
        query = select(api.SubmittedAssignment.student_id, api.BaseCell.name, table.id, *columns).select_from(table)
        query = query.join(api.BaseCell, api.BaseCell.id == table.cell_id)
        query = query.join(api.SubmittedNotebook, api.SubmittedNotebook.id == table.notebook_id)
        # Asked in this way, SQLite uses its index, and does not go through every lesson's grades.
        cells = select(api.BaseCell.id).where(api.BaseCell.notebook_id == self.notebook.id)
        query = query.join(api.SubmittedAssignment).where(table.cell_id.in_(cells))
        return self.db.connection().execute(query).all()

    def _add_submissions(self, marks: dict[str, AutomaticScores], old: dict[str, Submission]) -> dict[str, str]:
        """The id of each student's submitted notebook."""
        assignment = self.notebook.assignment_id
        handed = {
            student: {
                "id": old[student].assignment_id if student in old else None,
                "student_id": student,
                "assignment_id": assignment,
            }
            for student in marks
        }
        self.write(api.SubmittedAssignment, list(handed.values()))
        new = {
            student: {"id": None, "assignment_id": row["id"], "notebook_id": self.notebook.id}
            for student, row in handed.items()
            if student not in old
        }
        self.write(api.SubmittedNotebook, list(new.values()))
        return {student: old[student].id if student in old else new[student]["id"] for student in marks}


def _in_utc(time: datetime | None) -> datetime | None:
    return time and time.replace(tzinfo=UTC)


def _as_stored(time: datetime | None) -> datetime | None:
    return time and time.astimezone(UTC).replace(tzinfo=None)


def _names(name: str) -> dict[str, str | None]:
    """Formgrader prints None for a missing first name, so it is empty instead."""
    last, _, first = name.partition(", ")
    return {"last_name": _as_text(last) or None, "first_name": _as_text(first)}


def _whole_name(last: str, first: str) -> str:
    return last + first if re.fullmatch("[가-힣]+", last + first) else f"{first} {last}".strip()


def _is_spelling_of(name: str, last: str, first: str) -> bool:
    as_stored = tuple(part or "" for part in _names(name).values())
    return as_stored == (last, first) or name in (_whole_name(last, first), f"{last}, {first}")


def _as_text(name: str) -> str:
    return (f"'{name}" if name.startswith(tuple("=+-@")) else name).translate(AS_TEXT)[:128]
