"""Which topics a learner has, and which of them is most due. A topic is a family of questions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from agentlib.languages import say
from autograde.notebook.cells import is_answer, is_as_released
from autograde.notebook.lesson import QUESTIONS
from autograde.questions.families import Family, families_of
from course import library
from course.student import history as past
from course.student.history import Happening, History
from course.student.work import CannotRead, Work

AFTER_A_MISS = timedelta(minutes=10)


@dataclass
class Topic:
    """`due` is None until it has been tried. `stuck_at` is a call of `stuck` in its lesson that no practice has followed."""

    family: Family
    tries: list[Happening]
    due: datetime | None
    stuck_at: datetime | None

    @property
    def is_due(self) -> bool:
        return self.due is not None and self.due <= past.now()

    def when(self) -> str:
        if self.due is None:
            return say("아직 안 풂", "not tried yet")
        if self.is_due:
            return say("지금", "due now")
        minutes = max(round((self.due - past.now()).total_seconds() / 60), 1)
        size, ko, en = (1, "분", "minute") if minutes < 60 else (60, "시간", "hour")
        size, ko, en = (24 * 60, "일", "day") if minutes >= 24 * 60 else (size, ko, en)
        count = round(minutes / size)
        return say(f"{count}{ko} 뒤", f"in {count} {en}{'s' * (count > 1)}")


def lessons_with_questions() -> list[str]:
    return [lesson for lesson in library.lessons() if (library.edition("en") / lesson / QUESTIONS).is_file()]


def topics_in(lessons: Iterable[str], history: History) -> list[Topic]:
    """What a wrong clock has dated in the future waits until then, or nothing done today could follow it."""
    now, tries = past.now(), history.first_tries.values()
    last = {each.lesson: each for each in history.happenings if each.at <= now}
    stuck = {lesson: each.at for lesson, each in last.items() if each.event == "stuck"}
    topics = []
    for lesson in lessons:
        for family in families_of(library.edition("en"), lesson):
            own = [each for each in tries if each.family == family.name]
            so_far = [each for each in own if each.at <= now]
            due = _due_after(so_far) if so_far else now if own else None
            topics.append(Topic(family, so_far, due, stuck.get(lesson)))
    return topics


def topics_reached(work: Work, history: History) -> list[Topic]:
    """All those of a lesson that has a saved answer or a call of `stuck`, and any other that has been tried."""
    known = lessons_with_questions()
    stuck = {each.lesson for each in history.happenings if each.event == "stuck"}
    reached = {lesson for lesson in known if lesson in stuck or _has_an_answer(work, lesson)}
    wanted = reached | {each.lesson for each in history.happenings}
    topics = topics_in([lesson for lesson in known if lesson in wanted], history)
    return [topic for topic in topics if topic.due or topic.family.lesson in reached]


def most_due(topics: list[Topic]) -> Topic:
    """After `stuck`, that lesson's. Then the longest overdue, the first new one, and the longest unasked."""
    if stuck := [topic.stuck_at for topic in topics if topic.stuck_at]:
        topics = [topic for topic in topics if topic.stuck_at == max(stuck)]
    if due := [topic for topic in topics if topic.is_due]:
        return min(due, key=lambda topic: topic.due or past.now())
    new = next((topic for topic in topics if not topic.due), None)
    return new or min(topics, key=lambda topic: topic.tries[-1].at)


def summary(topics: Sequence[Topic]) -> str:
    if not topics:
        return ""
    due, new = sum(topic.is_due for topic in topics), sum(not topic.due for topic in topics)
    return say(
        f"연습: 주제 {len(topics)}개 가운데 복습할 때가 된 것 {due}개, 새것 {new}개. 셀에서 `agentlib.practice()`를 실행하세요.",
        f"Practice: {due} due and {new} new, of {len(topics)} topic(s). Run `agentlib.practice()` in a cell.",
    )


def _has_an_answer(work: Work, lesson: str) -> bool:
    try:
        cells = work.read(lesson).cells if work.notebook(lesson).exists() else []
    except CannotRead:
        return False
    return any(is_answer(cell) and cell["source"].strip() and not is_as_released(cell) for cell in cells)


def _due_after(tries: list[Happening]) -> datetime:
    # Here, since the site fetches a package when it is imported.
    from fsrs import Card, Rating, Scheduler

    # Without fuzzing, the same history always gives the same dates.
    scheduler = Scheduler(learning_steps=[AFTER_A_MISS], relearning_steps=[AFTER_A_MISS], enable_fuzzing=False)
    card = Card(card_id=0)
    for each in tries:
        card, _ = scheduler.review_card(card, Rating.Good if each.event == "passed" else Rating.Again, each.at)
    return card.due
