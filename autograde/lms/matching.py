"""Whose file is this? A student's only when all the evidence agrees.

What an LMS says of who uploaded it is believed, and anything in the file against that is a doubt to report.
Without that, any disagreement leaves the file unmatched.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

from agentlib.languages import Phrase
from autograde.files import is_safe_id
from autograde.lms.directory import Directory, without_zeros
from autograde.lms.evidence import SUFFIX, Evidence, evidence_in
from autograde.lms.roster import Student
from autograde.lms.system import Label, read_label, systems

# A clone of a student's repository. GitHub Classroom names it <assignment>-<login>.
CLONE = re.compile(r"(?:.*/)?(?P<repository>[^/]+)/(?:work|notebooks/\w+)/lesson/(?P<file>[^/]+)")


@dataclass
class Match:
    student: str
    doubts: list[Phrase] = field(default_factory=list)


class NoMatch(Exception):
    def __init__(self, ko: str, en: str) -> None:
        super().__init__(en)
        self.note = Phrase(ko, en)


class Matcher:
    """`paths` are all those of one download. With no roster, a number that nobody has yet is a new student."""

    def __init__(self, students: list[Student], lesson: str, paths: list[str], has_roster: bool = True) -> None:
        self._directory, self._lesson, self._has_roster = Directory(students), lesson, has_roster
        labels = [read_label(path, lesson) for path in paths]
        # Another assignment's worksheet is a good roster, but its ids mean nothing here.
        self._keyed = {label.system for label in labels if self._directory.with_key(label.system, label.key)}
        self._keyed |= {system for student in students for system in student.keys if systems()[system].KEYS_LAST}
        self._titles = Counter(
            self._split(who)[0] for who in {label.who for label in labels if label.who_is == "username"}
        )
        clones = (CLONE.fullmatch(label.rest) for label in labels if not label.system)
        self._assignments = {self._split(clone["repository"], "-")[0] for clone in clones if clone}

    def label(self, path: str) -> Label:
        """A name such as hw_20260001_2_final has the shape of Canvas's by chance."""
        label = read_label(path, self._lesson)
        if label.who_is == "slug" and not self._directory.with_key(label.system, label.key):
            is_numbered = self._directory.with_id(label.key) or self._directory.with_id(label.who)
            if not label.told.status and (is_numbered or label.who.isdigit() or "_" in label.who):
                return Label(path.replace(self._lesson, "lesson"))
        return label

    def owner(self, path: str, number_inside: str = "") -> Match:
        label = self.label(path)
        if not self._has_roster:
            return self._without_roster(label, number_inside)
        clone = None if label.system else CLONE.fullmatch(label.rest)
        cloned_by = self._owner_of(clone["repository"]) if clone else ""
        written = evidence_in(clone["file"] if clone and cloned_by else label.rest, self._directory, self._lesson)
        in_path = set(written.numbered)
        inside = self._directory.with_id(number_inside)
        written.numbered |= inside
        written.strange += [number_inside] if number_inside and not inside else []
        if uploader := cloned_by or self._uploader(label):
            return Match(uploader, self._against(uploader, written))
        if label.system and label.who_is != "nobody":
            return self._by_lms_name(label, written)
        return self._by_path(written, in_path)

    def _uploader(self, label: Label) -> str:
        """The student whom the LMS names by an id, or ""."""
        directory = self._directory
        if label.who_is == "username":
            title, students = self._split(label.who)
            # HW_j_kim is not kim's, when the other files show that the title is HW.
            if not students or any(other and title.startswith(f"{other}_") for other in self._titles):
                name = label.who.rpartition("_")[2]
                raise NoMatch(
                    f"{name}(으)로 끝나는 아이디가 명단에 없습니다", f"the username {name} is not on the roster"
                )
            return self._only(students)
        if not label.system:
            return ""
        stated = evidence_in(label.who, directory, self._lesson)
        named = directory.with_name(label.who) or stated.named
        keyed = directory.with_key(label.system, label.key) if label.system in self._keyed else set()
        # A team's folder has the team's id, so a whole name must bear the id out.
        if keyed and (label.who_is != "name" or keyed & (named | stated.numbered)):
            students = keyed
        elif stated.strange:
            raise _not_on_the_roster(stated.strange[0])
        elif not (students := stated.numbered):
            return ""
        if named and not students & named:
            raise self._disagreement(students, named)
        return self._only(students)

    def _owner_of(self, repository: str) -> str:
        """hw-ann-lee is not lee's, when the other repositories show that the assignment is hw."""
        assignment, students = self._split(repository, "-")
        if students and any(other and assignment.startswith(f"{other}-") for other in self._assignments):
            raise NoMatch(
                f"저장소 {repository}의 아이디가 명단에 없습니다", f"the login in {repository} is not on the roster"
            )
        return self._only(students) if students else ""

    def _split(self, who: str, joint: str = "_") -> tuple[str, set[str]]:
        """The assignment's title, and the students with the longest username that `who` ends with."""
        parts = who.split(joint)
        for start in range(1, len(parts)):
            if students := self._directory.with_id(joint.join(parts[start:])):
                return joint.join(parts[:start]), students
        return "", set()

    def _by_lms_name(self, label: Label, written: Evidence) -> Match:
        named = self._directory.with_name(label.who)
        if written.strange and (not named or any(self._directory.students[id].has_number for id in named)):
            raise _not_on_the_roster(written.strange[0])
        if named and written.numbered and not named & written.numbered:
            raise self._disagreement(written.numbered, named)
        candidates = named & written.numbered or named or written.numbered
        if label.system in self._keyed:
            candidates = {id for id in candidates if label.system not in self._directory.students[id].keys}
            if not candidates:
                key = f"{label.system} id {label.key} ({label.who})"
                raise NoMatch(f"{key}에 해당하는 학생이 명단에 없습니다", f"the {key} is no student on the roster")
        if not candidates:
            raise NoMatch(f"{label.who} 이름이 명단에 없습니다", f"the name {label.who} is not on the roster")
        student = self._only(candidates)
        doubts = self._against(student, written)
        if not named:
            doubts.append(
                Phrase(
                    f"학번으로만 찾았습니다. {label.system}에는 올린 사람이 {label.who}(으)로 되어 있습니다",
                    f"matched by its number alone: {label.system} says that it is from {label.who}",
                )
            )
        return Match(student, doubts)

    def _by_path(self, written: Evidence, in_path: set[str]) -> Match:
        if written.strange and not in_path:
            raise _not_on_the_roster(written.strange[0])
        if written.numbered:
            student = self._only(written.numbered)
            if written.named and student not in written.named:
                raise self._disagreement(written.numbered, written.named)
            return Match(student, self._against(student, written))
        if written.half_named and not written.named:
            who = self._directory.listed(written.half_named)
            raise NoMatch(
                f"{who}의 이름이 들어 있지만, 더 긴 이름의 일부일 수 있습니다",
                f"it holds the name of {who}, but perhaps as part of a longer name",
            )
        if not written.named:
            raise NoMatch(
                "경로에도 노트북 안에도 명단에 있는 학번이나 이름이 없습니다",
                "no student number or name from the roster is in its path or inside it",
            )
        doubts = [
            Phrase(
                f"이름으로만 찾았습니다. {date}은(는) 날짜일 수도, 다른 사람의 학번일 수도 있습니다",
                f"matched by name alone, and {date} may be a date or someone else's number",
            )
            for date in written.dates[:1]
        ]
        return Match(self._only(written.named | written.half_named), doubts)

    def _against(self, student: str, written: Evidence) -> list[Phrase]:
        others = written.numbered - {student} or (written.named if student not in written.named else set())
        # A number that nobody has may well be theirs, if the roster gives them none.
        strange = written.strange if self._directory.students[student].has_number else []
        signs = [*([self._directory.listed(others)] if others else []), *dict.fromkeys(strange)]
        return [
            Phrase(
                f"파일에 다른 사람의 학번이나 이름이 있습니다: {sign}",
                f"the file carries another student's number or name, {sign}",
            )
            for sign in signs
        ]

    def _only(self, candidates: set[str]) -> str:
        if len(candidates) > 1:
            who = self._directory.listed(candidates)
            raise NoMatch(f"누구의 것인지 알 수 없습니다: {who}", f"it could be {who.replace(' / ', ' or ')}")
        return next(iter(candidates))

    def _disagreement(self, numbered: set[str], named: set[str]) -> NoMatch:
        number, name = self._directory.listed(numbered), self._directory.listed(named)
        return NoMatch(
            f"번호는 {number}의 것인데 이름은 {name}의 것입니다",
            f"its number is that of {number}, but its name is that of {name}",
        )

    def _without_roster(self, label: Label, number_inside: str) -> Match:
        text = SUFFIX.sub("", label.who if label.system and label.who_is != "nobody" else label.rest)
        stated = [text.rpartition("_")[2]] if label.who_is == "username" else re.findall(r"(?:\b[A-Za-z])?\d{5,}", text)
        numbers = {without_zeros(number): number for number in [number_inside, *stated] if number}
        if len(numbers) > 1 and label.who_is != "username":
            both = ", ".join(numbers.values())
            raise NoMatch(
                f"번호가 여럿입니다({both}). --roster로 명단을 주세요",
                f"it has several numbers ({both}): give a --roster",
            )
        text = CLONE.sub(r"\g<repository>/", text)
        folders = [] if label.system else [part for part in text.split("/")[:-1] if part != "lesson"]
        found = [*folders[-1:], *numbers.values()][-1] if folders or numbers else ""
        if not is_safe_id(found):
            raise NoMatch(
                "맞춰 볼 명단이 없습니다. --roster로 주세요",
                "there is no roster to match it with: give one with --roster",
            )
        return Match(self._only(self._directory.with_id(found) or {found}))


def _not_on_the_roster(number: str) -> NoMatch:
    return NoMatch(f"학번 {number}이(가) 명단에 없습니다", f"the student number {number} is not on the roster")
