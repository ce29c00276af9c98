"""Which of a notebook's cells only practise, and so have no bearing on its grade."""

import builtins

from agentlib.machinery.kernel.practice_cells import is_practice
from autograde.notebook.cells import Cell, has_tag, is_answer
from autograde.notebook.names import bound, used
from autograde.notebook.template import Template


def practice_among(cells: list[Cell], ids: list[str], template: Template) -> list[int]:
    """Their positions. One that the lesson's code needs, for an import or an answer, is a cell like any other."""
    found = [
        index
        for index, (cell, id) in enumerate(zip(cells, ids, strict=True))
        if is_practice(cell["source"])
        and (not id or (has_tag(template.by_id[id], "warm-up") and not template.is_untouched(cell, id)))
    ]
    if not found:
        return []
    given, lacking = {"agentlib", *vars(builtins)}, set[str]()
    for index, (cell, id) in enumerate(zip(cells, ids, strict=True)):
        is_starter = id and is_answer(template.by_id[id]) and template.is_untouched(cell, id)
        if cell["cell_type"] == "code" and index not in found and not is_starter:
            given |= bound(cell["source"])
            lacking |= used(cell["source"]) - given
    needed: dict[str, int] = {}
    for index in found:
        # Many may import one module. Only the first is needed, and only if it can run.
        for name in bound(cells[index]["source"]) & lacking:
            needed.setdefault(name, index)
    return [index for index in found if index not in needed.values()]
