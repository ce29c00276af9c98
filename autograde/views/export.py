"""`course export`: fills one column of the grade sheet that an LMS gave out, and its comments. Nothing else changes."""

import re
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError
from autograde.classroom.ledger import Ledger
from autograde.classroom.record import Attempt, Exports, Scale
from autograde.lms.placement import Choice, chosen_column, lessons_column, row_owners
from autograde.lms.roster import Student, sheet_in
from autograde.lms.system import Column, Label, Sheet, read_label
from autograde.lms.tables import Changes, Table, as_number, cell_at, read_number
from autograde.scores.standings import Standing, standings
from autograde.views.comments import comments_for
from autograde.views.screen import section
from autograde.views.uploading import upload_advice

# Blackboard adds an earlier attempt's score in brackets.
NOT_A_MARK = re.compile(r"(?i)-?|(needs grading|needs marking|in progress|채점 필요|진행 중) *(\(.*\))?")


@dataclass
class Options:
    column: str | None = None
    scale: bool = False
    out_of: float | None = None
    overwrite: bool = False


@dataclass
class Filled:
    """The filled sheet, what to tell the instructor, and what the record should then remember."""

    data: bytes
    lines: list[str]
    exports: Exports


def export(ledger: Ledger, table: Table, path: Path, options: Options) -> Filled:
    exports = deepcopy(ledger.record.exports)
    if not ledger.record.runs and all(standing.status == "missing" for standing in standings(ledger)):
        raise CourseError(
            say(
                f"{ledger.lesson} 레슨은 아직 채점하지 않았습니다. 먼저 `course grade {ledger.lesson[:2]}` 명령을 실행하세요.",
                f"{ledger.lesson} has no grades yet. Run `course grade {ledger.lesson[:2]}` first.",
            )
        )
    rows, sheet = table.rows, sheet_in(table.rows)
    if not (sheet.people or sheet.per_assignment):
        raise CourseError(
            say(
                f"{path}에 학생을 나타내는 열이 없습니다. 성적표를 다시 내려받거나 열 제목을 ‘학번’이나 Student ID로 바꾸세요.",
                f"{path} has no column of students. Download the sheet again, or head one 학번 or Student ID.",
            )
        )
    lines = list(table.remarks)
    found, most = standings(ledger), sum(ledger.gradebook.points.values())
    uploads = _uploads(ledger, sheet)
    if options.column:
        index = chosen_column(rows, sheet, options.column, path)
        exports.column = Choice(rows[sheet.header][index], list(sheet.keys.values()) if sheet.per_assignment else [])
    else:
        index = lessons_column(rows, sheet, ledger.lesson, exports.column, {label.key for _, label in uploads}, path)
    heading, column = rows[sheet.header][index], sheet.columns.get(index, Column(""))
    stated, out_of = column.out_of, _out_of(ledger, exports, options, sheet.system or heading, heading, column, path)
    owners = row_owners(rows, sheet, _students(ledger, sheet, uploads))
    factor = out_of / most if out_of and most else 1
    values: Changes = {}
    filled: list[Standing] = []
    scored = {standing.student.id: standing for standing in found if standing.score is not None}
    for id, student in ledger.class_record.students.items():
        score = round((scored[id].score or 0) * factor, 2) if id in scored else None
        if id not in owners:
            lines += (
                []
                if score is None
                else [
                    say(
                        f"성적표에서 {student} 학생의 행을 하나로 찾지 못했습니다. {as_number(score)}점을 직접 입력하세요.",
                        f"No single row of the sheet is {student}'s: enter {as_number(score)} by hand.",
                    )
                ]
            )
            continue
        present, exported = cell_at(rows[owners[id]], index), exports.of(id).scores
        # A mark that this command did not put there was given by hand in the LMS.
        is_ours = read_number(present) in exported
        if score is None and is_ours:
            values[owners[id], index] = None
            lines.append(
                say(
                    f"{student} 학생은 이제 점수가 없어 {present}점을 지웠습니다. LMS에서도 지워지는지 확인하세요.",
                    f"Took {present} out for {student}, who has no score now. See that the LMS drops it too.",
                )
            )
        elif score is None:
            continue
        elif options.overwrite or is_ours or NOT_A_MARK.fullmatch(present) or read_number(present) == score:
            values[owners[id], index] = score
            exported += [] if score in exported else [score]
            filled.append(scored[id])
        else:
            lines.append(
                say(
                    f"{student} 학생의 점수는 {as_number(score)}점이지만 성적표의 {present}을(를) 그대로 두었습니다. 바꾸려면 --overwrite를 쓰세요.",
                    f"Kept {present} for {student}, whose score here is {as_number(score)}. --overwrite replaces it.",
                )
            )
    if (maximum := read_number(stated)) and maximum != (out_of or most) and not options.out_of:
        lines.append(
            say(
                f"성적표의 열은 {as_number(maximum)}점 만점이고 점수는 {as_number(out_of or most)}점 만점입니다. --scale을 쓰면 환산합니다.",
                f"The sheet's column is out of {as_number(maximum)}, and the scores out of {as_number(out_of or most)}. --scale converts them.",
            )
        )
    elif out_of and not (options.scale or options.out_of):
        lines.append(
            say(
                f"지난번처럼 {as_number(out_of)}점 만점으로 환산했습니다.",
                f"The scores are out of {as_number(out_of)}, as they were last time.",
            )
        )
    rows_filled = {owners[standing.student.id]: standing for standing in filled}
    scores = {row: score for (row, _), score in values.items() if isinstance(score, int | float)}
    values |= comments_for(rows_filled, ledger, exports, sheet, column, table.encoding)
    data, count = table.changed(values, decimal_comma=bool(re.search(r",\d\d?$", stated))), len(filled)
    done = say(f"{heading!r} 열에 점수 {count}개를 채웠습니다.", f"Filled in {count} score(s) under {heading!r}.")
    *refusals, advice = upload_advice(exports, sheet, column, rows_filled, scores, path)
    return Filled(data, [*lines, *_warnings(filled), *refusals, f"{done} {advice}"], exports)


def _out_of(
    ledger: Ledger, exports: Exports, options: Options, place: str, heading: str, column: Column, path: Path
) -> float | None:
    """What the scores are converted to, if they are. It is remembered for that `place`."""
    if column.is_scale:
        raise CourseError(
            say(
                f"{path}의 과제는 척도로 채점하게 되어 있어 Moodle이 숫자 점수를 받지 않습니다. 과제 설정에서 성적 유형을 점수로 바꾸고 채점표를 다시 내려받으세요.",
                f"The assignment of {path} is graded on a scale, so Moodle would take no number. Set its grade type to Point, and download the worksheet again.",
            )
        )
    if options.scale or options.out_of:
        exports.scales[place] = Scale(True, options.out_of)
    if not exports.scales and _was_converted(ledger):
        raise CourseError(
            say(
                "지난번에 내보낸 점수는 환산한 것으로 보입니다. --scale이나 --out-of 숫자로 만점을 한 번만 다시 알려 주세요.",
                "The scores exported last time seem to have been converted. Give --scale or --out-of NUMBER once more.",
            )
        )
    scale = exports.scales.setdefault(place, Scale())
    out_of = scale.out_of or read_number(column.out_of)
    if scale.is_converted and not out_of:
        said = f"its maximum as {column.out_of!r}, which is not clear" if column.out_of else "no maximum"
        raise CourseError(
            say(
                f"{path}에서 {heading!r} 열의 만점을 알 수 없습니다. --out-of 숫자로 알려 주세요.",
                f"{path} gives {heading!r} {said}. Give it with --out-of NUMBER.",
            )
        )
    return out_of if scale.is_converted else None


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
