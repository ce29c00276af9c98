"""Makes JupyterLite's kernel tell the course what a usual one does. It runs as the kernel starts."""

import builtins
import getpass
import os
from typing import Any

from agentlib.languages import say
from agentlib.machinery.browser import packages, standins
from agentlib.machinery.browser.loops import LoopWatchdog
from agentlib.machinery.kernel import not_set_up, runs
from agentlib.pictures.canvas import current_shell


def start() -> None:
    standins.install()
    packages.install()
    shell = current_shell()
    shell.Completer.use_jedi = False
    run, unfinished = shell.kernel.run, list[Any]()

    def cell_started(cell: Any) -> None:
        cell.cell_id = shell.kernel.get_parent().get("metadata", {}).get("cellId")
        unfinished[:] = [cell]
        # The kernel sets these afresh for each cell.
        builtins.input, getpass.getpass = _patient(builtins.input), _patient(getpass.getpass)

    async def run_and_tell(code: str) -> Any:
        count = shell.execution_count
        reply = await run(code)
        if unfinished:  # The cell used `await`.
            shell.events.trigger("post_run_cell", shell.last_execution_result)
        if shell.kernel.get_parent().get("metadata", {}).get("isSetUp"):
            runs.forget_last_cell()
            shell.execution_count = count  # A traceback's numbers are then those on the screen.
        return reply

    shell.events.register("pre_run_cell", cell_started)
    shell.events.register("post_run_cell", lambda result: unfinished.clear())
    shell.events.register("post_run_cell", lambda result: not_set_up.advise(result, os.environ["COURSE_LANGUAGE"]))
    shell.kernel.run = run_and_tell


def _patient(ask: Any) -> Any:
    """A loop that waits for a person is not endless."""

    def ask_and_wait(prompt: Any = "", stream: Any = None) -> str:
        answer = ask(str(prompt))
        for watchdog in LoopWatchdog.running:
            watchdog.begin_again()
        if not isinstance(answer, str):  # The browser gave up waiting, or could not ask.
            raise EOFError(say("입력을 받지 못했습니다. 셀을 다시 실행하세요.", "No answer came. Run the cell again."))
        return answer

    return ask_and_wait
