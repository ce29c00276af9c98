"""The gate that every family of questions passes, on many seeds."""

import ast
import difflib
import re
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from agentlib.checking import CheckFailed, Mistake, check
from agentlib.checking.mistakes import ENDLESS_LOOP
from agentlib.languages import Phrase
from agentlib.machinery.watchdog import EndlessLoop, keep_watch
from autograde.authoring.vocabulary import taught_through, unknown_in
from autograde.notebook.names import bound, tree_of
from autograde.questions.families import Family
from autograde.questions.judging import judge
from autograde.questions.question import Question
from autograde.questions.running import literal, names_after
from autograde.questions.scoring import share_earned

SEEDS = 60
# Every wrong answer is run on these, which costs most.
SEEDS_IN_FULL = 24
MOST_FOR_A_NEIGHBOUR = 0.25
MOST_FOR_ONE_ANSWER = 0.4
MOST_ABOVE_CHANCE = 0.2
FEWEST_SHAPES = 6


def family_problems(family: Family, lessons: Path) -> list[str]:
    """`lessons` is a folder of masters. Each kind of problem is given once, with the first seed that has it."""
    found: dict[str, str] = {}
    questions, known = [], taught_through(lessons, family.lesson)
    for seed in range(SEEDS):
        watchdog = keep_watch(10)
        try:
            questions.append(question := family.draw(seed))
            problems = [*_form_problems(question, known)]
            if seed < SEEDS_IN_FULL:
                problems += _answer_problems(question)
                problems += [] if family.draw(seed) == question else ["the same seed gives another question"]
        except (Exception, EndlessLoop) as error:
            lines = traceback.extract_tb(error.__traceback__)
            own = [line.lineno for line in lines if line.filename == family.make.__code__.co_filename]
            where = f" (line {own[-1]})" if own else ""
            return [f"{family.name}, seed {seed}: {type(error).__name__}: {error}{where}"]
        finally:
            watchdog.stop()
        for problem in problems:
            found.setdefault(problem.partition("\n")[0], f"{family.name}, seed {seed}: {problem}")
    return [*found.values(), *(f"{family.name}: {problem}" for problem in _variety_problems(questions))]


def failure_of(question: Question, source: str, part: int | None = None) -> CheckFailed | None:
    return _failure_among(question, names_after(question.given, source), part)


def _failure_among(question: Question, names: dict[str, object], part: int | None) -> CheckFailed | None:
    try:
        check(ko="", en="")(lambda part: judge(question, names, part))(part=part)
    except CheckFailed as failure:
        return failure
    return None


def _form_problems(question: Question, known: set[str]) -> Iterator[str]:
    for words in (question.task, question.explanation):
        if not re.search("[가-힣]", words.ko) or not words.en or re.search("[가-힣]", words.en):
            yield "its task and its explanation each need Korean, then English"
    hidden = [example for part in question.parts for example in part]
    tried = [f"{example.setup}\n{example.expression}" for example in [*question.examples, *hidden]]
    sources = [question.code, *question.asked, question.given, question.starter, question.answer, *tried]
    if missing := unknown_in("\n".join(sources), known) - {"Raise", "NotImplementedError", "Pass"}:
        yield f"it uses what no lesson so far has shown: {', '.join(sorted(missing))}"
    if re.search(r"(?m)^\s*(import|from) (agentlib|autograde|course|anthropic|checks)\b", "\n".join(sources)):
        yield "its code may import only the standard library"
    if question.kind == "choice" and len(question.options) < 4:
        yield "a choice needs four options or more"
    if question.is_code:
        if len(question.examples) < 2:
            yield "it needs two examples or more"
        if any(not set(part) - set(question.examples) for part in question.parts) or not question.parts:
            yield "each part needs a hidden example that is not among the visible ones"
        if bound(question.starter, imports=False) != bound(question.answer, imports=False):
            yield "its starter and its answer must define the same names"
        if question.kind == "writing" and len({each.mistake for each in question.wrong}) < 2:
            yield "it needs two wrong answers with mistakes of their own"


def _answer_problems(question: Question) -> Iterator[str]:
    for source in [question.answer, *question.right]:
        names = names_after(question.given, source)
        # Again and backwards, since a learner tries the examples before the check does.
        for part in [None, *reversed(range(len(question.parts)))]:
            if failure := _failure_among(question, names, part):
                yield f"a right answer fails, perhaps because one example affects the next\n{source}\n{failure.example}"
    if share_earned(question, question.starter):
        yield "its starter earns points"
    if question.is_code and not failure_of(replace(question, parts=[], wrong=[]), question.starter):
        yield "its starter passes every visible example"
    for mistake, source in question.wrong:
        name = mistake.name if isinstance(mistake, Mistake) else mistake
        failure = failure_of(question, source)
        if not failure or (question.is_code and share_earned(question, source) == 1):
            yield f"the wrong answer '{name}' earns full marks\n{source}"
        elif failure.mistake is ENDLESS_LOOP:
            yield f"the wrong answer '{name}' must end, since it is run beside a learner's"
        elif question.is_code and failure.mistake.name != name:
            yield f"the wrong answer '{name}' is taken for '{failure.mistake.name}'; tell them apart by an example\n{source}"


def _variety_problems(questions: Sequence[Question]) -> Iterator[str]:
    first, count = questions[0], len(questions)
    if len({(each.kind, each.points, bound(each.starter, imports=False)) for each in questions}) > 1:
        yield "every seed must give the same kind, number of parts and names to define"
        return
    if sum(bool(each.wrong) for each in questions) < 0.8 * count:
        yield "in over a fifth of the seeds, no wrong answer differs from the right one"
    shapes = Counter(_shape(each.answer if each.is_code else "\n".join([each.code, *each.asked])) for each in questions)
    if len(shapes) < FEWEST_SHAPES or max(shapes.values()) > count / 3:
        yield f"the seed changes little but names and values: {len(shapes)} shapes of code, the commonest in {max(shapes.values())} of {count}"
    if first.kind == "mending" and _commonest([_edit(each) for each in questions]) > MOST_FOR_ONE_ANSWER:
        yield "one and the same edit mends too many of its questions"
    if first.kind != "choice" and (share := neighbours_share(questions)) > MOST_FOR_A_NEIGHBOUR:
        yield f"the answer to another seed earns {share:.0%}"
    limit = 1 / len(first.options) + MOST_ABOVE_CHANCE if first.options else MOST_FOR_ONE_ANSWER
    for rule, share in _rules_of_thumb(questions):
        if share > limit:
            yield f"{rule} earns {share:.0%}"


def neighbours_share(questions: Sequence[Question]) -> float:
    pairs = [(each, questions[index - step]) for index, each in enumerate(questions) for step in (1, 2)]
    return sum(share_earned(each, other.answer) for each, other in pairs) / len(pairs)


def _rules_of_thumb(questions: Sequence[Question]) -> Iterator[tuple[str, float]]:
    def mean(shares: Sequence[float]) -> float:
        return sum(shares) / len(shares)

    if questions[0].is_code:
        commonest = Counter(each.answer for each in questions).most_common(1)[0][0]
        yield "its commonest answer", mean([share_earned(each, commonest) for each in questions[:SEEDS_IN_FULL]])
        return
    rights = [[part[0].expected for part in each.parts] for each in questions]
    yield "one fixed answer", mean([_commonest(column) for column in zip(*rights, strict=True)])
    if questions[0].options:
        picked = [
            (each, each.options[ast.literal_eval(right)]) for each, [right] in zip(questions, rights, strict=True)
        ]
        yield "always the same option", _commonest([option for _, option in picked])
        for rule, pick in {"the longest option": max, "the shortest option": min}.items():
            yield rule, mean([pick(each.options.values(), key=_length) == option for each, option in picked])
        return
    for rule, place in {"the code's first value": 0, "the code's last value": -1}.items():
        pairs = [(each, right) for each, row in zip(questions, rights, strict=True) for right in row]
        yield rule, mean([_literals_like(right, each.code)[place] == right for each, right in pairs])


def _length(option: Phrase) -> int:
    return len(option.en)


def _literals_like(value: str, code: str) -> list[str]:
    kind = type(ast.literal_eval(value))
    nodes = [node for node in ast.walk(tree_of(code)) if isinstance(node, ast.Constant) and type(node.value) is kind]
    return [literal(node.value, code) for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset))] or [
        ""
    ]


def _commonest(values: Sequence[object]) -> float:
    return max(Counter(values).values()) / len(values)


def _shape(code: str) -> tuple[str, ...]:
    """What is left without its names and values."""
    return tuple(type(node).__name__ for node in ast.walk(tree_of(code)))


def _edit(question: Question) -> tuple[tuple[str, ...], ...]:
    """The words that a mend takes out and puts in."""
    before, after = (re.findall(r"\w+|\S", source) for source in (question.starter, question.answer))
    changes = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return tuple((*before[i:j], "→", *after[k:m]) for tag, i, j, k, m in changes if tag != "equal")
