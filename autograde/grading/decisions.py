"""What the instructor decides about a lesson. An extension is kept in the record, since nbgrader's needs a submission."""

from datetime import UTC, datetime

from agentlib.languages import say
from autograde import CourseError
from autograde.classroom.ledger import Ledger, require_points
from autograde.classroom.pasting import as_meant
from autograde.lms.dates import as_local, read_date
from autograde.lms.directory import Directory
from autograde.lms.roster import Student
from autograde.scores.deadline import deadline_of
from autograde.scores.standings import standings


def set_due(ledger: Ledger, when: str) -> None:
    require_points(ledger.lesson, ledger.gradebook.points)
    due = read_date(when)
    if due is None and when.lower() != "none":
        raise CourseError(
            say(
                f'{when!r}을(를) 날짜로 읽을 수 없습니다. 2026-10-02, "2026-10-02 18:00", "2026-10-02 18:00+09:00"처럼 쓰세요. 마감을 없애려면 none을 씁니다.',
                f'{when!r} cannot be read as a date. Write 2026-10-02, "2026-10-02 18:00" or "2026-10-02 18:00+09:00", or none for no due date.',
            )
        )
    ledger.record.due = due
    ledger.gradebook.set_due(due)
    ledger.follow_extensions()


def extend(ledger: Ledger, who: str, when: str) -> Student:
    require_points(ledger.lesson, ledger.gradebook.points)
    until, student = _read_until(when, min(deadline_of(ledger).readings, default=None)), one_student(ledger, who)
    entry, submission = ledger.record.entry(student.id), ledger.gradebook.submissions().get(student.id)
    entry.until, entry.is_extended_in_nbgrader = until, False
    entry.extension_seconds = submission.extension if submission else 0
    return student


def excuse(ledger: Ledger, who: str, is_excused: bool) -> Student:
    """To say that it counts is a decision too, and is not asked for again."""
    require_points(ledger.lesson, ledger.gradebook.points)
    student = one_student(ledger, who)
    ledger.record.entry(student.id).is_excused = is_excused
    return student


def accept(ledger: Ledger, names: list[str], is_accepted: bool) -> list[Student]:
    students = [one_student(ledger, who) for who in names]
    digests = {standing.student.id: standing.doubts_digest for standing in standings(ledger)}
    for student in students:
        if not digests.get(student.id):
            raise CourseError(
                say(
                    f"{student} 학생의 {ledger.short_name} 제출물에는 확인하고 넘어갈 것이 없습니다. 남은 일은 `course term`으로 보세요.",
                    f"{student} has no doubt to accept in {ledger.short_name}. `course term` lists what is open.",
                )
            )
        ledger.record.entry(student.id).accepted = digests[student.id] if is_accepted else ""
    return students


def ignore(ledger: Ledger, numbers: list[int], is_ignored: bool) -> None:
    """The file is kept, and a later roster or `--use` can still give it to a student."""
    unmatched = {attempt.number: attempt for attempt in ledger.record.attempts if not attempt.student}
    for number in numbers:
        if number not in unmatched:
            raise CourseError(
                say(
                    f"제출 {number}은(는) 주인을 찾지 못한 파일이 아닙니다. 번호는 `course attempts {ledger.short_name}` 명령으로 보세요.",
                    f"Attempt {number} is not an unmatched file. `course attempts {ledger.short_name}` lists the numbers.",
                )
            )
        unmatched[number].is_ignored = is_ignored


def one_student(ledger: Ledger, who: str) -> Student:
    directory = Directory(ledger.class_record.students.values())
    found = directory.with_id(as_meant(who)) or directory.with_name(who)
    if len(found) > 1:
        listed = directory.listed(found)
        raise CourseError(
            say(
                f"{who} 학생이 여럿입니다({listed}). 학번으로 지정하세요.",
                f"{who} could be {listed}. Give their number.",
            )
        )
    if not found:
        raise CourseError(
            say(
                f"이 수업에 {who} 학생이 없습니다. 학번을 확인하거나, --roster로 명단을 주세요.",
                f"{who} is not a student of this class. Check the number, or give a --roster that has them.",
            )
        )
    return directory.students[found.copy().pop()]


def _read_until(when: str, due: datetime | None) -> datetime | None:
    if when.lower() == "none":
        return None
    until = datetime.now(UTC).replace(microsecond=0) if when.lower() == "now" else read_date(when)
    if until is None:
        raise CourseError(
            say(
                f'--until {when!r}을(를) 날짜로 읽을 수 없습니다. 2026-10-05 또는 "2026-10-05 18:00"처럼 쓰세요. 연장을 취소하려면 none을 씁니다.',
                f'--until {when!r} cannot be read as a date. Write 2026-10-05 or "2026-10-05 18:00", or none to take an extension back.',
            )
        )
    if due and until < due:
        raise CourseError(
            say(
                f"{as_local(until)}은(는) 마감({as_local(due)})보다 이릅니다. 더 늦은 날짜를 쓰세요.",
                f"{as_local(until)} is before the due date, {as_local(due)}. Give a later date.",
            )
        )
    return until
