"""Caching, structured output, effort, citations, broken streams and retry-after, through the SDK."""

import anthropic
import pydantic
import pytest
from api_cases import HELLO, STRING, TOOL, assistant, closed, found, marked, request, result, text, use, user

import agentlib
from agentlib import Clock, broken_stream, call, cite, failure, reply
from agentlib.offline.errors import NotSimulated, SimulationError

RULES = "rule" * 600


def validating(script, **options):
    client = agentlib.client(script, **options)
    client._strict_response_validation = True
    return client


class Cached:
    def __init__(self):
        self.clock = Clock()
        self.client = validating(lambda request: "ok", clock=self.clock)

    def __call__(self, *messages, **fields):
        """Tokens written and read. The three counts always make up the whole prompt."""
        body = request(*messages or [HELLO], **{"tools": ..., "system": [marked(RULES)], **fields})
        usage = self.client.messages.create(**body).usage
        written, read = usage.cache_creation_input_tokens, usage.cache_read_input_tokens
        del body["max_tokens"]
        assert usage.input_tokens + written + read == self.client.messages.count_tokens(**body).input_tokens
        return written, read


@pytest.fixture
def cached():
    return Cached()


def test_a_marked_prefix_is_written_and_then_read(cached):
    assert [cached(), cached(user(text("Another question")))] == [(600, 0), (0, 600)]


def test_with_no_mark_or_too_short_a_prefix_both_counts_are_zero(cached):
    assert {cached(system=system) for system in [RULES, RULES, [marked("short")], [marked("short")]]} == {(0, 0)}


def test_a_hit_renews_an_entry_and_five_quiet_minutes_end_it(cached):
    counts = []
    for seconds in (0, 299, 299, 301):
        cached.clock.sleep(seconds)
        counts.append(cached())
    assert counts == [(600, 0), (0, 600), (0, 600), (600, 0)]


def test_an_hours_entry_outlasts_them(cached):
    cached(system=[marked(RULES, ttl="1h")])
    cached.clock.sleep(3000)
    assert cached(system=[marked(RULES, ttl="1h")]) == (0, 600)


@pytest.mark.parametrize(
    "change", [{"tools": [TOOL]}, {"system": [marked(f"Now {RULES}")]}, {"model": "claude-opus-5-5"}]
)
def test_any_change_before_the_mark_loses_the_entry(cached, change):
    cached()
    assert cached(**change)[1] == 0


def test_a_mark_on_the_request_follows_a_growing_conversation_for_twenty_blocks(cached):
    automatic = {"system": RULES, "cache_control": {"type": "ephemeral"}}
    first, _ = cached(**automatic)
    assert cached(HELLO, assistant(text("Hi")), HELLO, **automatic)[1] == first
    assert cached(HELLO, *[assistant(text("Yes")), HELLO] * 10, **automatic)[1] == 0


def test_no_tokens_only_warm_the_cache():
    client = validating(["only step"])
    warmed = client.messages.create(**request(HELLO, system=[marked(RULES)], max_tokens=0))
    assert (warmed.content, warmed.stop_reason, warmed.usage.output_tokens) == ([], "max_tokens", 0)
    assert client.messages.create(**request(HELLO, system=[marked(RULES)])).usage.cache_read_input_tokens > 600


class Ticket(pydantic.BaseModel):
    order_id: str
    amount: int = pydantic.Field(ge=0)


def parse(script):
    return agentlib.client(script).messages.parse(**request(HELLO), output_format=Ticket).parsed_output


def test_structured_output_is_parsed_and_its_failures_are_the_sdks():
    assert parse(['{"order_id": "A-1", "amount": 5}']) == Ticket(order_id="A-1", amount=5)
    assert parse([reply(stop="refusal")]) is None
    for step in [reply('{"order_id": "A', stop="max_tokens"), '{"order_id": "A-1", "amount": -5}']:
        with pytest.raises(pydantic.ValidationError):
            parse([step])
    with pytest.raises(NotSimulated, match="without a script"):
        parse(None)


def test_a_script_cannot_break_an_enforced_schema_unless_its_stop_reason_says_so():
    body = request(HELLO, tools=[{**TOOL, "strict": True, "input_schema": closed(word=STRING)}])
    with pytest.raises(SimulationError, match="breaks a schema"):
        parse(['{"order_id": 1}'])
    with pytest.raises(SimulationError, match="breaks a schema"):
        agentlib.client([reply(call("lookup", word=5))]).messages.create(**body)
    failed = reply(call("lookup", word=5), stop="schema_enforcement_failed")
    assert validating([failed]).messages.create(**body).stop_reason == "schema_enforcement_failed"


def test_more_effort_spends_more_tokens_and_can_leave_only_thinking():
    def answer(effort, max_tokens=1000):
        return validating(None).messages.create(
            **request(HELLO, max_tokens=max_tokens), output_config={"effort": effort}
        )

    spent = [answer(effort).usage.output_tokens for effort in ("low", "medium", "high", "xhigh", "max")]
    assert spent == sorted(set(spent))
    assert [block.type for block in answer("max", max_tokens=60).content] == ["thinking"]


def test_citations_point_into_the_search_results_whole_and_streamed():
    body = request(user(found("One.")), assistant(use()), user(result(content=[found("Two.", "Three.", "Four.")])))
    client = validating(lambda request: reply("It says ", cite("three and four", 1, 1, 3)))
    whole = client.messages.create(**body)
    with client.messages.stream(**body) as stream:
        streamed = stream.get_final_message()
    [citation] = whole.content[1].citations
    assert (citation.search_result_index, citation.cited_text, citation.title) == (1, "Three.Four.", "Fee")
    assert streamed.content[1].citations == [citation] and whole.content[0].citations is None


def test_there_is_no_citation_unless_it_is_enabled_and_has_something_to_cite():
    script = [reply(cite("one"))]
    assert validating(script).messages.create(**request(user(found("One.", cited=False)))).content[0].citations is None
    with pytest.raises(SimulationError, match="no such search result"):
        agentlib.client(script).messages.create(**request(HELLO))


@pytest.mark.parametrize(
    ("kind", "error"), [(529, anthropic.APIStatusError), ("connection", anthropic.APIConnectionError)]
)
def test_a_stream_fails_half_way_and_is_not_retried(kind, error):
    client, pieces = agentlib.client([broken_stream("word " * 20, kind)]), []
    with pytest.raises(error) as caught, client.messages.stream(**request(HELLO)) as stream:
        pieces.extend(stream.text_stream)
    assert len(pieces) == 2 and len(agentlib.sent_requests(client)) == 1
    assert kind != 529 or (caught.value.status_code, caught.value.type) == (200, "overloaded_error")


def test_a_stream_that_just_stops_leaves_a_call_that_looks_whole():
    step = broken_stream(reply(call("refund", order="A-1001", reason="a long reason")), "end", after=3)
    with agentlib.client([step]).messages.stream(**request(HELLO)) as stream:
        message = stream.get_final_message()
    assert (message.stop_reason, message.content[0].input) == (None, {"order": "A-1001"})


def test_a_streamed_call_with_no_arguments_sends_an_empty_piece():
    events = agentlib.client([reply(call("lookup"))]).messages.create(**request(HELLO), stream=True)
    assert [event.delta.partial_json for event in events if event.type == "content_block_delta"] == [""]


def test_the_sdk_waits_for_retry_after_on_the_simulations_clock():
    clock = Clock()
    agentlib.client([failure(429, retry_after=120), failure(529), "ok"], clock=clock).messages.create(**request(HELLO))
    assert clock.waits[0] == 120 and 0.75 <= clock.waits[1] <= 1 and clock.now == sum(clock.waits)


def test_a_paused_turn_can_be_sent_back_as_it_is_and_no_other_reply_can():
    client = agentlib.client([agentlib.reply("One moment.", stop="pause_turn"), "Done."])
    messages = [{"role": "user", "content": "Hello"}]
    for _ in range(2):
        messages.append(client.messages.create(model=agentlib.MODEL, max_tokens=99, messages=messages).to_param())
    with pytest.raises(anthropic.BadRequestError, match="prefill"):
        client.messages.create(model=agentlib.MODEL, max_tokens=99, messages=messages)
