"""One question, as plain data: it can be stored, and judged without its family."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from agentlib.checking import Mistake
from agentlib.languages import Phrase

Kind = Literal["prediction", "choice", "mending", "writing"]
POINTS_A_PART: dict[Kind, int] = {"prediction": 1, "choice": 2, "mending": 4, "writing": 2}
IN_CODE: set[Kind] = {"mending", "writing"}
BLANK = "answer"


class Example(NamedTuple):
    """After `setup`, `expression` gives the literal `expected`, or with `raises` the error of that name."""

    setup: str
    expression: str
    expected: str
    raises: bool = False

    def shown(self, language: str) -> str:
        outcome = Phrase(f"{self.expected} 발생", f"raises {self.expected}").said_in(language)
        return f"{self.setup}\n{self.expression}  # → {outcome if self.raises else self.expected}".lstrip("\n")


class WrongAnswer(NamedTuple):
    """`mistake` is a name only until the family has looked it up in its lesson."""

    mistake: Mistake | str
    source: str


@dataclass(frozen=True)
class Question:
    """The learner turns `starter` into `answer`, after `given` has run. Each of `parts` earns its points or none.

    `code` is only to be read. `options` are a choice's, by letter.
    """

    kind: Kind
    task: Phrase
    starter: str
    answer: str
    parts: list[list[Example]]
    explanation: Phrase
    code: str = ""
    given: str = ""
    asked: list[str] = field(default_factory=list)
    options: dict[str, Phrase] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)
    wrong: list[WrongAnswer] = field(default_factory=list)
    right: list[str] = field(default_factory=list)

    @property
    def is_code(self) -> bool:
        return self.kind in IN_CODE

    @property
    def points(self) -> int:
        return POINTS_A_PART[self.kind] * len(self.parts)

    def statement(self, language: str) -> str:
        """Markdown: all that a learner reads, but for `given` and `starter`, which are cells."""
        blocks = [self.task.said_in(language), _fenced(self.code)]
        blocks.append("\n".join(f"- **{letter}.** {text.said_in(language)}" for letter, text in self.options.items()))
        blocks.append(_fenced("\n\n".join(example.shown(language) for example in self.examples)))
        return "\n\n".join(filter(None, blocks))

    def with_blanks_named(self, stem: str) -> "Question":
        """For a page of several questions, where each value needs a name of its own."""
        if self.is_code:
            return self

        def renamed(source: str) -> str:
            return re.sub(rf"(?m)^{BLANK}(?=_\d)", stem, source)

        return replace(
            self,
            starter=renamed(self.starter),
            answer=renamed(self.answer),
            parts=[[each._replace(expression=renamed(each.expression)) for each in part] for part in self.parts],
            wrong=[each._replace(source=renamed(each.source)) for each in self.wrong],
        )


def _fenced(code: str) -> str:
    return f"```python\n{code}\n```" if code else ""
