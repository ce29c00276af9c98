"""Which of the course's examples can be left out of a run, because nothing that is graded can depend on them.

Working backwards from the tests, a name is live if later code may read it. An example stays if it binds a live name,
or can reach one that may hold state. In any doubt, every cell runs. This only saves time: a point that is then lost is
confirmed, by `independence` or by a second run.
"""

import ast
import functools
import re
import symtable
from typing import NamedTuple

from autograde.notebook.cells import Cell, grade_id, is_answer, is_test
from autograde.notebook.names import closure, global_symbols, parse_code
from autograde.notebook.template import Template

# Ways to reach a name without writing it.
INDIRECT = {"globals", "locals", "vars", "dir", "eval", "exec", "get_ipython", "_", "__import__"}
BY_TEXT = re.compile(r"__main__|__globals__|\bmodules\b|import \*")
CHANGES_IN_PLACE = re.compile(r"[-+*/%@&|^<>]=|del")
# Cells can also meet in a file, so all of these reach one name that holds state.
FILES = "<files>"
REACH_FILES = ("open", "Path", "pathlib", "sqlite3", "os", "shutil", "io")
MOST_CHARACTERS = 20_000
Reaches = dict[str, frozenset[str]]


class Uses(NamedTuple):
    """A piece of code's global names. `values` are those that it binds other than by an import."""

    reads: frozenset[str]
    binds: frozenset[str]
    values: frozenset[str]


def unneeded(cells: list[Cell], written: list[Cell], template: Template) -> set[int]:
    """Their positions in `cells`."""
    if not any(cell["cell_type"] == "code" and cell["source"] and not grade_id(cell) for cell in template.cells):
        return set()
    for cell in written:
        is_plain = len(cell["source"]) <= MOST_CHARACTERS and not BY_TEXT.search(cell["source"])
        if cell["cell_type"] == "code" and not (is_answer(cell) and is_plain):
            return set()
    try:
        uses = {index: uses_of(cell["source"]) for index, cell in enumerate(cells) if cell["cell_type"] == "code"}
        reaches_by_cell, stateful = _course_names(template)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    answers = [uses.pop(index) for index in list(uses) if is_answer(cells[index])]
    if any(cells[index]["id"] not in reaches_by_cell for index in uses):
        return set()
    answer_names = frozenset[str]().union(*(answer.values for answer in answers))
    stateful |= answer_names
    # An answer's functions may be called at any time, so what they read is always live.
    everything = dict(reaches_by_cell[template.cells[-1]["id"]])
    for answer in answers:
        everything |= {name: everything.get(name, frozenset()) | answer.reads for name in answer.values}
    live = closure((name for answer in answers for name in answer.reads), everything)
    if live & INDIRECT:
        return set()
    left_out, last_test = set(), max((index for index in uses if is_test(cells[index])), default=0)
    for index in reversed(uses):
        reached = closure(uses[index].reads, reaches_by_cell[cells[index]["id"]])
        if reached & answer_names:
            reached = closure(reached, everything)
        is_example = not grade_id(cells[index]) and cells[index]["id"] not in template.needed
        if is_example and (index > last_test or not (uses[index].binds | (reached & stateful)) & live):
            left_out.add(index)
        else:
            live |= reached
    return left_out


@functools.lru_cache(maxsize=4)
def _course_names(template: Template) -> tuple[dict[str, Reaches], frozenset[str]]:
    """What each of the course's names can reach by the end of each cell, and which names may hold state."""
    stateful = frozenset([FILES])
    reaches, by_cell = dict.fromkeys(REACH_FILES, stateful), {}
    for cell in template.cells:
        for statement in parse_code(cell["source"]).body if cell["cell_type"] == "code" and not is_answer(cell) else []:
            uses = uses_of(ast.unparse(statement))
            reaches = reaches | {name: reaches.get(name, frozenset()) | uses.reads for name in uses.values}
            stateful |= frozenset() if holds_no_state(statement) else uses.values
        by_cell[cell["id"]] = reaches
    return by_cell, stateful


def holds_no_state(statement: ast.stmt) -> bool:
    """A function with no mutable default, or a class of only such functions and fields."""
    match statement:
        case ast.ClassDef():
            return all(map(holds_no_state, statement.body))
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            defaults = filter(None, [*statement.args.defaults, *statement.args.kw_defaults])
            changes_globals = any(isinstance(node, ast.Global) for node in ast.walk(statement))
            return not changes_globals and all(isinstance(default, ast.Constant) for default in defaults)
        case ast.AnnAssign(value=None) | ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
    return False


@functools.lru_cache(maxsize=512)
def uses_of(source: str) -> Uses:
    symbols = list(global_symbols(symtable.symtable(source, "<cell>", "exec")))
    reads = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    values = {symbol.get_name() for symbol in symbols if symbol.is_assigned()}
    imports = {symbol.get_name() for symbol in symbols if symbol.is_imported()}
    # `total += 1` and `del total` need the name too, but the table marks them only as bindings.
    for node in ast.walk(parse_code(source)) if CHANGES_IN_PLACE.search(source) else ():
        match node:
            case ast.AugAssign(target=ast.Name(id=name)) | ast.Name(id=name, ctx=ast.Del()):
                reads.add(name)
    return Uses(frozenset(reads), frozenset(values | imports), frozenset(values))
