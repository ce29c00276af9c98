"""Families of questions for lesson 08."""

import ast

from autograde.questions import Mistake, family, mending, prediction, writing

LEFT_TO_RIGHT = Mistake(
    "assumed_left_to_right",
    ko=("연산이 왼쪽부터 차례로 묶인다고 보았습니다.", "괄호와 곱셈이 먼저 묶입니다. 맨 나중에 하는 연산이 트리의 맨 위입니다."),
    en=("You grouped the operations from left to right.", "Brackets and multiplication bind first. The operation done last is the top of the tree."),
)
NOTED_ELSEWHERE = Mistake(
    "assumed_other_visit_order",
    ko=("`append`가 실행되는 때를 다르게 보았습니다.", "바깥 호출은 안쪽 호출이 끝날 때까지 기다립니다. `append`는 두 호출의 앞, 사이, 뒤 중 어디에 있나요?"),
    en=("You had `append` run at another moment.", "An outer call waits for the inner one to end. Is `append` before, between or after the two calls?"),
)
# Each has one `+`, one `-` and one `*`, and none is worked from left to right.
SUMS = [
    "{} + {} * {} - {}", "{} - {} * {} + {}", "{} + {} - {} * {}", "{} - {} + {} * {}", "{} * ({} + {} - {})",
    "{} * ({} - {}) + {}", "{} - ({} + {}) * {}", "({} - {}) * ({} + {})", "{} + {} * ({} - {})", "{} * {} - ({} + {})",
]
VISIT = """
import ast

def visit(node):
    if isinstance(node, ast.Constant):
        return node.value
    {}
    {}
    {}
    return {combined}

seen = []
result = visit(ast.parse("{text}", mode="eval").body)
"""
MOMENTS = [("두 호출보다 먼저", "before both calls"), ("두 호출 사이에", "between the two calls"), ("두 호출이 끝난 뒤에", "after both calls")]


def bracketed(node):
    if isinstance(node, ast.Constant):
        return str(node.value)
    sign = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}[type(node.op)]
    return f"({bracketed(node.left)} {sign} {bracketed(node.right)})"


@family(ko="구문 트리 따라가기", en="Following a syntax tree", minutes=4)
def tree_walks(rng):
    text = rng.choice(SUMS).format(*rng.sample(range(1, 10), 4))
    first, second = rng.sample(["left", "right"], 2)
    moment, combined = rng.randrange(3), rng.choice(["a - b", "2 * a + b"])

    def code(text, moment):
        lines = [f"a = visit(node.{first})", f"b = visit(node.{second})"]
        lines.insert(moment, "seen.append(type(node.op).__name__)")
        return VISIT.format(*lines, combined=combined, text=text)

    in_a_row = "(({} {} {}) {} {}) {} {}".format(*text.replace("(", "").replace(")", "").split())
    tree = bracketed(ast.parse(text, mode="eval").body)
    return prediction(
        task=(
            "아래 코드를 실행하고 나면 각 식의 값은 무엇일까요? 실행하지 말고 읽어서 답하세요. `+`, `-`, `*`의 클래스 이름은 `Add`, `Sub`, `Mult`입니다.",
            "After this code has run, what is the value of each expression? Answer by reading it, without running it. The classes of `+`, `-` and `*` are named `Add`, `Sub` and `Mult`.",
        ),
        code=code(text, moment),
        asked=["seen", "result"],
        wrong=[(LEFT_TO_RIGHT, code(in_a_row, moment)), *((NOTED_ELSEWHERE, code(text, other)) for other in range(3))],
        explanation=(
            f"트리의 모양은 `{tree}`입니다. 노드마다 `{first}` 쪽을 먼저 끝까지 따라가고, 자기 연산자는 {MOMENTS[moment][0]} 기록합니다. "
            f"값은 연산자와 상관없이 언제나 `{combined}` 식으로 합칩니다.",
            f"The tree is `{tree}`. Each node follows its `{first}` side to the end first, and notes its own operator {MOMENTS[moment][1]}. "
            f"Whatever the operator, the two values are put together as `{combined}`.",
        ),
    )


FIRST_THING_ONLY = Mistake(
    "first_thing_only",
    ko=("상자 안의 첫 번째 것만 보고 반환합니다.", "`return`이 반복문 안에 있나요, 뒤에 있나요?"),
    en=("It returns after the first thing in a box.", "Is the `return` inside the loop, or after it?"),
)
INNER_RESULT_LOST = Mistake(
    "inner_result_lost",
    ko=("안쪽 호출의 결과가 버려집니다.", "호출마다 변수가 따로입니다. 안쪽 호출이 반환한 값을 어디에 쓰나요?"),
    en=("The result of the inner call is thrown away.", "Each call has variables of its own. Where do you use what the inner call returns?"),
)
OPEN_BOXES = """
def open_boxes(thing):
    if {is_price}:
        return {smallest}
    if not isinstance(thing, list):
        {refusal}
    result = {start}
    for inner in thing:
        {step}
    return result
"""


@family(ko="상자 속 상자", en="Boxes within boxes", minutes=7)
def nested_boxes(rng):
    n = rng.randrange(3, 8)
    adding = "result += open_boxes(inner)"
    # What is returned, in Korean and English; its value for one price; its start for a box; what each thing in the box does.
    job_ko, job_en, smallest, start, step = rng.choice([
        (f"{n} 이상인 가격의 개수", f"how many of the prices are {n} or more", f"1 if thing >= {n} else 0", "0", adding),
        (f"{n} 이하인 가격을 순서대로 담은, 중첩 없는 리스트", f"one flat list of the prices that are {n} or less, in order", f"[thing] if thing <= {n} else []", "[]", adding),
        (f"모든 가격에 상자 하나당 포장비 {n}원을 더한 합계(빈 상자와 맨 바깥 상자도 셉니다)", f"the sum of the prices, plus {n} for every box, empty and outermost ones included", "thing", str(n), adding),
        (f"상자의 모양은 그대로 두고 가격마다 {n}원을 올린 복사본(`thing`은 바꾸지 않습니다)", f"a copy with the same boxes, in which each price is {n} higher (`thing` does not change)", f"thing + {n}", "[]", "result.append(open_boxes(inner))"),
        ("가장 높은 가격(가격이 하나도 없으면 0)", "the highest price, or 0 if there is none", "thing", "0", "result = max(result, open_boxes(inner))"),
    ])
    kinds_ko, kinds_en, is_price, loosely = rng.choice([
        ("`int`", "an `int`", "type(thing) is int", "isinstance(thing, int)"),
        ("`int` 또는 `float`", "an `int` or a `float`", "type(thing) in (int, float)", "isinstance(thing, (int, float))"),
    ])
    parts = {"is_price": is_price, "smallest": smallest, "refusal": 'raise ValueError("not allowed")', "start": start, "step": step}

    def code(**changes):
        return OPEN_BOXES.format(**parts | changes)

    def calls(*things):
        return [f"open_boxes({thing})" for thing in things]

    unchanged = ["box = [1, [2]]\nopen_boxes(box)\nbox"] if "append" in step else []
    return writing(
        task=(
            f"""
            `open_boxes(thing)`을 완성하세요. `thing`은 가격 하나이거나 상자입니다. 가격은 {kinds_ko} 값이고, 음수는 들어오지 않습니다. 상자는 가격과 상자를 담은 리스트이며 깊이에 제한이 없습니다.

            - 반환값: {job_ko}.
            - 어디에든 가격도 상자도 아닌 것이 있으면 `ValueError`를 일으킵니다. `True`와 `False`는 가격이 아닙니다.
            """,
            f"""
            Write `open_boxes(thing)`. `thing` is one price or a box. A price is {kinds_en}, and you will be given no negative one. A box is a list of prices and boxes, to any depth.

            - It returns {job_en}.
            - If anything anywhere is neither a price nor a box, it raises `ValueError`. `True` and `False` are not prices.
            """,
        ),
        starter="def open_boxes(thing):\n    raise NotImplementedError()",
        answer=code(),
        examples=calls([1, [n, [9]], []], n, [2.5], [2, [True]]),
        hidden=[
            calls([], [[[]]], 0, 9, [[0, n], [[n + 1, [n - 1]], n], 12], [20, [1, 1]], [[[[[[n + 1, 1]]]]], [], [2]]) + unchanged,
            calls([[2], [n, 10]], [1, [8.5]], [1, ["5"]], [[None]], False, [[1], (2, 3)], '""', [3, [[False]]], [None, 1], [2.0]),
        ],
        wrong=[
            (FIRST_THING_ONLY, code(step=f"{step}\n        return result")),
            (INNER_RESULT_LOST, code(step="open_boxes(inner)")),
            ("bool_accepted", code(is_price=loosely)),
            ("refusal_not_raised", code(refusal=f"return {start}")),
        ],
        explanation=(
            f"가장 작은 경우인 가격 하나는 `{smallest}` 식으로 바로 답합니다. 상자는 안에 든 것마다 `{step}` 줄을 실행하므로 깊이를 몰라도 됩니다. "
            "가격과 리스트만 받아 주고 나머지는 모두 거부하며, `True`를 거르려면 `type`으로 정확한 클래스를 묻습니다.",
            f"The smallest case, one price, is answered directly with `{smallest}`. A box does `{step}` for each thing in it, so the depth does not matter. "
            "Only prices and lists are accepted, and asking `type` for the exact class keeps `True` out.",
        ),
    )


PART_UNCHECKED = Mistake(
    "part_unchecked",
    ko=("안쪽에 허용되지 않은 것이 있어도 식이 통과합니다.", "노드는 그 안의 모든 부분이 허용될 때만 허용됩니다. 모든 부분을 끝까지 확인하나요?"),
    en=("A formula passes though something inside it is not allowed.", "A node is allowed only if all its parts are. Is every part followed to the end?"),
)
ALLOWED_BY_DEFAULT = Mistake(
    "allowed_by_default",
    ko=("목록에 없는 종류의 노드가 통과합니다.", "어느 `if`에도 맞지 않는 노드에는 무엇을 반환하나요?"),
    en=("A kind of node that is not on the list gets through.", "What is returned for a node that fits none of the `if`s?"),
)
FORMULA = """
import ast

def formula_tree(text):
    return ast.parse(text, mode="eval").body
"""
IS_PLAIN = """
def is_plain_formula(node):
    if isinstance(node, ast.Constant):
        return {number}{minus}
    if isinstance(node, ast.BinOp):
        if {unlisted}:
            return False
        left = is_plain_formula(node.left)
        right = {right}
        return {both}
    return {otherwise}
"""
MINUS = """
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return is_plain_formula(node.operand)"""
OPERATORS = {"+": "ast.Add", "-": "ast.Sub", "*": "ast.Mult", "/": "ast.Div"}


@family(ko="허용 목록의 구멍", en="A hole in an allow-list", minutes=5)
def formula_allow_lists(rng):
    signs = sorted(rng.sample(list(OPERATORS), rng.choice([2, 3])), key=list(OPERATORS).index)
    others = [sign for sign in OPERATORS if sign not in signs]
    has_floats, has_minus = rng.random() < 0.5, rng.random() < 0.5
    kinds = "(int, float)" if has_floats else "int"
    parts = {
        "number": f"type(node.value) {'in' if has_floats else 'is'} {kinds}",
        "minus": MINUS if has_minus else "",
        "unlisted": f"type(node.op) not in [{', '.join(OPERATORS[sign] for sign in signs)}]",
        "right": "is_plain_formula(node.right)",
        "both": "left and right",
        "otherwise": "False",
    }
    banned = f"type(node.op) in [{', '.join(OPERATORS[sign] for sign in others)}]"
    mistake, bug, why_ko, why_en = rng.choice([
        ("bool_accepted", {"number": f"isinstance(node.value, {kinds})"}, "`isinstance`는 `True`도 `int`로 치므로 `type`으로 정확한 클래스를 물어야 합니다.", "`isinstance` counts `True` as an `int`, so ask `type` for the exact class."),
        ("operator_accepted", {"unlisted": banned}, "금지할 연산자를 나열해서, 미처 적지 않은 `**`와 `%`가 통과했습니다.", "It listed the operators to ban, so `**` and `%`, which nobody thought of, got through."),
        (PART_UNCHECKED, {"right": "is_plain_formula(node.left)"}, "왼쪽만 두 번 확인하고 오른쪽은 보지 않았습니다.", "The left side was tested twice, and the right side never."),
        (PART_UNCHECKED, {"both": "left or right"}, "`or` 때문에 한쪽만 허용되어도 통과했습니다.", "With `or`, one good side was enough."),
        (ALLOWED_BY_DEFAULT, {"otherwise": "True"}, "마지막 줄이 호출과 이름처럼 모르는 노드를 모두 받아 주었습니다.", "The last line accepted every unknown node, calls and names among them."),
    ])
    a, b, listed = signs[0], signs[-1], ", ".join(f"`{sign}`" for sign in signs)

    def calls(*texts):
        return [f'is_plain_formula(formula_tree("{text}"))' for text in texts]

    return mending(
        task=(
            f"""
            `is_plain_formula(node)`는 `formula_tree(text)`가 만든 요금 공식의 구문 트리를 받습니다. 공식이 아래의 것만으로 이루어졌으면 `True`를, 아니면 `False`를 반환해야 합니다. 괄호는 얼마든지 쓸 수 있습니다. 버그 하나를 고치세요.

            - {"정수와 실수" if has_floats else "정수"}. `True`와 `False`는 정수로 치지 않으므로 안 됩니다.
            - 두 값 사이의 연산자: {listed}.{" 값 앞의 마이너스 부호도 되지만, 플러스 부호는 안 됩니다." if has_minus else " 값 앞의 부호는 안 됩니다."}
            """,
            f"""
            `is_plain_formula(node)` gets the syntax tree of a fee formula, as `formula_tree(text)` makes it. It should return `True` if the formula is made only of the things below, and otherwise `False`. Brackets are allowed anywhere. Mend the one bug.

            - {"Integers and floats" if has_floats else "Integers"}. `True` and `False` do not count as integers, and are not allowed.
            - These operators between two values: {listed}. {"A minus sign may stand" if has_minus else "No sign may stand"} before a value{", but a plus sign may not" if has_minus else ""}.
            """,
        ),
        given=FORMULA,
        starter=IS_PLAIN.format(**parts | bug),
        mistake=mistake,
        answer=IS_PLAIN.format(**parts),
        examples=calls(f"(8 {a} 2) {b} 3", f"-8 {b} 2", "0.5", "8 ** 2", f"8 {a} pay()", "True"),
        hidden=calls(
            *(f"6 {sign} 3" for sign in [*OPERATORS, "%", "//", "**", "|"]),
            "0", "2.5", "-4", "+4", "~4", "not 4", "1 < 2", "-True", "-fee", "'5'", "None", "fee", "1, 2", f"0 {b} (1 {a} (2 {b} 3))",
            f"False {a} 1", f"1 {a} (2 {b} True)", f"(fee {a} 2) {b} 3", f"1 {b} (2 {others[0]} 3)",
            f"fee {a} tax", f"(1 ** 2) {b} True",
        ),
        explanation=(
            f"{why_ko} 허용 목록은 받아 줄 것만 적고 나머지는 모두 거부하며, 트리의 모든 노드에 적용해야 합니다.",
            f"{why_en} An allow-list names what is accepted and refuses all the rest, at every node of the tree.",
        ),
    )
