"""Keeping versions apart, and telling an unfair one from chance."""

import itertools
import random

import pytest

from agentlib.languages import Phrase
from autograde.exams.exam import Exam, Pool, Slot
from autograde.exams.versions import Composer
from autograde.views.exam_comparison import Sitting, compare
from autograde.views.pages import page


def pools_of(rng, slots, variants):
    """Each question has 4 points, of which another's answer earns a tenth on average."""
    rows = range(variants)
    return [
        Pool([], [[4 if a == b else rng.choice([0] * 17 + [2, 2, 4]) for b in rows] for a in rows])
        for _ in range(slots)
    ]


@pytest.mark.parametrize(("slots", "count", "are_all_apart"), [(12, 120, True), (4, 12, True), (3, 80, False)])
def test_the_figures_are_those_of_every_pair(slots, count, are_all_apart):
    rng = random.Random(slots)
    pools, points = pools_of(rng, slots, 32), 4 * slots
    composer = Composer(pools, points)
    versions = [composer.compose(rng) for _ in range(count)]
    earned = {
        (a, b): sum(pool.copied[x][y] for pool, x, y in zip(pools, versions[a], versions[b], strict=True)) / points
        for a, b in itertools.permutations(range(count), 2)
    }
    alike = {tuple(sorted(pair)) for pair, share in earned.items() if share >= 1 / 3}
    found = composer.copying
    assert (found.mean, found.most) == pytest.approx((sum(earned.values()) / len(earned), max(earned.values())))
    assert (found.too_alike, found.reach) == (len(alike), min((b - a for a, b in alike), default=0))
    assert not alike if are_all_apart else found.reach > 3
    assert Composer(pools, points, versions).copying == found


def a_class(seed, students, versions, spoil):
    """`spoil` says, of a version's variants and a question's place, whether nobody can answer it."""
    rng = random.Random(seed)
    exam = Exam("final", "", "", ["01"], 60, True, ["en"])
    exam.slots = [Slot(number, "", Phrase("주제", "Topic"), "01", 5, "writing", 2, False) for number in range(1, 9)]
    exam.versions = {
        f"v{n:03}": [n if versions <= 32 else rng.randrange(32) for _ in range(8)] for n in range(versions)
    }
    sittings = []
    for version, picks in itertools.islice(itertools.cycle(exam.versions.items()), students):
        skill = rng.uniform(0.5, 1)
        points = [0 if spoil(picks, place) else 2 * sum(rng.random() < skill for _ in "ab") for place in range(8)]
        sittings.append(Sitting(version, points))
    return exam, compare(exam, sittings)


def test_a_broken_variant_shows_among_500_versions():
    exam, found = a_class(0, 500, 500, lambda picks, place: place == 2 and picks[2] == 6)
    assert [(group.slot.number, group.name) for group in found.unfair] == [(3, "7")]
    shown = page("exam_comparison.html", "en", exam=exam, found=found, count=500, fewest=4)
    assert "Question 3, variant 7" in shown and "Whole versions cannot be compared" in shown


def test_a_hard_version_and_a_broken_question_show():
    _, found = a_class(0, 60, 4, lambda picks, place: place == 7 or (picks[0] == 1 and place < 4))
    assert [group.name for group in found.unfair if not group.slot] == ["v001"]
    assert found.questions[7].is_suspect and not found.questions[0].is_suspect


def test_fair_exams_seldom_raise_an_alarm():
    assert sum(bool(a_class(seed, 60, 4, lambda *_: False)[1].unfair) for seed in range(100)) <= 5
