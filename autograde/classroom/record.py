"""What the course keeps of a class beside nbgrader's tables: JSON documents in the gradebook. This is format 3."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from agentlib.languages import Phrase, say
from autograde.lms.placement import Choice
from autograde.lms.roster import Student
from autograde.lms.system import Told
from autograde.notebook.verdict import Verdict

FORMAT = 3
BY_HAND = "submitted/"
# The source of what format 1 had received, at a time that it did not keep.
EARLIER = "an earlier download"
# In place of an answer's digest, for a mark that was given with no notebook.
ON_PAPER = "on paper"
NO_SUBMISSION = Phrase("제출물이 없습니다", "no submission")


@dataclass
class Attempt:
    """One file, as it was received. Its bytes are in received/<lesson>/, under `file`.

    `source` is a download's name or BY_HAND, and `name` the path in there. `run` is the last run that was given it.
    With no `student`, `doubts` says why. `content` is a digest of what the student wrote.
    `told` is what the LMS said of it, and `time` a timestamp.txt that came with it. Both are as they came.
    """

    number: int
    source: str
    name: str
    digest: str
    file: str
    received: str
    run: int = 0
    student: str = ""
    assigned_by_hand: bool = False
    set_aside: bool = False
    doubts: list[Phrase] = field(default_factory=list)
    problem: Phrase | None = None
    other_lesson: str = ""
    answers: int = 0
    content: str = ""
    number_inside: str = ""
    told: Told = Told()
    time: str = ""
    secret: str = ""
    # The instructor has lifted the confinement for this file.
    is_trusted: bool = False
    # In format 1 a flag took no points off, and a score that was given then must not fall by itself.
    flag_is_free: bool = False
    # The instructor has said that it is nobody's.
    is_ignored: bool = False

    def __str__(self) -> str:
        return say(f"제출 {self.number}({self.name})", self.in_english)

    @property
    def in_english(self) -> str:
        return f"attempt {self.number} ({self.name})"


class Shape(NamedTuple):
    """An answer without its names and spacing, and how much of it the student had to write."""

    digest: str
    size: int


@dataclass
class Result:
    """What the last grading found. Points are not here: they are in nbgrader's tables.

    The student sees all the notes but `doubts`. `edition` is a digest of the lesson that it was graded with.
    """

    attempt: int = 0
    language: str = ""
    edition: str = ""
    problem: Phrase | None = None
    doubts: list[Phrase] = field(default_factory=list)
    obstacles: list[Phrase] = field(default_factory=list)
    remarks: list[Phrase] = field(default_factory=list)
    repairs: list[Phrase] = field(default_factory=list)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    shapes: dict[str, Shape] | None = None
    # Of an exam: the one that was handed in.
    version: str = ""


@dataclass
class OutlivedMark:
    """A mark given by hand, and a digest of the answer that it was given for."""

    mark: tuple[float | None, float | None]
    answer: str


@dataclass
class Entry:
    """One student in one lesson. `choice` is the attempt that the instructor chose, or 0 for none at all."""

    choice: int | None = None
    # How many attempts there were when it was chosen.
    chosen_after: int = 0
    result: Result | None = None
    # For each cell with points, a digest of the work that it was last run on.
    answers: dict[str, str] = field(default_factory=dict)
    outlived: dict[str, OutlivedMark] = field(default_factory=dict)
    flagged: bool = False
    reported: float | None = None
    # The LMS's last word on them, which may be of a later state than any attempt.
    told: Told = Told()
    until: datetime | None = None
    # nbgrader's own extension as it was last seen or written, so that a change made there is noticed.
    extension_seconds: float = 0
    is_extended_in_nbgrader: bool = False
    # None until the instructor has said either.
    is_excused: bool | None = None
    # A digest of the file and the doubts that the instructor has looked at, and let stand.
    accepted: str = ""

    @property
    def is_on_paper(self) -> bool:
        return ON_PAPER in [*self.answers.values(), *(mark.answer for mark in self.outlived.values())]


@dataclass
class Scale:
    """How scores were converted for a sheet. With no `out_of`, it is to the column's own maximum."""

    is_converted: bool = False
    out_of: float | None = None


@dataclass
class Exported:
    """What was written into sheets for one student. `marked_at` is each such sheet's time of last marking."""

    scores: list[float] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    marked_at: list[str] = field(default_factory=list)
    was_excused: bool = False


@dataclass
class Exports:
    """What `course export` remembers. `scales` are by the sheet's LMS, or else by the column's heading."""

    column: Choice | None = None
    scales: dict[str, Scale] = field(default_factory=dict)
    students: dict[str, Exported] = field(default_factory=dict)

    def of(self, student: str) -> Exported:
        return self.students.setdefault(student, Exported())


@dataclass
class LessonRecord:
    runs: int = 0
    first_cells: list[str] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    entries: dict[str, Entry] = field(default_factory=dict)
    # The digest of each file in each folder of submitted/, as it was left.
    folders: dict[str, dict[str, str]] = field(default_factory=dict)
    exports: Exports = field(default_factory=Exports)
    # As `course due` set it, with its zone. nbgrader keeps no zone.
    due: datetime | None = None
    model_shapes: dict[str, Shape] | None = None
    # A digest of the lesson's files, and the edition that they make, which is slow to work out.
    edition_of: tuple[str, str] = ("", "")

    def entry(self, student: str) -> Entry:
        return self.entries.setdefault(student, Entry())

    def attempt(self, number: int | None) -> Attempt | None:
        return self.attempts[number - 1] if number else None

    def attempts_by_student(self) -> dict[str, list[Attempt]]:
        grouped: dict[str, list[Attempt]] = {}
        for attempt in self.attempts:
            grouped.setdefault(attempt.student, []).append(attempt)
        return grouped


@dataclass
class ClassListing:
    """One word on who is in the class: a roster, or that `students` were added or have left. Each has their section.

    `lesson` is the one that a roster was given for. `graded` had been graded by then, and `new` were not known before.
    `before` has each student whom it changed. What formats 1 and 2 knew has no time.
    """

    kind: Literal["roster", "added", "left"]
    students: dict[str, str] = field(default_factory=dict)
    given: datetime | None = None
    file: str = ""
    lesson: str = ""
    graded: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    before: dict[str, Student] = field(default_factory=dict)
    is_taken_back: bool = False

    @property
    def is_roster(self) -> bool:
        return self.kind == "roster"

    @property
    def shows_the_class(self) -> bool:
        """Not the names that were typed into Formgrader before the term began."""
        return self.is_roster and bool(self.given or self.graded)

    def precedes(self, lesson: str) -> bool:
        """With no time, it may precede any."""
        return not self.given or lesson not in self.graded or lesson == self.lesson


@dataclass
class ClassRecord:
    format: int = FORMAT
    students: dict[str, Student] = field(default_factory=dict)
    has_roster: bool = False
    listings: list[ClassListing] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)
    term_exports: Exports = field(default_factory=Exports)
    # The token of the last staged files that the gradebook has accepted.
    staged: str = ""

    @property
    def standing_listings(self) -> list[ClassListing]:
        return [listing for listing in self.listings if not listing.is_taken_back]
