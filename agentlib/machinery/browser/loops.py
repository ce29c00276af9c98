"""Ends an endless loop without a thread: each turn of a loop in the student's code looks at the clock."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any, ClassVar

from agentlib.machinery.endless import EndlessLoop, is_students

TOOL = 4
# Python is several times slower here, and slower again on a phone.
LEAST_SECONDS = 10
# A few slow turns may be a right answer on a slow device, so they get three times as long.
MANY_TURNS = 200
monitoring: Any = getattr(sys, "monitoring", None)


class LoopWatchdog:
    running: ClassVar[list["LoopWatchdog"]] = []

    def __init__(self, seconds: float) -> None:
        self._seconds = max(seconds, LEAST_SECONDS)
        self.fired = False
        self.begin_again()
        if monitoring.get_tool(TOOL) is None:
            monitoring.use_tool_id(TOOL, "agentlib")
            monitoring.register_callback(TOOL, monitoring.events.JUMP, _jumped)
            monitoring.set_events(TOOL, monitoring.events.JUMP)
        self.running.append(self)

    def begin_again(self) -> None:
        self._spent, self._turns, self._looked = 0.0, 0, time.monotonic()

    @classmethod
    @contextmanager
    def paused(cls) -> Iterator[None]:
        """As in the installed course, a wait for the network does not count."""
        began = time.monotonic()
        try:
            yield
        finally:
            cls.excuse(time.monotonic() - began)

    @classmethod
    def excuse(cls, seconds: float) -> None:
        for watchdog in cls.running:
            watchdog._looked = min(watchdog._looked + seconds, time.monotonic())

    def count_a_turn(self) -> None:
        now = time.monotonic()
        # A longer gap is a download, or a computer that was asleep.
        self._spent += min(now - self._looked, 1)
        self._turns, self._looked = self._turns + 1, now
        if self._spent > self._seconds * (1 if self._turns > MANY_TURNS else 3):
            self.fired = True
            raise EndlessLoop

    def stop(self) -> None:
        if self.fired:
            sys.setprofile(None)
            sys.settrace(None)
            # The cell is not charged for a loop that its check has ended.
            for outer in self.running:
                outer.begin_again()
        self.running.remove(self)


def _jumped(code: CodeType, source: int, target: int) -> Any:
    if target > source or not is_students(sys._getframe(1)):
        return monitoring.DISABLE
    if LoopWatchdog.running:
        LoopWatchdog.running[-1].count_a_turn()
    return None
