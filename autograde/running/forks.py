"""The fast engine: each submission runs in a fork of one warm worker."""

import json
import os
import queue
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from autograde.running.limits import POLL_SECONDS, Limits, Stopped, Watch

MOST_REPLY_BYTES = 8_000_000
START_WORKER = (
    "import json, sys; settings = json.load(sys.stdin); sys.path.append(settings['packages']); "
    "from autograde.running.worker import main; sys.path.pop(); main(settings)"
)


class Forks:
    name = "forks"

    def __init__(
        self, public: Path, modules: list[str], sources: list[str], limits: Limits, jobs: int, private: list[Path]
    ) -> None:
        self._public, self._limits = public, limits
        self._settings = {
            "packages": str(Path(__file__).parents[2]),
            "public": str(public),
            "modules": modules,
            "sources": sources,
            "limits": asdict(limits),
            "private": [str(path.resolve()) for path in private],
        }
        self._workers: list[subprocess.Popen[bytes]] = []
        self._controls: list[socket.socket] = []
        self._idle: queue.SimpleQueue[socket.socket] = queue.SimpleQueue()
        self.protections: list[str] = []
        self._start_worker(jobs)

    def _start_worker(self, jobs: int) -> None:
        pairs = [socket.socketpair() for _ in range(jobs)]
        theirs = [far.fileno() for _, far in pairs]
        worker = subprocess.Popen(
            [sys.executable, "-P", "-c", START_WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            cwd=self._public,
            env=self._limits.environment(self._public.parent),
            pass_fds=theirs,
            start_new_session=True,
        )
        assert worker.stdin
        with worker.stdin:
            worker.stdin.write(json.dumps({**self._settings, "controls": theirs}).encode())
        self._workers.append(worker)
        for near, far in pairs:
            far.close()
            self._controls.append(near)
            self._idle.put(near)

    @contextmanager
    def session(self, folder: Path) -> Iterator["ForkSession"]:
        control = self._idle.get()
        near, far = socket.socketpair()
        session = ForkSession(near, self._limits)
        try:
            with far:
                socket.send_fds(control, [b"."], [far.fileno()])
            session.pid, self.protections = session.exchange(str(folder), None)
            yield session
        finally:
            near.close()
            if _cleared_up(control):
                self._idle.put(control)
            else:
                # Where signals are not confined, student code can kill its parent.
                session.signal(signal.SIGKILL)
                self._start_worker(1)

    def close(self) -> None:
        for control in self._controls:
            control.close()
        for worker in self._workers:
            # Its keepers end by themselves, now that their sockets are closed.
            with suppress(subprocess.TimeoutExpired):
                worker.wait(0.5)
            worker.kill()
            worker.wait()


def _cleared_up(control: socket.socket) -> bool:
    try:
        control.settimeout(60)
        control.send(b".")
        return bool(control.recv(1))
    except OSError:
        return False


class ForkSession:
    def __init__(self, channel: socket.socket, limits: Limits) -> None:
        self._channel, self._limits = channel, limits
        self.pid = 0

    def run(self, source: str) -> tuple[Any, bool]:
        """The cell's outputs, and whether it had to be interrupted."""
        watch = Watch(self.pid, self._limits)
        try:
            return self.exchange(source, watch), watch.interrupted
        except (OSError, ValueError, RecursionError):
            raise Stopped("time" if watch.interrupted else "died") from None

    def exchange(self, message: str, watch: Watch | None) -> Any:
        self._channel.settimeout(30)
        self._channel.sendall(json.dumps(message).encode() + b"\n")
        self._channel.settimeout(POLL_SECONDS)
        reply = bytearray()
        while not reply.endswith(b"\n"):
            with suppress(TimeoutError):
                chunk = self._channel.recv(1 << 16)
                if not chunk or len(reply) > MOST_REPLY_BYTES:
                    raise ConnectionError("the worker has ended")
                reply += chunk
            if watch and not reply.endswith(b"\n") and watch.overdue():
                self.signal(signal.SIGINT)
        return json.loads(reply)

    def signal(self, number: int) -> None:
        if self.pid:
            with suppress(OSError):
                os.killpg(self.pid, number)
