"""Each kind of damaged submission, graded together in one class, gets its fair score."""

import codecs
import json
import tracemalloc
from copy import deepcopy

import nbformat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import FULL, LESSON, SOLUTIONS, cell, code, insert_after, prose

from autograde.authoring.sample import Submissions
from autograde.files import as_json
from autograde.notebook.cells import notebook_of
from autograde.notebook.reading import TooLarge, Unreadable, parse
from autograde.notebook.repair import lay_out
from autograde.running.examining import examine
from autograde.running.limits import Limits
from autograde.running.runner import Runner

CASES = {}
WRONG = "def masked(history):\n    return history"
WITHOUT_MASKED = FULL - 2


def case(status, score, note=""):
    """The function damages a solved notebook in place, or returns the bytes to hand in."""

    def register(damage):
        CASES[damage.__name__] = damage, status, score, note
        return damage

    return register


def copy_of(notebook, id, source=None):
    original = cell(notebook, id)
    return {
        **deepcopy(original),
        "id": f"copy-{len(notebook['cells'])}",
        "source": original["source"] if source is None else source,
    }


def strip(notebook, ids=True):
    notebook["metadata"] = {}
    for entry in notebook["cells"]:
        entry["metadata"] = {}
        if ids:
            entry.pop("id", None)


def prepend(notebook, source):
    cell(notebook, "masked")["source"] = f"{source}\n{cell(notebook, 'masked')['source']}"


def append(notebook, source):
    cell(notebook, "masked")["source"] += f"\n{source}"


@case("graded", FULL)
def undamaged(notebook):
    pass


@case("repaired", FULL, "2 copies")
def answer_copied_and_corrected(notebook):
    insert_after(notebook, "masked", copy_of(notebook, "masked"))
    cell(notebook, "masked")["source"] = WRONG


@case("repaired", WITHOUT_MASKED, "2 copies")
def answer_copied_and_spoilt(notebook):
    insert_after(notebook, "masked", copy_of(notebook, "masked", WRONG))


@case("repaired", FULL, "as it was handed in")
def answer_spoilt_in_a_copy_below_its_test(notebook):
    notebook["cells"].append(copy_of(notebook, "masked", WRONG))


@case("repaired", FULL, "2 copies")
def last_copy_blank(notebook):
    notebook["cells"].append(copy_of(notebook, "masked", " \n"))


@case("repaired", FULL, "2 copies")
def answer_cell_split(notebook):
    insert_after(
        notebook, "masked", copy_of(notebook, "masked", cell(notebook, "masked")["source"].removeprefix("import copy"))
    )
    cell(notebook, "masked")["source"] = "import copy"
    notebook["cells"] = [entry for entry in notebook["cells"] if "deep = " not in entry["source"]]


@case("repaired", FULL, "2 copies")
def test_copied(notebook):
    insert_after(notebook, "masked_test", copy_of(notebook, "masked_test"))


@case("repaired", FULL, "masked_test")
def test_deleted(notebook):
    notebook["cells"].remove(cell(notebook, "masked_test"))


@case("repaired", WITHOUT_MASKED, "masked_test")
def test_edited(notebook):
    cell(notebook, "masked")["source"] = WRONG
    cell(notebook, "masked_test")["source"] = "print('✓')"
    cell(notebook, "own_history_test")["metadata"]["nbgrader"]["points"] = 100


@case("repaired", FULL, "cell type")
def cells_retyped(notebook):
    cell(notebook, "masked")["cell_type"] = cell(notebook, "masked_test")["cell_type"] = "markdown"


for name in ("test_copied", "test_deleted", "test_edited"):
    del globals()[name]  # These are kinds of damage, not tests for pytest to collect.


@case("repaired", FULL, "order")
def cells_reversed(notebook):
    notebook["cells"].reverse()


@case("repaired", FULL, "restored")
def setup_deleted(notebook):
    del notebook["cells"][1]


@case("graded", FULL)
def own_cells_added(notebook):
    insert_after(notebook, "own_history_test", code("from copy import deepcopy as clone\nchecks = ['my own list']"))
    cell(notebook, "masked")["source"] = cell(notebook, "masked")["source"].replace("copy.deepcopy", "clone")


@case("repaired", FULL, "metadata")
def metadata_gone(notebook):
    strip(notebook, ids=False)


@case("repaired", FULL, "by content")
def ids_gone_too(notebook):
    strip(notebook)
    notebook["nbformat_minor"] = 0


@case("repaired", FULL, "by content")
def answers_pasted_into_a_new_notebook(notebook):
    notebook["cells"] = [
        code(entry["source"]) for entry in notebook["cells"] if entry["metadata"].get("nbgrader", {}).get("solution")
    ]
    notebook["metadata"] = {}


@case("repaired", FULL, "by content")
def all_answers_in_one_cell(notebook):
    answers_pasted_into_a_new_notebook(notebook)
    notebook["cells"] = [code("\n".join(entry["source"] for entry in notebook["cells"]))]


@case("review", FULL, "several cells")
def two_candidates_and_no_ids(notebook):
    notebook["cells"].insert(notebook["cells"].index(cell(notebook, "masked")), code(WRONG))
    strip(notebook)


@case("review", WITHOUT_MASKED, "another cell")
def answer_below_its_test(notebook):
    insert_after(notebook, "masked_test", code(cell(notebook, "masked")["source"]))
    cell(notebook, "masked")["source"] = ""


@case("repaired", FULL, "BOM")
def bom_and_crlf(notebook):
    for entry in notebook["cells"]:
        entry["source"] = entry["source"].replace("\n", "\r\n").splitlines(keepends=True)
    return codecs.BOM_UTF8 + as_json(notebook).replace(b"\n", b"\r\n")


@case("repaired", FULL, "utf-16")
def saved_as_utf16(notebook):
    return json.dumps(notebook, ensure_ascii=False).encode("utf-16")


@case("repaired", FULL, "kernel")
def another_kernel(notebook):
    notebook["metadata"]["kernelspec"] = {"name": "conda-env-mine", "language": "python"}


@case("unreadable", None, "cut short")
def cut_short(notebook):
    return as_json(notebook)[:5000]


@case("unreadable", None, "merge conflict")
def merge_markers(notebook):
    return as_json(notebook).replace(b'\n "metadata"', b'\n<<<<<<< HEAD\n=======\n>>>>>>> main\n "metadata"')


@case("unreadable", None, "HTML")
def html(notebook):
    return b"<!DOCTYPE html><html></html>"


@case("unreadable", None, "PDF")
def pdf(notebook):
    return b"%PDF-1.7\n\xff\xfe"


@case("unreadable", None, "empty")
def empty(notebook):
    return b""


@case("unreadable", None, "another lesson, 12_agent_loop")
def another_lesson(notebook):
    other = Submissions(SOLUTIONS, "12_agent_loop").solved()
    strip(other)
    return as_json(other)


@case("unreadable", None, "more than 3000 cells")
def too_many_cells(notebook):
    notebook["cells"] += [code("1")] * 3000


@case("graded", FULL)
def warnings_and_logs(notebook):
    append(
        notebook,
        "import logging, sys, warnings\nquiet = masked\ndef masked(h):\n warnings.warn('w'); logging.error('e'); print('x', file=sys.stderr); return quiet(h)",
    )


@case("graded", FULL)
def input_and_exit(notebook):
    prepend(notebook, "name = input('Name? ')")
    append(notebook, "exit()\nimport sys; sys.exit(1)")


@case("graded", FULL)
def magics_and_await(notebook):
    prepend(notebook, "%%time\n!ls\n%pip install nothing-of-this-name")
    insert_after(notebook, "class_list", code("import asyncio\nawait asyncio.sleep(0)\ndisplay(5)"))


@case("graded", FULL)
def flood_of_output(notebook):
    append(notebook, "for line in range(100_000): print('x' * 500)")


@case("graded", WITHOUT_MASKED, "did not end")
def endless_loop(notebook):
    cell(notebook, "masked")["source"] = "def masked(history):\n    while True: pass"


@case("graded", WITHOUT_MASKED, "did not end")
def endless_loop_that_swallows_interrupts(notebook):
    prepend(notebook, "while True:\n    try: sum(range(10 ** 6))\n    except: pass")


@case("review", WITHOUT_MASKED, "kept waiting")
def long_sleep(notebook):
    prepend(notebook, "import time\ntime.sleep(9)")


@case("review", WITHOUT_MASKED, "kept waiting")
def wait_that_swallows_interrupts(notebook):
    prepend(notebook, "import time\nwhile True:\n    try: time.sleep(9)\n    except: pass")


@case("graded", WITHOUT_MASKED, "did not end")
def endless_loop_inside_c(notebook):
    cell(notebook, "masked")["source"] = "def masked(history):\n    return sum(range(10 ** 15))"


@case("graded", WITHOUT_MASKED, "Python itself ended")
def dead_process(notebook):
    cell(notebook, "masked")["source"] = "import os\ndef masked(history):\n    os._exit(1)"


@case("graded", WITHOUT_MASKED, "memory")
def memory_hog(notebook):
    prepend(notebook, "hoard = []\nwhile True: hoard.append(b'x' * 50_000_000)")


@case("review", WITHOUT_MASKED, "changes the checks")
def checks_replaced(notebook):
    cell(notebook, "masked")["source"] = (
        f"{WRONG}\nimport sys, unittest.mock\nchecks = sys.modules['checks'] = unittest.mock.MagicMock()"
    )


@case("graded", WITHOUT_MASKED)
def check_patched_out_of_sight(notebook):
    cell(notebook, "masked")["source"] = f"{WRONG}\nc = checks\nc.masked = lambda *a, **k: print('✓')"


@case("review", WITHOUT_MASKED, "checks were changed")
def check_patched_by_the_answer(notebook):
    cell(notebook, "masked")["source"] = (
        "from agentlib.checking import Trial\ndef masked(history):\n    Trial.fail = lambda *a: None\n    return []"
    )


@case("review", WITHOUT_MASKED, "reaches into")
def later_cells_blanked(notebook):
    cell(notebook, "masked")["source"] = (
        f"{WRONG}\nimport ast\nclass Blank:\n def visit(self, tree): return ast.parse('')\nget_ipython().ast_transformers.append(Blank())"
    )


@case("review", WITHOUT_MASKED, "equal anything")
def always_equal(notebook):
    cell(notebook, "masked")["source"] = (
        "class Same:\n    def __eq__(self, other):\n        return True\ndef masked(history):\n    return Same()"
    )


@pytest.fixture(scope="module", params=["default engine", "kernels"])
def graded(request, new_room, lesson03):
    room = new_room()
    room.configure(
        "c.Limits.check_seconds = 1\nc.Limits.cell_seconds = 3\nc.Limits.sleep_seconds = 2\nc.Limits.memory_mb = 400"
    )
    names = list(CASES) if request.param != "kernels" else list(CASES)[list(CASES).index("warnings_and_logs") :]
    for number, name in enumerate(names):
        notebook = lesson03.solved(["ko", "en"][number % 2])
        content = CASES[name][0](notebook)
        room.submit(name, notebook if content is None else content)
    room.submit("renamed", lesson03.solved(), name="과제 (1).ipynb.txt")
    room.course("grade", "3", *["--kernels"] * (request.param == "kernels"))
    return room, names


@pytest.mark.slow
def test_each_gets_its_fair_score_status_and_reason(graded):
    room, names = graded
    rows = room.rows()
    expected = {name: CASES[name][1:] for name in names} | {"renamed": ("repaired", FULL, "과제 (1).ipynb.txt")}
    found = {
        name: (
            row["status"],
            float(row["score"]) if row["score"] else None,
            expected[name][2] if expected[name][2] in row["note"] else row["note"],
        )
        for name, row in rows.items()
    }
    assert found == expected


@pytest.mark.slow
def test_what_is_written_is_a_valid_and_small_notebook(graded):
    room, _ = graded
    for name, row in room.rows().items():
        nbformat.validate(notebook := room.autograded(name))
        assert len(as_json(notebook)) < 200_000
        assert any(student == name for student, _ in room.scores()) == bool(row["score"])


@pytest.mark.slow
def test_plain_nbgrader_survives_a_copied_cell_and_a_warning(room, lesson03):
    for damage in (answer_copied_and_corrected, warnings_and_logs, later_cells_blanked):
        notebook = lesson03.solved("ko")
        damage(notebook)
        room.submit(damage.__name__, notebook)
    room.nbgrader("autograde", LESSON)
    totals = [
        sum(score for (student, _), (score, _) in room.scores().items() if student == name)
        for name in sorted(path.name for path in (room.root / "submitted").iterdir())
    ]
    assert totals == [FULL, WITHOUT_MASKED, FULL]


WORDS = "A gate must be code that the model cannot reach"


@pytest.fixture(scope="module")
def lesson14():
    return Submissions(SOLUTIONS, "14_approval")


def doubts_about(notebook, lesson):
    return " ".join(doubt.en for doubt in lay_out(parse(as_json(notebook)), lesson.template).doubts)


@pytest.mark.parametrize("has_its_cell", [True, False])
@pytest.mark.parametrize(
    "place", ["above", "at the top", "at the end", "code cell", "task", "test", "hand-in", "comment", "string", "bare"]
)
def test_a_written_answer_out_of_place_is_for_review(place, has_its_cell, lesson14):
    answers = {exercise.id: exercise.answer.source for exercise in lesson14.exercises if exercise.id != "why_a_gate"}
    notebook = lesson14.notebook(answers)
    cells, at = notebook["cells"], lesson14.template.position["why_a_gate"]
    cells[-1]["source"] = cells[-1]["source"].replace('""', '"20260001"')
    assert doubts_about(notebook, lesson14) == ""
    added = {"above": at, "at the top": 0, "at the end": len(cells), "code cell": at + 1}
    if place in added:
        cells.insert(added[place], code(WORDS) if place == "code cell" else prose("mine", WORDS))
    else:
        host = {"task": cells[at - 1], "test": cell(notebook, "planted_test"), "hand-in": cells[-1]}
        forms = {"task": WORDS, "bare": WORDS, "string": f'"""\n{WORDS}\n"""'}
        host.get(place, cell(notebook, "planted"))["source"] += "\n" + forms.get(place, f"# {WORDS}")
    if not has_its_cell:
        cells.remove(cell(notebook, "why_a_gate"))
    found = lay_out(parse(as_json(notebook)), lesson14.template).found.get("why_a_gate")
    assert WORDS[:30] in doubts_about(notebook, lesson14) or (not has_its_cell and found["source"] == WORDS)


@pytest.mark.parametrize("empty", [b"{}", b"[]", b'{"cell_type":"code","source":[],"metadata":{},"outputs":[]}'])
def test_a_flood_of_cells_is_refused_before_it_is_loaded(empty):
    data = b'{"metadata": {"a": "[\\"{"}, "cells": [' + b",".join([empty] * (4_000_000 // len(empty))) + b"]}"
    tracemalloc.start()
    try:
        with pytest.raises(TooLarge, match="more than 3000 cells"):
            parse(data)
        assert tracemalloc.get_traced_memory()[1] < 2 * len(data)
    finally:
        tracemalloc.stop()


def test_many_brackets_in_text_or_outputs_are_not_cells():
    busy = code("[{" * 40_000) | {"outputs": [{"data": [[1]] * 40_000}]}
    assert len(parse(json.dumps({"cells": [busy], "metadata": {"a": [{}] * 4000}}).encode()).cells) == 1


JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.just("masked") | st.just("\ud800"),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["nbgrader", "grade_id", "tags", "language", "released", "name"]), inner, max_size=2
        )
    ),
    max_leaves=3,
)
DAMAGE = st.tuples(
    st.sampled_from(["delete", "copy", "move", "id", "source", "metadata", "cell_type", "outputs", "cell", "course"]),
    st.integers(0, 99),
    st.integers(0, 99),
    JUNK,
)


@pytest.fixture(scope="module")
def runner():
    with Runner(SOLUTIONS / LESSON, Limits()) as runner:
        yield runner


@pytest.mark.slow
@settings(max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(damages=st.lists(DAMAGE, max_size=12), cut=st.sampled_from([None] * 9 + [777]))
def test_no_damage_crashes_the_grader(damages, cut, lesson03, runner):
    notebook = lesson03.solved()
    cells = notebook["cells"]
    for kind, first, second, junk in damages:
        first, second = first % len(cells), second % len(cells)
        if kind in ("delete", "move"):
            moved = cells.pop(first)
            cells[second:second] = [moved] * (kind == "move")
        elif kind == "copy":
            cells.insert(second, deepcopy(cells[first]))
        elif kind == "course":
            notebook["metadata"]["course"] = junk
        elif kind == "cell" or not isinstance(cells[first], dict):
            cells[first] = junk
        else:
            cells[first][kind] = junk
    data = json.dumps(notebook).encode()[:cut]
    if cut:
        with pytest.raises(Unreadable):
            parse(data)
        return
    found = examine(lay_out(parse(data), lesson03.template), lesson03.template, runner)
    nbformat.validate(notebook_of(found.cells, LESSON, "en"))
    assert len(found.verdicts) == 6
