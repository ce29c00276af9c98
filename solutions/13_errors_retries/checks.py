"""Checks for lesson 13."""

import builtins
import itertools
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anthropic
import httpx2
from anthropic.types import Message
from story import STATUSES, draw_family, try_something_else  # noqa: F401

import agentlib
from agentlib import call, failure, say
from agentlib.blocks import text_in
from agentlib.checking import Mistake, Trial, check, judge, same
from agentlib.offline.script import Call

EXCEPTION_ESCAPED = Mistake(
    "exception_escaped",
    ko=("도구에서 난 예외가 밖으로 새어 나왔습니다.", "도구가 어떤 예외를 낼지는 알 수 없습니다. `run_tool`이 `try` 안에 있나요? `except`는 충분히 넓은가요?"),
    en=("An exception from a tool got out.", "There is no telling what a tool will raise. Is `run_tool` inside the `try`, and is the `except` wide enough?"),
)
FAILED_CALL_UNANSWERED = Mistake(
    "failed_call_unanswered",
    ko=("실패한 호출에 결과가 없습니다.", "결과가 하나라도 빠지면 API는 요청 전체를 거절합니다. `except`를 지나온 호출도 리스트에 무언가를 남기나요?"),
    en=("A call that failed has no result.", "With even one result missing, the API refuses the whole request. Does a call that goes through `except` add to the list too?"),
)
LATER_CALLS_DROPPED = Mistake(
    "later_calls_dropped",
    ko=("뒤쪽의 호출이 실행되지 않았습니다.", "`try`가 반복문 전체를 감싸거나 반복문 안에 `return`이나 `break`가 있으면 거기서 끝나 버립니다."),
    en=("The later calls were never run.", "A `try` round the whole loop, or a `return` or `break` inside it, ends the loop there and then."),
)
FAILURE_NOT_FLAGGED = Mistake(
    "failure_not_flagged",
    ko=("실패한 호출의 결과에 오류 표시가 없습니다.", "표시가 없으면 오류 문구가 도구의 답처럼 보입니다. 문자열이 아닌 `True`를 어느 키에 넣어야 하나요?"),
    en=("The result of a failed call is not flagged.", "Without the flag, the error's words look like the tool's answer. Which key takes `True`, with no quotes?"),
)
SUCCESS_FLAGGED = Mistake(
    "success_flagged",
    ko=("성공한 호출에 오류 표시가 붙었습니다.", "예외가 나지 않았다면 무엇이 돌아왔든 성공입니다. 앞 호출의 표시가 남아 있지는 않나요?"),
    en=("A call that worked is flagged as an error.", "If nothing was raised, it is a success, whatever came back. Is a flag left over from an earlier call?"),
)
FAILURE_UNEXPLAINED = Mistake(
    "failure_unexplained",
    ko=("결과만 봐서는 무엇이 잘못됐는지 알 수 없습니다.", "모델에게는 이 문자열이 유일한 단서입니다. 예외의 클래스 이름과 메시지를 둘 다 넣으세요."),
    en=("The result does not say what went wrong.", "That text is the model's only clue. It needs both the exception's class name and its message."),
)
RESULT_NOT_TEXT = Mistake(
    "result_not_text",
    ko=("결과의 내용이 문자열이 아닙니다.", "API는 숫자도, 딕셔너리도, 예외 객체도 결과의 내용으로 받지 않습니다."),
    en=("A result's content is not text.", "The API accepts no number, dict or exception object as the content of a result."),
)
WRONG_RESULTS = Mistake(
    "wrong_results",
    ko=("결과의 리스트가 호출과 맞지 않습니다.", "호출을 순서대로 한 번씩 실행하고, 호출마다 딕셔너리 하나를 리스트에 담으세요. 키와 값을 문제의 예와 비교해 보세요."),
    en=("The list of results does not match the calls.", "Run each call once, in order, and put one dict for it in a list. Compare its keys and values with the task's example."),
)
CONTENT_CHANGED = Mistake(
    "content_changed",
    ko=("성공한 호출의 내용이 도구의 값을 `str`로 바꾼 것과 다릅니다.", "어떤 값이 돌아왔든 `str`로만 바꾸고, 더하거나 빼지 마세요."),
    en=("The content for a call that worked is not `str` of the tool's value.", "Whatever came back, apply `str` to it, and neither add nor remove anything."),
)
NOT_A_CALL = Mistake(
    "not_a_call",
    ko=("호출이 아닌 블록을 호출처럼 읽습니다.", "응답에는 텍스트 블록과 thinking 블록도 들어 있습니다. 어느 속성을 보면 구별할 수 있나요?"),
    en=("A block that is no call is read as one.", "A reply holds text and thinking blocks too. Which attribute tells them apart?"),
)
PARTS = ["Let me check.", call("get_order", order_id="A-9998"), call("calculate", expression="50000 * 0.1"), call("calculate", expression="1 / 0")]
OUTPUTS = [LookupError("there is no order A-9998"), 5000, ZeroDivisionError("division by zero")]


class PrinterJammed(Exception):
    """No list of built-in exceptions catches this one."""


MORE_REPLIES = [
    ([call("get_order", order_id="A-1001"), call("print_label"), call("print_label")], [{"paid": True}, PrinterJammed("tray 2"), None]),
    ([call("calculate", expression="1 - 1"), call("read_note"), call("read_log")], [0, "", " Error: none today "]),
    (["Hello."], []),
    ([], []),
    ([call("ping"), call("ping"), call("stock", size="M"), call("ping"), "Done."], [TimeoutError(), KeyError("size"), TypeError("bad size: use S or L"), False]),
    ([call("read_log"), call("status"), call("notes"), call("upload")], ["Error: none", {"error": None, "is_error": True}, [], OSError("disk full, " * 30 + "sorry")]),
]


@check(ko="실패한 호출에도, 그 뒤의 호출에도 답합니다.", en="Every call gets its result, the failed ones included.")
def answer_calls(answer_calls, parts=PARTS, outputs=OUTPUTS):
    for example in [(parts, outputs), *(MORE_REPLIES if parts is PARTS else [])]:
        try_answering(answer_calls, *example)


def try_answering(answer_calls: Callable[..., Any], parts: list[Any], outputs: list[Any]) -> None:
    blocks = [
        {"type": "tool_use", "id": f"toolu_{number}", "name": part.name, "input": dict(part.input)} if isinstance(part, Call) else {"type": "text", "text": part}
        for number, part in enumerate(parts)
    ]
    thinking = [{"type": "thinking", "thinking": "", "signature": "x"}] if parts else []
    ids = [block["id"] for block in blocks if "id" in block]
    calls = [(part.name, part.input) for part in parts if isinstance(part, Call)]
    response = Message.construct(role="assistant", content=thinking + blocks, stop_reason="tool_use" if calls else "end_turn")
    ran = []

    def run_tool(name, args):
        ran.append((name, args))
        output = outputs[calls.index((name, args)) if calls.count((name, args)) == 1 else (len(ran) - 1) % len(outputs)]
        if isinstance(output, Exception):
            raise output
        return output

    def crash(error: Exception) -> Mistake | None:
        if error in outputs:
            return EXCEPTION_ESCAPED
        on_other_block = isinstance(error, AttributeError) and getattr(error.obj, "type", None) in ("text", "thinking")
        return NOT_A_CALL if on_other_block and error.name in ("id", "name", "input") else None

    trial = Trial(crash, answer_calls=answer_calls, response=response, run_tool=run_tool)
    for call_id, (name, args), output in zip(ids, calls, outputs, strict=True):
        ko, en = ("예외", "raises") if isinstance(output, Exception) else ("반환", "returns")
        trial.note(f"{call_id}: {name}({args}) → {ko} {output!r:.80}", f"{call_id}: {name}({args}) {en} {output!r:.80}")
    trial.run("results = answer_calls(response, run_tool)")
    results, order = trial.value("results"), list(ran)
    if not isinstance(results, list) or not all(isinstance(result, dict) for result in results):
        trial.expect("answer_calls(response, run_tool)", [{"type": "tool_result", "tool_use_id": call_id, "content": "…"} for call_id in ids], WRONG_RESULTS)
    if not same(calls, order):
        trial.fail(LATER_CALLS_DROPPED if order and order == calls[: len(order)] else WRONG_RESULTS, say("run_tool이 받은 인자", "run_tool was given"), str(calls), str(order))
    succeeded = [call_id for call_id, output in zip(ids, outputs, strict=True) if not isinstance(output, Exception)]
    trial.expect('[result.get("tool_use_id") for result in results]', ids, lambda got: FAILED_CALL_UNANSWERED if got == succeeded else WRONG_RESULTS)
    for number, (result, output) in enumerate(zip(results, outputs, strict=True)):
        subject = f"results[{number}]"
        trial.expect(f'{subject}.get("type")', "tool_result", WRONG_RESULTS)
        trial.expect(f'"content" in {subject}', True, WRONG_RESULTS)
        trial.expect(f'type({subject}["content"]).__name__', "str", RESULT_NOT_TEXT)
        if isinstance(output, Exception):
            trial.expect(f'{subject}.get("is_error")', True, FAILURE_NOT_FLAGGED)
            for clue in (type(output).__name__, str(output).strip("'")):
                if clue not in result["content"]:
                    trial.fail(FAILURE_UNEXPLAINED, f'{subject}["content"]', f"… {clue} …", repr(result["content"]))
        elif result.get("is_error"):
            trial.fail(SUCCESS_FLAGGED, f'{subject}["is_error"]', "False", repr(result["is_error"]))
        else:
            trial.expect(f'{subject}["content"]', str(output), CONTENT_CHANGED)


ORDER_WILL_NOT_APPEAR = Mistake(
    "order_will_not_appear",
    ko=("없는 주문은 기다려도 생기지 않습니다.", "주문 번호가 바뀌어야 합니다. 누가 고객에게 되물을 수 있나요?"),
    en=("Waiting will not make that order exist.", "It is the number that has to change. Who is able to ask the customer for it?"),
)
TYPO_IS_NO_BUG = Mistake(
    "typo_is_no_bug",
    ko=("고객의 오타 때문에 실행을 끝냅니다.", "코드에는 고칠 것이 없고, API도 멀쩡합니다. 대화를 이어 갈 길이 있습니다."),
    en=("That ends the run over a customer's typing slip.", "There is nothing in the code to fix, and the API is fine. The conversation can go on."),
)
NO_MODEL_TO_TELL = Mistake(
    "no_model_to_tell",
    ko=("실패한 것은 도구가 아니라 모델에게 가는 요청입니다.", "응답이 없으니 답할 호출도 없습니다. 붐비는 상태는 계속될까요?"),
    en=("It was not a tool that failed, but the request to the model.", "With no reply, there is no call to answer. Will the API stay busy for ever?"),
)
BUSY_IS_NO_BUG = Mistake(
    "busy_is_no_bug",
    ko=("API가 붐비는 것은 개발자가 고칠 수 없습니다.", "우리 요청에는 잘못이 없습니다. 몇 초 뒤에는 어떨까요?"),
    en=("No developer of ours can fix a busy API.", "Nothing is wrong with our request. How might it fare in a few seconds?"),
)
BAD_REQUEST_STAYS_BAD = Mistake(
    "bad_request_stays_bad",
    ko=("잘못된 요청은 다시 보내도 잘못된 요청입니다.", "빠진 결과는 기다린다고 생기지 않습니다. 그 대화 기록은 누가 만들었나요?"),
    en=("A bad request is just as bad the second time.", "Waiting will not supply the missing result. Who built that history?"),
)
BAD_REQUEST_NEVER_READ = Mistake(
    "bad_request_never_read",
    ko=("이 400은 도구의 실패가 아닙니다.", "우리 루프가 결과를 빠뜨렸고, 모델은 요청을 보지도 못했습니다. 그 버그는 누가 고칠 수 있나요?"),
    en=("This 400 is not a tool's failure.", "Our loop left a result out, and the model never even saw the request. Who can fix that bug?"),
)
MAY_PAY_TWICE = Mistake(
    "may_pay_twice",
    ko=("돈이 두 번 나갈 수 있습니다.", "은행은 송금을 마쳤는데 답만 늦었을지도 모릅니다. 두 번 실행돼도 괜찮은 일인가요?"),
    en=("That could pay the money twice.", "The bank may have paid, and only its answer was late. Is this safe to do twice?"),
)
CUSTOMER_LEFT_WAITING = Mistake(
    "customer_left_waiting",
    ko=("고객은 환불이 어떻게 됐는지 끝내 듣지 못합니다.", "도구 하나가 실패했을 뿐, 모델에는 요청을 보낼 수 있습니다. 송금 여부를 확인해야 한다고 누가 고객에게 말해 줄 수 있나요?"),
    en=("The customer is left with no word about the refund.", "One tool failed, and the model can still be reached. Who can tell the customer that the payment needs confirming?"),
)
REPORT_IS_A_REQUEST = Mistake(
    "report_is_a_request",
    ko=("모델에게 알리는 것도 요청입니다.", "그 요청도 같은 한도에 걸립니다. 이 한도는 얼마나 지나면 풀릴까요?"),
    en=("Telling the model takes a request too.", "That one would meet the same limit. Over what stretch is the limit counted?"),
)
LIMIT_WILL_LIFT = Mistake(
    "limit_will_lift",
    ko=("곧 풀릴 한도 때문에 고객의 질문을 버립니다.", "400번대라고 모두 요청이 잘못된 것은 아닙니다. 이 한도는 1분 동안의 양입니다."),
    en=("That drops a customer's question over a limit that will soon lift.", "Not every number in the 400s means a faulty request. This limit is per minute."),
)


@check(ko="맞습니다. 기다리면 나아지고, 두 번 해도 괜찮은 일만 재시도합니다.", en="Yes. Retry only what waiting can cure, and what is safe to do twice.")
def retry_or_not(no_such_order, overloaded, unanswered, bank_silent, too_fast):
    choices = ["retry", "report", "stop"]
    judge("no_such_order", no_such_order, choices, {"retry": ORDER_WILL_NOT_APPEAR, "stop": TYPO_IS_NO_BUG})
    judge("overloaded", overloaded, choices, {"report": NO_MODEL_TO_TELL, "stop": BUSY_IS_NO_BUG})
    judge("unanswered", unanswered, choices, {"retry": BAD_REQUEST_STAYS_BAD, "report": BAD_REQUEST_NEVER_READ})
    judge("bank_silent", bank_silent, choices, {"retry": MAY_PAY_TWICE, "stop": CUSTOMER_LEFT_WAITING})
    judge("too_fast", too_fast, choices, {"report": REPORT_IS_A_REQUEST, "stop": LIMIT_WILL_LIFT})


CALL_NOT_CALLED = Mistake(
    "call_not_called",
    ko=("`call`을 한 번도 부르지 않았습니다.", "이름만 써서는 함수가 실행되지 않습니다. 괄호가 있나요? 시도가 한 번뿐일 때도 부르나요?"),
    en=("`call` was never called.", "The bare name is only the function itself. Are the brackets there? Is it called even when there is just one attempt?"),
)
CALLED_AFTER_SUCCESS = Mistake(
    "called_after_success",
    ko=("성공한 뒤에 또 불렀습니다.", "부를 때마다 요청이 나갑니다. 예외가 나지 않았다면 값이 무엇이든 바로 반환하세요."),
    en=("It was called again after it had worked.", "Every call is another request. If nothing was raised, return at once, whatever the value."),
)
HOPELESS_RETRY = Mistake(
    "hopeless_retry",
    ko=("재시도하면 안 되는 오류를 재시도합니다.", "`except`가 너무 넓습니다. 부모 클래스를 잡으면 그 하위 클래스가 모두 따라옵니다."),
    en=("An error that must not be retried gets retried.", "Your `except` is too wide. Catch a parent class, and all its subclasses come with it."),
)
GAVE_UP_EARLY = Mistake(
    "gave_up_early",
    ko=("시도가 남았는데 일시적인 오류에서 포기합니다.", "세 종류와 그 하위 클래스를 모두 잡나요? 여러 종류는 `or`가 아니라 튜플로 묶습니다. 마지막 시도를 가리는 조건도 보세요."),
    en=("It gives up on a temporary error, with tries left.", "Do you catch all three kinds, and their subclasses? They go in a tuple, not with `or`. Look at your test for the last try, too."),
)
TOO_MANY_TRIES = Mistake(
    "too_many_tries",
    ko=("`attempts`번보다 많이 불렀습니다.", "첫 시도도 `attempts`에 들어갑니다."),
    en=("It tried more than `attempts` times.", "The first try counts as an attempt too."),
)
WAITED_FOR_NOTHING = Mistake(
    "waited_for_nothing",
    ko=("더 시도하지 않는데도 기다립니다.", "시도와 시도 사이에만 기다리면 됩니다. 마지막 시도였는지를 기다리기 전에 확인하나요?"),
    en=("It waits when no other try will follow.", "A wait belongs only between two tries. Do you test for the last try before you wait?"),
)
WRONG_WAITS = Mistake(
    "wrong_waits",
    ko=("기다리는 시간이 문제와 다릅니다.", "넘겨받은 `sleep`을 실패한 뒤에 부르세요. 1초에서 시작해 매번 두 배입니다."),
    en=("The waits are not those of the task.", "Call the `sleep` that was passed in, after a failure. Start at 1 second, and double it each time."),
)
ERROR_LOST = Mistake(
    "error_lost",
    ko=("마지막에 난 예외가 그대로 나오지 않았습니다.", "삼키거나 다른 예외로 바꾸면 호출한 쪽은 원인을 알 수 없습니다. 잡은 예외를 그대로 다시 내려면 어떻게 하나요?"),
    en=("The last error did not come out unchanged.", "Swallow it or swap it for another, and the caller cannot tell what happened. One word sends a caught exception on its way."),
)
VALUE_LOST = Mistake(
    "value_lost",
    ko=("성공한 호출의 값을 반환하지 않았습니다.", "성공한 시도에서 받은 값을 그대로 `return`하나요?"),
    en=("The value of the call that worked was not returned.", "Does a `return` hand on the very value that the successful try gave?"),
)
# The number of attempts, and what each call that should be made does: a value, or the name of an exception.
RETRIES = [
    (3, ["reply"]),
    (6, ["RateLimitError", "OverloadedError", "APIConnectionError", "APITimeoutError", "reply"]),
    (3, ["BadRequestError"]),
    (3, ["InternalServerError"] * 3),
    (2, ["RateLimitError", None]),
    (3, [""]),
    (1, ["APIConnectionError"]),
    (4, ["InternalServerError", "AuthenticationError"]),
    (2, ["TimeoutError"]),
    (2, ["KeyError"]),
    (2, ["RateLimitError", "InternalServerError"]),
    (3, [0]),
    (1, [False]),
    (3, ["APITimeoutError", "APITimeoutError", []]),
    (9, ["OverloadedError"] * 8 + ["reply"]),
    (2, ["RateLimitError", "BadRequestError"]),
    *[(2, [name]) for name in ("NotFoundError", "ConflictError", "AnthropicError", "ConnectionError")],
]


def as_outcome(name):
    kind = getattr(anthropic, str(name), None) or getattr(builtins, str(name), None)
    if not isinstance(kind, type):
        return name
    request = httpx2.Request("POST", "http://simulation.invalid/v1/messages")
    if issubclass(kind, anthropic.APIStatusError):
        status = getattr(kind, "status_code", STATUSES.get(name, 500))
        return kind("simulated", response=httpx2.Response(status, request=request), body=None)
    return kind(request=request) if issubclass(kind, anthropic.APIConnectionError) else kind("simulated")


def try_retrying(with_retry, attempts, names):
    outcomes, events, ended = [as_outcome(name) for name in names], [], []
    last = outcomes[-1]

    def attempt():
        made = events.count("call()")
        events.append("call()")
        # A call too many succeeds, so that even a loop with no cap ends, and can be told what it did.
        outcome = outcomes[made] if made < len(outcomes) else "one too many"
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def sleep(seconds):
        events.append(f"sleep({seconds:g})")

    def watched(*args):
        try:
            ended.append(("return", with_retry(*args)))
        except BaseException as error:
            own_bug = isinstance(error, NameError | TypeError | AttributeError | NotImplementedError) or not isinstance(error, Exception)
            if own_bug and error not in outcomes:
                raise
            ended.append(("raise", error))

    trial = Trial(with_retry=watched, call=attempt, sleep=sleep)
    story = ", ".join(name if isinstance(outcome, BaseException) else repr(name) for name, outcome in zip(names, outcomes, strict=True))
    trial.note(f"call()의 결과는 차례로: {story}", f"call() gives, in turn: {story}")
    trial.run(f"with_retry(call, {attempts}, sleep)")
    expected = [event for number in range(len(names)) for event in ("call()", f"sleep({1 << number})")][:-1]
    if events != expected:
        made = events.count("call()")
        if made < len(names):
            mistake = GAVE_UP_EARLY if made else CALL_NOT_CALLED
        elif made > len(names):
            mistake = CALLED_AFTER_SUCCESS if not isinstance(last, BaseException) else TOO_MANY_TRIES if len(names) == attempts else HOPELESS_RETRY
        else:
            mistake = WAITED_FOR_NOTHING if events[:-1] == expected else WRONG_WAITS
        trial.fail(mistake, say("일어난 일", "what happened"), ", ".join(expected), ", ".join(events) or say("(없음)", "(nothing)"))
    [(how, what)] = ended
    should = "raise" if isinstance(last, BaseException) else "return"
    if how != should or what is not last:
        trial.fail(ERROR_LOST if should == "raise" else VALUE_LOST, say("마지막에", "in the end"), f"{should} {last!r}", f"{how} {what!r}")


@check(ko="재시도할 것만, 점점 오래 기다리며, 정해진 횟수까지 시도합니다.", en="It retries only what it should, backs off, and knows when to stop.")
def with_retry(with_retry, cases=RETRIES):
    for attempts, names in cases:
        try_retrying(with_retry, attempts, names)


RETRIES_ON_RETRIES = Mistake(
    "retries_on_retries",
    ko=("SDK의 재시도 위에 재시도를 또 얹었습니다.", "한 번 시도할 때마다 SDK가 요청을 더 보냅니다. 실제로 보내는 데 쓰는 클라이언트의 `max_retries`는 얼마인가요?"),
    en=("Your retries sit on top of the SDK's.", "On each try, the SDK sends extra requests of its own. What is `max_retries` on the client that really does the sending?"),
)
SHARED_CLIENT_CHANGED = Mistake(
    "shared_client_changed",
    ko=("함께 쓰는 클라이언트의 설정을 바꿨습니다.", "그 클라이언트를 쓰는 다른 코드까지 재시도 설정이 바뀌어 버립니다. 설정만 다른 복사본을 쓰세요."),
    en=("The shared client's settings were changed.", "That changes the retries of all the other code that uses it. Use a copy with other settings."),
)
RETRY_BYPASSED = Mistake(
    "retry_bypassed",
    ko=("요청이 `retry`를 거치지 않고 나갑니다.", "`retry`에는 보낸 결과가 아니라, 부를 때마다 요청을 보내는 함수를 넘겨야 합니다."),
    en=("A request goes out without going through `retry`.", "`retry` needs a function that sends the request each time it is called, not the result of sending it."),
)
WRONG_REQUEST = Mistake(
    "wrong_request",
    ko=("넘겨받은 대화를 넘겨받은 클라이언트로 보내지 않았습니다.", "`retry`에 넘긴 함수가 실제로 `send`를 부르나요? 그때 `client`의 복사본과 `messages`를 쓰나요?"),
    en=("The given messages were not sent through the given client.", "Does the function that you give `retry` really call `send`, with a copy of `client` and with `messages`?"),
)
WRONG_TRIES = Mistake(
    "wrong_tries",
    ko=("`retry`가 시도한 횟수가 맞지 않습니다.", "`retry`는 한 번만 부르세요. 그리고 요청에서 난 예외가 `retry`까지 전달되어야 다시 시도할 수 있습니다."),
    en=("`retry` did not make the number of tries that it should.", "Call `retry` once. It can try again only if a failed request's exception reaches it."),
)


def try_sending(send_patiently, text, max_retries, attempts, kinds):
    fails = len(kinds) >= attempts
    script = [failure(kind) for kind in kinds] + [failure(kinds[-1]) if fails else "OK"] * 50
    client = agentlib.client(script, max_retries=max_retries)
    tries, outcome, returned, settings = [], [], [], []

    def sent():
        return agentlib.sent_requests(client)

    def retry(call):
        """Notes how many requests each try sends. It retries anything from the API, and never waits."""
        while True:
            before = len(sent())
            try:
                outcome[:] = [call()]
                return outcome[0]
            except anthropic.APIError:
                if len(tries) + 1 >= attempts:
                    raise
            finally:
                settings.append(client.max_retries)
                tries.append(len(sent()) - before)

    def watched(*args):
        with suppress(anthropic.APIError):
            returned.append(send_patiently(*args))

    trial = Trial(lambda error: RETRY_BYPASSED if len(sent()) > sum(tries) else None, send_patiently=watched, client=client, retry=retry)
    trial.note(f"API의 실패: {kinds}" + (", 그 뒤로도 계속" if fails else ", 그 뒤에 성공"), f"the API fails with {kinds}" + (", and goes on failing" if fails else ", and then works"))
    trial.note(f"retry는 {attempts}번까지 시도하고, client.max_retries는 {max_retries}", f"retry tries up to {attempts} times, and client.max_retries is {max_retries}")
    said = ["A-1001", "Noted.", text]
    messages = [{"role": role, "content": words} for role, words in zip(("user", "assistant", "user"), said, strict=True)]
    trial.run(f"messages = {messages}")
    trial.run("send_patiently(client, messages, retry)")
    count, subject = min(attempts, len(kinds) + 1), say("시도마다 나간 요청 수", "requests sent by each try")
    if len(sent()) > sum(tries) or not tries:
        trial.fail(RETRY_BYPASSED, say("retry 안에서 나간 요청 수", "requests sent inside retry"), str(count), str(sum(tries)))
    if tries != [1] * count:
        trial.fail(RETRIES_ON_RETRIES if max(tries) > 1 else WRONG_TRIES if sent() else WRONG_REQUEST, subject, str([1] * count), str(tries))
    for request in sent():
        texts = [text_in(message["content"]) for message in request["messages"]]
        if texts != said:
            trial.fail(WRONG_REQUEST, "messages", str(said), str(texts))
    if changed := [setting for setting in settings if setting != max_retries]:
        trial.fail(SHARED_CLIENT_CHANGED, say("retry가 도는 동안의 client.max_retries", "client.max_retries while retry runs"), str(max_retries), str(changed[0]))
    trial.expect("client.max_retries", max_retries, SHARED_CLIENT_CHANGED)
    if returned != ([] if fails else outcome):
        trial.fail(ERROR_LOST if fails else VALUE_LOST, say("마지막에", "in the end"), "raise" if fails else "return Message(…)", f"return {returned[0]!r:.100}" if returned else "raise")


@check(ko="한 번 시도에 요청 하나. 재시도는 한 겹입니다.", en="One try, one request: there is a single layer of retries.")
def nested_retries(send_patiently, text="Hello", max_retries=None, cases=((3, [529, 529, 529]), (3, [429]), (1, ["timeout"]), (2, []))):
    for setting in (2, 4) if max_retries is None else (max_retries,):
        for attempts, kinds in cases:
            try_sending(send_patiently, text, setting, attempts, kinds)


LIMIT_OFF_BY_ONE = Mistake(
    "limit_off_by_one",
    ko=("허용하는 횟수가 `limit`과 하나 차이 납니다.", "`limit`번째까지는 통과하고 그다음부터 막힙니다. 세기 전에 이번 호출을 적었나요, 센 뒤에 적었나요?"),
    en=("The number of calls allowed is one off from `limit`.", "Call number `limit` still passes, and the next does not. Do you write this call down before you count, or after?"),
)
DIFFERENT_CALLS_CONFUSED = Mistake(
    "different_calls_confused",
    ko=("서로 다른 호출을 같은 호출로 셉니다.", "주문 세 건을 차례로 조회하는 것은 반복이 아닙니다. 이름과 인자를 둘 다 비교하나요?"),
    en=("Different calls are counted as the same one.", "Looking up three orders in turn is not repetition. Do you compare both the name and the arguments?"),
)
ORDER_OF_ARGUMENTS = Mistake(
    "order_of_arguments",
    ko=("인자의 순서만 바뀐 호출을 새 호출로 봅니다.", "딕셔너리를 문자열이나 리스트로 바꿔서 비교하면 순서까지 따지게 됩니다. 딕셔너리끼리 비교하면 안쪽 딕셔너리의 순서도 따지지 않습니다."),
    en=("The same arguments in another order pass for a new call.", "Turn a dict into text or a list, and its order shows. Compare the dicts themselves, and it does not, however deep they go."),
)
COUNT_FORGOTTEN = Mistake(
    "count_forgotten",
    ko=("앞에서 센 횟수를 잊었습니다.", "한번 막힌 호출은 계속 막혀야 하고, 사이에 다른 호출이 끼어도 이어서 세야 합니다. 기록을 지우거나 덮어쓰는 곳이 있나요?"),
    en=("An earlier count was forgotten.", "A count must outlast both a refusal and other calls in between. Where is your record cleared or overwritten?"),
)
DICT_AS_KEY = Mistake(
    "dict_as_key",
    ko=("딕셔너리나 리스트를 키나 집합의 원소로 씁니다.", "가변 객체는 그 자리에 올 수 없습니다. 리스트에는 무엇이든 넣을 수 있고, 셀 수도 있습니다."),
    en=("A dict or a list is used as a key, or put in a set.", "Mutable objects cannot go there. A list will hold anything, and can count it too."),
)
GUARDS_SHARE = Mistake(
    "guards_share",
    ko=("인스턴스끼리 횟수나 한도를 함께 씁니다.", "민지의 호출 때문에 준의 호출이 막히면 안 됩니다. 인스턴스마다 한 번씩 실행되는 곳은 어디인가요?"),
    en=("The instances share their counts or their limit.", "Minji's calls must not get Jun's blocked. Which code runs once for each instance?"),
)
ARGS_CHANGED = Mistake(
    "args_changed",
    ko=("`args`가 바뀌었습니다.", "그 딕셔너리는 곧 도구에 넘어가고 대화 기록에도 들어 있습니다. 읽기만 하세요."),
    en=("`args` was changed.", "That dict is about to go to the tool, and is in the history too. Only read it."),
)
NOT_TRUE_OR_FALSE = Mistake(
    "not_true_or_false",
    ko=("`allow`가 `True`나 `False`가 아닌 값을 반환합니다.", "어느 경우에나 둘 중 하나를 반환해야 합니다. 따옴표 없이 쓰고, 숫자나 `None`으로 대신하지 마세요."),
    en=("`allow` returns something other than `True` or `False`.", "Every path must return one of the two, with no quotes. A number or `None` will not do."),
)
ANSWERS_REVERSED = Mistake(
    "answers_reversed",
    ko=("`True`와 `False`가 뒤바뀌었습니다.", "`allow`는 반복인지가 아니라 실행해도 되는지를 답합니다."),
    en=("`True` and `False` are the wrong way round.", "`allow` says whether the call may run, not whether it is a repeat."),
)
NEVER_BLOCKS = Mistake(
    "never_blocks",
    ko=("같은 호출을 아무리 되풀이해도 막지 않습니다.", "`allow` 안에서 센 횟수를 출력해 보세요. 부를 때마다 늘어나나요? 그 횟수를 한도와 비교하나요?"),
    en=("However often a call is repeated, it is never blocked.", "Print the count inside `allow`. Does it grow with each call, and is it compared with the limit?"),
)
LIMIT_IGNORED = Mistake(
    "limit_ignored",
    ko=("`limit`을 바꿔도 허용하는 횟수가 그대로입니다.", "넘겨받은 `limit`을 저장해 두었다가 센 횟수와 비교하나요? 0도 올바른 한도입니다."),
    en=("Another `limit` makes no difference to how many calls are allowed.", "Do you store the `limit` that you were given, and compare the count with it? 0 is a valid limit too."),
)
WRONG_DEFAULT_LIMIT = Mistake(
    "wrong_default_limit",
    ko=("`limit`을 주지 않았을 때의 한도가 2가 아닙니다.", "초기화 메서드의 기본값을 문제와 비교해 보세요."),
    en=("With no `limit` given, the limit is not 2.", "Compare the initialiser's default value with the task."),
)
WRONG_CALLS_ALLOWED = Mistake(
    "wrong_calls_allowed",
    ko=("허용하거나 막은 호출이 문제와 다릅니다.", "같은 호출은 처음 `limit`번만 통과합니다. `allow` 안에서 지금까지의 기록과 센 횟수를 출력해 보세요."),
    en=("The calls allowed and blocked are not those of the task.", "The same call passes only its first `limit` times. Print your record and your count inside `allow`."),
)
PAGES = itertools.count(1)
SWAP = {"order_id": "A-1002", "to": {"sizes": ["S", "M"], "colour": "red"}}
# A call that follows one "exchange" with SWAP under a limit of 1, and whether it is allowed.
SECOND_CALLS = [
    ("exchange", {"order_id": "A-1005", "to": SWAP["to"]}, True),
    ("reserve", SWAP, True),
    ("exchange", {"order_id": "A-1002", "to": {"sizes": ["M", "S"], "colour": "red"}}, True),
    ("exchange", {"order_id": "A-1002", "was": SWAP["to"]}, True),
    ("exchange", {"to": SWAP["to"], "order_id": "A-1002"}, False),
    ("exchange", {"order_id": "A-1002", "to": {"colour": "red", "sizes": ["S", "M"]}}, False),
]


# The arguments of two calls in a row under a limit of 1, and whether the second is allowed.
PAIRS = [
    ({}, {}, False),
    ({"size": 1}, {"size": "1"}, True),
    ({"size": "M"}, {"size": "m"}, True),
    ({"size": "M"}, {"size": "M", "note": None}, True),
    ({"size": "M", "count": 0}, {"size": "M"}, True),
    ({"from": "S", "to": "M"}, {"from": "M", "to": "S"}, True),
    ({"sizes": ["S"]}, {"sizes": ["S", "S"]}, True),
    ({"items": [{"size": "M", "count": 2}]}, {"items": [{"count": 2, "size": "M"}]}, False),
]


def unhashable(error: Exception) -> Mistake | None:
    # Python's wording changes between versions, so the running one supplies it.
    for mutable in ({}, []):
        try:
            hash(mutable)
        except TypeError as model:
            if isinstance(error, TypeError) and str(model) in str(error):
                return DICT_AS_KEY
    return None


def passes(count: int) -> list[bool]:
    return [True] * count + [False] * (5 - count)


def miscounted(answers: Callable[[int], list[Any]], limit: int | None, got: list[Any]) -> Mistake:
    """What explains `got`, the answers to one call made five times. `answers` tries another limit; 2 comes first."""
    if not all(isinstance(answer, bool) for answer in got):
        return NOT_TRUE_OR_FALSE
    if limit is None:
        return WRONG_DEFAULT_LIMIT
    if limit != 2:
        return LIMIT_IGNORED if got == passes(2) else WRONG_CALLS_ALLOWED
    if got == [not answer for answer in passes(2)]:
        return ANSWERS_REVERSED
    for allowed in (1, 3):
        if got == passes(allowed):
            later = answers(3)
            return LIMIT_OFF_BY_ONE if later == passes(allowed + 1) else LIMIT_IGNORED if later == got else WRONG_CALLS_ALLOWED
    if got[:3] == passes(2)[:3]:
        return COUNT_FORGOTTEN
    return NEVER_BLOCKS if all(got) else WRONG_CALLS_ALLOWED


def ask_guard(trial: Trial, code: str, allowed: bool, mistake: Mistake) -> None:
    trial.expect(code, allowed, lambda got: mistake if isinstance(got, bool) else NOT_TRUE_OR_FALSE, remember=True)


@check(ko="되풀이되는 호출만 막습니다.", en="It blocks the repeats, and nothing else.")
def repeat_guard(RepeatGuard, limit=None, calls=()):
    # Each example differs in one way from those already passed, which is what makes its message certain.
    def trial_after(code: str) -> Trial:
        trial = Trial(unhashable, RepeatGuard=RepeatGuard)
        trial.run(code)
        return trial

    def new_call() -> str:
        # Shared counts outlive a check, so sharing is found with calls that were never made before.
        return f"allow('search', {{'page': {next(PAGES)}}})"

    def answers(given: int) -> list[Any]:
        return trial_after(f"guard = RepeatGuard(limit={given})").value(f"[guard.{new_call()} for _ in range(5)]")

    def five_times(given: int | None) -> None:
        trial = trial_after("guard = RepeatGuard()" if given is None else f"guard = RepeatGuard(limit={given})")
        trial.expect(f"[guard.{new_call()} for _ in range(5)]", passes(2 if given is None else given), lambda got: miscounted(answers, given, got))

    five_times(2)
    trial, repeated = trial_after("minji, jun = RepeatGuard(limit=2), RepeatGuard(limit=2)"), new_call()
    for who in ("minji", "minji", "jun"):
        ask_guard(trial, f"{who}.{repeated}", True, GUARDS_SHARE)
    trial.run("sora = RepeatGuard(limit=9)")
    ask_guard(trial, f"minji.{repeated}", False, GUARDS_SHARE)
    for given in (3, 1, 0, None):
        five_times(given)

    for name, args, allowed in SECOND_CALLS:
        trial = trial_after(f"guard = RepeatGuard(limit=1)\nargs = {SWAP}")
        ask_guard(trial, "guard.allow('exchange', args)", True, WRONG_CALLS_ALLOWED)
        trial.expect("args", SWAP, ARGS_CHANGED)
        ask_guard(trial, f"guard.allow({name!r}, {args})", allowed, DIFFERENT_CALLS_CONFUSED if allowed else ORDER_OF_ARGUMENTS)
        ask_guard(trial, f"guard.allow('exchange', {SWAP})", False, COUNT_FORGOTTEN)

    for first, second, allowed in PAIRS:
        trial = trial_after("guard = RepeatGuard(limit=1)")
        ask_guard(trial, f"guard.allow('exchange', {first})", True, WRONG_CALLS_ALLOWED)
        ask_guard(trial, f"guard.allow('exchange', {second})", allowed, DIFFERENT_CALLS_CONFUSED if allowed else ORDER_OF_ARGUMENTS if first else WRONG_CALLS_ALLOWED)

    trial = trial_after("guard = RepeatGuard(limit=2)")
    ask_guard(trial, "guard.allow('search', {'page': 0})", True, WRONG_CALLS_ALLOWED)
    for allowed in (True, False):
        trial.run(f"for size in range(20):\n    guard.allow('search', {{'size': size, 'new': {allowed}}})")
        ask_guard(trial, "guard.allow('search', {'page': 0})", allowed, WRONG_CALLS_ALLOWED if allowed else COUNT_FORGOTTEN)

    trial = trial_after("guard = RepeatGuard()" if limit is None else f"guard = RepeatGuard(limit={limit})")
    for name, args, allowed in calls:
        ask_guard(trial, f"guard.allow({name!r}, {args})", allowed, WRONG_CALLS_ALLOWED)
