"""What a lesson's first cell switches on: limits for every later cell, and explanations of its errors."""

import linecache
import traceback
from types import TracebackType
from typing import Any

from agentlib.checking import undefined
from agentlib.checking.display import show_failure
from agentlib.checking.mistakes import CheckFailed, NotAttempted
from agentlib.checking.unfinished import why_unfinished
from agentlib.languages import set_language
from agentlib.machinery import slips, watchdog
from agentlib.machinery.kernel import practice_cells, runs
from agentlib.machinery.kernel.commands import progress, tell_of_a_newer_edition
from agentlib.machinery.kernel.floods import Flood, OutputGuard
from agentlib.pictures.canvas import RED, current_shell, is_attended, show, shows_html
from agentlib.pictures.cards import card
from agentlib.settings import number_setting

__all__ = ["progress", "setup"]

_guards: list[Any] = []


def setup(edition: str) -> None:
    """Speak the language of `edition` ("ko" or "en"), explain errors, and end any later cell that loops for ever."""
    set_language(edition)
    shell = current_shell()
    if shell and not is_set_up():
        shell.input_transformers_cleanup.append(practice_cells.what_to_run)
        shell.events.register("pre_run_cell", _before_cell)
        shell.events.register("post_run_cell", _after_cell)
        shell.set_custom_exc((NameError, NotImplementedError, CheckFailed, watchdog.EndlessLoop, Flood), _show_error)
        tell_of_a_newer_edition()


def is_set_up() -> bool:
    return _before_cell in current_shell().events.callbacks["pre_run_cell"]


def _before_cell(cell: Any) -> None:
    _stop_guards()
    runs.cell_started(cell.raw_cell)
    undefined.cell_started(cell.raw_cell, current_shell().user_ns, cell.cell_id or "")
    if seconds := number_setting("AGENTLIB_CELL_SECONDS", 20):
        _guards.extend([watchdog.keep_watch(seconds), OutputGuard()])


def _after_cell(result: Any) -> None:
    _stop_guards()
    error = result and (result.error_before_exec or result.error_in_exec)
    undefined.cell_ended(error, current_shell().user_ns)
    if error and shows_html() and not _is_missing_answer(error):
        slip = slips.explain(error, result.info.raw_cell if result.error_before_exec else "")
        if slip:
            slip.show()
    runs.cell_ended()


def _stop_guards(error: BaseException | None = None) -> None:
    while _guards:
        guard = _guards.pop()
        if isinstance(guard, OutputGuard) and isinstance(error, Flood | watchdog.EndlessLoop):
            guard.discard()
        guard.stop()


def _is_missing_answer(error: BaseException) -> bool:
    if not isinstance(error, NameError) or not error.name or not error.__traceback__:
        return False
    frame, number = list(traceback.walk_tb(error.__traceback__))[-1]
    return linecache.getline(frame.f_code.co_filename, number or 0).startswith("checks.")


def _show_error(shell: Any, kind: type, error: BaseException, trace: TracebackType, tb_offset: Any = None) -> None:
    """Someone at the keyboard gets a card alone. A program that runs the notebook gets an error too."""
    _stop_guards(error)
    if isinstance(error, NameError) and _is_missing_answer(error):
        error = undefined.why_undefined(str(error.name))
        if error.mistake == undefined.NOT_DEFINED:  # Some exercises start from an empty cell.
            error = NotAttempted(error.mistake, error.example)
    elif isinstance(error, NotImplementedError) and not error.args and is_attended():
        error = why_unfinished(error)
    if isinstance(error, CheckFailed) and shows_html():
        show_failure(error)
    elif isinstance(error, Flood | watchdog.EndlessLoop) and shows_html():
        [text] = error._render_traceback_()
        show(card(RED, text), text)
    if not (is_attended() and isinstance(error, CheckFailed | Flood | watchdog.EndlessLoop)):
        shell.showtraceback((type(error), error, trace), running_compiled_code=True)
