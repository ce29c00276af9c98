"""What nbgrader loads in a class folder, so that its own commands and Formgrader use the course's one record.

An assignment that is not a lesson (source/<name>/<name>.ipynb) is left to nbgrader's usual steps.
"""

import locale
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from nbgrader.plugins import CsvExportPlugin
from nbgrader.preprocessors import Execute

from agentlib.languages import language, say, set_language
from autograde import CourseError, files
from autograde.authoring.editions import is_lesson
from autograde.classroom.folder import Classroom
from autograde.classroom.gradebook import NotInGradebook
from autograde.classroom.ledger import lessons_with_grades
from autograde.classroom.lesson_rows import follow_source
from autograde.classroom.record import Result
from autograde.grading.run import Request, grade
from autograde.grading.submitted import SECRET, TIME
from autograde.lms.directory import Directory
from autograde.lms.roster import Student
from autograde.notebook.lesson import lesson_ids, notebook_path
from autograde.notebook.reading import read_saved
from autograde.running.other_assignments import GuardedExecute
from autograde.running.runner import Runner
from autograde.scores.standings import Standing
from autograde.transaction import finish, open_ledger
from autograde.upkeep import release
from autograde.views.feedback import feedback_page


@contextmanager
def _class_of(owner: Any) -> Iterator[Classroom]:
    """`owner` is one of nbgrader's converters or apps. It logs the course's errors as its own."""
    spoken = language()
    try:
        classroom = Classroom(Path(owner.coursedir.root), owner.config)
        classroom.db_url = owner.coursedir.db_url
        set_language(classroom.language)
        yield classroom
    except CourseError as error:
        owner.log.error("%s", error)
        raise NbGraderException(str(error)) from None
    finally:
        set_language(spoken)


class Generate(NotebookExporter):
    """nbgrader deletes the old release before it makes the new one. So each lesson is tried first, in memory."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        with _class_of(parent) as classroom:
            folders = {Path(folder).name: folder for folder in sorted(parent.assignments)}
            lessons = [name for name in folders if name in lesson_ids(classroom.source)]
            due = [name for name in folders if parent.force or not (classroom.release / name).exists()]
            choices = {lesson: release.tried(classroom, lesson) for lesson in lessons if lesson in due}
            for name in set(due) - set(lessons):
                release.try_other_assignment(classroom.source / name, parent.coursedir.ignore)
            for lesson in lessons:
                for name in release.withdraw_strays(classroom, lesson):
                    parent.log.warning(say("replaced/release/로 옮김: %s", "Moved to replaced/release/: %s"), name)
            for lesson, choice in choices.items():
                for note in choice.notes(lesson):
                    parent.log.warning(
                        say("학생용인지 알 수 없어 뺌: %s", "Left out, as not known to be for students: %s"), note
                    )
                given = {
                    f"{lesson}.ipynb",
                    *(path.name for path in choice.given.values() if path.parent.name == lesson),
                }
                notebooks = parent.assignments[folders[lesson]]
                notebooks[:] = [path for path in notebooks if Path(path).name in given]
                if not parent.no_database:
                    with suppress(NotInGradebook), open_ledger(classroom, lesson) as ledger:
                        follow_source(ledger.gradebook, ledger.template)
                        finish(ledger, reporting=False)
        release.copy_only(parent, choices)


class Autograde(NotebookExporter):
    """Grades a lesson as `course grade` does. nbgrader asks twice: for the submission, and for what that gave."""

    parent: Any

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> Any:
        return super().register_preprocessor(GuardedExecute if preprocessor is Execute else preprocessor, enabled)

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        if not is_lesson(resources):
            return super().from_filename(filename, resources, **options)
        lesson, folder = resources["nbgrader"]["notebook"], resources["nbgrader"]["student"]
        path = Path(filename)
        with _class_of(self.parent) as classroom:
            if path.parents[2] == classroom.submitted:
                with (
                    Runner(classroom.folder_to_run(lesson), classroom.limits, private=(classroom.root,)) as runner,
                    open_ledger(classroom, lesson) as ledger,
                ):
                    [student] = grade(ledger, Request(only=folder), runner).students
                    for standing in finish(ledger, reporting=False).standings:
                        for note in standing.notes if standing.student.id == student else []:
                            self.parent.log.warning("%s (%s): %s", standing.student, standing.status, say(*note))
                path = notebook_path(classroom.autograded / student, lesson)
        return path.read_text(encoding="utf-8"), {**resources, "output_extension": ".ipynb"}


class Feedback(HTMLExporter):
    parent: Any

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._writers: dict[str, Callable[[str, Path], str]] = {}

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        if not is_lesson(resources):
            return super().from_filename(filename, resources, **options)
        lesson, student = resources["nbgrader"]["notebook"], resources["nbgrader"]["student"]
        with _class_of(self.parent) as classroom:
            if lesson not in self._writers:
                self._writers[lesson] = _feedback_writer(classroom, lesson)
            # Release Feedback stops at a student who lacks these. Only the exchange's own secret can fetch a page.
            for name, text in {TIME: "", SECRET: secrets.token_hex(64)}.items():
                if not (path := classroom.feedback / student / lesson / name).exists():
                    files.write_whole(path, text.encode())
        return self._writers[lesson](student, Path(filename)), {**resources, "output_extension": ".html"}


def _feedback_writer(classroom: Classroom, lesson: str) -> Callable[[str, Path], str]:
    with open_ledger(classroom, lesson) as ledger:
        standings = {standing.student.id: standing for standing in finish(ledger, reporting=False).standings}
        points, comments = ledger.gradebook.points, ledger.gradebook.comments()
    directory = Directory(standing.student for standing in standings.values())

    def write(folder: str, notebook: Path) -> str:
        found = directory.with_id(folder)
        standing = standings[min(found)] if len(found) == 1 else Standing(Student(folder), Result(), None, None)
        template = ledger.template_of(standing.student.id)
        return feedback_page(standing, read_saved(notebook).cells, template, points, comments)

    return write


class Export(CsvExportPlugin):
    """`nbgrader export`, with today's late penalties. Where there is no score, nbgrader's 0 is taken out."""

    parent: Any

    def export(self, gradebook: Gradebook) -> None:
        without_a_score, encoding = set(), locale.getpreferredencoding(False)
        with _class_of(self.parent) as classroom:
            for lesson in sorted(lessons_with_grades(classroom)):
                with open_ledger(classroom, lesson) as ledger:
                    scored = {s.student.id for s in finish(ledger, reporting=False).standings if s.score is not None}
                    without_a_score |= {
                        (lesson.encode(encoding, "replace"), id.encode(encoding, "replace"))
                        for id in ledger.class_record.students.keys() - scored
                    }
        super().export(gradebook)
        path = Path(self.to or "grades.csv")
        # nbgrader quotes nothing and names no encoding, so its bytes are left alone but for those three fields.
        rows = [line.split(b",") for line in path.read_bytes().splitlines(keepends=True)]
        for row in rows:
            if len(row) > 10 and (row[0], row[3]) in without_a_score:
                row[-4:-1] = [b""] * 3
        path.write_bytes(b"".join(b",".join(row) for row in rows))
