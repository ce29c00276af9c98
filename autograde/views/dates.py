"""What is said on the screen of a due date or an extension."""

from collections.abc import Iterator

from agentlib.languages import say
from autograde.classroom.ledger import Ledger
from autograde.classroom.record import Exported
from autograde.lms.dates import as_local
from autograde.lms.roster import Student
from autograde.scores.deadline import deadline_of
from autograde.scores.settling import Settled


def due_lines(ledger: Ledger) -> Iterator[str]:
    """Every zone that had to be assumed is said."""
    deadline, number = deadline_of(ledger), ledger.short_name
    times = [as_local(due) for due in deadline.readings]
    if len(times) == 1:
        zone = f"UTC{deadline.readings[0].astimezone():%z}"
        yield say(
            f"마감은 이 컴퓨터의 시간({zone})으로 {times[0]}입니다.",
            f"It is due at {times[0]}, by this computer's clock ({zone}).",
        )
    elif times:
        yield say(
            f"nbgrader로 정한 마감에는 시간대가 없어, 이 컴퓨터의 시간으로 {times[0]}인지 {times[1]}인지 알 수 없습니다. 정해 주세요: course due {number} WHEN",
            f"The due date was set through nbgrader, which keeps no zone: here it may be {times[0]} or {times[1]}. Say which: course due {number} WHEN",
        )
    by_time = [item for item in ledger.record.attempts if not item.time and item.told.meaning.is_late is None]
    for attempt in [item for item in by_time if times and deadline.times_of(item)][:1]:
        system, zone = attempt.told.system, f"UTC{deadline.times_of(attempt)[0]:%z}"
        yield say(
            f"{system}의 제출 시각에는 시간대가 없어 {zone}(으)로 읽었습니다. 다르면 course due에 {system}의 시간대로 마감을 적으세요.",
            f"{system}'s times have no zone, and were read as {zone}. If it has another, give `course due` the date in that zone.",
        )


def extension_lines(ledger: Ledger, student: Student, settled: Settled) -> Iterator[str]:
    entry, number = ledger.record.entries[student.id], ledger.short_name
    for standing in settled.standings:
        if standing.student.id == student.id and standing.is_penalty_in_doubt and standing.lateness.doubt:
            yield f"{student}: {say(*standing.lateness.doubt)}."
        elif standing.student.id == student.id and standing.late:
            yield say(f"{student} 학생은 그래도 지각입니다.", f"{student} is still late.")
    if ledger.record.exports.students.get(student.id, Exported()).scores and student.id in settled.changes:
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
