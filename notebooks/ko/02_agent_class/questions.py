"""Families of questions for lesson 02."""

from autograde.questions import Mistake, family, mending, prediction, writing

LOCAL_TAKEN_FOR_ATTRIBUTE = Mistake(
    "local_taken_for_attribute",
    ko=("점 없는 이름 `balance`를 인스턴스의 속성으로 보았습니다.", "점 없는 이름은 메서드 안의 변수일 뿐입니다. 어느 줄이 속성을 바꾸나요?"),
    en=("You took the bare name `balance` for the instance's attribute.", "A bare name is only a variable of the method. Which lines change an attribute?"),
)
OTHER_ATTRIBUTE = Mistake(
    "other_attribute",
    ko=("다른 속성에 대입해도 `balance`가 바뀐다고 보았습니다.", "`=`의 왼쪽에 있는 이름은 정확히 무엇인가요?"),
    en=("You let an assignment to another attribute change `balance`.", "Exactly which name stands to the left of the `=`?"),
)
PRINT_TAKEN_FOR_RETURN = Mistake(
    "print_taken_for_return",
    ko=("출력한 값이 호출한 쪽에 돌아온다고 보았습니다.", "`return`이 없는 메서드는 무엇을 돌려주나요?"),
    en=("You let a printed value come back to the caller.", "What does a method with no `return` give?"),
)
RAN_AFTER_RETURN = Mistake(
    "ran_after_return",
    ko=("`return` 뒤의 줄도 실행된다고 보았습니다.", "메서드는 어느 줄에서 끝나나요?"),
    en=("You let a line after `return` run.", "On which line does the method end?"),
)
SELF_MISPLACED = Mistake(
    "self_misplaced",
    ko=("클래스 이름으로 부른 호출에서 `self`와 `other`를 바꿔 읽었습니다.", "점 앞에 인스턴스가 없으면 몇 번째 인자가 `self`가 되나요?"),
    en=("In the call through the class's name, you swapped `self` and `other`.", "With no instance before the dot, which argument becomes `self`?"),
)
TAKE, GIVE = "self.balance -= amount", "other.balance += amount"
# The body of `give`, the body that it is taken for, that mistake, and what it really does, in Korean and in English.
GIVINGS = [
    ([GIVE, "balance = self.balance - amount", "return balance"], [GIVE, TAKE, "return self.balance"], LOCAL_TAKEN_FOR_ATTRIBUTE,
     "뺀 값은 점 없는 변수 `balance`에만 담겨 반환되므로 주는 쪽의 잔액은 줄지 않습니다.", "The difference goes only into the plain variable `balance`, which is returned, so the giver's balance never drops."),
    ([TAKE, "balance = other.balance + amount", "return balance"], [TAKE, GIVE, "return other.balance"], LOCAL_TAKEN_FOR_ATTRIBUTE,
     "더한 값은 점 없는 변수 `balance`에만 담겨 반환되므로 받는 쪽의 잔액은 늘지 않습니다.", "The sum goes only into the plain variable `balance`, which is returned, so the receiver's balance never grows."),
    (["balance = self.balance", TAKE, GIVE, "return balance"], [TAKE, GIVE, "return self.balance"], LOCAL_TAKEN_FOR_ATTRIBUTE,
     "두 잔액이 모두 바뀌지만, 반환되는 변수 `balance`에는 주기 전의 잔액이 남아 있습니다.", "Both balances change, but the variable `balance`, which is returned, still holds what the giver had before."),
    ([GIVE, "self.left = self.balance - amount", "return self.left"], [GIVE, TAKE, "return self.balance"], OTHER_ATTRIBUTE,
     "뺀 값은 새 속성 `left`에 담겨 반환되므로 주는 쪽의 `balance`는 줄지 않습니다.", "The difference goes into a new attribute, `left`, which is returned, so the giver's `balance` never drops."),
    ([TAKE, GIVE, "print(self.balance)"], [TAKE, GIVE, "return self.balance"], PRINT_TAKEN_FOR_RETURN,
     "두 잔액이 모두 바뀌지만, `give`는 출력만 하므로 `None`을 돌려줍니다.", "Both balances change, but `give` only prints, so its caller gets `None`."),
    ([TAKE, "return self.balance", GIVE], [TAKE, GIVE, "return self.balance"], RAN_AFTER_RETURN,
     "`return`에서 메서드가 끝나므로 주는 쪽의 잔액만 줄고 받는 쪽은 그대로입니다.", "The method ends at `return`, so the giver's balance drops and the receiver's never grows."),
]


@family(ko="self는 누구인가", en="Who is self?", minutes=3)
def who_is_self(rng):
    body, believed, mistake, why_ko, why_en = rng.choice(GIVINGS)
    usual, given = rng.sample(range(50, 100, 10), 2)
    made = rng.sample(["Purse()", rng.choice([f"Purse({given})", f"Purse(balance={given})"])], 2)
    giver, receiver = rng.sample(["minji", "jun"], 2)
    plain, explicit = rng.sample([2, 5, 10, 15, 20], 2)
    step = rng.choice([1, -1])

    def code(body=body, pair=f"{giver}, {receiver}"):
        first, last = [f"{receiver}.give({giver}, {plain})", f"Purse.give({pair}, {explicit})"][::step]
        return "\n".join([
            "class Purse:",
            f"    def __init__(self, balance={usual}):",
            "        self.balance = balance",
            "",
            "    def give(self, other, amount):",
            *(f"        {line}" for line in body),
            "",
            f"minji, jun = {', '.join(made)}",
            first,
            f"result = {last}",
        ])

    return prediction(
        code=code(),
        asked=["minji.balance", "jun.balance", "result"],
        wrong=[(mistake, code(body=believed)), (SELF_MISPLACED, code(pair=f"{receiver}, {giver}"))],
        explanation=(
            f"`{receiver}.give(...)`에서는 점 앞의 `{receiver}`, `Purse.give(...)`에서는 첫 인자인 `{giver}` 쪽이 `self`, 곧 주는 쪽입니다. {why_ko}",
            f"The giver, `self`, is `{receiver}` in `{receiver}.give(...)`, and the first argument, `{giver}`, in `Purse.give(...)`. {why_en}",
        ),
    )


LIMIT_IGNORED = Mistake(
    "limit_ignored",
    ko=("넘겨준 값 대신 언제나 기본값을 씁니다.", "기본값은 `def` 줄에만 적습니다. 속성에는 무엇을 대입해야 하나요?"),
    en=("The default is used even when a value is passed in.", "A default belongs on the `def` line only. What should the attribute be given?"),
)
EDGE_OF_THE_RULE = Mistake(
    "edge_of_the_rule",
    ko=("기준과 딱 같은 경우를 반대로 처리합니다.", "기준과 같은 값을 조건에 넣어 따져 보세요."),
    en=("The case that is right at the limit goes the wrong way.", "Work through your condition with a value that equals the limit."),
)
STORED_BEFORE_ASKING = Mistake(
    "stored_before_asking",
    ko=("거절한 소포까지 기록에 남습니다.", "속성을 바꾸는 줄과 규칙을 확인하는 줄 가운데 어느 쪽이 먼저인가요?"),
    en=("A refused parcel is recorded all the same.", "Which comes first: changing the attributes, or testing the rule?"),
)
ATTRIBUTE_NOT_UPDATED = Mistake(
    "attribute_not_updated",
    ko=("계산한 값이 인스턴스에 저장되지 않습니다.", "점 없는 이름에 대입한 값은 메서드가 끝나면 사라집니다. 무엇을 앞에 붙여야 하나요?"),
    en=("The new value is never stored on the instance.", "What is assigned to a bare name is gone when the method ends. What must stand in front?"),
)
# When a parcel is refused: in Korean, in English, the test, and the test with its edge misplaced.
CRATE_RULES = [
    ("그 소포를 넣었을 때 `total`이 `limit`보다 커진다면", "adding its weight would take `total` above `limit`", "self.total + weight > self.limit", "self.total + weight >= self.limit"),
    ("그 소포 하나의 무게가 `limit`보다 크면", "its own weight is above `limit`", "weight > self.limit", "weight >= self.limit"),
    ("넣기 전의 `total`이 이미 `limit` 이상이면", "`total` is already `limit` or more before the parcel is added", "self.total >= self.limit", "self.total > self.limit"),
    ("소포가 이미 `limit`개 들어 있으면", "the crate already holds `limit` parcels", "len(self.weights) >= self.limit", "len(self.weights) > self.limit"),
]
CRATE_REFUSALS = [("`None`을 반환합니다", "returns `None`", "return None"), ("`False`를 반환합니다", "returns `False`", "return False"), ("`ValueError`를 냅니다", "raises `ValueError`", 'raise ValueError(f"weight: {weight}")')]
CRATE_RESULTS = [
    ("새 `total`을", "the new `total`", "self.total"),
    ("들어 있는 소포의 개수를", "how many parcels are now in the crate", "len(self.weights)"),
    ("들어 있는 소포의 평균 무게를", "the average weight of the parcels now in the crate", "self.total / len(self.weights)"),
]


@family(ko="규칙을 지키는 클래스", en="A class that keeps a rule", minutes=7)
def crate_with_a_rule(rng):
    rule_ko, rule_en, rule, misplaced = rng.choice(CRATE_RULES)
    refusal_ko, refusal_en, refusal = rng.choice(CRATE_REFUSALS)
    result_ko, result_en, result = rng.choice(CRATE_RESULTS)
    usual = rng.randrange(10, 31, 5)
    answer = f"""
        class ParcelCrate:
            def __init__(self, limit={usual}):
                self.limit = limit
                self.weights = []
                self.total = 0

            def put(self, weight):
                if {rule}:
                    {refusal}
                self.weights.append(weight)
                self.total += weight
                return {result}
    """

    def after(limit, *weights):
        return "\n".join([
            f"crate = ParcelCrate(limit={limit})",
            "results = []",
            f"for weight in {list(weights)}:",
            "    try:",
            "        results.append(crate.put(weight))",
            "    except ValueError:",
            '        results.append("ValueError")',
            "[results, crate.weights, crate.total]",
        ])

    return writing(
        task=(
            f"소포를 담는 상자 `ParcelCrate(limit={usual})` 클래스를 완성하세요.\n\n"
            f"- 새 상자의 속성은 `limit`(받은 값, 생략하면 {usual}), `weights`(그 상자만의 빈 리스트), `total`(0)입니다.\n"
            f"- `put(weight)`는 소포 하나를 넣습니다. 그 무게를 `weights` 끝에 추가하고 `total`에 더한 뒤, {result_ko} 반환합니다.\n"
            f"- 단, {rule_ko} 아무것도 바꾸지 않고 {refusal_ko}.",
            f"Write the class `ParcelCrate(limit={usual})`, a crate for parcels.\n\n"
            f"- A new crate has the attributes `limit` (as given, or {usual}), `weights` (an empty list of its own) and `total` (0).\n"
            f"- `put(weight)` puts in one parcel: it appends `weight` to `weights`, and adds `weight` to `total`. It returns {result_en}.\n"
            f"- But a parcel is refused if {rule_en}. Then `put` changes nothing, and {refusal_en}.",
        ),
        starter="class ParcelCrate:\n    def __init__(self):\n        raise NotImplementedError()",
        answer=answer,
        examples=[
            "crate = ParcelCrate()\n[crate.limit, crate.weights, crate.total]",
            "crate = ParcelCrate(limit=9)\n[crate.put(2), crate.put(4), crate.weights]",
            "crate = ParcelCrate(1)\ncrate.put(1)\ncrate.put(2)",
        ],
        hidden=[
            ["one, other = ParcelCrate(), ParcelCrate(50)\n[one.put(3), one.put(0), one.put(3), one.weights, one.total, one.limit, other.limit, other.weights, other.total]",
             "one, other = ParcelCrate(), ParcelCrate()\none.weights.append(3)\n[other.weights, ParcelCrate().weights]"],
            [after(3, 1, 2, 3, 4, 1), after(4, 5, 4, 0, 1, 1, 1), after(5, 3, 3, 2, 1), after(0, 1, 0)],
        ],
        wrong=[
            (LIMIT_IGNORED, answer.replace("self.limit = limit", f"self.limit = {usual}")),
            (EDGE_OF_THE_RULE, answer.replace(rule, misplaced)),
            (STORED_BEFORE_ASKING, answer.replace(refusal, f"self.weights.append(weight); {refusal}")),
            (ATTRIBUTE_NOT_UPDATED, answer.replace("self.total += weight", "total = self.total + weight")),
        ],
        explanation=(
            f"`__init__`은 세 속성을 `self`에 저장하고, 기본값은 `def` 줄에만 적습니다. `put`은 `{rule}` 조건부터 확인하므로 거절한 소포는 상태를 바꾸지 않습니다. 받은 소포는 두 속성에 반영한 다음 {result_ko} 반환합니다.",
            f"`__init__` stores all three attributes on `self`, and the default stands only on its `def` line. `put` tests `{rule}` first, so a refused parcel leaves the state alone. Otherwise it updates both attributes, and only then returns {result_en}.",
        ),
    )


RAISE_LEFT_OUT = Mistake(
    "raise_left_out",
    ko=("잘못된 값을 주어도 `ValueError`가 나지 않습니다.", "예외를 만들기만 해서는 아무것도 멈추지 않습니다. 무엇이 더 필요한가요?"),
    en=("A bad value raises no `ValueError`.", "Only making an exception stops nothing. What else does it take?"),
)
KIND_TESTED_LATE = Mistake(
    "kind_tested_late",
    ko=("값의 종류를 확인하기 전에 문자열처럼 다루다가 오류가 났습니다.", "`or`는 왼쪽부터 봅니다. 어느 질문이 먼저여야 하나요?"),
    en=("The code crashed by using a value as a string before testing its kind.", "`or` looks at its left side first. Which question must come first?"),
)
STAMP_RESULTS = [
    ("카드에 찍힌 도장의 전체 개수를", "how many stamps the card now has in all", "self.stamps"),
    ("그때의 `is_full()` 값을", "what `is_full()` gives after that", "self.is_full()"),
    ("`goal`을 넘는 도장의 수(없으면 0)를", "how many stamps there are beyond `goal` (0 if none)", "max(self.stamps, self.goal) - self.goal"),
]
# In Korean, in English, the line, and the line without its `self.`.
REDEMPTIONS = [
    ("도장을 모두 지우고", "wipes all the stamps", "self.stamps = 0", "stamps = 0"),
    ("도장을 `goal`개만 빼고", "takes off just `goal` stamps", "self.stamps -= self.goal", "stamps = self.stamps - self.goal"),
]
EARLY_REDEMPTIONS = [("`False`를 반환합니다", "returns `False`", "return False"), ("`ValueError`를 냅니다", "raises `ValueError`", 'raise ValueError(f"stamps: {self.stamps}")')]


@family(ko="클래스의 버그 찾기", en="A slip in a class", minutes=5)
def stamp_card_slip(rng):
    result_ko, result_en, result = rng.choice(STAMP_RESULTS)
    spend_ko, spend_en, spend, not_stored = rng.choice(REDEMPTIONS)
    early_ko, early_en, early = rng.choice(EARLY_REDEMPTIONS)
    usual = rng.randrange(5, 11)
    answer = f"""
        class StampCard:
            def __init__(self, owner, goal={usual}):
                if not isinstance(owner, str) or owner.strip() == "":
                    raise ValueError(f"owner: {{owner}}")
                self.owner = owner
                self.goal = goal
                self.stamps = 0

            def is_full(self):
                return self.stamps >= self.goal

            def stamp(self, count):
                self.stamps += count
                return {result}

            def redeem(self):
                if not self.is_full():
                    {early}
                {spend}
                return True
    """
    then_true = "\n                return True"
    # The mistake, the right code, what stands in its place, and why that fails, in Korean and in English.
    bugs = [
        ("method_not_called", "not self.is_full()", "not self.is_full",
         "괄호 없는 `self.is_full`은 메서드 자체여서 언제나 참으로 칩니다. 괄호를 붙여 호출해야 덜 찬 카드를 거절합니다.", "Without brackets, `self.is_full` is the method itself, which always counts as true. It must be called for a card that is not full to be refused."),
        (ATTRIBUTE_NOT_UPDATED, spend + then_true, not_stored + then_true,
         "`redeem`이 점 없는 변수 `stamps`에 대입해서 카드의 도장은 그대로였습니다. `self.stamps`에 대입해야 인스턴스에 남습니다.", "`redeem` assigned to a plain variable, `stamps`, so the card kept its stamps. Only an assignment to `self.stamps` stays on the instance."),
        ("printed_not_returned", f"return {result}\n", f"print({result})\n",
         "`stamp`가 결과를 출력만 해서 호출한 쪽은 `None`을 받았습니다. 다른 코드가 쓸 값은 `return`해야 합니다.", "`stamp` only printed its result, so the caller got `None`. A value for other code to use must be returned."),
        (LIMIT_IGNORED, "self.goal = goal", f"self.goal = {usual}",
         "초기화 메서드가 받은 `goal`을 버리고 언제나 기본값을 저장했습니다. 기본값은 `def` 줄에만 적고, 속성에는 매개변수를 대입합니다.", "The initialiser dropped the `goal` that it was given, and always stored the default. The default belongs on the `def` line, and the attribute gets the parameter."),
        (RAISE_LEFT_OUT, 'raise ValueError(f"owner', 'ValueError(f"owner',
         "초기화 메서드가 `ValueError`를 만들기만 해서 잘못된 카드도 그대로 만들어졌습니다. 앞에 `raise`가 있어야 예외가 납니다.", "The initialiser only made a `ValueError`, so a bad card was made all the same. It takes `raise` to stop it."),
        (KIND_TESTED_LATE, 'not isinstance(owner, str) or owner.strip() == ""', 'owner.strip() == "" or not isinstance(owner, str)',
         "문자열이 아닌 값에는 `.strip()`이 없어서 `AttributeError`가 먼저 났습니다. `or`는 왼쪽이 참이면 오른쪽을 보지 않으므로 종류부터 물어야 합니다.", "A value that is no string has no `.strip()`, so `AttributeError` came first. Ask the kind first, since `or` skips its right side when the left is true."),
    ]
    mistake, good, bad, *why = bugs.pop(rng.randrange(len(bugs)))
    return mending(
        task=(
            f"도장 카드 `StampCard(owner, goal={usual})`에 버그가 하나 있습니다. 다음과 같이 동작하도록 고치세요.\n\n"
            "- 두 인자를 같은 이름의 속성에 담고, `stamps`는 0에서 시작합니다. `owner`가 문자열이 아니거나, 비었거나 공백뿐이면 `ValueError`를 냅니다.\n"
            "- `is_full()`은 도장이 `goal`개 이상인지를 반환합니다.\n"
            f"- `stamp(count)`는 도장을 `count`개 더하고 {result_ko} 반환합니다.\n"
            f"- `redeem()`은 다 찬 카드이면 {spend_ko} `True`를 반환합니다. 아니면 아무것도 바꾸지 않고 {early_ko}.",
            f"`StampCard(owner, goal={usual})` has one bug. Mend it, so that it works like this.\n\n"
            "- It keeps both arguments in attributes of those names, and `stamps` starts at 0. An `owner` that is no string, or is empty or only blank space, raises `ValueError`.\n"
            "- `is_full()` returns whether there are at least `goal` stamps.\n"
            f"- `stamp(count)` adds `count` stamps, and returns {result_en}.\n"
            f"- On a full card, `redeem()` {spend_en}, and returns `True`. Otherwise it changes nothing, and {early_en}.",
        ),
        starter=answer.replace(good, bad),
        mistake=mistake,
        answer=answer,
        examples=['card = StampCard("jun", goal=3)\n[card.stamp(4), card.redeem(), card.stamps, card.goal]', 'StampCard("jun").redeem()', "StampCard(None)"],
        hidden=[
            f'card = StampCard("minji")\n[card.owner, card.goal, card.stamp({usual - 1}), card.is_full(), card.stamp(1), card.is_full(), card.redeem(), card.stamps]',
            'one, other = StampCard("a", 2), StampCard("b", 2)\n[one.stamp(0), one.stamp(7), other.stamps, one.redeem(), one.stamps]',
            'one, other = StampCard("a", 2), StampCard("b", 5)\n[one.owner, one.goal, one.stamp(2), one.is_full(), other.is_full()]',
            'card = StampCard(" Jun ", 3)\n[card.owner, card.stamp(4), card.redeem(), card.is_full(), card.stamp(2), card.is_full()]',
            'card = StampCard("a", 3)\ncard.stamps = 4\n[card.is_full(), card.redeem(), card.stamps]',
            'card = StampCard("a", 20)\ncard.stamp(19)\ncard.redeem()',
            'card = StampCard("a")\ncard.stamp(1)\ntry:\n    card.redeem()\nexcept ValueError:\n    pass\ncard.stamps',
            *(f"StampCard({owner})" for owner in ['""', '"  "', "1001", '["jun"]']),
        ],
        wrong=[(mistake, answer.replace(good, bad)) for mistake, good, bad, *_ in bugs],
        explanation=why,
    )
