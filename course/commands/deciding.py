"""The commands that settle what the report asks: who is in the class, what counts for them, and which doubts stand."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from agentlib.languages import say
from autograde import CourseError
from autograde.views.screen import section, tell
from course.commands.declaring import LESSON, Argument, command, flag
from course.commands.loading import quickly

if TYPE_CHECKING:
    from autograde.classroom.ledger import Ledger

WHO = ("학번, 아이디 또는 이름", "their number, login or name")
UNDO = flag("--undo", "결정을 취소합니다", "take the decision back")


@command(
    "roster",
    "수강생을 보여 주거나 바꿉니다",
    "show who is in the class, or change it",
    Argument("file", "지금의 명단", "today's roster", "what", metavar="FILE", nargs="?", type=Path),
    Argument(
        "--add",
        "명단에 없어도 수강생으로 둡니다",
        "they are in the class, though a roster lacks them",
        "what",
        metavar="STUDENT",
        nargs="+",
    ),
    Argument("--left", "수강을 그만둔 학생", "they have left the class", "what", metavar="STUDENT", nargs="+"),
    flag("--undo", "마지막 명단이나 변경을 되돌립니다", "take back the last roster or change", "what"),
)
def roster(file: Path | None, add: list[str] | None, left: list[str] | None, undo: bool) -> int:
    def change(ledger: "Ledger") -> list[str]:
        from autograde.grading import decisions, enrolment, listings

        lines = listings.take_back(ledger) if undo else []
        lines += enrolment.take_roster(ledger, file, is_for_the_lesson=False)[1] if file else []
        lines += listings.decide(ledger, "added", [decisions.one_student(ledger, who) for who in add or []])
        lines += listings.decide(ledger, "left", [decisions.one_student(ledger, who) for who in left or []])
        return [*lines, *_who_is_in(ledger)]

    return _decide([], change)


@command(
    "excuse",
    "한 학생의 합계에서 레슨을 뺍니다",
    "take a lesson out of one student's total",
    Argument("lessons", metavar="LESSON", nargs="+"),
    Argument("student", *WHO, metavar="STUDENT"),
    flag("--undo", "면제를 취소하고 다시 합계에 넣습니다", "it counts for them again"),
    flag(
        "--no", "면제하지 않기로 정합니다. 리포트가 더 묻지 않습니다", "it counts for them, and the report stops asking"
    ),
)
def excuse(lessons: list[str], student: str, undo: bool, no: bool) -> int:
    def change(ledger: "Ledger") -> list[str]:
        from autograde.classroom.record import Exported
        from autograde.grading import decisions

        who, lesson = decisions.excuse(ledger, student, not (undo or no)), ledger.short_name
        lines = [
            say(f"{who} 학생의 합계에 {lesson}을(를) 넣습니다.", f"{lesson} counts for {who}.")
            if undo or no
            else say(f"{who} 학생의 합계에서 {lesson}을(를) 뺐습니다.", f"{who} is excused from {lesson}.")
        ]
        again = say("  LMS에도 반영하려면: ", "  To change it in the LMS too: ")
        for name, exports in {lesson: ledger.record.exports, "term": ledger.class_record.term_exports}.items():
            was_exported = any(each != Exported() for each in exports.students.values())
            lines += [f"{again}course export {name} SHEET"] if was_exported else []
        return lines

    return _decide(lessons, change)


@command(
    "accept",
    "확인이 필요한 점수를 그대로 확정합니다",
    "let a score that is in review stand",
    LESSON,
    Argument("students", *WHO, metavar="STUDENT", nargs="+"),
    UNDO,
)
def accept(lesson: str, students: list[str], undo: bool) -> int:
    def change(ledger: "Ledger") -> list[str]:
        from autograde.grading import decisions

        heading = say("다시 확인 필요", "In doubt again") if undo else say("그대로 확정", "Accepted as it is")
        return section(heading, list(map(str, decisions.accept(ledger, students, not undo))))

    return _decide([lesson], change)


@command(
    "ignore",
    "주인을 찾지 못한 파일을 누구의 것도 아니라고 정합니다",
    "say that an unmatched file is nobody's",
    LESSON,
    Argument("attempts", "제출 번호", "its number", metavar="ATTEMPT", nargs="+", type=int),
    UNDO,
)
def ignore(lesson: str, attempts: list[int], undo: bool) -> int:
    def change(ledger: "Ledger") -> list[str]:
        from autograde.grading import decisions

        decisions.ignore(ledger, attempts, not undo)
        heading = say("다시 묻습니다", "Listed again") if undo else say("보관만 합니다", "Kept, and no longer listed")
        return section(heading, [str(ledger.record.attempt(number)) for number in attempts])

    return _decide([lesson], change)


def _decide(names: list[str], change: Callable[["Ledger"], list[str]]) -> int:
    """With no `names`, it is about the whole class, whose record comes with any lesson's. Every table is then renewed."""
    with quickly():
        from autograde.classroom.folder import class_around
        from autograde.classroom.ledger import lessons_with_grades, require_points
        from autograde.notebook.lesson import lesson_among
        from autograde.transaction import finish, open_class, renew_overview
        from autograde.views.overview import report_path
        from autograde.views.score_csv import require_writable
        from autograde.views.term import lessons_of_the_term, term_path

    classroom = class_around(Path.cwd())
    known, graded = lessons_of_the_term(classroom), sorted(lessons_with_grades(classroom))
    lessons = list(dict.fromkeys(lesson_among(known, name) for name in names)) or (graded or known)[:1]
    if not lessons:
        raise CourseError(
            say(
                "이 수업에는 레슨이 없습니다. 먼저 실행하세요: course class .",
                "This class has no lesson. Run: course class .",
            )
        )
    for path in [term_path(classroom), *(classroom.grades / f"{lesson}.csv" for lesson in lessons)]:
        require_writable(path)
    lines: list[str] = []
    with open_class(classroom) as ledger_of:
        # So that no lesson is changed if a later one is refused.
        for lesson in lessons[1:]:
            with ledger_of(lesson) as ledger:
                require_points(lesson, ledger.gradebook.points)
        for lesson in lessons:
            with ledger_of(lesson) as ledger:
                lines += [line for line in change(ledger) if line not in lines]
                finish(ledger, reporting=False)
    if not graded:
        return tell(lines)
    found = renew_overview(classroom)
    for lesson in graded:
        if report_path(classroom, lesson).exists():
            renew_overview(classroom, lesson)
    return tell([*lines, *found.changes], " ".join(found.problems))


def _who_is_in(ledger: "Ledger") -> Iterator[str]:
    from autograde.scores.membership import memberships

    students, members = ledger.class_record.students, memberships(ledger.class_record)
    gone = [str(students[id]) for id, member in members.items() if member.state == "left"]
    yield from section(say("그만둔 학생", "Have left"), gone, "grades/report.html")
    asked = [str(students[id]) for id, member in members.items() if member.may_have_left]
    yield from section(say("그만둔 것 같은 학생", "May have left"), asked, "grades/report.html")
    count = sum(member.state == "enrolled" for member in members.values())
    yield say(f"수강생은 {count}명입니다.", f"The class has {count} student(s).")
