"""Families of questions for lesson 07."""

from autograde.questions import Mistake, family, mending, prediction, writing

NOTED_EARLY = Mistake(
    "assumed_value_noted",
    ko=("함수가 만들어질 때의 값을 기억한다고 보았습니다.", "함수 안의 변수는 언제 찾아보나요? 그때 `fee`는 얼마인가요?"),
    en=("You expected a function to note a value when it was made.", "When is a variable in its body looked up? What is `fee` by then?"),
)
READ_LATE = Mistake(
    "assumed_last_value",
    ko=("자기 `fee`가 따로 있는 함수도 바깥의 `fee`를 본다고 보았습니다.", "매개변수는 바깥 변수와 별개입니다. 그 값은 언제 정해졌나요?"),
    en=("You let a function with a `fee` of its own see the outer `fee`.", "A parameter is a separate variable. When did it get its value?"),
)
PUT_OFF = Mistake(
    "assumed_call_put_off",
    ko=("괄호를 붙인 호출이 나중에 실행된다고 보았습니다.", "람다 밖의 괄호는 그 자리에서 함수를 실행합니다. 딕셔너리에는 무엇이 들어가나요?"),
    en=("You expected a call with brackets to run later.", "Outside a lambda, brackets run a function there and then. What goes into the dict?"),
)
READ_WHEN_CALLED = ["with_fee", "lambda price: price + fee", "lambda price: with_fee(price)", "lambda price: maker(fee)(price)"]
READ_WHEN_MADE = ["maker(fee)", "lambda price, fee=fee: price + fee"]


@family(ko="저장한 함수가 보는 값", en="What a stored function sees", minutes=3)
def stored_functions(rng):
    names, fees, price = ["wrap", "ship", "rush"], rng.sample(range(1, 10), 4), rng.randrange(20, 100, 10)
    late, early, result = rng.sample(range(3), 3)
    stored = {late: rng.choice(READ_WHEN_CALLED), early: rng.choice(READ_WHEN_MADE), result: f"with_fee({price})"}
    asked = [f'tools["{name}"]({price})' for name in names]
    if rng.random() < 0.5:
        asked[result] = f'tools["{names[result]}"]'

    def code(stored):
        return f"""
            def with_fee(price):
                return price + fee

            def maker(fee):
                return lambda price: price + fee

            tools = {{}}
            fee = {fees[0]}
            tools["wrap"] = {stored[0]}
            fee = {fees[1]}
            tools["ship"] = {stored[1]}
            fee = {fees[2]}
            tools["rush"] = {stored[2]}
            fee = {fees[3]}
        """

    put_off = "with_fee" if asked[result].endswith(")") else str(price + fees[3])
    return prediction(
        code=code(stored),
        asked=asked,
        may_raise=True,
        wrong=[
            (NOTED_EARLY, code(stored | {late: "maker(fee)"})),
            (READ_LATE, code(stored | {early: "with_fee"})),
            (PUT_OFF, code(stored | {result: put_off})),
        ],
        explanation=(
            f'`"{names[late]}"` 도구는 호출될 때 바깥의 `fee`를 찾으므로 마지막 값({fees[3]})을 씁니다. '
            f'`"{names[early]}"` 도구는 만들어질 때 받은 자기만의 `fee`({fees[early]})를 간직합니다. '
            f'`"{names[result]}"` 자리에는 함수가 아니라 그때 계산한 숫자({price + fees[result]})가 들어 있고, 숫자를 호출하면 `TypeError`가 납니다.',
            f'`"{names[late]}"` looks up the outer `fee` when it is called, and finds the last value, {fees[3]}. '
            f'`"{names[early]}"` keeps a `fee` of its own, which was {fees[early]} when it was made. '
            f'`"{names[result]}"` holds no function but the number {price + fees[result]}, and calling a number raises `TypeError`.',
        ),
    )


NOT_UNPACKED = Mistake(
    "not_unpacked",
    ko=("`args`가 통째로 인자 하나가 되었습니다.", "리스트를 풀 때와 딕셔너리를 풀 때 별을 각각 몇 개 붙이나요?"),
    en=("All of `args` went in as one argument.", "How many stars unpack a list, and how many a dict?"),
)
OTHER_CATCH = Mistake(
    "other_exceptions_caught",
    ko=("잡는 예외의 범위가 문제와 다릅니다.", "`except` 뒤에 적은 클래스가 무엇을 잡을지 정합니다."),
    en=("The exceptions caught are not those that the task names.", "The class after `except` decides what is caught."),
)
ONE_FAILURE_ENDS_ALL = Mistake(
    "one_failure_ends_all",
    ko=("하나가 실패하면 그 뒤의 함수는 호출되지 않습니다.", "예외를 잡은 뒤에도 반복문이 이어지나요?"),
    en=("After one failure, the later functions are never called.", "Does the loop go on once an exception is caught?"),
)
CARRIERS = """
def by_post(weight, boxes):
    return 100 + weight * 10 + boxes

def failing_with(error):
    def carrier(weight, boxes):
        raise error
    return carrier
"""
ASK_CARRIERS = """
def ask_carriers(carriers, args):
    found = {start}
    for name, carrier in carriers.items():
        try:
            price = carrier({stars}args)
            {worked}
        except {caught} as error:
            {failed}
    return found
"""
# What is returned, in Korean and English; its start; what a success adds; what a failure adds.
REPORTS = [
    ("성공한 택배사의 요금을 순서대로 담은 리스트", "a list of the prices of the carriers that did not fail, in order", "[]", "found.append(price)", "pass"),
    ("성공한 택배사의 이름이 키, 요금이 값인 딕셔너리", "a dict from the name of each carrier that did not fail to its price", "{}", "found[name] = price", "pass"),
    ("실패한 택배사의 이름이 키, 발생한 예외의 클래스 이름이 값인 딕셔너리", "a dict from the name of each carrier that failed to the class name of the exception that it raised", "{}", "pass", "found[name] = type(error).__name__"),
    ("택배사마다 요금을, 실패했으면 발생한 예외의 클래스 이름을 순서대로 담은 리스트", "a list with one item for each carrier, in order: its price or, if it failed, the class name of the exception that it raised", "[]", "found.append(price)", "found.append(type(error).__name__)"),
]
PASSING = [
    ("`args`는 각 함수에 키워드 인자로 넘길 딕셔너리입니다", "`args` is a dict of the keyword arguments to pass to each", "**", '{"boxes": 2, "weight": 3}'),
    ("`args`는 각 함수에 순서대로 넘길 인자의 리스트입니다", "`args` is a list of the arguments to pass to each, in order", "*", "[3, 2]"),
]


@family(ko="실패해도 끝까지 묻기", en="Going on after a failure", minutes=6)
def carrier_quotes(rng):
    report_ko, report_en, start, worked, failed = rng.choice(REPORTS)
    args_ko, args_en, stars, args = rng.choice(PASSING)
    # The lessons have shown a subclass of only these two. Under any other, a fixed name would pass for the exception's own.
    parents = ["LookupError", "Exception"]
    caught = rng.choice(parents if "__name__" in failed else [*parents, "ValueError", "KeyError"])
    usual, other = (caught, "ValueError") if caught in ("KeyError", "LookupError") else ("ValueError", "KeyError")
    parts = {"start": start, "stars": stars, "worked": worked, "caught": caught, "failed": failed}

    def code(**changes):
        return ASK_CARRIERS.format(**parts | changes)

    def asking(**carriers):
        entries = ", ".join(f'"{name}": {carrier}' for name, carrier in carriers.items())
        return f"carriers = {{{entries}}}\nask_carriers(carriers, {args})"

    fails, fails_otherwise = f"failing_with({usual}())", f"failing_with({other}())"
    fails_in_kind, kind_ko, kind_en = (fails, "", "") if caught not in parents else (
        "failing_with(KeyError())",
        f" `KeyError`처럼 `{caught}`의 한 종류인 예외도 실패이고, `except {caught}` 절은 이런 예외도 잡습니다.",
        f" An exception that is a kind of `{caught}`, such as `KeyError`, is a failure too, and `except {caught}` catches it.",
    )
    free = "lambda weight, boxes: 0"
    by_weight = "lambda weight, boxes: 90 // (weight - 2)"
    counted = f'log = []\nask_carriers({{"van": lambda weight, boxes: log.append(weight) or 5, "air": lambda weight, boxes: log.append(boxes) or 5}}, {args})\nlog'
    interrupted = f"""
        try:
            got = ask_carriers({{"air": failing_with(KeyboardInterrupt())}}, {args})
        except KeyboardInterrupt:
            got = "stopped"
        got
    """
    return writing(
        task=(
            f"""
            `ask_carriers(carriers, args)`를 완성하세요. `carriers`는 택배사 이름이 키, 요금을 반환하는 함수가 값인 딕셔너리입니다.

            - 모든 함수를 순서대로 한 번씩 호출합니다. {args_ko}.
            - `{caught}` 예외가 나면 그 택배사는 실패한 것이고, 다음 택배사로 넘어갑니다.{kind_ko}
            - `KeyboardInterrupt`처럼 `{caught}`에 속하지 않는 예외는 잡지 않습니다.
            - 반환값은 {report_ko}입니다. 요금 0도 성공입니다.
            """,
            f"""
            Write `ask_carriers(carriers, args)`. `carriers` is a dict from each carrier's name to a function that returns its delivery price.

            - `ask_carriers` calls every function once, in order. {args_en}.
            - A carrier has failed if its function raises `{caught}`. The later functions are still called.{kind_en}
            - Any other exception, such as `KeyboardInterrupt`, is not caught.
            - `ask_carriers` returns {report_en}. A price of 0 is a success too.
            """,
        ),
        given=CARRIERS,
        starter="def ask_carriers(carriers, args):\n    raise NotImplementedError()",
        answer=code(),
        examples=[asking(air=fails, post="by_post"), asking(sea=fails_in_kind, van="by_post"), asking(shop=free, air=fails_otherwise)],
        hidden=[
            [asking(post="by_post", air=fails, sea=fails_in_kind, van="by_post"), asking(shop=free, van=by_weight, sea=fails), asking(), counted],
            [asking(sea=fails_in_kind, shop=free, air=fails), asking(post="by_post", sea=fails_otherwise), asking(air="failing_with(TypeError())"), interrupted],
        ],
        wrong=[
            (NOT_UNPACKED, code(stars="")),
            (OTHER_CATCH, code(caught=usual if caught == "Exception" else "Exception")),
            (ONE_FAILURE_ENDS_ALL, code(failed=f"{failed}\n            return found")),
        ],
        explanation=(
            f"`carrier({stars}args)`처럼 호출하면 `args`가 인자 여러 개로 풀립니다. `try`를 반복문 안에 두어야 하나가 실패해도 다음으로 넘어갑니다. "
            f"`except {caught}` 절에 맞지 않는 예외는 저절로 밖으로 나갑니다.",
            f"`carrier({stars}args)` unpacks `args` into separate arguments. The `try` goes inside the loop, so that one failure does not end it. "
            f"Whatever `except {caught}` does not catch gets out by itself.",
        ),
    )


LATE_GUARD = Mistake(
    "guard_too_late",
    ko=("아직 확인하지 않은 것을 믿고 값을 씁니다.", "각 줄이 안전하려면 어느 가드가 먼저 와야 하나요?"),
    en=("A value is used before the guard that makes that safe.", "For each line, which guard has to come first?"),
)
NO_WAY_OUT = Mistake(
    "guard_does_not_return",
    ko=("가드가 잘못을 찾고도 함수가 계속됩니다.", "가드는 어떻게 함수를 그 자리에서 끝내나요?"),
    en=("A guard finds the fault, yet the function goes on.", "How does a guard end the function there and then?"),
)
FALSY_REFUSED = Mistake(
    "falsy_refused",
    ko=("거짓 같은 값을 없거나 잘못된 값으로 취급합니다.", "비어 있는지가 아니라, 키가 있는지와 자료형이 맞는지를 물으세요."),
    en=("A falsy value is taken to be absent or wrong.", "Ask about presence and type, not emptiness."),
)


@family(ko="인자를 지키는 가드", en="Guards on an argument", minutes=4)
def argument_guards(rng):
    most = rng.randrange(2, 6)
    # The key, its type, the test of its range with its words, values that pass (the first is falsy), and values that do not.
    key, kind, outside, range_ko, range_en, good, bad = rng.choice([
        ("amount", "int", "value < 0", "음수이면", "is negative", ["0", "9000"], ["-1"]),
        ("boxes", "int", f"value < 0 or value > {most}", f"0 미만이거나 {most} 초과이면", f"is under 0 or over {most}", ["0", str(most)], [str(most + 1), "-1"]),
        ("prices", "list", f"len(value) > {most}", f"항목을 {most}개보다 많이 담고 있으면", f"has more than {most} items", ["[]", str([5] * most)], [str([5] * (most + 1))]),
    ])
    default = rng.choice([None, "1" if kind == "int" else "[1]"])
    is_dict = ["if not isinstance(args, dict):", '    return "bad_args"']
    is_typed = [f"if not isinstance(value, {kind}):", '    return "bad_type"']
    in_range = [f"if {outside}:", '    return "bad_range"']
    if default:
        fetch, falsy_fetch = [f'value = args.get("{key}", {default})'], [f'value = args.get("{key}") or {default}']
        absent_ko, absent_en = f"기본값(`{default}`)을 값으로 씁니다", f"the value is taken to be `{default}`"
    else:
        fetch = [f'if "{key}" not in args:', '    return "missing"', f'value = args["{key}"]']
        falsy_fetch = [f'if not args.get("{key}"):', *fetch[1:]]
        absent_ko, absent_en = '`"missing"`을 반환합니다', 'it returns `"missing"`'

    bool_ko, bool_en = (" 여기서는 `True`와 `False`도 `int`로 칩니다.", " Here `True` and `False` count as `int`s.") if kind == "int" else ("", "")

    def code(*guards):
        return "\n    ".join(["def checked_argument(args):", *sum(guards, []), "return value"])

    def given(value):
        return f'checked_argument({{"{key}": {value}}})'

    mistake, guards, why_ko, why_en = rng.choice([
        (FALSY_REFUSED, [is_dict, falsy_fetch, is_typed, in_range], f"`{good[0]}`처럼 거짓 같은 값을 키가 없는 것으로 취급했습니다.", f"A falsy value, such as `{good[0]}`, was treated as an absent key."),
        (FALSY_REFUSED, [["if not args:", is_dict[1]], fetch, is_typed, in_range], "`not args`는 빈 딕셔너리를 거부하고, 비어 있지 않은 리스트는 통과시킵니다.", "`not args` refuses an empty dict, and lets a list with items through."),
        (LATE_GUARD, [is_dict, fetch, in_range, is_typed], "자료형을 확인하기 전에 범위를 따져서 `None`에서 `TypeError`가 났습니다.", "The range was tested before the type, so `None` raised `TypeError`."),
        (LATE_GUARD, [fetch, is_dict, is_typed, in_range], "딕셔너리인지 확인하기 전에 키부터 찾았습니다.", "The key was looked for before `args` was known to be a dict."),
        (NO_WAY_OUT, [is_dict, fetch, [is_typed[0], '    value = "bad_type"'], in_range], "자료형 가드가 반환하지 않아서, 그 문자열이 범위 가드까지 내려갔습니다.", "The type's guard did not return, so its string went on to the range's guard."),
    ])
    return mending(
        task=(
            f"""
            `checked_argument(args)`는 도구의 인자를 담은 `args`에서 `"{key}"` 값을 아래 순서로 확인하고, 문제가 없으면 그 값을 반환해야 합니다. 버그 하나를 고치세요.

            1. `args`가 딕셔너리가 아니면 `"bad_args"`를 반환합니다.
            2. `"{key}"` 키가 없으면 {absent_ko}.
            3. 값이 `{kind}` 자료형이 아니면 `"bad_type"`을 반환합니다.{bool_ko}
            4. 값이 {range_ko} `"bad_range"`를 반환합니다.
            """,
            f"""
            `checked_argument(args)` gets a tool's arguments. It should make these tests in this order, and return the value of `"{key}"` if they all pass. Mend its one bug.

            1. If `args` is not a dict, it returns `"bad_args"`.
            2. If there is no key `"{key}"`, {absent_en}.
            3. If the value is not of type `{kind}`, it returns `"bad_type"`.{bool_en}
            4. If the value {range_en}, it returns `"bad_range"`.
            """,
        ),
        starter=code(*guards),
        mistake=mistake,
        answer=code(is_dict, fetch, is_typed, in_range),
        examples=["checked_argument([3])", "checked_argument({})", given("None"), given(bad[0]), given(good[0])],
        hidden=[
            *(f"checked_argument({args})" for args in ["None", "[]", f'"{key}"', "{}", '{"note": 0}']),
            *map(given, [*good, *bad, '""', '"2"', "None", "1.5", "2.0", "(5, 5)", "True"]),
        ],
        explanation=(
            f"{why_ko} 가드는 자료형과 키의 유무를 묻고, 걸리면 바로 반환해야 합니다. 그래야 아래 줄이 위의 가드를 믿을 수 있습니다.",
            f"{why_en} A guard asks about type or presence, and returns at once. Then each line can rely on the guards above it.",
        ),
    )
