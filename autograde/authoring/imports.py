"""Holds a lesson to the names in `agentlib.for_lessons`."""

import ast
import importlib
from collections.abc import Iterator, Mapping

from agentlib.for_lessons import MACHINERY, PUBLIC

PACKAGES = ("agentlib", "autograde", "course")


def undeclared(sources: Mapping[str, str]) -> Iterator[str]:
    """`sources` share one namespace, as a notebook's cells do. Each is under the name that a message gives it."""
    allowed = {f"{module}.{name}" for module, names in MACHINERY.items() for name in names.split()}
    allowed |= {f"{module}.{name}" for module in PUBLIC for name in importlib.import_module(module).__all__}
    allowed.add("agentlib.__file__")
    modules = {name.rsplit(".", depth)[0] for name in allowed for depth in range(1, name.count(".") + 1)}
    bound: dict[str, str] = {}
    for place, source in sources.items():
        for name in sorted(set(_names_used(source, bound))):
            # Only the first step off the list is named, and what an allowed name holds is allowed with it.
            if (name in PACKAGES or name.rpartition(".")[0] in modules) and name not in allowed | modules:
                yield f"{place}: lessons may not use {name}; use a name that agentlib/for_lessons.py lists"


def _names_used(source: str, bound: dict[str, str]) -> Iterator[str]:
    """In full, with each step that leads to one. `bound` gains what the imports bind."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:  # A lesson may show one on purpose.
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                short = alias.asname or alias.name
                if "." not in short:
                    bound[short] = name
                else:
                    bound[short.partition(".")[0]] = name.partition(".")[0]
                yield from (name.rsplit(".", depth)[0] for depth in range(name.count(".") + 1))
    for node in nodes:
        if isinstance(node, ast.Attribute):
            start, _, rest = ast.unparse(node).partition(".")
            if start in bound:
                yield f"{bound[start]}.{rest}"
