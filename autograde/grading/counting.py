"""Which of a student's attempts counts.

1. The instructor's choice: `--use`, or a file put in submitted/.
2. Otherwise, the download that was given last, unless the LMS shows that another held a later notebook.
3. In that download, the latest hand-in; and of its files, the notebook with the most answers.

Another lesson's notebook never takes the place of this lesson's.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from agentlib.languages import Phrase
from autograde.classroom.record import BY_HAND, Attempt, Entry
from autograde.lms.system import read_label


@dataclass
class Counted:
    attempt: Attempt | None = None
    doubts: list[Phrase] = field(default_factory=list)


@dataclass
class _HandIn:
    """Files that came together. `order` and `series` are the LMS's."""

    files: list[Attempt] = field(default_factory=list)
    series: str = ""
    order: int = 0

    @property
    def best(self) -> Attempt:
        return best_of(self.files)


def counted(attempts: list[Attempt], entry: Entry, lesson: str) -> Counted:
    if entry.choice is not None:
        return _chosen(attempts, entry)
    present = [attempt for attempt in attempts if not attempt.set_aside]
    hand_ins = _hand_ins([attempt for attempt in present if attempt.source != BY_HAND] or present, lesson)
    if not hand_ins:
        return Counted()
    last = next((hand_in for hand_in in reversed(hand_ins) if not hand_in.best.other_lesson), hand_ins[-1])
    later = [
        other
        for other in hand_ins
        if last.series and other.series == last.series and other.order > last.order and not other.best.problem
    ]
    chosen = max(later, key=lambda hand_in: hand_in.order, default=last)
    best = chosen.best
    doubts = [*best.doubts, *rivals_of(best, chosen.files)]
    if later:
        doubts.append(_instead(best, last.best, "그쪽이 더 먼저 낸 파일입니다", "which was handed in before it"))
    elif last is not hand_ins[-1]:
        doubts.append(
            _instead(best, hand_ins[-1].best, "그쪽은 다른 레슨입니다", "which came later but is another lesson")
        )
    return Counted(best, doubts)


def best_of(files: list[Attempt]) -> Attempt:
    def merit(file: Attempt) -> tuple:
        name = file.name.lower()
        return not file.problem, not file.doubts, file.answers, ".ipynb" in name, not name.endswith(".py"), file.number

    return max(files, key=merit)


def rivals_of(best: Attempt, files: list[Attempt]) -> list[Phrase]:
    return [
        Phrase(
            f"노트북이 여럿입니다. 제출 {best.number}({best.name})을 채점했고 제출 {file.number}({file.name})은 채점하지 않았습니다",
            f"several notebooks: graded {best.in_english}, not {file.in_english}",
        )
        for file in files
        if file.answers and file.content != best.content
    ]


def _chosen(attempts: list[Attempt], entry: Entry) -> Counted:
    chosen = next((attempt for attempt in attempts if attempt.number == entry.choice), None)
    if chosen is None:
        return Counted()
    since = [a for a in attempts if a.number > entry.chosen_after and a.answers and a.content != chosen.content]
    newer = [_instead(chosen, a, "직접 고른 뒤에 들어온 파일입니다", "which came after you chose") for a in since[-1:]]
    return Counted(chosen, [*chosen.doubts, *newer])


def _hand_ins(attempts: list[Attempt], lesson: str) -> list[_HandIn]:
    """Oldest first."""
    grouped: dict[tuple[int, int], _HandIn] = defaultdict(_HandIn)
    for attempt in attempts:
        label = read_label(attempt.name, lesson)
        # Only a time tells hand-ins apart. Canvas numbers each file, but its download has just the last hand-in.
        hand_in = grouped[attempt.run, label.order if label.told.time else 0]
        hand_in.files.append(attempt)
        # A name may have an LMS's shape by chance.
        hand_in.series, hand_in.order = attempt.told.system and label.series, max(hand_in.order, label.order)
    return [grouped[key] for key in sorted(grouped)]


def _instead(chosen: Attempt, other: Attempt, ko: str, en: str) -> Phrase:
    return Phrase(
        f"제출 {other.number}({other.name}) 대신 제출 {chosen.number}({chosen.name})을 채점했습니다. {ko}",
        f"graded {chosen.in_english}, not {other.in_english}, {en}",
    )
