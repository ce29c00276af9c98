"""Families of questions for lesson 12."""

import agentlib
from autograde.questions import Mistake, choice, family, mending, writing


def rule_broken_by(code):
    """Sends the `messages` that `code` makes to the simulation."""
    # The SDK takes seconds to import, and the other families do without it.
    import anthropic

    from agentlib.offline.errors import broken_rule

    names = {}
    exec(code, names)
    tools = [{"name": "clock", "input_schema": {"type": "object"}}]
    try:
        agentlib.client(["OK"]).messages.create(model=agentlib.MODEL, max_tokens=16, tools=tools, messages=names["messages"])
    except anthropic.BadRequestError as error:
        return broken_rule(error)
    return "accepted"


TWO_PASSES = """
def call(n):
    return {{"type": "tool_use", "id": n, "name": "clock", "input": {{}}}}

def result(n):
    return {{"type": "tool_result", "tool_use_id": n, "content": "09:00"}}

note = {{"type": "text", "text": "OK"}}
messages, results = [{{"role": "user", "content": "A-1001?"}}], []
for ids in {passes}:
    calls = [call(n) for n in ids]
    messages.append({{"role": "assistant", "content": {kept}}})
    {gather}
    {repeat}messages.append({{"role": "user", "content": {sent}}})
"""
# For each gap in that code, the ways to fill it that the API accepts.
SOUND = {
    "passes": ['[["a", "b"], ["c"]]', '[["a"], ["b", "c"]]', '[["a", "b"], ["c", "d"]]'],
    "kept": ["calls", "[note] + calls"],
    "gather": ["results = [result(n) for n in ids]", 'results = [result(block["id"]) for block in calls]'],
    "repeat": [""],
    "sent": ["results", "results + [note]"],
}
# For each rule, the ways to break it and no other: what fills the gaps, and why that is wrong.
FAULTS = {
    "unanswered_call": [
        ({"gather": "results = [result(ids[-1])]"}, "호출이 둘인 응답에서 마지막 호출에만 답합니다.", "Of a reply's two calls, only the last is answered."),
        ({"gather": "for n in ids:\n        results = [result(n)]"}, "안쪽 반복문이 `results`를 매번 덮어써서 마지막 결과만 남습니다.", "The inner loop replaces `results` each time, so only the last result is left."),
        ({"sent": "results[:1] + [note]"}, "호출이 둘인 응답에서 첫 결과만 보냅니다.", "For a reply with two calls, only the first result is sent."),
    ],
    "text_before_results": [
        ({"sent": "[note] + results"}, "`user` 메시지에서 `note`가 결과보다 앞에 옵니다.", "In the `user` message, `note` comes before the results."),
        ({"gather": "results = [note]\n    results += [result(n) for n in ids]"}, "`results`가 `note`로 시작하므로 글이 결과보다 앞에 옵니다.", "`results` starts with `note`, so text comes before the results."),
    ],
    "orphan_result": [
        ({"kept": "[note]"}, "모델의 메시지에 글만 남기고 호출을 버렸습니다.", "The model's message keeps its text, and loses its calls."),
        ({"kept": "[note, calls[-1]]"}, "모델의 메시지에 마지막 호출만 남기고 결과는 둘 다 보냅니다.", "The model's message keeps only its last call, yet both results are sent."),
        ({"gather": "results = results + [result(n) for n in ids]"}, "`results`를 비우지 않아 첫 차례의 결과가 둘째 차례에도 들어갑니다.", "`results` is never emptied, so the first pass's results go into the second pass too."),
    ],
    "repeated_result": [
        ({"repeat": "for n in ids:\n        ", "sent": "results"}, "결과 전체를 담은 메시지를 호출의 수만큼 추가합니다.", "The message with all the results is added once for each call."),
        ({"sent": "results + [result(ids[-1])]"}, "`results`에 이미 있는 마지막 결과를 한 번 더 넣습니다.", "The last result is in `results` already, and is added again."),
    ],
    "accepted": [
        ({"sent": "results + [note]"}, "`note`는 결과 뒤에 오므로 괜찮습니다.", "`note` comes after the results, which is allowed."),
        ({"kept": "[note] + calls"}, "모델의 메시지에서는 글이 호출보다 앞에 와도 됩니다.", "In the model's message, text may come before the calls."),
    ],
}
RULES = {
    "unanswered_call": ("모든 호출은 바로 다음 `user` 메시지에서 결과를 받아야 합니다.", "Every call needs a result in the very next `user` message."),
    "text_before_results": ("`user` 메시지에서 결과보다 앞에는 글이 올 수 없습니다.", "In a `user` message, any text must come after the results."),
    "orphan_result": ("결과는 바로 앞 `assistant` 메시지에 있는 호출을 가리켜야 합니다.", "A result must point at a call in the latest `assistant` message before it."),
    "repeated_result": ("다음 `assistant` 메시지가 오기 전에 한 호출에 두 번 답하면 안 됩니다.", "No call may be answered twice before the next `assistant` message."),
    "accepted": ("어긴 규칙이 없어 API가 요청을 받아 줍니다.", "It breaks no rule, and the API accepts it."),
}
RULE_KEPT = Mistake(
    "rule_is_kept",
    ko=("이 대화는 그 규칙을 지킵니다.", "메시지마다 어떤 블록이 어떤 순서로 들어가는지 `id`와 함께 적어 보세요."),
    en=("This conversation keeps that rule.", "Write down each message's blocks in order, with their ids."),
)
FAULT_MISSED = Mistake(
    "fault_missed",
    ko=("API는 이 대화를 거절합니다.", "두 차례를 모두 따라가며 호출과 결과를 하나씩 짝짓고, 글의 위치도 보세요."),
    en=("The API refuses this conversation.", "Follow both passes, pair each call with one result, and see where the text is."),
)


@family(ko="루프가 어긴 규칙", en="The rule that a loop breaks", minutes=3)
def loop_rules(rng):
    fault, why_ko, why_en = rng.choice(FAULTS[rng.choice(list(FAULTS))])
    code = TWO_PASSES.format(**{gap: rng.choice(ways) for gap, ways in SOUND.items()} | fault)
    rule = rule_broken_by(code)
    return choice(
        rng,
        task=("이 코드는 에이전트 루프 두 차례의 대화 기록을 만듭니다. API는 `user` 메시지가 연달아 오면 하나로 이어서 읽습니다. 완성된 `messages`를 보내면 어느 규칙을 어기나요?", "This code makes the history of two passes of an agent loop. The API allows several `user` messages in a row, and reads them as one. If the finished `messages` is sent, which rule does it break?"),
        code=code,
        options=RULES,
        right=rule,
        wrong=dict.fromkeys(RULES, RULE_KEPT) | {"accepted": FAULT_MISSED},
        explanation=(
            (f"모든 호출이 바로 다음 메시지에서 결과를 하나씩 받습니다. {why_ko}", f"Every call gets one result, in the very next message. {why_en}")
            if rule == "accepted"
            else (f"{why_ko} {RULES[rule][0]}", f"{why_en} {RULES[rule][1]}")
        ),
    )


ONE_CALL_RUN = Mistake(
    "one_call_run",
    ko=("응답의 호출 중 하나만 실행합니다.", "응답 하나에 호출이 여러 개 들어 있을 수 있습니다."),
    en=("Only one of a reply's calls is run.", "One reply can hold several calls."),
)
CAP_OFF = Mistake(
    "cap_off_by_one",
    ko=("한도보다 요청을 하나 더 보냅니다.", "첫 요청도 한 스텝입니다. `limit`이 0이면 응답을 몇 개 읽나요?"),
    en=("It sends one request more than the limit.", "The first request is a step too. How many replies are read when `limit` is 0?"),
)
CAP_HIDDEN = Mistake(
    "cap_hidden",
    ko=("한도에 걸린 실행이 끝난 것처럼 보입니다.", "루프를 끝낸 것이 모델이 아니라 한도일 때는 사유가 따로 있습니다."),
    en=("A run that hit the limit looks finished.", "When the limit ends the loop, and not the model, there is a reason of its own."),
)
HOLD_MISSED = Mistake(
    "hold_missed",
    ko=("보류해야 할 응답에서도 루프가 계속됩니다.", "호출을 실행하기 전에 그 응답에서 무엇을 확인해야 하나요?"),
    en=("The loop goes on past a reply that should be held.", "What must be tested in a reply before its calls are run?"),
)
DRY_RUN = """
def dry_run(replies, limit):
    ran = {start}
    for step in range({cap}):
        stop, calls = replies[step]{early}
        if {is_over}:
            return ran, stop
        if stop == "tool_use" and {is_held}:
            return ran, "held"
        if stop == "tool_use"{has_room}:
            {step}
    return ran, "{at_cap}"
"""
RECORDS = [
    ("실행한 도구의 이름을 순서대로 담은 리스트", "a list of the names of the tools run, in order", "[]", "ran += {}"),
    ("실행한 호출의 개수", "how many calls were run", "0", "ran += len({})"),
    ("호출을 실행한 응답마다 그 호출의 개수를 담은 리스트", "a list with one number for each reply whose calls were run: how many calls that reply had", "[]", "ran.append(len({}))"),
]
PAUSES = [
    ("`pause_turn`이면 아무것도 실행하지 않고 다음 요청으로 넘어갑니다. 그 밖의", "On `pause_turn` it runs nothing, and goes on to the next request. On any other", 'stop not in ("tool_use", "pause_turn")'),
    ("`pause_turn`을 포함해 그 밖의", "On `pause_turn` or any other", 'stop != "tool_use"'),
]
# When a reply is held, in Korean and English; the test; and the calls of such a reply.
HOLDS = [
    ('`"pay"` 호출이 하나라도 있으면', 'any of its calls is to `"pay"`', '"pay" in calls', ["fee", "pay"]),
    ("호출이 세 개 이상이면", "it has three calls or more", "len(calls) >= 3", ["fee", "tax", "fee"]),
    ("호출이 하나도 없으면", "it has no call at all", "not calls", []),
]
LAST_STEPS = [
    ("마지막으로 보낼 수 있는 `limit`번째 요청의 응답이어도 호출을 실행합니다.", "It does so even for the reply to the last request allowed, request number `limit`.", ""),
    ("다만 마지막으로 보낼 수 있는 `limit`번째 요청의 응답이면, 결과를 보낼 수 없으므로 호출을 실행하지 않습니다.", "But it does not run those in the reply to the last request allowed, request number `limit`, since their results could not be sent.", " and step < limit - 1"),
]


@family(ko="루프가 할 일 계산하기", en="Working out what a loop would do", minutes=7)
def dry_runs(rng):
    record_ko, record_en, start, step = rng.choice(RECORDS)
    pause_ko, pause_en, is_over = rng.choice(PAUSES)
    last_ko, last_en, has_room = rng.choice(LAST_STEPS)
    held_ko, held_en, is_held, held_calls = rng.choice(HOLDS)
    parts = {"start": start, "cap": "limit", "early": "", "is_over": is_over, "is_held": is_held, "has_room": has_room, "step": step.format("calls"), "at_cap": "max_steps"}

    def code(**changes):
        return DRY_RUN.format(**parts | changes)

    def run(limit, *replies):
        return f"replies = {list(replies)}\ndry_run(replies, {limit})".replace("'", '"')

    one, two, done, pause = ("tool_use", ["fee"]), ("tool_use", ["find", "fee"]), ("end_turn", []), ("pause_turn", [])
    twice, held = ("tool_use", ["fee", "fee"]), ("tool_use", held_calls)
    return writing(
        task=(
            f"""
            에이전트 루프가 무엇을 할지 계산하는 `dry_run(replies, limit)`을 완성하세요. `replies`는 요청마다 받을 응답을 `(중단 사유, 호출한 도구 이름의 리스트)` 꼴로 담은 리스트이고, 도중에 모자라는 일은 없습니다.

            - 요청은 `limit`번까지만 보냅니다. 그 마지막 요청의 응답으로도 끝나지 않으면 사유는 `"max_steps"`입니다.
            - 중단 사유가 `tool_use`인 응답에 {held_ko}, 그 응답에서는 아무것도 실행하지 않고 사유 `"held"`로 끝납니다. `limit`번째 요청의 응답이어도 그렇습니다.
            - 그 밖의 `tool_use` 응답에서는 호출을 모두 실행합니다. {last_ko}
            - {pause_ko} 중단 사유이면 아무것도 실행하지 않고 그 사유로 끝납니다.
            - 튜플 `(ran, 사유)`를 반환합니다. `ran`은 {record_ko}입니다.
            """,
            f"""
            Write `dry_run(replies, limit)`, which works out what an agent loop would do. `replies` lists the reply that each request would get, as a pair: `(stop reason, list of the names of the tools called)`. The list is always long enough.

            - The loop sends at most `limit` requests. If the reply to the last of them does not end it, its reason is `"max_steps"`.
            - A `tool_use` reply is held if {held_en}. The loop then runs nothing from it, and ends with the reason `"held"`, even at request number `limit`.
            - On any other `tool_use` reply the loop runs all its calls. {last_en}
            - {pause_en} stop reason it runs nothing, and ends with that reason.
            - Return the tuple `(ran, reason)`, where `ran` is {record_en}.
            """,
        ),
        starter="def dry_run(replies, limit):\n    raise NotImplementedError()",
        answer=code(),
        examples=[run(5, two, ("max_tokens", ["pay"])), run(2, one, two), run(5, pause, one, done), run(5, one, held)],
        hidden=[
            [
                run(9, two, twice, one, done, one), run(9, done), run(9, one, ("refusal", ["pay", "fee", "tax"]), done),
                run(9, two, ("pause_turn", ["pay"]), one, ("stop_sequence", [])), run(9, two, held, one, done),
                run(9, ("tool_use", ["pay", "fee"]), done), run(9, ("tool_use", ["repay"]), ("tool_use", ["tax", "pay", "fee", "find"]), done),
            ],
            [run(0, done), run(1, two, done), run(2, two, done), run(3, two, one, two, one, done), run(2, pause, pause, done), run(3, pause, two, one, done), run(1, held, done)],
        ],
        wrong=[
            ("cut_off_call_run", code(early=f"\n        if calls and {is_over}:\n            {step.format('calls')}")),
            (ONE_CALL_RUN, code(step=step.format("calls[:1]"))),
            (HOLD_MISSED, code(is_held="False")),
            (CAP_OFF, code(cap="limit + 1")),
            (CAP_HIDDEN, code(at_cap="end_turn")),
        ],
        explanation=(
            f"잘린 응답에도 호출이 들어 있을 수 있으므로 중단 사유부터 보고, `{is_over}`이면 바로 반환합니다. `tool_use` 응답은 실행하기 전에 `{is_held}` 조건부터 확인합니다. 스텝은 호출이 아니라 요청의 수이므로 응답을 `limit`개까지만 읽습니다. "
            '반복문이 끝까지 돌았다면 모델이 아니라 한도가 끝낸 것이므로 `"max_steps"`입니다.',
            f"A cut-off reply can still hold a call, so look at the stop reason first, and return when `{is_over}`. In a `tool_use` reply, test `{is_held}` before anything runs. A step is a request, not a call, so at most `limit` replies are read. "
            'If the loop runs to its end, it was the limit that stopped it, and the reason is `"max_steps"`.',
        ),
    )


HALF_WRITTEN = Mistake(
    "draft_leaks",
    ko=("남기면 안 되는 차례가 `history`에 남습니다.", "초안은 새 리스트인가요? 초안은 언제, 어떤 경우에 진짜 기록이 되나요?"),
    en=("A turn that should be dropped is left in `history`.", "Is the draft a new list? When, and in which cases, does it become the real history?"),
)
PART_LOST = Mistake(
    "part_of_history_lost",
    ko=("잘 끝난 대화의 일부가 `history`에서 빠집니다.", "앞선 차례, 질문, 호출과 결과, 마지막 답이 모두 초안에 들어가나요?"),
    en=("Part of a conversation that ended well is missing from `history`.", "Does the draft get the earlier turns, the question, each call and result, and the last reply?"),
)
DRAFT_CHAT = """
class DraftChat:
    def __init__(self, results):
        self.results = results
        self.history = []{extra}

    def turn(self, question, calls, text, stop):
        {begin}
        for name in calls:
            {call}
        draft.append(text)
        if {is_kept}:
            self.history = draft{otherwise}
"""
KEPT = [
    ('`stop`이 `"end_turn"`이면', '`stop` is `"end_turn"`', 'stop == "end_turn"'),
    ('`stop`이 `"end_turn"`이나 `"stop_sequence"`이면', '`stop` is `"end_turn"` or `"stop_sequence"`', 'stop in ("end_turn", "stop_sequence")'),
    ('`stop`이 `"end_turn"`이고 `text`가 비어 있지 않으면', '`stop` is `"end_turn"` and `text` is not empty', 'stop == "end_turn" and text'),
]
# What becomes of a turn that is dropped; the attribute and the code for it; the expression that shows it.
DROPPED = [
    ('`history` 뒤에 질문과 `"sorry"`만 덧붙입니다', '`history` gains only the question and `"sorry"`', "", 'self.history += [question, "sorry"]', "chat.history"),
    ("`history`는 그대로 두고, 이미 실행한 `calls`의 이름을 `self.lost`에 이어 붙입니다", "`history` stays as it was, and the names in `calls` are added to the end of `self.lost`, since those tools have already run", "self.lost = []", "self.lost += calls", "chat.history, chat.lost"),
    ("`history`는 그대로 두고, `self.dropped`에 1을 더합니다", "`history` stays as it was, and `self.dropped` goes up by 1", "self.dropped = 0", "self.dropped += 1", "chat.history, chat.dropped"),
]


@family(ko="초안과 대화 기록", en="A draft and the history", minutes=5)
def draft_histories(rng):
    kept_ko, kept_en, is_kept = rng.choice(KEPT)
    dropped_ko, dropped_en, attribute, otherwise, state = rng.choice(DROPPED)
    call = "draft += [name, self.results[name]]"
    parts = {
        "extra": f"\n        {attribute}".rstrip(), "begin": "draft = self.history + [question]", "call": call,
        "is_kept": is_kept, "otherwise": f"\n        else:\n            {otherwise}",
    }
    mistake, bug, why_ko, why_en = rng.choice([
        (HALF_WRITTEN, {"begin": "draft = self.history\n        draft.append(question)"}, "`draft`가 별칭이어서 초안에 쓴 것이 곧바로 기록에 들어갔습니다.", "`draft` was an alias, so all that went into it went straight into the history."),
        (HALF_WRITTEN, {"begin": "self.history.append(question)\n        draft = list(self.history)"}, "복사하기 전에 질문을 진짜 기록에 넣었습니다.", "The question went into the real history before the copy was made."),
        (HALF_WRITTEN, {"call": f"{call}\n            self.history = draft"}, "차례가 어떻게 끝날지 모르는데 호출마다 초안을 기록으로 삼았습니다.", "The draft became the history after each call, before the turn's end was known."),
        (PART_LOST, {"begin": "draft = [question]"}, "초안이 질문만으로 시작해서 앞선 차례가 사라졌습니다.", "The draft began with the question alone, so the earlier turns were lost."),
        (PART_LOST, {"call": "draft += [self.results[name]]"}, "결과만 기록하고 그 호출은 빠뜨렸습니다.", "Each result was recorded without its call."),
    ])

    def after(*turns):
        return "\n".join(['chat = DraftChat({"fee": 5, "stock": 0})', *turns, state])

    def turn(question, calls, text, stop):
        return f"chat.turn{question, calls, text, stop}".replace("'", '"')

    hello = turn("q1", [], "a1", "end_turn")
    failing = [f"try:\n    {turn('q2', ['fee', 'tax'], 'a2', stop)}\nexcept KeyError:\n    chat.history.append(\"raised\")" for stop in ("end_turn", "max_tokens")]
    return mending(
        task=(
            f"""
            `DraftChat`의 `turn(question, calls, text, stop)`은 대화의 한 차례를 기록합니다. `calls`는 호출한 도구 이름의 리스트, `text`는 모델의 마지막 답, `stop`은 중단 사유입니다. 메시지는 간단한 값으로 대신합니다. 버그 하나를 고치세요.

            - 한 차례는 `question`으로 시작합니다. 이어서 `calls`의 이름마다 그 이름과 결과(`self.results[name]`)가 오고, `text`로 끝납니다.
            - {kept_ko} 그 차례 전체를 `history` 뒤에 이어 붙입니다.
            - 그렇지 않으면 {dropped_ko}.
            - 다만 `calls`에 `self.results`에 없는 이름이 있으면, `stop`이 무엇이든 아무것도 바꾸지 않고 `KeyError`를 냅니다.
            """,
            f"""
            In `DraftChat`, `turn(question, calls, text, stop)` records one turn of a conversation, with plain values in place of messages. `calls` lists the names of the tools called, `text` is the model's last reply, and `stop` is the stop reason. Mend the one bug.

            - A turn starts with `question`. Then comes each name in `calls`, followed by its result, `self.results[name]`. The turn ends with `text`.
            - If {kept_en}, the whole turn is added to the end of `history`.
            - Otherwise {dropped_en}.
            - But if any name in `calls` is not in `self.results`, `turn` raises `KeyError` and changes nothing, whatever `stop` is.
            """,
        ),
        starter=DRAFT_CHAT.format(**parts | bug),
        mistake=mistake,
        answer=DRAFT_CHAT.format(**parts),
        examples=[after(hello, turn("q2", ["fee"], "a2", "end_turn")), after(turn("q1", ["fee"], "a1", "max_tokens"))],
        hidden=[
            after(hello, turn("q2", ["stock", "fee", "fee"], "a2", "end_turn")),
            after(hello, turn("q2", ["fee"], "a2", "refusal"), turn("q3", ["stock"], "a3", "max_tokens"), hello),
            after(turn("q1", ["fee"], "a1", "stop_sequence")),
            after(turn("q1", [], "", "end_turn")),
            *(after(hello, each, hello) for each in failing),
        ],
        explanation=(
            f"{why_ko} 초안은 지금까지의 기록을 담은 새 리스트여야 하고, 차례 전체를 적은 뒤 `{is_kept}`일 때만 진짜 기록이 됩니다.",
            f"{why_en} The draft must be a new list that starts with the history so far. It takes the whole turn, and becomes the history only when `{is_kept}`.",
        ),
    )
