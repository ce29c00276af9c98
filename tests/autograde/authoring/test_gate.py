"""`course check` finds what is wrong with a lesson."""

import importlib
import re
import sys

import pytest
from support import ROOT, cell, course, load, run

from agentlib.for_lessons import MACHINERY
from autograde.authoring.imports import undeclared
from autograde.files import as_json


@pytest.mark.slow
def test_the_gate_can_fail(small_project):
    path = small_project / "solutions" / "03_shared_state" / "03_shared_state.ipynb"
    master = load(path)
    master["cells"][0]["source"] = "Only English"
    cell(master, "masked_test")["source"] = "checks.masked(masked, turns=[])"
    path.write_bytes(as_json(master))
    said = run(sys.executable, "-m", "course", "check", cwd=small_project, succeeds=False).stdout
    assert all(
        problem in said for problem in ["<!-- ko -->", "masked: needs hidden tests", "inside the markers", "it passed"]
    )


@pytest.mark.slow
def test_the_gate_refuses_a_name_that_is_not_for_lessons(small_project):
    folder = small_project / "solutions" / "03_shared_state"
    (folder / "story.py").write_text("from agentlib.watchdog import Gone", encoding="utf-8")
    master = load(folder / "03_shared_state.ipynb")
    cell(master, "masked_test")["source"] += "\nagentlib.slips.explain"
    (folder / "03_shared_state.ipynb").write_bytes(as_json(master))
    said = run(sys.executable, "-m", "course", "check", cwd=small_project, succeeds=False).stdout
    assert "story.py: lessons may not use agentlib.watchdog;" in said and "may not use agentlib.slips;" in said


@pytest.mark.parametrize(
    ("source", "refused"),
    [
        ("from agentlib import sample, shop\nsample.question.upper(), shop.Orders.refund", []),
        ("from agentlib.offline import phrases\nphrases.read('')", []),
        ("from agentlib.offline import phrases as p\np.secret.more", ["agentlib.offline.phrases.secret"]),
        ("import agentlib.shop\nagentlib.shop.tools.X", ["agentlib.shop.tools"]),
        ("def f():\n    from agentlib.checking.trial import Trial", ["agentlib.checking.trial"]),
        ("from agentlib.blocks import *", ["agentlib.blocks.*"]),
        ("import autograde.files, agentlibrary", ["autograde.files"]),
    ],
)
def test_every_way_to_reach_a_name_is_held_to_the_list(source, refused):
    assert [re.findall(r"use (\S+);", problem)[0] for problem in undeclared({"cell": source})] == refused


def test_every_name_for_lessons_is_there():
    for module, names in MACHINERY.items():
        assert set(names.split()) <= vars(importlib.import_module(module)).keys()


@pytest.mark.slow
def test_the_audit_tries_mutants_and_explains_each_survivor():
    assert re.search(r"mutants \d\d+, .* unexplained 0", course("check", "03", "--audit", cwd=ROOT))
