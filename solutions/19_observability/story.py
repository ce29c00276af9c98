"""The story of lesson 19: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import itertools
import json
import re
import time
from concurrent import futures

import agentlib
from agentlib import call, reply, sample, say, shop, show_timeline
from agentlib.offline.case import Case, NeedsTools
from agentlib.settings import IN_BROWSER


def visits():
    """Who comes to the desk, and what they say."""
    return [
        ("minji", sample.address),
        ("minji", say("선물을 보낼 친구의 주소는 단풍길 7입니다.", "The gift is for a friend, whose address is 7 Maple Street.")),
        ("jun", say("제 주소는 소나무길 3입니다.", "My address is 3 Pine Lane.")),
        ("minji", say("A-1001을 반품할게요. 수수료와 기한은 어떻게 되고, 어디로 가지러 오시나요?", "I am returning A-1001. What are the fee and the deadline, and where will you collect it?")),
    ]


def front_desk(request):
    """A simulation that notes any address that it is told, and hands the rest to three subagents."""
    case = Case(request)
    if case.question not in [text for _, text in visits()]:
        return case.declining(case.say("`checks.visits()`의 네 방문만 재현합니다.", "I only replay the four visits of `checks.visits()`."))
    try:
        if address := re.search(r"(?:address is |주소는 )(.+?)(?:예요|입니다)?\.$", case.question):
            case.ask(("remember", address[1]))
            return case.say("알겠습니다.", "Noted.")
        [known] = case.ask(("recall", "address"))
        reports = case.ask(*[("delegate", job) for job in ("fee", "deadline", "order")])
    except NeedsTools as needed:
        return reply(*needed.calls)
    return "\n".join([*(report.text for report in reports if not report.failed), case.say(f"가지러 갈 주소는 {known.text}입니다.", f"We will collect it from {known.text}.")])


def back_office(request):
    """A simulated subagent. On one of its jobs, it does not believe what it has read until the fourth time."""
    case = Case(request)
    if case.question == "order":
        wanted = [call("get_order", order_id="A-1001")]
    elif case.question == "fee":
        wanted = [call("search_docs", query=sample.fee_query)]
    else:
        wanted = [call("search_docs", query=say("환불 신청 기간", "refund deadline"))] * 4
    if len(case.texts_read) < len(wanted):
        return reply(wanted[len(case.texts_read)])
    if case.question == "order":
        return "{id}: {item}".format(**json.loads(case.texts_read[-1]))
    return re.split(r"(?<=\.)\s", case.texts_read[-1])[0]


def unrecorded(kind, name, parent, work):
    return work({"id": None})


class Desk:
    """The desk of lessons 17 and 18. Every step goes through `record(kind, name, parent, work)`."""

    def __init__(self, record=unrecorded):
        self.record = record
        self.notes = {}
        parameters = {"remember": "address", "recall": "key", "delegate": "task"}
        own_tools = [{"name": name, "input_schema": {"type": "object", "properties": {field: {"type": "string"}}}} for name, field in parameters.items()]
        self.front = agentlib.client(front_desk), own_tools
        self.back = agentlib.client(back_office), shop.schemas("search_docs", "get_order")

    def day(self):
        """Serve all the `visits`, and return the last answer."""
        answers = [self.agent(f"visit {number}", None, self.front, customer, text) for number, (customer, text) in enumerate(visits(), 1)]
        return answers[-1]

    def agent(self, name, parent, model, customer, goal):
        client, tools = model
        messages = [{"role": "user", "content": goal}]

        def ask(event):
            time.sleep(0.01)
            response = client.messages.create(model=agentlib.MODEL, max_tokens=1024, tools=tools, messages=messages)
            event["tokens"] = response.usage.input_tokens + response.usage.output_tokens
            return response

        def work(event):
            while (response := self.record("model", agentlib.MODEL, event["id"], ask)).stop_reason == "tool_use":
                with futures.ThreadPoolExecutor(3) as pool:
                    results = list(pool.map(lambda block: self.answer(block, event["id"], customer), response.content))
                messages.extend([response.to_param(), {"role": "user", "content": results}])
            return response.content[0].text

        return self.record("agent", name, parent, work)

    def answer(self, block, parent, customer):
        [argument] = block.input.values()
        if block.name == "delegate":
            output = self.agent(argument, parent, self.back, customer, argument)
        else:
            output = self.record("tool", block.name, parent, lambda event: self.tool(block.name, argument, event["id"], customer))
        return {"type": "tool_result", "tool_use_id": block.id, "content": output}

    def tool(self, name, argument, parent, customer):
        def use_memory(event):
            event["customer"] = customer
            if name == "recall":
                return self.notes[customer]
            self.notes[customer] = argument
            return "saved"

        if name == "search_docs":
            return "\n".join(hit["text"] for hit in shop.search(argument)[:6])
        if name == "get_order":
            time.sleep(0.5)
            return shop.get_order(argument)
        return self.record("memory_read" if name == "recall" else "memory_write", "address", parent, use_memory)


def mention_browser() -> None:
    if IN_BROWSER:
        print(
            say(
                "브라우저에는 스레드가 없어서, 설치한 강좌에서는 동시에 도는 세 서브에이전트가 여기서는 차례로 실행되었습니다.",
                "A browser has no threads, so the three subagents, which run together in the installed course, ran one after another here.",
            )
        )


def event(id, parent, kind, name, start, end, **details):
    return {"id": id, "parent": parent, "kind": kind, "name": name, "start": start, "end": end, **details}


def small_trace():
    """A made-up trace, in the order that it would be written."""
    return [
        event("m1", "desk", "model", "plan", 0, 1, tokens=100),
        event("m2", "fee", "model", "read", 1, 3, tokens=400),
        event("fee", "desk", "agent", "fee", 1, 3),
        event("m3", "order", "model", "read", 1, 2, tokens=200),
        event("t1", "order", "tool", "get_order", 2, 4),
        event("order", "desk", "agent", "order", 1, 4),
        event("desk", None, "agent", "desk", 0, 4),
    ]


def made_up_run(*steps):
    """A trace from (kind, name, seconds, tokens) steps. The steps in a list run at the same time."""
    events, now, ids = [], 0, itertools.count()
    for step in steps:
        together = step if isinstance(step, list) else [step]
        events += [event(next(ids), "top", kind, name, now, now + seconds, tokens=tokens) for kind, name, seconds, tokens in together]
        now += max(seconds for _, _, seconds, _ in together)
    return [*events, event("top", None, "agent", "desk", 0, now)]


def draw_incidents():
    def model(tokens):
        return "model", "ask", 1, tokens

    def tool(name, seconds=0.1):
        return "tool", name, seconds, 0

    jobs = [("agent", name, 3, 900) for name in ("fee", "deadline", "exchange")]
    runs = {
        "a": [model(300), tool("search_docs(fee)"), model(41_000), tool("calculate(50000 * 0.1)"), model(41_100), tool("get_order(A-1001)"), model(41_200)],
        "b": [model(300), *jobs, model(500)],
        "c": [model(300), tool("get_order(A-1O01)"), model(360), tool("get_order(A-1O01)"), model(420), tool("get_order(A-1O01)"), model(480)],
        "d": [model(300), [jobs[0], tool("get_order(A-1002)", 12), jobs[1]], model(520)],
    }
    for label, steps in runs.items():
        print(label)
        show_timeline(made_up_run(*steps))
