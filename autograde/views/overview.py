"""The views of more than one lesson: the term's table and the report."""

from dataclasses import dataclass, field
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError, files
from autograde.classroom.folder import Classroom
from autograde.lms.tables import as_number
from autograde.views.report import Section, lesson_page, report_page
from autograde.views.screen import section
from autograde.views.term import Term, term_path


@dataclass
class Overview:
    term: Term = field(default_factory=Term)
    sections: list[Section] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def report_path(classroom: Classroom, lesson: str | None = None) -> Path:
    return classroom.grades / (f"{lesson}-report.html" if lesson else "report.html")


def write_overview(classroom: Classroom, overview: Overview, only: str | None) -> None:
    """With `only`, just that lesson's report."""
    if not (overview.sections if only else overview.term.graded):
        raise CourseError(
            say(
                "아직 채점한 것이 없습니다. 먼저 `course grade` 명령을 실행하세요.",
                "Nothing has been graded for that yet. Run `course grade` first.",
            )
        )
    for found in overview.sections:
        files.write_whole(classroom.grades / "lessons" / f"{found.id}.html", lesson_page(found.outline).encode())
    report = report_page(overview.sections, None if only else overview.term, classroom.language)
    files.write_whole(report_path(classroom, only), report.encode("utf-8", "replace"))
    if not only:
        files.write_whole(term_path(classroom), overview.term.as_csv())


def term_lines(overview: Overview) -> list[str]:
    term = overview.term
    waiting = []
    for column in term.graded:
        states = [mark.state for mark in column.marks.values()]
        names = {"unreadable": "읽을 수 없음", "review": "확인 필요", "unmarked": "채점 전"}
        counts = [
            say(f"{ko} {states.count(state)}명", f"{states.count(state)} {state}")
            for state, ko in names.items()
            if state in states
        ]
        waiting += [f"{column.lesson}: {', '.join(counts)}"] if counts else []
    stopped = [f"{student}: {', '.join(lesson[:2] for lesson in missed)}" for student, missed in term.stopped()]
    alike = [
        f"{found.id}: {sum(len(group.students) for group in found.alike)}" + say("명", " student(s)")
        for found in overview.sections
        if found.alike
    ]
    students, lessons, out_of = len(term.students), len(term.graded), as_number(term.out_of)
    weights = ", ".join(f"{lesson[:2]}={weight:g}" for lesson, weight in sorted(term.weights.items()))
    return [
        *section(
            say("합계가 아직 바뀔 수 있는 레슨", "Lessons that may still change the totals"),
            waiting,
            "grades/report.html",
        ),
        *section(say("제출을 멈춘 학생", "Stopped handing in"), stopped, "grades/report.html"),
        *section(say("답이 같은 제출물", "The same work twice"), alike, "grades/report.html"),
        *overview.changes,
        say(
            f"학생 {students}명, 채점한 레슨 {lessons}개, 합계는 {out_of}점 만점입니다.",
            f"{students} students and {lessons} graded lesson(s). Totals are out of {out_of}.",
        ),
        *([say(f"가중치: {weights}, 나머지는 1.", f"Weights: {weights}, and the rest 1.")] if weights else []),
        say(
            "grades/term.csv와 grades/report.html을 만들었습니다. 둘 다 학생 이름이 들어 있습니다.",
            "Wrote grades/term.csv and grades/report.html. Both hold students' names.",
        ),
    ]
