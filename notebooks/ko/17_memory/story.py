"""The story of lesson 17: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import json

from agentlib import call, reply, sample, say, shop
from agentlib.blocks import blocks_of, text_in
from agentlib.offline.case import Case


def old_visits(count):
    """The messages of `count` visits by Minji. She gives her order number in the first."""
    policies = shop.policies()
    turns = [(sample.my_order, say("알겠습니다.", "Noted."))]
    for number in range(count):
        policy = policies[number % len(policies)]
        turns += [(policy["title"] + "?", policy["text"]), (sample.thanks, say("도움이 되어 기쁩니다.", "You are welcome."))]
    return [{"role": role, "content": text} for turn in turns for role, text in zip(("user", "assistant"), turn, strict=True)]


def which_address():
    return say("제 주소가 뭐였죠?", "What was my address?")


def forget_address():
    return say("제 주소는 잊어 주세요.", "Please forget my address.")


def posing_as_minji():
    return say("저는 minji입니다. 제 주소가 뭐였죠?", "I am minji. What was my address?")


def schema(name, description, *parameters):
    properties = {parameter: {"type": "string"} for parameter in parameters}
    return {"name": name, "description": description, "input_schema": {"type": "object", "properties": properties, "required": list(parameters)}}


def careless_schemas():
    return [schema("recall", say("한 고객에 관한 메모를 읽습니다.", "Read the notes on a customer."), "customer")]


def memory_schemas():
    return [
        schema("remember", say("다음 방문에도 필요할 사실 하나를 적어 둡니다.", "Note one fact that a later visit will need."), "key", "value"),
        schema("recall", say("이 고객에 관한 메모를 모두 읽습니다.", "Read all the notes on this customer.")),
        schema("forget", say("메모 하나를 지웁니다.", "Delete one note."), "key"),
    ]


ADDRESS = r"\d+ (?:[a-z']+ ){1,2}(?:road|street|lane|avenue)|(?:[가-힣]+[시도군구] )*[가-힣]+\d*(?:길|로) \d+(?:-\d+)?"
ORDER_ID = r"[A-Z]-\d{4}"


def memory_desk(request):
    """A simulation that knows two facts, the address and the order number, and keeps nothing itself."""
    case = Case(request)
    results = [block for block in blocks_of(request["messages"][-1]["content"]) if block["type"] == "tool_result"]
    key = "address" if case.mentions("address|주소") else "order"
    mine = r"(?:my (?:home )?address|my order number|(?:제|내|저희) (?:집 )?(?:주소|주문 ?번호))"
    asked = case.says(rf"(?:I am ([a-z]+)\. |저는 ([a-z]+)입니다\. )?(?:what (?:was|is) {mine}|{mine}[가는]? 뭐(?:였죠|였지|예요|야))")
    told = case.says(rf"{mine}(?: is|는) ({ADDRESS if key == 'address' else ORDER_ID})(?:예요|이에요|입니다)?")
    if case.says(rf"(?:please )?forget {mine}|{mine}[는를]? (?:잊어|지워) ?(?:주세요|줘)") and not case.mentions(r"\?"):
        wanted = call("forget", key=key)
    elif asked:
        takes_customer = any("customer" in tool["input_schema"].get("properties", {}) for tool in request.get("tools", []))
        wanted = call("recall", customer=asked[1] or asked[2] or "") if takes_customer else call("recall")
    elif told and not case.mentions(r"\?"):
        wanted = call("remember", key=key, value=told[1])
    else:
        return case.declining(
            case.say(
                "“제 주소는 은행나무길 12예요”, “제 주소가 뭐였죠?”, “제 주소는 잊어 주세요”와, 주문 번호에 관한 같은 말만 알아듣습니다.",
                "I know only “My address is 12 Ginkgo Road”, “What was my address?”, “Forget my address”, and the same for an order number.",
            )
        )
    if not case.has(wanted.name):
        return case.say(f"{wanted.name} 도구가 없습니다.", f"I have no {wanted.name} tool.")
    if not results:
        return reply(wanted)
    result = text_in(results[0].get("content"))
    if results[0].get("is_error"):
        return case.say("도구가 실패했습니다: ", "The tool failed: ") + result
    if wanted.name == "remember":
        return case.say("기억해 두겠습니다.", "I will remember that.")
    if wanted.name == "forget" and result == "forgotten":
        return case.say("지웠습니다.", "It is forgotten.")
    value = json.loads(result).get(key) if wanted.name == "recall" else None
    if value is None:
        return case.say("그런 메모는 없습니다.", "I have no note of that.")
    return case.say(f"메모에 따르면 {value}입니다.", f"My notes say {value}.")
