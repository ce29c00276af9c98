# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 20."""

import asyncio
import dis
import inspect
from collections.abc import Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, NoReturn

from anthropic.types import ToolUseBlock
from mcp import Client
from mcp.server import MCPServer
from mcp.types import CallToolResult, ListToolsResult, ResourceLink, Tool
from story import (  # noqa: F401
    crowded_server,
    draw_trip,
    failed_calls,
    item,
    order_description,
    paged_server,
    questions,
    rival_servers,
    served,
    server_source,
    stdio_client,
)

import agentlib
from agentlib import call, reply, say, shop
from agentlib.blocks import blocks_of, plain, text_in
from agentlib.checking import CheckFailed, Mistake, NotAttempted, Trial, check, explain_error, same
from agentlib.offline.errors import ScriptExhausted, broken_rule
from agentlib.offline.script import Call

NOT_AWAITED = Mistake(
    "not_awaited",
    ko=("`await`가 빠진 호출이 있습니다.", "비동기 함수는 부르기만 해서는 실행되지 않습니다. 결과 대신 코루틴이 돌아올 뿐입니다."),
    en=("A call lacks its `await`.", "Calling an async function does not run it. You get a coroutine in place of the result."),
)
NOT_ASYNC = Mistake(
    "not_async",
    ko=("비동기 함수가 아닙니다.", "안에서 `await`를 쓰려면 함수를 `async def`로 정의해야 합니다."),
    en=("That is not an async function.", "To use `await` inside, a function must be defined with `async def`."),
)
AWAITED_PLAIN_VALUE = Mistake(
    "awaited_plain_value",
    ko=("기다릴 수 없는 값에 `await`를 붙였습니다.", "`await`는 `async def`로 만든 함수를 괄호까지 써서 호출할 때만 붙입니다. 보통 함수에는 붙이지 않습니다."),
    en=("You `await` something that cannot be waited for.", "`await` goes only before a call, brackets and all, to an `async def` function. An ordinary function needs none."),
)
WRONG_ORDERS = Mistake(
    "wrong_orders",
    ko=("배송된 주문 번호의 리스트가 아닙니다.", "주문마다 답을 기다리고, 그 답이 `True`인 주문의 번호만 받은 순서대로 담으세요."),
    en=("That is not the list of the delivered orders' ids.", "Wait for the answer about each order, and keep the ids whose answer is `True`, in the order given."),
)
explain_error(r"'await' outside", NOT_ASYNC)


@contextmanager
def watching_awaits():
    """Gives a wrapper for async functions. If a check fails with one called but never run, that is why."""
    made = []

    def watch(function):
        def watched(*args, **kwargs):
            made.append(function(*args, **kwargs))
            return made[-1]

        return watched

    try:
        yield watch
    except CheckFailed as failure:
        forgotten = any(inspect.getcoroutinestate(coroutine) == inspect.CORO_CREATED for coroutine in made)
        if forgotten and not isinstance(failure, NotAttempted):
            raise CheckFailed(NOT_AWAITED, failure.example) from None
        raise
    finally:
        for coroutine in made:
            coroutine.close()


def misawaited(error: BaseException) -> Mistake | None:
    """Goes by the instruction that failed and the type involved, since Python's wording changes."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if isinstance(error, TypeError) and last and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "GET_AWAITABLE":
        return NOT_ASYNC if last.tb_frame.f_code.co_filename == "<check>" else AWAITED_PLAIN_VALUE
    if inspect.iscoroutine(getattr(error, "obj", None)) or (isinstance(error, TypeError) and "'coroutine'" in str(error)):
        return NOT_AWAITED
    return None


# Whether each order was delivered, and the list to expect.
DELIVERIES = [
    ({"A-1001": True, "A-1003": False}, ["A-1001"]),
    ({"A-1007": False, "A-1005": True, "A-1002": True}, ["A-1005", "A-1002"]),
    ({"A-1003": False}, []),
    ({"A-1009": True, "A-1008": False, "A-1006": False, "A-1011": True, "A-1004": True}, ["A-1009", "A-1011", "A-1004"]),
    ({}, []),
]


@check(ko="답을 기다린 뒤에 판단합니다.", en="It waits for each answer before it decides.")
def missing_await(refundable: Any, cases: Sequence[tuple[dict[str, bool], list[str]]] = DELIVERIES) -> None:
    for delivered, expected in cases:

        async def is_delivered(order_id: str, delivered: dict[str, bool] = delivered) -> bool:
            # The earlier an order is in the list, the longer its answer takes.
            for _ in range(len(delivered) - list(delivered).index(order_id)):
                await asyncio.sleep(0)
            return delivered[order_id]

        with watching_awaits() as watch:
            trial = Trial(misawaited, refundable=refundable, is_delivered=watch(is_delivered))
            trial.note(f"is_delivered의 답(앞의 주문일수록 늦게 옵니다): {delivered}", f"is_delivered answers, more slowly for the earlier orders: {delivered}")
            trial.expect(f"await refundable({list(delivered)}, is_delivered)", expected, WRONG_ORDERS)


NOT_A_SERVER = Mistake(
    "not_a_server",
    ko=("`MCPServer`를 반환하지 않았습니다.", "바깥 함수는 도구를 등록한 뒤 서버를 반환합니다. 마지막 `return`은 어느 함수의 것인가요?"),
    en=("It did not return an `MCPServer`.", "The outer function registers the tool, then returns the server. Which function does your last `return` belong to?"),
)
SERVER_SHARED = Mistake(
    "server_shared",
    ko=("부를 때마다 같은 서버를 반환합니다.", "서버는 저마다 자기 `orders`를 봐야 합니다. `MCPServer`를 함수 안에서 만드나요?"),
    en=("Every call returns the same server.", "Each server must read its own `orders`. Do you make the `MCPServer` inside the function?"),
)
TOOL_NOT_OFFERED = Mistake(
    "tool_not_offered",
    ko=("서버의 도구 목록에 `refund_quote`가 없습니다.", "함수를 정의하는 것만으로는 등록되지 않습니다. 데코레이터가 새로 만든 그 서버의 것인지, 함수 이름의 철자가 맞는지 보세요."),
    en=("`refund_quote` is not in the server's list of tools.", "Defining a function does not register it. Is the decorator that of the new server, and is the function's name spelt right?"),
)
NO_DESCRIPTION = Mistake(
    "no_description",
    ko=("도구에 설명이 없습니다.", "모델은 코드를 보지 못하고 설명만 읽고 도구를 고릅니다. `description=`을 주세요."),
    en=("The tool has no description.", "A model never sees your code, and chooses by the description. Give it `description=`."),
)
WRONG_SCHEMA = Mistake(
    "wrong_schema",
    ko=("도구의 스키마가 문제와 다릅니다.", "스키마는 매개변수에서 나옵니다. 타입 표기가 없으면 문자열이 되고, 기본값이 없으면 필수가 됩니다."),
    en=("The tool's schema is not the one in the task.", "The schema comes from the parameters. With no annotation one is a string, and with no default it is required."),
)
WRONG_QUOTE = Mistake(
    "wrong_quote",
    ko=("견적이 맞지 않습니다.", "넘겨받은 `orders`에서 금액을 찾고, 원 미만을 버린 수수료를 빼서 숫자만 반환하세요."),
    en=("The quote is not right.", "Find the amount in the `orders` passed in, take off the fee, rounded down, and return just the number."),
)
GOOD_CALL_FAILED = Mistake(
    "good_call_failed",
    ko=("올바른 호출인데 도구가 실패합니다.", "도구 안에서 난 예외를 읽어 보세요. 넘겨받은 `orders`에 있는 주문이고 `percent`가 0 이상 100 이하이면 성공해야 합니다."),
    en=("The tool fails on a valid call.", "Read the exception from inside the tool. An order in the `orders` passed in, with a `percent` from 0 to 100, must succeed."),
)
FAILURE_NOT_FLAGGED = Mistake(
    "failure_not_flagged",
    ko=("실패해야 할 호출이 성공으로 돌아옵니다.", "도구가 이 입력에서 예외를 내나요? 값을 반환하면 그것이 오류 문구라도 성공입니다."),
    en=("A call that should fail comes back as a success.", "Does the tool raise on this input? Whatever it returns is a success, even the words of an error."),
)
REASON_HIDDEN = Mistake(
    "reason_hidden",
    ko=("오류에 무엇이 잘못됐는지 나오지 않습니다.", "서버는 `ToolError`의 메시지만 밖으로 내보냅니다. 문제에서 요구한 내용을 거기에 넣었나요?"),
    en=("The error does not say what was wrong.", "The server lets out only the words of a `ToolError`. Does its message hold what the task asks for?"),
)
QUOTE_PAID = Mistake(
    "quote_paid",
    ko=("견적만 물었는데 환불금이 나갔습니다.", "`orders.refund`는 실제로 돈을 보냅니다. 읽기만 하는 메서드는 무엇인가요?"),
    en=("Asking for a quote paid a refund.", "`orders.refund` really sends the money. Which method only reads?"),
)
DECORATOR_NOT_CALLED = Mistake(
    "decorator_not_called",
    ko=("데코레이터에 괄호가 빠졌습니다.", "`@dataclass`와 달리 `@server.tool(...)`은 괄호를 붙여 씁니다."),
    en=("The decorator lacks its brackets.", "Unlike `@dataclass`, `@server.tool(...)` is written with brackets."),
)


class OrdersWith(shop.Orders):
    """The sample orders and a few more, which a tool finds only in the object that it was given."""

    def __init__(self, amounts):
        super().__init__()
        self.amounts = amounts

    def get(self, order_id):
        if order_id in self.amounts:
            return {**super().get("A-1001"), "id": order_id, "amount": self.amounts[order_id]}
        return super().get(order_id)


def number_in(text):
    try:
        return float(text)
    except ValueError:
        return text


def hidden_reason(server: MCPServer, arguments: dict[str, Any]) -> str:
    """The exception that the server keeps from its clients, which the tool's author needs to see."""

    async def attempt() -> str:
        try:
            await server.call_tool("refund_quote", arguments)
        except Exception as error:
            cause = error.__cause__ or error
            return f"{type(cause).__name__}: {cause}"[:300]
        return ""

    return Trial(attempt=attempt).value("await attempt()")


# A number is the quote. A text is what the error must mention.
QUOTES = [
    ({"order_id": "A-1001"}, 45000),
    ({"order_id": "A-1002", "percent": 25}, 61500),
    ({"order_id": "A-2000"}, 11115),
    ({"order_id": "A-1001", "percent": 0}, 50000),
    ({"order_id": "A-1001", "percent": 100}, 0),
    ({"order_id": "A-2001"}, 0),
    ({"order_id": "A-2002", "percent": 29}, 71),
    ({"order_id": "A-2000", "percent": 1}, 12226),
    ({"order_id": "A-1003", "percent": 100}, 0),
    ({"order_id": "Z-9999"}, "Z-9999"),
    ({"order_id": "A-1001", "percent": 101}, "percent"),
    ({"order_id": "A-1001", "percent": -1}, "percent"),
]


@check(ko="서버가 도구를 내놓고, 실패하면 이유를 알려 줍니다.", en="Your server offers the tool, and says why when it fails.")
def serve_tool(make_server, amounts=None, cases=QUOTES):
    orders = OrdersWith(amounts or {"A-2000": 12349, "A-2001": 0, "A-2002": 100})
    trial = Trial(lambda error: DECORATOR_NOT_CALLED if "@tool" in str(error) else None, make_server=make_server, orders=orders, Client=Client, MCPServer=MCPServer)
    trial.run("server = make_server(orders)")
    trial.expect("isinstance(server, MCPServer)", True, NOT_A_SERVER)
    trial.names["other_orders"] = shop.Orders()
    trial.expect("make_server(other_orders) is server", False, SERVER_SHARED)
    connect = "async with Client(server) as session:\n    "
    trial.run(connect + "listed = await session.list_tools()")
    offered = {tool.name: tool for tool in trial.value("listed.tools")}
    if "refund_quote" not in offered:
        trial.fail(TOOL_NOT_OFFERED, say("도구 이름", "tool names"), "['refund_quote']", str(list(offered)))
    tool = offered["refund_quote"]
    if not (tool.description or "").strip():
        trial.fail(NO_DESCRIPTION, "description", say("한 문장", "a sentence"), repr(tool.description))
    types = {name: field.get("type") for name, field in tool.input_schema["properties"].items()}
    for subject, expected, actual in [
        ("properties", {"order_id": "string", "percent": "integer"}, types),
        ("required", ["order_id"], tool.input_schema.get("required")),
    ]:
        if expected != actual:
            trial.fail(WRONG_SCHEMA, subject, str(expected), str(actual))
    for arguments, expected in cases:
        trial = Trial(server=trial.value("server"), Client=Client)
        if (amount := orders.amounts.get(arguments["order_id"])) is not None:
            trial.note(f"넘겨받은 orders에서 이 주문의 금액은 {amount}", f"in the orders passed in, this order's amount is {amount}")
        trial.run(connect + f"result = await session.call_tool('refund_quote', {arguments!r})")
        result = trial.value("result")
        text, subject = text_in(plain(result.content)), say("결과의 텍스트", "the result's text")
        if orders.refunds():
            trial.fail(QUOTE_PAID, "orders.refunds()", "[]", str(orders.refunds()))
        if isinstance(expected, str):
            trial.expect("result.is_error", True, FAILURE_NOT_FLAGGED)
            if expected.lower() not in text.lower():
                trial.fail(REASON_HIDDEN, subject, f"… {expected} …", repr(text))
        elif result.is_error:
            trial.fail(GOOD_CALL_FAILED, subject, repr(str(expected)), hidden_reason(trial.value("server"), arguments) or repr(text))
        elif number_in(text) != expected:
            trial.fail(WRONG_QUOTE, subject, repr(str(expected)), repr(text))


NOT_DEFINITIONS = Mistake(
    "not_definitions",
    ko=("도구마다 딕셔너리 하나씩인 리스트가 아닙니다.", "받은 도구를 빠짐없이, 같은 순서로 바꾸어 새 리스트에 담으세요."),
    en=("That is not a list with one dict for each tool.", "Convert every tool that you were given, in order, into a new list."),
)
WRONG_KEYS = Mistake(
    "wrong_keys",
    ko=("정의의 키가 문제의 세 가지와 다릅니다.", "API는 모르는 키가 하나만 있어도 요청을 거절합니다. 통째로 옮기지 말고 필요한 것만 고르세요."),
    en=("A definition's keys are not the three in the task.", "One unknown key is enough for the API to refuse. Pick what you need, rather than copying everything."),
)
DESCRIPTION_NONE = Mistake(
    "description_none",
    ko=("설명이 없는 도구의 `description`이 빈 문자열이 아닙니다.", "MCP에서는 설명이 `None`일 수 있지만 API는 문자열만 받습니다."),
    en=("A tool with no description does not get an empty string.", "In MCP a description may be `None`, but the API takes only a string."),
)
DEFINITION_CHANGED = Mistake(
    "definition_changed",
    ko=("정의의 값이 서버가 알려 준 것과 다릅니다.", "이름, 설명, 입력 스키마를 서버가 준 그대로, 받은 순서대로 옮기세요."),
    en=("A definition differs from what the server said.", "Use the server's name, description and input schema as they are, and keep the tools in order."),
)
TOOL_AS_DICT = Mistake(
    "tool_as_dict",
    ko=("MCP의 도구를 딕셔너리처럼 읽습니다.", "도구는 객체입니다. 대괄호나 `get`이 아니라 점으로 속성을 읽으세요."),
    en=("You read an MCP tool as if it were a dict.", "A tool is an object. Read its attributes with a dot, not with square brackets or `get`."),
)
OLD_FIELD_NAME = Mistake(
    "old_field_name",
    ko=("이 패키지에 없는 속성 이름을 씁니다.", "예전 예제의 `inputSchema`와 `isError`는 지금 `input_schema`와 `is_error`입니다."),
    en=("You use an attribute name that this package does not have.", "The `inputSchema` and `isError` of older examples are now `input_schema` and `is_error`."),
)
ORIGINAL_CHANGED = Mistake(
    "original_changed",
    ko=("넘겨받은 도구를 바꿨습니다.", "그 객체는 다른 코드도 씁니다. 원본은 두고 새것을 만드세요."),
    en=("A tool that you were given has been changed.", "Other code uses that object too. Leave the original alone, and make a new one."),
)


NO_KEYS = "an MCP tool has attributes, not keys"


class ListedTool(Tool):
    """Says so in words of our own when it is read as a dict."""

    def __getitem__(self, key: str) -> NoReturn:
        raise TypeError(NO_KEYS)


def misread(error):
    if str(error) == NO_KEYS or (isinstance(getattr(error, "obj", None), Tool) and error.name == "get"):
        return TOOL_AS_DICT
    return OLD_FIELD_NAME if "'inputSchema'" in str(error) or "'isError'" in str(error) else None


def schema(*required):
    return {"type": "object", "properties": {name: {"type": "string"} for name in required}, "required": list(required)}


TOOLS = [("get_order", "Look up an order.", schema("number")), ("clock", None, {"type": "object"}), ("Stock-2", "Count an item.\n", {**schema("item"), "additionalProperties": False})]


@check(ko="MCP의 도구가 API가 받는 정의로 바뀝니다.", en="MCP's tools become definitions that the API accepts.")
def convert_tools(to_claude, tools=TOOLS):
    try_converting(to_claude, tools)
    if tools is TOOLS:
        nested = {"type": "object", "title": "Count", "properties": {"size": {"$ref": "#/$defs/size", "default": None}}, "$defs": {"size": {"enum": ["S", "M"]}}}
        try_converting(to_claude, [("count", " 재고를 셉니다.", nested), ("count", "", schema())])
        try_converting(to_claude, [])


def try_converting(to_claude, tools):
    listed = [ListedTool(name=name, description=words, input_schema=deepcopy(fields), title="T", output_schema=schema("result")) for name, words, fields in tools]
    before = deepcopy(listed)
    trial = Trial(misread, to_claude=to_claude, tools=listed)
    for name, words, _ in tools:
        trial.note(f"도구 {name!r}, 설명은 {words!r}", f"a tool {name!r}, with the description {words!r}")
    trial.run("definitions = to_claude(tools)")
    trial.expect("type(definitions)", list, NOT_DEFINITIONS)
    trial.expect("[type(entry) for entry in definitions]", [dict] * len(tools), NOT_DEFINITIONS)
    for index, (name, words, fields) in enumerate(tools):
        trial.expect(f"sorted(definitions[{index}])", ["description", "input_schema", "name"], WRONG_KEYS)
        trial.expect(f"definitions[{index}]['name']", name, DEFINITION_CHANGED)
        trial.expect(f"definitions[{index}]['description']", words or "", DEFINITION_CHANGED if words else DESCRIPTION_NONE)
        trial.expect(f"definitions[{index}]['input_schema']", fields, DEFINITION_CHANGED)
    if listed != before:
        trial.fail(ORIGINAL_CHANGED, "tools", str(plain(before)), str(plain(listed)))


WRONG_CALL = Mistake(
    "wrong_call",
    ko=("서버에 보낸 호출이 요청받은 것과 다릅니다.", "블록의 이름과 입력 딕셔너리를 그대로, 한 번만 보내세요."),
    en=("The server did not get the call that was asked for.", "Send the block's name and its input dict as they are, once."),
)
NOT_A_RESULT = Mistake(
    "not_a_result",
    ko=("그 호출에 답하는 `tool_result` 블록이 아닙니다.", "레슨 13과 같은 딕셔너리를 직접 만드세요. 키와 값을 문제의 예와 비교해 보세요."),
    en=("That is not a `tool_result` block for this call.", "Build the same dict as in lesson 13. Compare its keys and values with the task's example."),
)
CONTENT_NOT_TEXT = Mistake(
    "content_not_text",
    ko=("내용이 문자열이 아닙니다.", "블록이든 예외든 객체를 그대로 넣지 말고, 문자열 하나로 만들어 넣으세요."),
    en=("The content is not a string.", "Blocks and exceptions cannot go in as they are. Make one string of them."),
)
WRONG_CONTENT = Mistake(
    "wrong_content",
    ko=("내용이 텍스트 블록을 모두 이은 문자열이 아닙니다.", "블록은 여럿일 수도, 없을 수도, 이미지일 수도 있습니다. `type`으로 골라, 고치지 말고 줄바꿈으로 이으세요."),
    en=("The content is not all the text blocks as one string.", "There may be several blocks, or none, or a picture. Pick them by `type`, and join them, unchanged, with newlines."),
)
ERROR_FLAG_LOST = Mistake(
    "error_flag_lost",
    ko=("실패가 성공처럼 모델에게 전달됩니다.", "도구가 실패해도 `call_tool`은 예외를 내지 않습니다. 결과의 어디에 실패라고 적혀 있나요? 예외가 난 경우도 실패입니다."),
    en=("A failure reaches the model as a success.", "`call_tool` does not raise when a tool fails. Where does the result say so? An exception is a failure too."),
)
SUCCESS_FLAGGED = Mistake(
    "success_flagged",
    ko=("성공한 호출을 오류로 표시합니다.", "텍스트가 없어도 성공일 수 있습니다. `except`가 여러분 코드의 오류를 잡은 것은 아닌지도 내용을 읽어 보세요."),
    en=("A call that worked is flagged as an error.", "A success may have no text. Read the content too, in case your `except` caught a slip in your own code."),
)
EMPTY_ERROR = Mistake(
    "empty_error",
    ko=("오류인데 내용이 비어 있습니다.", "API는 내용이 없는 오류 결과를 거절합니다. 서버가 아무 말도 하지 않았다면 대신 한마디 넣으세요."),
    en=("An error has no content.", "The API refuses an error result that is empty. If the server said nothing, put in a word of your own."),
)
CONNECTION_ERROR_ESCAPED = Mistake(
    "connection_error_escaped",
    ko=("`call_tool`에서 난 예외가 밖으로 나옵니다.", "서버는 다른 프로그램이라 언제든 사라질 수 있습니다. 그래도 호출에는 결과가 있어야 합니다."),
    en=("An exception from `call_tool` gets out.", "A server is another program, and can vanish at any time. The call still needs a result."),
)
EXCEPTION_NOT_NAMED = Mistake(
    "exception_not_named",
    ko=("내용에 예외의 클래스 이름과 메시지가 다 들어 있지 않습니다.", "`str(error)`에는 클래스 이름이 없습니다. 레슨 07에서는 어떻게 얻었나요?"),
    en=("The content lacks the exception's class name or its message.", "`str(error)` leaves the class name out. How did you get it in lesson 07?"),
)


class Session:
    """Stands in for a connected `Client`, so that a check can have any server: even one that dies."""

    def __init__(self, watch, names=(), outcome=None):
        self.tools = [Tool(name=name, description=f"About {name}.", input_schema=schema("q")) for name in names]
        self.outcome, self.calls, self.listings = outcome, [], 0
        self.list_tools, self.call_tool = watch(self._list_tools), watch(self._call_tool)

    async def _list_tools(self, **options):
        self.listings += 1
        return ListToolsResult(tools=self.tools)

    async def _call_tool(self, name, arguments=None, **options):
        self.calls.append((name, arguments or {}))
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome


# What the server does, and the content to expect. None leaves the words to the learner.
OUTCOMES = [
    (served("delivered"), "delivered"),
    (served("A-1001", None, "A-1003"), "A-1001\nA-1003"),
    (served(), ""),
    (served(None), ""),
    (served("Error count: 0 "), "Error count: 0 "),
    (served("No such order", "Try again", is_error=True), "No such order\nTry again"),
    (served(is_error=True), None),
    (served(None, is_error=True), None),
    (served("", is_error=True), None),
    (ConnectionError("closed"), None),
    (ValueError("bad reply"), None),
    (served("A-1001", "", "A-1001"), "A-1001\n\nA-1001"),
    (served(None, " 배송 완료\n"), " 배송 완료\n"),
    (served(""), ""),
    (CallToolResult(content=[ResourceLink(type="resource_link", name="receipt", uri="file:///receipt.pdf"), *served("paid").content]), "paid"),
    (served(None, " Sold out ", is_error=True), " Sold out "),
    (TimeoutError(), None),
    (Exception("session ended"), None),
]


@check(ko="서버가 무엇을 돌려주든 알맞은 도구 결과가 됩니다.", en="Whatever the server does, the model gets a proper result.")
def answer_call(answer_call, name="get_order", arguments=(("number", "A-1001"),), call_id="toolu_1", outcomes=OUTCOMES):
    for outcome, content in outcomes:
        raises = isinstance(outcome, Exception)

        def why(error, outcome=outcome):
            if error is outcome:
                return CONNECTION_ERROR_ESCAPED
            if isinstance(error, IndexError) or (isinstance(error, AttributeError) and error.name == "text"):
                return WRONG_CONTENT
            return misawaited(error) or misread(error)

        with watching_awaits() as watch:
            session = Session(watch, outcome=outcome)
            block = ToolUseBlock(type="tool_use", id=call_id, name=name, input=dict(arguments))
            trial = Trial(why, answer_call=answer_call, session=session, block=block)
            if raises:
                trial.note(f"call_tool이 내는 예외: {outcome!r}", f"call_tool raises {outcome!r}")
            else:
                blocks = f"{[getattr(part, 'text', f'<{part.type}>') for part in outcome.content]}, is_error={outcome.is_error}"
                trial.note(f"서버의 결과: {blocks}", f"the server's result: {blocks}")
            trial.run("result = await answer_call(session, block)")
            result = trial.value("result")
            if session.calls != [(name, dict(arguments))]:
                trial.fail(WRONG_CALL, say("서버가 받은 호출", "calls that the server got"), str([(name, dict(arguments))]), str(session.calls))
            trial.expect("type(result)", dict, NOT_A_RESULT)
            trial.expect("sorted(set(result) - {'is_error'})", ["content", "tool_use_id", "type"], NOT_A_RESULT)
            trial.expect("result['type'], result['tool_use_id']", ("tool_result", call_id), NOT_A_RESULT)
            trial.expect("type(result.get('is_error', False))", bool, NOT_A_RESULT)
            trial.expect("isinstance(result['content'], str)", True, CONTENT_NOT_TEXT)
            failed = raises or outcome.is_error
            if result.get("is_error", False) is not failed:
                mistake = ERROR_FLAG_LOST if failed else misread(result["content"]) or SUCCESS_FLAGGED
                trial.fail(mistake, "result", f"is_error: {failed}", str(result))
            if content is not None:
                trial.expect("result['content']", content, WRONG_CONTENT)
            elif not result["content"].strip():
                trial.fail(EMPTY_ERROR, "result['content']", say("비어 있지 않은 문자열", "some text"), repr(result["content"]))
            elif raises and not all(part in result["content"] for part in (type(outcome).__name__, str(outcome))):
                trial.fail(EXCEPTION_NOT_NAMED, "result['content']", f"{type(outcome).__name__}: {outcome}", repr(result["content"]))


TOOLS_NOT_FROM_SERVER = Mistake(
    "tools_not_from_server",
    ko=("요청에 담긴 도구가 이 서버의 것이 아닙니다.", "`session`의 도구를 `to_claude`로 바꾸어 요청마다 보내세요."),
    en=("A request's tools are not this server's.", "Pass the tools of `session` through `to_claude`, and send those with every request."),
)
LISTING_AS_TOOLS = Mistake(
    "listing_as_tools",
    ko=("`list_tools()`의 결과를 도구의 리스트처럼 씁니다.", "그 결과는 도구의 리스트와 커서를 담은 페이지 하나입니다. `to_claude`에는 리스트를 넘겨야 합니다."),
    en=("You use the result of `list_tools()` as if it were the list of tools.", "That result is one page: an object that holds a list and a cursor. `to_claude` takes a list."),
)
LISTED_EVERY_STEP = Mistake(
    "listed_every_step",
    ko=("도구 목록을 여러 번 묻습니다.", "대화 도중에 도구가 바뀌면 앞선 thinking 블록이 거절됩니다. 목록은 반복문 앞에서 받으세요."),
    en=("You ask for the list of tools more than once.", "If the tools change in mid-conversation, earlier thinking blocks are refused. Get the list before the loop."),
)
HISTORY_BROKEN = Mistake(
    "history_broken",
    ko=("요청에 담긴 대화가 지금까지의 대화와 다릅니다.", "질문 뒤에 응답 전체와, 호출마다 `answer_call`이 돌려준 블록이 순서대로 있어야 합니다."),
    en=("A request does not carry the conversation so far.", "After the question it needs each whole reply, then the block that `answer_call` gave for each call, in order."),
)
WRONG_ENDING = Mistake(
    "wrong_ending",
    ko=("루프가 레슨 12와 다르게 끝납니다.", "`tool_use`가 아니면 도구를 실행하지 않고 텍스트와 그 사유를, 요청을 `max_steps`번(기본 10번) 다 쓰면 `\"max_steps\"`를 `Outcome`에 담습니다."),
    en=("The loop does not end as it did in lesson 12.", "On anything but `tool_use`, run no tool and return an `Outcome` with the text and that reason. After `max_steps` requests (10 by default), the reason is `\"max_steps\"`."),
)


NOT_A_LIST = "to_claude takes a list of tools, not a page"


def definitions(tools):
    if isinstance(tools, ListToolsResult):
        raise TypeError(NOT_A_LIST)
    if inspect.iscoroutine(tools):
        tools.close()
    return [tool.model_dump(include={"name", "input_schema"}) for tool in tools]


def gist(messages):
    """One entry per block, so that every way of writing the same history compares equal."""
    return [
        (message["role"], block["type"], text_in(block.get("content")) or block.get("text") or block.get("name", ""), bool(block.get("is_error")))
        for message in messages
        for block in blocks_of(message["content"])
    ]


def calls_of(steps):
    return [(part.name, part.input) for step in steps for part in step.parts if isinstance(part, Call)]


def loop_error(error):
    if isinstance(error, ScriptExhausted):
        return WRONG_ENDING
    if str(error) == NOT_A_LIST:
        return LISTING_AS_TOOLS
    if broken_rule(error):
        # The message begins with the path of the field at fault.
        path = error.body["error"]["message"]
        return TOOLS_NOT_FROM_SERVER if path.startswith("tools") else HISTORY_BROKEN if path.startswith("messages") else None
    return misawaited(error)


LOOKUP = call("get_order", q="A-1001")
RUNS = [
    ([reply("Let me check.", LOOKUP, call("broken", q="x"), thinking=True), reply("It was ", "delivered.")], None),
    ([reply("It was", LOOKUP, stop="max_tokens")], None),
    ([reply("No.", stop="refusal")], None),
    ([reply()], 1),
    ([reply(LOOKUP)] * 2, 2),
    ([reply(LOOKUP)] * 11, None),
    ([reply("never sent")], 0),
    ([reply(LOOKUP, "And again.", LOOKUP), reply(call("broken")), reply(" Done.\n", thinking=True)], 3),
    ([reply(LOOKUP), reply("Up to", LOOKUP, stop="stop_sequence")], None),
]


@check(ko="여러분의 루프가 서버의 도구로 동작합니다.", en="Your loop runs on a server's tools.")
def mcp_loop(run_with_mcp, goal="Where is A-1001?", names=("get_order", "broken"), runs=RUNS):
    for script, max_steps in runs:
        with watching_awaits() as watch:
            play(run_with_mcp, watch, goal, names, script, max_steps)


def play(run_with_mcp, watch, goal, names, script, max_steps):
    session, client, ran = Session(watch, names), agentlib.async_client(script), []
    client.messages.create = watch(client.messages.create)

    async def stand_in(session, block):
        session.calls.append(block.name)
        ran.append((block.name, block.input))
        return dict(type="tool_result", tool_use_id=block.id, content=f"result of {block.name}", is_error=block.name == "broken")

    trial = Trial(loop_error, run_with_mcp=run_with_mcp, client=client, session=session, to_claude=definitions, answer_call=watch(stand_in))
    for number, step in enumerate(script[:3], 1):
        parts = ", ".join(f"{part.name}(…)" if isinstance(part, Call) else repr(part) for part in step.parts)
        trial.note(f"응답 {number} ({step.stop}): {parts}", f"reply {number} ({step.stop}): {parts}")
    limit = "" if max_steps is None else f", max_steps={max_steps}"
    trial.run(f"outcome = await run_with_mcp(client, {goal!r}, session, to_claude, answer_call{limit})")
    requests, played = agentlib.sent_requests(client), script[: 10 if max_steps is None else max_steps]
    if len(requests) != len(played):
        trial.fail(WRONG_ENDING, say("보낸 요청 수", "requests sent"), str(len(played)), str(len(requests)))
    history = [("user", "text", goal, False)]
    for number, (request, step) in enumerate(zip(requests, played, strict=True), 1):
        subject = say(f"요청 {number}", f"request {number}")
        if request.get("tools") != definitions(session.tools):
            trial.fail(TOOLS_NOT_FROM_SERVER, subject, str(definitions(session.tools)), str(request.get("tools")))
        if gist(request["messages"]) != history:
            trial.fail(HISTORY_BROKEN, subject, str(history), str(gist(request["messages"])))
        history += [("assistant", "thinking", "", False)] * step.thinking
        history += [("assistant", "tool_use", part.name, False) if isinstance(part, Call) else ("assistant", "text", part, False) for part in step.parts]
        history += [("user", "tool_result", f"result of {name}", name == "broken") for name, _ in calls_of([step])]
    if session.listings > 1:
        trial.fail(LISTED_EVERY_STEP, say("list_tools 호출 수", "calls to list_tools"), "1", str(session.listings))
    capped = not played or played[-1].stop == "tool_use"
    # Nobody will read the results of the last step's calls, so running those is optional.
    if not (same(calls_of(played[:-1]), ran) or (capped and same(calls_of(played), ran))):
        trial.fail(WRONG_ENDING, say("실행한 호출", "calls run"), str(calls_of(played[:-1])), str(ran))
    trial.expect("type(outcome).__name__", "Outcome", WRONG_ENDING)
    trial.expect("outcome.stop", "max_steps" if capped else played[-1].stop, WRONG_ENDING)
    if not capped:
        trial.expect("outcome.text", "".join(part for part in played[-1].parts if isinstance(part, str)), WRONG_ENDING)


NAMES_CLASH = Mistake(
    "names_clash",
    ko=("이름이 같은 도구가 둘 있습니다.", "모델이 보는 이름만으로 어느 서버의 도구인지 알 수 있어야 합니다. 서버마다 다른 것은 무엇인가요?"),
    en=("Two tools have the same name.", "The name that the model sees must be enough to tell the server. What differs from server to server?"),
)
DOT_IN_NAME = Mistake(
    "dot_in_name",
    ko=("도구 이름에 점이 남아 있습니다.", "MCP는 이름에 점을 허용하지만 API는 거절합니다."),
    en=("A dot is left in a tool's name.", "MCP allows a dot in a name, and the API refuses it."),
)
WRONG_LISTING = Mistake(
    "wrong_listing",
    ko=("도구 목록이 문제와 다릅니다.", "겹치지 않는 이름까지 모든 도구가 한 번씩, 순서대로 새 이름을 받습니다. 설명과 스키마는 그대로입니다."),
    en=("The list of tools is not as in the task.", "Every tool gets a new name, even one with no clash, once and in order. Descriptions and schemas stay as they are."),
)
MISROUTED = Mistake(
    "misrouted",
    ko=("호출이 해당 서버에 원래 이름과 인자로 전달되지 않습니다.", "서버는 새 이름을 모릅니다. 새 이름에서 원래 이름을 되짚을 수 없을 때도 있으니, 이름을 붙일 때 적어 두세요."),
    en=("A call does not reach its own server with its old name and its arguments.", "A server has never heard of the new name. The old one cannot always be worked out from it, so write it down when you rename."),
)
RESULT_NOT_PASSED_ON = Mistake(
    "result_not_passed_on",
    ko=("서버의 결과를 그대로 반환하지 않습니다.", "`Hub`가 세션 행세를 하려면 세션이 준 것을 그대로 돌려줘야 합니다."),
    en=("The server's result is not returned as it is.", "To pass for a session, a `Hub` must give back just what a session gives."),
)
SERVERS = {"docs": ["search"], "orders": ["search", "stock.count", "get_order"], "idle": [], "old__shop": ["stock.by.size", "get__all", ".Re-stock..now"]}
NEW_NAMES = ("docs__search", "orders__search", "orders__stock_count", "orders__get_order", "old__shop__stock_by_size", "old__shop__get__all", "old__shop___Re-stock__now")


@check(ko="이름이 겹쳐도 호출이 맞는 서버로 갑니다.", en="Each call finds its own server, even when names clash.")
def name_clash(Hub, servers=SERVERS, names=NEW_NAMES, arguments=(("q", "fee"),)):
    with watching_awaits() as watch:
        sessions = {label: Session(watch, tools, served(label, is_error=label == "docs")) for label, tools in servers.items()}
        owners = [(label, deepcopy(tool)) for label, session in sessions.items() for tool in session.tools]
        trial = Trial(misawaited, Hub=Hub, sessions=dict(sessions))
        trial.note(f"서버별 도구: {servers}", f"each server's tools: {servers}")
        trial.run("hub = Hub(sessions)")
        for _ in range(2):
            trial.run("listed = await hub.list_tools()")
            trial.expect(
                "[tool.name for tool in listed.tools]",
                list(names),
                lambda got: NAMES_CLASH if len(set(got)) < len(got) <= len(names) else DOT_IN_NAME if "." in "".join(got) else WRONG_LISTING,
            )
            trial.expect("[(tool.description, tool.input_schema) for tool in listed.tools]", [(tool.description, tool.input_schema) for _, tool in owners], WRONG_LISTING)
            now = {label: [tool.name for tool in session.tools] for label, session in sessions.items()}
            if now != servers:
                trial.fail(ORIGINAL_CHANGED, say("서버별 도구", "each server's tools"), str(servers), str(now))

        trial.names["other_sessions"] = {label: Session(watch, tools) for label, tools in servers.items()}
        trial.run("await Hub(other_sessions).list_tools()")

        def lost(error: Exception) -> Mistake | None:
            arrived = any(session.calls for session in sessions.values())
            return misawaited(error) or (MISROUTED if isinstance(error, KeyError | TypeError | ValueError) and not arrived else None)

        for name, (label, tool) in zip(names, owners, strict=True):
            trial = Trial(lost, hub=trial.value("hub"))
            trial.note("다른 세션을 가진 Hub가 하나 더 있습니다", "there is a second Hub, with sessions of its own")
            trial.note(f"서버별 도구: {servers}", f"each server's tools: {servers}")
            trial.run(f"result = await hub.call_tool({name!r}, {dict(arguments)!r})")
            reached = [(owner, *session.calls.pop()) for owner, session in sessions.items() for _ in list(session.calls)]
            if reached != [(label, tool.name, dict(arguments))]:
                trial.fail(MISROUTED, say("서버가 받은 호출", "calls that the servers got"), str([(label, tool.name, dict(arguments))]), str(reached))
            trial.expect("result", sessions[label].outcome, RESULT_NOT_PASSED_ON)
