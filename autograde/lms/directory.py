"""Looks students up by number, login or name, however those were typed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from autograde.lms.roster import Student

WORD = re.compile(r"\d+|[가-힣]+|[^\W\d_가-힣]+")


def bare(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold())))


def words(text: str) -> list[str]:
    """Runs of digits, of Hangul and of other letters."""
    return WORD.findall(bare(text))


def orders_of(name: str) -> list[str]:
    """With the family name first or last."""
    parts = words(name)
    return ["".join(parts[start:] + parts[:start]) for start in range(len(parts))]


def without_zeros(number: str) -> str:
    return number.lstrip("0") if number.isdigit() else number


class Directory:
    """Each look-up gives the ids of all the students who fit."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.students = {student.id: student for student in students}
        self._ids: dict[str, set[str]] = defaultdict(set)
        self._short_ids: dict[str, set[str]] = defaultdict(set)
        self._names: dict[str, set[str]] = defaultdict(set)
        self._keys: dict[tuple[str, str], set[str]] = defaultdict(set)
        for id, student in self.students.items():
            for form in filter(None, [id, student.number, *student.logins]):
                self._ids[bare(form)].add(id)
                self._short_ids[without_zeros(bare(form))].add(id)
            for name in [student.name, *student.former_names]:
                for order in orders_of(name):
                    self._names[order].add(id)
            for key in student.keys.items():
                self._keys[key].add(id)
        self.number_lengths = {len(digits) for form in self._ids for digits in re.findall(r"\d{5,}", form)}
        self.number_starts = {form[:4] for form in self._ids if form.isdigit()}

    def with_exact_id(self, text: str) -> set[str]:
        return {text} if text in self.students else self._ids.get(bare(text), set())

    def with_id(self, text: str) -> set[str]:
        """A spreadsheet drops leading zeros, so a number fits with or without them."""
        return (
            self.with_exact_id(text) or self._short_ids.get(without_zeros(bare(text)) or "0", set()) if text else set()
        )

    def with_name(self, text: str) -> set[str]:
        as_typed, *turned = orders_of(text) or [""]
        # 김민준 is one word, so only the other spelling, 민준 김, shows where it can be turned.
        return self._names.get(as_typed, set()).union(*(self._names.get(order, ()) for order in turned))

    def with_key(self, system: str, key: str) -> set[str]:
        return self._keys.get((system, key), set())

    def listed(self, ids: Iterable[str]) -> str:
        return " / ".join(str(self.students[id]) for id in sorted(ids))
