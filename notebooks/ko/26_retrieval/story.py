"""The story of lesson 26: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

from agentlib import cite, language, reply, say, shop, show_flow
from agentlib.offline.script import Reply

SECTIONS = ("refunds", "returns", "delivery", "orders", "payment", "support")
# In Korean and in English: a question, and the phrases of the policies that a full answer needs.
QUESTIONS = [
    (("환불수수료가 얼마예요?", "주문 금액의 10%"), ("How much is the refund fee?", "10% of the order amount")),
    (("떨어뜨린 전자제품도 무상수리가 되나요?", "1년 동안 무상으로 수리", "보증하지 않습니다"), ("Do you repair electronic goods that I dropped?", "for free for one year", "does not cover damage")),
    (("환불은 며칠 안에 신청해야 하나요?", "14일 안에 환불을 신청"), ("How many days do I have to ask for a refund?", "within 14 days of receiving")),
    (("개봉한 화장품에 하자가 있으면 환불되나요?", "개봉한 식품과 화장품", "하자가 있는 경우는 예외"), ("Can opened cosmetics be refunded if they are faulty?", "Opened food and cosmetics", "Faulty items are the exception")),
    (("제주도는 배송비가 얼마예요?", "배송비는 3,000원", "4,000원이 추가"), ("What does shipping to Jeju cost?", "Shipping costs 3,000 won", "4,000 won more")),
    (("쿠폰을 두 장 쓸 수 있나요?", "한 장만"), ("Can I use two coupons on an order?", "one coupon per order")),
    (("일본으로도 보내 주나요?", "일본, 대만, 싱가포르"), ("Do you ship to Japan?", "Japan, Taiwan and Singapore")),
    (("배송 주소를 바꾸고 싶어요.", "주소를 바꿀 수"), ("I want to change my delivery address.", "change the address")),
    (("사이즈교환은 무료인가요?", "한 번 무료로 교환"), ("Is it free to exchange for another size?", "once, for free")),
    (("적립금은 언제까지 쓸 수 있나요?", "적립금 1원을 드리며 1년"), ("How long do my points last?", "points last a year")),
    (("영수증을 어디서 받나요?", "5년 동안 내려받을"), ("Where are my receipts?", "download a receipt")),
    (("무이자할부가 되나요?", "3개월까지 무이자"), ("Can I pay in instalments?", "split over 3 months")),
    (("택배가 분실되면 어떻게 하나요?", "7일 동안 바뀌지 않으면", "다시 받을지 전액을 환불받을지"), ("What happens if my parcel is lost?", "not changed for 7 days", "choose a replacement")),
    (("주말에도 상담을 하나요?", "다음 영업일에 차례로"), ("Do you answer at weekends?", "handled on the next working day")),
    (("선물을 반품하면 환불금은 누가 받나요?", "결제한 분에게"), ("Who gets the refund for a gift?", "the person who paid")),
    (("출고 전에 주문취소가 되나요?", "무료로 주문을 취소"), ("Can I cancel before it is shipped?", "cancel an order for free")),
    (("컵이 깨져서 왔어요.", "30일 안에 사진"), ("My mug came in pieces.", "photo within 30 days")),
    (("돈은 언제 들어와요?", "3일 안에 환불"), ("When will I get my money?", "within 3 working days")),
    (("아이디를 없애고 싶어요.", "바로 탈퇴"), ("How do I unregister?", "close their account")),
    (("캐나다에 사는데 살 수 있어요?", "일본, 대만, 싱가포르"), ("I live in Canada. Will you deliver here?", "Japan, Taiwan and Singapore")),
]


def pages(lang: str | None = None) -> dict[str, str]:
    """The policies as running text, one page for each section."""
    return {section: " ".join(policy["text"] for policy in shop.policies(lang) if policy["section"] == section) for section in SECTIONS}


def labelled(lang: str | None = None) -> list[tuple[str, list[str]]]:
    cases = [ko if (lang or language()) == "ko" else en for ko, en in QUESTIONS]
    return [(question, phrases) for question, *phrases in cases]


def limit(lang: str | None = None) -> int:
    """About three sentences. Korean says as much in half the characters."""
    return 120 if (lang or language()) == "ko" else 240


def wordy_question() -> str:
    return say("이 상품, 일본 주문도 할 수 있나요?", "Can I ask you to ship an order to Japan?")


def draw_retrieval() -> None:
    show_flow(
        [
            say("문서를 청크로 자른다", "Cut the pages into chunks"),
            say("청크와 질문을 색인어로 나눈다", "Split the chunks, and the question, into terms"),
            say("청크에 점수를 매겨 상위 k개를 고른다", "Score the chunks, and take the best k"),
            say("모델이 그 청크를 읽고 답한다", "The model reads those, and answers"),
            say("답을 출처와 대조한다", "Check the answer against its sources"),
        ]
    )


def three_questions() -> str:
    return say("환불 수수료와 신청 기한, 배송비를 알려 주세요.", "Tell me the refund fee, the deadline and the shipping cost.")


def hits() -> list[tuple[str, str]]:
    """Pages and chunks, as a search found them. The last was cut before a price went up."""
    texts = {policy["id"]: policy["text"].partition(". ")[0] + "." for policy in shop.policies()}
    return [("refunds", texts["refund-fee"]), ("refunds", texts["refund-window"]), ("delivery", texts["delivery-cost"].replace("3,000", "2,500"))]


def careless_reply() -> Reply:
    return reply(
        cite(say("환불 수수료는 10%입니다. ", "The refund fee is 10%. "), result=0),
        cite(say("30일 안에 신청하시면 됩니다. ", "You have 30 days to ask. "), result=1),
        cite(say("배송비는 2,500원입니다. ", "Shipping is 2,500 won. "), result=2),
        say("회원은 수수료가 없습니다.", "Members pay no fee."),
    )


def tricky_reply() -> Reply:
    return reply(
        cite(say("환불하시면 10%를 더 얹어 드립니다. ", "We add 10% to every refund. "), result=0),
        cite(say("신청 기한은 2주입니다.", "You have 2 weeks to ask."), result=1),
    )
