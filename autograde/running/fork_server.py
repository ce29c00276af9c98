"""The warm process that is forked for each submission.

It is started afresh, not forked from the grader, and it forks before any work is read, so it never holds
a solution or anyone's notebook.
"""

import gc
import os
import signal
import socket
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from agentlib.machinery import watchdog
from autograde.running import confinement
from autograde.running.messages import unpack
from autograde.running.watch import kill_descendants
from autograde.running.worker import Worker


def main(controls: list[int], **settings: Any) -> None:
    gc.disable()
    worker = Worker(**settings)
    worker.warm_up()
    worker.proctor.interpreter.rest()
    watchdog.rest()
    confinement.system_call_filter()
    rules = confinement.rules_for(worker.readable)
    # Objects that the collector never visits stay shared with each fork.
    gc.collect()
    gc.freeze()
    gc.enable()
    for control in controls:
        if os.fork() == 0:
            for other in set(controls) - {control}:
                os.close(other)
            _keep(socket.socket(fileno=control), worker, rules)
    for control in controls:
        os.close(control)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def _keep(control: socket.socket, worker: Worker, rules: list[confinement.Rule]) -> NoReturn:
    """Fork one child at a time, and clear up after it. If the grader dies, `control` closes and this ends."""
    adopts = confinement.adopt_orphans()
    with suppress(OSError):
        while channels := socket.recv_fds(control, 1, 1)[1]:
            child = os.fork()
            if child == 0:
                try:
                    control.close()
                    _serve(socket.socket(fileno=channels[0]), worker, rules, adopts)
                finally:
                    os._exit(0)
            os.close(channels[0])
            try:
                control.recv(1)
            finally:
                _clear_up(child)
            control.send(b".")
    os._exit(0)


def _clear_up(child: int) -> None:
    for kill in (os.killpg, os.kill):
        with suppress(OSError):
            kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                kill_descendants(os.getpid())


def _serve(channel: socket.socket, worker: Worker, rules: list[confinement.Rule], adopts: bool) -> None:
    os.setsid()
    confinement.adopt_orphans()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    stream = channel.makefile("rb")

    def requests() -> Iterator[Any]:
        while True:
            yield unpack(stream)

    name, trusted = next(requests())
    folder = Path(name)
    protections = worker.move_into(folder)
    if not trusted:
        protections += confinement.confine(folder, rules)
        if not {"reading", "writing", "network"} <= set(protections):
            protections += worker.guard(folder)
    worker.serve(requests(), channel.sendall, [*protections, "strays"] if adopts else protections)
