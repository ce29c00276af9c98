"""Runs a coroutine to its end from ordinary code, in any browser. Pyodide's own way needs one with JSPI."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any


class LoopWithoutSockets(asyncio.BaseEventLoop):
    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, timeout: float | None) -> list[Any]:
        if timeout is None:
            raise RuntimeError("This code waits for something that will never happen.")
        # Not time.sleep, which may let the browser's own loop run in the middle of this one.
        until = time.monotonic() + timeout
        while time.monotonic() < until:
            pass
        return []

    def _process_events(self, events: list[Any]) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


def finish(coroutine: Coroutine[Any, Any, Any]) -> Any:
    """The loop and the task that run the cell stand aside meanwhile."""
    outer = asyncio._get_running_loop()
    task = asyncio.current_task(outer) if outer else None
    if outer and task:
        asyncio._leave_task(outer, task)
    asyncio._set_running_loop(None)
    try:
        with asyncio.Runner(loop_factory=LoopWithoutSockets) as runner:
            return runner.get_loop().run_until_complete(coroutine)
    finally:
        asyncio._set_running_loop(outer)
        if outer and task:
            asyncio._enter_task(outer, task)
