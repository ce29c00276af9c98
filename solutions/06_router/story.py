"""The story of lesson 06: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

from agentlib import say, show_flow


def draw_router():
    yes = say("예", "yes")
    show_flow(
        [
            say("메시지를 정규화한다", "Normalise the message"),
            (say("비어 있는가?", "Is it empty?"), yes, say("None (도구 없음)", "None (no tool)")),
            (say("정확히 작별 인사인가?", "Is it exactly a goodbye?"), yes, "finish"),
            (say("파일을 언급하는가?", "Does it mention a file?"), yes, "read_file"),
            (say("숫자와 연산자가 세 개 이상인가?", "Three or more digits and operators?"), yes, "calculator"),
            "search",
        ]
    )


def labelled_cases():
    """Made up for this lesson. Both editions get the same cases, so that they get the same score."""
    return [
        ("What is the refund fee?", "search"),
        ("50000 * 0.1", "calculator"),
        ("Open receipt.txt", "read_file"),
        ("Thanks", "finish"),
        ("82000 - 8200", "calculator"),
        ("Read the file I sent", "read_file"),
        ("How do I edit my profile?", "search"),
        ("Did the policy change in 2024?", "search"),
        ("Can I return order A-1001?", "search"),
        ("환불 수수료가 얼마예요?", "search"),
        ("영수증 파일을 열어 주세요", "read_file"),
        ("감사합니다", "finish"),
    ]
