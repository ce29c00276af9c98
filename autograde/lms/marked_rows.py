"""The rows of a marks sheet, as assistants leave them: sorted, cut down, spread over tabs or saved as CSV."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError
from autograde.lms.headings import HEADINGS, squeeze
from autograde.lms.roster import TOTALS
from autograde.lms.tables import cell_at, read_number, read_table, tidy

# The first of a list that a table has is the one used.
COLUMNS = {
    "student": [*HEADINGS["number"], *HEADINGS["login"], "id", "student", "학생"],
    "exercise": ["exercise", "question", "문제", "문항"],
    "answer": ["answer", "답", "답안"],
    "most": ["max", "배점"],
    "mark": ["mark", "marks", "score", "points", "점수"],
    "comment": ["comment", "comments", "의견", "코멘트"],
    "name": ["name", "이름", "성명"],
}


@dataclass
class MarkedRow:
    """One with a mark or a comment. `tab` is its worksheet's title, if it has one."""

    path: Path
    tab: str
    number: int
    student: str
    exercise: str
    answer: str
    most: str
    mark: str
    comment: str
    name: str

    @property
    def place(self) -> str:
        file = f"{self.path.name} [{self.tab}]" if self.tab else self.path.name
        return say(f"{file} {self.number}행", f"{file}, row {self.number}")


def read_marked_rows(path: Path) -> list[MarkedRow]:
    found, has_header = [], False
    for tab, rows in read_table(path, lambda top: any(map(_columns, top))).as_typed().items():
        columns: dict[str, list[int]] = {}
        for number, row in enumerate(rows, 1):
            # Sheets that were pasted one below another each have their header.
            if heading := _columns(row):
                columns, has_header = heading, True
            elif columns:
                found += _marked(row, columns, path, tab, number)
    if not has_header:
        raise CourseError(
            say(
                f"{path}에 student_id 열과 mark 열이 없습니다. 두 열과 그 제목을 되살리세요.",
                f"{path} lacks the column student_id or mark. Put both back, with their headings.",
            )
        )
    return found


def read_mark(text: str, most: float) -> float | None:
    """2.5, "2,5", ".5", "2점" and "2 / 3" are marks, the last only if 3 is the `most`."""
    if re.fullmatch(r"\d(\.\d+)?[eE][-+]?\d\d?", text):
        return float(text)
    found = re.fullmatch(
        r"([-−+]?) ?([\d.,]*\d)\.? ?(?:점|/ ?([\d.,]+))?", unicodedata.normalize("NFKC", text).lstrip("'")
    )
    if not found or (found[3] and read_number(found[3]) != most):
        return None
    number = read_number(re.sub(r"^(?=[.,])", "0", found[2]))
    return -number if number and found[1] in ("-", "−") else number


def _columns(row: list[str]) -> dict[str, list[int]]:
    """Empty unless `row` is a header."""
    forms = [{squeeze(cell), squeeze(cell.partition("(")[0])} for cell in (tidy(cell[:60]) for cell in row)]
    found = {}
    for kind, headings in COLUMNS.items():
        places = ([index for index, form in enumerate(forms) if heading in form] for heading in headings)
        found[kind] = next(filter(None, places), [])
    return found if found["student"] and (found["mark"] or found["comment"]) else {}


def _marked(row: list[str], columns: dict[str, list[int]], path: Path, tab: str, number: int) -> list[MarkedRow]:
    """Two columns of marks, side by side, are two people's."""
    cells = {kind: [cell_at(row, index) for index in indexes] or [""] for kind, indexes in columns.items()}
    values = {kind: tidy(texts[0]) for kind, texts in cells.items()}
    values["student"] = re.sub(r"^(\d+)\.0+$", r"\1", unicodedata.normalize("NFKC", values["student"]).lstrip("'"))
    lines = (line for text in cells["comment"] for line in text.splitlines())
    # A comment is Markdown, in which the indentation counts.
    values["comment"] = "\n".join(line[: len(line) - len(line.lstrip(" "))] + tidy(line) for line in lines).strip()
    if not values["exercise"] and TOTALS.fullmatch(squeeze(values["student"])):
        return []
    marks = [mark for mark in map(tidy, cells["mark"]) if mark] or ([""] if values["comment"] else [])
    return [MarkedRow(path, tab, number, **values | {"mark": mark}) for mark in marks]
