"""What the learner has practised, as it happened. The schedule is worked out from this, and never stored.

The history is the union of the lines of its files. A writer puts all that it read, and its own line, into a new file,
and only then deletes those that it read. So no writer can lose another's line, even on the site, which has no locks.
"""

import hashlib
import json
import re
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from agentlib.languages import say
from autograde import files

FOLDER = "practice-history"
FILE_NAME = re.compile(r"[0-9a-f]{32}.*\.jsonl")
TRIES = ("passed", "missed", "gave_up")
MOST_READINGS = 5


class Happening(NamedTuple):
    """`event` is one of TRIES, or "stuck". A newer version's other events are kept, and mean nothing here."""

    at: datetime
    event: str
    lesson: str
    family: str = ""
    seed: int = 0


def now() -> datetime:
    return datetime.now(UTC)


def is_history(name: PurePath) -> bool:
    return name.parts[:-1] == (FOLDER,) and bool(FILE_NAME.fullmatch(name.name))


class History:
    """With no `root` there is no work folder, and nothing is stored."""

    def __init__(self, root: Path | None) -> None:
        self._folder = root and root / FOLDER
        self._read = _files_in(self._folder) if self._folder else {}
        self._lines: dict[bytes, Happening] = {}
        self._damaged: list[bytes] = []
        self.notices: list[str] = []
        for data in self._read.values():
            self._take(data)

    @property
    def is_kept(self) -> bool:
        return self._folder is not None

    @property
    def happenings(self) -> list[Happening]:
        return sorted(self._lines.values())

    @property
    def first_tries(self) -> dict[tuple[str, int], Happening]:
        """By family and seed, oldest first."""
        found: dict[tuple[str, int], Happening] = {}
        for each in self.happenings:
            if each.event in TRIES:
                found.setdefault((each.family, each.seed), each)
        return found

    def add(self, event: str, lesson: str, **details: Any) -> None:
        self._take(json.dumps({"at": now().isoformat(), "event": event, "lesson": lesson, **details}).encode())
        self._store()

    def bring_in(self, data: bytes) -> bool:
        """A file of another history. Whether any of it was new."""
        before = len(self._lines)
        self._take(data)
        if (is_new := len(self._lines) > before) or self._damaged:
            self._store()
        return is_new

    def mend(self) -> None:
        if self._damaged:
            self._store()

    def _take(self, data: bytes) -> None:
        lines = [line.strip() for line in data.removeprefix(b"\xef\xbb\xbf").splitlines()]
        found = {line: _happening(line) for line in lines if line}
        self._lines |= {line: each for line, each in found.items() if each}
        if not (found and all(found.values())):
            self._damaged.append(data)

    def _store(self) -> None:
        if not self._folder:
            return
        for data in self._damaged:
            name = f"damaged-{hashlib.sha256(data).hexdigest()[:8]}.txt"
            files.write_whole(self._folder / name, data)
            self.notices.append(
                say(
                    f"연습 기록 일부가 손상되어 그 파일을 `{FOLDER}/{name}`에 따로 두었습니다. 읽을 수 있는 기록은 그대로 씁니다.",
                    f"Part of your practice history was damaged, and that file is kept as `{FOLDER}/{name}`. What could be read still counts.",
                )
            )
        written = {}
        if self._lines:
            path = self._folder / f"{uuid.uuid4().hex}.jsonl"
            written[path] = b"".join(line + b"\n" for line in sorted(self._lines))
            files.write_whole(path, written[path])
        for path in self._read:
            with suppress(OSError):  # Another writer was first, or on Windows is reading it.
                path.unlink()
        self._read, self._damaged = written, []


def _files_in(folder: Path, readings: int = MOST_READINGS) -> dict[Path, bytes]:
    try:
        paths = list(folder.iterdir()) if folder.is_dir() else []
        return {path: path.read_bytes() for path in paths if FILE_NAME.fullmatch(path.name)}
    except OSError:
        if readings == 1:
            raise
        return _files_in(folder, readings - 1)  # Another writer has just put that file into a new one.


def _happening(line: bytes) -> Happening | None:
    with suppress(ValueError, RecursionError, OverflowError):
        match json.loads(line):
            case {"at": str(time), "event": str(event), **rest}:
                at, lesson = datetime.fromisoformat(time), str(rest.get("lesson", ""))
                family, seed = rest.get("family"), rest.get("seed")
                # The next date must be one that Python can hold.
                if at.tzinfo is None or at.year > 9000:
                    return None
                if event not in TRIES:
                    return Happening(at.astimezone(UTC), event, lesson)
                if isinstance(family, str) and isinstance(seed, int):
                    return Happening(at.astimezone(UTC), event, lesson, family, seed)
    return None
