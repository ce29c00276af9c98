"""The story of lesson 18: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import re
import time

import anthropic

import agentlib
from agentlib import call, reply, say, shop, show_flow
from agentlib.offline.case import Case, NeedsTools
from agentlib.offline.tokens import estimate_request
from agentlib.settings import IN_BROWSER


def questions(count):
    """Up to six things that Minji wants to know."""
    return [
        say("상품을 환불하면 수수료가 얼마인가요?", "How much is the refund fee on a returned item?"),
        say("반품한 상품의 환불금은 언제 입금되나요?", "When does the refund for a returned item arrive?"),
        say("상품을 다른 사이즈로 교환할 수 있나요?", "Can I exchange an item for another size?"),
        say("상품이 파손되어 오면 어떻게 하나요?", "What if an item arrives damaged?"),
        say("선물 받은 상품도 반품할 수 있나요?", "Can I return an item that was a gift?"),
        say("발송 전에 주문을 취소할 수 있나요?", "Can I cancel an order before it ships?"),
    ][:count]


def read_widely(query):
    """The twelve best documents in full, one to a line."""
    return "\n".join(hit["text"] for hit in shop.search(query)[:12])


def delegate_schema():
    description = say(
        "조사 하나를 맡기고 짧은 보고를 받습니다. 맡는 쪽은 이 대화를 보지 못하니 필요한 내용을 task에 모두 적으세요.",
        "Hand over one piece of research and get a short report. It cannot see this conversation, so put all that it needs in task.",
    )
    return {"name": "delegate", "description": description, "input_schema": {"type": "object", "properties": {"task": {"type": "string"}}, "required": ["task"]}}


def researcher(request, together=False):
    """A simulation that knows the questions above, one to a line. It delegates them if it can, and otherwise searches."""
    case = Case(request)
    lines = case.question.splitlines()
    if not set(lines) <= set(questions(6)):
        return case.declining(case.say("`checks.questions(6)`의 질문만 조사할 수 있습니다.", "I can research only the questions of `checks.questions(6)`."))
    try:
        if case.has("delegate"):
            return "\n".join(result.text or "?" for result in case.ask(*[("delegate", line) for line in lines]))
        if not case.has("search_docs"):
            return case.say("검색 도구가 없습니다.", "I have no search tool.")
        searches = [("search_docs", line) for line in lines]
        found = case.ask(*searches) if together else [case.ask(search)[0] for search in searches]
    except NeedsTools as needed:
        return reply(*needed.calls)
    return "\n".join(re.split(r"(?<=\.)\s", result.text)[0] or "?" for result in found)


def batching_researcher(request):
    """Asks for all its searches in one reply."""
    return researcher(request, together=True)


def slow_researcher(request):
    """Keeps each request waiting, as a real model does for far longer."""
    time.sleep(0.04)
    return researcher(request)


def never_satisfied(request):
    """Searches again, whatever it has found."""
    return reply(call("search_docs", query=Case(request).question))


def input_tokens(client):
    """The estimated size of each request that `client` has sent."""
    return [estimate_request(request) for request in agentlib.sent_requests(client)]


def cost_with_cache(client: anthropic.Anthropic) -> int:
    """What the input of `client`'s requests would have cost with caching on, counted in ordinary input tokens."""
    # Always the default model, since the prices and the shortest prompt that is cached differ for others.
    settings = {"model": next(iter(agentlib.PRICES)), "cache_control": {"type": "ephemeral"}}
    replay = agentlib.client(lambda request: "ok")
    usages = [replay.messages.create(**request | settings).usage for request in agentlib.sent_requests(client)]
    return round(sum(usage.input_tokens + 1.25 * usage.cache_creation_input_tokens + 0.1 * usage.cache_read_input_tokens for usage in usages))


def mention_browser() -> None:
    if IN_BROWSER:
        print(
            say(
                "브라우저에는 스레드가 없어서 일이 하나씩 차례로 실행되므로, 본문에서 설명하는 동시 실행의 효과는 강좌를 설치해야 볼 수 있습니다.",
                "A browser has no threads, so here the tasks run one after another: to see the effect that the text describes, install the course.",
            )
        )


def draw_delegation():
    show_flow(
        [
            say("부모가 delegate(task)를 호출한다", "The parent calls delegate(task)"),
            say("task 하나만 든 새 대화가 시작된다", "A new conversation starts, holding only the task"),
            (say("서브에이전트가 도구를 원하는가?", "Does the subagent want tools?"), say("아니요", "no"), say("마지막 텍스트만 부모에게 가고, 대화는 버린다", "Its last text goes to the parent, and the conversation is dropped")),
            say("결과가 서브에이전트의 대화에 쌓인다", "The results pile up in the subagent's conversation"),
        ],
        repeat_from=2,
        repeat_label=say("레슨 12의 루프 그대로", "the loop of lesson 12, unchanged"),
    )


SEARCH = reply("Let me check.", call("search_docs", query="fee"), thinking=True)
