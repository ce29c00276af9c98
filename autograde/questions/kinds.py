"""The four kinds of question. An author gives code, and what is right comes from running it."""

import random
import textwrap
from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any

from agentlib.checking import Mistake
from agentlib.languages import Phrase
from autograde.questions.question import BLANK, Kind, Question, WrongAnswer
from autograde.questions.running import example_of, literal, names_after

Words = tuple[str, str]
Named = Mistake | str

PREDICT = Phrase(
    "아래 코드를 실행하고 나면 각 식의 값은 무엇일까요? 실행하지 말고 읽어서 답하세요.",
    "After this code has run, what is the value of each expression? Answer by reading it, without running it.",
)
PREDICT_ONE = Phrase(
    "아래 코드를 실행하고 나면 식의 값은 무엇일까요? 실행하지 말고 읽어서 답하세요.",
    "After this code has run, what is the value of the expression? Answer by reading it, without running it.",
)
MAY_RAISE = Phrase(
    ' 식에서 오류가 나면 `"NameError"`처럼 오류의 이름을 문자열로 쓰세요.',
    ' If an expression raises an error, give its name as a string, such as `"NameError"`.',
)


def prediction(
    *,
    code: str,
    asked: Sequence[str],
    wrong: Sequence[tuple[Named, str | Sequence[Any]]],
    explanation: Words,
    task: Words | None = None,
    may_raise: bool = False,
) -> Question:
    """A wrong answer is its values, or code that does what someone with that mistake believes `code` does."""
    code = _tidy(code)

    def values_of(source: str) -> list[str]:
        names = names_after(source)
        outcomes = [example_of(expression, names) for expression in asked]
        if source == code and not may_raise and (error := next((each for each in outcomes if each.raises), None)):
            raise ValueError(f"`{error.expression}` raises {error.expected}. If that is meant, pass may_raise=True.")
        return [f'"{each.expected}"' if each.raises else each.expected for each in outcomes]

    def filled(values: Sequence[str]) -> str:
        rows = enumerate(zip(values, asked, strict=True), 1)
        return "\n".join(f"{BLANK}_{number} = {value}  # {expression}" for number, (value, expression) in rows)

    def guessed(guess: str | Sequence[Any]) -> list[str]:
        return values_of(_tidy(guess)) if isinstance(guess, str) else [literal(each, "a guess") for each in guess]

    answer = filled(values_of(code))
    names, words = names_after(answer), _words(task or (PREDICT_ONE if len(asked) == 1 else PREDICT))
    guesses = [WrongAnswer(mistake, filled(guessed(guess))) for mistake, guess in wrong]
    return Question(
        "prediction",
        Phrase(words.ko + MAY_RAISE.ko, words.en + MAY_RAISE.en) if may_raise else words,
        starter=filled(["..."] * len(asked)),
        answer=answer,
        parts=[[example_of(f"{BLANK}_{number}", names)] for number in range(1, len(asked) + 1)],
        explanation=_words(explanation),
        code=code,
        asked=list(asked),
        wrong=[guess for guess in guesses if guess.source != answer],
    )


def choice(
    rng: random.Random,
    *,
    task: Words,
    code: str,
    options: Mapping[str, Words],
    right: str,
    wrong: Mapping[str, Named],
    explanation: Words,
) -> Question:
    """`right` is a key of `options`, found by running something. `wrong` has a mistake for each of the others."""
    letters = dict(zip(rng.sample(list(options), len(options)), ascii_uppercase, strict=False))
    sources = {key: f'{BLANK}_1 = "{letter}"' for key, letter in letters.items()}
    return Question(
        "choice",
        _words(task),
        starter=f"{BLANK}_1 = ...  # " + " / ".join(f'"{letter}"' for letter in letters.values()),
        answer=sources[right],
        parts=[[example_of(f"{BLANK}_1", names_after(sources[right]))]],
        explanation=_words(explanation),
        code=_tidy(code),
        options={letter: _words(options[key]) for key, letter in letters.items()},
        wrong=[WrongAnswer(wrong[key], source) for key, source in sources.items() if key != right],
    )


def mending(
    *,
    task: Words,
    starter: str,
    mistake: Named,
    answer: str,
    examples: Sequence[str],
    hidden: Sequence[str],
    explanation: Words,
    given: str = "",
    wrong: Sequence[tuple[Named, str]] = (),
    right: Sequence[str] = (),
) -> Question:
    """`starter` has the bug that `mistake` names."""
    wrong = [(mistake, starter), *wrong]
    return _code("mending", task, given, starter, answer, examples, [hidden], wrong, right, explanation)


def writing(
    *,
    task: Words,
    starter: str,
    answer: str,
    examples: Sequence[str],
    hidden: Sequence[Sequence[str]],
    wrong: Sequence[tuple[Named, str]],
    explanation: Words,
    given: str = "",
    right: Sequence[str] = (),
) -> Question:
    """`hidden` has a list of examples for each part."""
    return _code("writing", task, given, starter, answer, examples, hidden, wrong, right, explanation)


def _code(
    kind: Kind,
    task: Words,
    given: str,
    starter: str,
    answer: str,
    examples: Sequence[str],
    hidden: Sequence[Sequence[str]],
    wrong: Sequence[tuple[Named, str]],
    right: Sequence[str],
    explanation: Words,
) -> Question:
    given, answer = _tidy(given), _tidy(answer)
    names = names_after(given, answer)
    return Question(
        kind,
        _words(task),
        starter=_tidy(starter),
        answer=answer,
        examples=[example_of(_tidy(lines), names) for lines in examples],
        parts=[[example_of(_tidy(lines), names) for lines in part] for part in hidden],
        explanation=_words(explanation),
        given=given,
        wrong=[WrongAnswer(mistake, _tidy(source)) for mistake, source in wrong],
        right=[_tidy(source) for source in right],
    )


def _tidy(text: str) -> str:
    return textwrap.dedent(text).strip("\n").rstrip()


def _words(words: Words) -> Phrase:
    return Phrase(*map(_tidy, words))
