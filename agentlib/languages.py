"""Which language the course speaks."""

import re
from typing import TypeVar

LANGUAGES = ("ko", "en")
Text = TypeVar("Text")

_current = "en"


def language() -> str:
    return _current


def set_language(code: str) -> None:
    global _current
    if code not in LANGUAGES:
        raise ValueError(f'There is no {code!r} edition. Use "ko" or "en".')
    _current = code


def say(ko: Text, en: Text) -> Text:
    """Pick the one that is in the edition's language."""
    return ko if _current == "ko" else en


def language_of(text: str) -> str:
    return "ko" if re.search("[가-힣]", text) else "en"
