"""Draws a family's variants for one slot, and measures what each one's answer earns on the others."""

import functools
from collections import Counter

from agentlib.languages import say
from agentlib.machinery.watchdog import EndlessLoop, keep_watch
from autograde import CourseError
from autograde.exams.exam import DrawnQuestion, Pool, Slot
from autograde.exams.wording import task_of, trial_of
from autograde.questions.families import Family
from autograde.questions.question import Question
from autograde.questions.running import names_after
from autograde.questions.scoring import Run, points_earned

# Enough to keep 500 papers apart. In a large class each is then sat by enough students for an unfair one to show.
VARIANTS = 32
MOST_DRAWS = 4 * VARIANTS
SECONDS_TO_DRAW = 10


def draw_slot(number: int, family: Family, seed: str) -> tuple[Slot, Pool]:
    """The gate has tried other seeds than these, so each variant is tried here, and one that is unsound is dropped."""
    found: dict[tuple[str, ...], Question] = {}
    # The gate has shown that one example leaves nothing behind for the next, so an answer need run only once.
    run = functools.cache(names_after)
    for draw in range(MOST_DRAWS):
        if question := _drawn(family, f"{seed}:{draw}", f"q{number}"):
            seen = question.statement("en"), question.given, question.starter
            if seen not in found and _is_sound(question, run):
                found[seen] = question
        if len(found) == VARIANTS:
            break
    if not found:
        raise CourseError(
            say(
                f"{family.name} 유형에서 쓸 수 있는 문제가 나오지 않습니다. 예제를 차례로 실행한 뒤에도 정답이 통과하는지 확인하세요.",
                f"The family {family.name} gives no question that can be used. See that its answer still passes after its examples have run in turn.",
            )
        )
    [(form, _)] = Counter((each.kind, len(each.parts)) for each in found.values()).most_common(1)
    questions = [each for each in found.values() if (each.kind, len(each.parts)) == form]
    has_given = any(each.given for each in questions)
    slot = Slot(number, family.name, family.title, family.lesson, family.minutes, *form, has_given)
    variants = [
        DrawnQuestion(each, task_of(slot, each), trial_of(each), _wrong_points(each, run)) for each in questions
    ]
    answers = [each.answer for each in questions]
    return slot, Pool(variants, [points_earned(each, answers, run) for each in questions])


def _drawn(family: Family, seed: str, stem: str) -> Question | None:
    watchdog = keep_watch(SECONDS_TO_DRAW)
    try:
        return family.draw(seed).with_blanks_named(stem)
    except (Exception, EndlessLoop):
        return None
    finally:
        watchdog.stop()


def _is_sound(question: Question, run: Run) -> bool:
    right = [question.answer, f"{question.answer}\n{trial_of(question).en}", *question.right]
    [blank], wrong = points_earned(question, [question.starter], run), _wrong_points(question, run)
    return not blank and question.points not in wrong and set(points_earned(question, right, run)) == {question.points}


def _wrong_points(question: Question, run: Run) -> list[int]:
    return points_earned(question, [each.source for each in question.wrong], run)
