"""Who is in the class, from a roster or a grade sheet as people save them."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from autograde import CourseError
from autograde.lms.tables import read_table

# Headings without case, spaces or punctuation. The first of a list that a table has is the one used.
HEADINGS = {
    "number": [
        "sisuserid",
        "학번",
        "studentid",
        "studentnumber",
        "studentno",
        "idnumber",
        "학생번호",
        "id번호",
        "학생id",
        "sid",
    ],
    "login": ["username", "sisloginid", "loginid", "login", "사용자명", "사용자이름", "아이디", "userid"],
    "id": ["id"],
    "name": ["name", "fullname", "성명", "이름", "studentname", "student", "학생명", "학생", "전체이름"],
    "first": ["firstname", "givenname"],
    "last": ["lastname", "surname", "familyname", "성"],
    "email": ["email", "emailaddress", "이메일", "이메일주소"],
    "participant": ["identifier", "식별자"],
}
WINDOWS_NAMES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass
class Student:
    id: str
    name: str = ""
    # Other ways in which an LMS names them.
    logins: list[str] = field(default_factory=list)
    canvas_id: str = ""
    participant: str = ""


def is_safe_id(text: str) -> bool:
    """An id becomes a folder's name, on any system."""
    return bool(re.fullmatch(r"\w([\w.@ -]{0,62}\w)?", text)) and not WINDOWS_NAMES.fullmatch(text)


def squeeze(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()


def find_columns(rows: list[list[str]]) -> tuple[int, dict[str, int]] | None:
    """The header's row, which may stand below a title, and the column of each kind in HEADINGS."""
    best: tuple[int, dict[str, int]] | None = None
    for number, row in enumerate(rows[:30]):
        # "학번 (Student ID)" is known by either part.
        forms = [{squeeze(cell), *map(squeeze, re.split(r"[(/]", cell))} for cell in row]
        columns = {}
        for kind, headings in HEADINGS.items():
            found = [index for heading in headings for index, form in enumerate(forms) if heading in form]
            if found:
                columns[kind] = found[0]
        if len(columns) > len(best[1] if best else {}):
            best = number, columns
    return best


def student_in(row: list[str], columns: dict[str, int], is_canvas: bool) -> Student:
    values = {kind: row[index] if index < len(row) else "" for kind, index in columns.items()}
    get = {kind: values.get(kind, "") for kind in HEADINGS}
    name, first, last = get["name"], get["first"], get["last"]
    if last and (first or re.fullmatch("[가-힣]+", last + name)) and not (name and first):
        first = first or name.removeprefix(last if len(name) > 2 else "")
        name = last + first if re.fullmatch("[가-힣]+", last + first) else f"{first} {last}"
    number = get["number"] or ("" if is_canvas else get["id"]) or get["login"] or get["email"].partition("@")[0]
    logins = [get["login"], get["email"], get["email"].partition("@")[0]]
    return Student(
        _as_typed(number),
        name or first or last,
        [login for login in dict.fromkeys(logins) if login],
        _as_typed(get["id"]) if is_canvas else "",
        "".join(re.findall(r"\d+$", get["participant"])),
    )


def _as_typed(number: str) -> str:
    """Without the apostrophe or the .0 that a spreadsheet adds."""
    return re.sub(r"^(\d+)\.0+$", r"\1", unicodedata.normalize("NFKC", number).lstrip("'"))


def is_canvas(header: list[str]) -> bool:
    return "id" in map(squeeze, header) and any(squeeze(cell).startswith("sis") for cell in header)


def read_roster(path: Path) -> tuple[list[Student], list[str]]:
    """The students, and a line for each row that had to be left out."""
    rows = read_table(path).rows
    found = find_columns(rows)
    if not found or not found[1].keys() & {"number", "id", "login", "email"}:
        raise CourseError(f"{path} has no column of student numbers. Head that column 학번 or Student ID.")
    header, columns = found
    students: dict[str, Student] = {}
    skipped = []
    canvas = is_canvas(rows[header])
    for line, row in enumerate(rows[header + 1 :], header + 2):
        student = student_in(row, columns, canvas)
        # Canvas adds rows about the assignments, which have no id, and a student of its own.
        is_extra = canvas and (not student.canvas_id or student.name.casefold() in ("student, test", "test student"))
        is_footer = (
            len(columns) > 1
            and not student.name
            and not re.fullmatch(r"[A-Za-z]*[-_]?\d[\w-]*", student.id)
            and "name" in columns
        )
        if not any(row) or is_extra or row == rows[header]:
            continue
        if not student.id or is_footer:
            skipped.append(f"{path.name}, row {line}: no student number in {' '.join(filter(None, row))[:60]!r}")
            continue
        if re.fullmatch(r"\d[.,]\d+E\+\d+|\d{1,3}([,. ]\d{3})+", student.id, re.IGNORECASE):
            raise CourseError(
                f"{path}, row {line}: a spreadsheet has turned a student number into {student.id}. Format that column as text."
            )
        if not is_safe_id(student.id):
            raise CourseError(
                f"{path}, row {line}: {student.id!r} cannot be a student number. Use letters, digits, - and _ only."
            )
        earlier = students.setdefault(student.id.casefold(), student)
        if earlier.name != student.name:
            raise CourseError(
                f"{path}, row {line}: {student.id} is both {earlier.name} and {student.name}. Correct one of them."
            )
    if not students:
        raise CourseError(f"{path} lists no students under its header. Check that it is the right file.")
    return list(students.values()), skipped
