"""Canvas: <name>_[LATE_]<user id>_<file id>_<file>, and the gradebook's export."""

import io
import re
import zipfile
from pathlib import PurePosixPath

from agentlib.languages import Phrase
from autograde.lms.headings import People, squeeze
from autograde.lms.system import Column, FeedbackFiles, Label, Meaning, Sheet, Told
from autograde.lms.tables import Rows, cell_at

NAME = "Canvas"
KEYS_LAST = True
FEEDBACK_ADVICE = Phrase(
    "Canvas의 과제 페이지에서 ‘제출물 다시 업로드’로 올리세요. 또 올리면 파일이 하나 더 붙습니다.",
    "On the assignment's page in Canvas, choose Re-Upload Submissions. Each upload adds another file.",
)
LATENESS_SHEET = None
EXCUSED = "EX"
# A name may hold underscores. Without LATE to show where it ends, it must then have no digits, and the ids be long.
NAME_IN_FILE = r"[^_]*|.+?(?=_LATE_)|\D+(?=_\d+_\d{3})"
FILE = re.compile(
    rf"(?P<who>{NAME_IN_FILE})(?<!_LATE)_(?P<late>LATE_)?(?P<user>\d{{1,18}})_(?P<file>\d{{1,18}})_(?P<rest>.+)"
)
ANONYMOUS = re.compile(r"(?P<who>)(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]+)_(?P<file>\d{1,18})_(?P<rest>.+)")
TEST_STUDENT = {"studenttest", "teststudent", "학생테스트", "테스트학생"}
ASSIGNMENT = re.compile(r"(.*?) *\(\d+\)")


def read_name(part: str) -> Label | None:
    found = ANONYMOUS.fullmatch(part) or FILE.fullmatch(part)
    if not found:
        return None
    told = Told(NAME, "LATE" if found["late"] else "")
    label = Label(found["rest"], NAME, found["who"], "slug", found["user"], told, NAME, int(found["file"]))
    label.who_is = "nobody" if found.re is ANONYMOUS else "slug"
    return label


def read_status(status: str) -> Meaning:
    return Meaning(is_late=status == "LATE", shows_a_deadline=status == "LATE")


def read_sheet(rows: Rows, header: int, people: People) -> Sheet | None:
    titles = [squeeze(title) for title in rows[header]]
    if "id" not in titles or not (any(title.startswith("sis") for title in titles) or _has_only_its_own(titles)):
        return None
    body = dict(enumerate(rows[header + 1 :], header + 1))
    keys = {number: cell_at(row, titles.index("id")).removesuffix(".0") for number, row in body.items()}
    # It adds rows about the assignments, which have no id, and a student of its own.
    names = {number: squeeze("".join(row[: titles.index("id")])) for number, row in body.items()}
    extra = {number for number in body if not keys[number] or names[number] in TEST_STUDENT}
    possible = [row for number, row in body.items() if number < header + 4 and not keys[number] and cell_at(row, 0)]
    columns = {
        index: Column(found[1], cell_at(possible[0], index) if possible else "")
        for index, title in enumerate(rows[header])
        if (found := ASSIGNMENT.fullmatch(title))
    }
    others = {kind: index for kind, index in people.items() if kind != "id"}
    return Sheet(header, others if others.keys() & {"number", "login"} else people, columns, NAME, keys, extra)


def feedback_file(label: Label, feedback: FeedbackFiles) -> tuple[str, bytes] | None:
    """The student gets it under their own file's name, so it must be of that file's kind."""
    packed, suffix = io.BytesIO(), PurePosixPath(label.part).suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"{feedback.name}.html", feedback.page)
    content = {".ipynb": feedback.notebook, ".json": feedback.notebook, ".html": feedback.page}.get(suffix)
    if not (content := content or packed.getvalue()):
        return None
    # Canvas takes the first two fields of digits for the ids, and ignores a name that starts with ._ or ends in link….
    who = re.sub(r"[\W_]", "", label.who)
    front = "" if label.who_is == "nobody" else f"{who}_" if who.strip("0123456789") else "student_"
    return f"{front}{label.key}_{label.order}_feedback{suffix}", content


def _has_only_its_own(titles: list[str]) -> bool:
    """Without the right to see SIS ids, an export goes straight from ID to Section."""
    return titles[:3] == ["student", "id", "section"]
