"""What all the pictures share.

Text inherits the page's colour and fills are translucent, so one picture suits light and dark themes.
"""

import functools
import itertools
import os
import sys
import unicodedata
from typing import Any

BLUE, ORANGE, GREEN, PURPLE, RED, GREY = "#3b8fd9", "#e07b12", "#2fa36b", "#a072d9", "#e5484d", "#8a8f98"
# A highlighter pen, for what has just changed.
YELLOW = "#f5c40055"
MONOSPACE = "font-family:Menlo,Consolas,'DejaVu Sans Mono',monospace"


def current_shell() -> Any:
    """The notebook's IPython, or None in a plain program."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def shows_html() -> bool:
    """In a notebook's kernel, unless it is being graded."""
    return hasattr(current_shell(), "kernel") and not os.environ.get("NBGRADER_EXECUTION")


def is_attended() -> bool:
    """Programs that run notebooks, such as nbval and nbconvert, tell the kernel that nobody can be asked for input."""
    return shows_html() and getattr(current_shell().kernel, "_allow_stdin", True)


def show(html: str, text: str, metadata: dict[str, Any] | None = None) -> None:
    if current_shell():
        from IPython.display import display

        display({"text/html": html, "text/plain": text}, raw=True, metadata=metadata)
    else:
        print(text)


def box(colour: str) -> str:
    return f"border:1px solid {colour};background:{colour}1f;border-radius:6px;padding:5px 10px"


@functools.lru_cache(maxsize=4096)
def columns(text: str) -> int:
    """How wide `text` is in a monospace font, where Hangul takes two columns."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def shorten(text: str, width: int) -> str:
    if columns(text[: width + 1]) <= width:
        return text
    if text[:width].isascii():
        return text[: width - 1] + "…"
    used = itertools.accumulate(map(columns, text[:width]))
    return text[: sum(1 for so_far in used if so_far < width)] + "…"
