"""Questions for a show of hands: the families' predictions and choices, with their wrong answers as the other options."""

import itertools
import random
from dataclasses import dataclass
from html import escape

from agentlib.languages import Phrase, say
from autograde import CourseError, files
from autograde.authoring.leaks import Secret, leaks_in_file
from autograde.classroom.folder import Classroom
from autograde.notebook.lesson import QUESTIONS, lesson_ids
from autograde.questions.families import Family, families_of
from autograde.questions.kinds import MAY_RAISE, PREDICT, PREDICT_ONE
from autograde.questions.question import BLANK, Question
from autograde.questions.running import example_of, names_after
from course import library
from course.handout.contents import is_numbered
from course.site.pages import code_html
from course.slides.story import markdown

VOTES, DRAWS, ENOUGH_OPTIONS = 3, 12, 3
WHICH = Phrase("이 코드를 실행하고 나면 어느 것이 맞을까요?", "After this code has run, which is right?")


@dataclass
class Vote:
    """All but `topic` is HTML. An option has a cell for each expression that is `asked`, or one if there are none."""

    topic: str
    task: str
    code: str
    asked: list[str]
    options: list[list[str]]
    right: int
    explanation: str


class Ballot:
    """Draws no question twice, and none that is on one of the class's exams. The class's private families are not read."""

    def __init__(self, classroom: Classroom, language: str, seed: str, secrets: list[Secret]) -> None:
        self._source, self._language, self._seed, self._secrets = classroom.source, language, seed, secrets
        papers = [files.read_record(path, {}) for path in classroom.root.glob("exams/*/papers/*/*/*.ipynb")]
        self._taken = {"".join(cell.get("source", "")) for paper in papers for cell in paper.get("cells", [])}

    def for_lesson(self, lesson: str) -> tuple[list[Vote], list[Vote]]:
        """A warm-up from an earlier lesson, and those for the end. A lesson with no families looks further back."""
        before = [id for id in reversed(lesson_ids(self._source)) if id < lesson and is_numbered(id)]
        earlier = (family for id in before for family in self._families(id))
        warm_up = self._votes(list(itertools.islice(earlier, 1)))
        own = self._families(lesson)
        return warm_up, self._votes(list(itertools.islice(itertools.cycle(own) if own else earlier, VOTES)))

    def _families(self, lesson: str) -> list[Family]:
        # A class folder of an earlier release has no questions of its own.
        folders = [self._source, library.PROJECT / "solutions", library.edition("en")]
        folder = next((each for each in folders if (each / lesson / QUESTIONS).is_file()), self._source)
        return [family for family in families_of(folder, lesson) if not _draw(family, "kind").is_code]

    def _votes(self, families: list[Family]) -> list[Vote]:
        return list(filter(None, map(self._vote, families, itertools.count())))

    def _vote(self, family: Family, number: int) -> Vote | None:
        found = []
        for attempt in range(DRAWS):
            seed = f"slides:{self._seed}:{number}:{attempt}"
            question = _draw(family, seed)
            text = question.code or question.task.said_in(self._language)
            whole = f"{question.statement(self._language)}\n{question.explanation.said_in(self._language)}"
            if any(text in taken for taken in self._taken) or leaks_in_file("", whole.encode(), self._secrets):
                continue
            vote = as_vote(question, family.title.said_in(self._language), self._language, random.Random(seed))
            found += [(vote, text)] if len(vote.options) > 1 else []
            if len(vote.options) >= ENOUGH_OPTIONS:
                break
        if not found:
            return None
        vote, text = max(found, key=lambda pair: len(pair[0].options))
        self._taken.add(text)
        return vote


def _draw(family: Family, seed: str) -> Question:
    try:
        return family.draw(seed)
    except Exception as error:
        place, cause = f"{family.lesson}/{QUESTIONS}", f"{type(error).__name__}: {error}"
        raise CourseError(
            say(
                f"{place}의 {family.name}에서 문제를 뽑을 수 없습니다({cause}). 고친 뒤 다시 실행하세요.",
                f"{family.name} in {place} gives no question ({cause}). Mend it, and try again.",
            )
        ) from error


def as_vote(question: Question, topic: str, language: str, rng: random.Random) -> Vote:
    task = question.task.said_in(language).removesuffix(MAY_RAISE.said_in(language))
    if question.options:
        asked, options = [], [[str(markdown(text.said_in(language)))] for text in question.options.values()]
        right = list(question.options).index(names_after(question.answer)[f"{BLANK}_1"])
    else:
        for usual in (PREDICT, PREDICT_ONE):
            task = task.replace(usual.said_in(language), WHICH.said_in(language))
        expressions, (answer, *wrong) = _telling_apart(question)
        rows = rng.sample([answer, *wrong], len(wrong) + 1)
        asked, options = list(map(_as_code, expressions)), [list(map(_as_code, row)) for row in rows]
        right = rows.index(answer)
    code, explanation = question.code and code_html(question.code), question.explanation.said_in(language)
    return Vote(topic, str(markdown(task)), code, asked, options, right, str(markdown(explanation)))


def _telling_apart(question: Question) -> tuple[list[str], list[tuple[str, ...]]]:
    """What to ask, and the options, the right one first.

    That is the expression with the most answers. If it has only two, a second is crossed with it. Listing just the
    mistaken pairs would give the right one away, as the one that shares a value with each of the others.
    """
    answers = [names_after(source) for source in [question.answer, *(wrong.source for wrong in question.wrong)]]
    values = {
        expression: list(dict.fromkeys(example_of(f"{BLANK}_{number}", names).expected for names in answers))
        for number, expression in enumerate(question.asked, 1)
    }
    best = max(values, key=lambda expression: len(values[expression]))
    asked = [expression for expression in values if len(values[expression]) == 2][:2]
    asked = asked if len(values[best]) == 2 else [best]
    return asked, list(itertools.product(*(values[expression] for expression in asked)))


def _as_code(text: str) -> str:
    return f"<code>{escape(text)}</code>"
