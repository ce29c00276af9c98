# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 12."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from inspect import signature
from itertools import zip_longest

from anthropic import AuthenticationError, BaseModel
from anthropic.types import Message
from story import boxes_description, draw_loop, fee_description, hard_messages, two_boxes  # noqa: F401

import agentlib
from agentlib import call, failure, reply, say
from agentlib.blocks import blocks_of
from agentlib.checking import CheckFailed, Mistake, Trial, check, meaning, same
from agentlib.offline.errors import ScriptExhausted, broken_rule
from agentlib.offline.script import Call

NOT_FIVE_STEPS = Mistake(
    "not_five_steps",
    ko=("다섯 가지 일이 한 번씩 들어 있지 않습니다.", "a부터 e까지를 모두 한 번씩 써서 문자열 하나로 만드세요."),
    en=("That is not the five things, once each.", "Use each letter from a to e once, in one string."),
)
NOTHING_SENT_YET = Mistake(
    "nothing_sent_yet",
    ko=("아직 응답이 없는데 응답이 필요한 일부터 합니다.", "첫 바퀴에 가진 것은 고객의 질문뿐입니다."),
    en=("You start with something that needs a reply, and there is none yet.", "On the first pass, all that you have is the customer's question."),
)
RUN_BEFORE_LOOKING = Mistake(
    "run_before_looking",
    ko=("왜 멈췄는지 보기도 전에 도구를 실행합니다.", "도구를 실행한 것은 되돌릴 수 없습니다. 모델이 정말 도구를 원하는지는 언제 알 수 있나요?"),
    en=("You run tools before looking at why the model stopped.", "Running a tool cannot be undone. When do you learn whether the model really wants one?"),
)
RESULTS_BEFORE_RUNNING = Mistake(
    "results_before_running",
    ko=("아직 없는 결과를 기록합니다.", "결과는 어느 일에서 생기나요?"),
    en=("You record results that do not exist yet.", "Which of the five produces them?"),
)
RESULTS_BEFORE_CALL = Mistake(
    "results_before_call",
    ko=("대화 기록에서 결과가 호출보다 앞에 옵니다.", "결과는 바로 앞 메시지의 호출을 가리킵니다. 호출은 어느 메시지에 들어 있나요?"),
    en=("In your history, the results come before their calls.", "A result points at a call in the message just before it. Which message holds the calls?"),
)


@check(ko="그 순서라면 루프가 제대로 돕니다.", en="In that order, the loop works.")
def loop_order(order):
    letters = [letter for letter in str(order).lower() if letter.isalpha()]
    example = [f"order = {order!r}"]
    if sorted(letters) != list("abcde"):
        raise CheckFailed(NOT_FIVE_STEPS, example)
    if letters[0] != "c":
        raise CheckFailed(NOTHING_SENT_YET, example)
    for earlier, later, mistake in [("e", "a", RUN_BEFORE_LOOKING), ("a", "b", RESULTS_BEFORE_RUNNING), ("d", "b", RESULTS_BEFORE_CALL)]:
        if letters.index(earlier) > letters.index(later):
            raise CheckFailed(mistake, example)


ONE_CALL_ANSWERED = Mistake(
    "one_call_answered",
    ko=("답을 받지 못한 호출이 있습니다.", "응답 하나에 `tool_use` 블록이 여럿일 수 있습니다. 호출마다 그 블록의 `id`를 적은 결과를 만들어, 모두 모은 다음에 넘어가나요?"),
    en=("A call was left without a result.", "One reply can hold several `tool_use` blocks. Do you collect a result for each, with that block's `id`, before moving on?"),
)
RESULT_NOT_TEXT = Mistake(
    "result_not_text",
    ko=("결과의 내용이 문자열이 아닙니다.", "API는 딕셔너리나 숫자를 결과의 내용으로 받지 않습니다."),
    en=("A result's content is not text.", "The API accepts neither a dict nor a number as the content of a result."),
)
TEXT_BEFORE_RESULTS = Mistake(
    "text_before_results",
    ko=("결과 앞에 텍스트 블록이 끼어 있습니다.", "호출 다음의 메시지는 결과로 시작해야 합니다. 소개하는 말은 필요 없습니다."),
    en=("A text block comes before the results.", "The message after a call must begin with the results. They need no introduction."),
)
ROLE_TOOL = Mistake(
    "role_tool",
    ko=("메시지의 역할이 틀렸습니다.", '"assistant"는 모델이 쓴 것에만 붙고, 도구를 위한 역할은 따로 없습니다. 그 밖의 말은 모두 누구의 차례인가요?'),
    en=("A message has the wrong role.", '"assistant" is only for what the model wrote, and tools have no role of their own. Whose turn is everything else?'),
)
NOT_A_MESSAGE = Mistake(
    "not_a_message",
    ko=("반환한 것이 메시지 하나가 아닙니다.", '`"role"`과 `"content"`가 있는 딕셔너리 하나를 반환하세요. 결과의 리스트는 그 `"content"`에 들어갑니다.'),
    en=("What came back is not one message.", 'Return one dict with a `"role"` and a `"content"`. The list of results is that `"content"`.'),
)
NOT_STR_OF_OUTPUT = Mistake(
    "not_str_of_output",
    ko=("결과의 내용이 그 호출의 반환값을 `str`로 바꾼 것과 다릅니다.", "이 문제에서는 어떤 값이든 `str`로만 바꿉니다."),
    en=("A result's content is not `str` of what its call returned.", "In this exercise, every value goes through `str` and nothing else."),
)
WRONG_RESULTS = Mistake(
    "wrong_results",
    ko=("결과가 호출과 맞지 않습니다.", "호출마다 순서대로 한 번씩 `run_tool(name, input)`을 실행하고, 그 블록의 `id`와 함께 돌려주세요."),
    en=("The results do not match the calls.", "For each call, in order, run `run_tool(name, input)` once, and send that back with the block's own `id`."),
)


def outline(parts):
    return ", ".join(f"{part.name}({part.input})" if isinstance(part, Call) else repr(part) for part in parts)


def calls_in(*replies):
    return [(part.name, part.input) for step in replies for part in step.parts if isinstance(part, Call)]


THREE_CALLS = ("Let me check.", call("search_docs", query="fee"), call("get_order", order_id="A-1002"), "And again.", call("search_docs", query="fee"))
MORE_CALLS = [
    ((call("clock"), "One moment."), (0,)),
    ((call("read", page=2), call("read", page=1), call("read", page=0), call("list")), ("", " Two\nlines ", False, ["a"])),
]


@check(ko="모든 호출에 순서대로 답합니다.", en="Every call gets its result, in order.")
def second_call(results_message, parts=THREE_CALLS, outputs=("10%", {"amount": 82000}, None)):
    for example in [(parts, outputs), *(MORE_CALLS if parts is THREE_CALLS else [])]:
        try_results(results_message, *example)


def try_results(results_message, parts, outputs):
    step = reply(*parts, thinking=True)
    response = agentlib.client([step]).messages.create(model=agentlib.MODEL, max_tokens=1024, messages=[{"role": "user", "content": "?"}])
    ids = [block.id for block in response.content if block.type == "tool_use"]
    ran = []

    def run_tool(name, args):
        ran.append((name, args))
        return outputs[(len(ran) - 1) % len(outputs)]

    trial = Trial(results_message=results_message, response=response, run_tool=run_tool, ran=ran)
    trial.note(f"response의 내용: {outline(parts)}", f"response holds: {outline(parts)}")
    trial.note(f"run_tool이 차례로 반환하는 값: {list(outputs)}", f"run_tool returns, in turn: {list(outputs)}")
    trial.run("message = results_message(response, run_tool)")
    message = trial.value("message")
    if not isinstance(message, dict) or not {"role", "content"} <= set(message):
        trial.fail(NOT_A_MESSAGE, "message", "{'role': …, 'content': […]}", repr(message)[:200])
    trial.expect('type(message["content"]).__name__', "tuple" if isinstance(message["content"], tuple) else "list", NOT_A_MESSAGE)
    trial.expect('message["role"]', "user", ROLE_TOOL)
    trial.expect(
        '[block.get("type") for block in message["content"]]',
        ["tool_result"] * len(ids),
        lambda kinds: TEXT_BEFORE_RESULTS if kinds[:1] == ["text"] else ONE_CALL_ANSWERED if len(kinds) < len(ids) else WRONG_RESULTS,
    )
    trial.expect('[block.get("tool_use_id") for block in message["content"]]', ids, WRONG_RESULTS)
    trial.note("ran: run_tool이 받은 인자들", "ran: the arguments that run_tool got")
    trial.expect("ran", calls_in(step), WRONG_RESULTS)
    trial.expect(
        '[block.get("content") for block in message["content"]]',
        [str(output) for output in outputs],
        lambda contents: NOT_STR_OF_OUTPUT if all(isinstance(content, str) for content in contents) else RESULT_NOT_TEXT,
    )


OTHER_STOP_AS_TOOL_REQUEST = Mistake(
    "other_stop_as_tool_request",
    ko=("도구 요청이 아닌 중단 사유를 도구 요청으로 다룹니다.", "중단 사유는 여덟 가지이고, 도구를 기다린다는 뜻은 그중 하나뿐입니다. 바로 그 사유인지 확인하세요."),
    en=("A stop that asks for no tool is treated as a tool request.", "There are eight stop reasons, and only one of them wants tools. Test for that one."),
)
CUT_OFF_CALL_RUN = Mistake(
    "cut_off_call_run",
    ko=("실행하면 안 되는 호출을 실행합니다.", "잘리거나 실패한 응답에도 `tool_use` 블록은 들어 있을 수 있습니다. 블록보다 먼저 무엇을 봐야 할까요?"),
    en=("A call that must not be run gets run.", "A reply that was cut off, or failed, can still hold a `tool_use` block. What should you look at before the blocks?"),
)
CUT_OFF_SHOWN_AS_FINISHED = Mistake(
    "cut_off_shown_as_finished",
    ko=("끝나지 않은 답을 끝난 답처럼 다룹니다.", "텍스트가 있다고 다 쓴 것은 아닙니다. 왜 멈췄는지는 응답이 알려 줍니다."),
    en=("An unfinished answer is passed off as finished.", "Having text does not make a reply complete. The reply itself says why it stopped."),
)
NOTHING_TO_SHOW = Mistake(
    "nothing_to_show",
    ko=("텍스트가 없는 응답을 고객에게 보여 주려 합니다.", "제대로 끝난 응답도 비어 있거나 thinking 블록뿐일 수 있습니다."),
    en=("A reply with no text would be shown to the customer.", "Even a reply that ended normally can be empty, or hold only thinking."),
)
WRONG_MOVE = Mistake(
    "wrong_move",
    ko=("이 중단 사유에 맞지 않는 일을 골랐습니다.", "여덟 가지 사유가 문제의 표에서 각각 어느 줄에 속하는지, 철자까지 확인하세요."),
    en=("That is not the move for this stop reason.", "Find the row of the task's table for each of the eight reasons, and check their spelling."),
)
FIRST_BLOCK_READ = Mistake(
    "first_block_read",
    ko=("텍스트가 아닌 블록에서 `text`를 읽습니다.", "`content[0]`은 thinking 블록일 때가 많고, 아예 없을 수도 있습니다. 블록은 위치가 아니라 `type`으로 고르세요."),
    en=("You read `text` from a block that is not text.", "`content[0]` is often thinking, and may not exist at all. Pick blocks by `type`, not by position."),
)
NO_BLOCKS_AT_ALL = Mistake(
    "no_blocks_at_all",
    ko=("블록이 하나도 없는 응답에서 블록을 꺼내려 합니다.", "`content`는 빈 리스트일 수도 있습니다. `text_of`는 그럴 때도 동작합니다."),
    en=("You reach for a block in a reply that has none.", "`content` can be an empty list. `text_of` copes with that."),
)
BLOCKS = {
    "thinking": {"type": "thinking", "thinking": "", "signature": "x"},
    "text": {"type": "text", "text": "The fee is 5,0"},
    "empty text": {"type": "text", "text": ""},
    "tool_use": {"type": "tool_use", "id": "toolu_1", "name": "calculate", "input": {}},
}
MOVES = [
    ("end_turn", ["thinking", "text"], "show"),
    ("tool_use", ["text", "tool_use"], "run_tools"),
    ("max_tokens", ["text"], "warn"),
    ("max_tokens", ["tool_use"], "warn"),
    ("end_turn", [], "hand_over"),
    ("pause_turn", ["text"], "resend"),
    ("refusal", ["text"], "hand_over"),
    ("end_turn", ["thinking"], "hand_over"),
    ("stop_sequence", ["text"], "show"),
    ("stop_sequence", [], "hand_over"),
    ("tool_use", ["tool_use"], "run_tools"),
    ("pause_turn", [], "resend"),
    ("model_context_window_exceeded", ["text"], "warn"),
    ("schema_enforcement_failed", ["tool_use"], "hand_over"),
    ("some_future_reason", ["text"], "hand_over"),
    ("end_turn", ["empty text", "text", "empty text"], "show"),
    ("end_turn", ["text", "tool_use"], "show"),
    ("end_turn", ["tool_use"], "hand_over"),
    ("stop_sequence", ["text", "thinking"], "show"),
    ("tool_use", ["text"], "run_tools"),
    ("pause_turn", ["tool_use"], "resend"),
    ("max_tokens", [], "warn"),
    ("model_context_window_exceeded", ["thinking"], "warn"),
    ("refusal", [], "hand_over"),
    ("schema_enforcement_failed", ["text"], "hand_over"),
    ("max_turns_exceeded", [], "hand_over"),
]
UNFINISHED = ("max_tokens", "model_context_window_exceeded", "pause_turn")


def misread_block(error: Exception, empty: bool) -> Mistake | None:
    if isinstance(error, AttributeError) and error.name == "text":
        return FIRST_BLOCK_READ if isinstance(error.obj, BaseModel) and not isinstance(error.obj, Message) else None
    return NO_BLOCKS_AT_ALL if empty and isinstance(error, IndexError) else None


@check(ko="중단 사유마다 알맞은 일을 고릅니다.", en="Each stop reason gets the right move.")
def next_move(next_move, cases=MOVES):
    for stop, kinds, move in cases:

        def diagnose(got, stop=stop, kinds=kinds):
            if got == "run_tools":
                return CUT_OFF_CALL_RUN if "tool_use" in kinds else OTHER_STOP_AS_TOOL_REQUEST
            if got == "show" and stop in UNFINISHED:
                return CUT_OFF_SHOWN_AS_FINISHED
            if got == "show" and stop in ("end_turn", "stop_sequence"):
                return NOTHING_TO_SHOW
            return None if got is None else WRONG_MOVE

        response = Message.construct(role="assistant", stop_reason=stop, content=[BLOCKS[kind] for kind in kinds])
        trial = Trial(partial(misread_block, empty=not kinds), next_move=next_move, response=response)
        trial.note(f"response의 중단 사유는 {stop!r}, 블록은 {kinds}", f"response has the stop reason {stop!r} and the blocks {kinds}")
        trial.expect("next_move(response)", move, diagnose)


NOT_AN_OUTCOME = Mistake(
    "not_an_outcome",
    ko=("`Outcome`을 반환하지 않았습니다.", "반복문 안에서 끝날 때도, 반복문을 다 돌았을 때도 텍스트와 끝난 까닭을 함께 반환해야 합니다."),
    en=("It did not return an `Outcome`.", "Both ways out, inside the loop and after it, must return the text together with why it ended."),
)
WRONG_TEXT = Mistake(
    "wrong_text",
    ko=("`text`가 마지막 응답의 텍스트와 다릅니다.", "텍스트 블록은 여럿일 수 있습니다. 마지막 응답의 것만, 모두, 사이에 아무것도 넣지 말고 이으세요."),
    en=("`text` is not the text of the last reply.", "There may be several text blocks. Join all those of the last reply only, with nothing between them."),
)
WRONG_STOP = Mistake(
    "wrong_stop",
    ko=("`stop`이 마지막 응답의 중단 사유와 다릅니다.", '`Outcome`에는 텍스트, 중단 사유 순서로 넣습니다. `"max_steps"`는 마지막 스텝에서도 모델이 도구를 요청했을 때만 씁니다.'),
    en=("`stop` is not the stop reason of the last reply.", '`Outcome` takes the text and then that reason. `"max_steps"` is only for a model that still wants tools on the last step.'),
)
ASKED_AGAIN = Mistake(
    "asked_again",
    ko=("루프를 끝내야 할 응답을 받고도 요청을 또 보냅니다.", "요청은 한 바퀴에 한 번입니다. 이 문제에서는 `tool_use`가 아닌 중단 사유라면 무엇이든 루프를 끝냅니다."),
    en=("It sends another request after a reply that should end the loop.", "A pass sends one request. In this exercise, every stop reason but `tool_use` ends the loop."),
)
RESULTS_SENT_AGAIN = Mistake(
    "results_sent_again",
    ko=("한 호출의 결과가 대화에 두 번 들어갑니다.", "결과 리스트는 바퀴마다 새로 만들고, 다 모은 뒤에 한 번만 기록하나요?"),
    en=("One call's result is in the conversation twice.", "Is the list of results new on each pass, and recorded just once, when it is complete?"),
)
WRONG_REQUEST = Mistake(
    "wrong_request",
    ko=("요청에 넘겨받은 도구나 모델이 담기지 않았습니다.", "API는 아무것도 기억하지 않습니다. 요청마다 `agentlib.MODEL`과 인자로 받은 `tools`를 보내세요."),
    en=("A request lacks the model or the tools that were given.", "The API remembers nothing. Every request needs `agentlib.MODEL` and the `tools` that were passed in."),
)
OWN_CLIENT_USED = Mistake(
    "own_client_used",
    ko=("넘겨받은 클라이언트로는 요청을 하나도 보내지 않았습니다.", "새로 만들거나 위 셀의 것을 쓰지 말고, 인자로 받은 클라이언트를 쓰세요."),
    en=("No request went through the client that was passed in.", "Use that one, rather than a new one or one from a cell above."),
)
OWN_TOOLS_RUN = Mistake(
    "own_tools_run",
    ko=("넘겨받은 `run_tool`을 한 번도 부르지 않았습니다.", "호출마다 그 함수를 불러야 합니다. 위 셀에도 같은 이름의 함수가 있으니, 메서드 안에서는 `self.`를 붙이세요."),
    en=("The `run_tool` that was passed in is never called.", "Each call must go through it. A cell above has a function of the same name, so in a method it needs `self.` in front."),
)
STOPPED_EARLY = Mistake(
    "stopped_early",
    ko=("스텝이 남았고 모델이 도구를 기다리는데 루프가 끝났습니다.", "결과를 기록한 뒤 다시 묻나요? `return`의 들여쓰기, 반복 횟수, `max_steps`의 기본값을 보세요."),
    en=("The loop ended with steps left, while the model was waiting for tools.", "Do you ask again after recording the results? Look at how your `return` is indented, how often you loop, and the default of `max_steps`."),
)
REPLY_NOT_KEPT = Mistake(
    "reply_not_kept",
    ko=("모델의 응답이 통째로 기록되지 않았습니다.", "응답을 빠뜨리거나 텍스트만 남기면 호출이 사라져 결과가 짝을 잃습니다. 모든 블록을 담은 assistant 메시지가 결과 앞에 있어야 합니다."),
    en=("The model's reply was not recorded whole.", "Leave it out, or keep only its text, and the calls that the results answer are gone. An assistant message with all its blocks goes before the results."),
)
HISTORY_DROPPED = Mistake(
    "history_dropped",
    ko=("요청에 담긴 대화가 지금까지의 대화와 다릅니다.", "질문부터 방금의 결과까지 빠짐없이, 한 번씩만 보내야 합니다. `messages`는 어디서 만들고 어디서 늘리나요?"),
    en=("A request does not carry the conversation so far.", "It needs everything from the question to the latest results, once each. Where is `messages` made, and where does it grow?"),
)
OVER_THE_CAP = Mistake(
    "over_the_cap",
    ko=("요청을 `max_steps`번보다 많이 보냈습니다.", "첫 요청도 한 스텝이고, 기본값은 10입니다. 모델이 끝없이 도구를 요청하면 무엇이 루프를 멈추나요?"),
    en=("It sent more than `max_steps` requests.", "The first request is a step too, and the default is 10. What stops your loop if the model never stops asking?"),
)
CAP_LOOKS_LIKE_ANSWER = Mistake(
    "cap_looks_like_answer",
    ko=("스텝을 다 썼다는 사실이 `stop`에 드러나지 않습니다.", "루프를 멈춘 것은 모델이 아니라 우리의 상한입니다. 그 경우만의 `stop` 값이 있습니다."),
    en=("`stop` does not say that the steps ran out.", "It was our cap, not the model, that ended the loop. That case has a `stop` value of its own."),
)
NO_PASS_MADE = Mistake(
    "no_pass_made",
    ko=("반복문이 한 번도 돌지 않았는데, 그 안에서 만드는 변수를 읽습니다.", "스텝이 0이면 응답도 없습니다. 스텝을 다 썼을 때의 `text`는 무엇이든 괜찮습니다."),
    en=("The loop never ran, yet a variable that is made inside it is read.", "With no steps there is no reply. When the steps run out, any `text` will do."),
)
BROKEN_RULES = {
    "unanswered_call": ONE_CALL_ANSWERED,
    "misplaced_block": ROLE_TOOL,
    "bad_role": ROLE_TOOL,
    "result_content": RESULT_NOT_TEXT,
    "text_before_results": TEXT_BEFORE_RESULTS,
    "thinking_changed": HISTORY_DROPPED,
    "repeated_call": HISTORY_DROPPED,
}


def first_difference(subject, expected, actual):
    pairs = zip_longest(expected, actual, fillvalue=say("(없음)", "(nothing)"))
    number, pair = next((number, pair) for number, pair in enumerate(pairs, 1) if pair[0] != pair[1])
    return say(f"{subject}의 {number}번째 블록", f"block {number} of {subject}"), *pair


# The tools that raise, by name.
RAISING = {"interrupted": KeyboardInterrupt, "broken": LookupError}


def result_of(name, args):
    return {"silent": "0", "spaced": " Two\nlines "}.get(name, f"result of {name}({args})")


class Stage:
    """A scripted model, and tools that note each use. It knows what a history should hold after each reply."""

    def __init__(self, script):
        self.client = agentlib.client(script)
        self.tools = [{"name": name, "input_schema": {"type": "object"}} for name in dict(calls_in(*script)) or ["a"]]
        self.names = {"client": self.client, "tools": list(self.tools), "run_tool": self.run_tool}
        self.replies, self.cap, self.ran = script, 10, []
        self.requests_before = 0

    def run_tool(self, name, args):
        if name in RAISING:
            raise RAISING[name]
        self.ran.append((name, args))
        return result_of(name, args)

    def begin(self, trial, replies, cap):
        self.replies, self.cap, self.ran = replies, cap, []
        self.requests_before += len(self.requests())
        for number, step in enumerate(replies[: min(cap + 1, 4)], 1):
            trial.note(f"응답 {number} ({step.stop}): {outline(step.parts)}", f"reply {number} ({step.stop}): {outline(step.parts)}")
        if cap >= 4 and len(replies) > 4:
            trial.note("이렇게 계속됩니다", "and so on")

    def requests(self):
        return agentlib.sent_requests(self.client, self.requests_before)

    def overrun(self):
        if len(self.requests()) <= min(len(self.replies), self.cap):
            return None
        if self.replies[-1].stop == "tool_use":
            return OVER_THE_CAP
        return CUT_OFF_CALL_RUN if calls_in(self.replies[-1]) and same(calls_in(*self.replies), self.ran) else ASKED_AGAIN

    def why_orphaned(self) -> Mistake:
        messages = [message for message in self.requests()[-1]["messages"] if isinstance(message, dict)]
        blocks = [block for message in messages for block in blocks_of(message.get("content"))]
        ids = [str(block["tool_use_id"]) for block in blocks if "tool_use_id" in block]
        if not all(id.startswith("toolu_") for id in ids):
            return WRONG_RESULTS
        return RESULTS_SENT_AGAIN if len(set(ids)) < len(ids) else REPLY_NOT_KEPT

    def why_it_crashed(self, error):
        rule = broken_rule(error)
        if self.cap == 0 and isinstance(error, UnboundLocalError):
            return NO_PASS_MADE
        if rule == "orphan_result" and self.requests():
            return self.overrun() or self.why_orphaned()
        if rule or isinstance(error, ScriptExhausted):
            return self.overrun() or BROKEN_RULES.get(rule)
        return misread_block(error, empty=not self.replies[-1].parts)

    def verify(self, trial, history):
        """Compare the run with the script, and return the history that it should have built."""
        played, requests = self.replies[: self.cap], self.requests()
        if len(requests) != len(played):
            trial.fail(self.overrun() or (STOPPED_EARLY if requests else OWN_CLIENT_USED), say("보낸 요청 수", "requests sent"), str(len(played)), str(len(requests)))
        capped = not played or played[-1].stop == "tool_use"
        # Nobody will read the results of the last step's calls, so running those is optional.
        if not any(same(calls_in(*steps), self.ran) for steps in [played[:-1], played if capped else played[:-1]]):
            mistake = CUT_OFF_CALL_RUN if same(calls_in(*played), self.ran) else WRONG_RESULTS if self.ran else OWN_TOOLS_RUN
            trial.fail(mistake, say("run_tool이 받은 인자", "run_tool was given"), str(calls_in(*played[:-1])), str(self.ran))
        for number, (request, step) in enumerate(zip(requests, played, strict=True), 1):
            subject = say(f"요청 {number}", f"request {number}")
            if [request["model"], request.get("tools")] != [agentlib.MODEL, self.tools]:
                trial.fail(WRONG_REQUEST, subject, f"{agentlib.MODEL}, {self.tools}", f"{request['model']}, {request.get('tools')}")
            sent = meaning(request["messages"])
            if sent != history:
                lost = list((Counter(history) - Counter(sent)).elements())
                only_replies = lost and all(entry.startswith("assistant") for entry in lost)
                only_results = lost and all("tool_result" in entry for entry in lost)
                trial.fail(REPLY_NOT_KEPT if only_replies else WRONG_RESULTS if only_results else HISTORY_DROPPED, *first_difference(subject, history, sent))
            history = history + ["assistant thinking: "] * step.thinking
            history += [f"assistant tool_use: {part.name}" if isinstance(part, Call) else f"assistant text: {part}" for part in step.parts]
            history += [f"user tool_result: {result_of(name, args)}" for name, args in calls_in(step)]
        trial.expect("type(outcome).__name__", "Outcome", NOT_AN_OUTCOME)
        if capped:
            trial.expect("outcome.stop", "max_steps", CAP_LOOKS_LIKE_ANSWER)
        else:
            unfinished = played[-1].stop in UNFINISHED
            trial.expect("outcome.stop", played[-1].stop, lambda stop: CUT_OFF_SHOWN_AS_FINISHED if unfinished and stop == "end_turn" else WRONG_STOP)
            trial.expect("outcome.text", "".join(part for part in played[-1].parts if isinstance(part, str)), WRONG_TEXT)
        return history


SEARCH, CALCULATE = call("search_docs", query="fee"), call("calculate", expression="50000 * 0.1")
# A script, and `max_steps` (None for the default). Every grading sends these requests, so they are few.
RUNS = [
    ([reply("Hello. ", "How can I help?\n", thinking=True)], None),
    ([reply("Let me check.", SEARCH, thinking=True), reply(SEARCH, "And the sum.", CALCULATE, SEARCH), reply("5,000 won.")], 3),
    ([reply("The fee is", CALCULATE, stop="max_tokens")], None),
    ([reply(stop="refusal")], None),
    ([reply("One moment.", stop="pause_turn")], None),
    ([reply("Up to", stop="stop_sequence")], None),
    ([reply(CALCULATE, stop="schema_enforcement_failed")], None),
    ([reply("The fee", stop="model_context_window_exceeded")], None),
    ([reply("Let me check.", SEARCH)] * 3, 2),
    ([reply("Never sent.")], 0),
    ([reply("Let me check.", call("silent"), call("spaced")), reply()], None),
    ([reply("Done.", CALCULATE, " Bye.", stop="end_turn")], 1),
]
UP_TO_THE_DEFAULT = ([reply(SEARCH)] * 11, None)


def default_cap(function: Callable) -> object:
    """Running up to it would take ten more requests."""
    with suppress(TypeError, ValueError):
        return getattr(signature(function).parameters.get("max_steps"), "default", None)
    return None


@check(ko="루프가 모든 호출에 답하고, 멈출 때 멈추고, 왜 멈췄는지 알려 줍니다.", en="Your loop answers every call, stops when it should, and says why.")
def run_agent(run_agent, goal="What is the fee? ", runs=RUNS):
    for script, max_steps in runs if default_cap(run_agent) == 10 else [*runs, UP_TO_THE_DEFAULT]:
        stage = Stage(script)
        trial = Trial(stage.why_it_crashed, run_agent=run_agent, **stage.names)
        stage.begin(trial, script, 10 if max_steps is None else max_steps)
        limit = "" if max_steps is None else f", max_steps={max_steps}"
        trial.run(f"outcome = run_agent(client, {goal!r}, tools, run_tool{limit})")
        stage.verify(trial, [f"user text: {goal}"])


TURN_NOT_REMEMBERED = Mistake(
    "turn_not_remembered",
    ko=("무사히 끝난 대화가 `history`에 온전히 남지 않았습니다.", "앞선 대화, 질문, 호출과 결과, 그리고 마지막 응답까지 모두 있어야 합니다."),
    en=("A turn that ended well is not all in `history`.", "It needs the earlier turns, the question, the calls and results, and the last reply too."),
)
HISTORY_HALF_WRITTEN = Mistake(
    "history_half_written",
    ko=("끝나지 못한 대화가 `history`에 남았습니다.", "초안은 정말 새 리스트인가요, 별칭인가요? 진짜 기록으로 삼는 것은 어느 경우뿐인가요?"),
    en=("A turn that did not finish was left in `history`.", "Is your draft really a new list, or an alias? In which one case does it become the real history?"),
)
EXCEPTION_SWALLOWED = Mistake(
    "exception_swallowed",
    ko=("도구나 요청에서 난 예외가 밖으로 나오지 않았습니다.", "무슨 일이 났는지는 호출한 쪽이 알아야 합니다. 예외를 잡지 않고도 기록을 지킬 수 있습니다."),
    en=("An exception from a tool or a request did not come out.", "The caller has to learn what happened. You can protect the history without catching anything."),
)
INITIALISER_CHANGED = Mistake(
    "initialiser_changed",
    ko=("`max_steps`의 기본값이 10이 아닙니다.", "초기화 메서드는 주어진 그대로 두세요."),
    en=("The default of `max_steps` is not 10.", "Leave the initialiser as it was given."),
)
TURNS = [
    ("What is the fee?", [reply("Let me check.", SEARCH, CALCULATE, thinking=True), reply("It is ", "10%.")]),
    ("On 50,000 won?", [reply(call("interrupted"))]),
    ("On 50,000 won?", [reply(call("broken"))]),
    ("On 50,000 won?", [reply("It is", CALCULATE, stop="max_tokens")]),
    ("On 50,000 won?", [reply("It is", stop="stop_sequence")]),
    ("On 50,000 won?", [reply(SEARCH)] * 3),
    ("On 50,000 won?", [reply(SEARCH), reply(CALCULATE), reply("5,000 won.")]),
    ("And now?", [reply(SEARCH), reply(CALCULATE, call("broken"))]),
    ("And now?", [reply(SEARCH), reply(stop="refusal")]),
    ("And now?", [reply("One moment.", stop="pause_turn")]),
    (" Thanks ", [reply(call("silent")), reply(thinking=True)]),
]


def try_first_question(Agent):
    """The history is still empty, and it is no tool that ends the turn."""
    stage = Stage([reply(SEARCH)])
    trial = Trial(Agent=Agent, **stage.names | {"client": agentlib.client([reply(SEARCH), failure(401)], max_retries=0)})
    trial.note("두 번째 요청이 401로 실패합니다", "the second request fails with a 401")
    trial.run("agent = Agent(client, tools, run_tool)")
    trial.expect_error("agent.ask('Hello')", AuthenticationError, lambda error: None if error else EXCEPTION_SWALLOWED)
    trial.note("agent.ask('Hello')에서 그 예외가 났습니다", "agent.ask('Hello') raised that error")
    trial.expect("len(agent.history)", 0, HISTORY_HALF_WRITTEN)

    trial = Trial(stage.why_it_crashed, Agent=Agent, **stage.names)
    stage.begin(trial, stage.replies, 0)
    trial.run("agent = Agent(client, tools, run_tool, max_steps=0)")
    trial.run("outcome = agent.ask('Hello')")
    stage.verify(trial, [])
    trial.expect("len(agent.history)", 0, HISTORY_HALF_WRITTEN)


@check(ko="대화가 이어지고, 중간에 끊겨도 기록이 깨지지 않습니다.", en="The conversation goes on, and an interruption cannot break it.")
def loop_class(Agent, max_steps=3, turns=TURNS):
    stage = Stage([step for _, replies in turns for step in replies])
    trial = Trial(stage.why_it_crashed, Agent=Agent, **stage.names)
    limit = "" if max_steps is None else f", max_steps={max_steps}"
    trial.run(f"agent = Agent(client, tools, run_tool{limit})")
    history = []
    for text, replies in turns:
        stage.begin(trial, replies, max_steps or 10)
        if raised := next((RAISING[name] for name, _ in calls_in(*replies) if name in RAISING), None):
            trial.note(f"이 도구를 실행하는 중에 {raised.__name__} 예외가 납니다", f"{raised.__name__} is raised while that tool runs")
            # An answer that catches it and carries on would use up the replies of later turns.
            trial.expect_error(f"agent.ask({text!r})", raised, lambda error: EXCEPTION_SWALLOWED if not error or len(stage.requests()) > len(stage.replies) else None)
        else:
            trial.run(f"outcome = agent.ask({text!r})")
            whole = stage.verify(trial, [*history, f"user text: {text}"])
            history = whole if replies[-1].stop == "end_turn" else history
        kept = meaning(trial.value("agent.history"))
        if kept != history:
            mistake = TURN_NOT_REMEMBERED if replies[-1].stop == "end_turn" else HISTORY_HALF_WRITTEN
            trial.fail(mistake, *first_difference("agent.history", history, kept))
    if turns is TURNS:
        try_first_question(Agent)
    default = default_cap(Agent)
    if isinstance(default, int) and default != 10:
        raise CheckFailed(INITIALISER_CHANGED, [f"max_steps={default}"])
