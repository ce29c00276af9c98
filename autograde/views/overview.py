"""The views of more than one lesson: the term's table and the report."""

from dataclasses import dataclass, field
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError, files
from autograde.classroom.folder import Classroom
from autograde.lms.tables import as_number
from autograde.notebook.lesson import short_name
from autograde.views.agenda import Matter, matter_lines, matters_of_people
from autograde.views.report import Section, lesson_page, report_page
from autograde.views.screen import section
from autograde.views.term import Term, term_path

MOST_MATTERS = 6


@dataclass
class Overview:
    term: Term = field(default_factory=Term)
    sections: list[Section] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    matters: dict[str, list[Matter]] = field(default_factory=dict)

    def agenda(self) -> list[Matter]:
        """The people first, and then each lesson, from the latest back."""
        latest_first = reversed(self.term.graded)
        return [
            *matters_of_people(self.term),
            *(each for column in latest_first for each in self.matters[column.lesson]),
        ]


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
    report = report_page(overview.sections, overview.term, overview.agenda(), classroom.language, is_whole=not only)
    files.write_whole(report_path(classroom, only), report.encode("utf-8", "replace"))
    if not only:
        files.write_whole(term_path(classroom), overview.term.as_csv())


def term_lines(overview: Overview) -> list[str]:
    term = overview.term
    stopped = [f"{student}: {', '.join(missed)}" for student, missed in term.stopped()]
    alike = [
        f"{found.id}: {len({student.id for group in found.alike for student in group.students})}"
        + say("명", " student(s)")
        for found in overview.sections
        if found.alike
    ]
    students, lessons, out_of = len(term.students), len(term.graded), as_number(term.out_of)
    known, left = [column.lesson for column in term.columns], sum(map(term.has_left, term.students.values()))
    gone = say(f"(그만둔 {left}명 포함)", f" ({left} of whom left)") if left else ""
    weights = ", ".join(f"{short_name(lesson, known)}={weight:g}" for lesson, weight in sorted(term.weights.items()))
    return [
        *matter_lines(overview.agenda(), MOST_MATTERS),
        *section(say("제출을 멈춘 학생", "Stopped handing in"), stopped, "grades/report.html"),
        *section(say("답이 같은 제출물", "The same work twice"), alike, "grades/report.html"),
        *overview.changes,
        say(
            f"학생 {students}명{gone}, 채점한 레슨 {lessons}개, 합계는 {out_of}점 만점입니다.",
            f"{students} students{gone} and {lessons} graded lesson(s). Totals are out of {out_of}.",
        ),
        *([say(f"가중치: {weights}, 나머지는 1.", f"Weights: {weights}, and the rest 1.")] if weights else []),
        say(
            "grades/term.csv와 grades/report.html을 만들었습니다. 둘 다 학생 이름이 들어 있습니다.",
            "Wrote grades/term.csv and grades/report.html. Both hold students' names.",
        ),
    ]
