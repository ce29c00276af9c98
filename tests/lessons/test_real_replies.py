"""Replies that the real API sends and will not take back, put to what a learner keeps from lessons 20, 22 and 23."""

import ast
import asyncio
import importlib.util
import io
import linecache
import sys
from functools import cache
from types import ModuleType, SimpleNamespace

import anthropic
import httpx2
import pytest
from support import SOLUTIONS

import agentlib
from agentlib import broken_stream, call, reply, sample, shop
from agentlib.offline.simulation import Simulation
from autograde.authoring.master import read_lesson

SEARCH = call("search_docs", query="fee")
ODD = {
    "blank text beside a call": reply("", SEARCH, thinking=True),
    "white space beside a call": reply(SEARCH, "\n\n"),
    "tool_use with no call": reply("x", stop="tool_use", thinking=True),
    "tool_use with nothing": reply(stop="tool_use"),
    "end_turn with a call": reply("x", SEARCH, stop="end_turn"),
    "a blank answer": reply(" "),
    "no answer": reply(),
    "redacted thinking": reply(SEARCH, thinking="redacted"),
}
odd_replies = pytest.mark.parametrize("odd", ODD.values(), ids=ODD)
QUESTION = {"role": "user", "content": "Fee?"}
REQUEST = {"model": agentlib.MODEL, "max_tokens": 100, "messages": [QUESTION]}


@cache
def cells_of(lesson):
    return {cell.id: cell.source for cell in read_lesson(SOLUTIONS, lesson).cells}


def defined_by(*sources):
    """Runs cells as IPython does, so that the export can find their text."""
    names = {"agentlib": agentlib, "anthropic": anthropic, "sample": sample, "shop": shop, "__name__": __name__}
    for source in ["import agentlib\nfrom agentlib import sample, shop", *sources]:
        file = f"<cell {hash(source)}>"
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        exec(compile(ast.parse(source), file, "exec"), names)
    return names


def solved(lesson, *ids):
    return defined_by(*(cells_of(lesson)[id] for id in ids))


def after(odd):
    """A model that is odd in its second reply, and thinks in every other."""
    steps = iter([reply("Hello. " * 20, thinking=True), odd])
    return lambda request: next(steps, reply("Fine.", thinking=True))


@pytest.fixture(scope="module")
def streaming():
    ids = "stream_reply given_results half_call given_errors given_screen recover streaming_loop"
    return SimpleNamespace(**solved("23_streaming", *ids.split()))


@odd_replies
def test_the_streaming_loop_can_always_be_asked_again(streaming, odd):
    client, messages = agentlib.client(after(odd)), []
    for _ in range(3):
        messages.append(QUESTION)
        tools, screen = shop.schemas("search_docs"), streaming.Screen()
        assert streaming.run_streaming(client, messages, tools, lambda name, args: "10%", screen) == "end_turn"
    assert all(message["content"] for message in messages)


def test_a_stream_that_ends_before_it_starts_is_only_a_broken_stream(streaming):
    def client(*then):
        return agentlib.client([broken_stream(None, "end"), *then])

    screen, waits, messages = streaming.Screen(), [], [QUESTION]
    assert streaming.stream_reply(client(), REQUEST, print, lambda: False) is None
    with client().messages.stream(**REQUEST) as stream:
        assert streaming.run_calls(stream, print, print) == []
    assert streaming.stream_whole(client("10%"), REQUEST, screen, waits.append).content[0].text == "10%"
    assert waits == [1]
    with pytest.raises(streaming.StreamEnded):
        streaming.stream_whole(client(), REQUEST, screen, waits.append, attempts=1)
    assert streaming.run_streaming(client(), messages, [], print, screen) == "broken"
    assert messages == [QUESTION]


@odd_replies
def test_the_mcp_loop_sends_nothing_that_is_refused(odd):
    names = solved("20_mcp", "given_loop", "given_paging", "mcp_loop")

    async def list_tools():
        return SimpleNamespace(tools=shop.schemas("search_docs"), next_cursor=None)

    async def answer_call(session, block):
        return {"type": "tool_result", "tool_use_id": block.id, "content": "10%"}

    client, session = agentlib.async_client([odd, "Fine."]), SimpleNamespace(list_tools=list_tools)
    outcome = asyncio.run(names["run_with_mcp"](client, "Fee?", session, list, answer_call))
    assert outcome.stop == ("end_turn" if outcome.text == "Fine." else odd.stop)


CAPSTONE = ["given_shop", "given_errors", "given_guards", "given_room", "assemble", "own_tests", "chat"]


@odd_replies
def test_the_model_desk_survives_without_the_program(odd):
    names = solved("22_capstone", *CAPSTONE)
    desk = names["Desk"](agentlib.client(after(odd)), names["shop_tools"](shop.Orders()), approve=None)
    assert [desk.ask("Fee?").stop for _ in range(3)] == ["end_turn"] * 3


def changed(source, old, new):
    assert old in source
    return source.replace(old, new)


@pytest.fixture(scope="module", params=["create", "stream"])
def program(request, tmp_path_factory):
    """Exported from a Desk that mends nothing, beside the first `make_room`, which kept redacted thinking."""
    cells = {id: cells_of("22_capstone")[id] for id in CAPSTONE}
    cells["given_room"] = changed(cells["given_room"], ', "redacted_thinking")', ",)")
    cells["assemble"] = changed(cells["assemble"], "mended(", "(")
    if request.param == "stream":
        cells["assemble"] = changed(cells["assemble"], "self.client.messages.create(", "streamed(self.client,")
        cells["streamed"] = (
            "def streamed(client, **request):\n"
            "    with client.with_options(max_retries=0).messages.stream(**request) as stream:\n"
            "        return stream.get_final_message()"
        )
    spec = importlib.util.spec_from_file_location("desk_program", SOLUTIONS / "22_capstone" / "desk_program.py")
    desk_program, folder = importlib.util.module_from_spec(spec), tmp_path_factory.mktemp("내 창구")
    spec.loader.exec_module(desk_program)
    desk_program.export(defined_by(*cells.values()), folder)
    return (folder / "refund_desk.py").read_text(encoding="utf-8")


@pytest.fixture
def server(server, monkeypatch):
    """It answers as llama.cpp does."""
    server.pages["/props"] = httpx2.Response(200, json={"chat_template": ""})
    monkeypatch.setenv("AGENTLIB_LOCAL", "")  # The program sets it.
    return server


def chat_locally(program, monkeypatch, questions):
    module, screen = ModuleType("refund_desk"), io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "refund_desk", module)
        patch.setattr(sys, "argv", ["refund_desk.py", "--local", "tiny"])
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Fee?\n" * questions)))
        patch.setattr(sys, "stdout", screen)
        patch.setattr(sys, "stderr", screen)
        exec(program, vars(module))
        module.main()
    screen.seek(0)
    return screen.read()


@odd_replies
def test_the_program_goes_on_whatever_its_desk_keeps(program, server, monkeypatch, odd):
    server.simulation = Simulation(after(odd))
    assert chat_locally(program, monkeypatch, 4).endswith("> Fine.\n> Fine.\n> \n")


def test_the_program_says_that_no_model_is_served(program, server, monkeypatch):
    server.pages.clear()
    with pytest.raises(SystemExit, match=f"No model server answers at {server.address}"):
        chat_locally(program, monkeypatch, 1)


@pytest.mark.parametrize(
    "page",
    [
        httpx2.Response(200, html="<h1>Sign in to the Wi-Fi</h1>"),
        httpx2.Response(200, content='{"id": "msg_', headers={"content-type": "application/json"}),
        httpx2.Response(200, json={}),
    ],
    ids=["html", "cut off", "no message"],
)
def test_the_program_says_that_a_reply_was_garbled(program, server, monkeypatch, page):
    server.pages["/v1/messages"] = page
    with pytest.raises(SystemExit, match="is cut off, or is not a model's reply"):
        chat_locally(program, monkeypatch, 1)
