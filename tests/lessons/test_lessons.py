"""Every lesson, discovered, through the gate. nbval runs the masters too: see pyproject.toml."""

import importlib
import json
import re
import shutil
import sys
import tarfile

import pytest
from support import ROOT, SOLUTIONS, cell, course, load, run

from agentlib.for_lessons import MACHINERY
from autograde.authoring.imports import undeclared
from autograde.authoring.master import exercises, read_lesson
from autograde.files import as_json
from autograde.notebook.lesson import lesson_ids
from autograde.notebook.names import bound

LESSONS = lesson_ids(SOLUTIONS)


@pytest.mark.parametrize("lesson", LESSONS)
def test_gate(lesson):
    assert course("check", lesson, cwd=ROOT) == f"{lesson}: no problems\n"


def test_notebooks_are_built():
    assert "up to date" in course("build", "--check", cwd=ROOT)


def test_each_lesson_links_to_the_next():
    for lesson, following in zip(LESSONS, LESSONS[1:], strict=False):
        assert (
            read_lesson(SOLUTIONS, lesson)
            .cells[-2 if lesson[:2] > "00" else -1]
            .source.count(f"(../{following}/{following}.ipynb)")
            == 2
        )


def test_the_course_is_as_large_as_it_says():
    found = [exercise for lesson in LESSONS for exercise in exercises(read_lesson(SOLUTIONS, lesson))]
    assert len(found) >= 150
    assert sum(exercise.is_code for exercise in found) >= 2 / 3 * len(found)
    assert len({variant.label for exercise in found for variant in exercise.of_kind("wrong")}) >= 200


def test_links_in_lessons_and_docs_lead_somewhere():
    for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*/*/*.ipynb")]:
        if path.suffix == ".md":
            text = path.read_text(encoding="utf-8")
        else:
            text = "\n".join(entry["source"] for entry in load(path)["cells"] if entry["cell_type"] == "markdown")
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)):
            assert (path.parent / target).exists(), f"{path}: {target}"


def test_editions_differ_only_in_prose_and_the_language_line():
    for lesson in LESSONS:
        ko, en = (
            [
                entry["source"]
                for entry in load(ROOT / "notebooks" / language / lesson / f"{lesson}.ipynb")["cells"]
                if entry["cell_type"] == "code"
            ]
            for language in ("ko", "en")
        )
        assert [source.replace('setup("ko")', 'setup("en")') for source in ko] == en


@pytest.fixture
def small_project(tmp_path):
    shutil.copytree(SOLUTIONS / "03_shared_state", tmp_path / "solutions" / "03_shared_state")
    return tmp_path


def test_a_misspelt_marker_stops_the_build(small_project):
    path = small_project / "solutions" / "03_shared_state" / "03_shared_state.ipynb"
    master = load(path)
    test = cell(master, "masked_test")
    test["source"] = test["source"].replace("HIDDEN TESTS", "HIDEN TESTS")
    path.write_bytes(as_json(master))
    assert "masked_test would show students" in course("build", cwd=small_project, succeeds=False)
    assert not (small_project / "notebooks").exists()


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
        ("import autograde.files, agentlibrary", ["autograde"]),
    ],
)
def test_every_way_to_reach_a_name_is_held_to_the_list(source, refused):
    assert [re.findall(r"use (\S+);", problem)[0] for problem in undeclared({"cell": source})] == refused


def test_every_name_for_lessons_is_there():
    for module, names in MACHINERY.items():
        assert set(names.split()) <= vars(importlib.import_module(module)).keys()


@pytest.mark.parametrize("format", [1, 2])
def test_checks_keeps_every_name_that_a_released_notebook_takes_from_it(format):
    with tarfile.open(ROOT / "tests" / "released" / f"format-{format}.tar.xz") as archive:
        stored = {
            found[1]: json.load(archive.extractfile(member))["cells"]
            for member in archive
            if (found := re.search(r"(?:work|source)/(\w+)/\1\.ipynb$", member.name))
        }
    assert len(stored) >= 23
    for lesson, cells in stored.items():
        code = "\n".join("".join(entry["source"]) for entry in cells if entry["cell_type"] == "code")
        used = re.findall(r"(?<![\w.])checks\.(\w+)", code)
        used += ", ".join(re.findall(r"from checks import (.+)", code)).replace(",", " ").split()
        assert set(used) <= set(bound((SOLUTIONS / lesson / "checks.py").read_text(encoding="utf-8"))), lesson


def test_the_audit_tries_mutants_and_explains_each_survivor():
    assert re.search(r"mutants \d\d+, .* unexplained 0", course("check", "03", "--audit", cwd=ROOT))


def test_check_finds_a_stale_file_and_changes_nothing(small_project):
    course("build", cwd=small_project)
    built = small_project / "notebooks" / "ko" / "03_shared_state" / "checks.py"
    built.write_text("edited", encoding="utf-8")
    assert "ko/03_shared_state/checks.py" in course("build", "--check", cwd=small_project, succeeds=False)
    assert built.read_text(encoding="utf-8") == "edited"


def test_the_capstone_leaves_a_program_and_tests_that_run_on_their_own(tmp_path):
    folder = shutil.copytree(SOLUTIONS / "22_capstone", tmp_path / "내 창구", ignore=shutil.ignore_patterns("output"))
    run(sys.executable, "-c", "from nbclient.cli import main; main()", "22_capstone.ipynb", cwd=folder)
    typed = "Please refund order A-1001.\nn\nPlease refund order A-1001.\ny\n"
    said = run(sys.executable, "refund_desk.py", cwd=folder / "output", input=typed).stdout
    assert said.index("was not refunded") < said.index("45000")
    assert " passed" in run(sys.executable, "-m", "pytest", "test_refund_desk.py", cwd=folder / "output").stdout


def test_the_glossary_names_a_term_for_every_lesson_that_teaches_one():
    numbers = set(re.findall(r"\| (\d\d) \|\n", (ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")))
    assert numbers == {lesson[:2] for lesson in LESSONS}
