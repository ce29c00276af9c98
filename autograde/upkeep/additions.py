"""Carries the statements that an instructor added to a module or a test into the course's new version of it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograde.notebook import names
from autograde.upkeep.origins import Seen, digest, statements_in

MARKER = re.compile(r"### (BEGIN|END) HIDDEN TESTS")


@dataclass(frozen=True)
class Piece:
    """A statement with the comments above it, or a marker. `end` counts the lines up to its last."""

    key: str
    text: str
    end: int

    @property
    def is_marker(self) -> bool:
        return bool(MARKER.match(self.key))


def with_additions(before: Seen, yours: str, courses: str) -> str | None:
    """None unless the instructor only added statements, and each has a place where it does what it did."""
    known, mine, theirs = re.findall(".{6}", before.statements), _pieces(yours), _pieces(courses)
    if not known or not theirs or [piece.key for piece in mine if piece.key in known] != known:
        return None
    if [piece.key for piece in mine if piece.is_marker] != [piece.key for piece in theirs if piece.is_marker]:
        return None
    places = _counterparts(mine, theirs, known)
    added = [index for index, piece in enumerate(mine) if piece.key not in known and index not in places]
    if not added or _may_have_moved_a_marker(before, yours, mine, theirs, places, added):
        return None
    rooms = [_room(index, mine, theirs, places, known) for index in added]
    lines, chosen = courses.splitlines(), [0]
    for number, index in enumerate(added):
        first = max(rooms[number].start, chosen[-1])
        last = min(room.stop - 1 for room in rooms[number:])
        if first > last:
            return None
        chosen.append(min(max(_usual_place(index, mine, theirs, places, known), first), last))
    gap = [] if any(piece.is_marker for piece in mine) else ["", ""]
    for index, place in reversed(list(zip(added, chosen[1:], strict=True))):
        line = theirs[place - 1].end if place else 0
        lines[line:line] = [*gap, mine[index].text] if place else [mine[index].text, *gap]
    if MARKER.sub("", remarks := _closing_remarks(yours, mine)).strip() and remarks not in courses:
        lines += [*gap, remarks]
    return "\n".join(lines) + "\n" * courses.endswith("\n")


def depends(one: str, other: str) -> bool:
    """Whether it matters which of the two runs first."""
    return bool(_changed(one) & _mentioned(other) or _changed(other) & _mentioned(one))


def _pieces(source: str) -> list[Piece]:
    """Nothing if it is not Python, or cannot be cut between lines."""
    statements, lines = statements_in(source), source.splitlines()
    if (
        not statements
        or not all(text for _, text in statements)
        or re.search("[\f\v\x1c-\x1e\x85\u2028\u2029]", source)
    ):
        return []
    pieces, start = [], 0
    for (_, text), node in zip(statements, ast.parse(source).body, strict=True):
        end, own = node.end_lineno or 0, list[str]()
        for number, line in enumerate(lines[start:end], start + 1):
            if number < node.lineno and (marker := MARKER.match(line)):
                # A comment just above a marker is on the other side of it from its statement.
                if "".join(own).strip():
                    return []
                pieces.append(Piece(marker[0], "", number))
            else:
                own.append(line)
        pieces.append(Piece(digest(text), "\n".join(own).strip(), end))
        start = end
    for number, line in enumerate(lines[start:], start + 1):
        if marker := MARKER.match(line):
            if "".join(lines[pieces[-1].end : number - 1]).strip():
                return []
            pieces.append(Piece(marker[0], "", number))
    return pieces


def _closing_remarks(source: str, pieces: list[Piece]) -> str:
    return "\n".join(source.splitlines()[pieces[-1].end :]).strip()


def _zone(pieces: list[Piece], index: int) -> int:
    return sum(piece.is_marker for piece in pieces[:index])


def _may_have_moved_a_marker(
    before: Seen, yours: str, mine: list[Piece], theirs: list[Piece], places: dict[int, int], added: list[int]
) -> bool:
    """That changes what is hidden. Where the course replaced a statement, only the rest of the text can tell."""
    if any(_zone(mine, index) != _zone(theirs, place) for index, place in places.items()):
        return True
    if len(places) + len(added) == len(mine) or not any(piece.is_marker for piece in mine):
        return False
    own = {line for index in added for line in range(mine[index - 1].end if index else 0, mine[index].end)}
    return digest("\n".join(text for line, text in enumerate(yours.splitlines()) if line not in own)) != before.text


def _counterparts(mine: list[Piece], theirs: list[Piece], known: list[str]) -> dict[int, int]:
    """Where each piece is in the course's version: the same one, or else the only new one that binds the same names."""
    places: dict[int, int] = {}
    for index, piece in sorted(enumerate(mine), key=lambda entry: entry[1].key not in known):
        same = [place for place, other in enumerate(theirs) if other.key == piece.key and place not in places.values()]
        places |= {index: same[0]} if same else {}
    for index, piece in enumerate(mine):
        if index not in places and piece.key in known and (bound := names.bound(piece.text)):
            free = [place for place in range(len(theirs)) if place not in places.values()]
            alike = [place for place in free if names.bound(theirs[place].text) == bound]
            places |= {index: alike[0]} if len(alike) == 1 else {}
    return places


def _room(index: int, mine: list[Piece], theirs: list[Piece], places: dict[int, int], known: list[str]) -> range:
    """The places among the course's pieces where an added one keeps its effect. Empty if there is none."""
    text, first, last = mine[index].text, 0, len(theirs)
    if _is_undone(index, mine, theirs, places, known):
        return range(0)
    for other, place in places.items():
        if mine[other].is_marker or depends(text, mine[other].text) or depends(text, theirs[place].text):
            first, last = (max(first, place + 1), last) if other < index else (first, min(last, place))
    for place, piece in enumerate(theirs):
        bound = names.bound(piece.text)
        if place in places.values() or not (_changed(text) & _mentioned(piece.text) or bound & _mentioned(text)):
            continue
        if _changed(text) & bound or names.bound(text) & _changed(piece.text):
            return range(0)
        # A new statement may give the addition a name that it had from one that is gone.
        if bound & _mentioned(text) - _bound_by([theirs[kept] for kept in places.values()]):
            first = max(first, place + 1)
        elif place >= first:
            last = min(last, place)
    return range(first, last + 1)


def _is_undone(index: int, mine: list[Piece], theirs: list[Piece], places: dict[int, int], known: list[str]) -> bool:
    """Whether the course took away a name that the addition works on, or corrected what the addition replaces."""
    text, given = mine[index].text, [piece for piece in mine if piece.key in known]
    if _mentioned(text) & (_bound_by(given) - _bound_by(theirs)):
        return True
    if names.bound(text, imports=False) & (_read_by(given) - _read_by(theirs)):
        return True
    corrected = [theirs[place] for other, place in places.items() if theirs[place].key != mine[other].key]
    replaced = names.bound(text, imports=False) - _read(text)
    return bool(replaced & _bound_by(corrected))


def _usual_place(index: int, mine: list[Piece], theirs: list[Piece], places: dict[int, int], known: list[str]) -> int:
    """After what it followed, or at the end if that is where it was."""
    following = next((other for other in range(index, len(mine)) if other in places or mine[other].key in known), None)
    if following is None or mine[following].is_marker:
        return len(theirs)
    return next((places[other] + 1 for other in reversed(range(index)) if other in places), 0)


def _bound_by(pieces: list[Piece]) -> set[str]:
    return {name for piece in pieces for name in names.bound(piece.text)}


def _read_by(pieces: list[Piece]) -> set[str]:
    return {name for piece in pieces for name in _read(piece.text)}


def _mentioned(source: str) -> set[str]:
    return _read(source) | names.bound(source)


def _read(source: str) -> set[str]:
    nodes = list(ast.walk(_tree(source)))
    read = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
    read += [node.target for node in nodes if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name)]
    return {node.id for node in read}


def _changed(source: str) -> set[str]:
    """What it binds, and what it may change in place, as `MOVES.append(case)` and `FEES["box"] = 1` do."""
    return {*names.bound(source), *_changed_in_place(_tree(source))}


def _changed_in_place(node: ast.AST) -> Iterator[str]:
    is_a_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    if is_a_call or isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        yield from (part.id for part in ast.walk(node) if isinstance(part, ast.Name))
    elif not isinstance(node, names.DEFINITIONS):
        for child in ast.iter_child_nodes(node):
            yield from _changed_in_place(child)


def _tree(source: str) -> ast.AST:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return ast.Pass()
