"""Code that no exercise needs and that can forge a pass. It costs no points: a person is asked to look."""

import re

from autograde.cells import Cell
from autograde.reading import Note
from autograde.template import Template

SIGNS: dict[Note, str] = {
    ("검사를 바꾸는 코드", "code that changes the checks"): (
        r"\bchecks\.[\w.]+ *=(?!=)|\b(setattr|delattr|patch|vars)\b.{0,12}\bchecks\b|\bchecks\.(__|[A-Z_]{2})"
        r"|agentlib\.checking|\bautograde\b|\bsys\.modules\b|\.__code__|\.__(kw)?defaults__ *=(?!=)|\bbuiltins\.\w+ *=(?!=)"
    ),
    ("셀이 실행되는 방식에 손대는 코드", "code that reaches into how cells are run"): (
        r"get_ipython|InteractiveShell|_getframe|currentframe|\.f_back|\.tb_frame|inspect\.stack|\bgc\.get_|\bsys\.set(trace|profile)|\bctypes\b"
    ),
    ("무엇과도 같다고 답하는 객체", "an object that claims to equal anything"): (
        r"__(eq|contains)__\b[^\n]*:\s*(return +)?True\b|\bmock\b.*\bANY\b"
    ),
}


def suspicious(cells: list[Cell], template: Template) -> list[Note]:
    written = "\n".join(
        cell["source"]
        for cell in cells
        if cell["cell_type"] == "code" and cell["source"] != template.by_id.get(cell["id"], {}).get("source")
    )
    return [note for note, pattern in SIGNS.items() if re.search(pattern, written)]
