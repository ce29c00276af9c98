"""One assignment as a person marks it: each student's answer to each cell with points, and what has been given for it."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from agentlib.languages import Phrase, say
from agentlib.pictures.canvas import columns
from autograde import CourseError
from autograde.classroom.folder import Classroom
from autograde.classroom.gradebook import CLASS, Grade, LessonGradebook, Submission
from autograde.classroom.ledger import Ledger
from autograde.classroom.record import ClassRecord, Entry
from autograde.lms.roster import Student
from autograde.notebook.cells import COURSE_PREFIX, Cell, fingerprint, grade_id, is_answer
from autograde.notebook.reading import Unreadable, read_saved
from autograde.notebook.template import Template

# Excel holds 32,767 UTF-16 units in a cell, and shows 409 points of a row.
MOST_CHARACTERS, MOST_LINES = 16_000, 27
ANSWER_WIDTH = 90
GOES_ON = Phrase(
    "[긴 답이라 끝이 가려질 수 있습니다. 수식 입력줄이나 Formgrader에서 읽으세요.]",
    "[A long answer, whose end may be hidden. Read it in the formula bar, or in Formgrader.]",
)


@dataclass
class MarkSheets:
    """By student and row name, a digest of each answer that was ever put in a sheet; and of each file that was read."""

    shown: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    read: list[str] = field(default_factory=list)


@dataclass(eq=False)
class MarkedNotebook:
    """An assignment that is no lesson may have several, and then `prefix` tells their cells apart."""

    gradebook: LessonGradebook
    outline: Template
    prefix: str = ""

    def exercise_of(self, cell: str) -> str:
        return self.outline.exercise_of.get(cell, cell)


@dataclass(eq=False)
class AnswerToMark:
    """A mark `is_outlived` if it was given for an earlier answer."""

    student: Student
    notebook: MarkedNotebook
    cell: str
    most: float
    work: str
    grade: Grade | None
    comment: str
    waits: bool
    is_outlived: bool

    @property
    def name(self) -> str:
        return self.notebook.prefix + self.cell

    @property
    def exercise(self) -> str:
        return self.notebook.exercise_of(self.cell)

    @property
    def mark(self) -> float | None:
        return self.grade.by_hand if self.grade else None

    @property
    def digest(self) -> str:
        return fingerprint(self.work)

    @functools.cached_property
    def text(self) -> str:
        """What a spreadsheet's cell can hold of it."""
        text = "".join(
            letter for letter in self.work[:MOST_CHARACTERS] if letter.isprintable() or letter in "\n\t\xa0\u3000"
        )
        if lines_in(text, ANSWER_WIDTH) > MOST_LINES:
            text = say(*GOES_ON) + "\n" + text
        return text + (f"\n[… Formgrader, {self.digest}]" if len(self.work) > MOST_CHARACTERS else "")


def lines_in(text: str, width: int) -> int:
    """In a cell of that width, where words wrap. It errs on the high side."""
    return sum(math.ceil(columns(line) / (0.9 * width)) or 1 for line in text.split("\n"))


class MarkBook:
    """Only a lesson has a `ledger`."""

    def __init__(self, classroom: Classroom, name: str, notebooks: list[MarkedNotebook], ledger: Ledger | None) -> None:
        self.classroom, self.name, self.notebooks, self.ledger = classroom, name, notebooks, ledger
        self._gradebook = gradebook = notebooks[0].gradebook
        record = ledger.class_record if ledger else gradebook.load(CLASS, ClassRecord) or ClassRecord()
        self.students = {student.id: student for student in gradebook.students()} | record.students
        self.sheets = gradebook.load(f"marks/{name}", MarkSheets) or MarkSheets()
        self.answers: dict[str, list[AnswerToMark]] = defaultdict(list)
        for notebook in notebooks:
            for answer in self._answers_in(notebook):
                self.answers[answer.student.id].append(answer)

    def to_mark(self, everything: bool) -> list[AnswerToMark]:
        """What waits is in the order of the exercises, which are marked one at a time. A paper is entered whole."""
        students = sorted(self.students.values(), key=lambda student: student.shown_id)
        rows = [self.answers[student.id] for student in students]
        if everything:
            return [answer for row in rows for answer in row if answer.student.enrolled or answer.grade]
        return [answer for column in zip(*rows, strict=True) for answer in column if answer.waits]

    def shown(self, answer: AnswerToMark) -> list[str]:
        return self.sheets.shown.get(answer.student.id, {}).get(answer.name, [])

    def save(self, shown: list[AnswerToMark]) -> None:
        """The caller commits."""
        for answer in shown:
            self.sheets.shown.setdefault(answer.student.id, {})[answer.name] = sorted(
                {*self.shown(answer), answer.digest}
            )
        self._gradebook.save(f"marks/{self.name}", self.sheets)

    def _answers_in(self, notebook: MarkedNotebook) -> Iterator[AnswerToMark]:
        gradebook, position = notebook.gradebook, notebook.outline.position
        submissions, comments = gradebook.submissions(), gradebook.comments()
        points = sorted(gradebook.points.items(), key=lambda pair: (position.get(pair[0], 0), pair[0]))
        for id, student in self.students.items():
            entry = (self.ledger and self.ledger.record.entries.get(id)) or Entry()
            submission = submissions.get(id)
            is_scored = bool(submission and self._is_scored(submission, entry))
            work = _work_in(self._cells(id, notebook, entry), notebook.outline, bool(self.ledger)) if is_scored else {}
            for cell, most in points:
                grade, exercise = submission.grades.get(cell) if submission else None, notebook.exercise_of(cell)
                texts = work.get(exercise, [])
                doubts = (
                    [note for note in entry.result.doubts if note.en.startswith(f"{cell}: ")] if entry.result else []
                )
                # A written answer that is not in its cell got 0, and needs a person's look as much as any.
                is_elsewhere = bool(doubts and cell == exercise and grade and grade.automatic == 0)
                if is_elsewhere:
                    texts = [f"[{say(*doubts[0])}]", *work.get("", [])]
                waits = (
                    is_scored and grade is not None and (grade.needs_a_look or (is_elsewhere and grade.by_hand is None))
                )
                comment, is_outlived = comments.get((id, exercise), ""), waits and cell in entry.outlived
                yield AnswerToMark(
                    student, notebook, cell, most, "\n\n".join(texts), grade, comment, waits, is_outlived
                )

    def _is_scored(self, submission: Submission, entry: Entry) -> bool:
        if entry.result:
            return not entry.result.problem
        return not self.ledger or any(grade.score is not None for grade in submission.grades.values())

    def _cells(self, student: str, notebook: MarkedNotebook, entry: Entry) -> list[Cell]:
        if entry.is_on_paper and not entry.result:
            return []
        path = self.classroom.autograded / student / self.name / f"{notebook.gradebook.notebook.name}.ipynb"
        try:
            return read_saved(path, most_bytes=float("inf")).cells
        except Unreadable:
            if not entry.result:
                return []
            raise CourseError(
                say(
                    f"{path} 파일이 없거나 손상되었습니다. 다시 채점하세요: course grade {self.name}",
                    f"{path} is missing or damaged. Grade again: course grade {self.name}",
                )
            ) from None


def _work_in(cells: list[Cell], outline: Template, is_rebuilt: bool) -> dict[str, list[str]]:
    """Each exercise's answer, with the student's own cells that stand with it. Under "" is all else that they wrote."""
    work: dict[str, list[str]] = defaultdict(list)
    exercise = None
    for cell in cells:
        is_own = cell["id"].startswith("own-") or not (
            is_rebuilt or grade_id(cell) or COURSE_PREFIX + cell["id"] in outline.by_id
        )
        if not is_own:
            exercise = outline.exercise_of.get(grade_id(cell), grade_id(cell) or None)
        if text := str(cell["metadata"].get("typed", cell["source"])).strip():
            if exercise and (is_own or is_answer(cell)):
                work[exercise].append(text)
            if is_own or ("typed" in cell["metadata"] and not is_answer(cell)):
                work[""].append(text)
    return work
