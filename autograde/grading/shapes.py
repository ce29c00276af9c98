"""An answer with its names, comments and spacing taken out, so that two copies of it are equal."""

import ast
import functools
from collections import Counter

from autograde.classroom.record import Shape
from autograde.notebook.cells import fingerprint
from autograde.notebook.template import Template

MOST_CHARACTERS = 50_000


def shapes_in(answers: dict[str, str], template: Template) -> dict[str, Shape]:
    """Only what the student added to the starter has a size. A value or a choice has no shape: all right ones are alike."""
    shapes = {}
    for cell in template.answers:
        source, is_code = answers.get(cell["id"], "")[:MOST_CHARACTERS], cell["cell_type"] == "code"
        parts = _parts(source) if is_code else tuple(source.casefold().split())
        given = _parts(cell["source"]) if is_code else ()
        if size := (_unnumbered(parts) - _unnumbered(given)).total():
            shapes[cell["id"]] = Shape(fingerprint(ascii(parts)), size)
    return shapes


def model_shapes(template: Template) -> dict[str, Shape]:
    return shapes_in(template.solutions, template)


def _unnumbered(parts: tuple[str, ...]) -> Counter[str]:
    return Counter(part.partition("#")[0] for part in parts)


@functools.lru_cache(maxsize=256)
def _parts(source: str) -> tuple[str, ...]:
    try:
        nodes = [node for node in ast.walk(ast.parse(source)) if not isinstance(node, ast.expr_context)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()
    if not any(isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) for node in nodes):
        return ()
    docstrings = [node for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)]
    left_out = {*docstrings, *(node.value for node in docstrings)}
    own = {name for node in nodes for name in _bound_by(node)}
    numbers: dict[tuple[type, object], int] = {}

    def part(node: ast.AST) -> str:
        label = next((getattr(node, key) for key in ("id", "arg", "name", "attr") if hasattr(node, key)), None)
        name = type(node) if isinstance(node, ast.Attribute | ast.keyword) else ast.Name, label
        if name in own:
            return f"{type(node).__name__}#{numbers.setdefault(name, len(numbers))}"
        return ascii(node.value) if isinstance(node, ast.Constant) else f"{type(node).__name__} {label}"

    return tuple(part(node) for node in nodes if node not in left_out)


def _bound_by(node: ast.AST) -> list[tuple[type, object]]:
    """A name that the student chose, with each kind of node that can refer to it."""
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.ExceptHandler(name=str(name)):
            return [(ast.Name, name)]
        case ast.Attribute(attr=name, ctx=ast.Store()):
            return [(ast.Attribute, name)]
        case ast.arg(arg=name):
            return [(ast.Name, name), (ast.keyword, name)]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [(ast.Name, node.name), (ast.Attribute, node.name)]
    return []
