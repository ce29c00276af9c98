"""`course export`: fills one column of the grade sheet that an LMS gave out, and its comments. Nothing else changes."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError
from autograde.classroom.ledger import Ledger
from autograde.classroom.record import Attempt
from autograde.lms.placement import Choice, chosen_column, lessons_column, row_owners
from autograde.lms.roster import Student
from autograde.lms.system import Column, Label, Sheet, read_label
from autograde.lms.tables import Table
from autograde.scores.standings import Standing, standings
from autograde.views.comments import comments_for
from autograde.views.filling import EXCUSED, Filled, Filling, Options, Scores, grade_sheet
from autograde.views.screen import section


def export(ledger: Ledger, table: Table, path: Path, options: Options) -> Filled:
    exports = deepcopy(ledger.record.exports)
    if not ledger.record.runs and all(standing.status == "missing" for standing in standings(ledger)):
        raise CourseError(
            say(
                f"{ledger.lesson} 레슨은 아직 채점하지 않았습니다. 먼저 `course grade {ledger.short_name}` 명령을 실행하세요.",
                f"{ledger.lesson} has no grades yet. Run `course grade {ledger.short_name}` first.",
            )
        )
    rows, sheet = table.rows, grade_sheet(table, path)
    lines = list(table.remarks)
    found, most = standings(ledger), sum(ledger.gradebook.points.values())
    uploads = _uploads(ledger, sheet)
    if options.column:
        index = chosen_column(rows, sheet, options.column, path)
        exports.column = Choice(rows[sheet.header][index], list(sheet.keys.values()) if sheet.per_assignment else [])
    else:
        index = lessons_column(rows, sheet, ledger.lesson, exports.column, {label.key for _, label in uploads}, path)
    column = sheet.columns.get(index, Column(""))
    if not (exports.scales or options.scale or options.out_of or column.is_scale) and _was_converted(ledger):
        raise CourseError(
            say(
                "지난번에 내보낸 점수는 환산한 것으로 보입니다. --scale이나 --out-of 숫자로 만점을 한 번만 다시 알려 주세요.",
                "The scores exported last time seem to have been converted. Give --scale or --out-of NUMBER once more.",
            )
        )
    owners = row_owners(rows, sheet, _students(ledger, sheet, uploads))
    scored = {each.student.id: each for each in found if each.score is not None and not each.is_excused}
    scores: Scores = {each.student.id: EXCUSED if each.is_excused else each.score for each in found}
    filling = Filling(table, sheet, index, owners, exports, path)
    lines += filling.fill(ledger.class_record.students, scores, most, options)
    filled = [scored[student.id] for student in filling.rows.values() if student.id in scored]
    rows_filled = {owners[standing.student.id]: standing for standing in filled}
    filling.values |= comments_for(rows_filled, ledger, exports, sheet, column, table.encoding)
    return filling.done([*lines, *_warnings(filled)])


def _was_converted(ledger: Ledger) -> bool:
    """Formats 1 and 2 did not keep the scale, so only the scores that they wrote can show that there was one."""
    record = ledger.record
    written = {id: set(filter(None, each.scores)) for id, each in record.exports.students.items() if any(each.scores)}
    scores = {standing.student.id: standing.score for standing in standings(ledger)} if written else {}
    reported = {id: entry.reported for id, entry in record.entries.items()}
    return bool(written) and not any({reported.get(id), scores.get(id)} & written[id] for id in written)


def _uploads(ledger: Ledger, sheet: Sheet) -> list[tuple[Attempt, Label]]:
    """What came from this LMS for this lesson, oldest first."""
    attempts = [attempt for attempt in ledger.record.attempts if not (attempt.other_lesson or attempt.set_aside)]
    labels = [(attempt, read_label(attempt.name, ledger.lesson)) for attempt in sorted(attempts, key=lambda a: a.run)]
    return [(attempt, label) for attempt, label in labels if label.system == sheet.system and label.key]


def _students(ledger: Ledger, sheet: Sheet, uploads: list[tuple[Attempt, Label]]) -> list[Student]:
    """With this LMS's id for each. A file given by hand may be someone else's upload, unless the LMS names nobody."""
    keys = {
        attempt.student: label.key
        for attempt, label in uploads
        if not attempt.doubts and (label.who_is == "nobody" or not attempt.assigned_by_hand)
    }
    in_sheet = set(sheet.keys.values())
    return [
        replace(student, keys={sheet.system: keys[id]} | student.keys) if keys.get(id) in in_sheet else student
        for id, student in ledger.class_record.students.items()
    ]


def _warnings(filled: list[Standing]) -> list[str]:
    doubted = [f"{standing.student}: {say(*standing.notes[0])}" for standing in filled if standing.status == "review"]
    unmarked = [str(standing.student) for standing in filled if standing.unmarked]
    return [
        *section(say("아직 review 상태", "Still marked review"), doubted),
        *section(say("아직 직접 채점하지 않은 답이 있음", "With an answer that is not yet marked by hand"), unmarked),
    ]
