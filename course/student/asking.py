"""One question as it is put to a learner: its id, the cell to answer in, and what is shown before and after."""

import hashlib
import re
from dataclasses import dataclass
from html import escape

from agentlib.languages import language, say
from agentlib.machinery.kernel.practice_cells import HEADING
from agentlib.pictures.cards import code_block, sentence
from autograde import CourseError
from autograde.questions.families import Family, families_of
from autograde.questions.question import BLANK, Question
from autograde.questions.running import example_of, names_after
from course import library
from course.student.schedule import lessons_with_questions

ID = re.compile(r"([^/]+)/(\w+)/([0-9]{1,9})/[0-9a-f]{4}")
# As HTML, and as text.
Shown = tuple[str, str]


@dataclass
class Posed:
    family: Family
    seed: int
    question: Question

    @classmethod
    def drawn(cls, family: Family, seed: int) -> "Posed":
        return cls(family, seed, family.draw(seed))

    @classmethod
    def named(cls, id: str) -> "Posed":
        if parts := ID.fullmatch(id):
            lessons = [lesson for lesson in lessons_with_questions() if _number(lesson) == parts[1]]
            for family in (each for lesson in lessons for each in families_of(library.edition("en"), lesson)):
                if family.name == parts[2] and (posed := cls.drawn(family, int(parts[3]))).id == id:
                    return posed
        raise CourseError(
            say(
                f"이 강좌에는 `{id}` 문제가 없습니다. 따옴표 안이 바뀌었거나 다른 판의 문제이니, `agentlib.practice()`로 새 문제를 받으세요.",
                f"This course has no question `{id}`: the name was changed, or is another edition's. Run `agentlib.practice()` for a new one.",
            )
        )

    @property
    def id(self) -> str:
        """It ends in a digest, since another edition may draw another question from the same seed."""
        asked = ascii([self.question.statement("en"), self.question.given, self.question.starter])
        digest = hashlib.sha256(asked.encode()).hexdigest()[:4]
        return f"{_number(self.family.lesson)}/{self.family.name}/{self.seed}/{digest}"

    @property
    def title(self) -> str:
        number, topic = _number(self.family.lesson), say(*self.family.title)
        return say(f"{topic} (레슨 {number})", f"{topic} (lesson {number})")

    @property
    def code(self) -> str:
        return "\n\n\n".join(filter(None, [self.question.given, self.question.starter]))

    @property
    def cell(self) -> str:
        call = f'agentlib.check_practice("{self.id}", give_up=False)'
        return f"{HEADING}{self.title}\nimport agentlib\n\n{self.code}\n\n{call}"

    def statement(self) -> Shown:
        return prose(self.question.statement(language()))

    def explanation(self) -> Shown:
        return prose(say(*self.question.explanation))

    def steps(self) -> Shown:
        """Of the code that was to be read, or of the model answer on its first example."""
        from agentlib.machinery.steps.drawing import draw
        from agentlib.machinery.steps.snippet import record

        question = self.question
        if not question.is_code:
            label = say("코드를 한 단계씩 따라가기", "Step through the code")
            lines = [question.code, *_asking_lines(question)]
        elif question.examples:
            label = say("모범 답안을 한 단계씩 따라가기", "Step through the model answer")
            lines = [question.given, question.answer, question.examples[0].setup, question.examples[0].expression]
        else:
            return "", ""
        try:
            return folded(label, (draw(record("\n".join(filter(None, lines)), {}))[0], ""))
        except SyntaxError:  # A choice's code need not run, or may `await` as only a cell can.
            return "", ""


def _asking_lines(question: Question) -> list[str]:
    names, lines = names_after(question.code if question.asked else ""), []
    for number, expression in enumerate(question.asked, 1):
        line = f"{BLANK}_{number} = {expression}"
        if (outcome := example_of(expression, names)).raises:
            line = f'try:\n    {line}\nexcept Exception:\n    {BLANK}_{number} = "{outcome.expected}"'
        lines.append(line)
    return lines


def _number(lesson: str) -> str:
    return lesson.partition("_")[0]


def prose(markdown: str) -> Shown:
    # Here, since every command in a cell imports this file, and the site fetches a package when it is imported.
    from autograde.notebook.markdown import card_html

    return card_html(markdown), markdown


def words(text: str) -> Shown:
    return sentence(text), text


def listing(code: str) -> Shown:
    return code_block(escape(code)), code


def folded(label: str, *parts: Shown) -> Shown:
    summary = f'<summary style="cursor:pointer;padding:3px 0">{sentence(label)}</summary>'
    text = "\n".join(text for _, text in parts if text)
    return (
        f'<details class="agentlib-fold">{summary}{"".join(html for html, _ in parts)}</details>',
        text and f"{label}\n{text}",
    )
