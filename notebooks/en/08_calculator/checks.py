# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 08."""

import ast
import math
import re
import traceback
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from agentlib import say
from agentlib.checking import Mistake, Trial, check, predict, same


def draw_tree(node):
    print(*tree_lines(node), sep="\n")


def tree_lines(node):
    heading, branches = type(node).__name__, []
    for field, value in ast.iter_fields(node):
        if field == "op":
            heading += f"  op={type(value).__name__}"
        elif isinstance(node, ast.Constant | ast.Name):
            heading += f"  {field}={value!r}" if field in ("value", "id") else ""
        elif field != "ctx":
            parts = value if isinstance(value, list) else [value]
            branches += [(field, part) for part in parts if isinstance(part, ast.AST)]
    yield heading
    for place, (field, branch) in enumerate(branches, 1):
        first, *rest = tree_lines(branch)
        fork, stem = ("└─ ", "   ") if place == len(branches) else ("├─ ", "│  ")
        yield f"{fork}{field}: {first}"
        yield from (stem + line for line in rest)


ASSUMED_THOUSANDS = Mistake(
    "assumed_thousands",
    ko=("쉼표를 천 단위 구분으로 읽었습니다.", "파이썬에서 쉼표는 값과 값을 구분하는 기호입니다. 양쪽은 각각 얼마인가요?"),
    en=("You read the comma as marking thousands.", "To Python, a comma separates two values. What does each side come to?"),
)
ASSUMED_PER_CENT = Mistake(
    "assumed_per_cent",
    ko=("`%`를 퍼센트로 읽었습니다.", "파이썬에서 `%`는 왼쪽 값을 오른쪽 값으로 나눈 나머지입니다."),
    en=("You read `%` as per cent.", "To Python it is the remainder when the left side is divided by the right."),
)
ASSUMED_NUMBERS = Mistake(
    "assumed_numbers",
    ko=("문자열을 숫자처럼 다루었습니다.", "문자열 둘을 `+`로 더하면 무엇이 되고, 그 자료형은 무엇인가요?"),
    en=("You treated what is in quotes as numbers.", "What does `+` do with two strings, and what type is the result?"),
)
LOST_TRACK = Mistake(
    "lost_track",
    ko=("`eval`이 내놓는 값과 다릅니다.", "위의 표를 보며 한 단계씩 계산하세요. 튜플은 소괄호로, 문자열은 따옴표로 쓰세요."),
    en=("That is not what `eval` gives.", "Work one step at a time, with the table above. Write a tuple in round brackets, and a string in quotes."),
)


@check(ko="셋 다 오류는 나지 않지만 고객이 기대한 답은 아닙니다.", en="No error in any of the three, and none is what the customer meant.")
def surprises(with_comma, with_percent, with_quotes):
    predict("with_comma", with_comma, eval("1,200+300"), LOST_TRACK, [(1500, ASSUMED_THOUSANDS)])
    predict("with_percent", with_percent, eval("20*10%+30"), LOST_TRACK, [(32, ASSUMED_PER_CENT)])
    predict("with_quotes", with_quotes, eval("'20'+'5'"), LOST_TRACK, [(guess, ASSUMED_NUMBERS) for guess in (25, "25", 205)])


NOT_THE_NUMBER = Mistake(
    "not_the_number",
    ko=("반환한 값이 기대한 숫자가 아닙니다.", "노드나 문자열이 아니라 숫자를 반환하세요. 노드에 든 값은 변환하지 말고 그대로 쓰세요."),
    en=("What came back is not the number itself.", "Return a number, not a node or a string. A node's value needs no converting."),
)
NUMBER_REFUSED = Mistake(
    "number_refused",
    ko=("멀쩡한 숫자를 거부합니다.", "노드의 `.value`가 정수나 실수이면 모두 받아 주나요? 0도 숫자입니다."),
    en=("A good number is refused.", "Do you accept a node whenever its `.value` is an integer or a float? Zero is a number too."),
)
BOOL_ACCEPTED = Mistake(
    "bool_accepted",
    ko=("참과 거짓이 숫자로 통과합니다.", "`isinstance`는 `bool`을 `int`로 쳐 줍니다. 정확한 클래스는 어떻게 알 수 있나요?"),
    en=("A truth value passes for a number.", "`isinstance` counts a `bool` as an `int`. How do you ask for the exact class?"),
)
CONSTANT_ACCEPTED = Mistake(
    "constant_accepted",
    ko=("정수도 실수도 아닌 상수가 통과합니다.", "`Constant`에는 여러 가지가 들어갑니다. 그 `.value`의 자료형도 허용 목록으로 확인하세요."),
    en=("A constant that is neither an integer nor a float gets through.", "A `Constant` can hold many things. Put the type of its `.value` on an allow-list too."),
)
OPERATOR_ACCEPTED = Mistake(
    "operator_accepted",
    ko=("목록에 없는 연산자가 통과합니다.", "노드의 종류나 글자만 보아서는 모자랍니다. `BinOp`와 `UnaryOp`의 `.op`를 각각 확인하나요?"),
    en=("An operator that is not on the list gets through.", "The kind of node, or the characters, are not enough. Do you test the `.op` of both `BinOp` and `UnaryOp`?"),
)
OTHER_ACCEPTED = Mistake(
    "other_accepted",
    ko=("허용 목록에 없는 것이 통과합니다.", "이 입력이 어느 `return`에 닿는지 따라가 보세요. 중간의 글자를 지우거나 바꾸지 않은 그대로 읽혀서 `raise`에 닿아야 합니다."),
    en=("Something that is not on the allow-list gets through.", "Follow this input to the `return` that it reaches. Read as it came, with nothing inside it deleted or replaced, it should reach a `raise`."),
)
REFUSAL_NOT_RAISED = Mistake(
    "refusal_not_raised",
    ko=("거부할 때 예외를 내지 않고 값을 반환합니다.", "값을 반환하면 호출한 쪽은 그것을 답으로 여깁니다. `return`이 아니라 `raise`가 필요합니다."),
    en=("A refusal returns, where it should raise.", "The caller takes anything returned for an answer. This needs `raise`, not `return`."),
)
NODE_KIND_NOT_ASKED = Mistake(
    "node_kind_not_asked",
    ko=("그 노드에 없는 속성을 읽었습니다.", "속성은 노드의 종류마다 다릅니다. `checks.draw_tree`로 이름을 확인하고, 읽기 전에 `isinstance`로 종류부터 가리세요."),
    en=("You read an attribute that this node does not have.", "Each kind of node has its own attributes, which `checks.draw_tree` shows. Ask for the kind with `isinstance` first."),
)
OPERATOR_NOT_LOOKED_UP = Mistake(
    "operator_not_looked_up",
    ko=("연산자를 딕셔너리에서 찾다가 `KeyError`가 났습니다.", "키는 `type(node.op)`입니다. 꺼내기 전에 `in`으로 확인하고, 없으면 거부하세요."),
    en=("Looking up an operator raised `KeyError`.", "The key is `type(node.op)`. Test it with `in` before you fetch it, and refuse it if it is absent."),
)
SYNTAX_ERROR_ESCAPED = Mistake(
    "syntax_error_escaped",
    ko=("`SyntaxError`가 그대로 빠져나옵니다.", "구문을 읽는 줄을 `try`로 감싸고, 문제에서 정한 예외로 바꿔 내세요."),
    en=("A `SyntaxError` gets out as it is.", "Put the parsing in a `try`, and raise the exception that the task names in its place."),
)
WRONG_ERROR = Mistake(
    "wrong_error",
    ko=("`ValueError`가 아닌 다른 예외가 납니다.", "호출한 쪽은 `ValueError`만 처리합니다. 잘못된 입력은 사용하기 전에 이 예외로 거부하세요."),
    en=("The exception is not a `ValueError`.", "That is the one that callers wait for. Refuse bad input with it, before you use that input."),
)


def is_number(value):
    return type(value) in (int, float)


def expect_refusal(trial, call, accepted, errors=None):
    """`accepted` is the mistake if the call gives an answer; `errors` maps other exceptions to theirs."""

    def why(error):
        if error is not None:
            return next((mistake for kind, mistake in (errors or {}).items() if isinstance(error, kind)), WRONG_ERROR)
        got = trial.value(call)
        gave_up = got is None or isinstance(got, Exception)
        return REFUSAL_NOT_RAISED if gave_up and "None" not in call else accepted

    trial.expect_error(call, ValueError, why)


def parse(expression):
    return ast.parse(expression, mode="eval").body


def how_it_got_through(expression):
    try:
        nodes = list(ast.walk(parse(expression)))
    except SyntaxError:
        return OTHER_ACCEPTED
    kinds = {type(node.value) for node in nodes if isinstance(node, ast.Constant)}
    if bool in kinds:
        return BOOL_ACCEPTED
    if kinds - {int, float}:
        return CONSTANT_ACCEPTED
    only_sums = all(isinstance(node, ast.Constant | ast.BinOp | ast.UnaryOp | ast.operator | ast.unaryop) for node in nodes)
    return OPERATOR_ACCEPTED if only_sums else OTHER_ACCEPTED


@check(ko="정수와 실수만 통과합니다.", en="Only integers and floats get through.")
def numbers(number_of, accepted=None, refused=("'5'", "True", "None", "1j", "b'1'", "1 + 2", "fee", "-3", "[3]", "(3).real", "False", "''", "...", "+3", "abs(3)")):
    trial = Trial(lambda error: NUMBER_REFUSED if isinstance(error, ValueError) else None, number_of=number_of, parse=parse)
    for text, number in (accepted or {"5": 5, "0.1": 0.1, "0": 0, "1": 1, "1.0": 1.0, "0.0": 0.0, "2e3": 2000.0}).items():
        call = f"number_of(parse({text!r}))"
        trial.expect(call, number, NOT_THE_NUMBER)
        trial.expect(f"type({call}).__name__", type(number).__name__, NOT_THE_NUMBER)
    for text in refused:
        mistake = how_it_got_through(text) if isinstance(parse(text), ast.Constant) else OTHER_ACCEPTED
        expect_refusal(trial, f"number_of(parse({text!r}))", mistake, {AttributeError: NODE_KIND_NOT_ASKED})


WRONG_SUM = Mistake(
    "wrong_sum",
    ko=("계산한 값이 다릅니다.", "연산자마다 맞는 계산을 하나요? 왼쪽과 오른쪽의 순서, 음수 부호, `/`와 `//`를 살펴보세요. 반올림은 하지 않습니다."),
    en=("The value is not right.", "Does each operator do its own sum? Look at the order of left and right, the minus sign, and `/` against `//`. Nothing is rounded."),
)
SPACES_REFUSED = Mistake(
    "spaces_refused",
    ko=("공백으로 시작하는 식을 계산하지 못합니다.", "`ast.parse`는 맨 앞의 공백을 들여쓰기로 봅니다. 읽기 전에 떼어 내세요."),
    en=("An expression that starts with a space is not worked out.", "`ast.parse` takes a leading space for indentation. Remove it before you parse."),
)
MINUS_SIGN_REFUSED = Mistake(
    "minus_sign_refused",
    ko=("음수 부호가 있는 식을 거부합니다.", "음수 부호는 뺄셈과 다른 노드입니다. 트리를 그려 노드와 연산자의 이름을 확인하세요."),
    en=("An expression with a minus sign is refused.", "A minus sign is a different node from a subtraction. Draw the tree to see what it and its operator are called."),
)
SUM_REFUSED = Mistake(
    "sum_refused",
    ko=("허용해야 할 식을 거부합니다.", "`checks.draw_tree`로 그려 보고, 거기 나온 노드와 연산자가 모두 허용 목록에 있는지 확인하세요. 연산자의 클래스는 `type(node.op)`입니다."),
    en=("An expression that should be allowed is refused.", "Draw it with `checks.draw_tree`, and see that each node and operator there is on your allow-list. An operator's class is `type(node.op)`."),
)
NO_RECURSION = Mistake(
    "no_recursion",
    ko=("안쪽 노드를 이미 숫자인 것처럼 다룹니다.", "`.left`, `.right`, `.operand`는 어떤 식이든 될 수 있습니다. 노드의 값을 구해 주는 함수가 이미 있지 않나요?"),
    en=("An inner node is treated as if it were a number already.", "`.left`, `.right` and `.operand` can be any expression. Do you not have a function that works out a node?"),
)
RECURSION_NEVER_ENDS = Mistake(
    "recursion_never_ends",
    ko=("재귀가 끝나지 않습니다.", "재귀 호출에는 같은 노드가 아니라 그 안쪽의 노드를 넘겨야 합니다."),
    en=("The recursion never ends.", "Each call must be on a smaller part of the node, not on the same node again."),
)
DIVIDED_UNASKED = Mistake(
    "divided_unasked",
    ko=("0으로 나누는 식이 아닌데 0으로 나눕니다.", "네 가지 계산을 미리 다 해 두고 고르나요? 딕셔너리에 결과 대신 함수를 담으면 고른 것만 실행됩니다."),
    en=("It divides by zero, though the expression does not.", "Do you work out all four results and then pick one? With functions in the dict, only the chosen one runs."),
)

ZERO_REFUSED = Mistake(
    "zero_refused",
    ko=("다른 숫자는 되는데 0은 계산하지 못합니다.", "`if`는 0을 거짓으로 칩니다. 그래서 `if number_of(node):`나 `if node.value:`처럼 숫자 자체를 조건으로 쓰면 0을 놓칩니다. 조건에서는 `isinstance`로 노드의 종류를 물어보세요."),
    en=("Another number works, but 0 does not.", "`if` counts 0 as false, so a test of the number itself, such as `if number_of(node):` or `if node.value:`, misses it. Let the condition ask for the kind of node, with `isinstance`."),
)
NUMBER_OF_AS_CONDITION = Mistake(
    "number_of_as_condition",
    ko=("조건에 쓴 `number_of`가 예외를 내서, 그 아래 줄까지 가지 못합니다.", "`number_of`는 숫자가 아닌 노드에 `False`를 반환하지 않고 `ValueError`를 냅니다. `isinstance`로 `ast.Constant`인지 먼저 확인하고, 그럴 때만 호출하세요."),
    en=("`number_of` raised an exception inside a condition, so the lines below it were never reached.", "For a node that is no number it raises `ValueError`; it does not return `False`. Ask `isinstance` whether the node is an `ast.Constant`, and call it only then."),
)
SUMS = {
    "7": 7, "0": 0, "2 + 3": 5, "5 - 8": -3, "50000 * 0.1": 5000, "7 / 2": 3.5, "5 * 0": 0, "2 + 3 * 4": 14, "(2 + 3) * 4": 20, "-5": -5, "-(2 + 3)": -5,
    " 1 + 2 ": 3, "9-5-1": 3, "3 * --2": 6, "2e3": 2000, "2 / 3": 2 / 3, "0 / 4": 0, "0.5 + .25": 0.75, "90000 * 90000": 8100000000,
    "5 + 0": 5, "4 - (1 - 1)": 4, "48/4/2": 6, "4 * -2": -8, "1 - -1": 2, "-0.5": -0.5, "-0": 0, "-7 / 2": -3.5, "1e-3": 0.001, "  ((1))  ": 1,
}


def is_sum_on_a_node(error: TypeError) -> bool:
    """Makes the same slips here, and compares, because each Python words its errors in its own way."""
    node: Any = parse("1")
    for slip in (lambda: node + node, lambda: node + 1, lambda: 1 + node, lambda: -node):
        try:
            slip()
        except TypeError as known:
            if known.args == error.args:
                return True
    return False


def raised_in_a_condition(error: BaseException) -> bool:
    """Whether `number_of` refused an operation while it was being used as the test of an `if`."""
    calls = traceback.extract_tb(error.__traceback__)
    return any(called.name == "number_of" and re.match(r"(el)?if\b[^:]*\bnumber_of\(", caller.line or "") for caller, called in pairwise(calls))


def why_sum_crashed(expression):
    def why(error):
        if isinstance(error, RecursionError):
            return RECURSION_NEVER_ENDS
        if isinstance(error, ZeroDivisionError) and "/" not in expression:
            return DIVIDED_UNASKED
        if isinstance(error, KeyError):
            return OPERATOR_NOT_LOOKED_UP
        if isinstance(error, AttributeError) and isinstance(error.obj, ast.expr):
            is_inner = ast.dump(error.obj) != ast.dump(parse(expression.strip()))
            if is_inner and error.name == "value":
                return NO_RECURSION
            return NODE_KIND_NOT_ASKED if error.name in ("value", "op", "left", "right", "operand") else None
        if isinstance(error, TypeError) and is_sum_on_a_node(error):
            return NO_RECURSION
        if not isinstance(error, ValueError | SyntaxError):
            return None
        if raised_in_a_condition(error) and not isinstance(parse(expression.strip()), ast.Constant):
            return NUMBER_OF_AS_CONDITION
        if expression == "0":
            return ZERO_REFUSED
        if expression.startswith(" "):
            return SPACES_REFUSED
        return MINUS_SIGN_REFUSED if any(isinstance(node, ast.USub) for node in ast.walk(parse(expression))) else SUM_REFUSED

    return why


@check(ko="허용한 식을 모두 바르게 계산합니다.", en="Every allowed expression is worked out correctly.")
def calculate(calculate, sums=SUMS):
    def why(got):
        if got is None:
            return ZERO_REFUSED if expression == "0" else None
        return WRONG_SUM if is_number(got) else NOT_THE_NUMBER

    for expression, value in sums.items():
        trial = Trial(why_sum_crashed(expression), calculate=calculate)
        trial.expect(f"calculate({expression!r})", value, why)


CODE_WAS_RUN = Mistake(
    "code_was_run",
    ko=("식에 들어 있던 함수 호출이 실행되었습니다.", "실행한 뒤에 거부하면 늦습니다. `eval` 없이, 트리를 직접 따라가며 계산하세요."),
    en=("A function call inside the expression was run.", "Refusing it afterwards is too late. Do without `eval`, and work through the tree yourself."),
)
ZERO_DIVISION_HIDDEN = Mistake(
    "zero_division_hidden",
    ko=("`ZeroDivisionError`가 그대로 나오지 않습니다.", "`except`가 너무 많이 잡고 있지 않나요? 계산하다 난 예외는 지나가게 두세요."),
    en=("`ZeroDivisionError` does not come through as it is.", "Is an `except` catching too much? Let an exception from the arithmetic pass."),
)

REFUSED = (
    "fee", "'5'", "True", "2 ** 3", "+5", "50,000 * 0.1", "1 +", "9 % 4", "9 // 4", "9 ^ 4", "~1", "not 1", "2 * True", "-False", "2 * 'a'", "None", "1j",
    "abs(3)", "(3).real", "[3]", "3 > 2", "3 and 2", "inf", "", "fee = 3", "3; 4",
    "3 4", "  ", "(3", "3(4)", "20%", "1 + +2", "-(3 ** 2)", "-'a'", "-fee", "0 * fee", "False", "3 if 1 else 4", "1 << 3", "()",
)
rings = []


def ring():
    """Only notes that it was called, which shows whether an expression was run as code."""
    rings.append("ring")
    return 0


@check(ko="허용하지 않은 식은 실행하지 않고 모두 거부합니다.", en="Everything else is refused, and none of it runs.")
def calculate_refusals(calculate, refused=REFUSED, by_zero=("1 / 0", "2 / (0.5 - 0.5)", "0 / 0")):
    trial = Trial(calculate=calculate, rings=rings)
    errors = {SyntaxError: SYNTAX_ERROR_ESCAPED, KeyError: OPERATOR_NOT_LOOKED_UP, AttributeError: NODE_KIND_NOT_ASKED}
    ringing = f"1 + __import__({__name__!r}).ring()"
    call = f"calculate({ringing!r})"
    rings.clear()
    try:
        calculate(ringing)
    except NotImplementedError:
        raise
    except Exception:
        pass  # Which exception it was is judged below, once we know that nothing ran.
    if rings:
        trial.fail(CODE_WAS_RUN, call, say("아무것도 실행되지 않음", "nothing runs"), say("ring()이 실행됨", "ring() ran"))
    for expression in refused:
        expect_refusal(trial, f"calculate({expression!r})", how_it_got_through(expression), errors)
    expect_refusal(trial, call, OTHER_ACCEPTED, errors)
    for expression in by_zero:
        trial.expect_error(f"calculate({expression!r})", ZeroDivisionError, ZERO_DIVISION_HIDDEN)


LIMIT_OFF = Mistake(
    "limit_off",
    ko=("한도 안에 있는 것을 거부합니다.", "한도와 딱 같은 길이와 값은 통과해야 합니다. 비교 연산자와 기본값을 살펴보세요."),
    en=("Something within the limits is refused.", "A length or a value that is exactly at its limit must pass. Look at your comparisons and defaults."),
)
LONG_ACCEPTED = Mistake(
    "long_accepted",
    ko=("너무 긴 식이 통과합니다.", "공백까지 센 길이가 `max_length`보다 한 글자만 길어도 거부해야 합니다. 조건에 이 식의 길이를 넣어 따져 보세요."),
    en=("An expression that is too long gets through.", "One character more than `max_length` is too long, even if it is a space. Work through your condition with this length."),
)
LENGTH_CHECKED_LATE = Mistake(
    "length_checked_late",
    ko=("너무 긴 식을 계산하고 나서야 거부합니다.", "길이 제한은 그 계산을 피하려고 두는 것입니다. 가드를 앞으로 옮기세요."),
    en=("A long expression is refused only after being worked out.", "That work is what the limit is there to avoid. Move the guard up."),
)
LARGE_ACCEPTED = Mistake(
    "large_accepted",
    ko=("범위 밖의 결과가 통과합니다.", "인자로 받은 `max_value`와 비교하나요? 양수 쪽과 음수 쪽을 모두 확인해야 합니다."),
    en=("A result that is out of range gets through.", "The range has two ends, and the `max_value` that was passed in sets both."),
)
NAN_ACCEPTED = Mistake(
    "nan_accepted",
    ko=("`nan`이 통과합니다.", "`nan`과의 크기 비교는 모두 거짓입니다. 범위 안이라고 확인된 값만 반환하세요."),
    en=("`nan` gets through.", "`nan` is neither larger nor smaller than anything. Return only a value that is shown to be in range."),
)
NOT_WORKED_OUT_ONCE = Mistake(
    "not_worked_out_once",
    ko=("`work_out`을 호출한 횟수나 넘긴 식이 문제와 다릅니다.", "받은 식을 그대로 넘겨 한 번만 호출하고, 결과를 변수에 담아 두세요."),
    en=("`work_out` was not called once, with the expression as it came.", "Call the function that was passed in, and keep its result in a variable."),
)
ERROR_CHANGED = Mistake(
    "error_changed",
    ko=("`work_out`이 낸 예외가 그대로 나오지 않습니다.", "호출한 쪽은 그 예외를 보고 무엇이 잘못됐는지 압니다. 잡지 않은 예외는 저절로 지나갑니다."),
    en=("An exception from `work_out` does not come through as it is.", "It tells the caller what went wrong. An exception that nothing catches passes through by itself."),
)
RESULT_ALTERED = Mistake(
    "result_altered",
    ko=("`work_out`의 결과와 다른 값을 반환합니다.", "범위 안의 결과는 부호까지 그대로 돌려주세요."),
    en=("The value returned is not the result of `work_out`.", "A result that is in range goes back as it is, sign and all."),
)


@check(ko="너무 긴 식도, 터무니없는 결과도 통과하지 못합니다.", en="Neither a long expression nor an absurd result gets through.")
def size_limits(limited, limits=None, longest="6 * 7", largest=42):
    if limits is None:
        try_limits(limited, {"max_length": 5, "max_value": 42}, longest, largest)
        try_limits(limited, {}, "1+" * 49 + "1 ", 10**9)
        try_limits(limited, {"max_length": 121, "max_value": 0}, "0+" * 60 + "0", 0)
        try_limits(limited, {"max_length": 0, "max_value": 5 * 10**9}, "", 5 * 10**9)
    else:
        try_limits(limited, limits, longest, largest)


def try_limits(limited: Callable, limits: dict[str, float], longest: str, largest: float) -> None:
    options = "".join(f", {name}={value!r}" for name, value in limits.items())
    call = f"limited(work_out, {longest!r}{options})"

    def start(result):
        calls = []

        def work_out(expression):
            calls.append(expression)
            if isinstance(result, Exception):
                raise result
            return result

        trial = Trial(lambda error: LIMIT_OFF if isinstance(error, ValueError) else None, limited=limited, work_out=work_out, calls=calls)
        trial.note(f"이 work_out은 받은 식을 calls에 적습니다. 결과: {result!r}", f"this work_out adds its expression to calls, and gives {result!r}")
        return trial

    for result in (largest, -largest, largest / 8, 0):
        trial = start(result)
        trial.expect(call, result, RESULT_ALTERED, remember=True)
        trial.expect("calls", [longest], NOT_WORKED_OUT_ONCE)
    trial = start(0)
    too_long = f"limited(work_out, {longest + ' '!r}{options})"
    expect_refusal(trial, too_long, LONG_ACCEPTED)
    if trial.value("calls"):
        trial.fail(LENGTH_CHECKED_LATE, too_long, "calls == []", f"calls == {trial.value('calls')!r}")
    for result in (largest + 0.5, -largest - 0.5, math.inf, -math.inf):
        expect_refusal(start(result), call, LARGE_ACCEPTED)
    expect_refusal(start(math.nan), call, NAN_ACCEPTED)
    start(ZeroDivisionError()).expect_error(call, ZeroDivisionError, ZERO_DIVISION_HIDDEN)
    for error in (ValueError("not an expression"), OverflowError("too large")):
        trial = start(error)
        raised = trial.expect_error(call, type(error), ERROR_CHANGED)
        if raised.args != error.args:
            trial.fail(ERROR_CHANGED, call, repr(error), repr(raised))


GOOD_SHAPE_REFUSED = Mistake(
    "good_shape_refused",
    ko=("받아 줘야 할 모양을 읽지 못합니다.", "쉼표 묶음은 없을 수도, 여럿일 수도 있고, 어느 쪽이든 소수 부분과 `%`가 붙을 수 있습니다. `float`에 넘기기 전에 쉼표와 `%`를 지웠나요?"),
    en=("A shape that should be accepted is not read.", "There may be no comma groups, or several, and a fraction and a `%` may follow either way. Are the commas and the `%` gone before `float` sees the text?"),
)
DOUBTFUL_SHAPE_ACCEPTED = Mistake(
    "doubtful_shape_accepted",
    ko=("뜻이 분명하지 않은 모양을 짐작해서 읽습니다.", "받은 그대로의 문자열이 처음부터 끝까지 문제의 세 부분에 맞아야 합니다. 이 입력은 어느 부분에서 어긋나고, 코드의 어디가 그것을 받아 주나요?"),
    en=("A doubtful shape is read by guessing.", "The text as it came must fit the task's three parts from start to end. Which part does this one break, and where does your code let that through?"),
)
PER_CENT_IGNORED = Mistake(
    "per_cent_ignored",
    ko=("`%`를 지우기만 하고 값에는 반영하지 않았습니다.", "퍼센트는 100분의 1입니다. `%`가 있었는지는 지우기 전에 확인하세요."),
    en=("The `%` was dropped without changing the value.", "Per cent means hundredths. Look for the `%` before you delete it."),
)
MISREAD = Mistake(
    "misread",
    ko=("읽어 낸 값이 다릅니다.", "쉼표만 빼고 소수 부분은 남기세요. `%`가 있을 때만 `/`를 써서 100으로 나눕니다."),
    en=("The value that was read is not right.", "Drop the commas but keep the fraction. Divide by 100, with `/`, only when there is a `%`."),
)

WRITTEN_NUMBERS = {"3000": 3000, "50,000": 50000, "1,250,000": 1250000, "0.1": 0.1, "10%": 0.1, "12.5%": 0.125, "0": 0, "05": 5, "120,000.75": 120000.75, "2,500%": 25, "7.25%": 0.0725, "0%": 0, "1,000.5%": 10.005, "0.375%": 0.00375, "7654321.5": 7654321.5, "1,000,000,000": 10**9}
DOUBTFUL_NUMBERS = ("1,5", "9000,21000", "1234,000", "1,00", "1,2345", ",500", "500,", "1,,500", "3.", ".25", "3.1.4", "0.500,000", "10%%", "%5", "5%5", "", "%", ".", "3.%", "1,20,000", "1,000,50", "1,000.", "1,000%,000")


@check(ko="분명한 모양은 읽고, 애매한 모양은 거부합니다.", en="Clear shapes are read, and doubtful ones refused.")
def commas_percent(read_number, accepted=WRITTEN_NUMBERS, refused=DOUBTFUL_NUMBERS):
    def why_not(text, number):
        def why(got):
            if not is_number(got):
                return None if got is None else NOT_THE_NUMBER
            return PER_CENT_IGNORED if "%" in text and same(number * 100, got) else MISREAD

        return why

    trial = Trial(lambda error: GOOD_SHAPE_REFUSED if isinstance(error, ValueError) else None, read_number=read_number)
    for text, number in accepted.items():
        trial.expect(f"read_number({text!r})", number, why_not(text, number))
    for text in refused:
        expect_refusal(trial, f"read_number({text!r})", DOUBTFUL_SHAPE_ACCEPTED)
