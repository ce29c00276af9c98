# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 21."""

import inspect
import json
import traceback
from typing import Any
from unittest.mock import patch

import anthropic
from story import Meter, clock, day, draw_ladder, lines, look_up, package_lines, prompt, run  # noqa: F401

import agentlib
from agentlib import call, failure, reply, sample, say, shop
from agentlib.blocks import text_in
from agentlib.checking import NO_RETURN, Mistake, Trial, check, judge, same
from agentlib.offline.errors import ScriptExhausted, broken_rule
from agentlib.offline.script import Call, Reply


def feedback(kind, ko, en):
    """A judge's mistake of one `kind`, with a nudge that belongs to one case and one choice."""
    return Mistake(kind.name, ko=(kind.ko[0], ko), en=(kind.en[0], en))


TOO_HIGH = Mistake("too_high", ko=("필요한 것보다 높이 올라갔습니다.", ""), en=("That is higher up the ladder than the case needs.", ""))
TOO_LOW = Mistake("too_low", ko=("그 단으로는 이 일을 해내지 못합니다.", ""), en=("That rung cannot do this job.", ""))
WRONG_CURE = Mistake("wrong_cure", ko=("그것은 다른 문제를 고치는 방법입니다.", ""), en=("That is the cure for a different problem.", ""))
RUNGS = ["one_call", "workflow", "loop", "subagents", "memory"]
LADDER = {
    "a": {
        "one_call": feedback(TOO_LOW, "무엇을 조회할지는 영수증을 읽은 뒤에야 압니다. 조회는 누가, 언제 하나요?", "What to look up is known only once the receipt is read. Who does the lookup, and when?"),
        "loop": feedback(TOO_HIGH, "순서가 늘 같다면 모델이 고를 것이 남아 있나요?", "If the order never changes, what is left for the model to choose?"),
        "subagents": feedback(TOO_HIGH, "단계가 셋이라고 에이전트가 셋 필요한 것은 아닙니다. 영수증 한 장이 컨텍스트를 채우나요?", "Three steps do not need three agents. Does one receipt fill a context?"),
        "memory": feedback(WRONG_CURE, "오늘의 영수증을 처리하는 데 어제의 실행이 필요한가요?", "Does today's receipt need anything from yesterday's run?"),
    },
    "b": {
        "one_call": feedback(TOO_LOW, "그 호출 하나에 지난주의 말을 누가 넣어 주나요?", "Who would put last week's words into that one call?"),
        "workflow": feedback(WRONG_CURE, "단계를 고정해도 실행이 끝나면 들은 말은 사라집니다.", "Fix the steps, and what was said still vanishes when the run ends."),
        "loop": feedback(WRONG_CURE, "루프는 이미 있습니다. 그 대화 기록은 얼마나 오래 남나요?", "There is a loop already. How long does its history last?"),
        "subagents": feedback(WRONG_CURE, "서브에이전트는 빈 대화에서 시작하니 아는 것이 더 적습니다.", "A subagent starts from an empty conversation, so it knows even less."),
    },
    "c": {
        "workflow": feedback(TOO_HIGH, "양이 많은 것과 단계가 많은 것은 다릅니다. 후기 하나에는 몇 단계가 드나요?", "Many items are not many steps. How many steps does one review take?"),
        "loop": feedback(TOO_HIGH, "후기를 도는 `for`는 에이전트 루프가 아닙니다. 모델이 쓸 도구가 있나요?", "A `for` over the reviews is no agent loop. Is there a tool for the model to use?"),
        "subagents": feedback(TOO_HIGH, "후기마다 요청을 따로 보내면 쌓이는 컨텍스트가 없습니다.", "Send each review in its own request, and no context builds up."),
        "memory": feedback(WRONG_CURE, "후기 하나의 분류가 앞의 후기에 달려 있나요?", "Does one review's label depend on an earlier review?"),
    },
    "d": {
        "one_call": feedback(TOO_LOW, "지금도 대화가 넘치는데 그 양이 요청 하나에 들어갈까요?", "It overflows a conversation already. Would it fit in one request?"),
        "workflow": feedback(TOO_LOW, "계약마다 무엇을 더 읽을지는 읽어 봐야 압니다. 그 단계를 미리 적을 수 있나요?", "What to read next turns up only in the reading. Could you list those steps in advance?"),
        "loop": feedback(TOO_LOW, "지금 실패하는 것이 바로 루프 하나입니다. 다 읽은 계약이 계속 컨텍스트에 있어야 하나요?", "One loop is what is failing now. Must a finished contract stay in the context?"),
        "memory": feedback(WRONG_CURE, "자리가 모자란 것은 다음 실행이 아니라 이번 실행입니다.", "It is this run that lacks room, not the next."),
    },
    "e": {
        "one_call": feedback(TOO_LOW, "묻기 전에는 프롬프트에 무엇을 넣어야 할지 모릅니다.", "Until you start looking, you do not know what to put in the prompt."),
        "workflow": feedback(TOO_LOW, "고정된 단계는 이미 해 보았습니다. 다음 조회를 정하는 것은 무엇인가요?", "Fixed steps have been tried. What decides the next lookup?"),
        "subagents": feedback(TOO_HIGH, "짧은 결과 몇 개는 대화 하나에 넉넉히 들어갑니다.", "A few short results fit easily in one conversation."),
        "memory": feedback(WRONG_CURE, "필요한 사실은 지난 대화가 아니라 다른 시스템에 있습니다.", "The facts are in other systems, not in an earlier conversation."),
    },
    "f": {
        "one_call": feedback(TOO_LOW, "그것이 지금 실패하는 방법입니다. 초안과 수정 사이에 무엇이 들어가야 하나요?", "That is what is failing now. What has to happen between a draft and its correction?"),
        "loop": feedback(TOO_HIGH, "`if`가 있어도 길을 정하는 것은 코드입니다. 모델이 검사를 건너뛰어도 되나요?", "Even with an `if`, it is code that picks the path. May the model skip the test?"),
        "subagents": feedback(TOO_HIGH, "금액이 들어 있는지 보는 데 에이전트가 하나 더 필요한가요?", "Does it take another agent to see whether a text holds a number?"),
        "memory": feedback(WRONG_CURE, "금액은 이미 프롬프트에 있습니다. 잊은 것이 아니라 빠뜨린 것입니다.", "The amount is in the prompt already. It was left out, not forgotten."),
    },
}


@check(ko="어느 경우에도 필요한 만큼만 올라갔습니다.", en="In each case you climbed just as far as needed.")
def ladder(rung_for):
    for case, wrong in LADDER.items():
        judge(f"rung_for[{case!r}]", rung_for.get(case), RUNGS, wrong)


WRONG_FIRST_STEP = Mistake(
    "wrong_first_step",
    ko=("첫 요청이 주문 번호를 뽑는 요청이 아닙니다.", '넘겨받은 클라이언트로, "extract" 프롬프트와 고객의 질문만 보내세요. 도구는 주지 않습니다.'),
    en=("The first request is not the one that extracts the order number.", 'Send just the "extract" prompt and the question, through the client passed in. It gets no tools.'),
)
WRONG_LOOKUP = Mistake(
    "wrong_lookup",
    ko=("모델이 뽑은 주문 번호로 조회하지 않았습니다.", "넘겨받은 `get_order`에 첫 응답의 주문 번호를 주세요."),
    en=("The order that the model named was not looked up.", "Give the order number from the first reply to the `get_order` that was passed in."),
)
NOT_STRIPPED = Mistake(
    "not_stripped",
    ko=("주문 번호에 공백이나 줄바꿈이 붙어 있습니다.", "`strip`은 원래 문자열을 바꾸지 않고 새 문자열을 반환합니다. 조회할 때도 JSON에 넣을 때도 그 값을 쓰나요?"),
    en=("The order number still has a space or a newline on it.", "`strip` returns a new string, and leaves the old one as it was. Do both the lookup and the JSON get the new one?"),
)
WRONG_SECOND_STEP = Mistake(
    "wrong_second_step",
    ko=("주문을 찾은 뒤에 보낼 요청이 없거나 문제와 다릅니다.", '주문을 찾았으면 "wording" 프롬프트와 메시지 하나를 도구 없이 보냅니다.'),
    en=("What is sent after the lookup is missing, or is not as in the task.", 'Whenever the order is found, send the "wording" prompt with one message, and no tools.'),
)
WRONG_FACTS = Mistake(
    "wrong_facts",
    ko=("둘째 요청의 JSON이 문제와 다릅니다.", "세 키의 이름과 값을 기대한 값과 하나씩 비교해 보세요. 금액과 수수료는 숫자입니다."),
    en=("The JSON in the second request is not as in the task.", "Compare its three keys and their values with those expected. The amount and the fee are numbers."),
)
FEE_NOT_ROUNDED_DOWN = Mistake(
    "fee_not_rounded_down",
    ko=("수수료의 원 미만을 버리지 않았습니다.", "`/`는 소수를 남기고 `round`는 올릴 때도 있습니다. 나머지를 버리는 나눗셈은 무엇인가요?"),
    en=("The fee is not rounded down.", "`/` keeps the fraction, and `round` may go up. Which division drops the remainder?"),
)
FACTS_NOT_JSON = Mistake(
    "facts_not_json",
    ko=("둘째 요청의 메시지가 JSON 문자열이 아닙니다.", "메시지에는 세 값을 담은 JSON만 넣습니다. 딕셔너리 자체나 `str`로 바꾼 것은 JSON이 아닙니다. `json`의 어느 함수가 필요할까요?"),
    en=("The second request's message is not a JSON string.", "The message is the three facts as JSON, and nothing else. Neither a dict nor its `str` is JSON. Which function in `json` makes it?"),
)
NO_GATE = Mistake(
    "no_gate",
    ko=("쓸 수 있는 주문 번호를 얻지 못했는데도 요청을 또 보냅니다.", "첫 응답이 끝까지 오지 않았거나 없는 주문이면 그 자리에서 끝내야 합니다."),
    en=("It sends another request though it has no usable order number.", "If the first reply is unfinished, or is no known order, the workflow ends there."),
)
UNFINISHED_NOT_NOTICED = Mistake(
    "unfinished_not_noticed",
    ko=("끝나지 않은 응답에서 나온 `None`을 문자열처럼 씁니다.", "`ask`는 응답이 끝까지 오지 않으면 `None`을 반환합니다. 그 값을 쓰기 전에 확인하세요."),
    en=("The `None` from an unfinished reply is used as if it were a string.", "`ask` gives `None` when a reply is unfinished. Test for that before you use the value."),
)
LOOKUP_ERROR_ESCAPED = Mistake(
    "lookup_error_escaped",
    ko=("없는 주문을 조회할 때 난 `LookupError`가 밖으로 나옵니다.", "`get_order`는 `None`을 반환하지 않고 예외를 냅니다. 바로 그 종류의 예외를 잡고 있나요?"),
    en=("The `LookupError` for an unknown order gets out.", "`get_order` raises, rather than returning `None`. Do you catch that very kind of exception?"),
)
NOT_NONE = Mistake(
    "not_none",
    ko=("답하지 못했는데 `None`이 아닌 값을 반환합니다.", "호출한 쪽은 `None`을 보고 답이 없다는 것을 압니다. 다른 값은 빈 문자열이라도 답으로 여깁니다."),
    en=("It has no answer, yet returns something other than `None`.", "`None` is how the caller knows. Anything else, even an empty string, is taken for an answer."),
)
ANSWER_NOT_RETURNED = Mistake(
    "answer_not_returned",
    ko=("모델이 끝까지 쓴 답을 그대로 반환하지 않습니다.", "마지막 응답이 끝까지 왔다면 그 텍스트를 고치지 말고 문자열로 반환하세요."),
    en=("The model's finished answer is not what is returned.", "When the last reply is finished, return its text, as a string and unchanged."),
)
FINISHED_BUT_NONE = Mistake(
    "finished_but_none",
    ko=("모델이 답을 끝까지 썼는데 `None`을 반환합니다.", "`return`이 빠졌나요, 아니면 끝난 답을 끝나지 않은 답으로 보는 조건이 있나요?"),
    en=("The model finished its answer, yet `None` is returned.", "Is a `return` missing, or does a condition take a finished reply for an unfinished one?"),
)
CUT_OFF_SHOWN = Mistake(
    "cut_off_shown",
    ko=("끝나지 않은 답을 끝난 답처럼 반환합니다.", "텍스트가 있다고 다 쓴 것은 아닙니다. 왜 멈췄는지를 확인하세요."),
    en=("An unfinished answer is returned as if it were finished.", "Having text does not make a reply complete. Look at why it stopped."),
)
ERROR_SWALLOWED = Mistake(
    "error_swallowed",
    ko=("밖으로 나와야 할 예외를 삼킵니다.", "모든 예외를 `None`으로 바꾸면 고장이 '답할 수 없음'처럼 보입니다. 문제에 나온 예외만 잡으세요."),
    en=("An exception that should get out is swallowed.", "Turn every exception into `None`, and a breakdown looks like 'no answer'. Catch only the one that the task names."),
)


def outline(trial, script):
    for number, step in enumerate(script[:3], 1):
        parts = ", ".join(f"{part.name}(…)" if isinstance(part, Call) else repr(part) for part in step.parts)
        trial.note(f"응답 {number} ({step.stop}): {parts}", f"reply {number} ({step.stop}): {parts}")


def sent(request):
    return text_in(request.get("system")), [text_in(message["content"]) for message in request["messages"]], request.get("tools") or []


def parsed(text):
    try:
        return json.loads(text)
    except ValueError:
        return text


def text_of(step: Reply) -> str:
    return "".join(part for part in step.parts if isinstance(part, str))


def expect_answer(trial: Trial, expected: str | None, last: Reply) -> None:
    def why(got: Any) -> Mistake:
        if expected is not None:
            return FINISHED_BUT_NONE if got is None else ANSWER_NOT_RETURNED
        return CUT_OFF_SHOWN if got and last.stop != "end_turn" and same(text_of(last), got) else NOT_NONE

    trial.expect("answer", expected, why)


def swallowed(error: Exception | None) -> Mistake | None:
    return ERROR_SWALLOWED if error is None else None


def wrong_facts(facts: dict[str, Any], got: Any) -> Mistake:
    if isinstance(got, str):
        return FACTS_NOT_JSON
    if isinstance(got, dict):
        fee, order_id = got.get("fee"), got.get("order_id")
        if same(facts, {**got, "fee": facts["fee"]}) and type(fee) in (int, float) and facts["amount"] % 10 and 0 < fee - facts["fee"] <= 1:
            return FEE_NOT_ROUNDED_DOWN
        if isinstance(order_id, str) and order_id != order_id.strip() == facts["order_id"]:
            return NOT_STRIPPED
    return WRONG_FACTS


# The model's replies, the facts that the second request must carry, and what is returned.
FLOWS = [
    ([reply(" A-1002\n", thinking=True), reply("It is 8,200 won.\n")], {"order_id": "A-1002", "amount": 82000, "fee": 8200}, "It is 8,200 won.\n"),
    ([reply("A-", "2000"), reply("1,234", " won.")], {"order_id": "A-2000", "amount": 12349, "fee": 1234}, "1,234 won."),
    ([reply("C-2001"), reply("No fee.")], {"order_id": "C-2001", "amount": 0, "fee": 0}, "No fee."),
    ([reply("NONE")], None, None),
    ([reply("Z-9999")], None, None),
    ([reply()], None, None),
    ([reply("A-1002", stop="max_tokens")], None, None),
    ([reply("A-1002", stop="refusal")], None, None),
    ([reply("A-1002"), reply("It is 8,2", stop="max_tokens")], {"order_id": "A-1002", "amount": 82000, "fee": 8200}, None),
    ([reply("\tb 15 "), reply("")], {"order_id": "b 15", "amount": 15, "fee": 1}, ""),
    ([reply("A-1002"), reply("No.", stop="refusal")], {"order_id": "A-1002", "amount": 82000, "fee": 8200}, None),
]


@check(ko="워크플로가 정해진 순서를 따르고, 더 갈 수 없으면 멈춥니다.", en="Your workflow follows its path, and stops when it cannot.")
def workflow(fee_workflow, question="What is the fee for A-1002? ", flows=FLOWS):
    for script, facts, answer in flows:
        follow(fee_workflow, question, script, facts, answer)

    code = f"fee_workflow(client, {question!r}, get_order)"
    for kind in (ConnectionError, ValueError, TypeError, AttributeError):

        def broken(order_id, kind=kind):
            raise kind("database")

        trial = Trial(fee_workflow=fee_workflow, client=agentlib.client(["A-1002"]), get_order=broken)
        trial.note(f"get_order가 {kind.__name__}를 냅니다", f"get_order raises {kind.__name__}")
        trial.expect_error(code, kind, swallowed)
    for script in ([failure(401)], ["A-1002", failure(401)]):
        trial = Trial(fee_workflow=fee_workflow, client=agentlib.client(script), get_order=shop.Orders().get)
        trial.note(f"요청 {len(script)}에 401 오류가 옵니다", f"request {len(script)} gets a 401")
        trial.expect_error(code, anthropic.AuthenticationError, swallowed)


def follow(fee_workflow: Any, question: str, script: list[Reply], facts: dict[str, Any] | None, answer: str | None) -> None:
    client, looked_up, unknown = agentlib.client(script), [], LookupError("no such order")

    def get_order(order_id: str) -> dict[str, Any]:
        looked_up.append(order_id)
        if facts and order_id == facts["order_id"]:
            return {"id": order_id, "amount": facts["amount"], "status": "delivered"}
        if order_id == "A-1002":
            return shop.Orders().get(order_id)
        raise unknown

    def wrong_lookup() -> Mistake:
        return NOT_STRIPPED if text_of(script[0]) != facts["order_id"] and text_of(script[0]) in looked_up else WRONG_LOOKUP

    def why(error: Exception) -> Mistake | None:
        if error is unknown:
            return wrong_lookup() if facts else LOOKUP_ERROR_ESCAPED
        if isinstance(error, ScriptExhausted) and not facts:
            return NO_GATE
        if isinstance(error, AttributeError) and error.name and error.obj is None and script[-1].stop != "end_turn":
            return UNFINISHED_NOT_NOTICED
        if broken_rule(error) == "wrong_type" and looked_up and error.body["error"]["message"].startswith("messages.0.content"):
            return FACTS_NOT_JSON
        return None

    trial = Trial(why, fee_workflow=fee_workflow, client=client, get_order=get_order)
    outline(trial, script)
    if facts:
        trial.note(f"이 주문의 금액은 {facts['amount']}", f"this order's amount is {facts['amount']}")
    trial.run(f"answer = fee_workflow(client, {question!r}, get_order)")
    requests = [sent(request) for request in agentlib.sent_requests(client)]
    first = (prompt("extract"), [question], [])
    if requests[:1] != [first]:
        trial.fail(WRONG_FIRST_STEP, say("요청 1 (system, 메시지, 도구)", "request 1 (system, messages, tools)"), str(first), str(next(iter(requests), None))[:400])
    if facts and set(looked_up) != {facts["order_id"]}:
        trial.fail(wrong_lookup(), say("get_order가 받은 값", "get_order was given"), str([facts["order_id"]]), str(looked_up))
    if len(requests) != len(script):
        trial.fail(WRONG_SECOND_STEP if facts else NO_GATE, say("보낸 요청 수", "requests sent"), str(len(script)), str(len(requests)))
    if facts:
        system, texts, tools = requests[1]
        if (system, len(texts), tools) != (prompt("wording"), 1, []):
            trial.fail(WRONG_SECOND_STEP, say("요청 2 (system, 메시지, 도구)", "request 2 (system, messages, tools)"), str((prompt("wording"), [json.dumps(facts)], [])), str(requests[1])[:400])
        if not same(facts, parsed(texts[0])):
            trial.fail(wrong_facts(facts, parsed(texts[0])), say("요청 2의 메시지", "request 2's message"), json.dumps(facts), texts[0])
    expect_answer(trial, answer, script[-1])


PAID_FOR_EVERY_RUNG = Mistake(
    "paid_for_every_rung",
    ko=("필요 없는 단까지 실행합니다.", "답은 맞아도 요금은 실행한 만큼 나옵니다. 답이 나온 뒤에, 또는 같은 단에서 두 번 무엇이 실행되나요?"),
    en=("It runs a rung that was not needed.", "The answer may be right, but the bill counts every run. What runs after an answer is found, or runs twice?"),
)
FALSY_ANSWER_SKIPPED = Mistake(
    "falsy_answer_skipped",
    ko=("멀쩡한 답을 답이 없는 것으로 여깁니다.", "0이나 빈 문자열도 답입니다. '못 하겠다'는 뜻의 값은 하나뿐입니다."),
    en=("A perfectly good answer is taken for no answer.", "Even 0 or an empty string is an answer. Only one value means 'I cannot'."),
)
WRONG_RUNG = Mistake(
    "wrong_rung",
    ko=("처음으로 답한 단의 이름과 답을 담은 튜플이 아닙니다.", "아래 단부터 차례로 질문을 넘기고, 아무도 답하지 못했을 때만 `(None, None)`을 반환하세요."),
    en=("That is not a tuple with the name and answer of the first rung that answers.", "Give the question to each rung in turn, from the bottom, and return `(None, None)` only when none has answered."),
)
CLIMBS = [
    ({"workflow": "8,200", "loop": "8,200!"}, "workflow"),
    ({"workflow": None, "loop": "shipped"}, "loop"),
    ({"function": 0, "loop": "0 won"}, "function"),
    ({"function": None, "workflow": None, "loop": ""}, "loop"),
    ({"function": False}, "function"),
    ({"workflow": None, "function": [], "loop": "none"}, "function"),
    ({"workflow": None, "loop": None}, None),
    ({"workflow": None}, None),
    ({}, None),
]


@check(ko="아래 단이 못 할 때만 올라갑니다.", en="It climbs only when the rung below cannot answer.")
def climb(climb, question="Fee?", cases=CLIMBS):
    for answers, winner in cases:
        ran = []

        def rung(name, answers=answers, ran=ran):
            return lambda asked: ran.append((name, asked)) or answers[name]

        names = list(answers)
        trial = Trial(climb=climb, rungs={name: rung(name) for name in names}, ran=ran)
        trial.note(f"각 단이 반환하는 값: {answers}", f"what each rung returns: {answers}")

        def why(got: Any, answers: dict[str, Any] = answers, winner: str | None = winner) -> Mistake:
            # What comes out when every falsy answer is passed over.
            skipping = [(name, answer) for name, answer in answers.items() if answer] + [(None, None)]
            return FALSY_ANSWER_SKIPPED if winner and not answers[winner] and same(skipping[0], got) else WRONG_RUNG

        trial.expect(f"climb(rungs, {question!r})", (winner, answers.get(winner)), why, remember=True)
        needed = names if winner is None else names[: names.index(winner) + 1]
        trial.note("ran: 실행된 단과, 그 단이 받은 질문", "ran: each rung that ran, with its question")
        trial.expect("ran", [(name, question) for name in needed], PAID_FOR_EVERY_RUNG if len(ran) > len(needed) else WRONG_RUNG)


NOT_PAIRS = Mistake(
    "not_pairs",
    ko=("`(이름, 비용)` 쌍의 리스트가 아닙니다.", "설계마다 이름이 앞에 오는 튜플을 하나씩 만들어 리스트에 담으세요."),
    en=("That is not a list of `(name, cost)` pairs.", "Make one tuple for each design, with the name first, and put them in a list."),
)
CHEAP_BUT_WRONG = Mistake(
    "cheap_but_wrong",
    ko=("순위에 든 설계가 기준과 맞지 않습니다.", "비용을 보기 전에 맞힌 비율을 봅니다. 기준과 같으면 통과이고, 하나도 못 맞힌 설계는 언제나 빠집니다."),
    en=("The designs in the ranking are not those that meet the bar.", "Look at the share of right answers before the price. Exactly on the bar is in, and a design with none right is always out."),
)
DIVIDED_BY_ZERO = Mistake(
    "divided_by_zero",
    ko=("0으로 나눕니다.", "맞힌 실행이 없는 설계도, 실행이 하나도 없는 설계도 있습니다. 나누기 전에 걸러 내나요?"),
    en=("It divides by zero.", "A design may have no right run, or no runs at all. Is it left out before you divide?"),
)
NOT_CHEAPEST_FIRST = Mistake(
    "not_cheapest_first",
    ko=("비용은 맞지만 순서가 다릅니다.", "비용만을 `key`로 삼아 싼 것부터 정렬하세요. 그러면 비용이 같은 설계는 원래 순서를 지킵니다."),
    en=("The costs are right, but the order is not.", "Sort with the cost alone as the `key`, lowest first. Equal costs then keep their order."),
)
WRONG_COST = Mistake(
    "wrong_cost",
    ko=("정답 하나의 비용이 맞지 않습니다.", "모든 실행의 모든 요청을 더해 맞힌 수로 나누고, 반올림하지 않습니다. 입력과 출력은 단가가 다르고, 가격은 백만 토큰 기준입니다."),
    en=("The cost of a right answer is off.", "Add up every request of every run, divide by the right runs, and do not round. Input and output have different prices, each for a million tokens."),
)
FAILURES_LOOK_FREE = Mistake(
    "failures_look_free",
    ko=("틀린 실행에 쓴 돈이 정답의 비용에 들어가지 않았습니다.", "틀린 답에도 요금은 나옵니다. 그 돈까지 더했나요? 그 합을 무엇의 개수로 나누나요?"),
    en=("Money spent on wrong runs is missing from the price of a right one.", "A wrong answer is billed too. Is that in your total, and what do you divide the total by?"),
)
RUNS_CHANGED = Mistake(
    "runs_changed",
    ko=("넘겨받은 측정 결과를 바꿨습니다.", "같은 결과를 다른 기준으로 다시 비교할 수 있어야 합니다. 지우지 말고 건너뛰세요."),
    en=("The measurements that were passed in have changed.", "They must be there to compare again with another bar. Skip a design, rather than deleting it."),
)


PRICE = {"input": 2.0, "output": 10.0}
MIXED = {"flow": [run(True, (1000, 0)), run(False, (3000, 0))]}


def mixed_cost(got: Any) -> Mistake:
    """For MIXED, 0.002 leaves the wrong run out, and 0.004 counts it as an answer."""
    return FAILURES_LOOK_FREE if same({"flow": 0.002}, got) or same({"flow": 0.004}, got) else WRONG_COST


# The designs, the bar, the ranking, and the mistake behind a cost that is off.
RANKINGS = [
    ({"loop": [run(True, (1000, 100), (2000, 100))]}, 1, [("loop", 0.008)], WRONG_COST),
    ({"a": [run(True, (2000, 0))], "b": [run(True, (1000, 0))]}, 1, [("b", 0.002), ("a", 0.004)], WRONG_COST),
    (MIXED, 0.5, [("flow", 0.008)], mixed_cost),
    (MIXED, 0.9, [], WRONG_COST),
    ({"mute": [run(False, (10, 1))]}, 0, [], WRONG_COST),
    ({"untried": [], "function": [run(True)]}, 0, [("function", 0)], WRONG_COST),
    ({"y": [run(True, (1, 0)), run(True), run(True)], "x": [run(True, (1, 0)), run(True), run(True)]}, 1, [("y", 2e-6 / 3), ("x", 2e-6 / 3)], WRONG_COST),
    ({}, 0, [], WRONG_COST),
    ({"few": [run(True, (2000, 0))], **MIXED, "many": [run(True, (1000, 0))] * 3}, 0.6, [("many", 0.002), ("few", 0.004)], WRONG_COST),
    ({"most": [run(False, (0, 100)), run(True, (0, 100)), run(True)]}, 2 / 3, [("most", 0.001)], WRONG_COST),
    ({"most": [run(False, (0, 100)), run(True, (0, 100)), run(True)]}, 0.67, [], WRONG_COST),
]


@check(ko="기준을 넘은 설계가 정답 하나의 비용이 낮은 순으로 놓입니다.", en="The designs that are good enough come in order of cost per right answer.")
def compare_cost(rank, price=PRICE, cases=RANKINGS):
    for designs, at_least, ranking, mistake in cases:
        trial = Trial(lambda error: DIVIDED_BY_ZERO if isinstance(error, ZeroDivisionError) else None, rank=rank)
        trial.run(f"designs = {designs!r}")
        trial.run(f"ranking = rank(designs, {price!r}, {at_least})")
        got = trial.value("ranking")
        if not (isinstance(got, list) and all(isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], str) for pair in got)):
            trial.fail(NO_RETURN if got is None else NOT_PAIRS, "ranking", repr(ranking), repr(got)[:300])
        names = [name for name, _ in ranking]
        trial.expect("sorted(name for name, cost in ranking)", sorted(names), CHEAP_BUT_WRONG)
        trial.expect("dict(ranking)", dict(ranking), mistake)
        trial.expect("[name for name, cost in ranking]", names, NOT_CHEAPEST_FIRST)
        trial.expect("designs", designs, RUNS_CHANGED)


OTHER_CLIENT = Mistake(
    "other_client",
    ko=("넘겨받은 클라이언트를 쓰지 않습니다.", "`AnthropicProvider`에 그 클라이언트를 주세요. 주지 않으면 프레임워크가 실제 API에 접속하려 합니다."),
    en=("The client that was passed in is not used.", "Give that client to `AnthropicProvider`. With none, the framework would try to reach the real API."),
)
RUN_NOT_AWAITED = Mistake(
    "run_not_awaited",
    ko=("에이전트를 `await`로 실행하지 않았습니다.", "`agent.run`은 비동기이고, `run_sync`는 커널 안에서 쓸 수 없습니다. 레슨 20에서 배운 키워드 하나가 필요합니다."),
    en=("The agent's run is not awaited.", "`agent.run` is async, and `run_sync` cannot be used in a kernel. It needs one word from lesson 20."),
)
AGENT_NOT_SET_UP = Mistake(
    "agent_not_set_up",
    ko=("요청에 모델, 지침, 도구, 질문 가운데 빠지거나 다른 것이 있습니다.", "프레임워크는 준 것만 보냅니다. `Agent(...)`와 `run(...)`의 인자를 문제와 비교하세요."),
    en=("A request's model, instructions, tools or question is missing or different.", "A framework sends only what it is given. Compare the arguments of `Agent(...)` and `run(...)` with the task."),
)
DEFAULT_MAX_TOKENS = Mistake(
    "default_max_tokens",
    ko=("`max_tokens`가 문제에서 정한 값이 아닙니다.", "정하지 않은 값은 프레임워크가 정합니다. `model_settings`를 주세요."),
    en=("`max_tokens` is not the value in the task.", "What you do not choose, the framework chooses. Give it `model_settings`."),
)
WRONG_CAP = Mistake(
    "wrong_cap",
    ko=("요청의 상한이 `max_steps`가 아닙니다.", "`run`에 넘기는 상한가 정확히 `max_steps`인가요? 넘기지 않으면 프레임워크의 기본값이 쓰입니다."),
    en=("The cap on requests is not `max_steps`.", "Is the request limit that you pass to `run` exactly `max_steps`? With none, the framework uses its own."),
)
CAP_NOT_CAUGHT = Mistake(
    "cap_not_caught",
    ko=("상한에 걸렸을 때 `None`을 반환하지 않습니다.", "이 프레임워크는 상한을 반환값이 아니라 예외로 알립니다."),
    en=("Reaching the cap does not give `None`.", "This framework reports the cap with an exception, not with a return value."),
)


class OtherClient(Exception):
    pass


def only_with(client):
    """While a check runs, no provider is made for another client: it could spend real money."""
    from pydantic_ai.providers.anthropic import AnthropicProvider

    original = AnthropicProvider.__init__

    def guarded(self, **options):
        if options.get("anthropic_client") is not client:
            raise OtherClient("AnthropicProvider(anthropic_client=...)")
        original(self, **options)

    return patch.object(AnthropicProvider, "__init__", guarded)


LOOK_UP = call("look_up", order_id="A-1002")
# The model's replies, max_steps, and what is returned or raised.
AGENT_RUNS = [
    ([reply(LOOK_UP, thinking=True), reply("It is 8,200 won.")], None, "It is 8,200 won."),
    ([reply("It is 8,2", stop="max_tokens")], None, None),
    ([reply("No.", stop="refusal")], 1, None),
    ([reply("Up to", stop="stop_sequence")], 1, "Up to"),
    ([reply(LOOK_UP)] * 3, 2, None),
    ([reply(LOOK_UP)] * 11, None, None),
    ([reply(call("look_up", order_id="down"))], None, ConnectionError),
    ([reply(LOOK_UP), reply(" It is free.\n")], 2, " It is free.\n"),
    # The framework's own errors are all RuntimeErrors, like the one for the cap.
    ([failure(401)], None, RuntimeError),
]


@check(ko="프레임워크가 루프를 돌리고, 한도는 여러분이 정합니다.", en="The framework runs the loop, within limits that you chose.")
def framework(framework_answer, question="What is the fee for A-1002?", functions=(look_up, clock), runs=AGENT_RUNS):
    for script, max_steps, expected in runs:
        client, cap = agentlib.async_client(script), 10 if max_steps is None else max_steps
        due = min(cap, len(script))

        def why(error, client=client, due=due):
            if isinstance(error, OtherClient):
                return OTHER_CLIENT
            if inspect.iscoroutine(getattr(error, "obj", None)):
                error.obj.close()
                return RUN_NOT_AWAITED
            if any(frame.f_code.co_name == "run_sync" for frame, _ in traceback.walk_tb(error.__traceback__)):
                return RUN_NOT_AWAITED
            requests = agentlib.sent_requests(client)
            if requests and not requests[0].get("tools"):
                return AGENT_NOT_SET_UP
            if type(error).__name__ == "UsageLimitExceeded":
                return CAP_NOT_CAUGHT
            return WRONG_CAP if len(requests) > due else None

        trial = Trial(why, framework_answer=framework_answer, client=client, functions=list(functions))
        outline(trial, [step for step in script if isinstance(step, Reply)])
        limit = "" if max_steps is None else f", max_steps={max_steps}"
        code = f"answer = await framework_answer(client, {question!r}, functions{limit})"
        with only_with(client):
            if isinstance(expected, type):
                if expected is ConnectionError:
                    trial.note("이 도구는 ConnectionError를 냅니다", "that tool raises ConnectionError")
                else:
                    trial.note("요청에 401 오류가 옵니다", "the request gets a 401")
                trial.expect_error(code, expected, swallowed)
                continue
            trial.run(code)
        requests = agentlib.sent_requests(client)
        for request in requests[:1]:
            system, texts, tools = sent(request)
            wanted = agentlib.MODEL, sample.system, sorted(function.__name__ for function in functions), [question]
            got = request["model"], system, sorted(tool["name"] for tool in tools), texts
            if wanted != got:
                trial.fail(AGENT_NOT_SET_UP, say("요청 1 (모델, system, 도구, 메시지)", "request 1 (model, system, tools, messages)"), str(wanted), str(got))
            if request["max_tokens"] != 1024:
                trial.fail(DEFAULT_MAX_TOKENS, "max_tokens", "1024", str(request["max_tokens"]))
        if len(requests) != due:
            trial.fail(WRONG_CAP if requests else RUN_NOT_AWAITED, say("보낸 요청 수", "requests sent"), str(due), str(len(requests)))
        expect_answer(trial, expected, script[-1])


FRAMEWORK_TOO_SOON = Mistake("framework_too_soon", ko=("여기서는 프레임워크가 주는 이득보다 부담이 큽니다.", ""), en=("Here a framework takes more than it gives.", ""))
REBUILDING_A_FRAMEWORK = Mistake("rebuilding_a_framework", ko=("여기서는 프레임워크를 직접 다시 만들게 됩니다.", ""), en=("Here you would end up writing a framework of your own.", ""))
DECISIONS = {
    "a": {"framework": feedback(FRAMEWORK_TOO_SOON, "모델이 정확히 무엇을 받았는지 알아내려는 중입니다. 사이에 층이 하나 더 있으면 쉬워질까요?", "You are trying to learn exactly what the model was sent. Does one more layer make that easier?")},
    "b": {"sdk": feedback(REBUILDING_A_FRAMEWORK, "갈래마다 상태를 저장하고 이어 가는 코드는 루프보다 훨씬 깁니다. 그것을 누가 쓰고 테스트하나요?", "Saving and resuming every branch takes far more code than the loop. Who writes and tests it?")},
    "c": {"sdk": feedback(REBUILDING_A_FRAMEWORK, "메시지, 도구, 중단 사유의 형식이 회사마다 다릅니다. 통역을 몇 벌 써야 하나요?", "Messages, tools and stop reasons differ from provider to provider. How many interpreters would you write?")},
    "d": {"framework": feedback(FRAMEWORK_TOO_SOON, "공통 층은 새 기능을 나중에야 배웁니다. 그때까지 매번 그 층을 우회해야 합니다.", "A common layer learns a new feature later. Until then you would be working round it.")},
    "e": {"framework": feedback(FRAMEWORK_TOO_SOON, "루프도 갈래도 없는데 프레임워크가 대신해 줄 일이 무엇인가요?", "With no loop and no branches, what would the framework do for you?")},
}


@check(ko="프레임워크가 제값을 할 때와 못 할 때를 가렸습니다.", en="You can tell when a framework pays, and when it does not.")
def framework_or_not(build_with):
    for case, wrong in DECISIONS.items():
        judge(f"build_with[{case!r}]", build_with.get(case), ["sdk", "framework"], wrong)
