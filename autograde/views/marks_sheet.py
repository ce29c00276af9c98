"""marks/<lesson>.xlsx: a row for each answer to mark, and a second tab with the tasks and their rubrics."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.dimensions import RowDimension

from agentlib.languages import say
from autograde.classroom.folder import Classroom
from autograde.classroom.mark_book import ANSWER_WIDTH, MOST_LINES, AnswerToMark, MarkBook, lines_in
from autograde.lms.tables import as_text
from autograde.notebook.cells import in_language, is_answer, is_task

WIDTHS = {"student_id": 14, "exercise": 24, "answer": ANSWER_WIDTH, "max": 7, "mark": 8, "comment": 45}
# For a paper, or an appeal. What is stored is never put under mark or comment, where an old sheet would bring it back.
MORE_WIDTHS = {"name": 20, "stored_score": 14, "stored_comment": 40}
TOP = Alignment(vertical="top", wrap_text=True)
TO_FILL_IN = PatternFill("solid", start_color="FFF9E5")
RULED = Border(*[Side("thin", "BFBFBF")] * 4)
LINE_POINTS = 15


class FittedRow(RowDimension):
    """Calc shows one line of a row that has no height. One that is not `customHeight` is fitted again after a sort."""

    customHeight = False


def sheet_path(classroom: Classroom, name: str) -> Path:
    return classroom.root / "marks" / f"{name}.xlsx"


def marks_workbook(book: MarkBook, answers: list[AnswerToMark], with_stored: bool) -> bytes:
    workbook = Workbook()
    sheet = workbook.active
    sheet.title = re.sub(r"[\\/*?:\[\]']", " ", book.name)[:31]
    rows = [
        [answer.student.shown_id, answer.name, answer.text, answer.most, None, None]
        + ([answer.student.name, answer.grade and answer.grade.score, answer.comment] if with_stored else [])
        for answer in answers
    ]
    _fill(sheet, WIDTHS | (MORE_WIDTHS if with_stored else {}), rows)
    sheet.auto_filter.ref = sheet.dimensions
    for mark, comment in sheet.iter_rows(min_row=2, min_col=5, max_col=6) if rows else []:
        mark.fill = comment.fill = TO_FILL_IN
        # So that "- too short" is not taken for a formula.
        comment.number_format = "@"
    if rows:
        in_range = DataValidation(
            "decimal", "0", "$D2", operator="between", errorStyle="warning", showErrorMessage=True
        )
        in_range.error = say("점수는 0부터 max까지의 수입니다.", "A mark is a number from 0 to max.")
        in_range.add(f"E2:E{len(rows) + 1}")
        sheet.add_data_validation(in_range)
    rubrics = list(_rubrics(answers, book.classroom.language))
    _fill(workbook.create_sheet("rubric"), {"exercise": 24, "max": 7, "rubric": 90, "model_answer": 70}, rubrics)
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()


def _rubrics(answers: list[AnswerToMark], language: str) -> Iterator[list[Any]]:
    """The task has the rubric that students saw. A mark scheme is in the task, or in the model answer."""
    for name, answer in {answer.name: answer for answer in answers}.items():
        outline, task, model = answer.notebook.outline, "", ""
        if cell := outline.by_id.get(answer.exercise):
            task = cell["source"] if is_task(cell) else outline.task_of(answer.exercise, language)
            model = in_language(cell["source"], language) if is_answer(cell) else ""
        yield [
            name,
            answer.most,
            re.sub(r"(?ms)<details>.*?</details>\s*|^#+ |^\|[-:| ]+\|\n", "", task).strip(),
            model,
        ]


def _fill(sheet: Any, widths: dict[str, int], rows: list[list[Any]]) -> None:
    for number, row in enumerate([list(widths), *rows], 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column)
            cell.alignment, cell.border = TOP, RULED
            if value and isinstance(value, str):
                # The apostrophe is for when the sheet is saved as CSV, and opened again.
                text = as_text(ILLEGAL_CHARACTERS_RE.sub("", value))
                # In a workbook _x0041_ spells A, unless a space of no width breaks it.
                cell.value, cell.data_type = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_\u200b", text), "s"
            elif value != "":
                cell.value = value
        lines = max(lines_in(str(value), width) for value, width in zip(row, widths.values(), strict=True))
        sheet.row_dimensions[number] = FittedRow(sheet, number, ht=LINE_POINTS * min(lines, MOST_LINES) + 4)
    for heading, width in zip(sheet[1], widths.values(), strict=True):
        heading.font, sheet.column_dimensions[heading.column_letter].width = Font("Calibri", 11, bold=True), width
    sheet.freeze_panes, sheet.print_title_rows = "A2", "1:1"
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
