"""The user's language and terminal. Standard library only: it runs before anything is installed."""

import io
import os
import subprocess
import sys


def system_language() -> str:
    name = next(filter(None, map(os.environ.get, ["LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"])), "")
    if sys.platform == "win32" and not name:
        import ctypes

        korean = 0x12
        name = "ko" if ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0x3FF == korean else ""
    elif sys.platform == "darwin" and not name:
        name = subprocess.run(["defaults", "read", "-g", "AppleLocale"], capture_output=True, text=True).stdout
    return "ko" if name.lower().startswith("ko") else "en"


def print_anything() -> None:
    """A terminal that lacks a character shows ?, and a pipe gets UTF-8. Neither stops the command."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=stream.encoding if is_chosen else "utf-8", errors="replace")
