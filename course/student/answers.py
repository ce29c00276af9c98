"""Model answers for someone who studies alone, once their own has passed."""

import re
from dataclasses import dataclass

from agentlib.languages import language, say
from autograde import CourseError
from autograde.notebook.cells import grade_id, in_language, is_answer
from autograde.notebook.lesson import notebook_path
from autograde.notebook.reading import read_saved
from course import library
from course.student.progress import DONE, progress_of
from course.student.work import Work


@dataclass
class ModelAnswer:
    """Until it `is_earned`, `text` only says how to earn it."""

    id: str
    title: str
    text: str
    is_earned: bool


def model_answers(work: Work, lesson: str) -> list[ModelAnswer]:
    solutions = library.solutions()
    if not solutions or not notebook_path(solutions, lesson).is_file():
        raise CourseError(
            say(
                "이 사본에는 모범 답안이 없습니다. 담당 강사에게 문의하세요.",
                "This copy of the course has no model answers. Ask your instructor.",
            )
        )
    states, template = progress_of(work, [lesson])[lesson].states, library.released(lesson, language())
    not_yet = say(
        "먼저 직접 풀어 통과하고, 노트북을 저장하세요.", "Pass this one yourself first, and save the notebook."
    )
    answers = []
    for cell in filter(is_answer, read_saved(notebook_path(solutions, lesson)).cells):
        if (id := grade_id(cell)) in states:
            text = re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", in_language(cell["source"], language())).strip()
            is_earned = states[id] in DONE
            answers.append(
                ModelAnswer(id, template.title_of(id, language()), text if is_earned else not_yet, is_earned)
            )
    return answers


def as_lines(answers: list[ModelAnswer]) -> list[str]:
    lines = [line for answer in answers for line in (f"--- {answer.id} ---", answer.text, "")]
    return lines or [say("이 레슨에는 채점할 문제가 없습니다.", "This lesson has no graded exercises.")]
