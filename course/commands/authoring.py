"""The commands that the course's authors use."""

import functools
import importlib.util
from collections import Counter
from pathlib import Path

from agentlib.languages import language, say
from autograde import CourseError
from autograde.notebook.lesson import find_lesson, lesson_ids
from course import library
from course.commands.declaring import ANY_LESSON, Argument, command, flag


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
    "solutions/의 레슨을, 수업 폴더에서는 source/의 레슨을 검증합니다",
    "put the lessons in solutions/, or a class folder's source/, through the gate",
    ANY_LESSON,
    flag("--audit", "대신, 만점을 받는 오답이 있는지 봅니다", "instead, see whether any wrong answer earns full marks"),
)
def check(lesson: str | None, audit: bool) -> int:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    from autograde.classroom.folder import class_around, find_class

    classroom = find_class(Path.cwd())
    # Formgrader leaves a gradebook in a checkout too.
    classroom = class_around(Path.cwd()) if classroom and classroom.source != library.solutions() else None
    solutions, lessons = _lessons(lesson, classroom.source if classroom else None)
    job = functools.partial(_problems, audit=audit, class_root=classroom.root if classroom else None)
    if audit and not importlib.util.find_spec("mutmut"):
        raise CourseError("The audit needs mutmut. Run: pip install -r requirements-dev.txt")
    total, failed = Counter[str](), False
    # A lesson takes over the process that it is played in.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        found = pool.map(job, [solutions / lesson for lesson in lessons])
        for lesson, (counts, problems) in zip(lessons, found, strict=True):
            print(
                *(
                    f"{lesson}: {line}"
                    for line in problems or [say("문제없음", "no problems") if classroom else "no problems"]
                ),
                sep="\n",
                flush=True,
            )
            total.update(counts)
            failed = failed or bool(problems)
    if total:
        from autograde.authoring.audit import visible_share

        print(", ".join(f"{name} {count}" for name, count in total.items()))
        print(f"The visible checks alone catch {visible_share(total):.1%} of the mutants that break their task.")
    return int(failed)


@command(
    "questions",
    "연습과 시험에 쓰는 문제 유형을 검증하거나 보여 줍니다",
    "put families of questions through the gate, or show some",
    Argument("place", "레슨, 또는 직접 만든 유형의 파일", "a lesson, or a file of your own", metavar="LESSON|FILE"),
    Argument(
        "--show", "대신, 유형마다 N문제를 보여 줍니다", "instead, print N questions of each", metavar="N", type=int
    ),
    flag("--answers", "정답과 해설도 보여 줍니다", "with their answers and explanations"),
)
def questions(place: str, show: int | None, answers: bool) -> int:
    from autograde.authoring.family_gate import family_problems
    from autograde.questions.families import families_in, families_of

    if show is not None and show < 1:
        raise CourseError(say(f"--show가 {show}입니다. 1 이상의 수를 쓰세요.", f"--show is {show}. Give 1 or more."))
    if answers and not show:
        raise CourseError(say("--answers는 --show N과 함께 쓰세요.", "--answers needs --show N."))
    lessons = library.solutions() or library.edition("en")
    is_file = place.endswith(".py")
    found = families_in(Path(place), lessons) if is_file else families_of(lessons, find_lesson(lessons, place))
    if not found:
        raise CourseError(
            say(
                f"{place}에는 문제 유형이 없습니다. docs/questions.md를 보세요.",
                f"{place} has no family. See docs/questions.md.",
            )
        )
    failed = False
    for family in found:
        for seed in range(show or 0):
            question = family.draw(seed)
            cells = [question.given, question.starter, question.answer if answers else ""]
            print(f"## {family.name} {seed}", question.statement(language()), sep="\n\n")
            print(*(f"```python\n{cell}\n```" for cell in cells if cell), sep="\n")
            print(f"{say(*question.explanation)}\n" if answers else "")
        if not show:
            problems = family_problems(family, lessons)
            print(*problems or [f"{family.name}: no problems"], sep="\n", flush=True)
            failed = failed or bool(problems)
    return int(failed)


def _problems(folder: Path, audit: bool, class_root: Path | None) -> tuple[Counter[str], list[str]]:
    try:
        if audit:
            from autograde.authoring.audit import audit as audited

            return audited(folder)
        if class_root:
            from autograde.upkeep.class_gate import class_problems

            return Counter(), class_problems(class_root, folder.name)
        from autograde.authoring.gate import problems

        return Counter(), problems(folder)
    except CourseError as error:
        return Counter(), [str(error)]


def _lessons(lesson: str | None, source: Path | None = None) -> tuple[Path, list[str]]:
    solutions = source or library.required_solutions()
    return solutions, [find_lesson(solutions, lesson)] if lesson else lesson_ids(solutions)
