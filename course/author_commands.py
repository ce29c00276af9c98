"""The commands that the course's authors use."""

import importlib.util
import multiprocessing
from argparse import Namespace
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from autograde import CourseError
from autograde.notebook.lesson import find_lesson, lesson_ids
from course import library


def build(options: Namespace) -> int:
    from autograde.authoring.build import build, tag_raw_cells

    solutions, lessons = _lessons(options)
    stale, left_out = build(
        solutions, solutions.with_name("notebooks"), lessons, whole=not options.lesson, write=not options.check
    )
    for name in left_out:
        print(f"Left out: {name}")
    if not options.check and (tagged := sum(tag_raw_cells(solutions, lesson) for lesson in lessons)):
        print(f"{tagged} raw cell(s) tagged with their exercise. Reload any master that is open.")
    if options.check and stale:
        raise CourseError(f"notebooks/ is stale ({', '.join(path.as_posix() for path in stale)}). Run: course build")
    print(f"{len(stale)} file(s) rebuilt." if stale else "notebooks/ is up to date.")
    return 0


def check(options: Namespace) -> int:
    solutions, lessons = _lessons(options)
    if options.audit and not importlib.util.find_spec("mutmut"):
        raise CourseError("The audit needs mutmut. Run: pip install -r requirements-dev.txt")
    total, failed = Counter[str](), False
    # A lesson takes over the process that it is played in.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        found = pool.map(_audit if options.audit else _gate, [solutions / lesson for lesson in lessons])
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


def _lessons(options: Namespace) -> tuple[Path, list[str]]:
    solutions = library.required_solutions()
    return solutions, [find_lesson(solutions, options.lesson)] if options.lesson else lesson_ids(solutions)
