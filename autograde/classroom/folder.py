"""A class folder: a standard nbgrader course, plus received/, grades/ and .course/."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from agentlib.languages import LANGUAGES, say, set_language
from autograde import CourseError
from autograde.exams.exam import exam_names
from autograde.notebook.lesson import lesson_among, lesson_ids
from autograde.running.limits import Limits

USUAL_STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"


class Classroom:
    def __init__(self, root: Path, config: Config | None = None) -> None:
        self.root = root
        try:
            self.config: Config = (
                config or PyFileConfigLoader("nbgrader_config.py", str(root), log=logging.getLogger()).load_config()
            )
            self.limits = Limits(**self.config.get("Limits", {}))
            self.language: str = self.config.MakeEdition.get("language", "en")
            folders = self.config.CourseDirectory
            if self.language not in LANGUAGES:
                raise ValueError(
                    say(
                        f'언어가 "ko"나 "en"이 아니라 {self.language!r}입니다',
                        f'the language is {self.language!r}, not "ko" or "en"',
                    )
                )
            if folders.get("directory_structure", USUAL_STRUCTURE).replace("\\", "/") != USUAL_STRUCTURE:
                raise ValueError(
                    say(
                        "CourseDirectory.directory_structure는 쓸 수 없습니다",
                        "CourseDirectory.directory_structure is not supported",
                    )
                )
            self.source, self.release, self.submitted, self.autograded, self.feedback = (
                root / str(folders.get(f"{name}_directory", name))
                for name in ("source", "release", "submitted", "autograded", "feedback")
            )
        except Exception as error:
            raise self.bad_setting(error) from error
        self.grades, self.received, self.records = root / "grades", root / "received", root / ".course"
        self.exams, self.questions = root / "exams", root / "questions"
        self.db_url = folders.get("db_url", f"sqlite:///{root / 'gradebook.db'}")
        self.course_id = folders.get("course_id", "")

    @property
    def settings_text(self) -> bytes:
        path = self.root / "nbgrader_config.py"
        return path.read_bytes() if path.is_file() else b""

    def bad_setting(self, error: Exception) -> CourseError:
        return CourseError(
            say(
                f"{self.root / 'nbgrader_config.py'} 파일에 오류가 있습니다({error}). 고친 뒤 다시 실행하세요.",
                f"{self.root / 'nbgrader_config.py'} has an error ({error}). Correct it and try again.",
            )
        )

    def lesson(self, name: str) -> str:
        return lesson_among(self.assignments(), name)

    def assignments(self) -> list[str]:
        """The lessons, and then the exams."""
        lessons, exams = lesson_ids(self.source), exam_names(self.exams)
        for name in set(lessons) & set(exams):
            raise CourseError(
                say(
                    f"{name}은(는) 시험의 이름인데 {self.source}에도 있습니다. 그쪽 과제의 이름을 바꾸세요.",
                    f"{name} is an exam, and is also in {self.source}. Rename the assignment there.",
                )
            )
        return lessons + exams

    def folder_to_run(self, lesson: str) -> Path | None:
        """What a `Runner` takes. An exam has no folder that students' code may see."""
        return None if lesson in exam_names(self.exams) else self.source / lesson

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system lets go of the lock when the process ends, however it ends."""
        self.records.mkdir(exist_ok=True)
        try:
            with FileLock(self.records / "lock", timeout=0):
                yield
        except Timeout:
            raise CourseError(
                say(
                    "이 수업 폴더에서 다른 `course` 명령이 실행 중입니다. 끝난 뒤에 다시 실행하세요.",
                    "Another `course` command is at work in this class folder. Try again when it ends.",
                )
            ) from None


def find_class(start: Path) -> Classroom | None:
    for folder in [start.resolve(), *start.resolve().parents]:
        if (folder / "nbgrader_config.py").is_file() and any(
            (folder / name).exists() for name in ("gradebook.db", "submitted")
        ):
            return Classroom(folder)
    return None


def class_around(start: Path) -> Classroom:
    if classroom := find_class(start):
        set_language(classroom.language)
        return classroom
    raise CourseError(
        say(
            "여기는 수업 폴더가 아닙니다. 수업 폴더로 이동하거나 다음 명령으로 만드세요: course class DIR",
            "This is not a class folder. Change into one, or make one with: course class DIR",
        )
    )
