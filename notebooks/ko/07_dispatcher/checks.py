# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 07."""

import inspect
import itertools
from collections.abc import Callable

from agentlib import say, show_flow
from agentlib.checking import Mistake, Trial, check, predict, same


def toy_clock():
    """A clock that starts at nine, and moves on a minute each time that it is read."""
    times = (f"{minutes // 60 % 24:02}:{minutes % 60:02}" for minutes in itertools.count(9 * 60))
    return lambda: next(times)


def draw_guards():
    no = say("아니요", "no")
    show_flow(
        [
            say("도구 이름과 인자가 들어온다", "A tool's name and arguments arrive"),
            (say("1. 스텝이 남았는가?", "1. Is there a step left?"), no, "step limit reached"),
            (say("2. 그런 도구가 있는가?", "2. Is there such a tool?"), no, "unknown tool 'x'"),
            (say("3. 인자가 딕셔너리인가?", "3. Are the arguments a dict?"), no, "args must be a dict"),
            (say("4. 필수 인자가 모두 있는가?", "4. Is every required argument there?"), no, "missing argument 'x'"),
            say("도구를 실행한다", "Run the tool"),
        ]
    )


WRONG_TOOL_NAMES = Mistake(
    "wrong_tool_names",
    ko=("반환한 딕셔너리의 도구 이름이 문제와 다릅니다.", "키의 철자를 보고, 도구를 모두 넣은 뒤에 반환하는지 확인하세요."),
    en=("The dict does not have the tools that the task names.", "Check how the keys are spelt, and that you return only once every tool is in."),
)
RESULT_STORED = Mistake(
    "result_stored",
    ko=("딕셔너리에 함수가 아니라 그 결과가 들어 있습니다.", "함수 이름 뒤의 괄호는 그 자리에서 함수를 실행합니다. 실행을 나중으로 미루려면 어떻게 할까요?"),
    en=("The dict holds a function's result, not a function.", "Brackets after a function's name run it there and then. How can the call be put off until later?"),
)
NONE_STORED = Mistake(
    "none_stored",
    ko=("딕셔너리에 함수 대신 `None`이 들어 있습니다.", "`return`이 없는 함수를 호출하면 `None`이 나옵니다. 이 값은 어디서 왔나요?"),
    en=("The dict holds `None` in place of a function.", "Calling a function that has no `return` gives `None`. Where did this one come from?"),
)
RAN_WHILE_BUILDING = Mistake(
    "ran_while_building",
    ko=("딕셔너리를 만드는 동안 함수가 실행되었습니다.", "결과를 미리 받아 두면 나중에도 옛 값만 나옵니다. 도구 안에서 호출하세요."),
    en=("A function ran while the dict was being made.", "A result fetched in advance goes stale. Move the call inside the tool."),
)
TOOL_WANTS_ARGUMENT = Mistake(
    "tool_wants_argument",
    ko=("인자 없이 호출해야 하는 도구가 인자를 요구합니다.", "람다는 매개변수가 없어도 되고, 바깥 함수의 변수를 그대로 쓸 수 있습니다."),
    en=("A tool that should take no arguments asks for one.", "A lambda can have no parameters, and it can use the variables of the function around it."),
)
FUNCTION_NOT_CALLED = Mistake(
    "function_not_called",
    ko=("도구가 함수를 실행하지 않고 함수 자체를 반환합니다.", "람다 안의 식은 나중에 실행되므로 거기서는 괄호를 붙여 호출해야 합니다."),
    en=("The tool hands back the function without running it.", "The inside of a lambda runs later, so that is where the brackets do belong."),
)
WRONG_TOOL_RESULT = Mistake(
    "wrong_tool_result",
    ko=("도구가 반환한 값이 함수를 새로 실행한 결과와 다릅니다.", "호출될 때마다 넘겨받은 함수를 한 번 실행하나요? 검색에는 넘겨받은 `topic`을 쓰나요?"),
    en=("The tool does not return a fresh result from its function.", "Does each call run the given function once? Does the search get the given `topic`?"),
)


def accepts(function: Callable, /, *args: object, **kwargs: object) -> bool:
    """Whether the arguments fit the function's parameters. It is not called."""
    try:
        inspect.signature(function).bind(*args, **kwargs)
    except TypeError:
        return False
    return True


def expect_tools(trial, call, names):
    tools = trial.value(call)
    if not isinstance(tools, dict):
        trial.expect(call, dict.fromkeys(names, "<function>"), WRONG_TOOL_NAMES)
    trial.run(f"tools = {call}")
    trial.expect("sorted(tools)", sorted(names), WRONG_TOOL_NAMES)
    for name in names:
        if not trial.value(f"callable(tools[{name!r}])"):
            trial.fail(NONE_STORED if tools[name] is None else RESULT_STORED, f"tools[{name!r}]", say("함수", "a function"), repr(tools[name]))


@check(ko="도구가 미리 실행되지 않고, 호출할 때마다 실행됩니다.", en="Each tool runs when it is called, and not before.")
def stored_call(make_tools, topic="Refund fee ", times=("09:00", "09:01")):
    calls = []

    def clock():
        calls.append("clock")
        return times[(calls.count("clock") - 1) % len(times)]

    def search(query):
        calls.append("search")
        return f"#{calls.count('search')} {query}"

    def crashed(error):
        tools = trial.names.get("tools", {}).values()
        return TOOL_WANTS_ARGUMENT if isinstance(error, TypeError) and not all(map(accepts, tools)) else None

    def why(got):
        return FUNCTION_NOT_CALLED if callable(got) else WRONG_TOOL_RESULT

    trial = Trial(crashed, make_tools=make_tools, clock=clock, search=search, calls=calls)
    trial.note("clock과 search는 실행될 때마다 calls에 이름을 남깁니다", "clock and search add their name to calls whenever they run")
    expect_tools(trial, f"make_tools(clock, search, {topic!r})", ["clock", "policy"])
    trial.expect("sorted(set(calls))", [], RAN_WHILE_BUILDING)
    for count, time in enumerate(times, 1):
        trial.expect('tools["clock"]()', time, why, remember=True)
        trial.expect('tools["policy"]()', f"#{count} {topic}", why, remember=True)


LAMBDAS_SHARE_VARIABLE = Mistake(
    "lambdas_share_variable",
    ko=("반복문에서 만든 함수가 모두 마지막 퍼센트를 씁니다.", "함수는 호출될 때에야 반복 변수를 찾아봅니다. 함수마다 변수를 따로 만들어 주려면 어떻게 할까요?"),
    en=("Every function made in the loop uses the last percentage.", "A function looks up the loop's variable only when it is called. How can each get a variable of its own?"),
)
MAKER_NOT_CALLED = Mistake(
    "maker_not_called",
    ko=("도구가 수수료 대신 또 다른 함수를 반환합니다.", "함수를 만드는 함수는 반복문 안에서 바로 호출해야 합니다. 저장할 것은 그 결과입니다."),
    en=("The tool returns another function in place of a fee.", "A function that makes functions has to be called in the loop. What you store is its result."),
)
WRONG_PARAMETERS = Mistake(
    "wrong_parameters",
    ko=("도구가 `amount` 하나만으로는 호출되지 않습니다.", "첫 매개변수의 이름은 `amount`여야 하고, 퍼센트는 도구가 이미 알고 있어야 합니다."),
    en=("The tool cannot be called with `amount` alone.", "Its first parameter must be called `amount`, and it must know its percentage already."),
)
WRONG_FEE = Mistake(
    "wrong_fee",
    ko=("수수료가 다릅니다.", "이 함수가 쓰는 퍼센트와 계산식을 확인하세요. 먼저 곱하고, `//`로 나눕니다."),
    en=("The fee is not right.", "Which percentage does this function use? It must multiply first, and then divide with `//`."),
)
RATES_CHANGED = Mistake(
    "rates_changed",
    ko=("넘겨받은 `rates`가 바뀌었습니다.", "함수는 새 딕셔너리에 담으세요."),
    en=("The `rates` that came in were changed.", "Put the functions in a new dict."),
)


FEES = (
    ({"standard": 10, "staff": 0, "member": 5}, 50019, {"standard": 5001, "staff": 0, "member": 2500}),
    ({"Gold": 29, "VIP ": 29, "late": 100}, 100, {"Gold": 29, "VIP ": 29, "late": 100}),
    ({"standard": 20}, 0, {"standard": 0}),
    ({}, 50000, {}),
)


@check(ko="함수마다 해당 등급의 퍼센트를 기억합니다.", en="Each function remembers its own percentage.")
def loop_lambda(fee_tools, rates=None, amount=50019, fees=None):
    for example in FEES if rates is None else [(rates, amount, fees)]:
        try_fees(fee_tools, *example)


def try_fees(fee_tools, rates, amount, fees):
    def crashed(error):
        tools = trial.names.get("tools", {}).values()
        fits = all(accepts(tool, amount) and accepts(tool, amount=amount) for tool in tools)
        return WRONG_PARAMETERS if isinstance(error, TypeError) and not fits else None

    def why(got):
        if callable(got):
            return MAKER_NOT_CALLED
        last = list(fees.values())[-1]
        all_alike = all(accepts(tool, amount) and same(last, tool(amount)) for tool in trial.names["tools"].values())
        return LAMBDAS_SHARE_VARIABLE if all_alike else WRONG_FEE

    trial = Trial(crashed, fee_tools=fee_tools)
    trial.run(f"rates = {rates!r}")
    expect_tools(trial, "fee_tools(rates)", list(rates))
    trial.expect("rates", rates, RATES_CHANGED)
    for argument in (f"{amount}", f"amount={amount}"):
        for name, fee in fees.items():
            trial.expect(f"tools[{name!r}]({argument})", fee, why)


ASSUMED_BY_POSITION = Mistake(
    "assumed_by_position",
    ko=("딕셔너리의 값이 적힌 순서대로 들어간다고 보았습니다.", "`**`는 키워드 인자를 만듭니다. 키워드 인자가 들어갈 매개변수는 무엇으로 정해지나요?"),
    en=("You passed the dict's values in the order written.", "`**` makes keyword arguments. How does a keyword argument find its place?"),
)
ASSUMED_UNPACKED = Mistake(
    "assumed_unpacked",
    ko=("`**`가 없어도 딕셔너리가 풀린다고 보았습니다.", "별표가 없으면 딕셔너리는 평범한 값 하나입니다. 어느 매개변수가 그것을 받나요?"),
    en=("You unpacked a dict that has no `**`.", "Without the stars a dict is one ordinary value. Which parameter gets it?"),
)
ASSUMED_EMPTY_PASSED = Mistake(
    "assumed_empty_passed",
    ko=("빈 딕셔너리를 풀었을 때 기본값이 쓰이지 않는다고 보았습니다.", "항목 하나가 인자 하나입니다. 인자가 없으면 매개변수는 무엇을 받나요?"),
    en=("You let an unpacked empty dict override the defaults.", "One entry makes one argument. With no arguments, what do the parameters get?"),
)
LOST_TRACK = Mistake(
    "lost_track",
    ko=("이 호출이 반환하는 값과 다릅니다.", "`item`과 `count`가 각각 무엇을 받는지 적고, 항목이 둘인 리스트로 답하세요."),
    en=("That is not what the call returns.", "Write down what `item` and `count` each get, and answer with a list of those two."),
)


@check(ko="`**`는 항목을 이름으로 넘기고, 없으면 딕셔너리가 통째로 넘어갑니다.", en="`**` passes the entries by name; without it, the dict goes in whole.")
def unpacking(starred, unstarred, empty):
    def pack(item="box", count=1):
        return [item, count]

    predict("starred", starred, pack(**{"count": 3, "item": "mug"}), LOST_TRACK, [([3, "mug"], ASSUMED_BY_POSITION)])
    predict("unstarred", unstarred, pack({"count": 3}), LOST_TRACK, [(["box", 3], ASSUMED_UNPACKED), ([3, 1], ASSUMED_UNPACKED)])
    predict("empty", empty, pack(**{}), LOST_TRACK, [(guess, ASSUMED_EMPTY_PASSED) for guess in ([{}, 1], [None, None], [])])


LIMIT_OFF = Mistake(
    "limit_off",
    ko=("스텝 한도를 표와 다르게 적용합니다.", "`steps`는 이미 쓴 횟수입니다. `max_steps`보다 작으면 남은 것이고, 같거나 크면 거절 문구를 `return`해야 합니다."),
    en=("The step limit is not applied as the table says.", "`steps` counts those already used. Below `max_steps` there is one left; at it or past it, `return` the refusal."),
)
GUARDS_OUT_OF_ORDER = Mistake(
    "guards_out_of_order",
    ko=("잘못된 점이 여럿일 때 뒤쪽 가드의 문구를 반환합니다.", "가드의 순서를 그림과 비교해 보세요."),
    en=("With several things wrong, a later guard answers first.", "Compare the order of your guards with the diagram."),
)
NO_ARGUMENT_TOOL_REFUSED = Mistake(
    "no_argument_tool_refused",
    ko=("인자를 받지 않는 도구가 실행되지 못합니다.", "`{}`와 `[]`는 거짓 같은 값이지만 잘못된 값은 아닙니다. 비었는지를 보지 말고 `in`과 `isinstance`로 확인하세요."),
    en=("A tool that takes no arguments does not get to run.", "`{}` and `[]` are falsy, but not wrong. Ask about presence and type, not emptiness."),
)
FALSY_TAKEN_FOR_MISSING = Mistake(
    "falsy_taken_for_missing",
    ko=("인자에 거짓 같은 값이 들어오면 빠진 것으로 처리합니다.", "값을 보지 말고, 키가 딕셔너리에 있는지 확인하세요."),
    en=("An argument with a falsy value is taken to be missing.", "Ask whether the key is in the dict, and leave its value alone."),
)
GUARD_MISSING = Mistake(
    "guard_missing",
    ko=("거절해야 할 호출이 가드를 그냥 지나갑니다.", "가드 네 개가 모두, 순서대로 있고 문자열을 `return`하나요? 필수 인자는 끝까지 살펴보나요?"),
    en=("A call that should be refused gets past its guard.", "Are all four guards there, in order, each with a `return`? Do you look at every required argument?"),
)
WRONG_REFUSAL = Mistake(
    "wrong_refusal",
    ko=("거절하는 문구가 표와 다릅니다.", "철자가 맞는지, 이름을 따옴표로 감쌌는지 확인하세요. 빠진 인자는 리스트에서 맨 앞의 것 하나만 적습니다."),
    en=("The refusal is not worded as in the table.", "Check the spelling, and the quotes round a name. Of the missing arguments, give only the first in the list."),
)
GOOD_CALL_REFUSED = Mistake(
    "good_call_refused",
    ko=("문제없는 호출인데 `None`을 반환하지 않습니다.", "이 호출이 어느 `return`에서 끝나는지 따라가 보세요. 네 가드에 걸리지 않으면 다른 키가 더 있어도 `None`입니다."),
    en=("A good call does not give `None`.", "Which `return` does this call reach? Past the four guards the answer is `None`, even with extra keys."),
)
INPUTS_CHANGED = Mistake(
    "inputs_changed",
    ko=("`required`나 `args`가 바뀌었습니다.", "가드는 확인만 해야 합니다. 그 인자로 도구를 실행해야 하기 때문입니다."),
    en=("`required` or `args` was changed.", "A guard only looks. The tool still has to run with those same arguments."),
)

REQUIRED = {"fee": ["amount", "percent"], "ship": ["order_id", "address", "day"], "clock": []}
GUARD_CASES = (
    ("fee", {"amount": 50000, "percent": 10}, 0, 5, None),
    ("fee", {"amount": 50000, "percent": 10}, 4, 5, None),
    ("fee", {"amount": 50000, "percent": 10}, 5, 5, "step limit reached"),
    ("fee", {"amount": 50000, "percent": 10}, 6, 5, "step limit reached"),
    ("fax", {"page": 1}, 0, 5, "unknown tool 'fax'"),
    ("fee", "amount percent", 0, 5, "args must be a dict"),
    ("fee", {"amount": 50000}, 0, 5, "missing argument 'percent'"),
    ("clock", {}, 0, 5, None),
    ("fee", {"amount": 0, "percent": None, "note": "hi"}, 0, 5, None),
    ("fee", {}, 0, 5, "missing argument 'amount'"),
    ("fax", None, 6, 5, "step limit reached"),
    ("fax", None, 0, 5, "unknown tool 'fax'"),
    ("clock", {"city": "Seoul"}, 7, 8, None),
    ("clock", {}, 2, 2, "step limit reached"),
    ("clock", [], 0, 5, "args must be a dict"),
    ("fee", None, 0, 5, "args must be a dict"),
    ("Fee", {}, 0, 5, "unknown tool 'Fee'"),
    ("ship", {}, 0, 5, "missing argument 'order_id'"),
    ("ship", {"order_id": "A-1001", "address": "", "note": "hi"}, 0, 5, "missing argument 'day'"),
    ("ship", {"day": 1, "address": "Seoul", "note": "order_id"}, 0, 5, "missing argument 'order_id'"),
    ("ship", {"day": False, "address": [], "order_id": ""}, 0, 1, None),
    ("fee", {}, 0, 0, "step limit reached"),
    ("fee", ["amount", "percent"], 0, 5, "args must be a dict"),
    ("clock", None, 0, 5, "args must be a dict"),
    ("clock", 0, 0, 5, "args must be a dict"),
    ("", {}, 0, 5, "unknown tool ''"),
)


def why_refusal_differs(args, expected, is_known):
    def rank(text):
        starts = ("step limit", "unknown tool", "args must", "missing argument")
        return next((place for place, start in enumerate(starts) if str(text).startswith(start)), None)

    def why(got):
        if rank(got) == 0 and rank(expected) != 0:
            return LIMIT_OFF
        if got is None:
            return LIMIT_OFF if rank(expected) == 0 else GUARD_MISSING
        if expected is not None:
            also_applies = {1: not is_known, 2: not isinstance(args, dict)}.get(rank(got))
            return GUARDS_OUT_OF_ORDER if also_applies and rank(got) > rank(expected) else WRONG_REFUSAL
        if not args:
            return NO_ARGUMENT_TOOL_REFUSED
        return FALSY_TAKEN_FOR_MISSING if rank(got) == 3 and not all(args.values()) else GOOD_CALL_REFUSED

    return why


@check(ko="가드 네 개가 순서대로 잘못된 호출만 돌려보냅니다.", en="Four guards, in order, turn away only the bad calls.")
def guards(refusal, required=REQUIRED, cases=GUARD_CASES):
    for name, args, steps, max_steps, expected in cases:

        def crashed(error, name=name, args=args):
            if isinstance(error, KeyError) and name not in required:
                return GUARD_MISSING
            return GUARD_MISSING if isinstance(error, TypeError | AttributeError) and not isinstance(args, dict) else None

        trial = Trial(crashed, refusal=refusal)
        trial.run(f"required = {required!r}\nargs = {args!r}")
        call = f"refusal(required, {name!r}, args, {steps}, {max_steps})"
        trial.expect(call, expected, why_refusal_differs(args, expected, name in required), remember=True)
        trial.expect("[required, args]", [required, args], INPUTS_CHANGED)


NOT_A_TOOL_RESULT = Mistake(
    "not_a_tool_result",
    ko=("`ToolResult`가 아닌 것을 반환했습니다.", "성공이든 실패든 같은 모양으로 돌려줘야 호출한 쪽이 `.ok`를 읽을 수 있습니다."),
    en=("What came back is not a `ToolResult`.", "Success and failure need the same shape, so that the caller can always read `.ok`."),
)
WRONG_RESULT_NAME = Mistake(
    "wrong_result_name",
    ko=("결과의 `name`이 요청받은 이름이 아닙니다.", "필드의 순서는 `name`, `ok`, `output`입니다. 받은 이름을 그대로 넣으세요."),
    en=("The result's `name` is not the name that was asked for.", "The fields go `name`, `ok`, `output`. Pass the name on as it came."),
)
STARS_FORGOTTEN = Mistake(
    "stars_forgotten",
    ko=("딕셔너리가 통째로 도구의 첫 번째 매개변수에 들어갔습니다.", "항목을 키워드 인자로 풀려면 `args` 앞에 무엇을 붙여야 할까요?"),
    en=("The whole dict landed in the tool's first parameter.", "What goes in front of `args` to turn its entries into keyword arguments?"),
)
PASSED_BY_POSITION = Mistake(
    "passed_by_position",
    ko=("인자가 이름에 맞게 도구에 전달되지 않았습니다.", "`args`의 모든 항목이 이름이 같은 매개변수에 그대로 들어가야 합니다. `*`와 `**` 중 어느 것을 써야 할까요?"),
    en=("The arguments did not reach the tool by name.", "Every entry of `args` must reach the parameter of the same name, unchanged. Does that take one star, or two?"),
)
NOT_CALLED_ONCE = Mistake(
    "not_called_once",
    ko=("도구가 정확히 한 번 실행되지 않았습니다.", "`tools`에서 함수를 꺼내고, `args`를 풀어 한 번만 호출한 뒤, 결과를 변수에 담아 두세요. 환불 도구라면 실행된 횟수만큼 돈이 나갑니다."),
    en=("The tool did not run exactly once.", "Fetch it from `tools`, call it once with `args` unpacked, and keep the value. A refund tool pays as often as it runs."),
)
OUTPUT_NOT_STR = Mistake(
    "output_not_str",
    ko=("`output`이 도구가 반환한 값의 `str`이 아닙니다.", "어떤 값이든 `str`로 바꾸기만 하고, 더하거나 빼지 마세요."),
    en=("`output` is not `str` of what the tool returned.", "Whatever the value is, turn it into text with `str`, and neither add nor remove anything."),
)
SUCCESS_MARKED_FAILED = Mistake(
    "success_marked_failed",
    ko=("도구가 정상적으로 반환했는데 `ok`가 `True`가 아닙니다.", "예외가 나지 않았다면 어떤 값이 나오든 `ok`는 따옴표 없는 `True`입니다. 수수료 0원도 정상적인 결과입니다."),
    en=("The tool returned normally, but `ok` is not `True`.", "If nothing was raised, `ok` is `True`, with no quotes, whatever the value. A fee of nothing is still an answer."),
)


def run_dispatch(trial, name, args):
    call = f"dispatch(tools, {name!r}, {args!r})"
    trial.run(f"result = {call}")
    result = trial.value("result")
    if result is None:
        trial.expect(call, "ToolResult(...)", NOT_A_TOOL_RESULT)
    if type(result).__name__ != "ToolResult":
        trial.fail(NOT_A_TOOL_RESULT, "result", "ToolResult(...)", repr(result))
    trial.expect("result.name", name, WRONG_RESULT_NAME)


@check(ko="도구를 한 번 실행하고, 그 결과를 문자열로 돌려줍니다.", en="The tool runs once, and its result comes back as text.")
def dispatch(dispatch, name="Label", args=None, values=(5000, "hi", 0, "", None, False, {"paid": True}, " Error\n", "long " * 60, [], 0.25, ("a", 1), LookupError("returned, not raised"))):
    args = args or {"count": 2, "item": "mug"}

    def why(calls):
        if len(calls) != 1:
            return NOT_CALLED_ONCE
        return STARS_FORGOTTEN if calls[0]["item"] == args else PASSED_BY_POSITION

    trial = Trial(dispatch=dispatch)
    trial.run('calls = []\ndef label(item, count=1):\n    calls.append({"item": item, "count": count})\n    return "done"')
    trial.run(f"tools = {{'other': lambda: 'no', {name!r}: label}}")
    run_dispatch(trial, name, args)
    trial.expect("calls", [{"count": 1, **args}], why)
    trial.expect("result.ok", True, SUCCESS_MARKED_FAILED)
    trial.expect("result.output", "done", OUTPUT_NOT_STR)

    for place, value in enumerate(values):
        trial = Trial(dispatch=dispatch)
        trial.run(f"tools = {{'tool': lambda: {value!r}}}")
        run_dispatch(trial, "tool", {})
        trial.expect("result.ok", True, NO_ARGUMENT_TOOL_REFUSED if value and not place else SUCCESS_MARKED_FAILED)
        trial.expect("result.output", str(value), OUTPUT_NOT_STR)

    trial = Trial(dispatch=dispatch)
    trial.run("tools = {'echo': lambda name, args: f'{name} {args}'}")
    run_dispatch(trial, "echo", {"args": None, "name": 0})
    trial.expect("result.output", "0 None", PASSED_BY_POSITION)


ERROR_ESCAPED = Mistake(
    "error_escaped",
    ko=("예외가 `dispatch` 밖으로 빠져나왔습니다.", "도구를 꺼내고 호출하는 줄이 가드 뒤나 `try` 안에 있나요? `except`는 평범한 오류를 모두 잡나요?"),
    en=("An exception escaped from `dispatch`.", "Does a guard or a `try` protect the look-up and the call? Does the `except` catch every ordinary error?"),
)
FAILURE_MARKED_OK = Mistake(
    "failure_marked_ok",
    ko=("실패했는데 `ok`가 `False`가 아닙니다.", "호출한 쪽은 `ok`만 보고 오류 문구를 답으로 믿게 됩니다."),
    en=("The call failed, but `ok` is not `False`.", "A caller who trusts `ok` would take the error text for an answer."),
)
UNKNOWN_TOOL_UNNAMED = Mistake(
    "unknown_tool_unnamed",
    ko=("어떤 도구가 없는지 `output`에 나오지 않습니다.", "요청받은 이름을 넣어야 읽는 쪽이 오타를 찾을 수 있습니다."),
    en=("`output` does not say which tool is unknown.", "Put in the name that was asked for, so that the reader can spot the slip."),
)
BAD_ARGS_ACCEPTED = Mistake(
    "bad_args_accepted",
    ko=("딕셔너리가 아닌 `args`가 실패로 처리되지 않습니다.", "딕셔너리로 고쳐 주려 하지 말고, 자료형을 확인해서 거절하세요."),
    en=("`args` that are no dict do not give a failure.", "Do not try to mend them into a dict. Test their type, and refuse."),
)
ERROR_NOT_DESCRIBED = Mistake(
    "error_not_described",
    ko=("`output`에 예외의 클래스 이름이나 메시지가 빠졌습니다.", "둘 다 있어야 합니다. `str(error)`에는 메시지만, `type(error).__name__`에는 클래스 이름만 들어 있습니다. 어느 쪽이 빠졌나요?"),
    en=("`output` lacks the exception's class name or its message.", "It needs both. `str(error)` is only the message, and `type(error).__name__` only the name. Which is missing here?"),
)
KEY_ERROR_TAKEN_FOR_UNKNOWN = Mistake(
    "key_error_taken_for_unknown",
    ko=("도구 안에서 난 `KeyError`가 다른 예외처럼 보고되지 않습니다.", "`KeyError`가 났다고 도구가 없는 것은 아닙니다. 도구가 있는지는 호출하기 전에 `in`으로 확인하세요."),
    en=("A `KeyError` from inside a tool is not reported like other exceptions.", "A `KeyError` need not mean an unknown tool. Ask that with `in`, before the call."),
)
INTERRUPT_SWALLOWED = Mistake(
    "interrupt_swallowed",
    ko=("`KeyboardInterrupt`까지 잡아서 정지 버튼이 듣지 않습니다.", "`except` 뒤에 무엇을 써야 평범한 오류만 잡히나요?"),
    en=("`KeyboardInterrupt` is caught too, so the stop button would do nothing.", "What goes after `except` to catch only ordinary errors?"),
)


def expect_mention(trial, words, mistake):
    output = trial.value("result.output")
    if not isinstance(output, str) or any(word not in output for word in words):
        listed = ", ".join(map(repr, words))
        trial.fail(mistake, "result.output", say(f"{listed} 포함", f"text with {listed}"), repr(output))


@check(ko="실패는 값으로 돌아오고, 정지 버튼도 여전히 작동합니다.", en="Failures come back as values, and the stop button still works.")
def dispatch_failures(dispatch, unknown=("fax", "TOOL", "ool", "팩스"), not_dicts=("mug", None, (), '{"item": "cup"}', [["item", "cup"]], [], "", 0), errors=None):
    def start(code, **names):
        trial = Trial(ERROR_ESCAPED, dispatch=dispatch, **names)
        trial.run(code)
        return trial

    for name in unknown:
        trial = start("tools = {'tool': lambda: 'done'}")
        run_dispatch(trial, name, {})
        trial.expect("result.ok", False, FAILURE_MARKED_OK)
        expect_mention(trial, [name], UNKNOWN_TOOL_UNNAMED)

    for args in not_dicts:
        trial = start("tools = {'tool': lambda item='box': 'done'}")
        run_dispatch(trial, "tool", args)
        trial.expect("result.ok", False, BAD_ARGS_ACCEPTED)

    for error in errors or [ValueError("too late"), KeyError("amount"), TypeError("no text"), Exception("out of paper"), ZeroDivisionError("no people"), OSError("no disk"), RuntimeError()]:
        kind = type(error).__name__
        trial = start(f"calls = []\ndef fail():\n    calls.append('fail')\n    raise {error!r}\ntools = {{'tool': fail}}", **{kind: type(error)})
        run_dispatch(trial, "tool", {})
        trial.expect("calls", ["fail"], NOT_CALLED_ONCE)
        trial.expect("result.ok", False, FAILURE_MARKED_OK)
        expect_mention(trial, [kind, *error.args], KEY_ERROR_TAKEN_FOR_UNKNOWN if kind == "KeyError" else ERROR_NOT_DESCRIBED)

    trial = start("tools = {'tool': lambda amount: amount}")
    run_dispatch(trial, "tool", {})
    trial.expect("result.ok", False, FAILURE_MARKED_OK)
    run_dispatch(trial, "tool", {"amount": 1, "colour": "red"})
    trial.expect("result.ok", False, FAILURE_MARKED_OK)

    trial = start("def press_stop():\n    raise KeyboardInterrupt\ntools = {'tool': press_stop}")
    trial.expect_error("dispatch(tools, 'tool', {})", KeyboardInterrupt, INTERRUPT_SWALLOWED)
