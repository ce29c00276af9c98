"""Works the standings out, shows them to Formgrader, and commits the ledger."""

from dataclasses import dataclass, field

from autograde.classroom.ledger import Ledger
from autograde.scores.deadline import deadline_of
from autograde.scores.standings import Standing, standings


@dataclass
class Settled:
    """`changes` has the former score of each student whose score is not the one last reported."""

    standings: list[Standing]
    max_score: float
    changes: dict[str, float | None] = field(default_factory=dict)
    problem: str = ""


def settle(ledger: Ledger, reporting: bool = True) -> Settled:
    """Changes of score wait for a caller who is `reporting`."""
    settled = Settled(standings(ledger), sum(ledger.gradebook.points.values()))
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
    ledger.gradebook.reflect(rows)
    _reflect_times(ledger, settled.standings)
    ledger.commit()
    return settled


def _reflect_times(ledger: Ledger, found: list[Standing]) -> None:
    due, deadline, extensions, times = ledger.gradebook.due, deadline_of(ledger), {}, {}
    for standing in found:
        entry, submission = ledger.record.entry(standing.student.id), standing.submission
        seconds = max(0, (entry.until - due).total_seconds()) if entry.until and due else 0
        if submission and due and seconds != submission.extension:
            extensions[submission.assignment_id] = entry.extension_seconds = seconds
        time = next(iter(deadline.times_of(standing.attempt)), None) if standing.attempt else None
        if submission and entry.result and time != submission.time:
            times[submission.assignment_id] = time
    ledger.gradebook.extend(extensions)
    ledger.gradebook.set_times(times)
