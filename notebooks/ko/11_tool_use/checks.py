# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 11."""

import json
import re
from copy import deepcopy

import anthropic
from anthropic.types import Message, ToolResultBlockParam, ToolUseBlock
from jsonschema import Draft202012Validator

import agentlib
from agentlib import call, reply, say, shop
from agentlib.checking import NO_ANSWER, CheckFailed, Mistake, NotAttempted, Trial, check, judge, meaning, same
from agentlib.languages import language_of
from agentlib.offline.errors import ScriptExhausted, broken_rule
from agentlib.offline.script import Call


def vague_tools():
    search, order = shop.schemas("search_docs", "get_order")
    return [
        {**search, "name": "search", "description": say("쇼핑몰의 정보를 찾습니다.", "Finds information about the shop.")},
        {**order, "name": "lookup", "description": say("쇼핑몰의 데이터를 조회합니다.", "Looks up the shop's data.")},
    ]


def twin_tools():
    [search] = shop.schemas("search_docs")
    return [
        {**search, "name": "search_rules", "description": say("쇼핑몰의 규정을 검색합니다.", "Search the shop's policies.")},
        {**search, "name": "search_terms", "description": say("규정 문서에서 검색합니다.", "Search the policy documents.")},
    ]


def policy_question():
    return say("배송 규정을 알려 주세요.", "What is the delivery policy?")


def no_text(response):
    return say(f"(응답에 텍스트가 없습니다. 중단 사유: {response.stop_reason})", f"(The reply has no text. Its stop reason is {response.stop_reason}.)")


def exchange_request():
    return say("exchange_item 도구를 A-1002, M으로 호출해 주세요.", "Use exchange_item for A-1002, size M.")


NOT_A_DEFINITION = Mistake(
    "not_a_definition",
    ko=("API가 도구 정의로 받아 주지 않습니다.", '도구 하나는 `"name"`, `"description"`, `"input_schema"`를 가진 딕셔너리 하나입니다. 나머지는 모두 스키마 안에 들어갑니다.'),
    en=("The API does not accept that as a tool definition.", 'One tool is one dict, with `"name"`, `"description"` and `"input_schema"`. All the rest goes inside the schema.'),
)
INVALID_SCHEMA = Mistake(
    "invalid_schema",
    ko=("`input_schema`가 올바른 JSON Schema가 아닙니다.", '자료형은 파이썬의 이름이 아니라 위 표의 이름을 따옴표 안에 씁니다. 맨 바깥은 `"object"`이고, `"required"`와 `"enum"`은 리스트입니다.'),
    en=("`input_schema` is not valid JSON Schema.", 'Types go by the names in the table above, in quotes, not by Python\'s. The outermost is `"object"`, and `"required"` and `"enum"` are lists.'),
)
NAMES_DIFFER = Mistake(
    "names_differ",
    ko=("정의에 적힌 이름이 함수의 이름이나 인자 이름과 다릅니다.", '모델이 보낸 이름은 그대로 함수 호출에 쓰입니다. 도구의 이름과 `"properties"`의 키를 한 글자씩 비교하세요.'),
    en=("The names in the definition are not the function's.", 'What the model sends goes straight into the call. Compare the tool\'s name, and the keys of `"properties"`, letter by letter.'),
)
NOT_DESCRIBED = Mistake(
    "not_described",
    ko=("설명이 빠진 곳이 있습니다.", "모델은 코드를 보지 못합니다. 도구에도, 인자 하나하나에도 설명을 쓰세요."),
    en=("Something has no description.", "The model cannot see the code. Describe the tool, and each of its arguments."),
)
SAYS_NOTHING = Mistake(
    "says_nothing",
    ko=("자리만 채운 설명이 있습니다.", "모델은 이 설명만 읽고 도구를 고르고 인자를 채웁니다. 도구가 하는 일과 각 인자의 뜻을 따로 적으세요."),
    en=("A description only fills the space.", "These words are all that the model has, to pick the tool and fill it in. Say what the tool does, and what each argument means."),
)
WRONG_REQUIRED = Mistake(
    "wrong_required",
    ko=("필수 인자의 목록이 함수와 맞지 않습니다.", '기본값이 없는 인자는 무엇인가요? 그 이름만 `"properties"` 옆의 `"required"`에 적습니다.'),
    en=("The required arguments are not those of the function.", 'Which arguments have no default? Just those go in `"required"`, beside `"properties"`.'),
)
SCHEMA_TOO_LOOSE = Mistake(
    "schema_too_loose",
    ko=("함수가 받을 수 없는 값이 스키마를 통과합니다.", '설명에 적은 것은 규칙이 아닙니다. `"type"`과 `"enum"`으로 좁히세요. 소수도 통과하는 자료형은 어느 것인가요?'),
    en=("A value that the function cannot take fits the schema.", 'A description is not a rule. Narrow it with `"type"` and `"enum"`. Which type lets fractions through?'),
)
SCHEMA_TOO_STRICT = Mistake(
    "schema_too_strict",
    ko=("올바른 입력이 스키마에 맞지 않습니다.", "인자마다 자료형과 허용하는 값을 대소문자까지 문제와 비교하세요."),
    en=("A sound input does not fit the schema.", "Compare each argument's type and allowed values with the task, capitals included."),
)
FITTING = [{"order_id": "A-1002", "size": "M"}, {"order_id": "A-1001", "size": "S", "quantity": 1}, {"order_id": "A-1003", "size": "L", "quantity": 2}]
UNFITTING = [("size", "XL"), ("size", "m"), ("size", 100), ("order_id", 1002), ("quantity", 1.5), ("quantity", "2"), ("size", "SM"), ("size", "XS"), ("size", ""), ("size", None), ("order_id", None), ("quantity", None), ("quantity", True)]


@check(ko="API가 받아 주고, 함수와도 꼭 맞는 정의입니다.", en="The API accepts it, and it fits the function.")
def exchange_schema(exchange_tool, fitting=FITTING, unfitting=UNFITTING):
    try:
        tool = json.loads(json.dumps(exchange_tool))
        agentlib.client(["OK"]).messages.create(model=agentlib.MODEL, max_tokens=1024, tools=[tool], messages=[{"role": "user", "content": "?"}])
    except TypeError as error:
        raise CheckFailed(INVALID_SCHEMA, [f"TypeError: {error}"]) from None
    except anthropic.BadRequestError as error:
        mistake = {"tool_schema": INVALID_SCHEMA, "tool_name": NAMES_DIFFER}.get(broken_rule(error), NOT_A_DEFINITION)
        raise CheckFailed(mistake, [error.body["error"]["message"].partition("\n")[0]]) from None
    trial = Trial(exchange_tool=tool)
    trial.expect('exchange_tool["name"]', "exchange_item", NAMES_DIFFER)
    trial.run('schema = exchange_tool["input_schema"]')
    trial.expect('sorted(schema.get("properties", {}))', ["order_id", "quantity", "size"], NAMES_DIFFER)
    schema = tool["input_schema"]
    described = {name: part.get("description", "").strip() for name, part in {"exchange_item": tool, **schema["properties"]}.items()}
    for name, words in described.items():
        if not words:
            raise CheckFailed(NOT_DESCRIBED, [f"{name}: {words!r}"])
    for name, words in described.items():
        if len(re.findall(r"\w", words)) < 2 or list(described.values()).count(words) > 1:
            raise CheckFailed(SAYS_NOTHING, [f"{name}: {words!r}"])
    trial.expect('sorted(schema.get("required", []))', ["order_id", "size"], WRONG_REQUIRED)
    fits, does_not = say("통과", "accepted"), say("거부", "refused")
    for args in fitting:
        if not Draft202012Validator(schema).is_valid(args):
            trial.fail(SCHEMA_TOO_STRICT, str(args), fits, does_not)
    for name, value in unfitting:
        args = {**fitting[0], name: value}
        if Draft202012Validator(schema).is_valid(args):
            trial.fail(SCHEMA_TOO_LOOSE, str(args), does_not, fits)


TOOL_ADDED_TWICE = Mistake(
    "tool_added_twice",
    ko=("같은 이름의 도구가 두 번 들어갑니다.", "셀을 다시 실행하면 그 이름은 이미 리스트에 있습니다. 설명이 달라졌더라도 이름이 같으면 같은 도구입니다."),
    en=("The same tool is in the list twice.", "When a cell is run again, that name is there already. The same name is the same tool, even if its description has changed."),
)
OLD_DEFINITION_KEPT = Mistake(
    "old_definition_kept",
    ko=("새 정의가 버려지고 옛 정의가 남았습니다.", "그러면 설명을 아무리 고쳐도 모델에게 전해지지 않습니다. 둘 중 어느 쪽이 빠져야 하나요?"),
    en=("The old definition stayed, and the new one was dropped.", "Then no edit to a description ever reaches the model. Which of the two should go?"),
)
WRONG_TOOLS = Mistake(
    "wrong_tools",
    ko=("도구의 목록이나 순서가 문제와 다릅니다.", "이름이 다른 도구는 모두 원래 순서대로 남기고, 새 도구는 맨 끝에 둡니다."),
    en=("Those are not the tools, or not the order, that the task asks for.", "Every tool with another name stays, in its order, and the new one goes last."),
)
SAME_LIST = Mistake(
    "same_list",
    ko=("새 리스트가 아니라 넘겨받은 리스트를 반환합니다.", "그러면 한쪽을 바꿀 때 다른 쪽도 바뀝니다. 달라질 것이 없어도 새 리스트를 만드세요."),
    en=("It returns the list that it was given, not a new one.", "Then a change to one changes the other. Make a new list even when nothing in it differs."),
)
INPUT_CHANGED = Mistake(
    "input_changed",
    ko=("넘겨받은 값이 바뀌었습니다.", "호출한 쪽은 그 값을 계속 씁니다. 읽기만 하고, 반환할 것은 새로 만드세요."),
    en=("Something that was passed in has changed.", "The caller is still using it. Only read it, and build a new value to return."),
)


# The names in the list, the new tool's name, and the names that stay.
ADDITIONS = ((["a", "b"], "a", ["b"]), (["b", "a"], "c", ["b", "a"]), ([], "a", []), (["ab", "a", "a", "A"], "a", ["ab", "A"]), (["a"], "ab", ["a"]), (["c", "b", "a", "b", "d"], "a", ["c", "b", "b", "d"]), (["a"], "a", []))


@check(ko="몇 번을 실행해도 도구는 하나씩입니다.", en="However often it runs, each tool is there once.")
def with_tool(with_tool, cases=ADDITIONS):
    def old(names):
        return [{"name": name, "description": "old"} for name in names]

    for names, name, staying in cases:
        new = {"name": name, "description": "new"}

        def diagnose(got, name=name):
            if not isinstance(got, list):
                return None
            namesakes = [tool for tool in got if isinstance(tool, dict) and tool.get("name") == name]
            return TOOL_ADDED_TWICE if len(namesakes) > 1 else OLD_DEFINITION_KEPT if namesakes == old([name]) else WRONG_TOOLS

        trial = Trial(with_tool=with_tool)
        trial.run(f"tools = {old(names)}\ntool = {new}")
        trial.expect("with_tool(tools, tool)", [*old(staying), new], diagnose, remember=True)
        trial.expect("tools", old(names), INPUT_CHANGED)
        trial.expect("tool", new, INPUT_CHANGED)
        trial.expect("with_tool([tool, *tools], tool)", [*old(staying), new], diagnose)
        trial.expect("with_tool(with_tool(tools, tool), tool)", [*old(staying), new], diagnose)
        trial.run("once = with_tool(tools, tool)")
        trial.expect("with_tool(once, tool) is once", False, SAME_LIST)


NOT_A_RESULT_BLOCK = Mistake(
    "not_a_result_block",
    ko=("`tool_result` 블록의 모양이 아닙니다.", '메시지 전체가 아니라 블록 하나입니다. `"type"`의 값과 세 키의 철자를 위의 `result`와 비교하세요.'),
    en=("That is not the shape of a `tool_result` block.", 'It is one block, not a whole message. Compare its `"type"`, and the spelling of its three keys, with `result` above.'),
)
WRONG_ID = Mistake(
    "wrong_id",
    ko=("결과가 그 호출을 가리키지 않습니다.", "같은 도구를 여러 번 부를 수도 있습니다. `tool_use` 블록에서 호출마다 달라지는 속성은 무엇인가요?"),
    en=("The result does not point at its call.", "One tool can be called many times. Which attribute of the `tool_use` block is different for every call?"),
)
RESULT_NOT_TEXT = Mistake(
    "result_not_text",
    ko=("결과의 내용이 문자열이 아닙니다.", "API는 딕셔너리나 숫자를 결과의 내용으로 받지 않습니다. 문자열이 아닌 값은 모두 문자열로 바꾸세요."),
    en=("The result's content is not text.", "The API accepts neither a dict nor a number there. Turn every value that is not a string into text."),
)
TEXT_ENCODED_AGAIN = Mistake(
    "text_encoded_again",
    ko=("이미 문자열인 결과를 또 바꿨습니다.", "문자열은 빈 것이라도 손대지 않고 그대로 넣습니다. JSON으로 바꾸는 것은 그 밖의 값뿐입니다."),
    en=("An output that was already a string got changed.", "Leave a string alone, even an empty one. Only other values become JSON."),
)
NOT_JSON = Mistake(
    "not_json",
    ko=("내용이 그 값의 JSON이 아닙니다.", "문자열이 아닌 값은 0과 `None`까지 모두, `json.loads`로 되읽을 수 있게 적어야 합니다. `str`로는 안 됩니다. 어떤 함수를 써야 할까요?"),
    en=("The content is not the JSON for that value.", "`json.loads` must be able to read back every value that is not a string, even 0 and `None`, so `str` will not do. Which function writes JSON?"),
)
HANGUL_ESCAPED = Mistake(
    "hangul_escaped",
    ko=("한글이 알아볼 수 없는 코드로 바뀌었습니다.", "한 글자가 여섯 글자가 되어 읽기 어렵고 요청도 길어집니다. `json.dumps`에는 이것을 끄는 인자가 있습니다."),
    en=("Hangul was turned into escape codes.", "One character becomes six, which is hard to read and makes the request longer. `json.dumps` has an argument that turns this off."),
)


@check(ko="어떤 값이든 호출에 맞는 결과가 됩니다.", en="Any output becomes a result that matches its call.")
def result_for(result_for, call_id="toolu_1", outputs=("10%", {"customer": "준", "refunded": False}, 5000, "", ' "A"\n', 0, True, None, [], ["민지", 0.5], False, {}, 0.5, "null", "5000", '{"a":1}', "환불", {"주문": [{"it's": None}]})):
    for output in outputs:
        trial = Trial(result_for=result_for, block=ToolUseBlock(type="tool_use", id=call_id, name="get_order", input={}))
        trial.note(f"block은 id가 {call_id!r}인 get_order 호출", f"block is a call to get_order, with the id {call_id!r}")
        code = f"result_for(block, {output!r})"
        result = trial.value(code)
        needed = {"type", "tool_use_id", "content"}
        if not (isinstance(result, dict) and needed <= set(result) <= set(ToolResultBlockParam.__annotations__) and not result.get("is_error")):
            trial.expect(code, {"type": "tool_result", "tool_use_id": call_id, "content": "…"}, NOT_A_RESULT_BLOCK)
        trial.run(f"result = {code}")
        trial.expect('result["type"]', "tool_result", NOT_A_RESULT_BLOCK)
        trial.expect('result["tool_use_id"]', call_id, WRONG_ID)
        trial.expect('type(result["content"]).__name__', "str", RESULT_NOT_TEXT)
        if isinstance(output, str):
            trial.expect('result["content"]', output, TEXT_ENCODED_AGAIN)
            continue
        content = result["content"]
        try:
            read_back = same(output, json.loads(content))
        except ValueError:
            read_back = False
        if not read_back:
            trial.fail(NOT_JSON, 'result["content"]', "JSON", repr(content))
        for word in re.findall("[가-힣]+", repr(output)):
            if word not in content:
                trial.fail(HANGUL_ESCAPED, 'result["content"]', f"… {word} …", content)


ROLE_TOOL = Mistake(
    "role_tool",
    ko=("메시지의 역할이 틀렸습니다.", '"assistant"는 모델이 쓴 것에만 붙고, 도구를 위한 역할은 따로 없습니다. 그 밖의 말은 모두 누구의 차례인가요?'),
    en=("A message has the wrong role.", '"assistant" is only for what the model wrote, and tools have no role of their own. Whose turn is everything else?'),
)
ONLY_TEXT_KEPT = Mistake(
    "only_text_kept",
    ko=("모델의 차례가 온전히 기록되지 않았습니다.", "텍스트도 호출도 thinking 블록도 빠짐없이 돌려보내야 합니다. 블록을 모두 담은 메시지는 어떻게 얻었나요?"),
    en=("The model's turn was not kept whole.", "Its text, its call and its thinking must all go back. How did we get a message with all the blocks?"),
)
CALL_ASSUMED = Mistake(
    "call_assumed",
    ko=("도구 요청이 아닌 응답을 도구 요청처럼 다룹니다.", "모델은 바로 답할 수도, 거절할 수도, 쓰다가 잘릴 수도 있습니다. 블록을 찾기 전에 중단 사유가 `tool_use`인지 확인하세요."),
    en=("A reply that asks for no tool is treated as if it did.", "A model may answer at once, decline, or be cut off. Before looking for a block, see whether the stop reason is `tool_use`."),
)
TOOLS_NOT_SENT = Mistake(
    "tools_not_sent",
    ko=("요청에 넘겨받은 도구나 모델이 담기지 않았습니다.", "API는 도구도 기억하지 않습니다. 두 요청 모두에 `agentlib.MODEL`과 `tools`가 필요합니다."),
    en=("A request lacks the tools that were given, or the model.", "The API does not remember tools either. Both requests need `agentlib.MODEL` and `tools`."),
)
TRIP_INCOMPLETE = Mistake(
    "trip_incomplete",
    ko=("왕복 한 번이 문제의 설명대로 이루어지지 않았습니다.", "넘겨받은 클라이언트로 묻고, 함수를 한 번 실행하고, 질문과 호출과 결과를 담아 딱 한 번 더 묻습니다."),
    en=("That is not the one round trip that the task describes.", "Ask through the given client, run the function once, and ask just once more, with the question, the call and the result."),
)
WRONG_REPLY_RETURNED = Mistake(
    "wrong_reply_returned",
    ko=("마지막으로 받은 응답을 반환하지 않았습니다.", "고객에게 줄 답은 마지막 요청의 응답에 있습니다. 그 SDK 객체를 그대로 반환하세요."),
    en=("It did not return the last reply.", "The customer's answer is in the reply to the last request. Return that SDK object as it is."),
)
BROKEN_RULES = {
    "bad_role": ROLE_TOOL,
    "misplaced_block": ROLE_TOOL,
    "orphan_result": ONLY_TEXT_KEPT,
    "result_content": RESULT_NOT_TEXT,
}
TRIPS = [
    ("What is the fee?", [reply("Let me check.", call("search_docs", query="fee"), thinking=True), reply("10%.")]),
    ("Hello", [reply("Hello.", thinking=True)]),
    ("Refund it", [reply("No.", stop="refusal")]),
    ("And on 50,000 won?", [reply("It is", call("calculate"), stop="max_tokens")]),
    ("Work out the fee", [reply(call("search_docs", query="fee"), "One moment."), reply(call("calculate", expression="50000 * 0.1"))]),
    (" What time is it? ", [reply("One ", "moment.", call("clock")), reply()]),
    ("Add nothing", [reply(call("calculate", expression="", places=0)), reply("0")]),
    ("Well?", [reply()]),
    ("Go on", [reply(call("calculate", expression="1"), stop="pause_turn")]),
    ("Is that all?", [reply("Yes.", call("calculate", expression="1"), stop="end_turn")]),
]


def meaning_of(step):
    parts = [f"tool_use: {part.name}" if isinstance(part, Call) else f"text: {part}" for part in step.parts]
    return [f"assistant {part}" for part in ["thinking: "] * step.thinking + parts]


def try_trip(round_trip, text, script):
    client, ran = agentlib.client(script), []
    calls = [part for step in script for part in step.parts if isinstance(part, Call)]
    names = dict.fromkeys(["calculate", *(part.name for part in calls)])
    tools = [{"name": name, "input_schema": {"type": "object"}} for name in names]
    wanted = calls[:1] if script[0].stop == "tool_use" else []

    def function(name):
        def run(**args):
            ran.append(Call(name, args))
            return f"result of {name}"

        return run

    def tools_missing():
        return any([request.get("model"), request.get("tools")] != [agentlib.MODEL, tools] for request in agentlib.sent_requests(client))

    def why_it_crashed(error):
        looked_for_call = isinstance(error, ValueError | IndexError | StopIteration | UnboundLocalError) or (isinstance(error, AttributeError) and error.name in ("name", "input", "id"))
        if not wanted and (looked_for_call or ran or len(agentlib.sent_requests(client)) > 1):
            return CALL_ASSUMED
        if tools_missing():
            return TOOLS_NOT_SENT
        if broken_rule(error) == "orphan_result" and agentlib.sent_requests(client):
            sent = [entry.partition(":")[0] for entry in meaning(agentlib.sent_requests(client)[-1]["messages"])]
            if "assistant tool_use" in sent:
                return WRONG_ID if sent[-1] == "user tool_result" else TRIP_INCOMPLETE
        return BROKEN_RULES.get(broken_rule(error), TRIP_INCOMPLETE) if broken_rule(error) or isinstance(error, ScriptExhausted) else None

    trial = Trial(why_it_crashed, round_trip=round_trip, client=client, tools=deepcopy(tools), functions={name: function(name) for name in names})
    for number, step in enumerate(script, 1):
        outline = ", ".join(f"{part.name}({part.input})" if isinstance(part, Call) else repr(part) for part in step.parts)
        trial.note(f"응답 {number} ({step.stop}): {outline}", f"reply {number} ({step.stop}): {outline}")
    trial.run(f"response = round_trip(client, {text!r}, tools, functions)")
    requests = agentlib.sent_requests(client)
    if len(requests) != len(script):
        trial.fail(TRIP_INCOMPLETE if wanted else CALL_ASSUMED, say("보낸 요청 수", "requests sent"), str(len(script)), str(len(requests)))
    if ran != wanted:
        trial.fail(TRIP_INCOMPLETE if wanted else CALL_ASSUMED, say("실행한 호출", "calls run"), str(wanted), str(ran))
    if tools_missing():
        trial.fail(TOOLS_NOT_SENT, say("요청마다 보낸 tools", "the tools of each request"), str([tools] * len(requests)), str([request.get("tools") for request in requests]))
    question, results = [f"user text: {text}"], [f"user tool_result: result of {part.name}" for part in wanted]
    for request, history in zip(requests, [question, question + meaning_of(script[0]) + results], strict=False):
        sent = meaning(request["messages"])
        if sent != history:
            turn_differs = [entry for entry in sent if entry.startswith("user")] == question + results
            trial.fail(ONLY_TEXT_KEPT if turn_differs else TRIP_INCOMPLETE, "messages", str(history), str(sent))
    response = trial.value("response")
    returned = meaning([response.to_param()]) if isinstance(response, Message) else response
    if not isinstance(response, Message) or returned != meaning_of(script[-1]):
        trial.fail(WRONG_REPLY_RETURNED, "response", f"Message {meaning_of(script[-1])}", f"{type(response).__name__} {returned}")


@check(ko="도구가 필요하면 한 번 왕복하고, 필요 없으면 바로 답합니다.", en="It makes one round trip when a tool is wanted, and none when it is not.")
def round_trip(round_trip, cases=TRIPS):
    for text, script in cases:
        try_trip(round_trip, text, script)


NOT_A_SENTENCE = Mistake(
    "not_a_sentence",
    ko=("설명이 문자열이 아니거나 비어 있습니다.", "두 이름에 각각 따옴표로 감싼 문장을 넣으세요."),
    en=("A description is not a string, or is blank.", "Give each of the two names a sentence in quotes."),
)
SAME_DESCRIPTION = Mistake(
    "same_description",
    ko=("두 도구의 설명이 같습니다.", "두 도구는 하는 일이 다릅니다. 각자 하는 일만 적으세요."),
    en=("The two tools have the same description.", "They do different jobs. Give each only its own."),
)
TWO_LANGUAGES = Mistake(
    "two_languages",
    ko=("두 설명의 언어가 다릅니다.", "시뮬레이션은 번역하지 못합니다. 둘 다 한국어로 쓰거나 둘 다 영어로 쓰세요."),
    en=("The two descriptions are in different languages.", "The simulation cannot translate. Write both in English, or both in Korean."),
)
TOOL_NOT_PICKED = Mistake(
    "tool_not_picked",
    ko=("이 설명으로는 그 도구가 불리지 않습니다.", "질문에 나온 낱말 가운데 그 도구의 설명에 빠진 것은 무엇인가요?"),
    en=("With these descriptions, that tool is not the one called.", "Which of the question's words does that tool's description lack?"),
)
ROUTES = [
    ("주문 A-1003의 상태를 알려 주세요.", "What is the status of order A-1003?", "lookup"),
    ("주문 A-1002의 금액을 알려 주세요.", "What is the amount of order A-1002?", "lookup"),
    ("배송 규정을 알려 주세요.", "What is the delivery policy?", "search"),
]


@check(ko="세 질문이 모두 맞는 도구로 갑니다.", en="All three questions reach the right tool.")
def route_with_words(search_text, lookup_text):
    for name, text in {"search_text": search_text, "lookup_text": lookup_text}.items():
        if text is ...:
            raise NotAttempted(NO_ANSWER)
        if not isinstance(text, str) or not text.strip():
            raise CheckFailed(NOT_A_SENTENCE, [f"{name} = {text!r}"])
    if search_text == lookup_text:
        raise CheckFailed(SAME_DESCRIPTION, [repr(search_text)])
    if language_of(search_text) != language_of(lookup_text):
        raise CheckFailed(TWO_LANGUAGES, [repr(search_text), repr(lookup_text)])
    search, lookup = vague_tools()
    tools = [search | {"description": search_text}, lookup | {"description": lookup_text}]
    for ko, en, wanted in ROUTES:
        question = {"role": "user", "content": ko if language_of(search_text) == "ko" else en}
        response = agentlib.client(live=False).messages.create(model=agentlib.MODEL, max_tokens=1024, tools=tools, messages=[question])
        called = [block.name for block in response.content if block.type == "tool_use"]
        if called != [wanted]:
            Trial().fail(TOOL_NOT_PICKED, question["content"], wanted, ", ".join(called) or say("호출 없음", "no call"))


SHOUTS = Mistake(
    "shouts",
    ko=("강조만 있고 정보가 없는 설명입니다.", "모델이 그 말을 따르면 이번에는 규정 질문까지 이 도구로 갑니다. 두 도구의 경계를 알려 주는 설명은 어느 것인가요?"),
    en=("That description is all emphasis and no information.", "If the model obeys it, policy questions now go to this tool too. Which one draws the line between the two tools?"),
)
DESCRIBES_THE_INSIDES = Mistake(
    "describes_the_insides",
    ko=("어떻게 만들었는지만 말하는 설명입니다.", "맞는 말이지만 고르는 데는 도움이 되지 않습니다. 모델은 무엇이 나오는지, 언제 쓰는지를 알아야 합니다."),
    en=("That description says only how the tool is built.", "It is true, but no help in choosing. The model needs to know what comes out, and when to use it."),
)
NO_FORMAT_GIVEN = Mistake(
    "no_format_given",
    ko=("무엇이 올바른 형식인지 말하지 않습니다.", "모델은 자기가 보낸 식도 올바르다고 여겼습니다. 조심하라는 말로는 규칙을 알 수 없습니다."),
    en=("That never says what the right format is.", "The model thought that its expression was valid too. Being told to take care does not teach it the rule."),
)
ASKS_FOR_THE_BUG = Mistake(
    "asks_for_the_bug",
    ko=("실패하는 입력을 오히려 요구하는 설명입니다.", "고객은 쉼표와 단위를 붙여 씁니다. 계산기가 그것을 읽을 수 있나요?"),
    en=("That description asks for the very input that fails.", "Customers write commas and units. Can the calculator read them?"),
)
ONE_MORE_TOOL = Mistake(
    "one_more_tool",
    ko=("고를 것이 오히려 늘어납니다.", "요청마다 정의가 하나 더 실리고 왕복도 한 번 늘어납니다. 애초에 고를 필요가 있나요?"),
    en=("That gives the model even more to choose from.", "It adds a definition to every request, and a round trip too. Does there need to be a choice at all?"),
)
NOTHING_TO_TELL_APART = Mistake(
    "nothing_to_tell_apart",
    ko=("길게 써도 두 설명은 여전히 겹칩니다.", "설명으로는 실제로 있는 차이만 알릴 수 있습니다. 이 두 도구에 차이가 있나요?"),
    en=("Longer descriptions would still overlap.", "Words can only point out a difference that is there. Do these two tools have one?"),
)


@check(ko="맞습니다. 모델이 고르는 데 필요한 것을 알려 주었습니다.", en="Yes. Each of those gives the model what it needs to choose.")
def descriptions(for_order, for_expression, for_twins):
    judge("for_order", for_order, "abc", {"a": SHOUTS, "b": DESCRIBES_THE_INSIDES})
    judge("for_expression", for_expression, "abc", {"b": NO_FORMAT_GIVEN, "c": ASKS_FOR_THE_BUG})
    judge("for_twins", for_twins, "abc", {"a": ONE_MORE_TOOL, "c": NOTHING_TO_TELL_APART})


PROBLEM_MISSED = Mistake(
    "problem_missed",
    ko=("문제가 있는 인자를 놓쳤습니다.", "표의 네 줄을 모두 확인하나요? 하나를 찾은 뒤에도 나머지 인자를 끝까지 봐야 합니다."),
    en=("A faulty argument went unreported.", "Do you test all four rows of the table? After finding one fault, go on through the other arguments."),
)
SOUND_ARGUMENT_REFUSED = Mistake(
    "sound_argument_refused",
    ko=("문제가 없는 인자를 문제로 보고합니다.", '필수가 아닌 인자는 없어도 되고, `"enum"`이 없으면 자료형만 맞으면 되며, 정수도 `"number"`입니다.'),
    en=("A sound argument is reported as faulty.", 'An optional argument may be absent, without an `"enum"` any value will do, and an integer is a `"number"` too.'),
)
FALSY_AS_MISSING = Mistake(
    "falsy_as_missing",
    ko=("값이 있는 인자를 빠졌다고 합니다.", "0, 빈 문자열, `False`, `None`도 보낸 값입니다. 값이 아니라 키가 있는지를 확인하세요."),
    en=("An argument that is there is called missing.", "0, an empty string, `False` and `None` were all sent. Ask whether the key is there, not whether its value is truthy."),
)
BOOL_AS_NUMBER = Mistake(
    "bool_as_number",
    ko=("참과 거짓이 숫자로 통과합니다.", "`isinstance`는 `bool`을 `int`로도 칩니다. 문제 바로 위의 셀을 보세요."),
    en=("A boolean passes as a number.", "`isinstance` counts a `bool` as an `int` too. See the cell just above the task."),
)
WRONG_WORD = Mistake(
    "wrong_word",
    ko=("인자는 맞게 찾았지만 낱말이 다릅니다.", "철자를 확인하세요. 표의 두 줄에 모두 해당하면 위쪽 줄을 따릅니다."),
    en=("The right argument has the wrong word.", "Check the spelling. If two rows of the table fit, the upper one wins."),
)
KEY_ASSUMED = Mistake(
    "key_assumed",
    ko=("없을 수도 있는 키를 대괄호로 읽습니다.", '`"required"`와 `"enum"`은 없을 수 있고, 인자는 스키마에 없거나 오지 않았을 수 있습니다. `in`이나 `.get`을 쓰세요.'),
    en=("You use square brackets on a key that may be absent.", '`"required"` and `"enum"` are optional, and an argument may be unknown or not sent. Use `in` or `.get`.'),
)
PROPERTIES = {"boxes": {"type": "integer"}, "speed": {"type": "string", "enum": ["slow", "fast"]}, "kg": {"type": "number"}, "gift": {"type": "boolean"}, "note": {"type": "string"}, "floor": {"type": "integer", "enum": [0, 1]}}
# The schema's "required" (None if it has none), the arguments, and their problems.
INPUTS = [
    (["boxes"], {"boxes": 2}, {}),
    (["boxes"], {"boxes": 0, "speed": "fast", "kg": 3}, {}),
    (["boxes"], {"boxes": "2"}, {"boxes": "wrong_type"}),
    (["boxes"], {"box": 2, "speed": "warp"}, {"boxes": "missing", "box": "unknown", "speed": "not_allowed"}),
    (None, {"speed": 1, "kg": 1.5}, {"speed": "wrong_type"}),
    (None, {"boxes": True}, {"boxes": "wrong_type"}),
    (None, {"boxes": 3, "floor": 2}, {"floor": "not_allowed"}),
    (["gift", "note"], {"gift": False, "note": ""}, {}),
    (["boxes", "gift"], {}, {"boxes": "missing", "gift": "missing"}),
    (["note"], {"note": None, "boxes": 1.5, "gift": 1, "kg": "3"}, dict.fromkeys(["note", "boxes", "gift", "kg"], "wrong_type")),
    ([], {"kg": True}, {"kg": "wrong_type"}),
    (None, {}, {}),
    (None, {"boxes": None, "speed": None}, {"boxes": "wrong_type", "speed": "wrong_type"}),
    (None, {"speed": "", "floor": 0, "kg": 0.0}, {"speed": "not_allowed"}),
    (None, {"speed": "Fast", "boxes": -1, "gift": True}, {"speed": "not_allowed"}),
    (None, {"boxes": 2.0, "gift": 0, "note": 5}, dict.fromkeys(["boxes", "gift", "note"], "wrong_type")),
    (None, {"floor": True, "kg": False}, {"floor": "wrong_type", "kg": "wrong_type"}),
    (None, {"speed": ["fast"], "note": {}, "gift": "true"}, dict.fromkeys(["speed", "note", "gift"], "wrong_type")),
    (None, {"colour": None, "type": 0, "Boxes": 2}, dict.fromkeys(["colour", "type", "Boxes"], "unknown")),
    (["speed", "kg"], {"speed": "warp"}, {"speed": "not_allowed", "kg": "missing"}),
]


@check(ko="잘못된 인자를 실행하기 전에 모두 찾아냅니다.", en="Every faulty argument is found before anything runs.")
def input_problems(input_problems, properties=PROPERTIES, cases=INPUTS):
    for required, args, problems in cases:

        def diagnose(got, args=args, problems=problems):
            if not isinstance(got, dict):
                return None
            if any(got.get(name) == "missing" and not value for name, value in args.items()):
                return FALSY_AS_MISSING
            if missed := [name for name in problems if name not in got]:
                return BOOL_AS_NUMBER if all(isinstance(args.get(name), bool) for name in missed) else PROBLEM_MISSED
            return WRONG_WORD if set(got) == set(problems) else SOUND_ARGUMENT_REFUSED

        schema = {"type": "object", "properties": properties} | ({} if required is None else {"required": required})
        optional = ["required", "enum", *properties, *args]
        trial = Trial(lambda error, optional=optional: KEY_ASSUMED if isinstance(error, KeyError) and any(key in optional for key in error.args) else None, input_problems=input_problems)
        trial.run(f"schema = {schema}\nargs = {args}")
        trial.expect("input_problems(schema, args)", problems, diagnose, remember=True)
        trial.expect("args", args, INPUT_CHANGED)
        trial.expect("schema", schema, INPUT_CHANGED)
