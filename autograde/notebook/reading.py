"""A student's file as a list of cells, whichever editor saved it, or else the reason why not."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agentlib.languages import Phrase
from autograde.files import MEGABYTE, encoding_of
from autograde.notebook.cells import Cell

MOST_BYTES = 50 * MEGABYTE
MOST_CELLS = 3000
MOST_SOURCE = 2 * MEGABYTE
# An empty list or object takes 3 bytes in the file, and some 70 in memory.
MOST_CONTAINERS = 2_000_000
ALWAYS_CHEAP = 50_000
NEXT_BRACKET = re.compile(r"""(?s)(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)*+(.?)""")

TOO_LARGE = Phrase("파일이 50MB보다 큽니다", "the file is larger than 50 MB")
TOO_MANY_CELLS = Phrase(f"셀이 {MOST_CELLS}개보다 많습니다", f"it has more than {MOST_CELLS} cells")


class Unreadable(Exception):
    def __init__(self, ko: str, en: str) -> None:
        super().__init__(en)
        self.note = Phrase(ko, en)


class TooLarge(Unreadable):
    """Nothing need be wrong with the file itself."""


@dataclass
class Saved:
    """Each cell has an id, a cell_type, a source and metadata, all of the right type."""

    cells: list[Cell]
    course: dict[str, Any]
    notes: list[Phrase] = field(default_factory=list)


def read_saved(path: Path, most_bytes: float = MOST_BYTES) -> Saved:
    try:
        if path.stat().st_size > most_bytes:
            raise TooLarge(*TOO_LARGE)
        return parse(path.read_bytes())
    except (FileNotFoundError, IsADirectoryError) as error:  # Any other is the computer's fault, not the file's.
        raise Unreadable(
            f"파일을 열 수 없습니다({error.strerror})", f"the file cannot be opened ({error.strerror})"
        ) from None


def parse(data: bytes) -> Saved:
    try:
        # JSON says how UTF-8 and UTF-16 are told apart. Only Notepad's "ANSI" needs more.
        encoding = json.detect_encoding(data) if _is_unicode(data) else encoding_of(data)
        text = data.decode(encoding)
        _count_before_loading(text)
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        raise _why_not_json(data) from None
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise Unreadable("JSON이지만 노트북(형식 4)이 아닙니다", "it is JSON, but not a notebook of format 4")
    if len(notebook["cells"]) > MOST_CELLS:
        raise TooLarge(*TOO_MANY_CELLS)
    cells = [_tidy(cell) for cell in notebook["cells"] if isinstance(cell, dict)]
    if sum(len(cell["source"]) for cell in cells) > MOST_SOURCE:
        raise TooLarge("셀의 내용이 2MB보다 많습니다", "its cells hold more than 2 MB of text")
    metadata = _dict(notebook.get("metadata"))
    saved = Saved(cells, _dict(metadata.get("course")))
    if encoding != "utf-8":
        form = encoding.replace("-sig", " + BOM")
        saved.notes.append(Phrase(f"{form} 인코딩으로 읽었습니다", f"read as {form}"))
    if _dict(metadata.get("kernelspec")).get("name", "python3") != "python3":
        saved.notes.append(
            Phrase("다른 커널로 저장되어 강좌의 커널로 실행했습니다", "saved for another kernel; run with the course's")
        )
    return saved


def _count_before_loading(text: str) -> None:
    if text.count("{") + text.count("[") <= ALWAYS_CHEAP or not re.match(r"\s*\{", text):
        return
    depth = cells = containers = 0
    in_cells = False
    for found in NEXT_BRACKET.finditer(text):
        if found[1] not in ("{", "["):
            depth -= 1
            continue
        depth, containers = depth + 1, containers + 1
        # A notebook's only list at the top is its cells.
        in_cells = found[1] == "[" if depth == 2 else in_cells
        cells += in_cells and depth == 3
        if cells > MOST_CELLS:
            raise TooLarge(*TOO_MANY_CELLS)
        if containers > MOST_CONTAINERS:
            raise TooLarge("출력이나 메타데이터의 항목이 너무 많습니다", "its outputs or metadata have too many parts")


def _is_unicode(data: bytes) -> bool:
    try:
        data.decode(json.detect_encoding(data))
    except UnicodeError:
        return False
    return True


def _why_not_json(data: bytes) -> Unreadable:
    text = data.decode(json.detect_encoding(data), "replace")
    if not text.strip("\0 \t\r\n"):
        return Unreadable("빈 파일입니다", "the file is empty")
    if data.startswith(b"%PDF"):
        return Unreadable("노트북이 아니라 PDF입니다", "it is a PDF, not a notebook")
    if re.search(r"(?m)^(<{7}|>{7})( |$)", text):
        return Unreadable("git 병합 충돌 표시가 들어 있습니다", "it holds git merge conflict markers")
    if text.lstrip().startswith("<"):
        return Unreadable("노트북이 아니라 HTML입니다", "it is an HTML page, not a notebook")
    if text.lstrip().startswith("{"):
        return Unreadable("파일이 중간에 잘렸거나 손상되었습니다", "the file is cut short or damaged")
    return Unreadable("노트북(.ipynb) 파일이 아닙니다", "it is not a notebook (.ipynb) file")


def _tidy(cell: dict[str, Any]) -> Cell:
    source = cell.get("source")
    if isinstance(source, list):
        source = "".join(line for line in source if isinstance(line, str))
    metadata = _dict(cell.get("metadata"))
    nbgrader = _dict(metadata.pop("nbgrader", None))
    if isinstance(nbgrader.get("grade_id"), str):
        metadata["nbgrader"] = nbgrader
    kind = cell.get("cell_type")
    return {
        **cell,
        "id": cell["id"] if isinstance(cell.get("id"), str) else "",
        "cell_type": kind if kind in ("markdown", "raw") else "code",
        "source": source.replace("\r\n", "\n").encode("utf-8", "replace").decode() if isinstance(source, str) else "",
        "metadata": metadata,
    }


def _dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
