"""Stand-ins for what the browser lacks: two compiled packages, threads, and a disk that SQLite can trust."""

import concurrent.futures
import hashlib
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn, Self

from agentlib.settings import BROWSER_DRIVE


def install() -> None:
    _provide("rpds", HashTrieMap=FrozenMap, HashTrieSet=FrozenSet, List=FrozenList)
    _provide("cryptography.exceptions", InvalidTag=ValueError)
    _provide("cryptography.hazmat.primitives.ciphers.aead", AESGCM=NoCipher)
    _provide("cryptography.hazmat.primitives.hashes", SHA256=NoCipher)
    _provide("cryptography.hazmat.primitives.kdf.hkdf", HKDF=NoCipher)
    sys.modules["anyio.to_thread"] = _module("anyio.to_thread", run_sync=_run_here)
    vars(concurrent.futures).update(ThreadPoolExecutor=InTurn)
    thread: Any = threading.Thread
    thread.start, thread.join = lambda self: self.run(), lambda self, timeout=None: None
    vars(sqlite3).update(connect=_connect)


def _module(name: str, **names: Any) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(names, __path__=[])
    return module


def _provide(name: str, **names: Any) -> None:
    sys.modules.setdefault(name, _module(name, **names))
    if parent := name.rpartition(".")[0]:
        _provide(parent)


class FrozenMap(dict):
    """These three have the methods that jsonschema and referencing call. Each gives a changed copy."""

    @classmethod
    def convert(cls, value: Any) -> Self:
        return cls(value)

    def insert(self, key: Any, value: Any) -> "FrozenMap":
        return FrozenMap(self | {key: value})

    def update(self, other: Any) -> "FrozenMap":  # type: ignore[override]
        return FrozenMap(self | dict(other))

    def remove(self, key: Any) -> "FrozenMap":
        rest = FrozenMap(self)
        rest.pop(key)
        return rest

    def __hash__(self) -> int:  # type: ignore[override]
        return len(self)


class FrozenSet(frozenset):
    def insert(self, item: Any) -> "FrozenSet":
        return self.update([item])

    def discard(self, item: Any) -> "FrozenSet":
        return FrozenSet(self.difference([item]))

    def update(self, items: Iterable[Any]) -> "FrozenSet":
        return FrozenSet([*self, *items])


class FrozenList(tuple):
    def push_front(self, item: Any) -> "FrozenList":
        return FrozenList([item, *self])


class NoCipher:
    """An MCP server makes a cipher as it starts. No lesson uses it, and it never pretends to encrypt."""

    def __init__(self, *args: Any, **options: Any) -> None:
        pass

    def derive(self, secret: bytes) -> bytes:
        return hashlib.sha256(secret).digest()

    def encrypt(self, *args: Any) -> NoReturn:
        raise RuntimeError("The course's site cannot encrypt. Install the course for that.")

    decrypt = encrypt


class InTurn(concurrent.futures.Executor):
    """Each job is done as it is handed over."""

    def __init__(self, max_workers: int | None = None, *args: Any, **options: Any) -> None:
        if max_workers is not None and max_workers <= 0:
            raise ValueError("max_workers must be greater than 0")
        self._max_workers = max_workers

    def submit(self, job: Callable[..., Any], /, *args: Any, **options: Any) -> concurrent.futures.Future:
        done = concurrent.futures.Future[Any]()
        try:
            done.set_result(job(*args, **options))
        except Exception as error:
            done.set_exception(error)
        return done


async def _run_here(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    return function(*args)


def _connect(database: Any, *args: Any, _open: Any = sqlite3.connect, **options: Any) -> sqlite3.Connection:
    """The drive gives an open file's old size. SQLite asks for it only once if it has the file to itself."""
    connection = _open(database, *args, **options)
    if Path(database).absolute().is_relative_to(BROWSER_DRIVE):
        connection.execute("PRAGMA locking_mode=EXCLUSIVE").close()
    return connection
