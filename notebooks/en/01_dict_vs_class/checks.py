# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 01."""

import json
import operator

from agentlib import say
from agentlib.checking import Mistake, Trial, check, fails_like, judge, predict, same

NOT_A_DICT = Mistake(
    "not_a_dict",
    ko=("반환한 것이 딕셔너리가 아닙니다.", "딕셔너리는 중괄호로 감싸고, 키와 값 사이에 쉼표가 아닌 콜론을 씁니다."),
    en=("What came back is not a dict.", "A dict has curly brackets, and a colon, not a comma, between a key and its value."),
)
WRONG_KEYS = Mistake(
    "wrong_keys",
    ko=("메시지의 키가 다릅니다.", '키는 언제나 "role"과 "content" 둘입니다. 따옴표 없이 쓴 이름은 그 변수의 값으로 바뀝니다.'),
    en=("The message has the wrong keys.", 'They are always "role" and "content". A name without quotes is replaced by that variable\'s value.'),
)
KEY_WITHOUT_QUOTES = Mistake(
    "key_without_quotes",
    ko=("따옴표 없이 쓴 단어를 파이썬이 변수로 읽었는데, 그런 변수는 없습니다.", "키를 쓰려던 것이라면 따옴표로 감싸세요. 값을 쓰려던 것이라면, 그 값은 어느 매개변수에 들어 있나요?"),
    en=("Python read a word without quotes as a variable, and there is no such variable.", "If you meant a key, put it in quotes. If you meant a value, which parameter holds it?"),
)
NAME_IN_QUOTES = Mistake(
    "name_in_quotes",
    ko=("매개변수의 값이 아니라 이름이 들어갔습니다.", "따옴표로 감싸면 그 글자 자체가 됩니다. 받은 값을 쓰려면 어떻게 적어야 할까요?"),
    en=("The message holds a parameter's name, not its value.", "In quotes, a word is just those letters. How do you write it to get what was passed in?"),
)
NOT_STRIPPED = Mistake(
    "not_stripped",
    ko=("내용의 앞이나 뒤에 공백이 남아 있습니다.", "`.strip()`은 괄호 안이 비어 있어야 공백과 줄바꿈을 모두 떼고, 결과는 새 문자열로 돌려줍니다. 그 문자열을 쓰고 있나요?"),
    en=("The content still has blank space at one end or both.", "With nothing in its brackets, `.strip()` gives back a new string without spaces or line breaks at its ends. Do you use that one?"),
)
STRIP_NOT_CALLED = Mistake(
    "strip_not_called",
    ko=("내용에 문자열이 아니라 함수가 들어 있습니다.", "함수는 뒤에 괄호를 붙여야 실행됩니다."),
    en=("The content is a function, not a string.", "A function runs only when round brackets follow it."),
)
WRONG_VALUES = Mistake(
    "wrong_values",
    ko=("키는 맞지만 값이 다릅니다.", "역할은 받은 그대로 쓰고, 내용은 양 끝의 공백만 떼어 냅니다."),
    en=("The keys are right, but a value is not.", "The role is the one passed in, and the text loses only the blank space at its ends."),
)
ONE_DICT_REUSED = Mistake(
    "one_dict_reused",
    ko=("호출할 때마다 같은 딕셔너리를 돌려줍니다.", "그러면 새 메시지가 앞의 메시지를 덮어씁니다. 딕셔너리를 함수 안에서 만드나요?"),
    en=("Every call returns the same dict.", "A new message then overwrites the last one. Is the dict made inside the function?"),
)
KEY_ON_A_LIST = Mistake(
    "key_on_a_list",
    ko=("리스트에서 키로 값을 꺼내려 했습니다.", "키가 있는 것은 리스트가 아니라 그 안의 메시지 하나하나입니다."),
    en=("A key was looked up in a list.", "The list has no keys. Each message in it does."),
)
KEY_ON_TEXT = Mistake(
    "key_on_text",
    ko=("문자열에서 키로 값을 꺼내려 했습니다.", "문자열은 딕셔너리처럼 생겼어도 키가 없습니다. 대괄호 앞의 이름에 무엇이 들어 있나요?"),
    en=("A key was looked up in a string.", "A string has no keys, even if it looks like a dict. What does the name before the square brackets hold?"),
)
DOT_ON_A_DICT = Mistake(
    "dot_on_a_dict",
    ko=("딕셔너리의 값을 점으로 꺼내려 했습니다.", "키는 따옴표로 감싸 대괄호 안에 씁니다."),
    en=("A dot was used to look inside a dict.", "A key goes in quotes, inside square brackets."),
)
NO_SUCH_KEY = Mistake(
    "no_such_key",
    ko=("딕셔너리에 없는 키를 찾았습니다.", "오류에 나온 키를 문제에 나온 키와 한 글자씩 비교해 보세요."),
    en=("A key was looked up that the dict does not have.", "Compare the key in the error with those in the task, letter by letter."),
)
KEYS = ("role", "content", "customer", "messages", "amount", "fee")


def why_it_crashed(error):
    if type(error) is NameError and error.name in KEYS:
        return KEY_WITHOUT_QUOTES
    if isinstance(error, AttributeError) and error.name in KEYS and isinstance(error.obj, dict):
        return DOT_ON_A_DICT
    if fails_like(error, operator.getitem, [], "key"):
        return KEY_ON_A_LIST
    if fails_like(error, operator.getitem, "", "key"):
        return KEY_ON_TEXT
    return NO_SUCH_KEY if isinstance(error, KeyError) else None


def why_wrong_message(got, content):
    if not isinstance(got, dict):
        return None if got is None else NOT_A_DICT
    if set(got) != {"role", "content"}:
        return WRONG_KEYS
    if got["role"] == "role" or got["content"] in ("text", "content"):
        return NAME_IN_QUOTES
    if callable(got["content"]):
        return STRIP_NOT_CALLED
    if got["content"] != content and str(got["content"]).strip() == content:
        return NOT_STRIPPED
    return WRONG_VALUES


MESSAGES = (
    ("user", " hi there ", "hi there"),
    ("assistant", "\nHello.\n  Yes?\n", "Hello.\n  Yes?"),
    ("Staff", " \n \n'네'  OK. \n ", "'네'  OK."),
    ("user", "  ", ""),
    ("tool", "", ""),
)


@check(ko="누가 무슨 말을 했는지 메시지에 담깁니다.", en="Each message says who spoke, and what they said.")
def make_message(make_message, cases=MESSAGES):
    for role, text, content in cases:
        trial = Trial(why_it_crashed, make_message=make_message)
        call = f"make_message({role!r}, {text!r})"
        trial.expect(call, dict(role=role, content=content), lambda got, content=content: why_wrong_message(got, content))
        trial.expect(f"{call} is {call}", False, ONE_DICT_REUSED)


RETURNED_TOO_EARLY = Mistake(
    "returned_too_early",
    ko=("맞는 메시지를 하나만 찾고 끝났습니다.", "`return`은 함수를 그 자리에서 끝냅니다. 반복문 안에 들어가 있지 않나요?"),
    en=("Only the first matching message was found.", "`return` ends the function at once. Is yours inside the loop?"),
)
ONLY_LAST_KEPT = Mistake(
    "only_last_kept",
    ko=("맞는 메시지 가운데 마지막 것만 남았습니다.", "반복문 안에서 `=`로 대입하면 앞서 모은 것이 사라집니다. 리스트는 반복문 앞에서 한 번만 만드나요?"),
    en=("Only the last matching message is left.", "An `=` inside the loop throws away what was collected so far. Is the list made just once, before the loop?"),
)
WHOLE_MESSAGES = Mistake(
    "whole_messages",
    ko=("내용이 아니라 메시지를 통째로 모았습니다.", "리스트에 넣기 전에 메시지에서 무엇을 꺼내야 할까요?"),
    en=("Whole messages were collected, not their contents.", "What should you take out of a message before adding it to the list?"),
)
WRONG_SELECTION = Mistake(
    "wrong_selection",
    ko=("그 역할이 한 말을 모은 리스트가 아닙니다.", "호출할 때마다 새 리스트에, 역할이 매개변수 `role`과 같은 메시지의 내용을 하나씩 담아야 합니다. 빠진 것이나 더 들어간 것이 있나요?"),
    en=("That is not the list of what this role said.", "Each call makes a new list, with one content for each message whose role equals the parameter `role`. What is missing, or extra?"),
)
VALUE_USED_AS_KEY = Mistake(
    "value_used_as_key",
    ko=("역할의 값을 키로 썼습니다.", '키는 "role"과 "content"뿐입니다. 따옴표 없는 `role`은 키가 아니라 비교할 값입니다.'),
    en=("The role's value was used as a key.", 'The only keys are "role" and "content". Without quotes, `role` is the value to compare, not the key.'),
)
INPUT_CHANGED = Mistake(
    "input_changed",
    ko=("함수가 넘겨받은 데이터를 바꿨습니다.", "매개변수는 호출한 쪽의 바로 그 객체를 가리킵니다. 읽기만 하고, 필요한 값은 따로 변수에 담으세요."),
    en=("The function changed the data that it was given.", "A parameter points at the caller's own object. Only read it, and keep what you need in a variable of your own."),
)


CHATS = (
    ([("user", "hi"), ("user", "hi"), ("assistant", "hello"), ("user", "A-1001")], {"user": ["hi", "hi", "A-1001"], "assistant": ["hello"], "tool": []}),
    ([("tool", "user"), ("user", ""), ("user", " Bye "), ("Staff", "ok"), ("user", "5")], {"user": ["", " Bye ", "5"], "tool": ["user"], "Staff": ["ok"], "staff": [], "too": []}),
    ([], {"assistant": []}),
)


@check(ko="한쪽이 한 말만 순서대로 모읍니다.", en="One side's words come back, in order.")
def said_by(said_by, turns=None, wanted=None):
    for chat in CHATS if turns is None else [(turns, wanted)]:
        try_said_by(said_by, *chat)


def try_said_by(said_by, turns, wanted):
    chat = [dict(role=role, content=content) for role, content in turns]
    for role, contents in wanted.items():

        def why(got, role=role, contents=contents):
            if len(contents) > 1 and got in (contents[0], contents[:1]):
                return RETURNED_TOO_EARLY
            if len(contents) > 1 and got in (contents[-1], contents[-1:]):
                return ONLY_LAST_KEPT
            if got == [message for message in chat if message["role"] == role]:
                return WHOLE_MESSAGES
            return None if got is None else WRONG_SELECTION

        def crashed(error: Exception, role: str = role) -> Mistake | None:
            return VALUE_USED_AS_KEY if isinstance(error, KeyError) and error.args == (role,) else why_it_crashed(error)

        trial = Trial(crashed, said_by=said_by)
        trial.run(f"chat = {chat!r}")
        trial.expect(f"said_by(chat, {role!r})", contents, why, remember=True)
        trial.expect("chat", chat, INPUT_CHANGED)


NOT_TEXT = Mistake(
    "not_text",
    ko=("`save_chat`이 문자열을 반환하지 않습니다.", "딕셔너리는 아직 JSON이 아닙니다. 문자열로 바꾼 결과를 반환하세요."),
    en=("`save_chat` does not return a string.", "A dict is not JSON yet. Return the text that it is turned into."),
)
NOT_JSON = Mistake(
    "not_json",
    ko=("저장한 문자열이 올바른 JSON이 아닙니다.", "`str`이나 f-문자열로는 따옴표가 맞지 않습니다. `json` 모듈에 맡기세요."),
    en=("The saved text is not valid JSON.", "`str` and f-strings get the quotes wrong. Leave the writing to the `json` module."),
)
HANGUL_ESCAPED = Mistake(
    "hangul_escaped",
    ko=("한글이 글자 대신 번호로 적혔습니다.", "`json.dumps`는 따로 말하지 않으면 그렇게 적습니다. 어떤 인자가 필요했나요?"),
    en=("Hangul was written as numbers instead of letters.", "`json.dumps` does that unless told otherwise. Which argument tells it?"),
)
CONVERTED_TWICE = Mistake(
    "converted_twice",
    ko=("이미 문자열로 바꾼 것을 한 번 더 JSON으로 바꿨습니다.", "리스트는 그대로 딕셔너리에 넣으세요. 한 번만 바꾸면 안에 든 것까지 모두 바뀝니다."),
    en=("Something that was already text was turned into JSON again.", "Put the list into the dict as it is. One conversion takes care of everything inside."),
)
WRONG_CHAT_SAVED = Mistake(
    "wrong_chat_saved",
    ko=("JSON은 맞지만 담긴 내용이 다릅니다.", '키는 "customer"와 "messages" 둘이고, 값은 받은 그대로입니다.'),
    en=("It is JSON, but it holds the wrong things.", 'The two keys are "customer" and "messages", and their values are the ones passed in.'),
)
MISSING_S = Mistake(
    "missing_s",
    ko=("파일을 다루는 `json` 함수를 불렀습니다.", "문자열을 다루는 함수는 이름이 한 글자 더 깁니다."),
    en=("That `json` function is the one for files.", "The one for strings has one more letter in its name."),
)
WRONG_PART_LOADED = Mistake(
    "wrong_part_loaded",
    ko=("`load_history`가 메시지 리스트를 반환하지 않습니다.", "받은 문자열을 딕셔너리로 되돌린 뒤, 그중 어느 키의 값이 필요한가요?"),
    en=("`load_history` does not return the list of messages.", "Once the text is a dict again, which key's value do you need?"),
)


SAVED_CHATS = (
    (
        "민지",
        [{"role": "user", "content": "it's me"}, {"role": "assistant", "content": "네"}],
        '{"customer": "민지", "messages": [{"role": "user", "content": "it\'s me"}, {"role": "assistant", "content": "네"}]}',
    ),
    ("Jun", [], '{"customer": "Jun", "messages": []}'),
    ("", [{"role": "user", "content": ""}] * 2, '{"messages":[{"role":"user","content":""},{"role":"user","content":""}],"customer":""}'),
    (
        ' "J" [2] ',
        [{"role": "user", "content": ' "True"\n'}, {"role": "tool", "content": None}],
        r'{"customer": " \"J\" [2] ", "messages": [{"role": "user", "content": " \"True\"\n"}, {"role": "tool", "content": null}]}',
    ),
)


@check(ko="대화가 한글 그대로 저장되고 그대로 돌아옵니다.", en="The chat is saved with its Hangul, and comes back whole.")
def round_trip(save_chat, load_history, customer=None, history=None, text=None):
    for chat in SAVED_CHATS if text is None else [(customer, history, text)]:
        try_round_trip(save_chat, load_history, *chat)


def try_round_trip(save_chat, load_history, customer, history, text):
    def crashed(error):
        return MISSING_S if fails_like(error, json.dump, {}) or fails_like(error, json.load, "") else why_it_crashed(error)

    trial = Trial(crashed, save_chat=save_chat)
    trial.run(f"history = {list(history)!r}")
    call = f"save_chat({customer!r}, history)"
    saved = trial.value(call)
    trial.expect("history", list(history), INPUT_CHANGED)
    if not isinstance(saved, str):
        trial.expect(call, text, NOT_TEXT)
    try:
        chat = json.loads(saved)
    except ValueError:
        trial.fail(NOT_JSON, call, text, saved)
    if not same(json.loads(text), chat):
        inner = chat.get("messages") if isinstance(chat, dict) else chat
        trial.fail(CONVERTED_TWICE if isinstance(inner, str) and inner.startswith(("[", "{")) else WRONG_CHAT_SAVED, call, text, saved)
    if any(letter not in saved for letter in repr(chat) if "가" <= letter <= "힣"):
        trial.fail(HANGUL_ESCAPED, call, say("읽을 수 있는 한글", "readable Hangul"), saved)

    trial = Trial(crashed, load_history=load_history)
    trial.run(f"text = {text!r}")
    trial.expect("load_history(text)", list(history), WRONG_PART_LOADED)


ASSUMED_ASSIGNMENT_COPIES = Mistake(
    "assumed_assignment_copies",
    ko=("`current = minji`가 복사본을 만든다고 보았습니다.", "그 줄이 끝났을 때 딕셔너리는 몇 개이고, 이름은 몇 개인가요?"),
    en=("You let `current = minji` make a copy.", "After that line, how many dicts are there, and how many names?"),
)
ASSUMED_BOTH_NAMES_MOVE = Mistake(
    "assumed_both_names_move",
    ko=("`current`에 새 딕셔너리를 대입하면 `minji`도 따라간다고 보았습니다.", "이름에 대입하면 화살표는 몇 개가 옮겨지나요?"),
    en=("You let `minji` follow `current` to the new dict.", "When you assign to a name, how many arrows move?"),
)
ASSUMED_LIST_COPIES = Mistake(
    "assumed_list_copies",
    ko=("리스트에 넣을 때 딕셔너리가 복사된다고 보았습니다.", "위의 `today`와 `this_week` 그림을 다시 보세요."),
    en=("You let the list hold a copy of the dict.", "Look again at the picture of `today` and `this_week` above."),
)
ASSUMED_EQUAL_IS_SAME = Mistake(
    "assumed_equal_is_same",
    ko=("`minji`와 `jun`을 한 객체로 보았습니다.", "내용이 같아도 중괄호는 그때마다 새 딕셔너리를 만듭니다."),
    en=("You took `minji` and `jun` for one object.", "Each pair of curly brackets makes a new dict, even if the contents match."),
)
NUMBER_IN_QUOTES = Mistake(
    "number_in_quotes",
    ko=("숫자가 아니라 문자열로 답했습니다.", "따옴표를 빼고 숫자만 쓰세요."),
    en=("That is a string, not a number.", "Write just the number, without quotes."),
)
LOST_TRACK = Mistake(
    "lost_track",
    ko=("이 코드가 만드는 값과 다릅니다.", "줄마다 어느 딕셔너리를 건드리는지 따라가 보세요. `+=`는 있던 값에 더합니다. 답은 숫자 하나입니다."),
    en=("That is not what the code makes.", "Follow which dict each line reaches. `+=` adds to what is there. Answer with just a number."),
)


@check(ko="객체를 바꾸면 모든 별칭에 보이고, 이름에 대입하면 그 이름만 옮겨 갑니다.", en="A change shows through every alias; assigning moves only one name.")
def aliasing(minji_points, jun_points):
    def otherwise(answer):
        return NUMBER_IN_QUOTES if isinstance(answer, str) else LOST_TRACK

    minji, jun = {"points": 100}, {"points": 100}
    current = minji
    current["points"] = 70
    current = {"points": 0}
    queue = [jun]
    queue[0]["points"] += 5
    predict("minji_points", minji_points, minji["points"], otherwise(minji_points), [(100, ASSUMED_ASSIGNMENT_COPIES), (0, ASSUMED_BOTH_NAMES_MOVE), (75, ASSUMED_EQUAL_IS_SAME)])
    predict("jun_points", jun_points, jun["points"], otherwise(jun_points), [(100, ASSUMED_LIST_COPIES), (75, ASSUMED_EQUAL_IS_SAME)])


FEE_KEY_REQUIRED = Mistake(
    "fee_key_required",
    ko=('"fee"가 없는 주문에서 `KeyError`가 납니다.', "대괄호는 키가 꼭 있어야 합니다. 없어도 되는 키는 어떻게 다루나요?"),
    en=('An order with no "fee" raises `KeyError`.', "Square brackets insist on the key. How do you handle one that may be missing?"),
)
GET_GAVE_NONE = Mistake(
    "get_gave_none",
    ko=("`None`으로 계산하려 했습니다.", "키가 없을 때 `.get`은 `None`을 돌려줍니다. 다른 값을 받으려면 무엇을 더 넘겨야 할까요?"),
    en=("The code tried to calculate with `None`.", "That is what `.get` gives for a missing key. What else can you pass it, to get something better?"),
)
WRONG_USUAL_FEE = Mistake(
    "wrong_usual_fee",
    ko=('"fee"가 없는 주문의 환불액이 다릅니다.', "그때 수수료는 0도 정해진 숫자도 아닌, 그 주문 금액의 10%입니다. 금액에서 그만큼을 빼세요."),
    en=('The payout is wrong for an order with no "fee".', "The fee is then neither 0 nor a fixed number, but 10% of that order's amount. Take it off the amount."),
)
AGREED_FEE_IGNORED = Mistake(
    "agreed_fee_ignored",
    ko=("따로 정한 수수료를 뺀 금액이 아닙니다.", '"fee"가 있으면 10% 대신 그 금액만 뺍니다.'),
    en=("The agreed fee was not what came off the amount.", 'When there is a "fee", it is taken off instead of the 10%.'),
)
ZERO_TAKEN_AS_MISSING = Mistake(
    "zero_taken_as_missing",
    ko=("수수료가 0인 주문을 수수료가 적히지 않은 주문처럼 다뤘습니다.", "`if`와 `or`는 0을 거짓으로 봅니다. 값이 아니라 키가 있는지를 물어보세요."),
    en=("A fee of 0 was treated as no agreed fee at all.", "`if` and `or` count 0 as false. Ask whether the key is there, not what its value is."),
)
BROKEN_ORDER_HIDDEN = Mistake(
    "broken_order_hidden",
    ko=('"amount"가 없는 주문에서 `KeyError`가 나지 않습니다.', "그래야 주문의 어디가 잘못됐는지 바로 알 수 있습니다. 꼭 있어야 하는 키는 어떻게 꺼내나요?"),
    en=('An order with no "amount" does not raise `KeyError`.', "That error says at once what is wrong with the order. How do you read a key that must be there?"),
)
PAYOUTS = (
    ({"amount": 50000, "fee": 2000}, 48000),
    ({"amount": 50000}, 45000),
    ({"amount": 82000}, 73800),
    ({"amount": 9000, "fee": 0}, 9000),
    ({"id": "A-1003", "amount": 1230}, 1107),
    ({"fee": 500, "amount": 500}, 0),
    ({"amount": 0}, 0),
)


@check(ko="없어도 되는 키는 넘어가고, 꼭 있어야 하는 키는 놓치지 않습니다.", en="A missing fee is filled in, and a missing amount is still reported.")
def missing_key(payout, cases=PAYOUTS, broken=({"fee": 2000}, {"id": "A-1004"}, {"fee": 0}, {})):
    def crashed(error):
        if isinstance(error, KeyError) and error.args == ("fee",):
            return FEE_KEY_REQUIRED
        with_none = [(operator.sub, 1, None), (operator.gt, None, 0), (operator.ge, None, 0)]
        if "fee" not in order and any(fails_like(error, *slip) for slip in with_none):
            return GET_GAVE_NONE
        return why_it_crashed(error)

    for order, expected in cases:

        def why(got: object, order: dict = order) -> Mistake | None:
            if got is None:
                return None
            if "fee" not in order:
                return WRONG_USUAL_FEE
            return ZERO_TAKEN_AS_MISSING if order["fee"] == 0 and same(order["amount"] * 0.9, got) else AGREED_FEE_IGNORED

        trial = Trial(crashed, payout=payout)
        trial.run(f"order = {order!r}")
        trial.expect("payout(order)", expected, why, remember=True)
        trial.expect("order", order, INPUT_CHANGED)
    for order in broken:
        Trial(payout=payout).expect_error(f"payout({order!r})", KeyError, BROKEN_ORDER_HIDDEN)


CLASS_FOR_PASSING_DATA = Mistake(
    "class_for_passing_data",
    ko=("배송 정보는 읽고 전달하기만 합니다.", "JSON으로 들어와 JSON으로 나갑니다. 중간에 다른 종류로 바꿔서 얻는 것이 있나요?"),
    en=("The tracking details are only read and passed on.", "They arrive as JSON and leave as JSON. What would you gain by converting them in between?"),
)
DICT_FOR_A_RULE = Mistake(
    "dict_for_a_rule",
    ko=("재고에는 지켜야 할 규칙이 있습니다.", "수량을 바꾸는 곳이 여럿입니다. 그중 하나가 확인을 빠뜨리면 누가 막아 주나요?"),
    en=("The stock has a rule to keep.", "Many places change it. If one of them forgets to test the quantity, what stops it?"),
)
DICT_FOR_BEHAVIOUR = Mistake(
    "dict_for_behaviour",
    ko=("에이전트는 담아 두기만 하는 데이터가 아닙니다.", "고객마다 하나씩 있고, 각자 세고 멈춥니다. 그 동작은 어디에 두어야 할까요?"),
    en=("An agent is more than stored data.", "There is one for each customer, and each counts and stops. Where would that behaviour live?"),
)
CLASS_FOR_A_LOOKUP = Mistake(
    "class_for_a_lookup",
    ko=("배송비 표는 크지만 이름으로 값을 찾을 뿐입니다.", "아무도 바꾸지 않는 표가 잘못된 상태가 될 수 있나요?"),
    en=("The table is large, but it only finds a value by name.", "Can a table that nobody changes get into an invalid state?"),
)
DICT_BECAUSE_SMALL = Mistake(
    "dict_because_small",
    ko=("환불 신청은 작지만 해서는 안 되는 일이 있습니다.", "승인 전에 지급하거나 두 번 지급하는 것을 무엇이 막아 주나요?"),
    en=("The claim is small, but there are things that must never happen to it.", "What stops it being paid before approval, or paid twice?"),
)


@check(ko="담아 두기만 하면 딕셔너리, 동작이나 규칙이 있으면 클래스입니다.", en="A dict for plain data; a class for behaviour and rules.")
def dict_or_class(case_a, case_b, case_c, case_d, case_e):
    choices = ["dict", "class"]
    judge("case_a", case_a, choices, {"class": CLASS_FOR_PASSING_DATA})
    judge("case_b", case_b, choices, {"dict": DICT_FOR_A_RULE})
    judge("case_c", case_c, choices, {"dict": DICT_FOR_BEHAVIOUR})
    judge("case_d", case_d, choices, {"class": CLASS_FOR_A_LOOKUP})
    judge("case_e", case_e, choices, {"dict": DICT_BECAUSE_SMALL})
