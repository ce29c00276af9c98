"""Keeps each word on who is in the class, and says what follows from it."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Literal

from agentlib.languages import say
from autograde import CourseError
from autograde.classroom.ledger import Ledger
from autograde.classroom.record import ClassListing, ClassRecord
from autograde.lms.directory import Directory
from autograde.lms.roster import Student
from autograde.scores.membership import memberships

MOST_NAMED = 10


def new_listing(ledger: Ledger, kind: Literal["roster", "added", "left"], ids: Iterable[str] = ()) -> ClassListing:
    now, graded = datetime.now(UTC).replace(microsecond=0), sorted(ledger.gradebook.lessons_with_work())
    return ClassListing(kind, dict.fromkeys(ids, ""), now, graded=graded)


def follow_nbgrader(ledger: Ledger) -> None:
    """Takes in the students who were added or renamed in Formgrader, or with `nbgrader db`."""
    class_record, students = ledger.class_record, ledger.class_record.students
    new = {student.id for student in ledger.newcomers if not ledger.is_new_class}
    if class_record.has_roster and not any(listing.is_roster for listing in class_record.listings):
        _keep_the_first_roster(ledger, new)
    for id, name in ledger.gradebook.edited_names(students).items():
        student = students[id]
        student.former_names = list(dict.fromkeys(filter(None, [*student.former_names, student.name])))
        student.name, student.roster_name = name, student.roster_name or student.name
    known = Directory(student for id, student in students.items() if new and id not in new)
    # nbgrader itself adds, with no name, whoever has a folder in submitted/.
    added = [
        id
        for id in sorted(new)
        if not known.with_id(id) and (students[id].name or not (ledger.classroom.submitted / id).is_dir())
    ]
    if added:
        class_record.listings.append(listing := new_listing(ledger, "added", added))
        listing.new = added
        _enrol_as_listed(class_record)


def _keep_the_first_roster(ledger: Ledger, new: set[str]) -> None:
    """Formats 1 and 2 knew who was on the last roster, and not since when. Only a roster gave a student a name."""
    students, graded = ledger.class_record.students.values(), sorted(ledger.gradebook.lessons_with_work())
    gone = {student.id: "" for student in students if student.name and not student.enrolled and student.id not in new}
    ledger.class_record.listings += [
        ClassListing(
            "roster", {student.id: student.section for student in students if student.enrolled}, graded=graded
        ),
        *([ClassListing("left", gone, graded=graded)] if gone else []),
    ]


def add_roster(class_record: ClassRecord, roster: ClassListing, with_work: set[str]) -> list[str]:
    """Returns what the instructor should be told. The same roster twice running is kept once, so one undo will do."""
    earlier = class_record.standing_listings
    is_repeated = any(
        (last.kind, last.students, last.lesson) == ("roster", roster.students, roster.lesson) for last in earlier[-1:]
    )
    lines = [] if is_repeated and not roster.before else _change(class_record, roster, with_work)
    if any(member.state == "left" and member.word is roster for member in memberships(class_record).values()):
        lines.append(say("잘못 준 명단이면: ", "If it is the wrong roster: ") + "course roster --undo")
    known = {id for other in earlier if other.shows_the_class for id in other.students}
    if known and known.isdisjoint(roster.students):
        lines.append(
            say(
                f"{roster.file}에는 지금까지의 수강생이 아무도 없습니다. 잘못 준 파일이면: course roster --undo",
                f"{roster.file} has nobody who was in the class. If it is the wrong file: course roster --undo",
            )
        )
    return [*lines, *_disagreements(class_record, roster)]


def decide(ledger: Ledger, kind: Literal["added", "left"], students: list[Student]) -> list[str]:
    listing = new_listing(ledger, kind, [student.id for student in students])
    return _change(ledger.class_record, listing, set()) if students else []


def take_back(ledger: Ledger) -> list[str]:
    """The last roster, or the last word on a student. Whatever they handed in is kept."""
    class_record = ledger.class_record
    last = next((each for each in reversed(class_record.standing_listings) if each.given), None)
    if last is None:
        raise CourseError(
            say(
                "되돌릴 명단 변경이 없습니다. 맞는 명단을 주세요: course roster FILE",
                "There is no change of the roster to undo. Give the right one: course roster FILE",
            )
        )
    before = _states(class_record)
    last.is_taken_back = True
    class_record.students |= last.before
    lines = _changes_since(before, class_record, ledger.gradebook.students_with_work())
    what = last.file or _named(class_record, list(last.students))
    return [say(f"되돌렸습니다: {what}", f"Undone: {what}"), *lines]


def _change(class_record: ClassRecord, listing: ClassListing, with_work: set[str]) -> list[str]:
    before, is_first = _states(class_record), listing.is_roster and not class_record.has_roster
    class_record.listings.append(listing)
    lines = _changes_since(before | dict.fromkeys(listing.new, "stranger"), class_record, with_work, is_first)
    members = memberships(class_record)
    late = [
        id
        for id in listing.students
        if any(each.by is listing and any(map(each.follows, listing.graded)) for each in members[id].arrivals)
    ]
    if late:
        lines.append(
            say(
                "수강하지 않던 때의 레슨을 합계에 넣을지는 `course excuse`로 정하세요. `course term`이 명령을 알려 줍니다.",
                "Say with `course excuse` whether the lessons that they were not here for count. `course term` gives the commands.",
            )
        )
    return lines


def _states(class_record: ClassRecord) -> dict[str, str]:
    return {id: member.state for id, member in memberships(class_record).items()}


def _enrol_as_listed(class_record: ClassRecord) -> dict[str, str]:
    class_record.has_roster = any(each.is_roster for each in class_record.standing_listings)
    states = _states(class_record)
    for id, student in class_record.students.items():
        student.enrolled = states[id] == "enrolled"
    return states


def _changes_since(
    before: dict[str, str], class_record: ClassRecord, with_work: set[str], is_first: bool = False
) -> list[str]:
    groups: dict[str, list[str]] = {}
    for id, state in _enrol_as_listed(class_record).items():
        if state == before[id] or (is_first and not (state == "stranger" and id in with_work)):
            continue
        if state == "left":
            heading = say("수강을 그만둠(기록은 그대로 둡니다)", "Left the class. Their work is kept")
        elif state == "stranger":
            heading = say("명단에 없음(제출물은 그대로 둡니다)", "Not on the roster. Their work is kept")
        else:
            heading = say("다시 수강", "Back") if before[id] == "left" else say("새로 수강", "Joined")
        groups.setdefault(heading, []).append(id)
    return [f"{heading}: {_named(class_record, ids)}" for heading, ids in groups.items()]


def _disagreements(class_record: ClassRecord, roster: ClassListing) -> Iterator[str]:
    members, file = memberships(class_record), roster.file
    lacked = {id: each for id, each in members.items() if each.state == "enrolled" and id not in roster.students}
    if asked := [id for id, each in lacked.items() if each.may_have_left]:
        names = _named(class_record, asked)
        yield say(
            f"{file}에 없어 그만둔 것 같습니다: {names}. 맞으면 `course roster --left 학번`으로 확정하고, 아니면 그 학생이 든 명단을 주세요.",
            f"Not on {file}, so they may have left: {names}. Confirm it with `course roster --left STUDENT`, or give a roster that has them.",
        )
    sections = {each.section for each in lacked.values()} - {"", *(members[id].section for id in roster.students)}
    if others := ", ".join(sorted(sections)):
        yield say(
            f"{file}에 없는 분반은 그대로 둡니다: {others}", f"Sections that {file} lacks are unchanged: {others}"
        )
    if gone := [id for id in roster.students if members[id].state == "left"]:
        names = _named(class_record, gone)
        yield say(
            f"{file}에 있지만 그만둔 학생으로 둡니다: {names}. 돌아왔다면 `course roster --add 학번`을 쓰세요.",
            f"On {file}, but still shown as having left: {names}. If they are back, use `course roster --add STUDENT`.",
        )


def _named(class_record: ClassRecord, ids: list[str]) -> str:
    rest = len(ids) - MOST_NAMED
    names = " / ".join(str(class_record.students[id]) for id in ids[:MOST_NAMED])
    return names + (say(f" 외 {rest}명", f" and {rest} more") if rest > 0 else "")
