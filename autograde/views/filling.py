"""Puts scores into one column of a grade sheet, a lesson's or the term's. A mark given by hand in the LMS stays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Literal

from agentlib.languages import say
from autograde import CourseError
from autograde.classroom.record import Exports, Scale
from autograde.lms.roster import Student, sheet_in
from autograde.lms.system import Column, Sheet, systems
from autograde.lms.tables import Changes, Table, as_number, cell_at, read_number
from autograde.views.uploading import upload_advice

# Blackboard adds an earlier attempt's score in brackets.
NOT_A_MARK = re.compile(r"(?i)-?|(needs grading|needs marking|in progress|채점 필요|진행 중) *(\(.*\))?")
EXCUSED: Final = "excused"
Score = float | Literal["excused"] | None
Scores = dict[str, Score]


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


def grade_sheet(table: Table, path: Path) -> Sheet:
    sheet = sheet_in(table.rows)
    if not (sheet.people or sheet.per_assignment):
        raise CourseError(
            say(
                f"{path}에 학생을 나타내는 열이 없습니다. 성적표를 다시 내려받거나 열 제목을 ‘학번’이나 Student ID로 바꾸세요.",
                f"{path} has no column of students. Download the sheet again, or head one 학번 or Student ID.",
            )
        )
    return sheet


class Filling:
    """`owners` has each student's row, and `rows` the student of each row that was filled."""

    def __init__(
        self, table: Table, sheet: Sheet, index: int, owners: dict[str, int], exports: Exports, path: Path
    ) -> None:
        self._table, self._sheet, self._index, self._owners, self._path = table, sheet, index, owners, path
        self._heading, self._column = table.rows[sheet.header][index], sheet.columns.get(index, Column(""))
        self._exports, self._excuse = exports, systems()[sheet.system].EXCUSED if sheet.system else EXCUSED
        self.values: Changes = {}
        self.rows: dict[int, Student] = {}

    def fill(self, students: dict[str, Student], scores: Scores, most: float, options: Options) -> list[str]:
        """Returns what the instructor should be told."""
        out_of, lines = self._out_of(options), list[str]()
        factor = out_of / most if out_of and most else 1
        for id, student in students.items():
            score = scores.get(id)
            score = round(score * factor, 2) if isinstance(score, int | float) else score
            if id in self._owners:
                lines += self._put(student, score, options.overwrite)
            # The LMS has dropped one who left.
            elif score is not None and student.enrolled:
                lines.append(_by_hand(student, score))
        if (maximum := read_number(self._column.out_of)) and maximum != (out_of or most) and not options.out_of:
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
        return lines

    def done(self, lines: list[str]) -> Filled:
        column, heading, count = self._column, self._heading, len(self.rows)
        scores = {row: score for (row, _), score in self.values.items() if isinstance(score, int | float)}
        data = self._table.changed(self.values, decimal_comma=bool(re.search(r",\d\d?$", column.out_of)))
        done = say(f"{heading!r} 열에 점수 {count}개를 채웠습니다.", f"Filled in {count} score(s) under {heading!r}.")
        *refusals, advice = upload_advice(self._exports, self._sheet, column, self.rows, scores, self._path)
        return Filled(data, [*lines, *refusals, f"{done} {advice}"], self._exports)

    def _put(self, student: Student, score: Score, overwrite: bool) -> Iterator[str]:
        row, exported, excuse = self._owners[student.id], self._exports.of(student.id), self._excuse
        present, place = cell_at(self._table.rows[row], self._index), (row, self._index)
        says_excused = bool(excuse) and present.casefold() == excuse.casefold()
        # A mark that this command did not put there was given by hand in the LMS.
        is_ours = exported.was_excused if says_excused else read_number(present) in exported.scores
        is_same = says_excused if score == EXCUSED else read_number(present) == score
        if score == EXCUSED and not excuse:
            yield say(
                f"{student} 학생은 면제인데 {self._sheet.system}은(는) 성적표로 면제를 받지 않습니다. 그곳의 성적부에서 직접 제외하세요.",
                f"{student} is excused, which {self._sheet.system} cannot be told in a sheet. Exclude the grade in its gradebook.",
            )
            score = None
        if score is None:
            if is_ours:
                self.values[place] = None
                yield say(
                    f"{student} 학생은 이제 점수가 없어 {present}을(를) 지웠습니다. LMS에서도 지워지는지 확인하세요.",
                    f"Took {present} out for {student}, who has no score now. See that the LMS drops it too.",
                )
        elif not (overwrite or is_ours or is_same or NOT_A_MARK.fullmatch(present)):
            shown = say("면제", EXCUSED) if isinstance(score, str) else as_number(score) + say("점", "")
            yield say(
                f"{student} 학생의 점수는 {shown}이지만 성적표의 {present}을(를) 그대로 두었습니다. 바꾸려면 --overwrite를 쓰세요.",
                f"Kept {present} for {student}, whose score here is {shown}. --overwrite replaces it.",
            )
        elif isinstance(score, str):
            self.values[place], self.rows[row], exported.was_excused = lambda _: excuse, student, True
        else:
            self.values[place], self.rows[row] = score, student
            exported.scores += [] if score in exported.scores else [score]

    def _out_of(self, options: Options) -> float | None:
        """What the scores are converted to, if they are. It is remembered for the LMS, or else for the heading."""
        column, heading, path = self._column, self._heading, self._path
        if column.is_scale:
            raise CourseError(
                say(
                    f"{path}의 과제는 척도로 채점하게 되어 있어 Moodle이 숫자 점수를 받지 않습니다. 과제 설정에서 성적 유형을 점수로 바꾸고 채점표를 다시 내려받으세요.",
                    f"The assignment of {path} is graded on a scale, so Moodle would take no number. Set its grade type to Point, and download the worksheet again.",
                )
            )
        place = self._sheet.system or heading
        if options.scale or options.out_of:
            self._exports.scales[place] = Scale(True, options.out_of)
        scale = self._exports.scales.setdefault(place, Scale())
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


def _by_hand(student: Student, score: float | str) -> str:
    if isinstance(score, str):
        ko, en = "직접 면제로 표시하세요", "excuse them by hand"
    else:
        ko, en = f"{as_number(score)}점을 직접 입력하세요", f"enter {as_number(score)} by hand"
    return say(
        f"성적표에서 {student} 학생의 행을 하나로 찾지 못했습니다. {ko}.",
        f"No single row of the sheet is {student}'s: {en}.",
    )
