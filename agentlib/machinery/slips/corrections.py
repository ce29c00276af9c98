"""Small changes that make a statement compile. Compiling is no proof of what was meant, so each has its own place."""

import itertools
import keyword
import re
from typing import NamedTuple

from agentlib.languages import say
from agentlib.machinery.slips.code_text import Broken
from agentlib.machinery.slips.slip import Slip

# Patterns for `Broken.surroundings`.
ANYWHERE, OUTSIDE, INSIDE, BRACES, ROUND = "", r"^\w*$", r"[(\[{]$", r"\{$", r"\($"
CONDITION = r"^(if|elif|while|assert)( \()*$"
BLOCK = r"^(if|elif|else|for|while|def|class|try|function)$"

NO_KEYWORD = rf"(?!(?:{'|'.join(word for word in keyword.kwlist if word.islower())})\b)"
NAME = rf"\b{NO_KEYWORD}[^\W\d]\w*"
PAIRS = r"\0+ *:(?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*"
NO_LOOP = r"(?!\w+(?:, \w+)* in\b)"  # What is missing before `x in xs` may be `for`.
MOST_PLACES = 8


class Rule(NamedTuple):
    """`pattern` is sought in masked code. `\\1` is its first group, in `instead` and in the sentences.

    With no `instead`, the pattern is never valid Python. `is_sure` is false if the change only proves the place.
    """

    kind: str
    where: str
    pattern: str
    instead: str | None
    words: tuple[str, str]
    is_sure: bool = True


def _spelt(word: str) -> tuple[str, str]:
    return rf"파이썬에서는 `\1` 대신 `{word}`(이)라고 씁니다.", rf"Python writes `{word}` for `\1`."


COLON = "블록을 여는 줄은 콜론(`:`)으로 끝나야 합니다.", "A line that opens a block ends with a colon, `:`."
NO_CONDITION = (
    r"`\1` 뒤에 조건이 없습니다. `:` 앞에 조건을 쓰세요.",
    r"`\1` has no condition. Write one before the `:`.",
)
ELSE = (
    "`else`에는 조건을 붙이지 않습니다. 조건을 검사하려면 `elif`를, 나머지 모든 경우라면 `else:`만 쓰세요.",
    "`else` takes no condition. To test one, write `elif`; for all the other cases, `else:` alone.",
)
STEP = r"파이썬에는 `\2\2` 연산자가 없습니다. `\2= 1`로 쓰세요.", r"Python has no `\2\2`. Write `\2= 1`."
SPLIT = r"`\1=` 연산자는 사이를 띄우지 않고 씁니다.", r"`\1=` is written with no space in it."
PRINT = (
    "`print`는 함수입니다. 출력할 것을 소괄호로 감싸세요.",
    "`print` is a function. Put what it shows in round brackets.",
)
COMMENT = "파이썬의 주석은 `#` 기호로 시작합니다.", "A comment in Python begins with `#`."
NEEDLESS = r"파이썬에서는 이 자리에 `\1`(을)를 쓰지 않습니다. 지우세요.", r"Python needs no `\1` here. Delete it."
CURLY = (
    "파이썬의 블록은 중괄호로 감싸지 않습니다. 줄을 `:`으로 끝내고 그 아래 줄을 들여 쓰세요.",
    "Python puts no braces round a block. End the line with `:`, and indent the lines below it.",
)
COUNTING = (
    "파이썬의 `for`는 세 부분으로 나누지 않습니다. 수를 세려면 `for i in range(n):`처럼 쓰세요.",
    "Python's `for` does not have three parts. To count, write `for i in range(n):`.",
)
CHOICE = (
    "파이썬에는 `? :` 연산자가 없습니다. `a if 조건 else b`로 쓰세요.",
    "Python has no `? :`. Write `a if condition else b`.",
)
JOINED = (
    r"파이썬은 `\1\2`(을)를 한 단어로 읽습니다. `\1` 키워드를 쓰려던 것이라면 그 뒤를 한 칸 띄우세요.",
    r"Python reads `\1\2` as one word. If you meant the keyword `\1`, put a space after it.",
)
NO_BRACKETS = "함수 이름 뒤에는 소괄호가 필요합니다.", "A function's name is followed by round brackets."
NO_BRACES = (
    "`키: 값` 쌍은 중괄호 안에만 쓸 수 있습니다. 딕셔너리를 만들려던 것이라면 `{`와 `}`로 감싸세요.",
    "A `key: value` pair can stand only in braces. If this is meant as a dict, put `{` and `}` round it.",
)
KEY = "딕셔너리의 키와 값 사이에는 콜론(`:`)을 씁니다.", "In a dict, a colon, `:`, joins a key to its value."
EQUALS = "`=`는 대입입니다. 같은지 비교하려면 `==`를 쓰세요.", "`=` assigns. To compare, write `==`."
WORDS = (
    "두 단어 사이에 공백만 있습니다. 문자열이라면 따옴표로 감싸고, 이름 하나라면 `_`로 잇고, 서로 다른 항목이라면 쉼표를 넣으세요.",
    "Only a space stands between two words. Text needs quotes, one name needs `_`, and separate items need a comma.",
)
COMMA = (
    "이 두 값 사이에 무언가 빠졌습니다. 서로 다른 항목이라면 쉼표(`,`)를 넣으세요.",
    "Something is missing between these two values. If they are separate items, add a comma, `,`.",
)
RULES = [
    Rule("colon", OUTSIDE, r"(?<=[^\s:;])(?: *;)?(?= *$)(?!\s*(?:and\b|or\b|[-+*/.&|<>={]))", ":", COLON),
    Rule("condition", OUTSIDE, r"\b(if|elif|while)(?= *:)", r"\1 _", NO_CONDITION, is_sure=False),
    Rule("elif", OUTSIDE, r"\b(else +if)\b", "elif", _spelt("elif")),
    Rule("else", r"^else$", r"\belse\b(?! *(?:\( *\) *)?:)", "elif", ELSE),
    Rule("operator", CONDITION, r"(=>)", ">=", _spelt(">=")),
    Rule("operator", r"^return$", r"(=>)(?= *\d)", ">=", _spelt(">=")),
    Rule("operator", ANYWHERE, r"(=<)", "<=", _spelt("<=")),
    Rule("operator", ANYWHERE, r"(===)", "==", _spelt("==")),
    Rule("operator", ANYWHERE, r"(!==|<>)", "!=", _spelt("!=")),
    Rule("operator", ANYWHERE, r"(?<=\S) *(&&) *", " and ", _spelt("and")),
    Rule("operator", ANYWHERE, r"(?<=\S) *(\|\|) *", " or ", _spelt("or")),
    Rule("operator", ANYWHERE, r"(?<=[ (])(!)(?!=) *", "not ", _spelt("not")),
    Rule("operator", CONDITION, r"([<>=!]) +=", r"\1=", SPLIT),
    Rule("operator", OUTSIDE, r"(?<=[\w\]])( *)([+-])\2;?(?= *$)", r" \2= 1", STEP),
    Rule("print", OUTSIDE, r"\bprint(?: +|(?=\0))([^\s(].*?);?(?= *$)", r"print(\1)", PRINT),
    Rule("habit", OUTSIDE, r"^( *)//", r"\1#", COMMENT),
    Rule("habit", OUTSIDE, r"(?<![:=] )\b(var|let|const|int|float|double|bool|str|String) +(?=\w+ *=)", "", NEEDLESS),
    Rule("habit", r"^def f\($", r"\b(int|float|double|bool|str|String) +(?=\w)", "", NEEDLESS),
    Rule("habit", ANYWHERE, r"\b(new) +(?=[A-Z]\w*\()", "", NEEDLESS),
    Rule("habit", OUTSIDE, r"\bfor *\(.*;.*;.*\)", None, COUNTING),
    Rule("habit", BLOCK, rf"(?:(?<=[)\d\0])|\belse|\btry|{NAME}) *\{{(?= *$)", None, CURLY),
    Rule("habit", ANYWHERE, r"(?<= )\?(?= .+ : )", None, CHOICE),
    Rule("space", OUTSIDE, r"\b(def(?=__)|class(?=[A-Z])|except|elif|if|while|from)(\w+)", r"\1 \2", JOINED),
    Rule("space", ANYWHERE, r"\b(for)(\w+)(?=[\w, ]* in\b)", r"\1 \2", JOINED),
    Rule("space", r"^for$", r"\b(in)(\w+)", r"\1 \2", JOINED),
    Rule("space", OUTSIDE, r"\b(def)(\w+)", r"\1 \2", JOINED, is_sure=False),
    Rule("brackets", r"^def$", r"(?<=\w)(?= *: *$)", "()", NO_BRACKETS),
    Rule("braces", ROUND, rf"(?<=\()(?<!print\()({PAIRS})(?=\))", r"{\1}", NO_BRACES),
    Rule("braces", OUTSIDE, rf"(?:(?<== )|(?<=return ))({PAIRS}?)(?= *$)", r"{\1}", NO_BRACES),
    Rule("braces", ANYWHERE, r"(?<![\w\])])\[(\0+ *:[^\[\]\n]*)\]", r"{\1}", NO_BRACES),
    Rule("braces", ROUND, r"(?:^|(?<=[(,])) *\0+ *:(?= *[^\s)])", None, NO_BRACES),
    Rule("colon", BRACES, r"(?<=\0)(?: *=(?!=)|(?= +[\w\0]))", ":", KEY),
    Rule("equals", CONDITION, r"(?<![=!<>:+*/%-])=(?!=)", "==", EQUALS),
    Rule("words", INSIDE, rf"({NAME})(?= +{NO_LOOP}{NAME}\b(?!\0))", r"\1,", WORDS, is_sure=False),
    Rule("comma", INSIDE, rf"(?<=[\w\0)\]}}])(?=\s+{NO_LOOP}{NO_KEYWORD}[\w\0{{])", ",", COMMA),
]


def correction(cell: Broken) -> Slip | None:
    for rule in RULES:
        places = [
            (at, found)
            for at in cell.statement
            for found in re.finditer(rule.pattern, "\n".join(cell.code[at : at + 2]), re.MULTILINE)
            if found.end() <= len(cell.code[at]) and re.search(rule.where, cell.surroundings(at, found.start()))
        ]
        # The fewest changes that will do, since the same slip is often made twice.
        few = (itertools.combinations(places[:MOST_PLACES], count) for count in (1, 2))
        for chosen in itertools.chain(*few, [places] if places[2:] else []):
            changes = {at: cell.lines[at] for at, _ in chosen}
            for at, found in reversed(chosen):
                instead = _filled(rule.instead or "", found, cell.lines[at])
                changes[at] = changes[at][: found.start()] + instead + changes[at][found.end() :]
            if rule.instead is None or cell.is_helped_by(changes):
                at, found = chosen[0]
                sentence = _filled(say(*rule.words), found, cell.lines[at])
                fixed = changes[at] if rule.is_sure and rule.instead is not None else ""
                return cell.slip(rule.kind, sentence, at, *found.span(), fixed)
    return None


def _filled(template: str, found: re.Match[str], line: str) -> str:
    """From `line`, because `found` has the strings masked."""
    return re.sub(r"\\(\d)", lambda group: line[slice(*found.span(int(group[1])))], template)
