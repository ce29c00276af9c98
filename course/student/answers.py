"""The model answers that this copy of the course was given, and those that a learner has earned."""

from dataclasses import dataclass

from agentlib.languages import language, say
from agentlib.settings import IN_BROWSER
from autograde import CourseError
from autograde.notebook.answer_key import Solution, key_path, read_key
from autograde.notebook.lesson import notebook_path
from autograde.notebook.template import MADE_UP_ID
from course import library
from course.student.progress import DONE, progress_of, progress_on_screen
from course.student.work import Work


@dataclass
class ModelAnswer:
    """Until it `is_earned`, `text` only says how to earn it."""

    id: str
    title: str
    text: str
    is_earned: bool


def answers_to(lesson: str) -> dict[str, Solution]:
    """By exercise: from what `--answers-through` handed out, or else from a checkout's masters."""
    key = read_key(key_path(library.edition("en").parent, lesson))
    solutions = None if key or IN_BROWSER else library.solutions()
    # A class's copy may lie inside a checkout, whose answers are not its own.
    is_a_copy = (library.PROJECT / "student-copy.json").is_file()
    if (
        solutions
        and notebook_path(solutions, lesson).is_file()
        and (solutions.parent == library.PROJECT or not is_a_copy)
    ):
        from autograde.authoring.pieces import key_of

        key = key_of(solutions, lesson)
    if language() not in key:
        raise no_answers()
    return key[language()]


def no_answers() -> CourseError:
    return CourseError(
        say(
            "이 강좌 사본에는 이 레슨의 모범 답안이 없습니다. 작성한 코드와 검사 결과를 가지고 담당 강사나 조교에게 문의하세요.",
            "This copy of the course holds no model answers for this lesson. Ask your instructor or a teaching assistant, and show them your code and what the check said.",
        )
    )


def model_answers(work: Work, lesson: str) -> list[ModelAnswer]:
    answers, template = answers_to(lesson), library.released(lesson, language())
    progress = progress_on_screen(work, lesson) if IN_BROWSER else progress_of(work, [lesson])[lesson]
    not_yet = say(
        "먼저 직접 풀어 통과하고, 노트북을 저장하세요.", "Pass this one yourself first, and save the notebook."
    )
    return [
        ModelAnswer(
            id, template.title_of(id, language()), answers[id].text if state in DONE else not_yet, state in DONE
        )
        for id, state in progress.states.items()
        if id in answers
    ]


def as_lines(answers: list[ModelAnswer]) -> list[str]:
    lines = [
        line
        for answer in answers
        for line in (f"--- {answer.title if MADE_UP_ID.fullmatch(answer.id) else answer.id} ---", answer.text, "")
    ]
    return lines or [say("이 레슨에는 채점할 문제가 없습니다.", "This lesson has no graded exercises.")]
