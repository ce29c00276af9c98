"""What the simulation refuses, and what it accepts."""

import re
from copy import deepcopy

import anthropic
import pytest
from api_cases import (
    ACCEPTED,
    DISPUTED,
    HELLO,
    REFUSED,
    assistant,
    closed,
    request,
    result,
    send,
    text,
    use,
    user,
    with_format,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

import agentlib
from agentlib.offline.errors import ADVICE, NotSimulated, broken_rule


def refusal(body, **options):
    with pytest.raises(anthropic.APIStatusError) as caught:
        send(agentlib.client(["ok"], **options), body)
    return caught.value


@pytest.mark.parametrize("language", ["ko", "en"])
@pytest.mark.parametrize("case", REFUSED)
def test_refused_as_the_api_does_with_advice(case, language):
    agentlib.setup(language)
    body, path, rule = REFUSED[case]
    error = refusal(body)
    assert isinstance(error, anthropic.BadRequestError)
    assert (error.body["type"], error.body["error"]["type"]) == ("error", "invalid_request_error")
    assert error.body["request_id"] == error.request_id
    assert error.body["error"]["message"].startswith(f"{path}: ")
    assert error.body["error"]["message"].endswith(ADVICE[rule][language == "en"])


@pytest.mark.parametrize("case", ACCEPTED | DISPUTED)
def test_accepted(case):
    assert send(agentlib.client(["ok"]), (ACCEPTED | DISPUTED)[case]).content[0].text == "ok"


def test_each_rule_says_where_it_comes_from():
    manual = (ROOT / "docs" / "offline-model.md").read_text(encoding="utf-8")
    listed = re.findall(r"`(\w+)`", manual.partition("## Where each refusal comes from")[2].partition("\n## ")[0])
    assert sorted(listed) == sorted(ADVICE)


def test_the_default_window_is_the_default_models():
    assert send(agentlib.client(["ok"]), request(user(text("word" * 900_000)))).stop_reason == "end_turn"
    assert broken_rule(refusal(request(user(text("word" * 1_000_000))))) == "too_long"


def test_an_unknown_model_is_not_found():
    assert isinstance(refusal(request(HELLO, model="claude-2")), anthropic.NotFoundError)


def test_the_default_model_is_current_in_the_installed_sdk():
    from typing import get_args

    from anthropic._data import DEPRECATED_MODELS

    assert agentlib.MODEL in get_args(get_args(anthropic.types.Model)[0])
    assert agentlib.MODEL not in DEPRECATED_MODELS
    assert agentlib.MODEL in agentlib.PRICES


def test_a_prompt_longer_than_the_window_is_refused():
    assert broken_rule(refusal(request(user(text("word " * 500))), context_window=200)) == "too_long"


@pytest.mark.parametrize(
    "body",
    [
        request(user({"type": "image", "source": {"type": "url", "url": "https://shop.example/a.png"}})),
        request(HELLO, tools=[{"type": "web_search_20250305", "name": "web_search"}]),
        request(HELLO, output_config={"format": {"type": "json_schema", "schema": closed()}}),
        request(HELLO, tool_choice={"type": "any"}, tools=agentlib.shop.schemas("get_order")),
    ],
)
def test_a_feature_that_is_not_simulated_says_so(body):
    with pytest.raises(NotSimulated, match="does not simulate"):
        send(agentlib.client(), body)


def test_another_endpoint_says_that_it_is_not_simulated():
    with pytest.raises(NotSimulated, match="/v1/models"):
        agentlib.client().models.list()


def test_thinking_is_tied_to_all_that_came_before():
    client = agentlib.client()
    first = send(client, request(HELLO))
    assert first.content[0].type == "thinking"
    for blocks in (
        first.content,
        first.to_param()["content"],
        [block.model_dump() for block in first.content],
        first.content[1:],
    ):
        assert (
            client.messages.create(**request(user(text("Hello")), assistant(*blocks), HELLO)).stop_reason == "end_turn"
        )
    turn = first.to_dict()["content"]
    for changed in [
        request(HELLO, assistant(*turn), HELLO, system="New"),
        request(HELLO, assistant(*turn), HELLO, tools=...),
        request(user(text("Hi")), assistant(*turn), HELLO),
    ]:
        assert broken_rule(refusal(changed)) == "thinking_changed"


@st.composite
def conversations(draw):
    words = st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=8)
    messages = [user(text(draw(words)))]
    for turn in range(draw(st.integers(1, 4))):
        ids = [f"toolu_{turn}{number}" for number in range(draw(st.integers(1, 3)))]
        messages.append(
            assistant(*map(text, draw(st.lists(words, max_size=1))), *(use(id, input={"q": draw(words)}) for id in ids))
        )
        results = [result(id, content=draw(words), is_error=draw(st.booleans())) for id in draw(st.permutations(ids))]
        messages.append(user(*results, *map(text, draw(st.lists(words, max_size=1)))))
    return messages


# Each spoils one pair of turns: the calls, and their results.
BREAKS = {
    "unanswered_call": lambda calls, results: calls["content"].append(use("toolu_new")),
    "text_before_results": lambda calls, results: results["content"].insert(0, text("Here")),
    "orphan_result": lambda calls, results: results["content"][0].update(tool_use_id="toolu_other"),
    "repeated_result": lambda calls, results: results["content"].insert(0, results["content"][0]),
    "repeated_call": lambda calls, results: calls["content"].append(calls["content"][-1]),
    "result_content": lambda calls, results: results["content"][0].update(content=5),
    "empty_error": lambda calls, results: results["content"][0].update(content="", is_error=True),
    "wrong_type": lambda calls, results: calls["content"][-1].update(input=[]),
    "bad_role": lambda calls, results: results.update(role="tool"),
    "unknown_field": lambda calls, results: calls.update(stop_reason="tool_use"),
    "empty": lambda calls, results: calls["content"].insert(0, text(" ")),
    "misplaced_block": lambda calls, results: calls.update(role="user"),
}


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(conversations(), st.integers(0, 3))
def test_valid_conversations_pass_and_any_one_break_fails(messages, turn):
    assert send(agentlib.client(["ok"]), request(*messages)).stop_reason == "end_turn"
    start = 1 + 2 * (turn % (len(messages) // 2))
    for rule, spoil in BREAKS.items():
        broken = deepcopy(messages)
        spoil(*broken[start : start + 2])
        assert broken_rule(refusal(request(*broken))) == rule


def test_a_request_that_it_cannot_read_is_not_called_a_connection_error():
    schema = closed(a={"$ref": "#/nowhere"})
    with pytest.raises(NotSimulated, match="could not read"):
        send(agentlib.client(['{"a": 1}']), with_format(schema))


def received(client, streamed):
    if not streamed:
        return client.messages.create(**request(HELLO))
    with client.messages.stream(**request(HELLO)) as stream:
        return stream.get_final_message()


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("blank", ["", "\n\n"])
def test_a_blank_text_beside_a_call_is_sent_but_not_taken_back(blank, streamed):
    first = received(agentlib.client([agentlib.reply(blank, agentlib.call("lookup"))]), streamed)
    answered = user(result(first.content[1].id))
    assert first.content[0].text == blank
    assert broken_rule(refusal(request(HELLO, first.to_param(), answered))) == "empty"
    assert send(agentlib.client(["ok"]), request(HELLO, assistant(first.to_param()["content"][1]), answered)).content


@pytest.mark.parametrize("streamed", [False, True])
def test_tool_use_with_no_call_leaves_no_results_to_send(streamed):
    first = received(agentlib.client([agentlib.reply("One moment.", stop="tool_use")]), streamed)
    assert (first.stop_reason, [block.type for block in first.content]) == ("tool_use", ["text"])
    assert broken_rule(refusal(request(HELLO, first.to_param(), user()))) == "empty"
    assert send(agentlib.client(["ok"]), request(HELLO, first.to_param(), HELLO)).content


@pytest.mark.parametrize("streamed", [False, True])
def test_redacted_thinking_is_tied_to_all_that_came_before(streamed):
    first = received(agentlib.client([agentlib.reply("Hi", thinking="redacted")]), streamed)
    assert [block.type for block in first.content] == ["redacted_thinking", "text"]
    for turn in (first.to_param(), assistant(*(block.model_dump() for block in first.content)), assistant(text("Hi"))):
        assert send(agentlib.client(["ok"]), request(HELLO, turn, HELLO)).content
    assert "Invalid `data`" in refusal(request(HELLO, first.to_param(), HELLO, system="New")).message
    assert broken_rule(refusal(request(user(first.content[0].model_dump())))) == "misplaced_block"


def test_a_stream_can_fail_before_it_begins():
    client = agentlib.client([agentlib.broken_stream(None, kind) for kind in ("end", "end", 529)])
    assert list(client.messages.create(**request(HELLO), stream=True)) == []
    with pytest.raises(AssertionError):  # The SDK's own.
        received(client, streamed=True)
    with pytest.raises(anthropic.APIStatusError, match="overloaded"):
        next(client.messages.create(**request(HELLO), stream=True))
