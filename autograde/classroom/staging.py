"""Files that change together with the gradebook, or not at all.

They are written aside first. Once the gradebook has committed their token they are moved into place, by the next
command if this one is killed.
"""

import itertools
import os
import secrets
import shutil
from pathlib import Path

from autograde import files


class Staging:
    def __init__(self, root: Path, folder: Path, committed: str) -> None:
        self._root, self.folder = root, folder
        if files.read_record(folder / "moves.json", {}).get("token") == committed:
            self.publish()
        self.discard()
        self._moves: dict[Path, Path | None] = {}
        self._numbers = itertools.count()

    def new_path(self) -> Path:
        self.folder.mkdir(exist_ok=True)
        return self.folder / f"staged-{next(self._numbers)}"

    def write(self, target: Path, data: bytes) -> None:
        path = self.new_path()
        path.write_bytes(data)
        self._moves[target] = path

    def copy(self, source: Path, target: Path) -> None:
        self._moves[target] = shutil.copyfile(source, self.new_path())

    def remove(self, target: Path) -> None:
        self._moves[target] = None

    def path_of(self, target: Path) -> Path:
        """Where what `target` is going to hold can be read now."""
        return self._moves.get(target) or target

    @property
    def has_moves(self) -> bool:
        return bool(self._moves)

    def seal(self) -> str:
        """The token for the gradebook to commit."""
        token = secrets.token_hex(8)
        moves = [[path and path.name, os.path.relpath(target, self._root)] for target, path in self._moves.items()]
        files.write_whole(self.folder / "moves.json", files.as_json({"token": token, "moves": moves}))
        self._moves = {}
        return token

    def publish(self) -> None:
        for name, place in files.read_record(self.folder / "moves.json", {})["moves"]:
            target = self._root / place
            if name and not (self.folder / name).exists():
                continue  # Moved before the interruption.
            # nbgrader leaves its files read-only, and Windows will not replace such a file.
            if os.name == "nt" and target.exists():
                target.chmod(0o644)
            if name:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(self.folder / name, target)
            else:
                target.unlink(missing_ok=True)
        self.discard()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
