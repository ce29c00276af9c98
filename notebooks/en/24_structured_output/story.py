"""The story of lesson 24: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import json

from pydantic import BaseModel, Field

from agentlib import say


def json_please() -> str:
    return say("이메일에서 order_id와 amount를 뽑아 JSON으로만 답하세요.", "Take order_id and amount from the email. Reply with JSON only.")


def instructions() -> str:
    return say(
        "고객의 이메일을 읽고 양식을 채우세요. 이메일에 적힌 것만 쓰고, 없는 것은 null로 두세요.",
        "Fill in the form from the customer's email. Use only what the email says, and null for what it does not.",
    )


def soras_email() -> str:
    return say(
        "주문 A-1004로 받은 헤드폰이 부러진 채로 왔어요. 240,000원 전액을 돌려주세요. 소라 드림",
        "The headphones from order A-1004 arrived snapped in two. Please send back all 240,000 won. Sora",
    )


def hanas_email() -> str:
    return say(
        "지난주에 산 목도리가 저한테는 안 어울리네요. 28,000원을 환불받고 싶어요. 하나 드림",
        "The scarf that I bought last week does not suit me. I would like my 28,000 won back. Hana",
    )


def exchange_email() -> str:
    return say("주문 A-1008의 목도리 한 개를 L 사이즈로 바꿔 주세요.", "Please exchange the one scarf of order A-1008 for a size L.")


def colour_description() -> str:
    return say("고객이 원하는 색. 말하지 않았으면 null", "The colour wanted, or null if none is named")


def exchange_description() -> str:
    return say("상품을 다른 사이즈나 색으로 교환합니다.", "Exchange an item for another size or colour.")


def refusal() -> str:
    return say("그 요청은 도와드릴 수 없습니다.", "I cannot help with that.")


def not_in_email(field: str) -> str:
    return say(
        f"{field}의 값이 이메일에 없습니다. 이메일에 적힌 그대로 옮기세요. null을 쓸 수 있는 필드라면, 적혀 있지 않을 때 null로 두세요.",
        f"The value of {field} is not in the email. Copy it exactly, or use null if the email has none and the field allows it.",
    )


def loose_replies() -> list[str]:
    good = '{"order_id": "A-1004", "amount": 240000}'
    return [good, say("요청하신 JSON입니다.\n", "Here is the JSON.\n") + good, good.replace("order_id", "orderId"), good.replace("240000", '"240,000"')]


def hanas_ticket(order_id: str | None) -> str:
    evidence = say("저한테는 안 어울리네요", "does not suit me")
    return json.dumps({"order_id": order_id, "reason": "changed_mind", "amount": 28000, "evidence": evidence}, ensure_ascii=False)


class Review(BaseModel):
    stars: int = Field(ge=1, le=5)
    tags: list[str] = Field(max_length=2)
