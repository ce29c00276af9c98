"""What the grader needs to know of one LMS."""

import functools
import importlib
import pkgutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from agentlib.languages import Phrase
from autograde.lms.headings import People
from autograde.lms.tables import Rows


@dataclass(frozen=True)
class Told:
    """What an LMS said of one hand-in, in its own words. `due` is its deadline for this student, if it gave one."""

    system: str = ""
    status: str = ""
    time: str = ""
    due: str = ""

    @property
    def meaning(self) -> "Meaning":
        return systems()[self.system].read_status(self.status) if self.system else Meaning()


@dataclass(frozen=True)
class Meaning:
    """What a status means. `is_late` is None if it does not say, and `delay` is the least and most seconds."""

    is_late: bool | None = None
    delay: tuple[float, float] | None = None
    state: Literal["", "draft", "reopened", "nothing"] = ""
    # An LMS with no deadline calls nothing late, so its silence needs this to be believed.
    shows_a_deadline: bool = False


@dataclass
class Label:
    """What a file's path says. The LMS wrote `who` and `key`, and the student wrote `rest`.

    `who` is the person's whole name, a `slug` of it, or their `username` after the assignment's title.
    Under anonymous marking it is `nobody`.
    Of two files with one `series`, the one with the higher `order` was handed in later.
    """

    rest: str
    system: str = ""
    who: str = ""
    who_is: Literal["name", "slug", "username", "nobody"] = "name"
    key: str = ""
    told: Told = Told()
    series: str = ""
    order: int = 0
    is_receipt: bool = False
    # The folder or file name that all this was read from.
    part: str = ""


@dataclass
class Column:
    """One that takes scores. `title` is its heading without what the LMS adds, and `out_of` its maximum as written.

    `comments` is the column for remarks on it, and `comment_format` one that must say that they are HTML.
    """

    title: str
    out_of: str = ""
    comments: int | None = None
    comment_format: int | None = None
    # It takes words, such as Good, and no number.
    is_scale: bool = False


@dataclass
class FeedbackFiles:
    """One student's, in the forms that an LMS may need."""

    name: str
    page: bytes
    notebook: bytes


@dataclass
class Sheet:
    """`keys` is the LMS's own id for the person in each row. `extra` rows are not about a student.

    A sheet that is `per_assignment` has one column, which does not say which assignment it is.
    """

    header: int
    people: People
    columns: dict[int, Column]
    system: str = ""
    keys: dict[int, str] = field(default_factory=dict)
    extra: set[int] = field(default_factory=set)
    per_assignment: bool = False
    # These three are by row. The LMS takes no score for a `locked` one, nor for one marked since `marked_at`.
    told: dict[int, Told] = field(default_factory=dict)
    locked: set[int] = field(default_factory=set)
    marked_at: dict[int, str] = field(default_factory=dict)
    is_in_english: bool = True


class System(Protocol):
    NAME: str
    # False if its ids for people are drawn afresh for each assignment.
    KEYS_LAST: bool
    # Where its zip of feedback is uploaded, or None if it takes none.
    FEEDBACK_ADVICE: Phrase | None
    # The sheet that says who was late, allowing for its own extensions, or None if it has none.
    LATENESS_SHEET: Phrase | None
    # What its gradebook takes in place of a score to excuse a student, if anything.
    EXCUSED: str

    def read_name(self, part: str) -> Label | None:
        """`part` is one folder or file name in a download."""

    def read_status(self, status: str) -> Meaning: ...

    def read_sheet(self, rows: Rows, header: int, people: People) -> Sheet | None: ...

    def feedback_file(self, label: Label, feedback: FeedbackFiles) -> tuple[str, bytes] | None:
        """Its path in the zip, and its content. `label` is that of the student's upload."""


@functools.cache
def systems() -> dict[str, System]:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules: list[Any] = [importlib.import_module(f"{__package__}.{name}") for name in names]
    return {module.NAME: module for module in modules if hasattr(module, "read_name")}


def read_label(path: str, lesson: str) -> Label:
    # The lesson's id has a number and underscores, which could pass for an LMS's fields.
    parts = path.replace(lesson, "lesson").split("/")
    for index, part in enumerate(parts):
        labels = [label for system in systems().values() if (label := system.read_name(part))]
        if labels:
            # The reading that explains the most of the name.
            label = min(labels, key=lambda label: len(label.rest))
            label.part = path.split("/")[index]
            label.rest = "/".join([label.rest, *parts[index + 1 :]])
            return label
    return Label("/".join(parts))
