"""What came of grading a lesson: the sheet in grades/, and the summary on the screen."""

import csv
import io
import time
from collections import Counter
from dataclasses import dataclass, field

from autograde import files
from autograde.classroom import Classroom
from autograde.gradebook import Standing
from autograde.lms.roster import Student
from autograde.lms.tables import as_text
from autograde.marking import Result
from autograde.running.runner import Runner, describe_protections

# In the order in which they need the instructor's eye.
STATUSES = ("unreadable", "review", "missing", "repaired", "graded")
MOST_LINES = 15


@dataclass
class Grading:
    classroom: Classroom
    lesson: str
    students: dict[str, Student] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)
    before: dict[str, Standing] = field(default_factory=dict)
    after: dict[str, Standing] = field(default_factory=dict)
    max_score: float = 0
    seconds: dict[str, float] = field(default_factory=dict)
    _lap: float = field(default_factory=time.perf_counter)

    def lap(self, name: str) -> None:
        self.seconds[name] = time.perf_counter() - self._lap
        self._lap += self.seconds[name]

    def total(self, student: str) -> float | None:
        has_score = self.results[student].status not in ("missing", "unreadable")
        return self.after[student].total if has_score and student in self.after else None


def write_sheet(grading: Grading) -> None:
    text = io.StringIO()
    sheet = csv.writer(text)
    sheet.writerow(["student_id", "name", "status", "score", "max_score", "late", "note"])
    for id, student in sorted(grading.students.items()):
        result, standing, total = grading.results[id], grading.after.get(id, Standing()), grading.total(id)
        notes = list(result.notes)
        if total is not None:
            notes += [f"late penalty of {standing.penalty:g}"] * bool(standing.penalty)
            notes += [f"{standing.unmarked} to mark by hand"] * bool(standing.unmarked)
        late = "yes" if result.late or standing.seconds_late else ""
        score = "" if total is None else f"{total:g}"
        sheet.writerow(
            [
                as_text(id),
                as_text(student.name),
                result.status,
                score,
                f"{grading.max_score:g}",
                late,
                as_text("; ".join(notes)),
            ]
        )
    # Without the byte order mark, Korean Excel misreads the file.
    files.write_whole(
        grading.classroom.grades / f"{grading.lesson}.csv", text.getvalue().encode("utf-8-sig", "replace")
    )


def summary(grading: Grading, runner: Runner) -> str:
    """What needs the instructor's eye comes first."""

    def who(student: str) -> str:
        return f"{student} {grading.students[student].name}".strip()

    def number(score: float | None) -> str:
        return "no score" if score is None else f"{score:g}"

    lines = []
    if grading.unmatched:
        lines += [f"Not matched to a student ({len(grading.unmatched)}):", *(f"  {line}" for line in grading.unmatched)]
    results = sorted(grading.results.items())
    for status in STATUSES[:-1]:
        found = [f"  {who(id)}: {'; '.join(result.notes)[:300]}" for id, result in results if result.status == status]
        lines += [f"{status.capitalize()} ({len(found)}):", *found[:MOST_LINES]] * bool(found)
        lines += [f"  … and {len(found) - MOST_LINES} more, in the sheet"] * (len(found) > MOST_LINES)
    changed = [
        f"  {who(id)}: {number(grading.before[id].total)} → {number(grading.after[id].total)}"
        for id, _ in results
        if id in grading.before
        and (grading.before[id].scores, grading.before[id].total) != (grading.after[id].scores, grading.after[id].total)
    ]
    lines += (
        [f"Scores changed ({len(changed)}):", *changed] if changed else ["No score changed."] * bool(grading.before)
    )
    if unmarked := sum(grading.after[id].unmarked for id, _ in results if grading.total(id) is not None):
        lines.append(
            f"{unmarked} written answer(s) wait for a mark: run `jupyter lab` here, then Nbgrader → Formgrader."
        )
    counts = Counter(result.status for _, result in results)
    tally = ", ".join(f"{counts[status]} {status}" for status in reversed(STATUSES) if counts[status])
    lines.append(f"{grading.lesson}: {tally or 'no submissions'}. The sheet is grades/{grading.lesson}.csv.")
    if any(grading.total(id) is not None for id, _ in results):
        lines += describe_protections(runner.engine)
    lines.append("Seconds: " + ", ".join(f"{name} {seconds:.1f}" for name, seconds in grading.seconds.items()) + ".")
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)
