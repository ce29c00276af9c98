"""Locks the calling process in, for good, with Linux's Landlock and seccomp.

Neither needs root, a namespace or anything installed. They are reached by system call because the
packages for them cover files only, or need a C library.
"""

import ctypes
import functools
import os
import platform
import site
import socket
import struct
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

LANDLOCK_CREATE, LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 2, 4, 8, 1 << 14
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
SET_NO_NEW_PRIVS, SET_SECCOMP, SET_CHILD_SUBREAPER = 38, 22, 36

SYSTEM = ["/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share"]
SYSTEM += ["/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/etc/os-release", "/etc/ssl/certs"]
SYSTEM += ["/etc/debian_version", "/dev/urandom", "/dev/zero"]
SYSTEM += ["/System/Library", "/var/db/timezone"]  # macOS

# Refused: socket, connect, the kernel's key store, shared memory and io_uring, which can open sockets too.
# Ignored: changes of mode, owner, times and attributes. Landlock does not cover them, and copying a file needs
# them to succeed.
NEWER_IGNORED = [452, 463, 466, 469]
SYSTEM_CALLS = {
    "x86_64": {
        "architecture": [0xC000003E],
        "refused": [41, 42, 248, 249, 250, 29, 30, 425],
        "ignored": [90, 91, 92, 93, 94, 132, 188, 189, 190, 197, 198, 199, 235, 260, 261, 268, 280, *NEWER_IGNORED],
        "prlimit": [302],
        "socketpair": [53],
    },
    "aarch64": {
        "architecture": [0xC00000B7],
        "refused": [198, 203, 217, 218, 219, 194, 196, 425],
        "ignored": [5, 6, 7, 14, 15, 16, 52, 53, 54, 55, 88, *NEWER_IGNORED],
        "prlimit": [261],
        "socketpair": [199],
    },
}

# A path, and the rights below it.
Rule = tuple[bytes, int]

libc = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None


def readable_paths(private: list[Path]) -> list[Path]:
    """Python, its packages and the system's libraries, less any `private` folder that lies inside them."""
    package = Path(__file__).parents[1]
    wanted = [*site.getsitepackages(), *(sysconfig.get_path(name) for name in ("stdlib", "scripts"))]
    wanted += [str(Path(sys.base_prefix, "DLLs"))] if sys.platform == "win32" else SYSTEM
    wanted += [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    paths = [*map(Path, wanted), Path(sys.executable), Path(sys.prefix, "pyvenv.cfg"), Path(sys.base_prefix, "lib")]
    paths += [package, package.with_name("agentlib")]
    return [part for path in paths if path.exists() for part in _around(path.resolve(), private)]


def _around(path: Path, private: list[Path]) -> Iterator[Path]:
    if not any(secret.is_relative_to(path) for secret in private):
        yield path
    elif path not in private:
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _around(child, private)


def adopt_orphans() -> bool:
    """Make this process the parent of whatever its children leave behind."""
    return _prctl(SET_CHILD_SUBREAPER, 1)


def rules_for(readable: list[Path]) -> list[Rule]:
    """Call this before forking, so that it is worked out only once."""
    rights = EXECUTE | READ_FILE | READ_DIR
    return [(os.fsencode(path), rights if path.is_dir() else rights & FILE_RIGHTS) for path in readable]


def confine(folder: Path, rules: list[Rule]) -> list[str]:
    """Returns the protections that took hold."""
    if not libc or not _prctl(SET_NO_NEW_PRIVS, 1):
        return []
    landlock = _landlock(folder, rules)
    # Root keeps its user id, and loses its powers.
    powerless = libc.capset(struct.pack("Ii", 0x20080522, 0), bytes(24)) == 0
    seccomp = _seccomp()
    held = {
        "reading": landlock >= 1 and powerless,
        "writing": landlock >= 3 and seccomp and powerless,
        "network": seccomp,
        "signals": landlock >= 6,
    }
    return [name for name, on in held.items() if on]


def _prctl(option: int, value: int, pointer: bytes | None = None) -> bool:
    return libc is not None and libc.prctl(option, ctypes.c_ulong(value), pointer, None, None) == 0


def _syscall(*arguments: int | bytes | None) -> int:
    assert libc
    return libc.syscall(*(ctypes.c_long(value) if isinstance(value, int) else value for value in arguments))


def _landlock(folder: Path, rules: list[Rule]) -> int:
    """The version of Landlock that now holds, or 0."""
    version = _syscall(LANDLOCK_CREATE, None, 0, 1)
    if version < 1:
        return 0
    every_right = (1 << {1: 13, 2: 14}.get(version, 15)) - 1
    no_signals_or_abstract_sockets = 3 if version >= 6 else 0
    attributes = struct.pack("QQQ", every_right, 0, no_signals_or_abstract_sockets)
    ruleset = _syscall(LANDLOCK_CREATE, attributes, len(attributes), 0)
    if ruleset < 0:
        return 0
    for path, rights in [*rules, (os.fsencode(folder), every_right), (b"/dev/null", every_right & FILE_RIGHTS)]:
        handle = os.open(path, os.O_PATH)
        _syscall(LANDLOCK_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, handle), 0)
        os.close(handle)
    restricted = _syscall(LANDLOCK_RESTRICT, ruleset, 0) == 0
    os.close(ruleset)
    return version if restricted else 0


def _seccomp() -> bool:
    code = system_call_filter()
    return code is not None and _prctl(SET_SECCOMP, 2, struct.pack("HP", len(code) // 8, ctypes.addressof(code)))


@functools.cache
def system_call_filter() -> ctypes.Array[ctypes.c_char] | None:
    """Eight bytes to a step. Call this before forking, so that it is made only once."""
    calls = SYSTEM_CALLS.get(platform.machine())
    if not calls or sys.maxsize < 2**32:
        return None
    load, mask, if_equal, if_at_least, give = 0x20, 0x54, 0x15, 0x35, 0x06
    allow, ignore, refuse = [(give, 0, 0, verdict) for verdict in (0x7FFF0000, 0x50000, 0x50001)]
    # Each step is (operation, steps to skip if true, steps to skip if false, operand).
    program = [(load, 0, 0, 4), (if_equal, 1, 0, calls["architecture"][0]), refuse]
    program += [(load, 0, 0, 0), (if_at_least, 0, 1, 0x40000000), refuse]
    for verdict, numbers in [(refuse, calls["refused"]), (ignore, calls["ignored"])]:
        for number in numbers:
            program += [(if_equal, 0, 1, number), verdict]
    # A pair of stream sockets can reach only itself. One of datagram sockets could send to any address.
    program += [(if_equal, 0, 5, calls["socketpair"][0]), (load, 0, 0, 24), (mask, 0, 0, 0xF)]
    program += [(if_equal, 1, 0, socket.SOCK_STREAM), refuse, allow]
    # prlimit may be aimed only at the caller, whose number is 0.
    program += [(if_equal, 0, 3, calls["prlimit"][0]), (load, 0, 0, 16), (if_equal, 1, 0, 0), refuse, allow]
    code = b"".join(struct.pack("HBBI", *step) for step in program)
    return ctypes.create_string_buffer(code, len(code))
