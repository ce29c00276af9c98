"""Who sits which version. A student keeps theirs, on the roster or off it, until the instructor edits versions.csv."""

from collections import Counter
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError
from autograde.classroom.ledger import Ledger
from autograde.exams.exam import VERSIONS, Exam
from autograde.lms.directory import Directory
from autograde.lms.headings import find_header, lists_people, squeeze
from autograde.lms.roster import Student
from autograde.lms.tables import cell_at, read_table


def versions_needed(ledger: Ledger, exam: Exam) -> int:
    if exam.most_versions:
        return exam.most_versions
    if count := len(set(exam.dealt.values())) + len(_waiting(ledger, exam)):
        return count
    raise CourseError(
        say(
            "이 수업에는 아직 학생이 없습니다. --roster FILE로 명단을 주거나 --versions N으로 시험지 수를 정하세요.",
            "This class has no students yet. Give a --roster FILE, or a number of --versions.",
        )
    )


def deal(ledger: Ledger, exam: Exam) -> list[str]:
    """Each gets the least used version, or the spare one that they have already handed in. Returns what to say."""
    is_first, lines = not exam.dealt, []
    holders = Counter(exam.dealt.values())
    sat = {id: entry.result.version for id, entry in ledger.record.entries.items() if entry.result}
    for student in sorted(_waiting(ledger, exam), key=lambda student: not sat.get(student.id)):
        version, theirs = min(exam.versions, key=holders.__getitem__), sat.get(student.id, "")
        if theirs in exam.versions and (is_first or not holders[theirs]):
            version = theirs
        exam.dealt[student.id] = version
        holders[version] += 1
        lines.append(say(f"{student} 학생에게 {version} 시험지를 배정했습니다.", f"{student} is dealt {version}."))
    return [] if is_first else lines


def _waiting(ledger: Ledger, exam: Exam) -> list[Student]:
    students = [each for each in ledger.class_record.students.values() if each.enrolled and each.id not in exam.dealt]
    return sorted(students, key=lambda student: (student.section, student.shown_id))


def take_edits(ledger: Ledger, exam: Exam) -> list[str]:
    """versions.csv is written together with the deal, so any difference is the instructor's. Returns what to say."""
    if not (path := ledger.classroom.exams / exam.name / VERSIONS).is_file():
        return []
    directory, lines, listed = Directory(ledger.class_record.students.values()), [], dict[str, str]()
    for number, who, version in _rows_of(path):
        if len(found := directory.with_id(who)) != 1 or version not in exam.versions:
            raise CourseError(
                say(
                    f"{path}의 {number}행에 이 수업의 학생과 이 시험의 시험지가 적혀 있지 않습니다. 그 행을 고치거나, 파일을 지워서 새로 만들게 하세요.",
                    f"Row {number} of {path} does not have a student of this class and a version of this exam. Correct it, or delete the file to have it written again.",
                )
            )
        student = directory.students[min(found)]
        if listed.setdefault(student.id, version) != version:
            raise CourseError(
                say(
                    f"{path}의 {number}행에서 {student} 학생에게 두 번째 시험지를 배정합니다. 한 행만 남기세요.",
                    f"Row {number} of {path} gives {student} a second version. Keep one of their rows.",
                )
            )
        if exam.dealt.get(student.id) != version:
            exam.dealt[student.id] = version
            lines.append(
                say(
                    f"{VERSIONS}에 적힌 대로 {student} 학생의 시험지는 이제 {version}입니다.",
                    f"As {VERSIONS} says, {student} now has {version}.",
                )
            )
    return lines


def _rows_of(path: Path) -> list[tuple[int, str, str]]:
    """Each one's number, student and version."""
    rows = read_table(path, lists_people).rows or [[]]
    top, people = find_header(rows)
    headings = list(map(squeeze, rows[top]))
    if "number" not in people or "version" not in headings:
        raise CourseError(
            say(
                f"{path}에 student_id 열이나 version 열이 없습니다. 그 제목을 되살리거나, 파일을 지워서 새로 만들게 하세요.",
                f"{path} lacks the column student_id or version. Put its heading back, or delete the file to have it written again.",
            )
        )
    return [
        (number, cell_at(row, people["number"]), cell_at(row, headings.index("version")).lower())
        for number, row in enumerate(rows[top + 1 :], top + 2)
        if any(row)
    ]
