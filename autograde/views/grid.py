"""The report's table of students by lessons, in blocks that fit the width of A4."""

import math

from markupsafe import Markup

from agentlib.languages import Phrase
from autograde.lms.roster import Student
from autograde.lms.tables import as_number
from autograde.views.term import Term, TermCell, TermColumn

# Each has a sign as well as a colour, for a printer that has none.
STATES = {
    "review": ("?", Phrase("확인 필요", "in review")),
    "unmarked": ("*", Phrase("채점 전인 답이 있음", "an answer is unmarked")),
    "unreadable": ("!", Phrase("읽을 수 없음", "unreadable")),
    "missing": ("×", Phrase("미제출", "missing")),
    "extended": ("…", Phrase("기한 연장 중", "extended")),
    "excused": ("E", Phrase("면제", "excused")),
    "undecided": ("○", Phrase("수강하지 않던 때(결정 전)", "not in the class then: to decide")),
    "left?": ("–?", Phrase("명단에서 빠진 뒤(결정 전)", "off the roster: to decide")),
    "left": ("–", Phrase("그만둔 뒤", "left")),
}
# In ems of the printed table: what the name and the total leave, a digit of a wide font, and a cell's margins.
ROOM, DIGIT, MARGINS = 57, 0.64, 0.35


def states(language: str) -> dict[str, tuple[str, str]]:
    return {state: (sign, word.said_in(language)) for state, (sign, word) in STATES.items()}


def blocks_of(term: Term) -> list[list[TermColumn]]:
    """As few as will fit, of about one width."""
    columns = term.graded
    widths = [MARGINS + DIGIT * max(2, *(len(_text_of(mark)) for mark in each.marks.values())) for each in columns]
    for count in range(1, len(columns) + 1):
        size = math.ceil(len(columns) / count)
        starts = range(0, len(columns), size)
        if all(sum(widths[start : start + size]) <= ROOM for start in starts):
            return [columns[start : start + size] for start in starts]
    return []


def cells_of(term: Term, student: Student, columns: list[TermColumn]) -> Markup:
    """Here, since a template is slow at 15,000 of them. Nothing in a cell is a student's text."""
    cells = []
    for column in columns:
        mark = term.mark_of(student, column)
        band = max(0, min(int(4 * (mark.score or 0) / (column.most or 1)), 4))
        look = f"b{band}" if mark.state == "scored" else mark.state
        cells.append(f'<td class="{look}{" late" if mark.is_late else ""}">{_text_of(mark)}</td> ')
    return Markup("".join(cells))


def _text_of(mark: TermCell) -> str:
    return as_number(mark.score) + (STATES[mark.state][0] if mark.state in STATES else "")
