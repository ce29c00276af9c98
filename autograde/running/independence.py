"""Can the examples that were left out have changed a verdict? Only a proof that they cannot spares a second run.

The proof gathers all the code that the test can reach by a name, and all that can reach the answer. It holds if none of
that was left out, and none of it can get at state that other cells share. A test builds its own world from `checks` and
the course's other imports, so those are no way in: the model answers have passed it without the examples.
"""

import ast
import functools
import re
from typing import NamedTuple

from autograde.notebook.cells import Cell, is_answer, is_test
from autograde.notebook.names import parse_code
from autograde.running.demonstrations import BY_TEXT, INDIRECT, Uses, holds_no_state, uses_of

STATELESS_MODULES = {"ast", "collections", "copy", "dataclasses", "enum", "itertools", "json", "math", "operator", "re", "string", "typing"}  # fmt: skip
WAYS_OUT = INDIRECT | {"open", "input", "setattr", "delattr", "help", "breakpoint"}
INSIDES = re.compile(r"__(?!(init|post_init|name|repr|str|eq|len|call)__)\w+__|\b(f|gi|cr|tb)_(frame|globals|back)\b")
BINDS_UNSEEN = re.compile(rf"{BY_TEXT.pattern}|\b(globals|locals|exec|get_ipython|builtins)\b|\bvars\( *\)")
# A string, so reading it reaches nothing else of its module.
THE_MODEL = re.compile(r"\bagentlib\.MODEL\b(?=[,)])")


class Part(NamedTuple):
    """An answer, a test, or one statement of another cell. `patches` are the names whose attributes it sets."""

    uses: Uses
    patches: frozenset[str]
    is_closed: bool
    holds_state: bool


def is_independent(cells: list[Cell], left_out: set[int], test: int, exercise: str) -> bool:
    earlier = {index: cell for index, cell in enumerate(cells[: test + 1]) if cell["cell_type"] == "code"}
    if not left_out & earlier.keys():
        return True
    if any(BINDS_UNSEEN.search(earlier[index]["source"]) for index in left_out & earlier.keys()):
        return False
    waiting = [
        (index, part)
        for index, cell in earlier.items()
        for part in _parts(cell["source"], is_answer(cell) or is_test(cell))
    ]
    imported = {name for _, part in waiting for name in part.uses.binds}
    imported -= {name for _, part in waiting for name in part.uses.values}
    imported -= {name for index, part in waiting if index in left_out or part.holds_state for name in part.uses.binds}
    reached, stateful = set[str](), set[str]()

    def joins(index: int, part: Part) -> bool:
        touches = (part.uses.binds | part.patches) & reached or part.uses.reads & stateful
        return bool(touches) or index == test or earlier[index]["id"] == exercise

    while joining := [entry for entry in waiting if joins(*entry)]:
        for index, part in joining:
            if index in left_out or not part.is_closed:
                return False
            reached |= (part.uses.reads | part.uses.binds) - (imported if is_test(earlier[index]) else set())
            waiting.remove((index, part))
            stateful |= part.uses.values if part.holds_state or part.uses.reads & stateful else set()
    return True


@functools.lru_cache(maxsize=512)
def _parts(source: str, is_whole: bool) -> list[Part]:
    source = THE_MODEL.sub("''", source)
    if is_whole:
        without_import = re.sub(r"(?m)^import agentlib$", "", source)
        source = source if "agentlib" in without_import else without_import
        return [_part(source, parse_code(source))._replace(holds_state=True)]
    parts = []
    for statement in parse_code(source).body:
        part = _part(ast.unparse(statement), statement)
        parts.append(part._replace(is_closed=part.is_closed and _is_constant(statement) and part.patches <= {"self"}))
    return parts


def _part(source: str, tree: ast.AST) -> Part:
    uses, patches, modules = uses_of(source), set(), set()
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del(), value=ast.Name(id=name)):
                patches.add(name)
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Name(id="setattr" | "delattr"):
                patches |= uses.reads | {""}
            case ast.Import(names=aliases):
                modules |= {alias.name for alias in aliases}
            case ast.ImportFrom(module=module):
                modules.add(module or "")
    is_closed = modules <= STATELESS_MODULES and not uses.reads & WAYS_OUT and not INSIDES.search(source)
    return Part(uses, frozenset(patches), is_closed, holds_state=False)


def _is_constant(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.Assign(targets=[ast.Name()], value=ast.Constant()):
            return True
        case ast.AnnAssign(value=ast.Constant()):
            return True
        case ast.ClassDef(body=body):
            return all(map(_is_constant, body))
    return holds_no_state(statement)
