"""`agentlib.stuck`, which is the same installed and on the site."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path

from agentlib.languages import language, say
from agentlib.pictures.canvas import GREY, current_shell, show
from agentlib.pictures.cards import card, sentence
from autograde import CourseError
from course import library
from course.cells.practising import mended_history
from course.student.answers import answers_to, no_answers
from course.student.work import Work

_asked: Counter[tuple[str, str]] = Counter()


def show_next_step(exercise: str, work: Work | None) -> None:
    lesson = Path.cwd().name
    if lesson not in library.lessons():
        raise CourseError(
            say(
                "이 노트북은 레슨 폴더 안에 있지 않습니다. 막힌 레슨의 노트북에서 실행하세요.",
                "This notebook is not in a lesson's folder. Run this in the lesson where you are stuck.",
            )
        )
    template = library.released(lesson, language())
    titles = {id: template.title_of(id, language()) for id in template.tests}
    if exercise not in titles:
        return _list(titles, exercise)
    # Even where no answer is released, since practice is then the only way on.
    if work:
        with suppress(OSError):
            mended_history(work).add("stuck", lesson, exercise=exercise)
    answer = answers_to(lesson).get(exercise)
    if not (answer and answer.text):
        raise no_answers()
    from course.student.way_on import step_of

    show(*step_of(answer, titles[exercise], _asked[lesson, exercise], current_shell().user_ns))
    _asked[lesson, exercise] += 1


def _list(titles: dict[str, str], wrong: str) -> None:
    headline = say(f"이 레슨에는 `{wrong}` 문제가 없습니다. ", f"This lesson has no exercise `{wrong}`. ") * bool(wrong)
    if titles:
        headline += say("막힌 문제의 줄을 셀에 쓰고 실행하세요.", "Run the line for the exercise where you are stuck.")
    else:
        headline = say("이 레슨에는 채점할 문제가 없습니다.", "This lesson has no graded exercises.")
    rows = [f"{title}: `agentlib.stuck({json.dumps(id, ensure_ascii=False)})`" for id, title in titles.items()]
    show(card(GREY, headline, *map(sentence, rows)), "\n".join([headline, *rows]))
