"""The engine for systems with no fork: a real kernel for each submission."""

import queue
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_core.utils import ensure_event_loop

from autograde.running.limits import POLL_SECONDS, Limits, Stopped, Watch, kill_descendants

MOST_CHARACTERS = 1_000_000


class Kernels:
    name = "kernels"
    protections: list[str] = []

    def __init__(self, modules: list[str], limits: Limits) -> None:
        self._limits = limits
        self._preparation = (
            f"__import__('sys').path.append({str(Path(__file__).parents[2])!r})\n"
            f"__import__('autograde.running.proctor').running.proctor.prepare({modules!r})\n"
            "__import__('autograde').running.proctor.admit(globals())"
        )

    @contextmanager
    def session(self, folder: Path) -> Iterator["KernelSession"]:
        ensure_event_loop()
        # With no folders to search, the only kernel is this Python's, whatever else is called python3.
        manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        if sys.platform != "win32":
            # Kernels that start together can pick the same free port.
            manager.transport, manager.ip = "ipc", str(folder / ".kernel")
        manager.start_kernel(
            cwd=str(folder),
            env=self._limits.environment(folder),
            extra_arguments=["--HistoryManager.enabled=False", "--InteractiveShell.xmode=Plain"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        session = KernelSession(manager, self._limits)
        try:
            session.client.start_channels()
            session.client.wait_for_ready(timeout=300)
            reply = session.client.execute_interactive(self._preparation, silent=True, output_hook=lambda _: None)
            if reply["content"]["status"] != "ok":
                raise ConnectionError(reply["content"].get("evalue"))
            yield session
        finally:
            kill_descendants(session.pid)
            session.client.stop_channels()
            manager.shutdown_kernel(now=True)

    def close(self) -> None:
        """Each session ends its own kernel."""


class KernelSession:
    def __init__(self, manager: Any, limits: Limits) -> None:
        self._manager, self._limits = manager, limits
        self.client = manager.client()
        self.pid = manager.provisioner.pid

    def run(self, source: str) -> tuple[Any, bool]:
        """The cell's outputs, and whether it had to be interrupted."""
        watch = Watch(self.pid, self._limits)
        request = self.client.execute(source, allow_stdin=False, stop_on_error=False)
        outputs: list[Any] = []
        room = MOST_CHARACTERS
        while True:
            with suppress(queue.Empty):
                message = self.client.get_iopub_msg(timeout=POLL_SECONDS)
                kind, content = message["msg_type"], message["content"]
                if message["parent_header"].get("msg_id") != request:
                    kind = "another cell's"
                if kind == "status" and content["execution_state"] == "idle":
                    return outputs, watch.interrupted
                room -= len(str(content))
                if kind in ("error", "execute_result") or (kind in ("stream", "display_data") and room > 0):
                    outputs.append({**content, "output_type": kind})
            if not self._manager.is_alive():
                raise Stopped("died")
            if watch.overdue():
                self._manager.interrupt_kernel()
