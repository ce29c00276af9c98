"""A lesson's due date. One that `course due` did not set has no zone, and may be meant in two ways."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from agentlib.languages import say
from autograde import CourseError
from autograde.grading.ledger import Ledger, require_points
from autograde.grading.record import Attempt, Entry
from autograde.lms.dates import as_local, as_stamp, as_written, read_date


@dataclass
class Deadline:
    """`readings` is empty if there is none here. The LMS may still have one of its own."""

    readings: list[datetime]
    is_in_the_lms: bool = False
    given: datetime | None = None

    def readings_for(self, entry: Entry) -> list[datetime]:
        if entry.is_extended_in_nbgrader and self.readings:
            return [due + timedelta(seconds=entry.extension_seconds) for due in self.readings]
        if entry.until:
            return [max(due, entry.until) for due in self.readings] or [entry.until]
        return self.readings

    def times_of(self, attempt: Attempt) -> list[datetime]:
        """When it may have been handed in, the likeliest first. With no zone, nbgrader's is UTC, and an LMS's the class's."""
        time = as_written(attempt.time or attempt.told.time)
        if time is None or time.tzinfo:
            return [time] if time else []
        zone = UTC if attempt.time else self.given and self.given.tzinfo
        return list(dict.fromkeys([*([time.replace(tzinfo=zone)] if zone else []), time.astimezone()]))

    def stamp_of(self, attempt: Attempt) -> str:
        """For timestamp.txt."""
        return attempt.time or "".join(map(as_stamp, self.times_of(attempt)[:1]))


def deadline_of(ledger: Ledger) -> Deadline:
    record, due = ledger.record, ledger.book.due
    told = {item.told for item in record.attempts} | {entry.told for entry in record.entries.values()}
    is_in_the_lms = any(said.due or said.meaning.shows_a_deadline for said in told)
    if due is None:
        return Deadline([], is_in_the_lms)
    if due == record.due:
        return Deadline([due], is_in_the_lms, record.due)
    as_typed = read_date(f"{due:%Y-%m-%d %H:%M:%S}")
    return Deadline(list(dict.fromkeys([due.replace(microsecond=0), as_typed or due])), is_in_the_lms)


def set_due(ledger: Ledger, when: str) -> None:
    """`course due`. The caller settles the ledger."""
    require_points(ledger.lesson, ledger.book.points)
    due = read_date(when)
    if due is None and when.lower() != "none":
        raise CourseError(
            say(
                f'{when!r}을(를) 날짜로 읽을 수 없습니다. 2026-10-02, "2026-10-02 18:00", "2026-10-02 18:00+09:00"처럼 쓰세요. 마감을 없애려면 none을 씁니다.',
                f'{when!r} cannot be read as a date. Write 2026-10-02, "2026-10-02 18:00" or "2026-10-02 18:00+09:00", or none for no due date.',
            )
        )
    ledger.record.due = due
    ledger.book.set_due(due)
    ledger.follow_extensions()


def due_lines(ledger: Ledger) -> Iterator[str]:
    """Every zone that had to be assumed is said."""
    deadline, number = deadline_of(ledger), ledger.lesson.partition("_")[0]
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
