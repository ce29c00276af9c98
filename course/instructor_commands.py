"""The commands that grade a class, and show its marks. Each imports what it needs: nbgrader takes seconds to load."""

import gc
import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from agentlib.languages import say
from autograde import CourseError, files
from autograde.grading.classroom import Classroom, class_around
from autograde.grading.screen import tell
from course import library

if TYPE_CHECKING:
    from autograde.grading.ledger import Ledger
    from autograde.grading.sheet import Settled


def grade(options: Namespace) -> int:
    from autograde.running.runner import Runner

    classroom = class_around(Path.cwd())
    lesson = classroom.lesson(options.lesson)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    jobs = cores if options.jobs is None else options.jobs
    if not 1 <= jobs <= 256:
        raise CourseError(
            say(
                f"--jobs가 {jobs}입니다. 1부터 256 사이의 수를 쓰세요.",
                f"--jobs is {jobs}. Give a number from 1 to 256.",
            )
        )
    limits = classroom.limits
    if options.seconds is not None:
        limits = replace(
            limits, check_seconds=options.seconds, cell_seconds=options.seconds + 2, sleep_seconds=options.seconds + 5
        )
    private = tuple(filter(None, [classroom.root, options.download, options.roster, library.solutions()]))
    with Runner(classroom.source / lesson, limits, jobs, options.kernels, private) as runner:
        # The worker warms up while nbgrader loads.
        with _loading():
            from autograde.grading import run, sheet, summary
            from autograde.grading.ledger import open_ledger

        with open_ledger(classroom, lesson) as ledger:
            sheet.require_writable(sheet.sheet_path(ledger))
            grading = run.grade(ledger, run.Request(options.download, options.roster, options.use, options.trust), runner)
            settled = sheet.settle(ledger)
            grading.lap("writing")
            return tell(summary.summary(ledger, grading, settled, runner), settled.problem)


def attempts(options: Namespace) -> int:
    from autograde.grading import sheet, summary
    from autograde.grading.extension import one_student
    from autograde.grading.ledger import open_ledger

    classroom = class_around(Path.cwd())
    with open_ledger(classroom, classroom.lesson(options.lesson)) as ledger:
        student = one_student(ledger, options.student).id if options.student else None
        settled = sheet.settle(ledger)
        lines = list(summary.attempt_lines(ledger, student))
        lines += (
            [
                say(
                    "* 표시가 채점한 파일입니다. 바꾸려면: course grade LESSON --use 학번=번호",
                    "* counts. To choose another: course grade LESSON --use STUDENT=NUMBER",
                )
            ]
            if lines
            else [say("받은 파일이 없습니다.", "Nothing has been received.")]
        )
        return tell([*summary.changes(ledger, settled), *lines], settled.problem)


def export(options: Namespace) -> int:
    from autograde.grading import export, sheet, summary
    from autograde.grading.ledger import open_ledger

    if options.out_of is not None and not 0 < options.out_of < 1e9:
        raise CourseError(
            say(
                f"--out-of가 {options.out_of:g}입니다. 0보다 큰 수를 쓰세요.",
                f"--out-of is {options.out_of:g}. Give a number above 0.",
            )
        )
    classroom = class_around(Path.cwd())
    with open_ledger(classroom, classroom.lesson(options.lesson)) as ledger:
        choices = export.Options(options.column, options.scale, options.out_of, options.overwrite)
        filled, lines = export.export(ledger, options.sheet, choices)
        settled = sheet.settle(ledger)
        tell(summary.changes(ledger, settled))
        files.write_whole(options.sheet, filled)
        return tell(lines, settled.problem)


def feedback(options: Namespace) -> int:
    from autograde.grading import returning, sheet, summary
    from autograde.grading.ledger import open_ledger

    classroom = class_around(Path.cwd())
    with open_ledger(classroom, classroom.lesson(options.lesson)) as ledger:
        settled = sheet.settle(ledger)
        lines = returning.write_feedback(ledger, settled.standings)
        return tell([*summary.changes(ledger, settled), *lines], settled.problem)


def due(options: Namespace) -> int:
    from autograde.grading import deadline, sheet, summary
    from autograde.grading.ledger import open_ledger

    classroom = class_around(Path.cwd())
    lesson = classroom.lesson(options.lesson)
    with open_ledger(classroom, lesson) as ledger:
        _require_writable(ledger)
        deadline.set_due(ledger, " ".join(options.when))
        settled = sheet.settle(ledger)
        said = list(deadline.due_lines(ledger)) or [say("마감이 없습니다.", "It has no due date.")]
        lines = [*summary.changes(ledger, settled), *said]
        _renew_feedback(ledger, settled)
    return tell([*lines, *_renew_reports(classroom, lesson)], settled.problem)


def extend(options: Namespace) -> int:
    from autograde.grading import extension, run, sheet, summary
    from autograde.grading.ledger import open_ledger

    classroom = class_around(Path.cwd())
    lesson = classroom.lesson(options.lesson)
    with open_ledger(classroom, lesson) as ledger:
        _require_writable(ledger)
        lines = run.take_roster(ledger, options.roster)[1] if options.roster else []
        student = extension.extend(ledger, options.student, options.until)
        settled = sheet.settle(ledger)
        lines += [*summary.changes(ledger, settled), *extension.outcome(ledger, student, settled)]
        _renew_feedback(ledger, settled)
    return tell([*lines, *_renew_reports(classroom, lesson)], settled.problem)


def _require_writable(ledger: "Ledger") -> None:
    from autograde.grading import sheet, term

    for path in (sheet.sheet_path(ledger), term.term_path(ledger.classroom)):
        sheet.require_writable(path)


def _renew_feedback(ledger: "Ledger", settled: "Settled") -> None:
    from autograde.grading import returning

    if ledger.record.runs and any(ledger.classroom.feedback.glob(f"*/{ledger.lesson}")):
        returning.write_feedback(ledger, settled.standings)


def _renew_reports(classroom: Classroom, lesson: str) -> list[str]:
    from autograde.grading import overview

    written = [only for only in (None, lesson) if overview.report_path(classroom, only).exists()]
    return [line for only in written for line in overview.write_overview(classroom, only).changes]


def term(options: Namespace) -> int:
    with _loading():
        from autograde.grading import overview
        from autograde.grading.term import read_weights

        classroom = class_around(Path.cwd())
        weights = read_weights(classroom, options.weights) if options.weights else None
        found = overview.write_overview(classroom, weights=weights)
    return tell(overview.term_lines(found), " ".join(found.problems))


def report(options: Namespace) -> int:
    with _loading():
        from autograde.grading import overview

        classroom = class_around(Path.cwd())
        asked = classroom.lesson(options.lesson) if options.lesson else None
        found = overview.write_overview(classroom, asked)
    path = overview.report_path(classroom, asked).relative_to(classroom.root).as_posix()
    written = say(f"{path} 파일을 만들었습니다. 학생 이름이 들어 있습니다.", f"Wrote {path}. It holds students' names.")
    return tell([*found.changes, written], " ".join(found.problems))


@contextmanager
def _loading() -> Iterator[None]:
    """Importing nbgrader, or reading a term, makes many objects and little garbage. Collecting only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
