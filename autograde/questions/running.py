"""Runs a family's own code, to learn what the right answer is."""

import ast
import functools
import io
from contextlib import redirect_stdout
from types import CodeType
from typing import Any

from agentlib.checking import same
from autograde.questions.question import Example


def names_after(*sources: str) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": "__main__"}
    with redirect_stdout(io.StringIO()):
        for source in sources:
            exec(compiled(source, "exec"), names)
    return names


def example_of(lines: str, names: dict[str, Any]) -> Example:
    """The last line is an expression. Only that line may raise."""
    setup, _, expression = lines.rpartition("\n")
    names, code = dict(names), compiled(expression, "eval")
    with redirect_stdout(io.StringIO()):
        exec(compiled(setup, "exec"), names)
        try:
            value = eval(code, names)
        except Exception as error:
            return Example(setup, expression, type(error).__name__, raises=True)
    return Example(setup, expression, literal(value, expression))


def literal(value: Any, expression: str) -> str:
    text = repr(value)
    try:
        is_plain = same(ast.literal_eval(text), value) and not _has_a_set(text)
    except (ValueError, SyntaxError):
        is_plain = False
    if not is_plain:
        raise ValueError(f"`{expression}` gives {text}. Ask for numbers, strings, lists, tuples or dicts.")
    return text


def _has_a_set(text: str) -> bool:
    """Its order changes from one run of Python to the next, and a seed must always give the same question."""
    return "{" in text and any(isinstance(node, ast.Set) for node in ast.walk(ast.parse(text)))


@functools.lru_cache(maxsize=1024)
def compiled(source: str, mode: str) -> CodeType:
    return compile(source, "<question>", mode, dont_inherit=True)
