"""The commands that grade a class, and show its marks."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from agentlib.languages import say
from autograde import CourseError
from autograde.views.screen import tell
from course import library
from course.commands.declaring import ANY_LESSON, LESSON, Argument, command, flag
from course.commands.loading import quickly

if TYPE_CHECKING:
    from autograde.classroom.folder import Classroom
    from autograde.classroom.ledger import Ledger


@command(
    "grade",
    "수업 폴더에서: 내려받은 제출물이나 submitted/를 채점합니다",
    "in a class folder: grade a download, or what is in submitted/",
    LESSON,
    Argument("download", "zip이나 폴더", "a zip or a folder", metavar="DOWNLOAD", nargs="?", type=Path),
    Argument(
        "--roster",
        "명단(CSV나 .xlsx). 다음에도 기억합니다",
        "CSV or .xlsx; remembered for next time",
        metavar="FILE",
        type=Path,
    ),
    Argument(
        "--jobs", "동시에 채점할 노트북 수. 기본값: 코어 수", "notebooks at a time; default: one per core", type=int
    ),
    Argument(
        "--seconds", "검사 하나의 프로세서 시간(초). 기본값: 3", "processor time for one check; default: 3", type=float
    ),
    flag(
        "--kernels",
        "윈도우에서처럼 노트북마다 파이썬을 새로 띄웁니다. 느리고, 운영체제 대신 파이썬이 격리합니다",
        "a fresh Python for each notebook, as on Windows: slower, and confined by Python, not by the system",
    ),
    Argument(
        "--use",
        "그 학생의 N번 제출을 채점합니다. none이나 auto도 됩니다",
        "count attempt N for a student; or none, or auto",
        metavar="STUDENT=N",
        action="append",
        default=[],
    ),
    Argument(
        "--trust",
        "그 학생의 지금 파일을 격리 없이 실행합니다",
        "run that student's present file unconfined",
        metavar="STUDENT",
        action="append",
        default=[],
    ),
)
def grade(
    lesson: str,
    download: Path | None,
    roster: Path | None,
    jobs: int | None,
    seconds: float | None,
    kernels: bool,
    use: list[str],
    trust: list[str],
) -> int:
    from autograde.running.runner import Runner

    classroom = _this_class()
    lesson, limits = classroom.lesson(lesson), classroom.limits
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    jobs = cores if jobs is None else jobs
    if not 1 <= jobs <= 256:
        raise CourseError(
            say(
                f"--jobs가 {jobs}입니다. 1부터 256 사이의 수를 쓰세요.",
                f"--jobs is {jobs}. Give a number from 1 to 256.",
            )
        )
    if seconds is not None:
        limits = replace(limits, check_seconds=seconds, cell_seconds=seconds + 2, sleep_seconds=seconds + 5)
    private = tuple(filter(None, [classroom.root, download, roster, library.solutions()]))
    with Runner(classroom.folder_to_run(lesson), limits, jobs, kernels, private) as runner:
        # The worker warms up while nbgrader loads.
        with quickly():
            from autograde.grading import run
            from autograde.transaction import finish, open_ledger
            from autograde.views import score_csv, summary

        with open_ledger(classroom, lesson) as ledger:
            score_csv.require_writable(score_csv.scores_path(ledger))
            grading = run.grade(ledger, run.Request(download, roster, use, trust), runner)
            settled = finish(ledger)
            grading.lap("writing")
            return tell(summary.summary(ledger, grading, settled, runner), settled.problem)


@command(
    "attempts",
    "받은 파일 전부와 그중 채점한 것을 보여 줍니다",
    "list every file received, and which ones count",
    LESSON,
    Argument("student", metavar="STUDENT", nargs="?"),
)
def attempts(lesson: str, student: str | None) -> int:
    from autograde.grading.decisions import one_student
    from autograde.transaction import finish
    from autograde.views import summary

    with _open(lesson) as ledger:
        student = one_student(ledger, student).id if student else None
        settled = finish(ledger)
        lines = list(summary.attempt_lines(ledger, student))
        advice = say(
            "* 표시가 채점한 파일입니다. 바꾸려면: course grade LESSON --use 학번=번호",
            "* counts. To choose another: course grade LESSON --use STUDENT=NUMBER",
        )
        lines.append(advice if lines else say("받은 파일이 없습니다.", "Nothing has been received."))
        return tell([*summary.changes(ledger, settled), *lines], settled.problem)


@command(
    "export",
    "LMS에서 내려받은 성적표를 채웁니다",
    "fill in the grade sheet that an LMS gave out",
    Argument("lesson", "레슨, 또는 학기 합계라면 term", "a lesson, or term for the term's total", metavar="LESSON"),
    Argument("sheet", metavar="SHEET", type=Path),
    Argument(
        "--column",
        "채울 열 제목의 일부. 다음에도 기억합니다",
        "part of the heading of the column to fill; remembered for next time",
    ),
    flag(
        "--scale",
        "그 열의 만점에 맞게 환산합니다. 다음에도 기억합니다",
        "convert scores to the column's own maximum; remembered",
    ),
    Argument(
        "--out-of",
        "이 만점에 맞게 환산합니다. 다음에도 기억합니다",
        "convert scores to this maximum; remembered",
        metavar="N",
        type=float,
    ),
    flag("--overwrite", "성적표에 이미 있는 점수도 바꿉니다", "replace marks that are already in the sheet"),
)
def export(lesson: str, sheet: Path, column: str | None, scale: bool, out_of: float | None, overwrite: bool) -> int:
    from autograde.transaction import fill_sheet, fill_term_sheet
    from autograde.views import summary
    from autograde.views.export import Options

    if out_of is not None and not 0 < out_of < 1e9:
        raise CourseError(
            say(
                f"--out-of가 {out_of:g}입니다. 0보다 큰 수를 쓰세요.", f"--out-of is {out_of:g}. Give a number above 0."
            )
        )
    options = Options(column, scale, out_of, overwrite)
    if lesson == "term":
        found, lines = fill_term_sheet(_this_class(), sheet, options)
        return tell([*found.changes, *lines], " ".join(found.problems))
    with _open(lesson) as ledger:
        settled, lines = fill_sheet(ledger, sheet, options)
        return tell([*summary.changes(ledger, settled), *lines], settled.problem)


@command(
    "feedback",
    "학생별 피드백을 LMS에 올릴 zip 하나로 만듭니다",
    "write each student's feedback, as one zip for the LMS",
    LESSON,
)
def feedback(lesson: str) -> int:
    from autograde.transaction import finish
    from autograde.views import feedback_zip, summary

    with _open(lesson) as ledger:
        settled = finish(ledger)
        lines = feedback_zip.write_feedback(ledger, settled.standings)
        return tell([*summary.changes(ledger, settled), *lines], settled.problem)


@command(
    "due",
    "레슨의 마감을 정합니다",
    "set a lesson's due date",
    LESSON,
    Argument(
        "when",
        "2026-10-02, 2026-10-02 18:00 또는 none. +09:00처럼 시간대를 붙이지 않으면 이 컴퓨터의 시간입니다",
        "2026-10-02, 2026-10-02 18:00, or none; in this computer's time, unless it ends in a zone such as +09:00",
        metavar="WHEN",
        nargs="+",
    ),
)
def due(lesson: str, when: list[str]) -> int:
    from autograde.grading.decisions import set_due
    from autograde.transaction import finish_with_feedback, renew_reports
    from autograde.views import dates, summary

    with _open(lesson) as ledger:
        set_due(ledger, " ".join(when))
        settled = finish_with_feedback(ledger)
        said = list(dates.due_lines(ledger)) or [say("마감이 없습니다.", "It has no due date.")]
        lines = [*summary.changes(ledger, settled), *said]
    return tell([*lines, *renew_reports(ledger)], settled.problem)


@command(
    "extend",
    "한 학생의 기한을 연장합니다",
    "give one student a later deadline",
    LESSON,
    Argument("student", "학번, 아이디 또는 이름", "their number, login or name", metavar="STUDENT"),
    Argument(
        "--until",
        '2026-10-05, "2026-10-05 18:00", now 또는 none',
        '2026-10-05, "2026-10-05 18:00", now, or none',
        metavar="WHEN",
        required=True,
    ),
    Argument(
        "--roster",
        "그 학생이 든 명단을 아직 주지 않았을 때",
        "if the class has no roster with them yet",
        metavar="FILE",
        type=Path,
    ),
)
def extend(lesson: str, student: str, until: str, roster: Path | None) -> int:
    from autograde.grading import decisions, enrolment
    from autograde.transaction import finish_with_feedback, renew_reports
    from autograde.views import dates, summary

    with _open(lesson) as ledger:
        lines = enrolment.take_roster(ledger, roster)[1] if roster else []
        extended = decisions.extend(ledger, student, until)
        settled = finish_with_feedback(ledger)
        lines += [*summary.changes(ledger, settled), *dates.extension_lines(ledger, extended, settled)]
    return tell([*lines, *renew_reports(ledger)], settled.problem)


@command(
    "term",
    "학생별·레슨별 성적표와 리포트를 만듭니다",
    "write the table of students by lessons, and the report",
    Argument(
        "--weights",
        "나머지 레슨은 1. none을 줄 때까지 기억합니다",
        "the others weigh 1; remembered until none is given",
        metavar="LESSON=N",
        nargs="+",
    ),
)
def term(weights: list[str] | None) -> int:
    with quickly():
        from autograde.transaction import renew_overview
        from autograde.views.overview import term_lines
        from autograde.views.term import read_weights

        classroom = _this_class()
        found = renew_overview(classroom, weights=read_weights(classroom, weights) if weights else None)
    return tell(term_lines(found), " ".join(found.problems))


@command(
    "report",
    "이번 주에 결정할 일, 학기 현황, 다시 가르칠 것을 한 페이지로 만듭니다",
    "write a page on what to decide this week, the term, and what to teach again",
    ANY_LESSON,
)
def report(lesson: str | None) -> int:
    with quickly():
        from autograde.transaction import renew_overview
        from autograde.views.overview import report_path

        classroom = _this_class()
        asked = classroom.lesson(lesson) if lesson else None
        found = renew_overview(classroom, asked)
    path = report_path(classroom, asked).relative_to(classroom.root).as_posix()
    written = say(f"{path} 파일을 만들었습니다. 학생 이름이 들어 있습니다.", f"Wrote {path}. It holds students' names.")
    return tell([*found.changes, written], " ".join(found.problems))


def _this_class() -> "Classroom":
    from autograde.classroom.folder import class_around

    return class_around(Path.cwd())


@contextmanager
def _open(lesson: str) -> Iterator["Ledger"]:
    from autograde.transaction import open_ledger

    classroom = _this_class()
    with open_ledger(classroom, classroom.lesson(lesson)) as ledger:
        yield ledger
