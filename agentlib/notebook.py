"""What a lesson's first cell switches on."""

import linecache
import os
import subprocess
import sys
import traceback
from pathlib import Path
from types import TracebackType
from typing import Any

from agentlib.checking import undefined
from agentlib.languages import language, set_language
from agentlib.pictures.canvas import current_shell
from agentlib.settings import number_setting
from agentlib.watchdog import Watchdog

_watching: list[Watchdog] = []


def setup(edition: str) -> None:
    """Speak the language of `edition` ("ko" or "en"), and end any later cell that loops for ever."""
    set_language(edition)
    shell = current_shell()
    if shell and _before_cell not in shell.events.callbacks["pre_run_cell"]:
        shell.events.register("pre_run_cell", _before_cell)
        shell.events.register("post_run_cell", _after_cell)
        shell.set_custom_exc((NameError,), _show_name_error)


def _before_cell(cell: Any) -> None:
    undefined.cell_started(cell.raw_cell, current_shell().user_ns)
    if seconds := number_setting("AGENTLIB_CELL_SECONDS", 20):
        _watching.append(Watchdog(seconds))


def _after_cell(result: Any) -> None:
    while _watching:
        _watching.pop().stop()
    undefined.cell_ended(result and (result.error_before_exec or result.error_in_exec), current_shell().user_ns)


def _show_name_error(shell: Any, kind: type, error: NameError, trace: TracebackType, tb_offset: Any = None) -> None:
    frame, number = list(traceback.walk_tb(trace))[-1]
    if error.name and linecache.getline(frame.f_code.co_filename, number or 0).startswith("checks."):
        failure = undefined.why_undefined(error.name)
        shell.showtraceback((type(failure), failure, trace))
    else:
        shell.showtraceback((kind, error, trace), running_compiled_code=True)


def progress() -> None:
    """Print `course status`: how far the saved notebooks of this work folder have got."""
    # A process of its own, so that the checks meet nothing that this kernel has defined.
    project = str(Path(__file__).parents[1])
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), project]))
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8", "PYTHONPATH": path, "LANGUAGE": language()}
    status = subprocess.run([sys.executable, "-m", "course", "status"], env=environment, capture_output=True)
    print((status.stdout or status.stderr).decode("utf-8", "replace").replace("\r\n", "\n"), end="")
