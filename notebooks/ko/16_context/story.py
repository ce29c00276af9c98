"""The story of lesson 16: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import re
from dataclasses import replace

from anthropic import Anthropic

import agentlib
from agentlib import call, reply, say, shop
from agentlib.blocks import blocks_of, text_in
from agentlib.offline.case import Case
from agentlib.offline.tokens import estimate_request

GOAL = (
    r"(?m)(?:^Look up orders|^주문) A-(\d{4})(?: to |부터 )A-(\d{4})"
    r"(?:, one at a time, and total the amounts of those that are |까지 하나씩 조회해서, 상태가 )"
    r"(delivered|shipped|paid|refunded|cancelled)(?:|인 주문의 금액을 합산해 주세요)\.$"
)
FACT = r"(A-\d{4}) (\d+) (delivered|shipped|paid|refunded|cancelled)"
# These multiples of the input price, and the shortest prompt that is cached, differ from model to model.
CACHING_MODEL, CACHE_WRITE, CACHE_READ = "claude-haiku-5-5", 1.25, 0.1


def goal():
    return say(
        "주문 A-1001부터 A-1012까지 하나씩 조회해서, 상태가 delivered인 주문의 금액을 합산해 주세요.",
        "Look up orders A-1001 to A-1012, one at a time, and total the amounts of those that are delivered.",
    )


def aside():
    return say("서두르지 않아도 됩니다.", "There is no hurry.")


def summary_prompt():
    return say(
        "다음 대화에서 확인한 주문마다 번호, 금액, 상태를 적으세요. 앞선 메모에 있는 주문도 빠뜨리지 마세요.\n",
        "List the id, amount and status of each order seen in this conversation, including those in earlier notes.\n",
    )


def order_file(order_id):
    order = shop.Orders().get(order_id)
    scans = [f"2026-03-02 {hour:02}:00 HUB-{hour * 7 % 19:02} SCAN OK" for hour in range(24)]
    return "\n".join([f"{order['id']} {order['amount']} {order['status']}", *scans])


def clerk(request):
    """A stand-in for the model that knows only what is in the request. Offered no tools, it writes notes."""
    blocks = [block for message in request["messages"] for block in blocks_of(message["content"])]
    seen = "\n".join(block.get("text") or text_in(block.get("content")) for block in blocks)
    facts = {order_id: (int(amount), status) for order_id, amount, status in re.findall(FACT, seen)}
    if not request.get("tools"):
        notes = [f"{order_id} {amount} {status}" for order_id, (amount, status) in sorted(facts.items())]
        return reply(say("지금까지의 메모: ", "Notes so far: ") + "; ".join(notes))
    task = re.search(GOAL, seen)
    if not task and not facts:
        case = Case(request)
        return reply(case.declining(case.say("`checks.goal()`의 문장만 알고, 번호와 상태는 바꿔도 됩니다.", "I know only the sentence of `checks.goal()`, with any numbers and status.")))
    if not task:
        return reply(say("주문 기록은 보이는데, 이것으로 무엇을 해야 하나요?", "I can see some orders. What would you like me to do with them?"))
    wanted = [f"A-{number}" for number in range(int(task[1]), int(task[2]) + 1)]
    for order_id in wanted:
        if order_id not in facts:
            return reply(call("get_order", order_id=order_id))
    total = sum(facts[order_id][0] for order_id in wanted if facts[order_id][1] == task[3])
    return reply(say(f"{task[3]} 주문의 합계는 {total:,}원입니다.", f"The {task[3]} orders come to {total:,} won."))


def thinking_clerk(request):
    return replace(clerk(request), thinking=True)


def orders_asked_for(client):
    """The order that each request's latest result is about."""
    last_blocks = [blocks_of(request["messages"][-1]["content"])[0] for request in agentlib.sent_requests(client)]
    return " ".join(block["content"].split()[0] for block in last_blocks if block["type"] == "tool_result")


def measure(client):
    sizes = [estimate_request(request) for request in agentlib.sent_requests(client)]
    return say(
        f"요청 {len(sizes)}번, 가장 큰 요청 {max(sizes):,}토큰, 입력 합계 {sum(sizes):,}토큰",
        f"{len(sizes)} requests, the largest {max(sizes):,} tokens, {sum(sizes):,} input tokens in all",
    )


def cost_with_caching(client: Anthropic) -> int:
    """What the input that `client` sent would cost with caching on, in full-price tokens."""
    requests = agentlib.sent_requests(client)
    replay, cost = agentlib.client(["OK"] * len(requests)), 0.0
    for request in requests:
        # A request for a summary is never continued, so storing it would only make compaction look dearer.
        mark = {"cache_control": {"type": "ephemeral"}} if request.get("tools") else {}
        usage = replay.messages.create(**{**request, "model": CACHING_MODEL}, **mark).usage
        cost += usage.input_tokens + CACHE_WRITE * usage.cache_creation_input_tokens + CACHE_READ * usage.cache_read_input_tokens
    return round(cost)
