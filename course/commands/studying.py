"""The commands that students use."""

import json
from pathlib import Path

from agentlib.languages import LANGUAGES, language, say, set_language
from autograde import CourseError
from course import library
from course.commands.declaring import ANY_LESSON, LESSON, Argument, command, flag
from course.student.work import Work, existing_work


@command(
    "start",
    "레슨을 작업 폴더에 복사하고 JupyterLab을 엽니다",
    "copy the lessons to a work folder, and open JupyterLab",
    Argument("folder", "기본값: work", "default: work", metavar="DIR", nargs="?", type=Path),
    Argument("--lang", "기본값: 시스템 언어", "default: the system's language", choices=LANGUAGES),
    flag("--no-open", "복사만 합니다", "only copy"),
    flag("--live", "실제 API를 씁니다. 요금이 듭니다", "use the real API, which costs money", group="model"),
    Argument(
        "--local",
        "이 컴퓨터의 Ollama나 llama.cpp 모델을 무료로 씁니다",
        "use a model that Ollama or llama.cpp serves here, for free",
        group="model",
        metavar="MODEL",
    ),
)
def start(folder: Path | None, lang: str | None, no_open: bool, live: bool, local: str | None) -> int:
    from course.student.lab import open_lab
    from course.student.progress import first_unfinished, outdated_advice, progress_of

    default = library.PROJECT / "work" if Path.cwd().is_relative_to(library.PROJECT) else Path("work")
    work = Work(folder) if folder else existing_work() or Work(default)
    set_language(work.language or lang or language())
    if lang and lang != language():
        print(
            say(
                f"이 폴더는 한국어판입니다. 답을 유지한 채 바꾸려면: course update --lang {lang}",
                f"This folder has the English edition. To switch and keep your answers: course update --lang {lang}",
            )
        )
    if local is not None:
        _require_local_model(local)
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
    if no_open:
        return 0
    if live:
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
    return open_lab(work, lesson, language(), live, local or "")


def _require_local_model(model: str) -> None:
    from agentlib.machinery.live.local import NoLocalModel, find_server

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


@command(
    "status",
    "진도와 다음 할 일을 보여 줍니다",
    "show your progress, and what to do next",
    ANY_LESSON,
    Argument("--json", dest="as_json", action="store_true"),
    flag("--strict", "모두 통과하지 않았으면 종료 코드 1로 끝납니다", "exit with 1 unless everything asked for passes"),
)
def status(lesson: str | None, as_json: bool, strict: bool) -> int:
    from course.student.history import History
    from course.student.progress import overview, progress_of
    from course.student.schedule import summary, topics_reached

    work = _work()
    progress = progress_of(work, [work.lesson(lesson)] if lesson else library.lessons())
    print(
        json.dumps({lesson: found.states for lesson, found in progress.items()}, indent=1)
        if as_json
        else overview(progress, "" if lesson else summary(topics_reached(work, History(work.root))))
    )
    return int(strict and any(found.left or found.problem for found in progress.values()))


@command(
    "update",
    "답을 그대로 두고 새 판이나 다른 언어판을 반영합니다",
    "bring in the newest edition, or the other language, keeping answers",
    Argument("--lang", choices=LANGUAGES),
)
def update(lang: str | None) -> int:
    from course.student.update import update

    work = _work()
    set_language(lang or language())
    _warn_of_open_notebooks(work)
    print(*update(work, language()), sep="\n")
    return 0


@command(
    "restore",
    "사이트나 다른 폴더의 과제를 가져옵니다",
    "bring in work from the site or another folder",
    Argument(
        "file",
        "과제 zip이나 폴더, 또는 노트북 하나",
        "a zip or a folder of work, or one notebook",
        metavar="FILE",
        type=Path,
    ),
)
def restore(file: Path) -> int:
    from course.student.restore import restore

    work = _work()
    _warn_of_open_notebooks(work)
    print(*restore(work, file), sep="\n")
    return 0


@command(
    "hand-in",
    "레슨을 처음부터 실행하고 제출할 파일을 만듭니다",
    "run a lesson from a clean start, and write the file to upload",
    LESSON,
    Argument(
        "--student",
        "학번. 한 번 입력하면 기억합니다",
        "your student number; asked for once, then remembered",
        metavar="NUMBER",
    ),
)
def hand_in(lesson: str, student: str | None) -> int:
    from course.student.hand_in import hand_in

    work = _work()
    _warn_of_open_notebooks(work)
    print(*hand_in(work, work.lesson(lesson), student).lines(), sep="\n")
    return 0


@command(
    "answer",
    "통과한 문제의 모범 답안을 보여 줍니다",
    "show the model answers to the exercises that you have passed",
    LESSON,
)
def answer(lesson: str) -> int:
    from course.student.answers import as_lines, model_answers

    work = _work()
    print(*as_lines(model_answers(work, work.lesson(lesson))), sep="\n")
    return 0


def _warn_of_open_notebooks(work: Work) -> None:
    from course.student.lab import is_open_in_jupyter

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
