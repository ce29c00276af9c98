"""The story of lesson 12: its data, scripts and diagrams. The notebook reaches them through checks.py."""

from agentlib import call, reply, sample, say, show_flow


def fee_description():
    return say("상자 수에 따른 포장비를 계산합니다.", "Gives the wrapping fee for a number of boxes.")


def boxes_description() -> str:
    return say("상자 수", "The number of boxes")


def two_boxes():
    return say("2상자의 포장비는 얼마예요?", "What is the wrapping fee for 2 boxes?")


def draw_loop():
    no = say("아니요", "no")
    show_flow(
        [
            say("고객의 질문", "The customer's question"),
            (say("스텝이 남았는가?", "Any steps left?"), no, say("포기했다고 알린다", "Say that we gave up")),
            say("모델에게 묻는다", "Ask the model"),
            (say("도구를 원하는가?", "Does it want tools?"), no, say("텍스트와 중단 사유를 반환한다", "Return its text and stop reason")),
            say("도구를 실행한다", "Run them"),
        ],
        repeat_from=1,
        repeat_label=say("길어진 대화 기록을 가지고 다시", "again, with a longer history"),
    )


def hard_messages():
    """The eight messages that defeat lesson 09's rules, each with a script of what a model should do."""

    def search(ko, en):
        return call("search_docs", query=say(ko, en))

    def order(order_id):
        return call("get_order", order_id=order_id)

    def calculate(expression):
        return reply(call("calculate", expression=expression))

    fee = call("search_docs", query=sample.fee_query)
    return [
        (
            say("머그잔 2개를 18,000원에 샀어요. 환불 수수료는요?", "I bought 2 mugs for 18,000 won. What is the refund fee?"),
            [reply(fee), calculate("18000 * 0.1"), say("수수료는 1,800원입니다.", "The fee is 1,800 won.")],
        ),
        (
            say("주문 A-1002의 환불 수수료는 얼마예요?", "What is the refund fee for order A-1002?"),
            [reply(fee, order("A-1002")), calculate("82000 * 0.1"), say("수수료는 8,200원입니다.", "The fee is 8,200 won.")],
        ),
        (
            say("오만 원짜리 주문의 환불 수수료는요?", "What is the refund fee on fifty thousand won?"),
            [reply(fee), calculate("50000 * 0.1"), say("수수료는 5,000원입니다.", "The fee is 5,000 won.")],
        ),
        (
            say("50,000원짜리 키보드가 깨져서 왔어요. 환불 수수료는요?", "My 50,000 won keyboard arrived broken. What is the refund fee?"),
            [
                reply(search("파손 불량", "damaged faulty")),
                say("파손된 상품은 수수료 없이 전액 환불됩니다. 30일 안에 사진을 보내 주세요.", "There is no fee: a damaged item is refunded in full. Send us a photo within 30 days."),
            ],
        ),
        (
            say("(9000 + 21000) * 0.1은 얼마예요?", "What is (9000 + 21000) * 0.1?"),
            [calculate("(9000 + 21000) * 0.1"), say("3,000입니다.", "It is 3,000.")],
        ),
        (
            say("A-1004 주문은 담당자 승인이 필요할 만큼 큰 금액인가요?", "Is order A-1004 large enough to need staff approval?"),
            [
                reply(order("A-1004"), search("담당자 승인", "staff approval")),
                say("네. 240,000원이고, 100,000원이 넘는 주문의 환불에는 승인이 필요합니다.", "Yes. It is 240,000 won, and a refund of an order above 100,000 won needs approval."),
            ],
        ),
        (
            say("2025년에 산 물건도 수리해 주나요?", "Do you repair things bought in 2025?"),
            [
                reply(search("무상 수리", "repair warranty")),
                say("전자 제품은 1년 동안 무상으로 수리해 드립니다. 어떤 상품을 몇 월에 사셨나요?", "We repair electronic goods for free for one year. What did you buy, and in which month?"),
            ],
        ),
        (
            say("A-1001 말고 A-1002요. 배송됐나요?", "Not A-1001, I meant A-1002. Has it been delivered?"),
            [reply(order("A-1002")), say("네, A-1002는 배송이 완료되었습니다.", "Yes, A-1002 has been delivered.")],
        ),
    ]
