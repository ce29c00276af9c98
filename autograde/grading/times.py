"""What a worksheet says of each hand-in, joined to the attempts by the LMS's own ids."""

from collections import defaultdict
from datetime import timedelta, timezone

from agentlib.languages import say
from autograde.classroom.ledger import Ledger
from autograde.classroom.record import Attempt
from autograde.lms.dates import as_written, read_date
from autograde.lms.placement import row_owners
from autograde.lms.roster import sheet_in
from autograde.lms.system import Told, read_label
from autograde.lms.tables import Rows

# A worksheet's time has no seconds, and two clocks differ.
LEEWAY = timedelta(minutes=5)
EARLIEST_ZONE = timezone(timedelta(hours=14))


def take_times(ledger: Ledger, rows: Rows, downloaded: list[Attempt]) -> list[str]:
    """Returns what the instructor should be told. `downloaded` came together with the sheet."""
    sheet, record = sheet_in(rows), ledger.record
    by_key: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in record.attempts if sheet.told else []:
        if (label := read_label(attempt.name, ledger.lesson)).system == sheet.system:
            by_key[label.key].append(attempt)
    # Another assignment's sheet has other ids, and tells nothing.
    if not by_key.keys() & set(sheet.keys.values()):
        return []
    for student, row in row_owners(rows, sheet, list(ledger.class_record.students.values())).items():
        record.entry(student).told = sheet.told[row]
    unread, of_another, together = 0, 0, {attempt.number for attempt in downloaded}
    for row, told in sheet.told.items():
        if not (attempts := by_key.get(sheet.keys[row])):
            continue
        last_run = max(attempt.run for attempt in attempts)
        latest = [attempt for attempt in attempts if attempt.run == last_run]
        for student in {attempt.student for attempt in latest} - {""}:
            record.entry(student).told = told
        if told.meaning.state in ("reopened", "nothing"):
            continue
        if _is_of_another_upload(told, latest, attempts, latest[0].number in together):
            of_another += 1
            continue
        unread += told.meaning.is_late is None
        for attempt in latest:
            # A status that cannot be read does not replace one that could.
            if told.meaning.is_late is not None or attempt.told.meaning.is_late is None:
                attempt.told = told
    return _remarks(unread, of_another)


def _is_of_another_upload(told: Told, latest: list[Attempt], attempts: list[Attempt], came_together: bool) -> bool:
    time = as_written(told.time)
    if time is None or any(as_written(attempt.told.time) == time for attempt in latest):
        return False
    received = max(filter(None, (read_date(attempt.received) for attempt in latest)))
    earlier = {as_written(attempt.told.time) for attempt in attempts if attempt not in latest}
    if came_together:
        return time in earlier or time.replace(tzinfo=EARLIEST_ZONE) > received + LEEWAY and not latest[0].told.time
    # A time with a zone is from format 2, which had converted it.
    known = [written for attempt in latest if (written := as_written(attempt.told.time)) and not written.tzinfo]
    return time in earlier or bool(known) or time.astimezone() > received + LEEWAY


def _remarks(unread: int, of_another: int) -> list[str]:
    lines = {
        say(
            f"채점표에서 학생 {unread}명의 상태를 읽을 수 없습니다. LMS의 언어를 영어나 한국어로 바꾸고 다시 내려받으세요.",
            f"The status of {unread} student(s) in the sheet cannot be read. Download it again with the LMS set to English or Korean.",
        ): unread,
        say(
            f"학생 {of_another}명은 채점표의 제출 시각이 채점한 파일의 것이 아닌 듯해 쓰지 않았습니다. 제출물과 채점표를 다시 내려받아 course grade에 함께 주세요.",
            f"For {of_another} student(s), the sheet's time seems to be that of another upload than the one graded, and was not used. Download both again, and give both to `course grade`.",
        ): of_another,
    }
    return list(filter(lines.get, lines))
