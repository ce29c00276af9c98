"""Question families for lesson 13: which `except` catches what, and when to try again."""

from autograde.questions import Mistake, family, mending, prediction, writing

SUBCLASS_MISSED = Mistake(
    "subclass_missed",
    ko=("`except`가 하위 클래스도 잡는다는 것을 놓쳤습니다.", "그 예외의 부모와, 부모의 부모는 무엇인가요?"),
    en=("An `except` catches subclasses too.", "What is that exception's parent, and its parent's parent?"),
)
RAISE_OVERLOOKED = Mistake(
    "raise_overlooked",
    ko=("잡은 예외가 다시 나가야 하는데 거기서 끝납니다.", "`except` 안에 `raise`만 쓰면 어떻게 되나요?"),
    en=("A caught exception ends there, when it should go on.", "What does a bare `raise` do inside an `except`?"),
)
PARENT_FIRST = Mistake(
    "parent_first",
    ko=("하위 클래스의 예외가 부모와 똑같이 처리됩니다.", "맞는 `except`가 둘이면 파이썬은 어느 것을 실행하나요?"),
    en=("A subclass is treated just like its parent.", "When two `except` clauses fit, which one does Python run?"),
)
CATCHES_TOO_MUCH = Mistake(
    "catches_too_much",
    ko=("밖으로 나가야 할 예외까지 잡습니다.", "`except`에 적은 클래스 아래에는 어떤 클래스들이 있나요?"),
    en=("An exception that should get out is caught.", "Which classes come under the one that your `except` names?"),
)
EXCEPTION_REPLACED = Mistake(
    "exception_replaced",
    ko=("잡은 예외 대신 다른 예외가 나갑니다.", "잡은 예외를 그대로 내보내는 데는 한 단어면 됩니다."),
    en=("Another exception gets out in place of the one that was caught.", "One word sends a caught exception on its way."),
)
WRONG_WAY_ON = Mistake(
    "wrong_way_on",
    ko=("예외를 잡은 뒤에 멈출지 계속할지가 문제와 다릅니다.", "그 예외 다음의 항목도 처리해야 하나요?"),
    en=("After an exception it stops, or goes on, against the task.", "Should the items after that one still be tried?"),
)
KIND_NOT_NAMED = Mistake(
    "kind_not_named",
    ko=("실제로 발생한 예외의 클래스 이름을 적지 않습니다.", "메시지는 비어 있을 수 있습니다. 클래스 이름은 어떻게 얻나요?"),
    en=("The class of the exception that was raised is not named.", "A message may be empty. How do you get the class name?"),
)
WAITS_IN_VAIN = Mistake(
    "waits_in_vain",
    ko=("기다려도 나아지지 않을 오류를 재시도합니다.", "같은 요청을 다시 보내면 400은 어떻게 되나요?"),
    en=("An error that waiting cannot cure is retried.", "What becomes of a 400 when the same request is sent again?"),
)
RATE_LIMIT_IS_FINAL = Mistake(
    "rate_limit_is_final",
    ko=("429를 받고 바로 포기합니다.", "400번대라고 모두 잘못된 요청은 아닙니다."),
    en=("It gives up at once on a 429.", "Not every number in the 400s means a faulty request."),
)
TRIES_OR_RETRIES = Mistake(
    "tries_or_retries",
    ko=("시도 횟수와 재시도 횟수를 혼동했습니다.", "첫 시도는 시도에는 들어가지만 재시도에는 들어가지 않습니다."),
    en=("Tries and retries are mixed up.", "The first try is a try, but it is not a retry."),
)
GROWS_TOO_SOON = Mistake(
    "grows_too_soon",
    ko=("대기 시간이 한 단계씩 앞서 갑니다.", "첫 실패 뒤에는 몇 번 곱한 값이어야 하나요?"),
    en=("Every wait is one step ahead.", "After the first failure, how many times should it have grown?"),
)
ONE_LAYER_COUNTED = Mistake(
    "one_layer_counted",
    ko=("안쪽의 재시도를 세지 않았습니다.", "바깥에서 한 번 시도할 때 요청은 몇 번까지 나가나요?"),
    en=("The inner retries are not counted.", "How many requests can one outer try send?"),
)


@family(ko="어느 except가 잡을까", en="Which except catches it", minutes=4)
def which_except_catches(rng):
    def code(parents, first, second, outer, again):
        classes = "".join(f"class {name}({parent}): pass\n" for name, parent in parents.items())
        a, b = ("\n            raise" if letter in again else "" for letter in "ab")
        return f"""{classes}
def handle(error):
    log = []
    try:
        try:
            raise error
        except {first}:
            log.append("a"){a}
        except {second}:
            log.append("b"){b}
    except {outer}:
        log.append("c")
    return log"""

    def under(name):
        return [name, *(each for child in parents if parents[child] == name for each in under(child))]

    def path(name):
        inner = "a" if name in under(first) else "b" if name in under(second) else ""
        return inner if inner and inner not in again else inner + ("c" if name in under(outer) else "!")

    # Until the questions take three paths, on which both a subclass and a bare `raise` matter.
    while True:
        names = rng.sample(["Busy", "Late", "Lost", "Torn"], 4)
        parents = {name: rng.choice(["Exception", *names[:place]]) for place, name in enumerate(names)}
        first, second = rng.sample(names, 2)
        outer, again, raised = rng.choice([*names, "Exception"]), rng.choice(["a", "b", "ab"]), rng.sample(names, 3)
        paths = [path(name) for name in raised]
        by_parent = any(name not in (first, second) and path(name)[0] in "ab" for name in raised)
        if len(set(paths)) == 3 and by_parent and any(len(each) == 2 for each in paths):
            break

    caught_a, caught_b = (", ".join(f"`{name}`" for name in under(each)) for each in (first, second))
    written = f"({first}, KeyError)" if rng.random() < 0.5 else first
    return prediction(
        task=(
            "아래 코드를 실행하고 나면 각 식의 값은 무엇일까요? 실행하지 말고 읽어서 답하세요. 코드에서 정의한 네 클래스도 오류이고, 클래스의 이름이 곧 그 오류의 이름입니다.",
            "After this code has run, what is the value of each expression? Answer by reading it, without running it. The four classes that it defines are errors too, and each goes by its own class name.",
        ),
        code=code(parents, written, second, outer, again),
        asked=[f"handle({name}())" for name in raised],
        may_raise=True,
        wrong=[
            (SUBCLASS_MISSED, code(dict.fromkeys(parents, "Exception"), first, second, outer, again)),
            (RAISE_OVERLOOKED, code(parents, first, second, outer, "")),
        ],
        explanation=(
            f"하위 클래스까지 치면 첫 `except`에는 {caught_a}, 둘째에는 {caught_b} 예외가 맞고, 먼저 맞는 하나만 실행됩니다. "
            f"다시 낸 예외와 아무 데도 맞지 않은 예외는 바깥 `try`로 갑니다. 거기서 `except {outer}`에도 맞지 않으면 함수 밖으로 나갑니다.",
            f"With subclasses, the first `except` fits {caught_a} and the second fits {caught_b}, and only the first that fits is run. "
            f"An exception that is raised again, or fits neither, goes to the outer `try`. Unless `except {outer}` fits it there, it leaves the function.",
        ),
    )


PARCEL_ERRORS = """
    class ParcelError(Exception): pass
    class ParcelLost(ParcelError): pass
    class DepotBusy(ParcelError): pass
    class DepotShut(DepotBusy): pass

    def scan_parcel(item):
        if isinstance(item, Exception):
            raise item
        return item
"""
NOTE = "found.append(type(error).__name__)"
# What an `except` does, and its words.
REACTIONS = {
    NOTE: ("발생한 예외의 클래스 이름(하위 클래스이면 그 하위 클래스의 이름)을 값 대신 담고 다음 항목으로 넘어갑니다", "add the name of the exception's own class (for a subclass, the subclass's name) to the list, and go on to the next item"),
    "continue": ("아무것도 담지 않고 다음 항목으로 넘어갑니다", "add nothing to the list, and go on to the next item"),
    "break": ("멈추고, 그때까지 담은 리스트를 반환합니다", "stop, and return the list so far"),
    "raise": ("그 예외를 그대로 함수 밖으로 내보냅니다", "let the exception out of the function, unchanged"),
}


@family(ko="예외마다 다르게 대응하기", en="A cure for each exception", minutes=5)
def cure_for_each_exception(rng):
    child, parent = rng.choice([("DepotShut", "DepotBusy"), ("DepotBusy", "ParcelError"), ("ParcelLost", "ParcelError")])
    usual = rng.choice([NOTE, "continue", "break"])
    special = rng.choice([each for each in REACTIONS if each != usual])

    def code(*clauses):
        handlers = "".join(
            f"""
                    except {kind}{" as error" if "error" in action else ""}:
                        {action}"""
            for kind, action in clauses
        )
        return f"""
            def survey_parcels(items):
                found = []
                for item in items:
                    try:
                        found.append(scan_parcel(item)){handlers}
                return found
        """

    def with_swapped(old, new):
        return code(*[(kind, new if action == old else action) for kind, action in [(child, special), (parent, usual)]])

    bugs = [
        (PARENT_FIRST, code((parent, usual), (child, special)),
         f"`{child}` 클래스는 `{parent}`의 하위 클래스라서, 먼저 적힌 부모의 `except`가 잡아 버렸습니다. 하위 클래스를 먼저 적어야 합니다.",
         f"`{child}` is a subclass of `{parent}`, so the parent's `except`, written first, took it. The subclass must come first."),
        (CATCHES_TOO_MUCH, code((child, special), ("Exception", usual)),
         f"`except Exception`은 `KeyError` 같은 상관없는 오류까지 숨겼습니다. `{parent}` 예외만 잡으면 나머지는 저절로 나갑니다.",
         f"`except Exception` hid unrelated errors too, such as `KeyError`. Catch only `{parent}`, and the rest get out by themselves."),
    ]
    if NOTE in (usual, special):
        bugs.append((KIND_NOT_NAMED, with_swapped(NOTE, "found.append(str(error))"),
            "`str(error)`는 메시지일 뿐이고 비어 있을 수도 있습니다. 클래스 이름은 `type(error).__name__`입니다.",
            "`str(error)` is only the message, which may be empty. The class name is `type(error).__name__`."))
    if special == "raise":
        bugs.append((EXCEPTION_REPLACED, with_swapped("raise", "raise Exception(error)"),
            f"새 `Exception`을 내면 호출한 쪽이 원래 종류로 잡을 수 없습니다. `{child}` 예외를 그대로 내보내려면 `raise`만 씁니다.",
            f"With a new `Exception` in its place, the caller cannot catch it by its own class. A bare `raise` sends `{child}` on its way."))
    for old, new in [("break", "continue"), ("continue", "break")]:
        if old == usual or (old == special and new != usual):
            kind = parent if old == usual else child
            bugs.append((WRONG_WAY_ON, with_swapped(old, new),
                f"`break`는 반복을 끝내고 `continue`는 다음 항목으로 넘어갑니다. `{kind}` 예외에 필요한 것은 `{old}`입니다.",
                f"`break` ends the loop, and `continue` moves to the next item. `{kind}` calls for `{old}`."))
    mistake, starter, *explanation = rng.choice(bugs)

    def call(kind):
        return f'survey_parcels(["van", {kind}(), "hub"])'

    kinds = ["ParcelError", "ParcelLost", "DepotBusy", "DepotShut", "ValueError"]
    unchanged = [
        f"class ParcelDelayed({child}): pass\nsent, got = {kind}(), None\ntry:\n    survey_parcels([sent])\nexcept {child} as error:\n    got = error\ngot is sent"
        for kind in (child, "ParcelDelayed")
    ]
    return mending(
        task=(
            f"""
            `survey_parcels(items)`는 항목마다 `scan_parcel`을 호출해, 반환된 값을 순서대로 리스트에 담아 반환해야 합니다. `scan_parcel`에서 예외가 발생하면 아래와 같이 처리합니다. 버그 하나를 고치세요.

            - `{child}` 예외(하위 클래스 포함): {REACTIONS[special][0]}.
            - 그 밖의 `{parent}` 예외(하위 클래스 포함): {REACTIONS[usual][0]}.
            - 나머지 예외는 그대로 밖으로 나갑니다.
            """,
            f"""
            `survey_parcels(items)` should call `scan_parcel` on each item, and return a list of the values that it gives, in order. `scan_parcel` may raise an exception, which is handled as below. Mend the one bug in `survey_parcels`.

            - On `{child}`, subclasses included: {REACTIONS[special][1]}.
            - On any other `{parent}`, subclasses included: {REACTIONS[usual][1]}.
            - Every other exception gets out unchanged.
            """,
        ),
        given=PARCEL_ERRORS,
        starter=starter,
        mistake=mistake,
        answer=code((child, special), (parent, usual)),
        examples=[call(child), call(parent), call("KeyError")],
        hidden=[
            *(f'survey_parcels([0, {kind}("A-1002"), "", None, {kind}()])' for kind in kinds),
            f'survey_parcels([{parent}(), "van", {child}(), "van"])',
            *(f"class ParcelDelayed({kind}): pass\n{call('ParcelDelayed')}" for kind, action in [(child, special), (parent, usual)] if action != "raise"),
            *unchanged * (special == "raise"),
            "survey_parcels([])",
        ],
        wrong=[(other, source) for other, source, *_ in bugs if source != starter],
        explanation=explanation,
    )


@family(ko="재시도 계획", en="A plan for retries", minutes=8)
def plan_for_retries(rng):
    first, growth = rng.choice([1, 2, 3, 5]), rng.choice([2, 3])
    bound = first * growth + rng.choice([1, 2])
    spent, confused, limit_ko, limit_en = rng.choice([
        (">=", ">", "첫 시도를 포함한 전체 시도 횟수", "the number of tries in all, the first included"),
        (">", ">=", "첫 시도 뒤에 할 수 있는 재시도 횟수", "the number of retries allowed after the first try"),
    ])
    unaffected_ko, unaffected_en = "기본 대기 시간은 이와 상관없이 위의 규칙대로 늘어납니다.", "The basic wait is not changed by this, and goes on growing as above."
    ending, twist_ko, twist_en = rng.choice([
        (f"min(wait, {bound})", f"기본 대기 시간만큼 기다리되, {bound}초보다 오래 기다리지는 않습니다.", f"The wait is the basic wait, but never more than {bound} seconds."),
        (f"max(wait, {bound}) if status == 429 else wait",
         f"보통은 기본 대기 시간만큼 기다립니다. 다만 429를 받고 재시도할 때는 매번 기본 대기 시간과 {bound}초 가운데 긴 쪽만큼 기다립니다. {unaffected_ko}",
         f"The wait is usually the basic wait. But each time that a 429 is retried, the wait is the basic wait or {bound} seconds, whichever is longer. {unaffected_en}"),
        (f"{bound} if status == 429 else wait",
         f"보통은 기본 대기 시간만큼 기다립니다. 다만 429를 받고 재시도할 때는 매번 기본 대기 시간 대신 {bound}초를 기다립니다. {unaffected_ko}",
         f"The wait is usually the basic wait. But each time that a 429 is retried, the wait is {bound} seconds, whatever the basic wait is. {unaffected_en}"),
        (f"wait + {bound} if status == 529 else wait",
         f"보통은 기본 대기 시간만큼 기다립니다. 다만 529를 받고 재시도할 때는 매번 기본 대기 시간에 {bound}초를 더해 기다립니다. {unaffected_ko}",
         f"The wait is usually the basic wait. But each time that a 529 is retried, the wait is the basic wait plus {bound} seconds. {unaffected_en}"),
    ])

    def code(final="status != 429 and status < 500", spent=spent, power="(self.failures - 1)"):
        return f"""
            class RetryPlan:
                def __init__(self, limit):
                    self.limit = limit
                    self.failures = 0

                def wait_after(self, status):
                    self.failures += 1
                    if {final}:
                        return None
                    if self.failures {spent} self.limit:
                        return None
                    wait = {first} * {growth} ** {power}
                    return {ending}
        """

    def run(limit, *statuses):
        return f"plan = RetryPlan({limit})\n[plan.wait_after(s) for s in {list(statuses)}]"

    def used_up(limit):
        return run(limit, *[500] * (limit + (spent == ">")))

    every_failure_counts = f"plan = RetryPlan({3 - (spent == '>')})\n[plan.wait_after(s) is None for s in [429, 529, 429]]"
    return writing(
        task=(
            f"""
            요청 하나의 재시도를 맡는 클래스 `RetryPlan(limit)`을 완성하세요. 시도가 실패할 때마다 그 상태 코드로 `wait_after(status)`가 호출됩니다. 이 메서드는 기다릴 시간(초)을 반환하거나, 포기한다는 뜻으로 `None`을 반환합니다. 한 번 포기하면 그것으로 끝이어서, 그 인스턴스의 `wait_after`는 다시 호출되지 않습니다.

            - 상태 코드가 429이거나 500 이상일 때만 재시도하고, 그 밖에는 포기합니다.
            - `limit`은 {limit_ko}입니다. 남은 횟수가 없으면 포기합니다.
            - 기본 대기 시간은 첫 실패 뒤에 {first}초이고, 그 뒤로 실패할 때마다 {growth}배가 됩니다.
            - {twist_ko}
            - 인스턴스끼리는 아무것도 공유하지 않습니다.
            """,
            f"""
            Finish `RetryPlan(limit)`, which plans the retries of one request. After each failed try, `wait_after(status)` is called with that try's status code. It returns the number of seconds to wait, or `None` to give up. Giving up is final: that instance's `wait_after` is never called again.

            - Only a status of 429, or of 500 or above, is retried. On any other, the plan gives up.
            - `limit` is {limit_en}. When they are used up, the plan gives up.
            - The basic wait, in seconds, is {first} after the first failure, and is multiplied by {growth} with each further failure.
            - {twist_en}
            - Instances share nothing.
            """,
        ),
        starter="""
            class RetryPlan:
                def __init__(self, limit):
                    raise NotImplementedError()

                def wait_after(self, status):
                    raise NotImplementedError()
        """,
        answer=code(),
        examples=[run(9, 429, 500, 529, 500), run(9, 500, 400), used_up(2)],
        hidden=[
            [run(9, 529, 429, 503, 429, 529, 500), run(9, 429, 429, 404), run(9, 401), run(9, 499), run(9, 599, 501, 428)],
            [used_up(1), used_up(4), *[used_up(0)] * (spent == ">"), every_failure_counts, "one, two = RetryPlan(3), RetryPlan(3)\n[p.wait_after(500) for p in [one, two, one]]"],
        ],
        wrong=[
            (WAITS_IN_VAIN, code(final="status < 400")),
            (RATE_LIMIT_IS_FINAL, code(final="status < 500")),
            (TRIES_OR_RETRIES, code(spent=confused)),
            (GROWS_TOO_SOON, code(power="self.failures")),
        ],
        explanation=(
            f"실패 횟수를 인스턴스에 세어 두면 n번째 실패 뒤의 기본 대기 시간은 `{first} * {growth} ** (n - 1)`입니다. "
            f"`limit`이 {limit_ko}이므로 `n {spent} limit`이면 포기합니다. 400 같은 오류는 기다려도 그대로여서 바로 포기합니다.",
            f"Count the failures on the instance: after failure n, the basic wait is `{first} * {growth} ** (n - 1)`. "
            f"`limit` is {limit_en}, so it gives up when `n {spent} limit`. Waiting cannot cure an error such as 400, so that ends it at once.",
        ),
    )


@family(ko="겹쳐진 재시도", en="Layers of retries", minutes=4)
def layers_of_retries(rng):
    retries, tries = rng.choice([1, 2, 3]), rng.choice([3, 4])
    most = (retries + 1) * tries
    failures = rng.randrange(retries + 2, most + 2)
    last = rng.choice([200, 400])
    stop = rng.choice(["== 200", "!= 529", "in (200, 400)"])
    wait = rng.choice(["2 ** attempt", "3 ** attempt", "2 ** (attempt + 1)", "attempt + 1"])

    def code(inner):
        return f"""
            sent, waits = [], []

            def sdk_send(max_retries):
                for attempt in range({inner}):
                    sent.append(529 if len(sent) < {failures} else {last})
                    if sent[-1] != 529:
                        break
                return sent[-1]

            for attempt in range({tries}):
                if sdk_send(max_retries={retries}) {stop}:
                    break
                waits.append({wait})
        """

    if failures >= most:
        end = (f"모두 529여서 {most}번을 다 씁니다.", f"All get a 529, so all {most} go out.")
    elif last == 400 and stop == "== 200":
        end = (f"{failures + 1}번째부터는 400인데, 바깥 반복문은 남은 시도마다 한 번씩 헛되이 다시 보냅니다.",
               f"From request {failures + 1} on it gets a 400, which the outer loop sends again in vain, once for each try left.")
    else:
        end = (f"{failures + 1}번째 요청의 {last} 응답이 두 반복문을 모두 끝냅니다.", f"Request {failures + 1} gets a {last}, which ends both loops.")
    return prediction(
        code=code("max_retries + 1"),
        asked=["[len(sent), waits]"],
        wrong=[(ONE_LAYER_COUNTED, code("1")), (TRIES_OR_RETRIES, code("max_retries"))],
        explanation=(
            f"바깥 시도 한 번이 요청을 {retries + 1}번까지 보내므로 최대 {tries} × {retries + 1}번입니다. {end[0]} `waits`는 바깥 시도가 `break` 없이 끝날 때마다 하나씩 늘어납니다.",
            f"One outer try sends up to {retries + 1} requests, so there can be {tries} × {retries + 1} in all. {end[1]} `waits` grows by one for each outer try that does not reach its `break`.",
        ),
    )
