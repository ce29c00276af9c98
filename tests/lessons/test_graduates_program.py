"""What a graduate keeps from Part 4, against replies, files and servers that the lessons' checks do not bring."""

import json
import runpy
import sys
from string import Template
from types import ModuleType, SimpleNamespace

import anthropic
import httpx2
import nbformat
import pytest
from model_server import model_server
from support import SOLUTIONS

import agentlib
from agentlib import call, failure, reply

WATER = call("water_plant", plant="basil", ml=200)
ODD_REPLIES = {
    "blank text": [reply("", WATER), "Watered."],
    "white space, after thinking": [reply(" \n", WATER, thinking=True), reply(WATER, thinking=True), "Watered."],
    "no call": [reply("x", stop="tool_use")],
    "nothing at all": [reply(stop="tool_use", thinking=True)],
    "redacted": [reply(WATER, thinking="redacted"), "Watered."],
}
# Each takes one precaution out of the model answer, which leaves an agent that just keeps the contract.
PRECAUTIONS = [' if block.type != "text" or block.text.strip()', " or not calls", ' "redacted_thinking"']


def source_of(lesson, *ids):
    [path] = SOLUTIONS.glob(f"{lesson}_*/*.ipynb")
    cells = {cell.id: cell.source for cell in nbformat.read(path, as_version=4).cells}
    return "\n".join(cells[each] for each in ids)


def defined_by(source, **names):
    exec(source, names)
    return SimpleNamespace(**names)


def capstone(careful):
    source = source_of(30, "given_contract", "own_agent", "definitions", "given_job", "own_job")
    for precaution in [] if careful else PRECAUTIONS:
        assert source.count(precaution) == 1
        source = source.replace(precaution, "")
    return defined_by(source, __name__=__name__)


@pytest.fixture
def program(monkeypatch, tmp_path):
    """main.py, around an agent that takes no precautions."""
    module = ModuleType("agent")
    vars(module).update(vars(capstone(careful=False)))
    monkeypatch.setitem(sys.modules, "agent", module)
    monkeypatch.setitem(sys.modules, "job", module)
    files = runpy.run_path(str(SOLUTIONS / "30_own_agent" / "project_files.py"))
    words = {key: english for key, (_, english) in files["WORDS"].items()}
    source = Template(files["MAIN"]).substitute(words, model=agentlib.MODEL)
    return defined_by(source, __name__="main", __file__=str(tmp_path / "main.py"))


def chat(program, client, *questions):
    waiting = list(questions)

    def read(prompt):
        if "[y/N]" in prompt:
            return "y"
        if not waiting:
            raise EOFError
        return waiting.pop(0)

    program.chat(client, agentlib.MODEL, program.STATE, read)


def scripted(*steps):
    return agentlib.client(steps, max_retries=0)


def with_saved(program, content):
    program.STATE.mkdir()
    (program.STATE / "conversation.txt").write_bytes(content)


def start(program, answers, client, saves):
    job, ignore = answers.my_job(), lambda value: None
    tools, saved = program.tools_of(job), saves[-1] if saves else None
    return answers.Agent(
        client, agentlib.MODEL, job.system, tools, lambda name, args: True, ignore, ignore, saves.append, saved
    )


@pytest.mark.parametrize("script", ODD_REPLIES.values(), ids=ODD_REPLIES)
def test_the_model_agent_survives_by_itself(script, program):
    answers, client, saves = capstone(careful=True), scripted("Hi.", *script, *["Next."] * 6), []
    outcomes = [start(program, answers, client, saves).ask(f"Q{number}") for number in range(8)]
    assert [outcome.text for outcome in outcomes[2:]] == ["Next."] * 6


@pytest.mark.parametrize("script", ODD_REPLIES.values(), ids=ODD_REPLIES)
def test_the_program_protects_any_agent(script, program, capsys):
    client = scripted("Hi.", *script, *["Next."] * 6)
    for number in range(8):
        chat(program, client, f"Q{number}")
    assert capsys.readouterr().out.count("Next.") == 6
    assert not list(program.STATE.glob("set-aside*"))


@pytest.mark.parametrize("name", ["blank text", "no call", "nothing at all"])
def test_a_conversation_that_was_saved_with_such_a_reply_goes_on(name, program, capsys):
    saves = []
    with pytest.raises(anthropic.BadRequestError):
        start(program, capstone(careful=False), scripted(*ODD_REPLIES[name]), saves).ask("First question")
    with_saved(program, saves[-1].encode())
    chat(program, client := scripted("Next."), "Go on")
    assert "Next." in capsys.readouterr().out
    assert "First question" in str(agentlib.sent_requests(client))


UNANSWERED = [[{"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "b", "input": {}}]}]]


@pytest.mark.parametrize("content", [b'[[{"role": "us', b"\xff\xfe", b"[1]", json.dumps(UNANSWERED).encode()])
def test_a_file_beyond_repair_is_set_aside(content, program, capsys):
    with_saved(program, content)
    (program.STATE / "set-aside-1.txt").write_bytes(b"earlier")
    chat(program, agentlib.client(lambda request: "Next."), "Hello", "Hello")
    printed = capsys.readouterr().out
    assert "set-aside-2.txt" in printed and printed.endswith("Next.\n")
    assert (program.STATE / "set-aside-1.txt").read_bytes() == b"earlier"


def test_only_a_refusal_of_the_conversation_costs_it(program, capsys):
    with pytest.raises(anthropic.BadRequestError):
        chat(program, scripted("Hi.", failure(400), failure(400)), "Kept", "Hello")
    assert "Kept" in (program.STATE / "conversation.txt").read_text(encoding="utf-8")
    chat(program, scripted(failure(413), "Hi.", "Next."), "Hello", "Hello")
    assert "Kept" in (program.STATE / "set-aside-1.txt").read_text(encoding="utf-8")
    assert capsys.readouterr().out.endswith("Next.\n")


def test_a_local_server_by_any_spelling_and_whatever_it_sends(program, capsys):
    with model_server() as server:
        bare = server.address.removeprefix("http://")
        for url in (bare, f"{bare}/v1", f"{server.address}/v1/"):
            client = program.connect(SimpleNamespace(local="tiny", url=url))
            chat(program, client, "Hello")
            assert "from the server" in capsys.readouterr().out
            assert server.seen[-1][1]["thinking"] == {"type": "disabled"}
        for kind, body in [("text/html", "<html>"), ("application/json", '{"content": ['), ("application/json", "{}")]:
            server.pages["/v1/messages"] = httpx2.Response(200, headers={"content-type": kind}, content=body)
            with pytest.raises(anthropic.AnthropicError, match="not a whole reply"):
                chat(program, client, "Hello")
        empty = {"content": None, "stop_reason": "max_tokens", "usage": {"input_tokens": 1, "output_tokens": 0}}
        server.pages["/v1/messages"] = httpx2.Response(200, json=empty)
        chat(program, client, "Hello")
        assert "[max_tokens]" in capsys.readouterr().out


@pytest.mark.parametrize("script", ODD_REPLIES.values(), ids=ODD_REPLIES)
def test_the_loops_of_27_and_28_survive_too(script):
    ends_early = len(script) == 1
    answers = defined_by(source_of(28, "given_helpers", "mend"), agentlib=agentlib, __name__=__name__)
    tools = [{"name": "water_plant", "input_schema": {"type": "object"}}]
    outcome = answers.mend(scripted(*script), "Go", tools, lambda *call: "ok", lambda: SimpleNamespace(passed=True))
    assert outcome.stop == ("tool_use" if ends_early else "passed")
    source = source_of(27, "given_helpers", "resume")
    answers = defined_by(source, agentlib=agentlib, shop=agentlib.shop, __name__=__name__)
    saved = {"run": [{"role": "user", "content": "Go"}]}
    store = SimpleNamespace(load=saved.get, save=saved.__setitem__)
    assert answers.resume(scripted(*script), store, "run", tools, lambda *call: "ok").stop == "end_turn"


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("a\r\nb\r\nc\r\n", "a\nb", "x\ny", "x\r\ny\r\nc\r\n"),
        ("a\r\nb\r\n", "a\r\nb", "x", "x\r\n"),
        ("a\r\nb\nc\n", "b\nc", "x", "a\r\nx\n"),
        ("a", "a", "x\ny", "x\ny"),
    ],
)
def test_an_edit_keeps_line_endings(before, old, new, after, tmp_path):
    (path := tmp_path / "file").write_bytes(before.encode())
    defined_by(source_of(28, "edit_file")).edit_file(path, old, new)
    assert path.read_bytes() == after.encode()


def test_matches_that_overlap_are_two(tmp_path):
    (path := tmp_path / "file").write_bytes(b"x\nx\nx\n")
    with pytest.raises(ValueError, match="2 matches"):
        defined_by(source_of(28, "edit_file")).edit_file(path, "x\nx\n", "")


def test_true_ties_keep_their_order():
    rank = defined_by(source_of(26, "rank")).rank
    # log(n / a) + log(n / b) is log(n / c) whenever a * b == n * c.
    for n, a, b, c in [(10, 4, 5, 2), (12, 4, 6, 2), (15, 5, 6, 2), (18, 6, 9, 3), (20, 5, 8, 2), (21, 6, 7, 2)]:
        others = ["a"] * (a - 1) + ["b"] * (b - 1) + ["c"] * (c - 1)
        others = [f"{term} {number}" for number, term in enumerate(others + [""] * (n - 2 - len(others)))]
        for tied in (["a b", "c"], ["c", "a b"]):
            assert [text for text in rank("a b c", tied + others, str.split, n) if text in tied] == tied
