"""`course export term`: the totals of term.csv, into one column of the LMS's sheet."""

from copy import deepcopy
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError
from autograde.classroom.record import Exports
from autograde.lms.headings import squeeze
from autograde.lms.placement import Choice, chosen_column, row_owners
from autograde.lms.system import Sheet
from autograde.lms.tables import Rows, Table
from autograde.views.filling import EXCUSED, Filled, Filling, Options, Scores, grade_sheet
from autograde.views.screen import section
from autograde.views.term import Term

TITLES = ("term", "termtotal", "total", "학기합계", "학기총점", "합계", "총점")


def export_term(term: Term, earlier: Exports, table: Table, path: Path, options: Options) -> Filled:
    exports, rows, sheet = deepcopy(earlier), table.rows, grade_sheet(table, path)
    if options.column:
        index = chosen_column(rows, sheet, options.column, path)
        exports.column = Choice(rows[sheet.header][index], list(sheet.keys.values()) if sheet.per_assignment else [])
    else:
        index = _terms_column(rows, sheet, exports.column, path)
    scores: Scores = {}
    undecided, unsettled = [], []
    counting = [column for column in term.graded if term.weights.get(column.lesson, 1)]
    for student in term.in_order():
        marks = {column.short: term.mark_of(student, column) for column in counting}
        if lessons := [lesson for lesson, mark in marks.items() if mark.undecided]:
            undecided.append(f"{student}: {', '.join(lessons)}")
            continue
        total = term.total(student)
        scores[student.id] = EXCUSED if total is None else total
        lessons = [lesson for lesson, mark in marks.items() if mark.state in ("review", "unmarked", "extended")]
        unsettled += [f"{student}: {', '.join(lessons)}"] if lessons and student.enrolled else []
    filling = Filling(table, sheet, index, row_owners(rows, sheet, list(term.roll.values())), exports, path)
    lines = [*table.remarks, *filling.fill(term.roll, scores, term.out_of, options)]
    lines += section(
        say(
            "수강하지 않던 때의 레슨을 `course excuse`로 정할 때까지 비워 둔 학생",
            "Left blank until you say, with `course excuse`, whether the lessons that they were not here for count",
        ),
        undecided,
        "grades/report.html",
    )
    lines += section(
        say("합계가 아직 바뀔 수 있는 학생", "Totals that may still change"), unsettled, "grades/report.html"
    )
    return filling.done(lines)


def _terms_column(rows: Rows, sheet: Sheet, chosen: Choice | None, path: Path) -> int:
    headings = rows[sheet.header]
    if sheet.per_assignment:
        fitting = list(sheet.columns) if chosen and set(chosen.keys) & set(sheet.keys.values()) else []
    elif chosen and not chosen.keys and chosen.heading in headings:
        fitting = [index for index, heading in enumerate(headings) if heading == chosen.heading]
    else:
        fitting = [index for index, column in sheet.columns.items() if squeeze(column.title) in TITLES]
    if len(fitting) != 1:
        choices = "; ".join(headings[index] for index in fitting or sheet.columns) or "-"
        raise CourseError(
            say(
                f"{path}에서 학기 합계를 넣을 열을 알 수 없습니다. --column으로 지정하세요: {choices}",
                f"Nothing shows which column of {path} is for the term's total. Name it with --column: {choices}",
            )
        )
    return fitting[0]
