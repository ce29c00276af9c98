"""What waits for the instructor's decision: about whom, why, and a command for each way to settle it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from agentlib.languages import Phrase, say
from agentlib.pictures.canvas import shorten
from autograde.classroom.ledger import Ledger
from autograde.classroom.pasting import command, word_for
from autograde.classroom.record import Attempt, ClassListing
from autograde.lms.directory import Directory
from autograde.lms.evidence import evidence_in
from autograde.lms.roster import Student
from autograde.scores.membership import Arrival
from autograde.scores.standings import OUTDATED, Standing
from autograde.views.term import Term

# So that a command stays readable, and within what cmd takes.
MOST_IN_A_COMMAND = 20
MOST_CANDIDATES = 3


@dataclass
class Matter:
    """`ways` are what the instructor may decide, each with its command. With no `students`, `about` says what it is."""

    lessons: list[str]
    students: list[Student]
    reason: str
    ways: list[tuple[str, str]]
    about: str = ""

    @property
    def who(self) -> str:
        return self.about or " / ".join(map(str, self.students))


def matters_in(ledger: Ledger, standings: list[Standing]) -> list[Matter]:
    """Those of one lesson. No doubt is raised about work that no total needs."""
    lesson, directory = ledger.short_name, Directory(ledger.class_record.students.values())
    unmatched = [each for each in ledger.record.attempts if not (each.student or each.is_ignored)]
    found = [_unmatched(attempt, ledger, directory) for attempt in reversed(unmatched)]
    if outdated := sum(OUTDATED in standing.notes for standing in standings):
        about = say(f"제출물 {outdated}건", f"{outdated} submission(s)")
        way = say("다시 채점", "Grade it again"), command("grade", lesson)
        found.append(Matter([lesson], [], say(*OUTDATED), [way], about))
    counting = [standing for standing in standings if standing.student.enrolled and not standing.is_excused]
    by_doubts: dict[tuple[Phrase, ...], list[Student]] = defaultdict(list)
    for standing in counting:
        if standing.doubts and standing.status == "unreadable":
            found.append(_unreadable(standing, ledger, directory))
        elif standing.doubts:
            by_doubts[tuple(standing.doubts)].append(standing.student)
    for doubts, students in by_doubts.items():
        for some, words in _in_batches(students, directory):
            way = say("확인했고 점수는 그대로", "Looked at it; the score stands"), command("accept", lesson, *words)
            found.append(Matter([lesson], some, "; ".join(say(*doubt) for doubt in doubts), [way]))
    if unmarked := [standing for standing in counting if standing.unmarked]:
        count, students = sum(standing.unmarked for standing in unmarked), [each.student for each in unmarked]
        reason = say(f"서술형 답 {count}개가 채점을 기다립니다", f"{count} written answer(s) wait for a mark")
        about = say(f"학생 {len(students)}명", f"{len(students)} student(s)") if len(students) > 5 else ""
        way = say("한 시트에서 채점", "Mark them in one sheet"), command("marks", lesson)
        found.append(Matter([lesson], students, reason, [way], about))
    return found


def _unmatched(attempt: Attempt, ledger: Ledger, directory: Directory) -> Matter:
    lesson, signs = ledger.short_name, evidence_in(attempt.name, directory, ledger.lesson)
    named = sorted(signs.numbered | signs.named | signs.half_named | directory.with_id(attempt.number_inside))
    # Where the file names nobody, it is likeliest to be from one who has none.
    with_files = ledger.record.attempts_by_student()
    without = [id for id, student in directory.students.items() if student.enrolled and id not in with_files]
    ways = [
        (
            say(f"{student} 학생의 파일", f"It is from {student}"),
            command("grade", lesson, "--use", f"{word_for(student, directory)}={attempt.number}"),
        )
        for student in map(directory.students.__getitem__, named or without)
    ]
    reason = say("주인을 찾지 못한 파일입니다: ", "not matched to a student: ") + say(*attempt.doubts[0])
    if not 0 < len(ways) <= MOST_CANDIDATES:
        ways, use = [], command("grade", lesson, "--use", f"{say('학번', 'STUDENT')}={attempt.number}")
        reason += say(f". 주인을 안다면: {use}", f". If you know whose it is: {use}")
    ways.append((say("누구의 것도 아님", "It is nobody's"), command("ignore", lesson, attempt.number)))
    return Matter([lesson], [], reason, ways, str(attempt))


def _unreadable(standing: Standing, ledger: Ledger, directory: Directory) -> Matter:
    lesson, student, word = ledger.short_name, standing.student, word_for(standing.student, directory)
    readable = [each for each in ledger.record.attempts if each.student == student.id and not each.problem]
    ways = [
        (say(f"대신 {each} 채점", f"Grade {each}"), command("grade", lesson, "--use", f"{word}={each.number}"))
        for each in readable[-1:]
    ]
    ways.append((say("점수 없이 둠", "It stays without a score"), command("accept", lesson, word)))
    note = say(*standing.doubts[0])
    reason = say(f"읽을 수 없습니다. 파일을 다시 받으세요: {note}", f"unreadable, so ask for it again: {note}")
    return Matter([lesson], [student], reason, ways)


def matters_of_people(term: Term) -> list[Matter]:
    """Those about who is in the class. Each is asked once, however many lessons it bears on."""
    directory, found = Directory(term.roll.values()), []
    lacked: dict[str, list[Student]] = defaultdict(list)
    for student in term.in_order():
        member, word = term.members[student.id], word_for(student, directory)
        cells = [(column, column.marks[student.id]) for column in term.graded if student.id in column.marks]
        handed = [column for column, cell in cells if cell.has_work]
        if member.absence and member.may_have_left:
            lacked[_named(member.absence)].append(student)
        elif member.state == "stranger" and handed:
            reason = say("제출물이 있지만 명단에 없습니다", "has handed in work, but is on no roster")
            found.append(Matter([column.short for column in handed], [student], reason, _in_or_out([word])))
        elif member.state == "left" and member.word:
            before = [*member.word.graded, member.word.lesson]
            since = [column.short for column in handed if column.lesson not in before]
            reason = say("그만둔 뒤에도 제출했습니다", "has handed in work since they left")
            found += [Matter(since, [student], reason, _in_or_out([word]))] if since else []
        undecided = [(column, cell, cell.undecided) for column, cell in cells if cell.undecided]
        if missed := [column.short for column, cell, _ in undecided if not cell.has_work]:
            found.append(Matter(missed, [student], _came(undecided[-1][2]), _excuse_or_count(missed, word)))
        for column, cell, arrival in undecided:
            if cell.has_work:
                reason = _came(arrival) + say(". 지각 감점을 받았습니다", ", and lost points for being late")
                extend = say("감점을 없앰", "Lift the penalty"), command("extend", column.short, word, "--until", "now")
                ways = [*([extend] if column.is_past else []), *_excuse_or_count([column.short], word)]
                found.append(Matter([column.short], [student], reason, ways))
    for roster, students in lacked.items():
        reason = say(f"{roster}에 없어 그만둔 것 같습니다", f"not on {roster}, so they may have left")
        found += [Matter([], some, reason, _in_or_out(words)) for some, words in _in_batches(students, directory)]
    return found


def _in_or_out(words: list[str]) -> list[tuple[str, str]]:
    return [
        (say("수강 중", "In the class"), command("roster", "--add", *words)),
        (say("그만둠", "Left"), command("roster", "--left", *words)),
    ]


def _excuse_or_count(lessons: list[str], word: str) -> list[tuple[str, str]]:
    return [
        (say("합계에서 뺌", "Leave it out of their total"), command("excuse", *lessons, word)),
        (say("합계에 넣음", "It counts"), command("excuse", *lessons, word, "--no")),
    ]


def _came(arrival: Arrival) -> str:
    where = _named(arrival.by)
    if arrival.absence:
        return say(
            f"수강하지 않던 동안의 레슨입니다. 다시 수강: {where}", f"set while they were away; back with {where}"
        )
    return say(f"수강을 시작하기 전의 레슨입니다. 처음 확인: {where}", f"set before they joined; first seen in {where}")


def _named(listing: ClassListing) -> str:
    name = listing.file or say("직접 고친 명단", "your own change of the roster")
    return name + (f" ({listing.given.astimezone():%Y-%m-%d})" if listing.given else "")


def _in_batches(students: list[Student], directory: Directory) -> Iterator[tuple[list[Student], list[str]]]:
    for start in range(0, len(students), MOST_IN_A_COMMAND):
        some = students[start : start + MOST_IN_A_COMMAND]
        yield some, [word_for(student, directory) for student in some]


def matter_lines(matters: list[Matter], most: int) -> Iterator[str]:
    if matters:
        yield f"{say('결정할 일', 'To decide')} ({len(matters)}):"
    for matter in matters[:most]:
        lessons = f" [{', '.join(matter.lessons)}]" if matter.lessons else ""
        yield f"  {shorten(matter.who, 200)}{lessons}: {shorten(matter.reason, 300)}"
        for label, way in matter.ways:
            yield from [f"    {label}:", f"      {way}"]
    if (rest := len(matters) - most) > 0:
        yield say(f"  … 외 {rest}건", f"  … and {rest} more") + ": grades/report.html"
