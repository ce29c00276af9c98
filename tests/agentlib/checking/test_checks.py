import sys
from unittest.mock import ANY

import pytest
from support import ROOT, SOLUTIONS, run

import agentlib
from agentlib.checking import CheckFailed, HiddenTestFailed, Mistake, NotAttempted, Trial, check, same

WRONG_SUM = Mistake(
    "wrong_sum", ko=("합이 다릅니다.", "다시 더해 보세요."), en=("The sum is wrong.", "Add them again.")
)


@check(ko="맞습니다.", en="Right.")
def check_add(add, pair=(1, 2)):
    Trial(add=add).expect(f"add{pair}", sum(pair), WRONG_SUM)


def student(source):
    names = {"__name__": "__main__"}
    exec(source, names)
    return names["add"]


def failure(source, kind=CheckFailed, **hidden):
    with pytest.raises(kind) as caught:
        check_add(student(source), **hidden)
    return caught.value


def test_a_pass_prints_one_line_and_returns_nothing(capsys):
    assert check_add(student("def add(a, b): print('noise'); return a + b")) is None
    assert capsys.readouterr().out == "✓ Right.\n"


def test_not_attempted_is_not_wrong():
    assert failure("def add(a, b): raise NotImplementedError()", NotAttempted)._render_traceback_()[0].startswith("○")
    assert failure("add = ...", NotAttempted).mistake.name == "not_attempted"


def test_a_failure_shows_input_expected_and_actual_in_the_learners_language():
    assert failure("def add(a, b): return a - b")._render_traceback_() == [
        "✗ The sum is wrong.",
        "    add(1, 2)    expected 3    got -1",
        "  Add them again.",
    ]
    agentlib.setup("ko")
    assert failure("def add(a, b): return a - b")._render_traceback_()[:2] == [
        "✗ 합이 다릅니다.",
        "    add(1, 2)    기대한 값 3    실제 값 -1",
    ]


def test_a_hidden_failure_names_the_mistake_without_its_input():
    assert (
        str(failure("def add(a, b): return 3", HiddenTestFailed, pair=(40, 2)))
        == "[wrong_sum] The sum is wrong.\nAdd them again."
    )


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True: print('again')",
        "big = []\n while True: big.append({})",
        "while True:\n  try: sum(range(9999))\n  except: pass",
        "def inner():\n  try: sum(range(9999))\n  except: pass\n while True:\n  try: inner()\n  except: pass",
        "import time\n while True: time.sleep(0.05)",
    ],
)
def test_an_endless_loop_ends_with_a_message(body, monkeypatch):
    monkeypatch.setenv("AGENTLIB_CHECK_SECONDS", "0.2")
    tracer = sys.gettrace()
    assert failure(f"def add(a, b):\n {body}").mistake.name == "endless_loop"
    assert sys.gettrace() is tracer
    monkeypatch.delenv("AGENTLIB_CHECK_SECONDS")
    check_add(student("def add(a, b): return a + b"))


def test_an_always_equal_object_equals_nothing():
    class AnyText(str):
        __hash__ = str.__hash__

        def __eq__(self, other):
            return True

    for expected in [1, 1.5, "a", None, True, [1], {"a": 1}, (1,), {1}]:
        assert not same(expected, ANY)
    assert not same(["a"], [AnyText("b")])
    assert not same(1, True)
    assert same({"a": [0.3, 2]}, {"a": [0.1 + 0.2, 2.0]})


def test_what_a_learner_sees_in_a_real_kernel(monkeypatch):
    import nbformat
    from nbclient import NotebookClient

    monkeypatch.setenv("AGENTLIB_CELL_SECONDS", "0.5")
    sources = {
        "setup": "import checks, agentlib\nagentlib.setup('en')",
        "unrun": "checks.masked(masked)",
        "broken": "def masked(history)\n    pass",
        "after_broken": "checks.masked(masked)",
        "crashing": "def masked(history):\n    return history['role']",
        "after_crashing": "checks.masked(masked)",
        "loop": "while True:\n    pass",
        "typo": "prnt(1)",
    }
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources.values()])
    NotebookClient(
        notebook, allow_errors=True, resources={"metadata": {"path": SOLUTIONS / "03_shared_state"}}
    ).execute()
    shown = {
        name: "\n".join(line for output in cell.outputs for line in output.get("traceback", []))
        for name, cell in zip(sources, notebook.cells, strict=True)
        if cell.outputs
    }
    assert shown["unrun"].startswith("○ There is no answer to check yet.")
    assert "SyntaxError: expected ':'" in shown["after_broken"]
    assert "your line:  return history['role']\n    TypeError" in shown["after_crashing"]
    assert "agentlib" not in shown["after_crashing"]
    assert shown["loop"].startswith("✗ This cell was stopped")
    assert "'prnt' is not defined" in shown["typo"]


def test_checking_loads_neither_the_sdk_nor_the_grader():
    probe = "import sys, agentlib.checking; print(sorted({'anthropic', 'autograde', 'course'} & set(sys.modules)))"
    assert run(sys.executable, "-c", probe, cwd=ROOT).stdout.strip() == "[]"


def test_a_slow_import_is_not_an_endless_loop(tmp_path, monkeypatch, capsys):
    slow = "import time\nend = time.process_time() + 1\nwhile time.process_time() < end:\n    pass"
    (tmp_path / "slow_to_import.py").write_text(slow, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("AGENTLIB_CHECK_SECONDS", "0.5")
    check("", "Imported.")(lambda: Trial().run("import slow_to_import"))()
    assert capsys.readouterr().out == "✓ Imported.\n"
