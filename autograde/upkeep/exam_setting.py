"""`course exam`: draws an exam, or brings one up to date. A paper changes only when that is asked for."""

import random
import re
import secrets
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from agentlib.languages import LANGUAGES, say
from autograde import CourseError
from autograde.authoring.family_gate import family_problems
from autograde.classroom.folder import Classroom
from autograde.classroom.ledger import Ledger
from autograde.classroom.lesson_rows import follow_source
from autograde.exams.cells import exam_outline
from autograde.exams.choosing import Candidate, candidates_for, choose, failed_the_gate, read_lessons, replacement
from autograde.exams.drawing import draw_slot
from autograde.exams.exam import Exam, Pool, Slot, exam_names
from autograde.exams.papers import Papers
from autograde.exams.versions import Composer, Copying
from autograde.files import is_safe_id
from autograde.upkeep.exam_dealing import deal, take_edits, versions_needed

USUAL_MINUTES = 60
# grades/term.csv, and words that flags take.
RESERVED = {"term", "none", "all"}


@dataclass
class ExamRequest:
    """What is left out stays as the exam has it. `course` is the folder of the installed lessons."""

    course: Path
    lessons: str | None = None
    minutes: int | None = None
    versions: int | None = None
    no_predictions: bool = False
    both_languages: bool = False
    swaps: list[str] = field(default_factory=list)
    redraw: bool = False


@dataclass
class SetExam:
    """With `is_replacing`, every earlier paper is out of date. `changes` and `notes` are for the instructor."""

    papers: Papers
    copying: Copying
    is_replacing: bool
    changes: list[str]
    notes: list[str]


def exam_name(classroom: Classroom, typed: str) -> str:
    """It names folders, a column and an assignment, on systems that ignore case."""
    name = unicodedata.normalize("NFC", typed)
    if name in exam_names(classroom.exams):
        return classroom.lesson(name)
    if not (is_safe_id(name) and re.fullmatch(r"[\w-]{1,40}", name)) or name.casefold() in RESERVED:
        raise CourseError(
            say(
                f"{name!r}은(는) 시험 이름으로 쓸 수 없습니다. midterm처럼 글자, 숫자, -, _로 된 40자 이내의 다른 이름을 쓰세요.",
                f"{name!r} cannot name an exam. Give another, such as midterm, of up to 40 letters, digits, - and _.",
            )
        )
    others = [path.name for folder in (classroom.source, classroom.release) for path in folder.glob("*")]
    taken = [other for other in [*others, *exam_names(classroom.exams)] if other.casefold() == name.casefold()]
    if taken or re.fullmatch(r"\d+|\d\d?[a-z]?[_-].*", name):
        other = "".join(f" ({each})" for each in taken[:1])
        raise CourseError(
            say(
                f"{name}은(는) 레슨이나 다른 과제의 이름과 헷갈립니다{other}. midterm처럼 다른 이름을 쓰세요.",
                f"{name} would be taken for a lesson or another assignment{other}. Give another name, such as midterm.",
            )
        )
    return name


def set_exam(ledger: Ledger, request: ExamRequest) -> SetExam:
    """The caller writes the files, and commits the ledger."""
    former, changes, notes = ledger.papers, list[str](), list[str]()
    if not former or request.redraw or request.swaps:
        _require_no_work(ledger)
    if former and not request.redraw:
        exam, pools = former.exam, former.pools
        _require_same_terms(exam, request)
        changes += take_edits(ledger, exam)
    else:
        exam = _new_exam(ledger, request, former.exam if former else None)
        pools = _draw(exam, ledger.classroom, request, notes)
        changes.append(say("시험을 새로 뽑았습니다.", "Drew a new exam."))
    exam.most_versions = request.versions or exam.most_versions
    exam.languages += [code for code in LANGUAGES if request.both_languages and code not in exam.languages]
    swapped = {_swap(exam, pools, each, ledger.classroom, request.course, changes) for each in request.swaps}
    composer, rng = _composer(exam, pools, swapped, changes), random.Random(f"{exam.seed}:{len(exam.versions)}")
    before = len(exam.versions)
    for _ in range(before, versions_needed(ledger, exam)):
        composer.compose(rng)
    if before and (added := len(composer.versions) - before):
        changes.append(say(f"시험지 {added}종을 추가했습니다.", f"Added {added} version(s)."))
    exam.versions = {f"v{number:03}": picks for number, picks in enumerate(composer.versions, 1)}
    if composer.copying.reach == 1 and (swapped or not before):
        raise CourseError(
            say(
                "문제가 너무 적어서 옆 사람의 답으로 3분의 1 이상을 받을 수 있습니다. 바뀐 것은 없습니다. --minutes나 레슨을 늘리세요.",
                "With so few questions, a neighbour's answers would earn a third or more. Nothing was changed. Give more --minutes or lessons.",
            )
        )
    changes += deal(ledger, exam)
    follow_source(ledger.gradebook, exam_outline(exam, ledger.classroom.language))
    is_replacing = not former or request.redraw or bool(swapped)
    return SetExam(Papers(exam, pools), composer.copying, is_replacing, changes, notes)


def _require_no_work(ledger: Ledger) -> None:
    name = ledger.lesson
    if not (
        ledger.record.attempts or ledger.gradebook.submissions() or any(ledger.classroom.submitted.glob(f"*/{name}/*"))
    ):
        return
    if ledger.exam:
        raise CourseError(
            say(
                f"{name} 시험에는 이미 제출물이나 점수가 있어 문제를 바꿀 수 없습니다. 다른 이름으로 새 시험을 만드세요.",
                f"{name} already has papers handed in or marks, so its questions cannot change. Make a new exam under another name.",
            )
        )
    raise CourseError(
        say(
            f"{name}에는 이미 제출물이나 점수가 있는데 exams/{name}/drawn/ 폴더가 없습니다. 그 폴더를 복구하거나 다른 이름을 쓰세요.",
            f"{name} already has work or marks, but exams/{name}/drawn/ is not there. Restore that folder, or give another name.",
        )
    )


def _require_same_terms(exam: Exam, request: ExamRequest) -> None:
    differing = {
        "--lessons": request.lessons is not None and read_lessons(request.lessons) != exam.lessons,
        "--minutes": request.minutes not in (None, exam.minutes),
        "--no-predictions": request.no_predictions and exam.has_predictions,
        "--versions": request.versions and request.versions < len(exam.versions),
    }
    if flags := ", ".join(filter(differing.get, differing)):
        lessons, count = ",".join(exam.lessons), len(exam.versions)
        raise CourseError(
            say(
                f"{exam.name} 시험은 이미 뽑았고(레슨 {lessons}, {exam.minutes}분, 시험지 {count}종), {flags} 때문에 시험지가 달라집니다. 바뀐 것은 없습니다. 모두 새로 뽑으려면 --redraw를 붙이세요.",
                f"{exam.name} is already drawn (lessons {lessons}, {exam.minutes} minutes, {count} versions), and {flags} would change its papers. Nothing was changed. To replace them all, add --redraw.",
            )
        )


def _new_exam(ledger: Ledger, request: ExamRequest, former: Exam | None) -> Exam:
    if request.lessons is not None:
        lessons = read_lessons(request.lessons)
    elif former:
        lessons = former.lessons
    else:
        raise CourseError(
            say(
                f"새 시험에는 범위가 필요합니다. 예: course exam {ledger.lesson} --lessons 01-09",
                f"A new exam needs its lessons. For example: course exam {ledger.lesson} --lessons 01-09",
            )
        )
    return Exam(
        ledger.lesson,
        seed=secrets.token_hex(16),
        code=secrets.token_hex(5),
        lessons=lessons,
        minutes=request.minutes or (former.minutes if former else 0),
        has_predictions=not request.no_predictions and (not former or former.has_predictions),
        languages=former.languages if former else [ledger.classroom.language],
        most_versions=former.most_versions if former else None,
    )


def _draw(exam: Exam, classroom: Classroom, request: ExamRequest, notes: list[str]) -> list[Pool]:
    candidates, left_out = candidates_for(exam, request.course, classroom.source, classroom.questions)
    exam.minutes = exam.minutes or min(USUAL_MINUTES, sum(each.family.minutes for each in candidates))
    chosen = choose(candidates, exam.minutes, random.Random(exam.seed))
    drawn = [_drawn(exam, number, each, request.course) for number, each in enumerate(chosen, 1)]
    exam.slots = [slot for slot, _ in drawn]
    covered = {slot.lesson[:2] for slot in exam.slots}
    if bare := ", ".join(number for number in exam.lessons if number not in covered):
        notes.append(say(f"문제가 하나도 나오지 않은 레슨: {bare}", f"Lessons with no question: {bare}"))
    if unused := ", ".join(each.family.name for each in candidates if each not in chosen):
        notes.append(say(f"쓰지 않은 유형: {unused}", f"Families not used: {unused}"))
    if names := ", ".join(left_out):
        notes.append(
            say(
                f"직접 만든 유형 중 --lessons나 --no-predictions 때문에 뺀 것: {names}",
                f"Your own families that --lessons or --no-predictions leaves out: {names}",
            )
        )
    return [pool for _, pool in drawn]


def _drawn(exam: Exam, number: int, candidate: Candidate, course: Path) -> tuple[Slot, Pool]:
    if candidate.file and (problems := family_problems(candidate.family, course)):
        raise failed_the_gate(candidate.family, candidate.file, problems[0].partition("\n")[0])
    return draw_slot(number, candidate.family, f"{exam.seed}:{len(exam.swapped_out)}")


def _swap(
    exam: Exam, pools: list[Pool], instruction: str, classroom: Classroom, course: Path, changes: list[str]
) -> int:
    """Returns the slot's place."""
    old, candidate = replacement(
        exam, instruction, candidates_for(exam, course, classroom.source, classroom.questions)[0]
    )
    place, new = old.number - 1, candidate.family.name
    exam.swapped_out.append(old.family)
    exam.slots[place], pools[place] = _drawn(exam, old.number, candidate, course)
    changes.append(
        say(
            f"문제 {old.number}의 유형을 바꿨습니다: {old.family} → {new}",
            f"Question {old.number} was {old.family}, and is now {new}.",
        )
    )
    return place


def _composer(exam: Exam, pools: list[Pool], swapped: set[int], changes: list[str]) -> Composer:
    """It has the exam's versions. After a swap they keep their other questions, unless they would then be too alike."""
    if not swapped:
        return Composer(pools, exam.points, list(exam.versions.values()))
    kept, afresh, rng = Composer(pools, exam.points), Composer(pools, exam.points), random.Random(exam.seed)
    for picks in exam.versions.values():
        kept.compose(rng, [None if place in swapped else pick for place, pick in enumerate(picks)])
    if not kept.copying.too_alike:
        return kept
    for _ in exam.versions:
        afresh.compose(rng)
    if afresh.copying.too_alike and afresh.copying.reach <= kept.copying.reach:
        return kept
    changes.append(
        say(
            "시험지끼리 너무 비슷해지지 않도록 다른 문제의 변형도 다시 배치했습니다.",
            "To keep the versions apart, the other questions' variants were dealt again too.",
        )
    )
    return afresh
