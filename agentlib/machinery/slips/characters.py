"""Characters from a Korean keyboard or a word processor that look like Python's."""

import re
import unicodedata

from agentlib.languages import say
from agentlib.machinery.slips.code_text import Broken, masked
from agentlib.machinery.slips.slip import Slip

QUOTES = dict.fromkeys("“”„″＂「」『』", '"') | dict.fromkeys("‘’′＇´", "'")
SIGNS = dict.fromkeys("–—−―", "-") | dict(zip("×÷、。【】", "*/,.[]", strict=True))
SIGNS |= {"≤": "<=", "≥": ">=", "≠": "!="}


def odd_character(cell: Broken) -> Slip | None:
    line, code = cell.lines[cell.at], cell.code[cell.at]
    retyped = {at: _retyped(cell.lines[at]) for at in range(cell.at, cell.statement.stop)}
    helps = retyped[cell.at] != line and cell.is_helped_by(retyped)
    places = [place for place, character in enumerate(code) if _is_odd(character)]
    # With a quote left over, what seems to be outside a string may be inside, and the reverse: "a”, "b".
    if re.search("[\"']", code) and not (places and line[places[0]] in QUOTES):
        places = (places or [place for place, character in enumerate(line) if character in QUOTES]) if helps else []
    if not places:
        return None
    sentence = _sentence(line[places[0]])
    return cell.slip("character", sentence, cell.at, places[0], places[0] + 1, retyped[cell.at] if helps else "")


def _is_odd(character: str) -> bool:
    return not character.isascii() and not character.isidentifier()


def _meant(character: str) -> str | None:
    if unicodedata.category(character) == "Cf":
        return ""
    # NFKC would also turn 5² into 52.
    is_wide = unicodedata.decomposition(character).startswith("<wide>") or character.isspace()
    plain = QUOTES.get(character) or SIGNS.get(character)
    plain = plain or (unicodedata.normalize("NFKC", character) if is_wide else character)
    return plain if plain.isascii() else None


def _retyped(line: str) -> str:
    """Each in turn from the left, so that what a mended quote encloses stays as it is."""
    result, closer = "", ""
    for place, character in enumerate(line):
        is_closing = closer and QUOTES.get(character, character) == closer[-1] and line[place - 1] != "\\"
        if is_closing and not (closer.isascii() and character in QUOTES and not re.search("[\"']", masked(line))):
            result, closer = result + closer[-1], ""
        elif closer:
            result += character
        elif character == "#":
            return result + line[place:]
        else:
            meant = _meant(character) if _is_odd(character) else None
            result += character if meant is None else meant
            closer = character + result[-1] if result[-1:] in ('"', "'") and character in (*QUOTES, '"', "'") else ""
    return result


def _sentence(character: str) -> str:
    meant = _meant(character)
    if meant is None:
        return say(
            f"`{character}` 문자는 따옴표 밖에 쓸 수 없습니다. 지우거나 따옴표 안에 넣으세요.",
            f"`{character}` cannot stand outside quotes. Delete it, or put it inside them.",
        )
    if not meant.strip():
        return say(
            "여기에 눈에 보이지 않는 특수 문자가 있습니다. 지우고, 공백이 필요하면 영문 입력 상태에서 스페이스를 누르세요.",
            "There is an invisible special character here. Delete it, and press the space bar if you need a space.",
        )
    return say(
        f"`{character}` 문자는 파이썬의 `{meant}` 기호와 다른 문자입니다. 그 기호를 쓰려던 것이라면 영문 입력 상태에서 다시 입력하세요.",
        f"`{character}` is not Python's `{meant}`, but another character. If you meant `{meant}`, type it with an English keyboard.",
    )
