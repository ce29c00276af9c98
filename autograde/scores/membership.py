"""Who is in the class, and since when. It is worked out from the rosters and the instructor's word, in their order.

A few whom a roster lacks have left. One that lacks many may be only a part of the class, so they are asked about.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from autograde.classroom.record import ClassListing, ClassRecord

# "A few" is no more than this many, or than this share.
FEW, MOST_SHARE = 2, 1 / 4


@dataclass
class Arrival:
    """With an `absence`, they came back."""

    by: ClassListing
    absence: ClassListing | None = None
    # A roster with nobody of the class is another section's first, and its lesson was set for them too.
    is_a_new_section: bool = False

    def follows(self, lesson: str, due: datetime | None = None) -> bool:
        """Whether the lesson may have been set while they were not in the class."""
        by, absence = self.by, self.absence
        if absence:
            return lesson in by.graded and lesson != by.lesson and absence.precedes(lesson)
        if self.is_a_new_section and lesson == by.lesson:
            return False
        return lesson in by.graded or bool(by.is_roster and due and by.given and due < by.given)


@dataclass
class Membership:
    """A `stranger` is known only by a folder's name, or from a roster that was taken back."""

    state: Literal["enrolled", "left", "stranger"] = "stranger"
    section: str = ""
    arrivals: list[Arrival] = field(default_factory=list)
    # Since when they have been away: the first roster that lacked them, or else the word that they left.
    absence: ClassListing | None = None
    # The last listing that was believed about them.
    word: ClassListing | None = None
    # What the rosters last said. The instructor's word holds until that changes.
    is_listed: bool = False

    @property
    def may_have_left(self) -> bool:
        return self.state == "enrolled" and self.absence is not None

    def is_away_for(self, lesson: str) -> bool:
        return self.absence is not None and self.absence.precedes(lesson)

    def arrival_after(self, lesson: str, due: datetime | None) -> Arrival | None:
        return next((arrival for arrival in self.arrivals if arrival.follows(lesson, due)), None)

    def has_newer_word(self, roster: ClassListing) -> bool:
        """A roster for a lesson that was graded before the last word on them may be that week's, and is no news."""
        return self.word is not None and roster.lesson in self.word.graded and roster.lesson != self.word.lesson

    def is_on_another_part(self, roster: ClassListing) -> bool:
        """Two rosters of one lesson add up, unless they share students: the second is then a newer edition."""
        is_for_the_lesson = self.word is not None and self.word.lesson == roster.lesson != ""
        return is_for_the_lesson and self.is_listed and not self.has_classmates_on(roster)

    def has_classmates_on(self, roster: ClassListing) -> bool:
        """If not, it may be another section's roster, or another course's."""
        return self.word is not None and not self.word.students.keys().isdisjoint(roster.students)

    def came_after(self, lesson: str) -> bool:
        """Lessons may be graded out of order, and then one whom the earlier one's roster lacks may be a newcomer."""
        latest = self.word.lesson if self.word else ""
        return latest[:1].isdigit() and "" < lesson < latest

    def enter(self, listing: ClassListing, arrival: Arrival | None) -> None:
        self.arrivals += [arrival] if arrival else []
        self.state, self.absence, self.word = "enrolled", None, listing


def memberships(class_record: ClassRecord) -> dict[str, Membership]:
    found: dict[str, Membership] = defaultdict(Membership)
    if not class_record.has_roster:
        taken_back = {id for listing in class_record.listings if listing.is_taken_back for id in listing.new}
        found |= {id: Membership("enrolled") for id in class_record.students.keys() - taken_back}
    has_begun = False
    for listing in class_record.standing_listings:
        if listing.is_roster:
            _follow_whom_it_lists(listing, found, has_begun)
            _follow_whom_it_lacks(listing, found)
            has_begun = has_begun or listing.shows_the_class
        else:
            _follow_the_instructor(listing, found)
    return {id: found[id] for id in class_record.students}


def _follow_whom_it_lists(roster: ClassListing, found: dict[str, Membership], has_begun: bool) -> None:
    is_a_new_section = all(found[id].state == "stranger" for id in roster.students)
    for id, section in roster.students.items():
        member = found[id]
        if member.has_newer_word(roster) or (member.state == "left" and member.is_listed):
            continue
        has_arrived = has_begun and (member.state == "stranger" or member.absence)
        member.enter(roster, Arrival(roster, member.absence, is_a_new_section) if has_arrived else None)
        member.is_listed, member.section = True, section or member.section


def _follow_whom_it_lacks(roster: ClassListing, found: dict[str, Membership]) -> None:
    """A roster speaks only for its own sections."""
    sections = {"", *(found[id].section for id in roster.students)}
    lacked = [
        member
        for id, member in found.items()
        if id not in roster.students and (member.is_listed or member.may_have_left) and member.section in sections
        if not (member.is_on_another_part(roster) or member.has_newer_word(roster))
    ]
    lacks_few = len(lacked) <= max(FEW, MOST_SHARE * (len(lacked) + len(roster.students)))
    for member in lacked:
        if member.state != "left" and not member.came_after(roster.lesson):
            has_left = lacks_few and member.has_classmates_on(roster)
            member.state, member.word = "left" if has_left else "enrolled", roster
        member.is_listed, member.absence = False, member.absence or roster


def _follow_the_instructor(listing: ClassListing, found: dict[str, Membership]) -> None:
    for id in listing.students:
        member = found[id]
        if listing.kind == "left":
            member.state, member.absence, member.word = "left", member.absence or listing, listing
        else:
            has_arrived = member.state == "left" or id in listing.new
            member.enter(listing, Arrival(listing, member.absence) if has_arrived else None)
