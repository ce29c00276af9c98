"""Which column of a grade sheet is the lesson's, and which row is whose."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError
from autograde.lms.directory import Directory, words
from autograde.lms.roster import Student, student_in
from autograde.lms.system import Sheet
from autograde.lms.tables import Rows

LESSON_WORDS = {"lesson", "레슨"}
FILLER = LESSON_WORDS | {"homework", "hw", "assignment", "과제", "notebook", "노트북", "and", "the"}


@dataclass
class Choice:
    """A column that the instructor named. A sheet for one assignment is told from the others by its `keys`."""

    heading: str
    keys: list[str]


def names_lesson(title: str, lesson: str) -> bool:
    """ "03 shared state", "Shared state" and "Lesson 3" do. "Quiz 3" and "Shared state exam" may be something else."""
    found, own = ([word.lstrip("0") or "0" for word in words(text)] for text in (title, lesson))
    if own and any(found[start : start + len(own)] == own for start in range(len(found))):
        return own[0].isdigit() or set(found) <= set(own) | FILLER
    numbers, named = {word for word in own if word.isdigit()}, {word for word in own if not word.isdigit()}
    if not set(found) <= set(own) | FILLER:
        return False
    return bool(named and named <= set(found)) or bool(numbers & set(found) and LESSON_WORDS & set(found))


def chosen_column(rows: Rows, sheet: Sheet, wanted: str, path: Path) -> int:
    headings = {
        index: heading for index, heading in enumerate(rows[sheet.header]) if index not in sheet.people.values()
    }
    fitting = [index for index, heading in headings.items() if heading.casefold() == wanted.casefold()]
    fitting = fitting or [index for index, heading in headings.items() if wanted.casefold() in heading.casefold()]
    if len(fitting) != 1:
        choices = "; ".join(headings[index] for index in fitting or sheet.columns)
        raise CourseError(
            say(
                f"{path}에서 --column {wanted!r}에 맞는 열이 {len(fitting)}개입니다. 이 중에서 고르세요: {choices}",
                f"{len(fitting)} columns of {path} fit --column {wanted!r}. Choose from: {choices}",
            )
        )
    return fitting[0]


def lessons_column(rows: Rows, sheet: Sheet, lesson: str, chosen: Choice | None, keys: set[str], path: Path) -> int:
    """`keys` are the ids that the lesson's downloads had."""
    headings = rows[sheet.header]
    if sheet.per_assignment:
        is_known = set(sheet.keys.values()) & (keys | set(chosen.keys if chosen else []))
        fitting = list(sheet.columns) if is_known or (not keys and names_lesson(path.stem, lesson)) else []
    elif chosen and not chosen.keys and headings.count(chosen.heading) == 1:
        fitting = [headings.index(chosen.heading)]
    else:
        fitting = [index for index, column in sheet.columns.items() if names_lesson(column.title, lesson)]
    if len(fitting) == 1:
        return fitting[0]
    choices = "; ".join(headings[index] for index in fitting or sheet.columns) or say(
        "점수를 넣을 열이 없습니다", "it has none for scores"
    )
    if sheet.per_assignment:
        raise CourseError(
            say(
                f"{path} 파일이 {lesson}의 채점표인지 알 수 없습니다. 맞다면 --column으로 열을 지정하세요: {choices}",
                f"Nothing shows that {path} is the worksheet of {lesson}. If it is, name its column with --column: {choices}",
            )
        )
    count = "More than one column" if fitting else "No column"
    raise CourseError(
        say(
            f"{path}에 {lesson} 레슨을 가리키는 열이 {'여럿입니다' if fitting else '없습니다'}. 채울 열을 --column으로 지정하세요: {choices}",
            f"{count} of {path} names {lesson}. Name the one to fill with --column: {choices}",
        )
    )


def row_owners(rows: Rows, sheet: Sheet, students: list[Student]) -> dict[str, int]:
    """The one row of each student who has exactly one."""
    directory = Directory(students)
    owners = {}
    for number, row in enumerate(rows[sheet.header + 1 :], sheet.header + 1):
        if any(row) and number not in sheet.extra:
            owners[number] = _owners(student_in(row, number, sheet), sheet, directory)
    claims = Counter(id for ids in owners.values() for id in ids)
    return {id: number for number, ids in owners.items() for id in ids if len(ids) == claims[id] == 1}


def _owners(person: Student, sheet: Sheet, directory: Directory) -> set[str]:
    keyed = {id for key in person.keys.items() for id in directory.with_key(*key)}
    clues = [found for found in [keyed, *map(directory.with_id, [person.id, *person.logins])] if found]
    named = directory.with_name(person.name)
    is_stranger = "number" in sheet.people and person.id[:1].isdigit() and not directory.with_id(person.id)
    if clues:
        found = set.intersection(*clues)
        if named and not found & named:
            return set()
    else:
        # Only a worksheet may have nothing but a name.
        found = named if sheet.per_assignment and not is_stranger else set()
    return {
        id
        for id in found
        if directory.students[id].keys.get(sheet.system) in (None, *person.keys.values()) or not person.keys
    }
