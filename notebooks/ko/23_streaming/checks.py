# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 23."""

import json
import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from itertools import zip_longest
from typing import Any

import anthropic
from anthropic.types import Message
from story import one_moment, refunded, return_answer, return_question, slow_client, tapped_client  # noqa: F401

import agentlib
from agentlib import broken_stream, call, failure, reply, say
from agentlib.blocks import Json, blocks_of, plain
from agentlib.checking import Mistake, Trial, check, meaning, same
from agentlib.offline.errors import ScriptExhausted, broken_rule
from agentlib.offline.script import ERROR_TYPES, Call, Failure, Reply

Step = Reply | Failure


NOT_STREAMED = Mistake(
    "not_streamed",
    ko=("스트리밍하지 않는 요청을 보냈습니다.", "`messages.create`는 응답이 다 만들어진 뒤에야 반환합니다. 조각을 내주는 메서드는 무엇이었나요?"),
    en=("A request was sent without streaming.", "`messages.create` returns only when the whole reply is written. Which method hands over the pieces?"),
)
STREAM_NOT_OPENED = Mistake(
    "stream_not_opened",
    ko=("스트림을 열지 않고 읽으려 합니다.", "`messages.stream(...)`을 부르기만 해서는 요청이 나가지 않습니다. 읽을 수 있는 스트림은 `with`의 `as` 뒤에 옵니다."),
    en=("You read from a stream that was never opened.", "Calling `messages.stream(...)` sends nothing yet. The stream to read is what `with` puts after `as`."),
)
WRONG_REQUESTS = Mistake(
    "wrong_requests",
    ko=("보낸 요청이 문제에서 요구한 것과 다릅니다.", "요청은 인자로 받은 `client`로 보냅니다. 몇 번 보내는지, 무엇을 담는지를 문제와 비교해 보세요."),
    en=("The requests are not those that the task asks for.", "They go through the `client` that was passed in. Compare their number, and what they carry, with the task."),
)
SHOWN_LATE = Mistake(
    "shown_late",
    ko=("텍스트를 도착한 즉시 보여 주지 않습니다.", "모아 두었다가 보여 주면 고객은 여전히 빈 화면을 봅니다. 다음 조각을 읽기 전에 보여 주세요."),
    en=("Text is not shown as soon as it arrives.", "Save it up, and the customer still faces an empty screen. Show each piece before you read the next."),
)
WRONG_PIECES = Mistake(
    "wrong_pieces",
    ko=("`show`에 넘긴 것이 도착한 텍스트 조각과 다릅니다.", "새로 온 조각만, 그대로, 한 번씩 넘기세요. 화면에 내보내는 일은 `show`가 합니다."),
    en=("What `show` got is not the pieces of text that arrived.", "Pass it just the new piece, unchanged, once. `show` does the displaying."),
)
NOT_THE_REPLY = Mistake(
    "not_the_reply",
    ko=("완성된 SDK 응답을 반환하지 않았습니다.", "호출한 쪽에는 텍스트뿐 아니라 블록과 중단 사유도 필요합니다. 끝까지 읽은 스트림에서 그것을 어떻게 얻나요?"),
    en=("It did not return the finished SDK reply.", "The caller needs the blocks and the stop reason as well as the text. How do you get those from a stream that has been read?"),
)
READ_AFTER_STOP = Mistake(
    "read_after_stop",
    ko=("고객이 중지를 누른 뒤에도 스트림을 더 읽습니다.", "조각을 보여 준 직후에 `stopped()`를 부르나요? `get_final_message()`도 남은 스트림을 끝까지 읽는다는 점에 주의하세요."),
    en=("The stream is read further after the customer pressed Stop.", "Do you call `stopped()` straight after showing a piece? Mind that `get_final_message()` also reads all that is left."),
)
STOP_NOT_REPORTED = Mistake(
    "stop_not_reported",
    ko=("고객이 중지했는데 `None`이 아닌 값을 반환합니다.", "읽다 만 응답을 받으면 호출한 쪽이 완성된 응답으로 착각할 수 있습니다."),
    en=("The customer pressed Stop, yet something other than `None` came back.", "The caller could take a half-read reply for a finished one."),
)


def parts_of(step: Step) -> tuple[Any, ...]:
    played = step.partial if isinstance(step, Failure) else step
    return played.parts if played else ()


def calls_in(*steps: Step) -> list[tuple[str, Json]]:
    return [(part.name, part.input) for step in steps for part in parts_of(step) if isinstance(part, Call)]


def words_in(step: Step) -> str:
    return "".join(part for part in parts_of(step) if isinstance(part, str))


def outline(step: Step, ko: bool) -> str:
    parts = ", ".join(f"{part.name}({part.input})" if isinstance(part, Call) else repr(part) for part in parts_of(step))
    if isinstance(step, Reply):
        return f"{parts} ({step.stop})".strip()
    if not step.partial:
        return f"스트림이 열리기 전에 실패 ({step.kind})" if ko else f"fails before the stream opens ({step.kind})"
    if step.kind == "end":
        return f"{parts}, 중단 사유 없이 도중에 끝남" if ko else f"{parts}, ends early with no stop reason"
    return f"{parts}, 도중에 오류 ({step.kind})" if ko else f"{parts}, fails part-way ({step.kind})"


class Screen:
    """The lesson's screen, without the printing."""

    def __init__(self, on_show: Callable[[str], None]) -> None:
        self.draft, self.kept, self._on_show = "", "", on_show

    def show(self, text: str) -> None:
        self._on_show(text)
        self.draft += str(text)

    def keep(self) -> None:
        self.kept, self.draft = self.kept + self.draft, ""

    def discard(self) -> None:
        self.draft = ""


class Stage:
    """A scripted stream, and callbacks that note how much of it had arrived when they were called."""

    def __init__(self, script: Sequence[Step], text: str = "Hello") -> None:
        self.script = script
        self.arrived: list[Json] = []
        self.shown: list[tuple[Any, int]] = []
        self.ran: list[tuple[str, Json]] = []
        self.client = tapped_client(script, self.arrived.append)
        self.screen = Screen(self.show)
        self.request = {"model": agentlib.MODEL, "max_tokens": 500, "system": "Be brief.", "messages": [{"role": "user", "content": text}]}

    def trial(self, errors: Callable[[Exception], Mistake | None] = lambda error: None, **names: Any) -> Trial:
        given = {"client": self.client, "request": deepcopy(self.request), "screen": self.screen, "run_tool": self.run_tool}
        trial = Trial(lambda error: self.why_it_crashed(error) or errors(error), **given, **names)
        for number, step in enumerate(self.script[:4], 1):
            trial.note(f"응답 {number}: {outline(step, ko=True)}", f"reply {number}: {outline(step, ko=False)}")
        if len(self.script) > 4:
            trial.note("이렇게 계속됩니다", "and so on")
        return trial

    def show(self, text: Any) -> None:
        if text != "":
            self.shown.append((text, len(self.arrived)))

    def run_tool(self, name: str, args: Json) -> str:
        self.ran.append((name, args))
        return f"result of {name}({args})"

    def requests(self) -> list[Json]:
        return agentlib.sent_requests(self.client)

    def why_it_crashed(self, error: Exception) -> Mistake | None:
        if isinstance(error, AttributeError) and isinstance(error.obj, anthropic.MessageStreamManager):
            return STREAM_NOT_OPENED
        return None if all(request.get("stream") for request in self.requests()) else NOT_STREAMED

    def verify_requests(self, trial: Trial, count: int, mistake: Mistake = WRONG_REQUESTS) -> None:
        requests = self.requests()
        if not all(request.get("stream") for request in requests):
            trial.fail(NOT_STREAMED, say("요청의 stream", "the request's stream"), "True", "False")
        if len(requests) != count:
            trial.fail(mistake if requests else WRONG_REQUESTS, say("보낸 요청 수", "requests sent"), str(count), str(len(requests)))

    def verify_unchanged(self, trial: Trial) -> None:
        for request in self.requests():
            del request["stream"]
            if request != self.request:
                trial.fail(WRONG_REQUESTS, say("보낸 요청", "request sent"), str(self.request), str(request))

    def verify_shown(self, trial: Trial) -> None:
        due = [(event["delta"]["text"], number) for number, event in enumerate(self.arrived, 1) if "text" in event.get("delta", {})]
        pieces, got = [text for text, _ in due], [text for text, _ in self.shown]
        if not same(pieces, got):
            is_saved_up = all(isinstance(text, str) for text in got) and len(got) < len(pieces) and "".join(got) == "".join(pieces)
            trial.fail(SHOWN_LATE if is_saved_up else WRONG_PIECES, say("show가 받은 것", "show was given"), str(pieces), str(got)[:300])
        for (text, arrival), (_, moment) in zip(due, self.shown, strict=True):
            if moment > arrival:
                trial.fail(SHOWN_LATE, say(f"{text!r} 조각을 보여 주기 전에 더 읽은 이벤트 수", f"further events read before showing {text!r}"), "0", str(moment - arrival))

    def verify_reply(self, trial: Trial, step: Step) -> None:
        response = trial.value("response")
        if not isinstance(response, Message):
            trial.fail(NOT_THE_REPLY, "type(response).__name__", "Message", type(response).__name__)
        trial.expect("response.stop_reason", step.stop, NOT_THE_REPLY)


SEARCH, ORDER, REFUND = call("search_docs", query="fee"), call("get_order", order_id="A-1004"), call("refund_order", order_id="A-1004", amount=24000)
FEE, CHECKING = "The fee is 10% of the order, so 5,000 won.", "Let me check that for you."
# A reply, and the number of pieces after which the customer presses Stop.
READINGS = [
    (reply(FEE, thinking=True), None),
    (reply(CHECKING, SEARCH, " One moment.\n"), None),
    (reply(SEARCH), None),
    (reply(FEE), 2),
    (reply(FEE), 4),
    (reply(FEE), 1),
    (reply("Very sorry. " * 2 + "\n", stop="max_tokens"), None),
    (reply(), None),
]


@check(ko="조각이 오는 대로 보여 주고, 고객이 중지하면 곧바로 멈춥니다.", en="Each piece is shown as it comes, and Stop stops at once.")
def stream_reply(stream_reply: Callable, text: str = "What is the fee?", readings: Sequence[tuple[Reply, int | None]] = READINGS) -> None:
    for step, stop_after in readings:
        stage = Stage([step], text)
        limit = stop_after or math.inf
        trial = stage.trial(
            lambda error: WRONG_REQUESTS if isinstance(error, ScriptExhausted) else None,
            stream_reply=stream_reply,
            show=stage.show,
            stopped=lambda stage=stage, limit=limit: limit == 1 or len(stage.shown) >= limit,
        )
        if stop_after == 1:
            trial.note("고객은 첫 조각이 오기 전에 이미 중지를 눌렀습니다", "the customer has pressed Stop before the first piece arrives")
        elif stop_after:
            trial.note(f"고객은 {stop_after}번째 조각을 보고 중지를 누릅니다", f"the customer presses Stop on seeing piece {stop_after}")
        else:
            trial.note("고객은 중지를 누르지 않습니다", "the customer never presses Stop")
        trial.run("response = stream_reply(client, request, show, stopped)")
        stage.verify_requests(trial, 1)
        stage.verify_unchanged(trial)
        if len(stage.shown) >= limit and (more := len(stage.arrived) - stage.shown[stop_after - 1][1]):
            trial.fail(READ_AFTER_STOP, say("중지한 뒤에 읽은 이벤트 수", "events read after Stop"), "0", str(more))
        stage.verify_shown(trial)
        if stop_after:
            trial.expect("response", None, STOP_NOT_REPORTED)
            if len(stage.shown) < stop_after:
                trial.fail(WRONG_PIECES, say("보여 준 조각 수", "pieces shown"), str(stop_after), str(len(stage.shown)))
        else:
            stage.verify_reply(trial, step)


PIECE_PARSED = Mistake(
    "piece_parsed",
    ko=("입력의 일부만 JSON으로 읽으려 합니다.", "조각은 아무 데서나 잘립니다. 한 호출의 조각이 모두 모였다는 것은 어느 이벤트로 알 수 있나요?"),
    en=("Only part of an input is read as JSON.", "Pieces are cut anywhere. Which event tells you that all of a call's pieces are in?"),
)
NOTHING_PARSED = Mistake(
    "nothing_parsed",
    ko=("빈 문자열을 JSON으로 읽으려 합니다.", "텍스트 블록과 인자 없는 호출에는 읽을 JSON이 없습니다. 블록이 닫혔을 때 모아 둔 것이 있는지 먼저 보세요."),
    en=("An empty string is read as JSON.", "A text block has no JSON, and nor has a call without arguments. When a block stops, first see whether you have gathered any."),
)
PIECES_CARRIED_OVER = Mistake(
    "pieces_carried_over",
    ko=("앞 호출의 조각이 다음 호출의 입력에 섞였습니다.", "조각을 모으는 문자열은 언제 비워야 할까요?"),
    en=("One call's pieces ended up in the input of the next.", "When should the string that gathers them be emptied?"),
)
INPUT_LEFT_AS_TEXT = Mistake(
    "input_left_as_text",
    ko=("호출의 입력이 아직 문자열입니다.", "조각을 이으면 JSON 문자열이 됩니다. 도구에 넘기려면 딕셔너리여야 합니다."),
    en=("A call's input is still a string.", "Joining the pieces gives JSON text. A tool needs a dict."),
)
LAST_PIECE_ONLY = Mistake(
    "last_piece_only",
    ko=("텍스트 블록에 마지막 조각만 남았습니다.", "델타에는 지금까지의 텍스트가 아니라 새로 늘어난 부분만 들어 있습니다."),
    en=("A text block holds only its last piece.", "A delta is not the text so far. It is only what is new."),
)
NOT_REBUILT = Mistake(
    "not_rebuilt",
    ko=("조립한 결과가 이벤트에 담긴 응답과 다릅니다.", "문제의 예와 키를 비교해 보세요. 블록은 시작 이벤트에서 받은 모양 그대로이고, `text`나 `input`만 채워집니다."),
    en=("What you built is not the reply that the events carry.", "Compare its keys with the task's example. A block keeps the shape that it started with, and only its `text` or `input` is filled in."),
)
STOP_REASON_MISSED = Mistake(
    "stop_reason_missed",
    ko=("중단 사유가 스트림이 알려 준 것과 다릅니다.", "`message_start` 때는 모델도 아직 왜 멈출지 모릅니다. 중단 사유는 어느 이벤트의 어디에 들어 있나요?"),
    en=("The stop reason is not the one that the stream gave.", "At `message_start` it is not known yet. Which event carries it, and where?"),
)
EVENTS_CHANGED = Mistake(
    "events_changed",
    ko=("넘겨받은 이벤트가 바뀌었습니다.", "이벤트 안의 블록에 바로 덧붙이면, 같은 이벤트로 다시 조립할 때 텍스트가 두 배가 됩니다. 복사본이 필요합니다."),
    en=("The events that were passed in have changed.", "Add to the very block that is inside an event, and a second rebuild doubles the text. You need a copy."),
)
UNKNOWN_NOT_SKIPPED = Mistake(
    "unknown_not_skipped",
    ko=("모르는 종류의 이벤트나 델타를 건너뛰지 못합니다.", "`else`가 나머지를 모두 아는 종류로 취급하고 있지 않나요? 다루는 종류마다 이름으로 확인하세요."),
    en=("An event or a delta of an unknown type is not skipped.", "Does an `else` take all the rest for a type that you know? Test for each one by name."),
)
# A block is a tool's name (None for text), its pieces, and what they add up to.
Block = tuple[str | None, list[str], Any]
STREAMS: list[tuple[list[Block], str]] = [
    ([(None, ["The fee ", "is 10", "%."], "The fee is 10%.")], "end_turn"),
    ([("get_order", ['{"order_', 'id": "A-1', '004"}'], {"order_id": "A-1004"})], "tool_use"),
    ([("search_docs", ["", '{"query"', ': "fee"}'], {"query": "fee"}), ("calculate", ['{"n": [24', "000]}"], {"n": [24000]})], "tool_use"),
    ([(None, ["One ", "moment. "], "One moment. "), ("find", ['{"n":', " 1}"], {"n": 1}), ("today", [""], {}), (None, ["And", " so"], "And so")], "max_tokens"),
    ([], "refusal"),
    ([(None, ["ha", "ha", " ", "{}"], "haha {}"), (None, [""], "")], "end_turn"),
    ([("today", [""], {}), ("note", ['{"a": {"b": "x', " ", '"}', ', "c": 1', "0", "0", "}"], {"a": {"b": "x "}, "c": 100}), ("note", ["{", "}"], {})], "tool_use"),
]


def events_for(blocks: list[Block], stop: str, with_unknown: bool) -> list[Json]:
    events: list[Json] = [{"type": "message_start", "message": {"role": "assistant", "content": [], "stop_reason": None}}]
    for index, (name, pieces, _) in enumerate(blocks):
        deltas = [{"type": "input_json_delta", "partial_json": piece} if name else {"type": "text_delta", "text": piece} for piece in pieces]
        events.append({"type": "content_block_start", "index": index, "content_block": block_for(index, name, {} if name else "")})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas + [{"type": "some_future_delta"}] * with_unknown]
        if with_unknown:
            events.insert(-2, {"type": "some_future_event"})
        events.append({"type": "content_block_stop", "index": index})
    return [*events, {"type": "message_delta", "delta": {"stop_reason": stop}}, {"type": "message_stop"}]


def block_for(index: int, name: str | None, value: Any) -> Json:
    extra = {"caller": {"type": "direct"}} if name == "note" else {}
    return {"type": "tool_use", "id": f"toolu_{index}", "name": name, "input": value, **extra} if name else {"type": "text", "text": value}


def why_unreadable(blocks: list[Block], error: Exception) -> Mistake | None:
    if not isinstance(error, json.JSONDecodeError):
        return None
    inputs = ["".join(pieces) for name, pieces, _ in blocks if name]
    if not error.doc:
        return NOTHING_PARSED
    if any(error.doc in whole for whole in inputs):
        return PIECE_PARSED
    return PIECES_CARRIED_OVER if len(inputs) > 1 and error.doc.startswith(inputs[0]) else None


def why_different(blocks: list[Block], content: Any) -> Mistake:
    def built(text: Callable[[Block], Any], given: Callable[[Block], Any]) -> list[Json]:
        return [block_for(index, block[0], given(block) if block[0] else text(block)) for index, block in enumerate(blocks)]

    if same(built(lambda block: block[1][-1], lambda block: block[2]), content):
        return LAST_PIECE_ONLY
    return INPUT_LEFT_AS_TEXT if same(built(lambda block: block[2], lambda block: "".join(block[1])), content) else NOT_REBUILT


@check(ko="이벤트에서 응답을 온전히 조립합니다.", en="The events add up to the whole reply.")
def rebuild(rebuild: Callable, streams: Sequence[tuple[list[Block], str]] = STREAMS) -> None:
    # Unknown types come last, when nothing else can be to blame.
    for with_unknown in (False, True):
        for blocks, stop in streams:
            events = events_for(blocks, stop, with_unknown)
            trial = Trial(UNKNOWN_NOT_SKIPPED if with_unknown else partial(why_unreadable, blocks), rebuild=rebuild, events=deepcopy(events))
            for index, (name, pieces, _) in enumerate(blocks):
                trial.note(f"블록 {index} ({name or 'text'})의 조각: {pieces}", f"block {index} ({name or 'text'}) comes as {pieces}")
            trial.note(f"블록 {len(blocks)}개, 중단 사유 {stop!r}", f"{len(blocks)} block(s), and the stop reason {stop!r}")
            if with_unknown:
                trial.note("사이사이에 some_future_event와 some_future_delta가 있습니다", "with some_future_event and some_future_delta in between")
            trial.run("message = rebuild(events)")
            message = trial.value("message")
            if not isinstance(message, dict) or set(message) != {"content", "stop_reason"}:
                trial.fail(NOT_REBUILT, "message", "{'content': […], 'stop_reason': …}", repr(message)[:200])
            content = [block_for(index, name, value) for index, (name, _, value) in enumerate(blocks)]
            trial.expect('message["content"]', content, UNKNOWN_NOT_SKIPPED if with_unknown else partial(why_different, blocks))
            trial.expect('message["stop_reason"]', stop, STOP_REASON_MISSED)
            trial.expect("events", events, EVENTS_CHANGED)


UNFINISHED_CALL_RUN = Mistake(
    "unfinished_call_run",
    ko=("`tool_use`로 끝나지 않은 응답의 호출을 실행합니다.", "블록이 닫혔어도, 입력이 멀쩡해 보여도 아직 실행하면 안 됩니다. 중단 사유는 맨 끝에 오고, 끝내 오지 않을 수도 있습니다."),
    en=("A call is run from a reply that did not stop with `tool_use`.", "A closed block and a sound-looking input prove nothing. The stop reason comes last, and may never come."),
)
RUN_WITH_EMPTY_INPUT = Mistake(
    "run_with_empty_input",
    ko=("도구를 빈 입력으로 실행합니다.", "시작 이벤트의 블록에는 이름만 있고 입력은 아직 없습니다. 입력까지 채워진 블록은 어디에 있나요?"),
    en=("The tools are run with an empty input.", "The block in a start event has its name, but no input yet. Where are the blocks with theirs filled in?"),
)
WRONG_RESULTS = Mistake(
    "wrong_results",
    ko=("실행한 호출이나 그 결과가 응답과 맞지 않습니다.", "`tool_use`로 끝난 응답이면 호출마다 한 번씩 실행해 결과를 하나씩 만듭니다. 그 밖의 응답에는 결과가 없습니다."),
    en=("The calls that were run, or their results, do not match the reply.", "A reply that stops with `tool_use` has each call run once, with one result each. Any other reply has no results."),
)
ANNOUNCED_LATE = Mistake(
    "announced_late",
    ko=("호출이 시작되었을 때 바로 알리지 않습니다.", "도구의 이름은 입력보다 먼저 도착합니다. 어느 이벤트에 실려 오나요?"),
    en=("A call is not announced at the moment that it begins.", "A tool's name arrives before its input. Which event brings it?"),
)
WRONG_ANNOUNCEMENTS = Mistake(
    "wrong_announcements",
    ko=("`announce`에 넘긴 것이 시작된 호출의 이름과 다릅니다.", "`tool_use` 블록이 시작될 때마다 한 번, 그 이름만 넘깁니다. 끝내 완성되지 않는 호출도 마찬가지입니다."),
    en=("What `announce` got is not the names of the calls that began.", "Pass it the name, once, whenever a `tool_use` block starts, even if that call is never finished."),
)
ERROR_LOST = Mistake(
    "error_lost",
    ko=("밖으로 내보내야 할 예외가 그대로 나오지 않았습니다.", "처리하지 못한 실패는 호출한 쪽이 알아야 합니다. `except` 안에서 `raise`만 쓰면 잡은 예외가 그대로 나갑니다."),
    en=("An exception that should come out did not, or not as it was.", "The caller has to learn of a failure that you did not deal with. Inside an `except`, a bare `raise` sends it on."),
)
ALL_PIECES = 99
CALLINGS = [
    broken_stream(reply(REFUND), "end", after=ALL_PIECES),
    reply(REFUND, stop="max_tokens"),
    reply(CHECKING, ORDER, SEARCH, ORDER, thinking=True),
    broken_stream(reply(REFUND), "end", after=3),
    broken_stream(reply(REFUND, SEARCH), 529, after=5),
    reply(REFUND, stop="schema_enforcement_failed"),
    reply(FEE),
    reply(REFUND, stop="refusal"),
    reply(REFUND, stop="end_turn"),
    reply(call("today"), CHECKING, ORDER, ORDER),
    reply(CHECKING, stop="tool_use"),
    broken_stream(reply(ORDER), "connection", after=ALL_PIECES),
]


def raises(step: Step) -> bool:
    return isinstance(step, Failure) and step.kind != "end"


def verify_ran(trial: Trial, ran: list[tuple[str, Json]], whole: list[Step], unfinished: list[Step]) -> None:
    due = calls_in(*whole)
    if same(due, ran):
        return
    mistake = WRONG_RESULTS
    if calls_in(*unfinished) and len(ran) > len(due) and same(due, ran[: len(due)]):
        mistake = UNFINISHED_CALL_RUN
    elif same([(name, {}) for name, _ in due], ran):
        mistake = RUN_WITH_EMPTY_INPUT
    trial.fail(mistake, say("run_tool이 받은 인자", "run_tool was given"), str(due), str(ran))


@check(ko="호출은 시작될 때 알리고, 응답이 온전할 때만 실행합니다.", en="Calls are announced as they begin, and run only from a whole reply.")
def half_call(run_calls: Callable, steps: Sequence[Step] = CALLINGS) -> None:
    for step in steps:
        stage = Stage([step])
        trial = stage.trial(run_calls=run_calls, announce=stage.show)
        code = "with client.messages.stream(**request) as stream:\n    results = run_calls(stream, announce, run_tool)"
        if raises(step):
            trial.expect_error(code, anthropic.APIError, ERROR_LOST)
        else:
            trial.run(code)
        is_whole = isinstance(step, Reply) and step.stop == "tool_use"
        verify_ran(trial, stage.ran, [step] * is_whole, [step] * (not is_whole))
        begun = [(event["content_block"], number) for number, event in enumerate(stage.arrived, 1) if "name" in event.get("content_block", {})]
        names, got = [block["name"] for block, _ in begun], [name for name, _ in stage.shown]
        if not same(names, got):
            trial.fail(WRONG_ANNOUNCEMENTS, say("announce가 받은 것", "announce was given"), str(names), str(got)[:300])
        for (block, start), (_, moment) in zip(begun, stage.shown, strict=True):
            if moment > start:
                trial.fail(ANNOUNCED_LATE, say(f"{block['name']} 호출을 알리기 전에 더 읽은 이벤트 수", f"further events read before announcing {block['name']}"), "0", str(moment - start))
        if not raises(step):
            results = [{"type": "tool_result", "tool_use_id": block["id"], "content": f"result of {name}({args})"} for (block, _), (name, args) in zip(begun, stage.ran, strict=False)]
            actual = trial.value("results")
            if isinstance(actual, list):
                actual = [{key: value for key, value in each.items() if (key, value) != ("is_error", False)} if isinstance(each, dict) else each for each in actual]
            if not same(results, actual):
                trial.fail(WRONG_RESULTS, "results", str(results), str(actual)[:400])


SILENT_END_MISSED = Mistake(
    "silent_end_missed",
    ko=("중단 사유 없이 끝난 스트림을 실패로 다루지 않습니다.", "이 실패는 예외를 내지 않습니다. 받은 응답의 무엇을 보면 알 수 있나요?"),
    en=("A stream that ends with no stop reason is not treated as a failure.", "This failure raises nothing. What in the reply gives it away?"),
)
PASSING_ERROR_LET_OUT = Mistake(
    "passing_error_let_out",
    ko=("여기서 처리해야 할 일시적인 오류가 밖으로 나왔습니다.", "`except`가 이 예외도 잡나요? 클래스만으로는 가릴 수 없으니, 넓게 잡은 뒤 `worth_retrying`에 물어보세요."),
    en=("A passing error came out, where it should have been dealt with.", "Does your `except` catch this one? The class alone does not settle it, so catch widely and then ask `worth_retrying`."),
)
RETRIES_MULTIPLIED = Mistake(
    "retries_multiplied",
    ko=("SDK의 재시도가 켜진 채입니다.", "스트림이 열리기 전의 실패는 SDK도 재시도하므로 횟수가 곱해집니다. 레슨 13에서는 그것을 어떻게 껐나요?"),
    en=("The SDK's own retries are still on.", "It retries a failure that comes before the stream opens, so the tries multiply. How did lesson 13 turn that off?"),
)
CLIENT_CHANGED = Mistake(
    "client_changed",
    ko=("넘겨받은 클라이언트의 설정을 바꿨습니다.", "다른 코드도 그 클라이언트를 씁니다. 설정만 다른 새 클라이언트를 만드세요."),
    en=("The settings of the client that was passed in have changed.", "Other code uses it too. Make a new client that differs only in its settings."),
)
WRONG_TRIES = Mistake(
    "wrong_tries",
    ko=("시도한 횟수가 맞지 않습니다.", "중단 사유가 있는 응답을 받았을 때, 재시도해도 소용없는 오류가 났을 때, `attempts`번(기본값 3)을 다 썼을 때만 그만둡니다."),
    en=("The number of tries is wrong.", "Stop on a reply that has a stop reason, on an error that is not worth retrying, or after `attempts` tries (3 by default), and only then."),
)
WRONG_WAITS = Mistake(
    "wrong_waits",
    ko=("기다린 시간이 맞지 않습니다.", "시도와 시도 사이에만 기다립니다. 1초에서 시작해 두 배씩 늘립니다."),
    en=("The waits are wrong.", "Wait only between tries: one second at first, and then twice as long each time."),
)
FAILED_TEXT_STAYS = Mistake(
    "failed_text_stays",
    ko=("버려야 할 응답의 텍스트가 화면에 남아 있습니다.", "고객은 그것을 답으로 읽습니다. 기다리거나 반환하거나 예외를 내보내기 전에 초안을 버리나요?"),
    en=("The text of a reply that should be dropped is still on the screen.", "The customer will read it as an answer. Is the draft discarded before you wait, return or let an exception out?"),
)
TEXT_NOT_KEPT = Mistake(
    "text_not_kept",
    ko=("화면에 확정된 텍스트가 온전한 응답의 텍스트와 다릅니다.", "`show`한 것은 초안일 뿐입니다. 남길 응답마다, 그것이 온전하다는 것을 확인한 뒤에 `keep()`을 부르세요."),
    en=("The text kept on the screen is not that of the whole replies.", "What you `show` is only a draft. Call `keep()` for each reply that stays, once you know that it is whole."),
)
# A script that is played to its end, and `attempts` (None for the default).
TRIES = [
    ([reply(FEE, thinking=True)], None),
    ([broken_stream(FEE, "connection"), reply("It is 5,000 won.")], None),
    ([broken_stream(FEE, 529), reply(CHECKING, SEARCH)], None),
    ([broken_stream(FEE, "end"), reply("It is 5,0", stop="max_tokens")], None),
    ([failure(529), broken_stream(FEE, "timeout"), broken_stream(FEE, 500), reply(FEE)], 4),
    ([broken_stream(FEE, 400)], None),
    ([failure(401)], None),
    ([broken_stream(FEE, "end"), broken_stream(FEE, "connection"), broken_stream(FEE, 529)], None),
    ([broken_stream(FEE, "end")], 1),
    *(([reply("It is", stop=stop)], None) for stop in ("refusal", "stop_sequence", "pause_turn", "model_context_window_exceeded")),
    ([reply()], 1),
    ([broken_stream(FEE, 429), broken_stream(FEE, 400)], 5),
    ([failure(429), failure("connection"), failure(500), broken_stream(FEE, "end", after=0), broken_stream(FEE, "end")], 5),
]


def is_passing(step: Step) -> bool:
    return isinstance(step, Failure) and step.kind in ("end", "connection", "timeout", 429, 500, 529)


def verify_screen(trial: Trial, stage: Stage, whole: Sequence[Step], drafts: Sequence[str] = ()) -> None:
    screen, kept = stage.screen, "".join(map(words_in, whole))
    stage.verify_shown(trial)
    if left := next((draft for draft in drafts if draft), None):
        trial.fail(FAILED_TEXT_STAYS, say("기다리는 동안의 screen.draft", "screen.draft while waiting"), "''", repr(left))
    is_too_long = len(screen.kept + screen.draft) > len(kept)
    trial.expect("screen.kept, screen.draft", (kept, ""), FAILED_TEXT_STAYS if is_too_long else TEXT_NOT_KEPT)


class Watched:
    """Calls an answer, and holds back an exception of the SDK or the lesson, which may be the right outcome."""

    def __init__(self, answer: Callable) -> None:
        self.answer = answer
        self.error: Any = None

    def __call__(self, *args: Any, **options: Any) -> Any:
        try:
            return self.answer(*args, **options)
        except Exception as error:
            if not isinstance(error, anthropic.AnthropicError) and type(error).__name__ != "StreamEnded":
                raise
            self.error = error


def named(error: Exception | None) -> str:
    kind = getattr(error, "type", None)
    return type(error).__name__ + (f" ({kind})" if kind else "") if error else say("예외 없음", "no exception")


def verify_error(trial: Trial, step: Failure, error: Exception | None) -> None:
    due = {"end": "StreamEnded", "connection": "APIConnectionError", "timeout": "APITimeoutError", **ERROR_TYPES}[step.kind]
    if due not in named(error):
        trial.fail(ERROR_LOST, say("밖으로 나온 예외", "what came out"), due, named(error))


@check(ko="끊긴 스트림은 버리고 다시 받습니다. 화면에는 온전한 답만 남습니다.", en="A broken stream is dropped and tried again, and only a whole answer stays on the screen.")
def recover(stream_whole: Callable, text: str = "What is the fee?", tries: Sequence[tuple[list[Step], int | None]] = TRIES) -> None:
    for script, attempts in tries:
        stage, last, clock = Stage(script, text), script[-1], []
        watched = Watched(stream_whole)
        trial = stage.trial(stream_whole=watched, sleep=lambda seconds, clock=clock, stage=stage: clock.append((seconds, stage.screen.draft)))
        trial.run(f"response = stream_whole(client, request, screen, sleep{'' if attempts is None else f', attempts={attempts}'})")
        error, sent = watched.error, stage.requests()
        response, reached = trial.value("response"), script[: len(sent)][-1:]
        if isinstance(response, Message) and response.stop_reason is None and [getattr(step, "kind", None) for step in reached] == ["end"]:
            trial.fail(SILENT_END_MISSED, "response.stop_reason", say("다시 시도하거나 StreamEnded", "another try, or StreamEnded"), "None")
        if len(sent) == 1 < len(script) and error and broken_rule(error) in (None, "scripted"):
            trial.fail(PASSING_ERROR_LET_OUT, say("결과", "outcome"), say("다시 시도", "another try"), named(error))
        trial.expect("client.max_retries", 2, CLIENT_CHANGED)
        if waits := stage.client._client.clock.waits:
            trial.fail(RETRIES_MULTIPLIED, say("SDK가 스스로 재시도한 횟수", "retries made by the SDK"), "0", str(len(waits)))
        stage.verify_requests(trial, len(script), WRONG_TRIES)
        stage.verify_unchanged(trial)
        if isinstance(last, Reply):
            stage.verify_reply(trial, last)
        else:
            verify_error(trial, last, error)
        verify_screen(trial, stage, [last] if isinstance(last, Reply) else [], [draft for _, draft in clock])
        waits, due = [seconds for seconds, _ in clock], [1, 2, 4, 8, 16, 32][: len(script) - 1]
        if not same(due, waits):
            trial.fail(WRONG_WAITS, say("sleep이 받은 값", "sleep was given"), str(due), str(waits))


WRONG_HISTORY = Mistake(
    "wrong_history",
    ko=("`messages`의 대화가 맞지 않습니다.", "넘겨받은 그 리스트에, `tool_use`나 `end_turn`으로 끝난 응답을 통째로 넣습니다. 호출이 있으면 결과 메시지가 바로 뒤에 옵니다."),
    en=("The conversation in `messages` is wrong.", "Each reply that stops with `tool_use` or `end_turn` goes whole into that very list. If it has calls, a message with the results follows it."),
)
HISTORY_NOT_GROWN = Mistake(
    "history_not_grown",
    ko=("넘겨받은 `messages`에 아무것도 추가되지 않았습니다.", "호출한 쪽은 그 리스트로 대화를 이어 갑니다. 마지막 응답까지, 복사본이나 `+`로 만든 새 리스트가 아니라 바로 그 리스트에 추가하세요."),
    en=("Nothing was added to the `messages` that was passed in.", "The caller carries on from that list. Add each kept reply, the last one too, to that very list and not to a copy or one made with `+`."),
)
HALF_REPLY_RECORDED = Mistake(
    "half_reply_recorded",
    ko=("버려야 할 응답이 `messages`에 들어갔습니다.", "그 기록으로는 대화를 이어 갈 수 없습니다. 중단 사유를 확인한 뒤에 추가하세요."),
    en=("A reply that should be dropped went into `messages`.", "The conversation cannot go on from there. Look at the stop reason before you add anything."),
)
WRONG_ENDING = Mistake(
    "wrong_ending",
    ko=("반환값이 루프가 끝난 까닭과 다릅니다.", "문제의 표에서 이 경우에 해당하는 줄을 찾아보세요. 반환값은 언제나 문자열 하나입니다."),
    en=("What came back is not why the loop ended.", "Find this case in the task's table. What it returns is always one string."),
)
WRONG_STEPS = Mistake(
    "wrong_steps",
    ko=("보낸 요청의 수가 맞지 않습니다.", "루프는 `tool_use`일 때만, 많아야 `max_steps`바퀴(기본값 10) 돕니다. 끊긴 스트림을 다시 시도하는 것은 호출한 쪽의 일입니다."),
    en=("The number of requests is wrong.", "The loop goes on only after `tool_use`, for at most `max_steps` passes (10 by default). Trying a broken stream again is the caller's job."),
)
# A script that is played to its end, and `max_steps` (None for the default).
RUNS = [
    ([reply(FEE, thinking=True)], None),
    ([reply(CHECKING, ORDER, SEARCH, thinking=True), reply(REFUND), reply("It is refunded.")], 3),
    ([reply(CHECKING, REFUND), broken_stream("It is refunded, less the fee.", "end")], None),
    ([reply(ORDER), broken_stream(reply(CHECKING, REFUND), "end", after=ALL_PIECES)], None),
    ([reply(CHECKING, REFUND), broken_stream(FEE, 529)], None),
    ([broken_stream(FEE, "connection")], None),
    ([reply(CHECKING, ORDER), broken_stream(FEE, 400)], None),
    ([reply(CHECKING, REFUND, stop="max_tokens")], None),
    ([reply("Here is how to", stop="refusal")], None),
    ([reply(CHECKING, SEARCH)] * 2, 2),
    ([reply(call("today"))] * 10, None),
    ([reply(ORDER, ORDER)], 1),
    ([reply(ORDER), reply("Up to", stop="stop_sequence")], None),
    ([reply(CHECKING, stop="pause_turn")], None),
    ([failure(401)], None),
]


def lenient_meaning(messages: Any) -> list[str]:
    """A history that a broken stream left malformed is still shown."""
    dicts = [message if isinstance(message, dict) else {"role": "?", "content": [{"type": "?", "text": message}]} for message in plain(messages)]
    return meaning([{"role": message.get("role"), "content": [{"type": None, **block} for block in blocks_of(message.get("content"))]} for message in dicts])


def recorded(step: Reply) -> list[str]:
    said = [f"assistant tool_use: {part.name}" if isinstance(part, Call) else f"assistant text: {part}" for part in step.parts]
    return ["assistant thinking: "] * step.thinking + said + [f"user tool_result: result of {name}({args})" for name, args in calls_in(step)]


def verify_history(trial: Trial, subject: str, expected: list[str], actual: list[str], mistake: Mistake) -> None:
    for number, (due, got) in enumerate(zip_longest(expected, actual, fillvalue=say("(없음)", "(nothing)")), 1):
        if due != got:
            trial.fail(mistake, say(f"{subject}의 {number}번째 블록", f"block {number} of {subject}"), due, got[:300])


@check(ko="루프가 스트리밍하고, 끊겨도 기록과 화면에는 온전한 것만 남습니다.", en="Your loop streams, and after a break the history and the screen hold only what is whole.")
def streaming_loop(run_streaming: Callable, text: str = "Refund A-1004, please.", runs: Sequence[tuple[list[Step], int | None]] = RUNS) -> None:
    for script, max_steps in runs:
        stage, last = Stage(script), script[-1]
        whole = [step for step in script if isinstance(step, Reply) and step.stop in ("tool_use", "end_turn")]
        tools = [{"name": name, "input_schema": {"type": "object"}} for name in dict(calls_in(*script)) or ["today"]]
        messages = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hello!"}, {"role": "user", "content": text}]
        start, watched = lenient_meaning(messages), Watched(run_streaming)
        trial = stage.trial(run_streaming=watched, messages=messages, tools=deepcopy(tools))
        trial.run(f"stop = run_streaming(client, messages, tools, run_tool, screen{'' if max_steps is None else f', max_steps={max_steps}'})")
        error, sent = watched.error, stage.requests()
        for number, request in enumerate(sent[: len(script)]):
            if [request.get("model"), request.get("tools")] != [agentlib.MODEL, tools]:
                trial.fail(WRONG_REQUESTS, "model, tools", f"{agentlib.MODEL}, {tools}", f"{request.get('model')}, {request.get('tools')}")
            due = start + [entry for step in whole[:number] for entry in recorded(step)]
            verify_history(trial, say(f"요청 {number + 1}", f"request {number + 1}"), due, lenient_meaning(request.get("messages")), WRONG_HISTORY)
        if broken_rule(error) not in (None, "scripted") and len(sent) <= len(script):
            trial.fail(WRONG_HISTORY if len(sent) > 1 else WRONG_REQUESTS, say("결과", "outcome"), say("API가 받아 주는 요청", "a request that the API accepts"), f"400: {error.api_message}")
        stage.verify_requests(trial, len(script), WRONG_STEPS)
        verify_ran(trial, stage.ran, whole, script[len(whole) :])
        ending = "broken" if isinstance(last, Failure) else "max_steps" if last.stop == "tool_use" else last.stop
        if isinstance(last, Failure) and not is_passing(last):
            verify_error(trial, last, error)
        elif error:
            trial.fail(PASSING_ERROR_LET_OUT if raises(last) else WRONG_ENDING, "stop", repr(ending), named(error))
        else:
            trial.expect("stop", ending, lambda stop, last=last: SILENT_END_MISSED if stop is None and isinstance(last, Failure) and last.kind == "end" else WRONG_ENDING)
        due, got = start + [entry for step in whole for entry in recorded(step)], lenient_meaning(messages)
        is_extra = len(whole) < len(script) and got[: len(due)] == due and all(entry.startswith("assistant") for entry in got[len(due) :])
        verify_history(trial, "messages", due, got, HALF_REPLY_RECORDED if is_extra else HISTORY_NOT_GROWN if got == start else WRONG_HISTORY)
        verify_screen(trial, stage, whole)
