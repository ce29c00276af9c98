"""Reading text as people save it, and writing so that an interruption leaves no half of a file."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

from agentlib.languages import say

MEGABYTE = 2**20
# In a student copy, with the `text_digest` of each of its files.
COPY_MANIFEST = "student-copy.json"
ENCODINGS = ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp949", "cp1252"]
WINDOWS_NAMES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def encoding_of(data: bytes) -> str:
    """Raises ValueError for what is not text. Any byte order mark is left for the reader to see."""
    from chardet import detect

    found = detect(
        data, max_bytes=len(data) or 1, include_encodings=ENCODINGS, compat_names=False, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise ValueError(
            say(
                "UTF-8, UTF-16, CP949, CP1252 중 어느 것으로도 읽을 수 없습니다",
                "it is not text in UTF-8, UTF-16, CP949 or CP1252",
            )
        )
    return found["encoding"]


def write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(data)
        replace(partial, path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise


def replace(source: Path, target: Path) -> None:
    # nbgrader leaves its files read-only, and Windows will not replace such a file.
    if os.name == "nt" and target.exists():
        target.chmod(0o644)
    source.replace(target)


def as_json(value: Any) -> bytes:
    return (json.dumps(value, indent=1, ensure_ascii=False, sort_keys=True) + "\n").encode("utf-8", "replace")


def read_record(path: Path, default: Any) -> Any:
    """One of the course's own small JSON files. A missing or damaged one counts as `default`."""
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return default
    return value if type(value) is type(default) else default


def text_digest(data: bytes) -> str:
    """The same whatever git did to line ends."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:12]


def is_safe_id(text: str) -> bool:
    """An id becomes a folder's name, on any system."""
    return bool(re.fullmatch(r"\w([\w.@ -]{0,62}\w)?", text)) and not WINDOWS_NAMES.fullmatch(text)
