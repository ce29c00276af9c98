"""Who is in the class, from a roster or a grade sheet as people save them."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError
from autograde.files import is_safe_id
from autograde.lms.headings import HEADINGS, IDENTIFYING, comments_after, find_header, lists_people, squeeze
from autograde.lms.system import Column, Sheet, systems
from autograde.lms.tables import Rows, cell_at, read_table

TOTALS = re.compile(r"(grand)?(totals?|sum|count|average|mean|합계|총계|총원|총인원|총|계|평균|인원)\d*(명|students)?")


@dataclass
class Student:
    """`id` never changes: it names their folders, and them in the gradebook. `number` is today's, if it differs."""

    id: str
    name: str = ""
    # Their logins, addresses and former numbers.
    logins: list[str] = field(default_factory=list)
    # Each LMS's own id for them.
    keys: dict[str, str] = field(default_factory=dict)
    number: str = ""
    former_names: list[str] = field(default_factory=list)
    # In a class, this follows its listings.
    enrolled: bool = True
    section: str = ""
    # What the roster called them when they were renamed in Formgrader.
    roster_name: str = ""

    @property
    def shown_id(self) -> str:
        return self.number or self.id

    @property
    def has_number(self) -> bool:
        """Not one who is known only by a login or an address."""
        return self.shown_id not in self.logins or bool(re.fullmatch(r"[A-Za-z]?\d+", self.shown_id))

    def __str__(self) -> str:
        return f"{self.shown_id} {self.name}".strip()


def sheet_in(rows: Rows) -> Sheet:
    """As its LMS lays it out. In anyone's own sheet, any column that is not about the person may take scores."""
    header, people = find_header(rows)
    for system in systems().values() if rows else []:
        if sheet := system.read_sheet(rows, header, people):
            return sheet
    titles = rows[header] if rows else []
    scores = [index for index, title in enumerate(titles) if index not in people.values()]
    scores = [index for index in scores if comments_after(titles, index - 1) is None or index - 1 not in scores]
    return Sheet(header, people, {index: Column(titles[index], "", comments_after(titles, index)) for index in scores})


def student_in(row: list[str], number: int, sheet: Sheet) -> Student:
    get = {kind: cell_at(row, sheet.people.get(kind)) for kind in HEADINGS}
    name, first, last = get["name"], get["first"], get["last"]
    # 이름 beside 성 may be the given name, or the whole one.
    if (
        last
        and not (name and first)
        and (first or (name and last.casefold() not in name.casefold().replace(",", " ").split()))
    ):
        first = first or name.removeprefix(last if len(name) > 2 and re.fullmatch("[가-힣]+", name) else "")
        name = last + first if re.fullmatch("[가-힣]+", last + first) else f"{first} {last}"
    mailbox = get["email"].partition("@")[0]
    logins = [get["login"], get["email"], mailbox, _as_typed(get["former"])]
    return Student(
        _as_typed(get["number"] or get["id"] or get["login"] or mailbox),
        name or first or last,
        [login for login in dict.fromkeys(logins) if login],
        {sheet.system: sheet.keys[number]} if sheet.keys.get(number) else {},
        section=get["section"],
    )


def _as_typed(number: str) -> str:
    """Without the apostrophe or the .0 that a spreadsheet adds."""
    return re.sub(r"^(\d+)\.0+$", r"\1", unicodedata.normalize("NFKC", number).lstrip("'"))


def read_roster(path: Path) -> tuple[list[Student], list[str]]:
    """The students, and a line for each thing that had to be left out. An anonymous worksheet has none."""
    table = read_table(path, lists_people)
    rows, sheet = table.rows, sheet_in(table.rows)
    if sheet.per_assignment and not sheet.people:
        return [], []
    if not sheet.people.keys() & IDENTIFYING - {"participant"}:
        raise CourseError(
            say(
                f"{path}에 학번 열이 없습니다. 그 열의 제목을 ‘학번’이나 Student ID로 바꾸세요.",
                f"{path} has no column of student numbers. Head that column 학번 or Student ID.",
            )
        )
    students: dict[str, Student] = {}
    skipped = list(table.remarks)
    for number, row in enumerate(rows[sheet.header + 1 :], sheet.header + 1):
        if not any(row) or number in sheet.extra or row == rows[sheet.header]:
            continue
        student, where = (
            student_in(row, number, sheet),
            say(f"{path.name}의 {number + 1}행", f"{path.name}, row {number + 1}"),
        )
        if not student.id or _is_footer(row, student, sheet):
            skipped.append(
                say(
                    f"{where}은 학번이 없어 건너뛰었습니다: {' '.join(filter(None, row))[:60]!r}",
                    f"{where} was left out: no student number in {' '.join(filter(None, row))[:60]!r}",
                )
            )
            continue
        _refuse_damage(student, where)
        earlier = students.setdefault(student.id.casefold(), student)
        if earlier.name != student.name:
            raise CourseError(
                say(
                    f"{where}: 학번 {student.id}에 이름이 둘입니다({earlier.name}, {student.name}). 하나를 고치세요.",
                    f"{where}: {student.id} is both {earlier.name} and {student.name}. Correct one of them.",
                )
            )
    if not students:
        raise CourseError(
            say(
                f"{path}의 제목 행 아래에 학생이 없습니다. 맞는 파일인지 확인하세요.",
                f"{path} lists no students under its header. Check that it is the right file.",
            )
        )
    return list(students.values()), skipped


def _is_footer(row: list[str], student: Student, sheet: Sheet) -> bool:
    has_no_name = not re.search(r"[^\W\d]", student.name)
    if TOTALS.fullmatch(squeeze(next(filter(None, row)))):
        return has_no_name or bool(TOTALS.fullmatch(squeeze(student.name))) or student.name[0].isdigit()
    return "name" in sheet.people and has_no_name and not re.fullmatch(r"[A-Za-z]*[-_]?\d[\w-]*", student.id)


def _refuse_damage(student: Student, where: str) -> None:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+|\d{1,3}([,. ]\d{3})+", student.id, re.IGNORECASE):
        raise CourseError(
            say(
                f"{where}: 스프레드시트가 학번을 {student.id}(으)로 바꿔 놓았습니다. 그 열의 서식을 텍스트로 지정하세요.",
                f"{where}: a spreadsheet has turned a student number into {student.id}. Format that column as text.",
            )
        )
    if not is_safe_id(student.id):
        raise CourseError(
            say(
                f"{where}: {student.id!r}은(는) 학번으로 쓸 수 없습니다. 글자, 숫자, -, _만 쓰세요.",
                f"{where}: {student.id!r} cannot be a student number. Use letters, digits, - and _ only.",
            )
        )
    if re.search(
        r"(?<![가-힣])[가-힣][a-z]{2}|[Â-ï][¡-¿˜–—€™œš]|[¡-¬¯-³µ¶¸¹»-¿\ufffd]|[À-ÿŒœŠšŽžŸƒˆ˜–-™]{4}", student.name
    ):
        raise CourseError(
            say(
                f"{where}: 이름 {student.name!r}이(가) 깨진 것 같습니다. 파일을 CSV UTF-8로 저장하세요.",
                f"{where}: the name {student.name!r} looks garbled. Save the file as CSV UTF-8.",
            )
        )
