"""Families of questions for lesson 01."""

import json

from autograde.questions import Mistake, family, mending, prediction, writing

ALIAS_COPIED = Mistake(
    "alias_copied",
    ko=("`=`로 대입하면 딕셔너리가 복사된다고 보았습니다.", "그 줄이 끝났을 때 딕셔너리는 몇 개이고, 이름은 몇 개인가요?"),
    en=("You let `=` make a copy of a dict.", "After that line, how many dicts are there, and how many names?"),
)
ITEM_COPIED = Mistake(
    "item_copied",
    ko=("리스트에 넣을 때 딕셔너리가 복사된다고 보았습니다.", "리스트의 한 칸도 변수처럼 객체를 가리킵니다. 그 화살표는 어디로 가나요?"),
    en=("You let the list hold a copy of the dict.", "A place in a list points at an object, as a variable does. Where does its arrow go?"),
)
ARGUMENT_COPIED = Mistake(
    "argument_copied",
    ko=("함수가 딕셔너리의 복사본을 받는다고 보았습니다.", "함수가 실행되는 동안 매개변수는 무엇을 가리키나요?"),
    en=("You gave the function a copy of the dict.", "What does the parameter point at while the function runs?"),
)
PARAMETER_MOVES_CALLER = Mistake(
    "parameter_moves_caller",
    ko=("매개변수에 대입하면 호출한 쪽의 딕셔너리도 바뀐다고 보았습니다.", "그 줄은 딕셔너리 안을 바꾸나요, 화살표를 옮기나요?"),
    en=("You let an assignment to the parameter change the caller's dict.", "Does that line change what is in a dict, or move an arrow?"),
)
NEW_DICT_IS_ALIAS = Mistake(
    "new_dict_is_alias",
    ko=("새로 만든 딕셔너리를 원래 것의 별칭으로 보았습니다.", "중괄호와 `json.loads`는 각각 무엇을 만드나요?"),
    en=("You took a new dict for an alias of the old one.", "What do curly brackets make, and what does `json.loads` make?"),
)


@family(ko="별칭 따라가기", en="Following aliases", minutes=3)
def following_aliases(rng):
    one, other = rng.sample(["mug", "lamp"], 2)
    mover, stayer = rng.sample(["current", "queue[0]"], 2)
    first, second, charged = rng.sample([1, 2, 5, 10, 20, 40], 3)
    start = rng.randrange(1, 6) * 100
    target = rng.choice([stayer, stayer, f"json.loads(json.dumps({stayer}))", f'{{"fee": {stayer}["fee"]}}'])
    edit, rebind = 'order["fee"] += fee', 'order = {"fee": order["fee"] + fee}'
    # At most one of the two later changes misses both orders.
    body, payer = (rng.choice([edit, rebind]), rng.choice([mover, stayer])) if target == stayer else (edit, stayer)

    points_at = {mover: one, stayer: other}
    setup = f"current = {points_at['current']}\nqueue = [{points_at['queue[0]']}]"
    opening, move = f'{mover}["fee"] += {first}', f"{mover} = {target}"
    adding, call, move_back = f'{mover}["fee"] += {second}', f"charge({payer}, {charged})", f"{stayer} = {one}"
    later = rng.sample([adding, call], 2)
    later.insert(rng.randrange(2), move_back)

    def code(body=body, setup=setup, move=move):
        orders = [f'{name} = {{"fee": {start}}}' for name in ("mug", "lamp")]
        return "\n".join(["import json", "", "def charge(order, fee):", f"    {body}", "", *orders, setup, opening, move, *later])

    points_at[mover] = other if target == stayer else None
    if later.index(move_back) < later.index(call):
        points_at[stayer] = one

    def reached(holder):
        name = points_at[holder]
        return (f"`{name}`의 딕셔너리", f"the dict of `{name}`") if name else ("새로 만든 딕셔너리", "the new dict")

    if body == edit:
        called = (f"`{call}` 호출은 그때 인자가 가리키는 {reached(payer)[0]}를 바꿉니다.", f"`{call}` changes what its argument points at by then, {reached(payer)[1]}.")
        misread = (ARGUMENT_COPIED, code(body=rebind))
    else:
        called = ("`charge`는 매개변수의 화살표만 옮기므로 어느 주문도 바꾸지 않습니다.", "`charge` only moves its parameter's arrow, so it changes neither order.")
        misread = (PARAMETER_MOVES_CALLER, code(body=edit))
    aliased, listed = setup.split("\n")
    return prediction(
        code=code(),
        asked=['mug["fee"]', 'lamp["fee"]'],
        wrong=[
            misread,
            (ALIAS_COPIED, code(setup=f"{aliased}.copy()\n{listed}", move=f"{move}.copy()")),
            (ITEM_COPIED, code(setup=f"{aliased}\n{listed[:-1]}.copy()]")),
            (NEW_DICT_IS_ALIAS, code(move=f"{mover} = {stayer}")),
        ],
        explanation=(
            f"`{opening}` 줄은 `{one}`의 딕셔너리를 바꿉니다. 다음 줄에서 화살표가 옮겨지므로 `{adding}` 줄은 {reached(mover)[0]}를 바꿉니다. {called[0]} `{move_back}` 줄은 화살표 하나를 옮길 뿐입니다.",
            f"`{opening}` changes the dict of `{one}`. The next line moves that arrow, so `{adding}` changes {reached(mover)[1]}. {called[1]} `{move_back}` only moves one arrow.",
        ),
    )


OPTIONAL_KEY_REQUIRED = Mistake(
    "optional_key_required",
    ko=("없을 수도 있는 키를 대괄호로 읽었습니다.", "그 키가 없을 때는 어떻게 해야 하나요? `in`과 `.get`을 떠올려 보세요."),
    en=("A key that may be missing is read with square brackets.", "What should happen when it is not there? Remember `in` and `.get`."),
)
EARLIER_ORDERS_IGNORED = Mistake(
    "earlier_orders_ignored",
    ko=("같은 키가 다시 나오면 앞의 값을 그냥 덮어씁니다.", "대입하기 전에, 그 키가 결과에 이미 있는지 확인하나요?"),
    en=("A key that comes again just overwrites the earlier value.", "Before you assign, do you ask whether the result already has that key?"),
)
EMPTY_TAKEN_AS_MISSING = Mistake(
    "empty_taken_as_missing",
    ko=("값이 빈 문자열인 키를 없는 키처럼 다뤘습니다.", "값이 무엇인지가 아니라 키가 있는지를 물어야 합니다."),
    en=("A key whose value is an empty string is treated as missing.", "Ask whether the key is there, not what its value is."),
)
LOOP_LEFT_EARLY = Mistake(
    "loop_left_early",
    ko=("첫 주문만 보고 끝납니다.", "`return`은 함수를 그 자리에서 끝냅니다. 반복문 안에 들어가 있지 않나요?"),
    en=("It stops after the first order.", "`return` ends the function at once. Is yours inside the loop?"),
)
GROUPINGS = {"coupon": ("spring", "vip"), "courier": ("post", "bike"), "reason": ("late", "size")}
# What a group gets: in Korean, in English, the lines that work it out, and what a learner overwrites it with.
TALLIES = [
    ("주문의 개수", "the number of orders in the group", ["result[group] = result.get(group, 0) + 1"], "1"),
    ('`"amount"`의 합계', 'the total of the group\'s `"amount"`s', ['result[group] = result.get(group, 0) + order["amount"]'], 'order["amount"]'),
    ('`"amount"`를 순서대로 담은 리스트', 'a list of the group\'s `"amount"`s, in order', ['result[group] = result.get(group, []) + [order["amount"]]'], '[order["amount"]]'),
    ('첫 주문의 `"amount"`', 'the `"amount"` of the group\'s first order', ["if group not in result:", '    result[group] = order["amount"]'], 'order["amount"]'),
    ('가장 작은 `"amount"`', 'the smallest `"amount"` in the group', ['if group not in result or order["amount"] < result[group]:', '    result[group] = order["amount"]'], 'order["amount"]'),
]


@family(ko="딕셔너리로 집계하기", en="Tallying in a dict", minutes=6)
def tallying_orders(rng):
    key = rng.choice(list(GROUPINGS))
    a, b = rng.sample(GROUPINGS[key], 2)
    tally_ko, tally_en, tally, overwritten = rng.choice(TALLIES)
    spare = rng.choice([None, None, "none", "other"])
    if spare:
        missing = (f'`"{key}"` 키가 없는 주문은 `"{spare}"` 묶음에 넣습니다.', f'An order with no `"{key}"` goes in the group `"{spare}"`.')
        finding, careless = [f'group = order.get("{key}", "{spare}")'], [f'group = order.get("{key}") or "{spare}"']
        why = (f'`.get("{key}", "{spare}")` 호출은 키가 아예 없을 때만 둘째 인자를 돌려줍니다.', f'`.get("{key}", "{spare}")` gives its second argument only when the key is absent.')
    else:
        missing = (f'`"{key}"` 키가 없는 주문은 건너뜁니다.', f'An order with no `"{key}"` is left out.')
        finding, careless = ([test, f'    group = order["{key}"]'] for test in (f'if "{key}" in order:', f'if order.get("{key}"):'))
        why = (f'`"{key}" in order` 조건은 값이 무엇이든 키가 있는지만 묻습니다.', f'`"{key}" in order` asks only whether the key is there, whatever its value.')

    def code(finding=finding, tally=tally, ending="    return result"):
        inside = [*finding, *("    " * (len(finding) - 1) + line for line in tally)]
        return "\n".join(["def tally_orders(orders):", "    result = {}", "    for order in orders:", *(f"        {line}" for line in inside), ending])

    def orders(*rows):
        return [json.dumps({"amount": amount} if group is None else {key: group, "amount": amount}) for group, amount in rows]

    def call(*rows):
        return f"tally_orders([{', '.join(orders(*rows))}])"

    def shown(*rows):
        return "\n".join(["orders = [", *(f"    {order}," for order in orders(*rows)), "]", "tally_orders(orders)"])

    return writing(
        task=(
            f'`tally_orders(orders)`를 완성하세요. 주문(딕셔너리)의 리스트를 받아, `"{key}"` 키의 값이 같은 주문끼리 묶습니다. 그리고 묶음마다 항목이 하나씩 있는 새 딕셔너리를 반환합니다. 항목의 키는 그 묶음의 `"{key}"` 값이고, 항목의 값은 그 묶음에 든 {tally_ko}입니다.\n\n'
            f'모든 주문에 `"amount"` 키가 있지만 `"{key}"` 키는 없을 수도 있습니다. 그 키가 있으면 값은 언제나 문자열입니다. {missing[0]} `"{key}"` 값이 빈 문자열인 주문은 `""` 묶음에 넣습니다. 받은 주문은 바꾸지 않습니다.',
            f'Write `tally_orders(orders)`. It takes a list of orders (dicts), and groups those that have the same `"{key}"`. It returns a new dict with one entry for each group. The entry\'s key is the group\'s `"{key}"`, and its value is {tally_en}.\n\n'
            f'Every order has an `"amount"`, but `"{key}"` may be missing. When it is there, it is always a string. {missing[1]} An order whose `"{key}"` is an empty string goes in the group `""`. The function does not change the orders.',
        ),
        starter="def tally_orders(orders):\n    raise NotImplementedError()",
        answer=code(),
        examples=[shown((a, 30), (b, 50), (a, 10), (a, 20)), shown((None, 70), ("", 40))],
        hidden=[
            [call((b, 60), (a, 25), (b, 15), (a, 25), (b, 90), ("x", 5000000)), call((a, 0), (a, 8), (b, 9), (b, 0)), call()],
            [
                call((None, 40), (a, 7), (None, 10), ("", 3), (None, 20), (a, 2), ("", 9)),
                call((None, 0)),
                call((None, 5), ("none", 3), ("other", 4), (None, 6), (a, 1), (a.upper(), 2), (f" {a}", 8)),
                f"orders = [{', '.join(orders((None, 4), (b, 6), (b, 5)))}]\ntally_orders(orders)\n[tally_orders(orders), orders]",
            ],
        ],
        wrong=[
            (OPTIONAL_KEY_REQUIRED, code(finding=[f'group = order["{key}"]'])),
            (EMPTY_TAKEN_AS_MISSING, code(finding=careless)),
            (EARLIER_ORDERS_IGNORED, code(tally=[f"result[group] = {overwritten}"])),
            (LOOP_LEFT_EARLY, code(ending="        return result")),
        ],
        explanation=(
            f"빈 딕셔너리에서 시작해 주문을 하나씩 봅니다. {why[0]} 묶음마다 필요한 것은 {tally_ko}이므로, 대입하기 전에 그 묶음이 결과에 이미 있는지 살펴야 합니다.",
            f"Start with an empty dict, and take the orders one by one. {why[1]} Under each group's key goes {tally_en}, so before assigning, look at what the result already has for it.",
        ),
    )


NUMBER_AS_JSON_KEY = Mistake(
    "number_as_json_key",
    ko=("JSON에서 되돌린 딕셔너리를 숫자 키로 찾습니다.", "JSON을 거치고 나면 키의 자료형은 무엇인가요?"),
    en=("A dict that came from JSON is searched with a number.", "What kind of value is every key, once it has been through JSON?"),
)
NOTE_OVERWRITTEN = Mistake(
    "note_overwritten",
    ko=("이미 있던 메모를 덮어씁니다.", "그 키가 있는지를 어느 딕셔너리에 묻고 있나요?"),
    en=("A note that was already there is overwritten.", "Which dict do you ask whether it has that key?"),
)
# In Korean, in English, the lines, and two orders that already have a note.
NOTINGS = [
    (
        '메모를 그 주문의 `"notes"` 리스트 끝에 추가합니다. 그 키가 없으면 리스트를 새로 만듭니다.',
        'The note joins the end of the order\'s list `"notes"`, which is made if it is missing.',
        ['order["notes"] = order.get("notes", []) + [note]'],
        ({"notes": ["a"]}, {"notes": []}),
    ),
    (
        '메모를 그 주문의 `"note"` 키에 담고 `"edits"`에 1을 더합니다. `"edits"`가 없으면 0으로 칩니다.',
        'The note is stored as the order\'s `"note"`, and the order\'s `"edits"` goes up by 1. A missing `"edits"` counts as 0.',
        ['order["note"] = note', 'order["edits"] = order.get("edits", 0) + 1'],
        ({"edits": 2}, {"note": "a", "edits": 0}),
    ),
    (
        '그 주문에 `"note"` 키가 없을 때만 메모를 그 키에 담습니다. 이미 있는 메모는 빈 문자열이어도 그대로 둡니다.',
        'If the order has no key `"note"`, the note is stored under that key. If the order already has a note, even an empty one, the old note stays.',
        ['if "note" not in order:', '    order["note"] = note'],
        ({"note": "a"}, {"note": ""}),
    ),
]
UNKNOWN_ORDERS = [
    ("그 번호의 주문이 없으면 `KeyError`가 납니다.", "If no order has that number, the function raises `KeyError`.", []),
    ("그 번호의 주문이 없으면 아무것도 바꾸지 않고 `text`를 그대로 반환합니다.", "If no order has that number, `text` is returned as it is.", ["if key not in orders:", "    return text"]),
    ("그 번호의 주문이 없으면 그 번호로 빈 주문(`{}`)을 만든 뒤 거기에 메모를 남깁니다.", "If no order has that number, an empty order (`{}`) is added under that number, and gets the note.", ["if key not in orders:", "    orders[key] = {}"]),
]
# The mistake, the right code, what stands in its place, and why that fails, in Korean and in English.
SAVING_BUGS = [
    (NUMBER_AS_JSON_KEY, "str(number)", "number", "JSON의 키는 언제나 문자열이어서 정수로는 주문을 찾지 못했습니다. `str(number)`로 바꿔서 찾아야 합니다.", "A JSON key is always a string, so the integer found no order. Look it up as `str(number)`."),
    ("not_stripped", "note = note.strip()", "note.strip()", "`.strip()`은 원래 문자열을 그대로 두고 새 문자열을 돌려줍니다. 그 결과를 `note`에 다시 담아야 합니다.", "`.strip()` leaves the string alone, and gives back a new one. That result has to be assigned to `note`."),
    ("not_json", "json.dumps(orders, ensure_ascii=False)", "str(orders)", "`str`은 작은따옴표를 쓰는 파이썬 표기를 만들 뿐 JSON을 만들지 않습니다. `json.dumps`에 맡기고, 한글이 남도록 `ensure_ascii=False`를 줍니다.", "`str` makes Python's notation, with single quotes, which is not JSON. Use `json.dumps`, with `ensure_ascii=False` to keep the Hangul."),
    ("hangul_escaped", ", ensure_ascii=False", "", "`json.dumps`는 따로 말하지 않으면 한글을 `\\ud658` 같은 표기로 적습니다. `ensure_ascii=False`를 주면 글자가 그대로 남습니다.", "`json.dumps` writes Hangul as codes such as `\\ud658` unless told otherwise. `ensure_ascii=False` keeps the letters."),
    (OPTIONAL_KEY_REQUIRED, 'order.get("notes", [])', 'order["notes"]', '첫 메모를 남길 때는 `"notes"` 키가 아직 없어서 대괄호가 `KeyError`를 냈습니다. `.get("notes", [])`는 그럴 때 빈 리스트를 돌려줍니다.', 'Before its first note an order has no `"notes"`, so square brackets raised `KeyError`. `.get("notes", [])` gives an empty list instead.'),
    (OPTIONAL_KEY_REQUIRED, 'order.get("edits", 0)', 'order["edits"]', '처음 고칠 때는 `"edits"` 키가 아직 없어서 대괄호가 `KeyError`를 냈습니다. `.get("edits", 0)`은 그럴 때 0을 돌려줍니다.', 'Before its first edit an order has no `"edits"`, so square brackets raised `KeyError`. `.get("edits", 0)` gives 0 instead.'),
    (NOTE_OVERWRITTEN, '"note" not in order:', '"note" not in orders:', '`orders`의 키는 주문 번호이므로 거기에는 `"note"`가 있을 리 없습니다. 한 겹 안쪽의 `order`에 물어야 합니다.', 'The keys of `orders` are order numbers, so `"note"` is never among them. Ask `order`, one layer further in.'),
]


@family(ko="JSON으로 저장한 주문", en="Orders saved as JSON", minutes=5)
def amending_saved_orders(rng):
    noting_ko, noting_en, noting, (noted, barely_noted) = rng.choice(NOTINGS)
    unknown_ko, unknown_en, unknown = rng.choice(UNKNOWN_ORDERS)
    body = ["orders = json.loads(text)", "key = str(number)", *unknown, "order = orders[key]", "note = note.strip()", *noting, "return json.dumps(orders, ensure_ascii=False)"]
    answer = "import json\n\n\ndef amend_saved(text, number, note):\n" + "\n".join(f"    {line}" for line in body)
    bugs = [(mistake, answer.replace(good, bad), why) for mistake, good, bad, *why in SAVING_BUGS if good in answer]
    mistake, starter, why = bugs.pop(rng.randrange(len(bugs)))

    def call(number, note):
        return f"json.loads(amend_saved(text, {number}, {json.dumps(note)}))"

    shown = f"text = json.dumps({{7: {{}}, 8: {json.dumps(noted)}}})"
    hidden = f'text = json.dumps({{0: {{"paid": True}}, 3: {{}}, 1001: {json.dumps(noted)}, 1002: {json.dumps(barely_noted)}}})'
    return mending(
        task=(
            "`text`는 주문 번호마다 주문(딕셔너리)을 담은 JSON 문자열입니다. `amend_saved(text, number, note)`는 번호가 정수 `number`인 주문에 메모를 남기고, 모든 주문을 다시 JSON 문자열로 반환해야 합니다. 버그 하나를 찾아 고치세요.\n\n"
            f"- 메모는 `note`에서 앞뒤의 공백과 줄바꿈을 뗀 것입니다.\n- {noting_ko}\n- {unknown_ko}\n- 반환하는 JSON 문자열에서 한글은 `\\ud658` 같은 표기로 바뀌지 않고 글자 그대로 남습니다.",
            "`text` is JSON that holds an order (a dict) under each order number. `amend_saved(text, number, note)` should leave a note on the order whose number is the integer `number`, and return all the orders as JSON text again. Find the one bug, and mend it.\n\n"
            f"- The note is `note` without the blank space at its ends.\n- {noting_en}\n- {unknown_en}\n- In the JSON text that is returned, Hangul stays as letters, and is not turned into codes such as `\\ud658`.",
        ),
        starter=starter,
        mistake=mistake,
        answer=answer,
        examples=[f'{shown}\n{call(7, " b ")}["7"]', f'{shown}\n{call(8, "b")}["8"]', 'json.loads(amend_saved("{}", 9, "b"))', '"환불" in amend_saved(\'{"7": {}}\', 7, "환불")'],
        hidden=[
            *(f"{hidden}\n{call(number, note)}" for number, note in [(0, "\n It's  late \n"), (0, " "), (3, "a"), (1001, "a"), (1002, "b"), (5, " c")]),
            f'{hidden}\n"배송" in amend_saved(text, 0, "배송")',
            '"우산" in amend_saved(\'{"3": {}, "4": {"item": "우산"}}\', 3, "a")',
            *(['amend_saved(\'{ "3":{} }\', 5, "a")'] if "    return text" in unknown else []),
        ],
        wrong=[(mistake, source) for mistake, source, _ in bugs],
        explanation=why,
    )
