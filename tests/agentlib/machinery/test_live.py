"""Live mode over real HTTP, against a server of our own on this computer, with a made-up key."""

import asyncio
import getpass
import time
from concurrent.futures import ThreadPoolExecutor

import anthropic
import httpx2
import nbformat
import pytest
from api_cases import HELLO, request
from model_server import KEY
from nbclient import NotebookClient

import agentlib
from agentlib import broken_stream, failure
from agentlib.checking import check
from agentlib.machinery import live, spending
from agentlib.offline.simulation import Simulation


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
        (413, anthropic.ContentTooLargeError, "refused the request"),
        (429, anthropic.RateLimitError, "rate limit"),
        (500, anthropic.InternalServerError, "no fault of your code"),
        (529, anthropic.OverloadedError, "overloaded"),
    ],
)
def test_the_usual_problems_get_one_sentence(server, status, kind, words):
    server.simulation = Simulation(lambda request: failure(status, retry_after=0.001))
    with pytest.raises(kind, match=words) as caught:
        said(agentlib.client(live=True))
    assert caught.value._render_traceback_() == [f"✗ {caught.value}"]
    assert KEY not in str(caught.value) and spending.meter.dollars == 0


@pytest.mark.parametrize(
    ("trouble", "kind", "words", "requests"),
    [("drop", anthropic.APIConnectionError, "was lost", 3), ("silence", anthropic.APITimeoutError, "said nothing", 1)],
)
@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_lost_connection_and_a_silent_server_end_in_a_sentence(
    server, monkeypatch, trouble, kind, words, requests, asynchronous
):
    monkeypatch.setenv("AGENTLIB_WAIT_SECONDS", "0.5")
    server.trouble, body = trouble, request(HELLO, max_tokens=4)
    with pytest.raises(kind, match=words) as caught, ThreadPoolExecutor(1) as pool:
        if asynchronous:
            pool.submit(asyncio.run, agentlib.async_client(live=True).messages.create(**body)).result()
        else:
            agentlib.client(live=True).messages.create(**body)
    assert caught.value._render_traceback_() == [f"✗ {caught.value}"]
    assert len(server.seen) == requests
    assert spending.meter.dollars > 0 and not spending.meter.is_exact


def test_a_long_retry_after_is_told_and_not_slept_through(server, monkeypatch):
    monkeypatch.setattr(time, "sleep", None)
    server.simulation = Simulation([failure(429, retry_after=120)])
    with pytest.raises(anthropic.RateLimitError, match="in 120 seconds"):
        said(agentlib.client(live=True))


def test_overload_in_a_stream_is_a_sentence_and_the_unfinished_reply_counts_in_full(server):
    server.simulation = Simulation([broken_stream("word " * 20)])
    with (
        pytest.raises(anthropic.APIStatusError, match="overloaded or down"),
        agentlib.client(live=True).messages.stream(**request(HELLO, max_tokens=1000)) as stream,
    ):
        stream.until_done()
    assert spending.meter.dollars > 1000 * 0.5 / 1e6


def cached(written_5m=0, written_1h=0, read=0):
    split = {"ephemeral_5m_input_tokens": written_5m, "ephemeral_1h_input_tokens": written_1h}
    return {
        "cache_creation_input_tokens": written_5m + written_1h,
        "cache_read_input_tokens": read,
        "cache_creation": split,
    }


@pytest.mark.parametrize(
    ("model", "usage", "per_million"),
    [
        ("claude-haiku-5-5", {"input_tokens": 1000, "output_tokens": 1000}, 100 + 500),
        ("claude-haiku-5-5", {"input_tokens": 200_000}, 200_000 * 0.5),
        ("claude-haiku-5-5", {"input_tokens": 1000, **cached(read=200_000)}, 500 + 200_000 * 0.05),
        ("claude-haiku-5-5", cached(1000, 1000, 1000), 125 + 200 + 10),
        ("claude-sonnet-5-6", cached(1000, 1000, 1000) | {"output_tokens": 10}, 2500 + 4000 + 200 + 100),
        ("claude-sonnet-4-6", {"cache_creation_input_tokens": 1000}, 6000),
        ("claude-sonnet-4-6", {"input_tokens": 1000, "inference_geo": "us"}, 3300),
        ("claude-sonnet-4-6", {"iterations": [{"input_tokens": 1000}, {"output_tokens": 100}]}, 3000 + 1500),
    ],
)
def test_the_meter_counts_the_list_price(server, model, usage, per_million):
    server.usage = {"input_tokens": 0, "output_tokens": 0} | usage
    agentlib.client(live=True).messages.create(**request(HELLO, model=model))
    assert spending.meter.dollars == pytest.approx(per_million / 1e6)


def test_an_unknown_model_is_counted_at_the_dearest_price_and_says_so(server, capsys):
    server.usage = {"input_tokens": 1000, "output_tokens": 1000}
    agentlib.client(live=True).messages.create(**request(HELLO, model="claude-not-yet-made"))
    assert spending.meter.dollars >= (1000 * 15 + 1000 * 75) / 1e6
    assert "at most" in capsys.readouterr().err


def test_a_small_cap_is_shown_as_it_is_with_no_sign_that_starts_a_formula(server, capsys):
    agentlib.set_spending_cap(0.001)
    said(agentlib.client(live=True))
    assert capsys.readouterr().err.splitlines()[-1].endswith("cost/cap 0.0001 / 0.001 USD")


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


@pytest.mark.slow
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
    assert online == "Live · claude-sonnet-5-6 · 16 tokens so far · cost/cap 0.0001 / 0.50 USD"
    assert server.seen[0][1]["model"] == "claude-sonnet-5-6"
    assert KEY not in nbformat.writes(notebook)


GARBLED = {
    "a login page": httpx2.Response(200, html="<h1>Sign in</h1>"),
    "cut off": httpx2.Response(200, text='{"type": "message", "con', headers={"content-type": "application/json"}),
    "another API": httpx2.Response(200, json={"choices": []}),
    "nothing": httpx2.Response(200),
}


@pytest.mark.parametrize("case", GARBLED)
def test_a_200_that_is_no_reply_gets_one_sentence(server, case):
    server.pages = dict.fromkeys(["/v1/messages", "/v1/messages/count_tokens"], GARBLED[case])
    messages, later = agentlib.client(live=True).messages, agentlib.async_client(live=True).messages
    for send in (
        lambda: messages.create(**request(HELLO)),
        lambda: messages.stream(**request(HELLO)).__enter__(),
        lambda: messages.count_tokens(**request(HELLO, max_tokens=...)),
        lambda: asyncio.run(later.create(**request(HELLO))),
    ):
        with ThreadPoolExecutor(1) as pool, pytest.raises(anthropic.APIError, match="not a model's reply") as caught:
            pool.submit(send).result()
        assert caught.value._render_traceback_() == [f"✗ {caught.value}"]


def test_a_stream_that_never_begins_is_a_lost_connection(server):
    server.simulation = Simulation([broken_stream(None, "end")])
    streaming = agentlib.client(live=True).messages.stream(**request(HELLO))
    with streaming as stream, pytest.raises(anthropic.APIConnectionError, match="was lost"):
        stream.get_final_message()
