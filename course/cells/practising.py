"""`agentlib.practice`, `warm_up` and `check_practice`, which are the same installed and on the site."""

import random
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentlib.checking import CheckFailed, NotAttempted, check, show_failure
from agentlib.checking.mistakes import LEFT_RAISE
from agentlib.checking.undefined import defined_names, source_of
from agentlib.checking.values import NOT_A_CHOICE
from agentlib.languages import language, say
from agentlib.machinery import kernel
from agentlib.pictures.canvas import BLUE, GREY, ORANGE, PURPLE, current_shell, is_attended, show
from agentlib.pictures.cards import card
from autograde import CourseError, file_trouble
from autograde.notebook.lesson import find_lesson
from autograde.notebook.names import bound
from autograde.questions.judging import judge
from course import library
from course.student.asking import Posed, Shown, folded, listing, words
from course.student.history import History
from course.student.schedule import Topic, lessons_with_questions, most_due, topics_in, topics_reached
from course.student.work import CannotRead, Work

SEEDS = 100_000
# Learners seed the shared generator in their own cells.
_chance = random.SystemRandom()


def practice(work: Work | None, name: str) -> None:
    history = _begin(work)
    topics = topics_in([_lesson_named(name)], history) if name else topics_reached(work, history) if work else []
    if not topics:
        return _show(GREY, _nothing_reached())
    topic = most_due(topics)
    posed = _untried(topic, _chance.randrange(SEEDS), history)
    _ask(say("연습: ", "Practice: "), posed, words(_why(topic, topics, bool(name))), insert=True)


def warm_up(work: Work | None, number: str, is_alone: bool) -> None:
    """It stays the same question until it is answered, so the one that Run All showed can be answered later."""
    if number not in ("1", "2"):
        raise CourseError(say("복습 문제의 번호는 1이나 2로 쓰세요.", "Give the warm-up's number as 1 or 2."))
    lesson = Path.cwd().name
    # With nobody there, the page is for anyone to read.
    history = _begin(work) if is_alone else History(work.root if work and is_attended() else None)
    if not (topics := _earlier_topics(lesson, number == "1", history)):
        return _show(GREY, say("앞 레슨에 복습할 문제가 없습니다.", "No earlier lesson has a question to ask here."))
    posed = _untried(most_due(topics), zlib.crc32(f"{lesson}/{number}".encode()) % SEEDS, history)
    label = say(f"복습 {number}: ", f"Warm-up {number}: ")
    if is_attended():
        return _ask(label, posed, insert=is_alone and not _has_its_cell(work, lesson, posed))
    answer = folded(say("답 보기", "The answer"), listing(posed.question.answer), posed.explanation())
    _show(PURPLE, label + posed.title, posed.statement(), listing(posed.code), answer)


def check_practice(work: Work | None, id: str, give_up: bool, source: str, names: dict[str, Any]) -> None:
    """`source` is the cell that called, and `names` are the notebook's."""
    history = _begin(work)
    posed = Posed.named(id)
    question = posed.question
    if give_up:
        parts = [listing(question.answer), posed.explanation(), posed.steps(), _count(history, posed, "gave_up")]
        return _show(BLUE, say("답: ", "The answer: ") + posed.title, *parts, _another())
    if question.kind == "mending" and f"\n{question.starter}\n\nagentlib.check_practice(" in source:
        ko = "○ 아직 버그가 그대로 있습니다. 코드를 고친 뒤 이 셀을 다시 실행하세요."
        return _show(GREY, say(ko, "○ The bug is still there. Mend the code, and run this cell again."), _again(posed))
    wanted = sorted(defined_names(question.starter))
    # Every prediction has an `answer_1`, and the last question's is still in the kernel.
    for name in (name for name in wanted if name not in bound(source)):
        if name not in names or "check_practice(" in source_of(name):
            ko = f"○ 이 셀에 `{name}` 정의가 없습니다. 처음 모습대로 그 이름을 살려서 답을 쓰세요."
            en = f"○ This cell does not define `{name}`. Keep that name in your answer, as the cell first had it."
            return _show(GREY, say(ko, en), listing(question.starter), _again(posed))

    @check(ko="맞았습니다.", en="That is right.")
    def judged(*answers: Any) -> None:
        judge(question, {name: value for name, value in names.items() if not name.startswith("__")})

    try:
        judged(*(names[name] for name in wanted if name in names))
    except CheckFailed as failure:
        show_failure(failure)
        # These say nothing of what the learner knows.
        if isinstance(failure, NotAttempted) or failure.mistake.name in (LEFT_RAISE.name, NOT_A_CHOICE.name):
            return _show(GREY, posed.title, _again(posed))
        headline = say(
            "고쳐서 다시 실행하세요. 답을 보려면 `give_up=True`로 바꿔 실행합니다.",
            "Try again, or set `give_up=True` to see the answer.",
        )
        steps = [] if question.is_code else [posed.steps()]
        return _show(GREY, headline, *steps, _again(posed), _count(history, posed, "missed"))
    model = [folded(say("모범 답안", "A model answer"), listing(question.answer))] if question.is_code else []
    parts = [posed.explanation(), *model, posed.steps(), _count(history, posed, "passed"), _another()]
    _show(BLUE, say("풀이: ", "Explained: ") + posed.title, *parts)


def _begin(work: Work | None) -> History:
    # After a restart, a practice cell may be the first to run.
    if not kernel.is_set_up():
        kernel.setup(work and work.language or language())
    return mended_history(work)


def mended_history(work: Work | None) -> History:
    history = History(work.root if work else None)
    history.mend()
    for notice in history.notices:
        _show(ORANGE, f"⚠ {notice}")
    return history


def _lesson_named(name: str) -> str:
    known = lessons_with_questions()
    with suppress(CourseError):
        if (lesson := find_lesson(library.edition("en"), name)) in known:
            return lesson
        name = lesson
    if not known:
        raise CourseError(_nothing_reached())
    numbers = [lesson.partition("_")[0] for lesson in known]
    raise CourseError(
        say(
            f'`{name}`에는 연습 문제가 없습니다. `agentlib.practice("{numbers[0]}")`처럼 이 레슨 가운데 하나를 고르세요: {", ".join(numbers)}',
            f'There are no practice questions for `{name}`. Name one of these lessons, as in `agentlib.practice("{numbers[0]}")`: {", ".join(numbers)}',
        )
    )


def _nothing_reached() -> str:
    if not (known := lessons_with_questions()):
        return say(
            "이 강좌 사본에는 아직 연습 문제가 없습니다.", "This copy of the course has no practice questions yet."
        )
    call = f'`agentlib.practice("{known[0].partition("_")[0]}")`'
    return say(
        f"아직 연습할 레슨이 없습니다. 레슨의 문제를 하나 풀고 저장하거나, {call}처럼 레슨을 고르세요.",
        f"There is nothing to practise yet. Answer an exercise in a lesson and save it, or name a lesson, as in {call}.",
    )


def _earlier_topics(lesson: str, is_first: bool, history: History) -> list[Topic]:
    """The first question is on the lesson before, and the second on any before that."""
    earlier = [each for each in lessons_with_questions() if each < lesson]
    if len(earlier) == 1:
        topics = topics_in(earlier, history)[0 if is_first else 1 :: 2]
    else:
        topics = topics_in(earlier[-1:] if is_first else earlier[:-1], history)
    # Of the new ones, a short one comes first, and not the same one in every lesson.
    random.Random(lesson).shuffle(topics)
    return sorted(topics, key=lambda topic: topic.family.minutes > 4)


def _untried(topic: Topic, seed: int, history: History) -> Posed:
    tried = history.first_tries
    while (topic.family.name, seed) in tried:
        seed += 1
    return Posed.drawn(topic.family, seed)


def _why(topic: Topic, topics: list[Topic], is_one_lesson: bool) -> str:
    if topic.stuck_at:
        return say("이 레슨에서 막혔던 적이 있어 먼저 묻습니다.", "You were stuck in this lesson, so it comes first.")
    if topic.is_due:
        return say("복습할 때가 된 주제입니다.", "This topic is due again.")
    if not topic.due:
        return say("새 주제입니다.", "This topic is new.")
    when = min(topics, key=lambda each: each.due or each.tries[-1].at).when()
    here = say("이 레슨에는 ", " in this lesson") * is_one_lesson
    return say(
        f"{here}지금 복습할 주제는 없고, 다음 복습은 {when}입니다. 더 풀고 싶다면 이 문제를 풀어 보세요.",
        f"Nothing is due now{here}: the next topic is due {when}. Here is an extra question, if you want one.",
    )


def _has_its_cell(work: Work | None, lesson: str, posed: Posed) -> bool:
    with suppress(CannotRead):
        id = posed.id
        return bool(work and any(id in cell["source"] for cell in work.read(lesson).cells))
    return False


def _ask(label: str, posed: Posed, *opening: Shown, insert: bool) -> None:
    if insert:
        # What `set_next_input` sends. The site's kernel lacks that method.
        payload = {"source": "set_next_input", "text": posed.cell, "replace": False}
        current_shell().payload_manager.write_payload(payload)
        how = say("아래 셀에 답을 쓰고 그 셀을 실행하세요.", "Answer in the cell below, and run it.")
        to_copy = folded(
            say("셀이 없나요? 새 셀에 복사하세요", "No cell there? Copy this into one"), listing(posed.cell)
        )
    else:
        how = say(
            "답을 쓸 셀이 아래에 없으면 이 셀만 따로 실행하거나, 다음을 새 셀에 복사하세요.",
            "If there is no cell to answer in below, run this cell by itself, or copy this into a new one.",
        )
        to_copy = listing(posed.cell)
    _show(PURPLE, label + posed.title, *opening, posed.statement(), words(how), to_copy)


def _count(history: History, posed: Posed, event: str) -> Shown:
    family = posed.family
    if not history.is_kept:
        return words(
            say("작업 폴더 밖이라 기록하지 않았습니다.", "This is outside a work folder, so it is not recorded.")
        )
    is_first = (family.name, posed.seed) not in history.first_tries
    try:
        if is_first:
            history.add(event, family.lesson, family=family.name, seed=posed.seed)
    except OSError as error:
        return words(say("⚠ 기록하지 못했습니다. ", "⚠ This try was not recorded. ") + file_trouble(error))
    topic = next(each for each in topics_in([family.lesson], history) if each.family.name == family.name)
    only_first = "" if is_first else say("첫 시도만 기록합니다. ", "Only your first try counts. ")
    return words(only_first + say(f"이 주제의 다음 복습: {topic.when()}", f"This topic's next turn: {topic.when()}."))


def _again(posed: Posed) -> Shown:
    """The cell that asked may show another question by now."""
    return folded(say("문제 다시 보기", "The question again"), posed.statement())


def _another() -> Shown:
    return words(say("더 풀려면 `agentlib.practice()`를 실행하세요.", "For another, run `agentlib.practice()`."))


def _show(colour: str, headline: str, *parts: Shown) -> None:
    text = "\n".join([headline, *(text for _, text in parts if text)])
    show(card(colour, headline, *(html for html, _ in parts)), text)
