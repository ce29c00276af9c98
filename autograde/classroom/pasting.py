"""Commands for the instructor to paste. One spelling must do for bash, cmd and PowerShell."""

import re
from contextlib import suppress

from autograde.lms.directory import Directory
from autograde.lms.roster import Student

PLAIN = re.compile(r"\w[\w.@=-]*")
# Inside double quotes, no shell gives these a meaning.
QUOTABLE = re.compile(r"\w([\w.@=,;:'&()+#-]| (?=\S))*")
SPELLED = "hex:"


def command(*words: object) -> str:
    return " ".join(["course", *(word if _is_plain(word) else f'"{word}"' for word in map(str, words))])


def _is_plain(word: str) -> bool:
    return bool(PLAIN.fullmatch(word.removeprefix("--").removeprefix(SPELLED)))


def word_for(student: Student, directory: Directory) -> str:
    """What names this student and no other. A folder's name or Formgrader may have given them any id at all."""
    word = student.shown_id if directory.with_id(student.shown_id) == {student.id} else student.id
    return word if QUOTABLE.fullmatch(word) and not word.startswith(SPELLED) else SPELLED + word.encode().hex()


def as_meant(word: str) -> str:
    """The reverse of `word_for`."""
    with suppress(ValueError):
        return bytes.fromhex(word.removeprefix(SPELLED)).decode() if word.startswith(SPELLED) else word
    return word
