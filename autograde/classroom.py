"""A class folder: a standard nbgrader course, plus grades/ and a few records in .course/."""

import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock, Timeout
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from autograde import CourseError, files
from autograde.lesson import LEFT_OUT, find_lesson, lesson_ids
from autograde.lms.roster import Student
from autograde.running.limits import Limits

CONFIG = '''"""nbgrader's settings for this class. Add your own at the end."""

from autograde.config import configure

c = get_config()  # noqa: F821
configure(c, language="{language}")

# Late work gets no points (set a due date in Formgrader, or with `nbgrader db assignment add`):
# c.LateSubmissionPlugin.penalty_method = "zero"

# The limits of `course grade`:
{limits}
'''


class Classroom:
    def __init__(self, start: Path) -> None:
        start = start.resolve()
        root = next((folder for folder in [start, *start.parents] if is_class_folder(folder)), None)
        if root is None:
            raise CourseError("This is not a class folder. Change into one, or make one with: course class DIR")
        self.root = root
        try:
            self.config: Config = PyFileConfigLoader(
                "nbgrader_config.py", str(root), log=logging.getLogger()
            ).load_config()
            self.limits = Limits(**self.config.get("Limits", {}))
        except Exception as error:
            raise CourseError(
                f"{root / 'nbgrader_config.py'} has an error ({error}). Correct it and try again."
            ) from error
        folders = self.config.CourseDirectory
        self.source, self.submitted, self.autograded = (
            root / folders.get(f"{name}_directory", name) for name in ("source", "submitted", "autograded")
        )
        self.grades, self.records = root / "grades", root / ".course"
        self.db_url = folders.get("db_url", f"sqlite:///{root / 'gradebook.db'}")
        self.course_id = folders.get("course_id", "")
        self.language = self.config.MakeEdition.get("language", "en")

    def lesson(self, name: str) -> str:
        return find_lesson(self.source, name)

    def roster(self) -> list[Student]:
        return [Student(**entry) for entry in files.read_record(self.records / "roster.json", [])]

    def remember_roster(self, students: list[Student]) -> None:
        # Moodle numbers its participants afresh for each assignment.
        kept = [asdict(replace(student, participant="")) for student in students]
        files.write_whole(self.records / "roster.json", files.as_json(kept))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system lets go of the lock when the process ends, however it ends."""
        self.records.mkdir(exist_ok=True)
        try:
            with FileLock(self.records / "lock", timeout=0):
                yield
        except Timeout:
            raise CourseError(
                "Another `course` command is at work in this class folder. Try again when it ends."
            ) from None


def is_class_folder(folder: Path) -> bool:
    return (folder / "nbgrader_config.py").is_file() and (folder / "gradebook.db").is_file()


def make_class(root: Path, solutions: Path, language: str) -> list[str]:
    """Returns the lessons added. Those that the class already has are left as the instructor has them."""
    from autograde.build import generate

    root = root.resolve()
    if not lesson_ids(solutions):
        raise CourseError(f"There are no lessons in {solutions}. Name the course's solutions folder with --from.")
    if any(character in str(root) for character in "[]*?"):
        raise CourseError(f"nbgrader cannot work in a path with [, ], * or ? in it. Choose another place than {root}.")
    config = root / "nbgrader_config.py"
    if root.exists() and any(root.iterdir()) and not (config.exists() and (root / "source").is_dir()):
        raise CourseError(f"{root} holds other files. Name a new or empty folder.")
    for name in ("source", "submitted"):
        (root / name).mkdir(parents=True, exist_ok=True)
    if config.exists():
        language = PyFileConfigLoader(config.name, str(root)).load_config().MakeEdition.get("language", language)
    else:
        limits = "\n".join(f"# c.Limits.{name} = {value}" for name, value in vars(Limits()).items())
        config.write_text(CONFIG.format(language=language, limits=limits), encoding="utf-8")
    added = [lesson for lesson in lesson_ids(solutions) if lesson not in lesson_ids(root / "release")]
    for lesson in added:
        if not (root / "source" / lesson).exists():
            with tempfile.TemporaryDirectory(dir=root) as scratch:
                shutil.copytree(solutions / lesson, Path(scratch, lesson), ignore=LEFT_OUT)
                Path(scratch, lesson).rename(root / "source" / lesson)
        generate(root, language, gradebook=True, lesson=lesson)
    return added
