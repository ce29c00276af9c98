"""Runs one lesson's notebooks, so that a cell that hangs or dies costs only itself."""

import ast
import os
import re
import secrets
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograde import CourseError
from autograde.cells import Cell, is_answer, is_test
from autograde.outputs import Output, error_output, first_error, inert
from autograde.reading import Unreadable, read_saved
from autograde.running.limits import Limits, Stopped

MOST_STOPS = 12
PROCTOR = "__import__('autograde').running.proctor"
# The name of the mistake, then what it says in Korean and in English.
REASONS = {
    "time": ("endless_loop", "끝나지 않아 중단했습니다.", "It did not end, so it was stopped."),
    "memory": (
        "too_much_memory",
        "메모리를 너무 많이 써서 중단했습니다.",
        "It used too much memory, so it was stopped.",
    ),
    "processes": (
        "too_many_processes",
        "프로세스를 너무 많이 만들어 중단했습니다.",
        "It started too many processes, so it was stopped.",
    ),
    "died": ("python_died", "실행 도중 파이썬이 종료되었습니다.", "Python itself ended while it ran."),
    "tampered": (
        "checks_changed",
        "노트북의 코드가 검사를 바꾸거나 실행을 막았습니다.",
        "The notebook changed the checks, or kept them from running.",
    ),
    "abandoned": (
        "not_run",
        "앞에서 너무 많은 셀이 중단되어 실행하지 않았습니다.",
        "It was not run, because too many cells before it were stopped.",
    ),
}
PROTECTIONS = {
    "reading": "no reading of other files",
    "writing": "no writing outside its folder",
    "network": "no network",
    "signals": "no signals to other programs",
    "strays": "no process left behind",
    "file size": "a limit on file size",
}


@dataclass
class Run:
    """Both are keyed by a cell's position. `stops` holds keys of REASONS."""

    outputs: dict[int, list[Output]] = field(default_factory=dict)
    stops: dict[int, str] = field(default_factory=dict)


class Runner:
    """Use it in a `with`. `run` may be called from `jobs` threads at once."""

    def __init__(
        self, lesson_folder: Path, limits: Limits, jobs: int = 1, kernels: bool = False, private: tuple[Path, ...] = ()
    ) -> None:
        try:
            cells = read_saved(lesson_folder / f"{lesson_folder.name}.ipynb").cells
        except Unreadable as reason:
            raise CourseError(
                f"The lesson in {lesson_folder} cannot be used: {reason}. Restore it from a copy."
            ) from None
        # All that the worker learns in advance. It holds no answer and no hidden test.
        examples = [
            cell["source"] for cell in cells if cell["cell_type"] == "code" and not (is_answer(cell) or is_test(cell))
        ]
        self._scratch = ExitStack()
        self._public = self._scratch.enter_context(_scratch_folder()) / "public"
        shutil.copytree(
            lesson_folder, self._public, ignore=shutil.ignore_patterns("*.ipynb", "__pycache__", ".*", "output")
        )
        self.cancelled = threading.Event()
        modules = sorted(set(re.findall(r"(?m)^(?:from|import) ([\w.]+)", "\n".join(examples))))
        self.engine: Any
        if kernels or not hasattr(os, "fork"):
            from autograde.running.kernels import Kernels

            self.engine = Kernels(modules, limits)
        else:
            from autograde.running.forks import Forks

            self.engine = Forks(self._public, modules, examples, limits, jobs, [lesson_folder, *private])

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *error: object) -> None:
        self.engine.close()
        self._scratch.close()

    def run(self, cells: list[Cell], language: str) -> Run:
        run = Run()
        code = [index for index, cell in enumerate(cells) if cell["cell_type"] == "code" and cell["source"].strip()]
        fatal: set[int] = set()
        # After a cell kills the process, a new one runs the notebook again without that cell.
        while any(index not in run.outputs for index in code):
            todo = [i for i in code if i not in fatal and not (is_test(cells[i]) and i in run.outputs)]
            if len(run.stops) >= MOST_STOPS:
                run.stops |= {index: "abandoned" for index in todo if index not in run.outputs}
                break
            fatal |= self._attempt(cells, todo, run)
        for index, reason in run.stops.items():
            name, ko, en = REASONS[reason]
            text = ko if language == "ko" else en
            printed = [output for output in run.outputs.get(index, []) if output["output_type"] == "stream"]
            run.outputs[index] = [*printed, error_output("CheckFailed", f"[{name}] {text}", [f"✗ {text}"])]
        return run

    def _attempt(self, cells: list[Cell], todo: list[int], run: Run) -> set[int]:
        """Returns the cell that ended the process, if one did."""
        with _scratch_folder(self._public.parent) as folder, ExitStack() as stack:
            shutil.copytree(self._public, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
            try:
                session = stack.enter_context(self.engine.session(folder))
            except (OSError, RuntimeError) as error:
                raise CourseError(
                    f"Python could not be started for this lesson ({error}). See that its checks.py can be imported."
                ) from error
            for index in todo:
                if self.cancelled.is_set():
                    raise KeyboardInterrupt
                if len(run.stops) >= MOST_STOPS:
                    break
                try:
                    _run_cell(session, cells[index], index, run)
                except Stopped as stopped:
                    run.outputs[index], run.stops[index] = [], stopped.reason
                    return {index}
        return set()


@contextmanager
def _scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="course-", dir=parent)).resolve()
    try:
        yield folder
    finally:
        # Nothing that student code left there, however deeply nested, may stop the run.
        with suppress(RecursionError):
            shutil.rmtree(folder, ignore_errors=True)


def _run_cell(session: Any, cell: Cell, index: int, run: Run) -> None:
    if "uses-answer" in cell["metadata"].get("tags", []) and "time" in run.stops.values():
        # It only shows an answer at work, and would meet the same endless loop.
        run.outputs[index] = []
        return
    receipt = secrets.token_hex(8)
    outputs, interrupted = session.run(_proctored(cell["source"], receipt) if is_test(cell) else cell["source"])
    finished = receipt in str(outputs)
    run.outputs[index] = outputs = inert(outputs, remove=receipt)
    error = first_error(outputs)
    if error and "MemoryError" in error["ename"] + "".join(error["traceback"][-3:]):
        raise Stopped("memory")
    if interrupted or (error and error["evalue"].startswith("[endless_loop]")):
        run.stops[index] = "time"
    elif is_test(cell) and (error["ename"] == "ChecksChanged" if error else not finished):
        run.stops[index] = "tampered"


def _proctored(source: str, receipt: str) -> str:
    """The test between the proctor's two calls. A last expression is kept, as nbgrader reads partial credit from it."""
    lines, value = source.split("\n"), "None"
    if not re.search(r"(?m)^checks\.", source):
        try:
            last = ast.parse(source).body[-1]
        except (SyntaxError, IndexError):
            last = None
        if isinstance(last, ast.Expr) and last.col_offset == 0:
            lines, value = lines[: last.lineno - 1], ast.unparse(last)
    return "\n".join([f"{PROCTOR}.begin(globals())", *lines, f"{PROCTOR}.end({receipt!r}, ({value}))"])


def describe_protections(engine: Any) -> list[str]:
    on = ["its own process and folder", "an empty environment", "limits on time, memory and output"]
    on += [text for name, text in PROTECTIONS.items() if name in engine.protections]
    lines = [f"Protections on ({engine.name}): {', '.join(on)}."]
    if off := [text for name, text in PROTECTIONS.items() if name not in engine.protections]:
        lines.append(f"Protections MISSING here: {', '.join(off)}. Grade on Linux 6.12 or newer to have them all.")
    return lines
