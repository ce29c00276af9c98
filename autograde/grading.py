"""`course grade`: a whole class, from the download to the gradebook."""

import csv
import io
import json
import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from tqdm import tqdm

from autograde import CourseError, files
from autograde.build import graded_template
from autograde.classroom import Classroom
from autograde.gradebook import Book, Standing
from autograde.intake import take_in
from autograde.lms.roster import Student, read_roster
from autograde.lms.tables import as_text
from autograde.marking import Result, mark
from autograde.recognising import Recogniser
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


def grade(
    classroom: Classroom, lesson: str, download: Path | None, roster: Path | None, runner: Runner, jobs: int
) -> Grading:
    """Nothing in the gradebook or in autograded/ changes until every notebook has run."""
    grading = Grading(classroom, lesson)
    template = graded_template(classroom.source, lesson, classroom.language)
    if not template.answers:
        raise CourseError(f"{lesson} has no graded exercises. Choose another lesson.")
    recogniser = Recogniser(classroom.source, template)
    with Book(classroom, lesson) as book:
        enrolled, has_roster = _enrolled(grading, roster, book)
    if download:
        grading.unmatched += take_in(classroom, recogniser, download, enrolled if has_roster else [])
    folders = {path.parent.name: path for path in sorted(classroom.submitted.glob(f"*/{lesson}")) if path.is_dir()}
    if not folders and not download:
        raise CourseError(
            f"Nothing is in submitted/ for {lesson}. Name a download: course grade {lesson[:2]} DOWNLOAD --roster FILE"
        )
    grading.students = {id: Student(id) for id in folders} | {student.id: student for student in enrolled}
    grading.lap("reading")
    staging = classroom.records / "staging"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    _mark_all(grading, folders, recogniser, runner, jobs, staging)
    grading.lap("running")
    with Book(classroom, lesson) as book:
        grading.before = book.standings()
        book.store(
            template, list(grading.students.values()), {id: result.marks for id, result in grading.results.items()}
        )
        grading.after, grading.max_score = book.standings(), sum(book.points.values())
    grading.lap("gradebook")
    _publish(grading, folders, staging)
    for student in grading.students.keys() - folders.keys():
        unclaimed = "; see the files that could not be matched" if grading.unmatched else ""
        grading.results[student] = Result("missing", [f"no submission{unclaimed}"])
    _write_sheet(grading)
    grading.lap("writing")
    return grading


def saved_roster(classroom: Classroom) -> list[Student]:
    return [Student(**entry) for entry in files.read_record(classroom.records / "roster.json", [])]


def _enrolled(grading: Grading, roster: Path | None, book: Book) -> tuple[list[Student], bool]:
    """The roster given, else the last one given, else whoever the gradebook has."""
    if roster:
        students, grading.unmatched = read_roster(roster)
        # Moodle numbers its participants afresh for each assignment.
        kept = [asdict(replace(student, participant="")) for student in students]
        files.write_whole(grading.classroom.records / "roster.json", files.as_json(kept))
        return students, True
    students = saved_roster(grading.classroom) or book.students()
    return students, any(student.name for student in students) or bool(saved_roster(grading.classroom))


def _mark_all(
    grading: Grading, folders: dict[str, Path], recogniser: Recogniser, runner: Runner, jobs: int, staging: Path
) -> None:
    def mark_one(student: str) -> Result:
        try:
            result, notebook = mark(folders[student], recogniser, runner)
            (staging / student).write_bytes(json.dumps(notebook, ensure_ascii=False).encode("utf-8", "replace"))
        except CourseError:
            raise
        except Exception as error:  # Whatever one submission does to the grader, the others are still graded.
            return Result("unreadable", [f"the grader failed on this notebook: {error!r}"[:300]])
        return result

    pool = ThreadPoolExecutor(jobs)
    try:
        results = tqdm(pool.map(mark_one, folders), grading.lesson, len(folders), unit=" notebooks", leave=False)
        grading.results = dict(zip(folders, results, strict=True))
    finally:
        runner.cancelled.set()
        pool.shutdown(cancel_futures=True)


def _publish(grading: Grading, folders: dict[str, Path], staging: Path) -> None:
    classroom, lesson = grading.classroom, grading.lesson
    checks = classroom.source / lesson / "checks.py"
    for student, folder in folders.items():
        if student in grading.after and (staging / student).exists():
            target = classroom.autograded / student / lesson
            target.mkdir(parents=True, exist_ok=True)
            files.replace(staging / student, target / f"{lesson}.ipynb")
            for extra in filter(Path.is_file, [checks, folder / "timestamp.txt"]):
                files.write_whole(target / extra.name, extra.read_bytes())
    shutil.rmtree(staging)


def _write_sheet(grading: Grading) -> None:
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
