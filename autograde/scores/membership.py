"""Who is in the class, and since when. It is worked out from the rosters and the instructor's word, in their order."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from autograde.classroom.record import ClassListing, ClassRecord

# A roster that lacks more than this many, and more than this share, is more likely a part of the class than its whole.
FEW, MOST_SHARE = 2, 1 / 4


@dataclass
class Arrival:
    """With a listing that they had `left` by, they came back."""

    by: ClassListing
    left: ClassListing | None = None
    # Nobody else of the class was on that roster, so it may just be another section's.
    is_apart: bool = False

    def follows(self, lesson: str, due: datetime | None = None) -> bool:
        """Whether the lesson was set while they were not in the class."""
        by, is_its_own = self.by, lesson in self.by.lessons[:1]
        if self.left and lesson in self.left.graded or is_its_own and (self.left or self.is_apart):
            return False
        was_due = by.kind == "roster" and due and by.given and due < by.given and lesson not in by.lessons
        return lesson in by.graded or bool(was_due and not self.left)


@dataclass
class Membership:
    """A `stranger` is known only by a folder's name, or from a roster that was not this class's."""

    state: Literal["enrolled", "left", "stranger"] = "stranger"
    left: ClassListing | None = None
    arrivals: list[Arrival] = field(default_factory=list)
    # A roster that lacks them, and was not believed.
    lacking: ClassListing | None = None
    # The instructor's word holds until a roster changes its own.
    is_by_hand: bool = False
    is_listed: bool = False
    section: str = ""

    def is_gone_for(self, lesson: str) -> bool:
        """Of one who left before a record was kept, it is not known what they missed while still here."""
        left = self.left
        return bool(left and (not left.given or lesson not in left.graded or lesson in left.lessons[:1]))

    def arrival_after(self, lesson: str, due: datetime | None) -> Arrival | None:
        return next((arrival for arrival in self.arrivals if arrival.follows(lesson, due)), None)

    def enter(self, arrival: Arrival | None) -> None:
        self.arrivals += [arrival] if arrival and self.state != "enrolled" else []
        self.state, self.left, self.lacking = "enrolled", None, None

    def leave(self, listing: ClassListing) -> None:
        self.state, self.left, self.lacking = "left", self.left or self.lacking or listing, None


def memberships(class_record: ClassRecord) -> dict[str, Membership]:
    found: dict[str, Membership] = defaultdict(Membership)
    taken_back = {id for listing in class_record.listings if listing.is_taken_back for id in listing.new}
    for id in [] if class_record.has_roster else class_record.students.keys() - taken_back:
        found[id].state = "enrolled"
    rosters: list[ClassListing] = []
    for listing in class_record.listings:
        if listing.is_taken_back:
            continue
        if listing.is_roster:
            _follow(listing, rosters, found)
            rosters.append(listing)
            continue
        for id in listing.students:
            member = found[id]
            member.is_by_hand = True
            if listing.kind == "left":
                member.leave(listing)
                continue
            # With no roster everyone is in the class from the start, but for one who is known to have been added.
            member.state = "stranger" if id in listing.new else member.state
            member.enter(Arrival(listing, member.left) if member.left or id in listing.new else None)
    return {id: found[id] for id in class_record.students}


def _follow(roster: ClassListing, earlier: list[ClassListing], found: dict[str, Membership]) -> None:
    listed, has_begun = roster.students.keys(), any(other.shows_the_class for other in earlier)
    peers = {id for other in earlier if not listed.isdisjoint(other.students) for id in other.students}
    absent = {
        id
        for id, member in found.items()
        if member.state == "enrolled" and id not in listed and (member.is_listed or not member.is_by_hand)
    }
    for id, section in roster.students.items():
        member = found[id]
        member.section = section or member.section
        if not (member.is_by_hand and member.is_listed):
            member.is_by_hand = False
            member.enter(Arrival(roster, member.left, not peers) if has_begun else None)
        member.is_listed, member.lacking = True, None
    # A roster speaks only for its own sections, and for those who have been on one list with its students.
    sections = set(roster.students.values()) - {""} or {found[id].section for id in listed}
    dropped = {id for id in peers - listed if found[id].section in {"", *sections}}
    for id in dropped:
        found[id].is_listed = False
    spoken_for = absent & dropped
    is_believed = len(spoken_for) <= max(FEW, MOST_SHARE * (len(spoken_for) + len(listed)))
    for id in spoken_for if is_believed else []:
        found[id].leave(roster)
        found[id].is_by_hand = False
    for other in earlier:
        # It came with a download that held nothing of theirs, and nothing has come since.
        if other.is_with_work and other.students.keys() <= (absent - peers) & set(roster.idle):
            for id in other.students:
                found[id] = Membership()
    elsewhere = {id for other in earlier if {*other.lessons[-1:]} & {*roster.lessons} for id in other.students}
    others = {id for id in absent - spoken_for - elsewhere if found[id].state == "enrolled"}
    # A few of another section may have been its last; a whole section has plainly not left.
    for id in (set() if is_believed else spoken_for) | (others if len(others) <= FEW else set()):
        found[id].lacking = found[id].lacking or roster
        found[id].is_listed = found[id].is_by_hand = False
