"""The student's work folder: DIR/<lesson>/ for each lesson, and a few records in DIR/.course/."""

from pathlib import Path
from typing import Any

from agentlib.languages import LANGUAGES, say
from agentlib.pictures.canvas import shows_html
from autograde import CourseError, files
from autograde.notebook.lesson import find_lesson, lesson_files, lesson_ids, notebook_path
from autograde.notebook.reading import Saved, TooLarge, Unreadable, read_saved
from course import library

FORMAT = 1


class CannotRead(CourseError):
    pass


def update_command() -> str:
    return "agentlib.update()" if shows_html() else "course update"


class Work:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.records = self.root / ".course"
        self.settings = files.read_record(self.records / "settings.json", {})
        if self.settings.get("format", FORMAT) != FORMAT:
            raise CourseError(
                say(
                    f"{self.root} 폴더는 더 새로운 버전의 강좌로 만든 것입니다. 강좌를 최신 버전으로 받으세요.",
                    f"{self.root} was made by a newer version of the course. Get the newest version.",
                )
            )

    @property
    def language(self) -> str | None:
        """None for a folder with no lessons yet."""
        if self.settings.get("language") in LANGUAGES:
            return self.settings["language"]
        for lesson in lesson_ids(self.root):
            try:
                return library.released(library.lessons()[0], "en").language_of(read_saved(self.notebook(lesson)))
            except Unreadable:
                continue
        return None

    def remember(self, **settings: Any) -> None:
        self.settings |= {"format": FORMAT, **settings}
        files.write_whole(self.records / "settings.json", files.as_json(self.settings))

    def notebook(self, lesson: str) -> Path:
        return notebook_path(self.root, lesson)

    def read(self, lesson: str) -> Saved:
        """Whatever its size: one printing loop can make a student's own notebook huge."""
        try:
            return read_saved(self.notebook(lesson), most_bytes=float("inf"))
        except TooLarge as reason:
            advice = say("필요 없는 셀을 지우고 저장하세요.", "Delete the cells that you do not need, and save it.")
            raise CannotRead(f"{lesson}: {say(*reason.note)}. {advice}") from None
        except Unreadable as reason:
            advice = say(f"`{update_command()}` 명령으로 복구하세요.", f"`{update_command()}` restores it.")
            raise CannotRead(f"{lesson}: {say(*reason.note)}. {advice}") from None

    def lesson(self, name: str) -> str:
        return find_lesson(library.edition("en"), name)

    def copy_missing(self, language: str) -> int:
        """Never overwrites. Returns how many notebooks were new."""
        source, added = library.edition(language), 0
        for lesson in library.lessons():
            for path in lesson_files(source / lesson):
                target = self.root / path.relative_to(source)
                if not target.exists():
                    files.write_whole(target, path.read_bytes())
                    added += path.suffix == ".ipynb"
        return added


def existing_work() -> Work | None:
    """The folder that we are in, else ./work, else the project's."""
    here = Path.cwd()
    for folder in [here, *here.parents]:
        if (folder / ".course" / "settings.json").is_file():
            return Work(folder)
    return next((Work(folder) for folder in (here / "work", library.PROJECT / "work") if lesson_ids(folder)), None)
