"""The course as it is installed: its released lessons, and the checkout that it came from, if any."""

import tomllib
from importlib.resources import files
from pathlib import Path

from agentlib.languages import LANGUAGES, Phrase, say
from autograde import CourseError
from autograde.notebook.lesson import lesson_files, lesson_ids, notebook_path
from autograde.notebook.reading import read_saved
from autograde.notebook.template import Template

PROJECT = Path(__file__).resolve().parents[1]
PACKAGES = ["agentlib", "autograde", "course"]
# Each with the number of its last lesson.
PARTS = {
    "00": Phrase("시작하기", "Getting started"),
    "09": Phrase("1부. 에이전트를 위한 파이썬", "Part 1. Python for agents"),
    "14": Phrase("2부. Claude 루프", "Part 2. The Claude loop"),
    "22": Phrase("3부. 패턴", "Part 3. Patterns"),
    "30": Phrase("4부. 나만의 에이전트", "Part 4. An agent of your own"),
}


def edition(language: str) -> Path:
    """A checkout's own, even if another copy of the course is what was installed."""
    is_checkout = (PROJECT / "start.py").is_file()
    return (PROJECT / "notebooks" if is_checkout else Path(str(files("course_notebooks")))) / language


def lessons() -> list[str]:
    return lesson_ids(edition("en"))


def editions(wanted: list[str]) -> dict[Path, bytes]:
    """The content of each released file, by its path below notebooks/."""
    return {
        code / path.relative_to(edition(code)): path.read_bytes()
        for code in LANGUAGES
        for lesson in wanted
        for path in lesson_files(edition(code) / lesson)
    }


def packaged() -> dict[str, bytes]:
    """The course's code, by its path in the project. In a checkout, that is only what an installation would hold."""
    paths = [path for package in PACKAGES for path in lesson_files(PROJECT / package)]
    if (PROJECT / "start.py").is_file():
        settings = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
        data = {
            path
            for package, patterns in settings["package-data"].items()
            for pattern in patterns
            for path in PROJECT.joinpath(*package.split(".")).glob(pattern)
        }
        paths = [path for path in paths if path in data or _is_module(path)]
    return {path.relative_to(PROJECT).as_posix(): path.read_bytes() for path in paths}


def unpackaged() -> list[str]:
    present = {path.relative_to(PROJECT).as_posix() for name in PACKAGES for path in lesson_files(PROJECT / name)}
    return sorted(present - packaged().keys() - {"agentlib/README.md"})


def _is_module(path: Path) -> bool:
    return path.suffix == ".py" and path.stem.isidentifier() and path.with_name("__init__.py").is_file()


def part_of(lesson: str) -> Phrase:
    return next((part for last, part in PARTS.items() if lesson[:2] <= last), Phrase("그 밖의 레슨", "More lessons"))


def released(lesson: str, language: str) -> Template:
    cells = {code: read_saved(notebook_path(edition(code), lesson)).cells for code in LANGUAGES}
    return Template(lesson, cells, language)


def required_solutions() -> Path:
    found = solutions()
    if found is None:
        raise CourseError(
            say(
                "여기에는 solutions 폴더가 없습니다. 전체 저장소에서 실행하거나, `course class`에 --from으로 그 폴더를 지정하세요.",
                "There is no solutions folder here. Run this in a full checkout, or give `course class` one with --from.",
            )
        )
    return found


def solutions() -> Path | None:
    places = [*(folder / "solutions" for folder in [Path.cwd(), *Path.cwd().parents]), PROJECT / "solutions"]
    return next((place for place in places if lesson_ids(place)), None)
