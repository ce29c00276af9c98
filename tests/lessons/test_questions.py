"""The course's own families of questions."""

import os
import subprocess
import sys
from collections import Counter

import pytest
from support import SOLUTIONS

from autograde.authoring.family_gate import family_problems
from autograde.authoring.master import read_lesson
from autograde.notebook.lesson import lesson_ids
from autograde.notebook.names import bound, mentioned
from autograde.questions.families import every_family, families_of

LESSONS = lesson_ids(SOLUTIONS)[1:23]
DIGESTS = """
import pathlib, sys, zlib
from autograde.questions.families import every_family
for family in every_family(pathlib.Path(sys.argv[1])):
    print(family.name, zlib.crc32(ascii([family.draw(seed) for seed in range(5)]).encode()))
"""


@pytest.fixture(scope="module")
def drawn():
    return [(family, family.draw(0)) for family in every_family(SOLUTIONS)]


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS)
def test_each_family_passes_its_gate(lesson):
    assert [problem for each in families_of(SOLUTIONS, lesson) for problem in family_problems(each, SOLUTIONS)] == []


def test_each_lesson_has_families_and_half_ask_for_code(drawn):
    counts = Counter(family.lesson for family, _ in drawn)
    assert [lesson for lesson in LESSONS if counts[lesson] < (3 if lesson < "15" else 1)] == []
    assert sum(question.is_code for _, question in drawn) >= len(drawn) / 2
    assert len({family.name for family, _ in drawn}) == len(drawn)


def test_no_question_defines_a_name_that_a_lesson_or_another_question_has(drawn):
    """Practice runs inside a lesson's notebook, and a paper's questions share one."""
    cells = [
        cell.source
        for lesson in lesson_ids(SOLUTIONS)
        for cell in read_lesson(SOLUTIONS, lesson).cells
        if cell.cell_type == "code"
    ]
    taken = set().union(*map(bound, cells), *map(mentioned, cells))
    defined = [(question, bound(f"{question.given}\n{question.starter}", imports=False)) for _, question in drawn]
    assert {name for _, names in defined for name in names} & taken == set()
    counts = Counter(name for question, names in defined if question.is_code for name in names)
    assert [name for name, count in counts.items() if count > 1] == []


def test_a_seed_gives_the_same_question_in_another_python():
    def digests(hash_seed):
        command = [sys.executable, "-c", DIGESTS, SOLUTIONS]
        return subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": hash_seed}, text=True).splitlines()

    assert digests("1") == digests("2")
