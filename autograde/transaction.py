"""A command's work on a class, from end to end: lock and upgrade it, then settle, commit and renew the views."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from autograde import files
from autograde.classroom.folder import Classroom
from autograde.classroom.gradebook import LessonGradebook, open_gradebook, register
from autograde.classroom.ledger import Ledger, lessons_with_grades
from autograde.grading.listings import follow_nbgrader
from autograde.grading.times import take_times
from autograde.lms.headings import lists_people
from autograde.lms.tables import read_table
from autograde.scores.settling import Settled, settle
from autograde.upkeep import format1, format2
from autograde.views import summary
from autograde.views.agenda import matters_in
from autograde.views.export import Options, export
from autograde.views.outline import outline_of
from autograde.views.overview import Overview, report_path, write_overview
from autograde.views.report import section_for
from autograde.views.score_csv import require_writable, scores_path, write_scores
from autograde.views.term import term_path
from autograde.views.term_export import export_term


@contextmanager
def open_ledger(classroom: Classroom, lesson: str) -> Iterator[Ledger]:
    """Unless it is committed, nothing changes."""
    with open_class(classroom) as ledger_of, ledger_of(lesson) as ledger:
        yield ledger


@contextmanager
def open_class(classroom: Classroom, adding: str = "") -> Iterator[Callable[[str], AbstractContextManager[Ledger]]]:
    """For opening several lessons, one after another. `adding` is an exam that the gradebook may not have yet."""

    @contextmanager
    def ledger_of(lesson: str) -> Iterator[Ledger]:
        ledger = Ledger(classroom, lesson, LessonGradebook(gradebook, lesson))
        try:
            if ledger.is_new_class:
                format1.bring_in_class(ledger)
            if ledger.is_new_lesson:
                format1.bring_in_lesson(ledger)
            format1.fill_in_shapes(ledger)
            follow_nbgrader(ledger)
            ledger.follow_extensions()
            yield ledger
        finally:
            if not ledger.is_half_published:
                ledger.staging.discard()

    with classroom.locked(), open_gradebook(classroom) as gradebook:
        format2.upgrade(gradebook)
        if adding:
            register(gradebook, adding)
        yield ledger_of


def finish(ledger: Ledger, reporting: bool = True) -> Settled:
    """Commits, and writes grades/<lesson>.csv afresh. Changes of score wait for a caller who is `reporting`."""
    settled = settle(ledger, reporting)
    settled.problem = write_scores(ledger, settled)
    return settled


def fill_sheet(ledger: Ledger, path: Path, options: Options) -> tuple[Settled, list[str]]:
    """`course export`. A copy of the sheet as it was goes into replaced/."""
    table = read_table(path, lists_people)
    require_writable(path)
    remarks = take_times(ledger, table.rows, [])
    filled = export(ledger, table, path, options)
    ledger.record.exports = filled.exports
    return _write_sheet(ledger, path, filled.data), [*remarks, *filled.lines]


def fill_term_sheet(classroom: Classroom, path: Path, options: Options) -> tuple[Overview, list[str]]:
    """`course export term`."""
    table = read_table(path, lists_people)
    require_writable(path)
    overview = renew_overview(classroom)
    with open_ledger(classroom, overview.term.graded[0].lesson) as ledger:
        filled = export_term(overview.term, ledger.class_record.term_exports, table, path, options)
        ledger.class_record.term_exports = filled.exports
        _write_sheet(ledger, path, filled.data)
    return overview, filled.lines


def _write_sheet(ledger: Ledger, path: Path, data: bytes) -> Settled:
    original = path.read_bytes()
    copy = ledger.classroom.root / "replaced" / f"{hashlib.sha256(original).hexdigest()[:8]}-{path.name}"
    ledger.staging.write(copy, original)
    settled = finish(ledger)
    files.write_whole(path, data)
    return settled


def renew_overview(classroom: Classroom, only: str | None = None, weights: dict[str, float] | None = None) -> Overview:
    """With `only`, just that lesson's report. `weights` replace those that are remembered."""
    if not only:
        require_writable(term_path(classroom))
    overview = _gather(classroom, only, weights)
    write_overview(classroom, overview, only)
    return overview


def finish_with_feedback(ledger: Ledger) -> Settled:
    """For a decision that changes scores: the pages that have been written must not be left behind."""
    from autograde.views.feedback_zip import write_feedback

    for path in (scores_path(ledger), term_path(ledger.classroom)):
        require_writable(path)
    settled = finish(ledger)
    has_work = any(standing.status != "missing" for standing in settled.standings)
    if has_work and any(ledger.classroom.feedback.glob(f"*/{ledger.lesson}")):
        write_feedback(ledger, settled.standings)
    return settled


def renew_reports(closed: Ledger) -> list[str]:
    """Those that have been written, and show this lesson."""
    written = [only for only in (None, closed.lesson) if report_path(closed.classroom, only).exists()]
    return [line for only in written for line in renew_overview(closed.classroom, only).changes]


def _gather(classroom: Classroom, only: str | None, weights: dict[str, float] | None) -> Overview:
    overview, graded = Overview(), lessons_with_grades(classroom)
    with open_class(classroom) as ledger_of:
        for lesson in [only] if only else sorted({*classroom.assignments(), *graded}):
            outline = outline_of(classroom, lesson)
            if lesson not in graded:
                if outline.points:
                    overview.term.add_ungraded(outline)
                continue
            with ledger_of(lesson) as ledger:
                overview.term.weights = ledger.class_record.weights = (
                    ledger.class_record.weights if weights is None else weights
                )
                settled = finish(ledger)
                overview.term.add(ledger, outline, settled.max_score, settled.standings)
                overview.matters[lesson] = matters_in(ledger, settled.standings)
                overview.sections += filter(None, [section_for(ledger, settled, outline)])
                overview.changes += [
                    line if line.startswith(" ") else f"{lesson}: {line}" for line in summary.changes(ledger, settled)
                ]
                overview.problems += filter(None, [settled.problem])
    return overview
