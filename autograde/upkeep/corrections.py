"""Merges the course's new version of a lesson with the instructor's. Where both changed one thing, the instructor's stays."""

import difflib
import json
from dataclasses import dataclass, field
from itertools import combinations

from autograde.notebook.cells import Cell, grade_id, is_answer, is_test
from autograde.upkeep.additions import depends, with_additions
from autograde.upkeep.origins import Origin, Seen, digest, marking_of


@dataclass
class Clash:
    place: str
    yours: str
    courses: str

    def as_diff(self) -> str:
        lines = self.yours.splitlines(), self.courses.splitlines()
        return (
            "\n".join(difflib.unified_diff(*lines, f"source/ {self.place}", f"course {self.place}", lineterm=""))
            + "\n\n"
        )


@dataclass
class Merge:
    cells: list[Cell] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    clashes: list[Clash] = field(default_factory=list)


def merged(origin: Origin, yours: Merge, courses: Merge) -> Merge:
    merge = Merge()
    for name in sorted(yours.files.keys() | courses.files.keys()):
        text = _text(name, origin.files.get(name), yours.files.get(name), courses.files.get(name), merge)
        merge.files |= {} if text is None else {name: text}
    mine, theirs = ({cell["id"]: cell for cell in side.cells} for side in (yours, courses))
    order = _order(origin, yours.cells, courses.cells)
    if displaced := _displaced(origin, mine, order):
        shown = ("\n".join(_place(side[id]) for id in side) for side in (mine, theirs))
        merge.clashes.append(Clash(_place(displaced), *shown))
        order = _order(origin, yours.cells, courses.cells, as_yours=True)
    for id in order:
        if cell := _cell(origin.cells.get(id), mine.get(id), theirs.get(id), merge):
            merge.cells.append(cell)
    return merge


def _text(place: str, before: Seen | None, yours: str | None, courses: str | None, merge: Merge) -> str | None:
    """None is a thing that is not there."""
    was, mine, theirs = (
        before and before.text,
        yours is not None and digest(yours),
        courses is not None and digest(courses),
    )
    if mine == theirs or theirs == (was or False) or (was and yours is None):
        return yours
    if mine == (was or False):
        return courses
    if before and yours and courses and (joined := with_additions(before, yours, courses)):
        return joined
    merge.clashes.append(Clash(place, yours or "", courses or ""))
    return yours


def _place(cell: Cell) -> str:
    return grade_id(cell) or cell["source"].removeprefix("<!-- ko -->").strip().partition("\n")[0][:40]


def _displaced(origin: Origin, mine: dict[str, Cell], order: list[str]) -> Cell | None:
    """A code cell of the instructor's that `order` would put on the other side of one that it shares a name with."""
    code = [cell for id, cell in mine.items() if cell["cell_type"] == "code" and id in order]
    for first, second in combinations(code, 2):
        own = [cell for cell in (first, second) if cell["id"] not in origin.cells]
        if own and order.index(first["id"]) > order.index(second["id"]) and depends(first["source"], second["source"]):
            return own[0]
    return None


def _cell(before: Seen | None, yours: Cell | None, courses: Cell | None, merge: Merge) -> Cell | None:
    cell = yours or courses or {}
    place = _place(cell)
    source = _text(place, before, (yours or {}).get("source"), (courses or {}).get("source"), merge)
    if source is None:
        return None
    if yours and courses and marking_of(yours) != marking_of(courses):
        if before and marking_of(yours) == before.marking:
            # Pictures that were pasted into the cell stay with it.
            cell = yours | {"metadata": courses["metadata"]} if yours["cell_type"] == courses["cell_type"] else courses
        elif not before or marking_of(courses) != before.marking:
            shown = (json.dumps(side["metadata"], indent=1, sort_keys=True) for side in (yours, courses))
            merge.clashes.append(Clash(place, *shown))
    return cell | {"source": source}


def _order(origin: Origin, yours: list[Cell], courses: list[Cell], as_yours: bool = False) -> list[str]:
    """The course's, unless the instructor has moved cells. Any other cell stays after the one that it followed."""
    mine, theirs = [cell["id"] for cell in yours], _without_removed_exercises(origin, yours, courses)
    is_moved = [id for id in mine if id in origin.cells] != [id for id in origin.cells if id in mine]
    order, others = (mine, theirs) if is_moved or as_yours else (theirs, mine)
    # A new test or answer must not end up under an exercise of the instructor's.
    trailing = {cell["id"] for cell in courses if cell["id"] not in mine and _belongs_to_an_answer(cell)}
    place = 0
    for id in list(others):
        if id not in order:
            while place < len(order) and order[place] in trailing:
                place += 1
            order.insert(place, id)
        place = order.index(id) + 1
    return order


def _without_removed_exercises(origin: Origin, yours: list[Cell], courses: list[Cell]) -> list[str]:
    mine, is_removed, kept = {cell["id"] for cell in yours}, False, []
    for cell in courses:
        is_removed = cell["id"] in origin.cells and cell["id"] not in mine if is_answer(cell) else is_removed
        if not (is_removed and _belongs_to_an_answer(cell) and cell["id"] not in mine):
            kept.append(cell["id"])
    return kept


def _belongs_to_an_answer(cell: Cell) -> bool:
    return cell["cell_type"] == "raw" or is_test(cell)
