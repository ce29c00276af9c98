"""`course grade`: from a download to the gradebook. Nothing changes until every notebook has run."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from agentlib.languages import Phrase, say
from autograde import CourseError
from autograde.classroom.gradebook import Submission
from autograde.classroom.ledger import Ledger, require_points
from autograde.classroom.lesson_rows import follow_source
from autograde.classroom.record import Attempt, Entry, OutlivedMark
from autograde.grading import intake, submitted
from autograde.grading.control import try_the_model_answers
from autograde.grading.counting import Counted, counted
from autograde.grading.decisions import one_student
from autograde.grading.enrolment import take_roster
from autograde.grading.marking import Graded, mark
from autograde.grading.shapes import model_shapes
from autograde.grading.times import take_times
from autograde.lms.directory import Directory
from autograde.lms.headings import lists_people
from autograde.lms.roster import Student
from autograde.lms.tables import read_table
from autograde.running.runner import Runner
from autograde.scores.deadline import deadline_of


@dataclass
class Request:
    """With `only`, just that folder of submitted/ is graded, as `nbgrader autograde` asks."""

    download: Path | None = None
    roster: Path | None = None
    choices: list[str] = field(default_factory=list)
    trusted: list[str] = field(default_factory=list)
    only: str | None = None


@dataclass
class Grading:
    """What one run has to tell, beyond the record."""

    students: list[str] = field(default_factory=list)
    held: list[Attempt] = field(default_factory=list)
    roster_lines: list[str] = field(default_factory=list)
    failed_by_the_model: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    _lap: float = field(default_factory=time.perf_counter)

    def lap(self, name: str) -> None:
        self.seconds[name] = time.perf_counter() - self._lap
        self._lap += self.seconds[name]


def grade(ledger: Ledger, request: Request, runner: Runner) -> Grading:
    """The caller settles the ledger."""
    grading, record = Grading(), ledger.record
    require_points(ledger.lesson, ledger.template.points)
    # Before any thread asks for them.
    _ = ledger.recogniser, ledger.edition, ledger.papers
    record.runs, record.model_shapes = record.runs + 1, model_shapes(ledger.template)
    _take_in(ledger, request, grading)
    attempts = record.attempts_by_student()
    if request.only:
        grading.students = [
            submitted.student_for(request.only, ledger, Directory(ledger.class_record.students.values()))
        ]
    else:
        graded_before = {
            id for id, entry in record.entries.items() if entry.result
        } | ledger.gradebook.submissions().keys()
        grading.students = sorted((attempts.keys() - {""}) | graded_before)
    counting = {id: counted(attempts.get(id, []), record.entry(id), ledger.lesson) for id in grading.students}
    _trust(ledger, request.trusted, counting)
    deadline = deadline_of(ledger)
    for student, found in counting.items():
        submitted.show(ledger, student, found.attempt, deadline.stamp_of(found.attempt) if found.attempt else "")
    grading.lap("reading")
    graded = _mark_all(ledger, counting, runner, grading)
    grading.lap("running")
    follow_source(ledger.gradebook, ledger.template)
    before = ledger.gradebook.submissions()
    for student, outcome in graded.items():
        _enter(record.entry(student), outcome, before.get(student))
    ledger.gradebook.name_students(list(ledger.class_record.students.values()))
    ledger.gradebook.store({student: outcome.automatic for student, outcome in graded.items()})
    return grading


def _take_in(ledger: Ledger, request: Request, grading: Grading) -> None:
    record = ledger.record
    listed: dict[str, Student] = {}
    if request.roster:
        listed, grading.roster_lines = take_roster(ledger, request.roster)
    submitted.take_changes(ledger, request.only)
    if request.download:
        grading.held = intake.take_download(ledger, request.download)
        intake.match(ledger, grading.held, listed)
    if request.roster:
        intake.match(ledger, [a for a in record.attempts if not a.student and a.run < record.runs], listed)
        grading.roster_lines += take_times(ledger, read_table(request.roster, lists_people).rows, grading.held)
    if not record.attempts:
        lesson = ledger.lesson
        raise CourseError(
            say(
                f"submitted/에 {lesson} 제출물이 없습니다. 내려받은 파일을 지정하세요: course grade {ledger.short_name} DOWNLOAD --roster FILE",
                f"Nothing is in submitted/ for {lesson}. Name a download: course grade {ledger.short_name} DOWNLOAD --roster FILE",
            )
        )
    for choice in request.choices:
        intake.choose(ledger, choice)


def _trust(ledger: Ledger, students: list[str], counting: dict[str, Counted]) -> None:
    """It is the file that was read and trusted, and not the student."""
    for who in students:
        student = one_student(ledger, who)
        if not (attempt := counting.get(student.id, Counted()).attempt):
            raise CourseError(
                say(
                    f"--trust {who}: 이 학생의 채점할 파일이 없습니다. 학번을 확인하세요.",
                    f"--trust {who}: no file of theirs counts for this lesson. Check the number.",
                )
            )
        attempt.is_trusted = True


def _mark_all(ledger: Ledger, counting: dict[str, Counted], runner: Runner, grading: Grading) -> dict[str, Graded]:
    papers = ledger.papers
    control = try_the_model_answers(papers.template(min(papers.exam.versions)) if papers else ledger.template, runner)
    grading.failed_by_the_model, deadline = control.failed, deadline_of(ledger)

    def mark_one(student: str) -> Graded:
        attempt = counting[student].attempt
        try:
            graded, notebook = mark(counting[student], ledger, runner, control.briefly)
        except (CourseError, OSError):
            raise
        except Exception as error:
            raise CourseError(
                say(
                    f"{attempt}을(를) 채점하다 채점기에서 오류가 났습니다({error!r:.200}). 바뀐 것은 없습니다. 나머지를 채점하려면 다음을 덧붙이세요: --use {student}=none",
                    f"The grader itself failed on {attempt} ({error!r:.200}). Nothing was changed. "
                    f"To grade the others, add: --use {student}=none",
                )
            ) from error
        folder = ledger.classroom.autograded / student / ledger.lesson
        ledger.staging.write(
            folder / f"{ledger.lesson}.ipynb", json.dumps(notebook, ensure_ascii=False).encode("utf-8", "replace")
        )
        for name, text in {
            submitted.TIME: attempt and deadline.times_of(attempt) and deadline.stamp_of(attempt),
            submitted.SECRET: attempt and attempt.secret,
        }.items():
            ledger.staging.write(folder / name, text.encode()) if text else ledger.staging.remove(folder / name)
        return graded

    pool = ThreadPoolExecutor(runner.jobs)
    try:
        results = pool.map(mark_one, counting)
        shown = tqdm(
            results, ledger.lesson, len(counting), unit=" notebooks", leave=False, disable=not sys.stderr.isatty()
        )
        graded = dict(zip(counting, shown, strict=True))
    except BaseException:
        runner.cancelled.set()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
    for result in (outcome.result for outcome in graded.values()):
        result.doubts += [
            Phrase(f"{id}: 모범 답안도 이 테스트를 통과하지 못합니다", f"{id}: the model answer fails this test too")
            for id in grading.failed_by_the_model
            if id in result.verdicts and result.verdicts[id].outcome == "failed"
        ]
    return graded


def _enter(entry: Entry, graded: Graded, before: Submission | None) -> None:
    """Notes each mark given by hand whose answer has changed, until it is given again or the answer comes back."""
    for cell, grade in before.grades.items() if before else []:
        mark, earlier = (grade.by_hand, grade.extra), entry.outlived.pop(cell, None)
        still_open = earlier and earlier.mark == mark and grade.needs_a_look
        given_for = earlier.answer if earlier and still_open else entry.answers.get(cell)
        now = graded.answers.get(cell, entry.answers.get(cell))
        if mark != (None, None) and given_for not in (None, now):
            entry.outlived[cell] = OutlivedMark(mark, given_for or "")
    graded.automatic.outlived = set(entry.outlived)
    entry.result, entry.answers = graded.result, entry.answers | graded.answers
    if entry.is_on_paper and not graded.result.attempt:
        # That no file counts is no problem: the marks are the score.
        entry.result = None
