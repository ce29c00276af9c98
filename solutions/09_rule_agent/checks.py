"""Checks for lesson 09."""

import re
from collections.abc import Callable, Sequence

from story import draw_loop, fee_questions, sum_question, suspicious_history  # noqa: F401

from agentlib import say
from agentlib.checking import Mistake, Trial, check, judge, same

BAD_START = Mistake(
    "bad_start",
    ko=("새 에이전트가 스텝 0과 빈 기록으로 시작하지 않습니다.", "초기화 메서드에서 `steps`와 `history`를 `self`에 저장하나요?"),
    en=("A new agent does not start with no steps and an empty history.", "Does the initialiser store both `steps` and `history` on `self`?"),
)
HISTORY_SHARED = Mistake(
    "history_shared",
    ko=("두 에이전트가 대화 기록을 함께 씁니다.", "레슨 03에서 본 버그입니다. 리스트는 어디서 만들어야 했나요?"),
    en=("Two agents share one history.", "This is the leak from lesson 03. Where should the list be made?"),
)
WRONG_TEXT = Mistake(
    "wrong_text",
    ko=("`run_tool`이 도구가 낸 값의 `str`을 반환하지 않습니다.", "0이나 `None`도 그대로 문자열로 바꿉니다. 도구 이름과 화살표는 기록에만 붙입니다."),
    en=("`run_tool` does not return `str` of the tool's value.", "Even 0 and `None` just become text. The tool's name and the arrow go only in the history."),
)
STARS_FORGOTTEN = Mistake(
    "stars_forgotten",
    ko=("인자가 이름에 맞게 도구에 전달되지 않았습니다.", "딕셔너리를 키워드 인자로 풀려면 `args` 앞에 무엇을 붙였나요?"),
    en=("The arguments did not reach the tool by name.", "What went in front of `args` to unpack it into keyword arguments?"),
)
TOOL_NOT_RUN = Mistake(
    "tool_not_run",
    ko=("에이전트가 가진 도구인데 실행되지 않았습니다.", "도구는 위 셀의 `TOOLS`가 아니라 `self.tools`에서 찾고, `args`를 풀어서 호출합니다. 그 앞의 가드도 조건이 맞는지 보세요."),
    en=("A tool that the agent has was not run.", "Look it up in `self.tools`, not in `TOOLS` above, and call it with `args` unpacked. Check the conditions of the guards before it, too."),
)
FAILED_AS_UNKNOWN = Mistake(
    "failed_as_unknown",
    ko=("실행하다 실패한 도구를 없는 도구라고 합니다.", "`KeyError`는 도구 안에서도 날 수 있습니다. 도구가 있는지는 호출하기 전에 `in`으로 확인하세요."),
    en=("A tool that ran and failed is reported as unknown.", "A `KeyError` can come from inside a tool too. Ask with `in` whether the tool exists, before you call it."),
)
NOT_CALLED_ONCE = Mistake(
    "not_called_once",
    ko=("도구가 정확히 한 번 실행되지 않았습니다.", "`args`를 풀어 한 번 호출해 결과를 변수에 담고, 기록할 때도 반환할 때도 그 변수를 쓰세요."),
    en=("The tool did not run exactly once.", "Call it once with `args` unpacked, keep the text in a variable, and use that both to record and to return."),
)
WRONG_FAILURE_TEXT = Mistake(
    "wrong_failure_text",
    ko=("실패를 알리는 문자열이 표와 다릅니다.", "없는 도구의 이름에는 따옴표가 붙습니다. 예외는 클래스의 `__name__`과 메시지를 차례로 씁니다."),
    en=("A failure is not worded as in the table.", "An unknown tool's name goes in quotes. For an exception, give its class's `__name__` and then its message."),
)
ERROR_ESCAPED = Mistake(
    "error_escaped",
    ko=("예외가 `run_tool` 밖으로 빠져나왔습니다.", "없는 도구는 가드로, 도구가 내는 모든 `Exception`은 `try`로 막고 문자열을 반환하세요."),
    en=("An exception escaped from `run_tool`.", "Guard against an unknown tool, catch every `Exception` from a tool, and return text for both."),
)
FAILURE_IS_FREE = Mistake(
    "failure_is_free",
    ko=("실패한 시도에 스텝이 들지 않습니다.", "그러면 실패는 끝없이 되풀이될 수 있습니다. 세기 전에 `return`하는 갈래가 있나요?"),
    en=("A failed attempt costs no step.", "Then it could be repeated for ever. Does a branch return before the counting?"),
)
NOT_ITS_TOOL = Mistake(
    "not_its_tool",
    ko=("이 에이전트에게 없는 이름인데 없는 도구라고 하지 않습니다.", "이 에이전트가 받은 `tools`에서만, 이름을 고치지 말고 그대로 찾으세요. `tools`는 비어 있을 수도 있습니다."),
    en=("A name that this agent lacks is not reported as unknown.", "Look only in the `tools` that this agent was given, which may be empty, and take the name exactly as it is."),
)
WRONG_COUNT = Mistake(
    "wrong_count",
    ko=("`steps`가 시도한 횟수와 다릅니다.", "시도할 때마다 `self.steps`가 정확히 하나씩 늘어야 합니다."),
    en=("`steps` is not the number of attempts.", "Each attempt must add exactly one to `self.steps`."),
)
WRONG_RECORD = Mistake(
    "wrong_record",
    ko=("대화 기록에 남은 메시지가 다릅니다.", '실패를 포함해 시도마다 하나씩, 역할은 "tool", 내용은 도구 이름과 ` -> `와 반환한 문자열입니다.'),
    en=("The history does not hold the right messages.", 'One for each attempt, failures too: the role is "tool", and the content is the tool\'s name, ` -> ` and the text returned.'),
)


@check(ko="성공하든 실패하든 스텝을 하나 쓰고, 기록을 남기고, 문자열을 반환합니다.", en="Success or failure, each attempt returns text, costs a step and is recorded.")
def budgeted_agent(Agent, values=(42, " hi\n", 0, None, "", False, ["a"], ["a"], "tool failed: no"), unknown="fax", errors=None):
    errors = errors or [ValueError("too late"), KeyError("order"), RuntimeError("down\nagain"), TypeError("no size"), TimeoutError()]
    calls, history = [], []

    def echo(value, note=""):
        calls.append(value)
        return value

    def fail(error):
        calls.append(error)
        raise error

    def crashed(error):
        if isinstance(error, AttributeError) and error.name in ("steps", "history"):
            return BAD_START
        escaped = any(error is own for own in errors) or isinstance(error, KeyError) or "'value'" in str(error)
        return ERROR_ESCAPED if escaped else None

    def attempt(name, args, text, wrong_text, wrong_count):
        calls.clear()
        trial.expect(f"agent.run_tool({name!r}, {args})", text, wrong_text, remember=True)
        if name != unknown and len(calls) != 1:
            trial.fail(NOT_CALLED_ONCE, say("실행 횟수", "times run"), "1", str(len(calls)))
        history.append({"role": "tool", "content": f"{name} -> {text}"})
        trial.expect("agent.steps", len(history), lambda got: wrong_count if got == len(history) - 1 else WRONG_COUNT)
        trial.expect("agent.history", history, WRONG_RECORD)

    tools = {"echo": echo, "fail": fail, "clock": lambda: echo("09:00")}
    trial = Trial(crashed, Agent=Agent, tools=tools, errors=errors)
    trial.note("echo(value, note)는 value를 반환하고, fail(error)는 error를 내고, clock()은 '09:00'을 반환합니다", "echo(value, note) returns value, fail(error) raises error, and clock() returns '09:00'")
    trial.run('agent, other = Agent("a", tools, max_steps=30), Agent("b", {})')
    if trial.value("isinstance(agent.history, list) and agent.history is other.history"):
        trial.expect("agent.history is other.history", False, HISTORY_SHARED)
    trial.expect("[agent.steps, agent.history]", [0, []], BAD_START)
    for value in values:

        def why(got, value=value):
            if got is None and value is not None:
                return None
            if not calls:
                return TOOL_NOT_RUN
            return WRONG_TEXT if same(value, calls[0]) else STARS_FORGOTTEN

        attempt("echo", repr({"note": "x", "value": value}), str(value), why, WRONG_COUNT)
    attempt("clock", "{}", "09:00", lambda got: None if got is None else WRONG_TEXT if calls else TOOL_NOT_RUN, WRONG_COUNT)
    attempt(unknown, "{}", f"unknown tool '{unknown}'", WRONG_FAILURE_TEXT, FAILURE_IS_FREE)
    trial.note(f"errors = {errors!r}", f"errors = {errors!r}")

    def why_failure(got: object) -> Mistake | None:
        if got is None:
            return None
        return FAILED_AS_UNKNOWN if calls and same("unknown tool 'fail'", got) else WRONG_FAILURE_TEXT

    for place, error in enumerate(errors):
        attempt("fail", f"{{'error': errors[{place}]}}", f"tool failed: {type(error).__name__}: {error}", why_failure, FAILURE_IS_FREE)
    trial.expect("agent.run_tool('echo', {}).startswith('tool failed: TypeError: ')", True, WRONG_FAILURE_TEXT)
    trial.expect("[other.steps, other.history]", [0, []], HISTORY_SHARED)
    for name in ("echo", "calculate"):
        trial.expect(f"other.run_tool({name!r}, {{}})", f"unknown tool '{name}'", NOT_ITS_TOOL)
    for name in ("Clock", "clock ", ""):
        trial.expect(f"agent.run_tool({name!r}, {{}})", f"unknown tool '{name}'", NOT_ITS_TOOL)


LIMIT_OFF = Mistake(
    "limit_off",
    ko=("`can_continue()`가 남은 스텝과 맞지 않습니다.", "정확히 `max_steps`번(기본값은 5, 0일 수도 있습니다) 시도할 수 있어야 합니다. 비교한 결과를 반환하나요?"),
    en=("`can_continue()` does not agree with the steps left.", "Exactly `max_steps` attempts are allowed: 5 by default, and it may be 0. Do you return the comparison?"),
)
LIMIT_IGNORED = Mistake(
    "limit_ignored",
    ko=("예산을 다 썼는데 `run_tool`이 표에 적힌 대로 거절하지 않습니다.", "예산 가드가 맨 앞에 있나요? 괄호 없는 메서드 이름은 언제나 참 같은 값입니다."),
    en=("With the budget spent, `run_tool` does not refuse as the table says.", "Is the budget guard first? A method's name without brackets is always truthy."),
)
REFUSAL_CHANGES_STATE = Mistake(
    "refusal_changes_state",
    ko=("예산이 없어 거절하면서도 무언가를 실행하거나 바꿉니다.", "그 가드는 실행하고 세고 기록하는 모든 줄보다 먼저 `return`해야 합니다."),
    en=("A call refused for lack of budget still runs or changes something.", "That guard must return before any line that runs, counts or records."),
)
RESET_INCOMPLETE = Mistake(
    "reset_incomplete",
    ko=("`reset()`을 해도 에이전트가 처음 상태로 돌아가지 않습니다.", "`self`의 스텝과 기록은 둘 다 되돌리고, 도구와 한도는 그대로 두세요."),
    en=("After `reset()` the agent is not as good as new.", "Put back both the steps and the history on `self`, and leave the tools and the limit alone."),
)


@check(ko="예산만큼만 실행하고, `reset()`하면 다시 시작합니다.", en="It runs only as far as its budget, and `reset()` starts it afresh.")
def agent_budget(Agent, limits=(2, None, 0, 1, 6)):
    for limit in limits:
        steps = 5 if limit is None else limit
        trial = Trial(Agent=Agent)
        trial.run("calls = []\ntools = {'tick': lambda: calls.append('tick')}")
        trial.run('agent = Agent("a", tools)' if limit is None else f'agent = Agent("a", tools, {limit})')
        for rounds, mistake in enumerate((LIMIT_OFF, RESET_INCOMPLETE), 1):
            for _ in range(steps):
                trial.expect("bool(agent.can_continue())", True, mistake)
                trial.run("agent.run_tool('tick', {})")
            trial.expect("bool(agent.can_continue())", False, mistake)
            trial.expect("len(calls)", rounds * steps, NOT_CALLED_ONCE if rounds == 1 else mistake)
            state = "[agent.steps, len(agent.history), len(calls)]"
            before = trial.value(state)
            for name in ("tick", "fax"):
                trial.expect(f"agent.run_tool({name!r}, {{}})", "step limit reached", LIMIT_IGNORED, remember=True)
                trial.expect(state, before, REFUSAL_CHANGES_STATE)
            trial.run("agent.reset()")
            trial.expect("[agent.steps, agent.history]", [0, []], RESET_INCOMPLETE)


COUNTED_FROM_ZERO = Mistake(
    "counted_from_zero",
    ko=("번호가 0부터 시작합니다.", "`enumerate`의 둘째 인자가 첫 번호입니다."),
    en=("The numbers start at 0.", "The second argument of `enumerate` is the number to start from."),
)
NOT_INDENTED = Mistake(
    "not_indented",
    ko=("이어지는 줄의 들여쓰기가 다릅니다.", "내용 안의 줄바꿈마다 공백 네 칸이 따라와야 합니다. `replace`는 새 문자열을 반환합니다."),
    en=("The later lines of a message are not indented as asked.", "Four spaces follow each line break in the content. Remember that `replace` returns a new string."),
)
TRAILING_BREAK = Mistake(
    "trailing_break",
    ko=("맨 끝에 줄바꿈이 하나 더 있습니다.", "줄바꿈은 메시지 뒤가 아니라 메시지 사이에 들어갑니다."),
    en=("There is an extra line break at the end.", "Line breaks go between messages, not after each one."),
)
WRONG_LAYOUT = Mistake(
    "wrong_layout",
    ko=("대화록의 모양이 다릅니다.", "모든 메시지를 담은 문자열 하나여야 합니다. 번호, 점, 콜론, 공백을 예와 비교하고, 내용은 다듬지 마세요."),
    en=("The transcript is not laid out as asked.", "It is one string with every message in it. Compare numbers, dots, colons and spaces with the example, and do not trim the content."),
)
HISTORY_CHANGED = Mistake(
    "history_changed",
    ko=("대화록을 만들면서 대화 기록을 바꿨습니다.", "들여 쓴 내용은 메시지에 도로 넣지 말고 따로 변수에 담으세요."),
    en=("Making the transcript changed the history.", "Keep the indented content in a variable, and do not put it back in the message."),
)


# Each message's role and content, and the lines of their transcript.
TRANSCRIPTS = (
    ([("user", "hi"), ("tool", "one\ntwo\nthree")], ["1. user: hi", "2. tool: one", "    two", "    three"]),
    ([], []),
    ([("user", " Hi "), ("user", " Hi "), ("assistant", "")], ["1. user:  Hi ", "2. user:  Hi ", "3. assistant: "]),
    ([("tool", "one\n\ntwo\n")], ["1. tool: one", "    ", "    two", "    "]),
    ([("user", "\n  a\r\nb\rc\t{d} ")], ["1. user: ", "      a\r", "    b\rc\t{d} "]),
    ([("user", ""), ("system", "ok")] * 5, [f"{number}. {'user: ' if number % 2 else 'system: ok'}" for number in range(1, 11)]),
)


@check(ko="메시지가 어디서 시작하는지 한눈에 보입니다.", en="It is plain to see where each message begins.")
def transcript(transcript, turns=None, lines=None):
    for example in TRANSCRIPTS if turns is None else [(turns, lines)]:
        try_transcript(transcript, *example)


def try_transcript(transcript: Callable[..., object], turns: Sequence[tuple[str, str]], lines: Sequence[str]) -> None:
    history = [{"role": role, "content": content} for role, content in turns]
    expected = "\n".join(lines)

    def why(got):
        if not isinstance(got, str):
            return None if got is None else WRONG_LAYOUT
        if got.startswith("0."):
            return COUNTED_FROM_ZERO
        if got == expected + "\n":
            return TRAILING_BREAK
        unindented = [[line.lstrip() for line in text.split("\n")] for text in (got, expected)]
        return NOT_INDENTED if unindented[0] == unindented[1] else WRONG_LAYOUT

    trial = Trial(transcript=transcript)
    trial.run(f"history = {history!r}")
    trial.expect("transcript(history)", expected, why, remember=True)
    trial.expect("history", history, HISTORY_CHANGED)


NONE_NOT_HANDLED = Mistake(
    "none_not_handled",
    ko=("찾은 것이 없는데 값을 꺼내려 합니다.", "맞는 곳이 없으면 `re.search`는 `None`을 반환합니다. 쓰기 전에 확인하세요."),
    en=("You reach for the text that was found when nothing was.", "`re.search` returns `None` when nothing fits. Test for that first."),
)
GUESSED = Mistake(
    "guessed",
    ko=("꺼낼 인자가 없는데 `None`을 반환하지 않습니다.", "표에 없는 도구이거나 모양에 꼭 맞는 번호나 식이 없으면, 딕셔너리가 아니라 `None`을 반환합니다. `{}`도 안 됩니다."),
    en=("There are no arguments to find, but the result is not `None`.", "For a tool that is not in the table, or when nothing has just the right shape, return `None`: no dict, not even `{}`."),
)
ORDER_MISSED = Mistake(
    "order_missed",
    ko=("메시지에 있는 주문 번호를 찾지 못했습니다.", "패턴을 문제에 적힌 주문 번호의 모양과 비교하세요. 번호는 문장 어디에나 있을 수 있고, 다른 글자가 붙어 있어도 됩니다."),
    en=("An order number in the message was not found.", "Compare your pattern with the task's shape for an order number. One can be anywhere in the text, and other characters may touch it."),
)
NOTHING_EXTRACTED = Mistake(
    "nothing_extracted",
    ko=("꺼낼 인자가 있는데 `None`을 반환합니다.", "이 도구를 맡은 갈래가 메시지 전체를 살펴보고, 딕셔너리를 `return`하나요?"),
    en=("There is an argument to find, but the result is `None`.", "Does the branch for this tool look at the whole message, and `return` its dict?"),
)
LOWER_CASE_MISSED = Mistake(
    "lower_case_missed",
    ko=("소문자로 쓴 주문 번호를 찾지 못했습니다.", "같은 메시지를 대문자로 주면 찾아냅니다. 패턴은 대소문자를 구별합니다."),
    en=("An order number in lower case was not found.", "Given the same message in upper case, your function finds it. A pattern tells the two cases apart."),
)
NOT_THE_FIRST = Mistake(
    "not_the_first",
    ko=("처음 나오는 주문 번호가 아니라 그 뒤의 번호를 꺼냈습니다.", "번호가 여럿이면 메시지에서 가장 앞에 있는 것을 씁니다."),
    en=("That is a later order number, not the first.", "When there are several, take the one that comes first in the message."),
)
NOT_UPPER_CASE = Mistake(
    "not_upper_case",
    ko=("주문 번호는 찾았지만 대문자로 바꾸지 않았습니다.", "`upper()`는 새 문자열을 반환합니다. 그 값을 딕셔너리에 넣었나요?"),
    en=("The order number was found, but not put in upper case.", "`upper()` returns a new string. Is that the one that goes in your dict?"),
)
COMMAS_KEPT = Mistake(
    "commas_kept",
    ko=("식에 쉼표가 남아 있습니다.", "계산기는 쉼표를 천 단위 구분으로 읽지 않습니다."),
    en=("The expression still has its commas.", "A calculator does not read a comma as marking thousands."),
)
WRONG_KEY = Mistake(
    "wrong_key",
    ko=("표에 나온 키 하나를 가진 딕셔너리가 아닙니다.", "이 딕셔너리는 `**`로 풀리므로, 키가 도구의 매개변수 이름과 같아야 합니다."),
    en=("That is not a dict with the one key from the table.", "It will be unpacked with `**`, so its key must be the name of the tool's parameter."),
)
WRONG_ARGUMENT = Mistake(
    "wrong_argument",
    ko=("인자의 값이 다릅니다.", "값은 문자열입니다. 메시지의 어느 부분을 꺼내고 어떻게 다듬는지, 표에서 이 도구의 줄과 비교하세요."),
    en=("The argument's value is not right.", "It is a string. Compare the part that you take, and how you tidy it, with this tool's row of the table."),
)

# A tool, a message and its arguments. A list holds several results that the task allows.
EXTRACTIONS = (
    ("search_docs", " Refund fee ", {"query": "Refund fee"}),
    ("search_docs", "\tA-1001, 3,000 + 1?\n", {"query": "A-1001, 3,000 + 1?"}),
    ("search_docs", "", {"query": ""}),
    ("get_order", "Where is A-1003?", {"order_id": "A-1003"}),
    ("get_order", "Where is my order?", None),
    ("get_order", "A-1002, not A-1001", {"order_id": "A-1002"}),
    ("get_order", "Where is a-1002?", {"order_id": "A-1002"}),
    ("get_order", "a-1002, not A-1001", {"order_id": "A-1002"}),
    ("get_order", "주문A-1001을", {"order_id": "A-1001"}),
    ("get_order", "B-1001, A1001 or A-100?", None),
    ("get_order", "A-10, I mean A-1004", {"order_id": "A-1004"}),
    ("get_order", "Where is A-10012?", [None, {"order_id": "A-1001"}]),
    ("calculate", "What is 50,000 * 0.1?", {"expression": "50000 * 0.1"}),
    ("calculate", "2 mugs: 1,009,000+9,000, or 1+1?", {"expression": "1009000+9000"}),
    ("calculate", "Just 50,000", None),
    ("fax", "A-1001 6*7", None),
    ("search_docs", "Fee  on\nreturns?", {"query": "Fee  on\nreturns?"}),
    ("search_docs", " \n", {"query": ""}),
    ("get_order", "", None),
    ("get_order", "orderA-0042please", {"order_id": "A-0042"}),
    ("get_order", "A-1003 or a-1001?", {"order_id": "A-1003"}),
    ("get_order", "A-10012, sorry, A-1005", [{"order_id": "A-1005"}, {"order_id": "A-1001"}]),
    ("get_order", "A- 1001, A-1,001 or A-ABCD?", None),
    ("calculate", "", None),
    ("calculate", "Is it 9 - 1,000 / 2.5 * 4, then?", {"expression": "9 - 1000 / 2.5 * 4"}),
    ("calculate", "(2 + 3) * 4", {"expression": "2 + 3"}),
    ("calculate", "Not 1 +, 2 but 3*4", {"expression": "3*4"}),
    ("calculate", "1+1 or 20 * 30 * 40?", {"expression": "1+1"}),
    ("finish", "done", None),
    ("search", "fee", None),
    (None, "A-1001", None),
)


def why_args_differ(trial: Trial, tool: str, message: str, expected: dict[str, str] | None) -> Callable[[object], Mistake | None]:
    def why(got: object) -> Mistake | None:
        if expected is None:
            return GUESSED
        if got is None and tool == "get_order":
            return LOWER_CASE_MISSED if same(expected, trial.value(f"extract({tool!r}, {message.upper()!r})")) else ORDER_MISSED
        if got is None:
            return NOTHING_EXTRACTED
        if not isinstance(got, dict) or list(got) != list(expected):
            return WRONG_KEY
        [value], [wanted] = got.values(), expected.values()
        if not isinstance(value, str):
            return WRONG_ARGUMENT
        if tool == "get_order" and value.upper() == wanted:
            return NOT_UPPER_CASE
        if tool == "get_order" and re.fullmatch(r"[Aa]-[0-9]+", value) and len(value) == len(wanted) and value.upper() in message.upper():
            return NOT_THE_FIRST
        return COMMAS_KEPT if tool == "calculate" and value.replace(",", "") == wanted else WRONG_ARGUMENT

    return why


@check(ko="있는 인자는 꺼내고, 없는 인자는 지어내지 않습니다.", en="It finds the arguments that are there, and invents none.")
def extract(extract, cases=EXTRACTIONS):
    trial = Trial(lambda error: NONE_NOT_HANDLED if "NoneType" in str(error) else None, extract=extract)
    for tool, message, expected in cases:
        code = f"extract({tool!r}, {message!r})"
        first, *others = expected if isinstance(expected, list) else [expected]
        if not any(same(other, trial.value(code)) for other in others):
            trial.expect(code, first, why_args_differ(trial, tool, message, first))


STOPPED_EARLY = Mistake(
    "stopped_early",
    ko=("처리할 메시지가 남았는데 루프가 끝났습니다.", "메시지 하나만 건너뛰는 것은 `break`도 `return`도 아닙니다. 마지막 `return`의 들여쓰기도 보세요."),
    en=("The loop ended with messages still to deal with.", "To skip one message you want neither `break` nor `return`. Check the indentation of the last `return` too."),
)
BUDGET_BEFORE_GOODBYE = Mistake(
    "budget_before_goodbye",
    ko=("스텝이 더 필요하지 않은데 예산이 떨어졌다고 합니다.", "마지막 스텝을 쓴 것은 실패가 아닙니다. 예산은 도구가 필요한 메시지가 왔을 때만 확인하세요."),
    en=("It reports running out of steps when no more were needed.", "Using the last step is no failure. Test the budget only when a message needs a tool."),
)
CUT_OFF_UNREPORTED = Mistake(
    "cut_off_unreported",
    ko=("예산이 떨어져 끊긴 상담을 그렇다고 알리지 않습니다.", "인자를 꺼내기 전에 `can_continue()`를 괄호까지 붙여 호출하고, 거짓이면 그 사유를 반환하세요."),
    en=("A chat that was cut off by the budget is not reported as such.", "Before extracting, call `can_continue()`, brackets and all, and return that reason if it is false."),
)
EMPTY_ARGS_SKIPPED = Mistake(
    "empty_args_skipped",
    ko=("인자가 필요 없는 도구에도 되묻습니다.", "`{}`와 `None`은 둘 다 거짓 같은 값이지만 뜻이 다릅니다."),
    en=("It asks for details when the tool needs none.", "`{}` and `None` are both falsy, but they mean different things."),
)
WRONG_REASON = Mistake(
    "wrong_reason",
    ko=("멈춘 까닭을 알리는 문자열이 다릅니다.", "세 가지 사유를 반환하는 조건과 철자를 그림과 비교해 보세요."),
    en=("The reason for stopping is not right.", "Compare the three endings, their conditions and their spelling with the diagram."),
)
LOOP_HISTORY_WRONG = Mistake(
    "loop_history_wrong",
    ko=("루프가 남긴 대화 기록이 다릅니다.", "읽은 메시지는 빈 것과 작별 인사까지 가장 먼저 그대로 기록합니다. 그 뒤에 도구 결과나 되묻는 말이 오고, 이전 기록은 남아 있어야 합니다."),
    en=("The history that the loop leaves is not right.", "Each message read is recorded first, as it is, even an empty one or a goodbye. A result or a request for details follows, and older history stays."),
)
RECORDED_TWICE = Mistake(
    "recorded_twice",
    ko=("도구 메시지가 너무 많이 기록됩니다.", "`run_tool`이 이미 결과를 기록합니다. 루프는 인자가 있을 때 그것을 한 번 호출하기만 하면 됩니다."),
    en=("Too many tool messages are recorded.", "`run_tool` records the result already. The loop only has to call it once, when there are arguments."),
)
COUNTED_TWICE = Mistake(
    "counted_twice",
    ko=("루프가 스텝을 따로 바꿉니다.", "스텝은 `run_tool`이 셉니다. 루프는 `steps`를 건드리지 않습니다."),
    en=("The loop changes the steps itself.", "`run_tool` does the counting. The loop leaves `steps` alone."),
)
MESSAGES_CHANGED = Mistake(
    "messages_changed",
    ko=("넘겨받은 `messages`가 바뀌었습니다.", "리스트에서 꺼내지 말고 `for`로 읽기만 하세요."),
    en=("The `messages` that came in were changed.", "Read them with `for`, and take nothing out of the list."),
)


class StandIn:
    """Has an agent's attributes, but no tools: it only notes what it was asked to run."""

    def __init__(self, steps_left):
        self.history = [{"role": "assistant", "content": "hello"}]
        self.steps, self.max_steps, self.runs = 1, 1 + steps_left, 0

    def can_continue(self):
        return self.max_steps > self.steps

    def run_tool(self, name, args):
        self.steps += 1
        self.runs += 1
        self.history.append({"role": "tool", "content": f"{name} -> {args}"})
        return str(args)


# Steps left, turns, and the reason for stopping. A turn is a message and its tool, and then
# either "unread" or the arguments and the role that answers (None if nobody does).
CHATS = (
    (5, [("6*7", "calculate", {"expression": "6*7"}, "tool")], "waiting"),
    (5, [("", None), ("my order?", "get_order", None, "assistant"), ("time?", "clock", {}, "tool")], "waiting"),
    (5, [("bye", "finish"), ("time?", "clock", "unread")], "finished"),
    (1, [("time?", "clock", {}, "tool"), ("bye", "finish")], "finished"),
    (1, [("time?", "clock", {}, "tool"), ("again?", "clock", {}, None), ("bye", "finish", "unread")], "out of steps"),
    (5, [], "waiting"),
    (0, [(" ", None), ("my order?", "get_order", None, None)], "out of steps"),
    (2, [(" Time? ", "clock", {}, "tool"), (" Time? ", "clock", {}, "tool"), ("", None)], "waiting"),
    (0, [("bye", "finish")], "finished"),
    (0, [("", None)], "waiting"),
    (1, [("which?", "get_order", None, "assistant"), ("which?", "get_order", None, "assistant"), ("done", "search_docs", {"query": ""}, "tool")], "waiting"),
    (7, [(f"{number}+1", "calculate", {"expression": f"{number}+1"}, "tool") for number in range(7)], "waiting"),
)


def expected_history(turns):
    for message, tool, *rest in turns:
        if rest != ["unread"]:
            yield {"role": "user", "content": message}
        match rest:
            case [args, "tool"]:
                yield {"role": "tool", "content": f"{tool} -> {args}"}
            case [_, "assistant"]:
                yield {"role": "assistant", "content": "need details"}


def try_chat(serve, steps_left, turns, reason):
    agent = StandIn(steps_left)
    history = [*agent.history, *expected_history(turns)]
    messages = [turn[0] for turn in turns]
    tools = {turn[0]: turn[1] for turn in turns}
    arguments = {turn[:2]: turn[2] for turn in turns if len(turn) == 4}

    def count(role, among):
        return sum(message.get("role") == role for message in among)

    def why_reason(got):
        if agent.steps != 1 + agent.runs:
            return COUNTED_TWICE
        if got == "out of steps":
            return WRONG_REASON if agent.can_continue() else BUDGET_BEFORE_GOODBYE
        if got is None:
            return None
        if reason == "out of steps" and got in ("finished", "waiting"):
            return CUT_OFF_UNREPORTED
        return STOPPED_EARLY if 0 < count("user", agent.history) < count("user", history) else WRONG_REASON

    def why_history(got):
        if 0 < count("user", got) < count("user", history) and got == history[: len(got)]:
            return STOPPED_EARLY
        if count("tool", got) > count("tool", history):
            return RECORDED_TWICE
        asked_instead = count("assistant", got) > count("assistant", history) and count("tool", got) < count("tool", history)
        return EMPTY_ARGS_SKIPPED if asked_instead and {} in arguments.values() else LOOP_HISTORY_WRONG

    trial = Trial(
        serve=serve,
        agent=agent,
        route=lambda message: {"tool": tools.get(message), "why": "stand-in"},
        extract=lambda tool, message: arguments.get((message, tool)),
    )
    trial.note(f"agent는 이미 인사를 했습니다. 남은 스텝: {steps_left}", f"agent has already said hello. Steps left: {steps_left}")
    for message, tool in tools.items():
        gives = f"{message!r}: route → {tool!r}" + (f", extract → {arguments[message, tool]!r}" if (message, tool) in arguments else "")
        trial.note(gives, gives)
    trial.run(f"messages = {messages!r}")
    trial.expect("serve(agent, messages, route, extract)", reason, why_reason, remember=True)
    trial.expect("messages", messages, MESSAGES_CHANGED)
    trial.expect("agent.history", history, why_history)
    trial.expect("agent.steps", 1 + count("tool", history), COUNTED_TWICE)


@check(ko="루프가 메시지를 차례로 처리하고, 멈춘 까닭을 알려 줍니다.", en="The loop takes each message in turn, and says why it stopped.")
def serve(serve, chats=CHATS):
    for chat in chats:
        try_chat(serve, *chat)


BRACKETS_NOT_ROUTER = Mistake(
    "brackets_not_router",
    ko=("`brackets`에는 계산기가 맞는 도구이고, 라우터도 그것을 고릅니다.", "계산기가 실제로 받는 식은 무엇인가요?"),
    en=("For `brackets` the calculator is the right tool, and the router chooses it.", "What expression does the calculator actually get?"),
)
BRACKETS_NOT_LOOP = Mistake(
    "brackets_not_loop",
    ko=("`brackets`는 계산기 한 번이면 충분합니다.", "계산기는 괄호를 압니다. 식이 온전히 계산기까지 가나요?"),
    en=("One use of the calculator is enough for `brackets`.", "The calculator understands brackets. Does the whole expression reach it?"),
)
APPROVAL_NOT_ROUTER = Mistake(
    "approval_not_router",
    ko=("`approval`에서 주문부터 조회하는 것은 맞습니다.", "금액을 알고 나면, 또 무엇을 알아야 하나요?"),
    en=("For `approval`, looking up the order is a useful start.", "Once you know the amount, what else must you find out?"),
)
APPROVAL_NOT_EXTRACT = Mistake(
    "approval_not_extract",
    ko=("`approval`의 주문 번호는 하나뿐이고, `extract`도 제대로 꺼냅니다.", "얼마부터 승인이 필요한지가 주문에 적혀 있나요?"),
    en=("`approval` has one order number, and it is extracted correctly.", "Does an order say how large it must be to need approval?"),
)
YEAR_NOT_EXTRACT = Mistake(
    "year_not_extract",
    ko=("`year`에서 인자를 찾지 못하는 것은 맞지만, 그 전에 이미 어긋났습니다.", "어떤 인자를 주든, 고른 도구가 이 질문에 답할 수 있나요?"),
    en=("No arguments are found for `year`, but something went wrong before that.", "With any arguments at all, could the chosen tool answer this question?"),
)
YEAR_NOT_LOOP = Mistake(
    "year_not_loop",
    ko=("`year`는 규정 검색 한 번이면 답이 나옵니다.", "그런데 그 검색이 실행되나요? 메시지의 숫자를 세어 보세요."),
    en=("One search of the policies would answer `year`.", "But is that search ever run? Count the digits in the message."),
)
CORRECTION_NOT_ROUTER = Mistake(
    "correction_not_router",
    ko=("`correction`에는 주문 조회가 맞는 도구이고, 라우터도 그것을 고릅니다.", "어느 주문이 조회되나요?"),
    en=("For `correction` an order look-up is the right tool, and the router chooses it.", "Which order gets looked up?"),
)
CORRECTION_NOT_LOOP = Mistake(
    "correction_not_loop",
    ko=("`correction`에는 번호가 둘 나오지만, 고객이 묻는 주문은 하나입니다.", "조회 한 번이면 됩니다. 그 한 번이 고객이 뜻한 주문인가요?"),
    en=("`correction` has two numbers, but the customer asks about only one order.", "One look-up would do. Is it for the order that they meant?"),
)


@check(ko="어긋난 곳은 모두 글을 읽고 판단해야 하는 자리입니다.", en="Each failure is at a place where something had to read and decide.")
def which_part(brackets, approval, year, correction):
    parts = ["router", "extract", "loop"]
    judge("brackets", brackets, parts, {"router": BRACKETS_NOT_ROUTER, "loop": BRACKETS_NOT_LOOP})
    judge("approval", approval, parts, {"router": APPROVAL_NOT_ROUTER, "extract": APPROVAL_NOT_EXTRACT})
    judge("year", year, parts, {"extract": YEAR_NOT_EXTRACT, "loop": YEAR_NOT_LOOP})
    judge("correction", correction, parts, {"router": CORRECTION_NOT_ROUTER, "loop": CORRECTION_NOT_LOOP})
