"""Which names a cell binds, and which it uses."""

import ast
import functools
import re
import symtable
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
INNER_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
PARSING = threading.RLock()


@functools.lru_cache(maxsize=4096)
def bound(source: str, imports: bool = True) -> frozenset[str]:
    return frozenset(_bindings(tree_of(source), imports))


@functools.lru_cache(maxsize=4096)
def mentioned(source: str) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(tree_of(source)) if isinstance(node, ast.Name))


@functools.lru_cache(maxsize=4096)
def used(source: str) -> frozenset[str]:
    """The global names that it takes from other cells."""
    try:
        table = symtable.symtable(ast.unparse(tree_of(source)), "<cell>", "exec")
    except (SyntaxError, ValueError, RecursionError):
        return mentioned(source) - bound(source)
    return frozenset(symbol.get_name() for symbol in global_symbols(table) if symbol.is_referenced()) - bound(source)


def global_symbols(table: symtable.SymbolTable, is_top: bool = True) -> Iterator[symtable.Symbol]:
    # A class body reads a global by a name that it also binds, as in `tools = tools`.
    is_class = table.get_type() == "class"
    for symbol in table.get_symbols():
        if is_top or symbol.is_global() or (is_class and symbol.is_referenced()):
            yield symbol
    for child in table.get_children():
        yield from global_symbols(child, is_top=False)


def closure(start: Iterable[str], reaches: Mapping[str, Iterable[str]]) -> set[str]:
    found: set[str] = set()
    waiting = list(start)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += reaches.get(name, ())
    return found


@functools.cache
def handed_to_checks(source: str) -> frozenset[str]:
    """A check's positional arguments are the student's objects."""
    calls = [node for node in ast.walk(tree_of(source)) if isinstance(node, ast.Call)]
    arguments = [argument for call in calls if ast.unparse(call.func).startswith("checks.") for argument in call.args]
    return frozenset(argument.id for argument in arguments if isinstance(argument, ast.Name))


def parse_code(source: str) -> ast.Module:
    """One at a time: in Python 3.11, two threads inside ast.parse can end in a SystemError."""
    with PARSING:
        return ast.parse(source)


def tree_of(source: str) -> ast.Module:
    """Without its magics, and empty if it is not Python."""
    for text in (source, re.sub(r"(?m)^([ \t]*)(\w+ *= *)?[%!].*", r"\1\2...", source)):
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            return parse_code(text)
    return ast.Module([], [])


def _bindings(tree: ast.AST, imports: bool) -> Iterator[str]:
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, DEFINITIONS):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.alias) and imports:
            yield node.asname or node.name.partition(".")[0]
        elif not isinstance(node, INNER_SCOPES):
            waiting += ast.iter_child_nodes(node)
