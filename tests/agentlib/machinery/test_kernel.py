"""What a real kernel sends to someone at the keyboard, and to a program that runs the notebook."""

import json
import time
from contextlib import contextmanager

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbformat.sign import NotebookNotary
from support import LESSON, cell, in_process, load

from agentlib.machinery.kernel.runs import QUEUED_SECONDS
from agentlib.pictures.canvas import GREEN, box
from autograde.files import as_json

RIGHT = (
    "def masked(history):\n    return [{**m, 'content': '***'} if m['role'] == 'user' else dict(m) for m in history]"
)
CHECK = "checks.masked(masked)"


class Desk:
    def __init__(self, client, path):
        self.client, self.path = client, path

    def run(self, source, id="", attended=True):
        """Each output as (its kind, its text), and whether the cell failed."""
        self.html, outputs = "", []
        message = self.client.session.msg(
            "execute_request", {"code": source, "silent": False, "allow_stdin": attended}, metadata={"cellId": id}
        )
        self.client.shell_channel.send(message)
        while (got := self.client.get_iopub_msg(timeout=120))["content"].get("execution_state") != "idle" or got[
            "parent_header"
        ].get("msg_id") != message["header"]["msg_id"]:
            kind, content = got["msg_type"], got["content"]
            if kind == "clear_output":
                outputs.clear()
            elif kind in ("stream", "error", "display_data"):
                self.html += content.get("data", {}).get("text/html", "")
                text = content.get("text") or "\n".join(content.get("traceback", [])) or content["data"]["text/plain"]
                outputs.append((kind, text))
        # A kernel that was slow to start still owes replies to the client's greetings.
        while (reply := self.client.get_shell_msg(timeout=120))["msg_type"] != "execute_reply":
            continue
        self.failed = reply["content"]["status"] == "error"
        return outputs

    def alone(self, source):
        time.sleep(QUEUED_SECONDS + 0.1)
        return "".join(text for _, text in self.run(source))

    def save(self, **sources):
        notebook = load(self.path)
        for id, source in sources.items():
            cell(notebook, id)["source"] = source
        self.path.write_bytes(as_json(notebook))


@contextmanager
def desk_in(folder):
    in_process("start", folder / "내 과제", "--lang", "en", "--no-open", cwd=folder)
    manager, client = start_new_kernel(cwd=folder / "내 과제" / LESSON)
    try:
        desk = Desk(client, folder / "내 과제" / LESSON / f"{LESSON}.ipynb")
        desk.run("import checks, agentlib\nagentlib.setup('en')")
        yield desk
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with desk_in(tmp_path_factory.mktemp("desk")) as desk:
        yield desk


def test_a_person_gets_a_card_alone_and_a_program_gets_an_error_too(desk):
    desk.run("def masked(history):\n    # YOUR CODE HERE\n    raise NotImplementedError()")
    [(kind, text)] = desk.run(CHECK)
    assert (kind, text[:20], desk.failed) == ("display_data", "○ Not attempted yet.", True)
    assert desk.run(CHECK, attended=False) == [(kind, text), ("error", text)]
    desk.run("def masked(history):\n    return [{'role': '<b>', 'content': 1}]")
    desk.run(CHECK)
    assert "expected" in desk.html and "&lt;b&gt;" in desk.html and "'<b>" not in desk.html
    desk.run(RIGHT)
    assert desk.run(CHECK) == [("display_data", "✓ The copy is masked, and the original is whole.")]


@pytest.mark.parametrize(
    "broken", [RIGHT.replace("):", ")"), RIGHT.replace("def ", "df "), RIGHT.replace("def masked", "def maskd")]
)
def test_an_older_answer_in_the_kernel_earns_no_tick(desk, broken):
    for source, mark in [(RIGHT, "✓"), (broken, "✗"), (RIGHT, "✓")]:
        desk.run(source, id="masked")
        assert desk.run(CHECK)[0][1][0] == mark


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("# YOUR CODE HERE\n    x = 1\n    raise NotImplementedError()", "✗ You have written code"),
        ("# YOUR CODE HERE\n    raise NotImplementedError()\n    return []", "✗ You have written code"),
        ("x = 1\n    # YOUR CODE HERE\n    raise NotImplementedError()", "○ It still stops at"),
        ("return histroy", "Did you mean `history`?"),
    ],
)
def test_a_slip_inside_an_answer_is_named_by_its_check(desk, body, words):
    desk.run(f"def masked(history):\n    {body}")
    assert words in desk.run(CHECK)[0][1]


def test_an_answer_that_calls_a_blank_one_is_told_which(desk):
    desk.run("def hide(message):\n    # YOUR CODE HERE\n    raise NotImplementedError()")
    desk.run("def masked(history):\n    return [hide(message) for message in history]")
    assert desk.run(CHECK)[0][1].startswith("○ `masked` calls `hide`, which is not written yet.")


def test_pythons_own_message_stays_beside_the_explanation(desk):
    for source, name, words in [("x = “a”", "SyntaxError", 'x = "a"'), ("prnt(1)", "NameError", "print(1)")]:
        [(_, python), (_, ours)] = desk.run(source)
        assert name in python and ours.endswith(words)


@pytest.mark.parametrize("line", ["print(0)", "print(0, flush=True)", "print('x' * 9999)", "display(0)"])
def test_a_printing_loop_is_stopped_and_only_its_start_is_kept(desk, line):
    outputs = desk.run(f"while True:\n    {line}")
    assert outputs[-1][1].startswith("✗ This cell was stopped for printing too much")
    assert sum(len(text) for _, text in outputs) < 1500


def test_a_right_program_that_prints_a_lot_shows_all_of_it_in_order(desk):
    outputs = desk.run("for n in range(20_000):\n    print(n)\ndisplay('half')\nprint('end')")
    assert "".join(text for _, text in outputs) == "".join(f"{n}\n" for n in range(20_000)) + "'half'end\n"


def test_handing_in_needs_a_number_a_saved_notebook_and_a_run_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENTLIB_SAVE_SECONDS", "0")
    with desk_in(tmp_path) as desk:
        handed, line = desk.path.parents[1] / "hand-in", 'agentlib.hand_in(student="007")'
        desk.save()
        assert "Not handed in" in desk.alone('agentlib.hand_in(student="")')
        desk.run(RIGHT)
        assert "not saved" in desk.alone(line)
        desk.save(masked=RIGHT, **{"course-hand-in-cell": line})
        assert "along with other cells" in desk.run(line)[0][1]
        time.sleep(QUEUED_SECONDS + 0.1)
        assert "along with other cells" in desk.run(line, attended=False)[0][1]
        assert not handed.exists()
        assert "2 of 11 points" in desk.alone(line)
        assert "No save of what is on the screen was seen" in desk.html and box(GREEN) not in desk.html
        assert f'href="../hand-in/007_{LESSON}.ipynb"' in desk.html
        assert cell(load(handed / f"007_{LESSON}.ipynb"), "masked")["source"] == RIGHT
        desk.save(**{"course-hand-in-cell": "agentlib.update()"})
        said = desk.alone("agentlib.update()")
        assert "No save of what is on the screen was seen" in said and "up to date" not in said
        said = desk.alone("agentlib.model_answers()")
        assert "deepcopy" in said and said.count("Pass this one yourself") == 5
        desk.alone("agentlib.progress()")
        assert all(words in desk.html for words in ["Part 2", "Exercise 2. Fix the ticket", "finished 1 of"])
        assert '<a href="../01_dict_vs_class/01_dict_vs_class.ipynb">' in desk.html


@pytest.mark.slow
def test_update_keeps_practice_a_huge_notebook_and_trust(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "data"))
    in_process("start", "work", "--lang", "en", "--no-open", cwd=tmp_path)
    first, huge = (tmp_path / "work" / lesson / f"{lesson}.ipynb" for lesson in ("00_start", LESSON))
    practice = load(first)
    cell(practice, "course-7691ee91")["source"] = "def fee(amount):\n    return amount / 10"
    first.write_bytes(as_json(practice))
    assert in_process("update", cwd=tmp_path) == "Everything is up to date.\n"
    notebook = load(huge)
    flood = {"output_type": "stream", "name": "stdout", "text": "0" * 51 * 2**20}
    cell(notebook, "masked").update(source=RIGHT, outputs=[flood])
    huge.write_bytes(as_json(notebook))
    notary = NotebookNotary()
    notary.sign(nbformat.read(first, 4))
    said = in_process("update", "--lang", "ko", cwd=tmp_path)
    assert "저장하면서 덮어쓰기" in said and cell(load(huge), "masked")["source"] == RIGHT
    assert len(load(first)["cells"]) == len(practice["cells"]) and "amount / 10" in first.read_text(encoding="utf-8")
    assert [notary.check_signature(nbformat.read(path, 4)) for path in (first, huge)] == [True, False]
    notary.store.close()
    assert "✓ masked" in in_process("hand-in", "3", "--student", "7", cwd=tmp_path)
    assert (tmp_path / "work" / "hand-in" / f"7_{LESSON}.ipynb").stat().st_size < 2**20
    assert json.loads(in_process("status", "3", "--json", cwd=tmp_path))[LESSON]["masked"] == "passed"
