"""Runs a family's own code, to learn what the right answer is."""

import ast
import functools
import io
import json
from contextlib import redirect_stdout
from types import CodeType
from typing import Any

from autograde.questions.question import Example

SINGLES = {"True": True, "False": False, "None": None}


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
    """With the lessons' double quotes. A set is refused, since its order changes from one run to the next."""
    match value:
        case str():
            return repr(str(value)) if '"' in value else json.dumps(value, ensure_ascii=False)
        case list():
            return f"[{', '.join(literal(item, expression) for item in value)}]"
        case tuple():
            return f"({', '.join(literal(item, expression) for item in value)}{',' * (len(value) == 1)})"
        case dict():
            pairs = (f"{literal(key, expression)}: {literal(item, expression)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        case None | int() | float():
            return repr(value)
    raise ValueError(f"`{expression}` gives {value!r}. Ask for numbers, strings, lists, tuples or dicts.")


def value_of(text: str) -> Any:
    """Of what `literal` wrote. Much of that is JSON too, which is read ten times as fast."""
    try:
        return SINGLES[text] if text in SINGLES else json.loads(text)
    except ValueError:
        return ast.literal_eval(text)


@functools.lru_cache(maxsize=1024)
def compiled(source: str, mode: str) -> CodeType:
    return compile(source, "<question>", mode, dont_inherit=True)
