"""Reads and writes nbgrader's own gradebook, a whole class at a time."""

import logging
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import delete, insert, select, update
from sqlalchemy.exc import OperationalError

from autograde import CourseError
from autograde.cells import grade_id, is_answer
from autograde.classroom import Classroom
from autograde.lms.roster import Student
from autograde.template import Template

# nbgrader's own export quotes nothing, so a name must not hold what would end a field or open a tag.
AS_TEXT = str.maketrans(',"<>\r\n', "，＂＜＞  ")


@dataclass
class Marks:
    """What the grader found for one student. With no `scores`, the notebook could not be read."""

    scores: dict[str, float | None] = field(default_factory=dict)
    unanswered: set[str] = field(default_factory=set)
    timestamp: datetime | None = None
    flagged: bool = False


@dataclass
class Standing:
    """What the gradebook now holds for one student, marks given by hand included."""

    scores: dict[str, float] = field(default_factory=dict)
    unmarked: int = 0
    was_run: bool = False
    penalty: float = 0
    seconds_late: float = 0

    @property
    def total(self) -> float | None:
        """None for a notebook that could not be run, unless all of it has been marked by hand."""
        is_known = self.was_run or (self.scores and not self.unmarked)
        return max(0, sum(self.scores.values()) - self.penalty) if is_known else None


class Book:
    """One lesson's part of the gradebook. Use it in a `with`."""

    def __init__(self, classroom: Classroom, lesson: str) -> None:
        self._classroom = classroom
        self._gradebook = api.Gradebook(classroom.db_url, classroom.course_id or "default_course")
        self._db: Any = self._gradebook.db
        try:
            self._notebook = self._gradebook.find_notebook(lesson, lesson)
        except api.MissingEntry:
            self._gradebook.close()
            raise CourseError(
                f"{lesson} is not in the gradebook. Run: nbgrader generate_assignment {lesson} --force"
            ) from None

    def __enter__(self) -> "Book":
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self._gradebook.close()
        if isinstance(error, OperationalError):
            raise CourseError(
                f"The gradebook could not be used ({error.orig}). Close other programs that have it open."
            )

    @property
    def points(self) -> dict[str, float]:
        return {cell.name: cell.max_score for cell in self._notebook.grade_cells}

    def students(self) -> list[Student]:
        rows = self._db.execute(select(api.Student.id, api.Student.first_name, api.Student.last_name))
        return [Student(id, " ".join(filter(None, names))) for id, *names in rows]

    def standings(self) -> dict[str, Standing]:
        standings: dict[str, Standing] = defaultdict(Standing)
        due = self._notebook.assignment.duedate
        for row in self._submissions().values():
            standing = standings[row.student_id]
            standing.penalty = row.late_submission_penalty or 0
            if due and row.timestamp:
                standing.seconds_late = max(0, (row.timestamp - due - (row.extension or timedelta())).total_seconds())
        grade = api.Grade
        for student, cell, _, automatic, by_hand, extra in self._rows(
            grade, grade.auto_score, grade.manual_score, grade.extra_credit
        ):
            score = automatic if by_hand is None else by_hand
            standings[student].was_run |= automatic is not None
            if score is None:
                standings[student].unmarked += 1
            else:
                standings[student].scores[cell] = score + (extra or 0)
        return dict(standings)

    def store(self, template: Template, students: list[Student], marks: dict[str, Marks]) -> None:
        """All in one transaction. Marks, comments and extensions given by hand are never touched."""
        self._follow_source(template)
        self._add_students(students)
        notebooks = self._add_submissions(marks)
        graded = {cell.name: cell.id for cell in self._notebook.grade_cells}
        answered = {cell.name: cell.id for cell in self._notebook.solution_cells}
        old_grades = {
            (student, cell): (id, by_hand)
            for student, cell, id, by_hand in self._rows(api.Grade, api.Grade.manual_score)
        }
        old_comments = {(student, cell): id for student, cell, id in self._rows(api.Comment)}
        grades, comments = [], []
        for student, notebook_id in notebooks.items():
            for name, cell_id in graded.items():
                id, by_hand = old_grades.get((student, name), (None, None))
                score = marks[student].scores.get(name)
                # As in nbgrader, a mark given by hand is offered for a second look.
                values = {"auto_score": score, "needs_manual_grade": score is None or by_hand is not None}
                grades.append({"id": id, "cell_id": cell_id, "notebook_id": notebook_id, **values})
            for name, cell_id in answered.items():
                comment = "No response." if name in marks[student].unanswered else None
                comments.append(
                    {
                        "id": old_comments.get((student, name)),
                        "cell_id": cell_id,
                        "notebook_id": notebook_id,
                        "auto_comment": comment,
                    }
                )
        self._write(api.Grade, grades)
        self._write(api.Comment, comments)
        self._apply_penalties(notebooks)
        self._db.commit()

    def _submissions(self) -> dict[str, Any]:
        handed, notebook = api.SubmittedAssignment, api.SubmittedNotebook
        columns = [handed.student_id, handed.timestamp, handed.extension, notebook.assignment_id, notebook.id]
        query = select(*columns, notebook.late_submission_penalty, notebook.flagged).join_from(notebook, handed)
        return {row.student_id: row for row in self._db.execute(query.where(notebook.notebook_id == self._notebook.id))}

    def _rows(self, table: Any, *columns: Any) -> Any:
        """The student, the cell's name, the row's id and `columns`, for each grade or comment of this lesson."""
        query = select(api.SubmittedAssignment.student_id, api.BaseCell.name, table.id, *columns).select_from(table)
        query = query.join(api.BaseCell, api.BaseCell.id == table.cell_id)
        query = query.join(api.SubmittedNotebook, api.SubmittedNotebook.id == table.notebook_id).join(
            api.SubmittedAssignment
        )
        return self._db.execute(query.where(api.SubmittedNotebook.notebook_id == self._notebook.id)).all()

    def _write(self, table: Any, rows: list[dict[str, Any]]) -> None:
        """Rows with an id are updated. The others are given one, and inserted."""
        old, new = [row for row in rows if row["id"]], [row for row in rows if not row["id"]]
        for row in new:
            row["id"] = api.new_uuid()
        for statement, part in [(update(table), old), (insert(table), new)]:
            if part:
                self._db.execute(statement, part)

    def _follow_source(self, template: Template) -> None:
        """nbgrader refuses to add a test once there are submissions, so a corrected lesson is entered here."""
        notebook = self._notebook
        cells = {cell["id"]: cell for cell in template.cells if grade_id(cell)}
        graded = {name: cell for name, cell in cells.items() if cell["metadata"]["nbgrader"]["grade"]}
        answers = {name: cell for name, cell in cells.items() if is_answer(cell)}
        for kind, rows, wanted in [
            (api.GradeCell, notebook.grade_cells, graded),
            (api.SolutionCell, notebook.solution_cells, answers),
            (api.SourceCell, list(notebook.source_cells), cells),
        ]:
            present = {row.name: row for row in rows}
            for name in present.keys() - wanted.keys():
                self._remove(present[name])
            for name, cell in wanted.items():
                row = present.get(name) or kind(name=name, notebook=notebook)
                nbgrader = cell["metadata"]["nbgrader"]
                if kind is api.GradeCell:
                    row.max_score, row.cell_type = float(nbgrader["points"]), cell["cell_type"]
                elif kind is api.SourceCell:
                    row.source, row.cell_type, row.checksum = cell["source"], cell["cell_type"], nbgrader["checksum"]
                    row.locked = not is_answer(cell)
                self._db.add(row)
        self._db.flush()
        self._db.expire(notebook)

    def _remove(self, cell: Any) -> None:
        for table, by_hand in [
            (api.Grade, api.Grade.manual_score),
            (api.Grade, api.Grade.extra_credit),
            (api.Comment, api.Comment.manual_comment),
        ]:
            if self._db.scalar(select(table.id).where(table.cell_id == cell.id, by_hand.is_not(None))):
                raise CourseError(f"{cell.name} has marks given by hand, but is gone from source/. Put the cell back.")
        for table in (api.Grade, api.Comment):
            self._db.execute(delete(table).where(table.cell_id == cell.id))
        self._db.delete(cell)

    def _add_students(self, students: list[Student]) -> None:
        known = {student.id: student.name for student in self.students()}
        for student in students:
            last, _, first = student.name.partition(", ")
            names = {"last_name": _as_text(last), "first_name": _as_text(first)}
            if student.id not in known:
                self._db.add(api.Student(id=student.id, **names))
            elif student.name and not known[student.id]:
                self._db.execute(update(api.Student).where(api.Student.id == student.id).values(**names))
        self._db.flush()

    def _add_submissions(self, marks: dict[str, Marks]) -> dict[str, str]:
        """The id of each student's submitted notebook. An unreadable first try gets none, and so no zero."""
        old = self._submissions()
        students = [student for student, found in marks.items() if found.scores or student in old]
        handed = [
            {
                "id": old[student].assignment_id if student in old else None,
                "student_id": student,
                "assignment_id": self._notebook.assignment_id,
                "timestamp": marks[student].timestamp or (old[student].timestamp if student in old else None),
            }
            for student in students
        ]
        self._write(api.SubmittedAssignment, handed)
        notebooks = [
            {
                "id": old[student].id if student in old else None,
                "assignment_id": row["id"],
                "notebook_id": self._notebook.id,
                "flagged": marks[student].flagged or (student in old and bool(old[student].flagged)),
                "late_submission_penalty": None,
            }
            for student, row in zip(students, handed, strict=True)
        ]
        self._write(api.SubmittedNotebook, notebooks)
        return {student: row["id"] for student, row in zip(students, notebooks, strict=True)}

    def _apply_penalties(self, notebooks: dict[str, str]) -> None:
        step = AssignLatePenalties(config=self._classroom.config)
        plugin = step.plugin_class(config=self._classroom.config, log=logging.Logger("late", logging.ERROR))
        rows = []
        for student, standing in self.standings().items():
            if student in notebooks and standing.seconds_late and standing.total is not None:
                penalty = plugin.late_submission_penalty(student, standing.total, standing.seconds_late)
                if penalty is not None:
                    rows.append(
                        {"id": notebooks[student], "late_submission_penalty": min(max(penalty, 0), standing.total)}
                    )
        self._write(api.SubmittedNotebook, rows)


def _as_text(name: str) -> str | None:
    return ("'" * name.startswith(tuple("=+-@")) + name.translate(AS_TEXT))[:128] or None
