"""The notebook on the student's screen, which a kernel cannot see. `screen.js` acts on it from inside the page."""

import json
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentlib.languages import say
from agentlib.pictures.canvas import BLUE
from agentlib.pictures.cards import card
from agentlib.settings import number_setting
from autograde.notebook.cells import Cell

MARK = "course_saving"
NOTHING = {"text/plain": ""}


def is_saving(cell: Cell) -> bool:
    return any(MARK in output.get("metadata", {}) for output in cell.get("outputs", []))


def _display(data: dict[str, str]) -> Any:
    from IPython.display import display

    return display(data, raw=True, display_id=True, metadata={MARK: True})


class Screen:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._token = ""
        self._saved: dict[Path, bytes] = {}

    def save(self) -> Path | None:
        """The file that now holds what is on the screen, or None if no save was seen.

        This cell shows a new token, and a file that has it was saved since: by the script, or else by hand.
        """
        self._token = uuid.uuid4().hex
        waiting = say(
            "⏳ 저장하고 있습니다. 이 문구가 사라지지 않으면 Ctrl+S(Mac은 Cmd+S)를 누르세요.",
            "⏳ Saving. If this stays, press Ctrl+S (Cmd+S on a Mac).",
        )
        seen = self._versions()
        shown = {"text/html": f'<div data-save="{self._token}">{card(BLUE, waiting)}</div>', "text/plain": waiting}
        places = [_display(shown), self._run("save")]
        deadline = time.monotonic() + number_setting("AGENTLIB_SAVE_SECONDS", 15)
        try:
            while time.monotonic() < deadline:
                time.sleep(0.1)
                before, seen = seen, self._versions()
                for path in (path for path in seen if seen[path] != before.get(path)):
                    with suppress(OSError, ValueError):
                        # A file that is still being written is not JSON yet.
                        if self._token.encode() in (data := path.read_bytes()) and json.loads(data):
                            self._saved = {path: data}
                            # Jupyter next reads the file's hash, and would take a change made now for its own.
                            time.sleep(0.5)
                            return path
            return None
        finally:
            for place in places:
                place.update(NOTHING, raw=True)

    def reload(self, **cards: dict[str, str]) -> None:
        """Shows the files that have changed since `save`. `cards` are outputs for this cell: see the script."""
        is_changed = any(path.read_bytes() != data for path, data in self._saved.items())
        self._run("reload", isOwnChanged=is_changed, **cards)

    def _run(self, action: str, **values: Any) -> Any:
        script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        call = f"{action}({json.dumps({'token': self._token, **values})})"
        return _display({"application/javascript": f"{{\n{script}\n{call};\n}}", **NOTHING})

    def _versions(self) -> dict[Path, tuple[int, int]]:
        versions = {}
        for path in self._folder.glob("[!.]*.ipynb"):
            with suppress(OSError):
                versions[path] = (path.stat().st_mtime_ns, path.stat().st_size)
        return versions
