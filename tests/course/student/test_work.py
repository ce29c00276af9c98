"""The student's commands."""

import json

import nbformat
import pytest
from support import FULL, LESSON, ROOT, SOLUTIONS, cell, code, course, in_process, insert_after, load

from autograde import files
from autograde.files import as_json
from autograde.notebook.cells import fingerprint
from autograde.notebook.lesson import lesson_ids
from course.student import progress, update
from course.student.work import Work

RIGHT = "import copy\ndef masked(history):\n    return [{**m, 'content': '***'} if m['role'] == 'user' else m for m in history]"


@pytest.fixture
def work(tmp_path):
    in_process("start", tmp_path / "내 과제 folder", "--lang", "en", "--no-open", cwd=tmp_path)
    return Work(tmp_path / "내 과제 folder")


def edit(work, lesson=LESSON, change=None, **answers):
    notebook = load(work.notebook(lesson))
    for id, source in answers.items():
        cell(notebook, id)["source"] = source
    if change:
        change(notebook)
    work.notebook(lesson).write_bytes(as_json(notebook))


def status(work, *arguments):
    return json.loads(in_process("status", *arguments, "--json", cwd=work.root / LESSON))


def test_start_takes_the_systems_language_and_never_overwrites(tmp_path):
    assert "00_start" in course("start", "--no-open", tmp_path / "work", cwd=tmp_path, env={"LC_ALL": "ko_KR.UTF-8"})
    work = Work(tmp_path / "work")
    assert lesson_ids(work.root) == lesson_ids(SOLUTIONS)
    assert load(work.notebook(LESSON))["metadata"]["course"]["language"] == "ko"
    edit(work, masked=RIGHT)
    mine = work.notebook(LESSON).read_bytes()
    said = in_process("start", "--no-open", "--lang", "en", work.root, cwd=tmp_path)
    assert work.notebook(LESSON).read_bytes() == mine
    assert "course update --lang en" in said and "다음: 01_dict_vs_class" in said


def test_status_has_four_states_and_survives_an_endless_loop(work):
    assert {state for states in status(work).values() for state in states.values()} == {"not_attempted"}
    edit(
        work,
        masked=RIGHT,
        two_agents="a_notes = b_notes = []",
        own_history="class Agent:\n    def __init__(self, *a):\n        while True: pass",
    )
    edit(work, "09_rule_agent", rules_or_model="Because rules break.")
    work.notebook("05_stop_reasons").write_bytes(b"{")
    assert status(work, "3") == {
        LESSON: {
            "two_agents": "failed",
            "class_list": "not_attempted",
            "plus_equals": "not_attempted",
            "own_history": "failed",
            "masked": "passed",
            "catch_sharing": "not_attempted",
        }
    }
    assert status(work)["09_rule_agent"]["rules_or_model"] == "written"
    overview = in_process("status", cwd=work.root)
    assert (
        "1/6" in overview
        and "left: two_agents" in overview
        and "cut short" in overview
        and "Next: 01_dict_vs_class → " in overview
    )


def test_status_runs_nothing_when_nothing_has_changed(work, monkeypatch):
    edit(work, masked=RIGHT)
    first = status(work)
    monkeypatch.setattr(progress, "run_checks", None)
    assert {lesson: found.states for lesson, found in progress.progress_of(work, list(first)).items()} == first


def test_strict_status_fails_until_everything_asked_for_passes(work, lesson03):
    in_process("status", "3", "--strict", cwd=work.root, succeeds=False)
    edit(work, **{exercise.id: exercise.answer.source for exercise in lesson03.exercises})
    assert "All done" in in_process("status", "3", "--strict", cwd=work.root)
    in_process("status", "--strict", cwd=work.root, succeeds=False)
    assert "nothing to grade or hand in" in in_process("status", "0", "--strict", cwd=work.root)


def test_status_says_when_there_is_a_newer_edition(work):
    assert "newer edition" not in in_process("status", cwd=work.root)
    (work.root / LESSON / "checks.py").write_text("older", encoding="utf-8")
    assert "1 lesson(s) have a newer edition. `course update`" in in_process("status", cwd=work.root)


def test_the_overview_is_a_cell_away(work, monkeypatch, capsys):
    import agentlib

    monkeypatch.chdir(work.root / LESSON)
    agentlib.progress()
    assert capsys.readouterr().out == in_process("status", cwd=work.root)


def test_update_switches_language_keeps_work_and_restores_cells(work):
    assert in_process("update", cwd=work.root) == "Everything is up to date.\n"

    def tinker(notebook):
        insert_after(notebook, "masked", {**code("mine = 1"), "id": "mine"})
        notebook["cells"].remove(cell(notebook, "masked_test"))
        notebook["cells"][1]["source"] = "import agentlib; agentlib.setup('en'"
        notebook["cells"][0]["source"] += "\nMy own note."
        gone = {**cell(notebook, "masked"), "id": "retired", "source": "old = 'answer'"}
        notebook["cells"].append(
            {**gone, "metadata": {"nbgrader": {**gone["metadata"]["nbgrader"], "grade_id": "retired"}}}
        )
        # As an older edition had it.
        stale = cell(notebook, "class_list")
        stale["source"] = "class Ticket: ..."
        stale["metadata"]["released"] = fingerprint(stale["source"])

    edit(work, change=tinker, masked=RIGHT)
    before = work.notebook(LESSON).read_bytes()
    work.notebook("05_stop_reasons").write_bytes(b"{ cut")
    said = in_process("update", "--lang", "ko", cwd=work.root)
    after, fresh = load(work.notebook(LESSON)), load(ROOT / "notebooks" / "ko" / LESSON / f"{LESSON}.ipynb")
    nbformat.validate(after)
    assert all(
        cell(after, entry["id"])["source"] == entry["source"] for entry in fresh["cells"] if entry["id"] != "masked"
    )
    assert [entry["source"] for entry in after["cells"][after["cells"].index(cell(after, "masked")) :][:2]] == [
        RIGHT,
        "mine = 1",
    ]
    assert (
        all(kept in str(after) for kept in ["My own note.", "old = 'answer'"])
        and len(after["cells"]) == len(fresh["cells"]) + 4
    )
    assert "retired: 이 답은 들어갈 자리가 없어" in said
    [backup] = (work.root / "backups").iterdir()
    assert (backup / LESSON / f"{LESSON}.ipynb").read_bytes() == before
    assert (backup / "05_stop_reasons" / "05_stop_reasons.ipynb").read_bytes() == b"{ cut"
    assert status(work, "3")[LESSON]["masked"] == "passed"
    assert in_process("update", cwd=work.root) == "이미 최신입니다.\n"


@pytest.mark.parametrize("writes", [6, 7, 8])
def test_an_interrupted_update_loses_nothing(work, monkeypatch, writes):
    edit(work, masked=RIGHT)
    real, left = files.replace, iter(range(writes))

    def replace(source, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        real(source, target)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(files, "replace", replace)
        update.update(work, "ko")
    assert cell(load(work.notebook(LESSON)), "masked")["source"] == RIGHT
    in_process("update", "--lang", "ko", cwd=work.root)
    assert {load(work.notebook(lesson))["metadata"]["course"]["language"] for lesson in lesson_ids(work.root)} == {"ko"}


def test_hand_in_warns_about_run_order_and_its_file_is_matched_by_the_number_inside(work, room, lesson03, tmp_path):
    def out_of_order(notebook):
        cell(notebook, "masked")["source"] = "def masked(history):\n    return helper(history)"
        cell(notebook, "masked_test")["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "✓ fine"}]
        notebook["cells"].append(code(RIGHT.replace("def masked", "def helper")))

    edit(work, change=out_of_order, **{exercise.id: exercise.answer.source for exercise in lesson03.exercises})
    assert "--student" in in_process("hand-in", "3", cwd=work.root, succeeds=False)
    said = in_process("hand-in", "3", cwd=work.root, input="007\n")
    assert (
        "✓ own_history" in said
        and "✗ masked" in said
        and "It passed in your notebook" in said
        and f"{FULL - 2} of {FULL} points" in said
    )
    [handed] = (work.root / "hand-in").iterdir()
    (tmp_path / "roster.csv").write_text("Student ID,Name\n007,Minji\n008,Jun\n", encoding="utf-8")
    room.course("grade", "3", handed.rename(tmp_path / "homework.ipynb"), "--roster", tmp_path / "roster.csv")
    assert room.rows()["007"]["score"] == str(FULL - 2)
    assert "007_" in in_process("hand-in", "3", cwd=work.root)


def test_a_model_answer_is_shown_only_after_passing(work):
    edit(work, masked=RIGHT)
    said = in_process("answer", "3", cwd=work.root)
    assert "copy.deepcopy(history)" in said and "list(history)" not in said


def test_errors_name_the_cause_and_the_next_step(work):
    assert "Choose from: 00_start" in in_process("status", "99", cwd=work.root, succeeds=False)
    work.remember(format=2)
    assert "newer version" in in_process("status", cwd=work.root, succeeds=False)
