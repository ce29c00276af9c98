"""Runs cells in this process as a kernel would. IPython is loaded only for a cell that needs it."""

import __future__

import asyncio
import builtins
import getpass
import inspect
import io
import itertools
import linecache
import os
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from types import CodeType, FrameType, ModuleType
from typing import Any

from agentlib.machinery.watchdog import is_students
from agentlib.settings import IN_BROWSER
from autograde.running.messages import Compiled, Error, Lack, compile_cell

MOST_CHARACTERS = 20_000


class NobodyToAsk(EOFError):
    pass


@dataclass
class Ran:
    """`missed` is what the code asked its surroundings for and went on without."""

    printed: str = ""
    warned: str = ""
    value: str | None = None
    error: BaseException | None = None
    missed: tuple[Lack, str] | None = None


class Interpreter:
    """There is one per process, and it takes over `__main__`."""

    def __init__(self) -> None:
        self._former_main = sys.modules["__main__"]
        self._module = sys.modules["__main__"] = ModuleType("__main__")
        self.names = vars(self._module)
        self._asked = itertools.count()
        self._flags = 0
        self._loop: asyncio.AbstractEventLoop | None = None
        # `exit()` ends nothing, so the cells after it still run.
        self.names.update(__builtins__=builtins, exit=lambda *code: None, quit=lambda *code: None)
        vars(builtins).update(get_ipython=self._ipython, display=_display, input=self._input)
        vars(getpass).update(getpass=self._input)
        self._ran = Ran()
        self._watch_the_environment()

    def run(self, source: str, compiled: Compiled | None = None, names: dict[str, Any] | None = None) -> Ran:
        """In the notebook's namespace, unless `names` is another."""
        ran, printed, warned = Ran(), _Capped(1), _Capped(2)
        self._ran, self._loop = ran, self._loop or _new_loop()
        with redirect_stdout(printed), redirect_stderr(warned):
            # As in a kernel, every cell runs inside the event loop, so `asyncio.run` fails here too.
            task = self._loop.create_task(self._run(source, compiled, self.names if names is None else names, ran))
            try:
                self._loop.run_until_complete(task)
            except KeyboardInterrupt as interrupt:
                task.cancel()
                ran.error = interrupt
        ran.printed, ran.warned = printed.text(), warned.text()
        return ran

    def rest(self) -> None:
        """Call this before forking: forks must not share one event loop."""
        if self._loop:
            self._loop.close()
        self._loop = None

    async def _run(self, source: str, compiled: Compiled | None, names: dict[str, Any], ran: Ran) -> None:
        try:
            if "IPython" in source:
                self._ipython()
            if compiled is None:
                source, compiled = self._compile(source)
            statements, last = compiled
            # With no modification time, as IPython keeps them. The newest comes last.
            linecache.cache.pop(statements.co_filename, None)
            lines = (source + "\n").splitlines(keepends=True)
            linecache.cache[statements.co_filename] = (len(source), None, lines, statements.co_filename)
            await _evaluate(statements, names)
            value = await _evaluate(last, names) if last else None
            if value is not None:
                self.names["_"] = value
                ran.value = repr(value)[:MOST_CHARACTERS]
        except BaseException as error:
            ran.error = error

    def _compile(self, source: str) -> tuple[str, Compiled]:
        try:
            compiled = compile_cell(source, self._flags)
        except SyntaxError:
            from autograde.running.magics import may_be_ipython

            if not may_be_ipython(source):
                raise
            source = self._ipython().transform_cell(source)
            compiled = compile_cell(source, self._flags)
        self._flags |= compiled[0].co_flags & __future__.annotations.compiler_flag
        return source, compiled

    def _ipython(self) -> Any:
        from autograde.running.magics import shell_for

        return shell_for(self._module)

    def _watch_the_environment(self) -> None:
        """`os.getenv` raises nothing, so the error that follows from its None would not name the cause."""
        plain = type(os.environ)

        def look_up(environment: Any, name: str) -> str:
            try:
                return plain.__getitem__(environment, name)
            except KeyError:
                frame: FrameType | None = sys._getframe(1)
                while frame and frame.f_globals.get("__name__") in ("os", "collections.abc", "getpass"):
                    frame = frame.f_back
                if frame and is_students(frame):
                    self._ran.missed = "variable", str(name)[:200]
                raise

        os.environ.__class__ = type(plain.__name__, (plain,), {"__getitem__": look_up})

    def _input(self, prompt: object = "", stream: object = None) -> str:
        self._ran.missed = "input", ""
        # An empty line lets the rest of a cell run. The error ends a loop that keeps asking.
        if next(self._asked) >= 20:
            raise NobodyToAsk("input() has nobody to ask while a notebook is graded")
        return ""


def _new_loop() -> asyncio.AbstractEventLoop:
    if IN_BROWSER:
        from agentlib.machinery.browser.awaiting import LoopWithoutSockets

        return LoopWithoutSockets()
    return asyncio.new_event_loop()


def described(error: BaseException) -> Error:
    """Plain Python's traceback, from the cell down."""
    if hasattr(error, "_render_traceback_"):
        lines = error._render_traceback_()
    else:
        trace = error.__traceback__
        while trace and not trace.tb_frame.f_code.co_filename.startswith("<cell-"):
            trace = trace.tb_next
        lines = "".join(traceback.format_exception(type(error), error, trace, -8, chain=False)).splitlines()
    return Error(type(error).__name__, text_of(error), [str(line)[:2000] for line in lines[-100:]])


def text_of(error: BaseException) -> str:
    try:
        return str(error)[:2000]
    except Exception:
        return ""


async def _evaluate(code: CodeType, names: dict[str, Any]) -> Any:
    result = eval(code, names)
    return await result if code.co_flags & inspect.CO_COROUTINE else result


def _display(*values: object, **options: object) -> None:
    for value in values:
        print(repr(value))


class _Capped(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._room = descriptor, MOST_CHARACTERS
        self._parts: list[str] = []

    def fileno(self) -> int:
        # A child process that is handed this stream writes to the real one.
        return self._descriptor

    def write(self, text: str) -> int:
        if self._room > 0:
            self._parts.append(str.__str__(text)[: self._room])
        self._room -= len(text)
        return len(text)

    def reconfigure(self, **options: object) -> None:
        """It is UTF-8 already."""

    def text(self) -> str:
        return "".join(self._parts) + ("\n… (cut short)\n" if self._room < 0 else "")
