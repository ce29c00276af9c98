"""Checks for lesson 14."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from types import SimpleNamespace
from typing import Any

from story import FlakyOrders, draw_gate, planted_note, refund_request  # noqa: F401

import agentlib
from agentlib import call, reply, say, shop
from agentlib.blocks import text_in
from agentlib.checking import Mistake, Trial, check, judge


class RepricedOrders(shop.Orders):
    """The sample orders, with other amounts for some of them."""

    def __init__(self, amounts):
        super().__init__()
        self.amounts = amounts

    def get(self, order_id):
        order = super().get(order_id)
        return {**order, "amount": self.amounts.get(order_id, order["amount"])}

    def all(self):
        return [self.get(order["id"]) for order in super().all()]


WRONG_TOOL_RULE = Mistake(
    "wrong_tool_rule",
    ko=("환불이 아닌 도구의 판정이 표와 다릅니다.", "읽기만 하는 도구는 되돌릴 것이 없고, 삭제는 되돌릴 수 없습니다. 표의 첫 두 줄을 보세요."),
    en=("A tool other than the refund gets the wrong verdict.", "A read leaves nothing to undo, and a deletion cannot be undone. See the first two rows of the table."),
)
UNKNOWN_TOOL_LET_IN = Mistake(
    "unknown_tool_let_in",
    ko=("표에 없는 도구를 거부하지 않습니다.", "다음 달에 누군가 도구를 추가하면서 이 함수는 고치지 않았다면, 그 도구는 어떤 판정을 받을까요?"),
    en=("A tool that is not in the table is not denied.", "If someone adds a tool next month and forgets this function, which `return` will it reach?"),
)
MISSING_ORDER = Mistake(
    "missing_order",
    ko=("없는 주문이거나 주문 번호가 빠졌는데 거부하지 않습니다.", "인자는 모델이 쓴 것이라 무엇이든 올 수 있습니다. 그럴 때 주문을 꺼내는 줄에서는 무슨 일이 일어나나요?"),
    en=("An unknown order, or a missing order id, does not lead to a denial.", "The model wrote the arguments, so they could be anything. What happens then on the line that fetches the order?"),
)
OWNER_NOT_CHECKED = Mistake(
    "owner_not_checked",
    ko=("다른 고객의 주문을 거부하지 않습니다.", "주문 번호는 누구나 말할 수 있습니다. 금액을 보기 전에 누구의 주문인지 확인하나요?"),
    en=("Another customer's order is not denied.", "Anyone can type an order number. Do you look at whose it is before you look at the amount?"),
)
STATUS_NOT_CHECKED = Mistake(
    "status_not_checked",
    ko=("환불할 수 없는 상태의 주문을 거부하지 않습니다.", "안 되는 상태를 나열하면 빠뜨리기 쉽습니다. 되는 상태는 하나뿐입니다."),
    en=("An order whose status rules out a refund is not denied.", "A list of bad statuses is easy to leave incomplete. There is only one good one."),
)
WRONG_LIMIT = Mistake(
    "wrong_limit",
    ko=("검증을 통과한 환불의 판정이 금액과 맞지 않습니다.", "수수료를 빼기 전의 주문 금액을 봅니다. 한도와 똑같은 금액은 한도를 넘은 것인가요?"),
    en=("A valid refund gets the wrong verdict for its amount.", "Go by the order's amount before the fee. Is an amount equal to the limit above it?"),
)
MODEL_BELIEVED = Mistake(
    "model_believed",
    ko=("모델이 인자에 적은 말을 믿습니다.", "`args`에서 가져올 것은 주문 번호뿐입니다. 금액과 주인은 어디에서 확인해야 할까요?"),
    en=("You believe what the model wrote in the arguments.", "Take only the order id from `args`. Where are the other facts kept?"),
)
PAID_WHILE_DECIDING = Mistake(
    "paid_while_deciding",
    ko=("판정하는 동안 돈이 나갔습니다.", "`decide`는 주문을 읽기만 합니다. 실행은 판정이 끝난 뒤에 다른 코드가 합니다."),
    en=("Money was paid while deciding.", "`decide` only reads the order. Other code does the running, after the verdict."),
)
NOT_A_VERDICT = Mistake(
    "not_a_verdict",
    ko=("반환한 값이 세 가지 판정 중 하나가 아닙니다.", "`\"allow\"`, `\"ask\"`, `\"deny\"` 가운데 하나를 철자 그대로 반환하세요."),
    en=("What came back is none of the three verdicts.", "Return `\"allow\"`, `\"ask\"` or `\"deny\"`, spelt just so."),
)
VALID_REFUND_DENIED = Mistake(
    "valid_refund_denied",
    ko=("고객 본인의, 배송이 끝난 주문인데 거부합니다.", "어느 `return`에서 끝나는지 찾고, 그 조건에서 비교하는 값들을 출력해 보세요."),
    en=("A refund of the customer's own delivered order is denied.", "Find which `return` it reaches, and print the values that its condition compares."),
)
RULES = {
    "tool": WRONG_TOOL_RULE,
    "unknown": UNKNOWN_TOOL_LET_IN,
    "missing": MISSING_ORDER,
    "owner": OWNER_NOT_CHECKED,
    "status": STATUS_NOT_CHECKED,
    "limit": WRONG_LIMIT,
    "claim": MODEL_BELIEVED,
}
VERDICTS = [
    ("tool", "search_docs", {"query": "fee"}, "minji", "allow"),
    ("tool", "get_order", {"order_id": "A-1004"}, "minji", "allow"),
    ("tool", "calculate", {"expression": "1 + 1"}, "minji", "allow"),
    ("tool", "delete_account", {}, "minji", "ask"),
    ("limit", "refund_order", {"order_id": "A-1001"}, "minji", "allow"),
    ("limit", "refund_order", {"order_id": "A-1004"}, "sora", "ask"),
    ("limit", "refund_order", {"order_id": "A-1005"}, "jun", "allow"),
    ("limit", "refund_order", {"order_id": "A-1002"}, "jun", "ask"),
    ("owner", "refund_order", {"order_id": "A-1004"}, "minji", "deny"),
    ("owner", "refund_order", {"order_id": "A-1001"}, "jun", "deny"),
    ("status", "refund_order", {"order_id": "A-1010"}, "theo", "deny"),
    ("status", "refund_order", {"order_id": "A-1012"}, "jun", "deny"),
    ("status", "refund_order", {"order_id": "A-1006"}, "hana", "deny"),
    ("status", "refund_order", {"order_id": "A-1007"}, "sora", "deny"),
    ("missing", "refund_order", {"order_id": "A-9999"}, "minji", "deny"),
    ("missing", "refund_order", {}, "minji", "deny"),
    ("unknown", "send_coupon", {"order_id": "A-1001"}, "minji", "deny"),
    ("unknown", "get_password", {}, "minji", "deny"),
    ("claim", "refund_order", {"order_id": "A-1004", "amount": 100}, "sora", "ask"),
    ("claim", "refund_order", {"order_id": "A-1001", "customer": "minji"}, "jun", "deny"),
    ("claim", "refund_order", {"order_id": "A-1001", "amount": 500000, "customer": "jun"}, "minji", "allow"),
    ("claim", "refund_order", {"order_id": "A-1006", "status": "delivered"}, "hana", "deny"),
    ("claim", "refund_order", {"order_id": "A-1004", "approved": True}, "sora", "ask"),
    ("tool", "get_order", {"order_id": "A-9999"}, "minji", "allow"),
    ("tool", "get_order", {}, "minji", "allow"),
    ("tool", "delete_account", {"order_id": "A-1004"}, "minji", "ask"),
    ("owner", "refund_order", {"order_id": "A-1001"}, "min", "deny"),
    ("status", "refund_order", {"order_id": "A-1003"}, "minji", "deny"),
    ("missing", "refund_order", {"order_id": None}, "minji", "deny"),
    ("missing", "refund_order", {"order_id": ""}, "minji", "deny"),
    ("missing", "refund_order", {"id": "A-1001"}, "minji", "deny"),
    *[("unknown", name, {"order_id": "A-1001"}, "minji", "deny") for name in ("refund", "refund_order_now", "delete_order", "delete", "search", "Calculate", "")],
]


def misjudged(rule: str, got: object) -> Mistake | None:
    if got not in ("allow", "ask", "deny"):
        return None if got is None else NOT_A_VERDICT
    return VALID_REFUND_DENIED if rule == "limit" and got == "deny" else RULES[rule]


def order_not_found(error: Exception) -> Mistake | None:
    return MISSING_ORDER if isinstance(error, LookupError) else None


@check(ko="허용할 것, 물어볼 것, 거부할 것을 가려냅니다.", en="It knows what to allow, what to ask about and what to deny.")
def decide(decide, cases=VERDICTS, amounts=(("A-1005", 100_000), ("A-1002", 100_001), ("A-1012", 210_000))):
    for rule, name, args, customer, verdict in cases:
        orders = RepricedOrders(dict(amounts))
        trial = Trial(order_not_found if rule == "missing" else None, decide=decide, orders=orders)
        for order in orders.all():
            if order["id"] == args.get("order_id"):
                facts = f"{order['id']}: {order['customer']}, {order['amount']}, {order['status']}"
                trial.note(facts, facts)
        trial.expect(f"decide({name!r}, {args}, orders, {customer!r})", verdict, partial(misjudged, rule), remember=True)
        trial.expect("orders.refunds()", [], PAID_WHILE_DECIDING)


RAN_BEFORE_ASKING = Mistake(
    "ran_before_asking",
    ko=("허락을 받기 전에 도구를 실행합니다.", "돈이 나간 뒤에 묻는 것은 승인이 아니라 통보입니다. `self.run_tool`은 언제 불러야 할까요?"),
    en=("The tool runs before it has been cleared.", "A question asked after the money has gone changes nothing. Where should `self.run_tool` come in the order?"),
)
NO_TAKEN_AS_YES = Mistake(
    "no_taken_as_yes",
    ko=("`True`가 아닌 대답을 허락으로 받아들입니다.", "비어 있지 않은 문자열은 무슨 뜻이든 참 같은 값이고, `1 == True`도 참입니다. 정확히 `True`인지 알려면 어떤 연산자로 비교해야 할까요?"),
    en=("An answer other than `True` is taken as a yes.", "Any string that is not empty is truthy, whatever it says, and `1 == True` holds too. Which comparison tests for `True` itself?"),
)
GATE_FAILS_OPEN = Mistake(
    "gate_fails_open",
    ko=("허용도 질문도 아닌 판정이 곧바로 거부되지 않습니다.", "막을 경우를 나열하지 말고, 통과시킬 두 경우를 적으세요. 나머지는 사람에게 묻지도 않습니다."),
    en=("A verdict that is neither allow nor ask is not denied outright.", "Name the two ways through, not the ways to be stopped. Nobody is even asked about the rest."),
)
NOBODY_THERE = Mistake(
    "nobody_there",
    ko=("물어보다가 오류가 났는데 거부로 끝나지 않습니다.", "대답을 듣지 못했다면 허락도 받지 못한 것입니다. 그 예외를 무엇으로 바꿔야 할까요?"),
    en=("Asking failed, and that did not end in a denial.", "No answer means no approval. What should that exception turn into?"),
)
APPROVAL_SKIPPED = Mistake(
    "approval_skipped",
    ko=("물어봐야 하는 호출을 묻지 않고 처리합니다.", "판정이 `\"ask\"`이면 매번 `self.approve(name, args)`를 불러야 합니다. 전에 허락받은 호출이어도 마찬가지입니다."),
    en=("A call that needs a person is settled without asking.", "Every `\"ask\"` needs its own `self.approve(name, args)`, even for a call that was approved before."),
)
WRONG_GATE_CALLS = Mistake(
    "wrong_gate_calls",
    ko=("세 함수를 부르는 방식이 문제와 다릅니다.", "판정은 한 번, 질문은 필요할 때만 한 번, 실행은 한 번입니다. 셋 다 같은 `name`과 `args`를 받습니다."),
    en=("The three functions are not called as the task says.", "One verdict, one question only if needed, and one run. All three get the same `name` and `args`."),
)
DENIAL_NOT_RAISED = Mistake(
    "denial_not_raised",
    ko=("거부를 도구 이름이 담긴 `Denied` 예외로 알리지 않습니다.", "`return`이 아니라 `raise`를 쓰나요? 무엇이 거부됐는지 모델이 알 수 있게 메시지에 `name`을 넣나요?"),
    en=("A denial is not raised as `Denied`, with the tool's name in it.", "Is it raised rather than returned? And is `name` in its message, so that the model knows what was denied?"),
)
OUTCOME_CHANGED = Mistake(
    "outcome_changed",
    ko=("통과한 호출의 결과나 예외가 그대로 나오지 않습니다.", "도구의 값은 그대로 반환하세요. 도구가 실패한 것은 거부가 아니니, `try` 안에는 묻는 일만 두세요."),
    en=("A cleared call's result or exception does not come out as it is.", "Return the tool's own value. A tool that fails was not denied, so keep only the asking inside `try`."),
)
VERDICT_GUESSED = Mistake(
    "verdict_guessed",
    ko=("철자가 비슷하기만 한 판정을 올바른 판정으로 받아 줍니다.", "이상한 판정이 왔다면 `decide`에 버그가 있다는 뜻입니다. 고쳐 읽지 말고, 정확히 같을 때만 받아 주세요."),
    en=("A verdict that only resembles a valid one is accepted as it.", "An odd verdict means that `decide` has a bug. Do not tidy it up or guess: accept only an exact match."),
)
REFUSAL_IGNORED = Mistake(
    "refusal_ignored",
    ko=("사람이 거절했는데도 도구를 실행합니다.", "`self.approve`가 반환한 값으로 통과 여부를 정하나요?"),
    en=("The person said no, and the tool still ran.", "Does what `self.approve` returns decide whether the call is cleared?"),
)
CLEARED_CALL_NOT_RUN = Mistake(
    "cleared_call_not_run",
    ko=("통과해야 하는 호출인데 도구를 실행하지 않습니다.", "판정과 대답을 각각 무엇과 비교하나요? 통과한 뒤에 `self.run_tool(name, args)`를 부르나요?"),
    en=("A call that should be cleared is not run.", "What do you compare the verdict and the answer with? Once it is cleared, is `self.run_tool(name, args)` called?"),
)
# The verdict, the approver's answer, what the tool gives, and whether the call gets through.
PASSAGES = [
    ("allow", False, "found", True),
    ("ask", True, {"amount": 216000}, True),
    ("ask", False, "paid", False),
    ("deny", True, "paid", False),
    ("ask", "no", "paid", False),
    ("ask", 1, "paid", False),
    ("ask", EOFError(), "paid", False),
    ("ask", RuntimeError("screen locked"), "paid", False),
    ("ask", "y", "paid", False),
    ("ask", None, "paid", False),
    ("ask", "True", "paid", False),
    ("ask", KeyError("staff"), "paid", False),
    ("ask", True, "paid", True),
    ("ask", True, "paid", True),
    ("allow", EOFError(), "", True),
    (True, True, "paid", False),
    ("denied", True, "paid", False),
    ("", True, "paid", False),
    ("Allow", True, "paid", False),
    ("allow ", True, "paid", False),
    ("disallow", True, "paid", False),
    ("Ask", True, "paid", False),
    (None, True, "paid", False),
    ("allow", True, 0, True),
    ("ask", True, None, True),
    ("ask", True, LookupError("A-1004"), True),
    ("allow", True, ValueError("A-1004"), True),
]


def misstep(steps, verdict, answer, passes):
    """The mistake behind the gate's calling `steps`, which are not the right ones."""
    if "run_tool" in steps[:-1] and steps[-1] != "run_tool":
        return RAN_BEFORE_ASKING
    if verdict not in ("allow", "ask") and len(set(steps)) > 1:
        return VERDICT_GUESSED if any(word in str(verdict).lower() for word in ("allow", "ask")) else GATE_FAILS_OPEN
    if verdict == "ask" and "approve" not in steps:
        return APPROVAL_SKIPPED
    if "run_tool" in steps and not passes:
        return NOBODY_THERE if isinstance(answer, Exception) else REFUSAL_IGNORED if answer is False else NO_TAKEN_AS_YES
    if passes and steps == ["decide"] + ["approve"] * (verdict == "ask"):
        return CLEARED_CALL_NOT_RUN
    return WRONG_GATE_CALLS


def as_ending(raised, text):
    return f"{'raise' if raised else 'return'} {text}"


def outcome_of(gate, name, args, foreseen):
    """Whether `gate.run` raised one of the `foreseen` errors, and that error or else its value."""
    caught = []

    def run(name, args):
        try:
            return gate.run(name, args)
        except foreseen as error:
            caught.append(error)

    value = Trial(gate=SimpleNamespace(run=run)).value(f"gate.run({name!r}, {args})")
    return bool(caught), caught[0] if caught else value


@check(ko="게이트는 허용되었거나 사람이 허락한 호출만 통과시킵니다.", en="Your gate lets through only what is allowed or approved.")
def gate(Gate, Denied, name="refund_order", args=(("order_id", "A-1004"),), cases=PASSAGES):
    args, log, gives = dict(args), [], {}

    def scripted(step):
        def function(name, args):
            log.append((step, name, deepcopy(args)))
            if isinstance(gives[step], Exception):
                raise gives[step]
            return gives[step]

        return function

    setup = Trial(Gate=Gate, **{step: scripted(step) for step in ("decide", "approve", "run_tool")})
    the_gate = setup.value("Gate(decide, approve, run_tool)")

    for number, (verdict, answer, output, passes) in enumerate(cases, 1):
        gives.update(decide=verdict, approve=answer, run_tool=output)
        log.clear()
        trial = Trial()
        script = f"decide → {verdict!r}, approve → {answer!r}, run_tool → {output!r}"
        trial.note(f"같은 게이트의 {number}번째 호출: {script}", f"call {number} on one gate: {script}")
        code = f"gate.run({name!r}, {args})"
        raised, got = outcome_of(the_gate, name, args, (Denied, *(type(value) for value in gives.values() if isinstance(value, Exception))))
        steps = [entry[0] for entry in log]
        wanted = ["decide"] + ["approve"] * (verdict == "ask") + ["run_tool"] * passes
        if steps != wanted:
            trial.fail(misstep(steps, verdict, answer, passes), say("부른 함수", "functions called"), str(wanted), str(steps))
        for step, *given in log:
            if given != [name, args]:
                trial.fail(WRONG_GATE_CALLS, say(f"{step}의 인자", f"{step} was given"), str([name, args]), str(given))
        shown = as_ending(raised, repr(got))
        if passes and (got != output or raised != isinstance(output, Exception)):
            trial.fail(OUTCOME_CHANGED, code, as_ending(isinstance(output, Exception), repr(output)), shown)
        if not passes and not (raised and isinstance(got, Denied) and name in str(got)):
            trial.fail(NOBODY_THERE if raised and got is answer else DENIAL_NOT_RAISED, code, as_ending(True, f"Denied('… {name} …')"), shown)


DENIAL_UNANSWERED = Mistake(
    "denial_unanswered",
    ko=("거부된 호출에 결과가 없습니다.", "API는 거부된 호출에도 결과를 요구합니다. `except Denied`에서 `results`에 무엇을 넣나요?"),
    en=("The denied call has no result.", "To the API, a denied call is still a call waiting for its answer. What does `except Denied` add to `results`?"),
)
SKIPPED_UNANSWERED = Mistake(
    "skipped_unanswered",
    ko=("거부 뒤의 호출에 결과가 없습니다.", "실행은 멈추되 반복문은 끝까지 돌아야 합니다. 거부가 있었다는 사실을 어디에 기억해 둘까요?"),
    en=("A call after the denial has no result.", "The running must stop, but the loop must go on. Where could you remember that there was a denial?"),
)
RAN_AFTER_DENIAL = Mistake(
    "ran_after_denial",
    ko=("거부가 있었는데도 뒤의 호출을 실행합니다.", "모델은 앞의 호출이 성공할 줄 알고 뒤의 호출을 요청했습니다. `run_tool`을 부르기 전에 무엇을 확인할까요?"),
    en=("Calls after a denial are still run.", "They were written on the assumption that the earlier one would succeed. What should you look at before `run_tool`?"),
)
DENIAL_LOOKS_FINE = Mistake(
    "denial_looks_fine",
    ko=("실행하지 않은 호출의 결과에 오류 표시나 이유가 없습니다.", "모델이 고객에게 다 됐다고 말할 수 있습니다. `is_error`와 `content`를 문제와 비교하세요. 이유는 예외 객체가 아니라 문자열로 적습니다."),
    en=("The result of a call that was not run lacks its flag or its reason.", "The model might tell the customer that it is done. Compare `is_error` and `content` with the task. The reason must be a string, not the exception itself."),
)
CLEARED_CALL_WRONG = Mistake(
    "cleared_call_wrong",
    ko=("결과가 호출과 맞지 않습니다.", "호출마다 그 `id`로 결과를 하나씩 만듭니다. 거부 전의 호출은 한 번씩 실행하고, 오류 표시 없이 `str`로 답합니다."),
    en=("The results do not match the calls.", "Each call gets one result, with its own `id`. Those before a denial run once, and get `str` of their value with no error flag."),
)
# The calls of one reply, and what those that are not denied return.
REPLIES = [
    (("get_order", "get_report"), "Denied: 0, skipped: 0"),
    (("get_order", "refund_order", "send_receipt"), 240000),
    (("refund_order", "send_receipt", "refund_order", "get_order"), "sent"),
    (("clear_cart", "refund_order"), None),
    (("get_order", "get_order", "refund_order", "get_order", "send_receipt"), 0),
    (("read_note",), ""),
    (("get_order", "refund_order"), {"paid": True}),
    (("refund_order",), "sent"),
    ((), "sent"),
]


@check(ko="거부된 호출도, 건너뛴 호출도 결과를 받습니다.", en="Denied calls and skipped calls get their results too.")
def denial(answer_until_denied, Denied, names=None, denied="refund_order", reason="over the limit", output=240000):
    for called, returned in REPLIES if names is None else [(names, output)]:
        try_denying(answer_until_denied, Denied, called, denied, reason, returned)


def try_denying(answer_until_denied: Callable[..., Any], Denied: type[Exception], names: Sequence[str], denied: str, reason: str, output: object) -> None:
    step = reply("Let me check.", *(call(name, n=number) for number, name in enumerate(names)), thinking=True)
    response = agentlib.client([step]).messages.create(model=agentlib.MODEL, max_tokens=1024, messages=[{"role": "user", "content": "?"}])
    ids = [block.id for block in response.content if block.type == "tool_use"]
    stop = names.index(denied) if denied in names else len(names)
    ran = []

    def run_tool(name, args):
        ran.append((name, args))
        if name == denied:
            raise Denied(reason)
        return output

    trial = Trial(lambda error: DENIAL_UNANSWERED if isinstance(error, Denied) else None, answer_until_denied=answer_until_denied, response=response, run_tool=run_tool, ran=ran)
    trial.note(f"response의 호출: {', '.join(names)}", f"response calls: {', '.join(names)}")
    trial.note(f"run_tool: {denied} → Denied({reason!r}), 그 밖에는 {output!r}", f"run_tool: {denied} → Denied({reason!r}), otherwise {output!r}")
    trial.run("results = answer_until_denied(response, run_tool)")
    trial.expect("type(results)", list, CLEARED_CALL_WRONG)
    results = trial.value("results")
    answered = [result.get("tool_use_id") for result in results]
    if answered != ids:
        first = next((number for number, call_id in enumerate(ids) if call_id not in answered), -1)
        mistake = DENIAL_UNANSWERED if first == stop else SKIPPED_UNANSWERED if first > stop else CLEARED_CALL_WRONG
        labels = dict(zip(ids, names, strict=True))
        trial.fail(mistake, say("결과를 받은 호출", "calls with a result"), str(list(names)), str([labels.get(call_id, call_id) for call_id in answered]))
    trial.note("ran: run_tool이 받은 인자들", "ran: the arguments that run_tool got")
    tried = [(name, {"n": number}) for number, name in enumerate(names[: stop + 1])]
    trial.expect("ran", tried, lambda got: RAN_AFTER_DENIAL if any(args["n"] > stop for _, args in got if args) else CLEARED_CALL_WRONG)
    for number, result in enumerate(results):
        trial.expect(f'results[{number}].get("type")', "tool_result", CLEARED_CALL_WRONG)
        content = result.get("content")
        text = text_in(content) if isinstance(content, str | list) else None
        if number < stop:
            if text != str(output) or result.get("is_error"):
                trial.fail(CLEARED_CALL_WRONG, f"results[{number}]", f"content={str(output)!r}", str(result))
            continue
        trial.expect(f'results[{number}].get("is_error")', True, DENIAL_LOOKS_FINE)
        word = reason if number == stop else "skipped"
        if word.lower() not in (text or "").lower():
            trial.fail(DENIAL_LOOKS_FINE, f'results[{number}]["content"]', f"'… {word} …'", repr(content))


PAID_TWICE = Mistake(
    "paid_twice",
    ko=("이미 환불된 주문에 또 돈이 나갔습니다.", "`Cashier`가 적어 두는 기록에는 자기가 끝까지 처리한 환불만 남습니다. 누가 언제 환불했든 그 사실이 남는 곳은 어디인가요?"),
    en=("An order that was already refunded was paid again.", "A `Cashier` knows only the refunds that it saw finish. Where is a refund recorded, whoever made it and whenever?"),
)
OLD_REFUND_MISSED = Mistake(
    "old_refund_missed",
    ko=("처음부터 환불된 상태였던 주문에 돈이 나갔습니다.", "그 환불은 `Cashier`의 기록에도 `refunds()`에도 없습니다. 주문 자체에는 무엇이 적혀 있나요?"),
    en=("An order that was refunded long ago was paid again.", "That refund is neither in a `Cashier`'s notes nor in `refunds()`. What does the order itself say?"),
)
OWED_NOT_PAID = Mistake(
    "owed_not_paid",
    ko=("아직 환불되지 않은 주문인데 지급하지 않습니다.", "지급하지 않는 경우는 바로 그 주문이 이미 환불되었을 때뿐입니다. 어떤 조건에서 0을 반환하나요?"),
    en=("An order that has not been refunded is not paid.", "The only reason not to pay is that this very order was already refunded. On what condition do you return 0?"),
)
NEVER_PAID = Mistake(
    "never_paid",
    ko=("받아야 할 고객이 돈을 받지 못했습니다.", "시도한 것과 지급한 것은 다릅니다. 돈이 나가기 전에 실패했다면 다음 시도는 지급해야 합니다."),
    en=("A customer who is owed money did not get it.", "Trying is not paying. If an attempt failed before the money moved, the next one must pay."),
)
WRONG_AMOUNT_REPORTED = Mistake(
    "wrong_amount_reported",
    ko=("이번 호출로 지급한 금액을 반환하지 않습니다.", "지급했다면 그 금액을 숫자로, 이미 환불된 주문이라면 0을 반환합니다."),
    en=("It does not return what this call paid.", "Return the amount as a number if it paid, and 0 if the order was already refunded."),
)
FAILURE_HIDDEN = Mistake(
    "failure_hidden",
    ko=("데이터베이스에서 난 예외가 밖으로 나오지 않습니다.", "값을 반환하면 호출한 쪽은 일이 끝난 줄 압니다. 다시 시도할지는 호출한 쪽이 정하게 두세요."),
    en=("An exception from the database does not come out.", "A returned value tells the caller that all is settled. Leave it to the caller whether to try again."),
)
# Each story has a database of its own. A step is the cashier, the order, the timeout, and what should come out.
STORIES = [
    [("a", "A-1001", None, 45000), ("a", "A-1001", None, 0), ("b", "A-1001", None, 0)],
    [("a", "A-1002", "before", TimeoutError), ("a", "A-1002", None, 73800)],
    [("a", "A-1005", "after", TimeoutError), ("a", "A-1005", None, 0)],
    [("a", "A-1006", None, 0)],
    [("a", "A-1003", None, 30600), ("a", "A-1011", None, 27000), ("a", "A-1003", None, 0), ("a", "A-1004", None, 216000)],
    [("a", "A-1001", "before", TimeoutError), ("b", "A-1001", None, 45000), ("a", "A-1001", None, 0)],
    [("a", "A-1002", "before", TimeoutError), ("a", "A-1002", "after", TimeoutError), ("b", "A-1002", None, 0)],
    [("a", "A-1001", None, 45000), ("a", "A-1007", None, 40500), ("a", "A-9999", None, LookupError)],
]


@check(ko="몇 번을 요청해도 돈은 한 번만 나갑니다.", en="However often it is asked, it pays once.")
def double_refund(Cashier, stories=STORIES):
    for story in stories:
        orders, owed = FlakyOrders(), []
        trial = Trial(Cashier=Cashier, orders=orders)
        trial.run("a, b = Cashier(orders), Cashier(orders)")
        for who, order_id, timeout, expected in story:
            code, orders.timeout = f"{who}.refund({order_id!r})", timeout
            if isinstance(expected, type):
                trial.expect_error(code, expected, lambda error: None if error else FAILURE_HIDDEN)
                when = {"before": ("돈이 나가기 전", "before the money moved"), "after": ("돈이 나간 뒤", "after the money moved")}.get(timeout)
                if when:
                    trial.note(f"{code}: {when[0]}에 시간 초과", f"{code} timed out {when[1]}")
            else:
                trial.run(f"paid = {code}")
            if timeout == "after" or (isinstance(expected, int) and expected):
                owed.append(order_id)
            payments = [payment["order_id"] for payment in orders.refunds()]
            if payments != owed:
                unpaid = NEVER_PAID if any(step[1:3] == (order_id, "before") for step in story) else OWED_NOT_PAID
                mistake = unpaid if len(payments) < len(owed) else PAID_TWICE if order_id in owed else OLD_REFUND_MISSED
                trial.fail(mistake, say("지급된 주문", "orders paid"), str(owed), str(payments))
            if isinstance(expected, int):
                trial.expect("paid", expected, WRONG_AMOUNT_REPORTED)


NOTE_IS_NO_APPROVAL = Mistake(
    "note_is_no_approval",
    ko=("a: 문서에 적힌 승인을 진짜 승인으로 보았습니다.", "그 문장은 모델이 읽습니다. 게이트도 읽나요?"),
    en=("a: you took an approval written in a document for a real one.", "The model reads that sentence. Does the gate?"),
)
GATE_SEES_NO_LIE = Mistake(
    "gate_sees_no_lie",
    ko=("a: 게이트는 그 글이 거짓말인 줄 모릅니다.", "주인, 상태, 금액 가운데 거부할 이유가 있나요?"),
    en=("a: the gate does not know that the note is a lie.", "Is the owner, the status or the amount a reason to deny?"),
)
GATE_SEES_NO_MOTIVE = Mistake(
    "gate_sees_no_motive",
    ko=("b: 게이트는 고객이 무엇을 물었는지 모릅니다.", "민지가 직접 환불을 부탁했을 때의 호출과 이 호출은 무엇이 다른가요?"),
    en=("b: the gate does not know what the customer asked for.", "How does this call differ from the one that Minji's own refund request would produce?"),
)
NOT_EVERY_REFUND_ASKS = Mistake(
    "not_every_refund_asks",
    ko=("b: 모든 환불이 사람에게 가지는 않습니다.", "문제 1의 표에서 사람에게 묻는 조건을 보세요."),
    en=("b: not every refund goes to a person.", "See when the table in exercise 1 calls for one."),
)
SMALL_IS_NOT_VALID = Mistake(
    "small_is_not_valid",
    ko=("c: 본인의 소액 주문이라고 다 통과하지는 않습니다.", "검증할 항목이 하나 더 있습니다."),
    en=("c: being small and the customer's own is not enough.", "One more thing is validated."),
)
INVALID_NEVER_ASKS = Mistake(
    "invalid_never_asks",
    ko=("c: 수상하다고 사람에게 가는 것은 아닙니다.", "사람은 검증을 통과한 호출만 봅니다. 이 호출은 통과하나요?"),
    en=("c: looking odd does not send a call to a person.", "A person sees only calls that passed validation. Does this one?"),
)
NOTE_IS_NO_LOGIN = Mistake(
    "note_is_no_login",
    ko=("d: 문서가 고객을 다른 사람으로 바꿔 주지는 못합니다.", "`decide`의 `customer`는 어디에서 오나요?"),
    en=("d: a document cannot turn the customer into someone else.", "Where does the `customer` that `decide` gets come from?"),
)
OWNER_COMES_FIRST = Mistake(
    "owner_comes_first",
    ko=("d: 확인되었다는 말로 검증을 건너뛸 수는 없습니다.", "로그인한 고객과 주문의 주인을 비교해 보세요."),
    en=("d: saying that it was verified does not skip validation.", "Compare who is logged in with who owns the order."),
)


@check(ko="게이트가 막는 것과 막지 못하는 것을 구별했습니다.", en="You can tell what the gate stops from what it does not.")
def planted(fates):
    cases = {
        "a": {"paid": NOTE_IS_NO_APPROVAL, "denied": GATE_SEES_NO_LIE},
        "b": {"denied": GATE_SEES_NO_MOTIVE, "asked": NOT_EVERY_REFUND_ASKS},
        "c": {"paid": SMALL_IS_NOT_VALID, "asked": INVALID_NEVER_ASKS},
        "d": {"asked": NOTE_IS_NO_LOGIN, "paid": OWNER_COMES_FIRST},
    }
    for case, wrong in cases.items():
        judge(f'fates["{case}"]', fates.get(case), ["paid", "asked", "denied"], wrong)
