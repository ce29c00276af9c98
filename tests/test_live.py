"""Live mode over real HTTP, against a server of our own on this computer, with a made-up key."""

import asyncio
import getpass
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anthropic
import httpx2
import nbformat
import pytest
from api_cases import HELLO, request
from nbclient import NotebookClient

import agentlib
from agentlib import failure, live, spending
from agentlib.checking import check
from agentlib.offline.simulation import Simulation

KEY = "sk-made-up-for-the-tests"


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            server.seen.append((str(self.headers), json.loads(body)))
            response = server.simulation.handle(httpx2.Request("POST", f"http://127.0.0.1{self.path}", content=body))
            self.send_response(response.status_code)
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.content)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.simulation = [], Simulation(lambda request: "from the server")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.delenv("AGENTLIB_OFFLINE")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(spending, "meter", spending.Meter())
        monkeypatch.setattr(live, "_typed_key", None)
        yield server
        server.shutdown()


def said(client):
    return client.messages.create(**request(HELLO)).content[-1].text


def test_a_key_alone_never_goes_live(server):
    assert said(agentlib.client()) != "from the server"
    assert server.seen == []


def test_live_is_asked_for_by_argument_or_at_the_start(server, monkeypatch):
    assert said(agentlib.client(live=True)) == "from the server"
    monkeypatch.setenv("AGENTLIB_LIVE", "1")
    client = agentlib.client()
    assert said(client) == "from the server"
    assert said(agentlib.client(["scripted"])) == "scripted"
    assert said(agentlib.client(live=False)) != "from the server"
    assert len(server.seen) == 2 and KEY in server.seen[0][0]
    assert agentlib.sent_requests(client) == [request(HELLO)]


def test_whole_streamed_and_async_replies_all_count(server, capsys):
    client = agentlib.client(live=True)
    usage = client.messages.create(**request(HELLO)).usage
    with client.messages.stream(**request(HELLO)) as stream:
        stream.until_done()

    async def later():
        async with agentlib.async_client(live=True) as client, client.messages.stream(**request(HELLO)) as stream:
            await stream.until_done()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, later()).result()
    assert spending.meter.tokens == 3 * (usage.input_tokens + usage.output_tokens)
    assert spending.meter.dollars == pytest.approx(3 * (usage.input_tokens * 0.1 + usage.output_tokens * 0.5) / 1e6)
    assert f"{spending.meter.tokens} tokens so far" in capsys.readouterr().err


def test_the_cap_stops_requests_until_it_is_raised(server):
    agentlib.set_spending_cap(1e-9)
    client = agentlib.client(live=True)
    said(client)
    with pytest.raises(live.SpendingCapReached, match="set_spending_cap"):
        said(client)
    assert len(server.seen) == 1
    agentlib.set_spending_cap(1)
    assert said(client) == "from the server"


@pytest.mark.parametrize(
    ("status", "kind", "words"),
    [
        (401, anthropic.AuthenticationError, "refused this key"),
        (402, anthropic.PaymentRequiredError, "no credit"),
        (404, anthropic.NotFoundError, "AGENTLIB_MODEL"),
    ],
)
def test_the_usual_problems_get_one_sentence(server, status, kind, words):
    server.simulation = Simulation([failure(status)])
    with pytest.raises(kind, match=words) as caught:
        said(agentlib.client(live=True))
    assert caught.value._render_traceback_() == [f"✗ {caught.value}"]
    assert KEY not in str(caught.value)


def test_with_no_key_it_asks_once_in_secret(server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    typed = iter(["", f" {KEY} "])
    monkeypatch.setattr(getpass, "getpass", lambda prompt: next(typed))
    with pytest.raises(live.MissingKey, match="ANTHROPIC_API_KEY"):
        agentlib.client(live=True)
    assert said(agentlib.client(live=True)) == said(agentlib.client(live=True)) == "from the server"
    assert KEY in server.seen[0][0]


def test_checks_and_grading_stay_offline_whatever_a_cell_asks(server, monkeypatch):
    made_earlier, answers = agentlib.client(live=True), []

    @check(ko="통과", en="passed")
    def talk():
        answers.extend([said(made_earlier), said(agentlib.client(live=True))])

    talk()
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    answers.append(said(agentlib.client(live=True)))
    assert answers == ["Hello. How can I help?"] * 3
    assert server.seen == []


def test_a_notebook_shows_its_mode_and_cost_and_never_holds_the_key(server, monkeypatch):
    monkeypatch.setenv("AGENTLIB_MODEL", "claude-sonnet-5-6")
    ask = "reply = client.messages.create(model=agentlib.MODEL, max_tokens=50, messages=[{'role': 'user', 'content': 'Hi'}])"
    sources = [
        "import agentlib\nclient = agentlib.client()",
        f"client = agentlib.client(live=True)\n{ask}\n{ask}",
        "client, agentlib.sent_requests(client)",
    ]
    notebook = NotebookClient(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    ).execute()
    [offline], [online] = (
        [output.data["text/plain"] for output in cell.outputs if "data" in output] for cell in notebook.cells[:2]
    )
    assert "simulation" in offline
    assert online == "Live · claude-sonnet-5-6 · 16 tokens so far · cost/cap $0.0001 / $0.50"
    assert server.seen[0][1]["model"] == "claude-sonnet-5-6"
    assert KEY not in nbformat.writes(notebook)
