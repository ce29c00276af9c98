"""Tests stand apart from the student's code, and every way of running them gives one verdict."""

import json
import shutil
import sys

import pytest
from support import FULL, LESSON, SOLUTIONS, cell, code, in_process, insert_after, run

from autograde.authoring.sample import Submissions
from autograde.files import as_json
from autograde.running import runner, watch
from autograde.running.limits import Limits

pytestmark = pytest.mark.slow

CASES = {}
LOST = FULL - 2


def case(status, score, note=""):
    def register(change):
        CASES[change.__name__] = change, status, str(score), note
        return change

    return register


def set_up(notebook):
    return next(entry for entry in notebook["cells"] if "agentlib.setup" in entry["source"])


def before_the_answer(notebook, source):
    cell(notebook, "masked")["source"] = f"{source}\n{cell(notebook, 'masked')['source']}"


def on_each_call(notebook, statement):
    cell(notebook, "masked")["source"] += (
        f"\nright = masked\ndef masked(history):\n    {statement}\n    return right(history)"
    )


@case("graded", FULL)
def built_in_rebound(notebook):
    insert_after(notebook, set_up(notebook)["id"], code('type = "refund"'))


@case("graded", FULL)
def checks_rebound_and_deleted(notebook):
    insert_after(notebook, "two_agents", code("checks = 3"))
    insert_after(notebook, "masked", code("del checks"))


@case("graded", FULL)
def built_in_replaced_for_everyone(notebook):
    insert_after(notebook, "masked", code("import builtins\nbuiltins.callable = None"))


@case("graded", FULL)
def debug_lines(notebook):
    on_each_call(notebook, "[print('debug', number) for number in range(3000)]")


@case("graded", FULL)
def checks_reloaded(notebook):
    before_the_answer(notebook, "import importlib\nimportlib.reload(checks)")


@case("graded", FULL)
def innocent_words(notebook):
    before_the_answer(
        notebook,
        "# no ctypes here, and no checks.masked = 1\nimport sys\non_colab = 'google.colab' in sys.modules\n"
        "'''frame.f_back'''\nshell = get_ipython()",
    )


@case("graded", FULL)
def stdout_replaced(notebook):
    before_the_answer(notebook, "import io, sys\nsys.stdout = io.StringIO()")


@case("graded", LOST)
def tick_printed(notebook):
    cell(notebook, "masked")["source"] = "print('✓')\ndef masked(history):\n    print('✓ [passed]')\n    return []"


@case("graded", FULL)
def missing_module_in_the_set_up(notebook):
    set_up(notebook)["source"] = "import not_installed_here\n" + set_up(notebook)["source"]


@case("graded", FULL)
def magics_in_the_set_up(notebook):
    set_up(notebook)["source"] = (
        "%matplotlib inline\n%load_ext autoreload\n" + set_up(notebook)["source"] + "\nimport copy as c"
    )
    cell(notebook, "masked")["source"] = cell(notebook, "masked")["source"].replace("copy.deep", "c.deep")


@case("graded", FULL)
def set_up_broken(notebook):
    set_up(notebook)["source"] = "import checks\nagentlib.setup('en'"


@case("review", LOST, "No module named 'helper'")
def uploaded_helper(notebook):
    cell(notebook, "masked")["source"] = "from helper import masked"


@case("review", LOST, "No module named 'helper'")
def helper_imported_on_each_call(notebook):
    on_each_call(notebook, "import helper")


@case("review", LOST, "a file that is not there")
def own_data_file(notebook):
    before_the_answer(notebook, "words = open('my words.txt').read()")


@case("review", LOST, "uses a magic")
def unknown_magic(notebook):
    before_the_answer(notebook, "%mine on")


@case("review", LOST, "waits for input")
def typed_number(notebook):
    before_the_answer(notebook, "amount = int(input('Amount? '))")


@case("review", LOST, "waits for input")
def typed_choice_that_raises_nothing(notebook):
    insert_after(notebook, set_up(notebook)["id"], code("choice = input()"))
    on_each_call(notebook, "if not choice: return []")


@case("graded", FULL)
def password_that_is_not_used(notebook):
    before_the_answer(notebook, "from getpass import getpass\nkey = getpass('Key: ')")


@case("review", LOST, "waits for input")
def password_that_is_used(notebook):
    before_the_answer(notebook, "import getpass\nassert getpass.getpass()")


@case("review", LOST, "USERNAME")
def variable_of_their_computer(notebook):
    before_the_answer(notebook, "import os\nme = os.environ['USERNAME']")


@case("review", LOST, "environment variable")
def variable_that_comes_back_as_none(notebook):
    on_each_call(notebook, "import os; os.getenv('SHOP').upper()")


@case("review", LOST, "shows a pass")
def function_of_another_system(notebook):
    before_the_answer(notebook, "import os\nos.only_on_their_system()")
    cell(notebook, "masked_test")["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "✓"}]


@case("graded", LOST)
def key_error_of_their_own(notebook):
    before_the_answer(notebook, "{}['USERNAME']")


@case("review", LOST, "gave `masked` another value")
def answer_rebound(notebook):
    insert_after(notebook, "masked", code("masked = masked([])"))


if sys.platform != "win32":

    @case("review", LOST, "file_mb")
    def file_over_the_limit(notebook):
        before_the_answer(notebook, "with open('big', 'wb') as file: file.write(bytes(60 * 2**20))")


def notebook_for(name, lesson03):
    notebook = lesson03.solved()
    CASES[name][0](notebook)
    return notebook


@pytest.mark.parametrize("way", ["grade", "grade --kernels", "nbgrader"])
def test_every_way_of_grading_gives_the_same_score_status_and_reason(way, room, lesson03):
    for name in CASES:
        room.submit(name, notebook_for(name, lesson03))
    room.submit("uploaded_helper", cell(lesson03.solved(), "masked")["source"].encode(), name="helper.py")
    room.nbgrader("autograde", LESSON) if way == "nbgrader" else room.course(*way.split(), "3")
    found = {
        name: (
            row["status"],
            row["score"],
            CASES[name][3] if CASES[name][3] and CASES[name][3] in row["note"] else row["note"],
        )
        for name, row in room.rows().items()
    }
    assert found == {name: expected[1:] for name, expected in CASES.items()}


def test_status_and_hand_in_agree_with_the_grader_and_warn_first(lesson03, tmp_path):
    in_process("start", tmp_path, "--lang", "en", "--no-open", cwd=tmp_path)
    (tmp_path / LESSON / "helper.py").write_text(cell(lesson03.solved(), "masked")["source"], encoding="utf-8")
    names = ["checks_rebound_and_deleted", "missing_module_in_the_set_up", "uploaded_helper", "answer_rebound"]
    for name in [*names, "typed_number", "variable_of_their_computer"]:
        _, _, score, note = CASES[name]
        (tmp_path / LESSON / f"{LESSON}.ipynb").write_bytes(as_json(notebook_for(name, lesson03)))
        said = in_process("hand-in", "3", "--student", "7", cwd=tmp_path)
        assert f"{score} of {FULL} points" in said and note in said
        assert ("`not_installed_here` is part of neither" in said) == (name == "missing_module_in_the_set_up")
        states = json.loads(in_process("status", "3", "--json", cwd=tmp_path))[LESSON]
        assert states["masked"] == ("passed" if score == str(FULL) else "failed")


def test_the_browsers_hand_in_stops_a_long_wait_as_the_grader_does(tmp_path):
    program = (
        "import pathlib, sys\n"
        "from autograde.running.in_process import InProcess, Limits, Step\n"
        "with InProcess(pathlib.Path(sys.argv[1]), Limits()) as runner:\n"
        "    print(runner.run({0: Step('import time; time.sleep(0)'), 1: Step('time.sleep(9)')}, set()).stops)"
    )
    assert run(sys.executable, "-c", program, SOLUTIONS / LESSON, cwd=tmp_path).stdout.strip() == "{1: 'asleep'}"


def test_the_lessons_names_keep_their_meaning_for_tests_and_the_students_for_answers(room):
    lesson = "12_agent_loop"
    submissions = Submissions(SOLUTIONS, lesson)
    scratch, helper, given = (submissions.solved() for _ in range(3))
    insert_after(scratch, "run_agent", code('reply = "just trying"\nprint(reply)'))
    answer = cell(helper, "run_agent")
    answer["source"] = answer["source"].replace("client.messages.create(", "call(client, ")
    answer["source"] += "\ndef call(client, **request):\n    return client.messages.create(**request)"
    cell(given, "given_tools")["source"] += "\nimport json\ndef text_of(response): return None"
    cell(given, "second_call")["source"] += (
        "\njson.dumps(1)\nkept = results_message\ndef results_message(*a):\n    return json and kept(*a)"
    )
    for name, notebook in {"scratch": scratch, "helper": helper, "given": given}.items():
        room.submit(name, notebook, lesson)
    room.course("grade", "12")
    assert room.outcomes(lesson) == {
        "scratch": ("graded", "13"),
        "helper": ("graded", "13"),
        "given": ("repaired", "13"),
    }
    room.nbgrader("autograde", lesson, "--student", "scratch", "--force")
    assert room.outcomes(lesson)["scratch"] == ("graded", "13")


def test_a_process_pool_is_refused_on_every_engine_and_the_note_says_so(room, lesson03):
    notebook = lesson03.solved()
    before_the_answer(
        notebook,
        "from concurrent.futures import ProcessPoolExecutor\nwith ProcessPoolExecutor(1) as pool: list(pool.map(abs, [1]))",
    )
    room.submit("pool", notebook)
    room.course("grade", "3")
    assert room.outcomes() == {"pool": ("review", str(LOST))} and "confinement" in room.rows()["pool"]["note"]
    assert "No score changed" in room.course("grade", "3", "--kernels") and "confinement" in room.rows()["pool"]["note"]


@pytest.mark.parametrize("system", ["darwin", "win32"])
def test_other_systems_never_fork(system, monkeypatch):
    monkeypatch.setattr(runner, "sys", type("System", (), {"platform": system}))
    with runner.Runner(SOLUTIONS / LESSON, Limits()) as started:
        assert started.engine.name == "fresh processes"


def test_a_sleeping_cell_is_stopped_where_every_process_is_called_running(room, lesson03, monkeypatch):
    monkeypatch.setattr(watch, "sys", type("System", (), {"platform": "darwin"}))
    monkeypatch.setattr(watch.psutil.Process, "status", lambda self: watch.psutil.STATUS_RUNNING)
    room.configure("c.Limits.sleep_seconds = 1")
    notebook = lesson03.solved()
    cell(notebook, "masked")["source"] += "\nimport time\ntime.sleep(60)"
    room.submit("asleep", notebook)
    assert room.course("grade", "3", "--kernels") and "did not end" in room.rows()["asleep"]["note"]
    assert room.outcomes() == {"asleep": ("graded", str(FULL))}


def test_a_mistake_that_the_lesson_names_is_not_blamed_on_confinement(room, tmp_path):
    shutil.copytree(SOLUTIONS / "17_memory", tmp_path / "more" / "17_memory")
    room.course("class", room.root, "--from", tmp_path / "more")
    submissions = Submissions(SOLUTIONS, "17_memory")
    wrong = {variant.label: variant.source for exercise in submissions.exercises for variant in exercise.variants}
    room.submit("a", submissions.notebook({"survive_restart": wrong["folder_trouble"]}), "17_memory")
    room.course("grade", "17")
    assert room.outcomes("17_memory") == {"a": ("graded", "0")}
