"""Writes a notebook's code out as files, for the lessons that end in a program."""

import ast
import hashlib
import inspect
import io
import linecache
import os
import re
import symtable
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout, suppress
from itertools import groupby
from pathlib import Path
from typing import Any
from unittest.mock import patch

from agentlib.languages import say


class CannotExport(Exception):
    def _render_traceback_(self) -> list[str]:
        return [f"✗ {self}"]


class Listing:
    """The source of some of a notebook's names, and of all that they use, in an order that runs.

    `inspect.getsource` cannot find a class that was defined in a cell, so this reads the cells themselves.
    `elsewhere` has the module of the project from which a name is imported instead.
    """

    def __init__(
        self, namespace: dict[str, Any], names: Sequence[str] = (), elsewhere: dict[str, str] | None = None
    ) -> None:
        self.namespace, self.elsewhere = namespace, elsewhere or {}
        self.imports: set[str] = set()
        self.definitions: dict[str, str] = {}
        self.seen: set[str] = set()
        for name in names:
            if name not in namespace:
                raise CannotExport(
                    say(
                        f"`{name}` 이름이 아직 없습니다. 위의 문제를 풀고 그 셀을 실행한 뒤 다시 실행하세요.",
                        f"There is no `{name}` yet. Do the exercises above, run their cells, and then this one.",
                    )
                )
            self.add(name)

    def add(self, name: str) -> None:
        if name in self.seen or name not in self.namespace or name.startswith("__"):
            return
        self.seen.add(name)
        if name in self.elsewhere:
            self.imports.add(f"from {self.elsewhere[name]} import {name}")
            return
        node, source = self.statement(name, self.namespace[name])
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"from {node.module} import" if isinstance(node, ast.ImportFrom) else "import"
            self.imports |= {f"{start} {ast.unparse(alias)}" for alias in node.names if bound_by(alias) == name}
            return
        if re.search(r"(?m)^\s*raise NotImplementedError\(\)", source):
            raise CannotExport(
                say(
                    f"`{name}`의 코드가 아직 비어 있습니다. 그 문제를 풀고 다시 실행하세요.",
                    f"`{name}` is not written yet. Finish that exercise, and run this again.",
                )
            )
        for used in globals_in(symtable.symtable(source, name, "exec")):
            self.add(used)
        self.definitions[name] = source

    def statement(self, name: str, value: Any) -> tuple[ast.AST, str]:
        """A lesson overrides this to refuse what its program cannot have."""
        return statement_for(name, value)

    def text(self, imports: Sequence[str] = ()) -> str:
        return "\n\n\n".join(filter(None, [self.head(imports), self.body()]))

    def body(self) -> str:
        return "\n\n\n".join(dict.fromkeys(self.definitions.values()))

    def head(self, imports: Sequence[str] = ()) -> str:
        each = sorted({*self.imports, *imports})
        lines = [line for line in each if line.startswith("import")]
        for start, group in groupby(
            (line for line in each if line.startswith("from")), lambda line: line.partition(" import ")[0]
        ):
            lines.append(f"{start} import {', '.join(line.partition(' import ')[2] for line in group)}")
        standard = [line for line in lines if re.split(r"[ .]", line)[1] in sys.stdlib_module_names]
        return "\n".join([*standard, "", *(line for line in lines if line not in standard)]).strip()


def globals_in(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() and symbol.is_referenced())
    for child in table.get_children():
        yield from globals_in(child)


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def names_bound(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.Import() | ast.ImportFrom():
            return [bound_by(alias) for alias in node.names]
        case ast.Assign() | ast.AnnAssign():
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            parts = [part for target in targets for part in getattr(target, "elts", [target])]
            return [part.id for part in parts if isinstance(part, ast.Name)]
    return []


def is_literal_for(source: Any, value: Any) -> bool:
    with suppress(ValueError, SyntaxError, TypeError):
        return bool(ast.literal_eval(source) == value)
    return False


def statement_for(name: str, value: Any) -> tuple[ast.AST, str]:
    """The top-level statement that made `name`, and its source."""
    # IPython keeps each cell that it has run in linecache, with no modification time.
    cells = {file: entry[2] for file, entry in list(linecache.cache.items()) if len(entry) == 4 and entry[1] is None}
    # A function knows which version of a cell it came from. For anything else, the newest is the best guess.
    parts = vars(value).values() if inspect.isclass(value) else [value]
    homes = [part.__code__.co_filename for part in parts if inspect.isfunction(part)]
    is_data = is_literal_for(repr(value), value)
    for lines in filter(None, map(cells.get, [*homes, *reversed(cells)])):
        with suppress(SyntaxError):
            for node in reversed(ast.parse("".join(lines)).body if name in "".join(lines) else []):
                if name in names_bound(node) and (not is_data or is_literal_for(getattr(node, "value", "?"), value)):
                    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
                    return node, "".join(
                        line
                        for line in lines[first - 1 : node.end_lineno]
                        if not re.match(r"\s*### (BEGIN|END) ", line)
                    ).rstrip()
    if is_data:  # It was built up over several statements.
        return ast.Pass(), f"{name} = {value!r}"
    raise CannotExport(
        say(
            f"`{name}`의 정의를 찾지 못했습니다. 들여쓰지 않은 `def`, `class`, `import`, `=`로 정의하세요.",
            f"The definition of `{name}` was not found. Define it with an unindented `def`, `class`, `import` or `=`.",
        )
    )


def stamp(path: Path, text: str, lesson: str) -> str:
    words = f"{lesson} {hashlib.sha256(text.encode()).hexdigest()[:16]}"
    return f"<!-- {words} -->" if path.suffix == ".md" else f"# {words}"


def write_unless_edited(path: Path, text: str, lesson: str) -> str:
    """The first line is a hash of the rest, so any later edit shows."""
    if path.exists():
        first, _, rest = path.read_text(encoding="utf-8-sig", errors="replace").partition("\n")
        if first != stamp(path, rest, lesson):
            return say(
                f"{path}: 직접 고친 파일이라 그대로 두었습니다. 새로 받으려면 이름을 바꾸고 다시 실행하세요.",
                f"{path}: you have edited it, so it was left alone. For a new one, rename it and run this again.",
            )
    path.write_text(f"{stamp(path, text, lesson)}\n{text}", encoding="utf-8")
    return say(f"{path}: 저장했습니다.", f"{path}: written.")


def run_pytest(path: Path) -> None:
    """In this process, since a browser has no other. The caller forgets the modules that the tests import."""
    import pytest

    screen = io.StringIO()
    # These need a terminal, leave files behind, or watch the whole process.
    unwanted = [
        f"-pno:{plugin}"
        for plugin in ("faulthandler", "cacheprovider", "logging", "unraisableexception", "threadexception")
    ]
    with patch.dict(os.environ, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS=""), redirect_stdout(screen):
        pytest.main([str(path), "-v", "--no-header", "--tb=short", "--color=no", "--capture=sys", *unwanted])
    print(screen.getvalue().rstrip())
