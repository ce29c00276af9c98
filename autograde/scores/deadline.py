"""A lesson's due date. One that `course due` did not set has no zone, and may be meant in two ways."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from autograde.classroom.ledger import Ledger
from autograde.classroom.record import Attempt, Entry
from autograde.lms.dates import as_stamp, as_written, read_date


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
    record, due = ledger.record, ledger.gradebook.due
    told = {item.told for item in record.attempts} | {entry.told for entry in record.entries.values()}
    is_in_the_lms = any(said.due or said.meaning.shows_a_deadline for said in told)
    if due is None:
        return Deadline([], is_in_the_lms)
    if due == record.due:
        return Deadline([due], is_in_the_lms, record.due)
    as_typed = read_date(f"{due:%Y-%m-%d %H:%M:%S}")
    return Deadline(list(dict.fromkeys([due.replace(microsecond=0), as_typed or due])), is_in_the_lms)
