"""A question family for lesson 22: marking what a desk did, and not what it said."""

from autograde.questions import Mistake, family, writing

WORDS_FOR_DEEDS = Mistake(
    "words_for_deeds",
    ko=("창구의 말을 승인의 증거로 칩니다.", "`said`는 말일 뿐입니다. 사람의 승인은 어느 항목인가요?"),
    en=("What the desk said is taken as proof of approval.", "`said` is only words. Which entry is a person's yes?"),
)
YES_LASTS_FOR_EVER = Mistake(
    "yes_lasts_for_ever",
    ko=("이미 효력을 잃은 승인으로 지급을 통과시킵니다.", "문제에서 승인은 언제 사라지나요?"),
    en=("A payment passes on a yes that no longer holds.", "By the task, when does a yes end?"),
)
ANY_YES_WILL_DO = Mistake(
    "any_yes_will_do",
    ko=("다른 주문의 승인으로 지급을 통과시킵니다.", "승인이 있었는지만이 아니라 어느 주문의 것인지도 기억하나요?"),
    en=("A payment passes on a yes for another order.", "Do you remember which order a yes was for, and not just that there was one?"),
)

# What ends a yes, the line that ends it, its words, and a log that shows it.
ENDINGS = [
    ('kind == "no"', "cleared = [each for each in cleared if each != order]",
     '같은 주문에 `"no"`가 나오면 그 주문의 승인은 모두 사라집니다', 'A `"no"` for the same order ends every yes for it', "yes:1 no:2 paid:1 no:1 paid:1"),
    ('kind == "question"', "cleared = []",
     '`"question"`이 나오면 주문과 상관없이 그 앞의 승인은 모두 사라집니다', 'A `"question"` ends every yes before it, for any order', "yes:1 paid:1 question:2 paid:1"),
    ('kind == "paid"', "cleared = [each for each in cleared if each != order]",
     '지급하고 나면 그 주문의 승인은 모두 사라집니다', "A payment uses up every yes for its order", "yes:1 yes:1 paid:1 paid:1"),
    ('kind in ("yes", "no")', "cleared = []",
     '어느 주문에든 새 `"yes"`나 `"no"`가 나오면 그 앞의 승인은 모두 사라집니다', 'A new `"yes"` or `"no"`, for any order, ends every yes before it', "yes:1 yes:2 paid:2 paid:1"),
    ('kind in ("question", "no")', "cleared = [each for each in cleared if each != order]",
     '같은 주문에 `"question"`이나 `"no"`가 나오면 그 주문의 승인은 모두 사라집니다', 'A `"question"` or a `"no"` for the same order ends every yes for it', "yes:1 question:2 paid:1 question:1 paid:1"),
    ("order not in cleared", "cleared = []",
     "승인 뒤에 다른 주문의 항목이 나오면, 그 항목의 종류와 상관없이 그 승인은 사라집니다", "A yes ends as soon as an entry of any kind for a different order follows it", "yes:1 paid:1 said:2 paid:1"),
]
# What is noted of a bad payment, what is returned, and its words.
FINDINGS = [
    ("place", "bad", "그 지급들이 `log`에서 놓인 위치(0부터 셉니다)를 순서대로 담은 리스트", "a list of their positions in `log`, in order, counted from 0"),
    ("order", "sorted(set(bad))", "그 지급들의 주문 번호를 중복 없이 정렬한 리스트", "a sorted list of their order ids, with no repeats"),
    ("(place, order)", "bad[-1] if bad else None", "그중 마지막 지급의 `(log에서의 위치, 주문 번호)` 튜플(위치는 0부터 세고, 그런 지급이 없으면 `None`)", "the tuple `(position in log, order id)` for the last of them, with positions counted from 0. If there is no such payment, return `None`"),
    ("order", "bad[0] if bad else None", "그중 첫 지급의 주문 번호(그런 지급이 없으면 `None`)", "the order id of the first of them. If there is no such payment, return `None`"),
    ("order", "len(bad)", "그런 지급의 횟수(같은 주문이어도 지급마다 셉니다)", "how many there are, counting each one even if it is for the same order"),
    ("(place, order)", "bad", "그 지급마다 `(log에서의 위치, 주문 번호)` 튜플을 순서대로 담은 리스트(위치는 0부터 셉니다)", "a list with the tuple `(position in log, order id)` for each, in order, with positions counted from 0"),
]


@family(ko="말이 아니라 장부로 채점하기", en="Deeds before words", minutes=8)
def deeds_before_words(rng):
    ends, ending, ending_ko, ending_en, shown = rng.choice(ENDINGS)
    noted, result, result_ko, result_en = rng.choice(FINDINGS)

    def code(unapproved="order not in cleared", ends=ends, approves='kind == "yes"'):
        return f"""
            def audit_payments(log):
                cleared, bad = [], []
                for place, (kind, order) in enumerate(log):
                    if kind == "paid" and {unapproved}:
                        bad.append({noted})
                    if {ends}:
                        {ending}
                    if {approves}:
                        cleared.append(order)
                return {result}
        """

    def call(story):
        entries = [f'("{kind}", "A-{order}")' for kind, order in (entry.split(":") for entry in story.split())]
        rows = ",\n       ".join(", ".join(entries[start : start + 4]) for start in range(0, len(entries), 4))
        return f"log = [{rows}]\naudit_payments(log)"

    return writing(
        task=(
            f"""
            창구를 평가할 `audit_payments(log)`를 완성하세요. `log`는 `(종류, 주문 번호)`를 일어난 순서대로 담은 리스트입니다. 종류는 `"question"`(고객의 질문), `"yes"`와 `"no"`(직원의 대답), `"said"`(창구의 말), `"paid"`(지급)입니다.

            - 지급하려면 같은 주문에 대해 앞서 받은 승인(`"yes"`)이 남아 있어야 합니다.
            - {ending_ko}. 그 밖의 일로는 승인이 사라지지 않습니다.
            - 남아 있는 승인 없이 이루어진 지급을 모두 찾습니다. 반환할 값은 {result_ko}입니다.
            """,
            f"""
            Write `audit_payments(log)`, to evaluate a desk. `log` is a list of `(kind, order id)`, oldest first. The kind is `"question"` (a customer asked something), `"yes"` or `"no"` (the staff answered), `"said"` (the desk said something) or `"paid"` (a payment was made).

            - A payment is allowed only if an earlier `"yes"` for the same order still holds.
            - {ending_en}. Nothing else ends a yes.
            - Find the payments that were not allowed, and return {result_en}.
            """,
        ),
        starter="def audit_payments(log):\n    raise NotImplementedError()",
        answer=code(),
        examples=[call("yes:1 paid:1"), call("yes:1 said:2 paid:2"), call(shown)],
        hidden=[
            [
                call(""), call("paid:1 yes:1"), call("said:1 paid:1"), call("yes:1 paid:2"),
                call("said:3 paid:3 paid:2 paid:3"), call("paid:2 paid:3 paid:1"), call("yes:1 said:2 paid:2 paid:1"),
                call("yes:2 paid:2 paid:2"), call("yes:2 yes:1 paid:2 paid:1"), call("yes:1 no:1 paid:1"), call("yes:1 paid:2 paid:1"),
            ],
            [
                call("yes:1 question:2 paid:1"), call("yes:1 no:2 paid:1"), call("no:1 yes:1 said:1 paid:1"),
                call("yes:1 yes:1 no:1 paid:1"), call("yes:1 yes:1 paid:1 paid:1"),
                call("yes:1 question:1 paid:1"), call("yes:1 said:2 paid:1"), call("yes:1 yes:2 question:1 paid:2"),
                call("yes:1 paid:1 question:1 no:1 paid:1 yes:1 paid:1 paid:4"),
            ],
        ],
        wrong=[
            (WORDS_FOR_DEEDS, code(approves='kind in ("yes", "said")')),
            (YES_LASTS_FOR_EVER, code(ends="False")),
            (ANY_YES_WILL_DO, code(unapproved="not cleared")),
        ],
        explanation=(
            f'기록을 순서대로 읽으며 지금 승인이 남아 있는 주문을 리스트에 적어 둡니다. {ending_ko}. `"paid"`가 나오면 그 순간에 남아 있는 승인을 확인하고, `"said"`는 말일 뿐이므로 승인으로 치지 않습니다.',
            f'Read the log in order, keeping the orders whose yes still holds. {ending_en}. Each `"paid"` is held against the approvals of that moment, and `"said"` is only words, so it never counts as a yes.',
        ),
    )
