"""A lesson's model answers, cut into the pieces in which a learner gets them. It never holds a test."""

import random
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from autograde import files

MOST_SHUFFLED_LINES, MOST_SHUFFLED_PIECES = 14, 10


@dataclass
class Portion:
    """`reason` is by language. `ruled_out` has wrong values, each with the name of its mistake in checks.py."""

    text: str
    reason: dict[str, str] = field(default_factory=dict)
    ruled_out: dict[str, str] = field(default_factory=dict)


@dataclass
class Solution:
    """In one language. A "value" is a choice, or a prediction if it has `runs`: code to step through, by its label."""

    kind: Literal["code", "value", "written"]
    text: str
    pieces: list[Portion]
    runs: dict[str, str] = field(default_factory=dict)

    @property
    def puzzles(self) -> list[list[str]]:
        """The rows of each, in the right order: lines, or pieces if there are many, or pieces by function."""
        lines = [line for line in self.text.split("\n") if line.strip()]
        pieces = [piece.text.strip("\n") for piece in self.pieces]
        groups = [lines] if len(lines) <= MOST_SHUFFLED_LINES else _by_function(pieces)
        return [rows for rows in groups if self.kind == "code" and len(set(rows)) > 1]


# By language, and then by exercise.
Key = dict[str, dict[str, Solution]]


def _by_function(pieces: list[str]) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for index, piece in enumerate(pieces):
        has_room = len(pieces) > MOST_SHUFFLED_PIECES and len(groups[-1]) >= 3 and len(pieces) - index >= 3
        if has_room and re.match(r" {0,4}(@|(async )?def |class )", piece):
            groups.append([])
        groups[-1].append(piece)
    return groups


def shuffled(rows: list[str]) -> list[str]:
    """The same each time. Of a few tries, the one that leaves fewest rows in their place."""
    draw = random.Random("\n".join(rows))
    tries = [*(draw.sample(rows, len(rows)) for _ in range(8)), rows[1:] + rows[:1]]
    return min(tries, key=lambda order: sum(one == other for one, other in zip(order, rows, strict=True)))


def key_path(notebooks: Path, lesson: str) -> Path:
    """Beside the editions, so that it is never copied into a work folder or handed in."""
    return notebooks / "answers" / f"{lesson}.json"


def as_stored(key: Key) -> bytes:
    def stored(answer: Solution) -> dict[str, Any]:
        return asdict(answer) | {"runs": list(answer.runs.items())}  # The file's keys are sorted.

    return files.as_json({code: {id: stored(answer) for id, answer in key[code].items()} for code in key})


def read_key(path: Path) -> Key:
    """Empty if the file is missing or damaged."""

    def answer(stored: dict[str, Any]) -> Solution:
        pieces = [Portion(**piece) for piece in stored["pieces"]]
        return Solution(stored["kind"], stored["text"], pieces, dict(stored["runs"]))

    try:
        found = files.read_record(path, {})
        return {code: {id: answer(stored) for id, stored in found[code].items()} for code in found}
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}
