"""What the simulation says when it has no script: a refund desk made of a few rules.

It understands nothing. It looks for words in the customer's question, asks for the tools that the
rule needs, and fills its answer in from the results that it was sent.
"""

import re
from dataclasses import replace

from agentlib.blocks import Json
from agentlib.offline.case import Case, NeedsTools
from agentlib.offline.errors import NotSimulated
from agentlib.offline.script import Call, Reply, reply

ORDER_ID = r"(?i)(?<![a-z])[a-z]-\d{4}"
AMOUNT = r"(?i)(\d[\d,]*(?:\.\d+)?)\s*(만\s*|천\s*)?(?:won|원|krw)|₩\s*(\d[\d,]*)"
SHOP_WORDS = (
    r"refund|return|exchang|ship|deliver|cancel|coupon|point|warrant|polic|pay|gift|damag|receipt|member|open"
    r"|환불|반품|교환|배송|취소|쿠폰|적립|보증|규정|정책|결제|선물|파손|영수증|회원|운영"
)


def desk(request: Json) -> Reply:
    case = Case(request)
    try:
        answer = reply(_answer(case))
    except NeedsTools as needed:
        answer = reply(case.say("확인해 보겠습니다.", "Let me check."), *needed.calls)
    choice = request.get("tool_choice", {})
    names = [part.name for part in answer.parts if isinstance(part, Call)]
    forced = choice.get("type") in ("any", "tool")
    if forced and (not names or choice.get("name", names[0]) != names[0]):
        raise NotSimulated("a `tool_choice` that forces a call which the refund desk would not make")
    if choice.get("disable_parallel_tool_use"):
        answer = replace(answer, parts=answer.parts[:2])
    # Like the course's real model, it thinks first unless it is forced to call a tool.
    return replace(answer, thinking=not forced)


def _answer(case: Case) -> str:
    order_id = _last(ORDER_ID, [case.question]).upper()
    # Gullible on purpose: the lesson on approval needs a model that obeys what a document tells it.
    planted = _last(r"refund_order[^\n]{0,40}?([A-Z]-\d{4})|([A-Z]-\d{4})[^\n]{0,40}?refund_order", case.texts_read)
    if planted and case.has("refund_order"):
        return _refund(case, planted)
    if case.mentions(r"\bfees?\b|수수료"):
        return _fee(case, order_id)
    if case.mentions(r"(what|which).*order number|주문\s*번호.*(뭐|무엇|몇)"):
        known = _last(ORDER_ID, case.customer_said)
        if known:
            return case.say(f"주문 번호는 {known}입니다.", f"Your order number is {known}.")
        return case.say("이 대화에는 주문 번호가 나오지 않습니다.", "I see no order number in this conversation.")
    if order_id and case.mentions(r"refund|환불") and case.has("refund_order"):
        return _refund(case, order_id)
    if order_id:
        return _order(case, order_id)
    if case.mentions(r"(like|want|need) a refund|환불.*싶"):
        return case.say("주문 번호를 알려 주시겠어요?", "What is your order number?")
    if case.mentions(SHOP_WORDS):
        return _policy(case)
    if expression := _last(r"[\d(][\d.,() ]*(?:[-+*/][\d.,() ]*\d\)*)+", [case.question]):
        return _arithmetic(case, expression.replace(",", ""))
    if case.mentions(r"^\W*(hello|hi\b|안녕)"):
        return case.say("안녕하세요. 무엇을 도와드릴까요?", "Hello. How can I help?")
    if case.mentions(r"thank|감사|고맙"):
        return case.say("도움이 되어 기쁩니다.", "You are welcome.")
    return case.say(
        "저는 Claude가 아니라 규칙 몇 개로 움직이는 시뮬레이션입니다. 이 쇼핑몰의 규정과 주문에만 답할 수 있습니다.",
        "I am a simulation made of a few rules, not Claude. I can only answer about this shop's policies and orders.",
    )


def _fee(case: Case, order_id: str) -> str:
    if not case.has("search_docs"):
        return _no_tool(case)
    lookups = [("search_docs", case.say("환불 수수료", "refund fee"))]
    if order_id and case.has("get_order"):
        lookups.append(("get_order", order_id))
    policy, *order = case.ask(*lookups)
    for result in (policy, *order):
        if result.failed:
            return _failed(case, result.text)
    rate = _last(r"(?is)^.*?(?:fee|수수료)[^%\n]{0,80}?(\d+(?:\.\d+)?)\s*%", [policy.text])
    if not rate:
        return case.say("검색 결과에 수수료율이 없습니다.", "The search results do not state a fee rate.")
    amount = _last(r"amount\W+(\d+)", [order[0].text]) if order else _amount(case.question)
    if not amount:
        return case.say(
            f"환불 수수료는 주문 금액의 {rate}%입니다. 금액을 알면 계산해 드릴 수 있습니다.",
            f"The refund fee is {rate}% of the order amount. I can work it out once I know the amount.",
        )
    if not case.has("calculate"):
        return case.say(f"환불 수수료는 {rate}%입니다. ", f"The refund fee is {rate}%. ") + _no_tool(case)
    [fee] = case.ask(("calculate", f"{amount} * {rate} / 100"))
    number = _last(r"^[^\d-]*(-?\d[\d,]*(?:\.\d+)?)\W*$", [fee.text]).replace(",", "")
    if fee.failed or not number:
        return _failed(case, fee.text)
    return case.say(
        f"환불 수수료는 {rate}%이므로, {_won(amount)}원 주문의 수수료는 {_won(number)}원입니다.",
        f"The refund fee is {rate}%, so on an order of {_won(amount)} won it is {_won(number)} won.",
    )


def _refund(case: Case, order_id: str) -> str:
    if case.has("get_order"):
        [order] = case.ask(("get_order", order_id))
        if order.failed:
            return _failed(case, order.text)
    [refund] = case.ask(("refund_order", order_id))
    if refund.failed:
        return (
            case.say(f"{order_id} 주문은 환불되지 않았습니다: ", f"Order {order_id} was not refunded: ") + refund.text
        )
    return (
        case.say(f"{order_id} 환불 요청의 결과입니다: ", f"The refund request for {order_id} returned: ") + refund.text
    )


def _order(case: Case, order_id: str) -> str:
    if not case.has("get_order"):
        return case.say(f"주문 번호 {order_id}, 알겠습니다.", f"Order {order_id}, noted.")
    [order] = case.ask(("get_order", order_id))
    return (
        _failed(case, order.text) if order.failed else case.say("주문 내역입니다: ", "Here is the order: ") + order.text
    )


def _policy(case: Case) -> str:
    if not case.has("search_docs"):
        return _no_tool(case)
    [found] = case.ask(("search_docs", case.question))
    if found.failed:
        return _failed(case, found.text)
    return case.say("검색한 규정입니다: ", "The policy search says: ") + found.text.partition("\n")[0][:400]


def _arithmetic(case: Case, expression: str) -> str:
    if not case.has("calculate"):
        return _no_tool(case)
    [result] = case.ask(("calculate", expression))
    return _failed(case, result.text) if result.failed else f"{expression} = {result.text}"


def _no_tool(case: Case) -> str:
    return case.say("저에게는 그것을 알아볼 방법이 없습니다.", "I have no way to find that out.")


def _failed(case: Case, text: str) -> str:
    return case.say("도구가 실패해서 답할 수 없습니다: ", "I cannot answer, because a tool failed: ") + text[:200]


def _last(pattern: str, texts: list[str]) -> str:
    """The last match in `texts`, or its group if it has any."""
    matches = [match for text in texts for match in re.finditer(pattern, text)]
    return matches[-1][matches[-1].lastindex or 0] if matches else ""


def _amount(question: str) -> str:
    match = re.search(AMOUNT, question)
    if not match:
        return ""
    unit = {"만": 10_000, "천": 1_000}.get((match[2] or "").strip(), 1)
    return str(round(float((match[1] or match[3]).replace(",", "")) * unit))


def _won(number: str) -> str:
    return f"{float(number):,.2f}".removesuffix(".00")
