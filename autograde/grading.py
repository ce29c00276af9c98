"""`course grade`: a whole class, from the download to the gradebook."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from autograde import CourseError, files
from autograde.build import graded_template
from autograde.classroom import Classroom
from autograde.gradebook import Book
from autograde.intake import take_in
from autograde.lms.roster import Student, read_roster
from autograde.marking import Result, mark
from autograde.outcome import Grading, write_sheet
from autograde.recognising import Recogniser
from autograde.running.runner import Runner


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
    write_sheet(grading)
    grading.lap("writing")
    return grading


def _enrolled(grading: Grading, roster: Path | None, book: Book) -> tuple[list[Student], bool]:
    """The roster given, else the last one given, else whoever the gradebook has."""
    if roster:
        students, grading.unmatched = read_roster(roster)
        grading.classroom.remember_roster(students)
        return students, True
    saved = grading.classroom.roster()
    students = saved or book.students()
    return students, bool(saved) or any(student.name for student in students)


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
