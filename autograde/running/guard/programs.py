"""Guarded code may start this Python, under the same guard, and signal what it started. Nothing else."""

import _multiprocessing
import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from .files import Files
from .refusal import Permit, Rules, add_event, refuse, refusing

HERE, PYTHON = str(Path(__file__).parent), sys.executable
# `sitecustomize` reads it in the child.
ORDERS = "COURSE_GUARD"
# Python's other variables could run code before the guard does.
HARMLESS = {"PYTHONUTF8", "PYTHONIOENCODING", "PYTHONUNBUFFERED", "PYTHONHASHSEED", "PYTHONDONTWRITEBYTECODE"}
STARTS = ["subprocess.Popen", "os.posix_spawn", "_posixsubprocess.fork_exec", "_winapi.CreateProcess"]
# Jupyter and mcp bring these along, and they reach the system directly.
PAST_THE_HOOKS = re.compile(r"(psutil|zmq|cffi|winpty|pythoncom|win32\w+)\b")


class Programs:
    def __init__(self, files: Files) -> None:
        self._files, self._starting = files, Permit()
        self._children: set[int] = set()

    def watch(self) -> Rules:
        self._watch_popen()
        vars(_multiprocessing).update(SemLock=_NoSemaphore)
        if sys.platform != "win32":
            import _posixsubprocess

            add_event(_posixsubprocess, "fork_exec")
            self._watch_forks()
        return {
            **self._starting.needed_for(*STARTS),
            **refusing("os.system", "os.exec", "os.spawn", "os.startfile", "pty.spawn", "webbrowser.open"),
            **dict.fromkeys(["os.kill", "os.killpg", "_winapi.OpenProcess"], self._signal),
            "resource.prlimit": lambda pid, *rest: self._signal(pid or os.getpid()),
            **dict.fromkeys(["ctypes.dlopen", "ctypes.dlsym"], lambda *arguments: self._reach_for_c("ctypes")),
            "import": lambda name, *rest: self._reach_for_c(name) if PAST_THE_HOOKS.match(name) else None,
        }

    def _watch_popen(self) -> None:
        """A hook can only refuse, and the child's environment has to be changed."""
        original = vars(subprocess.Popen)["_execute_child"]

        def execute_child(process: subprocess.Popen[Any], args: Any, executable: Any, *rest: Any) -> None:
            preexec_fn, close_fds, pass_fds, cwd, env, startupinfo, creationflags, shell, *others = rest
            words = [os.fsdecode(word) for word in ([args] if isinstance(args, str | bytes | os.PathLike) else args)]
            if shell or not _is_this_python(os.fsdecode(executable or words[0])) or _would_skip_the_guard(words[1:]):
                refuse(" ".join(words))
            env = self._environment(os.environ if env is None else env)
            settings = preexec_fn, close_fds, pass_fds, cwd, env, startupinfo, creationflags, shell, *others
            with self._starting.held():
                original(process, [PYTHON, *words[1:]], None, *settings)
            self._children.add(process.pid)

        subprocess.Popen._execute_child = execute_child  # type: ignore[attr-defined]

    def _watch_forks(self) -> None:
        """A fork keeps the hook."""
        original = vars(os)["fork"]

        def fork() -> int:
            if child := original():
                self._children.add(child)
            return child

        vars(os).update(fork=fork)

    def _environment(self, wanted: Mapping[Any, Any]) -> dict[str, str]:
        variables = {os.fsdecode(name): os.fsdecode(value) for name, value in wanted.items()}
        path = [entry for entry in variables.get("PYTHONPATH", "").split(os.pathsep) if entry]
        orders = json.dumps([self._files.folder, self._files.readable, path])
        kept = {name: value for name, value in variables.items() if name in HARMLESS or "PYTHON" not in name.upper()}
        return kept | {"PYTHONPATH": HERE, "PYTHONNOUSERSITE": "1", ORDERS: orders}

    def _signal(self, pid: int, *rest: object) -> None:
        if pid != os.getpid() and pid not in self._children:
            refuse(f"process {pid}")

    def _reach_for_c(self, what: str) -> None:
        """No hook sees what compiled code does. Libraries need it, and the student's own code does not."""
        frame: FrameType | None = sys._getframe()
        while frame and str(frame.f_globals.get("__name__")).startswith((str(__package__), "ctypes")):
            frame = frame.f_back
        caller = frame.f_code.co_filename if frame else ""
        if not (caller.startswith("<frozen ") or self._files.is_library(caller)):
            refuse(what)


class _NoSemaphore(_multiprocessing.SemLock):
    """A process pool needs one. So it fails alike on every system, as under Landlock, whether it forks or spawns."""

    def __new__(cls, *arguments: object) -> NoReturn:
        refuse("process pool")


def _is_this_python(program: str) -> bool:
    is_its_name = re.fullmatch(r"python3?(\.exe)?", program, re.IGNORECASE)
    return bool(is_its_name) or Path(program) == Path(PYTHON)


def _would_skip_the_guard(arguments: list[str]) -> bool:
    """-E, -I and -S leave out PYTHONPATH or `sitecustomize`. So would a folder that PYTHONPATH cannot name."""
    if os.pathsep in HERE:
        return True
    words = iter(arguments)
    for word in words:
        if word in ("-", "--") or not word.startswith("-"):
            break
        if word == "--check-hash-based-pycs":
            next(words, None)
        flags, taking_a_value, value = [*re.split(r"([cmWX]|^--)", word, maxsplit=1), "", ""][:3]
        if set(flags) & set("EIS"):
            return True
        if taking_a_value in ("c", "m"):
            break
        if taking_a_value and not value:
            next(words, None)
    return False
