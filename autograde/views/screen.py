"""Lines for the instructor's terminal: few, and none wider than it is."""

import re
import shutil
from collections.abc import Iterable, Iterator

from agentlib.languages import say
from agentlib.pictures.canvas import columns
from autograde import CourseError

MOST_LINES = 10


def section(heading: str, entries: list[str], where_the_rest_is: str = "") -> list[str]:
    lines = [f"{heading} ({len(entries)}):", *(f"  {entry}" for entry in entries[:MOST_LINES])] if entries else []
    if (rest := len(entries) - MOST_LINES) > 0:
        lines.append(say(f"  … 외 {rest}건", f"  … and {rest} more") + (where_the_rest_is and f": {where_the_rest_is}"))
    return lines


def tell(lines: Iterable[str], problem: str = "") -> int:
    for line in lines:
        # A command that was broken in two could not be pasted.
        width = 2 * len(line) if line.startswith(" ") and line.split()[:1] == ["course"] else _width()
        print(*fitted(line, width), sep="\n", flush=True)
    if problem:
        raise CourseError(problem)
    return 0


def _width() -> int:
    return max(shutil.get_terminal_size().columns - 1, 30)


def fitted(line: str, width: int) -> Iterator[str]:
    """Not textwrap, which counts Hangul as one column. Students chose some of the words, so none may steer the terminal."""
    line = "".join(filter(str.isprintable, line))
    indent = " " * (len(line) - len(line.lstrip()) + 2)
    current = ""
    for word in re.findall(r" *[^ ]+", line):
        if current.strip() and columns(current + word) > width:
            yield current
            current, word = indent, word.lstrip()
        for piece in [word] if columns(current + word) <= width else word:
            if columns(current + piece) > width:
                yield current
                current = indent
            current += piece
    yield current
