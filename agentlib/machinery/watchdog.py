"""Ends an endless loop. It uses a thread, because Windows has no alarm signal."""

import ctypes
import os
import sys
import threading
import time
from typing import Protocol

from agentlib.machinery.endless import EndlessLoop, is_students
from agentlib.settings import IN_BROWSER

# A loop that appends fills gigabytes in seconds, so a flood of new objects counts as endless too.
MOST_NEW_OBJECTS = 5_000_000
# On a slow computer, importing the SDK takes longer than a whole check may.
MOST_SECONDS_IMPORTING = 60
LOOK_SECONDS = 0.1


def _is_importing(thread: int) -> bool:
    """Inside the code that is being watched. A student's own code, called from an import, does not count."""
    frame = sys._current_frames().get(thread)
    while frame and not is_students(frame) and frame.f_code.co_filename != "<frozen importlib._bootstrap>":
        frame = frame.f_back
    return frame is not None and not is_students(frame)


def _is_asking(thread: int) -> bool:
    """A kernel polls while it waits for `input`, which would spend a cell's budget in twenty minutes."""
    frame = sys._current_frames().get(thread)
    while frame and frame.f_code.co_name != "_input_request":
        frame = frame.f_back
    return frame is not None


class Watching(Protocol):
    fired: bool

    def stop(self) -> None: ...


def keep_watch(seconds: float, waiting_seconds: float = float("inf")) -> Watching:
    if IN_BROWSER:
        from agentlib.machinery.browser.loops import LoopWatchdog

        return LoopWatchdog(seconds)
    return Watchdog(seconds, waiting_seconds)


def excuse(seconds: float) -> None:
    """Time that the course has just spent, in the middle of the learner's code, is not held against that code."""
    if IN_BROWSER:
        from agentlib.machinery.browser.loops import LoopWatchdog

        LoopWatchdog.excuse(seconds)
    for watchdog in tuple(_rounds.watchdogs):
        watchdog.excuse(seconds)


class Watchdog:
    """Raises EndlessLoop in the calling thread, and in threads that it starts, once over budget.

    The budget is processor time, so a busy machine or a wait for the network uses none of it. Nor does an import.
    """

    def __init__(self, seconds: float, waiting_seconds: float = float("inf")) -> None:
        self._used, self._next_look = time.process_time(), time.monotonic() + LOOK_SECONDS
        self._processor_deadline = self._used + seconds
        self._clock_deadline = time.monotonic() + waiting_seconds
        self._spare, self._most_objects = float(MOST_SECONDS_IMPORTING), 0
        self._tracer, self._watched = sys.gettrace(), threading.get_ident()
        self.fired = False
        with _rounds.lock:
            _rounds.add(self)
            self._bystanders = set(threading.enumerate()) - {threading.current_thread()}

    def excuse(self, seconds: float) -> None:
        self._processor_deadline += seconds
        self._clock_deadline += seconds

    def look(self) -> None:
        if time.monotonic() < self._next_look:
            return
        since, self._used = time.process_time() - self._used, time.process_time()
        if self._spare > 0 and _is_importing(self._watched):
            self._spare -= max(since, LOOK_SECONDS)
            self._processor_deadline += since
            self._clock_deadline += max(since, LOOK_SECONDS)
        elif _is_asking(self._watched):
            self._processor_deadline += since
        self._most_objects = self._most_objects or sys.getallocatedblocks() + MOST_NEW_OBJECTS
        if (
            time.process_time() > self._processor_deadline
            or time.monotonic() > self._clock_deadline
            or sys.getallocatedblocks() > self._most_objects
        ):
            self.fired = True
            for thread in set(threading.enumerate()) - self._bystanders:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread.ident or 0), ctypes.py_object(EndlessLoop)
                )
            # Leave time for the exception to unwind before trying again.
            self._next_look = time.monotonic() + 2

    def stop(self) -> None:
        with _rounds.lock:
            _rounds.watchdogs.discard(self)
        if self.fired:
            sys.setprofile(None)
            sys.settrace(self._tracer)


class _Rounds:
    """One thread serves every watchdog, since starting one takes longer than most checks do."""

    def __init__(self) -> None:
        self.begin_afresh()

    def begin_afresh(self) -> None:
        self.lock = threading.RLock()
        self.watchdogs: set[Watchdog] = set()
        self._thread: threading.Thread | None = None

    def add(self, watchdog: Watchdog) -> None:
        self.watchdogs.add(watchdog)
        if self._thread is None:
            self._thread = threading.Thread(target=self._go_round, daemon=True)
            self._thread.start()

    def rest(self) -> None:
        if thread := self._thread:
            thread.join()

    def _go_round(self) -> None:
        # Not time.sleep, which a check may have replaced.
        while not threading.Event().wait(LOOK_SECONDS):
            with self.lock:
                if not self.watchdogs:
                    self._thread = None
                    return
                for watchdog in self.watchdogs:
                    watchdog.look()


_rounds = _Rounds()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_rounds.begin_afresh)


def rest() -> None:
    """Waits for the watching thread to end. Call it, with nothing watched, before forking."""
    _rounds.rest()
