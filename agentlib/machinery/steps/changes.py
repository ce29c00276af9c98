"""Looks at a whole run, to choose which objects deserve a box, and to mark what each step has changed."""

from collections import Counter
from itertools import pairwise

from agentlib.machinery.steps.recording import Moment
from agentlib.machinery.steps.values import Brief
from agentlib.pictures.canvas import shorten
from agentlib.pictures.references import Box, Row


def bring_out_changes(steps: list[Moment]) -> None:
    boxed = _worth_a_box(steps)
    for step in steps:
        _write_out(step, boxed)
    for before, step in pairwise(steps):
        _mark(before, step)


def _changed_rows(former: list[Row], rows: list[Row]) -> list[Row]:
    """An object may go from being written out to having a box, as a second name comes to it. That is no change."""

    def is_same(one: Row, other: Row) -> bool:
        return one.holds == other.holds if one.target or other.target else one.text == other.text

    return [row for row in rows if not any(is_same(row, other) for other in former)]


def _worth_a_box(steps: list[Moment]) -> set[object]:
    """What changes at some time; what has two names side by side; and what the run made that is too long for a line."""
    worthy: set[object] = set()
    former: dict[object, list[Row]] = {}
    for index, step in enumerate(steps):
        now = {box.identity: box.rows for box in step.boxes if box.column}
        kept = [(key, former[key], now[key]) for key in now.keys() & former.keys()]
        worthy |= {key for key, old, new in kept if len(old) != len(new) or _changed_rows(old, new)}
        if index and step.kind != "call":
            worthy |= {key for key in now.keys() - former.keys() if step.briefs.get(key, Brief("")).is_lossy}
        outer = [box for box in step.boxes if box.identity == "outer"]
        owners = [box for box in step.boxes if box.column and box.identity not in step.briefs]
        for group in [*([box] for box in step.boxes if box.column or box in outer), owners]:
            targets = Counter(row.target.identity for box in group for row in box.rows if row.target)
            worthy |= {identity for identity, arrows in targets.items() if arrows > 1}
        former = now
    return worthy


def _write_out(step: Moment, boxed: set[object]) -> None:
    """Any other list or dict is easier to read beside its name than at the end of an arrow."""
    kept = {box for box in step.boxes if box.identity in boxed or box.identity not in step.briefs}
    while holders := {box for box in step.boxes if box not in kept and any(row.target in kept for row in box.rows)}:
        kept |= holders
    reached = [box for box in step.boxes if not box.column]
    for box in step.boxes:
        box.arrows_in = 0
    for box in reached:
        for row in box.rows:
            if row.target and row.target not in kept:
                brief = step.briefs[row.target.identity]
                row.text, row.target = shorten(f"{row.text}: {brief.text}", 36 if brief.is_lossy else 96), None
            elif row.target:
                reached += [] if row.target in reached else [row.target]
                # Orange is kept for sharing that may surprise. A method always has its instance as `self`.
                row.target.arrows_in += row.text != "self"
    for box in reached:
        box.arrows_in = max(box.arrows_in, bool(box.column))
    step.boxes = [box for box in step.boxes if box in reached]


def _mark(before: Moment, step: Moment) -> None:
    former = {box.identity: box.rows for box in before.boxes}
    known = {row.holds[1] for box in before.boxes for row in box.rows if row.holds}
    for box in step.boxes:
        # A call that comes back into view, as a deep recursion unwinds, is not new.
        is_new = box.identity not in known if box.column else box.identity == "outer" or step.kind == "call"
        if box.identity in former or is_new:
            for row in _changed_rows(former.get(box.identity, []), box.rows):
                row.is_marked = True


def names_of(box: Box, step: Moment) -> str:
    return ", ".join(dict.fromkeys(row.text for other in step.boxes for row in other.rows if row.target is box))


def in_words(step: Moment) -> list[str]:
    changes = []
    for box in step.boxes:
        owner = f"{names_of(box, step)} → " if box.column else ""
        rows = [row.text + (f" → {row.target.title}" if row.target else "") for row in box.rows if row.is_marked]
        changes += [owner + ", ".join(rows)] if rows else []
    return [shorten(change, 120) for change in changes[:4]]
