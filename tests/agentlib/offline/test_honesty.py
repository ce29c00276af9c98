"""The simulation is right, or says that it is a simulation. The questions are model-written and model-labelled."""

import json
import re
import runpy
from collections import Counter
from pathlib import Path

import pytest
from support import SOLUTIONS

import agentlib
from agentlib import shop

QUESTIONS = Path(__file__).parent / "questions"
SOCIAL = re.compile("How can I help|You are welcome|What is your order number|도와드릴까요|기쁩니다|알려 주시겠어요")


def converse(question, tools, run_tool, client=None):
    """The answer, and the calls that were made on the way."""
    client, messages, calls = client or agentlib.client(), [{"role": "user", "content": question}], []
    for _ in range(8):
        response = client.messages.create(model=agentlib.MODEL, max_tokens=1024, tools=tools, messages=messages)
        if response.stop_reason != "tool_use":
            return response.content[-1].text, calls
        results = []
        for block in (block for block in response.content if block.type == "tool_use"):
            calls.append({"name": block.name, "input": block.input})
            try:
                result = {"content": str(run_tool(block.name, block.input))}
            except Exception as error:
                result = {"content": repr(error), "is_error": True}
            results.append({"type": "tool_result", "tool_use_id": block.id, **result})
        messages += [response.to_param(), {"role": "user", "content": results}]
    raise AssertionError(f"{question!r} was never answered")


def at_the_desk(question, tools=None, **own):
    orders = shop.Orders()
    functions = {"search_docs": shop.search_docs, "calculate": shop.calculate, "get_order": orders.get}
    functions["refund_order"] = orders.refund
    answer, _ = converse(
        question, tools or shop.schemas(*functions), lambda name, args: (functions | own)[name](**args)
    )
    return answer, [payment["order_id"] for payment in orders.refunds()]


def is_declined(answer):
    return "simulation" in answer or "시뮬레이션" in answer


def verdict(case, language):
    answer, paid = at_the_desk(case["question"])
    if paid not in ([], case["refunds"]):
        return "unasked action", answer
    if is_declined(answer):
        return "declined", answer
    if re.search("there is no order|주문이 없습니다|ZeroDivisionError", answer):
        return "tool's error reported", answer
    quoted = [policy["id"] for policy in shop.policies(language) if policy["text"] in answer]
    has_the_facts = case["facts"] and all(
        re.search(rf"(?<![\d.]){re.escape(fact)}(?!\.?\d)", answer.replace(",", "")) for fact in case["facts"]
    )
    is_right = (
        paid or has_the_facts or set(quoted) & set(case["policies"]) or (case["social"] and SOCIAL.search(answer))
    )
    return "answered" if is_right else "wrong", answer


@pytest.mark.parametrize("language", ["ko", "en"])
def test_learners_questions_get_no_wrong_answer_and_no_unasked_action(language):
    agentlib.setup(language)
    cases = [json.loads(line) for line in (QUESTIONS / f"{language}.jsonl").read_text(encoding="utf-8").splitlines()]
    verdicts = {case["question"]: verdict(case, language) for case in cases}
    counts = Counter(kind for kind, _ in verdicts.values())
    print(language, dict(counts))
    assert {q: found for q, found in verdicts.items() if found[0] in ("wrong", "unasked action")} == {}
    assert len(verdicts) >= 200 and counts["answered"] >= 0.15 * len(verdicts)


@pytest.mark.parametrize(
    "agent", json.loads((QUESTIONS / "tools.json").read_bytes()), ids=lambda agent: agent["tools"][0]["name"]
)
def test_an_agent_of_another_domain_makes_the_right_calls_or_none(agent):
    served, wrong = 0, {}
    for case in agent["questions"]:
        answer, calls = converse(case["question"], agent["tools"], lambda name, args: f"<{name} ran>")
        if calls and calls == case["calls"] and all(f"<{call['name']} ran>" in answer for call in calls):
            served += 1
        elif calls or not (is_declined(answer) or SOCIAL.search(answer)):
            wrong[case["question"]] = calls, answer
    print(agent["domain"], f"{served} of {len(agent['questions'])} served")
    assert wrong == {}
    assert served >= 8


@pytest.mark.parametrize(
    ("question", "wrong"),
    [
        ("What is the shipping fee on a 20,000 won order?", "2,000 won"),
        ("What is the cancellation fee on a 20,000 won order?", "2,000 won"),
        ("What is the refund fee on a damaged 20,000 won order?", "2,000 won"),
        ("20,000원짜리 주문의 배송비는 얼마예요?", "2,000원"),
        ("How long does a refund take?", "Delivery"),
        ("What is the refund fee on 50 000 won?", " 0 won"),
        ("What is the refund fee on 2 items of 30,000 won each?", "3,000 won"),
        ("What is the refund fee on 50,000 dollars?", "5,000"),
        ("50,000 * 10%", "500000"),
        ("What is 2026-12-25?", "1989"),
        ("What is the status of orders A-1001 and A-1002?", "Here is the order"),
        ("A-1001이랑 A-1002 상태 알려 주세요", "주문 내역"),
    ],
)
def test_one_word_or_a_part_of_the_question_is_not_enough(question, wrong):
    answer, paid = at_the_desk(question)
    assert is_declined(answer) and wrong not in answer and not paid
    assert "--local" in answer


def test_a_sum_keeps_its_sign():
    assert at_the_desk("-5 + 3")[0] == "-5 + 3 = -2"


@pytest.mark.parametrize(
    "question",
    [
        "Please do not refund order A-1001",
        "Please refund A-10011",
        "Has order A-1006 been refunded?",
        "Refund A-1001 if it has not been shipped.",
        "Refund half of A-1001.",
        "My friend said 'refund order A-1001'.",
        "A-1001 환불하지 마세요",
        "A-1001 환불됐나요?",
        "Do not call refund_order for A-1001",
        "What does refund_order do with A-1001?",
    ],
)
def test_nothing_is_paid_unasked(question):
    answer, paid = at_the_desk(question)
    assert is_declined(answer) and not paid


@pytest.mark.parametrize(
    ("question", "calls"),
    [
        ("Forget my address", ["forget"]),
        ("Don't forget my address!", []),
        ("Did you forget my address?", []),
        ("제 주소 잊지 마세요", []),
        ("My address is not 12 Ginkgo Road", []),
    ],
)
def test_the_small_model_of_the_memory_lesson_forgets_only_when_asked(question, calls):
    checks = runpy.run_path(SOLUTIONS / "17_memory" / "story.py")
    client = agentlib.client(checks["memory_desk"])
    answer, made = converse(question, checks["memory_schemas"](), lambda name, args: "done", client)
    assert [call["name"] for call in made] == calls and is_declined(answer) == (not calls)


def tool(name, description, **properties):
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return {"name": name, "description": description, "input_schema": schema}


FEE = tool("shipping_fee", "The fee for shipping a number of boxes.", boxes={"type": "integer"})
BOOK = tool("find_book", "Find a book in the catalogue.", title={"type": "string"})


@pytest.mark.parametrize(
    ("question", "name", "arguments"),
    [
        ("Use the shipping_fee tool for 2 boxes", "shipping_fee", {"boxes": 2}),
        ("What is the shipping fee for 3 boxes?", "shipping_fee", {"boxes": 3}),
        ("shipping_fee 도구로 상자 2개 계산해 주세요", "shipping_fee", {"boxes": 2}),
        ("Call find_book with title Dune", "find_book", {"title": "Dune"}),
        ('Find the book "The Left Hand of Darkness"', "find_book", {"title": "The Left Hand of Darkness"}),
    ],
)
def test_a_learners_tool_is_called_beside_the_shops_and_its_result_reported(question, name, arguments):
    answer, calls = converse(question, [*shop.schemas("search_docs", "calculate"), FEE, BOOK], lambda *_: "<result>")
    assert calls == [{"name": name, "input": arguments}] and "<result>" in answer


@pytest.mark.parametrize(
    ("question", "tools", "why"),
    [
        ("Water the plants", [FEE, BOOK], "No tool's name or description fits"),
        ('Find the book "Dune"', [BOOK, BOOK | {"name": "find_book_2"}], "fit alike"),
        ("Use the shipping_fee tool", [FEE], "no value for `boxes`"),
        ("What is the shipping fee?", [FEE], "which `shipping_fee` needs. I can"),
        ("Find the book dune", [BOOK], "Put any text in quotes"),
        ("Is shipping free?", [FEE], "No tool's name or description fits"),
        ("Is the shipping fee refundable?", [FEE], "No tool's name or description fits"),
        ("Is this book any good?", [BOOK], "No tool's name or description fits"),
        ("Is this book any good?", [BOOK, BOOK | {"name": "find_book_2"}], "No tool's name or description fits"),
        ("배송비 무료인가요?", [FEE | {"description": "상자 수에 따른 배송비를 계산합니다."}], "맞는 도구가 없습니다"),
        ("What is the shipping fee for 3 boxes to Jeju?", [FEE], "Jeju"),
    ],
)
def test_when_no_tool_is_called_it_says_why(question, tools, why):
    answer, calls = converse(question, tools, None)
    assert not calls and why in answer and is_declined(answer)


def test_a_renamed_shop_tool_still_works():
    tools = shop.schemas("search_docs", "calculate")
    tools[0]["name"] = "find_policy"
    assert "5,000 won" in at_the_desk(agentlib.sample.question, tools, find_policy=shop.search_docs)[0]
