# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 24."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import anthropic
from pydantic import BaseModel, Field, ValidationError
from story import (  # noqa: F401
    Review,
    colour_description,
    exchange_description,
    exchange_email,
    hanas_email,
    hanas_ticket,
    instructions,
    json_please,
    loose_replies,
    not_in_email,
    refusal,
    soras_email,
)

import agentlib
from agentlib import failure, reply, say
from agentlib.blocks import Json, blocks_of, text_in
from agentlib.checking import Mistake, Trial, check, judge, same
from agentlib.offline.errors import ScriptExhausted, broken_rule
from agentlib.offline.script import Failure, Reply

Step = Reply | Failure


NOT_PYDANTIC = Mistake(
    "not_pydantic",
    ko=("`Ticket`이 pydantic 클래스로 동작하지 않습니다.", "클래스 이름 뒤의 괄호에 부모 클래스를 적었나요? `@dataclass`나 `__init__`은 필요 없습니다."),
    en=("`Ticket` does not work as a pydantic class.", "Is the parent class named in brackets after yours? It needs no `@dataclass`, and no `__init__`."),
)
WRONG_FIELDS = Mistake(
    "wrong_fields",
    ko=("필드의 이름이 문제의 표와 다릅니다.", "네 필드를 철자 그대로, 하나씩 `이름: 자료형` 꼴로 적으세요."),
    en=("The fields are not those of the task's table.", "Write each of the four as `name: type`, spelt as it is there."),
)
NO_WAY_TO_SAY_UNKNOWN = Mistake(
    "no_way_to_say_unknown",
    ko=("비워 둘 수 있어야 하는 필드가 `null`을 받지 않습니다.", "이메일에 없는 값인데 비워 둘 수 없으면 모델은 지어낼 수밖에 없습니다. 자료형에 `None`도 허용하세요."),
    en=("A field that may be unknown does not accept `null`.", "If the email does not say, the model would have to make something up. Let the type be `None` too."),
)
GOOD_TICKET_REFUSED = Mistake(
    "good_ticket_refused",
    ko=("올바른 접수증을 거절하거나 그 값을 바꿉니다.", "필드의 규칙이 표보다 엄격하거나 표와 다릅니다. 허용하는 값의 철자와 경계값을 보세요."),
    en=("A good ticket is refused, or its values are changed.", "A field's rule is stricter than the table's, or differs from it. Look at the spelling of the choices, and at the lowest value."),
)
BAD_TICKET_ACCEPTED = Mistake(
    "bad_ticket_accepted",
    ko=("표에 어긋나는 값을 받아 줍니다.", "그 필드의 자료형과 `Field`의 인자를 표와 비교해 보세요. 설명에 적은 규칙은 검증에 쓰이지 않습니다."),
    en=("A value that the table rules out is accepted.", "Compare that field's type, and its arguments to `Field`, with the table. A rule in a description validates nothing."),
)
FIELD_MAY_BE_LEFT_OUT = Mistake(
    "field_may_be_left_out",
    ko=("필드가 빠진 접수증도 받아 줍니다.", "기본값이 있는 필드는 생략할 수 있게 됩니다. `None`을 허용하는 것과 `None`이 기본값인 것은 다릅니다."),
    en=("A ticket with a field left out is accepted.", "A default makes a field optional. Allowing `None` is not the same as defaulting to it."),
)
NO_DESCRIPTION = Mistake(
    "no_description",
    ko=("설명이 있어야 하는 필드에 설명이 없습니다.", "모델은 주석을 보지 못하고 스키마만 봅니다. 설명은 `Field`에 넣으세요."),
    en=("A field that needs a description has none.", "The model sees the schema, not your comments. A description goes in `Field`."),
)
TICKET = {"order_id": "A-1004", "reason": "damaged", "amount": 240000, "evidence": "snapped in two"}
ALLOWED = [("reason", "changed_mind"), ("reason", "wrong_item"), ("reason", "other"), ("amount", 1), ("amount", 90000000), ("order_id", "1004"), ("order_id", "B-7"), ("evidence", "?"), ("order_id", None), ("amount", None)]
FORBIDDEN = [("reason", "broken"), ("reason", "Damaged"), ("reason", "refund"), ("reason", ""), ("order_id", ["A-1004"]), ("amount", 1.5), ("reason", None), ("amount", 0), ("amount", -1), ("amount", 99.5), ("amount", "a lot"), ("order_id", 1004), ("evidence", None), ("evidence", 7)]


def is_described(rule: Json) -> bool:
    return bool(str(rule.get("description", "")).strip()) or any(map(is_described, rule.get("anyOf", [])))


@check(ko="`Ticket`은 올바른 접수증만 받고, 모르는 값은 비워 둘 수 있습니다.", en="`Ticket` takes only good tickets, and has room for what is not known.")
def ticket(Ticket: Any, good: Json = TICKET, allowed: Sequence[tuple[str, Any]] = ALLOWED, forbidden: Sequence[tuple[str, Any]] = FORBIDDEN) -> None:
    trial = Trial(Ticket=Ticket)
    if not (isinstance(Ticket, type) and issubclass(Ticket, BaseModel)):
        trial.fail(NOT_PYDANTIC, "issubclass(Ticket, BaseModel)", "True", "False")
    trial.expect("sorted(Ticket.model_fields)", sorted(good), WRONG_FIELDS)

    def reading(values: Json) -> str:
        return f"Ticket.model_validate_json({json.dumps(values, ensure_ascii=False)!r})"

    for values in [good, *({**good, name: value} for name, value in allowed)]:
        mistake = NO_WAY_TO_SAY_UNKNOWN if None in values.values() else GOOD_TICKET_REFUSED
        accepting = Trial(lambda error, mistake=mistake: mistake if isinstance(error, ValidationError) else None, Ticket=Ticket)
        accepting.run(f"ticket = {reading(values)}")
        accepting.expect('ticket.model_dump(mode="json")', values, GOOD_TICKET_REFUSED)
    for name, value in forbidden:
        trial.expect_error(reading({**good, name: value}), ValidationError, lambda error: None if error else BAD_TICKET_ACCEPTED)
    for name in good:
        without = {key: value for key, value in good.items() if key != name}
        trial.expect_error(reading(without), ValidationError, lambda error: None if error else FIELD_MAY_BE_LEFT_OUT)
    trial.expect_error(f"Ticket(**{good | {'amount': 0}})", ValidationError, NOT_PYDANTIC)
    rules = trial.value('Ticket.model_json_schema()["properties"]')
    for name in ("amount", "evidence"):
        if not is_described(rules[name]):
            trial.fail(NO_DESCRIPTION, say(f"{name}의 스키마", f"the schema of {name}"), "{'description': …}", str(rules[name]))


class Restock(BaseModel):
    item: str
    boxes: int = Field(ge=1)


NO_SCHEMA_SENT = Mistake(
    "no_schema_sent",
    ko=("요청에 `kind`의 스키마가 담기지 않았습니다.", "스키마를 보내야 API가 형식을 강제합니다. 위 셀의 클래스가 아니라 인자로 받은 `kind`의 것이어야 합니다."),
    en=("A request does not carry the schema of `kind`.", "Without it the API enforces nothing. It must be that of the `kind` passed in, not of a class from a cell above."),
)
WRONG_REQUEST = Mistake(
    "wrong_request",
    ko=("보낸 요청이 문제에서 요구한 것과 다릅니다.", "요청은 인자로 받은 `client`로 보냅니다. 몇 번 보내는지, 무엇을 담는지를 문제와 비교해 보세요."),
    en=("The requests are not those that the task asks for.", "They go through the `client` that was passed in. Compare their number, and what they carry, with the task."),
)
EMAILS_MIXED = Mistake(
    "emails_mixed",
    ko=("한 요청에 다른 고객의 이메일까지 들어 있습니다.", "모델이 앞 고객의 주문 번호를 가져다 쓸 수 있습니다. `messages`는 이메일마다 새로 만드세요."),
    en=("One request holds another customer's email too.", "The model could borrow that customer's order number. Make `messages` afresh for each email."),
)
VALIDATION_ERROR_LET_OUT = Mistake(
    "validation_error_let_out",
    ko=("`ValidationError`가 밖으로 나왔습니다.", "스키마를 보냈어도 검증은 실패할 수 있습니다. 검증하는 줄이 `try` 안에 있고, pydantic의 `ValidationError`를 잡나요?"),
    en=("A `ValidationError` came out.", "Validation can fail even with a schema. Is the line that validates inside a `try`, and is it pydantic's `ValidationError` that you catch?"),
)
API_ERROR_HIDDEN = Mistake(
    "api_error_hidden",
    ko=("API의 오류가 밖으로 나오지 않았습니다.", "API 키가 틀렸는데 이메일을 읽지 못했다고만 알리면 아무도 원인을 찾지 못합니다. 검증 오류만 잡으세요."),
    en=("An error of the API did not come out.", "Report a wrong key as an unreadable email, and nobody will find the cause. Catch only the validation error."),
)
NOT_AN_INSTANCE = Mistake(
    "not_an_instance",
    ko=("`kind`의 인스턴스가 있어야 할 자리에 다른 것이 있습니다.", "응답 전체나 JSON 문자열, 딕셔너리가 아니라 검증을 마친 객체가 필요합니다."),
    en=("Something else stands where an instance of `kind` belongs.", "It takes the validated object, not the whole reply, its JSON text or a dict."),
)
WRONG_LIST = Mistake(
    "wrong_list",
    ko=("반환한 리스트가 이메일과 하나씩 대응하지 않습니다.", "리스트는 이메일을 모두 읽은 뒤에 반환합니다. 이메일마다 항목이 하나씩 있어야 하고, 읽지 못한 것은 `None`입니다."),
    en=("The list does not match the emails one for one.", "Return it once all of them are read. Each has one entry, which is `None` if it could not be read."),
)
MUGS, LAMPS, NO_BOXES = '{"item": "mug", "boxes": 2}', '{"item": "lamp", "boxes": 5}', '{"item": "mug", "boxes": 0}'


def text_of(step: Step) -> str:
    return "".join(step.parts) if isinstance(step, Reply) else ""


def validated(kind: type[BaseModel], step: Step) -> BaseModel | ValidationError:
    try:
        return kind.model_validate_json(text_of(step))
    except ValidationError as error:
        return error


class Stage:
    """A scripted model that is asked for a `kind`."""

    def __init__(self, script: Sequence[Step], kind: type[BaseModel], too_many: Mistake = WRONG_REQUEST) -> None:
        self.script, self.kind, self.too_many = script, kind, too_many
        self.client = agentlib.client(script, max_retries=0)

    def trial(self, errors: Callable[[Exception], Mistake | None] = lambda error: None, **names: Any) -> Trial:
        trial = Trial(lambda error: self.why_it_crashed(error, errors), client=self.client, **{self.kind.__name__: self.kind}, **names)
        rules = "; ".join(f"{name} {field.metadata}" if field.metadata else name for name, field in self.kind.model_fields.items())
        trial.note(f"{self.kind.__name__}의 필드: {rules}", f"the fields of {self.kind.__name__}: {rules}")
        for number, step in enumerate(self.script, 1):
            if isinstance(step, Failure):
                trial.note(f"요청 {number}: {step.kind} 오류", f"request {number} fails with {step.kind}")
            else:
                trial.note(f"응답 {number} ({step.stop}): {text_of(step) or '텍스트 없음'}", f"reply {number} ({step.stop}): {text_of(step) or 'no text'}")
        return trial

    def requests(self) -> list[Json]:
        return agentlib.sent_requests(self.client)

    def has_schema(self, request: Json) -> bool:
        schema = ((request.get("output_config") or {}).get("format") or {}).get("schema") or {}
        return set(schema.get("properties", ())) == set(self.kind.model_fields)

    def why_it_crashed(self, error: Exception, errors: Callable[[Exception], Mistake | None]) -> Mistake | None:
        if not all(map(self.has_schema, self.requests())):
            return NO_SCHEMA_SENT
        if found := errors(error):
            return found
        if isinstance(error, ScriptExhausted):
            return self.too_many
        return VALIDATION_ERROR_LET_OUT if isinstance(error, ValidationError) else None

    def verify_requests(self, trial: Trial) -> None:
        for number, request in enumerate(self.requests(), 1):
            subject = say(f"요청 {number}", f"request {number}")
            if not self.has_schema(request):
                trial.fail(NO_SCHEMA_SENT, f"{subject}, output_config", say(f"{self.kind.__name__}의 스키마", f"the schema of {self.kind.__name__}"), str(request.get("output_config"))[:200])
            if request.get("model") != agentlib.MODEL:
                trial.fail(WRONG_REQUEST, f"{subject}, model", agentlib.MODEL, str(request.get("model")))

    def verify_count(self, trial: Trial, mistake: Mistake) -> None:
        if (count := len(self.requests())) != len(self.script):
            trial.fail(mistake if count else WRONG_REQUEST, say("보낸 요청 수", "requests sent"), str(len(self.script)), str(count))

    def expect_failure(self, trial: Trial, code: str) -> None:
        trial.expect_error(code, anthropic.APIStatusError, lambda error: API_ERROR_HIDDEN if not error or isinstance(error, ScriptExhausted) else None)


def said_in(request: Json) -> list[tuple[Any, str]]:
    return [(message.get("role"), text_in(message.get("content"))) for message in request.get("messages") or [] if isinstance(message, dict)]


def verify_email(trial: Trial, request: Json, email: str, others: Sequence[str] = ()) -> None:
    said = said_in(request)
    if said != [("user", email)]:
        is_mixed = any(other in text for other in others if other != email for _, text in said)
        trial.fail(EMAILS_MIXED if is_mixed else WRONG_REQUEST, say("요청의 messages", "the request's messages"), str([("user", email)]), str(said)[:300])


INBOXES = [
    [("Two boxes of mugs, please.", reply(MUGS, thinking=True)), (" Send five boxes of lamps.\n", reply(LAMPS)), ("Two boxes of mugs, please.", reply(NO_BOXES))],
    [("No more mugs.", reply(NO_BOXES)), ("Lamps, five boxes.", reply(LAMPS)), ("Hello?", reply(thinking=True)), ("Mugs again.", reply(MUGS[:12], stop="max_tokens"))],
    [],
    [("Two boxes of mugs, please.", failure(401))],
    [("Lamps, five boxes.", failure(400))],
]


@check(ko="이메일마다 객체 하나가 나오고, 읽지 못한 것은 제자리에 표시됩니다.", en="Each email becomes an object, and one that cannot be read is marked in its place.")
def read_inbox(read_inbox: Callable, kind: type[BaseModel] = Restock, system: str = "Fill in the form.", inboxes: Sequence[list[tuple[str, Step]]] = INBOXES) -> None:
    for inbox in inboxes:
        emails, script = [email for email, _ in inbox], [step for _, step in inbox]
        stage = Stage(script, kind)
        trial = stage.trial(read_inbox=read_inbox)
        code = f"found = read_inbox(client, {system!r}, {emails!r}, {kind.__name__})"
        if any(isinstance(step, Failure) for step in script):
            stage.expect_failure(trial, code)
            continue
        trial.run(code)
        stage.verify_requests(trial)
        if not stage.requests():
            stage.verify_count(trial, WRONG_REQUEST)
        for request, email in zip(stage.requests(), emails, strict=False):
            verify_email(trial, request, email, emails)
            if text_in(request.get("system")) != system:
                trial.fail(WRONG_REQUEST, say("요청의 system", "the request's system"), repr(system), repr(request.get("system")))
        due = [value if isinstance(value := validated(kind, step), kind) else None for step in script]

        def diagnose(found: Any, due: list[Any] = due) -> Mistake:
            is_one_each = isinstance(found, list) and len(found) == len(due)
            return NOT_AN_INSTANCE if is_one_each and any(a and b and not isinstance(b, kind) for a, b in zip(due, found, strict=True)) else WRONG_LIST

        trial.expect("found", due, diagnose)
        stage.verify_count(trial, WRONG_REQUEST)


STOP_REASON_HIDDEN = Mistake(
    "stop_reason_hidden",
    ko=("잘린 응답이나 모델의 거절을 검증 실패로 다룹니다.", "검증부터 하면 중단 사유를 보기도 전에 예외가 납니다. `parse`도 그 순서로 합니다. 응답을 먼저 받아 중단 사유부터 보세요."),
    en=("A reply that was cut off or refused is treated as failed validation.", "Validate first, as `parse` does, and it raises before you see the stop reason. Get the reply, and look at that first."),
)
UNFINISHED_REPLY_TRUSTED = Mistake(
    "unfinished_reply_trusted",
    ko=("`end_turn`으로 끝나지 않은 응답의 값을 씁니다.", "검증을 통과하는 텍스트라도, 중단 사유가 버리라고 하면 버려야 합니다. 믿어도 되는 사유는 하나뿐입니다."),
    en=("A value is taken from a reply that did not stop with `end_turn`.", "Even text that validates must go if the stop reason says so. Only one reason can be trusted."),
)
WRONG_READING = Mistake(
    "wrong_reading",
    ko=("반환한 `Reading`이 문제에서 요구한 것과 다릅니다.", "이 응답이 문제의 어느 경우인지 찾아보세요. 검증은 `kind`로 하고, `Reading`에는 값, 상태 순서로 넣습니다."),
    en=("That is not the `Reading` that the task asks for.", "Find this reply's case in the task. It is `kind` that validates, and `Reading` takes the value and then the status."),
)
FIRST_BLOCK_READ = Mistake(
    "first_block_read",
    ko=("텍스트가 아닌 블록에서 `text`를 읽습니다.", "구조화된 출력 앞에도 thinking 블록이 올 수 있습니다. `text_of`를 쓰세요."),
    en=("You read `text` from a block that is not text.", "Thinking can come before structured output too. Use `text_of`."),
)
ENDINGS = [
    (reply(MUGS, thinking=True), "ok"),
    (reply(MUGS[:12], stop="max_tokens"), "max_tokens"),
    (reply("I cannot help with that.", stop="refusal"), "refusal"),
    (reply(MUGS, stop="schema_enforcement_failed"), "schema_enforcement_failed"),
    (reply(stop="max_tokens", thinking=True), "max_tokens"),
    (reply(MUGS[:20], stop="model_context_window_exceeded"), "model_context_window_exceeded"),
    (reply(NO_BOXES), "invalid"),
    (reply(), "invalid"),
    *((reply(MUGS, stop=stop), stop) for stop in ("max_tokens", "stop_sequence", "pause_turn")),
    (reply(thinking=True), "invalid"),
    (failure(529), ""),
    (failure(400), ""),
]


def why_unread(last: Step, error: Exception) -> Mistake | None:
    if isinstance(error, AttributeError) and error.name == "text" and getattr(error.obj, "type", None) == "thinking":
        return FIRST_BLOCK_READ
    return STOP_REASON_HIDDEN if isinstance(error, ValidationError) and getattr(last, "stop", "end_turn") != "end_turn" else None


def verify_reading(trial: Trial, kind: type[BaseModel], last: Reply, status: str, otherwise: Callable[[Any, Any], Mistake | None] = lambda *got: None) -> None:
    trial.expect("type(reading).__name__", "Reading", WRONG_READING)

    def diagnose(got: tuple[Any, Any]) -> Mistake:
        value, said = got
        if last.stop != "end_turn" and isinstance(value, kind):
            return UNFINISHED_REPLY_TRUSTED
        if last.stop != "end_turn" and same((None, "invalid"), got):
            return STOP_REASON_HIDDEN
        if same(status, said) and status == "ok" and value is not None and not isinstance(value, kind):
            return NOT_AN_INSTANCE
        return otherwise(value, said) or WRONG_READING

    trial.expect("reading.value, reading.status", (validated(kind, last) if status == "ok" else None, status), diagnose)


@check(ko="중단 사유를 먼저 보고, 읽지 못한 까닭을 정확히 알려 줍니다.", en="It looks at the stop reason first, and says truly why a reading failed.")
def cut_off_parse(read_email: Callable, kind: type[BaseModel] = Restock, email: str = "Two boxes of mugs, please.\n", endings: Sequence[tuple[Step, str]] = ENDINGS) -> None:
    for step, status in endings:
        stage = Stage([step], kind)
        trial = stage.trial(partial(why_unread, step), read_email=read_email)
        code = f"reading = read_email(client, {email!r}, {kind.__name__})"
        if isinstance(step, Failure):
            stage.expect_failure(trial, code)
            continue
        trial.run(code)
        stage.verify_requests(trial)
        stage.verify_count(trial, WRONG_REQUEST)
        verify_email(trial, stage.requests()[0], email)
        verify_reading(trial, kind, step, status)


class Claim(BaseModel):
    """The fields of a ticket that can be looked up in its email."""

    order_id: Any
    amount: Any
    evidence: Any


NULL_DOUBTED = Mistake(
    "null_doubted",
    ko=("값이 `None`인 필드를 목록에 넣었습니다.", "모른다는 답은 지어낸 것이 아닙니다. 그것을 나무라면 모델은 지어내기 시작합니다."),
    en=("A field that is `None` is listed.", "Saying \"not known\" makes nothing up. Object to it, and the model will start to."),
)
PART_TAKEN_FOR_WHOLE = Mistake(
    "part_taken_for_whole",
    ko=("더 긴 번호나 숫자의 일부일 뿐인 값을 통과시킵니다.", "문자열에 쓴 `in`은 일부만 같아도 참입니다. 이메일에서 번호와 숫자를 통째로 찾아낸 뒤에 비교하세요."),
    en=("A value that is only part of a longer number gets through.", "On a string, `in` is true of any part. Find the email's numbers whole, and then compare."),
)
BLANK_EVIDENCE_PASSES = Mistake(
    "blank_evidence_passes",
    ko=("비어 있거나 공백뿐인 근거를 통과시킵니다.", "빈 문자열은 어떤 문자열에나 들어 있고, 공백도 거의 그렇습니다."),
    en=("Evidence that is empty, or only spaces, gets through.", "The empty string is `in` every string, and a space is in nearly all."),
)
TRUE_VALUE_DOUBTED = Mistake(
    "true_value_doubted",
    ko=("이메일에 있는 값을 없다고 합니다.", "이메일에서 무엇을 찾아냈는지 출력해 보세요. 쉼표, 앞뒤에 붙은 글자, 두 번째 번호, 문자열과 정수의 비교를 살펴보세요."),
    en=("A value that is in the email is listed.", "Print what you find in the email. Think of commas, a letter that touches a number, a second number, and comparing text with an `int`."),
)
WRONG_FIELD_LIST = Mistake(
    "wrong_field_list",
    ko=("이메일로 뒷받침되지 않는 필드의 목록이 맞지 않습니다.", "세 필드를 각각 따로 확인하고, 걸린 필드의 이름을 표의 순서대로 모두 리스트에 담으세요."),
    en=("That is not the list of the fields that the email does not support.", "Test each of the three by itself, and list the name of every one that fails, in the table's order."),
)
BROKEN = "Order A-1004 arrived broken. I paid 240000 won."
TWO_ORDERS = "Keep A-1002, but A-1011 is torn. Of 112,000 won, refund 30,000."
CLAIMS = [
    (BROKEN, ("A-1004", 240000, "arrived broken"), []),
    (BROKEN, ("A-1001", 240000, "arrived broken"), ["order_id"]),
    (BROKEN, ("A-1004", 50000, "arrived broken"), ["amount"]),
    (BROKEN, ("A-1004", 240000, "it was damaged"), ["evidence"]),
    (BROKEN, ("A-1001", 50000, "Arrived broken"), ["order_id", "amount", "evidence"]),
    (BROKEN, (None, None, "arrived broken"), []),
    ("It does not suit me.", ("A-1001", None, "not suit"), ["order_id"]),
    ("It does not suit me.", (None, 28000, "not suit"), ["amount"]),
    (TWO_ORDERS, ("A-1011", 30000, "but A-1011 is torn. Of 112,000"), []),
    ("A-10045를 240,000원에 샀는데 부러졌어요.", ("A-10045", 240000, "부러졌어요"), []),
    ("주문번호A-52, 금액1,890,000원. 너무 커요.", ("A-52", 1890000, "너무 커요"), []),
    (BROKEN, ("A-1004", 24000, "arrived broken"), ["amount"]),
    ("Order A-10045 is late.", ("A-1004", None, "is late"), ["order_id"]),
    (BROKEN, ("A-1004", 240000, ""), ["evidence"]),
    (BROKEN, ("A-1004", 240000, " "), ["evidence"]),
    (BROKEN, ("A-1004", 0, "arrived broken"), ["amount"]),
    (BROKEN, (None, 40000, "arrived broken"), ["amount"]),
    (BROKEN, ("a-1004", 1004, "arrived broken"), ["order_id"]),
    (BROKEN, ("A-1004", 240000, " Order"), ["evidence"]),
    (BROKEN, ("A-1004", 240000, "arrived  broken"), ["evidence"]),
    (BROKEN, ("A-1004", 240000, "broken arrived"), ["evidence"]),
    (BROKEN, ("A-1004", 240000, " broken."), []),
    (BROKEN, (None, None, ""), ["evidence"]),
    (TWO_ORDERS, ("A-1002", 112000, "Of 112000"), ["evidence"]),
    ("B-1004 is torn (badly).   Pay 24.50", ("A-1004", 2450, "  "), ["order_id", "amount", "evidence"]),
    ("Refund A-1002,1003: 240 000 (torn?)", ("A-1002", 240000, "(torn?)"), ["amount"]),
]


def why_misjudged(email: str, claim: Claim, due: list[str], got: Any) -> Mistake:
    if not isinstance(got, list) or not all(isinstance(name, str) and name in Claim.model_fields for name in got):
        return WRONG_FIELD_LIST
    extra, missed = set(got) - set(due), set(due) - set(got)
    if extra and not missed:
        return NULL_DOUBTED if all(getattr(claim, name) is None for name in extra) else TRUE_VALUE_DOUBTED
    if missed == {"evidence"} and not claim.evidence.strip():
        return BLANK_EVIDENCE_PASSES
    is_part = missed and "evidence" not in missed and all(getattr(claim, name) and str(getattr(claim, name)) in email.replace(",", "") for name in missed)
    return PART_TAKEN_FOR_WHOLE if is_part else WRONG_FIELD_LIST


@check(ko="이메일에 없는 값을 정확히 가려냅니다.", en="It picks out just the values that the email does not support.")
def unsupported(unsupported: Callable, claims: Sequence[tuple[str, tuple[Any, Any, str], list[str]]] = CLAIMS) -> None:
    for email, values, due in claims:
        claim = Claim(**dict(zip(Claim.model_fields, values, strict=True)))
        trial = Trial(unsupported=unsupported, ticket=claim.model_copy())
        trial.note(f"ticket: {claim}", f"ticket has {claim}")
        trial.expect(f"unsupported(ticket, {email!r})", due, lambda got, found=partial(why_misjudged, email, claim, due): None if got is None else found(got))


WRONG_TRIES = Mistake(
    "wrong_tries",
    ko=("요청한 횟수가 맞지 않습니다.", "다시 묻는 것은 `end_turn` 응답에 고칠 점이 있을 때뿐이고, 첫 요청을 포함해 `attempts`번(기본값 3)까지입니다."),
    en=("The number of requests is wrong.", "Ask again just when an `end_turn` reply has problems, up to `attempts` requests (3 by default), the first included."),
)
ASKED_THE_SAME = Mistake(
    "asked_the_same",
    ko=("똑같은 요청을 그대로 다시 보냅니다.", "API는 아무것도 기억하지 않습니다. 모델은 자기가 무엇이라고 답했는지, 무엇이 틀렸는지 어떻게 알까요?"),
    en=("The very same request is sent again.", "The API remembers nothing. How is the model to know what it answered, and what was wrong with that?"),
)
WRONG_CONVERSATION = Mistake(
    "wrong_conversation",
    ko=("다시 묻는 요청의 대화가 맞지 않습니다.", "이메일 뒤로, 실패한 시도마다 모델의 응답 전체와 고칠 점을 적은 user 메시지 하나가 차례로 이어져야 합니다. 고칠 점은 리스트째 넣지 말고 문자열로 적으세요."),
    en=("The conversation in a later request is wrong.", "After the email, each failed try adds the model's whole reply and then one user message, whose content is text and not a list of problems."),
)
PROBLEM_NOT_TOLD = Mistake(
    "problem_not_told",
    ko=("고칠 점을 모델에게 다 알려 주지 않았습니다.", "틀렸다고만 하면 모델은 어디를 고칠지 모릅니다. 그 시도에서 찾은 것을 빠짐없이 메시지에 넣으세요."),
    en=("There is a problem that the model is not told about.", "Told only that it was wrong, it cannot know what to mend. Put every problem of that try in the message."),
)
DOUBTFUL_VALUE_RETURNED = Mistake(
    "doubtful_value_returned",
    ko=("고칠 점이 남은 값을 반환합니다.", "값이 들어 있으면 호출한 쪽은 그것을 씁니다. 값은 검증과 `find_problems`를 모두 통과했을 때만 돌려주세요."),
    en=("A value that has problems is returned.", "If there is a value, the caller will use it. Hand one back only when it has passed both validation and `find_problems`."),
)
# What `find_problems` says of each reply, by its text.
PROBLEMS = {
    LAMPS: ["The email does not mention lamps.", "The email does not say 5."],
    '{"item": "mug", "boxes": 20}': ["The email does not say 20."],
}
TOO_MANY = reply('{"item": "mug", "boxes": 20}')
# A script that is played to its end, `attempts` (None for the default), and the status.
DIALOGUES = [
    ([reply(MUGS, thinking=True)], None, "ok"),
    ([reply(LAMPS, thinking=True), reply(MUGS)], None, "ok"),
    ([reply(NO_BOXES, thinking=True), reply(MUGS)], 2, "ok"),
    ([TOO_MANY, reply(NO_BOXES), reply(LAMPS)], None, "gave_up"),
    ([reply(NO_BOXES)], 1, "gave_up"),
    ([reply(LAMPS), reply(LAMPS), reply(NO_BOXES), reply(MUGS)], 5, "ok"),
    ([reply(MUGS[:12], stop="max_tokens")], None, "max_tokens"),
    ([reply(LAMPS), reply("I cannot help with that.", stop="refusal")], None, "refusal"),
    ([reply(MUGS, stop="schema_enforcement_failed")], None, "schema_enforcement_failed"),
    ([reply(LAMPS), failure(529)], None, ""),
    ([reply(MUGS, stop="stop_sequence")], 1, "stop_sequence"),
]


def verify_dialogue(trial: Trial, stage: Stage, email: str, problems: dict[str, list[str]]) -> None:
    requests = stage.requests()[: len(stage.script)]
    due = [("user", email)]
    for request in requests[:1]:
        verify_email(trial, request, email)
    for number, (step, request) in enumerate(zip(stage.script, requests[1:], strict=False), 2):
        said, subject = said_in(request), say(f"요청 {number}의 messages", f"the messages of request {number}")
        due = [*due, ("assistant", text_of(step)), ("user", said[-1][1] if len(said) == len(due) + 2 else "…")]
        if said != due:
            trial.fail(ASKED_THE_SAME if said == [("user", email)] else WRONG_CONVERSATION, subject, str(due), str(said)[:600])
        kinds = [block.get("type") for block in blocks_of(request["messages"][-2].get("content"))]
        if step.thinking and "thinking" not in kinds:
            trial.fail(WRONG_CONVERSATION, say(f"요청 {number}에 담긴 응답의 블록", f"the reply's blocks in request {number}"), "['thinking', 'text']", str(kinds))
        value = validated(stage.kind, step)
        faults = [part for fault in value.errors() for part in (str(fault["loc"][0]), fault["msg"])] if isinstance(value, ValidationError) else problems[text_of(step)]
        for fault in faults:
            if fault not in said[-1][1]:
                trial.fail(PROBLEM_NOT_TOLD, say(f"요청 {number}의 마지막 메시지", f"the last message of request {number}"), f"… {fault} …", repr(said[-1][1])[:300])


@check(ko="무엇이 틀렸는지 알려 주며 다시 묻고, 안 되면 안 된다고 알립니다.", en="It asks again, saying what was wrong, and owns up when that does not help.")
def ask_again(
    read_checked: Callable,
    kind: type[BaseModel] = Restock,
    email: str = "Two boxes of mugs, please.",
    problems: dict[str, list[str]] = PROBLEMS,
    dialogues: Sequence[tuple[list[Step], int | None, str]] = DIALOGUES,
) -> None:
    def find_problems(value: BaseModel) -> list[str]:
        if not isinstance(value, kind):
            trial.fail(NOT_AN_INSTANCE, say("find_problems가 받은 것", "find_problems was given"), kind.__name__, type(value).__name__)
        return list(problems.get(json.dumps(value.model_dump(), ensure_ascii=False), []))

    def why_it_crashed(error: Exception) -> Mistake | None:
        if broken_rule(error) and len(stage.requests()) > 1:
            return WRONG_CONVERSATION
        return why_unread(stage.script[: len(stage.requests())][-1], error) if stage.requests() else None

    for script, attempts, status in dialogues:
        stage, last = Stage(script, kind, WRONG_TRIES), script[-1]
        trial = stage.trial(why_it_crashed, read_checked=read_checked, find_problems=find_problems)
        for text in dict.fromkeys(text for text in map(text_of, script) if text in problems):
            trial.note(f"{text}의 find_problems: {problems[text]}", f"find_problems of {text}: {problems[text]}")
        code = f"reading = read_checked(client, {email!r}, {kind.__name__}, find_problems{'' if attempts is None else f', attempts={attempts}'})"
        if isinstance(last, Failure):
            stage.expect_failure(trial, code)
            continue
        trial.run(code)
        stage.verify_requests(trial)
        verify_dialogue(trial, stage, email, problems)
        value = getattr(trial.value("reading"), "value", None)
        if isinstance(value, kind) and find_problems(value):
            trial.fail(DOUBTFUL_VALUE_RETURNED, "reading.value", say("고칠 점이 없는 값 또는 None", "a value with no problems, or None"), repr(value))
        stage.verify_count(trial, WRONG_TRIES)
        verify_reading(trial, kind, last, status)


A_PERSON_READS_IT = Mistake(
    "a_person_reads_it",
    ko=("사람이 읽을 글에 코드를 위한 장치를 붙였습니다.", "이 답에서 코드가 꺼내거나 확인할 값이 있나요?"),
    en=("That is machinery for code, on words that only a person will read.", "Is there any value in this answer that code has to take out or test?"),
)
CODE_READS_THE_ANSWER = Mistake(
    "code_reads_the_answer",
    ko=("그것으로는 답 자체의 모양이 정해지지 않습니다.", "여기에는 실행할 도구가 없고, 코드가 읽는 것은 모델의 답입니다."),
    en=("That does not fix the shape of the answer itself.", "There is no tool to run here. What the code reads is the model's answer."),
)
FORCING_IS_NOT_TYPING = Mistake(
    "forcing_is_not_typing",
    ko=("호출을 강제해도 인자의 자료형은 보장되지 않습니다.", "게다가 인사만 한 고객에게도 그 도구를 부르게 됩니다. 정해야 할 것은 부를지 말지인가요, 인자의 모양인가요?"),
    en=("Forcing a call promises nothing about its arguments.", "And the tool would be called for a mere greeting. Is the trouble whether it calls, or what it passes?"),
)
ARGUMENTS_LEFT_LOOSE = Mistake(
    "arguments_left_loose",
    ko=("그것으로는 틀린 인자가 만들어지는 것을 막지 못합니다.", "모양이 틀린 것은 답의 텍스트가 아니라 호출의 입력입니다. 애초에 그런 입력을 만들지 못하게 하는 방법은 무엇인가요?"),
    en=("That does not stop the wrong arguments from being written.", "What has the wrong shape is a call's input, not the answer's text. What keeps that from happening at all?"),
)
CALL_STAYS_OPTIONAL = Mistake(
    "call_stays_optional",
    ko=("그래도 모델은 도구를 부르지 않고 답할 수 있습니다.", "여기서 정해야 할 것은 모양이 아니라, 호출을 하느냐 마느냐입니다."),
    en=("The model could still answer without calling the tool.", "What has to be settled here is not a shape, but whether there is a call."),
)
SHAPE_IS_NOT_TRUTH = Mistake(
    "shape_is_not_truth",
    ko=("남의 주문 번호도 모양은 완벽합니다.", "그 주문이 누구의 것인지는 어디에 적혀 있고, 누가 그것을 확인할 수 있나요?"),
    en=("Someone else's order number has a perfect shape too.", "Where is it written whose order that is, and who can look?"),
)


@check(ko="경우마다 알맞은 방법을 골랐습니다.", en="Each case has the right mechanism.")
def mechanism(apology: Any, reviews: Any, boxes: Any, search_first: Any, own_order: Any) -> None:
    choices = ["text", "format", "strict", "force", "code"]
    judge("apology", apology, choices, dict.fromkeys(["format", "strict", "force", "code"], A_PERSON_READS_IT))
    judge("reviews", reviews, choices, dict.fromkeys(["text", "strict", "force", "code"], CODE_READS_THE_ANSWER))
    judge("boxes", boxes, choices, {"force": FORCING_IS_NOT_TYPING, **dict.fromkeys(["text", "format", "code"], ARGUMENTS_LEFT_LOOSE)})
    judge("search_first", search_first, choices, dict.fromkeys(["text", "format", "strict", "code"], CALL_STAYS_OPTIONAL))
    judge("own_order", own_order, choices, dict.fromkeys(["text", "format", "strict", "force"], SHAPE_IS_NOT_TRUTH))
