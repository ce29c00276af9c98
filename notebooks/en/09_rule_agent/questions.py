"""Families of questions for lesson 09."""

from autograde.questions import Mistake, family, mending, prediction, writing

OTHER_COSTS = Mistake(
    "assumed_other_costs",
    ko=("스텝이 드는 경우를 코드와 다르게 보았습니다.", "빈 문자열, 없는 상품, 있는 상품은 각각 `steps += 1`에 도달하나요?"),
    en=("You charged steps for other things than the code does.", "Does an empty string reach `steps += 1`? An unknown item? A known one?"),
)
CONTINUE_ENDS = Mistake(
    "assumed_continue_ends_loop",
    ko=("`continue`가 반복문을 끝낸다고 보았습니다.", "`continue`는 이번 차례의 나머지만 건너뜁니다."),
    en=("You let `continue` end the loop.", "`continue` skips only the rest of this pass."),
)
BUDGET_ELSEWHERE = Mistake(
    "assumed_budget_tested_elsewhere",
    ko=("예산을 확인하는 때를 코드와 다르게 보았습니다.", "`break`는 마지막 스텝을 쓴 그 차례에 실행되나요, 더 뒤의 차례에 실행되나요?"),
    en=("You tested the budget at another moment than the code does.", "Does `break` run in the pass that spends the last step, or in a later one?"),
)
COSTS = {
    "everything": ("빈 문자열과 실패를 포함해 모든 항목에 스텝이 듭니다.", "Every item costs a step, empty strings and failures included."),
    "attempts": ("빈 문자열에는 스텝이 들지 않지만 실패에는 듭니다.", "An empty string is free, but a failure costs a step."),
    "successes": ("`KeyError`가 나면 `steps += 1`을 건너뛰므로 성공에만 스텝이 듭니다.", "A `KeyError` skips `steps += 1`, so only a success costs a step."),
}


@family(ko="예산이 있는 루프", en="A loop on a budget", minutes=4)
def budget_runs(rng):
    mug, pen = rng.sample(range(2, 10), 2)
    queue = rng.sample(["mug", "", "hat"], 3) + rng.sample(["pen", "mug", rng.choice(["", "hat"])], 3) + ["pen"]
    costs, tests_first, budget = rng.choice(list(COSTS)), rng.random() < 0.5, rng.choice([3, 4])
    budget -= costs == "successes"
    failure = rng.choice(["log.append(item)", "log.append(0)"])

    def code(costs=costs, tests_first=tests_first, skip="continue"):
        body = [
            *["steps += 1"] * (costs == "everything"),
            "if not item:",
            f"    {skip}",
            *["steps += 1"] * (costs == "attempts"),
            "try:",
            "    log.append(prices[item])",
            *["    steps += 1"] * (costs == "successes"),
            "except KeyError:",
            f"    {failure}",
        ]
        guard = [f"if steps >= {budget}:", "    break"]
        start = f'prices = {{"mug": {mug}, "pen": {pen}}}\nqueue = {queue}\nsteps, log = 0, []\n'.replace("'", '"')
        return start + "\n    ".join(["for number, item in enumerate(queue, 1):", *(guard + body if tests_first else body + guard)])

    when_ko, when_en = (
        ("예산은 차례의 처음에 확인하므로, 예산을 다 쓴 뒤에 항목을 하나 더 꺼내고 나서 멈춥니다.", "The budget is tested at the start of a pass, so one more item is taken after it is spent.")
        if tests_first
        else ("예산은 차례의 끝에 확인하며, `continue`는 그 확인도 건너뜁니다.", "The budget is tested at the end of a pass, and `continue` skips that test too.")
    )
    return prediction(
        code=code(),
        asked=["log", "number"],
        wrong=[
            *((OTHER_COSTS, code(costs=other)) for other in COSTS),
            (CONTINUE_ENDS, code(skip="break")),
            (BUDGET_ELSEWHERE, code(tests_first=not tests_first)),
        ],
        explanation=(
            f"{COSTS[costs][0]} {when_ko} `number`에는 마지막으로 꺼낸 항목의 번호가 남습니다.",
            f"{COSTS[costs][1]} {when_en} `number` is left at the place of the last item taken.",
        ),
    )


ONE_TOO_FEW = Mistake(
    "one_too_few",
    ko=("한도보다 한 번 일찍 거부합니다.", "`limit`번째는 아직 허용됩니다. 비교할 때 이번 메시지를 이미 세었나요?"),
    en=("It refuses one time too early.", "Time number `limit` is still allowed. Has this message been counted by the time that you compare?"),
)
NOT_NORMALISED = Mistake(
    "not_normalised",
    ko=("표기만 다른 메시지를 서로 다른 것으로 셉니다.", "세기 전에 메시지를 정규화하고, 그 결과를 쓰세요."),
    en=("Two spellings of one message are counted apart.", "Normalise the message before you count it, and use the result."),
)
OTHER_SPAN = Mistake(
    "other_span",
    ko=("사이에 다른 메시지가 끼었을 때의 횟수가 문제와 다릅니다.", "다른 메시지가 오면 처음부터 다시 세어야 하나요?"),
    en=("The count is wrong once another message has come in between.", "Should another message start the count again?"),
)
MESSAGE_LIMIT = """
class MessageLimit:
    def __init__(self, limit):
        self.limit = limit
        self.counts = {{}}
        self.{label} = {start}

    def allow(self, message):
        key = {key}{forget}
        self.counts[key] = self.counts.get(key, 0) + 1
        fits = self.counts[key] {within} self.limit
        {note}
        return fits

    def __repr__(self):
        return f"MessageLimit({label}={{self.{label}}})"
"""
FORGET = """
        if key not in self.counts:
            self.counts = {}"""
SAMENESS = [
    ("대소문자만", "only in case", "message.lower()", "FEE"),
    ("양 끝의 공백(스페이스, 탭, 줄바꿈)만", "only in the white space (spaces, tabs or line breaks) at their ends", "message.strip()", " fee"),
    ("대소문자와 양 끝의 공백(스페이스, 탭, 줄바꿈)에서만", "only in case, in the white space (spaces, tabs or line breaks) at their ends, or in both", "message.strip().lower()", " FEE"),
]
TALLIES = [
    ("allowed", "인스턴스를 만든 뒤로 `allow`가 `True`를 반환한 전체 횟수(어느 메시지든 모두 셉니다)", "how many times in all `allow` has returned `True`, for any message", "0", "if fits:\n            self.allowed += 1"),
    ("refused", "인스턴스를 만든 뒤로 `allow`가 `False`를 반환한 전체 횟수(어느 메시지든 모두 셉니다)", "how many times in all `allow` has returned `False`, for any message", "0", "if not fits:\n            self.refused += 1"),
    ("refused", "인스턴스를 만든 뒤로 거부한 모든 메시지를 받은 그대로 차례로 담은 리스트", "a list of every message refused so far, in order, each exactly as it was passed to `allow`", "[]", "if not fits:\n            self.refused.append(message)"),
]


@family(ko="되풀이를 막는 클래스", en="A class that stops repeats", minutes=8)
def message_limits(rng):
    same_ko, same_en, key, respelt = rng.choice(SAMENESS)
    label, tally_ko, tally_en, start, note = rng.choice(TALLIES)
    in_a_row = rng.random() < 0.5
    span_ko, span_en = (
        ("연달아 `limit`번까지 허용합니다. 다른 메시지가 오면 처음부터 다시 셉니다", "up to `limit` times in a row. A different message starts the count again")
        if in_a_row
        else ("모두 합쳐 `limit`번까지 허용합니다. 사이에 다른 메시지가 와도 이어서 셉니다", "up to `limit` times in all, even if other messages come in between")
    )
    parts = {"label": label, "start": start, "key": key, "forget": FORGET * in_a_row, "within": "<=", "note": note}

    def code(**changes):
        return MESSAGE_LIMIT.format(**parts | changes)

    def sending(limit, *messages, shown=False):
        lines = f"guard = MessageLimit({limit})\ntexts = {list(messages)}\n[guard.allow(text) for text in texts]"
        return lines.replace("'", '"') + "\nrepr(guard)" * shown

    two = 'one, two = MessageLimit(1), MessageLimit(1)\n[one.allow("tax"), one.allow("tax"), two.allow("tax")]'
    return writing(
        task=(
            f"""
            같은 메시지가 너무 여러 번 오면 거부하는 클래스 `MessageLimit(limit)`을 완성하세요. 횟수는 인스턴스마다 따로 셉니다.

            - `allow(message)`는 허용하면 `True`를, 거부하면 `False`를 반환합니다. 같은 메시지는 {span_ko}.
            - 두 메시지가 {same_ko} 다르면 같은 메시지로 칩니다.
            - repr은 `MessageLimit({label}=...)` 꼴이고, `...` 자리는 {tally_ko}입니다.
            """,
            f"""
            Write the class `MessageLimit(limit)`, which refuses a message that has been sent too many times. Each instance keeps its own counts.

            - `allow(message)` returns `True` if the message is allowed, and `False` if it is refused. The same message is allowed {span_en}.
            - Two messages count as the same if they differ {same_en}.
            - An instance's repr is `MessageLimit({label}=...)`, where `...` is {tally_en}.
            """,
        ),
        starter="class MessageLimit:\n    def __init__(self, limit):\n        raise NotImplementedError()",
        answer=code(),
        examples=[sending(1, "fee", respelt, "hi", "fee"), sending(2, "fee", "fee", respelt, shown=True)],
        hidden=[
            [sending(2, "a", "a", "a", "a", "b", "a", "b", "b"), sending(1, "a", "A"), sending(1, "a", "a "), sending(1, "a", " A", "", ""), sending(1, "a", " a", "\ta\n"), sending(1, "a b", "ab", "a b", "a  b"), sending(0, "a"), two],
            ["repr(MessageLimit(3))", sending(1, "fee", respelt, respelt, "b", "fee", "b", "c", "d", shown=True), sending(0, "A ", "A ", shown=True), two + "\n[repr(one), repr(two)]"],
        ],
        wrong=[(ONE_TOO_FEW, code(within="<")), (NOT_NORMALISED, code(key="message")), (OTHER_SPAN, code(forget=FORGET * (not in_a_row)))],
        explanation=(
            f"메시지를 `{key}` 식으로 정규화한 뒤 횟수를 세고, 이번 것까지 센 횟수가 `limit` 이하이면 허용합니다. "
            + ("다른 메시지가 오면 세던 횟수를 버립니다. " if in_a_row else "횟수는 메시지마다 딕셔너리에 남겨 둡니다. ")
            + "상태는 초기화 메서드에서 만들어야 인스턴스끼리 섞이지 않습니다.",
            f"Count each message under `{key}`, and allow it if the count, with this one, is at most `limit`. "
            + ("A different message throws the old count away. " if in_a_row else "A dict keeps a count for every message. ")
            + "The state is made in the initialiser, so that instances do not share it.",
        ),
    )


PART_OF_A_NUMBER = Mistake(
    "part_of_a_number",
    ko=("숫자의 앞부분만 읽습니다.", "패턴이 맞은 자리 바로 뒤에 숫자가 더 있으면 어떻게 되나요?"),
    en=("Only the start of a number is read.", "What happens when more digits follow the place where the pattern fits?"),
)
CASE_MISSED = Mistake(
    "case_missed",
    ko=("소문자로 쓴 것을 찾지 못합니다.", "패턴은 대소문자를 구별합니다. 어느 문자열에서 찾고 있나요?"),
    en=("What is written in lower case is not found.", "A pattern tells the two cases apart. Which string is being searched?"),
)
WHOLE_TEXT_WANTED = Mistake(
    "whole_text_wanted",
    ko=("다른 글자와 함께 있으면 찾지 못합니다.", "`fullmatch`와 `search`는 각각 문자열의 얼마만큼이 맞아야 하나요?"),
    en=("It is not found when there is other text around it.", "How much of the text must fit for `fullmatch`, and how much for `search`?"),
)
STOCK_ARGS = """
import re

def stock_args(message):
    text = message.upper()
    shelf = re.{find}(r"{letter}-\\d{{{digits}}}{end}", {shelf_in})
    boxes = re.search(r"X\\d{more}", {boxes_in})
    if {lacking}:
        return None
    args = {{"shelf": {shelf}}}
    {boxes}
    return args
"""
COUNT = 'int(boxes[0].replace("X", ""))'
NO_COUNT = [
    ("딕셔너리 대신 `None`을 반환합니다", "the function returns `None` in place of a dict", "shelf is None or boxes is None", f'args["boxes"] = {COUNT}'),
    ('`"boxes"`는 1입니다', '`"boxes"` is 1', "shelf is None", f'args["boxes"] = {COUNT} if boxes else 1'),
    ('`"boxes"` 키를 넣지 않습니다', 'the key `"boxes"` is left out', "shelf is None", f'if boxes:\n        args["boxes"] = {COUNT}'),
]


@family(ko="문장에서 인자 꺼내기", en="Arguments out of a sentence", minutes=5)
def stock_requests(rng):
    letter, digits = rng.choice("BCD"), rng.choice([2, 3])
    absent_ko, absent_en, lacking, boxes = rng.choice(NO_COUNT)
    shelf_ko, shelf_en, shelf = rng.choice([
        ("선반 번호를 대문자로 쓴 문자열", "the shelf number in capitals", "shelf[0]"),
        ("선반 번호의 숫자 부분만 읽은 정수", "just the digits of the shelf number, as an integer", f'int(shelf[0].replace("{letter}-", ""))'),
    ])
    parts = {
        "find": "search", "letter": letter, "digits": digits, "end": r"(?!\d)", "shelf_in": "text", "more": "+",
        "boxes_in": "text", "lacking": lacking, "shelf": shelf, "boxes": boxes,
    }
    mistake, bug, why_ko, why_en = rng.choice([
        (PART_OF_A_NUMBER, {"end": ""}, r"`(?!\d)`가 없어서 더 긴 번호의 앞부분을 선반 번호로 읽었습니다.", r"Without `(?!\d)`, the start of a longer number was read as a shelf."),
        (PART_OF_A_NUMBER, {"more": ""}, r"`\d`는 숫자 하나이므로 `x12`를 1로 읽었습니다. `\d+`가 필요합니다.", r"`\d` is one digit, so `x12` was read as 1. It needs `\d+`."),
        (CASE_MISSED, {rng.choice(["shelf_in", "boxes_in"]): "message"}, "대문자로 바꾼 `text`가 아니라 원래의 `message`에서 찾았습니다.", "One search looked in `message`, not in the upper-case `text`."),
        (WHOLE_TEXT_WANTED, {"find": "fullmatch"}, "`fullmatch`는 메시지 전체가 맞아야 하므로, 일부를 찾으려면 `search`를 씁니다.", "`fullmatch` needs the whole message to fit, and `search` finds a part."),
        ("none_not_handled", {"lacking": "shelf is None and boxes is None"}, "`and` 때문에 둘 다 없을 때만 `None`을 반환하고, 선반만 없으면 `None[0]`을 읽었습니다.", "With `and` it gave up only when both were absent, so a lone count led to `None[0]`."),
    ])
    code, other = (f"{letter}-{number}" for number in rng.sample(range(10 ** (digits - 1), 10**digits), 2))

    def calls(*messages):
        return [f'stock_args("{message}")' for message in messages]

    return mending(
        task=(
            f"""
            `stock_args(message)`는 메시지에서 선반 번호와 상자 수를 찾아, 재고 도구의 인자를 담은 딕셔너리를 반환해야 합니다. 버그 하나를 고치세요.

            - 선반 번호는 `{letter}-` 뒤에 숫자가 정확히 {digits}개 오는 것입니다. 바로 뒤에 숫자가 더 이어지면 선반 번호가 아니지만, `{code}x12`처럼 영문자가 이어지는 것은 괜찮습니다. 앞에는 어떤 글자가 와도 됩니다.
            - `"shelf"`는 {shelf_ko}입니다. 선반 번호가 없으면 딕셔너리 대신 `None`을 반환합니다.
            - `"boxes"`는 상자 수, 곧 `X` 바로 뒤에 이어지는 숫자를 정수로 읽은 것입니다. `X`는 단어의 일부여도 되므로 `box2`는 2이고, `X-2`는 바로 뒤가 숫자가 아니므로 상자 수가 아닙니다. 상자 수가 없으면 {absent_ko}.

            선반 번호와 상자 수는 메시지의 어디에 있어도 되고, 소문자로 써도 됩니다. 선반 번호가 여러 개이면 처음 나온 것을 쓰고, 상자 수도 마찬가지입니다.
            """,
            f"""
            `stock_args(message)` should find a shelf number and a number of boxes in the message, and return a dict of arguments for the stock tool. Mend its one bug.

            - A shelf number is `{letter}-` followed by exactly {digits} digits. Another digit may not come straight after them, but a letter may, as in `{code}x12`. Anything may come before it.
            - `"shelf"` is {shelf_en}. If the message has no shelf number, the function returns `None` in place of a dict.
            - `"boxes"` is the number of boxes: the digits straight after an `X`, as an integer. The `X` may be part of a word, so `box2` gives 2, but `X-2` gives no number. If the message has no such number, {absent_en}.

            Both can be anywhere in the message, in small letters or capitals. If there are several shelf numbers, the first is used. The same goes for numbers of boxes.
            """,
        ),
        starter=STOCK_ARGS.format(**parts | bug),
        mistake=mistake,
        answer=STOCK_ARGS.format(**parts),
        examples=calls(f"mugs, {code.lower()} x12", code, f"{code}5 X2", f"{code}x12"),
        hidden=calls(
            "", "X3", f"x0 {other}", f"({other.lower()})", f"{code}0 {other} {code} X105 X2", f"{code[:-1]} X4", f"{other.lower()}x7",
            f"A{other} box3s", f"{code} X-4", f"X 6 {code} X+4 X5", f"A{code[1:]} X1", f"{letter}-{'0' * digits} X07",
        ),
        explanation=(
            f"{why_ko} 인자는 문제가 정한 모양에 정확히 맞을 때만 꺼내고, 맞지 않으면 추측하지 않습니다.",
            f"{why_en} Take an argument only when it has just the shape that the task gives, and otherwise do not guess.",
        ),
    )
