"""Families of questions for lesson 03."""

import json

from autograde.questions import Mistake, family, mending, prediction, writing

SHARING_MISSED = Mistake(
    "sharing_missed",
    ko=("두 장바구니가 처음부터 리스트를 따로 가진다고 보았습니다.", "리스트를 만드는 코드는 몇 번 실행되나요?"),
    en=("You gave the two carts separate lists from the start.", "How many times does the code that makes the list run?"),
)
COPY_MISSED = Mistake(
    "copy_missed",
    ko=("두 장바구니가 처음부터 리스트 하나를 함께 쓴다고 보았습니다.", "`list(...)`는 무엇을 만들고, 몇 번 실행되나요?"),
    en=("You let the two carts share one list from the start.", "What does `list(...)` make, and how many times does it run?"),
)
IN_PLACE_OR_NEW = Mistake(
    "in_place_or_new",
    ko=("있던 리스트를 계속 쓰는 줄과 새 리스트를 만드는 줄을 혼동했습니다.", "`+=`와 `=`는 리스트를 만들지 않고, `+`와 `list(...)`는 만듭니다. 그 줄 뒤에 리스트는 몇 개인가요?"),
    en=("You mixed up a line that keeps a list with one that makes a new list.", "`+=` and `=` make no list, while `+` and `list(...)` do. How many lists are there after that line?"),
)
NUMBER_SHARED = Mistake(
    "number_shared",
    ko=("인스턴스에 쓴 `+=`가 클래스의 숫자를 바꾼다고 보았습니다.", "정수는 불변입니다. 새 값은 어디에 대입되나요?"),
    en=("You let `+=` on an instance change the class's number.", "An integer is immutable. Where is the new value assigned?"),
)
# The lines of the class, the argument of both calls, and why the carts do or do not share, in Korean and in English.
SHARED_STARTS = [
    (["items = []"], "", "클래스 본문은 한 번만 실행되므로 두 장바구니는 처음에 리스트 하나를 함께 씁니다.", "The class body runs once, so both carts start with the same list."),
    (["def __init__(self, items=[]):", "    self.items = items"], "", "기본값은 한 번만 만들어지므로 두 장바구니는 처음에 리스트 하나를 함께 씁니다.", "A default is made once, so both carts start with the same list."),
    (["def __init__(self, items):", "    self.items = items"], "start", "인자는 복사되지 않으므로 두 장바구니는 처음에 `start`를 함께 씁니다.", "An argument is not copied, so both carts start with the list `start` itself."),
]
COPIED_STARTS = [
    (["def __init__(self, items=[]):", "    self.items = list(items)"], "", "기본값은 하나지만 `list(...)`가 매번 복사하므로 처음에는 리스트가 따로입니다.", "There is one default, but `list(...)` copies it each time, so the carts start with separate lists."),
    (["def __init__(self, items):", "    self.items = list(items)"], "start", "`list(...)`가 `start`를 매번 복사하므로 처음에는 리스트가 따로입니다.", "`list(...)` copies `start` each time, so the carts start with separate lists."),
]
# A line, the line that it is taken for, and what it does, in Korean and in English.
AFTER_SHARING = [
    ("{a}.items += [{item}]", "{a}.items = {a}.items + [{item}]", "그 리스트를 그 자리에서 바꾸므로 공유가 이어집니다", "changes that list in place, so they go on sharing"),
    ("{a}.items = {a}.items + [{item}]", "{a}.items += [{item}]", "새 리스트를 만들어 대입하므로 거기서 공유가 끝납니다", "makes and assigns a new list, which ends the sharing"),
    ("{a}.items = list({b}.items)", "{a}.items = {b}.items", "복사본을 대입하므로 거기서 공유가 끝납니다", "assigns a copy, which ends the sharing"),
]
AFTER_COPYING = [
    ("{a}.items = {b}.items", "{a}.items = list({b}.items)", "복사하지 않으므로 그때부터 리스트 하나를 함께 씁니다", "copies nothing, so from then on they share one list"),
    ("{a}.items = {b}.items + [{item}]", "{b}.items += [{item}]; {a}.items = {b}.items", "새 리스트를 만들므로 여전히 따로입니다", "makes a new list, so they stay apart"),
]


@family(ko="어느 리스트가 길어질까", en="Which list grows?", minutes=4)
def which_list_grows(rng):
    start = rng.choice([*SHARED_STARTS, *COPIED_STARTS])
    is_shared = start in SHARED_STARTS
    body, argument, start_ko, start_en = start
    turn, taken_for, turn_ko, turn_en = rng.choice(AFTER_SHARING if is_shared else AFTER_COPYING)
    a, b = rng.sample(["minji", "jun"], 2)
    first, second, third = map(json.dumps, rng.sample(["mug", "pen", "cap", "bag", "fan"], 3))
    turn, taken_for = (line.format(a=a, b=b, item=second) for line in (turn, taken_for))
    points, own, common = rng.randrange(1, 6) * 100, rng.randrange(1, 6), rng.randrange(1, 6) * 10
    counting = rng.sample([f"{a}.points += {own}", f"Cart.points += {common}"], 2)
    last = rng.choice([a, b])

    def code(made=(), turn=turn, counting=counting):
        return "\n".join([
            "class Cart:",
            f"    points = {points}",
            *([""] if len(body) > 1 else []),
            *(f"    {line}" for line in body),
            "",
            *(["start = []"] if argument else []),
            f"minji, jun = Cart({argument}), Cart({argument})",
            *made,
            f"{b}.items.append({first})",
            turn,
            f"{last}.items.append({third})",
            *counting,
        ])

    if counting[0].startswith("Cart"):
        number = (f"숫자는 클래스의 것이 먼저 늘고, 그 값에 더한 결과가 `{a}`에게만 대입됩니다.", f"The class's number grows first, and `{a}` reads that, adds to it, and keeps the result for itself.")
    else:
        number = (f"숫자는 `+=`가 `{a}`에게 인스턴스 변수를 만들어 주므로, 그 뒤에 늘어난 클래스의 값은 `{b}`에게만 보입니다.", f"With the number, `+=` gives `{a}` an instance variable, so only `{b}` sees the class's later rise.")
    return prediction(
        code=code(),
        asked=["minji.items", "jun.items", "[minji.points, jun.points]"],
        wrong=[
            (SHARING_MISSED, code(made=["minji.items, jun.items = [], []"])) if is_shared else (COPY_MISSED, code(made=["minji.items = jun.items"])),
            (IN_PLACE_OR_NEW, code(turn=taken_for)),
            (NUMBER_SHARED, code(counting=[f"Cart.points += {own + common}"])),
        ],
        explanation=(f"{start_ko} `{turn}` 줄은 {turn_ko}. {number[0]}", f"{start_en} `{turn}` {turn_en}. {number[1]}"),
    )


CALLERS_LIST_USED = Mistake(
    "callers_list_used",
    ko=("호출한 쪽의 리스트를 복사하지 않고 그대로 씁니다.", "대입해도, 인자로 넘겨도 복사는 일어나지 않습니다. 어디에 새 리스트가 필요한가요?"),
    en=("The caller's own list is used, not a copy.", "Neither assigning nor passing an argument copies. Where is a new list needed?"),
)
DICTS_STILL_SHARED = Mistake(
    "dicts_still_shared",
    ko=("리스트는 새것이지만 안의 딕셔너리는 원래 것입니다.", "얕은 복사는 어디까지 복사하나요? 따로여야 하는 것은 어디까지인가요?"),
    en=("The list is new, but the dicts in it are the originals.", "How far does a shallow copy go? How much has to be separate?"),
)
DEFAULT_MADE_ONCE = Mistake(
    "default_made_once",
    ko=("인자를 생략한 호출이 모두 리스트 하나를 함께 씁니다.", "기본값은 `def`를 실행할 때 한 번만 만들어집니다. 호출할 때마다 실행되는 곳은 어디인가요?"),
    en=("Every call that leaves the argument out uses the same list.", "A default is made once, when `def` runs. Which code runs at each call?"),
)
OWN_LIST_HANDED_OUT = Mistake(
    "own_list_handed_out",
    ko=("인스턴스가 자기 리스트를 그대로 내줍니다.", "`return`도 복사하지 않습니다. 받은 쪽이 그 리스트를 고치면 어떻게 되나요?"),
    en=("The instance hands out its own list.", "`return` copies nothing either. What happens when the caller changes that list?"),
)
BASKET_CHANGES = [
    ("1 늘리고", "adds 1 to", 'line["count"] += 1'),
    ("1 줄이고", "takes 1 from", 'line["count"] -= 1'),
    ("두 배로 만들고", "doubles", 'line["count"] *= 2'),
]
BASKET_LOGS = [("그 줄의 `\"item\"`을", "that line's `\"item\"`", 'line["item"]'), ("그 줄의 새 `\"count\"`를", "that line's new `\"count\"`", 'line["count"]')]
ADDING_REPORT = """def report(self, rows=None):
                if rows is None:
                    rows = []
                rows += self.log
                return rows"""
COPYING_REPORT = """def report(self, rows=None):
                if rows is None:
                    return list(self.log)
                return rows + self.log"""
# In Korean, in English, the method, and its bugs, which are laid out like BASKET_BUGS.
BASKET_REPORTS = [
    (
        "넘겨받은 리스트 `rows` 끝에 `log`의 항목을 덧붙이고, 바로 그 리스트를 반환합니다. `rows`를 생략하면 매번 새 빈 리스트에서 시작합니다.",
        "adds the items of `log` to the end of the list `rows`, and returns that very list. With `rows` left out, each call starts from a new empty list.",
        ADDING_REPORT,
        [(DEFAULT_MADE_ONCE, "rows=None", "rows=[]", "`rows=[]`의 리스트는 `def`를 실행할 때 한 번만 만들어져서, 호출할 때마다 거기에 항목이 쌓였습니다. 기본값을 `None`으로 두어야 메서드 안에서 새 리스트를 만듭니다.", "The list in `rows=[]` is made once, by `def`, so items piled up in it from call to call. With a default of `None`, the method makes a new one each time.")],
    ),
    (
        "`rows`의 항목(생략하면 없음) 뒤에 `log`의 항목을 이은 새 리스트를 반환합니다. `rows`는 바뀌지 않고, 반환된 리스트를 고쳐도 `log`는 그대로입니다.",
        "returns a new list: the items of `rows`, if given, and then those of `log`. `rows` does not change, and changing the result leaves `log` alone.",
        COPYING_REPORT,
        [(OWN_LIST_HANDED_OUT, "list(self.log)", "self.log", "`return self.log`는 장바구니의 리스트에 별칭을 하나 더 만들 뿐이어서, 결과를 고치면 `log`도 바뀌었습니다. `list(...)`로 복사해서 반환해야 합니다.", "`return self.log` only makes one more alias for the basket's own list, so changing the result changed `log`. Return a copy, with `list(...)`.")],
    ),
]
# The mistake, the right code, what stands in its place, and why that fails, in Korean and in English.
BASKET_BUGS = [
    (CALLERS_LIST_USED, "copy.deepcopy(lines)", "lines", "`self.lines = lines`는 호출한 쪽의 리스트에 별칭을 붙일 뿐입니다. `change`가 안의 딕셔너리를 고치므로 깊은 복사가 필요합니다.", "`self.lines = lines` is only an alias for the caller's list. Since `change` edits the dicts inside, it takes a deep copy."),
    (DICTS_STILL_SHARED, "copy.deepcopy(lines)", "list(lines)", "`list(lines)`는 얕은 복사여서 `change`가 호출한 쪽의 딕셔너리를 고쳤습니다. `copy.deepcopy`는 안의 딕셔너리까지 복사합니다.", "`list(lines)` is a shallow copy, so `change` edited the caller's dicts. `copy.deepcopy` copies those too."),
    ("list_in_class_body", "def __init__(self, lines):\n                self.log = []", "log = []\n\n            def __init__(self, lines):", "클래스 본문의 `log = []`는 한 번만 실행되어 모든 장바구니가 그 리스트를 함께 썼습니다. `__init__`에서 `self.log`에 대입해야 각자 리스트를 갖습니다.", "`log = []` in the class body runs once, so every basket used that one list. Assigning `self.log` in `__init__` gives each its own."),
]


@family(ko="새는 곳 찾기", en="Finding the leak", minutes=5)
def leaking_basket(rng):
    change_ko, change_en, change = rng.choice(BASKET_CHANGES)
    logged_ko, logged_en, logged = rng.choice(BASKET_LOGS)
    report_ko, report_en, report, report_bugs = rng.choice(BASKET_REPORTS)
    answer = f"""
        import copy


        class RepeatBasket:
            def __init__(self, lines):
                self.log = []
                self.lines = copy.deepcopy(lines)

            def change(self, position):
                line = self.lines[position]
                {change}
                self.log.append({logged})

            {report}
    """
    bugs = [*BASKET_BUGS, *report_bugs]
    mistake, good, bad, *why = bugs.pop(rng.randrange(len(bugs)))
    one_line = f'lines = [{{"item": "{rng.choice(["mug", "pen", "cap"])}", "count": {rng.randrange(2, 5)}}}]\na, b = RepeatBasket(lines), RepeatBasket(lines)'
    two_lines = 'lines = [{"item": "fan", "count": 3}, {"item": "bag", "count": 5}]\na = RepeatBasket(lines)\na.change(1)\na.change(0)\na.change(1)'
    return mending(
        task=(
            "`RepeatBasket(lines)`는 지난 주문의 줄(딕셔너리)을 담은 리스트로 장바구니를 만듭니다. 그런데 무언가가 공유되고 있습니다. 다음과 같이 동작하도록 고치세요.\n\n"
            "- `lines` 속성은 받은 것과 내용이 같고, `log`는 빈 리스트로 시작합니다. 장바구니를 메서드로 바꾸든 그 리스트를 직접 고치든, 다른 장바구니나 호출한 쪽의 데이터는 바뀌지 않습니다. 호출한 쪽이 나중에 자기 데이터를 바꿔도 장바구니는 바뀌지 않습니다.\n"
            f'- `change(position)`은 그 위치에 있는 줄의 `"count"`를 {change_ko}, {logged_ko} `log` 끝에 추가합니다.\n'
            f"- `report(rows)`는 {report_ko}",
            "`RepeatBasket(lines)` makes a basket from a list of an earlier order's lines (dicts). But something is shared. Mend it, so that it works like this.\n\n"
            "- A basket's `lines` starts equal to the list given, and its `log` starts as an empty list. Changing a basket, by a method or by editing its lists directly, changes neither another basket nor the caller's data. If the caller changes that data later, the basket does not change.\n"
            f'- `change(position)` {change_en} the `"count"` of the line at that position, and adds {logged_en} to the end of `log`.\n'
            f"- `report(rows)` {report_en}",
        ),
        starter=answer.replace(good, bad),
        mistake=mistake,
        answer=answer,
        examples=[
            f'{one_line}\na.change(0)\n[a.lines[0]["count"], lines[0]["count"], a.log, b.log]',
            'c, rows = RepeatBasket([{"item": "fan", "count": 3}]), ["top"]\nc.change(0)\nc.report().append("end")\n[c.report(), c.report(rows), rows]',
        ],
        hidden=[
            f"{two_lines}\nb = RepeatBasket(lines)\n[a.lines, a.log, b.lines, b.log, lines]",
            'lines = []\na, b = RepeatBasket(lines), RepeatBasket(lines)\na.log.append("x")\na.lines.append({"item": "fan", "count": 1})\n[a.report(), b.log, b.lines, lines, RepeatBasket([]).log]',
            'lines = []\na = RepeatBasket(lines)\nlines.append({"item": "fan", "count": 1})\na.lines',
            f'{two_lines}\nlines[0]["count"] = 99\nrows = []\n[a.lines, a.report(rows) is rows, rows]',
            f'{two_lines}\na.report().append("x")\na.report([]).append("z")\n[a.report(), a.report(["y", "y"]), a.log]',
            'lines = [{"item": "fan", "count": 1}]\na, b = RepeatBasket(lines), RepeatBasket(lines)\nlines[0]["count"] = 99\na.lines[0]["item"] = "pen"\n[a.lines, b.lines, lines]',
            'a = RepeatBasket([])\na.report().append("x")\n[a.report(), a.log, RepeatBasket([]).report()]',
        ],
        explanation=why,
        wrong=[(mistake, answer.replace(good, bad)) for mistake, good, bad, *_ in bugs],
    )


ORDER_ITSELF_CHANGED = Mistake(
    "order_itself_changed",
    ko=("새 주문을 만들지 않고 받은 주문을 고쳤습니다.", "`=`는 복사하지 않습니다. 반환하는 딕셔너리는 어디서 만들어지나요?"),
    en=("The order passed in was edited, and no new one was made.", "`=` copies nothing. Where is the dict that you return made?"),
)
COPIED_TOO_MUCH = Mistake(
    "copied_too_much",
    ko=("함께 써야 하는 것까지 복사했습니다.", "깊은 복사는 아무것도 함께 쓰지 않습니다. 키마다 어디까지 복사해야 하나요?"),
    en=("Something that should be shared was copied.", "A deep copy shares nothing. How far should the copying go under each key?"),
)
COPIED_TOO_LITTLE = Mistake(
    "copied_too_little",
    ko=("따로여야 하는 것을 원래 주문과 함께 씁니다.", "`dict(...)`와 `list(...)`는 한 겹만 복사합니다. 그 안에 든 것은 누구의 것인가요?"),
    en=("Something that should be separate is shared with the old order.", "`dict(...)` and `list(...)` copy just one layer. Whose are the things inside?"),
)
# From the shallowest to the deepest: in Korean, in English, the code, and why, in Korean and in English.
DEPTHS = [
    ("원래 주문의 바로 그 리스트입니다", "is the very same list as the old order's", "{}", "복사하지 않고 그대로 씁니다", "is not copied at all"),
    ("새 리스트이지만, 안에는 원래 주문의 바로 그 딕셔너리들이 들어 있습니다", "is a new list, but it holds the very same dicts as the old order's", "list({})", "`list(...)`로 한 겹만 복사합니다", "is copied one layer deep, with `list(...)`"),
    ("내용만 같을 뿐, 리스트도 그 안의 딕셔너리도 모두 새것입니다", "has equal contents, but both the list and the dicts in it are new", "copy.deepcopy({})", "`copy.deepcopy`로 안의 딕셔너리까지 복사합니다", "is copied with its dicts, by `copy.deepcopy`"),
]
ORDER_LISTS = {"lines": "item", "notes": "text", "gifts": "item", "parcels": "code"}


@family(ko="필요한 만큼만 복사하기", en="Copying just enough", minutes=6)
def copying_just_enough(rng):
    grown, kept = rng.sample(list(ORDER_LISTS), 2)
    grown_depth, kept_depth = rng.choice([(1, 0), (2, 0), (1, 2), (2, 1)])
    depths = {grown: DEPTHS[grown_depth], kept: DEPTHS[kept_depth]}
    place_ko, place_en, adding = rng.choice([("끝", "end", "{0}.append(extra)"), ("앞", "front", "{0} = [extra] + {0}")])
    keys = sorted(depths)

    def code(start="dict(order)", depths=depths, adding=adding):
        copies = [f'new["{key}"] = ' + depths[key][2].format(f'order["{key}"]') for key in keys if depths[key] != DEPTHS[0]]
        body = [f"new = {start}", *copies, adding.format(f'new["{grown}"]'), "return new"]
        return "import copy\n\n\ndef repeat_order(order, extra):\n" + "\n".join(f"    {line}" for line in body)

    def after(names, result):
        lists = {key: [{ORDER_LISTS[key]: name} for name in names] for key in keys}
        return f'old = {json.dumps(lists)}\nnew = repeat_order(old, {{"{ORDER_LISTS[grown]}": "z"}})\n{result}'

    def same_list(key):
        return f'new["{key}"] is old["{key}"]'

    def same_dict(key, position):
        shifted = position + (key == grown and place_en == "front")
        return f'new["{key}"][{shifted}] is old["{key}"][{position}]'

    def rules(language):
        return "\n".join(f'- `"{key}"`{("의 값은", "")[language]} {depths[key][language]}.' for key in keys)

    extra_itself = after("", f'extra = {{"{ORDER_LISTS[grown]}": "y"}}\nrepeat_order(old, extra)["{grown}"][0] is extra')
    shallower = {**depths, grown if grown_depth > kept_depth else kept: DEPTHS[max(grown_depth, kept_depth) - 1]}
    return writing(
        task=(
            f"재주문을 만드는 `repeat_order(order, extra)`를 완성하세요. `order`의 키는 아래의 둘뿐이고, 값은 모두 딕셔너리의 리스트입니다. 그 딕셔너리들 안에는 문자열만 있고 리스트는 없습니다. `order`와 같은 키를 가진 새 주문(딕셔너리)을 다음과 같이 만들어 반환합니다.\n\n{rules(0)}\n\n"
            f'그리고 새 주문의 `"{grown}"` 리스트에만 맨 {place_ko}에 딕셔너리 `extra`를 추가합니다. `extra`는 복사하지 않고 그대로 넣습니다. `order`와 그 안의 것은 바뀌지 않습니다.',
            f"Write `repeat_order(order, extra)`. The old order, `order`, has just the two keys below, and each holds a list of dicts. Those dicts hold only strings, and no lists. Return a new order: a new dict with the same keys, in which:\n\n{rules(1)}\n\n"
            f'Then add the dict `extra` at the {place_en} of the new order\'s `"{grown}"`. `extra` goes in as it is, and is not copied. Neither `order` nor anything in it changes.',
        ),
        starter="import copy\n\n\ndef repeat_order(order, extra):\n    raise NotImplementedError()",
        answer=code(),
        examples=[after("a", f'[new["{grown}"], len(old["{grown}"])]'), after("a", f"same_list = {same_list(kept)}\nsame_dict = {same_dict(grown, 0)}\n[same_list, same_dict]")],
        hidden=[
            [after("abb", "[new, old]"), after("", "[new, old, new is old]")],
            [*(after("ab", f"[{same_list(key)}, {same_dict(key, 0)}, {same_dict(key, 1)}]") for key in keys), after("", same_list(kept)), extra_itself],
        ],
        wrong=[
            (ORDER_ITSELF_CHANGED, code(start="order")),
            (COPIED_TOO_MUCH, code(depths=dict.fromkeys(keys, DEPTHS[2]))),
            (COPIED_TOO_LITTLE, code(depths=shallower, adding="{0}.append(extra)" if place_en == "end" else "{0}.insert(0, extra)")),
        ],
        explanation=(
            f'`dict(order)`는 새 딕셔너리를 만들지만 두 리스트는 원래 것 그대로입니다. `"{kept}"` 리스트는 {depths[kept][3]}. `"{grown}"` 리스트는 {depths[grown][3]}. 그래서 `extra`를 추가해도 원래 주문은 그대로입니다.',
            f'`dict(order)` makes a new dict, which still holds the two old lists. `"{kept}"` {depths[kept][4]}. `"{grown}"` {depths[grown][4]}, so adding `extra` leaves the old order alone.',
        ),
    )
