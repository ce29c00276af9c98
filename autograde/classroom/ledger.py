"""One lesson of a class, open: its record, its part of the gradebook, and the files that will change with them."""

import functools
import hashlib
import re
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError
from autograde.authoring.pipeline import graded_template
from autograde.classroom.folder import Classroom
from autograde.classroom.gradebook import CLASS, LessonGradebook, graded_lessons, open_gradebook
from autograde.classroom.record import FORMAT, Attempt, ClassRecord, LessonRecord
from autograde.classroom.staging import Staging
from autograde.lms.archives import Item
from autograde.notebook.cells import fingerprint
from autograde.notebook.lesson import companions, lesson_ids, notebook_path, short_name
from autograde.notebook.reading import Unreadable, read_saved
from autograde.notebook.recognising import OtherLesson, Recogniser
from autograde.notebook.repair import Layout, is_blank, lay_out, rebuild, written_in
from autograde.notebook.template import Template

MOST_LAYOUTS_KEPT, MOST_BYTES_KEPT = 300, 200_000


class Ledger:
    def __init__(self, classroom: Classroom, lesson: str, gradebook: LessonGradebook) -> None:
        self.classroom, self.lesson, self.gradebook = classroom, lesson, gradebook
        class_record, record = gradebook.load(CLASS, ClassRecord), gradebook.load(lesson, LessonRecord)
        self.is_new_class, self.is_new_lesson, self.is_half_published = class_record is None, record is None, False
        self.class_record, self.record = class_record or ClassRecord(), record or LessonRecord()
        if self.class_record.format != FORMAT:
            raise CourseError(
                say(
                    f"{classroom.root} 폴더는 더 새로운 버전의 강좌로 쓰던 것입니다. 최신 버전을 받으세요.",
                    f"{classroom.root} was last used with a newer version of the course. Get the newest version.",
                )
            )
        self._layouts: dict[int, Layout] = {}
        self.staging = Staging(classroom.root, classroom.records / "staging", self.class_record.staged)
        self.record.first_cells = self.record.first_cells or self._released_cells()
        # nbgrader's own commands add students too.
        self.newcomers = [student for student in gradebook.students() if student.id not in self.class_record.students]
        for student in self.newcomers:
            student.enrolled = not self.class_record.has_roster
            self.class_record.students[student.id] = student

    def _released_cells(self) -> list[str]:
        with suppress(Unreadable):
            return [cell["id"] for cell in read_saved(notebook_path(self.classroom.release, self.lesson)).cells]
        return list(graded_template(self.classroom.source, self.lesson, self.classroom.config).by_id)

    @functools.cached_property
    def template(self) -> Template:
        template = graded_template(self.classroom.source, self.lesson, self.classroom.config)
        template.added = template.by_id.keys() - set(self.record.first_cells)
        return template

    @functools.cached_property
    def short_name(self) -> str:
        return short_name(self.lesson, lesson_ids(self.classroom.source))

    @functools.cached_property
    def recogniser(self) -> Recogniser:
        return Recogniser(self.classroom.source, self.template)

    @functools.cached_property
    def edition(self) -> str:
        """Changes with anything in the lesson that could change a score."""
        if not notebook_path(self.classroom.source, self.lesson).is_file():
            return self.record.edition_of[1]
        folder, config = self.classroom.source / self.lesson, self.classroom.config
        checks = b"".join(companions(folder).values()).decode("utf-8", "replace").replace("\r\n", "\n")
        master = notebook_path(self.classroom.source, self.lesson).read_bytes()
        made_from = hashlib.sha256(master + ascii([checks, self.classroom.settings_text]).encode()).hexdigest()
        if made_from != self.record.edition_of[0] or "IncludeHeaderFooter" in config:
            code = [cell["source"] for cell in self.template.editions["en"] if cell["cell_type"] == "code"]
            self.record.edition_of = made_from, fingerprint(ascii([code, self.template.points, checks]))
        return self.record.edition_of[1]

    def follow_extensions(self) -> None:
        """An extension that was changed through nbgrader since `course extend` is the later word."""
        if due := self.gradebook.due:
            for student, seconds in self.gradebook.extensions().items():
                entry = self.record.entry(student)
                if seconds != entry.extension_seconds or entry.is_extended_in_nbgrader:
                    entry.until = due + timedelta(seconds=seconds) if seconds else None
                    entry.extension_seconds, entry.is_extended_in_nbgrader = seconds, True

    def commit(self) -> None:
        self.gradebook.name_students(list(self.class_record.students.values()))
        is_staged = self.staging.has_moves
        self.class_record.staged = self.staging.seal() if is_staged else self.class_record.staged
        self.gradebook.save(CLASS, self.class_record)
        self.gradebook.save(self.lesson, self.record)
        self.is_half_published = True
        self.gradebook.commit()
        if is_staged:
            self.staging.publish()
        self.is_half_published = False

    def path_of(self, attempt: Attempt) -> Path:
        path = self.staging.path_of(self.classroom.received / self.lesson / attempt.file)
        if not path.is_file():
            raise CourseError(
                say(
                    f"{path} 파일이 없어졌습니다. 사본에서 복구하거나 {attempt.source} 파일을 다시 채점하세요.",
                    f"{path} is gone. Restore it from a copy, or grade {attempt.source} again.",
                )
            )
        return path

    def keep(self, item: Item, digest: str) -> str:
        """Puts a file's bytes in received/, and returns its name there."""
        suffix = re.search(r"\.(ipynb|pdf|html|py|zip|txt)$", item.name.lower())
        target = self.classroom.received / self.lesson / (digest[:16] + (suffix[0] if suffix else ""))
        if not self.staging.path_of(target).exists():
            self.staging.copy(item.path, target) if item.path else self.staging.write(target, b"")
        return target.name

    def receive(self, source: str, item: Item, digest: str) -> Attempt:
        record, today = self.record, datetime.now().astimezone().isoformat(" ", "seconds")
        attempt = Attempt(
            len(record.attempts) + 1, source, item.name, digest, self.keep(item, digest), today, record.runs
        )
        attempt.problem = item.problem
        record.attempts.append(attempt)
        if not attempt.problem:
            self._look_inside(attempt)
        return attempt

    def layout_of(self, attempt: Attempt) -> Layout:
        """Raises Unreadable. One that has just been received is not read a second time."""
        kept = self._layouts.pop(attempt.number, None)
        return kept or lay_out(self.recogniser.confirmed(read_saved(self.path_of(attempt))), self.template)

    def _look_inside(self, attempt: Attempt) -> None:
        try:
            saved = read_saved(self.path_of(attempt))
            attempt.number_inside = "".join(filter(str.isprintable, str(saved.course.get("student") or "")[:64]))
            layout = lay_out(self.recogniser.confirmed(saved), self.template)
        except Unreadable as reason:
            attempt.problem = reason.note
            attempt.other_lesson = reason.lesson if isinstance(reason, OtherLesson) else ""
            return
        if len(self._layouts) < MOST_LAYOUTS_KEPT and self.path_of(attempt).stat().st_size < MOST_BYTES_KEPT:
            self._layouts[attempt.number] = layout
        found, template = layout.found, self.template
        attempt.answers = sum(id in found and not is_blank(found[id], id, template) for id in template.tests)
        written = written_in(rebuild(layout, template), template, layout.language)
        attempt.content = fingerprint(ascii([cell["source"] for cell in written]))


def require_points(lesson: str, points: dict[str, float]) -> None:
    if not points:
        raise CourseError(
            say(
                f"{lesson}에는 채점할 문제가 없습니다. 다른 레슨을 고르세요.",
                f"{lesson} has no graded exercises. Choose another lesson.",
            )
        )


def digest_of(item: Item) -> str:
    if item.path is None:
        return hashlib.sha256().hexdigest()
    with item.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def lessons_with_grades(classroom: Classroom) -> set[str]:
    """A lesson that has been graded counts, even after it is taken out of source/."""
    # Format 1 has no record in the gradebook, and a lesson with only unreadable files has no submission there.
    shown = {
        lesson
        for lesson in lesson_ids(classroom.source)
        if (classroom.grades / f"{lesson}.csv").exists() or any(classroom.autograded.glob(f"*/{lesson}"))
    }
    with open_gradebook(classroom) as gradebook:
        return shown | graded_lessons(gradebook)
