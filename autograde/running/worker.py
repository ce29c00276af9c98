"""The warm process that is forked for each submission.

It is started afresh, not forked from the grader, and it forks before any work is read, so it never holds
a solution or anyone's notebook.
"""

import gc
import json
import os
import random
import resource
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from autograde.running import confinement, proctor
from autograde.running.limits import Limits, kill_descendants
from autograde.shell import Shell, start_shell


def main(settings: dict[str, Any]) -> None:
    shell = start_shell()
    sys.path.insert(0, settings["public"])
    proctor.prepare(settings["modules"])
    sys.path[0] = ""
    shell.warm_up(settings["sources"])
    readable = confinement.readable_paths([Path(path) for path in settings["private"]])
    # Objects that the collector never visits stay shared with each fork.
    gc.collect()
    gc.freeze()
    for control in settings["controls"]:
        if os.fork() == 0:
            for other in set(settings["controls"]) - {control}:
                os.close(other)
            _keep(socket.socket(fileno=control), shell, Limits(**settings["limits"]), readable)
    for control in settings["controls"]:
        os.close(control)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def _keep(control: socket.socket, shell: Shell, limits: Limits, readable: list[Path]) -> NoReturn:
    """Fork one child at a time, and clear up after it. If the grader dies, `control` closes and this ends."""
    adopts = confinement.adopt_orphans()
    with suppress(OSError):
        while channels := socket.recv_fds(control, 1, 1)[1]:
            child = os.fork()
            if child == 0:
                try:
                    control.close()
                    _serve(socket.socket(fileno=channels[0]), shell, limits, readable, adopts)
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


def _serve(channel: socket.socket, shell: Shell, limits: Limits, readable: list[Path], adopts: bool) -> None:
    os.setsid()
    confinement.adopt_orphans()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    requests = channel.makefile("rb")
    folder = Path(json.loads(requests.readline()))
    os.chdir(folder)
    os.environ.update(limits.environment(folder))
    tempfile.tempdir = str(folder)
    random.seed()
    _set_limits(limits)
    protections = confinement.confine(folder, readable) + ["strays"] * adopts + ["file size"]
    proctor.admit(shell.user_ns)
    me = os.getpid()
    channel.sendall(json.dumps([me, protections]).encode() + b"\n")
    for request in requests:
        outputs = shell.run(json.loads(request))
        if os.getpid() != me:  # The cell called os.fork().
            return
        channel.sendall(json.dumps(outputs, default=repr).encode() + b"\n")


def _set_limits(limits: Limits) -> None:
    # Memory in use is watched from outside. This stops one huge allocation, and leaves room for thread stacks.
    sizes = {resource.RLIMIT_DATA: 2 * limits.memory_mb, resource.RLIMIT_FSIZE: limits.file_mb, resource.RLIMIT_CORE: 0}
    for kind, megabytes in sizes.items():
        with suppress(ValueError, OSError):  # A tighter limit is already in force, or macOS has none.
            resource.setrlimit(kind, (int(megabytes * 2**20),) * 2)
