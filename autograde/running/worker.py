"""The student's process, under either engine: it gets ready before any time limit, and then serves steps."""

import dataclasses
import importlib
import json
import os
import random
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import agentlib
from autograde.running.confinement import readable_paths
from autograde.running.lacks import lack_behind
from autograde.running.limits import Limits
from autograde.running.messages import Hello, Response, Step
from autograde.running.proctor import Proctor

A_CHECK = """(lambda checking: checking.check("", "")(
    lambda: checking.Trial().expect("[1]", [2], checking.mistakes.WRONG_SHAPE)
)())(__import__("agentlib").checking)"""
QUESTIONS = [
    f"""checks.question(list, {{"a": 1}}, '["{kind}", "", [], [["b = 1", "a", "{value}", false]]]', "[[]]")"""
    for kind in ("writing", "prediction")
    for value in ("1", "None")
]


class Worker:
    def __init__(self, public: str, modules: list[str], limits: dict[str, Any], private: list[str]) -> None:
        self.limits, self.problem = Limits(**limits), ""
        self._unraised: list[OSError] = []
        sys.path.insert(0, public)
        try:
            _import_the_lesson(Path(public), modules)
        except Exception as error:
            self.problem = f"{type(error).__name__}: {error}"[:300]
        sys.path[0] = ""
        # checks.py finds its data through `__file__`, which is in the public folder.
        self.readable = [*readable_paths([Path(path) for path in private]), Path(public)]
        self.proctor = Proctor()

    def warm_up(self) -> None:
        """What Python loads or tunes on first use is then shared by every fork. It leaves no name behind."""
        for _ in range(10):
            for source in ("print([{}])", "1 / 0", "def"):
                _as_line(self.proctor.run(Step(f"pass\n{source}")))
            _as_line(self.proctor.run(Step(A_CHECK, "test")))
            for source in QUESTIONS if "autograde.questions" in sys.modules else ():
                _as_line(self.proctor.run(Step(source, "test")))
            if "anthropic" in sys.modules:
                _use_the_sdk_once()

    def move_into(self, folder: Path) -> list[str]:
        """Returns the protections that took hold."""
        os.chdir(folder)
        os.environ.update(self.limits.environment(folder))
        tempfile.tempdir = str(folder)
        random.seed()
        if sys.platform == "win32":
            return []
        import resource

        # Memory in use is watched from outside. This stops one huge allocation, and leaves room for thread stacks.
        sizes = {
            resource.RLIMIT_DATA: 2 * self.limits.memory_mb + 256,
            resource.RLIMIT_FSIZE: self.limits.file_mb,
            resource.RLIMIT_CORE: 0,
        }
        for kind, megabytes in sizes.items():
            with suppress(ValueError, OSError):  # A tighter limit is already in force, or macOS has none.
                resource.setrlimit(kind, (int(megabytes * 2**20),) * 2)
        return ["file size"]

    def guard(self, folder: Path) -> list[str]:
        """Where the system cannot confine this process, Python does. Returns the protections that took hold."""
        from autograde.running import guard

        self._unraised = guard.refusal.unraised
        guard.install(folder, self.readable)
        return [*guard.PROTECTIONS, "by Python"]

    def serve(self, requests: Iterable[Any], send: Callable[[bytes], object], protections: list[str]) -> None:
        me = os.getpid()
        send(_as_line(Hello(me, protections, self.problem)))
        for request in requests:
            reply = self.proctor.run(Step(*request))
            if os.getpid() != me:  # The cell called os.fork().
                return
            if self._unraised:
                reply.lack = reply.lack or lack_behind(self._unraised[0])
                self._unraised.clear()
            send(_as_line(reply))


def _as_line(message: Hello | Response) -> bytes:
    def plain(value: Any) -> Any:
        return vars(value) if dataclasses.is_dataclass(value) else str(value)

    # A lone surrogate could not be written to a file.
    return json.dumps(message, default=plain, ensure_ascii=False).encode("utf-8", "replace") + b"\n"


def _import_the_lesson(public: Path, modules: list[str]) -> None:
    if (public / "checks.py").is_file():
        importlib.import_module("checks")
    for module in modules:
        with suppress(ImportError):
            importlib.import_module(module)
    if "anthropic" in sys.modules:
        _use_the_sdk_once()


def _use_the_sdk_once() -> None:
    """It builds its parsers on first use."""
    shop = agentlib.shop
    client = agentlib.client(lambda request: agentlib.reply("a", agentlib.call("b", c="d"), thinking=True))
    for language in ("ko", "en"):
        agentlib.languages.set_language(language)
        request: Any = {
            "model": agentlib.MODEL,
            "messages": [{"role": "user", "content": shop.search_docs(agentlib.sample.fee_query)}],
        }
        request["tools"] = shop.schemas("search_docs", "calculate", "get_order", "refund_order")
        client.messages.count_tokens(**request)
        for question in (agentlib.sample.question, agentlib.sample.which_order):
            asking: Any = request | {"messages": [{"role": "user", "content": question}]}
            agentlib.client().messages.create(max_tokens=99, **asking)
        with client.messages.stream(max_tokens=99, **request) as stream:
            streamed = stream.get_final_message()
        response = client.messages.create(max_tokens=99, **request)
        for part in (streamed, response, *streamed.content, *response.content):
            part.model_dump()
        request["messages"].append(response.to_param())
        with suppress(sys.modules["anthropic"].BadRequestError):
            client.messages.create(max_tokens=99, **request)
