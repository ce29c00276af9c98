"""The student's commands, for use in a cell. `course` does the work, and is loaded only when asked."""

import linecache
import pkgutil
import sys
from pathlib import Path
from typing import Any, Protocol

from agentlib.languages import say
from agentlib.machinery.kernel import runs
from agentlib.pictures.canvas import GREY, is_attended, show, shows_html
from agentlib.pictures.cards import card
from agentlib.settings import IN_BROWSER, in_check, in_nbval


class Commands(Protocol):
    def progress(self) -> None: ...

    def hand_in(self, student: str) -> None: ...

    def model_answers(self) -> None: ...

    def stuck(self, exercise: str) -> None: ...

    def practice(self, lesson: str) -> None: ...

    def warm_up(self, number: str, is_alone: bool) -> None: ...

    def check_practice(self, question: str, give_up: bool, source: str, names: dict[str, Any]) -> None: ...

    def update(self, edition: str | None) -> None: ...

    def restore(self, file: str) -> None: ...

    def tell_of_a_newer_edition(self) -> None: ...


def progress() -> None:
    """Draw the course as a map, with how far the saved notebooks have got."""
    _course().progress()


def hand_in(student: str | int = "") -> None:
    """Run this lesson, as saved, from a clean start, and write the file to upload. Only when run by itself."""
    if not str(student).strip():
        remark(
            "○ 제출하지 않았습니다. 제출하려면 따옴표 안에 학번을 쓰고, 저장한 다음, 이 셀만 실행하세요.",
            "○ Not handed in. To hand in, type your student number between the quotes, save, and run this cell by itself.",
        )
    elif _is_asked_for():
        _course().hand_in(str(student))


def model_answers() -> None:
    """Show the model answer to each exercise of this lesson that the saved notebook passes."""
    _course().model_answers()


def stuck(exercise: str = "") -> None:
    """Go on from an exercise's hints, a step further each time. With no id, list them. Only when run by itself."""
    if not in_check() and _is_asked_for():
        # A learner may leave out the quotes, and so give their own function.
        _course().stuck(str(getattr(exercise, "__name__", exercise or "")).strip())


def practice(lesson: str | int | None = None) -> None:
    """Ask the question that is most due, in the lessons reached or in the one named. Only when run by itself."""
    if not in_check() and _is_asked_for():
        _course().practice("" if lesson is None else str(lesson).strip())


def warm_up(number: int = 1) -> None:
    """Ask this lesson's first or second question on earlier lessons. Run by itself, it adds a cell to answer in."""
    if shows_html() and not in_check() and not in_nbval():
        _course().warm_up(str(number), _is_alone())


def check_practice(question: str = "", give_up: bool = False) -> None:
    """Check this cell's answer to a practice question, or with `give_up=True` show it. Only when run by itself."""
    if not in_check() and _is_asked_for():
        cell = sys._getframe(1)
        source = "".join(linecache.getlines(cell.f_code.co_filename))
        _course().check_practice(str(question), give_up is True, source, cell.f_globals)


def update(language: str | None = None) -> None:
    """Bring in the newest edition, or the other language, keeping every answer. Only when run by itself."""
    if _is_asked_for():
        _course().update(language)


def restore(file: str) -> None:
    """Bring in work that was downloaded from the course's site, keeping what is here. Only when run by itself."""
    if _is_asked_for():
        _course().restore(file)


def tell_of_a_newer_edition() -> None:
    # The site would have to fetch `course` only to say nothing.
    if is_attended() and not IN_BROWSER and Path("../.course/settings.json").is_file():
        _course().tell_of_a_newer_edition()


def _is_alone() -> bool:
    return is_attended() and not runs.was_queued()


def _is_asked_for() -> bool:
    if not _is_alone():
        say_nothing_was_done()
    return _is_alone()


def say_nothing_was_done() -> None:
    remark(
        "○ 다른 셀과 함께 실행되어서 아무것도 하지 않았습니다. 이 셀만 따로 실행하세요.",
        "○ Nothing was done, because this ran along with other cells. Run this cell by itself.",
    )


def remark(ko: str, en: str) -> None:
    show(card(GREY, say(ko, en)), say(ko, en))


def _course() -> Commands:
    """A plug-in, since a lesson imports only `agentlib`, and `agentlib` must work without `course`."""
    return pkgutil.resolve_name("course.cells:commands")()
