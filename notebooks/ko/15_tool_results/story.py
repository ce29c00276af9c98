"""The story of lesson 15: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import json

from agentlib import call, reply, sample, say, shop
from agentlib.blocks import blocks_of, text_in


def count_question():
    return say("환불과 관련된 규정은 모두 몇 건인가요?", "How many of your policies are about refunds?")


def method_question():
    return say("환불받은 돈은 어디로 들어오나요?", "Where does my refund go?")


def last_result(request):
    results = [block for block in blocks_of(request["messages"][-1]["content"]) if block["type"] == "tool_result"]
    return text_in(results[-1].get("content")) if results else None


def counting_model(request):
    """Searches once. It reports the total if the result gives one, and otherwise counts what it sees."""
    text = last_result(request)
    if text is None:
        return reply(call("search_docs", query=sample.fee_query))
    found = json.loads(text)
    count = found["total"] if isinstance(found, dict) else len(found)
    return say(f"모두 {count}건입니다.", f"There are {count}.")


def paging_model(request):
    """Looks for the policy on where a refund goes, and turns the page if the result names a next one."""
    text = last_result(request)
    if text is None:
        return reply(call("search_docs", query=sample.fee_query))
    found = json.loads(text)
    for hit in found.get("hits") or found.get("items") or []:
        if hit["id"] == "refund-method":
            return hit["snippet"]
    if found.get("next_page"):
        return reply(call("search_docs", query=sample.fee_query, page=found["next_page"]))
    return say("제가 볼 수 있는 결과에는 나오지 않습니다.", "It is not in the results that I can see.")


def order_with_scans(order_id):
    scans = [f"2026-03-{2 + number // 24:02} {number % 24:02}:00 HUB-{number * 7 % 19:02} SCAN OK" for number in range(400)]
    return "\n".join([shop.get_order(order_id), *scans])


def broken_order_service(order_id):
    frames = [f"  at shop.orders.Pool.acquire(Pool.java:{100 + number})" for number in range(250)]
    raise ConnectionError("\n".join([say("503 주문 서버 점검 중", "503 the order service is down for maintenance"), *frames]))
