"""The student's commands in a cell, on the course's site. `site_jobs` does what needs a Python of its own."""

import asyncio
import json
import os
from pathlib import Path
from typing import Any

from IPython.display import display

from agentlib.languages import language, say
from agentlib.machinery.kernel.commands import remark
from agentlib.pictures.canvas import BLUE, ORANGE
from agentlib.pictures.cards import card
from agentlib.settings import BROWSER_DRIVE
from autograde import CourseError
from course import library
from course.cells import practising
from course.cells.installed import (
    in_a_copy,
    plain_errors,
    require_language,
    require_unchanged,
    show_map,
    show_model_answers,
)
from course.cells.stuck import show_next_step
from course.student.progress import progress_on_screen
from course.student.work import Work

# The event loop keeps only weak references to tasks.
_tasks: set[asyncio.Future] = set()


def progress() -> None:
    with plain_errors():
        work = Work(BROWSER_DRIVE)
        show_map(work, {lesson: progress_on_screen(work, lesson) for lesson in library.lessons()})


def hand_in(student: str) -> None:
    waiting = say(
        "⏳ 이 레슨을 처음부터 다시 실행하고 있습니다. 1분쯤 걸릴 수 있으니 페이지를 열어 두세요.",
        "⏳ Running this lesson from a clean start. It can take a minute: keep this page open.",
    )
    place = display({"text/html": card(BLUE, waiting), "text/plain": waiting}, raw=True, display_id=True)
    task = asyncio.ensure_future(_hand_in(student, place))
    _tasks.add(task)
    task.add_done_callback(_tasks.discard)


async def _hand_in(student: str, place: Any) -> None:
    from pyodide.code import run_js
    from pyodide.ffi import JsException

    try:
        work = Work(BROWSER_DRIVE)
        lesson = work.lesson(Path.cwd().name)
        jobs = await run_js("address => import(address)")(os.environ["COURSE_JOBS"])
        await _save(jobs, lesson)
        request = {"job": "hand_in", "language": language(), "lesson": lesson, "student": student}
        shown = (await jobs.runJob(json.dumps(request))).to_py()
        if "file" in shown:
            await _save(jobs, lesson)
            require_unchanged(work, lesson, work.root / shown["file"])
    except CourseError as error:
        shown = {"problem": str(error)}
    except JsException as error:
        shown = {
            "problem": say(
                f"검사를 끝내지 못했습니다({error}). 다시 실행해 보세요. 그래도 안 되면 파일 메뉴의 다운로드로 받은 노트북을 그대로 제출해도 됩니다.",
                f"The checks could not be finished ({error}). Try again. Failing that, File → Download gives a notebook that you can hand in as it is.",
            )
        }
    if "problem" in shown:
        shown = {"html": card(ORANGE, f"⚠ {shown['problem']}"), "text": f"⚠ {shown['problem']}"}
    place.update({"text/html": shown["html"], "text/plain": shown["text"]}, raw=True)


async def _save(jobs: Any, lesson: str) -> None:
    documents = (await jobs.saveEverywhere()).to_py()
    own = next((found for found in documents if found["tab"] == os.environ["COURSE_TAB"]), None)
    if not (own and own["isSaved"]):
        raise CourseError(
            say(
                "이 노트북을 저장하지 못했습니다. 파일 메뉴의 다운로드로 받은 노트북을 그대로 제출하세요.",
                "This notebook could not be saved. File → Download gives a notebook that you can hand in as it is.",
            )
        )
    if own["path"] != f"{lesson}/{lesson}.ipynb":
        raise in_a_copy(own["path"], lesson)


def model_answers() -> None:
    with plain_errors():
        work = Work(BROWSER_DRIVE)
        show_model_answers(work, work.lesson(Path.cwd().name))


def stuck(exercise: str) -> None:
    with plain_errors():
        show_next_step(exercise, Work(BROWSER_DRIVE))


def practice(lesson: str) -> None:
    with plain_errors():
        practising.practice(Work(BROWSER_DRIVE), lesson)


def warm_up(number: str, is_alone: bool) -> None:
    with plain_errors():
        practising.warm_up(Work(BROWSER_DRIVE), number, is_alone)


def check_practice(question: str, give_up: bool, source: str, names: dict[str, Any]) -> None:
    with plain_errors():
        practising.check_practice(Work(BROWSER_DRIVE), question, give_up, source, names)


def update(edition: str | None) -> None:
    from js import BroadcastChannel

    with plain_errors():
        require_language(edition)
        BroadcastChannel.new(f"update {os.environ['COURSE_TAB']}").postMessage(edition or language())


def restore(file: str) -> None:
    remark(
        "강좌 사이트에서는 첫 페이지의 ‘과제 가져오기’ 버튼을 쓰세요.",
        "On the course's site, use the front page's button “Bring work in”.",
    )


def tell_of_a_newer_edition() -> None:
    """The site brings one in by itself."""
