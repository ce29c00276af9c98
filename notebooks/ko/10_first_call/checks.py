# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 10."""

import re

from anthropic import BaseModel
from anthropic.types import Message, TextBlock, ThinkingBlock, ToolUseBlock, Usage

import agentlib
from agentlib import reply, sample, say
from agentlib.blocks import blocks_of, plain, text_in
from agentlib.checking import Mistake, Trial, check, predict, same
from agentlib.offline.errors import ScriptExhausted, broken_rule


def no_text(response):
    return say(f"(응답에 텍스트가 없습니다. 중단 사유: {response.stop_reason})", f"(The reply has no text. Its stop reason is {response.stop_reason}.)")


NONE_SENT = Mistake(
    "none_sent",
    ko=("시스템 프롬프트 자리에 `None`을 보냈습니다.", "API는 `None`을 '없음'으로 읽지 않습니다. 이 경우에는 인자 자체가 없어야 합니다."),
    en=("`None` was sent as the system prompt.", 'The API does not read `None` as "there is none". In that case the argument must not be there at all.'),
)
SYSTEM_AS_MESSAGE = Mistake(
    "system_as_message",
    ko=("시스템 프롬프트를 대화 안에 넣었습니다.", "이 API에서 시스템 프롬프트는 `messages`와 나란한 별도의 인자입니다."),
    en=("The system prompt was put inside the conversation.", "In this API it is an argument of its own, beside `messages`."),
)
SYSTEM_NOT_SENT = Mistake(
    "system_not_sent",
    ko=("요청의 시스템 프롬프트가 넘겨받은 것과 다릅니다.", "API는 지침도 기억하지 않습니다. 넘겨받은 시스템 프롬프트가 있다면 요청마다 그대로 보내세요."),
    en=("A request does not have the system prompt that was given.", "The API does not remember instructions either. If you were given some, send just those with every request."),
)
MALFORMED_MESSAGES = Mistake(
    "malformed_messages",
    ko=("`messages`가 질문으로 끝나는 메시지의 리스트가 아닙니다.", '메시지가 하나뿐이어도 리스트에 담습니다. 질문은 `"role"`이 `"user"`이고 `"content"`가 있는 딕셔너리입니다.'),
    en=("`messages` is not a list of messages that ends with the question.", 'Even one message goes in a list. The question is a dict with the `"role"` `"user"` and a `"content"`.'),
)
WRONG_REQUEST = Mistake(
    "wrong_request",
    ko=("요청에 담긴 값이 문제에서 정한 것과 다릅니다.", "모델은 `agentlib.MODEL`입니다. 나머지는 고정된 값이나 위 셀의 변수가 아니라 넘겨받은 인자에서 가져오세요."),
    en=("A value in the request is not the one that the task asks for.", "The model is `agentlib.MODEL`. Take the rest from your arguments, not from a fixed value or a cell above."),
)
NOT_ONE_REQUEST = Mistake(
    "not_one_request",
    ko=("넘겨받은 클라이언트로 보낸 요청이 한 번이 아닙니다.", "새로 만들거나 위 셀의 것을 쓰지 말고 받은 클라이언트를 쓰세요. `create`는 부를 때마다 요청을 보내고 돈이 듭니다."),
    en=("Not exactly one request went through the client that was passed in.", "Use that client, rather than a new one or one from a cell above. Each `create` is another request, and is paid for."),
)
NOT_THE_REPLY = Mistake(
    "not_the_reply",
    ko=("반환한 것이 SDK의 응답 객체가 아닙니다.", "호출한 쪽에는 `stop_reason`과 `usage`도 필요합니다. `create`가 준 것을 그대로 반환하세요."),
    en=("What came back is not the SDK's reply object.", "The caller needs its `stop_reason` and `usage` too. Return just what `create` gave you."),
)
FIRST_BLOCK_READ = Mistake(
    "first_block_read",
    ko=("텍스트가 아닌 블록에서 `text`를 읽습니다.", "`content[0]`은 thinking 블록일 때가 많고, 블록의 종류는 그 밖에도 더 있습니다. 읽기 전에 텍스트 블록인지 확인하세요."),
    en=("You read `text` from a block that is not text.", "`content[0]` is often thinking, and there are other kinds besides. Make sure that a block is text before you read it."),
)


def why_it_crashed(error):
    rule = broken_rule(error)
    if isinstance(error, ScriptExhausted):
        return NOT_ONE_REQUEST
    if rule == "wrong_type" and error.body["error"]["message"].startswith("system"):
        return NONE_SENT
    if rule and error.body["error"]["message"].startswith("messages"):
        return SYSTEM_AS_MESSAGE if rule == "system_first" else MALFORMED_MESSAGES
    if rule:
        return WRONG_REQUEST
    if isinstance(error, AttributeError) and error.name == "text" and type(error.obj).__name__.endswith("Block"):
        return FIRST_BLOCK_READ
    return None


def roles_and_texts(messages):
    """Each message as its role and its blocks, so that every way of writing a history compares equal."""
    return [
        [message["role"], *(block.get("text", f"({block['type']})") for block in blocks_of(message["content"]))]
        for message in plain(messages)
    ]


def one_request(trial, client, code, system):
    """Run `code`, which must send one request and give back its reply. Return that request."""
    before = len(agentlib.sent_requests(client))
    trial.run(f"response = {code}")
    requests = agentlib.sent_requests(client)[before:]
    if len(requests) != 1:
        trial.fail(NOT_ONE_REQUEST, say("보낸 요청 수", "requests sent"), "1", str(len(requests)))
    response = trial.value("response")
    if response is None:
        # `expect` tells a print from a missing return, but only of a call that it makes itself.
        trial.expect(code, Message, NOT_THE_REPLY)
    if not isinstance(response, Message):
        trial.fail(NOT_THE_REPLY, say("반환한 값의 자료형", "the type that it returned"), "Message", type(response).__name__)
    [request] = requests
    if request["model"] != agentlib.MODEL:
        trial.fail(WRONG_REQUEST, "model", agentlib.MODEL, request["model"])
    sent = text_in(request.get("system")) or None
    if sent != system:
        inside = system and any(system in text_in(message["content"]) for message in request["messages"])
        trial.fail(SYSTEM_AS_MESSAGE if inside else SYSTEM_NOT_SENT, "system", repr(system), repr(sent))
    return request


QUESTIONS = (("Hello", {}), (" Thanks ", {"system": "Be brief.", "max_tokens": 50}), ("Bye", {"max_tokens": 2000}), ("Bye", {"system": "Be kind."}), ("Two\nlines", {"system": " Be kind.\n", "max_tokens": 1}), ("0", {"system": None, "max_tokens": 4096}))


@check(ko="요청에 필요한 것이 모두, 필요한 것만 담겨 있습니다.", en="The request holds all that it should, and no more.")
def first_request(ask_once, cases=QUESTIONS):
    client = agentlib.client(lambda request: reply("OK", thinking=True))
    for question, options in cases:
        trial = Trial(why_it_crashed, ask_once=ask_once, client=client)
        keywords = "".join(f", {name}={value!r}" for name, value in options.items())
        request = one_request(trial, client, f"ask_once(client, {question!r}{keywords})", options.get("system"))
        for subject, expected, actual in [
            ("messages", [["user", question]], roles_and_texts(request["messages"])),
            ("max_tokens", options.get("max_tokens", 1024), request["max_tokens"]),
        ]:
            if expected != actual:
                trial.fail(WRONG_REQUEST, subject, str(expected), str(actual))


ASSUMED_LIST_GROWS = Mistake(
    "assumed_list_grows",
    ko=("SDK가 응답을 리스트에 넣어 준다고 보았습니다.", "`create`는 리스트를 읽고 응답을 반환할 뿐입니다. 이 코드에 `append`가 있나요?"),
    en=("You expected the SDK to add the reply to the list.", "`create` only reads the list, and returns a reply. Is there an `append` in this code?"),
)
ASSUMED_CLIENT_REMEMBERS = Mistake(
    "assumed_client_remembers",
    ko=("클라이언트가 앞선 요청을 기억한다고 보았습니다.", "클라이언트는 배달만 합니다. 바로 그 요청의 `messages`에는 무엇이 들어 있나요?"),
    en=("You expected the client to remember an earlier request.", "A client only delivers. What is in the `messages` of that very request?"),
)
ASSUMED_HISTORY_BELONGS_TO_CLIENT = Mistake(
    "assumed_history_belongs_to_client",
    ko=("다른 클라이언트로는 대화를 이을 수 없다고 보았습니다.", "모델은 요청에 담긴 것을 모두 읽습니다. 전에 누가 보냈는지, 정말 오간 말인지는 상관없습니다."),
    en=("You expected that another client could not carry the conversation on.", "The model reads all that is in the request, whoever sent it before, and whether or not it was ever said."),
)
UNLIKELY_GUESS = Mistake(
    "unlikely_guess",
    ko=("이 코드에서 나올 수 없는 값입니다.", "`length`는 리스트에 든 메시지의 수입니다. 주문 번호는 따옴표로 감싸고, `None`은 따옴표 없이 쓰세요."),
    en=("This code cannot give that value.", "`length` counts the messages in the list. Write an order number in quotes, and `None` without them."),
)


@check(ko="맞습니다. 모델은 그 요청에 담긴 것만 압니다.", en="Yes. The model knows what is in that request, and nothing else.")
def who_knows(length, a_says, b_says):
    def number_named(client, messages):
        response = client.messages.create(model=agentlib.MODEL, max_tokens=1024, messages=messages)
        found = re.search(r"A-\d+", text_in(plain(response.content)))
        return found and found[0]

    one, two = agentlib.client(live=False), agentlib.client(live=False)
    minji, jun = [{"role": "user", "content": "A-1001"}], [{"role": "user", "content": "A-1002"}]
    noted, which = {"role": "assistant", "content": "OK"}, {"role": "user", "content": sample.which_order}
    number_named(one, minji)
    number_named(two, jun)
    remembered = [(number, ASSUMED_CLIENT_REMEMBERS) for number in ("A-1001", "A-1002")]
    predict("length", length, len(minji), UNLIKELY_GUESS, [(2, ASSUMED_LIST_GROWS)])
    predict("a_says", a_says, number_named(two, [*minji, noted, which]), UNLIKELY_GUESS, [*remembered, (None, ASSUMED_HISTORY_BELONGS_TO_CLIENT)])
    predict("b_says", b_says, number_named(two, [which]), UNLIKELY_GUESS, remembered)


NO_BLOCKS_AT_ALL = Mistake(
    "no_blocks_at_all",
    ko=("있지도 않은 자리의 블록을 꺼냅니다.", "블록은 몇 개든 될 수 있고, 하나도 없을 수도 있습니다. `for`는 빈 리스트에서도 문제가 없습니다."),
    en=("You reach for a block at a position where there is none.", "There can be any number of blocks, even none. A `for` is safe on an empty list."),
)
BLOCK_READ_AS_DICT = Mistake(
    "block_read_as_dict",
    ko=("SDK의 객체를 딕셔너리처럼 읽습니다.", "보내는 메시지는 딕셔너리지만, 돌아오는 응답과 그 안의 것들은 객체입니다. 속성은 어떻게 읽나요?"),
    en=("You read one of the SDK's objects as if it were a dict.", "The messages that you send are dicts, but a reply and its parts are objects. How do you read an attribute?"),
)
TEXT_LEFT_OUT = Mistake(
    "text_left_out",
    ko=("텍스트의 일부가 빠졌습니다.", "답 하나가 텍스트 블록 여러 개로 나뉘어 오기도 합니다. 하나를 찾은 뒤에도 끝까지 보나요?"),
    en=("Part of the text is missing.", "One answer can arrive in several text blocks. Do you keep going after you find one?"),
)
TEXT_ALTERED = Mistake(
    "text_altered",
    ko=("블록의 텍스트를 그대로 이은 문자열이 아닙니다.", "블록은 낱말 중간에서도 나뉩니다. 아무것도 더하거나 빼지 말고 문자열 하나로 이으세요."),
    en=("That is not the blocks' text, joined as it is.", "A block can end in the middle of a word. Make one string, with nothing added and nothing trimmed."),
)
REPLY_CHANGED = Mistake(
    "reply_changed",
    ko=("텍스트를 꺼내면서 응답을 바꿨습니다.", "그 응답은 대화 기록에도 온전히 들어가야 합니다. 블록을 지우지 말고 읽기만 하세요."),
    en=("Getting the text out changed the reply.", "That reply still has to go into the history whole. Read its blocks without removing any."),
)
OTHER_BLOCKS = {
    "thinking": {"type": "thinking", "thinking": "Hmm.", "signature": "x"},
    "redacted_thinking": {"type": "redacted_thinking", "data": "x"},
    "tool_use": {"type": "tool_use", "id": "toolu_1", "name": "calculate", "input": {}},
    "server_tool_use": {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}},
}
TEXTS = [
    (["thinking", "Hello."], "Hello."),
    (["It is 5,", "000 won."], "It is 5,000 won."),
    ([], ""),
    (["Wait.", "tool_use"], "Wait."),
    (["thinking"], ""),
    (["redacted_thinking", " 5", "0", "tool_use", "0", " won\n"], " 500 won\n"),
    (["No", " ", "", "server_tool_use", "thinking", "fee", "\n"], "No fee\n"),
]


def is_subscript_error(error: Exception) -> bool:
    """Compare with the error that this Python gives, whose wording differs between versions."""
    for kind in (Message, TextBlock, ThinkingBlock, ToolUseBlock, Usage):
        try:
            kind.construct()["type"]
        except TypeError as provoked:
            if str(provoked) == str(error):
                return True
    return False


def misread(error):
    if is_subscript_error(error) or (isinstance(error, AttributeError) and error.name == "get" and isinstance(error.obj, BaseModel)):
        return BLOCK_READ_AS_DICT
    return why_it_crashed(error)


@check(ko="응답이 어떤 모양이든 텍스트를 모두 꺼냅니다.", en="It gets all the text out, whatever shape the reply has.")
def answer_text(answer_text, cases=TEXTS):
    for parts, text in cases:

        def diagnose(got, text=text):
            if got is None:
                return None
            return TEXT_LEFT_OUT if isinstance(got, str) and got in text and got != text.strip() else TEXT_ALTERED

        blocks = [OTHER_BLOCKS.get(part, {"type": "text", "text": part}) for part in parts]
        trial = Trial(lambda error: NO_BLOCKS_AT_ALL if isinstance(error, IndexError) else misread(error), answer_text=answer_text, response=Message.construct(role="assistant", content=blocks))
        outline = ", ".join(part if part in OTHER_BLOCKS else f"text {part!r}" for part in parts)
        trial.note(f"response의 블록: [{outline}]", f"response has the blocks [{outline}]")
        before = plain(trial.names["response"].content)
        trial.expect("answer_text(response)", text, diagnose, remember=True)
        trial.expect("len(response.content)", len(parts), REPLY_CHANGED)
        if (after := plain(trial.names["response"].content)) != before:
            trial.fail(REPLY_CHANGED, "response.content", str(before), str(after))


HISTORY_NOT_SENT = Mistake(
    "history_not_sent",
    ko=("요청에 담긴 대화가 지금까지의 대화와 다릅니다.", "모델은 요청에 담긴 것만 봅니다. 첫 메시지부터 새 질문까지, 빠뜨리거나 바꾸지 않고 한 번씩 보내나요?"),
    en=("The request does not carry the conversation so far.", "The model sees only what is sent. Do you send everything from the first message to the new question, unchanged and once each?"),
)
TURN_NOT_RECORDED = Mistake(
    "turn_not_recorded",
    ko=("`history`가 지금까지 오간 대화와 다릅니다.", "앞선 메시지는 모두 그대로 두고, 고객의 질문과 모델의 응답을 그 순서로 하나씩 추가합니다."),
    en=("`history` is not the conversation so far.", "All the earlier messages stay, and a turn adds two: the customer's question, and then the model's reply."),
)
WHOLE_REPLY_RECORDED = Mistake(
    "whole_reply_recorded",
    ko=("`history`에 메시지 딕셔너리가 아닌 것이 들어 있습니다.", '메시지에는 `"role"`과 `"content"`만 있습니다. 응답을 그런 딕셔너리로 바꿔 주는 메서드를 괄호까지 붙여 불렀나요?'),
    en=("`history` holds something that is not a message dict.", 'A message has only a `"role"` and a `"content"`. Did you call the method that turns a reply into one, brackets and all?'),
)
ONLY_TEXT_KEPT = Mistake(
    "only_text_kept",
    ko=("응답의 블록 일부가 기록에서 빠졌습니다.", "텍스트만 꺼내는 것은 고객에게 보여 줄 때뿐입니다. 기록에는 thinking 블록까지 모두 남기세요."),
    en=("Some of the reply's blocks are missing from the history.", "The text alone is for the customer. The history keeps every block, thinking included."),
)
# Long enough to notice a history that is cut to its last ten messages.
TURNS = [("My order is A-1001.", ["Noted."]), ("What was it?", ["It is ", "A-1001."]), (" OK ", ["OK."]), (" OK ", ["OK."]), ("Thanks", ["Sure."]), ("Bye", ["Bye."]), ("Hello?", [])]


@check(ko="창구가 대화를 기억합니다.", en="The desk remembers the conversation.")
def two_turns(Chat, system="Be brief.", turns=TURNS):
    replies = [reply(*parts, thinking=True) for _, parts in turns]
    client = agentlib.client(replies * 2)

    def crashed(error: Exception) -> Mistake | None:
        # A thinking block is refused after any change before it: the request shows which.
        if broken_rule(error) == "thinking_changed":
            sent = text_in(agentlib.sent_requests(client)[-1].get("system"))
            return HISTORY_NOT_SENT if sent == system else SYSTEM_NOT_SENT
        return misread(error)

    trial = Trial(crashed, Chat=Chat, client=client)
    for name, count in (("minji", len(turns)), ("jun", 2)):
        trial.run(f"{name} = Chat(client, {system!r})")
        history = []
        for text, parts in turns[:count]:
            history.append(["user", text])
            sent = roles_and_texts(one_request(trial, client, f"{name}.send({text!r})", system)["messages"])
            if sent != history:
                trial.fail(HISTORY_NOT_SENT, "messages", str(history), str(sent))
            history.append(["assistant", "(thinking)", *parts])
            kept = trial.value(f"{name}.history")
            if not all(isinstance(message, dict) and set(message) == {"role", "content"} for message in kept):
                trial.fail(WHOLE_REPLY_RECORDED, f"{name}.history", "[dict, dict]", f"[{', '.join(type(message).__name__ for message in kept)}]")
            kept = roles_and_texts(kept)
            if kept != history:
                only_blocks_differ = kept[:-1] == history[:-1] and kept[-1][0] == "assistant" and set(kept[-1][1:]) <= {*history[-1], "".join(parts)}
                trial.fail(ONLY_TEXT_KEPT if only_blocks_differ else TURN_NOT_RECORDED, f"{name}.history", str(history), str(kept))


NOT_PER_MILLION = Mistake(
    "not_per_million",
    ko=("금액의 자릿수가 틀렸습니다.", "가격표의 숫자는 토큰 몇 개당 가격인가요?"),
    en=("The amount is out by a power of ten.", "How many tokens does a number in the price list buy?"),
)
COST_ROUNDED = Mistake(
    "cost_rounded",
    ko=("금액을 반올림했습니다.", "요청 하나는 1센트에도 한참 못 미칩니다. 반올림은 화면에 보여 줄 때만 하세요."),
    en=("The amount was rounded.", "One request costs far less than a cent. Round only when you show a number."),
)
TWO_PRICES = Mistake(
    "two_prices",
    ko=("응답 하나의 비용이 맞지 않습니다.", "입력과 출력은 토큰 수도 가격도 따로입니다. 각각에 맞는 가격을 넘겨받은 가격표에서 찾아 곱하고, 소수점 아래까지 그대로 더하세요."),
    en=("The cost of one reply is not right.", "Input and output each have their own count and their own price. Multiply each by its price from the given list, and add them up with no fraction dropped."),
)
NOT_EVERY_REPLY = Mistake(
    "not_every_reply",
    ko=("합계가 응답 하나하나의 비용을 더한 값이 아닙니다.", "0에서 시작해 모든 응답을 더하나요? 응답마다 모델이 다를 수도 있습니다."),
    en=("The total is not the sum of what each reply cost.", "Do you start from 0 and add every reply? Each may have come from a different model."),
)
OTHER_PRICES_USED = Mistake(
    "other_prices_used",
    ko=("가격을 엉뚱한 곳에서 찾습니다.", '`agentlib`의 값이 아니라 넘겨받은 `prices`와 각 응답의 `model`을 쓰세요. 그 안의 키는 `"input"`과 `"output"`입니다.'),
    en=("The price is looked up in the wrong place.", "Use the `prices` passed in and each reply's `model`, not the values in `agentlib`. The keys inside are `\"input\"` and `\"output\"`."),
)
PRICED_MODEL_REFUSED = Mistake(
    "priced_model_refused",
    ko=("모든 모델이 가격표에 있는데 `ValueError`가 났습니다.", "응답의 `model`이 넘겨받은 `prices`에 없을 때만 예외를 내세요."),
    en=("Every model is in the price list, yet a `ValueError` was raised.", "Raise it only when a reply's `model` is not in the `prices` passed in."),
)
UNKNOWN_PRICE_UNREPORTED = Mistake(
    "unknown_price_unreported",
    ko=("가격표에 없는 모델을 제대로 알리지 않습니다.", "가격을 모르면 합계도 알 수 없습니다. 메시지에 그 모델의 이름을 넣은 `ValueError`가 필요합니다."),
    en=("A model that is not in the price list is not properly reported.", "Without its price there is no true total. It needs a `ValueError` that says which model it was."),
)
INPUTS_CHANGED = Mistake(
    "inputs_changed",
    ko=("비용을 계산하면서 넘겨받은 값을 바꿨습니다.", "같은 계산을 다시 해도 같은 답이 나와야 합니다. 읽기만 하세요."),
    en=("Working out the cost changed what was passed in.", "Asking again must give the same answer. Only read them."),
)
PRICES = {"small": {"input": 2.0, "output": 10.0}, "large": {"input": 5.0, "output": 20.0}, "tiny": {"input": 0.125, "output": 0.75}, "free": {"input": 0, "output": 0}}
COSTS = [
    ([("small", 123_456, 10_000)], 0.346912),
    ([("small", 1000, 100), ("large", 2000, 50)], 0.014),
    ([], 0),
    ([("tiny", 1001, 3)], 0.000127375),
    ([("large", 0, 1000)], 0.02),
    ([("free", 500, 50)], 0),
    ([("small", 1000, 100), ("large", 1000, 0), ("small", 3000, 0), ("large", 0, 0)], 0.014),
    ([("small", 1000, 100), ("free", 10, 0), ("small", 1000, 100)], 0.006),
]


def cost_crash(error):
    if isinstance(error, KeyError):
        return OTHER_PRICES_USED
    if isinstance(error, ValueError):
        return PRICED_MODEL_REFUSED
    return NOT_EVERY_REPLY if isinstance(error, IndexError) else misread(error)


def cost_trial(total_cost, prices, usages):
    responses = [Message.construct(model=model, content=[], usage={"input_tokens": sent, "output_tokens": written}) for model, sent, written in usages]
    trial = Trial(cost_crash, total_cost=total_cost, responses=responses)
    trial.run(f"prices = {prices}")
    trial.note(f"responses의 (모델, 입력 토큰, 출력 토큰): {usages}", f"responses, as (model, tokens in, tokens out): {usages}")
    return trial


@check(ko="비용이 맞습니다.", en="The cost adds up.")
def total_cost(total_cost, prices=PRICES, cases=COSTS, unpriced="mystery"):
    for usages, cost in cases:

        def diagnose(got, usages=usages, cost=cost):
            if not isinstance(got, int | float):
                return None
            if any(same(cost * 10.0**power, got) for power in range(-6, 7)):
                return NOT_PER_MILLION
            if got and any(same(round(cost, places), got) for places in range(2, 10)):
                return COST_ROUNDED
            return TWO_PRICES if len(usages) == 1 else NOT_EVERY_REPLY

        trial = cost_trial(total_cost, prices, usages)
        before = plain(trial.names["responses"])
        trial.expect("total_cost(responses, prices)", cost, diagnose, remember=True)
        trial.expect("prices", prices, INPUTS_CHANGED)
        if plain(trial.names["responses"]) != before:
            trial.fail(INPUTS_CHANGED, "responses", str(before), str(plain(trial.names["responses"])))
    priced = cases[0][0]
    for price_list, unknown, usages in [
        (prices, unpriced, [*priced, (unpriced, 10, 10)]),
        (prices, unpriced, [(unpriced, 0, 0), *priced]),
        (prices, f"{priced[0][0]}-2", [(f"{priced[0][0]}-2", 10, 10)]),
        ({}, agentlib.MODEL, [(agentlib.MODEL, 10, 10)]),
    ]:
        trial = cost_trial(total_cost, price_list, usages)
        error = trial.expect_error("total_cost(responses, prices)", ValueError, UNKNOWN_PRICE_UNREPORTED)
        if unknown not in str(error):
            trial.fail(UNKNOWN_PRICE_UNREPORTED, say("오류 메시지", "the error's message"), f"… {unknown} …", repr(str(error)))
