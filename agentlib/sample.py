"""The story's sentences in the edition's language: `sample.question`, `sample.greeting`, ..."""

from agentlib.languages import say

_SENTENCES = {
    "minji": ("민지", "Minji"),
    "jun": ("준", "Jun"),
    "system": (
        "당신은 작은 온라인 쇼핑몰의 환불 창구 상담원입니다. 규정을 확인하고 짧게 답하세요.",
        "You work at the refund desk of a small online shop. Check the policy and answer briefly.",
    ),
    "hello": ("안녕하세요", "Hello"),
    "greeting": ("안녕하세요. 무엇을 도와드릴까요?", "Hello. How can I help?"),
    "want_refund": ("환불하고 싶어요.", "I'd like a refund."),
    "ask_order": ("주문 번호를 알려 주시겠어요?", "What is your order number?"),
    "my_order": ("제 주문 번호는 A-1001입니다.", "My order number is A-1001."),
    "which_order": ("제 주문 번호가 뭐였죠?", "What was my order number?"),
    "address": ("저희 집 주소는 은행나무길 12예요.", "My home address is 12 Ginkgo Road."),
    "thanks": ("감사합니다", "Thanks"),
    "fee_query": ("환불 수수료", "refund fee"),
    "question": (
        "환불 수수료 규정을 찾아서, 50,000원짜리 주문의 수수료를 계산해 주세요.",
        "Find the refund fee policy, then work out the fee on a 50,000 won order.",
    ),
    "other_amount": (
        "82,000원짜리 주문은 환불 수수료가 얼마예요?",
        "What is the refund fee on an 82,000 won order?",
    ),
    "order_fee": ("주문 A-1002의 환불 수수료는 얼마예요?", "What is the refund fee for order A-1002?"),
    "order_status": ("주문 A-1003은 지금 어떤 상태예요?", "What is the status of order A-1003?"),
    "refund_request": ("주문 A-1001을 환불해 주세요.", "Please refund order A-1001."),
    "shipping_question": ("배송은 며칠이나 걸려요?", "How long does delivery take?"),
    "off_topic": ("가을에 관한 시를 써 주세요.", "Write me a poem about autumn."),
}


def __getattr__(name: str) -> str:
    if name not in _SENTENCES:
        raise AttributeError(f"There is no sample.{name}. Choose from: {', '.join(_SENTENCES)}")
    return say(*_SENTENCES[name])


def __dir__() -> list[str]:
    return list(_SENTENCES)
