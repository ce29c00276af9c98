"""An exam's questions, variants and versions side by side. Only a gap that chance would hardly make is called one."""

import math
import statistics
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from markupsafe import Markup

from autograde.classroom.ledger import Ledger
from autograde.exams.exam import Exam, Slot
from autograde.scores.standings import Standing
from autograde.views.pages import page

FEWEST_IN_A_GROUP, FEWEST_TO_CORRELATE = 4, 10
# For the whole exam, however many groups are compared.
FALSE_ALARMS = 0.05
TOO_HARD = 0.15


@dataclass
class Sitting:
    """One student's version, and their points for each question."""

    version: str
    points: list[float]


@dataclass
class Group:
    """Those who sat one variant of `slot`, or with no slot one version. `mean` and `others` are shares of the points."""

    slot: Slot | None
    name: str
    versions: list[str]
    students: int
    mean: float
    others: float
    chance: float


@dataclass
class QuestionTally:
    """`correlation` is with the rest of the paper, and `groups` are its variants that could be compared."""

    slot: Slot
    mean: float
    correlation: float | None
    groups: list[Group]

    @property
    def is_suspect(self) -> bool:
        return self.mean < TOO_HARD or (self.correlation or 0) < 0


@dataclass
class Comparison:
    """`by_version` has each version's number of students, and its mean points for each question."""

    questions: list[QuestionTally] = field(default_factory=list)
    versions: list[Group] = field(default_factory=list)
    by_version: dict[str, tuple[int, list[float]]] = field(default_factory=dict)

    @property
    def compared(self) -> list[Group]:
        return [*self.versions, *(group for question in self.questions for group in question.groups)]

    @property
    def unfair(self) -> list[Group]:
        compared = self.compared
        return [group for group in compared if group.chance < FALSE_ALARMS / len(compared)]


def comparison_of(ledger: Ledger, scored: list[Standing]) -> Markup:
    """A part of the report, which is empty for a lesson."""
    if not (exam := ledger.exam):
        return Markup()
    sittings = [
        Sitting(
            ledger.version_of(standing.student.id),
            [standing.cells.get(slot.id) or 0 for slot in exam.slots],
        )
        for standing in scored
        if not standing.unmarked
    ]
    values = {"exam": exam, "found": compare(exam, sittings), "count": len(sittings), "fewest": FEWEST_IN_A_GROUP}
    return Markup(page("exam_comparison.html", ledger.classroom.language, **values))


def compare(exam: Exam, sittings: list[Sitting]) -> Comparison:
    found, known = Comparison(), [each for each in sittings if each.version in exam.versions]
    versions = [each.version for each in known]
    for place, slot in enumerate(exam.slots if sittings else []):
        points, correlation = [each.points[place] for each in sittings], None
        if len(sittings) >= FEWEST_TO_CORRELATE:
            with suppress(statistics.StatisticsError):  # Everyone has the same points.
                correlation = statistics.correlation(
                    points, [sum(each.points) - each.points[place] for each in sittings]
                )
        variants = [str(exam.versions[version][place] + 1) for version in versions]
        groups = _groups(slot, variants, versions, [each.points[place] / slot.points for each in known])
        found.questions.append(QuestionTally(slot, statistics.fmean(points) / slot.points, correlation, groups))
    found.versions = _groups(None, versions, versions, [sum(each.points) / exam.points for each in known])
    rows = defaultdict(list)
    for each in known:
        rows[each.version].append(each.points)
    for version in filter(rows.__contains__, exam.versions):
        found.by_version[version] = len(rows[version]), list(map(statistics.fmean, zip(*rows[version], strict=True)))
    return found


def _groups(slot: Slot | None, names: list[str], versions: list[str], shares: list[float]) -> list[Group]:
    members = defaultdict(list)
    for name, version, share in zip(names, versions, shares, strict=True):
        members[name].append((version, share))
    total, groups = sum(shares), []
    middle = total / (len(shares) or 1)
    below = sum(share < middle for share in shares)
    for name, pairs in members.items():
        count, own = len(pairs), [share for _, share in pairs]
        if FEWEST_IN_A_GROUP <= count <= len(shares) - FEWEST_IN_A_GROUP:
            chance = _fisher(sum(share < middle for share in own), count, below, len(shares))
            means = sum(own) / count, (total - sum(own)) / (len(shares) - count)
            groups.append(Group(slot, name, sorted({version for version, _ in pairs}), count, *means, chance))
    return groups


def _fisher(found: int, drawn: int, marked: int, among: int) -> float:
    """The exact chance of so many, or so few, of the `marked` in a group `drawn` at random. Two-sided."""
    ways = [math.comb(marked, count) * math.comb(among - marked, drawn - count) for count in range(drawn + 1)]
    return sum(each for each in ways if each <= ways[found]) / sum(ways)
