"""Ends an endless loop. It uses a thread, because Windows has no alarm signal."""

import ctypes
import opcode
import sys
import threading
import time
from types import FrameType
from typing import Any, Protocol

from agentlib.languages import say
from agentlib.settings import IN_BROWSER

# A loop that appends fills gigabytes in seconds, so a flood of new objects counts as endless too.
MOST_NEW_OBJECTS = 5_000_000
# On a slow computer, importing the SDK takes longer than a whole check may.
MOST_SECONDS_IMPORTING = 60


def is_students(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") == "__main__"


class EndlessLoop(BaseException):
    """Not an Exception, so that `except Exception` in the loop lets it through."""

    def __init__(self) -> None:
        # A bare `except:` would still swallow it, so every later line of the student's raises again.
        frame: FrameType | None = sys._getframe()
        while frame:
            if is_students(frame):
                frame.f_trace = _raise_again
            frame = frame.f_back
        # Python turns tracing off when a tracer raises. The profile hook turns it back on.
        sys.setprofile(lambda *event: sys.settrace(lambda *call: None))

    def _render_traceback_(self) -> list[str]:
        return [
            say(
                "✗ 이 셀이 끝나지 않아 멈췄습니다. 반복문의 조건이 언젠가는 거짓이 되는지 살펴보세요.",
                "✗ This cell was stopped because it did not end. Does your loop's condition ever turn false?",
            )
        ]


def _raise_again(frame: FrameType, event: str, argument: Any) -> Any:
    # Raising as a `with` begins to tidy up would skip its `__exit__`.
    next_operations = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 4 : 2]
    if event == "line" and opcode.opmap["WITH_EXCEPT_START"] not in next_operations:
        raise EndlessLoop
    return _raise_again


def _is_importing(thread: int) -> bool:
    """Inside the code that is being watched. A student's own code, called from an import, does not count."""
    frame = sys._current_frames().get(thread)
    while frame and not is_students(frame) and frame.f_code.co_filename != "<frozen importlib._bootstrap>":
        frame = frame.f_back
    return frame is not None and not is_students(frame)


class Watching(Protocol):
    fired: bool

    def stop(self) -> None: ...


def keep_watch(seconds: float, waiting_seconds: float = float("inf")) -> Watching:
    if IN_BROWSER:
        from agentlib.browser.loops import LoopWatchdog

        return LoopWatchdog(seconds)
    return Watchdog(seconds, waiting_seconds)


class Watchdog:
    """Raises EndlessLoop in the calling thread, and in threads that it starts, once over budget.

    The budget is processor time, so a busy machine or a wait for the network uses none of it. Nor does an import.
    """

    def __init__(self, seconds: float, waiting_seconds: float = float("inf")) -> None:
        self._processor_deadline = time.process_time() + seconds
        self._clock_deadline = time.monotonic() + waiting_seconds
        self._finished = threading.Event()
        self._tracer, self._watched = sys.gettrace(), threading.get_ident()
        self._bystanders = set(threading.enumerate()) - {threading.current_thread()}
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self.fired = False
        self._thread.start()

    def _watch(self) -> None:
        most_objects, spare, used = None, float(MOST_SECONDS_IMPORTING), time.process_time()
        while not self._finished.wait(0.1):
            since, used = time.process_time() - used, time.process_time()
            if spare > 0 and _is_importing(self._watched):
                spare -= max(since, 0.1)
                self._processor_deadline += since
                self._clock_deadline += max(since, 0.1)
            most_objects = most_objects or sys.getallocatedblocks() + MOST_NEW_OBJECTS
            if (
                time.process_time() > self._processor_deadline
                or time.monotonic() > self._clock_deadline
                or sys.getallocatedblocks() > most_objects
            ):
                self.fired = True
                for thread in set(threading.enumerate()) - self._bystanders - {self._thread}:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(EndlessLoop)
                    )
                # Leave time for the exception to unwind before trying again.
                self._finished.wait(2)

    def stop(self) -> None:
        self._finished.set()
        self._thread.join()
        if self.fired:
            sys.setprofile(None)
            sys.settrace(self._tracer)
