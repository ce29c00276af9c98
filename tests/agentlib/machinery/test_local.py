"""`--local`: against a server of our own that answers as Ollama or llama.cpp does, and, opt-in, a real model."""

import os
import shutil
import socket
import sys

import anthropic
import httpx2
import nbformat
import pytest
from api_cases import HELLO, assistant, found, request, result, use, user
from model_server import KEY
from nbclient import NotebookClient
from support import SOLUTIONS, in_process, run, sampled

import agentlib
from agentlib.checking import check
from agentlib.machinery import spending
from agentlib.machinery.live.local import NoLocalModel
from autograde.notebook.lesson import find_lesson

REAL_MODEL = os.environ.get("TRY_LOCAL_MODEL")


def pages(**bodies):
    return {"/" + path.replace("_", "/"): httpx2.Response(200, json=body) for path, body in bodies.items()}


OLLAMA = pages(api_version={"version": "0.24"}, api_show={"capabilities": ["completion", "tools"]})
LLAMA_CPP = pages(props={"chat_template": "", "chat_template_caps": {"supports_tool_calls": True}})
ROUTER = pages(props={"role": "router"}, models={"data": [{"id": "big"}, {"id": "small-q8", "aliases": ["small:1b"]}]})


@pytest.fixture
def local(server, monkeypatch):
    monkeypatch.setenv("AGENTLIB_LOCAL", "small:1b")
    server.pages = dict(OLLAMA)
    return server


def said(client):
    return client.messages.create(**request(HELLO)).content[-1].text


@pytest.mark.parametrize("kind", [OLLAMA, LLAMA_CPP, ROUTER])
def test_the_same_code_reaches_the_local_model_with_no_key_cost_or_cap(local, kind, capsys):
    local.pages = kind
    agentlib.set_spending_cap(0)
    assert said(agentlib.client()) == said(agentlib.client(live=True)) == "from the server"
    headers, body = local.seen[0]
    assert body["model"] == "small:1b" and KEY not in headers
    assert spending.meter.dollars == 0 and "not Claude · no cost" in capsys.readouterr().err


def test_scripts_and_checks_stay_offline(local):
    made_earlier, answers = agentlib.client(), []
    check(ko="통과", en="passed")(lambda: answers.extend([said(made_earlier), said(agentlib.client())]))()
    assert [*answers, said(agentlib.client(live=False))] == ["Hello. How can I help?"] * 3
    assert said(agentlib.client(["scripted"])) == "scripted" and local.seen == []


@pytest.mark.parametrize(
    ("kind", "command"),
    [
        ({}, "ollama serve"),
        (pages(api_version={"version": "0.24"}), "ollama pull small:1b"),
        (OLLAMA | pages(api_show={"capabilities": ["completion"]}), "cannot call tools.*ollama pull"),
        (pages(props={"chat_template": "", "chat_template_caps": {"supports_tool_calls": False}}), "llama-server"),
        (ROUTER | pages(models={"data": [{"id": "big"}]}), r"no model called small:1b.*\(big\)"),
        (pages(props={"error": {"code": 503, "message": "Loading model"}}), "still loading"),
    ],
)
def test_each_problem_is_one_sentence_with_the_command_to_type(local, kind, command, tmp_path):
    local.pages = kind
    with pytest.raises(NoLocalModel, match=command) as caught:
        agentlib.client()
    assert in_process("start", "work", "--local", "small:1b", cwd=tmp_path, succeeds=False) == f"{caught.value}\n"
    assert not (tmp_path / "work").exists()


def test_with_nothing_listening_it_says_how_to_start_a_server(local, monkeypatch):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AGENTLIB_LOCAL_URL", f"127.0.0.1:{reserved.getsockname()[1]}/v1/")
        with pytest.raises(NoLocalModel, match="ollama serve"):
            agentlib.client()


def test_a_model_or_a_server_that_goes_away_later_is_named(local):
    client = agentlib.client(max_retries=0)
    local.trouble = "drop"
    with pytest.raises(anthropic.APIConnectionError, match="ollama serve"):
        said(client)
    local.pages["/v1/messages"] = httpx2.Response(404, json={"error": {"message": "model not found"}})
    with pytest.raises(anthropic.NotFoundError, match="ollama pull small:1b"):
        said(client)


def test_an_empty_reply_is_an_empty_list_as_from_the_api(local):
    local.pages["/v1/messages"] = httpx2.Response(200, json={"type": "message", "role": "assistant", "content": None})
    assert agentlib.client().messages.create(**request(HELLO)).content == []


@pytest.mark.parametrize(
    ("method", "path", "words"),
    [("count_tokens", "/v1/messages/count_tokens", "cannot count"), ("create", "/v1/messages", "update the server")],
)
def test_what_the_server_lacks_is_not_blamed_on_the_model(local, method, path, words):
    local.pages[path] = httpx2.Response(404, text="404 page not found")
    with pytest.raises(anthropic.NotFoundError, match=words):
        getattr(agentlib.client().messages, method)(**request(HELLO, max_tokens=64 if method == "create" else ...))


def test_search_results_go_as_text_and_it_thinks_only_if_asked(local):
    client, call = agentlib.client(), use(input={"content": [found("kept")]})
    client.messages.create(**request(user(found("Ten")), assistant(call), user(result(content=[found("Five")]))))
    client.messages.create(**request(HELLO, thinking={"type": "adaptive"}))
    client.messages.create(**request(HELLO, output_config={"effort": "high"}))
    first, asked, answered = local.seen[0][1]["messages"]
    assert first["content"] == [{"type": "text", "text": "[https://shop.example/fee] Fee: Ten\n"}]
    assert "Fee: Five" in answered["content"][0]["content"][0]["text"] and asked == assistant(call)
    assert [body.get("thinking") for _, body in local.seen] == [{"type": "disabled"}, {"type": "adaptive"}, None]


def play(number, folder):
    lesson = find_lesson(SOLUTIONS, number)
    shutil.copytree(SOLUTIONS / lesson, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("output"))
    notebook = nbformat.read(folder / f"{lesson}.ipynb", 4)
    return NotebookClient(notebook, timeout=1800, resources={"metadata": {"path": folder}}).execute()


UNEXPECTED = {
    "nothing": agentlib.reply(),
    "a call to no tool": agentlib.reply(agentlib.call("made_up", x=[1]), agentlib.call("calculate")),
}


@pytest.mark.slow
@pytest.mark.parametrize("number", sampled(["10", "11", "12", "13", "14"], "10", "12"))
def test_demonstrations_survive_whatever_a_model_replies(local, number, tmp_path):
    for name, step in UNEXPECTED.items():
        local.simulation = agentlib.offline.simulation.Simulation(lambda request, step=step: step)
        play(number, tmp_path / name)
    assert bool(local.seen) == (number != "14")


@pytest.mark.skipif(not REAL_MODEL, reason="set TRY_LOCAL_MODEL to a model that Ollama or llama.cpp serves here")
class TestWithARealModel:
    @pytest.fixture(autouse=True)
    def allowed(self, monkeypatch):
        monkeypatch.delenv("AGENTLIB_OFFLINE")

    @pytest.mark.parametrize("number", ["10", "11", "12", "13", "14"])
    def test_a_lesson_runs_to_its_end(self, number, tmp_path, monkeypatch):
        monkeypatch.setenv("AGENTLIB_LOCAL", REAL_MODEL)
        # All of lesson 14's prose depends on its replies.
        assert (f"Local · {REAL_MODEL}" in nbformat.writes(play(number, tmp_path))) == (number != "14")

    def test_the_exported_program_talks_to_it(self, tmp_path):
        play("22", tmp_path)
        typed = "What is the status of order A-1003?\n"
        done = run(sys.executable, "refund_desk.py", "--local", REAL_MODEL, cwd=tmp_path / "output", input=typed)
        assert f"Local · {REAL_MODEL}" in done.stderr and "Traceback" not in done.stderr
