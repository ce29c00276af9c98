"""Moodle: <name>_<participant>_assignsubmission_file/<file>, an assignment's worksheet, and the gradebook's export."""

import re
from typing import Literal

from agentlib.languages import Phrase
from autograde.lms.headings import COMMENTS, People, squeeze
from autograde.lms.system import Column, FeedbackFiles, Label, Meaning, Sheet, Told
from autograde.lms.tables import Rows, cell_at, read_number

NAME = "Moodle"
KEYS_LAST = False
FEEDBACK_ADVICE = Phrase(
    "Moodle의 제출물 화면에서 채점표를 먼저 올린 뒤, 여러 피드백 파일을 zip으로 올리는 메뉴로 올리세요.",
    "On Moodle's Submissions page, upload the grading worksheet first. Then choose Upload multiple feedback files in a zip.",
)
LATENESS_SHEET = Phrase("Moodle의 채점표", "Moodle's worksheet")
EXCUSED = ""
FILE = re.compile(r"(?P<who>.+)_(?P<participant>\d+)_assignsubmission_[a-z]+(_(?P<rest>.*))?")
PARTICIPANT = re.compile(r"[^\W\d][^\d]{2,}?(\d+)")
# "Assignment: Title (Real)". The same item can also be exported as a percentage or a letter, which take no score.
GRADE_ITEM = re.compile(r"[^:]+: (?P<title>.+) \((?P<form>[^()]+)\)")
NOT_POINTS = ("percentage", "letter", "feedback", "백분율", "문자", "피드백")
DATE_OR_NONE = re.compile(r"-|.*(\d{4}.*\d[:.]\d\d|\d:\d\d.*\d{4}).*")
ANONYMOUS = ("Participant", "참가자")
# A worksheet's headings, in English and Korean, without case, spaces or punctuation.
HEADINGS = {
    "status": ("status", "상태"),
    "due": ("duedate", "마감일시"),
    "grade": ("grade", "성적", "점수"),
    "most": ("maximumgrade",),
    "scale": ("scale", "척도"),
    "open": ("gradecanbechanged",),
    "time": ("lastmodifiedsubmission", "마지막수정됨제출"),
    "marked": ("lastmodifiedgrade", "마지막수정됨성적"),
}
STATES: dict[tuple[str, str], Literal["", "draft", "reopened", "nothing"]] = {
    ("Submitted for grading", "채점을 위해 제출"): "",
    ("Draft", "초안"): "draft",
    ("Reopened", "다시 오픈"): "reopened",
    ("No submission", "제출이 없"): "nothing",
}
LATE = re.compile(r"\d.*(\blate\b|늦음)")
DEADLINE = re.compile(r"Extension granted|overdue|연장되었|지났습니다")
UNITS = {"year|년": 365 * 86400, "day|일": 86400, "hour|시간": 3600, "min|분": 60, "sec|초": 1}


def read_name(part: str) -> Label | None:
    found = FILE.fullmatch(part)
    if not found:
        return None
    who_is: Literal["name", "nobody"] = "nobody" if found["who"] in ANONYMOUS else "name"
    return Label(found["rest"] or "", NAME, found["who"], who_is, found["participant"], Told(NAME))


def read_status(status: str) -> Meaning:
    """Its lateness allows for extensions and overrides. That of a reopened attempt is the reopening's."""
    state = next((state for starts, state in STATES.items() if status.startswith(starts)), None)
    late = next(filter(LATE.search, status.split(" - ")), "")
    has_deadline = bool(late or DEADLINE.search(status))
    if state is None or state in ("reopened", "nothing"):
        return Meaning(state=state or "", shows_a_deadline=has_deadline)
    return Meaning(bool(late), _delay(late), state, has_deadline)


def _delay(late: str) -> tuple[float, float] | None:
    """Moodle gives the largest unit and the next, and drops the rest."""
    counts = {size: int(found[1]) for unit, size in UNITS.items() if (found := re.search(rf"(\d+) ?({unit})", late))}
    if not counts:
        return None
    least = sum(size * count for size, count in counts.items())
    return least, least + next((size for size in UNITS.values() if size < max(counts)), 1) - 1


def read_sheet(rows: Rows, header: int, people: People) -> Sheet | None:
    items = {index: found for index, title in enumerate(rows[header]) if (found := GRADE_ITEM.fullmatch(title))}
    if items:
        columns = {
            index: Column(item["title"]) for index, item in items.items() if squeeze(item["form"]) not in NOT_POINTS
        }
        remarks = {item["title"]: index for index, item in items.items() if COMMENTS.search(item["form"])}
        for column in columns.values():
            column.comments = remarks.get(column.title)
        return Sheet(header, people, columns, NAME)
    return _worksheet(rows, header, people)


def _worksheet(rows: Rows, header: int, people: People) -> Sheet | None:
    """Its headings are in the user's language, so it is known by its shape."""
    body = {number: row for number, row in enumerate(rows[header + 1 :], header + 1) if any(row)}
    key_at = people.get("participant", 0)
    keys = {number: found[1] for number, row in body.items() if (found := PARTICIPANT.fullmatch(cell_at(row, key_at)))}
    if 2 * len(keys) < max(len(body), 1):
        return None
    first, titles = body[min(keys)], [squeeze(title) for title in rows[header]]
    at = {kind: titles.index(title) for kind, known in HEADINGS.items() for title in known[::-1] if title in titles}
    # In another language, the grade is just before the maximum, which every row repeats.
    repeated = [
        index - 1
        for index in range(3, len(first))
        if read_number(first[index]) and all(cell_at(body[number], index) == first[index] for number in keys)
    ]
    if key_at and not first[key_at].startswith(ANONYMOUS):
        return None
    if "participant" not in people and not (repeated and re.search(r"\D[ /]|[가-힣]", first[0])):
        return None
    # Under anonymous marking the status comes first, where the name would be.
    is_anonymous = at.get("status") == 1 or all(body[number][1:2] and body[number][1].endswith(" -") for number in keys)
    others = {kind: index for kind, index in people.items() if index != key_at}
    people = ({} if is_anonymous or key_at else {"name": 1}) | others
    sheet = Sheet(header, people, {}, NAME, keys, set(body) - set(keys), per_assignment=True)
    sheet.is_in_english = titles[key_at] == "identifier"
    for grade in [at["grade"]] if "grade" in at else repeated[-1:]:
        after = range(grade + 2, len(titles))
        comments = next((place for place in reversed(after) if COMMENTS.search(rows[header][place])), None)
        sheet.columns[grade] = Column("", cell_at(first, at.get("most", grade + 1)), comments, is_scale="scale" in at)
        # Of the two columns of dates, the submission's is first. With only the grade's, there is none.
        dates = [place for place in after if all(DATE_OR_NONE.fullmatch(cell_at(body[n], place)) for n in keys)]
        at = dict(zip(("marked", "time"), reversed(dates), strict=False)) | at
    for number in keys:
        said = {kind: cell_at(body[number], at.get(kind))[:300] for kind in HEADINGS}
        time, due = ("" if said[kind] == "-" else said[kind] for kind in ("time", "due"))
        sheet.told[number] = Told(NAME, said["status"], time, due)
        sheet.marked_at |= {number: said["marked"]} if "marked" in at else {}
        sheet.locked |= {number} if said["open"].startswith(("No", "아니")) else set()
    return sheet


def feedback_file(label: Label, feedback: FeedbackFiles) -> tuple[str, bytes]:
    """In the download's own form. The name is not checked, but an underscore, or . or ~ in front, loses the file."""
    who = re.sub(r'[_<>:"|?*]', " ", label.who).lstrip(".~ ") or "student"
    joint = "/" if label.part.endswith("_file") else "_/" if label.part.endswith("_file_") else "_"
    return f"{who}_{label.key}_assignsubmission_file{joint}{feedback.name}.html", feedback.page
