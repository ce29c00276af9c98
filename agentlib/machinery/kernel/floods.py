"""Keeps a printing loop from locking the browser's tab.

Once a cell has printed a lot, the rest is held back. If the cell ends by itself, all of it is shown, in order.
"""

import sys
import time
from typing import Any

from agentlib.languages import say
from agentlib.machinery.watchdog import is_students
from agentlib.pictures.canvas import current_shell

# In lines. A hundred characters count as one more, and a picture as two hundred.
SHOWN_AT_ONCE, MOST = 1000, 100_000
PICTURE = 200


class Flood(BaseException):
    """Not an Exception, so that `except Exception` in the loop lets it through."""

    def _render_traceback_(self) -> list[str]:
        return [
            say(
                "✗ 출력이 끝없이 이어져서 셀을 멈추고 앞부분만 남겼습니다. 반복문의 조건이 언젠가는 거짓이 되는지 살펴보세요.",
                "✗ This cell was stopped for printing too much, and only the start is kept. Does your loop's condition ever turn false?",
            )
        ]


class OutputGuard:
    def __init__(self) -> None:
        self._size, self._last_write, self._start = 0.0, 0.0, ""
        self._held: list[tuple[Any, str]] = []
        self._replaced: list[tuple[Any, str, Any]] = []
        self._publisher = current_shell().display_pub
        for stream in (sys.stdout, sys.stderr):
            self._wrap(stream, "write", self._write)
            self._wrap(stream, "flush", self._flush)
        self._wrap(self._publisher, "publish", self._publish)

    def _wrap(self, owner: Any, name: str, guard: Any) -> None:
        real = getattr(owner, name)
        self._replaced.append((owner, name, vars(owner).get(name)))
        setattr(owner, name, lambda *args, **options: guard(real, *args, **options))

    def _count(self, size: float) -> None:
        self._size += size
        if self._size > MOST:
            raise Flood

    def _write(self, write: Any, text: str) -> int:
        self._count(text.count("\n") + len(text) / 100)
        self._start += text[:1000] if len(self._start) < 1000 else ""
        pause, self._last_write = time.monotonic() - self._last_write, time.monotonic()
        self._held.append((write, text))
        # A slow printer does the page no harm.
        if self._size <= SHOWN_AT_ONCE or (pause > 0.05 and len(self._held) < 50):
            self._release()
        return len(text)

    def _flush(self, flush: Any) -> None:
        # The kernel flushes before a picture or a prompt. A learner's `flush=True` must wait.
        if self._size <= SHOWN_AT_ONCE or not is_students(sys._getframe(2)):
            self._release()
            flush()

    def _publish(self, publish: Any, *args: Any, **options: Any) -> Any:
        self._count(0 if options.get("update") else PICTURE)
        self._release()
        return publish(*args, **options)

    def _release(self) -> None:
        held, self._held = self._held, []
        for write, text in held:
            write(text)

    def discard(self) -> None:
        """For a cell that had to be stopped."""
        if self._size > SHOWN_AT_ONCE:
            self._held, self._size = [], 0
            self._publisher.clear_output()
            print(*self._start[:1000].splitlines()[:10], "…", sep="\n", flush=True)

    def stop(self) -> None:
        self._release()
        for owner, name, own in self._replaced:
            if own is None:
                delattr(owner, name)
            else:
                setattr(owner, name, own)
