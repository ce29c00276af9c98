"""Question families for lesson 15: fitting a result into its room, and what a result costs."""

from autograde.questions import Mistake, family, mending, prediction

EXACT_FIT_REFUSED = Mistake(
    "exact_fit_refused",
    ko=("남은 자리에 딱 맞는 글을 넘치는 것으로 칩니다.", "길이가 남은 자리와 같으면 들어가나요?"),
    en=("A text that fits exactly is taken for too long.", "Does a text fit when its length equals the room left?"),
)
ROOM_NOT_USED_UP = Mistake(
    "room_not_used_up",
    ko=("글을 담아도 남은 자리가 그 길이만큼 줄지 않습니다.", "한도는 글 하나가 아니라 전체의 글자 수입니다."),
    en=("The room left does not shrink by the length of what is kept.", "The limit is on the characters of all the texts together."),
)
MISFIT_MISHANDLED = Mistake(
    "misfit_mishandled",
    ko=("들어가지 않는 글을 만난 뒤의 동작이 문제와 다릅니다.", "그 뒤에 더 짧은 글이 있으면 담아야 하나요?"),
    en=("After a text that does not fit, it does not do as the task says.", "If a shorter text follows, should it be kept?"),
)
WRONG_END_FIRST = Mistake(
    "wrong_end_first",
    ko=("행을 보는 순서가 문제와 다릅니다.", "`sorted`는 `key`가 작은 것부터 놓습니다. 어느 행이 먼저여야 하나요?"),
    en=("The rows are tried in the wrong order.", "`sorted` puts the smallest `key` first. Which row should come first?"),
)
CUT_MISREPORTED = Mistake(
    "cut_misreported",
    ko=("얼마나 뺐는지를 모델에게 틀리게 알립니다.", "그 수는 무엇을 센 것이어야 하나요?"),
    en=("The model is told the wrong thing about what was left out.", "What should that number count?"),
)
BILLED_ONCE = Mistake(
    "billed_once",
    ko=("결과마다 한 번씩만 셌습니다.", "API는 아무것도 기억하지 않습니다. 다음 요청에는 무엇이 실리나요?"),
    en=("Each result is counted only once.", "The API remembers nothing. What does the next request carry?"),
)
NOTICE_IS_FREE = Mistake(
    "notice_is_free",
    ko=("잘랐다는 표시의 길이를 세지 않았습니다.", "표시도 글자입니다. 몇 글자인가요?"),
    en=("The notice of a cut is not counted.", "The notice is characters too. How many?"),
)

# The field that sorts the rows, the key, the key that it is confused with, and its words.
ORDERS = [
    ("score", "-row.score", "row.score", "`score`가 높은", "highest `score`"),
    ("age", "row.age", "-row.age", "`age`가 작은", "lowest `age`"),
]
MISFITS = {"break": ("거기서 멈춥니다", "stop there"), "continue": ("그 행만 건너뜁니다", "skip just that row")}
# What is reported, what is reported by mistake, and its words.
REPORTS = [
    ("len(rows) - len(kept)", "len(kept)", "담지 못한 행의 수", "the number of rows left out"),
    ("len(rows)", "len(kept)", "받은 행의 전체 개수", "the number of rows given"),
    ('sum(len(row.text) for row in rows) - len("".join(kept))', "len(rows) - len(kept)", "담지 못한 글의 글자 수 합계", "the total number of characters in the texts left out"),
]


@family(ko="자리에 맞게 담기", en="Rows that fit", minutes=5)
def rows_that_fit(rng):
    field, key, other_key, order_ko, order_en = rng.choice(ORDERS)
    misfit, other_misfit = rng.sample(list(MISFITS), 2)
    report, other_report, report_ko, report_en = rng.choice(REPORTS)

    def code(key=key, over=">", misfit=misfit, used="len(row.text)", report=report):
        return f"""
            def pack_rows(rows, room):
                kept = []
                for row in sorted(rows, key=lambda row: {key}):
                    if len(row.text) {over} room:
                        {misfit}
                    kept.append(row.text)
                    room -= {used}
                return kept, {report}
        """

    bugs = [
        (WRONG_END_FIRST, code(key=other_key),
         f"`sorted`는 `key`가 작은 것부터 놓습니다. {order_ko} 행이 먼저 오려면 `key`가 `{key}` 값이어야 합니다.",
         f"`sorted` puts the smallest `key` first. For the {order_en} to come first, the key must be `{key}`."),
        (EXACT_FIT_REFUSED, code(over=">="),
         "길이가 남은 자리와 같은 글도 들어갑니다. 넘치는 것은 `len(row.text) > room`일 때뿐입니다.",
         "A text as long as the room left still fits. It is too long only when `len(row.text) > room`."),
        (MISFIT_MISHANDLED, code(misfit=other_misfit),
         f"`break`는 남은 행을 모두 버리고, `continue`는 더 짧은 글에 기회를 줍니다. 이 문제에 맞는 것은 `{misfit}`입니다.",
         f"`break` drops all the remaining rows, and `continue` gives shorter texts a chance. This task calls for `{misfit}`."),
        (ROOM_NOT_USED_UP, code(used="1"),
         "`room`은 행이 아니라 글자의 수입니다. 1씩만 빼면 합계가 한도를 넘으므로 담은 글의 길이를 빼야 합니다.",
         "`room` counts characters, not rows. Taking off 1 lets the total pass the limit, so take off the text's length."),
        (CUT_MISREPORTED, code(report=other_report),
         f"`{other_report}` 값은 {report_ko}와 다릅니다. 모델은 이 수로만 무엇이 빠졌는지 알 수 있습니다.",
         f"`{other_report}` is not {report_en}. That number is the model's only sign of what is missing."),
    ]
    mistake, starter, *explanation = rng.choice(bugs)

    def call(room, *rows):
        made = ", ".join(f'FoundRow("{text}", {score}, {age})' for text, score, age in rows)
        return f"pack_rows([{made}], {room})"

    shown = 'rows = [FoundRow("fee", 2, 9), FoundRow("delivery", 5, 4),\n        FoundRow("refund", 7, 1)]\n'
    mixed = [("tax", 1, 2), ("exchange", 4, 3), ("", 0, 9), ("gift", 9, 5), ("box", 4, 0), ("box", 3, 3), ("coupon", 6, 1)]
    return mending(
        task=(
            f"""
            `pack_rows(rows, room)`은 검색 결과(`FoundRow`)의 리스트 `rows`에서 각 행의 글(`text`)을 골라 담아야 합니다. 담은 글은 모두 합쳐 `room`글자 이하여야 합니다. 버그 하나를 고치세요.

            - {order_ko} 행부터 봅니다. `{field}`가 같은 행끼리는 받은 순서대로 봅니다.
            - 남은 자리에 통째로 들어가지 않는 글을 만나면 {MISFITS[misfit][0]}.
            - 반환하는 튜플의 첫째는 담은 글의 리스트, 둘째는 {report_ko}입니다. `rows`는 바꾸지 않습니다.
            """,
            f"""
            `pack_rows(rows, room)` gets a list of search results (`FoundRow`s), and should pick which of their `text`s to keep. The texts kept may have at most `room` characters in all. Mend the one bug.

            - It tries the rows with the {order_en} first. Rows with the same `{field}` are tried in the order given.
            - At a text that does not fit whole in the room left, it should {MISFITS[misfit][1]}.
            - It returns a tuple: the list of texts kept, and {report_en}. `rows` does not change.
            """,
        ),
        given="""
            from dataclasses import dataclass

            @dataclass
            class FoundRow:
                text: str
                score: int
                age: int
        """,
        starter=starter,
        mistake=mistake,
        answer=code(),
        examples=[shown + "pack_rows(rows, 14)", shown + "pack_rows(rows, 10)"],
        hidden=[
            call(5),
            call(99, ("bb", 5, 2), ("ccc", 5, 1), ("a", 5, 3), ("ee", 2, 7), ("fff", 3, 7), ("d", 1, 7)),
            *(call(room, *mixed) for room in (0, 9, 10, 13, 27, 99)),
            shown + "pack_rows(rows, 99)\n[row.text for row in rows]",
        ],
        wrong=[(other, source) for other, source, *_ in bugs if source != starter],
        explanation=explanation,
    )


@family(ko="결과 하나의 비용", en="What a result costs", minutes=3)
def what_a_result_costs(rng):
    limit = rng.choice([10, 20, 30])
    sizes = rng.sample([rng.randrange(2, 9), limit, limit + rng.choice([10, 40, 70])], 3)
    over = rng.choice([">", ">="])
    kept = rng.choice([f"{limit}", f"{limit} - len(notice)"])
    bill_first = rng.random() < 0.5

    def code(notice="[cut]", carried="history"):
        steps = ["history.append(result)", f"bill += sum(len(each) for each in {carried})"]
        first, second = reversed(steps) if bill_first else steps
        return f"""
            history, bill, notice = [], 0, "{notice}"
            for result in [{", ".join(f'"x" * {size}' for size in sizes)}, "ok"]:
                if len(result) {over} {limit}:
                    result = result[:{kept}] + notice
                {first}
                {second}
        """

    cut = limit if "notice" in kept else limit + 5
    times = "3, 2, 1, 0" if bill_first else "4, 3, 2, 1"
    edge_ko, edge_en = ("그대로 남습니다", "is left alone") if over == ">" else ("잘립니다", "is cut too")
    return prediction(
        code=code(),
        asked=["[len(each) for each in history]", "bill"],
        wrong=[(BILLED_ONCE, code(carried="history[-1:]")), (NOTICE_IS_FREE, code(notice=""))],
        explanation=(
            f"잘린 결과는 표시까지 {cut}글자이고, 정확히 {limit}글자인 결과는 {edge_ko}. 요청마다 그때까지의 기록이 모두 실리므로 네 결과는 차례로 {times}번 청구됩니다.",
            f"A result that is cut has {cut} characters with its notice, and one of exactly {limit} {edge_en}. Each request carries the whole history so far, so the four results are billed {times} times in turn.",
        ),
    )
