"""Reading text as people save it, and writing so that an interruption leaves no half of a file."""

import codecs
import json
import os
from pathlib import Path
from typing import Any

MEGABYTE = 2**20
MARKS = [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")]


def decode(data: bytes) -> tuple[str, str, bytes]:
    """The text, its encoding and its byte order mark."""
    for mark, encoding in MARKS:
        if data.startswith(mark):
            return data[len(mark) :].decode(encoding, "replace"), encoding, mark
    if data[:200].count(0) > 20:
        encoding = "utf-16-le" if data[1:200:2].count(0) > data[:200:2].count(0) else "utf-16-be"
        return data.decode(encoding, "replace"), encoding, b""
    for encoding in ("utf-8", "cp949", "cp1252"):
        try:
            return data.decode(encoding), encoding, b""
        except UnicodeDecodeError:
            continue
    return data.decode("latin-1"), "latin-1", b""


def write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(data)
    replace(partial, path)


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
