"""grades/<lesson>.csv. Every command that shows a score writes it afresh, so that it is never behind."""

import csv
import io
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError, files
from autograde.classroom.ledger import Ledger
from autograde.lms.tables import as_number, as_text
from autograde.scores.settling import Settled


def write_scores(ledger: Ledger, settled: Settled) -> str:
    """Returns why it could not be written, if it could not."""
    if not (ledger.record.runs or any(standing.score is not None for standing in settled.standings)):
        return ""
    path, data = scores_path(ledger), _as_csv(settled)
    try:
        if not (path.is_file() and path.read_bytes() == data):
            files.write_whole(path, data)
    except OSError as error:
        return say(
            f"{_cannot_write(path, error)} 그 파일만 예전 내용이고, 성적부는 최신입니다.",
            f"{_cannot_write(path, error)} It is out of date; the gradebook is not.",
        )
    return ""


def scores_path(ledger: Ledger) -> Path:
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
            [as_text(student.shown_id), as_text(student.name), standing.shown_status, *scores, late, as_text(notes)]
        )
    # Without the byte order mark, Korean Excel misreads the file.
    return text.getvalue().encode("utf-8-sig", "replace")
