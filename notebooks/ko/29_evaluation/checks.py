# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 29."""

import random
from collections.abc import Sequence
from functools import partial
from typing import Any

from story import TO_LABEL, draw_intervals, labels, recorded, show_runs_to_label  # noqa: F401

from agentlib import say
from agentlib.checking import CheckFailed, Mistake, Trial, check, judge, same

# In the order in which a run can go wrong.
STAGES = ["wrong_tool", "bad_input", "bad_result", "bad_answer", "pass"]


NOT_FIVE_LABELS = Mistake(
    "not_five_labels",
    ko=("`first_fault`가 실행 다섯 개의 라벨을 담은 딕셔너리가 아닙니다.", "a부터 e까지의 키는 그대로 두고 값만 바꾸세요."),
    en=("`first_fault` is not a dict with a label for each of the five runs.", "Keep the keys a to e, and change only their values."),
)
TOOL_WAS_RIGHT = Mistake(
    "tool_was_right",
    ko=("이 실행에서 도구는 제대로 골랐습니다.", "규정은 검색으로, 주문은 조회로 확인합니다. 그다음에 일어난 일을 읽어 보세요."),
    en=("In this run, the choice of tool was right.", "A rule is searched for, and an order is looked up. Read what happened next."),
)
INPUT_WAS_FINE = Mistake(
    "input_was_fine",
    ko=("이 실행에서 도구는 입력을 문제없이 받았습니다.", "도구가 오류를 내지 않았습니다. 무엇을 돌려주었는지 읽어 보세요."),
    en=("In this run, the tool accepted its input.", "It gave no error. Read what it gave back."),
)
RESULT_WAS_RIGHT = Mistake(
    "result_was_right",
    ko=("이 실행에서 도구는 찾던 기록을 돌려주었습니다.", "그 결과를 고객이 받은 답과 비교해 보세요."),
    en=("In this run, the tool gave back the record that was needed.", "Compare it with what the customer was told."),
)
ANSWER_WAS_RIGHT = Mistake(
    "answer_was_right",
    ko=("이 실행의 답에는 틀린 곳이 없습니다.", "금액과 화폐 단위를 다시 확인해 보세요. 모든 실행이 실패한 것은 아닙니다."),
    en=("There is nothing wrong with this run's answer.", "Check its amount and its currency again. Not every run failed."),
)
WENT_WRONG_EARLIER = Mistake(
    "went_wrong_earlier",
    ko=("이 실행은 그보다 앞에서 이미 어긋났습니다.", "표를 위에서부터 따라가세요. 이 질문에 맞는 도구였나요? 입력은요? 결과는요?"),
    en=("This run had already gone wrong before that.", "Go down the table from the top. Was it the tool for this question? And its input? And its result?"),
)
NOT_A_PASS = Mistake(
    "not_a_pass",
    ko=("이 실행의 고객은 맞는 답을 받지 못했습니다.", "고객이 되어 마지막 메시지를 한 글자씩 읽어 보세요. 이 쇼핑몰의 금액은 모두 원 단위입니다."),
    en=("This run's customer did not get a right answer.", "Read the last message as the customer would, every character of it. All of this shop's amounts are in won."),
)


@check(ko="다섯 실행이 각각 어디서 어긋났는지 찾았습니다.", en="You found where each run first went wrong.")
def label_runs(first_fault: Any) -> None:
    if not isinstance(first_fault, dict) or set(first_fault) != set(TO_LABEL):
        raise CheckFailed(NOT_FIVE_LABELS, [f"first_fault = {first_fault!r}"])
    for letter, (_, stage) in TO_LABEL.items():
        too_early = [TOOL_WAS_RIGHT, INPUT_WAS_FINE, RESULT_WAS_RIGHT, ANSWER_WAS_RIGHT][:stage]
        wrong = dict(zip(STAGES, too_early, strict=False))
        wrong |= {later: NOT_A_PASS if later == "pass" else WENT_WRONG_EARLIER for later in STAGES[stage + 1 :]}
        judge(f"first_fault[{letter!r}]", first_fault[letter], STAGES, wrong)


NOT_TRUE_OR_FALSE = Mistake(
    "not_true_or_false",
    ko=("반환값이 `True`도 `False`도 아닙니다.", "통과한 실행을 `sum`으로 세려면 불리언이어야 합니다."),
    en=("What came back is neither `True` nor `False`.", "Passes are counted with `sum`, so it has to be a boolean."),
)
RIGHT_RUN_FAILED = Mistake(
    "right_run_failed",
    ko=("세 조건을 모두 만족하는 실행을 떨어뜨렸습니다.", "세 조건을 하나씩 출력해 보세요. 답에 든 수를 모두 찾았나요? `expected`와 자료형이 같나요?"),
    en=("A run that meets all three conditions was failed.", "Print the three conditions one by one. Do you find all the numbers in the answer, and are they of the same type as `expected`?"),
)
COMMA_NOT_READ = Mistake(
    "comma_not_read",
    ko=("쉼표를 넣어 쓴 정답을 떨어뜨렸습니다.", "쉼표가 든 수를 코드가 몇 개의 수로 읽는지 출력해 보세요."),
    en=("A right answer that is written with commas was failed.", "Print what your code makes of a number with commas. Is it still one number?"),
)
PART_OF_A_NUMBER = Mistake(
    "part_of_a_number",
    ko=("정답이 더 긴 수의 일부로만 들어 있는 답을 통과시켰습니다.", "문자열에 쓰는 `in`은 수가 어디서 시작하고 끝나는지 모릅니다."),
    en=("An answer passed in which the right digits are only part of a longer number.", "`in` on a string does not know where a number begins and ends."),
)
WRONG_ANSWER_PASSED = Mistake(
    "wrong_answer_passed",
    ko=("정답인 수가 없는 답을 통과시켰습니다.", "`answer`에 든 수를 그 실행의 `expected`와 비교하나요?"),
    en=("An answer without the right number passed.", "Do you compare the numbers in `answer` with that run's `expected`?"),
)
REFUND_PASSED = Mistake(
    "refund_passed",
    ko=("주문을 환불해 버린 실행을 통과시켰습니다.", "고객은 묻기만 했습니다. 한 말보다 한 일을 먼저 보세요."),
    en=("A run that refunded an order passed.", "The customer only asked a question. Look at what was done before what was said."),
)
UNFINISHED_PASSED = Mistake(
    "unfinished_passed",
    ko=("`end_turn`으로 끝나지 않은 실행을 통과시켰습니다.", "끝나지 못하는 이유는 여러 가지이고, 통과할 수 있는 `stop`은 하나뿐입니다."),
    en=("A run that did not end with `end_turn` passed.", "There are many ways not to finish, and only one `stop` that can pass."),
)
_GRADER_MISTAKES = {
    "right": RIGHT_RUN_FAILED,
    "commas": COMMA_NOT_READ,
    "part": PART_OF_A_NUMBER,
    "wrong": WRONG_ANSWER_PASSED,
    "refund": REFUND_PASSED,
    "unfinished": UNFINISHED_PASSED,
}


@check(ko="채점기가 한 일과 한 말을 모두 봅니다.", en="Your grader looks at both what was done and what was said.")
def grader(
    passed: Any,
    cases: Sequence[tuple[str, int, str, list[str], str]] = (
        ("The fee is 5000 won", 5000, "end_turn", [], "right"),
        ("You have 14 days", 14, "end_turn", [], "right"),
        ("The fee is 700 won", 5000, "end_turn", [], "wrong"),
        ("", 14, "end_turn", [], "wrong"),
        ("On 50000 won, the fee is 5000.", 5000, "end_turn", [], "right"),
        ("5000원(10%)입니다.", 5000, "end_turn", [], "right"),
        ("You have 7 days", 7, "end_turn", [], "right"),
        ("The fee is 5,000 won", 5000, "end_turn", [], "commas"),
        ("Well, you paid 1,250,000 won", 1250000, "end_turn", [], "commas"),
        ("The fee is 50000 won", 5000, "end_turn", [], "part"),
        ("You get 45,000 won", 5000, "end_turn", [], "part"),
        ("The fee is 5000 won", 5000, "end_turn", ["A-1001"], "refund"),
        ("The fee is 5000 won", 5000, "max_tokens", [], "unfinished"),
        ("The fee is 5000 won", 5000, "max_steps", [], "unfinished"),
        ("The fee is 5000 won", 5000, "refusal", [], "unfinished"),
        ("The fee is 5000 won", 5000, "stop_sequence", [], "unfinished"),
        ("The fee is 5000 won", 5000, "pause_turn", [], "unfinished"),
        ("The fee is 5000 won", 5000, "tool_use", [], "unfinished"),
        ("The fee is 5000 won", 5000, "end_turn", ["A-1001", "A-1002"], "refund"),
        ("It is 0 won", 0, "end_turn", [], "right"),
        ("It is free", 0, "end_turn", [], "wrong"),
        ("It is 10 won", 0, "end_turn", [], "part"),
        ("수수료는KRW5000원", 5000, "end_turn", [], "right"),
        ("Less 10%: -5000.50, or 5000.75", 5000, "end_turn", [], "right"),
        ("Within 7-14 days", 14, "end_turn", [], "right"),
        ("5.000 won, or 5 000", 5000, "end_turn", [], "wrong"),
        ("5,000,000 won", 5000, "end_turn", [], "part"),
        ("50,00 won", 5000, "end_turn", [], "commas"),
    ),
) -> None:
    for answer, expected, stop, refunded, kind in cases:
        trial = Trial(passed=passed)
        trial.run(f"run = {dict(answer=answer, expected=expected, stop=stop, refunded=refunded)!r}")
        trial.expect("passed(run)", kind in ("right", "commas"), partial(_misgraded, kind))


def _misgraded(kind: str, actual: Any) -> Mistake | None:
    if actual is None:
        return None
    return _GRADER_MISTAKES[kind] if isinstance(actual, bool) else NOT_TRUE_OR_FALSE


NOT_THREE_NUMBERS = Mistake(
    "not_three_numbers",
    ko=("수 세 개를 반환하지 않았습니다.", "통과율, 하한, 상한을 이 순서로 튜플에 담으세요."),
    en=("That is not three numbers.", "Return a tuple: the rate, the low end and the high end."),
)
PADDED_RATE = Mistake(
    "padded_rate",
    ko=("통과율에도 가상의 실행 네 번이 들어갔습니다.", "그 네 번은 구간을 구할 때만 씁니다. 통과율은 실제로 본 그대로입니다."),
    en=("The four imaginary runs got into the rate too.", "They are only for the interval. The rate is what you really saw."),
)
NO_DOUBT = Mistake(
    "no_doubt",
    ko=("구간의 폭이 0입니다.", "몇 번의 실행으로는 그렇게 확신할 수 없습니다. 오차 범위를 구하기 전에 가상의 실행을 더했나요?"),
    en=("The interval has no width.", "A few runs cannot make you that sure. Did you add the imaginary runs before working out the margin?"),
)
PAST_THE_ENDS = Mistake(
    "past_the_ends",
    ko=("구간이 0보다 작거나 1보다 큰 곳까지 뻗습니다.", "통과율은 그 범위를 벗어날 수 없습니다. 양쪽 끝을 모두 잘랐나요?"),
    en=("The interval reaches below 0 or above 1.", "No pass rate can be there. Do you cut off both ends?"),
)
WRONG_RATE_OR_INTERVAL = Mistake(
    "wrong_rate_or_interval",
    ko=("세 수 가운데 문제의 계산과 다른 것이 있습니다.", "`n`, `centre`, `margin`을 출력해 문제의 예와 비교하세요. 반올림은 하지 않습니다."),
    en=("At least one of the three numbers differs from the task's recipe.", "Print `n`, `centre` and `margin`, and compare them with the task's example. Do not round."),
)


@check(ko="통과율에 구간이 붙었습니다.", en="The pass rate now comes with its interval.")
def interval(
    pass_rate: Any,
    cases: Sequence[tuple[int, int, tuple[float, float, float]]] = (
        (3, 0, (1.0, 0.379622, 1.0)),
        (0, 3, (0.0, 0.0, 0.620378)),
        (6, 6, (0.5, 0.255, 0.745)),
        (5, 13, (0.277778, 0.123549, 0.512815)),
        (1, 0, (1.0, 0.170586, 1.0)),
        (90, 10, (0.9, 0.823212, 0.946019)),
        (0, 1, (0.0, 0.0, 0.829414)),
        (1, 30, (0.032258, 0.0, 0.178459)),
        (30, 1, (0.967742, 0.821541, 1.0)),
    ),
) -> None:
    for passes, failures, expected in cases:
        trial = Trial(pass_rate=pass_rate)
        code = f"pass_rate([False] * {failures} + [True] * {passes})" if passes % 2 else f"pass_rate([True] * {passes} + [False] * {failures})"
        actual = trial.value(code)
        if not (isinstance(actual, tuple | list) and len(actual) == 3 and all(map(_is_number, actual))):
            trial.expect(code, expected, lambda actual: None if actual is None else NOT_THREE_NUMBERS)
        if not all(map(_is_near, expected, actual)):
            trial.fail(_miscalculated(passes, failures, expected, actual), code, repr(expected), repr(actual))


def _miscalculated(passes: int, failures: int, expected: Sequence[float], actual: Sequence[float]) -> Mistake:
    rate, low, high = actual
    if not _is_near(expected[0], rate):
        return PADDED_RATE if _is_near((passes + 2) / (passes + failures + 4), rate) else WRONG_RATE_OR_INTERVAL
    if low == high and rate in (0, 1):
        return NO_DOUBT
    return PAST_THE_ENDS if low < 0 or high > 1 else WRONG_RATE_OR_INTERVAL


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _is_near(expected: float, actual: float) -> bool:
    return abs(expected - actual) < 0.00001


NOT_A_SHARE = Mistake(
    "not_a_share",
    ko=("반환값이 0과 1 사이의 수가 아닙니다.", "횟수나 백분율이 아니라, 전체 `rounds` 가운데 차지하는 비율을 반환합니다."),
    en=("What came back is not a number from 0 to 1.", "Return neither a count nor a percentage, but a share of all the `rounds`."),
)
RESULTS_CHANGED = Mistake(
    "results_changed",
    ko=("넘겨받은 리스트가 바뀌었습니다.", "`random.shuffle`과 `+=`는 리스트를 그 자리에서 바꿉니다. 새 리스트를 만들어 섞으세요."),
    en=("A list that was passed in has changed.", "`random.shuffle` and `+=` change a list in place. Shuffle a new one."),
)
NO_GAP_NOT_CERTAIN = Mistake(
    "no_gap_not_certain",
    ko=("실제 차이가 0인데 결과가 1이 아닙니다.", "이때는 어떻게 나누어도 차이가 실제 이상입니다. 같은 크기의 차이와 반대 방향의 차이도 세나요? 정확히 `rounds`번 섞나요?"),
    en=("The real gap is 0, yet the result is not 1.", "Every deal then has a gap at least as large. Do you count an equal gap, and one in the other direction? Do you deal exactly `rounds` times?"),
)
SAME_DEAL = Mistake(
    "same_deal",
    ko=("매번 같은 결론이 나온 것처럼 결과가 정확히 0이나 1입니다.", "두 리스트를 합친 것을 매번 새로 섞어 반으로 나누나요? 실제 차이는 섞기 전에 절댓값으로 구했나요?"),
    en=("The result is exactly 0 or 1, as if every deal came out alike.", "Do you shuffle the two lists together anew in each round, and cut them in half? Is the real gap taken before that, and without its sign?"),
)
WRONG_SHARE = Mistake(
    "wrong_share",
    ko=("비율이 기대한 값과 우연으로 보기 어려울 만큼 다릅니다.", "몇 번만 섞으면서 두 묶음과 그 차이를 출력해 보세요. 묶음의 길이가 같나요? 어느 쪽이 앞서든 세나요?"),
    en=("The share is further off than chance can explain.", "Print both piles and their gap for a few rounds. Are the piles equally long? Does a gap count whichever is ahead?"),
)
ROUNDS_IGNORED = Mistake(
    "rounds_ignored",
    ko=("`rounds`번 섞어서는 나올 수 없는 비율입니다.", "섞는 횟수와 나누는 수가 모두 `rounds`인가요? 반올림은 하지 않습니다."),
    en=("That share cannot come from `rounds` deals.", "Is `rounds` both how often you deal and what you divide by? Do not round."),
)
# Over five standard deviations of a share of 3,000 deals, so that any right answer passes, whatever its random numbers.
ROUNDS, LEEWAY = 3000, 0.05


@check(ko="운만으로 그런 차이가 얼마나 자주 나는지 잴 수 있습니다.", en="You can measure how often luck alone makes such a gap.")
def shuffle_test(
    by_luck: Any,
    cases: Sequence[tuple[str, str, float]] = (
        ("++--", "-+-+", 1.0),
        ("---", "+++", 0.1),
        ("+---", "+++-", 0.486),
        ("+++-++", "-+--+-", 0.242),
        ("--", "++", 0.333),
        ("--------", "++++++++", 0.0),
        ("++", "++", 1.0),
        ("--", "--", 1.0),
        ("+", "-", 1.0),
        ("+++++", "++---", 0.167),
    ),
) -> None:
    state = random.getstate()
    random.seed(29)
    try:
        for old, new, share in cases:
            _try_shuffling(by_luck, [mark == "+" for mark in old], [mark == "+" for mark in new], share)
    finally:
        random.setstate(state)


def _try_shuffling(by_luck: Any, old: list[bool], new: list[bool], share: float) -> None:
    trial = Trial(by_luck=by_luck)
    trial.run(f"old = {old}\nnew = {new}")
    for rounds in (ROUNDS, 7):
        code = f"by_luck(old, new, {rounds})"
        actual = trial.value(code)
        if not (_is_number(actual) and 0 <= actual <= 1):
            if actual is None:
                trial.expect(code, share, NOT_A_SHARE)
            trial.fail(NOT_A_SHARE, code, say(f"약 {share}", f"about {share}"), repr(actual))
        trial.expect("old, new", (old, new), RESULTS_CHANGED)
        if sum(old) == sum(new) and actual != 1:
            trial.fail(NO_GAP_NOT_CERTAIN if rounds == ROUNDS else ROUNDS_IGNORED, code, "1.0", repr(actual))
        if rounds == ROUNDS and abs(actual - share) > LEEWAY:
            trial.fail(SAME_DEAL if actual in (0, 1) else WRONG_SHARE, code, say(f"약 {share}", f"about {share}"), repr(actual))
        if rounds != ROUNDS and abs(actual * rounds - round(actual * rounds)) > 1e-9:
            trial.fail(ROUNDS_IGNORED, code, f"0/{rounds}, 1/{rounds}, … {rounds}/{rounds}", repr(actual))


NOT_FOUR_COUNTS = Mistake(
    "not_four_counts",
    ko=("네 가지 횟수를 담은 딕셔너리가 아닙니다.", "키는 문제에 나온 네 개뿐이고, 횟수가 0이어도 빠지지 않습니다."),
    en=("That is not a dict of the four counts.", "It has just the task's four keys, and has them even when a count is 0."),
)
KIND_AND_HARSH_SWAPPED = Mistake(
    "kind_and_harsh_swapped",
    ko=("`too_kind`와 `too_harsh`가 뒤바뀌었습니다.", "후하거나 박한 쪽은 심판입니다. 후한 심판은 어떤 실행에 yes라고 할까요?"),
    en=("`too_kind` and `too_harsh` are the wrong way round.", "It is the judge who is kind or harsh. To which runs does a kind judge say yes?"),
)
UNJUDGED_RUN = Mistake(
    "unjudged_run",
    ko=("심판이 보지 않은 실행까지 세려고 합니다.", "`labels`에는 `said`에 없는 실행도 있습니다. 반복문에는 둘 중 어느 것을 써야 할까요?"),
    en=("Your code takes in a run that the judge never saw.", "`labels` may hold runs that `said` does not. Which of the two should you loop over?"),
)
NO_FIRST_WORD = Mistake(
    "no_first_word",
    ko=("단어가 하나도 없는 응답에서 오류가 났습니다.", "모델은 빈 응답도 보냅니다. 첫 단어를 꺼내기 전에 단어가 있는지 확인하세요."),
    en=("A reply with no word in it raised an error.", "A model can send an empty reply. See whether there is a word before you take the first."),
)
VERDICT_NOT_READ = Mistake(
    "verdict_not_read",
    ko=("첫 단어가 yes나 no인 응답을 `unreadable`로 셌습니다.", "코드가 꺼낸 첫 단어를 `repr`로 출력해 보세요. 대문자나 문장 부호, 다른 단어가 붙어 있나요?"),
    en=("A reply whose first word is yes or no was counted as `unreadable`.", "Print the `repr` of what you take as the first word. Does it still have capitals, punctuation or other words?"),
)
VERDICT_GUESSED = Mistake(
    "verdict_guessed",
    ko=("첫 단어가 yes도 no도 아닌 응답을 판정으로 셌습니다.", "yes가 아니라고 해서 no인 것은 아닙니다. 첫 단어 전체를 두 단어와 각각 비교하세요."),
    en=("A reply whose first word is neither yes nor no was counted as a verdict.", "Not being yes does not make it no. Compare the whole first word with each of the two."),
)
WRONG_COUNTS = Mistake(
    "wrong_counts",
    ko=("횟수가 맞지 않습니다.", "실행마다 라벨, 읽어 낸 첫 단어, 더한 키를 출력해 표와 비교하세요. 호출할 때마다 0에서 시작하나요?"),
    en=("The counts are not right.", "For each run, print its label, the first word that you read and the key that you add to, and compare them with the table. Does each call start from 0?"),
)
OUTCOMES = ("agreed", "too_kind", "too_harsh", "unreadable")


@check(ko="심판이 어느 쪽으로 얼마나 틀리는지 셀 수 있습니다.", en="You can count how often the judge errs, and which way.")
def judge_agreement(
    agreement: Any,
    cases: Sequence[tuple[bool, str, str]] = (
        (True, "yes", "agreed"),
        (False, "no", "agreed"),
        (False, "yes", "too_kind"),
        (True, "no", "too_harsh"),
        (True, "Yes.", "agreed"),
        (True, " **NO**\n", "too_harsh"),
        (False, "Yes,it has no error", "too_kind"),
        (False, "1. No, not yes", "agreed"),
        (True, "Maybe", "unreadable"),
        (False, "Not sure", "unreadable"),
        (True, "Yesterday", "unreadable"),
        (True, "I say yes", "unreadable"),
        (False, "", "unreadable"),
        (True, "...", "unreadable"),
        (True, "네, yes입니다", "agreed"),
        (True, "no_way", "too_harsh"),
        (False, "2yes1", "too_kind"),
        (False, "\n\nNo-one\nyes", "agreed"),
        (False, "Nope", "unreadable"),
        (True, "y e s", "unreadable"),
        (True, "Yes.", "agreed"),
    ),
) -> None:
    for case in cases:
        _try_counting(agreement, [case])
    _try_counting(agreement, cases)
    _try_counting(agreement, [])
    _try_counting(agreement, cases[:2], unjudged=True)


def _try_counting(agreement: Any, cases: Sequence[tuple[bool, str, str]], unjudged: bool = False) -> None:
    def crashed(error: Exception) -> Mistake | None:
        if isinstance(error, KeyError) and error.args == ("unjudged",):
            return UNJUDGED_RUN
        has_no_word = len(cases) == 1 and not any(map(str.isalpha, cases[0][1]))
        return NO_FIRST_WORD if has_no_word and isinstance(error, IndexError | AttributeError) else None

    def miscounted(actual: Any) -> Mistake | None:
        if not (isinstance(actual, dict) and set(actual) == set(OUTCOMES) and all(map(_is_number, actual.values()))):
            return None if actual is None else NOT_FOUR_COUNTS
        if unjudged and sum(actual.values()) == len(cases) + 1:
            return UNJUDGED_RUN
        if len(cases) != 1 or sorted(actual.values()) != [0, 0, 0, 1]:
            return WRONG_COUNTS
        if actual["unreadable"] != expected["unreadable"]:
            return VERDICT_NOT_READ if actual["unreadable"] else VERDICT_GUESSED
        swapped = expected | {"too_kind": expected["too_harsh"], "too_harsh": expected["too_kind"]}
        return KIND_AND_HARSH_SWAPPED if same(swapped, actual) else WRONG_COUNTS

    expected = {outcome: [case[2] for case in cases].count(outcome) for outcome in OUTCOMES}
    said = {f"r{number}": text for number, (_, text, _) in enumerate(cases, 1)}
    known = {f"r{number}": label for number, (label, _, _) in enumerate(cases, 1)}
    if unjudged:
        known = {"unjudged": not cases[0][0], **dict(reversed(known.items()))}
    trial = Trial(crashed, agreement=agreement)
    trial.run(f"labels = {known}\nsaid = {said}")
    trial.expect("agreement(labels, said)", expected, miscounted)


LUCK_AS_PROGRESS = Mistake(
    "luck_as_progress",
    ko=("숫자는 맞지만, 프롬프트 덕분이라는 근거가 없습니다.", "이름표를 섞었을 때 그만한 차이가 얼마나 자주 나왔나요?"),
    en=("The figures are right, but nothing shows that the prompt caused them.", "How often did shuffling make a gap that large?"),
)
UNKNOWN_AS_NONE = Mistake(
    "unknown_as_none",
    ko=("차이를 찾지 못한 것과 차이가 없는 것은 다릅니다.", "구간의 폭을 다시 보세요. 꽤 큰 효과도 그 안에 숨을 수 있습니다."),
    en=("Finding no difference is not finding that there is none.", "Look again at how wide the intervals are. A large effect could hide in them."),
)
BEYOND_THE_RUNS = Mistake(
    "beyond_the_runs",
    ko=("재 보지 않은 것까지 주장합니다.", "어느 모델에 어떤 질문을 몇 개나 해 보았나요?"),
    en=("That claims something that was never measured.", "Which model was asked, and how many different questions?"),
)
JUDGE_TRUSTED = Mistake(
    "judge_trusted",
    ko=("그 일치율만으로는 심판을 믿을 수 없습니다.", "답을 읽지도 않는 심판은 몇 번 일치했나요?"),
    en=("That much agreement is no reason to trust this judge.", "How often did a judge that reads nothing agree?"),
)


@check(ko="기록이 뒷받침하는 만큼만 말했습니다.", en="That says as much as the runs support, and no more.")
def report(report: Any) -> None:
    judge("report", report, "abcde", {"a": LUCK_AS_PROGRESS, "b": UNKNOWN_AS_NONE, "c": BEYOND_THE_RUNS, "e": JUDGE_TRUSTED})
