"""`client(by_hand=True)`: what is shown, what is read, and when nobody is waited for."""

import asyncio
import io
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import anthropic
import nbformat
import pytest
from api_cases import HELLO, STRING, assistant, closed, found, request, result, use, user, with_format
from hypothesis import given, settings
from hypothesis import strategies as st
from ipykernel.kernelbase import Kernel
from jupyter_client.manager import run_kernel
from nbclient import NotebookClient

import agentlib
from agentlib import call, reply, shop
from agentlib.checking import check
from agentlib.machinery.by_hand import NoReply, cards
from agentlib.machinery.by_hand.literals import UnclearReply
from agentlib.machinery.by_hand.reading import Doubtful, read_reply
from agentlib.machinery.by_hand.wording import for_a_chatbot, written_call
from agentlib.machinery.watchdog import Watchdog

DESK = request(HELLO, tools=shop.schemas("search_docs", "calculate", "get_order"), max_tokens=1024)
FEE, ORDER = call("search_docs", query="refund fee"), call("get_order", order_id="A-1001")
READ = {
    "It is 5,000 won.": reply("It is 5,000 won."),
    "Call us (any day), or recall get_order.": reply("Call us (any day), or recall get_order."),
    "```text\n수수료는 “10%”입니다.\n```": reply("수수료는 “10%”입니다."),
    'CALL search_docs(query="refund fee")': reply(FEE),
    "call search_docs('refund fee')": reply(FEE),
    'search_docs("refund fee"), get_order(order_id="A-1001",)': reply(FEE, ORDER),
    "CALL search_docs(query=“refund fee”)": reply(FEE),
    "CALL search_docs(query=‘it’s “late”’)": reply(call("search_docs", query="it’s “late”")),
    'CALL search_docs(query="a) CALL get_order(\\"A\\")")': reply(call("search_docs", query='a) CALL get_order("A")')),
    "CALL search_docs({\n  “query”: “refund fee”\n})": reply(FEE),
    '```json\nCALL search_docs {"query": "refund fee"}\n```': reply(FEE),
    '**CALL** search\\_docs(query: "refund fee")': reply(FEE),
    'CALL\u00a0search_docs(query="C:\\data \\ud55c")': reply(call("search_docs", query="C:\\data 한")),
    'Sure!\n\n```text\nCALL search_docs(query="refund fee")\nCALL get_order(order_id="A-1001")\n```\nSend me the results.': reply(
        "Sure!", FEE, ORDER
    ),
    '확인할게요.\n`CALL get_order("A-1001")`\nRESULT: 배송 완료': reply("확인할게요.", ORDER),
    '1. CALL search_docs("refund fee")\n2. CALL get_order("A-1001")': reply(FEE, ORDER),
}


@pytest.mark.parametrize("line_break", ["\n", "\r\n", " ", ""])
@pytest.mark.parametrize("pasted", READ)
def test_read_whatever_became_of_its_line_breaks(pasted, line_break):
    assert read_reply(pasted.replace("\n", line_break), DESK) == READ[pasted]


@pytest.mark.parametrize(
    ("pasted", "fields", "why"),
    [
        (" ", {}, "empty"),
        ("CALL search_docs(query=refund fee)", {}, "text in quotes.* at “refund fee"),
        ('CALL search_docs(query="fee"', {}, "a comma or \\) at the end"),
        ('CALL search_docs(query="a", query="b")', {}, "given twice"),
        ('CALL search_docs("a", "b")', {}, "which argument"),
        ("CALL calculate(expression=1e999)", {}, "a value"),
        ("CALL calculate(" + "[" * 5000, {}, "a value"),
        ('CALL calculate(expression=__import__("os").getcwd())', {}, "a value"),
        ('CALL calculate(expression="1" + "2")', {}, "a comma"),
        ('CALL get_order("A") CALL calculate "1"', {}, "after the first"),
        ('CALL get_order("A") RESULT: 50000 CALL calculate("50000 / 10")', {}, "made up a result"),
        (for_a_chatbot(DESK), {}, "the request itself"),
        ('CALL get_order(order_id="A")', {"tool_choice": {"type": "none"}}, "no tools"),
        ("Hello", {"tool_choice": {"type": "any"}}, "must get a call"),
        ('CALL get_order(order_id="A")', {"tool_choice": {"type": "tool", "name": "calculate"}}, "CALL calculate"),
        ('get_order("A") get_order("B")', {"tool_choice": {"type": "auto", "disable_parallel_tool_use": True}}, "one"),
        ("CALL a(b=1)", {"tools": [{"name": "a", "input_schema": closed(b=STRING), "strict": True}]}, "do not fit"),
        ("Ten", with_format(closed(n=STRING)), "must get JSON"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_unreadable_with_the_reason_however_often_it_is_entered(pasted, fields, why):
    with pytest.raises(UnclearReply, match=why):
        read_reply(pasted, DESK | fields, is_meant=True)


@pytest.mark.parametrize(
    ("pasted", "why", "stop"),
    [
        ('I ran get_order(order_id="A-1001") for you.', "sent as words", "end_turn"),
        ('{"name": "get_order", "input": {"order_id": "A-1001"}}', "sent as words", "end_turn"),
        ("CALL get_order A-1001", "sent as words", "end_turn"),
        ("call get_order A-1001", "sent as words", "end_turn"),
        ("CALL US (any day)", "sent as words", "end_turn"),
        ("CALL get_ordr()", "no tool get_ordr", "tool_use"),
        ("CALL get_order(order_id=1001)", "do not fit", "tool_use"),
        ('CALL get_order("A", why="b")', "do not fit", "tool_use"),
        ('I will CALL get_order("A"): ```CALL get_order("A")```', "twice", "tool_use"),
        ('CALL get_order("A") calculate("1")', "not called", "tool_use"),
    ],
)
def test_a_likely_slip_goes_through_only_when_it_is_meant(pasted, why, stop):
    with pytest.raises(Doubtful, match=why):
        read_reply(pasted, DESK)
    assert read_reply(pasted, DESK, is_meant=True).stop == stop


def test_a_format_is_found_among_chatter():
    answer = read_reply("Here: ```json {“n”: “열”} ``` Anything else?", with_format(closed(n=STRING)))
    assert answer == reply('{"n": "열"}')


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(["from", "a.b", "x-y", "q"]), VALUES), st.integers(0, 80))
def test_a_call_is_read_as_it_is_shown_and_a_cut_one_is_never_a_call(arguments, cut):
    written = written_call("lookup", arguments)
    [read] = read_reply(written, request(HELLO), is_meant=True).parts
    assert json.dumps(read.input) == json.dumps(arguments)
    with suppress(UnclearReply):
        assert read_reply(written[:-1][:cut], request(HELLO), is_meant=True).stop == "end_turn"


def test_the_whole_request_is_shown_and_stays_text(monkeypatch):
    shown, long = [], "<img src=x> " * 500
    monkeypatch.setattr(cards, "show", lambda html, text: shown.extend([html, text]))
    history = [user(found("Ten")), assistant(use(input={"q": "가"})), user(result(content=long, is_error=True))]
    cards.show_request(request(*history, system="Be brief"), 1, {})
    html, text = shown
    for words in ("Be brief", "Look a word up.", "shop.example/fee] Fee: Ten", f'(error) lookup(q="가"):\n{long}'):
        assert words in text
    assert "<img" not in html and html.count("&lt;img") == 1000


@pytest.fixture
def typing(monkeypatch):
    """As in a terminal."""
    monkeypatch.delenv("AGENTLIB_OFFLINE")
    return lambda *replies: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{text}\n.\n" for text in replies)))


def test_it_asks_again_until_it_can_read_and_the_apis_rules_hold(typing, capsys, monkeypatch):
    monkeypatch.setenv("AGENTLIB_LIVE", "1")
    typing("CALL get_order(A)", "CALL nothing()", "CALL nothing()", "Two\n\nlines", "STOP")
    client = agentlib.client(by_hand=True)
    first = client.messages.create(**DESK)
    assert (first.stop_reason, first.content[0].name) == ("tool_use", "nothing")
    with pytest.raises(anthropic.BadRequestError):
        client.messages.create(**request(HELLO, first.to_param(), HELLO))
    assert client.messages.count_tokens(**request(HELLO, max_tokens=...)).input_tokens
    assert client.messages.create(**DESK).content[0].text == "Two\n\nlines"
    with pytest.raises(NoReply, match="Stopped"):
        client.messages.create(**DESK)
    typing()
    with pytest.raises(NoReply, match="No reply"):
        client.messages.create(**DESK)
    assert "text in quotes" in capsys.readouterr().out


def test_streams_and_the_async_client(typing):
    async def later():
        async with agentlib.async_client(by_hand=True).messages.stream(**DESK) as stream:
            return await stream.get_final_message()

    typing("An answer of several pieces", 'get_order("A-1001")')
    with agentlib.client(by_hand=True).messages.stream(**DESK) as stream:
        assert list(stream.text_stream) == ["An answer of", " several pie", "ces"]
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(asyncio.run, later()).result().content[0].input == ORDER.input


def test_checks_and_grading_get_the_script_even_from_an_earlier_client(typing, monkeypatch):
    typing("typed")
    client, answers = agentlib.client(lambda request: "scripted", by_hand=True), []

    def ask():
        answers.append(client.messages.create(**DESK).content[0].text)

    check(ko="통과", en="passed")(ask)()
    with monkeypatch.context() as grading:
        grading.setenv("NBGRADER_EXECUTION", "autograde")
        ask()
    ask()
    assert answers == ["scripted", "scripted", "typed"]


@pytest.mark.slow
def test_a_program_that_runs_the_notebook_is_not_asked(typing):
    source = f"import agentlib\nagentlib.client(by_hand=True).messages.create(**{DESK}).content[-1].text"
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])).execute()
    line, answer = (output.data["text/plain"] for output in notebook.cells[0].outputs)
    assert "run this cell by itself" in line and "How can I help" in answer


@pytest.mark.slow
def test_a_kernel_asks_in_its_input_box_unless_the_cell_was_queued(typing):
    replies, shown = iter(['get_order("A-1001")', "awaited", "threaded", "STOP"]), []
    asking = f"""import agentlib, concurrent.futures
agentlib.setup("en")
agentlib.machinery.kernel.runs.QUEUED_SECONDS = 0
asked, client = {DESK}, agentlib.client(by_hand=True)
print(client.messages.create(**asked).content[0].input)
print((await agentlib.async_client(by_hand=True).messages.create(**asked)).content[0].text)
print(concurrent.futures.ThreadPoolExecutor().submit(client.messages.create, **asked).result().content[0].text)"""
    with run_kernel() as kernel:
        for source in (
            asking,
            "client.messages.create(**asked)",
            "agentlib.machinery.kernel.runs.QUEUED_SECONDS = 600",
            "print(client.messages.create(**asked).content[-1].text)",
        ):
            kernel.execute_interactive(
                source,
                allow_stdin=True,
                stop_on_error=False,
                stdin_hook=lambda message: kernel.input(next(replies)),
                output_hook=lambda message: shown.extend(
                    [message["content"].get("text", ""), *message["content"].get("traceback", [])]
                ),
            )
    assert "".join(shown) == (
        "{'order_id': 'A-1001'}\nawaited\nthreaded\n✗ Stopped. To begin again, run the cell again.Hello. How can I help?\n"
    )


def test_waiting_for_a_person_is_no_endless_loop():
    def _input_request():
        until = time.process_time() + 0.9
        while time.process_time() < until:
            pass

    assert hasattr(Kernel, _input_request.__name__)
    watchdog = Watchdog(0.5)
    try:
        _input_request()
    finally:
        watchdog.stop()
    assert not watchdog.fired


def test_it_cannot_be_live_too():
    with pytest.raises(ValueError, match="Leave out"):
        agentlib.client(live=True, by_hand=True)
