"""The commands that the course's authors use."""

import importlib.util
from collections import Counter
from pathlib import Path

from autograde import CourseError
from autograde.notebook.lesson import find_lesson, lesson_ids
from course import library
from course.commands.declaring import ANY_LESSON, command, flag


@command(
    "build",
    "solutions/로 notebooks/를 만듭니다",
    "make notebooks/ from solutions/",
    ANY_LESSON,
    flag("--check", "바꾸지 않고, 낡은 파일이 있으면 실패합니다", "change nothing, and fail if anything is stale"),
)
def build(lesson: str | None, check: bool) -> int:
    from autograde.authoring.build import build, tag_raw_cells

    solutions, lessons = _lessons(lesson)
    stale, left_out = build(solutions, solutions.with_name("notebooks"), lessons, whole=not lesson, write=not check)
    for name in left_out:
        print(f"Left out: {name}")
    if not check and (tagged := sum(tag_raw_cells(solutions, lesson) for lesson in lessons)):
        print(f"{tagged} raw cell(s) tagged with their exercise. Reload any master that is open.")
    if check and stale:
        raise CourseError(f"notebooks/ is stale ({', '.join(path.as_posix() for path in stale)}). Run: course build")
    print(f"{len(stale)} file(s) rebuilt." if stale else "notebooks/ is up to date.")
    return 0


@command(
    "check",
    "solutions/의 레슨을 검증합니다",
    "put the lessons in solutions/ through the gate",
    ANY_LESSON,
    flag("--audit", "대신, 만점을 받는 오답이 있는지 봅니다", "instead, see whether any wrong answer earns full marks"),
)
def check(lesson: str | None, audit: bool) -> int:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    solutions, lessons = _lessons(lesson)
    if audit and not importlib.util.find_spec("mutmut"):
        raise CourseError("The audit needs mutmut. Run: pip install -r requirements-dev.txt")
    total, failed = Counter[str](), False
    # A lesson takes over the process that it is played in.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        found = pool.map(_audit if audit else _gate, [solutions / lesson for lesson in lessons])
        for lesson, (counts, problems) in zip(lessons, found, strict=True):
            print(*(f"{lesson}: {line}" for line in problems or ["no problems"]), sep="\n", flush=True)
            total.update(counts)
            failed = failed or bool(problems)
    if total:
        from autograde.authoring.audit import visible_share

        print(", ".join(f"{name} {count}" for name, count in total.items()))
        print(f"The visible checks alone catch {visible_share(total):.1%} of the mutants that break their task.")
    return int(failed)


def _gate(folder: Path) -> tuple[Counter[str], list[str]]:
    from autograde.authoring.gate import problems

    return Counter(), problems(folder)


def _audit(folder: Path) -> tuple[Counter[str], list[str]]:
    from autograde.authoring.audit import audit

    return audit(folder)


def _lessons(lesson: str | None) -> tuple[Path, list[str]]:
    solutions = library.required_solutions()
    return solutions, [find_lesson(solutions, lesson)] if lesson else lesson_ids(solutions)
