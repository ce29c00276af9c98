"""grades/<lesson>.csv. Every command that shows a score writes it afresh, so that it is never behind."""

import csv
import io
from dataclasses import dataclass, field
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError, files
from autograde.grading.deadline import deadline_of
from autograde.grading.ledger import Ledger
from autograde.grading.standings import Standing, standings
from autograde.lms.tables import as_number, as_text


@dataclass
class Settled:
    """`changes` has the former score of each student whose score is not the one last reported."""

    standings: list[Standing]
    max_score: float
    changes: dict[str, float | None] = field(default_factory=dict)
    problem: str = ""


def settle(ledger: Ledger, reporting: bool = True) -> Settled:
    """Works the standings out, commits the ledger, and writes the sheet. Changes wait for a caller who is `reporting`."""
    settled = Settled(standings(ledger), sum(ledger.book.points.values()))
    scores = {standing.student.id: standing.score for standing in settled.standings}
    rows = {}
    for standing in settled.standings:
        entry, submission = ledger.record.entry(standing.student.id), standing.submission
        needs_a_look = standing.status in ("review", "unreadable")
        if submission:
            # A flag that was set or cleared in Formgrader stays so until the status changes.
            flag = needs_a_look if needs_a_look != entry.flagged else submission.flagged
            if (standing.penalty, flag) != (submission.penalty, submission.flagged):
                rows[submission.id] = standing.penalty, flag
            entry.flagged = needs_a_look
    for id, entry in ledger.record.entries.items() if reporting else []:
        if entry.reported != scores.get(id) and (ledger.record.runs > 1 or entry.reported is not None):
            settled.changes[id] = entry.reported
        entry.reported = scores.get(id)
    ledger.book.reflect(rows)
    _reflect_times(ledger, settled.standings)
    ledger.commit()
    if ledger.record.runs or any(score is not None for score in scores.values()):
        path, data = sheet_path(ledger), _as_csv(settled)
        try:
            if not (path.is_file() and path.read_bytes() == data):
                files.write_whole(path, data)
        except OSError as error:
            settled.problem = say(
                f"{_cannot_write(path, error)} 그 파일만 예전 내용이고, 성적부는 최신입니다.",
                f"{_cannot_write(path, error)} It is out of date; the gradebook is not.",
            )
    return settled


def _reflect_times(ledger: Ledger, found: list[Standing]) -> None:
    due, deadline, extensions, times = ledger.book.due, deadline_of(ledger), {}, {}
    for standing in found:
        entry, submission = ledger.record.entry(standing.student.id), standing.submission
        seconds = max(0, (entry.until - due).total_seconds()) if entry.until and due else 0
        if submission and due and seconds != submission.extension:
            extensions[submission.assignment_id] = entry.extension_seconds = seconds
        time = next(iter(deadline.times_of(standing.attempt)), None) if standing.attempt else None
        if submission and entry.result and time != submission.time:
            times[submission.assignment_id] = time
    ledger.book.extend(extensions)
    ledger.book.set_times(times)


def sheet_path(ledger: Ledger) -> Path:
    return ledger.classroom.grades / f"{ledger.lesson}.csv"


def require_writable(path: Path) -> None:
    """Excel on Windows locks a file that it has open."""
    try:
        if path.exists():
            path.open("r+b").close()
    except OSError as error:
        raise CourseError(
            say(
                f"{_cannot_write(path, error)} 바뀐 것은 없습니다.",
                f"{_cannot_write(path, error)} Nothing was changed.",
            )
        ) from error


def _cannot_write(path: Path, error: OSError) -> str:
    return say(
        f"{path} 파일에 쓸 수 없습니다({error.strerror}). 그 파일을 연 프로그램을 닫고 다시 실행하세요.",
        f"{path} cannot be written ({error.strerror}). Close any program that has it open, and run this again.",
    )


def _as_csv(settled: Settled) -> bytes:
    text = io.StringIO()
    sheet = csv.writer(text)
    sheet.writerow(["student_id", "name", "status", "score", "max_score", "late", "note"])
    for standing in settled.standings:
        student, notes = standing.student, "; ".join(say(*note) for note in standing.notes)
        scores = as_number(standing.score), as_number(settled.max_score)
        late = "yes" if standing.late else "unknown" if standing.lateness.is_unknown else ""
        sheet.writerow(
            [as_text(student.shown_id), as_text(student.name), standing.status, *scores, late, as_text(notes)]
        )
    # Without the byte order mark, Korean Excel misreads the file.
    return text.getvalue().encode("utf-8-sig", "replace")
