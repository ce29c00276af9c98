"""Checks for lesson 05."""

import re

from agentlib import say
from agentlib.checking import Mistake, Trial, check, explain_error, predict, same


def two_replies():
    start = say("환불 수수료는 10%입니다.", "The refund fee is 10%.")
    rest = say(" 불량품은 면제입니다.", " Faulty items are exempt.")
    return [{"text": start, "stop_reason": "max_tokens"}, {"text": start + rest, "stop_reason": "end_turn"}]


ASSUMED_TEXT_IS_READ = Mistake(
    "assumed_text_is_read",
    ko=("문자열에 적힌 내용으로 참과 거짓을 판단했습니다.", "파이썬은 문자열을 숫자로 읽지 않습니다. 글자가 몇 개 들어 있나요?"),
    en=("You let what the string says decide.", "Python does not read it as a number. How many characters does it hold?"),
)
ASSUMED_ITEMS_COUNT = Mistake(
    "assumed_items_count",
    ko=("거짓 같은 값이 든 리스트는 거짓이라고 보았습니다.", "안의 항목이 아니라 리스트 자체가 비었는지를 봅니다. 길이가 얼마인가요?"),
    en=("You let a falsy item make its list falsy.", "What counts is whether the list itself is empty. What is its length?"),
)
ASSUMED_OR_GIVES_BOOL = Mistake(
    "assumed_or_gives_bool",
    ko=("`or`가 `True`나 `False`를 만든다고 보았습니다.", '위에서 `"" or "guest"`의 값은 무엇이었나요?'),
    en=("You let `or` make a `True` or a `False`.", 'What did `"" or "guest"` give, above?'),
)
ASSUMED_ZERO_KEPT = Mistake(
    "assumed_zero_kept",
    ko=("`or`가 0을 그대로 둔다고 보았습니다.", "민지의 수수료율이 어떻게 되었는지 떠올려 보세요."),
    en=("You let `or` keep the zero.", "Remember what became of Minji's fee rate."),
)
ASSUMED_EMPTY_IS_NONE = Mistake(
    "assumed_empty_is_none",
    ko=("빈 문자열과 `None`을 같은 것으로 보았습니다.", "둘 다 거짓 같은 값이기는 합니다. 그런데 `is`는 무엇을 묻나요?"),
    en=("You took an empty string and `None` for the same thing.", "Both are falsy, it is true. But what does `is` ask?"),
)
ASSUMED_NO_SIDE_WINS = Mistake(
    "assumed_no_side_wins",
    ko=("양쪽이 다 거짓 같은 값이면 규칙이 달라진다고 보았습니다.", "`or`는 왼쪽만 보고 정합니다. 왼쪽이 거짓 같은 값이면 무엇을 돌려주나요?"),
    en=("You gave `or` a special rule for two falsy sides.", "It tests only the left. What does it hand back when that is falsy?"),
)
NOT_THE_VALUE = Mistake(
    "not_the_value",
    ko=("이 식에서 나올 수 없는 값입니다.", "`bool`과 `is`는 `True`나 `False`를, `or`는 양쪽 중 하나를 내놓습니다. 답에 따옴표를 붙이지 마세요."),
    en=("This expression cannot give that value.", "`bool` and `is` give `True` or `False`, and `or` gives one of its sides. Put no quotes round your answer."),
)


@check(ko="비어 있는 것, 0, `None`을 가려냈습니다.", en="You can tell empty, zero and `None` apart.")
def truthiness(value_a, value_b, value_c, value_d, value_e):
    text, items, zero = "", [], 0
    predict("value_a", value_a, bool("0"), NOT_THE_VALUE, [(False, ASSUMED_TEXT_IS_READ)])
    predict("value_b", value_b, bool([text]), NOT_THE_VALUE, [(False, ASSUMED_ITEMS_COUNT)])
    predict("value_c", value_c, zero or 7, NOT_THE_VALUE, [(True, ASSUMED_OR_GIVES_BOOL), (False, ASSUMED_OR_GIVES_BOOL), (0, ASSUMED_ZERO_KEPT)])
    predict("value_d", value_d, text is None, NOT_THE_VALUE, [(True, ASSUMED_EMPTY_IS_NONE)])
    predict("value_e", value_e, items or zero, NOT_THE_VALUE, [(False, ASSUMED_OR_GIVES_BOOL), (None, ASSUMED_NO_SIDE_WINS), ([], ASSUMED_NO_SIDE_WINS)])


FALSY_REPLACED = Mistake(
    "falsy_replaced",
    ko=("0, `False`, 빈 값 같은 것이 기본값으로 바뀌었습니다.", "`value or default`와 `if not value`는 거짓 같은 값을 모두 없는 것으로 칩니다. `None`만 골라내려면 어떻게 물어야 할까요?"),
    en=("A zero, a `False` or an empty value was replaced by the default.", "`value or default` and `if not value` treat every falsy value as missing. How do you ask about `None` alone?"),
)
SIDES_SWAPPED = Mistake(
    "sides_swapped",
    ko=("값을 받았는데도 기본값을 반환합니다.", "`value`가 `None`이 아닐 때 어느 쪽이 반환되는지 따라가 보세요. 조건 표현식에서는 조건이 참일 때의 값이 맨 앞에 옵니다."),
    en=("A value was given, but the default came back.", "Follow your code for a `value` that is not `None`. In a conditional expression, the result for a true condition comes first."),
)
DEFAULT_NOT_USED = Mistake(
    "default_not_used",
    ko=("`None`을 받았는데 넘겨준 기본값이 반환되지 않습니다.", "기본값이 0이나 빈 값이어도, 받은 `default`를 그대로 `return`해야 합니다."),
    en=("Given `None`, it does not return the default that was passed in.", "It must `return` that very `default`, even one that is zero or empty."),
)
VALUE_ALTERED = Mistake(
    "value_altered",
    ko=("받은 값을 그대로 반환하지 않습니다.", "고르기만 하면 됩니다. 복사하거나 변환하지 마세요."),
    en=("What comes back is not the value that went in.", "The function only chooses. It should neither copy nor convert."),
)


@check(ko="`None`만 기본값으로 바뀝니다.", en="Only `None` gives way to the default.")
def with_default(with_default, values=(0.05, 0, "", False, [], " none ", -2, ["fee"], 0.0, {}, (), "None", True), defaults=(0.1, 0, {}, None, "", ["usual"])):
    for default in defaults:
        for value, expected in [*((value, value) for value in values), (None, default)]:

            def why(got, value=value, default=default):
                if value is None:
                    return DEFAULT_NOT_USED
                if same(default, got):
                    return SIDES_SWAPPED if value else FALSY_REPLACED
                return None if got is None else VALUE_ALTERED

            trial = Trial(with_default=with_default)
            trial.expect(f"with_default({value!r}, {default!r})", expected, why)
            # Only a mutable object can be told from its copy.
            if isinstance(expected, list | dict | set):
                trial.run(f"value, default = {value!r}, {default!r}")
                chosen = "default" if value is None else "value"
                trial.expect(f"with_default(value, default) is {chosen}", True, VALUE_ALTERED)


STEP_MISSING = Mistake(
    "step_missing",
    ko=("스텝이 예산보다 적습니다.", "반복문이 몇 번 돌고, 항목은 몇 번 추가되나요? `range`는 끝 값을 포함하지 않고, `return`을 만나면 반복이 바로 끝납니다."),
    en=("There are fewer steps than the budget allows.", "How often does the loop run, and add an item? A `range` leaves out its end, and a `return` ends a loop at once."),
)
OVER_BUDGET = Mistake(
    "over_budget",
    ko=("스텝이 예산보다 많습니다.", "항목이 몇 번 추가되는지 세어 보세요. 0번 스텝도, 답하는 스텝도 예산에 들어갑니다."),
    en=("There are more steps than the budget allows.", "Count how often an item is added. Step 0 is a step too, and so is the answer."),
)
LAST_NEVER_COMES = Mistake(
    "last_never_comes",
    ko=("스텝 수는 맞지만 답하는 스텝이 없습니다.", "`step`이 갖는 가장 큰 값은 무엇인가요? 조건에서는 어떤 값과 비교하나요?"),
    en=("The number of steps is right, but none of them answers.", "What is the largest value that `step` takes? Which value is your condition waiting for?"),
)
ANSWER_MISPLACED = Mistake(
    "answer_misplaced",
    ko=("마지막이 아닌 스텝에서 답합니다.", "조건이 참이 되는 `step`을 모두 적어 보세요. `range`의 마지막 값 하나뿐이어야 합니다."),
    en=("It answers on a step that is not the last.", "For which values of `step` does it answer? Only the last that the `range` gives should."),
)
NOT_AN_ACTION = Mistake(
    "not_an_action",
    ko=('리스트에 "tool"도 "answer"도 아닌 항목이 있습니다.', "어떤 값을 추가하는지, 철자가 맞는지 확인하세요."),
    en=('The list holds something that is neither "tool" nor "answer".', "Look at what you append, and at how it is spelt."),
)
STEP_WITHOUT_BUDGET = Mistake(
    "step_without_budget",
    ko=("예산이 없는데도 스텝을 씁니다.", "답하는 것도 한 스텝입니다. 무조건 덧붙이고 있지 않나요?"),
    en=("A step is taken with no budget at all.", "Answering costs a step too. Do you add it no matter what?"),
)


@check(ko="예산을 꼭 맞게 쓰고, 마지막 스텝에 답합니다.", en="The budget is used exactly, and the last step answers.")
def last_step(plan, plans=(["tool", "tool", "answer"], ["answer"], [], ["tool"] * 5 + ["answer"], ["tool", "answer"], ["tool"] * 11 + ["answer"])):
    for expected in plans:

        def why(got, expected=expected):
            if not isinstance(got, list):
                return None
            if len(got) != len(expected):
                return STEP_MISSING if len(got) < len(expected) else OVER_BUDGET if expected else STEP_WITHOUT_BUDGET
            if any(action not in ("tool", "answer") for action in got):
                return NOT_AN_ACTION
            return ANSWER_MISPLACED if "answer" in got else LAST_NEVER_COMES

        Trial(plan=plan).expect(f"plan({len(expected)})", expected, why)


COMMA_IN_CASE = Mistake(
    "comma_in_case",
    ko=("`case`에서 후보를 쉼표로 나열했습니다.", '쉼표로 이은 패턴은 항목이 둘인 리스트나 튜플에만 맞습니다. 패턴에서 "또는"은 어떤 기호인가요?'),
    en=("A `case` lists its candidates with a comma.", 'That pattern fits only a list or tuple of two items. Which sign means "or" in a pattern?'),
)
NAME_BLOCKS_CASES = Mistake(
    "name_blocks_cases",
    ko=("`case` 뒤에 따옴표 없이 쓴 이름이 모든 값을 받아 버려서 문법 오류가 났습니다.", "따옴표 없는 이름은 비교가 아니라 캡처입니다. 비교할 문자열을 직접 적으세요."),
    en=("A bare name after `case` takes every value, so Python refused the code.", "A name with no quotes captures; it does not compare. Write out the string that you mean."),
)
WILDCARD_NOT_LAST = Mistake(
    "wildcard_not_last",
    ko=("`case _` 뒤에 다른 `case`가 있습니다.", "`_`는 무엇과도 맞고, 처음 맞는 것만 실행됩니다. 어디에 있어야 할까요?"),
    en=("Another `case` comes after `case _`.", "`_` fits anything, and the first fit wins. Where does it belong?"),
)
OR_ALWAYS_TRUE = Mistake(
    "or_always_true",
    ko=("조건 하나가 상관없는 값까지 모두 받아 버립니다.", '`x == "a" or "b"`는 `"b"`가 참 같은 값이라 언제나 참입니다. `or` 양쪽이 모두 온전한 비교인가요?'),
    en=("One branch takes every value that reaches it.", '`x == "a" or "b"` always holds, because `"b"` is truthy. Is each side of your `or` a whole comparison?'),
)
WRONG_LABEL = Mistake(
    "wrong_label",
    ko=("알려진 중단 사유의 설명이 표와 다릅니다.", "여덟 가지가 모두 있나요? 사유와 반환값의 철자를 표와 비교해 보세요."),
    en=("A known stop reason does not get the label in the table.", "Are all eight there? Compare the spelling of the reasons and the labels with the table."),
)
NONE_MISHANDLED = Mistake(
    "none_mishandled",
    ko=("`None`을 넣었을 때의 반환값이 표와 다릅니다.", "`None`에는 따로 `case`가 필요합니다. `None`에 따옴표를 붙이지 않았는지, 반환값의 철자가 맞는지 보세요."),
    en=("`None` is not described as still writing.", "It needs a `case` of its own, with no quotes round `None`, and the label as the table spells it."),
)
EMPTY_TAKEN_FOR_NONE = Mistake(
    "empty_taken_for_none",
    ko=("문자열을 `None`처럼 다루었습니다.", "비어 있는 것과 없는 것은 다릅니다. 거짓 같은 값을 한꺼번에 골라내고 있지 않나요?"),
    en=("A string was treated like `None`.", "Empty is not missing. Does your test pick out every falsy value?"),
)
NO_CATCH_ALL = Mistake(
    "no_catch_all",
    ko=("따로 적지 않은 값이 들어오면 `None`이 반환됩니다.", "맞는 `case`가 없으면 `match`는 그냥 지나갑니다. 나머지 값은 어디서 받아 `return`하나요?"),
    en=("A value that has no `case` of its own gives `None`.", "When nothing fits, `match` just moves on. Where do you catch the rest, and `return` something?"),
)
UNKNOWN_TAKEN_FOR_KNOWN = Mistake(
    "unknown_taken_for_known",
    ko=("모르는 중단 사유를 아는 것처럼 설명합니다.", "대소문자와 공백까지 표와 똑같아야 아는 사유입니다. 이 값은 어느 `case`나 조건에 걸리나요?"),
    en=("An unknown stop reason is described as a known one.", "Only the exact spelling is known, capitals and spaces included. Which `case` or condition takes this value?"),
)
UNKNOWN_NOT_SHOWN = Mistake(
    "unknown_not_shown",
    ko=("모르는 사유가 정해진 형식으로 나오지 않습니다.", "콜론과 공백 뒤에 받은 값의 repr이 옵니다. 레슨 04의 `!r`을 떠올려 보세요."),
    en=("An unknown reason is not shown in the form asked for.", "After the colon and a space comes the repr of what arrived. Remember `!r` from lesson 04."),
)


def complaint_about(pattern: str) -> str:
    """How this Python words the error for `pattern` above another `case`, as a regex that fits any name."""
    try:
        compile(f"match 0:\n case {pattern}: pass\n case 1: pass", "<example>", "exec")
    except SyntaxError as error:
        return re.escape(error.msg).replace("any_name", r"\w+")
    raise ValueError(f"{pattern} blocks no case")


explain_error(complaint_about("any_name"), NAME_BLOCKS_CASES)
explain_error(complaint_about("_"), WILDCARD_NOT_LAST)


def peek(function, *arguments):
    """A further call, made only to find the cause of a failure. If it raises, it explains nothing."""
    try:
        return function(*arguments)
    except Exception:
        return None


KNOWN = (
    ("end_turn", "finished"),
    ("tool_use", "waiting"),
    ("max_tokens", "cut_off"),
    ("refusal", "unusable"),
    ("stop_sequence", "finished"),
    ("pause_turn", "waiting"),
    ("model_context_window_exceeded", "cut_off"),
    ("schema_enforcement_failed", "unusable"),
)


@check(ko="여덟 가지 사유와 `None`, 처음 보는 사유까지 설명합니다.", en="All eight reasons are described, and so are `None` and the unforeseen.")
def describe(describe, known=KNOWN, unknown=("length", "", "can't", "Refusal", " end_turn", "tool", "max_turns", "None", "refusal_2", "끝\n", " ", "finished")):
    trial = Trial(describe=describe)
    for reason, label in known:

        def why(got, label=label):
            pair = [reason for reason, other in KNOWN if other == label]
            if label in (peek(describe, pair), peek(describe, pair[::-1])) and peek(describe, ["?", "?"]) != label:
                return COMMA_IN_CASE
            if got in [other for _, other in KNOWN] and all(peek(describe, text) == got for text in [*pair, "?"]):
                return OR_ALWAYS_TRUE
            return None if got is None and peek(describe, "end_turn") is None else WRONG_LABEL

        trial.expect(f"describe({reason!r})", label, why)
    trial.expect("describe(None)", "writing", lambda got: NONE_MISHANDLED)

    def why_unknown(got):
        if got is None:
            return NO_CATCH_ALL
        if got == "writing":
            return EMPTY_TAKEN_FOR_NONE
        return UNKNOWN_TAKEN_FOR_KNOWN if got in [label for _, label in KNOWN] else UNKNOWN_NOT_SHOWN

    for reason in unknown:
        trial.expect(f"describe({reason!r})", "unknown: " + repr(reason), why_unknown)


NAME_CAPTURES = Mistake(
    "name_captures",
    ko=("도구 요청이 아닌 값이 도구 요청으로 처리됩니다.", "`case` 뒤에 따옴표 없이 쓴 이름은 대문자여도 `_`처럼 무엇이든 받습니다. 그런 `case`가 몇 개 남아 있나요?"),
    en=("A value that is no tool request is treated as one.", "A bare name after `case`, even in capitals, does not compare: like `_`, it takes anything. How many such cases are left?"),
)
BUDGET_MISREAD = Mistake(
    "budget_misread",
    ko=("스텝이 남았는지를 잘못 판단합니다.", "하나가 남았으면 도구를 쓸 수 있고, 0이면 쓸 수 없습니다. 조건과 `case`의 순서를 보세요."),
    en=("It misjudges whether any steps are left.", "With one left a tool may run, and with none it may not. Look at the condition, and at the order of the cases."),
)
WRONG_ACTION = Mistake(
    "wrong_action",
    ko=("다음에 할 일이 표와 다릅니다.", "이 값이 표의 어느 행에 해당하는지 찾고, 중단 사유와 반환값의 철자를 대소문자까지 비교해 보세요."),
    en=("The next action is not the one in the table.", "Find the row for this value. Compare the spelling of the reason and of the action, capitals and all."),
)
ACTIONS = (
    ("end_turn", 0, "answer"),
    ("stop_sequence", 2, "answer"),
    ("tool_use", 1, "run_tool"),
    ("tool_use", 0, "out_of_steps"),
    ("refusal", 2, "ask_staff"),
    ("max_tokens", 0, "ask_staff"),
    ("end_turn", 3, "answer"),
    ("tool_use", 2, "run_tool"),
    ("pause_turn", 2, "ask_staff"),
    ("Tool_Use", 1, "ask_staff"),
    (None, 1, "ask_staff"),
    ("stop_sequence", 0, "answer"),
    ("tool_use", 25, "run_tool"),
    ("max_tokens", 4, "ask_staff"),
    ("pause_turn", 0, "ask_staff"),
    ("", 0, "ask_staff"),
    ("end", 1, "ask_staff"),
    ("tool", 1, "ask_staff"),
    ("tool_use_2", 1, "ask_staff"),
)


@check(ko="모델이 도구를 요청했고 스텝이 남았을 때만 도구를 씁니다.", en="A tool runs only when the model asks and a step is left.")
def capture(next_action, cases=ACTIONS):
    for reason, steps_left, action in cases:

        def why(got, reason=reason, steps_left=steps_left, action=action):
            if action == "answer" and peek(next_action, ["end_turn", "stop_sequence"], 1) == action:
                return COMMA_IN_CASE
            if got is None:
                return NO_CATCH_ALL if action == "ask_staff" else None
            if got not in ("run_tool", "out_of_steps"):
                return WRONG_ACTION
            if reason == "tool_use":
                return BUDGET_MISREAD
            return NAME_CAPTURES if action == "ask_staff" and peek(next_action, "?", steps_left) == got else WRONG_ACTION

        Trial(next_action=next_action).expect(f"next_action({reason!r}, {steps_left})", action, why)
