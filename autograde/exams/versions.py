"""Puts variants together into versions, so that one version's answers earn under a third on any other."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autograde.exams.exam import Pool

SWEEPS = 3
# So many versions can also be kept under a quarter, which leaves room for a swap.
FEW = 60


@dataclass
class Copying:
    """What one version's answers earn on another, as shares of the points.

    `too_alike` pairs reach a third, one way or both. The nearest of them are `reach` apart in the versions' order.
    """

    mean: float = 0
    most: float = 0
    too_alike: int = 0
    reach: int = 0


class Composer:
    """Compares a new version with all the earlier ones at once.

    Each variant has one long integer, with two lanes of bits for each earlier version: what that version's answer earns
    on it, and what its answer earns there. Adding a version's integers adds up every pair's points.
    """

    def __init__(self, pools: list[Pool], points: int, versions: Sequence[list[int]] = ()) -> None:
        self._tables, self._points = [pool.copied for pool in pools], points
        self._width = points.bit_length() + 1
        self._lanes = [[0] * len(table) for table in self._tables]
        # The sum of a variant's lanes.
        self._load = [[0] * len(table) for table in self._tables]
        self._ones = self._earned = self._most = self._too_alike = self._reach = 0
        self.versions: list[list[int]] = []
        for picks in versions:
            self.add(picks)

    @property
    def copying(self) -> Copying:
        pairs = len(self.versions) * (len(self.versions) - 1) or 1
        return Copying(self._earned / pairs / self._points, self._most / self._points, self._too_alike, self._reach)

    def compose(self, rng: random.Random, kept: Sequence[int | None] = ()) -> list[int]:
        """Adds a version. It has the variants in `kept`, but for each None."""
        kept = kept or [None] * len(self._tables)
        weights = [[each + rng.random() for each in load] for load in self._load]
        orders = [sorted(range(len(each)), key=each.__getitem__) for each in weights]
        picks = [order[0] if pick is None else pick for order, pick in zip(orders, kept, strict=True)]
        free = [slot for slot, pick in enumerate(kept) if pick is None]
        third, quarter = (self._reaching(math.ceil(self._points / part)) for part in (3, 4))
        total = self._total(picks)

        def fewest(total: int) -> tuple[int, ...]:
            return third(total).bit_count(), quarter(total).bit_count()

        def farthest(total: int) -> tuple[int, ...]:
            """The points in the lanes that are over. The latest versions have the highest lanes."""
            tops = third(total)
            return (total & ((tops << 1) - (tops >> self._width - 1)),)

        # Where it cannot be kept from all the earlier versions, it is kept from the latest.
        aim = quarter if len(self.versions) < FEW else third
        for is_over, cost in [(aim, fewest), *[(third, fewest)] * SWEEPS, *[(third, farthest)] * SWEEPS]:
            for slot in rng.sample(free, len(free)):
                if not is_over(total):
                    break
                lanes = self._lanes[slot]
                rest = total - lanes[picks[slot]]
                costs = [cost(rest + lanes[variant]) for variant in orders[slot]]
                picks[slot] = orders[slot][costs.index(min(costs))]
                total = rest + lanes[picks[slot]]
        self.add(picks)
        return picks

    def add(self, picks: list[int]) -> None:
        self._measure(picks)
        shift = 2 * self._width * len(self.versions)
        for table, lanes, load, pick in zip(self._tables, self._lanes, self._load, picks, strict=True):
            for variant, row in enumerate(table):
                taken, given = row[pick], table[pick][variant]
                if taken or given:
                    lanes[variant] |= (taken | given << self._width) << shift
                    load[variant] += taken + given
        self._ones |= (1 | 1 << self._width) << shift
        self.versions.append(picks)

    def _measure(self, picks: list[int]) -> None:
        total = self._total(picks)
        self._earned += sum(load[pick] for load, pick in zip(self._load, picks, strict=True))
        while self._reaching(self._most + 1)(total):
            self._most += 1
        over = self._reaching(math.ceil(self._points / 3))(total)
        while over:
            other = (over.bit_length() - 1) // (2 * self._width)
            distance = len(self.versions) - other
            self._too_alike, self._reach = self._too_alike + 1, min(self._reach or distance, distance)
            over &= (1 << 2 * self._width * other) - 1

    def _total(self, picks: list[int]) -> int:
        return sum(lanes[pick] for lanes, pick in zip(self._lanes, picks, strict=True))

    def _reaching(self, points: int) -> Callable[[int], int]:
        """The function that leaves the top bit of each lane that holds so many points or more."""
        tops = self._ones << self._width - 1
        bias = tops - self._ones * points
        return lambda total: (total + bias) & tops
