"""Families of questions for lesson 11."""

import agentlib
from autograde.questions import Mistake, choice, family, mending, writing


def rule_broken_by(code):
    """Sends the `tools` and `messages` that `code` makes to the simulation."""
    # The SDK takes seconds to import, and the other families do without it.
    import anthropic

    from agentlib.offline.errors import broken_rule

    names = {}
    exec(code, names)
    try:
        agentlib.client(["OK"]).messages.create(model=agentlib.MODEL, max_tokens=16, tools=names["tools"], messages=names["messages"])
    except anthropic.BadRequestError as error:
        return {"misplaced_block": "bad_role"}.get(broken_rule(error), broken_rule(error))
    return "accepted"


ROUND_TRIP = """
import json

schema = {{"type": "object", "properties": {{}}}}
names = {names}
tools = [{{"name": name, "input_schema": schema}} for name in names]
order = {{"id": "A-1001", "amount": 9000}}
words = {{"type": "text", "text": "OK"}}
call = {{"type": "tool_use", "id": "t1", "name": "last_order", "input": {{}}}}
result = {{"type": "tool_result", "tool_use_id": {answered}}}
result["content"] = {content}
messages = [{{"role": "user", "content": "A-1001?"}}]
messages.append({{"role": "assistant", "content": {kept}}})
messages.append({{"role": "{role}", "content": [result]}})
"""
# For each gap in that code, the ways to fill it that the API accepts.
SOUND = {
    "names": ['["last_order", "last-refund"]', '["last_order"] + ["last_order_2"]', '["clock", "last_order", "Fee10"]'],
    "answered": ['call["id"]', '"t1"'],
    "content": ["json.dumps(order)", "str(order)", 'order["id"]', 'str(order["amount"])'],
    "kept": ["[words, call]", "[call]"],
    "role": ["user"],
}
# For each rule, the ways to break it and no other that is offered: the gap, what fills it, and why that is wrong.
FAULTS = {
    "bad_role": [
        ("role", "tool", '`"tool"`이라는 역할은 없습니다.', 'There is no role `"tool"`.'),
        ("role", "assistant", '결과는 모델이 쓴 것이 아닌데 `"assistant"` 메시지에 들어 있습니다.', 'The result is in an `"assistant"` message, though the model did not write it.'),
    ],
    "result_content": [
        ("content", "order", "결과의 내용이 딕셔너리입니다.", "The result's content is a dict."),
        ("content", 'order["amount"]', "결과의 내용이 숫자입니다.", "The result's content is a number."),
        ("content", "json.loads(json.dumps(order))", "`json.loads`가 문자열을 다시 딕셔너리로 만들었습니다.", "`json.loads` has turned the text back into a dict."),
    ],
    "orphan_result": [
        ("answered", 'call["name"]', "`tool_use_id`에 호출의 `id`가 아니라 도구의 이름이 들어 있습니다.", "`tool_use_id` holds the tool's name, not the call's `id`."),
        ("answered", 'order["id"]', "`tool_use_id`에 호출의 `id`가 아니라 주문 번호가 들어 있습니다.", "`tool_use_id` holds the order's number, not the call's `id`."),
        ("kept", "[words]", "모델의 메시지에 텍스트 블록만 남기고 호출을 버렸습니다.", "The model's message kept its text block, and lost the call."),
        ("kept", 'words["text"]', "모델의 메시지에 글만 남기고 호출을 버렸습니다.", "The model's message kept its text, and lost the call."),
    ],
    "repeated_tool": [
        ("names", '["last_order", "clock"] + ["last_order"]', "`last_order`가 두 번 정의되었습니다.", "`last_order` is defined twice."),
        ("names", '["last_order"] + ["last-refund"] * 2', "`last-refund`가 두 번 정의되었습니다.", "`last-refund` is defined twice."),
    ],
    "tool_name": [
        ("names", '["last_order", "last refund"]', "`last refund`에 공백이 있습니다.", "`last refund` has a space in it."),
        ("names", '["shop.clock"] + ["last_order"]', "`shop.clock`에 점이 있습니다.", "`shop.clock` has a dot in it."),
    ],
    "accepted": [("role", "user", "어긋난 곳이 없습니다.", "Nothing is amiss.")],
}
RULES = {
    "bad_role": ("도구 결과는 역할이 `user`인 메시지에 담아야 합니다.", "A tool result must be in a message whose role is `user`."),
    "result_content": ("도구 결과의 내용은 글이나 블록의 리스트여야 합니다.", "A tool result's content must be text or blocks."),
    "orphan_result": ("도구 결과는 바로 앞 메시지에 있는 호출을 가리켜야 합니다.", "A tool result must point at a call in the message before it."),
    "repeated_tool": ("도구의 이름은 서로 달라야 합니다.", "No two tools may share a name."),
    "tool_name": ("도구의 이름에는 영문자, 숫자, `_`, `-`만 쓸 수 있습니다.", "A tool's name may hold only ASCII letters, digits, `_` and `-`."),
    "accepted": ("어긴 규칙이 없어 API가 요청을 받아 줍니다.", "It breaks no rule, and the API accepts it."),
}
RULE_KEPT = Mistake(
    "rule_is_kept",
    ko=("이 요청은 그 규칙을 지킵니다.", "그 자리에 실제로 들어가는 값을 적어 보세요. 낯설어 보여도 올바를 수 있습니다."),
    en=("This request keeps that rule.", "Write down the value that really goes there. What looks odd may be sound."),
)
FAULT_MISSED = Mistake(
    "fault_missed",
    ko=("API는 이 요청을 거절합니다.", "도구의 이름, 호출과 결과의 짝, 결과의 자료형, 역할을 차례로 확인하세요."),
    en=("The API refuses this request.", "Go through the tools' names, the result's call, the type of its content, and the roles."),
)


@family(ko="왕복이 어긴 규칙", en="The rule that a round trip breaks", minutes=3)
def round_trip_rules(rng):
    gap, filling, why_ko, why_en = rng.choice(FAULTS[rng.choice(list(FAULTS))])
    code = ROUND_TRIP.format(**{name: rng.choice(ways) for name, ways in SOUND.items()} | {gap: filling})
    rule = rule_broken_by(code)
    return choice(
        rng,
        task=("이 `tools`와 `messages`로 요청을 보냅니다. 이 요청이 어기는 규칙은 무엇인가요?", "A request is sent with these `tools` and `messages`. Which rule does it break?"),
        code=code,
        options=RULES,
        right=rule,
        wrong=dict.fromkeys(RULES, RULE_KEPT) | {"accepted": FAULT_MISSED},
        explanation=(
            (f"{why_ko} 도구의 이름은 올바르고 서로 다르며, 결과는 문자열이고 `user` 메시지에서 바로 앞의 호출을 가리킵니다.", f"{why_en} The names are sound and distinct, and the result is text, in a `user` message, with the `id` of the call before it.")
            if rule == "accepted"
            else (f"{why_ko} {RULES[rule][0]}", f"{why_en} {RULES[rule][1]}")
        ),
    )


PYTHON_TYPE_NAMES = Mistake(
    "python_type_names",
    ko=("스키마에 파이썬의 자료형 이름을 썼습니다.", "JSON Schema는 `str`, `int`, `float`, `bool`을 각각 무엇이라고 부르나요?"),
    en=("The schema uses Python's names for the types.", "What does JSON Schema call `str`, `int`, `float` and `bool`?"),
)
OTHERS_REQUIRED = Mistake(
    "others_required",
    ko=('`"required"`에 든 인자가 문제와 다릅니다.', "`names`는 꼭 필요한 인자인가요, 빼도 되는 인자인가요? 순서는 어디를 따르나요?"),
    en=('`"required"` does not list the arguments that the task says.', "Are `names` the ones that must be given, or that may be left out? Whose order is followed?"),
)
SCHEMA_FROM = """
def schema_from(arguments, names):
    words = {{str: "string", int: "integer", float: "number", bool: "boolean"}}
    properties = {{}}
    for name, value in arguments.items():
        if isinstance(value, list):
            properties[name] = {listed}
        else:
            properties[name] = {{"type": {word}}}{described}
    schema = {{"type": "object", "properties": properties}}
    schema["required"] = {required}{closed}
    return schema
"""
# What an argument is given as, in Korean and English; the code for its class; and, twice over, a string, an integer, a float and a boolean.
FORMS = [
    ("파이썬 클래스(`str`, `int`, `float`, `bool`)", "its Python class: `str`, `int`, `float` or `bool`", "{}", ["str", "int", "float", "bool"] * 2),
    ("예시 값(문자열, 정수, 실수, 불리언)", "a sample value: a string, an integer, a float or a boolean", "type({})", ['""', "0", "2.5", "False", '"7"', "1", "1.0", "True"]),
]
# What a list stands for, in Korean and English, and the entry that it gets.
LISTS = {
    "strings": (
        '값이 리스트이면 그 인자에 허용할 문자열을 모은 것입니다. 이런 인자는 `"type"`이 `"string"`이고, 그 리스트를 `"enum"` 키에 담습니다.',
        'A list holds the strings allowed. Such an argument has the type `"string"`, and also has that list under the key `"enum"`.',
        '{{"type": "string", "enum": value}}',
    ),
    "values": (
        '값이 리스트이면 그 인자에 허용할 값을 모은 것으로, 항목이 하나 이상이고 자료형이 모두 같습니다. 이런 인자는 `"type"`이 그 항목들의 자료형을 따르고, 그 리스트를 `"enum"` 키에 담습니다.',
        'A list holds the values allowed: one or more, all of one class. Such an argument has the type of those values, and also has that list under the key `"enum"`.',
        '{{"type": {of_value}, "enum": value}}',
    ),
    "array": (
        '값이 리스트이면 그 인자는 배열입니다. 리스트에는 항목이 하나만 있고, 그것이 위와 같은 방식으로 배열 항목의 자료형을 나타냅니다. 이런 인자는 `"type"`이 `"array"`이고, `"items"` 키에 `{"type": 항목의 자료형}`을 담습니다.',
        'A list means that the argument is an array. It holds one thing, which gives the type of the array\'s items in the same way as above. Such an argument has the type `"array"`, and also has `{"type": the items\' type}` under the key `"items"`.',
        '{{"type": "array", "items": {{"type": {of_item}}}}}',
    ),
}
NAMES = [
    ("`names`에 있는", "are in `names`", "[name for name in arguments if name in names]", "꼭 필요한", "must be given"),
    ("`names`에 없는", "are not in `names`", "[name for name in arguments if name not in names]", "빼도 되는", "may be left out"),
]
EXTRAS = [
    ('스키마에 `"additionalProperties": False`도 넣습니다.', 'The schema also has `"additionalProperties": False`.', {"closed": '\n    schema["additionalProperties"] = False'}),
    ('인자마다 `"description"`도 넣습니다. 그 값은 인자의 이름에서 `_`를 공백으로 바꾼 것입니다.', 'Each argument also has a `"description"`: its name, with a space for each `_`.', {"described": '\n        properties[name]["description"] = name.replace("_", " ")'}),
    ('다만 그 리스트가 비어 있으면 `"required"` 키를 아예 넣지 않습니다.', 'But if that list would be empty, the schema has no key `"required"` at all.', {"closed": '\n    if not schema["required"]:\n        return {"type": "object", "properties": properties}'}),
]


@family(ko="스키마를 만드는 함수", en="A function that makes a schema", minutes=8)
def schema_makers(rng):
    form_ko, form_en, kind, samples = rng.choice(FORMS)
    text, whole, real, truth = samples[:4]
    (names_ko, names_en, required, role_ko, role_en), (_, _, opposite, *_) = rng.sample(NAMES, 2)
    extra_ko, extra_en, extra = rng.choice(EXTRAS)
    meaning = rng.choice(list(LISTS))
    list_ko, list_en, listed = LISTS[meaning]
    shown, sizes, others = {
        "strings": ('["S"]', '["S", "M"]', '["card"]'),
        "values": ("[1, 2]", '["S", "M"]', "[False]"),
        "array": (f"[{whole}]", f"[{text}]", f"[{truth}]"),
    }[meaning]
    lookup, inner_key = f"words[{kind.format('value')}]", "items" if meaning == "array" else "enum"

    def code(naming="words[{}]", required=required):
        word, of_item, of_value = (naming.format(each) for each in (kind.format("value"), kind.format("value[0]"), "type(value[0])"))
        parts = {"word": word, "listed": listed.format(of_item=of_item, of_value=of_value), "required": required, "described": "", "closed": ""}
        return SCHEMA_FROM.format(**parts | extra)

    two_of_each = ", ".join(f'"_field_{number}": {sample}' for number, sample in enumerate(samples))
    return writing(
        task=(
            f"""
            도구의 `input_schema`를 반환하는 `schema_from(arguments, names)`를 완성하세요. `arguments`의 키는 인자의 이름이고, 값은 그 인자의 {form_ko}이거나 리스트입니다. `names`는 그 가운데 {role_ko} 인자의 이름을 담은 리스트입니다.

            - 스키마에는 `"type": "object"`와 `"properties"`가 있습니다. `"properties"`는 인자의 이름이 키, 그 인자를 설명하는 딕셔너리가 값인 딕셔너리입니다.
            - 인자의 `"type"`은 문자열이면 `"string"`, 정수이면 `"integer"`, 실수이면 `"number"`, 불리언이면 `"boolean"`입니다.
            - {list_ko}
            - 스키마의 `"required"` 키에는 {names_ko} 인자의 이름을 `arguments`의 순서대로 담은 리스트를 넣습니다.
            - {extra_ko}
            """,
            f"""
            Write `schema_from(arguments, names)`, which returns a tool's `input_schema`. `arguments` maps each argument's name either to a list, or to {form_en}. `names` is a list of the names of the arguments that {role_en}.

            - The schema has `"type": "object"` and `"properties"`. `"properties"` maps each argument's name to a dict that describes the argument.
            - An argument's `"type"` is `"string"` for a string, `"integer"` for an integer, `"number"` for a float and `"boolean"` for a boolean.
            - {list_en}
            - Under the key `"required"`, the schema has a list of the names of the arguments that {names_en}, in the order of `arguments`.
            - {extra_en}
            """,
        ),
        starter="def schema_from(arguments, names):\n    raise NotImplementedError()",
        answer=code(),
        examples=[
            "schema_from({}, [])" + '["additionalProperties"]' * ("additionalProperties" in extra_en),
            f'made = schema_from({{"is_gift": {truth}}}, [])["properties"]\nmade["is_gift"]',
            f'made = schema_from({{"size": {shown}}}, [])["properties"]\nmade["size"]',
            f'schema_from({{"note": {text}, "boxes": {whole}}}, ["boxes"])["required"]',
        ],
        hidden=[
            [f'schema_from({{"order_id": {text}, "boxes": {whole}, "weight": {real}, "is_a_gift": {truth}}}, ["weight", "order_id"])', f'schema_from({{{two_of_each}}}, ["_field_4"])', "schema_from({}, [])"],
            [f'schema_from({{"size": {sizes}, "gift_wrap": {truth}, "pay_by": {others}}}, {names})' for names in ("[]", '["pay_by", "size", "gift_wrap"]')],
        ],
        wrong=[(PYTHON_TYPE_NAMES, code(naming="{}.__name__")), (OTHERS_REQUIRED, code(required=opposite)), (OTHERS_REQUIRED, code(required="names"))],
        explanation=(
            f'JSON Schema의 자료형 이름은 파이썬과 다르므로, 클래스가 키인 딕셔너리에서 `{lookup}`처럼 찾습니다. `"{inner_key}"` 키는 인자 하나의 항목 안에, `"required"`는 `"properties"` 옆에 둡니다. '
            f"필수 인자는 `arguments`를 돌며 {names_ko} 것을 골라야 순서가 맞습니다.",
            f'JSON Schema has its own names for types, so `{lookup}` looks them up by class. `"{inner_key}"` goes inside one argument\'s entry, and `"required"` beside `"properties"`. '
            f"Going through `arguments` for those that {names_en} keeps their order.",
        ),
    )


NOT_PAIRED = Mistake(
    "not_paired_by_id",
    ko=("결과를 그 호출과 짝짓지 못합니다.", "호출의 어느 키와 결과의 어느 키가 같은 값을 갖나요?"),
    en=("A result is not paired with its call.", "Which key of a call, and which key of a result, hold the same value?"),
)
STILL_TEXT = Mistake(
    "result_still_text",
    ko=("결과가 아직 JSON 문자열입니다.", "결과의 내용은 글입니다. 값으로 되돌리는 함수는 무엇인가요?"),
    en=("A result is still JSON text.", "A result's content is text. Which function turns it back into a value?"),
)
MESSAGE_SKIPPED = Mistake(
    "message_skipped",
    ko=("읽어야 할 메시지를 건너뜁니다.", "고객의 질문과 도구 결과는 역할이 같고, 대화의 어디에나 올 수 있습니다. 둘은 무엇이 다른가요?"),
    en=("A message that should be read is passed over.", "A customer's question and a tool result have the same role, and can come anywhere. How do they differ?"),
)
TRIP = """
def saved_trip(call_id, name, args, text):
    call = {"type": "tool_use", "id": call_id, "name": name, "input": args}
    result = {"type": "tool_result", "tool_use_id": call_id, "content": text}
    return [
        {"role": "user", "content": "A-1001?"},
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [result]},
    ]
"""
OUTPUTS = """
import json

def saved_outputs(messages, name):
    calls, found = {{}}, {start}
    for message in messages:
        if {is_plain}:
            {skip}
        for block in message["content"]:
            if block["type"] == "tool_use":
                calls[block["{filed}"]] = block
            elif block["type"] == "tool_result":
                call = calls[block["{sought}"]]
                value = {value}
                if call["name"] {compared} name:
                    {step}
    return found
"""
GATHERED = [
    ("그 값을 결과가 나온 순서대로 담은 리스트", "a list of those values, in the order in which the results come", "[]", "found.append(value)"),
    ("그 값을 호출의 `id`를 키로 하여 담은 딕셔너리", "a dict of those values, each under the `id` of its call", "{}", 'found[call["id"]] = value'),
    ("`(호출의 input, 값)`을 결과가 나온 순서대로 담은 리스트", "a list with the pair `(the call's input, the value)` for each of those results, in the order in which the results come", "[]", 'found.append((call["input"], value))'),
    ("그중 가장 나중에 나온 결과의 값(하나도 없으면 `None`)", "the value of the last of those results, or `None` if there is none", "None", "found = value"),
]


@family(ko="결과와 호출 짝짓기", en="Pairing results with calls", minutes=5)
def saved_results(rng):
    gathered_ko, gathered_en, start, step = rng.choice(GATHERED)
    which_ko, which_en, compared = rng.choice([("이름이 `name`인 도구", "the tool called `name`", "=="), ("이름이 `name`이 아닌 모든 도구", "every tool but the one called `name`", "!=")])
    parts = {
        "start": start, "is_plain": 'isinstance(message["content"], str)', "skip": "continue", "filed": "id",
        "sought": "tool_use_id", "value": 'json.loads(block["content"])', "compared": compared, "step": step,
    }
    mistake, bug, why_ko, why_en = rng.choice([
        (NOT_PAIRED, {"filed": "name"}, "호출을 도구의 이름으로 보관해서 `id`로는 찾을 수 없었습니다.", "Calls were filed under the tool's name, so no `id` could find one."),
        (NOT_PAIRED, {"sought": "id"}, '결과 블록에는 `"id"` 키가 없습니다.', 'A result block has no key `"id"`.'),
        (STILL_TEXT, {"value": rng.choice(['block["content"]', 'json.dumps(block["content"])'])}, "JSON 문자열을 `json.loads`로 읽지 않았습니다.", "The JSON text was never read with `json.loads`."),
        (MESSAGE_SKIPPED, {"is_plain": 'message["role"] == "user"'}, "도구 결과도 `user` 메시지에 담기는데 그 역할을 모두 건너뛰었습니다.", "Every `user` message was skipped, but tool results have that role too."),
        (MESSAGE_SKIPPED, {"skip": "break"}, "`break` 때문에 고객의 첫 질문에서 반복이 끝났습니다.", "`break` ended the loop at the customer's first question."),
    ])
    short = 'chat = saved_trip("t1", "fee", {"rate": 5}, "450")\nchat += saved_trip("t2", "stock", {}, "[3, 0]")'
    trips = [("a", "fee", '{"rate": 5}', "450"), ("b", "stock", "{}", "[]"), ("c", "fee", '{"rate": 0}', "0"), ("d", "paid", "{}", "false")]
    together = "\n".join([
        'chat, other = saved_trip("a", "fee", {"rate": 5}, "450"), saved_trip("b", "stock", {}, "7")',
        'chat[1]["content"] += [{"type": "text", "text": "OK"}] + other[1]["content"]',
    ])
    answered = ['chat[2]["content"] += other[2]["content"]', 'chat[2]["content"] = other[2]["content"] + chat[2]["content"]']
    chatty = "\n".join([
        'chat = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Yes?"}]',
        'chat += saved_trip("a", "fee", {}, "1") + saved_trip("b", "fees", {}, "2") + [{"role": "assistant", "content": "OK"}]',
        'chat += saved_trip("c", "Fee", {}, "3") + saved_trip("d", "stock", {}, "null")',
        'chat[4]["content"].append({"type": "text", "text": "Thanks"})',
    ])
    backwards = "\n".join([
        'chat = saved_trip("a", "fee", {"rate": 5}, "450")',
        'for other in [saved_trip("b", "fee", {"rate": 1}, "90"), saved_trip("c", "stock", {}, "7"), saved_trip("d", "stock", {}, "8")]:',
        '    chat[1]["content"] += other[1]["content"]',
        '    chat[2]["content"] = other[2]["content"] + chat[2]["content"]',
    ])
    long = "chat = " + " + ".join(f'saved_trip("{call_id}", "{name}", {args}, "{text}")' for call_id, name, args, text in trips)
    return mending(
        task=(
            f"`saved_outputs(messages, name)`은 저장된 대화 `messages`에서 {which_ko}의 결과를 찾아야 합니다. 결과의 내용은 JSON 문자열이므로 파이썬 값으로 바꿔 읽습니다. "
            f"반환값은 {gathered_ko}입니다.\n\n메시지의 `content`는 역할과 상관없이 그냥 문자열일 수도, 블록의 리스트일 수도 있습니다. 리스트에는 텍스트 블록이 섞여 있거나 호출이나 결과가 여러 개 들어 있을 수 있고, 결과의 순서는 호출의 순서와 다를 수 있습니다.\n\n예시의 `saved_trip`은 왕복 한 번의 메시지를 만듭니다. `saved_outputs`의 버그 하나를 고치세요.",
            f"`saved_outputs(messages, name)` should find the results of {which_en} in the saved conversation `messages`. Each result's content is JSON text, which it reads as a Python value. "
            f"It returns {gathered_en}.\n\nIn either role, a message's `content` may be a plain string or a list of blocks. A list may hold text blocks, and several calls or results. Results need not come in the order of their calls.\n\nIn the examples, `saved_trip` makes the messages of one round trip. Mend the one bug in `saved_outputs`.",
        ),
        given=TRIP,
        starter=OUTPUTS.format(**parts | bug),
        mistake=mistake,
        answer=OUTPUTS.format(**parts),
        examples=[f'{short}\nsaved_outputs(chat, "fee")', 'saved_outputs([], "fee")'],
        hidden=[
            *(f'{long}\nsaved_outputs(chat, "{name}")' for name in ("fee", "stock", "paid", "clock")),
            *(f'{together}\n{line}\nsaved_outputs(chat, "fee")' for line in answered),
            *(f'{chat}\nsaved_outputs(chat, "fee")' for chat in (chatty, backwards)),
        ],
        explanation=(
            f"{why_ko} 도구 결과는 `user` 메시지 안의 블록이고, 내용은 글이며, `tool_use_id`로 호출의 `id`를 가리킵니다.",
            f"{why_en} A tool result is a block in a `user` message. Its content is text, and its `tool_use_id` is the `id` of its call.",
        ),
    )
