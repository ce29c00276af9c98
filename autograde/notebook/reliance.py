"""What a student's code relies on in their notebook as it stands, so that putting the notebook right breaks nothing."""

import itertools
from collections import defaultdict

from autograde.notebook.cells import Cell, is_answer, is_test
from autograde.notebook.names import bound, closure, mentioned, used
from autograde.notebook.repair import Layout, is_blank
from autograde.notebook.template import Template


class Reliance:
    """`order` has the course's ids: in the course's order, unless the student's code relies on their own."""

    def __init__(self, layout: Layout, template: Template) -> None:
        self._layout, self._template = layout, template
        code = [(id, cell) for id, cell in layout.written if cell["cell_type"] == "code"]
        self._theirs = {cell["source"] for id, cell in code if not is_blank(cell, id, template)}
        self._defined = {name for source in self._theirs for name in bound(source, imports=False)}
        self._tests = {cell["source"] for cell in template.cells if is_test(cell)}
        self._reaches: dict[str, set[str]] = defaultdict(set)
        for source in (cell["source"] for _, cell in code):
            for name in bound(source, imports=False):
                self._reaches[name] |= mentioned(source)
        self._used = closure((name for source in self._theirs for name in used(source)), self._reaches)
        self._given = {name for cell in template.cells if cell["cell_type"] == "code" for name in bound(cell["source"])}
        self.order = self._their_order() if self._relies_on_its_order() else list(template.by_id)

    def is_answered_elsewhere(self, answer_id: str) -> bool:
        """The starter would then undo that answer, or stop the notebook before it."""
        return bool(self._template.names[answer_id] & self._defined)

    def needs_the_old(self, cell: Cell) -> bool:
        """An older edition's cell binds a name that the student uses, and that nothing else binds any more."""
        names = bound(cell["source"]) if cell["cell_type"] == "code" else frozenset[str]()
        return bool(names & self._used - self._given - self._defined)

    def would_undo(self, course_cell: Cell, above: list[Cell], theirs: str = "") -> bool:
        """An example that comes back would give another value to a name in use, and `theirs` would not put that right."""
        if course_cell["cell_type"] != "code" or is_answer(course_cell) or is_test(course_cell):
            return False
        names = bound(course_cell["source"], imports=False) - bound(theirs)
        names &= {name for source in self._theirs | self._tests for name in used(source)}
        return any(names & bound(cell["source"]) for cell in above if cell["cell_type"] == "code")

    def _their_order(self) -> list[str]:
        """A cell that is not there follows the one that it follows in the course."""
        order = list(dict.fromkeys(id for id, cell in self._layout.written if self._layout.found.get(id) is cell))
        for before, id in itertools.pairwise(["", *self._template.by_id]):
            if id not in order:
                order.insert(order.index(before) + 1 if before else 0, id)
        return order

    def _relies_on_its_order(self) -> bool:
        found, own, position = self._layout.found, self._layout.own, self._template.position
        placed = [
            (position.get(id, -1), cell["source"])
            for id in ["", *self._their_order()]
            for cell in [*filter(None, [found.get(id)]), *own[id]]
            if cell["cell_type"] == "code"
        ]
        if all(first <= second for (first, _), (second, _) in itertools.pairwise(placed)):
            return False
        needs = {source: closure(mentioned(source), self._reaches) for _, source in placed}
        # The student's cell may change in place whatever of theirs it mentions.
        changes = {
            source: bound(source) | (mentioned(source) & self._defined if source in self._theirs else set())
            for source in needs
        }
        so_far: set[str] = set()
        for index, (place, first) in enumerate(placed):
            so_far |= bound(first)
            for second in (source for other, source in placed[index + 1 :] if other < place):
                shared = changes[first] & (needs[second] | changes[second]) | changes[second] & needs[first] & so_far
                is_graded = any(source in self._theirs or source in self._tests for source in (first, second))
                if shared if is_graded else shared & self._used:
                    return True
        return False
