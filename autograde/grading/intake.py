"""Every file of a download becomes an attempt: a student's if the evidence agrees, and else nobody's, with the reason."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from agentlib.languages import Phrase, say
from autograde import CourseError
from autograde.classroom.ledger import Ledger, digest_of
from autograde.classroom.pasting import as_meant
from autograde.classroom.record import BY_HAND, Attempt
from autograde.lms.archives import Unpacker, printable
from autograde.lms.directory import Directory
from autograde.lms.matching import Matcher, NoMatch
from autograde.lms.roster import Student
from autograde.lms.system import Told, read_label

SEVERAL_UPLOADERS = Phrase(
    "익명 참가자 여럿이 이 학생의 학번으로 제출했습니다",
    "several anonymous participants handed in under this student's number",
)


def take_download(ledger: Ledger, download: Path) -> list[Attempt]:
    """Returns what it held. The download itself is only read."""
    own = [ledger.classroom.submitted, ledger.classroom.received]
    if any(folder.resolve().is_relative_to(download.resolve()) for folder in own):
        raise CourseError(
            say(
                f"{download} 폴더는 이 수업 폴더 자체입니다. submitted/에 있는 것을 채점하려면 DOWNLOAD를 빼고 실행하세요.",
                f"{download} is the class's own folder. To grade what is in submitted/, name no download.",
            )
        )
    scratch = ledger.staging.new_path()
    scratch.mkdir()
    known = {(attempt.name, attempt.digest): attempt for attempt in ledger.record.attempts if attempt.source != BY_HAND}
    held = []
    for item in Unpacker(scratch, ledger.lesson).unpack(download):
        label = read_label(item.name, ledger.lesson)
        if label.is_receipt:
            continue
        digest = digest_of(item)
        if attempt := known.get((item.name, digest)):
            ledger.keep(item, digest)
        else:
            attempt = ledger.receive(printable(download.resolve().name), item, digest)
        attempt.run, attempt.set_aside = ledger.record.runs, False
        held.append(attempt)
    if not held:
        raise CourseError(
            say(
                f"{download}에 파일이 없습니다. 맞게 내려받았는지 확인하세요.",
                f"{download} holds no files. Check that it is the right download.",
            )
        )
    return held


def match(ledger: Ledger, attempts: list[Attempt], listed: dict[str, Student]) -> None:
    """`listed` is the roster given to this run, by id. It may have keys that hold for this assignment alone."""
    students = [
        replace(student, keys=student.keys | listed[id].keys) if id in listed else student
        for id, student in ledger.class_record.students.items()
    ]
    matcher = Matcher(students, ledger.lesson, [attempt.name for attempt in attempts], ledger.class_record.has_roster)
    uploaders: dict[str, set[str]] = defaultdict(set)
    for attempt in attempts:
        label = matcher.label(attempt.name)
        attempt.told = attempt.told if attempt.told.system else label.told
        if attempt.assigned_by_hand:
            continue
        try:
            found = matcher.owner(attempt.name, attempt.number_inside)
        except NoMatch as reason:
            attempt.student, attempt.doubts = "", [reason.note]
        else:
            attempt.student, attempt.doubts = found.student, found.doubts
            ledger.class_record.students.setdefault(found.student, Student(found.student))
            if attempt.run == ledger.record.runs and not attempt.told.status:
                # What the LMS last said of them was before this file.
                ledger.record.entry(found.student).told = Told()
            uploaders[found.student] |= {label.key} if label.who_is == "nobody" else set()
    for attempt in attempts:
        if len(uploaders[attempt.student]) > 1 and not attempt.assigned_by_hand:
            attempt.doubts.append(SEVERAL_UPLOADERS)


def choose(ledger: Ledger, instruction: str) -> None:
    """`instruction` is STUDENT=NUMBER, STUDENT=none or STUDENT=auto."""
    record = ledger.record
    who, _, which = instruction.rpartition("=")
    students = Directory(ledger.class_record.students.values()).with_id(as_meant(who))
    if not (which in ("none", "auto") or (which.isdecimal() and 1 <= int(which) <= len(record.attempts))) or not who:
        raise CourseError(
            say(
                f"--use {instruction}에 해당하는 제출이 없습니다. 학번=번호, 학번=none, 학번=auto 중 하나로 쓰세요. 번호는 `course attempts {ledger.lesson}` 명령으로 봅니다.",
                f"--use {instruction} names no attempt. Write STUDENT=NUMBER, STUDENT=none or STUDENT=auto; `course attempts {ledger.lesson}` lists the numbers.",
            )
        )
    if len(students) != 1:
        raise CourseError(
            say(
                f"--use {instruction}: 이 수업에서 {who} 학생을 한 명으로 특정할 수 없습니다. 먼저 명단에 넣으세요.",
                f"--use {instruction}: {who} is not one student of this class. Add them to the roster first.",
            )
        )
    [student] = students
    entry = record.entry(student)
    entry.choice = None if which == "auto" else 0 if which == "none" else int(which)
    entry.chosen_after = len(record.attempts)
    if attempt := record.attempt(entry.choice):
        hand_over(ledger, attempt, student)


def hand_over(ledger: Ledger, attempt: Attempt, student: str) -> None:
    """The instructor's word on whose it is. No later run questions it."""
    former = ledger.record.entries.get(attempt.student)
    if former and attempt.student != student and former.choice == attempt.number:
        former.choice = None
    attempt.student, attempt.assigned_by_hand, attempt.set_aside, attempt.doubts = student, True, False, []
