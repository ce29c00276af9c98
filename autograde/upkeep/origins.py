"""What each of a class's lessons was when the course last gave it: digests, by which the instructor's edits are told."""

import ast
import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from autograde import files, typed_json
from autograde.notebook.cells import Cell
from autograde.notebook.lesson import lesson_files, notebook_path
from autograde.notebook.reading import read_saved

# A class folder of format 1 kept no origins. These are that release's.
FORMAT_1 = Path(__file__).with_name("format1_origins.json")


class Seen(NamedTuple):
    """`statements` are kept for tests and modules, to which an instructor may add some. Each digest has six digits."""

    text: str
    marking: str = ""
    statements: str = ""


@dataclass
class Origin:
    cells: dict[str, Seen] = field(default_factory=dict)
    files: dict[str, Seen] = field(default_factory=dict)


def digest(text: str) -> str:
    lines = [line.rstrip() for line in text.strip().splitlines()]
    return hashlib.sha256("\n".join(lines).encode("utf-8", "replace")).hexdigest()[:6]


def marking_of(cell: Cell) -> str:
    """Its kind, points and tags, however an editor wrote them."""
    nbgrader = cell["metadata"].get("nbgrader", {})
    flags = [key for key in ("grade", "solution", "locked", "task") if nbgrader.get(key)]
    tags = sorted(cell["metadata"].get("tags", []))
    facts = [nbgrader.get("grade_id"), flags, float(nbgrader.get("points") or 0), tags]
    return digest(ascii(facts)) if flags or tags else ""


def statements_in(source: str) -> list[tuple[int, str]]:
    """Each one's first line number and its text, with the comments just above it. Nothing if it is not Python."""
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError):
        return []
    lines, found, end = source.splitlines(), [], 0
    for node in body:
        own = [line for line in lines[end : node.end_lineno] if not line.startswith("### ")]
        found.append((node.lineno, "\n".join(own).strip()))
        end = node.end_lineno or end
    return found


def seen(text: str, marking: str = "", can_grow: bool = False) -> Seen:
    statements = "".join(digest(statement) for _, statement in statements_in(text)) if can_grow else ""
    return Seen(digest(text), marking, statements)


def texts_in(folder: Path) -> dict[str, str]:
    """The files beside a master. Bytes that are no text come back unchanged when they are encoded the same way."""
    master = notebook_path(folder.parent, folder.name)
    paths = [path for path in lesson_files(folder) if path != master]
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode("utf-8", "surrogateescape") for path in paths}


def origin_of(folder: Path) -> Origin:
    cells = read_saved(notebook_path(folder.parent, folder.name)).cells
    return Origin(
        {cell["id"]: seen(cell["source"], marking_of(cell), "BEGIN HIDDEN" in cell["source"]) for cell in cells},
        {name: seen(text, can_grow=name.endswith(".py")) for name, text in texts_in(folder).items()},
    )


def read_origins(path: Path) -> dict[str, Origin]:
    """With none, every difference from the course is a clash, and so nothing is lost."""
    try:
        return typed_json.read(dict[str, Origin], path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def write_origins(path: Path, origins: dict[str, Origin]) -> None:
    files.write_whole(path, typed_json.write(origins, dict[str, Origin]).encode())
