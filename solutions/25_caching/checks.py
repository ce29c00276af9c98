"""Checks for lesson 25."""

import json
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cache, partial
from typing import Any

from anthropic.types import Usage
from story import (  # noqa: F401
    MODEL,
    READ,
    USUAL,
    WRITE,
    assistant,
    clerk,
    desk_request,
    handbook,
    morning,
    parts_of,
    questions,
    round_trip,
    run_job,
    show_cache,
    size,
    subagents,
    summary,
    text_block,
    user,
)

import agentlib
from agentlib import say, shop
from agentlib.blocks import Json, blocks_of, plain, text_in
from agentlib.checking import Mistake, Trial, check, judge, same
from agentlib.offline.errors import broken_rule
from agentlib.offline.tokens import estimate_text

INPUT_CHANGED = Mistake(
    "input_changed",
    ko=("넘겨받은 인자를 바꿨습니다.", "호출한 쪽은 그 리스트와 딕셔너리를 계속 씁니다. 고칠 것은 먼저 복사하세요. 얕은 복사라면 안쪽은 여전히 원본입니다."),
    en=("An argument that was passed in has been changed.", "The caller goes on using those lists and dicts. Copy what you will edit: in a shallow copy, the inner ones are still the originals."),
)
CACHE_NOT_COUNTED = Mistake(
    "cache_not_counted",
    ko=("캐시에 쓴 토큰과 캐시에서 읽은 토큰이 요금에서 빠졌습니다.", "`input_tokens`에는 그 둘이 들어 있지 않습니다."),
    en=("The tokens written to the cache and read from it cost nothing.", "`input_tokens` includes neither of them."),
)
CACHE_AT_FULL_PRICE = Mistake(
    "cache_at_full_price",
    ko=("세 가지 입력 토큰을 모두 제값으로 계산했습니다.", "쓴 토큰과 읽은 토큰에는 각각의 배율을 곱합니다."),
    en=("All three kinds of input are at full price.", "What was written and what was read each have a multiple of their own."),
)
RATES_SWAPPED = Mistake(
    "rates_swapped",
    ko=("쓰기와 읽기의 배율이 서로 바뀌었습니다.", "`creation`이 캐시에 쓴 토큰입니다. 어느 쪽이 할인인가요?"),
    en=("The multiples for writing and reading are swapped.", "`creation` is what was written. Which of the two is the discount?"),
)
CACHE_SUBTRACTED = Mistake(
    "cache_subtracted",
    ko=("`input_tokens`에서 캐시 토큰을 뺐습니다.", "이미 빠져 있습니다. 세 숫자는 서로 겹치지 않습니다."),
    en=("You take the cached tokens out of `input_tokens`.", "They are out already. The three counts do not overlap."),
)
OUTPUT_NOT_COUNTED = Mistake(
    "output_not_counted",
    ko=("출력 요금이 빠졌습니다.", "캐싱은 입력에만 적용됩니다. 출력은 전과 똑같이 냅니다."),
    en=("The output is not paid for.", "Caching is only about input. Output costs what it always did."),
)
NOT_PER_MILLION = Mistake(
    "not_per_million",
    ko=("금액이 백만 배로 나옵니다.", "가격은 토큰 하나가 아니라 백만 토큰의 값입니다."),
    en=("The cost is a million times too large.", "A price is for a million tokens, not for one."),
)
COUNT_IS_NONE = Mistake(
    "count_is_none",
    ko=("캐시 토큰 수가 `None`이면 오류가 납니다.", "계산하기 전에 두 숫자를 각각 확인해서 `None`을 0으로 바꾸세요."),
    en=("A cache count of `None` makes it raise.", "Turn `None` into 0, for each of the two counts, before you do any arithmetic."),
)
WRONG_COST = Mistake(
    "wrong_cost",
    ko=("금액이 맞지 않습니다.", "`usage`마다 네 가지 숫자에 각각의 가격을 곱해 모두 더하고, 반올림하지 않습니다. 위의 예를 손으로 계산해 비교해 보세요."),
    en=("That is not the cost.", "Each `usage` has four counts, each with its own price. Add them all, and do not round. Work the example above by hand, and compare."),
)
COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
# The COUNTS of each usage, the prices of input and output, and the dollars.
BILLS = [
    ([(100, 2000, 10000, 50)], (2.0, 10.0), 0.0077),
    ([(7, 1501, 0, 33), (0, 62, 1501, 41), (480, 0, 0, 9)], (0.1, 0.8), 0.000325485),
    ([], (2.0, 10.0), 0),
    ([(100, None, None, 50)], (2.0, 10.0), 0.0007),
    ([(0, None, 3000, 1), (0, 400, None, 1)], (2.0, 10.0), 0.00162),
    ([(3, 800, 50, 7), (3, 800, 50, 7)], (4.0, 1.0), 0.008078),
    ([(0, 0, 1, 0)], (4.0, 1.0), 0.0000004),
    ([(0, None, None, 0), (9, 20, None, 0)], (3.0, 15.0), 0.000102),
]


def why_mispriced(usages: list[tuple], price: Json, dollars: float, got: Any) -> Mistake | None:
    written, read, output = (sum(usage[part] or 0 for usage in usages) / 1e6 for part in (1, 2, 3))
    errors = [
        (CACHE_NOT_COUNTED, -(WRITE * written + READ * read) * price["input"]),
        (CACHE_AT_FULL_PRICE, ((1 - WRITE) * written + (1 - READ) * read) * price["input"]),
        (RATES_SWAPPED, (WRITE - READ) * (read - written) * price["input"]),
        (CACHE_SUBTRACTED, -(written + read) * price["input"]),
        (OUTPUT_NOT_COUNTED, -output * price["output"]),
        (NOT_PER_MILLION, 999_999 * dollars),
    ]
    fitting = [mistake for mistake, error in errors if same(dollars + error, got)]
    return None if got is None else fitting[0] if len(fitting) == 1 else WRONG_COST


@check(ko="세 가지 입력과 출력을 각각의 가격으로 계산합니다.", en="The three kinds of input and the output each get their own price.")
def true_cost(true_cost: Callable, cases: Sequence[tuple] = BILLS) -> None:
    for counts, prices, dollars in cases:
        price = {"input": prices[0], "output": prices[1]}

        def why_it_crashed(error: Exception, counts: list[tuple] = counts) -> Mistake | None:
            return COUNT_IS_NONE if isinstance(error, TypeError) and any(None in usage for usage in counts) else None

        fields = [dict(zip(COUNTS, usage, strict=True)) for usage in counts]
        trial = Trial(why_it_crashed, true_cost=true_cost, usages=[Usage(**usage) for usage in fields])
        for number, usage in enumerate(fields):
            trial.note(*[f"usages[{number}]: " + ", ".join(f"{name}={count}" for name, count in usage.items())] * 2)
        trial.expect(f"true_cost({'usages' if counts else []}, {price})", dollars, partial(why_mispriced, counts, price, dollars))


ONLY_ADDED = Mistake(
    "only_added",
    ko=("이 경우에는 이미 보낸 내용이 하나도 바뀌지 않았습니다.", "직전 요청의 마지막 표시는 어디에 있었나요? 그 뒤로 몇 분이 지났나요?"),
    en=("In this case, nothing that was already sent has changed.", "Where was the previous request's last mark, and how long ago was that?"),
)
WHERE_THEY_PART = Mistake(
    "where_they_part",
    ko=("이 요청이 캐시에서 읽는 범위를 잘못 골랐습니다.", "도구, 시스템 프롬프트, 메시지 순서로 비교하며 처음 달라지는 곳을 찾으세요. 그보다 앞에 표시가 있나요?"),
    en=("That is not how far this request reads.", "Go through the tools, the system prompt and the messages, in that order, to the first difference. Is there a mark before it?"),
)
WHAT_IS_ALIVE = Mistake(
    "what_is_alive",
    ko=("그 시각에 캐시에 무엇이 남아 있는지 잘못 짚었습니다.", "저장된 프리픽스는 두 개이고, 유효 시간은 따로 흐릅니다. 각각 마지막으로 쓰거나 읽은 때는 언제인가요?"),
    en=("That is not what the cache holds by then.", "Two prefixes were stored, each with a lifetime of its own. When was each last written or read?"),
)


@cache
def how_far_each_reads() -> dict[str, str]:
    tools, book = shop.schemas(*USUAL.split()), handbook()
    so_far = [user("Helo"), assistant("Hello."), user("What is the fee?")]
    going_on = [*so_far, assistant("10%."), user("Thanks")]
    minji, jun = desk_request(going_on, tools, book, "Minji"), desk_request([user("Hello")], tools, book, "Jun")
    # The minutes before each request, and that request.
    cases = {
        "a": [(2, minji)],
        "b": [(1, jun)],
        "c": [(1, minji | {"tools": tools[::-1]})],
        "d": [(1, minji | {"messages": [user("Hello"), *going_on[1:]]})],
        "e": [(8, minji)],
        "f": [(4, jun), (4, minji)],
    }
    reads = {}
    for case, later in cases.items():
        clock, usages = agentlib.Clock(), []
        client = agentlib.client(lambda request: "OK", clock=clock)
        for minutes, request in [(0, minji | {"messages": so_far}), *later]:
            clock.sleep(60 * minutes)
            usages.append(client.messages.create(**request).usage)
        reads[case] = {0: "nothing", sum(parts_of(usages[0])): "everything"}.get(parts_of(usages[-1])[0], "handbook")
    return reads


@check(ko="여섯 경우 모두 시뮬레이션의 결과와 같습니다.", en="All six are what the simulation does.")
def hit_or_miss(reads: Json) -> None:
    choices = ["nothing", "handbook", "everything"]
    for case, truth in how_far_each_reads().items():
        mistake = ONLY_ADDED if case == "a" else WHAT_IS_ALIVE if case in "ef" else WHERE_THEY_PART
        judge(f"reads[{case!r}]", reads.get(case), choices, {choice: mistake for choice in choices if choice != truth})


NOT_A_REQUEST = Mistake(
    "not_a_request",
    ko=("반환한 것이 요청 딕셔너리가 아닙니다.", "`client.messages.create(**request)`에 그대로 넘길 수 있는 딕셔너리를 반환하세요."),
    en=("What came back is not a request.", "Return a dict that can go straight into `client.messages.create(**request)`."),
)
REQUEST_REFUSED = Mistake(
    "request_refused",
    ko=("API가 받지 않는 요청입니다.", "오류 메시지의 맨 앞이 문제가 된 자리입니다. 표시는 딕셔너리이고, 도구나 블록이나 요청 자체에 네 개까지 붙일 수 있습니다."),
    en=("The API refuses this request.", "The error's message begins with the place. A mark is a dict, it goes on a tool, a block or the request itself, and four is the most."),
)
CONTENT_CHANGED = Mistake(
    "content_changed",
    ko=("표시 말고도 요청에서 달라진 것이 있습니다.", "블록이나 키를 빼거나 더하지 말고, `cache_control`만 붙이세요."),
    en=("More than the marks has changed in the request.", "Add only `cache_control`. No other block or key comes or goes."),
)
SHARED_NOT_MARKED = Mistake(
    "shared_not_marked",
    ko=("표시가 대화의 끝에만 있습니다.", "그러면 새 고객은 아무것도 읽지 못합니다. 모든 고객에게 똑같은 부분은 어디서 끝나나요?"),
    en=("The only mark is at the end of the conversation.", "Then a new customer reads nothing. Where does the part that all customers share end?"),
)
END_NOT_MARKED = Mistake(
    "end_not_marked",
    ko=("대화의 끝에 표시가 없습니다.", "그러면 지난 대화에 매번 제값을 냅니다. 마지막 블록에 표시를 붙이는 가장 짧은 방법은 무엇이었나요?"),
    en=("There is no mark at the end of the conversation.", "Then every turn pays full price for the past. What was the shortest way to mark the last block?"),
)
OWN_BLOCK_MARKED = Mistake(
    "own_block_marked",
    ko=("이 고객만의 블록에 표시가 붙었습니다.", "그 프리픽스는 다른 고객이 읽을 수 없습니다. `shared`는 인덱스가 아니라 개수이고, 0일 수도 있습니다."),
    en=("A block of this customer's own has a mark.", "No other customer can read that prefix. `shared` is a count, not an index, and it may be 0."),
)
WRONG_MARKS = Mistake(
    "wrong_marks",
    ko=("표시의 위치나 개수가 맞지 않습니다.", "표시 하나가 그 앞의 모든 것을 저장합니다. 공통 부분의 끝과 대화의 끝, 두 곳이면 됩니다."),
    en=("The marks are not in just the two places.", "A mark stores all that comes before it. One ends the shared part, and one ends the conversation."),
)


def unmarked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: unmarked(item) for key, item in value.items() if key != "cache_control"}
    return list(map(unmarked, value)) if isinstance(value, list) else value


def bare_prompt(request: Json) -> Json:
    """Without marks, and with every string as a block, so that all ways of writing one prompt compare equal."""
    messages = [message | {"content": blocks_of(message["content"])} for message in request["messages"]]
    return unmarked(request | {"system": blocks_of(request.get("system")), "messages": messages})


def places(request: Json) -> Iterator[tuple[str, Json]]:
    yield from ((f"tools[{index}]", tool) for index, tool in enumerate(request["tools"]))
    yield from ((f"system[{index}]", block) for index, block in enumerate(blocks_of(request["system"])))
    for index, message in enumerate(request["messages"]):
        yield from ((f"messages[{index}].content[{at}]", block) for at, block in enumerate(blocks_of(message["content"])))


def why_not_sent(error: Exception) -> Mistake | None:
    return REQUEST_REFUSED if broken_rule(error) else None


def sent_as_made(trial: Trial, name: str, arguments: Json) -> Json:
    """Send the request that an answer made from `arguments`, which must be as they were."""
    made = trial.value(name)
    if not isinstance(made, dict) or not {"model", "max_tokens", "messages"} <= set(made):
        trial.fail(NOT_A_REQUEST, name, "{'model': …, 'max_tokens': …, 'messages': …, …}", repr(made)[:200])
    for argument, value in arguments.items():
        trial.expect(argument, value, INPUT_CHANGED)
    trial.names["usage"] = trial.value(f"client.messages.create(**{name}).usage")
    return plain(made)


CHATS = {
    "repeated": [user([text_block("Hello")]), assistant("Hello."), user([text_block("Hello")])],
    "question": [user("What is the fee?")],
    "chat": [user("Hello"), assistant("Hello."), user([text_block("It is order A-1001."), text_block("What is the fee?")])],
    "tool result": [user("Where is A-1001?"), *round_trip(1, "get_order", {"order_id": "A-1001"}, "shipped")],
}
# The system prompt's blocks, `shared`, the conversation, and where the shared part ends.
MARKINGS = [
    (["handbook", "note on Minji"], 1, "question", "system[0]"),
    (["rules", "handbook", "note on Jun", "his orders"], 2, "chat", "system[1]"),
    (["rules", "handbook", "holidays"], 3, "tool result", "system[2]"),
    (["note on Minji"], 0, "question", "tools[2]"),
    (["note on Jun", "his orders"], 0, "tool result", "tools[2]"),
    (["rules", "rules", "rules"], 2, "question", "system[1]"),
    (["handbook"], 1, "chat", "system[0]"),
    ([], 0, "chat", "tools[2]"),
    (["handbook", "note on Jun", "his orders"], 1, "repeated", "system[0]"),
]


@check(ko="공통 부분의 끝과 대화의 끝에 표시가 붙습니다.", en="One mark ends the shared part, and one ends the conversation.")
def place_marks(with_marks: Callable, cases: Sequence[tuple] = MARKINGS, tools: str = USUAL) -> None:
    client = agentlib.client(lambda request: "OK")
    for system, shared, chat, place in cases:
        request = {"model": MODEL, "max_tokens": 300, "tools": shop.schemas(*tools.split()), "system": list(map(text_block, system)), "messages": CHATS[chat]}
        trial = Trial(why_not_sent, with_marks=with_marks, request=deepcopy(request), client=client)
        count, turns = len(request["tools"]), len(request["messages"])
        trial.note(f"request: 도구 {count}개, 시스템 블록 {system}, 메시지 {turns}개", f"request: {count} tools, the system blocks {system}, {turns} message(s)")
        trial.run(f"marked = with_marks(request, {shared})")
        marked = sent_as_made(trial, "marked", {"request": request})
        wanted, got = bare_prompt(request), bare_prompt(marked)
        for key in wanted | got:
            if not same(wanted.get(key), got.get(key)):
                trial.fail(CONTENT_CHANGED, f"marked[{key!r}]", repr(wanted.get(key))[:300], repr(got.get(key))[:300])
        end = list(places(marked))[-1][0]
        marks = [where for where, block in places(marked) if block.get("cache_control") or (where == end and marked.get("cache_control"))]
        if marks != [place, end]:
            is_own = any(f"system[{index}]" in marks for index in range(shared, len(system)))
            mistake = OWN_BLOCK_MARKED if is_own else SHARED_NOT_MARKED if marks == [end] else END_NOT_MARKED if marks == [place] else WRONG_MARKS
            trial.fail(mistake, say("표시가 붙은 곳", "the marks are on"), str([place, end]), str(marks))


GROWTH_AS_CHANGE = Mistake(
    "growth_as_change",
    ko=("뒤에 메시지가 늘어났을 뿐인데 바뀌었다고 답합니다.", "캐시는 바로 그런 요청을 위한 것입니다. `before`에 있던 메시지만 비교하세요."),
    en=("Messages that were only added at the end are reported as a change.", "That is just what a cache is for. Compare only the messages that `before` had."),
)
NOT_THE_FIRST = Mistake(
    "not_the_first",
    ko=("바뀐 곳은 맞지만, 그보다 앞에서 이미 달라졌습니다.", "캐시가 읽는 순서대로 비교하고, 처음 찾은 곳에서 멈추세요. 딕셔너리에 키가 적힌 순서와는 상관없습니다."),
    en=("That did change, but something before it changed too.", "Compare in the order in which the cache reads, whatever the order of the dict's keys, and stop at the first."),
)
CHANGE_MISSED = Mistake(
    "change_missed",
    ko=("바뀐 곳이 있는데 `None`을 반환합니다.", "모델, 도구와 그 순서, 시스템 프롬프트, 그리고 `before`의 모든 메시지를 같은 자리끼리 통째로 비교하나요? 없어진 메시지도 바뀐 것입니다."),
    en=("Something changed, and it returns `None`.", "Do you look at the model, the tools and their order, the system prompt, and the whole of every message of `before`, at its own index? One that has gone is a change too."),
)
PART_IS_ABSENT = Mistake(
    "part_is_absent",
    ko=("요청에 없는 키를 대괄호로 읽습니다.", '`"tools"`와 `"system"`은 없을 수도 있습니다. 그런 키는 어떤 메서드로 읽나요?'),
    en=("You read a key that the request does not have.", '`"tools"` and `"system"` may be absent. How do you read a key that need not be there?'),
)
PAST_THE_END = Mistake(
    "past_the_end",
    ko=("두 요청의 메시지 수가 다르면 오류가 납니다.", "비교할 것은 `before`의 메시지뿐입니다. `after`에서 꺼내기 전에는 그 자리가 있는지부터 확인하세요."),
    en=("It raises when one request has more messages than the other.", "Only those of `before` need comparing. Ask whether `after` has an index before you use it."),
)
WRONG_PLACE = Mistake(
    "wrong_place",
    ko=("처음 달라진 곳을 잘못 짚었습니다.", "문제의 표와 철자까지 비교해 보세요. 메시지는 0부터 세고, 표에 없는 키는 보지 않습니다."),
    en=("That is not the first change.", "Compare with the task's table, spelling included. Messages count from 0, and keys that are not in the table do not matter."),
)
# What `before` and `after` have in place of the usual (None leaves a key out), and every place that changed, in order.
CHANGES = [
    ({}, {"system": "It is 09:02."}, ["system"]),
    ({}, {"messages": "Hi Hello Fee? 10% Thanks"}, []),
    ({}, {}, []),
    ({}, {"tools": "b a"}, ["tools"]),
    ({}, {"model": "large"}, ["model"]),
    ({}, {"messages": "Hi Hello Cost? 10% Thanks"}, ["messages[2]"]),
    ({}, {"messages": "Hey Hello Cost?"}, ["messages[0]", "messages[2]"]),
    ({}, {"tools": "a", "system": "Be kind.", "messages": "Hey Hello Fee?"}, ["tools", "system", "messages[0]"]),
    ({}, {"model": "large", "tools": "a c"}, ["model", "tools"]),
    ({}, {"system": "Be kind.", "messages": "Hey Hello Fee?"}, ["system", "messages[0]"]),
    ({}, {"max_tokens": 50}, []),
    ({}, {"messages": [user("Hi"), user("Hello"), user("Fee?")]}, ["messages[1]"]),
    ({}, {"messages": "Hi"}, ["messages[1]", "messages[2]"]),
    ({"messages": "Yes OK Yes"}, {"messages": "Yes OK No OK Yes"}, ["messages[2]"]),
    ({"tools": None, "system": None}, {"tools": None, "system": None}, []),
    ({"system": None}, {}, ["system"]),
    ({}, {"tools": None}, ["tools"]),
    ({"tools": None}, {"tools": []}, ["tools"]),
    ({"system": ""}, {"system": None}, ["system"]),
    ({"system": []}, {"system": None}, ["system"]),
    ({"tools": None}, {}, ["tools"]),
    ({}, {"system": None}, ["system"]),
    ({}, {"tools": "a b c"}, ["tools"]),
    ({}, {"system": "It is 09:01. Be kind."}, ["system"]),
    ({"tools": [{"name": "a", "description": "x"}]}, {"tools": [{"name": "a", "description": "y"}]}, ["tools"]),
    ({"tools": [{"name": "a", "description": "x"}]}, {"tools": [{"description": "x", "name": "a"}]}, []),
    ({"messages": [user("Hi")]}, {"messages": [{"content": "Hi", "role": "user"}], "stream": True}, []),
    ({}, {"messages": []}, ["messages[0]", "messages[1]", "messages[2]"]),
    ({"messages": []}, {}, []),
    ({}, {"messages": "Hi Hello"}, ["messages[2]"]),
    ({}, {"messages": "Hey"}, ["messages[0]", "messages[1]", "messages[2]"]),
    ({}, {"messages": "Fee? Hello Hi"}, ["messages[0]", "messages[2]"]),
]


def small_request(changes: Json) -> Json:
    request = {"messages": "Hi Hello Fee?", "system": "It is 09:01.", "tools": "a b", "model": "small", "max_tokens": 100} | changes
    if isinstance(request["messages"], str):
        request["messages"] = [(assistant if index % 2 else user)(text) for index, text in enumerate(request["messages"].split())]
    if isinstance(request["tools"], str):
        request["tools"] = [{"name": name} for name in request["tools"].split()]
    return {key: value for key, value in request.items() if value is not None}


def why_not_compared(before: Json, after: Json, error: Exception) -> Mistake | None:
    if isinstance(error, KeyError) and any(error.args == (key,) and not (key in before and key in after) for key in ("tools", "system")):
        return PART_IS_ABSENT
    return PAST_THE_END if isinstance(error, IndexError) and len(after["messages"]) != len(before["messages"]) else None


def why_misplaced(before: Json, after: Json, changed: list[str], got: Any) -> Mistake:
    if got is None:
        return CHANGE_MISSED
    if not changed and len(after["messages"]) > len(before["messages"]) and str(got).startswith("messages"):
        return GROWTH_AS_CHANGE
    return NOT_THE_FIRST if any(same(place, got) for place in changed) else WRONG_PLACE


@check(ko="프리픽스가 처음 달라지는 곳을 찾아냅니다.", en="It finds where the prefix first changes.")
def first_change(first_change: Callable, cases: Sequence[tuple] = CHANGES) -> None:
    for earlier, later, changed in cases:
        before, after = small_request(earlier), small_request(later)
        trial = Trial(partial(why_not_compared, before, after), first_change=first_change)
        trial.run(f"before = {before}\nafter = {after}")
        trial.expect("first_change(before, after)", changed[0] if changed else None, partial(why_misplaced, before, after, changed))


CLOCK_IN_SYSTEM = Mistake(
    "clock_in_system",
    ko=("시각이 시스템 프롬프트에 있어서 캐시를 하나도 읽지 못합니다.", "1분만 지나도 그 블록부터 뒤는 모두 새 내용입니다. 요청에서 어차피 매번 새것인 부분은 어디인가요?"),
    en=("The time is in the system prompt, and nothing is read from the cache.", "A minute later, that block and all after it are new. Which part of a request is new each time anyway?"),
)
CLOCK_BEFORE_CHAT = Mistake(
    "clock_before_chat",
    ko=("규정집은 읽지만, 시각이 대화보다 앞에 있어서 대화는 매번 새로 씁니다.", "시스템 프롬프트는 맨 끝까지도 모든 메시지보다 앞입니다. 시각을 더 뒤로 보내세요."),
    en=("The handbook is read, but the time comes before the conversation, which is written afresh each turn.", "Even the end of the system prompt is before every message. Move the time further on."),
)
TOOLS_REORDERED = Mistake(
    "tools_reordered",
    ko=("도구의 순서나 내용이 직전 요청과 다릅니다.", "도구는 프리픽스의 맨 앞입니다. 어떤 순서로 받든 늘 같은 순서로 보내려면 어떻게 할까요?"),
    en=("The tools do not go out as they did in the previous request.", "They are the very start of the prefix. How can they leave in one order, whatever order they came in?"),
)
CLOCK_LOST = Mistake(
    "clock_lost",
    ko=("모델에게 지금 시각을 알려 주지 않습니다.", "캐시를 살리려고 필요한 정보를 버릴 수는 없습니다. `now`를 지우지 말고 옮기세요."),
    en=("The model is no longer told the time.", "It needs that, cache or no cache. Move `now` instead of deleting it."),
)
PROMPT_INCOMPLETE = Mistake(
    "prompt_incomplete",
    ko=("요청에 담겨야 할 것이 빠졌거나 달라졌습니다.", "`offered`의 모든 도구, 시스템 프롬프트의 규정집, 받은 그대로의 `history`, 그 뒤의 질문이 있어야 합니다."),
    en=("Something that the request must hold is missing or altered.", "It needs every tool of `offered`, the handbook in the system prompt, `history` as it was given, and then the question."),
)
NOT_READ = Mistake(
    "not_read",
    ko=("캐시에서 읽어야 할 만큼 읽지 못합니다.", "두 표시가 그대로 있나요? 표시 앞에 요청마다 달라지는 것은 없나요?"),
    en=("Less is read from the cache than should be.", "Are both marks still there? Does anything before them differ from request to request?"),
)

VISITS = [
    ("Minji", "09:01", "get_order search_docs calculate"),
    ("Minji", "09:02", "get_order search_docs calculate"),
    ("Minji", "09:04", "calculate get_order search_docs"),
    ("Jun", "09:07", "search_docs calculate get_order"),
    ("Minji", "09:08", "search_docs get_order calculate"),
    ("Jun", "09:08", "get_order calculate search_docs"),
]


def require_whole_prompt(trial: Trial, request: Json, history: list[Json], question: str, offered: list[Json], now: str) -> None:
    old, added = request["messages"][: len(history)], request["messages"][len(history) :]
    system, new = text_in(request["system"]), "\n".join(text_in(message["content"]) for message in added)
    tools = request.get("tools", [])
    needs = [
        (PROMPT_INCOMPLETE, "offered", len(tools) == len(offered) and all(tool in tools for tool in offered)),
        (PROMPT_INCOMPLETE, "handbook", handbook() in system),
        (PROMPT_INCOMPLETE, "history", old == bare_prompt({"messages": history})["messages"]),
        (PROMPT_INCOMPLETE, "question", question in new),
        (CLOCK_LOST, "now", now in new + system + json.dumps(tools)),
    ]
    for mistake, name, is_there in needs:
        if not is_there:
            trial.fail(mistake, say(f"요청 속의 {name}", f"{name}, in the request"), say("있음", "there"), say("없거나 달라짐", "missing or altered"))


@check(ko="시각을 알려 주면서도, 지난 대화와 규정집을 캐시에서 읽습니다.", en="The model is told the time, and the past and the handbook come from the cache.")
def the_clock(next_request: Callable, visits: Sequence[tuple[str, str, str]] = VISITS) -> None:
    trial = Trial(why_not_sent, next_request=next_request, client=agentlib.client(lambda request: "OK"))
    histories: dict[str, list[Json]] = {}
    sizes: dict[str, int] = {}
    previous: Json = {}
    for (customer, now, order), question in zip(visits, questions(), strict=False):
        arguments = {"history": histories.get(customer, []), "offered": shop.schemas(*order.split())}
        trial.names.update(deepcopy(arguments))
        turns = len(arguments["history"])
        trial.note(f"{customer}: history는 메시지 {turns}개, offered는 {order.split()}", f"{customer}: history has {turns} messages, and offered is {order.split()}")
        trial.run(f"request = next_request(history, {question!r}, offered, {now!r})")
        made = sent_as_made(trial, "request", arguments)
        request, usage = bare_prompt(made), trial.value("usage")
        require_whole_prompt(trial, request, question=question, now=now, **arguments)
        read, least = parts_of(usage)[0], sizes.get(customer, estimate_text(handbook()) if previous else 0)
        if read < least:
            clock = (CLOCK_BEFORE_CHAT if read else CLOCK_IN_SYSTEM) if now in text_in(request["system"]) else NOT_READ
            mistake = clock if request["tools"] == previous["tools"] else TOOLS_REORDERED
            trial.fail(mistake, "cache_read_input_tokens", say(f"{least} 이상", f"at least {least}"), str(read))
        histories[customer], sizes[customer], previous = [*made["messages"], assistant("OK")], sum(parts_of(usage)), request


COMPACTED_TOO_SOON = Mistake(
    "compacted_too_soon",
    ko=("`high`를 넘지 않았는데 기록을 바꾸거나 요약을 요청합니다.", "`high`와 같을 때까지는 아무것도 하지 않습니다. 손대지 않은 기록이라야 캐시에서 읽힙니다."),
    en=("The history is not over `high`, yet it is changed or summarised.", "Up to and including `high`, do nothing. Only an untouched history is read from the cache."),
)
NOTHING_IS_OLD = Mistake(
    "nothing_is_old",
    ko=("요약할 메시지가 없는데 기록을 바꾸거나 요약을 요청합니다.", "목표와 최근 부분 사이가 비어 있으면, 요약해 봐야 요금이 들고 캐시만 깨집니다."),
    en=("There is nothing to summarise, yet the history is changed or a summary is asked for.", "With nothing between the goal and the tail, a summary only costs money and breaks the cache."),
)
NOT_COMPACTED = Mistake(
    "not_compacted",
    ko=("`high`를 넘었는데 기록이 그대로입니다.", "`size`에는 목표까지 포함한 기록 전체를 넘깁니다. 남길 최근 부분이 하나도 없을 때도 압축합니다."),
    en=("The history is over `high`, and comes back as it was.", "Measure all of it with `size`, the goal included. Compact even when no tail can be kept."),
)
TAIL_STARTS_WRONG = Mistake(
    "tail_starts_wrong",
    ko=("최근 부분이 user 메시지로 시작합니다.", "그 메시지가 도구 결과라면 짝을 잃습니다. 크기뿐 아니라 역할도 확인하세요."),
    en=("The tail begins with a user message.", "If that holds a tool result, it is orphaned. Look at the role as well as the size."),
)
TAIL_TOO_LONG = Mistake(
    "tail_too_long",
    ko=("남긴 최근 부분이 `low`보다 큽니다.", "조금만 줄이면 곧 다시 압축하게 됩니다. `high`는 언제 줄일지를, `low`는 얼마나 남길지를 정합니다."),
    en=("The tail that you keep is larger than `low`.", "Cut only a little, and you will soon be compacting again. `high` says when, and `low` says how much stays."),
)
TAIL_TOO_SHORT = Mistake(
    "tail_too_short",
    ko=("최근 부분을 더 길게 남길 수 있습니다.", "조건에 맞는 것 가운데 가장 긴 것을 남깁니다. 크기는 최근 부분만 재고, `low`와 같아도 됩니다."),
    en=("A longer tail would have fitted.", "Keep the longest that qualifies. Measure the tail alone, and exactly `low` is allowed."),
)
NOT_A_HISTORY = Mistake(
    "not_a_history",
    ko=("메시지의 리스트를 반환하지 않았습니다.", "압축하지 않을 때도 기록을 반환해야 합니다. 모든 경우가 `return`으로 끝나나요?"),
    en=("It did not return a list of messages.", "A history must come back even when nothing is compacted. Does every path end in a `return`?"),
)
WRONG_HISTORY = Mistake(
    "wrong_history",
    ko=("반환한 것이 목표, 요약, 최근 부분으로 된 리스트가 아닙니다.", "목표와 최근 부분은 그대로 두고, 그 사이에 요약을 담은 user 메시지 하나를 넣으세요."),
    en=("That is not a list of the goal, the summary and the tail.", "The goal and the tail stay as they are, with one user message between them that holds the summary."),
)
WRONG_OLD = Mistake(
    "wrong_old",
    ko=("`summarise`를 정해진 대로 호출하지 않았습니다.", "목표와 최근 부분 사이의 메시지를 모두 리스트에 담아 한 번만 호출합니다. 호출할 때마다 요금이 듭니다."),
    en=("`summarise` is not called as it should be.", "Call it once, with a list of all the messages between the goal and the tail. Each call is paid for."),
)
JOB = "u10 a10 u30 a10 u30 a10 u30"
# Each message's role and size (with =n, it repeats message n), `high`, `low`, and the index at which the tail begins, or None to change nothing.
ROOM = [
    (JOB, 200, 50, None),
    (JOB, 130, 50, None),
    (JOB, 100, 50, 5),
    (JOB, 129, 80, 3),
    (JOB, 100, 79, 5),
    (JOB, 100, 39, 7),
    ("u10 u20 a10 u30 a10 u30", 100, 80, 2),
    ("u10 a10 u30 u10 a10 u20 u10", 60, 55, 4),
    (JOB, 125, 120, None),
    ("u90", 50, 20, None),
    ("u10 a10 u30 a10", 50, 10, 3),
    ("u10 a10 u30 a10 u30 a10", 60, 50, 3),
    ("u10 a10 u30 a10=1 u30=2 a10=1 u30=2", 100, 40, 5),
    ("u10 a10 u30 u10=0 a10 u30", 90, 40, 4),
    ("u10 u20 u30", 50, 50, 3),
    ("u10 a10 u30", 40, 0, 3),
    ("u10 a30", 30, 29, 2),
    ("u10 a30", 30, 30, None),
    (JOB, 130, 0, None),
]


def characters(messages: list[Json]) -> int:
    return sum(len(text_in(message["content"])) for message in messages)


def why_miscut(messages: list[Json], low: int, got: Any) -> Mistake:
    names = [message["content"].rstrip(".") for message in messages]
    if got == names:
        return NOT_COMPACTED
    start = next((start for start in range(1, len(names) + 1) if got == ["m0", "summary", *names[start:]]), None)
    if start is None:
        return WRONG_HISTORY
    tail = messages[start:]
    return TAIL_TOO_LONG if characters(tail) > low else TAIL_STARTS_WRONG if tail and tail[0]["role"] == "user" else TAIL_TOO_SHORT


def try_compacting(compact_seldom: Callable, notes: str, outline: str, high: int, low: int, start: int | None) -> None:
    words = [word.partition("=") for word in outline.split()]
    messages = [(user if word[0] == "u" else assistant)(f"m{repeats or index}".ljust(int(word[1:]), ".")) for index, (word, _, repeats) in enumerate(words)]
    summarised = []

    def name_of(message: Any) -> str:
        if isinstance(message, dict) and set(message) == {"role", "content"}:
            if message in messages:
                return message["content"].rstrip(".")
            if message["role"] == "user" and notes in text_in(message["content"]):
                return "summary"
        return repr(message)[:60]

    def names(found: Any) -> Any:
        return list(map(name_of, found)) if isinstance(found, list) else repr(found)[:200]

    def summarise(old: list[Json]) -> str:
        summarised.append(names(old))
        return notes

    trial = Trial(compact_seldom=compact_seldom, messages=deepcopy(messages), size=characters, summarise=summarise)
    listing = ", ".join(f"{name_of(message)} {message['role']} {characters([message])}" for message in messages)
    trial.note(f"messages의 이름, 역할, 크기: {listing}", f"messages, by name, role and size: {listing}")
    trial.run(f"result = compact_seldom(messages, {high}, {low}, size, summarise)")
    trial.expect("messages", messages, INPUT_CHANGED)
    result, everything = names(trial.value("result")), names(messages)
    if start is None:
        wanted, calls = everything, []
        bad_result = bad_calls = COMPACTED_TOO_SOON if characters(messages) <= high else NOTHING_IS_OLD
    else:
        wanted, calls = ["m0", "summary", *everything[start:]], [everything[1:start]]
        bad_result, bad_calls = why_miscut(messages, low, result), WRONG_OLD
    if not isinstance(result, list):
        trial.fail(NOT_A_HISTORY, "result", str(wanted), result)
    if result != wanted:
        trial.fail(bad_result, "result", str(wanted), str(result))
    if summarised != calls:
        trial.fail(bad_calls, say("summarise가 받은 것", "summarise was given"), str(calls), str(summarised))


@check(ko="꼭 필요할 때만, 한 번에 넉넉히 압축합니다.", en="It compacts only when it must, and then makes plenty of room.")
def compact_seldom(compact_seldom: Callable, cases: Sequence[tuple] = ROOM, notes: str = "P-7 is late.") -> None:
    for case in cases:
        try_compacting(compact_seldom, notes, *case)
