"""`agentlib.stuck`: the answer keys, what a learner is shown, and who gets them."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from agentlib.checking import struggles
from agentlib.languages import set_language
from agentlib.machinery.steps.snippet import record
from autograde import CourseError
from autograde.authoring.master import exercises
from autograde.authoring.pieces import answer_to, key_of
from autograde.notebook.answer_key import as_stored, read_key, shuffled
from course import library
from course.handout.contents import handout
from course.handout.student_copy import make_student_copy
from course.student.answers import answers_to
from course.student.puzzle import puzzle
from course.student.way_on import step_of

SOLUTIONS = library.PROJECT / "solutions"
LESSON = "03_shared_state"
TOTAL = """def total(prices):
    ### BEGIN SOLUTION
    found = 0
    for price in prices:
        found += price
    return found
    ### END SOLUTION"""
REASONS = """# reasons
> def total(prices):
ko: 0에서 시작합니다.
en: Start from nothing.
> for price in prices:
ko: 하나씩 더합니다.
en: Add each one."""


def answer(source, *raw, task="### Task", new=new_code_cell, language="en"):
    cell = new(source, metadata={"nbgrader": {"solution": True, "grade_id": "total"}})
    [exercise] = exercises(new_notebook(cells=[new_markdown_cell(task), cell, *map(new_raw_cell, raw)]))
    return answer_to(exercise, language)


def shown(found, asked_before, **notebook):
    return step_of(found, "Total", asked_before, notebook)[1]


def test_code_is_shuffled_first_and_then_given_a_piece_at_a_time():
    found = answer(TOTAL, REASONS)
    first, second, third, fourth = (shown(found, count) for count in range(4))
    assert "shuffled" in first and "return found" in first and "Start from nothing." not in first
    assert "found = 0\n  → Start from nothing." in second and "return found" not in second
    assert "Add each one." in third and found.text in third and "SOLUTION" not in third
    assert fourth == third
    set_language("ko")
    assert "0에서 시작합니다." in shown(found, 1)


@pytest.mark.parametrize(
    "raw",
    [
        [],
        [REASONS.replace("for price", "for cost")],
        [REASONS.replace("def total(prices):", "found = 0")],
        ["# reasons"],
    ],
)
def test_reasons_that_do_not_fit_are_left_out(raw):
    found = answer(TOTAL, *raw)
    assert len(found.pieces) == 2 and not any(piece.reason for piece in found.pieces)
    assert "\n".join(piece.text for piece in found.pieces) == found.text


def test_a_repeated_line_means_its_next_occurrence():
    found = answer("def f():\n    g()\n    g()", "# reasons\n> def f():\nen: a\n> g()\nen: b\n> g()\nen: c")
    assert [(piece.text, piece.reason["en"]) for piece in found.pieces[1:]] == [("    g()", "b"), ("    g()", "c")]


@pytest.mark.parametrize("rows", [["a", "b"], ["a", "a", "b"], ["a", "b", "a", "b"], list("aaaaaaab"), list("abcdef")])
def test_a_shuffle_is_never_the_answer(rows):
    assert shuffled(rows) != rows and sorted(shuffled(rows)) == sorted(rows)


def test_a_long_answer_is_shuffled_by_pieces_and_then_by_function():
    function = "def f{0}():\n" + "".join(f"    x{{0}} = {number}\n" for number in range(8))
    assert [len(rows) for rows in answer("\n".join(map(function.format, range(2)))).puzzles] == [6]
    assert [len(rows) for rows in answer("\n".join(map(function.format, range(4)))).puzzles] == [3] * 4
    assert "1 of 1" in shown(answer("total = sum(prices)"), 0)


def test_code_stays_text_in_a_puzzle():
    html = puzzle(['x = "</script><img src=a>"', "y = 1"])
    assert "<img" not in html and "&lt;img" in html


def test_a_prediction_is_stepped_and_sets_none_of_the_learners_names():
    found = answer("n = 3", task="```python\nold()\n```\n### Task\n```python\n# Count.\nn = len(items)\n```")
    assert found.runs == {"": "# Count.\nn = len(items)\n"}
    with pytest.raises(CourseError, match="needs `items`"):
        shown(found, 0)
    notebook = {"items": [1, 2, 3], "n": "mine"}
    assert "n = len(items)" in step_of(found, "", 0, notebook)[1] and notebook["n"] == "mine"
    assert "n = 3" in shown(found, 1)


def test_a_table_or_a_steps_cell_gives_the_code():
    table = "| `a` | `1 or 2` |\n| `other` | `3` |\n"
    assert answer("a = 1", task=table).runs == {"": "a = 1 or 2\n"}
    assert answer("a = 1", task=f"```python\nx = ____\n```\n{table}").runs == {"a: 1 or 2": "x = 1 or 2\n"}
    assert answer("a = 1", "# steps: first\nx = 2", task=table).runs == {"first": "x = 2"}


def test_stepping_keeps_a_long_string_and_ends_at_an_error():
    seen = []
    recording = record('def add(x):\n    seen.append(x)\nadd("""a\nb""")\n1 / 0', {"seen": seen})
    assert seen == ["a\nb"] and recording.steps[-1].kind == "failed"
    assert any(step.function for step in recording.steps)


def test_a_choice_comes_a_case_at_a_time_and_prose_a_sentence_at_a_time():
    found = answer('fates = {"a": "x", "b": "y"}', '# wrong: hasty\nfates = {"a": "z", "b": "y"}')
    assert [piece.ruled_out for piece in found.pieces] == [{'"z"': "hasty"}, {}]
    assert answer("a = 1\nb = 2", "# wrong: hasty\na, b = 1, 3").pieces[1].ruled_out == {"3": "hasty"}
    assert 'fates["a"] = "x"' in shown(found, 0) and '"y"' not in shown(found, 0)
    prose = "<!-- ko -->\n하나입니다. 둘입니다.\n<!-- en -->\nOne. Two."
    assert [piece.text for piece in answer(prose, new=new_markdown_cell, language="ko").pieces][1] == "둘입니다."
    assert "Two." not in shown(answer(prose, new=new_markdown_cell), 0)


@pytest.mark.parametrize(
    "private", ["### BEGIN HIDDEN TESTS\nsecret\n### END HIDDEN TESTS", "=== BEGIN MARK SCHEME\nsecret"]
)
@pytest.mark.parametrize("new", [new_code_cell, new_markdown_cell])
def test_a_key_holds_no_hidden_test_or_mark_scheme(private, new):
    assert b"secret" not in as_stored({"en": {"total": answer(f"{TOTAL}\n{private}", new=new)}})


def test_a_key_is_read_as_it_was_stored_or_not_at_all(tmp_path):
    key, path = key_of(SOLUTIONS, "04_dataclasses"), tmp_path / "key.json"
    path.write_bytes(as_stored(key))
    assert read_key(path) == key
    path.write_text('{"en": {"a": 1}}', encoding="utf-8")
    assert read_key(path) == {}


def test_a_copy_has_answers_only_as_far_and_as_long_as_asked(tmp_path, monkeypatch):
    copy = tmp_path / "학생 copy"
    monkeypatch.chdir(library.PROJECT)
    assert make_student_copy(copy, "02", answers_through="01").answered == ["00_start", "01_dict_vs_class"]
    with monkeypatch.context() as patch:
        patch.setattr(library, "PROJECT", copy)
        assert "make_message" in answers_to("01_dict_vs_class")
        with pytest.raises(CourseError, match="Ask your instructor"):
            answers_to("02_agent_class")
    again = make_student_copy(copy)
    assert again.answered[-1] == "01_dict_vs_class" and not again.unsafe
    edited = copy / "notebooks/answers/01_dict_vs_class.json"
    edited.write_bytes(edited.read_bytes() + b" ")
    cleared = make_student_copy(copy, answers_through="none")
    assert cleared.withdrawn == ["notebooks/answers/00_start.json"] and edited.name in cleared.unsafe[0]


def test_a_zip_never_has_the_answers_to_a_lesson_that_it_lacks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_student_copy(tmp_path / "copy.zip", "01", answers_through="all")
    with zipfile.ZipFile(tmp_path / "copy.zip") as archive:
        keys = [Path(name).stem for name in archive.namelist() if "/answers/" in name]
    assert keys == ["00_start", "01_dict_vs_class"]


def test_an_answer_that_repeats_a_hidden_test_is_refused(tmp_path, monkeypatch):
    for name in (f"solutions/{LESSON}", f"notebooks/ko/{LESSON}", f"notebooks/en/{LESSON}"):
        shutil.copytree(library.PROJECT / name, tmp_path / name)
    path = tmp_path / f"solutions/{LESSON}/{LESSON}.ipynb"
    master, test = nbformat.read(path, 4), "assert masked([]) == [], 'a private example'"
    exercise = next(exercise for exercise in exercises(master) if exercise.id == "masked")
    exercise.answer.source += f"\n{test}"
    exercise.tests[0].source += f"\n### BEGIN HIDDEN TESTS\n{test}\n### END HIDDEN TESTS"
    nbformat.write(master, path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(library, "PROJECT", tmp_path)
    monkeypatch.setattr(library, "edition", lambda code: tmp_path / "notebooks" / code)
    assert handout(None, [], {}, tmp_path / "copy").answers == {}
    with pytest.raises(CourseError, match="holds a hidden test"):
        handout(None, [], {}, tmp_path / "copy", "03")


def test_every_check_names_its_own_exercise_at_the_third_failure(monkeypatch):
    for lesson in library.lessons():
        monkeypatch.chdir(library.edition("en") / lesson)
        for id, tests in library.released(lesson, "en").tests.items():
            for test in tests:
                monkeypatch.setattr(struggles, "_failures", Counter())
                said = [struggles.advice_after_a_failure(struggles.check_called_in(test["source"])) for _ in "123"]
                assert said[:2] == ["", ""] and f'agentlib.stuck("{id}")' in said[2]


@pytest.mark.slow
def test_the_gate_wants_reasons_that_fit_and_code_that_can_be_stepped(tmp_path):
    folder = Path(shutil.copytree(SOLUTIONS / LESSON, tmp_path / LESSON))
    master = nbformat.read(folder / f"{LESSON}.ipynb", 4)
    master.cells = [cell for cell in master.cells if not cell.source.startswith("# reasons")]
    for id, source in {
        "masked": "# reasons\n> gone()",
        "own_history": f"# reasons\n> {key_of(SOLUTIONS, LESSON)['en']['own_history'].text.splitlines()[0]}\nen: Why.",
        "two_agents": "# steps\nnowhere()",
    }.items():
        master.cells.append(new_raw_cell(source, metadata={"tags": [f"for:{id}"]}))
    nbformat.write(master, folder / f"{LESSON}.ipynb")
    program = """import pathlib, sys
from autograde.authoring import gate
with gate.rehearse(pathlib.Path(sys.argv[1])) as rehearsal:
    found = list(gate.way_on_problems(rehearsal))
print(ascii(found))"""
    said = subprocess.run([sys.executable, "-c", program, folder], capture_output=True, text=True, check=True).stdout
    assert "masked: needs one" in said and "needs a ko: reason" in said and "plus_equals" not in said
    assert "two_agents: its code cannot be stepped (nowhere)" in said


@pytest.mark.slow
def test_in_a_kernel_it_goes_on_only_when_asked(tmp_path):
    folder = shutil.copytree(library.edition("en") / LESSON, tmp_path / "내 과제" / LESSON)
    manager, client = start_new_kernel(startup_timeout=180, cwd=folder, env={**os.environ, "IPYTHONDIR": str(tmp_path)})

    def run(source, attended=True):
        outputs = []
        client.execute_interactive(source, allow_stdin=attended, output_hook=outputs.append, timeout=120)
        return json.dumps([output["content"].get("data", {}).get("text/plain", "") for output in outputs])

    try:
        run("import checks, agentlib\nagentlib.setup('en')\nruns = agentlib.machinery.kernel.runs")
        run("runs.QUEUED_SECONDS = 1e9")
        assert "Nothing was done" in run("agentlib.stuck('masked')")
        run("runs.QUEUED_SECONDS = -1")
        assert "Nothing was done" in run("agentlib.stuck('masked')", attended=False)
        assert "Exercise" not in run("with agentlib.settings.offline_only(): agentlib.stuck('masked')")
        run("def masked(history):\n    return history")
        assert ["agentlib.stuck" in run("checks.masked(masked)") for _ in "123"] == [False, False, True]
        assert "shuffled" in run("agentlib.stuck('masked')")
        assert "The model answer (1 of" in run("agentlib.stuck(masked)")
        assert "a.notes.append" in run("agentlib.stuck('two_agents')")
        assert "If you said" in run("agentlib.stuck('two_agents')")
        assert run("agentlib.stuck()").count("agentlib.stuck(") == run("agentlib.stuck(7)").count("agentlib.stuck(") > 4
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
