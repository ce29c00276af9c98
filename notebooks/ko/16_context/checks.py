# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 16."""

import json
import re
from copy import deepcopy
from functools import partial

from story import (  # noqa: F401
    aside,
    clerk,
    cost_with_caching,
    goal,
    measure,
    order_file,
    orders_asked_for,
    summary_prompt,
    thinking_clerk,
)

from agentlib import say
from agentlib.blocks import blocks_of, text_in
from agentlib.checking import Mistake, Trial, check, predict, same


def history_of(outline):
    """Messages from words such as "user call result assistant". A + joins the blocks of one message, and every "yes" is alike."""
    messages = []
    for number, word in enumerate(outline.split()):
        if word == "yes":
            messages.append({"role": "user", "content": "Yes."})
            continue
        if word == "blank":
            messages.append({"role": "assistant", "content": ""})
            continue
        role = "user" if {"user", "result", "image"} & set(word.split("+")) else "assistant"
        blocks = {
            "user": {"type": "text", "text": f"question {number} about a tool_result"},
            "assistant": {"type": "text", "text": f"thinking aloud {number}"},
            "call": {"type": "tool_use", "id": f"toolu_{number}", "name": "get_order", "input": {}},
            "result": {"type": "tool_result", "tool_use_id": f"toolu_{number - 1}", "content": f"주문 {number}"},
            "thinking": {"type": "thinking", "thinking": "", "signature": f"signature {number}"},
            "image": {"type": "image", "source": {"type": "url", "url": "https://example.com/parcel.png"}},
            "redacted": {"type": "redacted_thinking", "data": f"data {number}"},
        }
        content = blocks[word]["text"] if word in ("user", "assistant") else [blocks[kind] for kind in word.split("+") if kind]
        messages.append({"role": role, "content": content})
    return messages


def outline_of(messages):
    """The opposite of `history_of`, for showing what came out."""
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        return repr(messages)[:120]
    words = {"tool_use": "call", "tool_result": "result", "redacted_thinking": "redacted"}
    kinds = [[words.get(block.get("type"), block.get("type")) for block in blocks_of(message.get("content"))] for message in messages]
    named = ["+".join(str(message.get("role") if kind == "text" else kind) for kind in row) or ('""' if message.get("content") == "" else "[]") for message, row in zip(messages, kinds, strict=True)]
    return f"[{', '.join(named)}]"


def trial_on(outline, errors=None, **names):
    messages = history_of(outline)
    trial = Trial(errors, messages=messages, **names)
    trial.note(f"messages: {outline_of(messages)}", f"messages: {outline_of(messages)}")
    return trial, deepcopy(messages)


def list_from(trial, code, original):
    """Run `code`, which must give a list and leave `messages` alone."""
    got = trial.value(code)
    if not same(original, trial.value("messages")):
        trial.fail(INPUT_CHANGED, say(f"{code} 뒤의 messages", f"messages after {code}"), outline_of(original), outline_of(trial.value("messages")))
    if got is None:
        trial.expect(code, [...], NOT_A_HISTORY)
    if not isinstance(got, list) or not all(isinstance(message, dict) for message in got):
        trial.fail(NOT_A_HISTORY, code, say("메시지의 리스트", "a list of messages"), outline_of(got))
    return got


INPUT_CHANGED = Mistake(
    "input_changed",
    ko=("넘겨받은 대화 기록을 바꿨습니다.", "리스트를 복사해도 그 안의 딕셔너리는 같은 객체입니다(레슨 03). 고칠 것은 새로 만드세요."),
    en=("You changed the history that was passed in.", "A copy of a list still holds the same dicts (lesson 03). Make a new one of whatever you alter."),
)
NOT_A_HISTORY = Mistake(
    "not_a_history",
    ko=("반환한 값이 메시지의 리스트가 아닙니다.", "리스트의 항목은 모두 `role`과 `content`가 있는 딕셔너리여야 합니다. 문자열이나 리스트가 그대로 들어가 있지는 않나요?"),
    en=("What came back is not a list of messages.", "Every item must be a dict with a `role` and a `content`. Is there a bare string, or another list, among them?"),
)
HANGUL_UNDERCOUNTED = Mistake(
    "hangul_undercounted",
    ko=("ASCII가 아닌 글자를 너무 적게 셉니다.", "네 글자에 1토큰은 ASCII에만 해당합니다. 이대로면 한국어 대화는 예고 없이 넘칩니다."),
    en=("Characters outside ASCII are counted too cheaply.", "Four to a token holds only for ASCII. As it is, a Korean conversation would overflow with no warning."),
)
ESCAPES_COUNTED = Mistake(
    "escapes_counted",
    ko=("한글 대신 `\\u` 코드를 셉니다.", "`json.dumps`가 만든 문자열을 출력해 보세요. 한글이 남아 있나요?"),
    en=("You count `\\u` codes instead of Hangul.", "Print the text that `json.dumps` made. Is there any Hangul left in it?"),
)
NOT_ROUNDED_UP = Mistake(
    "not_rounded_up",
    ko=("올림한 정수가 아닙니다.", "`//`와 `int`는 내림이고 `round`는 반올림입니다. 맨 마지막에 한 번만 올리세요."),
    en=("That is not a whole number, rounded up.", "`//` and `int` round down, and `round` goes either way. Round up once, at the very end."),
)
WRONG_ESTIMATE = Mistake(
    "wrong_estimate",
    ko=("문제의 방법대로 어림한 값이 아닙니다.", "세고 있는 문자열과 올림하기 전의 합계를 출력해 보세요. 리스트 전체를 한 번에 JSON으로 바꿨나요? 글자 하나는 몇 토큰인가요?"),
    en=("That is not the estimate that the task describes.", "Print the text that you count, and the total before rounding. Is it the JSON of the whole list, and what does each character cost?"),
)
STR_NOT_JSON = Mistake(
    "str_not_json",
    ko=("JSON이 아니라 `str`로 바꾼 문자열을 셉니다.", "둘은 비슷해 보여도 따옴표를 적는 법이 달라서 길이가 다릅니다. `json.dumps`를 쓰세요."),
    en=("You count the text from `str`, not JSON.", "The two look alike, but write quotes differently, so their lengths differ. Use `json.dumps`."),
)
# The first two need no rounding, so that a slip in what is counted is not taken for a slip in rounding.
ESTIMATES = [
    ([{"role": "user", "content": "Refund?"}], 10),
    ([{"role": "user", "content": "Help"}, {"role": "assistant", "content": "Sure."}], 20),
    ([{"role": "user", "content": "Hello"}], 10),
    ([{"role": "user", "content": "Help"}], 10),
    ([{"role": "user", "content": "환불 수수료는 얼마예요?"}], 19),
    ([{"role": "user", "content": "₩₩₩₩ → €€€€"}], 18),
    ([{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "A-1001 50000"}]}], 28),
    ([{"role": "user", "content": '"a" "b" "c" "d"'}], 14),
    ([{"role": "user", "content": "éèêë ñ ß 😀😀"}], 17),
    ([{"role": "user", "content": "a\nb\nc\nd\n    "}], 13),
    ([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "네?"}, {"role": "user", "content": "Hi"}, {"role": "user", "content": "Hi"}], 37),
    ([], 1),
]


def misestimated(messages: list[dict[str, object]], expected: int, got: object) -> Mistake | None:
    if not isinstance(got, int | float):
        return None
    text, escaped = json.dumps(messages, ensure_ascii=False), json.dumps(messages)

    def is_quarter_of(counted: str) -> bool:
        return 0 <= got - len(counted) / 4 < 1

    if not text.isascii():
        return ESCAPES_COUNTED if is_quarter_of(escaped) else HANGUL_UNDERCOUNTED if is_quarter_of(text) else WRONG_ESTIMATE
    if len(text) != len(str(messages)) and is_quarter_of(str(messages)):
        return STR_NOT_JSON
    return NOT_ROUNDED_UP if len(text) % 4 and expected - 1 <= got < expected else WRONG_ESTIMATE


@check(ko="한글이든 영어든 대화의 크기를 어림합니다.", en="It sizes up a history, in Korean or English.")
def estimate(estimate_tokens, cases=ESTIMATES):
    for messages, expected in cases:
        Trial(estimate_tokens=estimate_tokens).expect(f"estimate_tokens({messages})", expected, partial(misestimated, messages, expected))


SLICE_MISCOUNTED = Mistake(
    "slice_miscounted",
    ko=("슬라이스가 시작하는 곳이 다릅니다.", "맨 끝이 -1입니다. 그 줄까지 리스트에 든 것을 적어 놓고 끝에서부터 여섯 개를 세어 보세요."),
    en=("The slice starts somewhere else.", "The last item is -1. Write out the list as it is on that line, and count six from the end."),
)
ASIDE_FORGOTTEN = Mistake(
    "aside_forgotten",
    ko=("끼어든 메시지를 세지 않았습니다.", "리스트가 하나 길어지면 마지막 여섯 개도 한 칸 움직입니다."),
    en=("You left out the message that was added.", "When the list grows by one, its last six move along by one too."),
)
MINUS_ZERO = Mistake(
    "minus_zero",
    ko=("`-0`은 `0`입니다. 끝이 아니라 맨 앞을 가리킵니다.", "`messages[-0:]`은 전부이고 `messages[1:-0]`은 빈 리스트입니다. 위치를 길이에서 빼서 구하면 0에서도 맞습니다."),
    en=("`-0` is `0`: it points at the start, not the end.", "So `messages[-0:]` is everything, and `messages[1:-0]` is nothing. A position worked out from the length is right for 0 too."),
)
ZERO_MISCOUNTED = Mistake(
    "zero_miscounted",
    ko=("그 슬라이스의 길이가 아닙니다.", "`-keep`을 먼저 계산해 보세요. 그 줄에서 리스트에는 몇 개가 들어 있나요?"),
    en=("That is not the length of that slice.", "Work out `-keep` first. How many items does the list hold on that line?"),
)


@check(ko="슬라이스가 어디를 자르는지 맞혔습니다.", en="You saw where each slice cuts.")
def the_slice(guesses):
    turns = ["goal", "call 1", "result 1", "call 2", "result 2", "call 3", "result 3"]
    longer = [*turns, "aside"]
    predict('guesses["a"]', guesses.get("a"), turns[-6:][0], SLICE_MISCOUNTED)
    predict('guesses["b"]', guesses.get("b"), longer[-6:][0], SLICE_MISCOUNTED, [(turns[-6:][0], ASIDE_FORGOTTEN)])
    predict('guesses["c"]', guesses.get("c"), len(longer[-0:]), ZERO_MISCOUNTED, [(0, MINUS_ZERO)])


ORPHANED_RESULT = Mistake(
    "orphaned_result",
    ko=("남긴 부분이 짝 잃은 결과로 시작합니다.", "그 결과의 호출은 잘려 나갔고, API는 이런 요청을 400으로 거절합니다. 결과가 담기지 않은 메시지가 나올 때까지 자르는 곳을 앞으로 옮겨야 합니다."),
    en=("What you keep begins with an orphaned result.", "Its call was cut away, and the API refuses that with a 400. The cut must move earlier, until it reaches a message with no results."),
)
TOO_FEW_KEPT = Mistake(
    "too_few_kept",
    ko=("남겨야 하는 것보다 적게 남겼습니다.", "결과를 버리지 말고 그 호출까지 남기세요. `keep`이 길이보다 크면 시작 위치가 음수가 되는 것도 조심하세요."),
    en=("You keep fewer messages than you must.", "Bring the call along, rather than dropping its result. And if `keep` is more than the length, beware of a negative start."),
)
TOO_MANY_KEPT = Mistake(
    "too_many_kept",
    ko=("필요한 것보다 많이 남겼습니다.", "피해야 하는 것은 `tool_result` 블록이 든 메시지뿐입니다. 호출이나 일반 메시지로 시작하는 것은 괜찮습니다."),
    en=("You keep more messages than you need to.", "Only a message with a `tool_result` block must not come first. A call, or ordinary text, may."),
)
NOT_A_TAIL = Mistake(
    "not_a_tail",
    ko=("대화 기록의 끝부분이 아닙니다.", "한 위치부터 끝까지의 메시지를, 고치거나 더하지 말고 리스트로 반환하세요."),
    en=("That is not a tail of the history.", "Return a list of the messages from one position to the end, with none edited or added."),
)
TEXT_READ_AS_BLOCKS = Mistake(
    "text_read_as_blocks",
    ko=("문자열인 `content`를 블록의 리스트처럼 읽습니다.", "문자열을 반복하면 글자가 하나씩 나옵니다. 리스트인지 먼저 확인하세요."),
    en=("A `content` that is a string is read as a list of blocks.", "Looping over a string gives you its letters. See first whether it is a list."),
)


def misread_text(error):
    try:
        # Python's wording changes between versions, so the running one supplies it.
        str.__getitem__("text", "type")
    except TypeError as model:
        indexed = str(error) == str(model)
    return TEXT_READ_AS_BLOCKS if indexed or (isinstance(error, AttributeError) and isinstance(error.obj, str) and error.name == "get") else None


JOB = "user call result call result call result"
# The history, keep, and the length of the right tail.
TAILS = [
    (JOB, 2, 2),
    (JOB, 3, 4),
    (JOB + " user", 6, 7),
    (JOB + " assistant user", 1, 1),
    (JOB, 0, 0),
    (JOB, 9, 7),
    ("user call result", 1, 2),
    ("user call+call result result assistant", 2, 4),
    ("user call user+result+user", 1, 2),
    ("user assistant user+ assistant+", 2, 2),
    ("", 2, 0),
    (JOB, 7, 7),
    (JOB, 8, 7),
    ("user call+call+call result result result", 1, 4),
    ("user thinking+call result+user", 1, 2),
    ("user call image+result", 1, 2),
    ("call+call result result", 1, 3),
    ("user assistant image assistant", 2, 2),
    ("yes call result yes assistant yes", 1, 1),
    ("user assistant + user", 2, 2),
]


@check(ko="호출과 결과를 떼어 놓지 않고 최근 메시지를 남깁니다.", en="It keeps the recent messages, and never parts a result from its call.")
def recent(recent, cases=TAILS):
    for outline, keep, length in cases:
        trial, original = trial_on(outline, misread_text, recent=recent)
        code = f"recent(messages, {keep})"
        got, wanted = list_from(trial, code, original), original[len(original) - length :]
        if same(wanted, got):
            continue
        if not same(original[len(original) - len(got) :], got):
            mistake = NOT_A_TAIL
        elif keep == 0 and len(got) == len(original):
            mistake = MINUS_ZERO
        elif got and "result" in outline_of(got[:1]):
            mistake = ORPHANED_RESULT
        else:
            mistake = TOO_FEW_KEPT if len(got) < length else TOO_MANY_KEPT
        trial.fail(mistake, code, outline_of(wanted), outline_of(got))


GOAL_LOST = Mistake(
    "goal_lost",
    ko=("압축한 기록이 원래의 목표로 시작하지 않습니다.", "요약에는 목표가 빠질 수 있고, 그러면 모델은 무엇을 하던 중인지 모릅니다. 첫 메시지는 그대로 맨 앞에 두세요."),
    en=("The compacted history does not begin with the original goal.", "A summary may leave the goal out, and then the model no longer knows what it was doing. Keep the first message in front, as it is."),
)
WRONG_PART_SUMMARISED = Mistake(
    "wrong_part_summarised",
    ko=("요약에 넘긴 것이 목표와 최근 메시지 사이의 부분이 아닙니다.", "그 부분을 한 번만 넘기세요. 똑같은 메시지가 또 있을 수 있으니 위치로 자르고, 끝 위치는 `keep`이 아니라 `recent`가 돌려준 길이에서 구합니다."),
    en=("What you summarise is not the part between the goal and the recent messages.", "Pass that part, once. Two messages may be alike, so cut by position, and work out the end from the length that `recent` returns, not from `keep`."),
)
SUMMARY_MISPLACED = Mistake(
    "summary_misplaced",
    ko=("두 번째 메시지가 요약을 담은 user 메시지가 아닙니다.", "`summarise`가 돌려주는 것은 메시지가 아니라 문자열입니다. user 메시지에 담아서 목표 바로 뒤에 두세요."),
    en=("The second message is not a user message that holds the summary.", "`summarise` gives you text, not a message. Put it in a user message, straight after the goal."),
)
RECENT_NOT_KEPT = Mistake(
    "recent_not_kept",
    ko=("요약 뒤에 오는 것이 `recent`가 고른 메시지들이 아닙니다.", "오래된 것은 빼고, 최근 것은 그대로, 한 리스트에 나란히 놓으세요."),
    en=("What follows the summary is not what `recent` picked.", "Leave the old messages out, and put the recent ones in as they are, in the same flat list."),
)
NOTHING_OLD = Mistake(
    "nothing_old",
    ko=("요약할 것이 없는데 기록을 바꾸거나 요약을 요청합니다.", "요약도 돈이 드는 요청입니다. 목표와 최근 메시지 사이가 비었는지 먼저 보세요."),
    en=("There is nothing old, yet you alter the history or ask for a summary.", "A summary is a request, and costs money. See first whether anything lies between the goal and the recent messages."),
)
COMPACTIONS = [
    (JOB, 2, 2),
    (JOB, 3, 4),
    (JOB, 6, 6),
    ("user call result", 4, 3),
    (JOB, 0, 0),
    ("user+ assistant call result", 2, 2),
    ("user assistant yes call result yes", 1, 1),
    (JOB, 5, 6),
    (JOB, 7, 7),
    ("yes", 0, 0),
    ("yes", 1, 1),
    ("user assistant", 0, 0),
    ("yes assistant yes yes assistant", 1, 1),
    ("user thinking+call result thinking+call result", 2, 2),
]


@check(ko="목표와 요약과 최근 메시지가 남습니다.", en="The goal, a summary and the recent messages remain.")
def compact(compact, cases=COMPACTIONS, summary="A-1001: 'delivered'\n50,000원"):
    for outline, keep, length in cases:
        summarised = []

        def summarise(old, summarised=summarised):
            summarised.append(deepcopy(list(old)))
            return summary

        def scripted_recent(messages, keep, asked=keep, length=length):
            return messages[max(len(messages) - (length if keep == asked else keep), 0) :]

        trial, original = trial_on(outline, compact=compact, recent=scripted_recent, summarise=summarise)
        trial.note(f"recent는 마지막 {length}개를, summarise는 {summary!r} 반환", f"recent returns the last {length}, and summarise returns {summary!r}")
        code = f"compact(messages, {keep}, recent, summarise)"
        got, cut = list_from(trial, code, original), len(original) - length
        if cut <= 1:
            if summarised or not same(original, got):
                count = say("{}, 요약 {}번", "{}, {} summaries")
                trial.fail(NOTHING_OLD, code, count.format(outline_of(original), 0), count.format(outline_of(got), len(summarised)))
            continue
        if not same(original[:1], got[:1]):
            trial.fail(GOAL_LOST, f"{code}[:1]", str(original[:1]), str(got[:1]))
        if len(got) > 2 and "result" in outline_of(got[2:3]) and same(original[len(original) - len(got) + 2 :], got[2:]) and len(got) < len(original):
            trial.fail(ORPHANED_RESULT, f"{code}[2:]", outline_of(original[cut:]), outline_of(got[2:]))
        if not same([original[1:cut]], summarised):
            mistake = MINUS_ZERO if length == 0 and not any(summarised) else WRONG_PART_SUMMARISED
            trial.note(code, code)
            trial.fail(mistake, say("summarise가 받은 것", "summarise was given"), outline_of(original[1:cut]), ", ".join(map(outline_of, summarised)) or say("(부르지 않음)", "(never called)"))
        if outline_of(got[1:2]) != "[user]" or summary not in text_in(got[1].get("content")):
            trial.fail(SUMMARY_MISPLACED, f"{code}[1:2]", str([{"role": "user", "content": summary}]), str(got[1:2]))
        if not same(original[cut:], got[2:]):
            trial.fail(RECENT_NOT_KEPT, f"{code}[2:]", outline_of(original[cut:]), outline_of(got[2:]))


THINKING_KEPT = Mistake(
    "thinking_kept",
    ko=("앞부분이 바뀐 기록에 thinking 블록이 남아 있습니다.", "앞부분이 바뀌면 가장 최근 블록의 서명도 어긋나므로, 하나만 남아도 400입니다. 모든 메시지에서 두 종류를 모두 빼나요?"),
    en=("A thinking block remains in a history whose start has changed.", "Even the latest is tied to all before it, and one is enough for a 400. Do you drop both kinds, from every message?"),
)
EMPTY_MESSAGE_KEPT = Mistake(
    "empty_message_kept",
    ko=("블록이 하나도 없는 메시지가 남았습니다.", "thinking 블록만 든 응답도 있습니다. 거르고 나서 남은 것이 있는지 보세요."),
    en=("A message with no blocks is left.", "Some replies hold nothing but thinking. After filtering, see whether anything remains."),
)
MORE_THAN_THINKING_LOST = Mistake(
    "more_than_thinking_lost",
    ko=("thinking이 아닌 것까지 사라지거나 바뀌었습니다.", "호출, 결과, 텍스트, 역할은 순서까지 그대로여야 합니다. 블록은 위치가 아니라 `type`으로 고르세요."),
    en=("Something other than thinking was lost or altered.", "Calls, results, text and roles all stay, in order. Pick blocks by `type`, not by position."),
)
# A history, and the positions of the blocks that stay in each message. None stands for all of it.
THOUGHTS = [
    ("user thinking+call result thinking+assistant+call result", [None, [1], None, [1, 2], None]),
    ("user call result redacted+assistant user", [None, None, None, [1], None]),
    ("user thinking user", [None, [], None]),
    ("user assistant+thinking+thinking+call result redacted+thinking", [None, [0, 3], None, []]),
    ("user assistant user+", [None, None, None]),
    ("image+user thinking+assistant image", [None, [1], None]),
    ("user blank yes yes", [None, None, None, None]),
    ("redacted thinking user assistant+thinking+assistant", [[], [], None, [0, 2]]),
    ("", []),
]


@check(ko="thinking 블록만 빠지고 나머지는 그대로입니다.", en="The thinking blocks are gone, and all else is as it was.")
def thinking(without_thinking, cases=THOUGHTS):
    for outline, staying in cases:
        trial, original = trial_on(outline, misread_text, without_thinking=without_thinking)
        code = "without_thinking(messages)"
        got = list_from(trial, code, original)
        wanted = [
            message if places is None else {**message, "content": [message["content"][place] for place in places]}
            for message, places in zip(original, staying, strict=True)
            if places != []
        ]
        if not same(wanted, got):
            shown = outline_of(got)
            mistake = THINKING_KEPT if re.search("thinking|redacted", shown) else EMPTY_MESSAGE_KEPT if "[]" in shown[1:-1] and len(got) > len(wanted) else MORE_THAN_THINKING_LOST
            trial.fail(mistake, code, *((outline_of(wanted), shown) if shown != outline_of(wanted) else (str(wanted), str(got))))
