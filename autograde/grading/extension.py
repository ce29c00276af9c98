"""`course extend`: one student's own deadline. It is kept in the record, since nbgrader's needs a submission."""

from collections.abc import Iterator
from datetime import UTC, datetime

from agentlib.languages import say
from autograde import CourseError
from autograde.grading.deadline import deadline_of
from autograde.grading.ledger import Ledger, require_points
from autograde.grading.sheet import Settled
from autograde.lms.dates import as_local, read_date
from autograde.lms.directory import Directory
from autograde.lms.roster import Student


def extend(ledger: Ledger, who: str, when: str) -> Student:
    """The caller settles the ledger."""
    require_points(ledger.lesson, ledger.book.points)
    until, student = _read_until(when, min(deadline_of(ledger).readings, default=None)), one_student(ledger, who)
    entry, submission = ledger.record.entry(student.id), ledger.book.submissions().get(student.id)
    entry.until, entry.is_extended_in_nbgrader = until, False
    entry.extension_seconds = submission.extension if submission else 0
    return student


def outcome(ledger: Ledger, student: Student, settled: Settled) -> Iterator[str]:
    entry, number = ledger.record.entry(student.id), ledger.lesson[:2]
    for standing in settled.standings:
        if standing.student.id == student.id and standing.is_penalty_in_doubt and standing.lateness.doubt:
            yield f"{student}: {say(*standing.lateness.doubt)}."
        elif standing.student.id == student.id and standing.late:
            yield say(f"{student} 학생은 그래도 지각입니다.", f"{student} is still late.")
    if entry.exported and student.id in settled.changes:
        yield (
            say("LMS의 점수도 바꾸려면 다시 내보내세요: ", "To change it in the LMS too: ")
            + f"course export {number} SHEET"
        )
    if entry.until:
        until = as_local(entry.until)
        yield say(
            f"{student} 학생의 레슨 {number} 기한은 {until}(이 컴퓨터의 시간)입니다. LMS가 그때까지 제출을 받는지 확인하세요.",
            f"{student} has until {until}, this computer's time, for lesson {number}. See that the LMS takes work until then.",
        )
    else:
        yield say(
            f"{student} 학생의 레슨 {number} 기한 연장을 취소했습니다.",
            f"{student} has no extension for lesson {number}.",
        )


def one_student(ledger: Ledger, who: str) -> Student:
    directory = Directory(ledger.roll.students.values())
    found = directory.with_id(who) or directory.with_name(who)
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
