"""Families of questions for lesson 04."""

import json

from autograde.questions import Mistake, family, mending, prediction, writing

BARE_NAME_AS_FIELD = Mistake(
    "bare_name_as_field",
    ko=("타입 표기가 없는 이름을 필드로 보았습니다.", "초기화 메서드와 `==`, `asdict`가 다루는 이름은 어느 것들인가요?"),
    en=("You took a name with no annotation for a field.", "Which names do the initialiser, `==` and `asdict` deal with?"),
)
ANNOTATION_CONVERTS = Mistake(
    "annotation_converts",
    ko=("타입 표기가 문자열을 숫자로 바꿔 준다고 보았습니다.", "파이썬은 `: int`를 보고 받은 값에 무엇을 하나요?"),
    en=("You let the annotation turn a string into a number.", "What does `: int` make Python do to the value that comes in?"),
)
COMPARED_BY_IDENTITY = Mistake(
    "compared_by_identity",
    ko=("`==`가 같은 객체인지만 본다고 보았습니다.", "`@dataclass`가 써 주는 `==`는 무엇을 비교하나요?"),
    en=("You let `==` ask only whether they are the same object.", "What does the `==` that `@dataclass` writes compare?"),
)
FACTORY_LIST_SHARED = Mistake(
    "factory_list_shared",
    ko=("`default_factory`가 만든 리스트를 두 인스턴스가 함께 쓴다고 보았습니다.", "`default_factory`는 언제, 몇 번 호출되나요?"),
    en=("You let both instances share the list from `default_factory`.", "When is the factory called, and how many times?"),
)


@family(ko="필드인 것과 아닌 것", en="What is a field?", minutes=4)
def what_is_a_field(rng):
    numbers = dict(zip(rng.sample(["count", "fee"], 2), rng.sample([0, 1, 2], 2), strict=True))
    bare = rng.choice([*numbers, "tags"])
    filled, other = sorted(numbers, key=lambda name: name == bare)
    item, tag = rng.choice(["mug", "pen", "cap"]), rng.choice(["vip", "new", "red", "sale"])
    number = rng.randrange(3, 10)
    passed = rng.choice([number, number, str(number)])
    is_changed = other == bare or rng.random() < 0.5
    changed = rng.randrange(10, 20) if is_changed else numbers[other]
    adding = rng.choice([f'b.tags.append("{tag}")', f'b.tags = b.tags + ["{tag}"]'])
    tagging = rng.sample([f'a.tags.append("{tag}")', adding], 2)

    def code(bare=bare, passed=passed, decorator="@dataclass", factory="list"):
        fields = [f"{name} = {value}" if name == bare else f"{name}: int = {value}" for name, value in numbers.items()]
        tags = "tags = []" if bare == "tags" else f"tags: list = field(default_factory={factory})"
        return "\n".join([
            "from dataclasses import asdict, dataclass, field",
            "",
            decorator,
            "class Gift:",
            *(f"    {line}" for line in ["item: str", *fields, tags]),
            "",
            f'a, b = Gift("{item}", {json.dumps(passed)}), Gift("{item}", {filled}={number})',
            f"b.{other} = {changed}",
            *tagging,
        ])

    if bare == "tags" and "+" in adding:
        tags = ("클래스 변수인 `tags` 리스트는 `b`가 새 리스트를 대입할 때까지 두 선물이 함께 씁니다.", "As a class variable, `tags` is one list for both gifts, until `b` is assigned a new one.")
    elif bare == "tags":
        tags = ("`tags`는 클래스 변수여서 두 선물이 리스트 하나에 추가합니다.", "As a class variable, `tags` is one list, to which both gifts add.")
    else:
        tags = ("`default_factory`는 선물마다 새 `tags`를 만듭니다.", "`default_factory` gives each gift its own `tags`.")
    if passed != number:
        equal = ("타입 표기는 값을 바꾸지 않으므로 `a`에는 문자열이 남고, 두 선물은 같지 않습니다.", "An annotation converts nothing, so `a` keeps a string, and the gifts are not equal.")
    elif is_changed and other != bare:
        equal = (f"`{other}` 필드가 서로 달라서 두 선물은 같지 않습니다.", f"The field `{other}` differs, so the gifts are not equal.")
    else:
        equal = ("`==`는 필드만 비교하는데, 필드는 모두 같습니다.", "`==` compares only the fields, and those all match.")
    return prediction(
        code=code(),
        asked=["asdict(a)", "b.tags", "a == b"],
        wrong=[
            (BARE_NAME_AS_FIELD, code(bare=None)),
            (COMPARED_BY_IDENTITY, code(decorator="@dataclass(eq=False)")) if passed == number else (ANNOTATION_CONVERTS, code(passed=number)),
            (FACTORY_LIST_SHARED, code(factory="lambda one=[]: one")),
        ],
        explanation=(
            f"타입 표기가 없는 `{bare}` 줄은 필드가 아니어서 `asdict`에 나오지 않고, 둘째 인자는 `{filled}` 필드에 들어갑니다. {tags[0]} {equal[0]}",
            f"`{bare}` has no annotation, so it is no field and `asdict` leaves it out; the second argument goes to `{filled}`. {tags[1]} {equal[1]}",
        ),
    )


NOT_SHOWN_AS_REPR = Mistake(
    "not_shown_as_repr",
    ko=("값이 repr이 아닌 모습으로 들어갔습니다.", "f-문자열은 문자열의 따옴표를 떼어 버립니다. 값 뒤에 무엇을 붙이면 repr이 들어가나요?"),
    en=("A value went in bare, not as its repr.", "An f-string drops a string's quotes. What goes after a value to get its repr?"),
)
OWN_QUOTES = Mistake(
    "own_quotes",
    ko=("따옴표를 직접 적어 넣었습니다.", "알맞은 따옴표는 값에 따라 다르고, 문자열이 아니면 필요 없습니다. 파이썬이 고르게 하세요."),
    en=("The quotes were put in by hand.", "The right quotes depend on the value, and what is no string needs none. Let Python choose."),
)
EVERY_LINE_LISTED = Mistake(
    "every_line_listed",
    ko=("조건과 상관없이 모든 줄이 리스트에 들어갔습니다.", "어느 줄만 남겨야 하나요? 컴프리헨션에서 거르는 `if`는 맨 끝에 둡니다."),
    en=("Every line is listed, whatever the condition.", "Which lines should be kept? In a comprehension, the `if` that filters comes last."),
)
NO_LINES = Mistake(
    "no_lines",
    ko=("줄이 하나도 없으면 오류가 납니다.", "빈 리스트에는 첫 항목도 마지막 항목도 없습니다. 꺼내기 전에 확인하나요?"),
    en=("With no lines, there is an error.", "An empty list has neither a first item nor a last. Do you test for that first?"),
)
# Each begins with its label, and its words in Korean and in English.
LISTED_LINES = [
    ("opened", '`"opened"`가 `True`인 줄', 'whose `"opened"` is `True`', 'line["opened"]'),
    ("sealed", '`"opened"`가 `False`인 줄', 'whose `"opened"` is `False`', 'not line["opened"]'),
    ("costly", '`"price"`가 50 이상인 줄', 'whose `"price"` is at least 50', 'line["price"] >= 50'),
    ("cheap", '`"price"`가 50 미만인 줄', 'whose `"price"` is under 50', 'line["price"] < 50'),
]
SUMMARIES = [
    ("last", '마지막 줄의 `"item"`(줄이 없으면 `None`)', 'the `"item"` of the last line, or `None` with no lines', ["last = None", "if len(self.lines) > 0:", '    last = self.lines[-1]["item"]']),
    ("first", '첫 줄의 `"item"`(줄이 없으면 `None`)', 'the `"item"` of the first line, or `None` with no lines', ["first = None", "if len(self.lines) > 0:", '    first = self.lines[0]["item"]']),
    ("top", '모든 줄 가운데 가장 큰 `"price"`(줄이 없으면 `None`)', 'the highest `"price"` of all the lines, or `None` with no lines', ["top = None", "if len(self.lines) > 0:", '    top = max([line["price"] for line in self.lines])']),
    ("total", '모든 줄의 `"price"` 합계(줄이 없으면 0)', 'the total `"price"` of all the lines, or 0 with no lines', ["total = 0", "for line in self.lines:", '    total += line["price"]']),
]
RETURN_SLIP = """\
class ReturnSlip:
    def __init__(self, customer):
        self.customer = customer
        self.lines = []

    def add(self, item, price, opened):
        self.lines.append({"item": item, "price": price, "opened": opened})

    def __repr__(self):
"""


@family(ko="__repr__ 쓰기", en="Writing a __repr__", minutes=6)
def return_slip_repr(rng):
    label, listed_ko, listed_en, condition = rng.choice(LISTED_LINES)
    name, summary_ko, summary_en, summary = rng.choice(SUMMARIES)
    key, head, step = rng.choice(["item", "price"]), rng.choice(["", "customer="]), rng.choice([1, -1])
    filtering = f" if {condition}"
    places = [(f"{label}={{kept!r}}", f"{label}=…"), (f"{name}={{{name}!r}}", f"{name}=…")][::step]
    form = f"ReturnSlip({head}…, {', '.join(blank for _, blank in places)})"

    def code(customer="{self.customer!r}", filtering=filtering, summary=summary):
        body = [
            f'kept = [line["{key}"] for line in self.lines{filtering}]',
            *summary,
            f'rest = f"{", ".join(place for place, _ in places)}"',
            f'return f"ReturnSlip({head}{customer}, {{rest}})"',
        ]
        return RETURN_SLIP + "\n".join(f"        {line}" for line in body)

    def shown(customer, *lines):
        adding = [f"slip.add({json.dumps(item)}, {price}, {opened})" for item, price, opened in lines]
        return "\n".join([f"slip = ReturnSlip({json.dumps(customer)})", *adding, "repr(slip)"])

    parts = [
        ("- 맨 앞의 `…`: `customer` 속성", "- The first `…` is the attribute `customer`."),
        *[
            (f'- `{label}=` 뒤: {listed_ko}의 `"{key}"` 값을 순서대로 담은 리스트', f'- After `{label}=` comes a list of the `"{key}"` of each line {listed_en}, in order.'),
            (f"- `{name}=` 뒤: {summary_ko}", f"- After `{name}=` comes {summary_en}."),
        ][::step],
    ]
    parts_ko, parts_en = map("\n".join, zip(*parts, strict=True))
    unguarded = [(NO_LINES, code(summary=[summary[-1].strip()]))] if name != "total" else []
    return writing(
        task=(
            f"반품 전표 `ReturnSlip`의 `__repr__`을 완성하세요. `self.lines`에 든 딕셔너리 하나가 전표의 한 줄입니다. 반환할 문자열의 형식은 `{form}`이고, `…`마다 아래 값의 repr이 들어갑니다. 값은 호출할 때의 속성에서 구합니다.\n\n{parts_ko}",
            f"Finish the `__repr__` of `ReturnSlip`. Each dict in `self.lines` is one line of the slip. The method returns a string of the form `{form}`. Each `…` is the repr of a value below, worked out from the attributes as they are at that call.\n\n{parts_en}",
        ),
        starter=RETURN_SLIP + "        raise NotImplementedError()",
        answer=code(),
        examples=[shown("Jun", ("mug", 90, True), ("pen", 20, False)), shown("Jun's")],
        hidden=[
            [shown("Minji", ("cap", 50, False), ("fan", 80, True), ("bag", 10, True), ("fan", 80, True), ("ink", 49, False))],
            [
                shown(""),
                shown(1001, ("", 0, False)),
                shown("it's", ("men's cap", 70, True)),
                shown("a", ("mug", 5, False)) + '\nslip.add("pen", 60, True)\nslip.customer = "b"\n[repr(slip), repr(slip), len(slip.lines)]',
                shown("a", ("mug", 5, False)) + '\nslip.lines[0] = {"item": "pen", "price": 60, "opened": True}\nedited = repr(slip)\nslip.lines = []\n[edited, repr(slip)]',
            ],
        ],
        wrong=[
            (NOT_SHOWN_AS_REPR, code(customer="{self.customer}")),
            (OWN_QUOTES, code(customer="'{self.customer}'")),
            (EVERY_LINE_LISTED, code(filtering="")),
            *unguarded,
        ],
        explanation=(
            f"`__repr__`은 호출될 때마다 `self`에서 값을 읽어 문자열을 반환합니다. `{label}` 리스트는 `if {condition}` 조건을 단 컴프리헨션으로 만들고, `{name}` 값은 줄이 없을 때의 값에서 시작합니다. `!r`을 붙이면 파이썬이 값마다 알맞은 따옴표를 고릅니다.",
            f"`__repr__` reads from `self` at each call, and returns the text. A comprehension that ends in `if {condition}` makes the `{label}` list, and `{name}` starts from its value for no lines. With `!r`, Python chooses the quotes for each value.",
        ),
    )


RULE_NEVER_RUNS = Mistake(
    "rule_never_runs",
    ko=("규칙에 어긋나는 값도 거절되지 않습니다.", "메서드 이름이 정확히 `__post_init__`인가요? 오류를 반환하지 않고 `raise`하나요?"),
    en=("A value that breaks the rule is not refused.", "Is the method spelt exactly `__post_init__`? Does it `raise` the error, rather than return it?"),
)
OWN_ATTRIBUTES_RETURNED = Mistake(
    "own_attributes_returned",
    ko=("반환한 딕셔너리가 복사본이 아니라 인스턴스의 속성 그 자체입니다.", "거기에 키를 추가하면 인스턴스가 바뀝니다. 필드를 새 딕셔너리로 복사하는 함수는 무엇인가요?"),
    en=("The dict that is returned is the instance's own attributes, not a copy.", "A key added to it changes the instance. Which function copies the fields into a new dict?"),
)
# In Korean, in English, the test, arguments that break the rule, and arguments that just keep it.
SHIPMENT_RULES = [
    ('`courier`가 `"post"`도 `"bike"`도 아니면', '`courier` is neither `"post"` nor `"bike"`', 'self.courier not in ["post", "bike"]', ['"A-1", "van"', '"A-1", ""'], '"", "bike"'),
    ("`order_id`가 문자열이 아니면", "`order_id` is not a string", "not isinstance(self.order_id, str)", ["1001", "None"], '""'),
    ("`weights`에 항목이 셋보다 많으면", "`weights` has more than three items", "len(self.weights) > 3", ['"A-1", weights=[1, 1, 1, 1]', '"A-1", weights=[0, 0, 0, 0, 0]'], '"A-1", weights=[9, 9, 9]'),
]
SHIPMENT_EXTRAS = [
    ("heavy", "`weights` 가운데 `limit`보다 큰 무게를", "the weights that are above `limit`", "[each for each in self.weights if each > self.limit]"),
    ("light", "`weights` 가운데 `limit` 이하인 무게를", "the weights that are at most `limit`", "[each for each in self.weights if each <= self.limit]"),
    ("spare", "`weights`의 무게마다 `limit`에서 그 무게를 뺀 값을", "`limit` minus each weight", "[self.limit - each for each in self.weights]"),
]


@family(ko="데이터클래스의 버그 찾기", en="A slip in a dataclass", minutes=5)
def shipment_slip(rng):
    rule_ko, rule_en, rule, refused, allowed = rng.choice(SHIPMENT_RULES)
    key, extra_ko, extra_en, extra = rng.choice(SHIPMENT_EXTRAS)
    limit = rng.randrange(4, 9)
    courier_line, limit_line = 'courier: str = "post"', f"limit: int = {limit}"
    answer = f"""
        from dataclasses import asdict, dataclass, field


        @dataclass
        class BoxedShipment:
            order_id: str
            {courier_line}
            {limit_line}
            weights: list = field(default_factory=list)

            def __post_init__(self):
                if {rule}:
                    raise ValueError(f"{{self!r}}")

            def record(self):
                data = asdict(self)
                data["{key}"] = {extra}
                return data
    """
    # The mistake, the right code, what stands in its place, and why that fails, in Korean and in English.
    bugs = [
        ("no_annotation", limit_line, f"limit = {limit}",
         "`limit`에 타입 표기가 없어서 필드가 아니라 클래스 변수였습니다. `: int`를 붙여야 초기화 메서드와 `asdict`가 그것을 다룹니다.", "`limit` had no annotation, so it was a class variable and no field. With `: int`, the initialiser and `asdict` take it in."),
        ("wrong_fields", f"{courier_line}\n            {limit_line}", f"{limit_line}\n            {courier_line}",
         "필드를 적은 순서가 곧 인자의 순서입니다. `limit`이 `courier`보다 앞에 있어서 둘째와 셋째 인자가 뒤바뀌어 들어갔습니다.", "The order of the fields is the order of the arguments. With `limit` before `courier`, the second and third arguments landed in each other's fields."),
        ("factory_not_callable", "default_factory=list", "default_factory=list()",
         "`list()`는 이미 만들어진 리스트여서 기본값이 필요할 때 호출할 수 없습니다. `default_factory`에는 괄호 없이 `list`를 줍니다.", "`list()` is a ready-made list, which cannot be called when a default is needed. `default_factory` takes `list`, with no brackets."),
        rng.choice([
            (RULE_NEVER_RUNS, "__post_init__", "__postinit__",
             "초기화 메서드는 이름이 정확히 `__post_init__`인 메서드만 호출합니다. 밑줄이 하나 빠져서 규칙이 한 번도 실행되지 않았습니다.", "The initialiser calls only a method spelt exactly `__post_init__`. With an underscore missing, the rule never ran."),
            (RULE_NEVER_RUNS, "raise ValueError", "return ValueError",
             "초기화 메서드는 `__post_init__`이 반환한 값을 버립니다. 오류는 `raise`해야 잘못된 배송이 만들어지지 않습니다.", "The initialiser ignores whatever `__post_init__` returns. Only `raise` keeps a bad shipment from being made."),
        ]),
        (OWN_ATTRIBUTES_RETURNED, "asdict(self)", "vars(self)",
         "`vars(self)`는 복사본이 아니라 인스턴스의 속성 그 자체여서, 결과를 고치면 배송도 바뀌었습니다. `asdict`는 필드를 새 딕셔너리로 복사합니다.", "`vars(self)` is no copy, but the instance's own attributes, so changing the result changed the shipment. `asdict` copies the fields into a new dict."),
    ]
    mistake, good, bad, *why = bugs.pop(rng.randrange(len(bugs)))
    return mending(
        task=(
            "데이터클래스 `BoxedShipment`에 버그가 하나 있습니다. 다음과 같이 동작하도록 고치세요.\n\n"
            f'- 필드는 순서대로 `order_id`(필수), `courier`(기본값 `"post"`), `limit`(기본값 {limit}), `weights`(기본값은 자기만의 빈 리스트)입니다.\n'
            f"- 만들 때 {rule_ko} `ValueError`를 냅니다.\n"
            f'- `record()`는 네 필드에 `"{key}"` 키를 더한 새 딕셔너리를 반환합니다. `"{key}"`의 값은 {extra_ko} 순서대로 담은 리스트입니다. 반환된 딕셔너리의 키에 새 값을 대입해도 원래 인스턴스는 바뀌지 않습니다.',
            "The dataclass `BoxedShipment` has one bug. Mend it, so that it works like this.\n\n"
            f'- Its fields, in order, are `order_id` (required), `courier` (`"post"` by default), `limit` ({limit} by default) and `weights` (by default an empty list of its own).\n'
            f"- Making one raises `ValueError` if {rule_en}.\n"
            f'- `record()` returns a new dict with the four fields and one more key, `"{key}"`. That key holds a list of {extra_en}, in the order of `weights`. Assigning a new value to a key of that dict does not change the instance.',
        ),
        starter=answer.replace(good, bad),
        mistake=mistake,
        answer=answer,
        examples=[
            f'BoxedShipment("A-1", "bike", 3, [2, 3, 7]).record()["{key}"]',
            'box = BoxedShipment("A-2")\nbox.record()["courier"] = "van"\n[box.courier, box.limit, box.weights]',
            f"BoxedShipment({refused[0]})",
        ],
        hidden=[
            'BoxedShipment("B-7", "bike", 10, [11, 10, 0]).record()',
            'BoxedShipment("B-7", weights=[20, 20], limit=0).record()',
            'a, b = BoxedShipment("B-7"), BoxedShipment("B-7")\nwas_equal = a == b\na.weights.append(30)\n[was_equal, a == b, a.record(), b.record()]',
            'box = BoxedShipment("B-8")\nbox.record()["limit"] = 99\nbox.limit',
            'box = BoxedShipment("B-9", "bike", 10, [3, 12])\nbox.record()\nbox.limit = 2\nbox.record()',
            f"BoxedShipment({allowed}).record()",
            *(f"BoxedShipment({arguments})" for arguments in refused),
        ],
        wrong=[(mistake, answer.replace(good, bad)) for mistake, good, bad, *_ in bugs],
        explanation=why,
    )
