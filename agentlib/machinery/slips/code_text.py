"""A cell that does not compile, and whether a change to it would help."""

import ast
import keyword
import re
import warnings

from agentlib.machinery.slips.slip import Slip

STRING_OR_COMMENT = re.compile(
    r"""(?s)('''|\"\"\")(?:\\.|[^\\])*?\1"""
    r"""|(?<=\bf)(["'])(?:\\.|\{\{|\{[^{}\n]*\}|(?!\2)[^\\\n])*+\2"""  # From 3.12 its fields may hold its own quote.
    r"""|(["'])(?:\\.|(?!\3)[^\\\n])*\3|#[^\n]*"""
)
NOTEBOOK_LINE = re.compile(r"( *)(?:(?:\w+ *= *)?[%!][A-Za-z].*|[\w.]+\?+ *|\?+[\w.]+ *)")


def masked(text: str) -> str:
    """As long as `text`, with each string as a run of NULs, which no code holds, and each comment as spaces."""
    return STRING_OR_COMMENT.sub(lambda found: re.sub(".", " " if found[0][0] == "#" else "\0", found[0]), text)


def _without_magics(lines: list[str]) -> str:
    magics = map(NOTEBOOK_LINE.fullmatch, masked("\n".join(lines)).split("\n"))
    return "\n".join(magic[1] + "pass" if magic else line for line, magic in zip(lines, magics, strict=True))


def error_in(lines: list[str]) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(_without_magics(lines), "<slip>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        return error
    return None


def is_typo(typed: str, meant: str) -> bool:
    """They differ in case, by a swap of neighbours, or by one letter of a word long enough to be known without it."""
    typed, meant = typed.lower(), meant.lower()
    shortened = [{word[:at] + word[at + 1 :] for at in range(len(word))} for word in (typed, meant)]
    if typed == meant or re.sub(r"\d", "", typed) == re.sub(r"\d", "", meant):
        return typed == meant
    if len(typed) != len(meant):
        return len(meant) > 2 and (typed in shortened[1] or meant in shortened[0])
    return bool(shortened[0] & shortened[1]) and (len(meant) > 4 or sorted(typed) == sorted(meant))


def width_of(line: str) -> int:
    return len(line) - len(line.lstrip())


class Broken:
    """`at` is the index of the line that Python complains of, and `code` is `lines`, masked."""

    def __init__(self, lines: list[str], error: SyntaxError) -> None:
        self.lines, self.error = lines, error
        self.code = masked(_without_magics(lines)).split("\n")
        self.at = min(error.lineno or 1, len(lines)) - 1
        self.starts: list[int] = []
        depth = 0
        for at, code in enumerate(self.code):
            self.starts += [at] if depth <= 0 else []
            depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        # Versions of Python blame different lines of one statement.
        first = max(at for at in self.starts if at <= self.at)
        self.statement = range(first, min((at for at in self.starts if at > self.at), default=len(lines)))

    def surroundings(self, at: int, place: int) -> str:
        """The statement's first word and the brackets open at this place, as in `if ( f(`, where `f(` is a call's."""
        opened: list[str] = []
        before = "\n".join([*self.code[self.statement[0] : at], self.code[at][:place]])
        for word, bracket in re.findall(r"(\w*|(?<=[)\]])) *([()\[\]{}])", before):
            is_call = word and bracket == "(" and not keyword.iskeyword(word)
            opened = opened[:-1] if bracket in ")]}" else [*opened, "f(" if is_call else bracket]
        return " ".join([*re.findall(r"^\s*(\w*)", self.code[self.statement[0]]), *opened])

    def error_after(self, changes: dict[int, str]) -> SyntaxError | None:
        """A block that the cell ends without is supplied."""
        lines = [changes.get(at, line) for at, line in enumerate(self.lines)]
        last = masked("\n".join(lines)).rstrip().split("\n")[-1]
        return error_in([*lines, last[: width_of(last)] + " pass"] if last.endswith(":") else lines)

    def is_helped_by(self, changes: dict[int, str]) -> bool:
        """The whole statement then compiles. Another, further down, may not."""
        error = self.error_after(changes)
        return error is None or (error.lineno or 0) - 1 > self.statement[-1]

    def slip(self, kind: str, sentence: str, at: int, start: int, end: int, fixed: str = "") -> Slip:
        return Slip(kind, sentence, at + 1, self.lines[at], start, end, fixed)
