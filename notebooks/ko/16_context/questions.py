"""A question family for lesson 16: what a cut does to a history."""

from autograde.questions import Mistake, choice, family

OPTIONS = {
    "orphan": ("호출이 없는 결과가 있어서 API가 거절합니다.", "It is refused: a result has lost its call."),
    "unanswered": ("결과가 없는 호출이 있어서 API가 거절합니다.", "It is refused: a call has lost its result."),
    "thinking": ("thinking 블록보다 앞에 있는 대화가 바뀌어서 API가 거절합니다.", "It is refused: what precedes a thinking block has changed."),
    "goal": ("API는 받지만, 모델이 목표를 모릅니다.", "It is accepted, but the goal has gone."),
    "sound": ("API가 받고, 목표도 남아 있습니다.", "It is accepted, and the goal is there."),
}
MISTAKES = {
    "orphan": Mistake(
        "no_result_orphaned",
        ko=("남은 결과에는 모두 호출이 있습니다.", "`kept`를 직접 적고, 결과마다 바로 앞을 보세요."),
        en=("Every result that is kept has its call.", "Write `kept` out, and look just before each result."),
    ),
    "unanswered": Mistake(
        "no_call_unanswered",
        ko=("남은 호출에는 모두 결과가 있습니다.", "슬라이스는 끝 위치 바로 앞에서 멈춥니다. 호출마다 바로 뒤를 보세요."),
        en=("Every call that is kept has its result.", "A slice stops just before its end position. Look just after each call."),
    ),
    "thinking": Mistake(
        "no_signature_broken",
        ko=("앞에 있는 대화가 바뀐 thinking 블록은 없습니다.", "그 블록이 남아 있나요? 남았다면 바뀐 곳은 그 앞인가요, 뒤인가요?"),
        en=("No thinking block has had its past changed.", "Is that block kept? If so, is the change before it or after it?"),
    ),
    "goal": Mistake(
        "goal_is_not_the_trouble",
        ko=("목표만 잃은 경우가 아닙니다.", "`kept`의 첫 항목은 무엇인가요?"),
        en=("This is not a case of a lost goal.", "What is the first item of `kept`?"),
    ),
    "sound": Mistake(
        "damage_overlooked",
        ko=("이렇게 자르면 무언가가 깨집니다.", "`kept`를 직접 적고, 목표와 짝과 thinking을 차례로 확인하세요."),
        en=("This cut does break something.", "Write `kept` out. Check the goal, the pairs and the thinking in turn."),
    ),
}
REASONS = {
    "orphan": ("`{}` 앞에 그 호출이 없어서 짝 잃은 결과가 됩니다.", "`{}` has no call before it, so it is an orphaned result."),
    "unanswered": ("`{}` 뒤에 와야 할 결과가 잘려 나갔습니다.", "The result that must follow `{}` was cut away."),
    "thinking": ("`{}` 앞의 내용이 달라져서 서명이 맞지 않습니다.", "What comes before `{}` has changed, so its signature no longer fits."),
    "goal": ("API의 규칙은 모두 지켰지만 `{}` 메시지가 없습니다.", "No rule of the API is broken, but `{}` is missing."),
    "sound": ("목표와 짝이 모두 남았고, 앞에 있는 대화가 바뀐 thinking 블록도 없습니다.", "The goal and the pairs are whole, and no thinking block follows a change."),
}


def faults_of(kept, history):
    """Each rule that `kept` breaks, with the message that breaks it."""
    found = {} if "goal" in kept else {"goal": "goal"}
    for place, message in enumerate(kept):
        before, after = ["", *kept][place], [*kept, ""][place + 1]
        if message.startswith("result") and not before.endswith(f"call {message[-1]}"):
            found["orphan"] = message
        if "call" in message and after != f"result {message[-1]}":
            found["unanswered"] = message
        if "thinking" in message and kept[:place] != history[: history.index(message)]:
            found["thinking"] = message
    return found


def draw_cut(rng):
    thinks, aside = rng.randrange(1, 5), rng.randrange(1, 5)
    rows = [['"goal"']]
    for step in range(1, 5):
        call = f'"thinking + call {step}"' if step == thinks else f'"call {step}"'
        rows.append([call, f'"result {step}"', *['"aside"'] * (step == aside)])
    head, keep = rng.randrange(1, 5), rng.randrange(2, 6)
    start = rng.choice(["", f"history[:{head}] + ", f"history[:{head}] + ", "[history[0]] + "])
    middle = rng.choice(["", '["summary"] + ']) if start else '["summary"] + '
    tail = rng.choice([f"history[-{keep}:]", f"history[{10 - keep}:]", f"history[len(history) - {keep}:]"])
    listed = "".join(f"    {', '.join(row)},\n" for row in rows)
    return f"history = [\n{listed}]\nkept = {start}{middle}{tail}"


@family(ko="자르면 무엇이 깨질까", en="What a cut breaks", minutes=3)
def what_a_cut_breaks(rng):
    # The outcome is drawn first, so that all five are equally likely. A cut with two faults is passed over.
    right = rng.choice(list(OPTIONS))
    while True:
        code, names = draw_cut(rng), {}
        exec(code, names)
        faults = faults_of(names["kept"], names["history"])
        if (list(faults) or ["sound"]) == [right]:
            break

    kept = str(names["kept"]).replace("'", '"')
    reason_ko, reason_en = (words.format(faults.get(right)) for words in REASONS[right])
    return choice(
        rng,
        task=(
            "문자열 하나는 메시지 하나입니다. `goal`은 목표를 적은 사용자의 첫 메시지입니다. `call 1`은 모델의 도구 호출이고 `result 1`은 그 결과이며, `thinking +`가 붙은 호출에는 thinking 블록도 들어 있습니다. `aside`(사용자가 덧붙인 말)와 `summary`(요약)는 사용자 메시지이고, 요약에는 목표(`goal`)가 들어 있지 않습니다. 사용자 메시지는 연달아 와도 됩니다. `history` 대신 `kept`를 API에 보내면 어떻게 될까요?",
            "Each string stands for one message. `goal` is the user's first message, which states the goal. `call 1` is a tool call by the model, and `result 1` is its result. A call marked `thinking +` also holds a thinking block. `aside` (a passing remark) and `summary` are user messages, and the summary does not mention the goal. Several user messages in a row are allowed. What happens when `kept` is sent to the API in place of `history`?",
        ),
        code=code,
        options=OPTIONS,
        right=right,
        wrong=MISTAKES,
        explanation=(f"`kept`는 `{kept}`입니다. {reason_ko}", f"`kept` is `{kept}`. {reason_en}"),
    )
