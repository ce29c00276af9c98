"""Nothing is used before it is taught: what answers and given cells use must be in an earlier example."""

import ast
import builtins
import functools
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from autograde.authoring.master import read_lesson
from autograde.notebook.cells import Cell, grade_id, halves, is_answer, is_test
from autograde.notebook.lesson import lesson_ids, notebook_path
from autograde.notebook.reading import parse

# All that the course assumes: variables, lists, loops and functions.
ASSUMED = """Assign AugAssign List Subscript For If FunctionDef Return Call Compare BinOp UnaryOp BoolOp
    Add Sub Mult Div USub Eq NotEq Lt LtE Gt GtE And Or Not print len range str int .append()"""
# Parts of the tree that are no piece of syntax by themselves.
NOT_SYNTAX = (ast.Module, ast.Expr, ast.Name, ast.Constant, ast.expr_context, ast.alias, ast.arg, ast.arguments)
# These may be taken in any order, so none can lean on another.
ANY_ORDER = ("23", "29")


def untaught(folder: Path) -> Iterator[str]:
    known = _taught_before(folder.parent, folder.name)
    for cell in read_lesson(folder.parent, folder.name).cells:
        is_leaned_on = cell.cell_type == "code" and grade_id(cell) and not is_test(cell)
        if is_leaned_on and (missing := unknown_in(cell.source, known)):
            yield f"{cell.id} uses what no earlier example has shown: {', '.join(sorted(missing))}"
        known |= _shown_in(cell)


def taught_through(lessons: Path, lesson: str) -> set[str]:
    return _taught_before(lessons, lesson) | _taught_in(lessons, lesson)


def unknown_in(source: str, known: set[str]) -> set[str]:
    return _features(source) - known - _defined_in(source)


def _taught_before(lessons: Path, lesson: str) -> set[str]:
    known = set(ASSUMED.split())
    for other in lesson_ids(lessons):
        is_beside = all(ANY_ORDER[0] <= name[:2] <= ANY_ORDER[1] for name in (other, lesson))
        if other < lesson and not is_beside:
            known |= _taught_in(lessons, other)
    return known


def _taught_in(lessons: Path, lesson: str) -> set[str]:
    return _taught_in_file(notebook_path(lessons, lesson).read_bytes())


@functools.lru_cache(maxsize=64)
def _taught_in_file(master: bytes) -> set[str]:
    return set().union(*map(_shown_in, parse(master).cells))


def _shown_in(cell: Cell) -> set[str]:
    """An example is a cell that is not graded, or Python in the prose outside the hints."""
    if cell["cell_type"] == "code":
        return _defined_in(cell["source"]) | (set() if grade_id(cell) else _features(cell["source"]))
    if cell["cell_type"] == "raw" or is_answer(cell):
        return set()
    prose = re.sub(r"(?s)<details>.*?</details>", "", halves(cell["source"]).get("en") or cell["source"])
    return set().union(*map(_features, re.findall(r"(?s)```python\n(.*?)```", prose)))


def _tree(source: str) -> ast.AST:
    try:
        return ast.parse(textwrap.dedent(source))
    except SyntaxError:
        return ast.Module([], [])


def _defined_in(source: str) -> set[str]:
    """The lesson's own methods, and attributes that hold a function, need no example."""
    nodes = list(ast.walk(_tree(source)))
    names = [node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    names += [node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)]
    return {f".{name}()" for name in names if not any(hasattr(kind, name) for kind in (str, list, dict, set))}


def _features(source: str) -> set[str]:
    nodes = list(ast.walk(_tree(source)))
    own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    found = {type(node).__name__ for node in nodes if not isinstance(node, NOT_SYNTAX)}
    found |= {node.id for node in nodes if isinstance(node, ast.Name) and hasattr(builtins, node.id)} - own
    return found | {feature for node in nodes for feature in _finer(node)}


def _finer(node: ast.AST) -> Iterator[str]:
    """What the kind of a node does not tell."""
    match node:
        case ast.Call(func=function, args=arguments, keywords=keywords):
            if isinstance(function, ast.Attribute) and ast.unparse(function.value) != "checks":
                yield f".{function.attr}()"
            yield from ("* in a call" for argument in arguments if isinstance(argument, ast.Starred))
            yield from ("** in a call" for keyword in keywords if keyword.arg is None)
        case ast.arguments():
            forms = {"a default": node.defaults, "*args": node.vararg, "**kwargs": node.kwarg, "*,": node.kwonlyargs}
            yield from (form for form, is_used in forms.items() if is_used)
        case ast.Dict(keys=keys) if None in keys:
            yield "** in a dict"
        case ast.Tuple(ctx=ast.Store()) | ast.List(ctx=ast.Store()):
            yield "unpacking"
        case ast.FunctionDef(decorator_list=[_, *_]) | ast.ClassDef(decorator_list=[_, *_]):
            yield "a decorator"
        case ast.FormattedValue():
            parts = {"!r": node.conversion != -1, "a format spec": node.format_spec}
            yield from (part for part, is_used in parts.items() if is_used)
        case ast.Try(finalbody=[_, *_]):
            yield "finally"
        case ast.Raise(cause=ast.expr()):
            yield "raise from"
        case ast.Raise(exc=None):
            yield "a bare raise"
        case ast.For(orelse=[_, *_]) | ast.While(orelse=[_, *_]) | ast.Try(orelse=[_, *_]):
            yield "else on a loop or a try"
        case ast.Compare(ops=[_, _, *_]):
            yield "a chained comparison"
    if isinstance(node, ast.ClassDef) and node.bases:
        yield "a base class"
