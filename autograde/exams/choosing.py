"""Which families an exam is made of."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError
from autograde.exams.exam import Exam, Slot
from autograde.notebook.lesson import lesson_ids
from autograde.questions.families import Family, families_in, families_of
from autograde.questions.question import IN_CODE, Kind

CODE_SHARE = 2 / 3


@dataclass(frozen=True)
class Candidate:
    """`file` is that of a private family."""

    family: Family
    kind: Kind
    file: Path | None = None

    @property
    def is_code(self) -> bool:
        return self.kind in IN_CODE


def read_lessons(text: str) -> list[str]:
    """Each lesson's two digits, from 01-05,07 and the like."""
    numbers: set[int] = set()
    for part in text.split(","):
        found = re.fullmatch(r" *(\d\d?)(?:_\w+)?(?: *[-–~] *(\d\d?)(?:_\w+)?)? *", part)
        if not found or int(found[1]) > int(found[2] or found[1]):
            raise CourseError(
                say(
                    f"--lessons {text}을(를) 읽을 수 없습니다. 01-09나 01-05,07처럼 쓰세요.",
                    f"--lessons {text} cannot be read. Write 01-09, or 01-05,07.",
                )
            )
        numbers.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return [f"{number:02}" for number in sorted(numbers)]


def candidates_for(exam: Exam, course: Path, source: Path, private: Path) -> tuple[list[Candidate], list[str]]:
    """The installed `course`'s families for the lessons that are in `source`, and the private ones; and those left out."""
    taught = [lesson for lesson in lesson_ids(source) if lesson[:2] in exam.lessons]
    found: list[tuple[Family, Path | None]] = [(each, None) for id in taught for each in families_of(course, id)]
    found += [(each, path) for path in sorted(private.glob("[!.]*.py")) for each in families_in(path, course)]
    for name, count in Counter(family.name for family, _ in found).items():
        if count > 1:
            raise CourseError(
                say(
                    f"이름이 {name}인 문제 유형이 둘입니다. {private}에 있는 함수의 이름을 바꾸세요.",
                    f"Two families are called {name}. Rename the function in {private}.",
                )
            )
    candidates, left_out = [], []
    for family, path in found:
        kind = _kind_of(family, path)
        if family.lesson[:2] in exam.lessons and (exam.has_predictions or kind != "prediction"):
            candidates.append(Candidate(family, kind, path))
        elif path:
            left_out.append(f"{family.name} ({family.lesson})")
    return candidates, left_out


def _kind_of(family: Family, path: Path | None) -> Kind:
    try:
        return family.draw(0).kind
    except Exception as error:
        raise failed_the_gate(family, path, f"{family.name}: {type(error).__name__}: {error}") from error


def failed_the_gate(family: Family, path: Path | None, problem: str) -> CourseError:
    command = f'course questions "{path}"' if path else f"course questions {family.lesson}"
    return CourseError(
        say(
            f"검증을 통과하지 못한 문제 유형이 있습니다({problem}). 바뀐 것은 없습니다. 다음 명령으로 확인하고 고치세요: {command}",
            f"A family does not pass the gate ({problem}). Nothing was changed. Mend what this lists: {command}",
        )
    )


def choose(candidates: list[Candidate], minutes: int, rng: random.Random) -> list[Candidate]:
    """Private families first, then as evenly over the lessons as can be, with two thirds of the time for code."""
    _require_enough(candidates, minutes)
    waiting, chosen = rng.sample(candidates, len(candidates)), list[Candidate]()
    spent = on_code = 0
    while fitting := [each for each in waiting if spent + each.family.minutes <= minutes]:
        covered, wants_code = Counter(each.family.lesson for each in chosen), on_code <= CODE_SHARE * spent
        best = min(fitting, key=lambda each: (not each.file, covered[each.family.lesson], each.is_code != wants_code))
        waiting.remove(best)
        chosen.append(best)
        spent, on_code = spent + best.family.minutes, on_code + best.family.minutes * best.is_code
    return sorted(chosen, key=lambda each: (each.family.lesson, each.is_code))


def _require_enough(candidates: list[Candidate], minutes: int) -> None:
    times = [each.family.minutes for each in candidates]
    if not times:
        raise CourseError(
            say(
                "이 수업의 그 레슨들에는 쓸 수 있는 문제 유형이 없습니다. --lessons의 범위를 넓히거나 questions/에 직접 만드세요.",
                "Those lessons of this class have no family of questions to use. Widen --lessons, or write one in questions/.",
            )
        )
    if (most := sum(times)) < minutes:
        raise CourseError(
            say(
                f"그 레슨들의 문제 유형 {len(times)}개는 모두 {most}분 분량이라 {minutes}분을 채우지 못합니다. --minutes {most} 이하로 줄이거나, 레슨을 늘리거나, questions/에 유형을 추가하세요.",
                f"Too few families for {minutes} minutes: the {len(times)} of those lessons take {most}. Give --minutes {most} or less, more lessons, or families of your own in questions/.",
            )
        )
    if (least := min(times)) > minutes:
        raise CourseError(
            say(
                f"가장 짧은 문제도 {least}분이 걸립니다. --minutes를 늘리세요.",
                f"The shortest question takes {least} minutes. Give more --minutes.",
            )
        )


def replacement(exam: Exam, instruction: str, candidates: list[Candidate]) -> tuple[Slot, Candidate]:
    """`instruction` is a question's number or family, and perhaps =FAMILY. Without that, the most alike of the unused."""
    old, _, new = instruction.partition("=")
    slot = next((slot for slot in exam.slots if old in (str(slot.number), slot.id, slot.family)), None)
    if slot is None:
        raise CourseError(
            say(
                f"--swap {instruction}: 그런 문제가 없습니다. 1부터 {len(exam.slots)}까지의 번호를 쓰세요.",
                f"--swap {instruction} names no question. Give a number from 1 to {len(exam.slots)}.",
            )
        )
    # A family may take its own place, to be drawn again after it was mended.
    others = {each.family for each in exam.slots if each is not slot}
    free = [each for each in candidates if each.family.name not in others]
    unused = [each for each in free if each.family.name not in (slot.family, *exam.swapped_out)]
    fitting = [each for each in free if each.family.name == new] if new else unused
    if not fitting:
        names = ", ".join(each.family.name for each in free) or "-"
        raise CourseError(
            say(
                f"--swap {instruction}: 대신 넣을 문제 유형이 없습니다. questions/에 직접 만들거나, --swap {slot.number}=유형으로 이 중에서 고르세요: {names}",
                f"--swap {instruction}: there is no such family to put in. Write one in questions/, or give --swap {slot.number}=FAMILY with one of: {names}",
            )
        )

    def difference(each: Candidate) -> tuple[int, ...]:
        distance = abs(int(each.family.lesson[:2]) - int(slot.lesson[:2]))
        return each.is_code != (slot.kind in IN_CODE), distance, abs(each.family.minutes - slot.minutes)

    return slot, min(fitting, key=difference)
