"""Blackboard: <title>_<username>_attempt_<time>_<file>, with a receipt, and the Grade Center's download."""

import re

from autograde.lms.headings import People, comments_after
from autograde.lms.system import Column, FeedbackFiles, Label, Meaning, Sheet, Told
from autograde.lms.tables import Rows

NAME = "Blackboard"
KEYS_LAST = True
FEEDBACK_ADVICE = None
LATENESS_SHEET = None
EXCUSED = ""
# The word before the time is "attempt" in the user's language.
FILE = re.compile(r"(?P<who>.+_.+)_[^\d_]+_(?P<time>\d{4}(-\d\d){5})(_(?P<rest>.*)|(?P<receipt>\.txt))")
COLUMN = re.compile(r"(?P<title>.*?) *(\[(?P<about>[^\[\]]*)\])? ?\| ?\d+")


def read_name(part: str) -> Label | None:
    found = FILE.fullmatch(part)
    if not found:
        return None
    label = Label(found["rest"] or "", NAME, found["who"], "username", is_receipt=bool(found["receipt"]))
    label.told, label.series, label.order = (
        Told(NAME, time=found["time"]),
        found["who"],
        int(found["time"].replace("-", "")),
    )
    return label


def read_status(status: str) -> Meaning:
    """It gives only a time."""
    return Meaning()


def read_sheet(rows: Rows, header: int, people: People) -> Sheet | None:
    columns = {
        index: Column(found["title"], "".join(re.findall(r"\d(?:[\d., ]*\d)?", found["about"] or "")[:1]))
        for index, title in enumerate(rows[header])
        if (found := COLUMN.fullmatch(title))
    }
    for index, column in columns.items():
        # Grading Notes, Notes Format, Feedback to Learner, Feedback Format.
        end = min([other for other in columns if other > index] + [index + 5])
        places = [place for place in range(index, end - 1) if comments_after(rows[header], place) is not None]
        column.comments, column.comment_format = [*(place + 1 for place in places), None, None][:2]
    return Sheet(header, people, columns, NAME) if columns else None


def feedback_file(label: Label, feedback: FeedbackFiles) -> None:
    """It takes no files in bulk."""
