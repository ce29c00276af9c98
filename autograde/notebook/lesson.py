"""Where a lesson's files are: FOLDER/<lesson>/<lesson>.ipynb, with whatever it needs beside it."""

import shutil
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError

# A lesson that writes files puts them in output/.
LEFT_OUT = shutil.ignore_patterns("__pycache__", ".*", "output")
# A lesson's families of questions. It goes out with the lesson, and has no part in grading it.
QUESTIONS = "questions.py"


def lesson_ids(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*/*.ipynb") if path.stem == path.parent.name)


def find_lesson(folder: Path, name: str) -> str:
    return lesson_among(lesson_ids(folder), name)


def lesson_among(known: list[str], name: str) -> str:
    """`name` is a lesson's id, its number, or the path to its folder or notebook."""
    stem = name if name in known else Path(name).stem
    for lesson in known:
        if lesson == stem or (stem.isdigit() and lesson.startswith(f"{stem.zfill(2)}_")):
            return lesson
    choices = ", ".join(known) or "-"
    raise CourseError(
        say(
            f"{name!r} 레슨은 없습니다. 이 중에서 고르세요: {choices}",
            f"There is no lesson {name!r}. Choose from: {choices}",
        )
    )


def short_name(lesson: str, known: list[str]) -> str:
    """Its number, if it has one that no other has. A command takes either."""
    number = lesson.partition("_")[0]
    is_shared = any(other != lesson and other.partition("_")[0] == number for other in known)
    return number if number.isdigit() and len(number) > 1 and not is_shared else lesson


def notebook_path(folder: Path, lesson: str) -> Path:
    return folder / lesson / f"{lesson}.ipynb"


def lesson_files(folder: Path) -> list[Path]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [path for path in paths if not LEFT_OUT("", list(path.relative_to(folder).parts))]


def companions(folder: Path) -> dict[str, bytes]:
    """checks.py, and the modules and data beside it."""
    paths = [path for path in sorted(folder.glob("[!.]*")) if path.suffix in (".py", ".json", ".jsonl")]
    return {path.name: path.read_bytes() for path in paths if path.is_file() and path.name != QUESTIONS}
