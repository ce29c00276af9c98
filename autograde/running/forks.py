"""The fast engine, for Linux: each submission runs, confined, in a fork of one warm process."""

import os
import queue
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograde.running.engine import Launcher, Session
from autograde.running.messages import pack
from autograde.running.watch import POLL_SECONDS

SENDING_SECONDS = 30


class Forks:
    name = "forks"

    def __init__(self, lesson: Launcher, jobs: int) -> None:
        self._lesson = lesson
        self._servers: list[subprocess.Popen[bytes]] = []
        self._controls: list[socket.socket] = []
        self._idle: queue.SimpleQueue[socket.socket] = queue.SimpleQueue()
        self._start_server(jobs)

    def _start_server(self, jobs: int) -> None:
        pairs = [socket.socketpair() for _ in range(jobs)]
        theirs = [far.fileno() for _, far in pairs]
        self._servers.append(
            self._lesson.start(
                "fork_server",
                self._lesson.public.parent,
                {"controls": theirs},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=theirs,
            )
        )
        for near, far in pairs:
            far.close()
            self._controls.append(near)
            self._idle.put(near)

    @contextmanager
    def session(self, folder: Path, trusted: bool) -> Iterator[Session]:
        control = self._idle.get()
        near, far = socket.socketpair()
        session = None
        try:
            with far:
                socket.send_fds(control, [b"."], [far.fileno()])
            channel = _Socket(near)
            channel.send(pack((str(folder), trusted)))
            session = Session(channel, self._lesson.limits)
            yield session
        finally:
            near.close()
            if _cleared_up(control):
                self._idle.put(control)
            else:
                # Where signals are not confined, student code can kill its parent.
                if session:
                    _signal(session.hello.pid, signal.SIGKILL)
                self._start_server(1)

    def close(self) -> None:
        for control in self._controls:
            control.close()
        for server in self._servers:
            # Its keepers end by themselves, now that their sockets are closed.
            with suppress(subprocess.TimeoutExpired):
                server.wait(0.5)
            server.kill()
            server.wait()


def _cleared_up(control: socket.socket) -> bool:
    try:
        control.settimeout(60)
        control.send(b".")
        return bool(control.recv(1))
    except OSError:
        return False


def _signal(pid: int, number: int) -> None:
    with suppress(OSError):
        os.killpg(pid, number)


class _Socket:
    def __init__(self, end: socket.socket) -> None:
        self._end = end
        end.settimeout(POLL_SECONDS)

    def send(self, data: bytes) -> None:
        deadline = time.monotonic() + SENDING_SECONDS
        while data:
            try:
                data = data[self._end.send(data) :]
            except TimeoutError:
                if time.monotonic() > deadline:
                    raise

    def receive(self) -> bytes | None:
        try:
            return self._end.recv(1 << 16)
        except TimeoutError:
            return None

    def interrupt(self, pid: int) -> None:
        _signal(pid, signal.SIGINT)
