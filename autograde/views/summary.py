"""What the commands say on the screen. What needs the instructor's decision comes first."""

from collections import Counter
from collections.abc import Iterator

from agentlib.languages import Phrase, say
from agentlib.pictures.canvas import shorten
from autograde.classroom.ledger import Ledger
from autograde.classroom.pasting import command
from autograde.classroom.record import Attempt, Entry
from autograde.grading.run import Grading
from autograde.lms.dates import as_local, as_written, read_date
from autograde.lms.tables import as_number
from autograde.running.runner import Runner
from autograde.scores.settling import Settled
from autograde.scores.standings import Standing
from autograde.views.dates import due_lines
from autograde.views.screen import section

STATUSES = {
    "unreadable": Phrase("읽을 수 없음", "Unreadable"),
    "review": Phrase("확인 필요", "Review"),
    "excused": Phrase("면제", "Excused"),
    "undecided": Phrase("수강하지 않던 때", "Not in the class then"),
    "left?": Phrase("명단에서 빠짐", "No longer on the roster"),
    "missing": Phrase("미제출", "Missing"),
    "repaired": Phrase("복구 후 채점", "Repaired"),
    "graded": Phrase("채점 완료", "Graded"),
}
UNMATCHED = Phrase("주인을 찾지 못한 파일", "Not matched to a student")
STAGES = {"reading": "읽기", "running": "실행", "writing": "쓰기"}


def summary(ledger: Ledger, grading: Grading, settled: Settled, runner: Runner) -> list[str]:
    lesson, standings = ledger.lesson, settled.standings
    listing, sheet = f"course attempts {ledger.short_name}", f"grades/{lesson}.csv"

    def with_status(status: str) -> list[str]:
        found = [
            f"{s.student}: {shorten('; '.join(say(*note) for note in s.notes), 300)}"
            for s in standings
            if _status_of(s) == status
        ]
        return section(say(*STATUSES[status]), found, sheet)

    lines = list(_warnings(ledger, grading))
    nobodys = [attempt for attempt in ledger.record.attempts if not (attempt.student or attempt.is_ignored)]
    unmatched = [f"{attempt}: {say(*attempt.doubts[0])}" for attempt in nobodys]
    lines += section(say(*UNMATCHED), unmatched[::-1], listing)
    if unmatched:
        use = f"course grade {ledger.short_name} --use"
        lines.append(
            say(f"  학생에게 배정하려면: {use} 학번=제출번호", f"  To give one to a student: {use} STUDENT=ATTEMPT")
        )
    lines += with_status("unreadable") + with_status("review")
    if any(standing.doubts for standing in standings):
        accept = f"course accept {ledger.short_name}"
        lines.append(say(f"  확인한 뒤 그대로 두려면: {accept} 학번", f"  To let one stand: {accept} STUDENT"))
    if unmarked := sum(standing.unmarked for standing in standings):
        waiting = say(f"서술형 답 {unmarked}개가 채점을 기다립니다", f"{unmarked} written answer(s) wait for a mark")
        lines.append(f"{waiting}: {command('marks', ledger.short_name)}")
    lines += section(say("명단", "Roster"), grading.roster_lines) + with_status("undecided") + with_status("missing")
    attempts = ledger.record.attempts_by_student()
    several = [
        f"{standing.student}: {standing.attempt}{say(',', ' from')} {standing.attempt.source}"
        for standing in standings
        if standing.attempt and len({a.digest for a in attempts[standing.student.id] if not a.name.endswith(".py")}) > 1
    ]
    lines += section(say("여러 파일 가운데 채점한 것", "Of several files, the one that counts"), several, listing)
    lines += changes(ledger, settled) or (
        [say("바뀐 점수는 없습니다.", "No score changed.")] if ledger.record.runs > 1 else []
    )
    lines += due_lines(ledger)
    counts = Counter(map(_status_of, standings))
    tally = ", ".join(
        say(f"{name.ko} {counts[status]}명", f"{counts[status]} {status}")
        for status, name in reversed(STATUSES.items())
        if counts[status]
    )
    seconds = ", ".join(f"{say(STAGES[name], name)} {seconds:.1f}" for name, seconds in grading.seconds.items())
    return [
        *lines,
        f"{lesson}: {tally or say('제출물 없음', 'no submissions')}.",
        say(f"성적표: {sheet}", f"The sheet is {sheet}."),
        *runner.describe_protections(),
        say(f"걸린 시간(초): {seconds}.", f"Seconds: {seconds}."),
    ]


def _status_of(standing: Standing) -> str:
    return "undecided" if standing.undecided and standing.status == "missing" else standing.shown_status


def changes(ledger: Ledger, settled: Settled) -> list[str]:
    """Every one, however many."""
    now, none = {standing.student.id: standing.score for standing in settled.standings}, say("점수 없음", "no score")
    lines = [
        f"  {ledger.class_record.students[id]}: {as_number(before) or none} → {as_number(now.get(id)) or none}"
        for id, before in sorted(settled.changes.items())
    ]
    if lines and any((ledger.classroom.feedback / id / ledger.lesson).exists() for id in settled.changes):
        lines.append(
            say("  피드백을 새로 만들려면: ", "  To renew their feedback: ") + f"course feedback {ledger.short_name}"
        )
    return [f"{say('바뀐 점수', 'Scores changed')} ({len(settled.changes)}):", *lines] if lines else []


def attempt_lines(ledger: Ledger, student: str | None) -> Iterator[str]:
    """`course attempts`: every file received, with a * beside each one that counts."""
    for id, attempts in sorted(ledger.record.attempts_by_student().items()):
        if student in (None, id):
            result = ledger.record.entries.get(id, Entry()).result
            yield str(ledger.class_record.students[id]) if id else say(*UNMATCHED)
            for attempt in attempts:
                star, kept = (
                    "*" if result and result.attempt == attempt.number else " ",
                    f"received/{ledger.lesson}/{attempt.file}",
                )
                yield f"  {star} {attempt.number}  {attempt.name}"
                yield f"      {'; '.join(_facts(attempt, ledger))}"
                received = "".join(as_local(moment) for moment in [read_date(attempt.received)] if moment)
                yield say(
                    f"      {received}에 {attempt.source}에서 받음; 보관: {kept}",
                    f"      from {attempt.source} on {received}; kept as {kept}",
                )


def _facts(attempt: Attempt, ledger: Ledger) -> Iterator[str]:
    total = len(ledger.template.answers)
    answered = Phrase(f"{total}문제 가운데 {attempt.answers}개에 답함", f"{attempt.answers} of {total} answered")
    is_chosen = attempt.student and ledger.record.entries.get(attempt.student, Entry()).choice == attempt.number
    # A time with a zone is shown by this computer's clock, like the others. One without is shown as it came.
    moment = as_written(attempt.time or attempt.told.time)
    time = (
        f"{moment.astimezone() if moment.tzinfo else moment:%Y-%m-%d %H:%M}"
        if moment
        else attempt.time or attempt.told.time
    )
    facts = {
        attempt.problem or answered: True,
        Phrase("LMS가 지각으로 표시", "late by the LMS"): attempt.told.meaning.is_late,
        Phrase(f"{time} 제출", f"handed in {time}"): time,
        Phrase("격리 없이 실행", "trusted, so not confined"): attempt.is_trusted,
        Phrase("누구의 것도 아니라고 정함", "you said that it is nobody's"): attempt.is_ignored and not attempt.student,
        Phrase("직접 고른 파일", "your choice"): is_chosen,
        Phrase("submitted/에서 빼서 제외됨", "set aside when it was taken out of submitted/"): attempt.set_aside,
    }
    return (say(*fact) for fact in [*filter(facts.get, facts), *attempt.doubts])


def _warnings(ledger: Ledger, grading: Grading) -> Iterator[str]:
    others = Counter(attempt.other_lesson for attempt in grading.held if attempt.other_lesson)
    if others and all(attempt.problem for attempt in grading.held):
        other = others.most_common(1)[0][0]
        yield say(
            f"내려받은 파일에 {ledger.lesson} 노트북은 없고 {other} 노트북이 있습니다. 맞는 파일인가요?",
            f"This download has no notebook of {ledger.lesson}; it has {other}. Is it the right one?",
        )
    if failed := ", ".join(grading.failed_by_the_model):
        yield say(
            f"source/의 모범 답안이 {failed} 테스트를 통과하지 못합니다. 테스트가 맞는지 확인하세요.",
            f"The model answer in source/ fails {failed}. Is the test right?",
        )
