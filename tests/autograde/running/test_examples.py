"""The grader leaves out the course's examples only where no verdict can depend on them."""

from unittest.mock import Mock

import pytest
from support import LESSON, SOLUTIONS, cell, code, insert_after

from autograde.files import as_json
from autograde.notebook.cells import grade_id
from autograde.notebook.lesson import lesson_ids
from autograde.notebook.reading import parse
from autograde.notebook.repair import lay_out
from autograde.running import examining
from autograde.running.examining import examine
from autograde.running.limits import Limits
from autograde.running.runner import Runner, _modules_imported

LEANING_ON_AN_EXAMPLE = {
    "reads_its_name": "assert roles == ('user', 'assistant')",
    "reads_what_it_changed": "assert len(LeakyAgent.history) == 1",
    "reads_its_default_argument": "assert len(leaky_log('x')) == 3",
    "adds_to_its_text": "customer += 's'",
    "adds_to_it_in_brackets": "(roles) += ('x',)",
    "deletes_its_name": "del shallow",
    "deletes_two_names": "mine = 1\ndel mine, shallow",
    "looks_it_up_by_text": "assert globals()['ro' + 'les']",
    "imports_the_notebook": "import __main__\nassert __main__.roles",
    "reads_it_in_a_class": "class Kept:\n    roles = roles",
    "uses_its_import": "copy.copy(1)",
    "asks_its_frame": "import sys\nassert sys._getframe().f_locals['roles']",
    "imports_it_by_text": "import importlib\nassert importlib.import_module('__ma' + 'in__').roles",
}


@pytest.fixture(scope="module")
def runner():
    with Runner(SOLUTIONS / LESSON, Limits()) as runner:
        yield runner


def outcomes_and_runs(answers, lesson03, runner):
    notebook, counted = lesson03.solved(), Mock(wraps=runner)
    for id, source in answers.items():
        cell(notebook, id)["source"] = source
    found = examine(lay_out(parse(as_json(notebook)), lesson03.template), lesson03.template, counted, briefly=True)
    return [verdict.outcome for verdict in found.verdicts.values()], counted.run.call_count


def leaning(name, lesson03):
    answer = cell(lesson03.solved(), "masked")["source"]
    return {"masked": f"{LEANING_ON_AN_EXAMPLE[name]}\n{answer}"}


@pytest.mark.parametrize("name", LEANING_ON_AN_EXAMPLE)
def test_an_answer_that_leans_on_an_example_has_it(name, lesson03, runner):
    is_out_of_sight = name in ("asks_its_frame", "imports_it_by_text")
    assert outcomes_and_runs(leaning(name, lesson03), lesson03, runner) == (["passed"] * 6, 1 + is_out_of_sight)


@pytest.mark.parametrize("name", LEANING_ON_AN_EXAMPLE)
def test_a_lost_point_is_confirmed_whatever_was_left_out(name, lesson03, runner, monkeypatch):
    def every_example(cells, written, template):
        return {
            index for index, entry in enumerate(cells) if not grade_id(entry) and entry["id"] not in template.needed
        }

    monkeypatch.setattr(examining, "unneeded", every_example)
    assert outcomes_and_runs(leaning(name, lesson03), lesson03, runner) == (["passed"] * 6, 2)


def test_a_mistake_that_no_example_can_reach_takes_one_run(lesson03, runner):
    wrong = {"plus_equals": "b_count, b_tags = 0, []", "masked": "import copy\ndef masked(h):\n    return copy.copy(h)"}
    outcomes, runs = outcomes_and_runs(wrong, lesson03, runner)
    assert (outcomes.count("failed"), runs) == (2, 1)


def test_examples_run_beside_a_students_own_cell_and_not_otherwise(room, lesson03):
    with_own_cell = lesson03.solved()
    insert_after(with_own_cell, "masked", code("print(1)"))
    room.submit("plain", lesson03.solved())
    room.submit("own", with_own_cell)
    room.course("grade", "3")
    ran = {
        name: any(entry["outputs"] for entry in room.autograded(name)["cells"] if "print(roles[0]" in entry["source"])
        for name in ("plain", "own")
    }
    assert ran == {"plain": False, "own": True}


@pytest.mark.parametrize("lesson", lesson_ids(SOLUTIONS)[1:])
def test_the_sdk_is_loaded_before_any_answers_time_begins(lesson):
    checks = "".join(path.read_text(encoding="utf-8") for path in (SOLUTIONS / lesson).glob("[cs]*.py"))
    assert ("anthropic" in _modules_imported(SOLUTIONS / lesson) or "import anthropic" in checks) == (lesson > "10")
