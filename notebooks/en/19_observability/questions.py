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
     '자손 가운데 `kind`가 `"agent"`인 이벤트는 빼고, 그렇게 뺀 이벤트의 자손도 모두 뺍니다. 남은 자손을 모두 고릅니다.',
     'Leave out each descendant whose `kind` is `"agent"`, and all the descendants of such an event too. Pick all the rest.'),
    (["found += below(event.id) or [event]"], "자손 가운데 자식이 없는 이벤트만 고릅니다.", "Pick only the descendants that have no children of their own."),
    (['if event.kind == "tool":', "    found.append(event)", "found += below(event.id)"],
     '자손 가운데 `kind`가 `"tool"`인 이벤트만 고릅니다.', 'Pick only the descendants whose `kind` is `"tool"`.'),
    (['if event.kind == "tool":', "    found.append(event)", "else:", "    found += below(event.id)"],
     '자손 가운데 `kind`가 `"tool"`인 이벤트만 고릅니다. 다만 그렇게 고른 이벤트의 자손은 `"tool"`이어도 고르지 않습니다.',
     'Pick only the descendants whose `kind` is `"tool"`. But pick nothing that is a descendant of a picked event, even if it is a `"tool"` too.'),
    (["if any(e.parent == event.id for e in events):", "    found += [event] + below(event.id)"],
     "자손 가운데 자식이 하나라도 있는 이벤트만 고릅니다.", "Pick only the descendants that have at least one child of their own."),
]
# What is returned, what is returned by mistake, and its words.
MEASURES = [
    ("max(e.end for e in picked) - min(e.start for e in picked)", "sum(e.end - e.start for e in picked)",
     "고른 이벤트의 가장 큰 `end`에서 가장 작은 `start`를 뺀 값입니다.", "the largest `end` among the picked events minus the smallest `start` among them."),
    ("max(picked, key=lambda e: e.end - e.start).id", "max(picked, key=lambda e: e.end).id",
     "고른 이벤트 가운데 걸린 시간(`end - start`)이 가장 긴 것의 `id`입니다. 걸린 시간이 서로 같은 이벤트는 없습니다.",
     "the `id` of the picked event that took longest, which is the one with the largest `end - start`. No two events take equally long."),
    ("[e.id for e in sorted(picked, key=lambda e: e.start)]", "[e.id for e in sorted(picked, key=lambda e: e.end)]",
     "고른 이벤트의 `id`를 `start`가 작은 것부터 담은 리스트입니다. `start`가 서로 같은 이벤트는 없습니다.",
     "a list of the picked events' `id`s, smallest `start` first. No two events have the same `start`."),
    ("sum(e.end - e.start for e in picked)", "max(e.end for e in picked) - min(e.start for e in picked)",
     "고른 이벤트마다 걸린 시간(`end - start`)을 구해 모두 더한 값입니다. 시간이 겹쳐도 각각 더합니다.",
     "the sum of the times (`end - start`) that the picked events took, each counted in full even where they overlap."),
    ("max(picked, key=lambda e: e.start).id", "max(picked, key=lambda e: e.end).id",
     "고른 이벤트 가운데 `start`가 가장 큰 것의 `id`입니다. `start`가 서로 같은 이벤트는 없습니다.",
     "the `id` of the picked event with the largest `start`. No two events have the same `start`."),
    ("[e.id for e in sorted(picked, key=lambda e: e.end - e.start)]", "[e.id for e in sorted(picked, key=lambda e: e.end)]",
     "고른 이벤트의 `id`를 걸린 시간(`end - start`)이 짧은 것부터 담은 리스트입니다. 걸린 시간이 서로 같은 이벤트는 없습니다.",
     "a list of the picked events' `id`s, by the time that they took (`end - start`), shortest first. No two events take equally long."),
]
# Children come before their parents, as in a file, and no two events start together or take equally long.
HIDDEN_TRACE = [
    ("h", "g", "tool", 6, 9), ("g", "f", "agent", 5, 17), ("f", "a", "tool", 4, 19), ("i", "g", "model", 10, 16),
    ("c", "b", "model", 2, 12), ("d", "b", "tool", 3, 8), ("b", "a", "tool", 1, 18), ("j", "a", "model", 20, 21),
    ("u", "t", "tool", 24, 31), ("t", "s", "model", 23, 32), ("s", "a", "agent", 22, 41), ("a", None, "agent", 0, 48), ("k", None, "tool", 7, 40),
    ("n", "m", "tool", 52, 72), ("o", "m", "tool", 56, 58), ("m", "l", "model", 51, 73), ("v", "p", "model", 71, 82), ("p", "l", "tool", 70, 83),
    ("x", "w", "tool", 54, 68), ("w", "n", "agent", 53, 69), ("r", "q", "model", 76, 101), ("q", "l", "agent", 75, 102),
    ("z", "y", "model", 97, 101), ("y", "l", "tool", 86, 104), ("e", "l", "tool", 88, 96), ("l", None, "agent", 50, 110),
]


@family(ko="트레이스에 묻기", en="Asking a trace", minutes=12)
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
            `survey_branch(events, top)`을 완성하세요. `events`는 이벤트(`TraceSpan`)의 리스트이고, 순서는 정해져 있지 않습니다. 이벤트의 `parent`는 부모 이벤트의 `id`이고, 부모가 없으면 `None`입니다. `kind`는 `"agent"`, `"model"`, `"tool"` 중 하나이고, `start`와 `end`는 시작한 시각과 끝난 시각입니다.

            - `id`가 `top`인 이벤트의 자손을 찾습니다. 자손은 자식, 자식의 자식처럼 그 아래에 있는 모든 이벤트입니다. `top` 이벤트 자신은 자손이 아닙니다.
            - {scope_ko}
            - 고른 이벤트가 없으면 `None`을 반환합니다.
            - 있으면 두 값의 튜플을 반환합니다. 첫째는 고른 이벤트의 개수입니다. 둘째는 {measure_ko}
            """,
            f"""
            Write `survey_branch(events, top)`. `events` is a list of events (`TraceSpan`s), in any order. An event's `parent` is the `id` of its parent event, or `None` if it has no parent. Its `kind` is `"agent"`, `"model"` or `"tool"`, and `start` and `end` are the times at which it began and ended.

            - Find the descendants of the event whose `id` is `top`. They are its children, their children, and so on. The `top` event itself is not one of them.
            - {scope_en}
            - If no event is picked, return `None`.
            - Otherwise return a tuple of two values. The first is how many events were picked. The second is {measure_en}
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
        examples=[f'survey_branch(desk_spans, "{top}")' for top in ("desk", "hire", "helper", "ask")],
        hidden=[[call("a"), call("b"), call("j"), call("k")], [call("l"), call("f"), call("g"), call("l", HIDDEN_TRACE[::-1])]],
        wrong=[
            (ONE_LEVEL_ONLY, code(scope=[line.replace("below(event.id)", "[]") for line in scope])),
            (WRONG_EVENTS_PICKED, code(scope=["found += [event] + below(event.id)"])),
            (TIMES_MISREAD, code(measure=other_measure)),
        ],
        explanation=(
            f"`parent`가 맞는 자식을 찾고 그 자식에게 같은 질문을 되풀이하면, 순서나 깊이와 상관없이 자손에 닿습니다. {scope_ko} "
            f"고른 것이 있으면 답은 그 개수와 `{measure}`입니다.",
            f"Find the children by `parent`, and ask the same of each: that reaches the descendants in any order and at any depth. {scope_en} "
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
