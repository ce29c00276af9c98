"""What is certain about a failed answer. Where that accounts for the failure, it takes the place of the check's guess."""

import ast
import difflib
import linecache
import re
import textwrap
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from types import FunctionType
from typing import Any

from agentlib.checking import undefined
from agentlib.checking.mistakes import OUTSIDE_CLASS, CheckFailed, Compared, Fact, NotAttempted, Remark
from agentlib.languages import Phrase, say
from agentlib.machinery.watchdog import is_students

MOST_FACTS, MOST_LINES = 3, 5
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
JUMPS = {ast.Raise: "raise", ast.Return: "return", ast.Break: "break", ast.Continue: "continue"}
# Code that uses one of these can read a name without writing it out.
READS_ANYTHING = re.compile(r"\b(vars|locals|getattr|asdict|eval|__dict__)\b")


@dataclass
class Finding:
    """It has a `nudge` only if it accounts for the failure."""

    fact: Fact
    nudge: Phrase | None = None


@dataclass
class Answer:
    """A function or class of the learner's, and the cell that it stands in."""

    node: ast.stmt
    cell: ast.Module
    text: str

    def lines(self, first: int, last: int | None = None) -> tuple[str, ...]:
        return _quoted(self.text.split("\n")[first - 1 : last or first])


@dataclass
class Wanted:
    """The name that was `missing`, if any; the names that the example `asks` for; and the text of the check's file."""

    missing: set[str]
    asks: set[str]
    check: str


def with_facts(failure: CheckFailed, objects: Sequence[Any], check: Callable[..., None]) -> CheckFailed:
    answers = [answer for answer in map(_answer, objects) if answer]
    if isinstance(failure, NotAttempted):
        stray = next((method for answer in answers for method in _outside_the_class(answer)), None)
        return CheckFailed(OUTSIDE_CLASS, stray[1].lines) if stray else failure
    wanted = _wanted(failure, check)
    findings = [finding for answer in answers for finding in _findings(answer, wanted)]
    if cause := next((finding for finding in findings if finding.nudge), None):
        failure = _with_nudge(failure, cause)
    else:
        facts = [*dict.fromkeys(finding.fact for finding in findings)][:MOST_FACTS]
        failure.facts = [*facts, *_lines_not_run(failure, facts)]
    return failure


def _with_nudge(failure: CheckFailed, cause: Finding) -> CheckFailed:
    mistake, nudge = failure.mistake, cause.nudge
    assert nudge
    mistake = replace(mistake, ko=(mistake.ko[0], nudge.ko), en=(mistake.en[0], nudge.en))
    # The explanation of an error is a guess too.
    known = type(failure)(mistake, [entry for entry in failure.example if not isinstance(entry, Remark)])
    known.error, known.steps, known.facts = failure.error, failure.steps, [cause.fact]
    return known


def _answer(value: Any) -> Answer | None:
    if not (type(value) is FunctionType or issubclass(type(value), type)) or value.__module__ != "__main__":
        return None
    functions = [item for item in [value, *vars(value).values()] if type(item) is FunctionType]
    codes = [item.__code__ for item in functions if item.__code__.co_qualname.partition(".")[0] == value.__name__]
    texts = ["".join(linecache.getlines(code.co_filename)) for code in codes[:1]] + [
        undefined.source_of(value.__name__)
    ]
    for text in texts:
        try:
            with warnings.catch_warnings(action="ignore"):
                cell = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError):
            continue
        for node in reversed(cell.body):
            if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and node.name == value.__name__:
                return Answer(node, cell, text)
    return None


def _wanted(failure: CheckFailed, check: Callable[..., None]) -> Wanted:
    error, missing = failure.error, set()
    if isinstance(error, NameError | AttributeError):
        missing = {error.name} if error.name else set(re.findall(r"variable '(\w+)'", str(error)))
    elif type(error) is TypeError:
        missing = set(re.findall(r"unexpected keyword argument '(\w+)'", str(error)))
    asks = {
        x for entry in failure.example if isinstance(entry, Compared) for x in re.findall(r"\.(\w+)", entry.subject)
    }
    if not _is_in_learners_code(error):
        asks |= missing
    return Wanted(missing, asks, "".join(linecache.getlines(check.__code__.co_filename)))


def _is_in_learners_code(error: BaseException | None) -> bool:
    return any(is_students(frame) for frame, _ in traceback.walk_tb(error.__traceback__ if error else None))


def _findings(answer: Answer, wanted: Wanted) -> Iterator[Finding]:
    for name, fact in _outside_the_class(answer):
        is_the_cause = name in wanted.missing or name == "__init__"
        yield Finding(fact, Phrase(OUTSIDE_CLASS.ko[1], OUTSIDE_CLASS.en[1]) if is_the_cause else None)
    dead = list(_unreachable(answer.node))
    for jump, statements in dead:
        yield _dead_lines(answer, jump, statements, wanted)
    never_run = {node for _, statements in dead for statement in statements for node in ast.walk(statement)}
    yield from _names(answer, wanted, never_run)


def _outside_the_class(answer: Answer) -> Iterator[tuple[str, Fact]]:
    if not isinstance(answer.node, ast.ClassDef):
        return
    used = {node.id for node in ast.walk(answer.cell) if isinstance(node, ast.Name)}
    for node in answer.cell.body[answer.cell.body.index(answer.node) + 1 :]:
        if isinstance(node, ast.ClassDef):
            return
        if not isinstance(node, FUNCTIONS) or node.name in used:
            continue
        if node.name == "__init__" or [parameter.arg for parameter in node.args.args[:1]] == ["self"]:
            ko = f"이 `def`는 들여 쓰지 않아서 `{answer.node.name}` 클래스에 들어 있지 않습니다."
            en = f"This `def` is not indented, so it is no part of `{answer.node.name}`:"
            yield node.name, Fact(say(ko, en), answer.lines(node.lineno))


def _unreachable(tree: ast.AST) -> Iterator[tuple[ast.stmt, list[ast.stmt]]]:
    for node in ast.walk(tree):
        for block in (getattr(node, part, None) for part in ("body", "orelse", "finalbody")):
            for index, statement in enumerate(block if isinstance(block, list) else ()):
                if type(statement) in JUMPS:
                    rest = [later for later in block[index + 1 :] if not _is_filler(later)]  # type: ignore[index]
                    if rest and not _is_filler(statement):
                        yield statement, rest
                    break


def _is_filler(statement: ast.stmt) -> bool:
    match statement:
        case ast.Raise(exc=ast.Call(func=ast.Name(id=name)) | ast.Name(id=name)):
            return name == "NotImplementedError"
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
    return False


def _dead_lines(answer: Answer, jump: ast.stmt, statements: list[ast.stmt], wanted: Wanted) -> Finding:
    word = JUMPS[type(jump)]
    ko = f"다음 줄은 `{word}` 바로 아래에 같은 깊이로 있어서 어떤 경우에도 실행되지 않습니다."
    en = f"These lines can never run, because they stand under `{word}`, indented as far as it is:"
    fact = Fact(say(ko, en), answer.lines(statements[0].lineno, statements[-1].end_lineno))
    stored = {name for statement in statements for name, _ in _stores(statement)}
    nudge = Phrase(
        f"`{word}`에 이르면 그 아래 줄은 건너뜁니다. 실행되어야 하는 줄은 들여쓰기를 줄여 그 블록 밖으로 꺼내거나, 위로 옮기세요.",
        f"Python leaves the block at `{word}`. Indent those lines less, so that they stand outside it, or move them above it.",
    )
    return Finding(fact, nudge if stored & (wanted.missing | wanted.asks) else None)


def _stores(tree: ast.AST) -> Iterator[tuple[str, ast.Name | ast.Attribute | ast.arg]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            yield node.arg, node
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name):
                    yield target.id, target
                elif isinstance(target, ast.Attribute) and getattr(target.value, "id", "") == "self":
                    yield target.attr, target


def _names(answer: Answer, wanted: Wanted, never_run: set[ast.AST]) -> Iterator[Finding]:
    """Names that are set and never read, or are set under nearly the name that is wanted."""
    if READS_ANYTHING.search(answer.text):
        return
    attributes_read = {x.attr for x in ast.walk(answer.cell) if isinstance(x, ast.Attribute) and not _is_set(x)}
    members = answer.node.body if isinstance(answer.node, ast.ClassDef) else [answer.node]
    for function in (node for node in members if isinstance(node, FUNCTIONS) and not all(map(_is_filler, node.body))):
        nodes = list(ast.walk(function))
        read = {node.id for node in nodes if isinstance(node, ast.Name) and not _is_set(node)}
        read |= {name for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
        read |= {getattr(node.target, "id", "") for node in nodes if isinstance(node, ast.AugAssign)}
        # What the function passes to another as a callback need not use its parameters, nor an inner class its fields.
        given = {x for node in nodes[1:] if isinstance(node, ast.ClassDef) for x in ast.walk(node)}
        given |= {node for node in nodes if isinstance(node, ast.arg)} - set(ast.walk(function.args))
        seen = {"self", "cls"}
        for name, node in _stores(function):
            is_attribute = isinstance(node, ast.Attribute)
            written = f"self.{name}" if is_attribute else name
            if node in never_run or node in given or written in seen or name.startswith("_"):
                continue
            seen.add(written)
            is_read = name in attributes_read | wanted.asks if is_attribute else name in read
            lines = answer.lines(node.lineno)
            if twin := _twin(name, node, is_read, wanted, answer):
                ko, en = (
                    f"이 줄에는 `{name}`(이)라고 적혀 있는데, 찾는 이름은 `{twin}`입니다.",
                    f"This line says `{name}`, but the name that is looked for is `{twin}`:",
                )
                nudge = Phrase(
                    "한 글자만 달라도 파이썬에게는 다른 이름입니다. 모든 곳에서 문제에 나온 철자대로 쓰세요.",
                    "To Python those are two different names. Spell it the same everywhere, as the task does.",
                )
                yield Finding(Fact(say(ko, en), lines), nudge)
            elif not is_read and not (is_attribute and re.search(rf"[.'\"]{name}\b", wanted.check)):
                yield Finding(Fact(_never_read(written, node, function.name), lines))


def _is_set(node: ast.Name | ast.Attribute) -> bool:
    return isinstance(node.ctx, ast.Store)


def _twin(name: str, node: ast.AST, is_read: bool, wanted: Wanted, answer: Answer) -> str:
    """The wanted name that this one is a misspelling of, or the other way round."""
    is_attribute = isinstance(node, ast.Attribute)
    same_kind = {other for other, at in _stores(answer.node) if isinstance(at, ast.Attribute) == is_attribute}
    absent = wanted.missing - same_kind
    if is_read or (is_attribute and re.search(rf"\.{name}\b", wanted.check)):
        # It is in use, so only the example's own word can outweigh it.
        candidates = absent & wanted.asks if not isinstance(node, ast.Name) else set()
    else:
        candidates = wanted.missing | wanted.asks if is_attribute else absent
    if candidates and not is_attribute and name in (words := set(re.findall(r"\w+", wanted.check))):
        # This spelling is the task's, so the error's own "Did you mean" is true.
        candidates = candidates & words
    by_lower = {other.lower(): other for other in sorted(candidates - {name})}
    return next((by_lower[close] for close in difflib.get_close_matches(name.lower(), by_lower, cutoff=0.8)), "")


def _never_read(written: str, node: ast.AST, function: str) -> str:
    if isinstance(node, ast.arg):
        return say(
            f"`{function}`의 매개변수 `{written}`은(는) 어디에서도 읽지 않습니다.",
            f"`{function}` never reads its parameter `{written}`:",
        )
    where = say("이 답", "this answer") if isinstance(node, ast.Attribute) else f"`{function}`"
    return say(
        f"`{written}`에 값을 넣지만, {where}의 어디에서도 읽지 않습니다.",
        f"`{written}` is set, and nothing in {where} reads it:",
    )


def _lines_not_run(failure: CheckFailed, known: list[Fact]) -> list[Fact]:
    if not failure.steps:
        return []
    from agentlib.machinery.steps.evidence import never_ran

    told = {line.strip() for fact in known for line in fact.lines}
    places = [place for place in never_ran(failure.steps) if place.lines[0].strip() not in told]
    lines = [line for place in places for line in textwrap.dedent("\n".join(place.lines)).split("\n")]
    sentence = say("이 예에서 다음 줄은 한 번도 실행되지 않았습니다.", "In this example, these lines never ran:")
    return [Fact(sentence, _quoted(lines))] if lines else []


def _quoted(lines: list[str]) -> tuple[str, ...]:
    lines = [line[:160] for line in textwrap.dedent("\n".join(lines)).split("\n") if line.strip()]
    return (*lines[:MOST_LINES], *(["…"] if len(lines) > MOST_LINES else []))
