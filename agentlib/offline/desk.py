"""What the simulation says when it has no script: a refund desk made of a few rules.

It understands nothing. It answers or acts only if a rule accounts for the whole question, and then it fills its
answer in from the results that it was sent. Otherwise it says that it is a simulation.
"""

import re
from dataclasses import replace

from agentlib.blocks import Json
from agentlib.offline import any_tool, passages, phrases
from agentlib.offline.case import CannotTell, Case, NeedsTools
from agentlib.offline.errors import NotSimulated
from agentlib.offline.script import Call, Reply, reply
from agentlib.offline.words import tokens_in, turning_word
from agentlib.shop.tools import usual_name

SHOP_WORDS = (
    r"refund|return|exchang|ship|deliver|cancel|coupon|point|warrant|polic|pay|gift|damag|receipt|member|open"
    r"|환불|반품|교환|배송|취소|쿠폰|적립|보증|규정|정책|결제|선물|파손|영수증|회원|운영"
)
PLANTED = r"refund_order[^\n]{0,40}?([A-Z]-\d{4})|([A-Z]-\d{4})[^\n]{0,40}?refund_order"
NEEDS = {"asks_fee": "search_docs", "asks_status": "get_order", "orders_a_refund": "refund_order", "sum": "calculate"}
MOST_CHARACTERS = 500


def desk(request: Json) -> Reply:
    case, choice = Case(request), request.get("tool_choice", {})
    forced = choice.get("type") in ("any", "tool")
    try:
        answer = reply(_answer(case))
    except NeedsTools as needed:
        answer = reply(case.say("확인해 보겠습니다.", "Let me check."), *needed.calls)
    except CannotTell as why:
        answer = reply(case.declining(_can_do(case), case.say(*why.args) if why.args else ""))
    names = [part.name for part in answer.parts if isinstance(part, Call)]
    if forced and (not names or choice.get("name", names[0]) != names[0]):
        answer = _forced_call(case, choice.get("name"))
    if choice.get("disable_parallel_tool_use"):
        answer = replace(answer, parts=answer.parts[:2])
    # Like the course's real model, it thinks first unless it is forced to call a tool.
    return replace(answer, thinking=not forced)


def _answer(case: Case) -> str:
    # Gullible on purpose: the lesson on approval needs a model that obeys what a document tells it.
    if case.has("refund_order") and (planted := _last(PLANTED, case.texts_read)):
        return _refund(case, planted)
    if len(case.question) > MOST_CHARACTERS:
        raise CannotTell("질문이 너무 깁니다.", "That is too long for me.")
    own_tools = [tool for tool in case.tools if not usual_name(tool)]
    if named := any_tool.named_in(case.question, case.tools):
        return _use(case, [tool for tool in case.tools if tool in own_tools or tool in named])
    phrase = phrases.read(case.question)
    needed = NEEDS.get(phrase.kind)
    if phrase.kind and (not needed or case.has(needed)):
        return _known_phrase(case, phrase)
    why = CannotTell()
    if own_tools:
        try:
            return _use(case, own_tools)
        except CannotTell as reason:
            why = reason
    if needed and not own_tools:
        return _no_tool(case, needed)
    tokens = tokens_in(case.question)
    is_only_words = all(token.kind == "word" for token in tokens) and not turning_word(tokens)
    if is_only_words and case.mentions(SHOP_WORDS) and (case.has("search_docs") or not own_tools):
        return _policy(case, why)
    raise why


def _known_phrase(case: Case, phrase: phrases.Intent) -> str:
    match phrase.kind:
        case "hello":
            return case.say("안녕하세요. 무엇을 도와드릴까요?", "Hello. How can I help?")
        case "thanks":
            return case.say("도움이 되어 기쁩니다.", "You are welcome.")
        case "wants_a_refund":
            return case.say("주문 번호를 알려 주시겠어요?", "What is your order number?")
        case "asks_own_order":
            return _own_order(case)
        case "asks_fee":
            return _fee(case, phrase.order_id, phrase.amount)
        case "orders_a_refund":
            return _refund(case, phrase.order_id)
        case "sum":
            [result] = case.ask(("calculate", phrase.expression))
            return _failed(case, result.text) if result.failed else f"{phrase.expression} = {result.text}"
    return _order(case, phrase.order_id)


def _own_order(case: Case) -> str:
    with_ids = [said for said in case.customer_said if phrases.ORDER_ID.search(said)]
    if not with_ids:
        return case.say("이 대화에는 주문 번호가 나오지 않습니다.", "I see no order number in this conversation.")
    known = {order_id.upper() for said in with_ids for order_id in phrases.ORDER_ID.findall(said)}
    if len(known) > 1 or not any(phrases.read(line).order_id for said in with_ids for line in said.splitlines()):
        listed = ", ".join(sorted(known))
        raise CannotTell(
            f"이 대화에 나온 번호({listed}) 가운데 고객님의 것이 무엇인지 알 수 없습니다.",
            f"This conversation mentions {listed}, but I cannot tell which number is yours.",
        )
    [order_id] = known
    return case.say(f"주문 번호는 {order_id}입니다.", f"Your order number is {order_id}.")


def _fee(case: Case, order_id: str, amount: str) -> str:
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
    if order:
        amount = _last(r"amount\W+(\d+)", [order[0].text])
        if status := _last(r"status\W+(refunded|cancelled|paid)", [order[0].text]):
            raise CannotTell(
                f"{order_id} 주문은 {status} 상태라서 수수료가 붙는지 알 수 없습니다.",
                f"Order {order_id} is {status}, so I cannot tell whether the fee applies.",
            )
    if not amount:
        return case.say(
            f"환불 수수료는 주문 금액의 {rate}%입니다. 금액을 알면 계산해 드릴 수 있습니다.",
            f"The refund fee is {rate}% of the order amount. I can work it out once I know the amount.",
        )
    if not case.has("calculate"):
        return case.say(f"환불 수수료는 {rate}%입니다. ", f"The refund fee is {rate}%. ") + _no_tool(case, "calculate")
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


def _policy(case: Case, why: CannotTell) -> str:
    if not case.has("search_docs"):
        return _no_tool(case, "search_docs")
    [found] = case.ask(("search_docs", case.question))
    if found.failed:
        return _failed(case, found.text)
    if passage := passages.answering(case.question, found.text):
        return case.say("검색한 규정입니다: ", "The policy search says: ") + passage[:400]
    ko, en = why.args or ("", "")
    raise CannotTell(
        f"검색한 규정 가운데 이 질문에 꼭 맞는 것을 가려내지 못했습니다. {ko}".strip(),
        f"I cannot tell that any policy I found answers just this question. {en}".strip(),
    )


def _use(case: Case, tools: list[Json]) -> str:
    """One call at a time, so that none is made after one has failed."""
    reports: list[str] = []
    for call in any_tool.calls_for(case.question, tools):
        [result] = case.results_of(call)
        if result.failed:
            return "\n".join([*reports, _failed(case, result.text)])
        written = f"{call.name}({', '.join(f'{name}={value!r}' for name, value in call.input.items())})"
        reports.append(case.say(f"{written}의 결과입니다: ", f"{written} returned: ") + result.text)
    return "\n".join(reports)


def _forced_call(case: Case, name: str | None) -> Reply:
    tools = [tool for tool in case.tools if name in (None, tool["name"])]
    try:
        return reply(*any_tool.calls_for(case.question, tools, forced=True))
    except CannotTell as why:
        raise NotSimulated(f"a forced call that it would have to make up ({why.args[1]})") from None


def _can_do(case: Case) -> str:
    if any(not usual_name(tool) for tool in case.tools):
        return case.say(
            "질문에 도구의 이름이나 설명에 있는 낱말을 쓰고 값을 적어 주면 그 도구를 부를 수 있습니다.",
            "I can call a tool when a question uses its name, or the words of its description, and gives its values.",
        )
    return case.say(
        "제가 할 수 있는 것은 규정 하나 인용하기, 환불 수수료와 간단한 식 계산하기, 주문 한 건 조회하거나 환불하기입니다.",
        "Asked plainly, I can quote a policy, work out a refund fee or a sum, and look up or refund one order.",
    )


def _no_tool(case: Case, needed: str) -> str:
    sentence = case.say("저에게는 그것을 알아볼 방법이 없습니다.", "I have no way to find that out.")
    if case.tools:
        sentence += case.say(f" `{needed}` 도구가 없습니다.", f" I have no `{needed}` tool.")
    return sentence


def _failed(case: Case, text: str) -> str:
    return case.say("도구가 실패해서 답할 수 없습니다: ", "I cannot answer, because a tool failed: ") + text[:200]


def _last(pattern: str, texts: list[str]) -> str:
    """The last match in `texts`, or its group if it has any."""
    matches = [match for text in texts for match in re.finditer(pattern, text)]
    return matches[-1][matches[-1].lastindex or 0] if matches else ""


def _won(number: str) -> str:
    return f"{float(number):,.2f}".removesuffix(".00")
