"""The story of lesson 25: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import json
import re
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from anthropic import Anthropic
from anthropic.types import Usage

import agentlib
from agentlib import call, reply, sample, say, shop
from agentlib.blocks import Json, text_in
from agentlib.offline.tokens import estimate_request
from agentlib.pictures.canvas import BLUE, GREEN, ORANGE, show

# Always the default model, since the prices and the shortest prompt that is cached differ for others.
MODEL = next(iter(agentlib.PRICES))
MARK = {"type": "ephemeral"}
WRITE, WRITE_FOR_AN_HOUR, READ = 1.25, 2, 0.1
QUESTIONS = {
    "refund-fee": ("상품을 환불하면 수수료가 얼마인가요?", "How much is the refund fee on a returned item?"),
    "refund-timing": ("반품한 상품의 환불금은 언제 입금되나요?", "When does the refund for a returned item arrive?"),
    "exchange": ("상품을 다른 사이즈로 교환할 수 있나요?", "Can I exchange an item for another size?"),
    "damaged": ("상품이 파손되어 오면 어떻게 하나요?", "What if an item arrives damaged?"),
    "gift-return": ("선물 받은 상품도 반품할 수 있나요?", "Can I return an item that was a gift?"),
    "cancel": ("발송 전에 주문을 취소할 수 있나요?", "Can I cancel an order before it ships?"),
}


def handbook() -> str:
    return "\n".join([sample.system, *(f"{policy['title']}: {policy['text']}" for policy in shop.policies())])


def questions() -> list[str]:
    return [say(*question) for question in QUESTIONS.values()]


def clerk(request: Json) -> str:
    """A simulation that answers `questions()` with the policy that each is about."""
    asked = text_in(request["messages"][-1]["content"])
    texts = {policy["id"]: policy["text"] for policy in shop.policies()}
    answers = [texts[name] for name, question in QUESTIONS.items() if say(*question) in asked]
    return " ".join(answers) or say("저는 시뮬레이션이라 `checks.questions()`의 질문만 압니다.", "I am a simulation, and know only `checks.questions()`.")


def parts_of(usage: Usage) -> tuple[int, int, int]:
    return usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0, usage.input_tokens


def summary(usages: Sequence[Usage]) -> str:
    """The input that was sent, and its cost in full-price tokens."""
    read, written, rest = (sum(parts_of(usage)[part] for usage in usages) for part in range(3))
    for_an_hour = sum(usage.cache_creation.ephemeral_1h_input_tokens for usage in usages if usage.cache_creation)
    sent, cost = read + written + rest, READ * read + WRITE * (written - for_an_hour) + WRITE_FOR_AN_HOUR * for_an_hour + rest
    share = f"{cost / (sent or 1):.0%}"
    return say(f"입력 {sent:,}토큰, 요금은 {cost:,.0f}토큰어치 ({share})", f"{sent:,} input tokens, billed as {cost:,.0f} ({share})")


def show_cache(usages: Sequence[Usage]) -> None:
    """One bar for each request: what was read, what was written, and the rest."""
    names = say(("캐시에서 읽음", "캐시에 씀", "제값"), ("read", "written", "full price"))
    colours, rows = (GREEN, ORANGE, BLUE), [parts_of(usage) for usage in usages]
    scale = max([1, *map(sum, rows)])
    legend = " ".join(f'<span style="color:{colour}">■</span>&nbsp;{name}' for name, colour in zip(names, colours, strict=True))
    bars, lines = [], []
    for number, row in enumerate(rows, 1):
        segments = "".join(f'<div style="flex:none;width:{size / scale:.2%};background:{colour}"></div>' for size, colour in zip(row, colours, strict=True))
        figures = " / ".join(f"{size:,}" for size in row)
        bars.append(
            f'<div style="display:flex;gap:8px;margin:3px 0"><div style="width:2em;text-align:right">{number}</div>'
            f'<div style="flex:1;display:flex">{segments}</div><div style="width:10em">{figures}</div></div>'
        )
        lines.append(f"{number:>3}  " + ", ".join(f"{name} {size:,}" for name, size in zip(names, row, strict=True)))
    caption = summary(usages)
    show(f'<div style="max-width:720px"><div>{legend}</div>{"".join(bars)}<b>{escape(caption)}</b></div>', "\n".join([*lines, caption]))


def user(content: Any) -> Json:
    return {"role": "user", "content": content}


def assistant(content: Any) -> Json:
    return {"role": "assistant", "content": content}


def text_block(text: str, **more: Any) -> Json:
    return {"type": "text", "text": text, **more}


def round_trip(number: int, name: str, arguments: Json, result: str) -> list[Json]:
    asked = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": arguments}
    return [assistant([asked]), user([{"type": "tool_result", "tool_use_id": asked["id"], "content": result}])]


def send(client: Anthropic, messages: list[Json], **settings: Any) -> Any:
    return client.messages.create(model=MODEL, max_tokens=1024, messages=messages, **settings)


def desk_request(messages: list[Json], tools: list[Json], *system: str) -> Json:
    """With a mark on the first block of the system prompt, and one at the end."""
    blocks = [text_block(system[0], cache_control=MARK), *map(text_block, system[1:])]
    return {"model": MODEL, "max_tokens": 1024, "tools": tools, "system": blocks, "messages": messages, "cache_control": MARK}


USUAL, SHUFFLED = "get_order refund_order calculate", "calculate get_order refund_order"
# Who asks, at what time, and the order in which the tools come.
MORNING = [("Minji", "09:01", USUAL), ("Minji", "09:02", USUAL), ("Minji", "09:04", SHUFFLED), ("Minji", "09:05", SHUFFLED), ("Jun", "09:07", USUAL), ("Jun", "09:08", SHUFFLED)]


def as_it_was(history: list[Json], question: str, offered: list[Json], now: str) -> Json:
    return desk_request([*history, user(question)], offered, f"[{now}] {handbook()}")


def morning(next_request: Callable[..., Json] = as_it_was) -> tuple[list[Json], list[Usage]]:
    """Four requests for Minji and two for Jun, and the usage of each."""
    client, histories, usages = agentlib.client(clerk), {}, []
    for (customer, now, order), question in zip(MORNING, questions(), strict=True):
        request = next_request(histories.get(customer, []), question, shop.schemas(*order.split()), now)
        response = client.messages.create(**request)
        histories[customer] = [*request["messages"], assistant(response.content[0].text)]
        usages.append(response.usage)
    return agentlib.sent_requests(client), usages


def size(messages: list[Json]) -> int:
    return estimate_request({"messages": messages})


def run_job(steps: int, make_room: Callable[..., list[Json]]) -> list[Usage]:
    """The usage of each request of a scripted job that reads one parcel's log at each step, with caching on."""
    tools = [{"name": "get_scans", "description": "Gives the scan log of one parcel.", "input_schema": {"type": "object", "properties": {"parcel": {"type": "string"}}}}]
    messages = [user(f"Read the scan logs of parcels P-1 to P-{steps}, one at a time, and list those that are late.")]
    usages: list[Usage] = []

    def late_in(request: Json) -> str:
        return "; ".join(re.findall(r"P-\d+ late", json.dumps(request["messages"]))) or "None is late so far."

    def summarise(old: list[Json]) -> str:
        # Nothing will continue this request, so it has no mark.
        response = send(writer, [user("List the late parcels in this conversation.\n" + json.dumps(old))])
        usages.append(response.usage)
        return response.content[0].text

    writer = agentlib.client(late_in)
    client = agentlib.client([*(reply(call("get_scans", parcel=f"P-{number}")) for number in range(1, steps + 1)), late_in])
    for number in range(1, steps + 2):
        messages = make_room(messages, summarise)
        usages.append(send(client, messages, tools=tools, cache_control=MARK).usage)
        log = [f"P-{number} {'on time' if number % 7 else 'late'}", *(f"2026-03-02 {hour:02}:00 HUB-{hour * number % 19:02} SCAN OK" for hour in range(24))]
        messages = [*messages, *round_trip(number, "get_scans", {"parcel": f"P-{number}"}, "\n".join(log))]
    return usages


def subagents(**settings: Any) -> list[Usage]:
    """Six subagents as in lesson 18: each searches once, reads twelve documents and reports."""
    client, usages = agentlib.client(lambda request: "OK"), []
    for question in questions():
        found = "\n".join(hit["text"] for hit in shop.search(question)[:12])
        for messages in ([user(question)], [user(question), *round_trip(1, "search_docs", {"query": question}, found)]):
            usages.append(send(client, messages, tools=shop.schemas("search_docs"), **settings).usage)
    return usages
