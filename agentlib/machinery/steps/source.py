"""The text of a cell, and which statement each of its lines belongs to."""

import ast
import functools
import linecache
import warnings
from types import CodeType
from typing import NamedTuple


class Span(NamedTuple):
    """Some lines of a source, counted from 1."""

    source: "Source"
    first: int
    last: int

    @property
    def lines(self) -> list[str]:
        return self.source.lines[self.first - 1 : self.last]

    def holds(self, other: "Span") -> bool:
        return self.source is other.source and self.first <= other.first and other.last <= self.last


class Source:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        with warnings.catch_warnings(action="ignore"):  # Python gave them when it compiled the cell.
            self.tree = ast.parse(text)
        self._statements: dict[int, ast.stmt | ast.ExceptHandler] = {}
        # Outer statements come first, so each line ends with its innermost one.
        for node in ast.walk(self.tree):
            if isinstance(node, ast.stmt | ast.ExceptHandler):
                head = self.head(node)
                for number in range(head.first, head.last + 1):
                    outer = self._statements.get(number)
                    if not (outer and outer.lineno == node.lineno):
                        self._statements[number] = node

    def whole(self, node: ast.stmt | ast.ExceptHandler) -> Span:
        first = min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])
        return Span(self, first, node.end_lineno or first)

    def head(self, node: ast.stmt | ast.ExceptHandler) -> Span:
        """A statement without the block under it."""
        whole = self.whole(node)
        if isinstance(node, ast.Match):
            return whole._replace(last=node.subject.end_lineno or node.lineno)
        body = getattr(node, "body", None)
        if not body:
            return whole
        last = max(self.whole(body[0]).first - 1, node.lineno)
        while last > node.lineno and self.lines[last - 1].strip()[:1] in ("", "#"):
            last -= 1
        return whole._replace(last=last)

    def statement_at(self, number: int) -> ast.stmt | ast.ExceptHandler | None:
        return self._statements.get(number)

    def place_at(self, number: int) -> Span:
        node = self.statement_at(number)
        return self.head(node) if node else Span(self, number, number)

    def outermost_at(self, number: int) -> Span:
        places = map(self.whole, self.tree.body)
        return next((place for place in places if place.first <= number <= place.last), self.place_at(number))


def source_of(code: CodeType) -> Source | None:
    """None for code that no cell holds, such as a dataclass's `__init__`."""
    text = "" if code.co_filename == "<string>" else "".join(linecache.getlines(code.co_filename))
    return _parsed(text) if text else None


@functools.lru_cache(maxsize=64)
def _parsed(text: str) -> Source | None:
    try:
        return Source(text)
    except (SyntaxError, ValueError, RecursionError):
        return None


@functools.lru_cache(maxsize=1024)
def names_in(node: ast.AST) -> dict[str, bool]:
    """Each name in it, and whether it is first read, not set. Without the bodies of functions that it defines."""
    found: dict[str, bool] = {}
    waiting = [node]
    while waiting:
        part = waiting.pop()
        inner = list(ast.iter_child_nodes(part))
        match part:
            case ast.Name(id=name, ctx=context) | ast.AugAssign(target=ast.Name(id=name), op=context):
                found.setdefault(name, not isinstance(context, ast.Store))
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                found.setdefault(name, False)
                inner = []
            case ast.ExceptHandler(name=str(name)):
                found.setdefault(name, False)
            case ast.Assign(value=value, targets=targets):
                inner = [value, *targets]
            case ast.comprehension(target=target):
                inner.remove(target)
        if isinstance(part, ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
            own = {name for loop in part.generators for name in names_in(loop.target)}
            found = {name: True for child in inner for name in names_in(child) if name not in own} | found
        else:
            waiting += reversed(inner)
    return found
