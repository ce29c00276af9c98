"""On time, late or unknown. It is worked out when it is shown, from what came with the file."""

from dataclasses import dataclass
from datetime import datetime

from agentlib.languages import Phrase
from autograde.classroom.record import Attempt, Entry
from autograde.lms.dates import as_local, read_date
from autograde.lms.system import systems
from autograde.scores.deadline import Deadline

ANY_DELAY = (1, 365 * 24 * 3600)


@dataclass(frozen=True)
class Lateness:
    """`delays` has the seconds by which it may be late, and `doubt` says why there is more than one."""

    delays: tuple[float, ...] = (0,)
    doubt: Phrase | None = None

    @property
    def is_late(self) -> bool:
        return min(self.delays) > 0

    @property
    def is_unknown(self) -> bool:
        return min(self.delays) == 0 < max(self.delays)


def lateness(attempt: Attempt, entry: Entry, deadline: Deadline) -> Lateness:
    """The LMS's verdict comes first, since it knows its own zone and extensions. Only one given here overrules it."""
    said, ends, times = attempt.told.meaning, deadline.readings_for(entry), deadline.times_of(attempt)
    delays = tuple(sorted({max(0, (time - end).total_seconds()) for time in times for end in ends}))
    if said.is_late and not entry.until:
        return Lateness(said.delay or (delays if delays and delays[0] else ANY_DELAY), _HOW_LATE)
    if said.is_late is False:
        is_believed = deadline.is_in_the_lms or not any(delays)
        return Lateness() if is_believed else Lateness((0, *delays), _no_deadline_there(attempt))
    # It was handed in before it was received.
    received = read_date(attempt.received)
    if not delays and ends and received and received <= min(ends):
        return Lateness()
    if (sheet := _sheet_for(attempt)) and said.is_late is None and any(delays) and not entry.until:
        return Lateness((0, *delays), _unread_status(attempt, sheet))
    if delays:
        return Lateness(delays, _NO_ZONE)
    if said.is_late:
        return Lateness((0, *ANY_DELAY), _no_time(max(ends)))
    if ends or deadline.is_in_the_lms:
        return Lateness((0, *ANY_DELAY), _nothing_known(attempt, entry))
    return Lateness()


_HOW_LATE = Phrase(
    "LMS가 지각으로 표시했지만 정확히 얼마나 늦었는지 알려 주지 않아 감점하지 않았습니다",
    "the LMS calls it late but not by how much, so nothing was taken off",
)
_NO_ZONE = Phrase(
    "마감이나 제출 시각에 시간대가 없고 그에 따라 감점이 달라져 감점하지 않았습니다. course due로 마감을 정하거나 timestamp.txt에 시간대를 적으세요",
    "the penalty depends on a time zone that was not given, so nothing was taken off: set the date with course due, or add the zone to timestamp.txt",
)


def _sheet_for(attempt: Attempt) -> Phrase | None:
    return systems()[attempt.told.system].LATENESS_SHEET if attempt.told.system else None


def _no_deadline_there(attempt: Attempt) -> Phrase:
    time = attempt.time or attempt.told.time
    return Phrase(
        f"마감이 지난 {time}에 제출했지만 LMS가 지각으로 표시하지 않아 감점하지 않았습니다. LMS에도 마감을 정하고 채점표를 다시 내려받으세요",
        f"handed in after the due date ({time}), yet the LMS calls nothing late, so nothing was taken off: set the date there too, and download the sheet again",
    )


def _unread_status(attempt: Attempt, sheet: Phrase) -> Phrase:
    return Phrase(
        f"마감이 지난 {attempt.told.time}에 제출했지만 상태를 읽을 수 없어, 연장을 받았는지 알 수 없습니다. {sheet.ko}를 영어나 한국어로 내려받으세요",
        f"handed in after the due date ({attempt.told.time}), but its status cannot be read, so it may have been extended: download {sheet.en} in English or Korean",
    )


def _no_time(until: datetime) -> Phrase:
    return Phrase(
        f"LMS가 지각으로 표시했지만 제출 시각을 알 수 없어 연장 기한({as_local(until)}) 안인지 알 수 없습니다. LMS에서 확인하고, 기한 안이면 course extend에 --until now를 쓰세요",
        f"the LMS calls it late and no time is known, so it may be before or after {as_local(until)}: look in the LMS, and if it was in time, extend it --until now",
    )


def _nothing_known(attempt: Attempt, entry: Entry) -> Phrase:
    if text := (attempt.time or attempt.told.time)[:80]:
        where = "timestamp.txt" if attempt.time else attempt.told.system
        return Phrase(
            f"{where}의 제출 시각 ‘{text}’만으로는 지각인지 알 수 없어 감점하지 않았습니다",
            f"{where} gives “{text}”, which does not show whether it was late, so nothing was taken off",
        )
    if (sheet := _sheet_for(attempt)) and entry.told.meaning.state != "reopened":
        return Phrase(
            f"제출 시각을 알 수 없어 감점하지 않았습니다. {sheet.ko}를 --roster나 course export에 주세요",
            f"it is not known when it was handed in, so nothing was taken off: give {sheet.en} to --roster, or to course export",
        )
    return Phrase(
        "제출 시각을 알 수 없어 감점하지 않았습니다. 기한 안이었으면 course extend에 --until now를 쓰고, 아니면 submitted/의 timestamp.txt에 시각을 적으세요",
        "it is not known when it was handed in, so nothing was taken off: if it was in time, extend it --until now; if not, put the time in its timestamp.txt in submitted/",
    )
