"""Families of questions for lesson 05."""

import json

from autograde.questions import Mistake, family, mending, prediction, writing

COMMA_TAKEN_FOR_OR = Mistake(
    "comma_taken_for_or",
    ko=('패턴의 쉼표를 "또는"으로 읽었습니다.', "쉼표로 이은 패턴에는 어떤 값이 맞나요? 문자열 하나도 맞을까요?"),
    en=('You read the comma in a pattern as "or".', "Which values fit a pattern with a comma? Does a single string?"),
)
CAPTURE_TAKEN_FOR_TEST = Mistake(
    "capture_taken_for_test",
    ko=("`case` 뒤의 이름이 그 변수의 값과 비교한다고 보았습니다.", "따옴표 없는 이름은 대문자여도 캡처 패턴입니다. 거기에는 어떤 값이 맞나요?"),
    en=("You let the name after `case` compare with that variable's value.", "A bare name is a capture pattern, even in capitals. Which values fit it?"),
)
ZERO_AND_NONE_CONFUSED = Mistake(
    "zero_and_none_confused",
    ko=("`case`의 조건에서 0과 `None`을 잘못 구별했습니다.", "둘 다 거짓 같은 값이지만 서로 같지는 않습니다. 이 조건은 어느 쪽을 묻나요?"),
    en=("In the condition of a `case`, you misjudged 0 against `None`.", "Both are falsy, but they are not equal. Which does this condition ask?"),
)
REASONS = ["end_turn", "stop_sequence", "tool_use", "pause_turn", "max_tokens", "refusal"]
# A condition, the values that pass it, the falsy values that do not, and the condition that it is taken for.
GUARDS = [
    ("left", [2, -1], [0, None], "left is not None"),
    ("not left", [0, None], [], "left is None"),
    ("left is None", [None], [0], "not left"),
    ("left == 0", [0], [None], "not left"),
]


@family(ko="어느 case가 실행될까", en="Which case runs?", minutes=3)
def which_case_runs(rng):
    one, two, wanted, unknown = map(json.dumps, rng.sample(REASONS, 4))
    paired, guarded, plain, rest = map(json.dumps, rng.sample(["desk", "queue", "staff", "log"], 4))
    guard, passing, failing, taken_for = rng.choice(GUARDS)
    passes, fails = rng.choice(passing), rng.choice(failing or [-1, 2])
    has_comma, has_wildcard, step = rng.random() < 0.5, rng.random() < 0.5, rng.choice([1, -1])
    pair, pattern = (f"{one}, {two}", wanted) if has_comma else (f"{one} | {two}", "WANTED")

    def code(pair=pair, pattern=pattern, guard=guard):
        cases = [(pair, paired), (f"{pattern} if {guard}", guarded)][::step] + [(wanted, plain)] + [("_", rest)] * has_wildcard
        lines = [line for case, result in cases for line in (f"        case {case}:", f"            return {result}")]
        return "\n".join([*([] if has_comma else [f"WANTED = {wanted}", ""]), "def send_to(reason, left):", "    match reason:", *lines])

    trapped = f"send_to({rng.choice([one, two])}, {passes})"
    decided = f"send_to({wanted}, {fails})"
    third = f"send_to({wanted if has_comma else unknown}, {passes})"
    if has_comma:
        end = ("`case _`가 받습니다", "falls to `case _`") if has_wildcard else ("맞는 `case`가 없어 `None`이 됩니다", "fits no `case`, and gives `None`")
        trap = (f"쉼표로 이은 패턴은 두 항목짜리 리스트나 튜플에만 맞으므로 `{trapped}` 호출은 {end[0]}.", f"A pattern with a comma fits only a list or tuple of two items, so `{trapped}` {end[1]}.")
        misread = (COMMA_TAKEN_FOR_OR, code(pair=f"{one} | {two}"))
    else:
        order = ("그보다 위의 `case`가 먼저 받은 사유만 빠집니다", "unless the `case` above has taken it") if step == 1 else ("아래의 `case`에 적힌 사유도 마찬가지입니다", "even one that a later `case` names")
        trap = (f"`case WANTED`는 비교하지 않는 캡처 패턴이어서 조건만 참이면 어떤 사유든 받습니다. {order[0]}.", f"`case WANTED` captures and does not compare, so when its condition holds it takes any reason, {order[1]}.")
        misread = (CAPTURE_TAKEN_FOR_TEST, code(pattern=wanted))
    return prediction(
        task=("각 호출은 무엇을 반환할까요? 실행하지 말고 읽어서 답하세요.", "What does each call return? Answer by reading the code, without running it."),
        code=code(),
        asked=rng.sample([trapped, decided, third], 3),
        wrong=[misread, (ZERO_AND_NONE_CONFUSED, code(guard=taken_for))],
        explanation=(
            f"{trap[0]} `{guard}` 조건은 `left`가 `{passes}`일 때 참이고 `{fails}`일 때 거짓입니다. 조건이 거짓이면 다음 `case`로 넘어갑니다.",
            f"{trap[1]} The condition `{guard}` holds for `{passes}`, and not for `{fails}`. When it fails, Python goes on to the next `case`.",
        ),
    )


FALSY_NOT_REPLACED = Mistake(
    "falsy_not_replaced",
    ko=("`None`만 바꾸고, 바꿔야 할 다른 거짓 같은 값은 그대로 두었습니다.", "이 값은 없을 때만 바꾸나요, 비어 있을 때도 바꾸나요?"),
    en=("Only `None` is replaced, though another falsy value should be too.", "Does this value give way only when it is missing, or also when it is empty?"),
)
MISSING_AND_EMPTY_MERGED = Mistake(
    "missing_and_empty_merged",
    ko=("값이 없는 경우와 0, `False`, 빈 값인 경우를 똑같이 다룹니다.", "`not`은 둘 모두에 참입니다. 어느 질문을 먼저 해야 하나요?"),
    en=("A missing value is treated like a zero, a `False` or an empty one.", "`not` is true of both. Which question has to come first?"),
)
KEY_DEMANDED = Mistake(
    "key_demanded",
    ko=("없을 수도 있는 키를 대괄호로 읽었습니다.", "키가 없을 때 `None`을 돌려주는 메서드는 무엇인가요?"),
    en=("A key that may be missing is read with square brackets.", "Which method gives `None` for a missing key?"),
)
# A key, its stand-in, its falsy value, and two truthy values.
SETTINGS = [("fee", "500", "0", ["200", "-1"]), ("note", '"none"', '""', ['"late"', '" "']), ("boxes", "1", "0", ["3", "2"]), ("gifts", '["card"]', "[]", ['["pen"]', '[""]'])]
# A key, its falsy value, two truthy values, the results for missing, falsy and truthy, and the last in Korean and in English.
STATES = [
    ("hits", "[]", ['["fee", "tax"]', '["", "a"]'], '"search"', '"nothing"', "hits[0]", "리스트의 첫 항목", "the list's first item"),
    ("approved", "False", ["True", "True"], '"ask"', '"refuse"', '"pay"', '`"pay"`', '`"pay"`'),
    ("steps", "0", ["3", "1"], '"no_limit"', '"stop"', "steps - 1", "그 수에서 1을 뺀 값", "that number minus 1"),
    ("reply", '""', ['"okay"', '"0"'], '"waiting"', '"silent"', "len(reply)", "문자열의 길이", "the string's length"),
]


@family(ko="없는 값과 빈 값", en="Missing or empty?", minutes=5)
def missing_or_empty(rng):
    setting, stand_in, empty, usual = rng.choice(SETTINGS)
    state, falsy, truthy, if_missing, if_falsy, if_truthy, truthy_ko, truthy_en = rng.choice(STATES)
    keeps_empty, step = rng.random() < 0.6, rng.choice([1, -1])
    exact, loose = f"{setting} is None", f"not {setting}"
    test, confused = (exact, loose) if keeps_empty else (loose, exact)

    def code(test=test, missing=f"{state} is None", reading='.get("{}")'):
        return f"""
            def read_claim(claim):
                {setting}, {state} = claim{reading.format(setting)}, claim{reading.format(state)}
                if {test}:
                    {setting} = {stand_in}
                if {missing}:
                    status = {if_missing}
                elif not {state}:
                    status = {if_falsy}
                else:
                    status = {if_truthy}
                return [{", ".join([setting, "status"][::step])}]
        """

    def call(first=None, second=None):
        entries = [f'"{key}": {value}' for key, value in [(setting, first), (state, second)] if value]
        return f"read_claim({{{', '.join(entries)}}})"

    if keeps_empty:
        rule = (f"정해지지 않았으면 `{stand_in}`입니다. 그 밖에는 받은 값 그대로입니다(`{empty}`도 그대로 둡니다).", f"`{stand_in}` if it is not set. Any other value is kept, even `{empty}`.")
        why = (f"`{empty}`도 정해 준 값이므로 `{exact}` 조건으로 물어야 합니다.", f"Here `{empty}` is a real choice, so the test is `{exact}`.")
    else:
        rule = (f"정해지지 않았거나 `{empty}`이면 `{stand_in}`입니다. 그 밖에는 받은 값 그대로입니다.", f"`{stand_in}` if it is not set, or is `{empty}`. Any other value is kept.")
        why = (f"`{empty}`도 바꿔야 하므로 `{loose}` 조건 하나로 두 경우를 함께 처리합니다.", f"Here `{empty}` gives way too, so the one test `{loose}` covers both.")
    items = [
        (f'`"{setting}"`의 값: {rule[0]}', f'For `"{setting}"`: {rule[1]}'),
        (f'`"{state}"`의 상태: 정해지지 않았으면 `{if_missing}`, `{falsy}`이면 `{if_falsy}`, 그 밖에는 {truthy_ko}입니다.', f'For `"{state}"`: `{if_missing}` if it is not set, `{if_falsy}` if it is `{falsy}`, and otherwise {truthy_en}.'),
    ][::step]
    at_setting, at_state = [0, 1][::step]
    return writing(
        task=(
            f"`read_claim(claim)`을 완성하세요. 환불 신청(딕셔너리)을 읽어 아래 두 항목을 순서대로 담은 리스트를 반환합니다. 키가 없거나 값이 `None`이면 정해지지 않은 것입니다. 정해진 값의 자료형은 예시에 나온 것과 같습니다.\n\n1. {items[0][0]}\n2. {items[1][0]}",
            f"Write `read_claim(claim)`. It reads two keys of a refund claim (a dict), and returns a list of the two items below, in that order. A key counts as not set if it is missing, or if it holds `None`. A value that is set has the same type as in the examples.\n\n1. {items[0][1]}\n2. {items[1][1]}",
        ),
        starter="def read_claim(claim):\n    raise NotImplementedError()",
        answer=code(),
        examples=[call(usual[0], truthy[0]), call(empty, falsy), call("None")],
        hidden=[
            [f"{call(*values)}[{at_setting}]" for values in [(usual[1], falsy), (empty, truthy[0]), (empty, None), ("None", falsy), (None, truthy[1])]],
            [f"{call(*values)}[{at_state}]" for values in [(empty, truthy[1]), (None, truthy[0]), (usual[0], falsy), (usual[1], "None"), (None, None)]],
        ],
        wrong=[
            ("falsy_replaced" if keeps_empty else FALSY_NOT_REPLACED, code(test=confused)),
            (MISSING_AND_EMPTY_MERGED, code(missing=f"not {state}")),
            (KEY_DEMANDED, code(reading='["{}"]')),
        ],
        explanation=(
            f"`.get`은 키가 없을 때도 `None`을 돌려줍니다. {why[0]} `{state}`의 경우에는 `None`도 `{falsy}`도 거짓 같은 값이므로 `is None`을 먼저 물어야 둘이 구별됩니다.",
            f"`.get` gives `None` for a missing key as well. {why[1]} For `{state}`, both `None` and `{falsy}` are falsy, so ask `is None` first to tell them apart.",
        ),
    )


ONE_STEP_TOO_MANY = Mistake(
    "one_step_too_many",
    ko=("예산보다 한 스텝을 더 씁니다.", "`steps`는 이미 쓴 횟수입니다. 예산이 0일 때와 1일 때를 손으로 따라가 보세요."),
    en=("It takes one step more than the budget allows.", "`steps` counts those already used. Walk through budgets of 0 and 1 by hand."),
)
WRONG_STEP_SINGLED_OUT = Mistake(
    "wrong_step_singled_out",
    ko=("몇 번째 스텝인지 확인하는 조건이 하나 어긋났습니다.", "그 `case`에 왔을 때 `steps`는 이번 스텝을 이미 세었나요?"),
    en=("The test for which step this is is off by one.", "By the time of that `case`, has `steps` already counted this step?"),
)
NAME_TAKES_ALL = Mistake(
    "name_takes_all",
    ko=("한 사유만 받아야 할 `case`가 다른 사유도 받습니다.", "`case` 뒤의 따옴표 없는 이름은 비교하지 않고 어떤 값이든 받습니다."),
    en=("A `case` that is meant for one reason takes others too.", "A bare name after `case` does not compare: it takes anything."),
)
UNKNOWN_PASSED_OVER = Mistake(
    "unknown_passed_over",
    ko=("어느 `case`에도 맞지 않는 사유를 그냥 지나칩니다.", "맞는 것이 없으면 `match`는 오류 없이 넘어갑니다. 나머지 값은 어디서 받나요?"),
    en=("A reason that fits no `case` is passed over.", "When nothing fits, `match` just moves on. Where do you catch the rest?"),
)
# In Korean, in English, the condition, and the condition when it is off by one.
SPECIAL_STEPS = [
    ("첫 스텝이면", "the first step", "steps == 1", "steps == 0"),
    ("예산의 마지막인 `budget`번째 스텝이면", "the last step of the budget (step number `budget`)", "steps == budget", "steps == budget - 1"),
    ("예산의 마지막인 `budget`번째 스텝보다 앞이면", "before the last step of the budget (step number `budget`)", "steps < budget", "steps < budget - 1"),
]
COUNTS = [("쓴 스텝 수", "the number of steps used", "steps"), ("남은 스텝 수", "the number of steps left", "budget - steps")]


@family(ko="예산과 중단 사유", en="A budget and its stop reasons", minutes=6)
def following_stop_reasons(rng):
    when_ko, when_en, when, off_by_one = rng.choice(SPECIAL_STEPS)
    count_ko, count_en, count = rng.choice(COUNTS)
    special, label = rng.choice([("max_tokens", "cut_off"), ("refusal", "declined"), ("pause_turn", "paused")])
    usual = rng.randrange(3, 6)
    catch_all = '\n                    case _:\n                        outcome = "ask_staff"'
    answer = f"""
        def follow_reasons(reasons, budget=None):
            if budget is None:
                budget = {usual}
            steps, outcome = 0, "working"
            while outcome == "working" and steps < budget:
                reason = reasons[steps]
                steps += 1
                match reason:
                    case "tool_use":
                        outcome = "working"
                    case "end_turn" | "stop_sequence":
                        outcome = "answer"
                    case "{special}" if {when}:
                        outcome = "{label}"{catch_all}
            return [outcome, {count}]
    """
    # The mistake, the right code, what stands in its place, and why that fails, in Korean and in English.
    bugs = [
        ("falsy_replaced", "if budget is None", "if not budget",
         "0은 거짓 같은 값이어서 `not budget`이 참이 되어 예산 0까지 기본값으로 바꿨습니다. 예산을 받지 못했는지는 `is None`으로 묻습니다.", "0 is falsy, so `not budget` held, and a budget of 0 was replaced by the default. Only `is None` asks whether no budget was given."),
        (ONE_STEP_TOO_MANY, "and steps < budget", "and steps <= budget",
         "`steps`는 이미 쓴 횟수이므로 예산과 같아지면 멈춰야 합니다. `<=`는 한 스텝을 더 허락하므로 `<`가 맞습니다.", "`steps` counts those already used, so the loop must stop when it equals the budget. `<=` allowed one more, and `<` does not."),
        (WRONG_STEP_SINGLED_OUT, f"if {when}:", f"if {off_by_one}:",
         f"`match`에 왔을 때 `steps`는 이번 스텝까지 센 값이어서 첫 스텝이 1이고 마지막이 `budget`입니다. 그래서 조건은 `{when}`입니다.", f"By the `match`, `steps` has counted this step, so the first is 1 and the last is `budget`. The condition is therefore `{when}`."),
        ("comma_in_case", '"end_turn" | ', '"end_turn", ',
         '쉼표로 이은 패턴은 두 항목짜리 리스트나 튜플에만 맞아서, 끝난 답이 `case _`로 넘어갔습니다. 패턴의 "또는"은 `|`입니다.', 'A pattern with a comma fits only a list or tuple of two items, so a finished answer fell to `case _`. In a pattern, "or" is `|`.'),
        (NAME_TAKES_ALL, f'case "{special}"', f"case {special}",
         f"따옴표 없는 `{special}` 패턴은 캡처여서, 조건만 참이면 어떤 사유든 받았습니다. 비교하려면 문자열로 적어야 합니다.", f"Without quotes, `{special}` is a capture pattern, which took any reason when the condition held. Only a string compares."),
        (UNKNOWN_PASSED_OVER, catch_all, "",
         "맞는 `case`가 없으면 `match`는 그냥 지나가므로, 모르는 사유에도 반복이 계속되었습니다. 맨 끝의 `case _`가 나머지를 받아야 합니다.", "When no `case` fits, `match` just moves on, so the loop carried on past an unknown reason. A final `case _` has to catch the rest."),
    ]
    mistake, good, bad, *why = bugs.pop(rng.randrange(len(bugs)))

    def call(tools, last, budget):
        return f"follow_reasons({['tool_use'] * tools + [last] + ['end_turn'] * 6}, {budget})"

    return mending(
        task=(
            f"`follow_reasons(reasons, budget)`은 리스트 `reasons`의 중단 사유를 한 스텝에 하나씩, 많아야 `budget`개 읽고 `[결과, {count_ko}]`를 반환해야 합니다. `budget`은 0 이상의 정수이고, 생략하거나 `None`이면 {usual}입니다. 읽는 도중에 `reasons`가 바닥나는 일은 없습니다. 버그 하나를 찾아 고치세요.\n\n"
            '- `"tool_use"`가 나오면 계속 읽습니다. 끝나기 전에 `budget`개를 다 읽으면 결과는 `"working"`입니다.\n'
            '- `"end_turn"`이나 `"stop_sequence"`가 나오면 `"answer"`로 끝납니다.\n'
            f'- `"{special}"` 사유가 나와도 끝납니다. 그때가 {when_ko} 결과는 `"{label}"`이고, 아니면 `"ask_staff"`입니다.\n'
            '- 그 밖의 사유가 나오면 `"ask_staff"`로 끝납니다.',
            f"`follow_reasons(reasons, budget)` should read the stop reasons in the list `reasons`, one in each step, for at most `budget` steps, and return a list of the outcome and {count_en}. `budget` is an integer, 0 or more; left out or `None`, it is {usual}. `reasons` is always long enough. Find the one bug, and mend it.\n\n"
            '- After `"tool_use"` it reads on. If the budget runs out before any reason has stopped it, the outcome is `"working"`.\n'
            '- At `"end_turn"` or `"stop_sequence"` it stops, with the outcome `"answer"`.\n'
            f'- At `"{special}"` it stops too. The outcome is `"{label}"` if this is {when_en}, and otherwise `"ask_staff"`.\n'
            '- At any other reason it stops, with the outcome `"ask_staff"`.',
        ),
        starter=answer.replace(good, bad),
        mistake=mistake,
        answer=answer,
        examples=[
            'follow_reasons(["tool_use", "end_turn"])',
            'follow_reasons(["end_turn"], 0)',
            *(f'follow_reasons(["{reason}", "end_turn"], {1 if when == "steps == budget" else 2})' for reason in (special, "new")),
        ],
        hidden=[
            call(0, "stop_sequence", 0),
            call(2, "stop_sequence", 3),
            call(2, "tool_use", 2),
            call(6, "tool_use", None),
            f"follow_reasons({['tool_use'] * 6})",
            call(0, "end_turn", 1),
            call(1, "end_turn", None),
            *(call(tools, reason, 3) for tools, other in enumerate([None, "", "TOOL_USE"]) for reason in (special, other)),
            call(0, special, 1),
        ],
        wrong=[(mistake, answer.replace(good, bad)) for mistake, good, bad, *_ in bugs],
        explanation=why,
    )
