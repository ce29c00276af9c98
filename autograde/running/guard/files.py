"""Which files guarded code may read, and which it may change."""

# Paths are judged as the text that the system will get, which pathlib would rewrite.
# ruff: noqa: PTH100, PTH110, PTH112, PTH113, PTH118, PTH120

import dbm
import errno
import functools
import mimetypes
import os
import re
import sqlite3
import sys
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from .refusal import Rules, add_event, refuse, refusing, unraised

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND | getattr(os, "O_TEMPORARY", 0)
# asyncio talks to a child through these on Windows.
OWN_PIPE = re.compile(r"\\\\\.\\pipe\\python-pipe-[\w-]+")
CHANGE_A_FILE = ["os.truncate", "os.chmod", "os.chown", "os.chflags", "os.utime", "os.setxattr", "os.removexattr"]
CHANGE_A_NAME = ["os.mkdir", "os.rmdir", "os.remove", "os.mkfifo", "os.mknod", "dbm.open"]
# On Windows these take a refusal of `open` for a name that is in use, and try two billion others.
CHANGE_A_NAME += ["tempfile.mkstemp", "tempfile.mkdtemp"]
CHANGE_THE_REGISTRY = ["ConnectRegistry", "CreateKey", "DeleteKey", "DeleteValue", "LoadKey", "SaveKey", "SetValue"]


class Files:
    def __init__(self, folder: str, readable: list[str]) -> None:
        self.folder, self.readable = folder, readable
        self._own = (_as_prefix(os.path.realpath(folder)),)
        self._libraries = tuple(_as_prefix(os.path.realpath(path)) for path in readable)

    def watch(self) -> Rules:
        add_event(os, "mkfifo")
        add_event(os, "mknod")
        add_event(dbm, "open")
        if sys.platform == "win32":
            import _winapi

            add_event(_winapi, "CopyFile2")
        self._watch_attached_databases()
        # It fails on a table that is there and cannot be read, such as Apache's on macOS. It has one built in.
        mimetypes.knownfiles.clear()
        return {
            "open": self._open,
            "os.listdir": self._read,
            "os.scandir": self._read,
            **dict.fromkeys(CHANGE_A_FILE, self._change),
            **dict.fromkeys(CHANGE_A_NAME, self._change_name),
            "os.rename": _from_and_to(self._change_name, self._change_name),
            "os.link": _from_and_to(self._change, self._change_name),
            # A link may point anywhere: it is followed when it is used.
            "os.symlink": lambda target, link, *rest: self._change_name(link),
            "_winapi.CreateJunction": lambda target, link: self._change_name(link),
            "_winapi.CopyFile2": _from_and_to(self._read, self._change),
            "_winapi.CreateFile": lambda path, *rest: None if OWN_PIPE.fullmatch(path) else self._change(path),
            "sqlite3.connect": self._connect,
            **refusing("sqlite3.load_extension", *(f"winreg.{name}" for name in CHANGE_THE_REGISTRY)),
        }

    def is_library(self, filename: str) -> bool:
        return os.path.isfile(filename) and _as_prefix(os.path.realpath(filename)).startswith(self._libraries)

    def _open(self, path: Any, mode: str | None, flags: int) -> None:
        # The event leaves `dir_fd` out, so no other folder may be had as a descriptor.
        is_folder = mode is None and os.path.isdir(path)
        if flags & WRITING or set(mode or "") & set("wax+") or is_folder:
            self._change(path)
        else:
            self._read(path)

    def _read(self, path: Any) -> None:
        # Most reads are imports, and following links is slow on Windows. Guarded code can put none in a library.
        if isinstance(path, str) and os.pardir not in path and _as_prefix(path).startswith(self._libraries):
            return
        self._require(path, self._own + self._libraries, must_exist=True)

    def _change(self, path: Any, *rest: object) -> None:
        self._require(path, self._own)

    def _change_name(self, path: Any, *rest: object) -> None:
        """What is made, moved or removed is the link, if it is one, and not what it points to."""
        parent, name = os.path.split(os.fsdecode(path))
        self._require(path if name in ("", os.curdir, os.pardir) else parent, self._own, shown=path)

    def _require(self, path: Any, allowed: tuple[str, ...], must_exist: bool = False, shown: Any = None) -> None:
        if isinstance(path, int):  # It was vetted when it was opened.
            return
        name, shown = os.fsdecode(path or os.curdir), os.fspath(shown or path or os.curdir)
        if name.lower() == os.devnull:
            return
        # Even to look at \\host\share is to open a connection.
        written = _as_prefix(os.path.abspath(name).removeprefix("\\\\?\\"))
        if written.startswith(("\\\\", "unc\\")) and not written.startswith(allowed):
            refuse(shown)
        real = os.path.realpath(name).removeprefix("\\\\?\\")
        if _as_prefix(real).startswith(allowed):
            return
        # A path on the student's own computer is missing, and not forbidden.
        if not os.path.exists(real if must_exist else os.path.dirname(real)):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), shown)
        refuse(shown)

    def _vet_database(self, database: Any) -> None:
        name = os.fsdecode(database)
        if name.startswith("file:"):
            name = unquote(urlsplit(name).path)
            if sys.platform == "win32" and name[2:3] == ":":
                name = name[1:]
        if name not in ("", ":memory:"):
            self._change(name)

    def _connect(self, database: Any) -> None:
        try:
            self._vet_database(database)
        except OSError as reason:
            # As SQLite itself fails under Landlock.
            error = sqlite3.OperationalError("unable to open database file")
            error.sqlite_errorcode, error.sqlite_errorname = sqlite3.SQLITE_CANTOPEN, "SQLITE_CANTOPEN"
            raise error from reason

    def _watch_attached_databases(self) -> None:
        """ATTACH and VACUUM INTO open a file without Python."""
        original = sqlite3.connect

        def authorize(action: int, name: str | None, *rest: object) -> int:
            try:
                if action == sqlite3.SQLITE_ATTACH:
                    # SQLite does not give a name that is computed or bound.
                    self._vet_database(refuse("ATTACH") if name is None else name)
            except OSError as error:
                unraised.append(error)
                return sqlite3.SQLITE_DENY
            return sqlite3.SQLITE_OK

        @functools.wraps(original)
        def connect(*arguments: Any, **options: Any) -> sqlite3.Connection:
            connection = original(*arguments, **options)
            connection.set_authorizer(authorize)
            return connection

        for module in (sqlite3, sqlite3.dbapi2):
            vars(module).update(connect=connect)


def _from_and_to(source_rule: Callable[[Any], None], target_rule: Callable[[Any], None]) -> Callable[..., None]:
    def rule(source: Any, target: Any, *rest: object) -> None:
        source_rule(source)
        target_rule(target)

    return rule


def _as_prefix(path: str) -> str:
    return os.path.join(os.path.normcase(path), "")
