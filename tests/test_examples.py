"""The grader leaves out the course's examples only where no verdict can depend on them."""

import pytest
from support import FULL, SOLUTIONS, cell, code, insert_after

from autograde.notebook.lesson import lesson_ids
from autograde.running.runner import _modules_imported

LEANING_ON_AN_EXAMPLE = {
    "reads_its_name": "assert roles == ('user', 'assistant')",
    "reads_what_it_changed": "assert len(LeakyAgent.history) == 1",
    "reads_its_default_argument": "assert len(leaky_log('x')) == 3",
    "adds_to_its_number": "number += 1",
    "deletes_its_name": "del shallow",
    "looks_it_up_by_text": "assert globals()['same_' + 'number'] == 0",
    "imports_the_notebook": "import __main__\nassert __main__.same_items == ['new']",
    "reads_it_in_a_class": "class Kept:\n    roles = roles",
}


def test_an_answer_that_leans_on_an_example_has_it(room, lesson03):
    for name, source in LEANING_ON_AN_EXAMPLE.items():
        notebook = lesson03.solved()
        cell(notebook, "masked")["source"] = f"{source}\n{cell(notebook, 'masked')['source']}"
        room.submit(name, notebook)
    notebook = lesson03.solved()
    cell(notebook, "masked")["source"] = cell(notebook, "masked")["source"].replace("import copy", "")
    room.submit("uses_its_import", notebook)
    room.course("grade", "3")
    assert set(room.outcomes().values()) == {("graded", str(FULL))}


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
