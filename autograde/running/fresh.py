"""The engine for Windows and macOS, where forking is missing or unsafe: a fresh Python for each submission."""

import os
import queue
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograde.running.engine import Launcher, Session
from autograde.running.messages import pack
from autograde.running.watch import POLL_SECONDS, kill_descendants


class Fresh:
    name = "fresh processes"

    def __init__(self, lesson: Launcher) -> None:
        self._lesson = lesson

    @contextmanager
    def session(self, folder: Path, trusted: bool) -> Iterator[Session]:
        pipe = subprocess.PIPE
        process = self._lesson.start(
            "fresh_process", folder, {"trusted": trusted}, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        channel = _Pipes(process)
        try:
            yield Session(channel, self._lesson.limits)
        finally:
            kill_descendants(process.pid)
            process.kill()
            process.wait()
            channel.close()

    def close(self) -> None:
        """Each session ends its own process."""


class _Pipes:
    """Windows cannot wait on a pipe with a time limit, so a thread reads it."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self._requests, self._replies = process.stdin, process.stdout
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._is_open = True
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        with self._replies, suppress(OSError):
            while self._is_open and (chunk := os.read(self._replies.fileno(), 1 << 16)):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def send(self, data: bytes) -> None:
        self._requests.write(data)
        self._requests.flush()

    def receive(self) -> bytes | None:
        try:
            return self._chunks.get(timeout=POLL_SECONDS)
        except queue.Empty:
            return None

    def interrupt(self, pid: int) -> None:
        self.send(pack(None))

    def close(self) -> None:
        self._is_open = False
        with suppress(OSError):
            self._requests.close()
