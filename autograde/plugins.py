"""What nbgrader loads in a class folder, so that its own commands and Formgrader use the course's one record.

An assignment that is not a lesson (source/<name>/<name>.ipynb) is left to nbgrader's usual steps.
"""

import locale
from collections import defaultdict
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
from autograde import CourseError
from autograde.classroom.folder import Classroom
from autograde.classroom.gradebook import NotInGradebook
from autograde.classroom.ledger import lessons_with_grades
from autograde.classroom.lesson_rows import follow_source
from autograde.classroom.record import Result
from autograde.grading.run import Request, grade
from autograde.lms.directory import Directory
from autograde.lms.roster import Student
from autograde.lms.tables import as_number
from autograde.notebook.lesson import lesson_ids
from autograde.running.other_assignments import GuardedExecute
from autograde.running.runner import Runner
from autograde.scores.standings import Standing
from autograde.transaction import finish, open_ledger
from autograde.upkeep import release
from autograde.views.feedback_zip import page_path, write_feedback, write_pages, zip_path


@contextmanager
def class_of(owner: Any) -> Iterator[Classroom]:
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
        with class_of(parent) as classroom:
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


def _take_lessons(converter: Any, convert: Callable[[Classroom, str, list[str]], list[str]]) -> None:
    """Has `convert` do each lesson, for the students' folders that were asked for, and return what failed.

    nbgrader's own steps delete a student's files before they start, and give a row of zeros to what they cannot read.
    """
    convert_others, folders = converter.convert_notebooks, converter.coursedir

    def convert_all() -> None:
        wanted: dict[str, list[str]] = defaultdict(list)
        failures = []
        with class_of(converter) as classroom:
            lessons = classroom.assignments()
            for folder in [folder for folder in sorted(converter.assignments) if Path(folder).name in lessons]:
                del converter.assignments[folder]
                if (student := Path(folder).parent.name) not in folders.student_id_exclude.split(","):
                    wanted[Path(folder).name].append(student)
            for lesson, students in wanted.items():
                converter.run_pre_convert_hook()
                failures += convert(classroom, lesson, students)
                converter.run_post_convert_hook()
        for failure in failures:
            converter.log.error("%s", failure)
        convert_others()
        if failures:
            raise NbGraderException(failures[0])

    converter.convert_notebooks = convert_all


# Not named Autograde: it would be given that converter's settings, and warn of each.
class Grader(NotebookExporter):
    """Grades a lesson as `course grade` does, and confines any other assignment."""

    parent: Any

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        _take_lessons(self.parent, self._grade)

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> Any:
        return super().register_preprocessor(GuardedExecute if preprocessor is Execute else preprocessor, enabled)

    def _grade(self, classroom: Classroom, lesson: str, folders: list[str]) -> list[str]:
        asked = self.parent.coursedir
        is_everyone = asked.student_id == "*" and not asked.student_id_exclude
        with (
            Runner(classroom.folder_to_run(lesson), classroom.limits, private=(classroom.root,)) as runner,
            open_ledger(classroom, lesson) as ledger,
        ):
            requests = [Request()] if is_everyone else [Request(only=folder) for folder in folders]
            students = {student for request in requests for student in grade(ledger, request, runner).students}
            settled = finish(ledger, reporting=False)
        failures = []
        for standing in (standing for standing in settled.standings if standing.student.id in students):
            who, notes = f"{standing.student} ({standing.status})", [say(*note) for note in standing.notes]
            if standing.status == "unreadable":
                failures.append(f"{who}: {'; '.join(notes)}")
                continue
            if standing.score is not None:
                self.parent.log.info("%s: %s / %s", who, as_number(standing.score), as_number(settled.max_score))
            for note in notes:
                self.parent.log.warning("%s: %s", who, note)
        return failures


class Feedback(HTMLExporter):
    parent: Any

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        _take_lessons(self.parent, self._write)

    def _write(self, classroom: Classroom, lesson: str, folders: list[str]) -> list[str]:
        with open_ledger(classroom, lesson) as ledger:
            standings = finish(ledger, reporting=False).standings
            for standing, _ in write_pages(ledger, standings_of(folders, standings)):
                self.parent.log.info("%s: %s", standing.student, page_path(ledger, standing.student.id))
            # Otherwise the zip that goes to the LMS would say something else than the pages.
            if zip_path(classroom, lesson).exists() and any(standing.status != "missing" for standing in standings):
                write_feedback(ledger, standings)
        return []


def standings_of(folders: list[str], standings: list[Standing]) -> list[Standing]:
    """A folder may be left from someone who has no work here now, and is not on the roster."""
    by_id = {standing.student.id: standing for standing in standings}
    directory = Directory(standing.student for standing in standings)
    return [
        by_id[min(ids)]
        if len(ids := directory.with_id(folder)) == 1
        else Standing(Student(folder), Result(), None, None)
        for folder in folders
    ]


class Export(CsvExportPlugin):
    """`nbgrader export`, with today's late penalties. Where there is no score, nbgrader's 0 is taken out."""

    parent: Any

    def export(self, gradebook: Gradebook) -> None:
        without_a_score, encoding = set(), locale.getpreferredencoding(False)
        with class_of(self.parent) as classroom:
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
