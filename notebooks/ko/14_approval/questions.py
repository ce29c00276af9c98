"""Question families for lesson 14: what a gate lets through, whose yes counts, and paying only once."""

from autograde.questions import Mistake, family, mending, prediction, writing

ANSWER_READ_AS_MEANT = Mistake(
    "answer_read_as_meant",
    ko=("대답을 코드가 아니라 사람이 뜻한 대로 읽었습니다.", "그 값을 조건식에 그대로 넣어 보세요. 참인가요?"),
    en=("You read an answer as the person meant it, not as the code does.", "Put that very value into the test. Is it true?"),
)
DEFAULT_MISREAD = Mistake(
    "default_misread",
    ko=("규칙에 없는 도구가 어떻게 되는지 잘못 읽었습니다.", "그 도구의 `verdict`는 무엇이고, 그때 `cleared`는 무엇인가요?"),
    en=("You misread what becomes of a tool that has no rule.", "What is its `verdict`, and what is `cleared` then?"),
)
AFTERMATH_MISSED = Mistake(
    "aftermath_missed",
    ko=("앞의 호출이 뒤의 호출에 미치는 영향을 놓쳤습니다.", "호출 하나가 실행되거나 거부된 뒤에 무엇이 달라지나요?"),
    en=("You missed what one call does to the later ones.", "What changes once a call has been run, or denied?"),
)
UNCLEAR_IS_YES = Mistake(
    "unclear_is_yes",
    ko=("분명하지 않은 대답을 승인으로 칩니다.", "거부하는 대답이 아니라 승인하는 대답을 나열하세요."),
    en=("An unclear answer counts as a yes.", "Name the answers that approve, not those that refuse."),
)
YES_NOT_NORMALISED = Mistake(
    "yes_not_normalised",
    ko=("대문자나 공백이 섞인 승인을 놓칩니다.", "비교하기 전에 입력을 정규화했나요?"),
    en=("A yes with capitals or spaces is missed.", "Do you normalise what was typed before you compare it?"),
)
WRONG_ANSWER_COUNTS = Mistake(
    "wrong_answer_counts",
    ko=("여러 번 대답한 사람을 문제와 다르게 처리합니다.", "같은 사람이 다시 나오면 앞의 대답은 어떻게 되어야 하나요?"),
    en=("Someone who answers more than once is not treated as the task says.", "When a person comes up again, what should become of their earlier answer?"),
)
OWN_REQUEST = Mistake(
    "own_request",
    ko=("요청한 사람의 대답을 문제와 다르게 처리합니다.", "`requester`의 승인과 거부는 각각 세어야 하나요?"),
    en=("The requester's own answer is not treated as the task says.", "Should the requester's yes count? And their no?"),
)
PRIVATE_BOOKS = Mistake(
    "private_books",
    ko=("창구마다 자기 기록만 봅니다.", "다른 창구가 지급한 것은 어디에 적히고, 이 창구는 어디를 보나요?"),
    en=("Each till sees only a record of its own.", "Where does another till write its payments, and where does this one look?"),
)
WRONG_SAMENESS = Mistake(
    "wrong_sameness",
    ko=("무엇이 같은 요청인지가 문제와 다릅니다.", "어떤 필드가 같아야 반복인가요?"),
    en=("What counts as a repeat is not what the task says.", "Which fields must match?"),
)
OLD_ROWS_MISSED = Mistake(
    "old_rows_missed",
    ko=("장부의 일부만 보고 반복인지 판단합니다.", "사이에 다른 지급이 끼어 있으면 어떻게 되나요?"),
    en=("Only part of the books is searched for a repeat.", "What if other payments came in between?"),
)
DENIED_BUT_BOOKED = Mistake(
    "denied_but_booked",
    ko=("거부한 지급이 장부에 남습니다.", "장부에 적는 일은 승인 확인보다 앞인가요, 뒤인가요?"),
    en=("A payment that was denied is in the books.", "Does the writing come before the approval is tested, or after?"),
)


@family(ko="게이트를 통과하는 호출", en="What gets through a gate", minutes=4)
def what_gets_through(rng):
    test, trap = rng.choice([
        ("bool(answer)", '"no"'), ("answer is True", '"y"'), ('answer not in ("no", False)', '""'), ("answer is not False", "None"),
    ])
    default, start, fate_ko, fate_en = rng.choice([
        ("", '== "allow"', "거부됩니다", "denied"),
        ("", '!= "deny"', "묻지도 않고 실행됩니다", "run with no question"),
        (', "ask"', '== "allow"', "사람에게 넘어갑니다", "put to the person"),
        (', "deny"', '!= "deny"', "거부됩니다", "denied"),
    ])
    after, after_ko, after_en = rng.choice([
        ('    rules[name] = "allow"', "한 번 실행된 도구는 그 뒤로 묻지 않고 실행됩니다.", "Once a tool has run, it runs again with no question."),
        ('else:\n                    rules[name] = "deny"', "한 번 거부된 도구는 그 뒤로 묻지 않고 거부됩니다.", "Once a tool is denied, it is denied again with no question."),
    ])
    # The trap is always asked about, and one tool comes twice, so that the first call bears on the second.
    twice = ["True", "False"] if "allow" in after else ["False", "True"]
    calls = [("erase", trap), ("email", rng.choice(["True", "False"])), ("refund", None), ("refund", None), ("search", "False")]
    rng.shuffle(calls)
    calls = [f'("{name}", {answer or twice.pop(0)})' for name, answer in calls]

    def code(test=test, default=default, start=start, after=after):
        return f"""
            rules = {{"search": "allow", "refund": "ask", "erase": "ask"}}
            calls = [{", ".join(calls[:3])},
                     {", ".join(calls[3:])}]
            ran, asked = [], []
            for number, (name, answer) in enumerate(calls):
                verdict = rules.get(name{default})
                cleared = verdict {start}
                if verdict == "ask":
                    asked.append(number)
                    cleared = {test}
                if cleared:
                    ran.append(number)
                {after}
        """

    taken_ko, taken_en = ("거부", "a no") if trap == '"y"' else ("승인", "a yes")
    return prediction(
        code=code(),
        asked=["ran", "asked"],
        wrong=[
            (ANSWER_READ_AS_MEANT, code(test='answer in (True, "y")')),
            (DEFAULT_MISREAD, code(default=', "allow"' if fate_en == "denied" else ', "deny"')),
            (AFTERMATH_MISSED, code(after="")),
        ],
        explanation=(
            f"조건이 `{test}`이므로 `{trap}` 대답은 {taken_ko}입니다. 규칙에 없는 `email` 호출은 {fate_ko}. {after_ko}",
            f"The test is `{test}`, so the answer `{trap}` is {taken_en}. `email` has no rule, and is {fate_en}. {after_en}",
        ),
    )


# How one answer is stored, and its words.
REPEATS = {
    "said[vote.who] = yes": ("마지막 대답만 셉니다", "only their last answer counts"),
    "said[vote.who] = said.get(vote.who, yes)": ("첫 대답만 셉니다", "only their first answer counts"),
    "said[vote.who] = said.get(vote.who, True) and yes": ("그 대답이 모두 승인일 때만 승인한 것으로 치고, 아니면 거부한 것으로 칩니다", "that person counts as a yes only if all their answers are yes, and otherwise as a no"),
}
QUORUMS = {
    "ayes >= 2": ("두 명 이상이 승인하면", "at least two people say yes"),
    "ayes > 0 and ayes == len(said)": ("한 명 이상이 승인하고 아무도 거부하지 않으면", "at least one person says yes and nobody says no"),
    "ayes > len(said) - ayes": ("승인한 사람이 거부한 사람보다 많으면", "more people say yes than no"),
    'said.get("boss", False) and ayes >= 2': ('`"boss"`를 포함해 두 명 이상이 승인하면', '`"boss"` and at least one other person say yes'),
    'said.get("boss", ayes >= 2)': ('`"boss"`가 승인하거나, `"boss"`의 대답 없이 두 명 이상이 승인하면', '`"boss"` says yes, or if there is no answer from `"boss"` and at least two people say yes'),
}
# Under these a no is the same as no answer, so a rule about the requester's no would decide nothing.
ONLY_AYES_MATTER = ("ayes >= 2", 'said.get("boss", False) and ayes >= 2')


@family(ko="여러 사람의 승인", en="Whose yes counts", minutes=8)
def whose_yes_counts(rng):
    store, other_store = rng.sample(list(REPEATS), 2)
    quorum = rng.choice(list(QUORUMS))
    own_rules = [
        ("vote.who != requester", "`requester`의 대답은 모두 없는 것으로 칩니다.", "Every answer by `requester` is ignored."),
        ("vote.who != requester or not yes",
         "`requester`의 승인은 아래 규칙을 적용하기 전에 모두 버립니다. `requester`의 거부는 그 앞뒤에 승인을 했더라도 남고, 다른 사람의 거부와 똑같이 셉니다.",
         "Every yes by `requester` is thrown away before the next rule is applied. A no by `requester` stays, even if they also said yes, and counts like anyone else's no."),
    ]
    counts, own_ko, own_en = own_rules[0] if quorum in ONLY_AYES_MATTER else rng.choice(own_rules)

    def code(yes='vote.typed.strip().lower() in ("y", "yes")', counts=counts, store=store):
        return f"""
            def staff_agree(votes, requester):
                said = {{}}
                for vote in votes:
                    yes = {yes}
                    if {counts}:
                        {store}
                ayes = len([who for who in said if said[who]])
                return {quorum}
        """

    def call(*votes, requester="jun"):
        made = [f'StaffVote("{who}", "{typed}")' for who, typed in (vote.split(":") for vote in votes)]
        rows = ",\n         ".join(", ".join(made[start : start + 2]) for start in range(0, len(made), 2))
        return f'votes = [{rows}]\nstaff_agree(votes, "{requester}")'

    return writing(
        task=(
            f"""
            큰 환불에는 직원들의 승인이 필요합니다. `staff_agree(votes, requester)`를 완성하세요. `votes`는 대답한 순서대로 담긴 `StaffVote`의 리스트입니다. `StaffVote`의 `who`는 대답한 직원의 이름, `typed`는 그 직원이 입력한 대답이고, `requester`는 환불을 요청한 직원의 이름입니다.

            - 대소문자와 앞뒤 공백을 무시하고 `y`나 `yes`이면 승인이고, 나머지는 모두 거부입니다.
            - {own_ko}
            - 한 사람이 여러 번 대답했다면 {REPEATS[store][0]}.
            - {QUORUMS[quorum][0]} `True`를, 아니면 `False`를 반환합니다.
            """,
            f"""
            A large refund needs the staff's approval. Write `staff_agree(votes, requester)`, where `votes` is a list of `StaffVote`s, oldest first. In a vote, `who` is the name of a member of staff, and `typed` is the answer that they typed. `requester` is the name of the one who asked for the refund.

            - An answer is a yes if it is `y` or `yes`, in small letters or capitals, with or without spaces around it. Every other answer is a no.
            - {own_en}
            - If someone answers more than once, {REPEATS[store][1]}.
            - The function returns `True` if {QUORUMS[quorum][1]}, and otherwise `False`.
            """,
        ),
        given="""
            from dataclasses import dataclass

            @dataclass
            class StaffVote:
                who: str
                typed: str
        """,
        starter="def staff_agree(votes, requester):\n    raise NotImplementedError()",
        answer=code(),
        examples=[
            call("boss: Y", "hana:yes"), call("boss:maybe", "hana:y"), call("jun:y"), call("jun:y", "hana:y"),
            call("hana:y", "theo:y"), call("hana:y", "theo:y", "boss:n"), call("hana:y", "boss:n", "boss:y"), call("jun:y", "jun:n", "boss:y"),
        ],
        hidden=[
            [
                call(), call("hana:y"), call("boss:y"), call("boss:YES ", "theo: y"), call("hana:y", "theo:y"),
                call("boss:", "hana:y"), call("boss:yes?", "hana:ye"), call("boss:y", "hana:n"), call("hana:y", "theo:y", "boss:y"), call("hana:y", "theo:y", "sora:y"),
                call("boss:no", "hana:y", "theo:y"), call("boss:y", "hana:y", "theo:n", "sora:n"),
                call("boss: Yes", "hana:Y "), call("hana:y", "theo:y", "boss:no"), call("hana:y", "theo:n"),
            ],
            [
                call("jun:y"), call("jun:y", "hana:y"), call("jun:y", "boss:y"), call("jun:n", "boss:y"),
                call("boss:y", "hana:y", "jun:n"), call("hana:y", "hana:y"), call("boss:y", "boss:y"),
                call("boss:y", "hana:y", "boss:n"), call("boss:n", "theo:y", "boss:y"),
                call("boss:y", "boss:n", "hana:y", "boss:y"), call("boss:n", "boss:n", "hana:y"),
                call("jun:y", "jun:n", "hana:y"), call("jun:n", "jun:y", "boss:y"),
                call("jun:y", "boss:y", requester="hana"), call("hana:y", requester="hana"), call("hana:y", "jun:y", requester="hana"),
                call("hana:y", "boss:y", requester="hana"), call("hana:y", "theo:y", requester="hana"),
                call("boss:y", requester="boss"), call("boss:n", "hana:y", "theo:y", requester="boss"),
            ],
        ],
        wrong=[
            (UNCLEAR_IS_YES, code(yes='vote.typed.strip().lower() not in ("n", "no")')),
            (YES_NOT_NORMALISED, code(yes='vote.typed in ("y", "yes")')),
            (OWN_REQUEST, code(counts="True")),
            (WRONG_ANSWER_COUNTS, code(store=other_store)),
        ],
        explanation=(
            f"사람마다 딕셔너리에 항목을 하나만 두면 같은 사람을 두 번 세지 않습니다. 여러 번 대답한 사람은 {REPEATS[store][0]}. "
            f"승인하는 대답만 나열하면 나머지는 기본 거부가 되고, 마지막에 {QUORUMS[quorum][0]} 통과입니다.",
            f"A dict with one entry for each person counts nobody twice. If someone answers again, {REPEATS[store][1]}. "
            f"Naming only the answers that approve denies the rest by default. It then passes if {QUORUMS[quorum][1]}.",
        ),
    )


SAMENESS = {
    "row.order == new.order": ("`order`가", "`order`"),
    "row.customer == new.customer": ("`customer`가", "`customer`"),
    "row.order == new.order and row.customer == new.customer": ("`customer`와 `order`가 모두", "`customer` and the same `order`"),
}
REPLIES = {"0": ("0을", "0"), "row.amount": ("장부에 있는 그 상품권의 금액을", "the amount of that earlier voucher"), "None": ("`None`을", "`None`")}


@family(ko="한 번만 지급하기", en="Paying only once", minutes=6)
def paying_only_once(rng):
    same, other_same = rng.sample(list(SAMENESS), 2)
    reply, limit = rng.choice(list(REPLIES)), rng.choice([3000, 5000, 8000])
    over, over_ko, over_en = rng.choice([(">", "초과", "over"), (">=", "이상", "at least")])

    def code(books="books", search="for row in self.books:", same=same, refused="answer is not True", books_first=False):
        steps = [f'if new.amount {over} {limit} and {refused}:\n                        return "denied"', "self.books.append(new)"]
        first, second = reversed(steps) if books_first else steps
        return f"""
            class VoucherTill:
                def __init__(self, books):
                    self.books = {books}

                def give(self, new, answer=None):
                    {search}
                        if {same}:
                            return {reply}
                    {first}
                    {second}
                    return new.amount
        """

    bugs = [
        (PRIVATE_BOOKS, code(books="list(books)"),
         "`list(books)`는 복사본이라서 다른 창구는 이 창구의 지급을 보지 못했습니다. 멱등하려면 모두가 같은 장부를 읽고 써야 합니다.",
         "`list(books)` is a copy, so no other till saw this one's payments. To be idempotent, all must read and write the same books."),
        (WRONG_SAMENESS, code(same=other_same),
         f"반복인지를 `{other_same}` 조건으로 판단했습니다. 문제에 맞는 조건은 `{same}`입니다.",
         f"A repeat was recognised by `{other_same}`. The task calls for `{same}`."),
        (OLD_ROWS_MISSED, code(search="if self.books:\n                        row = self.books[-1]"),
         "장부의 마지막 행만 살펴서 그 앞에 적힌 지급은 다시 나갔습니다. 모든 행을 봐야 합니다.",
         "Only the last row was looked at, so any earlier payment could go out again. Every row must be searched."),
        ("no_taken_as_yes", code(refused="not answer"),
         '`"no"`도 참 같은 값이어서 `not answer`로는 막히지 않았습니다. `is not True`로 `True`만 통과시킵니다.',
         '`"no"` is truthy, so `not answer` did not stop it. `is not True` lets only `True` through.'),
        (DENIED_BUT_BOOKED, code(books_first=True),
         "승인을 확인하기 전에 장부에 적어서, 거부된 요청이 지급된 것처럼 남았습니다. 통과한 뒤에만 적어야 합니다.",
         "It wrote in the books before testing the approval, so a denied request looked paid. It must write only once cleared."),
    ]
    mistake, starter, *explanation = rng.choice(bugs)

    def give(customer, order, amount, answer=""):
        return f'VoucherTill(books).give(ShopVoucher("{customer}", "{order}", {amount}){answer and ", " + answer})'

    def story(*steps):
        return "\n".join(["books = []", *steps[:-1], f"{steps[-1]}, len(books)"])

    def shown(rows, arguments):
        return f"books = [{rows}]\ntill = VoucherTill(books)\ntill.give({arguments}), len(books)"

    earlier = [give("sora", "A-1", 100), give("jun", "A-2", 200)]
    return mending(
        task=(
            f"""
            여러 `VoucherTill`이 지급 장부인 리스트 `books` 하나를 함께 씁니다. `give(new, answer)`에서 `new`는 지급할 상품권(`ShopVoucher`)이고, `answer`는 승인을 요청받은 사람의 대답입니다. `give`는 아래 규칙 중 처음으로 해당하는 것을 따라야 합니다. 버그 하나를 고치세요.

            1. {SAMENESS[same][0]} `new`의 것과 같은 상품권이 장부에 이미 있으면, 아무것도 적지 않고 {REPLIES[reply][0]} 반환합니다.
            2. 금액이 {limit} {over_ko}인데 `answer`가 정확히 `True`가 아니면, 아무것도 적지 않고 `"denied"`를 반환합니다.
            3. 그 밖에는 `new`를 장부에 추가하고 그 금액을 반환합니다.
            """,
            f"""
            Several `VoucherTill`s share one list of payments, `books`. In `give(new, answer)`, `new` is the `ShopVoucher` to be paid, and `answer` is what a person said when asked to approve it. `give` should follow the first of these rules that applies. Mend the one bug.

            1. If the books already hold a voucher with the same {SAMENESS[same][1]} as `new`, add nothing and return {REPLIES[reply][1]}.
            2. If the amount is {over_en} {limit} and `answer` is not exactly `True`, add nothing and return `"denied"`.
            3. Otherwise add `new` to the books, and return its amount.
            """,
        ),
        given="""
            from dataclasses import dataclass

            @dataclass
            class ShopVoucher:
                customer: str
                order: str
                amount: int
        """,
        starter=starter,
        mistake=mistake,
        answer=code(),
        examples=[
            shown('ShopVoucher("jun", "A-1", 100), ShopVoucher("sora", "A-2", 200)', 'ShopVoucher("jun", "A-1", 300)'),
            shown('ShopVoucher("jun", "A-1", 100)', 'ShopVoucher("jun", "A-3", 400)'),
            shown('ShopVoucher("jun", "A-1", 100)', 'ShopVoucher("hana", "A-1", 400)'),
            shown("", 'ShopVoucher("jun", "A-1", 9000), "no"'),
        ],
        hidden=[
            story(*earlier, give("jun", "A-3", 400)),
            story(*earlier, give("hana", "A-2", 400)),
            story(*earlier, give("sora", "A-1", 9000)),
            story(*earlier, give("theo", "A-4", 0), give("theo", "A-4", 500)),
            story("till = VoucherTill(books)", *earlier, 'till.give(ShopVoucher("sora", "A-1", 400))'),
            story("till = VoucherTill(books)", 'books.append(ShopVoucher("sora", "A-1", 100))', 'till.give(ShopVoucher("sora", "A-1", 400))'),
            story("till = VoucherTill(books)", 'till.give(ShopVoucher("sora", "A-1", 9000))', 'till.give(ShopVoucher("sora", "A-1", 400))'),
            story(give("jun", "A-2", 9000, "False"), give("jun", "A-2", 9500, "True")),
            *(story(give("jun", "A-2", limit + extra, answer)) for extra, answer in [(0, ""), (1, "1"), (1, '"y"'), (1, ""), (-1, "")]),
        ],
        wrong=[(other, source) for other, source, *_ in bugs if source != starter],
        explanation=explanation,
    )
