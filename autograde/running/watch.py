"""The watch that is kept on a running cell."""

import sys
import time
from contextlib import suppress

import psutil

from autograde.running.limits import Limits
from autograde.running.messages import Stop

POLL_SECONDS = 0.2
GRACE_SECONDS = 1


class Stopped(Exception):
    """The process is of no more use."""

    def __init__(self, reason: Stop) -> None:
        self.reason = reason


class Watch:
    """Call `overdue` every POLL_SECONDS while a cell runs. A quick cell is never looked at."""

    def __init__(self, pid: int, limits: Limits) -> None:
        self._pid, self._limits = pid, limits
        self._seen: dict[int, float] = {}
        self._looked = time.monotonic()
        self._busy = self._asleep = 0.0
        self.interrupted: Stop | None = None

    def overdue(self) -> bool:
        """True once, when the cell should be interrupted. Raises Stopped if that does not help."""
        elapsed = time.monotonic() - self._looked
        if elapsed < POLL_SECONDS:
            return False
        self._looked += elapsed
        busy, runnable = self._measure()
        self._busy += busy
        self._asleep += 0 if busy > 0.05 * elapsed or runnable else elapsed
        excess = max(self._busy - self._limits.cell_seconds, self._asleep - self._limits.sleep_seconds)
        if self.interrupted and excess > GRACE_SECONDS:
            raise Stopped(self.interrupted)
        if first := excess > 0 and not self.interrupted:
            self.interrupted = "time" if self._busy > self._limits.cell_seconds else "asleep"
        return first

    def _measure(self) -> tuple[float, bool]:
        try:
            root = psutil.Process(self._pid)
            if root.status() == psutil.STATUS_ZOMBIE:
                raise Stopped("died")
            family = [root, *root.children(recursive=True)]
        except psutil.Error:
            raise Stopped("died") from None
        if len(family) > self._limits.processes:
            raise Stopped("processes")
        busy, memory, runnable = 0.0, 0, False
        for process in family:
            with suppress(psutil.Error), process.oneshot():
                used = sum(process.cpu_times()[:2])
                busy += used - self._seen.get(process.pid, used)
                self._seen[process.pid] = used
                memory += process.memory_info().rss
                # Windows and macOS call every live process "running".
                runnable |= sys.platform == "linux" and process.status() == psutil.STATUS_RUNNING
        if memory > self._limits.memory_mb * 2**20:
            raise Stopped("memory")
        return busy, runnable


def kill_descendants(pid: int) -> list[psutil.Process]:
    try:
        family = psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    return family
