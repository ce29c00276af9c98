"""What a lesson's first cell switches on."""

import linecache
import traceback
from types import TracebackType
from typing import Any

from agentlib.checking.undefined import failed_cells, why_undefined
from agentlib.languages import set_language
from agentlib.settings import number_setting
from agentlib.watchdog import Watchdog

_watching: list[Watchdog] = []


def setup(language: str) -> None:
    """Speak `language` ("ko" or "en"), and end any later cell that loops for ever."""
    from IPython.core.getipython import get_ipython

    set_language(language)
    shell = get_ipython()
    if shell and _before_cell not in shell.events.callbacks["pre_run_cell"]:
        shell.events.register("pre_run_cell", _before_cell)
        shell.events.register("post_run_cell", _after_cell)
        shell.set_custom_exc((NameError,), _show_name_error)


def _before_cell(cell: Any) -> None:
    _watching.append(Watchdog(number_setting("AGENTLIB_CELL_SECONDS", 20)))


def _after_cell(result: Any) -> None:
    while _watching:
        _watching.pop().stop()
    if result and not result.success:
        failed_cells.append((result.info.raw_cell, result.error_before_exec or result.error_in_exec))


def _show_name_error(
    shell: Any, kind: type, error: NameError, trace: TracebackType, tb_offset: Any = None
) -> None:
    frame, number = list(traceback.walk_tb(trace))[-1]
    if error.name and linecache.getline(frame.f_code.co_filename, number or 0).startswith("checks."):
        failure = why_undefined(error.name)
        shell.showtraceback((type(failure), failure, trace))
    else:
        shell.showtraceback((kind, error, trace), running_compiled_code=True)
