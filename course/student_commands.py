"""The commands that students use. Each imports what it needs, so that `course status` starts quickly."""

import json
from argparse import Namespace
from pathlib import Path

from agentlib.languages import language, say, set_language
from autograde import CourseError
from course import library
from course.progress import first_unfinished, outdated_advice, overview, progress_of
from course.work import Work, existing_work


def start(options: Namespace) -> int:
    from course.lab import open_lab

    default = library.PROJECT / "work" if Path.cwd().is_relative_to(library.PROJECT) else Path("work")
    work = Work(options.folder) if options.folder else existing_work() or Work(default)
    set_language(work.language or options.lang or language())
    if options.lang and options.lang != language():
        print(
            say(
                f"이 폴더는 한국어판입니다. 답을 유지한 채 바꾸려면: course update --lang {options.lang}",
                f"This folder has the English edition. To switch and keep your answers: course update --lang {options.lang}",
            )
        )
    if options.local is not None:
        _require_local_model(options.local)
    added = work.copy_missing(language())
    work.remember(language=language())
    print(
        say(
            f"작업 폴더: {work.root} (새로 복사한 레슨 {added}개)",
            f"Your work is in {work.root} ({added} lessons newly copied)",
        )
    )
    progress = progress_of(work, library.lessons())
    if advice := outdated_advice(progress):
        print(advice)
    lesson = first_unfinished(progress) or library.lessons()[-1]
    print(say("다음: ", "Next: ") + lesson, flush=True)
    if options.no_open:
        return 0
    if options.live:
        print(
            say(
                "라이브 모드입니다. agentlib.client()가 실제 API를 쓰며 요금이 듭니다.",
                "Live mode: agentlib.client() uses the real API, which costs money.",
            )
        )
    print(
        say(
            "JupyterLab을 엽니다. 이 창은 열어 두고, 끝낼 때 Ctrl-C를 두 번 누르세요.",
            "Opening JupyterLab. Keep this window open, and press Ctrl-C twice to finish.",
        ),
        flush=True,
    )
    return open_lab(work, lesson, language(), options.live, options.local or "")


def _require_local_model(model: str) -> None:
    from agentlib.live.local import NoLocalModel, find_server

    if not model.strip():
        raise CourseError(
            say("모델 이름을 적어 주세요. 예: --local qwen3:8b", "Name the model, as in --local qwen3:8b.")
        )
    try:
        address = find_server(model)
    except NoLocalModel as problem:
        raise CourseError(str(problem)) from None
    print(
        say(
            f"agentlib.client()에는 {address}의 {model} 모델이 답합니다. Claude가 아니며 비용은 없습니다.",
            f"agentlib.client() talks to {model} at {address}. It is not Claude, and costs nothing.",
        )
    )


def status(options: Namespace) -> int:
    work = _work()
    progress = progress_of(work, [work.lesson(options.lesson)] if options.lesson else library.lessons())
    print(
        json.dumps({lesson: found.states for lesson, found in progress.items()}, indent=1)
        if options.json
        else overview(progress)
    )
    return int(options.strict and any(found.left or found.problem for found in progress.values()))


def update(options: Namespace) -> int:
    from course.update import update

    work = _work()
    set_language(options.lang or language())
    _warn_of_open_notebooks(work)
    print(*update(work, language()), sep="\n")
    return 0


def restore(options: Namespace) -> int:
    from course.restore import restore

    work = _work()
    _warn_of_open_notebooks(work)
    print(*restore(work, options.file), sep="\n")
    return 0


def hand_in(options: Namespace) -> int:
    from course.hand_in import hand_in

    work = _work()
    _warn_of_open_notebooks(work)
    print(*hand_in(work, work.lesson(options.lesson), options.student).lines(), sep="\n")
    return 0


def answer(options: Namespace) -> int:
    from course.answers import as_lines, model_answers

    work = _work()
    print(*as_lines(model_answers(work, work.lesson(options.lesson))), sep="\n")
    return 0


def _warn_of_open_notebooks(work: Work) -> None:
    from course.lab import is_open_in_jupyter

    if is_open_in_jupyter(work):
        print(
            say(
                "! Jupyter가 열려 있는데, 터미널에서는 저장된 파일만 보입니다. 저장하지 않은 내용이 있으면 저장하고 다시 실행하세요.",
                "! Jupyter is open, and a terminal sees only the saved files. If anything there is unsaved, save it, and run this again.",
            )
        )


def _work() -> Work:
    work = existing_work()
    if work is None:
        raise CourseError(
            say(
                "작업 폴더를 찾지 못했습니다. 그 폴더로 이동하거나, 먼저 `python start.py`(또는 `course start`)를 실행하세요.",
                "There is no work folder here. Change into yours, or run `python start.py` (or `course start`) first.",
            )
        )
    set_language(work.language or language())
    return work
