"""A new roster, joined to the students that the class already has. Nobody is doubled, and nobody changes places."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError
from autograde.classroom.ledger import Ledger
from autograde.classroom.record import ClassListing, ClassRecord
from autograde.grading.listings import add_roster, new_listing
from autograde.lms.directory import Directory, orders_of, without_zeros
from autograde.lms.roster import Student, read_roster
from autograde.lms.system import systems
from autograde.scores.membership import memberships


def take_roster(ledger: Ledger, path: Path, is_for_the_lesson: bool = True) -> tuple[dict[str, Student], list[str]]:
    """Its rows by their students' ids, and what the instructor should be told."""
    rows, skipped = read_roster(path)
    if not rows:
        return {}, skipped
    listing = new_listing(ledger, "roster")
    listing.file, listing.lesson = path.name, ledger.lesson if is_for_the_lesson else ""
    with_work = ledger.gradebook.students_with_work() | ledger.record.attempts_by_student().keys()
    listed, changes = enrol(ledger.class_record, rows, with_work, listing)
    if not any(student.has_number for student in ledger.class_record.students.values() if student.enrolled):
        changes.append(
            say(
                f"{path.name}에 학번이 없어 파일에 적힌 학번은 확인하지 않습니다. 확인하려면 학번과 이메일 주소가 함께 있는 명단을 주세요.",
                f"{path.name} has no student numbers, so those in the files are not checked. To have them checked, give a roster with numbers and addresses.",
            )
        )
    return listed, changes + skipped


def enrol(
    class_record: ClassRecord, rows: list[Student], with_work: set[str], listing: ClassListing | None = None
) -> tuple[dict[str, Student], list[str]]:
    """Returns the roster's rows by their students' ids, and a line for each change."""
    listing = listing or ClassListing("roster")
    known = Directory(class_record.students.values())
    listed: dict[str, Student] = {}
    unplaced = rows
    # The surer evidence has the first pick.
    for find in (_by_number, _by_key, _by_other_number, _by_login):
        waiting, unplaced = unplaced, []
        for row in waiting:
            found = find(row, known) - listed.keys()
            if len(found) > 1:
                raise CourseError(
                    say(
                        f"명단의 {row} 학생이 누구인지 알 수 없습니다: {known.listed(found)}. 전에 쓰던 학번으로 적어 주세요.",
                        f"The roster's {row} could be {known.listed(found)}. Give the number that they had.",
                    )
                )
            if found:
                listed[found.pop()] = row
            else:
                unplaced.append(row)
    for id, row in listed.items():
        _refuse_a_swap(row, known.students[id], known, with_work)
    for row in unplaced:
        _refuse_a_double(row, known, listed, with_work)
    listing.students = {id: row.section for id, row in [*listed.items(), *((row.id, row) for row in unplaced)]}
    lines, members = [], memberships(class_record)
    for id, row in listed.items():
        before = deepcopy(student := class_record.students[id])
        if members[id].has_newer_word(listing):
            student.keys = _lasting_keys(row) | student.keys
        else:
            lines += _update(student, row)
        student.logins = list(dict.fromkeys([*student.logins, *row.logins]))
        listing.before |= {id: before} if student != before else {}
    for row in unplaced:
        listed[row.id] = row
        class_record.students[row.id] = replace(row, keys=_lasting_keys(row), enrolled=False)
    listing.new = [row.id for row in unplaced]
    return listed, add_roster(class_record, listing, with_work) + lines


def _by_number(row: Student, known: Directory) -> set[str]:
    return {
        id
        for id in known.with_exact_id(row.id)
        if row.id.casefold() in (id.casefold(), known.students[id].number.casefold())
    }


def _by_key(row: Student, known: Directory) -> set[str]:
    return {id for key in _lasting_keys(row).items() for id in known.with_key(*key)}


def _by_other_number(row: Student, known: Directory) -> set[str]:
    return {id for id in known.with_id(row.id) if not _has_another_key(row, known.students[id])}


def _by_login(row: Student, known: Directory) -> set[str]:
    found = {id for login in row.logins for id in known.with_id(login)}
    return {id for id in found if not _has_another_key(row, known.students[id])}


def _lasting_keys(row: Student) -> dict[str, str]:
    return {system: key for system, key in row.keys.items() if systems()[system].KEYS_LAST}


def _has_another_key(row: Student, student: Student) -> bool:
    return any(student.keys.get(system, key) != key for system, key in _lasting_keys(row).items())


def _refuse_a_swap(row: Student, student: Student, known: Directory, with_work: set[str]) -> None:
    """A new name is taken for a new spelling, unless something else says that it is another person."""
    named = known.with_name(row.name)
    if student.id not in with_work or not (row.name and student.name) or student.id in named:
        return
    is_sure = student.id in _by_key(row, known) | _by_login(row, known)
    if not is_sure and (named or _has_another_key(row, student) or not known.with_exact_id(row.id)):
        raise CourseError(
            say(
                f"명단에는 {row}(으)로 되어 있는데 이 수업에는 {student} 학생의 제출물이 있습니다. 명단을 고치세요. 같은 학생이라면 ‘이전 학번’ 열에 {student.id}을(를) 적으세요.",
                f"The roster has {row}, but this class has the work of {student}. Correct the roster; if it is one "
                f"student, put {student.id} in a column headed Former ID.",
            )
        )


def _refuse_a_double(row: Student, known: Directory, listed: dict[str, Student], with_work: set[str]) -> None:
    if row.id in known.students:
        raise CourseError(
            say(
                f"명단의 두 행({row}, {listed[row.id]})이 모두 {known.students[row.id]} 학생입니다. 한 행만 남기세요.",
                f"The roster's {row} and {listed[row.id]} are both {known.students[row.id]} here. Keep one row.",
            )
        )
    for id in (known.with_name(row.name) & with_work) - listed.keys():
        if not _has_another_key(row, known.students[id]):
            raise CourseError(
                say(
                    f"명단에 {row} 학생이 생기고, 제출물이 있는 {known.students[id]} 학생은 빠졌습니다. 같은 학생이라면 ‘이전 학번’ 열에 {id}을(를) 적고, 다른 학생이라면 둘 다 적으세요.",
                    f"The roster has {row}, and no longer {known.students[id]}, who has handed in work. If they are one "
                    f"student, put {id} in a column headed Former ID. If they are two, list both.",
                )
            )


def _is_respelled(known: str, given: str) -> bool:
    """Moodle writes 김민준 as 민준 김 or 김 민준, by its language. Other case or accents are a correction."""
    is_turned = not set(orders_of(known)[:1]).isdisjoint(orders_of(given)[1:])
    return is_turned or known.replace(" ", "") == given.replace(" ", "")


def _update(student: Student, row: Student) -> list[str]:
    before, lines = str(student), []
    if len(row.id) < len(student.shown_id) and without_zeros(row.id) == without_zeros(student.shown_id):
        lines.append(
            say(
                f"{before} 학생의 학번이 이 명단에는 {row.id}(으)로 되어 있습니다. 앞의 0은 그대로 둡니다.",
                f"{before} is {row.id} on this roster. The leading zeros were kept.",
            )
        )
    elif row.id.casefold() != student.shown_id.casefold() and row.id not in row.logins:
        student.logins += filter(None, [student.number])
        student.number = "" if row.id == student.id else row.id
    # A name from Formgrader holds until the roster changes its own.
    if row.name and not any(_is_respelled(name, row.name) for name in (student.name, student.roster_name)):
        student.former_names = list(dict.fromkeys(filter(None, [*student.former_names, student.name])))
        student.name, student.roster_name = row.name, ""
    student.keys |= _lasting_keys(row)
    student.section = row.section or student.section
    if str(student) != before and before != student.shown_id:
        lines.append(say(f"학생 정보가 바뀌었습니다: {before} → {student}", f"{before} is now {student}."))
    return lines
