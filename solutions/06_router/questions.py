"""Families of questions for lesson 06."""

import json

from autograde.questions import Mistake, family, mending, prediction, writing

PART_TAKEN_AS_ENOUGH = Mistake(
    "part_taken_as_enough",
    ko=("그 글자가 어디에든 들어 있으면 규칙에 맞는다고 보았습니다.", "조건마다 비교하는 대상은 문자열 전체인가요, 단어인가요, 그 앞이나 뒤인가요?"),
    en=("You let a rule fit whenever its letters appear anywhere.", "Does each condition look at the whole text, at its words, or at one end?"),
)
WHOLE_WORD_ASSUMED = Mistake(
    "whole_word_assumed",
    ko=("그 단어가 따로 들어 있을 때, 그리고 그때만 규칙에 맞는다고 보았습니다.", "파이썬은 뜻이 아니라 글자를 봅니다. 조건마다 무엇과 비교하는지 적어 보세요."),
    en=("You let each rule fit just when its word is there as a word.", "Python sees letters, not meaning. Write down what each condition compares with."),
)
LATER_RULE_WINS = Mistake(
    "later_rule_wins",
    ko=("여러 규칙에 맞을 때 뒤의 규칙을 골랐습니다.", "첫 `return`이 실행된 뒤에도 아래의 `if`를 확인하나요?"),
    en=("Where several rules fit, you chose the later one.", "Once a `return` has run, is the next `if` ever tested?"),
)
# A keyword, its team, a word that ends with it, and a word that starts with it.
KEYWORDS = [("late", "delivery", "plate", "later"), ("pay", "billing", "repay", "payment"), ("box", "packing", "inbox", "boxes"), ("fee", "refunds", "coffee", "feedback"), ("card", "gifts", "postcard", "cards")]
ANYWHERE, WHOLE_WORD = '"{}" in text', '"{}" in re.findall("[a-z]+", text)'
# What each condition looks for, in Korean and in English.
CONDITIONS = {
    ANYWHERE: ("다른 단어의 일부여도 찾습니다", "is found even inside another word"),
    WHOLE_WORD: ("문장 부호가 붙어도 되지만 온전한 단어여야 합니다", "must be a whole word, though a mark may touch it"),
    '"{}" in text.split()': ("문장 부호도 붙지 않은 온전한 단어여야 합니다", "must be a whole word with no mark stuck to it"),
    'any(word.startswith("{}") for word in text.split())': ("어느 한 단어의 첫머리이기만 하면 됩니다", "may start any word"),
    'text.startswith("{}")': ("메시지의 맨 앞에 있어야 합니다", "must start the whole message"),
    'text.endswith("{}")': ("메시지의 맨 끝에 있어야 합니다", "must end the whole message"),
}


@family(ko="어느 규칙에 맞을까", en="Which rule fits?", minutes=4)
def which_rule_fits(rng):
    keywords, conditions = rng.sample(KEYWORDS, 3), rng.sample(list(CONDITIONS), 3)

    def code(conditions=conditions, step=1):
        rules = list(zip(conditions, keywords, strict=True))[::step]
        lines = [line for condition, (word, team, *_) in rules for line in (f"    if {condition.format(word)}:", f'        return "{team}"')]
        return "\n".join(["import re", "", "def choose_team(message):", "    text = message.lower()", *lines, '    return "desk"'])

    names = {}
    exec(code(), names)
    # A message for each of three results. Each holds two keywords in disguise, so that no rule can be skipped.
    messages = {}
    while len(messages) < 3:
        words = [rng.choice([ending, starting, f"{word}!", word.upper()]) for word, _, ending, starting in rng.sample(keywords, 2)]
        message = rng.choice([" ", " and ", " or "]).join(words)
        messages.setdefault(names["choose_team"](message), message)
    sought = [(f'`"{word}"`', CONDITIONS[condition]) for condition, (word, *_) in zip(conditions, keywords, strict=True)]
    return prediction(
        task=("각 호출은 무엇을 반환할까요? 실행하지 말고 읽어서 답하세요.", "What does each call return? Answer by reading the code, without running it."),
        code=code(),
        asked=[f'choose_team("{message}")' for message in rng.sample(list(messages.values()), 3)],
        wrong=[(PART_TAKEN_AS_ENOUGH, code([ANYWHERE] * 3)), (WHOLE_WORD_ASSUMED, code([WHOLE_WORD] * 3)), (LATER_RULE_WINS, code(step=-1))],
        explanation=(
            "소문자로 바꾼 메시지에 처음 맞는 규칙이 결과를 정합니다. " + " ".join(f"{word} 문자열은 {ko}." for word, (ko, _) in sought),
            "The first rule that fits the lower-cased message wins. " + " ".join(f"{word} {en}." for word, (_, en) in sought),
        ),
    )


CAPITALS_MATTER = Mistake(
    "capitals_matter",
    ko=("대문자가 있으면 결과가 달라집니다.", "`lower()`는 새 문자열을 반환합니다. 그것을 담아 두고 쓰나요?"),
    en=("Capitals change the result.", "`lower()` returns a new string. Do you keep it, and use it?"),
)
CUT_ANOTHER_WAY = Mistake(
    "cut_another_way",
    ko=("단어를 문제와 다른 방법으로 잘랐습니다.", "단어를 먼저 출력해 보세요. 문장 부호나 숫자가 붙은 단어는 어떻게 되어야 하나요?"),
    en=("The words are not cut out as the task says.", "Print them first. What should become of a word that a mark or a digit touches?"),
)
MATCHED_ANYWHERE = Mistake(
    "matched_anywhere",
    ko=("찾는 글자가 단어의 어디에 있든 맞는 것으로 칩니다.", "문자열에 쓴 `in`은 위치를 따지지 않습니다. 문제는 단어의 어디를 보라고 하나요?"),
    en=("A word fits wherever the letters stand in it.", "On a string, `in` does not mind where. Which part of the word does the task ask about?"),
)
REPEATS_MISCOUNTED = Mistake(
    "repeats_miscounted",
    ko=("여러 번 나온 단어를 문제와 다르게 셉니다.", "리스트는 중복을 남기고 집합은 없앱니다. 여기에는 어느 쪽이 필요한가요?"),
    en=("A word that comes several times is not counted as the task says.", "A list keeps repeats, and a set drops them. Which do you need here?"),
)
# In Korean, in English, the code, and how it works, in Korean and in English.
CUTTINGS = [
    ("단어는 영문자가 이어진 것이고, 그 밖의 글자는 무엇이든 단어를 끊습니다.", "A word is a run of English letters: any other character ends it.", 're.findall("[a-z]+", text)',
     "`re.findall`이 영문자가 이어진 조각만 골라냅니다", "`re.findall` picks out the runs of letters"),
    ("단어는 공백으로 나눈 조각에서 양 끝의 `.`, `,`, `!`, `?`를 모두 뗀 것입니다. 메시지에 탭이나 줄바꿈은 들어 있지 않습니다.", "To get the words, split the message at its spaces, and take every `.`, `,`, `!` and `?` off both ends of each piece. No message has a tab or a line break.", '[piece.strip(".,!?") for piece in text.split()]',
     "`split()`으로 나누고 조각마다 `strip`으로 문장 부호를 뗍니다", "`split()` cuts it up, and `strip` takes the marks off each piece"),
]
WORD_TESTS = [
    ("`{0}`나 `{1}`로 시작하는", "starts with `{0}` or `{1}`", 'word.startswith("{0}") or word.startswith("{1}")'),
    ("`{0}`나 `{1}`로 끝나는", "ends with `{0}` or `{1}`", 'word.endswith("{0}") or word.endswith("{1}")'),
    ("`{0}`나 `{1}`와 똑같은", "is equal to `{0}` or to `{1}`", 'word in {{"{0}", "{1}"}}'),
]
# In Korean, in English, the result, and the result with repeats handled the other way.
WORD_RESULTS = [
    ("찾은 단어를 나온 순서대로 담은 리스트를 반환합니다. 같은 단어도 나올 때마다 담습니다.", "It returns a list of the words found, in the order in which they come. A word that comes twice is listed twice.", "found", "list(dict.fromkeys(found))"),
    ("찾은 단어의 개수를 반환합니다. 같은 단어도 나올 때마다 셉니다.", "It returns how many words it found. A word that comes twice counts twice.", "len(found)", "len(set(found))"),
    ("찾은 단어가 몇 가지인지를 반환합니다. 같은 단어는 여러 번 나와도 한 번만 셉니다.", "It returns how many different words it found. A word that comes twice counts only once.", "len(set(found))", "len(found)"),
]


@family(ko="메시지에서 단어 찾기", en="Finding words in a message", minutes=6)
def spotting_keywords(rng):
    (a, _, ends_a, starts_a), (b, _, ends_b, starts_b) = rng.sample(KEYWORDS, 2)
    (cut_ko, cut_en, cut, how_ko, how_en), (_, _, other_cut, *_) = rng.sample(CUTTINGS, 2)
    test_ko, test_en, test = (each.format(a, b) for each in rng.choice(WORD_TESTS))
    result_ko, result_en, result, miscounted = rng.choice(WORD_RESULTS)

    def imports(cut):
        return "import re" if cut.startswith("re.") else ""

    def code(text="message.lower()", cut=cut, test=test, result=result):
        return f"""
            {imports(cut)}


            def spot_keywords(message):
                text = {text}
                found = []
                for word in {cut}:
                    if {test}:
                        found.append(word)
                return {result}
        """

    def call(message):
        return f"spot_keywords({json.dumps(message, ensure_ascii=False)})"

    return writing(
        task=(
            f"`spot_keywords(message)`를 완성하세요. 메시지를 소문자로 바꾼 뒤, {test_ko} 단어를 모두 찾습니다. {result_ko}\n\n{cut_ko}",
            f"Write `spot_keywords(message)`. It makes the message lower case, and finds every word that {test_en}. {result_en}\n\n{cut_en}",
        ),
        starter=f"{imports(cut)}\n\n\ndef spot_keywords(message):\n    raise NotImplementedError()",
        answer=code(),
        examples=[call(f"{a.upper()}! {b}, {a}?"), call(f"{starts_a} {starts_b} {ends_b}"), call(f"my-{a}-2 is here")],
        hidden=[
            [call(f"{b} {starts_a} {ends_a} {b} {ends_b} {a}"), call(f"{a} {a} {a}"), call(f"un{a}d {starts_b}"), call("hello there"), call("")],
            [
                call(f"{b.title()}?! ...{a},  {starts_b.upper()}. {ends_a.title()}!"), call(f"x{b}x,{a},z 7{b}7"), call(f"({b})"), call(f"{a[0]}.{a[1:]}"), call(f"{a.upper()} {a}. {ends_b} {b}"), call(" ?! "),
                call(f"{a}를 그{b}"), call(f"_{a} {b}_"), call(f"{a} .{a} ,{a} !{a} ?{a} ?!{a}"), call(f"{b} {b}. {b}, {b}! {b}? {b}.,"),
                *(call(f"{mark}{a} {b}{mark}") for mark in ".,!?"),
            ],
        ],
        wrong=[
            (CAPITALS_MATTER, code(text="message")),
            (CUT_ANOTHER_WAY, code(cut=other_cut)),
            (CUT_ANOTHER_WAY, code(cut="text.split()")),
            (MATCHED_ANYWHERE, code(test=f'"{a}" in word or "{b}" in word')),
            (REPEATS_MISCOUNTED, code(result=miscounted)),
        ],
        explanation=(
            f"먼저 소문자로 정규화한 다음 {how_ko}. 단어마다 `{test}` 조건을 확인합니다. " + ("중복은 `set`으로 없앤 뒤에 셉니다." if "set" in result else "중복이 남아야 하므로 집합이 아니라 리스트에 모읍니다."),
            f"Once the message is in lower case, {how_en}. Each word is then asked `{test}`. " + ("`set` drops the repeats before counting." if "set" in result else "Repeats count, so the words go in a list and not a set."),
        ),
    )


END_NOT_TESTED = Mistake(
    "end_not_tested",
    ko=("끝에 있어야 할 글자가 중간에 있어도 맞는 것으로 칩니다.", "문자열에 쓴 `in`은 위치를 따지지 않습니다. 끝만 보는 메서드는 무엇인가요?"),
    en=("What must be at the end is accepted in the middle too.", "On a string, `in` does not mind where. Which method looks only at the end?"),
)
PART_TAKEN_FOR_WHOLE = Mistake(
    "part_taken_for_whole",
    ko=("단어의 일부만 같아도 맞는 것으로 칩니다.", "문자열에 쓴 `in`은 일부만 있어도 참입니다. 온전한 단어는 어디에서 찾아야 하나요?"),
    en=("Part of a word is taken for the word.", "On a string, `in` is content with a part. Where should a whole word be looked for?"),
)
DIGIT_OPTIONAL = Mistake(
    "digit_optional",
    ko=("숫자가 하나도 없어도 정규 표현식에 맞습니다.", "`*`는 바로 앞의 것을 몇 번부터 허용하나요? `+`는 어떤가요?"),
    en=("The regular expression fits even with no digit.", "How few of the thing before it does `*` allow? And `+`?"),
)
# For each tag: its rule in Korean and English, the condition, messages that fit, a near miss that does not,
# and a bug: the mistake, the faulty condition, and why it fails, in Korean and in English.
TAG_RULES = {
    "damage": (
        "어디에든 `broken`이나 `torn`을 포함하면", "contains `broken` or `torn` anywhere", '"broken" in text or "torn" in text', ["torn", "unbroken", "tornado"], "broke",
        ("or_always_true", '"broken" or "torn" in text', '`or`의 왼쪽이 그냥 문자열 `"broken"`이어서 조건이 언제나 참이었습니다. `or`의 양쪽에 `in text`를 각각 써야 합니다.', 'The left of the `or` was just the string `"broken"`, which is truthy, so the rule always fitted. Each side needs its own `in text`.'),
    ),
    "urgent": (
        "`!`와 `?`를 합쳐 두 개 이상 포함하면(`!!`도 두 개입니다)", "has at least two characters that are `!` or `?` (`!!` counts as two)", 'sum(mark in "!?" for mark in text) >= 2', ["now!!", "why? oh!", "???"], "now!",
        ("repeats_not_counted", 'sum(mark in "!?" for mark in set(text)) >= 2', "`set(text)`는 중복을 없애므로 `!!`를 하나로 셌습니다. 문자열 자체를 돌아야 나올 때마다 셉니다.", "`set(text)` drops repeats, so `!!` counted as one. Go over the text itself to count each."),
    ),
    "delay": (
        "`late`를 독립된 단어로(앞뒤에 다른 영문자 없이) 포함하면", "has `late` as a word of its own (with no English letter just before or after it)", '"late" in re.findall("[a-z]+", text)', ["late", "so,late.", "2late_"], "plate",
        (PART_TAKEN_FOR_WHOLE, '"late" in text', "문자열에 쓴 `in`은 `plate` 안의 `late`도 찾습니다. `re.findall`로 단어를 골라낸 뒤 그 리스트에서 찾아야 합니다.", "On a string, `in` finds the `late` in `plate` too. Pick out the words with `re.findall`, and look among those."),
    ),
    "order": (
        "바로 뒤에 숫자가 오는 `a-`를 어디에든 포함하면", "contains, anywhere, `a-` with a digit straight after it", 're.search("a-[0-9]+", text)', ["a-1001", "(a-7)", "data-0x"], "a-b",
        (DIGIT_OPTIONAL, 're.search("a-[0-9]*", text)', "`*`는 0번도 허용하므로 숫자가 없는 `a-`도 맞았습니다. 하나 이상은 `+`입니다.", "`*` allows zero times, so `a-` with no digit fitted too. One or more is `+`."),
    ),
    "photo": (
        "`.jpg`로 끝나면", "ends with `.jpg`", 'text.endswith(".jpg")', ["mug.jpg", ".jpg"], "a.jpg.exe",
        (END_NOT_TESTED, '".jpg" in text', "`in`은 `a.jpg.exe`처럼 중간에 있는 `.jpg`도 찾습니다. 끝만 보려면 `endswith`를 씁니다.", "`in` also finds `.jpg` in the middle, as in `a.jpg.exe`. `endswith` looks only at the end."),
    ),
}


@family(ko="규칙의 버그 찾기", en="A slip in the rules", minutes=5)
def tagging_slip(rng):
    tags = rng.sample(list(TAG_RULES), 3)
    rules_ko, rules_en, conditions, fitting, misses, faults = zip(*(TAG_RULES[tag] for tag in tags), strict=True)
    blocks = [f'    if {condition}:\n        return "{tag}"\n' for condition, tag in zip(conditions, tags, strict=True)]
    cleaning = "text = message.strip().lower()"
    answer = f'import re\n\n\ndef tag_ticket(message):\n    {cleaning}\n{"".join(blocks)}    return "other"'
    swapped = rng.randrange(2)
    earlier, later = tags[swapped : swapped + 2]
    bugs = [
        *((mistake, condition, faulty, *why) for condition, (mistake, faulty, *why) in zip(conditions, faults, strict=True)),
        (CAPITALS_MATTER, cleaning, "text = message.strip()\n    text.lower()",
         "문자열은 불변이어서 `text.lower()`는 새 문자열을 반환할 뿐인데, 그 결과를 버렸습니다. `text`에 다시 담아야 합니다.", "Strings are immutable, so `text.lower()` only returns a new one, which was thrown away. It has to be assigned to `text`."),
        ("rule_order", blocks[swapped] + blocks[swapped + 1], blocks[swapped + 1] + blocks[swapped],
         f'처음 맞는 규칙에서 바로 `return`하므로 순서가 결과를 정합니다. `"{earlier}"` 규칙이 `"{later}"` 규칙보다 먼저 와야 합니다.', f'The first rule that fits returns at once, so the order decides. The rule for `"{earlier}"` must come before that for `"{later}"`.'),
    ]
    mistake, good, bad, *why = bugs.pop(rng.randrange(len(bugs)))

    def call(*pieces):
        photo_last = sorted(pieces, key=lambda piece: piece.endswith(".jpg"))
        return f"tag_ticket({json.dumps(' '.join(photo_last))})"

    def table(rules, heading, rest):
        rows = [f'| {rule} | `"{tag}"` |' for rule, tag in zip([*rules, rest], [*tags, "other"], strict=True)]
        return "\n".join([heading, "|---|---|", *rows])

    return mending(
        task=(
            "`tag_ticket(message)`는 양 끝의 공백을 떼고 소문자로 바꾼 메시지에 아래 규칙을 차례로 적용해, 처음 맞는 규칙의 태그를 반환해야 합니다. 버그 하나를 찾아 고치세요.\n\n" + table(rules_ko, "| 그렇게 바꾼 메시지가 | 태그 |", "그 밖에는"),
            "`tag_ticket(message)` should strip the message, make it lower case, and return the tag of the first of these rules that fits. Find the one bug, and mend it.\n\n" + table(rules_en, "| If the stripped, lower-case message | Tag |", "is anything else"),
        ),
        starter=answer.replace(good, bad),
        mistake=mistake,
        answer=answer,
        examples=[
            call(fitting[0][0], fitting[1][0]),
            call(fitting[1][0], fitting[2][0]),
            call(fitting[2][0]),
            call(fitting[tags[0] == "urgent"][0].upper()),
            call(*misses),
        ],
        hidden=[
            *(call(message) for messages in fitting for message in [*messages, f" {messages[1].upper()} "]),
            *(call(fitting[one][1], fitting[other][1]) for one, other in [(1, 0), (2, 0), (2, 1)]),
            *map(call, [*misses, "", "hello jpg", "later", "why?", "a- 7"]),
        ],
        wrong=[(mistake, answer.replace(good, bad)) for mistake, good, bad, *_ in bugs],
        explanation=why,
    )
