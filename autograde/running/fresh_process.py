"""A student's process under the `fresh` engine. Its standard streams are taken for the talk with the grader."""

import gc
import os
import queue
import signal
import sys
import threading
from pathlib import Path
from typing import Any, BinaryIO

from autograde.running.messages import unpack
from autograde.running.worker import Worker


def main(trusted: bool, **settings: Any) -> None:
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    # Importing makes many objects and little garbage.
    gc.disable()
    worker = Worker(**settings)
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[incoming, requests], daemon=True).start()

    def send(data: bytes) -> None:
        outgoing.write(data)
        outgoing.flush()

    try:
        protections = worker.move_into(Path.cwd())
        if not trusted:
            protections += worker.guard(Path.cwd())
        worker.serve(iter(requests.get, None), send, protections)
    finally:
        os._exit(0)


def _listen(incoming: BinaryIO, requests: queue.SimpleQueue[Any]) -> None:
    """An empty request interrupts the cell that is running. When the grader goes, so does this process."""
    try:
        while True:
            if request := unpack(incoming):
                requests.put(request)
            elif sys.platform == "win32":
                signal.raise_signal(signal.SIGINT)
            else:
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    finally:
        os._exit(0)
