"""Question families for lesson 19: asking a trace a question, and what gets written when work fails."""

from autograde.questions import Mistake, family, prediction, writing

ONE_LEVEL_ONLY = Mistake(
    "one_level_only",
    ko=("바로 아래의 자식만 봅니다.", "자식에게도 자식이 있을 수 있습니다. 같은 질문을 자식에게 다시 해 보세요."),
    en=("Only the direct children are looked at.", "A child can have children. Ask the same question of each."),
)
WRONG_EVENTS_PICKED = Mistake(
    "wrong_events_picked",
    ko=("빼야 할 자손까지 들어갑니다.", "문제는 자손 가운데 어떤 것만 고르라고 하나요?"),
    en=("Descendants that should be left out are included.", "Which of the descendants does the task ask for?"),
)
TIMES_MISREAD = Mistake(
    "times_misread",
    ko=("`start`와 `end`를 문제와 다르게 씁니다.", "이벤트는 겹칠 수 있고, 늦게 끝났다고 늦게 시작했거나 오래 걸린 것은 아닙니다."),
    en=("`start` and `end` are not used as the task says.", "Events can overlap, and one that ends later need not have started later, or taken longer."),
)
FINALLY_MISREAD = Mistake(
    "finally_misread",
    ko=("마지막 기록이 언제 실행되는지 잘못 읽었습니다.", "`finally`는 `return`이나 예외 뒤에도 실행되고, `try` 다음의 평범한 줄은 그렇지 않습니다."),
    en=("You misread when the closing line runs.", "`finally` runs even after a `return` or an exception. A plain line after the `try` does not."),
)
FAILURE_MISFOLLOWED = Mistake(
    "failure_misfollowed",
    ko=("예외가 어디까지 가는지 잘못 따라갔습니다.", "`except`가 그 예외를 잡나요? 잡은 뒤에 다시 내나요?"),
    en=("You lost track of how far the exception goes.", "Does the `except` catch it? Does it raise it again?"),
)

# The lines that add one child's share to `found`, and their words.
SCOPES = [
    (['if event.kind != "agent":', "    found += [event] + below(event.id)"],
     '`"agent"` 이벤트와 그 아래 전부를 뺀 것', 'leave out every `"agent"` event, with all that is under it'),
    (["found += below(event.id) or [event]"], "자식이 없는 것", "take only those that have no children"),
    (['if event.kind == "tool":', "    found.append(event)", "found += below(event.id)"],
     '`kind`가 `"tool"`인 것', 'take only those whose `kind` is `"tool"`'),
]
# What is returned, what is returned by mistake, and its words.
MEASURES = [
    ("max(e.end for e in picked) - min(e.start for e in picked)", "sum(e.end - e.start for e in picked)",
     "그중 가장 이른 시작부터 가장 늦은 끝까지의 시간", "the time from their earliest start to their latest end"),
    ("max(picked, key=lambda e: e.end - e.start).id", "max(picked, key=lambda e: e.end).id",
     "그중 가장 오래 걸린 것의 `id`(동점은 없습니다)", "the `id` of the one that took longest (there are no ties)"),
    ("[e.id for e in sorted(picked, key=lambda e: e.start)]", "[e.id for e in sorted(picked, key=lambda e: e.end)]",
     "그 `id`를 먼저 시작한 순서로 담은 리스트(동점은 없습니다)", "a list of their `id`s, earliest start first (there are no ties)"),
]
# Children come before their parents, as in a file, and no two events start together or take equally long.
HIDDEN_TRACE = [
    ("h", "g", "tool", 6, 9), ("g", "f", "agent", 5, 17), ("f", "a", "tool", 4, 19), ("i", "g", "model", 10, 16),
    ("c", "b", "model", 2, 12), ("d", "b", "tool", 3, 8), ("b", "a", "tool", 1, 18), ("j", "a", "model", 20, 21),
    ("a", None, "agent", 0, 30), ("k", "lost", "tool", 7, 40),
    ("n", "m", "tool", 52, 72), ("o", "m", "tool", 53, 55), ("m", "l", "model", 51, 73), ("p", "l", "tool", 70, 74),
    ("r", "q", "model", 76, 101), ("q", "l", "agent", 75, 102), ("l", None, "agent", 50, 110),
]


@family(ko="트레이스에 묻기", en="Asking a trace", minutes=9)
def asking_a_trace(rng):
    scope, scope_ko, scope_en = rng.choice(SCOPES)
    measure, other_measure, measure_ko, measure_en = rng.choice(MEASURES)

    def code(scope=scope, measure=measure):
        lines = "\n                            ".join(scope)
        return f"""
            def survey_branch(events, top):
                def below(parent):
                    found = []
                    for event in events:
                        if event.parent == parent:
                            {lines}
                    return found

                picked = below(top)
                if not picked:
                    return None
                measure = {measure}
                return len(picked), measure
        """

    def call(top, rows=HIDDEN_TRACE):
        return f"survey_branch([TraceSpan(*row) for row in {rows}], {top!r})"

    return writing(
        task=(
            f"""
            `survey_branch(events, top)`을 완성하세요. `events`는 `TraceSpan`의 리스트이고, 순서는 정해져 있지 않습니다.

            - `id`가 `top`인 이벤트의 자손(깊이와 상관없이, 자신은 빼고) 가운데 {scope_ko}을 고릅니다.
            - 고른 것이 없으면 `None`을 반환합니다. 있으면 튜플을 반환합니다. 첫째는 고른 것의 개수, 둘째는 {measure_ko}입니다.
            """,
            f"""
            Write `survey_branch(events, top)`. `events` is a list of `TraceSpan`s, in any order.

            - Of the descendants, however deep, of the event whose `id` is `top` (not that event itself), {scope_en}.
            - If that leaves none, return `None`. Otherwise return a tuple: how many there are, and {measure_en}.
            """,
        ),
        given="""
            from dataclasses import dataclass

            @dataclass
            class TraceSpan:
                id: str
                parent: str
                kind: str
                start: int
                end: int

            desk_spans = [
                TraceSpan("read", "helper", "tool", 3, 5),
                TraceSpan("helper", "hire", "agent", 2, 8),
                TraceSpan("hire", "desk", "tool", 1, 9),
                TraceSpan("ask", "desk", "model", 9, 12),
                TraceSpan("desk", None, "agent", 0, 13),
            ]
        """,
        starter="def survey_branch(events, top):\n    raise NotImplementedError()",
        answer=code(),
        examples=[f'survey_branch(desk_spans, "{top}")' for top in ("desk", "helper", "ask")],
        hidden=[[call("a"), call("b"), call("j"), call("a", [])], [call("l"), call("f"), call("g"), call("l", HIDDEN_TRACE[::-1])]],
        wrong=[
            (ONE_LEVEL_ONLY, code(scope=[line.replace("below(event.id)", "[]") for line in scope])),
            (WRONG_EVENTS_PICKED, code(scope=["found += [event] + below(event.id)"])),
            (TIMES_MISREAD, code(measure=other_measure)),
        ],
        explanation=(
            f"`parent`가 맞는 자식을 찾고 그 자식에게 같은 질문을 되풀이하면, 순서나 깊이와 상관없이 자손에 닿습니다. 그러면서 {scope_ko}을 모읍니다. "
            f"모은 것이 있으면 답은 그 개수와 `{measure}`입니다.",
            f"Find the children by `parent`, and ask the same of each: that reaches the descendants in any order and at any depth. On the way, {scope_en}. "
            f"If any are picked, the answer is their number and `{measure}`.",
        ),
    )


@family(ko="실패할 때 남는 기록", en="What a failure leaves written", minutes=4)
def what_a_failure_leaves(rng):
    caught, reraises = rng.choice([("LookupError", True), ("LookupError", False), ("ValueError", True)])
    has_finally = rng.random() < 0.7 or caught == "ValueError"
    first, second, third = rng.sample(["find", "read", "pay", "mail"], 3)
    failing, nested = rng.choice([(first, 0), (second, 0), (second, 1)])
    works = {name: 'lambda: {}["A-9999"]' if name == failing else "lambda: 0" for name in (first, second, third)}
    calls = [f'traced("{name}", {work})' for name, work in works.items()]
    calls[nested] = f'traced("sub", lambda: {calls[nested]})'

    def code(caught=caught, reraises=reraises, has_finally=has_finally):
        again = "\n                    raise" if reraises else ""
        closing = "finally:\n                    " if has_finally else ""
        return f"""
            written = []

            def traced(name, work):
                try:
                    work()
                except {caught}:
                    written.append("!"){again}
                {closing}written.append(name)

            try:
                {calls[0]}
                {calls[1]}
                {calls[2]}
            except KeyError:
                written.append("end")
        """

    if caught == "ValueError":
        fate = ("`KeyError`는 `ValueError`가 아니어서 `traced`에 잡히지 않고 맨 바깥까지 갑니다.", "A `KeyError` is no `ValueError`, so it passes through `traced` to the very outside.")
    elif reraises:
        fate = ("`KeyError`는 `LookupError`의 하위 클래스라서 지나는 `traced`마다 잡혔다가 다시 나갑니다.", "A `KeyError` is a `LookupError`, so each `traced` on its way catches it and raises it again.")
    else:
        fate = ("`KeyError`는 가장 안쪽 `traced`에 잡혀 거기서 끝나고, 나머지는 계속 실행됩니다.", "The innermost `traced` catches the `KeyError`, which ends there, and the rest goes on.")
    closes = (
        ("`finally`는 어느 경우에나 이름을 적고, 자식이 부모보다 먼저입니다.", "`finally` writes the name either way, a child's before its parent's.")
        if has_finally
        else ("`finally`가 없으므로 예외가 빠져나가지 않은 호출만 이름을 적고, 자식이 부모보다 먼저입니다.", "With no `finally`, a name is written only if no exception gets out, a child's before its parent's.")
    )
    return prediction(
        code=code(),
        asked=["written"],
        wrong=[
            (FINALLY_MISREAD, code(has_finally=not has_finally)),
            (FAILURE_MISFOLLOWED, code(caught="LookupError", reraises=not reraises)),
        ],
        explanation=(f"`{failing}` 작업이 실패합니다. {fate[0]} {closes[0]}", f"`{failing}` fails. {fate[1]} {closes[1]}"),
    )
