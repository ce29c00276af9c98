"""Writes a notebook's agent out as a project in output/, tries it from a cell, and zips it."""

import ast
import importlib
import inspect
import io
import json
import os
import re
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from string import Template
from typing import Any
from unittest.mock import patch

import project_files

import agentlib
from agentlib import say
from agentlib.exporting import CannotExport, Listing, bound_by, run_pytest, write_unless_edited
from agentlib.pictures.canvas import show

# `pip install anthropic` brings the other two.
INSTALLED = {"anthropic", "httpx2", "pydantic"}
OWN_MODULES = ("agent", "job", "main", "scripted", "test_agent")


def is_portable(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names | INSTALLED


class PortableListing(Listing):
    def statement(self, name: str, value: Any) -> tuple[ast.AST, str]:
        node, source = super().statement(name, value)
        for module in modules_in(node, name):
            if not is_portable(module):
                raise CannotExport(say(f"`{name}`: 프로젝트에는 `{module}` 모듈이 없습니다. 답에서 빼고 다시 실행하세요.", f"`{name}` needs `{module}`, which the project will not have. Take it out of your answers, and run this again."))
        return node, source


def modules_in(node: ast.AST, name: str) -> Iterator[str]:
    """What the statement that binds `name` imports for it."""
    for inner in ast.walk(node):
        if isinstance(inner, ast.ImportFrom):
            yield inner.module or ""
        elif isinstance(inner, ast.Import):
            yield from (alias.name for alias in inner.names if inner is not node or bound_by(alias) == name)


def folder_of(my_job: Callable, must_exist: bool = True) -> Path:
    name = getattr(my_job(), "name", None)
    # Windows keeps some names for devices.
    if not (isinstance(name, str) and re.fullmatch(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9_]{1,60}", name)):
        raise CannotExport(say(f"{name!r}: 폴더 이름으로 쓸 수 없습니다. `Job`의 `name`을 plant_care처럼 지으세요.", f"{name!r} cannot name a folder. Give your `Job` a `name` such as plant_care."))
    folder = Path("output", name)
    if must_exist and not (folder / "main.py").exists():
        raise CannotExport(say(f"{folder / 'main.py'} 파일이 아직 없습니다. `checks.export` 셀을 먼저 실행하세요.", f"There is no {folder / 'main.py'} yet. Run the `checks.export` cell first."))
    return folder


def export(namespace: dict[str, Any]) -> None:
    """Write the answers in `namespace`, and what they need to run, to output/<the job's name>/."""
    agent, job = PortableListing(namespace, ["Tool", "Agent", "definition_of"]), PortableListing(namespace, ["my_job"])
    elsewhere = dict.fromkeys(agent.definitions, "agent") | dict.fromkeys(job.definitions, "job")
    elsewhere |= {name: "scripted" for name in ("call", "reply", "failure") if namespace.get(name) is getattr(agentlib, name)}
    scenarios = PortableListing(namespace, ["my_scenarios"], elsewhere)
    folder = folder_of(namespace["my_job"], must_exist=False)
    words = {key: say(*pair) for key, pair in project_files.WORDS.items()} | {"name": folder.name, "model": agentlib.MODEL}
    words |= {"agent": agent.text(), "job": job.text(), "scenarios": scenarios.text(project_files.TEST_IMPORTS)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, template in {"README.md": say(*project_files.README), **project_files.FILES}.items():
        print(write_unless_edited(folder / name, Template(template).substitute(words), "30_own_agent"))


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """A browser has no other process to run the files in, so this one is put back as it was."""
    path, aside = folder.resolve(), {name: sys.modules.pop(name) for name in OWN_MODULES if name in sys.modules}
    importlib.invalidate_caches()
    try:
        # Cached bytecode can hide an edit that was made within the same second.
        with patch.dict(os.environ), patch.multiple(sys, path=[str(path), *sys.path], dont_write_bytecode=True):
            yield
    finally:
        for name, module in list(sys.modules.items()):
            if str(inspect.getattr_static(module, "__file__", "")).startswith(f"{path}{os.sep}"):
                del sys.modules[name]
        sys.modules.update(aside)


def example_lines(my_job: Callable) -> list[str]:
    """A request for each tool's example, in words that the simulation can follow, with a yes where one is needed."""
    job, lines = my_job(), []
    for tool in [*job.changes, *job.reads]:
        values = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in job.examples[tool.__name__].items())
        with_values = say(f": {values}", f" with {values}") if values else ""
        lines += [say(f"{tool.__name__} 도구를 호출해 주세요{with_values}", f"Call {tool.__name__}{with_values}"), *["y"] * (tool in job.changes)]
    return lines


def run_program(my_job: Callable, lines: Sequence[str], client: Any = None) -> None:
    """Run the program's chat as if someone typed `lines`, with `client` or the course's, and a state folder that is thrown away."""
    waiting = [lines] if isinstance(lines, str) else list(lines)

    def read(prompt: str = "") -> str:
        if not waiting:
            raise EOFError
        print(f"{prompt}{waiting[0]}")
        return str(waiting.pop(0))

    with importing_from(folder_of(my_job)), tempfile.TemporaryDirectory() as state:
        importlib.import_module("main").chat(client or agentlib.client(max_retries=0), agentlib.MODEL, Path(state), read)
        for trace in Path(state).glob("trace.jsonl"):
            print(f"\n{trace.name}:\n{trace.read_text(encoding='utf-8').rstrip()}")


def run_tests(my_job: Callable) -> None:
    folder = folder_of(my_job)
    with importing_from(folder):
        run_pytest(folder.resolve())


def download(my_job: Callable) -> None:
    """Zip the folder as it is now. Conversations, keys in a .env and an installed .venv stay behind."""
    folder = folder_of(my_job)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for parent, folders, files in os.walk(folder):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in ("state", "venv", "__pycache__"))
            for path in (Path(parent, name) for name in sorted(files) if not name.startswith(".")):
                archive.write(path, path.relative_to(folder.parent))
    target = folder.with_suffix(".zip")
    target.write_bytes(packed.getvalue())
    show(f'<b><a download="{escape(target.name)}" href="{escape(target.as_posix())}">⬇ {escape(target.name)}</a></b>', f"⬇ {target}")
