"""The story of lesson 21: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import inspect
import json
import re
from pathlib import Path

from agentlib import reply, sample, say, shop, show_flow
from agentlib.blocks import text_in
from agentlib.offline import passages, phrases
from agentlib.offline.case import Case
from agentlib.offline.desk import desk
from agentlib.offline.messages import build_message
from agentlib.settings import CONTEXT_WINDOW


def day():
    """A morning's questions, each with a fact that a right answer must hold."""
    fees = {"A-1002": "8,200", "A-1001": "5,000", "A-1004": "24,000", "A-1008": "2,800", "A-1009": "18,900"}
    return [
        *((sample.order_fee.replace("A-1002", order_id), fee) for order_id, fee in fees.items()),
        (sample.order_status, "shipped"),
        (sample.shipping_question, say("2~3일", "2 to 3")),
        (sample.question, "5,000"),
    ]


def prompt(name):
    """The system prompts "everything", "extract" and "wording"."""
    if name == "everything":
        policies = [f"{policy['title']}: {policy['text']}" for policy in shop.policies()]
        orders = [json.dumps(order, ensure_ascii=False) for order in shop.Orders().all()]
        return "\n".join([sample.system, *policies, *orders])
    return {
        "extract": say(
            "고객이 주문 한 건의 환불 수수료를 물으면 그 주문 번호만 답하세요. 아니면 NONE이라고 답하세요.",
            "If the customer asks for the refund fee on one order, reply with only its order number. Otherwise reply NONE.",
        ),
        "wording": say("이 JSON의 환불 수수료를 고객에게 한 문장으로 알려 주세요.", "Tell the customer the refund fee in this JSON, in one sentence."),
    }[name]


def fee_sentence(amount, fee):
    return say(f"{amount:,}원 주문의 환불 수수료는 {fee:,}원입니다.", f"The refund fee on an order of {amount:,} won is {fee:,} won.")


def without_tools(request):
    """Three more rules for the simulation: what it says under each of this lesson's prompts."""
    case, system = Case(request), text_in(request.get("system"))
    asked = phrases.read(case.question)
    if system == prompt("extract"):
        return asked.order_id if asked.kind == "asks_fee" and asked.order_id else "NONE"
    if system == prompt("wording"):
        facts = json.loads(case.question)
        return fee_sentence(facts["amount"], facts["fee"])
    order = next((line for line in system.splitlines() if asked.order_id and asked.order_id in line), "")
    rate = re.search(r"(\d+)%", system)
    delivered = re.search(r'"amount": (\d+), "status": "(delivered|shipped)', order)
    amount = delivered[1] if delivered else asked.amount
    if asked.kind == "asks_fee" and rate and amount:
        return fee_sentence(int(amount), int(amount) * int(rate[1]) // 100)
    if asked.kind == "asks_status" and order:
        return order
    passage = passages.answering(case.question, system).partition(": ")[2]
    return passage or case.declining(case.say("프롬프트에서 그 답을 찾지 못했습니다.", "I cannot find that in my prompt."))


class Meter:
    """A script for `agentlib.client` that plays the desk, and keeps the usage of each request."""

    def __init__(self):
        self.usages = []

    def __call__(self, request):
        step = desk(request) if request.get("tools") else reply(without_tools(request), thinking=True)
        usage = build_message(step, request, CONTEXT_WINDOW)["usage"]
        # Nothing here is cached, so the other counts are all 0.
        self.usages.append({key: usage[key] for key in ("input_tokens", "output_tokens")})
        return step


def count_lines(source):
    return sum(bool(line.strip()) and not line.strip().startswith("#") for line in source.splitlines())


def lines(*functions):
    """Lines of code, leaving out blank ones and comments."""
    return sum(count_lines(inspect.getsource(function)) for function in functions)


def package_lines(package):
    return sum(count_lines(path.read_text(encoding="utf-8")) for path in Path(package.__file__).parent.rglob("*.py"))


def draw_ladder():
    yes = say("예", "yes")
    show_flow(
        [
            (say("읽거나 쓸 문장이 없는가?", "No language to read or write?"), yes, say("모델 없이 함수", "A function, and no model")),
            (say("필요한 것이 짧은 프롬프트 하나에 들어가는가?", "Does all that it needs fit in one short prompt?"), yes, say("호출 한 번", "One call")),
            (say("단계를 미리 적을 수 있는가?", "Can you list the steps in advance?"), yes, say("워크플로", "A workflow")),
            (say("읽을 것이 대화 하나에 들어가는가?", "Does all that it reads fit in one conversation?"), yes, say("루프", "A loop")),
            say("루프와 서브에이전트", "A loop with subagents"),
            (say("다음 실행이 알아야 할 것이 있는가?", "Must the next run know something?"), yes, say("메모리를 더한다", "Add memory")),
        ]
    )


def run(right, *usages):
    return {"right": right, "usages": [{"input_tokens": tokens_in, "output_tokens": tokens_out} for tokens_in, tokens_out in usages]}


def look_up(order_id: str) -> str:
    if order_id == "down":
        raise ConnectionError("database")
    return f"{order_id}: 82000"


def clock() -> str:
    return "09:00"
