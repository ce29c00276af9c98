"""What the two engines have in common: a way to start a student's process, and the talk with it."""

import json
import subprocess
import sys
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

import psutil

from agentlib.languages import say
from autograde import CourseError, typed_json
from autograde.running.limits import Limits
from autograde.running.messages import Hello, Response, Step, Stop, pack
from autograde.running.watch import Stopped, Watch

MOST_REPLY_BYTES = 2_000_000
Message = TypeVar("Message", Hello, Response)


class Channel(Protocol):
    def send(self, data: bytes) -> None: ...

    def receive(self) -> bytes | None:
        """None after POLL_SECONDS of silence, and b"" once the process has ended."""

    def interrupt(self, pid: int) -> None: ...


class Engine(Protocol):
    name: str

    def session(self, folder: Path, trusted: bool) -> AbstractContextManager["Session"]: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Launcher:
    """All that a worker learns in advance. It holds no answer and no hidden test."""

    public: Path
    modules: list[str]
    limits: Limits
    private: list[str]

    def start(self, module: str, home: Path, settings: dict[str, Any], **options: Any) -> subprocess.Popen[bytes]:
        """A new Python that calls `main` in autograde.running.<module>."""
        packages = str(Path(__file__).parents[2])
        settings = {"public": str(self.public), "modules": self.modules, "limits": asdict(self.limits), **settings}
        settings["private"] = self.private
        program = (
            f"import json, sys; sys.path.append({packages!a}); from autograde.running.{module} import main; "
            "sys.path.pop(); main(**json.loads(sys.argv.pop()))"
        )
        command = [sys.executable, "-P", "-c", program, json.dumps(settings)]
        environment = self.limits.environment(home)
        return subprocess.Popen(command, cwd=home, env=environment, start_new_session=True, **options)


class Session:
    """One student's process, from its greeting on."""

    def __init__(self, channel: Channel, limits: Limits) -> None:
        self._channel, self._limits = channel, limits
        self.hello = self._read(Hello, None)
        if self.hello.problem:
            raise CourseError(
                say(
                    f"레슨의 checks.py를 불러올 수 없습니다({self.hello.problem}). 그 파일을 고치세요.",
                    f"The lesson's checks.py cannot be imported ({self.hello.problem}). Correct it.",
                )
            )
        megabytes = psutil.Process(self.hello.pid).memory_info().rss / 2**20
        if megabytes > limits.memory_mb:
            raise CourseError(
                say(
                    f"memory_mb 제한이 {limits.memory_mb}인데, 이 레슨은 답을 실행하기 전에 이미 {megabytes:.0f}MB를 씁니다. 제한을 높이세요.",
                    f"The limit memory_mb is {limits.memory_mb}, but Python needs {megabytes:.0f} MB for this lesson before any answer runs. Raise it.",
                )
            )

    def run(self, step: Step) -> tuple[Response, Stop | None]:
        """The reply, and why the cell had to be interrupted, if it did."""
        watch = Watch(self.hello.pid, self._limits)
        try:
            self._channel.send(pack(tuple(step)))
            return self._read(Response, watch), watch.interrupted
        except (OSError, ValueError):
            raise Stopped(watch.interrupted or "died") from None

    def _read(self, kind: type[Message], watch: Watch | None) -> Message:
        line = bytearray()
        while not line.endswith(b"\n"):
            chunk = self._channel.receive()
            if chunk == b"" or len(line) > MOST_REPLY_BYTES:
                raise ConnectionError("the process ended")
            line += chunk or b""
            if watch and not line.endswith(b"\n") and watch.overdue():
                self._channel.interrupt(self.hello.pid)
        # Student code could have written it.
        return typed_json.read(kind, line)
