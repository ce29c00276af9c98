"""Whose file is this? Never a guess between two students."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from autograde.lms.roster import Student, is_safe_id

CANVAS = re.compile(r"(?P<who>[^_]*?\D)_(?P<late>LATE_)?(?P<user>\d+)_(?P<file>\d+)_(?P<rest>.+)")
MOODLE = re.compile(r"(?P<who>.+)_(?P<participant>\d+)_assignsubmission_\w+?(_(?P<rest>.*))?")
BLACKBOARD = re.compile(r"(?P<who>.+)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<rest>.*)|(?P<receipt>\.txt))")


@dataclass
class Label:
    """What a file's path says. With an LMS, `who` is the part that the LMS wrote, not the student."""

    who: str
    system: str = ""
    canvas_id: str = ""
    participant: str = ""
    late: bool = False
    time: datetime | None = None
    upload: int = 0
    is_receipt: bool = False


class NoMatch(Exception):
    pass


def read_label(path: str, lesson: str) -> Label:
    for part in path.split("/"):
        if found := MOODLE.fullmatch(part):
            return Label(found["who"], "Moodle", participant=found["participant"])
        if found := BLACKBOARD.fullmatch(part):
            try:
                time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
            except ValueError:
                time = None
            return Label(found["who"], "Blackboard", time=time, is_receipt=bool(found["receipt"]))
        if found := CANVAS.fullmatch(part.replace(lesson, "lesson")):
            return Label(found["who"], "Canvas", found["user"], late=bool(found["late"]), upload=int(found["file"]))
    return Label(_without_noise(path, lesson))


def _without_noise(path: str, lesson: str) -> str:
    return re.sub(r"(\(\d+\))?\.[A-Za-z]\w{1,4}(?=/|$)", "", path.replace(lesson, " "))


def _words(text: str) -> tuple[str, ...]:
    """Runs of digits, of Hangul and of other letters, without case or accents."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return tuple(re.findall(r"\d+|[가-힣]+|[^\W\d_가-힣]+", unicodedata.normalize("NFC", bare)))


class Matcher:
    def __init__(self, students: list[Student], lesson: str = "") -> None:
        self._lesson = lesson
        self._students = {student.id: student for student in students}
        self._ids: dict[str, set[str]] = defaultdict(set)
        self._names: dict[str, set[str]] = defaultdict(set)
        self._canvas = {student.canvas_id: student.id for student in students if student.canvas_id}
        self._participants = {student.participant: student.id for student in students if student.participant}
        for student in students:
            for key in [student.id, *student.logins]:
                self._ids[" ".join(_words(key))].add(student.id)
            words = _words(student.name)
            for start in range(len(words)):  # Family name first or last.
                self._names["".join(words[start:] + words[:start])].add(student.id)

    def owner(self, path: str, label: Label, number_inside: str = "") -> str:
        if not self._students:
            return self._without_roster(label, number_inside)
        if label.canvas_id in self._canvas:
            return self._canvas[label.canvas_id]
        by_name = self._named(label.who)
        if label.participant in self._participants and self._participants[label.participant] in (
            by_name or self._students
        ):
            return self._participants[label.participant]
        if label.system == "Blackboard":
            parts = label.who.split("_")
            endings = (self.with_id("_".join(parts[start:])) for start in range(len(parts)))
            return self._only(next(filter(None, endings), set()), f"the username {parts[-1]} is not on the roster")
        if label.system == "Canvas" and self._canvas and not self.with_id(label.canvas_id):
            raise NoMatch(f"the Canvas id {label.canvas_id} is not on the roster")
        by_id = self._numbered(label.who)
        anywhere = self._numbered(_without_noise(path, self._lesson)) if label.system else by_id
        if by_id and by_name and not by_id & by_name:
            raise NoMatch(f"its number is that of {self._list(by_id)}, but its name is that of {self._list(by_name)}")
        if (
            not by_id
            and label.system != "Canvas"
            and re.search(r"(?<!\d)\d{7,}", label.who)
            and self._looks_like_an_id(label.who)
        ):
            raise NoMatch("the student number in its name is not on the roster")
        candidates = (by_id & by_name) or by_id or by_name
        # What the student wrote settles a tie between namesakes, or stands in when the path says nothing.
        for hint in (anywhere, self.with_id(number_inside)):
            if len(candidates) != 1:
                candidates = (candidates & hint or candidates) if candidates else hint
        return self._only(candidates, "no student number or name from the roster is in its path or inside it")

    def with_id(self, text: str) -> set[str]:
        return {text} if text in self._students else self._ids.get(" ".join(_words(text)), set()) if text else set()

    def with_name(self, text: str) -> set[str]:
        return self._names.get("".join(_words(text)), set())

    def _looks_like_an_id(self, text: str) -> bool:
        """A number as long as the roster's that begins as one of them does, and is not a date."""
        return any(
            len(number) == len(known)
            and number[:4] == known[:4]
            and not re.fullmatch(r"20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])", number)
            for number in re.findall(r"\d{7,}", text)
            for known in self._students
        )

    def _numbered(self, text: str) -> set[str]:
        return self._search(text, self._ids, " ")

    def _named(self, text: str) -> set[str]:
        return self._search(text, self._names, "")

    def _search(self, text: str, index: dict[str, set[str]], glue: str) -> set[str]:
        """Whole words only, and the longest run of them wins: Ann Lee Park is not also Ann Lee."""
        found: set[str] = set()
        for part in text.split("/"):
            words, reached = _words(part), 0
            for start in range(len(words)):
                for end in range(min(len(words), start + 8), max(start, reached), -1):
                    if students := index.get(glue.join(words[start:end])):
                        found, reached = found | students, end
                        break
        return found

    def _only(self, candidates: set[str], otherwise: str) -> str:
        if len(candidates) != 1:
            raise NoMatch(f"it could be {self._list(candidates)}" if candidates else otherwise)
        return next(iter(candidates))

    def _list(self, ids: set[str]) -> str:
        return " or ".join(f"{id} {self._students[id].name}".strip() for id in sorted(ids))

    def _without_roster(self, label: Label, number_inside: str) -> str:
        numbers = set(re.findall(r"[A-Za-z]?\d{5,}", label.who))
        folders = [] if label.system else [part.strip() for part in label.who.split("/")[:-1] if part.strip()]
        if label.system == "Blackboard":
            found = label.who.rpartition("_")[2]
        else:
            found = numbers.pop() if len(numbers) == 1 else number_inside or "".join(folders[-1:])
        if not is_safe_id(found):
            raise NoMatch("there is no roster to match it with: give one with --roster")
        return found
