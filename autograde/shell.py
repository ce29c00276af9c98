"""An IPython that runs cells in this process, and gives back their outputs as a kernel would."""

import ast
import asyncio
import functools
import io
import subprocess
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograde.outputs import Output, error_output

MOST_CHARACTERS = 100_000


class Shell(InteractiveShell):
    outputs: list[Output]
    room: int
    _loop: asyncio.AbstractEventLoop | None = None

    def run(self, source: str) -> list[Output]:
        self.outputs, self.room = [], MOST_CHARACTERS
        self._loop = self._loop or asyncio.new_event_loop()
        with redirect_stdout(_Stream(self, "stdout")), redirect_stderr(_Stream(self, "stderr")):
            self._loop.run_until_complete(self._run(source))
        self.execution_count += 1
        if self.room < 0:
            self.outputs.append({"output_type": "stream", "name": "stdout", "text": "\n… (output cut short)\n"})
        return self.outputs

    async def _run(self, source: str) -> None:
        # As in a kernel, every cell runs inside the event loop, so `asyncio.run` fails here too.
        code = self._awaiting(source)
        if code is None:
            self.run_cell(source)
            return
        result = await self.run_cell_async(source, transformed_cell=code)
        self.events.trigger("post_execute")
        self.events.trigger("post_run_cell", result)

    def _awaiting(self, source: str) -> str | None:
        if "await" not in source and "async" not in source:
            return None
        try:
            code = self.transform_cell(source)
        except Exception:
            return None
        return code if self.should_run_async(source, transformed_cell=code) else None

    def transform_cell(self, raw_cell: str) -> str:
        """Looking for magics is slow, and there are none in several lines of valid Python."""
        if "\n" in raw_cell.strip() and _is_python(raw_cell):
            return raw_cell + "\n"
        return super().transform_cell(raw_cell)

    def warm_up(self, sources: list[str]) -> None:
        """Load what IPython loads on first use, without running `sources` or leaving a name behind."""
        for source in sources:
            _is_python(source)
        for source in ["1", "print([{}])", "1 / 0", "display({'text/plain': ''}, raw=True)", "[{'a': ''}]"]:
            self.run(source)
        self.execution_count = 1
        # Forks must not share one event loop.
        assert self._loop
        self._loop.close()
        self._loop = None

    def add(self, output: Output, size: int) -> None:
        self.room -= size
        if self.room >= 0:
            self.outputs.append(output)

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """Plain Python's traceback: IPython's coloured one takes longer to make than a lesson takes to run."""
        error: Any = (exc_tuple or sys.exc_info())[1]
        if hasattr(error, "_render_traceback_"):
            lines = error._render_traceback_()
        else:
            trace = error.__traceback__
            lines = "".join(traceback.format_exception(type(error), error, trace and trace.tb_next, -8)).splitlines()
        self.outputs.append(
            error_output(type(error).__name__, str(error)[:2000], [line[:2000] for line in lines[-200:]])
        )

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        error = sys.exc_info()[1]
        lines = "".join(traceback.format_exception_only(error)).splitlines()
        self.outputs.append(error_output(type(error).__name__, str(error), lines))

    def showindentationerror(self) -> None:
        self.showsyntaxerror()

    def show_usage_error(self, exc: Exception) -> None:
        self.outputs.append(error_output("UsageError", str(exc), [f"UsageError: {exc}"]))

    def system(self, cmd: str) -> None:
        """`!ls`, through a pipe: IPython's own way needs a terminal device, which confinement refuses."""
        with subprocess.Popen(
            self.var_expand(cmd, depth=1), shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            assert process.stdout
            print(process.stdout.read(MOST_CHARACTERS).decode("utf-8", "replace"), end="")
        self.user_ns["_exit_code"] = process.returncode

    def ask_exit(self) -> None:
        """`exit()` ends nothing, so the cells after it still run."""

    def enable_gui(self, gui: Any = None) -> None:
        """There is no screen."""


@functools.lru_cache(maxsize=512)
def _is_python(source: str) -> bool:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def start_shell() -> Shell:
    """There is one per process, and it takes over `__main__`."""
    config = Config()
    config.HistoryManager.enabled = False
    return Shell.instance(config=config, displayhook_class=_Results, display_pub_class=_Displays)


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: Shell, name: str) -> None:
        self._shell, self._name = shell, name

    def fileno(self) -> int:
        # A child process that is handed this stream writes to the real one.
        return 1 if self._name == "stdout" else 2

    def write(self, text: str) -> int:
        shell = self._shell
        if shell.room >= 0 and text:
            if not shell.outputs or shell.outputs[-1].get("name") != self._name:
                shell.outputs.append({"output_type": "stream", "name": self._name, "text": ""})
            shell.outputs[-1]["text"] += text[: shell.room]
            shell.room -= len(text)
        return len(text)


class _Displays(DisplayPublisher):
    shell: Any

    def publish(self, data: Any, metadata: Any = None, *args: Any, **kwargs: Any) -> None:
        if not kwargs.get("update"):
            output = {"output_type": "display_data", "data": data, "metadata": metadata or {}}
            self.shell.add(output, len(str(data)) + 100)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs.clear()


class _Results(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        """A notebook draws its own prompts."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        output = {
            "data": format_dict,
            "metadata": md_dict or {},
            "execution_count": self.shell.execution_count,
        }
        self.shell.add({"output_type": "execute_result", **output}, len(str(format_dict)))

    def quiet(self) -> bool:
        return self.semicolon_at_end_of_expression(self.exec_result.info.raw_cell) if self.exec_result else False

    def log_output(self, format_dict: Any) -> None:
        """No history is kept."""

    def finish_displayhook(self) -> None:
        self._is_active = False
