"""Why a cell does not compile. A correction is offered only after it has been compiled and found to help."""

import keyword
import re

from agentlib.languages import say
from agentlib.machinery.slips.characters import odd_character
from agentlib.machinery.slips.code_text import Broken, error_in, is_typo, masked
from agentlib.machinery.slips.corrections import correction
from agentlib.machinery.slips.indentation import wrong_indentation
from agentlib.machinery.slips.slip import Slip

CLOSERS = {"(": ")", "[": "]", "{": "}"}
MOST_CHARACTERS = 20_000
STATEMENTS = [
    "def",
    "class",
    "if",
    "elif",
    "else",
    "for",
    "while",
    "return",
    "import",
    "from",
    "try",
    "except",
    "finally",
    "with",
    "raise",
    "assert",
]
FOREIGN = {"function": "def", "func": "def", "define": "def", "elseif": "elif", "catch": "except", "throw": "raise"}


def explain(source: str) -> Slip | None:
    lines = source.rstrip().split("\n")
    if len(source) > MOST_CHARACTERS or not (error := error_in(lines)):
        return None
    # A notebook takes the first line's indentation off every line, so it would have met some other error.
    if isinstance(error, IndentationError) and not "".join(lines[: (error.lineno or 1) - 1]).strip():
        margin = re.match(r"\s*", lines[(error.lineno or 1) - 1])
        lines = [line.removeprefix(margin[0] if margin else "") for line in lines]
        error = error_in(lines)
    if not error:
        return None
    cell = Broken(lines, error)
    readers = (odd_character, _open_quote, _unmatched_bracket, wrong_indentation, _keyword, correction)
    return next(filter(None, (read(cell) for read in readers)), None)


def _open_quote(cell: Broken) -> Slip | None:
    line, quote = cell.lines[cell.at], re.search("[\"']", cell.code[cell.at])
    # If the line's own quotes pair up, the trouble began in a long string further up.
    if not quote or not re.search("[\"']", masked(line)):
        return None
    sentence = say(
        f"이 줄에서 `{quote[0]}` 따옴표의 짝이 맞지 않습니다. 문자열은 같은 따옴표로 열고 닫으며, 그 안에는 다른 종류의 따옴표를 씁니다.",
        f"The `{quote[0]}` quotes on this line do not pair up. A string opens and closes with the same kind, and holds only the other kind.",
    )
    if "\\" + quote[0] in line[quote.end() :]:
        sentence = say(
            "이 문자열이 닫히지 않았습니다. `\\` 바로 뒤의 따옴표는 문자열을 닫지 않습니다. 역슬래시 자체는 `\\\\`로 쓰세요.",
            "This string is not closed: a quote after `\\` does not end it. For a backslash itself, write `\\\\`.",
        )
    return cell.slip("quote", sentence, cell.at, quote.start(), quote.end())


def _unmatched_bracket(cell: Broken) -> Slip | None:
    opened: list[tuple[int, int, str]] = []
    for at, code in enumerate(cell.code):
        for found in re.finditer(r"[()\[\]{}]", code):
            if found[0] in CLOSERS:
                opened.append((at, found.start(), found[0]))
            elif opened and CLOSERS[opened[-1][2]] == found[0]:
                opened.pop()
            elif opened:
                sentence = say(
                    f"{opened[-1][0] + 1}번째 줄의 `{opened[-1][2]}` 괄호가 아직 열려 있는데 `{found[0]}` 괄호가 나왔습니다. 빠졌거나 남는 괄호, 종류가 다른 괄호를 찾으세요.",
                    f"This `{found[0]}` comes while the `{opened[-1][2]}` of line {opened[-1][0] + 1} is still open. A bracket is missing, extra, or of the wrong kind.",
                )
                return cell.slip("bracket", sentence, at, *found.span()) if opened[-1][0] <= cell.at else None
            elif at <= cell.at or isinstance(cell.error, IndentationError):
                sentence = say(
                    f"이 `{found[0]}` 앞에 여는 괄호가 없습니다. 지우거나, 여는 괄호를 넣으세요.",
                    f"Nothing opens this `{found[0]}`. Delete it, or add the bracket that opens it.",
                )
                return cell.slip("bracket", sentence, at, *found.span())
    if not opened or opened[-1][0] > cell.at:
        return None
    at, place, bracket = opened[-1]
    sentence = say(
        f"이 `{bracket}`의 짝이 없습니다. 끝나는 자리를 `{CLOSERS[bracket]}` 기호로 닫으세요.",
        f"This `{bracket}` has no partner. Close it with `{CLOSERS[bracket]}` where it should end.",
    )
    return cell.slip("bracket", sentence, at, place, place + 1)


def _keyword(cell: Broken) -> Slip | None:
    at = cell.statement[0]
    word = re.match(r"\s*([A-Za-z]+)[ :]", cell.code[at])
    if not word or keyword.iskeyword(word[1]):
        return None
    for meant in STATEMENTS:
        fixed = cell.lines[at].replace(word[1], meant, 1)
        if (FOREIGN.get(word[1]) == meant or is_typo(word[1], meant)) and cell.is_helped_by({at: fixed}):
            sentence = say(
                f"파이썬에는 `{word[1]}` 키워드가 없습니다. `{meant}` 아닌가요?",
                f"`{word[1]}` is not one of Python's keywords. Did you mean `{meant}`?",
            )
            return cell.slip("keyword", sentence, at, *word.span(1), fixed)
    return None
