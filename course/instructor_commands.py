"""The commands that instructors and authors use. Each imports what it needs: nbgrader takes seconds to load."""

import os
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from agentlib.languages import language, set_language
from autograde import CourseError
from autograde.classroom import Classroom, make_class
from autograde.lesson import find_lesson, lesson_ids
from course import library


def new_class(options: Namespace) -> int:
    solutions = options.solutions or _solutions()
    added = make_class(options.folder, solutions, options.lang or language())
    print(f"{len(added)} lesson(s) added to the class folder {options.folder}.")
    if options.sample:
        from autograde.sample import write_sample

        write_sample(options.folder / "source", find_lesson(options.folder / "source", "03"), options.folder / "sample")
        print("To practise, change into it and run: course grade 03 sample/download.zip --roster sample/canvas.csv")
    return 0


def grade(options: Namespace) -> int:
    from autograde.running.runner import Runner

    classroom = Classroom(Path.cwd())
    lesson = classroom.lesson(options.lesson)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    jobs = cores if options.jobs is None else options.jobs
    if not 1 <= jobs <= 256:
        raise CourseError(f"--jobs is {jobs}. Give a number from 1 to 256.")
    limits = classroom.limits
    if options.seconds is not None:
        limits = replace(
            limits, check_seconds=options.seconds, cell_seconds=options.seconds + 2, sleep_seconds=options.seconds + 5
        )
    private = tuple(filter(None, [classroom.root, options.download, options.roster, library.solutions()]))
    with classroom.locked(), Runner(classroom.source / lesson, limits, jobs, options.kernels, private) as runner:
        # The worker warms up while nbgrader loads.
        from autograde import grading, outcome

        result = grading.grade(classroom, lesson, options.download, options.roster, runner, jobs)
        print(outcome.summary(result, runner))
    return 0


def export(options: Namespace) -> int:
    from autograde.lms.sheets import export

    classroom = Classroom(Path.cwd())
    with classroom.locked():
        lesson = classroom.lesson(options.lesson)
        print(*export(classroom, lesson, options.sheet, options.column, options.scale, options.overwrite), sep="\n")
    return 0


def report(options: Namespace) -> int:
    from autograde.report import write_report

    classroom = Classroom(Path.cwd())
    set_language(classroom.language)
    print(write_report(classroom, options.lesson and classroom.lesson(options.lesson)))
    return 0


def student_copy(options: Namespace) -> int:
    from course.student_copy import make_student_copy

    make_student_copy(options.folder)
    print(f"{options.folder} is ready to share. Students run `python start.py` in it.")
    return 0


def build(options: Namespace) -> int:
    from autograde.build import build

    solutions = _solutions()
    lessons = [find_lesson(solutions, options.lesson)] if options.lesson else lesson_ids(solutions)
    stale = build(
        solutions, solutions.with_name("notebooks"), lessons, whole=not options.lesson, write=not options.check
    )
    if options.check and stale:
        raise CourseError(f"notebooks/ is stale ({', '.join(path.as_posix() for path in stale)}). Run: course build")
    print(f"{len(stale)} file(s) rebuilt." if stale else "notebooks/ is up to date.")
    return 0


def _solutions() -> Path:
    solutions = library.solutions()
    if solutions is None:
        raise CourseError(
            "There is no solutions folder here. Run this in a full checkout, or give `course class` one with --from."
        )
    return solutions
