"""What the simulation answers, through each of the SDK's ways of asking."""

import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import anthropic
import pytest
from api_cases import HELLO, request

import agentlib
from agentlib import call, failure, reply, sample, shop
from agentlib.offline.errors import ScriptExhausted, SimulationError


def strict(*script, **options):
    client = agentlib.client(*script, **options)
    client._strict_response_validation = True
    return client


def ask(client, **fields):
    return client.messages.create(**request(HELLO, **{"max_tokens": 1024, **fields}))


def desk_answer(question, **functions):
    functions = {"search_docs": shop.search_docs, "calculate": shop.calculate, "get_order": shop.get_order, **functions}
    client, messages = strict(), [{"role": "user", "content": question}]
    for _ in range(6):
        response = client.messages.create(**request(*messages, tools=shop.schemas(*functions), max_tokens=1024))
        if response.stop_reason != "tool_use":
            return response.content[-1].text
        calls = [block for block in response.content if block.type == "tool_use"]
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": functions[block.name](**block.input)}
            for block in calls
        ]
        messages += [response.to_param(), {"role": "user", "content": results}]


@pytest.mark.parametrize("stop", get_args(anthropic.types.StopReason))
def test_every_stop_reason_is_valid_whole_and_streamed(stop):
    step = reply("한글 and some longer text", call("a", q="환불"), call("b"), stop=stop, thinking=True)
    client = strict([step, step])
    whole = ask(client)
    with client.messages.stream(**request(HELLO, max_tokens=1024)) as stream:
        assert "".join(stream.text_stream) == "한글 and some longer text"
        streamed = stream.get_final_message()
    assert isinstance(client, anthropic.Anthropic)
    assert (whole.stop_reason, [block.type for block in whole.content]) == (
        stop,
        ["thinking", "text", "tool_use", "tool_use"],
    )
    assert streamed.model_dump(exclude_none=True) == whole.model_dump(exclude_none=True)


def test_limits_in_the_request_cut_the_reply():
    cut_call = ask(strict([reply(call("refund", order="A-1001", amount=5))]), max_tokens=12)
    assert (cut_call.stop_reason, cut_call.content[0].input) == ("max_tokens", {"order": "A-1001"})
    stopped = ask(strict(["one END two"]), stop_sequences=["END"])
    assert (stopped.stop_reason, stopped.stop_sequence, stopped.content[0].text) == ("stop_sequence", "END", "one ")
    assert ask(strict(["word " * 200], context_window=100)).stop_reason == "model_context_window_exceeded"
    assert ask(strict([reply()])).content == []


def test_usage_grows_with_the_history_and_agrees_with_count_tokens():
    client = strict()
    sizes = [client.messages.create(**request(*[HELLO] * count)).usage.input_tokens for count in (1, 2, 3)]
    assert (
        sizes[0]
        < sizes[1]
        < sizes[2]
        == client.messages.count_tokens(**request(HELLO, HELLO, HELLO, max_tokens=...)).input_tokens
    )


def test_the_async_client_and_the_sdks_tool_runner():
    tools = [anthropic.beta_tool(shop.search_docs), anthropic.beta_tool(shop.calculate)]
    runner = agentlib.client().beta.messages.tool_runner(
        **request({"role": "user", "content": sample.question}, tools=tools, max_tokens=1024)
    )
    assert "5,000 won" in runner.until_done().content[-1].text
    client = agentlib.async_client([failure(529), "hi"])
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(asyncio.run, ask(client)).result().content[0].text == "hi"
    assert len(agentlib.sent_requests(client)) == 2


@pytest.mark.parametrize(
    ("kind", "error"),
    [
        (429, anthropic.RateLimitError),
        (500, anthropic.InternalServerError),
        (529, anthropic.OverloadedError),
        ("timeout", anthropic.APITimeoutError),
        ("connection", anthropic.APIConnectionError),
    ],
)
def test_failures_are_retried_by_the_sdk_and_nothing_sleeps(kind, error, monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    client = strict([failure(kind, retry_after=30)] * 3)
    with pytest.raises(error) as caught:
        ask(client.with_options(timeout=5))
    assert len(agentlib.sent_requests(client)) == 3
    assert sum(slept) == 0
    assert kind != 429 or caught.value.response.headers["retry-after"] == "30"


def test_a_script_that_ends_or_breaks_says_so():
    client = strict(["only"])
    ask(client)
    with pytest.raises(ScriptExhausted, match="1 step"):
        ask(client)
    with pytest.raises(SimulationError, match="KeyError"):
        ask(strict([lambda request: request["nothing"]]))


def test_it_is_deterministic_in_threads_and_opens_no_socket(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    client = strict(lambda request: reply(call("echo", text=request["messages"][0]["content"]), thinking=True))

    def echo(number):
        return client.messages.create(**request({"role": "user", "content": str(number)})).to_json()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(echo, range(40))) == list(map(echo, range(40)))
    assert len(agentlib.sent_requests(client)) == 80


def test_each_step_of_a_script_is_played_once_across_threads():
    client = strict([str(number) for number in range(40)])
    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(lambda _: int(ask(client).content[0].text), range(40))) == list(range(40))


@pytest.mark.parametrize("language", ["ko", "en"])
def test_the_desk_answers_from_the_results_that_it_was_sent(language):
    agentlib.setup(language)
    assert "5,000" in desk_answer(sample.question)
    assert "8,200" in desk_answer(sample.other_amount)
    assert "8,200" in desk_answer(sample.order_fee)
    assert "12,500" in desk_answer(sample.question, search_docs=lambda query: "The refund fee is 25%.")
    assert "777" in desk_answer(sample.question, calculate=lambda expression: "777")
    assert "5,000" not in desk_answer(sample.question, calculate=lambda expression: "Error: out of order")
    assert agentlib.say("시뮬레이션", "simulation") in desk_answer(sample.off_topic)
    assert agentlib.say("수수료", "fee") in desk_answer(sample.question)


def test_the_desk_reads_korean_amounts():
    assert "7,000원" in desk_answer("7만 원짜리 주문의 환불 수수료는요?")


def test_the_first_requests_can_be_skipped():
    client = agentlib.client(["a", "b", "c"])
    for limit in (10, 20, 30):
        client.messages.create(**request(HELLO, max_tokens=limit))
    assert [body["max_tokens"] for body in agentlib.sent_requests(client, skip=1)] == [20, 30]
