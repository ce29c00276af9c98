"""Makes Formgrader's pages say what the course's views say.

Its lists add up cells, with no late penalty, and nbgrader has no setting or hook for that. So importing this module
amends them. Formgrader imports it for `ReleaseFeedback`, before it draws anything.
"""

import functools
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbgrader import api as tables
from nbgrader.apps.api import NbGraderAPI
from nbgrader.converters import NbGraderException
from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.server_extensions.formgrader.base import BaseHandler
from nbgrader.server_extensions.formgrader.handlers import SubmissionHandler
from sqlalchemy import select

from agentlib.languages import Phrase, say
from autograde import files
from autograde.classroom.ledger import lessons_with_grades
from autograde.grading.submitted import TIME
from autograde.lms.dates import as_written
from autograde.notebook.lesson import lesson_files
from autograde.plugins import class_of, standings_of
from autograde.scores.standings import Standing
from autograde.transaction import finish, open_class, open_ledger
from autograde.views.feedback_zip import write_pages
from autograde.views.screen import fitted

Row = dict[str, Any]
BY_THE_LMS = Phrase(
    "LMS로 돌려주려면 `course feedback {}` 명령이 만드는 zip을 올리세요.",
    "To return it through an LMS, upload the zip that `course feedback {}` makes.",
)
NO_NOTEBOOK = {
    "generate_assignment": Phrase(
        "이 과제의 폴더에 노트북이 없습니다. 과제 이름을 눌러 노트북을 넣으세요.",
        "This assignment's folder has no notebook. Click its name, and put one there.",
    ),
    "autograde": Phrase(
        "submitted/에 이 학생의 노트북이 없습니다. 다른 파일은 `course grade` 명령이 살펴봅니다.",
        "submitted/ has no notebook of this student's. `course grade` looks at any other file.",
    ),
    "generate_feedback": Phrase(
        "아직 채점하지 않았습니다. Autograde를 누르거나 `course grade` 명령을 먼저 실행하세요.",
        "It has not been graded yet. Press Autograde, or run `course grade`, first.",
    ),
}


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Releases a lesson's pages as they are today, and says who cannot fetch theirs."""

    def start(self) -> None:
        try:
            super().start()
        except NbGraderException as error:  # Not what `nbgrader release_feedback` expects.
            raise ExchangeError(str(error)) from None

    def fail(self, msg: str) -> None:
        """nbgrader fails here only for want of an exchange, in words that are meant for students."""
        with class_of(self):
            cause = say(
                "이 수업에서는 nbgrader의 exchange를 쓸 수 없습니다", "nbgrader's exchange cannot be used in this class"
            )
            super().fail(f"{cause} ({msg}). {say(*BY_THE_LMS).format(self.coursedir.assignment_id)}")

    def copy_files(self) -> None:
        lesson, asked = self.coursedir.assignment_id, self.coursedir.student_id or "*"
        with class_of(self) as classroom:
            pages = {path.parents[1].name for path in classroom.feedback.glob(f"{asked}/{lesson}/*.html")}
            if not pages:
                super().fail(
                    say(
                        "내보낼 피드백이 없습니다. Generate Feedback을 먼저 누르세요.",
                        "There is no feedback to release. Press Generate Feedback first.",
                    )
                )
            if lesson in classroom.assignments():
                with open_ledger(classroom, lesson) as ledger:
                    standings = standings_of(sorted(pages), finish(ledger, reporting=False).standings)
                    write_pages(ledger, standings)
                if others := ", ".join(str(s.student) for s in standings if not (s.attempt and s.attempt.secret)):
                    cannot = say(
                        f"exchange로 제출하지 않은 학생은 여기서 피드백을 받을 수 없습니다: {others}.",
                        f"Those who did not hand in through the exchange cannot fetch feedback from it: {others}.",
                    )
                    self.log.warning("%s %s", cannot, say(*BY_THE_LMS).format(lesson))
        super().copy_files()


def _settled(api: Any, lessons: set[str] | None) -> dict[tuple[str, str], tuple[Standing, str]]:
    """Each standing with its notes, by lesson and student. Settling also brings the stored penalties up to date."""
    found = {}
    # While a command has the class locked, the penalties that it last stored are shown.
    with suppress(NbGraderException), class_of(api) as classroom:
        graded = lessons_with_grades(classroom)
        with open_class(classroom) as ledger_of:
            for lesson in sorted(graded if lessons is None else graded & lessons):
                with ledger_of(lesson) as ledger:
                    for standing in finish(ledger, reporting=False).standings:
                        found[lesson, standing.student.id] = standing, "; ".join(say(*note) for note in standing.notes)
    return found


def _penalties(api: Any) -> list[tuple[str, str, float]]:
    """The assignment, the student and the points."""
    handed, lost = tables.SubmittedAssignment, tables.SubmittedNotebook.late_submission_penalty
    query = select(tables.Assignment.name, handed.student_id, lost).join_from(tables.SubmittedNotebook, handed)
    with api.gradebook as gradebook:
        return list(gradebook.db.execute(query.join_from(handed, tables.Assignment).where(lost > 0)))


def _current_penalties(api: Any, lessons: set[str] | None) -> list[tuple[str, str, float]]:
    """A whole term is slow to settle, and a class with no late policy need not wait for it."""
    if _penalties(api) or "LateSubmissionPlugin" in api.config or "AssignLatePenalties" in api.config:
        _settled(api, lessons)
    return _penalties(api)


def _amend_submissions(api: Any, rows: list[Row]) -> None:
    standings = _settled(api, {row["name"] for row in rows})
    penalties = {(name, student): lost for name, student, lost in _penalties(api)}
    with api.gradebook as gradebook:
        flagged = set(gradebook.db.scalars(select(tables.SubmittedNotebook.id).where(tables.SubmittedNotebook.flagged)))
    for row in rows:
        key = row["name"], row["student"]
        row["score"] = max(0, row["score"] - penalties[key]) if key in penalties else row["score"]
        if key not in standings:
            continue
        standing, notes = standings[key]
        if standing.score is None and standing.result.problem:
            row |= {"score": 0, "max_score": 0, "autograded": False}
        if "flagged" in row:
            row["flagged"] = row["id"] in flagged
        # The one column of the list that shows any text.
        if "display_timestamp" in row and notes and (standing.score is not None or standing.result.problem):
            row["timestamp"] = row["timestamp"] or ""
            shown = [
                row["display_timestamp"],
                notes[:300] if standing.status == "graded" else f"{standing.status}: {notes[:300]}",
            ]
            row["display_timestamp"] = " · ".join(filter(None, shown))


def _amend_averages(api: Any, rows: list[Row]) -> None:
    penalties = _current_penalties(api, {row["name"] for row in rows})
    for row in rows:
        if lost := sum(points for name, _, points in penalties if name == row["name"]):
            with api.gradebook as gradebook:
                row["average_score"] -= lost / gradebook.find_assignment(row["name"]).num_submissions


def _amend_totals(api: Any, rows: list[Row]) -> None:
    penalties = _current_penalties(api, None)
    for row in rows:
        row["score"] -= sum(points for _, student, points in penalties if student == row["id"])


def _explain_failure(step: str, api: Any, rows: list[Row]) -> None:
    """The reason for a refusal is in the log, where a screen of debugging lines and a traceback would bury it."""
    for result in rows:
        result["log"] = re.sub(r"(?m)^\[DEBUG\].*\n", "", result.get("log", ""))
        last = result.get("error", "").strip().rpartition("\n")[2]
        if "No notebooks were matched" in last and step in NO_NOTEBOOK:
            result["log"] = NO_NOTEBOOK[step].said_in(api.config.MakeEdition.language)
        if result.get("log") and last.startswith(("nbgrader.converters.", "nbgrader.exchange.")):
            del result["error"]
        # The dialog cuts a longer line off.
        result["log"] = "\n".join(part for line in result["log"].splitlines() for part in fitted(line, 70))


def _amend(method: str, amend: Callable[[Any, list[Row]], None]) -> None:
    original = getattr(NbGraderAPI, method)

    @functools.wraps(original)
    def amended(api: Any, *arguments: Any, **options: Any) -> Any:
        # These methods call each other, and one Jupyter may serve other courses too.
        if "is_amending" in vars(api) or "MakeEdition" not in api.config:
            return original(api, *arguments, **options)
        api.is_amending = True
        try:
            result = original(api, *arguments, **options)
            amend(api, list(filter(None, result if isinstance(result, list) else [result])))
            return result
        finally:
            del api.is_amending

    setattr(NbGraderAPI, method, amended)


def _submitted_time(api: Any, assignment_id: str, student_id: str) -> datetime | None:
    """A submission "needs autograding" until this is the gradebook's time, so it is read as the grader reads it."""
    folders = api.coursedir
    master = Path(folders.format_path(folders.source_directory, ".", assignment_id), f"{assignment_id}.ipynb")
    stamp = Path(folders.format_path(folders.submitted_directory, student_id, assignment_id), TIME)
    if not ("MakeEdition" in api.config and master.is_file() and stamp.is_file()):
        return _nbgraders_time(api, assignment_id, student_id)
    time = as_written(stamp.read_text(encoding="utf-8-sig", errors="replace"))
    return time.astimezone(UTC).replace(tzinfo=None) if time and time.tzinfo else time


def _forget_grades(handler: Any) -> None:
    """Formgrader keeps one session open, and would show, and save again, what a command has changed since."""
    if gradebook := handler.settings.get("nbgrader_gradebook"):
        gradebook.db.expire_all()


def _ready_the_live_notebook(handler: Any) -> None:
    """The marking page links to it. Like nbgrader's own, it needs the lesson's files, and must not be saved over.

    It is done here, for the few that are looked at, and not for the whole class at each grading.
    """
    if handler.get_status() == 200 and "MakeEdition" in handler.api.config:
        folders, submission = handler.coursedir, handler.gradebook.find_submission_notebook_by_id(*handler.path_args)
        lesson, student = submission.assignment.name, submission.student.id
        source = Path(folders.format_path(folders.source_directory, ".", lesson))
        graded = Path(folders.format_path(folders.autograded_directory, student, lesson))
        if submission.name == lesson:
            (graded / f"{lesson}.ipynb").chmod(0o444)
            for path in (path for path in lesson_files(source) if path.suffix != ".ipynb"):
                files.write_whole(graded / path.relative_to(source), path.read_bytes())
    _forget_grades(handler)


for _name in (
    "submission",
    "submissions",
    "student_submissions",
    "notebook_submissions",
    "student_notebook_submissions",
):
    _amend(f"get_{_name}", _amend_submissions)
for _name in ("assignment", "assignments", "notebooks"):
    _amend(f"get_{_name}", _amend_averages)
for _name in ("student", "students"):
    _amend(f"get_{_name}", _amend_totals)
for _name in (*NO_NOTEBOOK, "release_feedback", "release_assignment", "collect"):
    _amend(_name, functools.partial(_explain_failure, _name))
_nbgraders_time, NbGraderAPI.get_submitted_timestamp = NbGraderAPI.get_submitted_timestamp, _submitted_time
BaseHandler.on_finish, SubmissionHandler.on_finish = _forget_grades, _ready_the_live_notebook
