"""`agentlib.progress()`, `hand_in`, and the rest: the student's commands, drawn in a cell."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from IPython.display import display

from agentlib.languages import LANGUAGES, language, say
from agentlib.machinery.kernel import runs
from agentlib.machinery.kernel.practice_cells import is_practice
from agentlib.pictures.canvas import GREEN, GREY, ORANGE, show
from agentlib.pictures.cards import button, card, code_block, sentence
from autograde import CourseError, file_trouble
from autograde.notebook.cells import Cell, fingerprint
from autograde.notebook.lesson import notebook_path
from autograde.notebook.reading import read_saved
from course import library
from course.cells import practising
from course.cells.stuck import show_next_step
from course.student import answers
from course.student import hand_in as handing_in
from course.student import restore as restoring
from course.student import update as updating
from course.student.course_map import course_map, mark
from course.student.progress import Progress, is_outdated, newer_edition, overview, progress_of
from course.student.schedule import summary, topics_reached
from course.student.screen import Screen
from course.student.work import Work, existing_work

ONLY_LOOKING = re.compile(r"agentlib\.(progress|model_answers|stuck)\([^()]*\)")


class Unsaved(CourseError):
    pass


def progress() -> None:
    with plain_errors():
        work = _work_around() or existing_work()
        if work is None:
            raise _no_work_folder()
        show_map(work, progress_of(work, library.lessons()))
        if _work_around():
            require_saved(work, Path.cwd().name)


def show_map(work: Work, found: dict[str, Progress]) -> None:
    topics = topics_reached(work, practising.mended_history(work))
    show(course_map(found, lambda lesson: link_to(work.notebook(lesson)), topics), overview(found, summary(topics)))


def tell_of_a_newer_edition() -> None:
    with suppress(CourseError, OSError):
        work, lesson = _work_around(), Path.cwd().name
        if (
            work
            and lesson in library.lessons()
            and is_outdated(work, library.released(lesson, language()), work.read(lesson))
        ):
            show(card(ORANGE, newer_edition()), newer_edition())


def hand_in(student: str) -> None:
    with plain_errors():
        work, lesson = _this_lesson()
        screen = Screen(Path.cwd())
        is_saved = _save(screen, work, lesson)
        receipt = handing_in.hand_in(work, lesson, student)
        # The checks take a while, and the student may have typed meanwhile.
        if is_saved and _save(screen, work, lesson):
            require_unchanged(work, lesson, receipt.path)
        else:
            receipt.warnings.insert(0, _unconfirmed())
        show(receipt_card(receipt, work.notebook(lesson)), "\n".join(receipt.lines()))


def require_unchanged(work: Work, lesson: str, handed_in: Path) -> None:
    def written(cells: list[Cell]) -> list[str]:
        return [cell["source"] for cell in cells if cell["source"].strip()]

    if written(work.read(lesson).cells) != written(read_saved(handed_in, most_bytes=float("inf")).cells):
        raise CourseError(
            say(
                "검사하는 동안 노트북이 바뀌어서, 제출할 파일에 그 내용이 빠졌습니다. 이 셀을 다시 실행하세요.",
                "The notebook changed while it was being checked, so the file to hand in lacks that. Run this cell again.",
            )
        )


def receipt_card(receipt: handing_in.Receipt, notebook: Path) -> str:
    saved_at = f"{datetime.fromtimestamp(notebook.stat().st_mtime):%Y-%m-%d %H:%M}"
    rows = [
        f"<div>{mark(row.state)} {sentence(row.title)}{sentence(f': {row.remark}') if row.remark else ''}</div>"
        for row in receipt.rows
    ]
    name = escape(receipt.path.name)
    is_whole = not receipt.warnings and all(row.state in ("passed", "written") for row in receipt.rows)
    return card(
        GREEN if is_whole else ORANGE,
        say("제출할 파일을 만들었습니다.", "The file to hand in is ready."),
        "".join(rows),
        *(sentence(f"⚠ {warning}") for warning in receipt.warnings),
        sentence(receipt.score),
        f'<b><a download="{name}" href="{link_to(receipt.path)}">⬇ {name}</a></b>',
        sentence(
            say(
                f"이 파일을 내려받아 수업 사이트에 올려야 제출이 끝납니다. {saved_at}에 저장한 내용이 들어 있습니다.",
                f"Download it, and upload it to your class's site. It holds the notebook as saved at {saved_at}.",
            )
        ),
    )


def model_answers() -> None:
    with plain_errors():
        work, lesson = _this_lesson()
        require_saved(work, lesson)
        show_model_answers(work, lesson)


def show_model_answers(work: Work, lesson: str) -> None:
    found = answers.model_answers(work, lesson)
    parts = [
        f"<details><summary>{sentence(answer.title)}</summary>{code_block(escape(answer.text))}</details>"
        if answer.is_earned
        else f"○ {sentence(answer.title)}: {sentence(answer.text)}"
        for answer in found
    ]
    headline = say(
        "모범 답안입니다. 다르게 써도 통과했다면 맞는 답입니다.",
        "Model answers. Yours may differ and be just as right.",
    )
    show(card(GREY, headline, *parts), "\n".join(answers.as_lines(found)))


def stuck(exercise: str) -> None:
    with plain_errors():
        show_next_step(exercise, _work_around())


def practice(lesson: str) -> None:
    with plain_errors():
        practising.practice(_work_around() or existing_work(), lesson)


def warm_up(number: str, is_alone: bool) -> None:
    with plain_errors():
        practising.warm_up(_work_around() or existing_work(), number, is_alone)


def check_practice(question: str, give_up: bool, source: str, names: dict[str, Any]) -> None:
    with plain_errors():
        practising.check_practice(_work_around() or existing_work(), question, give_up, source, names)


def require_language(edition: str | None) -> None:
    if edition not in (None, *LANGUAGES):
        raise CourseError(say('언어는 "ko"나 "en"으로 쓰세요.', 'Give the language as "ko" or "en".'))


def update(edition: str | None) -> None:
    with plain_errors():
        require_language(edition)
        work, lesson = _this_lesson()
        _change_files(work, lesson, lambda: updating.update(work, edition or work.language or language()))


def restore(file: str) -> None:
    with plain_errors():
        work, lesson = _this_lesson()
        path = next((folder / file for folder in (Path.cwd(), work.root) if (folder / file).exists()), None)
        if path is None:
            raise CourseError(
                say(
                    f"`{file}` 파일이 여기 없습니다. 그 파일을 왼쪽 파일 목록에 끌어다 놓고, 이름을 그대로 적으세요.",
                    f"There is no `{file}` here. Drag it into the file list on the left, and give its name exactly.",
                )
            )
        _change_files(work, lesson, lambda: restoring.restore(work, path))


def _change_files(work: Work, lesson: str, change: Callable[[], list[str]]) -> None:
    screen = Screen(Path.cwd())
    is_saved = _save(screen, work, lesson)
    lines = change()
    if not is_saved:
        # "Up to date" would be said of a screen that nobody has seen.
        return _show(ORANGE, [f"⚠ {_unconfirmed()}", *(lines if len(lines) > 1 else [])])
    _show(GREEN, lines)
    # The first line of the advice names the backup, and the rest is for those who must reload by hand.
    by_hand = updating.reload_advice(work.root)[1:]
    done = [line for line in lines if line not in by_hand]
    if done != lines:
        done.append(
            say(
                "열려 있는 노트북에도 반영했습니다. 커널을 재시작하고 위에서부터 실행하세요.",
                "The open notebooks now show this. Restart the kernel, and run from the top.",
            )
        )
    interrupted = say(
        "⚠ 그사이에 입력한 노트북은 화면에 있는 그대로 두었습니다. 이 셀을 다시 실행하세요.",
        "⚠ A notebook that you typed in meanwhile is left as it is on the screen. Run this cell again.",
    )
    screen.reload(done=_output(GREEN, done), interrupted=_output(ORANGE, [interrupted]))


def _show(colour: str, lines: list[str]) -> None:
    display(_output(colour, lines), raw=True)


def _output(colour: str, lines: list[str]) -> dict[str, str]:
    return {"text/html": card(colour, lines[0], *map(sentence, lines[1:])), "text/plain": "\n".join(lines)}


def _save(screen: Screen, work: Work, lesson: str) -> bool:
    """Whether the lesson's file is known to hold what is on the screen. It is an error if it is known not to."""
    saved_as = screen.save()
    if saved_as is None:
        require_saved(work, lesson)
    elif not saved_as.samefile(work.notebook(lesson)):
        raise in_a_copy(saved_as.name, lesson)
    return saved_as is not None


def in_a_copy(name: str, lesson: str) -> CourseError:
    return CourseError(
        say(
            f"이 노트북은 `{name}`인데, 이 명령은 `{lesson}.ipynb`만 읽습니다. 그 이름의 파일이 있으면 다른 이름으로 바꾼 뒤, 이 노트북에 그 이름을 붙이고 다시 실행하세요.",
            f"This notebook is `{name}`, and the command reads only `{lesson}.ipynb`. Rename any file of that name, give this notebook the name, and run this again.",
        )
    )


def _unconfirmed() -> str:
    return say(
        "화면의 내용이 저장되었는지 확인하지 못해서, 마지막으로 저장된 파일을 썼습니다. 그 뒤에 고친 것이 있으면 저장하고 이 셀을 다시 실행하세요.",
        "No save of what is on the screen was seen, so this used the file as last saved. If you have changed anything since, save, and run this cell again.",
    )


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (CourseError, OSError) as error:
        text = file_trouble(error) if isinstance(error, OSError) else str(error)
        save = button(say("저장", "Save"), "docmanager:save") if isinstance(error, Unsaved) else ""
        show(card(ORANGE, f"⚠ {text}", save), f"⚠ {text}")


def _work_around() -> Work | None:
    """Not the course's own copies of a lesson: nothing is written beside those."""
    here = Path.cwd()
    own = [library.solutions(), *(library.edition(code).resolve() for code in LANGUAGES)]
    return Work(here.parent) if notebook_path(here.parent, here.name).is_file() and here.parent not in own else None


def _this_lesson() -> tuple[Work, str]:
    work = _work_around()
    if work is None:
        raise _no_work_folder()
    return work, work.lesson(Path.cwd().name)


def _no_work_folder() -> CourseError:
    return CourseError(
        say(
            "이 노트북은 작업 폴더 안에 있지 않습니다. `python start.py`로 강좌를 열고, 거기서 연 레슨에서 실행하세요.",
            "This notebook is not in a work folder. Open the course with `python start.py`, and run this in a lesson there.",
        )
    )


def require_saved(work: Work, lesson: str) -> None:
    saved = {fingerprint(cell["source"]) for cell in work.read(lesson).cells}
    ran = runs.sources_run_since(work.notebook(lesson).stat().st_mtime)
    # A cell that only looks, or practises, is no part of the lesson's work.
    ran = [source for source in ran if not (ONLY_LOOKING.fullmatch(source.strip()) or is_practice(source))]
    if any(fingerprint(source) not in saved for source in ran):
        raise Unsaved(
            say(
                f"`{lesson}.ipynb`에 저장하지 않은 변경이 있습니다. Ctrl+S(Mac은 Cmd+S)로 저장하고 이 셀을 다시 실행하세요. 사본에서 풀고 있다면 사본의 이름을 이 이름으로 바꾸세요.",
                f"There are changes that are not saved in `{lesson}.ipynb`. Press Ctrl+S (Cmd+S on a Mac), and run this cell again. If you are working in a copy, give it that name.",
            )
        )


def link_to(path: Path) -> str:
    try:
        return quote(Path(os.path.relpath(path)).as_posix())
    except ValueError:  # On another of Windows' drives.
        return path.as_uri()
