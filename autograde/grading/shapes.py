"""An answer with its names, comments and spacing taken out, so that two copies of it are equal."""

import ast
import functools
from collections import Counter

from autograde.classroom.record import Shape
from autograde.notebook.cells import fingerprint
from autograde.notebook.names import parse_code
from autograde.notebook.template import Template

MOST_CHARACTERS = 50_000
DEFINITIONS = {ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef}
BINDERS = {*DEFINITIONS, ast.Name, ast.ExceptHandler, ast.Attribute, ast.arg}


def shapes_in(answers: dict[str, str], template: Template) -> dict[str, Shape]:
    """Only what the student added to the starter has a size. A value or a choice has no shape: all right ones are alike."""
    shapes = {}
    for cell in template.answers:
        source, is_code = answers.get(cell["id"], "")[:MOST_CHARACTERS], cell["cell_type"] == "code"
        parts = _parts(source) if is_code else tuple(source.casefold().split())
        if size := (_unnumbered(parts) - _given(cell["source"] if is_code else "")).total():
            shapes[cell["id"]] = Shape(fingerprint(ascii(parts)), size)
    return shapes


def model_shapes(template: Template) -> dict[str, Shape]:
    return shapes_in(template.solutions, template)


def _unnumbered(parts: tuple[str, ...]) -> Counter[str]:
    return Counter([part.partition("#")[0] for part in parts])


@functools.lru_cache(maxsize=512)
def _given(starter: str) -> Counter[str]:
    return _unnumbered(_parts(starter))


@functools.lru_cache(maxsize=256)
def _parts(source: str) -> tuple[str, ...]:
    if "def" not in source and "class" not in source:
        return ()
    try:
        nodes = _breadth_first(parse_code(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()
    if DEFINITIONS.isdisjoint(map(type, nodes)):
        return ()
    docstrings = [node for node in nodes if type(node) is ast.Expr and type(node.value) is ast.Constant]
    left_out = {*docstrings, *(node.value for node in docstrings)}
    own = {name for node in nodes if type(node) in BINDERS for name in _bound_by(node)}
    numbers: dict[tuple[type, object], int] = {}

    def part(node: ast.AST) -> str:
        if type(node) is ast.Constant:
            return ascii(node.value)
        kind: type = type(node)
        key = _label_key(kind)
        label = getattr(node, key) if key else None
        name = kind if kind in (ast.Attribute, ast.keyword) else ast.Name, label
        return (
            f"{kind.__name__}#{numbers.setdefault(name, len(numbers))}" if name in own else f"{kind.__name__} {label}"
        )

    return tuple([part(node) for node in nodes if node not in left_out])


def _breadth_first(tree: ast.AST) -> list[ast.AST]:
    """In the order of `ast.walk`, which took a tenth of a class's grading, and without the contexts."""
    nodes = [tree]
    for node in nodes:
        for field in node._fields:
            value = getattr(node, field, None)
            if type(value) is list:
                nodes += [item for item in value if isinstance(item, ast.AST)]
            elif field != "ctx" and isinstance(value, ast.AST):
                nodes.append(value)
    return nodes


@functools.cache
def _label_key(kind: type[ast.AST]) -> str:
    return next((key for key in ("id", "arg", "name", "attr") if key in kind._fields), "")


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
