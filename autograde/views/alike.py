"""Submissions whose answers are a classmate's, or the model answers. It is for the instructor's eye, and no score's."""

from collections import defaultdict
from dataclasses import dataclass

from autograde.classroom.ledger import Ledger
from autograde.classroom.record import Shape
from autograde.lms.roster import Student
from autograde.scores.standings import Standing

# What must be shared, in nodes of the syntax tree or in words. docs/figures.md has the false alarms that these give.
LEAST_IF_ALL, LEAST_IF_ALL_BUT_ONE = 100, 150
MODEL = ""
# In a short lesson, what more students than this wrote alike is just the plain way to write it.
MOST_WORD_FOR_WORD = 4


@dataclass
class Alike:
    students: list[Student]
    is_the_model: bool
    exercises: list[str]
    is_word_for_word: bool = False


def alike_in(ledger: Ledger, scored: list[Standing]) -> list[Alike]:
    students = {standing.student.id: standing.student for standing in scored}
    shapes = {standing.student.id: standing.result.shapes or {} for standing in scored}
    groups, twins = groups_in({MODEL: ledger.record.model_shapes or {}} | shapes), _twins_in(scored)
    shown = [set(members) - {MODEL} for members, _ in groups]
    return [Alike([students[id] for id in ids], False, [], True) for ids in twins if set(ids) not in shown] + [
        Alike([students[id] for id in members if id != MODEL], MODEL in members, exercises, sorted(ids) in twins)
        for (members, exercises), ids in zip(groups, shown, strict=True)
    ]


def _twins_in(scored: list[Standing]) -> list[list[str]]:
    """However short the lesson: the very same file, or the same code and comments under another number."""
    files: dict[str, list[str]] = defaultdict(list)
    texts: dict[str, list[str]] = defaultdict(list)
    for standing in sorted(scored, key=lambda standing: standing.student.id):
        if (attempt := standing.attempt) and attempt.answers:
            files[attempt.digest].append(standing.student.id)
            texts[attempt.content] += [standing.student.id] if standing.result.shapes else []
    rare = [ids for ids in texts.values() if 1 < len(ids) <= MOST_WORD_FOR_WORD]
    return rare + [ids for ids in files.values() if len(ids) > 1 and not any({*ids} <= {*more} for more in rare)]


def is_too_short(ledger: Ledger) -> bool:
    return sum(shape.size for shape in (ledger.record.model_shapes or {}).values()) < LEAST_IF_ALL


def groups_in(shapes: dict[str, dict[str, Shape]]) -> list[tuple[list[str], list[str]]]:
    """Who shares which answers. All but one of each member's answers are shared, so changing one hides nothing."""
    holders: dict[frozenset[tuple[str, Shape]], list[str]] = defaultdict(list)
    for who, answers in shapes.items():
        for left_out in [None, *answers]:
            rest = frozenset((name, shape) for name, shape in answers.items() if name != left_out)
            if len(rest) > 1 and sum(shape.size for _, shape in rest) >= (
                LEAST_IF_ALL_BUT_ONE if left_out else LEAST_IF_ALL
            ):
                holders[rest].append(who)
    groups: list[tuple[list[str], list[str]]] = []
    listed: set[str] = set()
    for shared, members in sorted(holders.items(), key=lambda pair: (-len(pair[1]), -len(pair[0]), pair[1])):
        if len(members) > 1 and not listed.issuperset(members):
            groups.append((members, [name for name in shapes[members[0]] if name in dict(shared)]))
            listed.update(members)
    return groups
