"""The rosters of a real term, in the orders in which they come."""

from datetime import UTC, datetime, timedelta

import pytest

from autograde.classroom.record import ClassListing, ClassRecord
from autograde.lms.roster import Student
from autograde.scores.membership import memberships

START = datetime(2026, 3, 1, tzinfo=UTC)


def after(steps):
    """A step is a lesson graded with a roster, a "roster" alone, or "left" or "added". a1 is student a, of section 1."""
    record, graded = ClassRecord(has_roster=True), []
    for week, step in enumerate(steps.split("; ")):
        what, people = step.split(": ")
        students, lesson = {word[0]: word[1:] for word in people.split()}, what if what.isdigit() else ""
        given = START + timedelta(weeks=week)
        record.listings.append(ClassListing("roster" if lesson else what, students, given, "", lesson, [*graded]))
        record.students |= {id: Student(id) for id in students}
        graded += filter(None, [lesson])
    return memberships(record), sorted(set(graded))


def cell(member, lesson):
    """For one who hands nothing in: owed, not known to be owed, after they left, or after they may have."""
    if member.is_away_for(lesson):
        return "?" if member.may_have_left else "-"
    return "u" if member.arrival_after(lesson, None) else "x"


@pytest.mark.parametrize(
    ("steps", "unusual"),
    [
        # A few drop. Many may have, or the sheet is only a part.
        ("1: a b c d; 2: a b c", {"d": "x-"}),
        ("1: a b c d e f g h i j k l; 2: a b c d e f g h i", dict.fromkeys("jkl", "x-")),
        ("1: a b c d; 2: a", dict.fromkeys("bcd", "x?")),
        ("1: a b c d; 2: a; 3: a", dict.fromkeys("bcd", "x??")),
        ("1: a b c d; 2: a; left: b c d; 3: a", dict.fromkeys("bcd", "x--")),
        ("1: a b c d; 2: a; 2: a b c d", {}),
        ("1: a b c d; 2: a; 3: a b c", {"b": "xux", "c": "xux", "d": "x--"}),
        ("1: a b c; 1: a b", {"c": "-"}),
        ("1: a b c d; 2: a; added: b c d; 3: a b c d", {}),
        ("1: a b; 2: s t u v w x y z", dict.fromkeys("ab", "x?") | dict.fromkeys("stuvwxyz", "ux")),
        # Sections, named or not.
        ("1: a1 b1 c2 d2; 2: a1", {"b": "x-"}),
        ("1: a1 b1 c2 d2; 2: a1 b1; 2: c2", {"d": "x-"}),
        ("1: a1 b1 c2 d2; 2: a b", {}),
        ("1: a1 b1 c2; 2: a1; 2: b2 c2", {}),
        ("1: a b; 1: c d; 2: a b; 2: c d; 3: c; 3: a b", {"d": "xx?"}),
        # Coming back, whether or not they were said to have left.
        ("1: a b; 2: a; 3: a b", {"b": "xux"}),
        ("1: a b; 2: a; left: b; 3: a; 4: a b", {"b": "xuux"}),
        ("1: a b; left: b; 2: a b", {"b": "x-"}),
        ("1: a b; left: b; 2: a b; added: b", {"b": "xu"}),
        ("1: a b; 2: a; added: b; 3: a", {"b": "xux"}),
        # An old week again, with its own roster or today's.
        ("1: a b; 2: a c; 1: a b", {"b": "x-", "c": "ux"}),
        ("1: a b; 2: a c; left: b; 1: a b; 1: a c", {"b": "x-", "c": "ux"}),
        ("roster: a b; 1: a b; roster: a c; 1: a b", {"c": "u"}),
        # Twice, and in another order.
        ("1: a b; 2: a; 2: a; left: b; left: b; 2: a", {"b": "x-"}),
        ("1: a b; roster: a; 2: a", {"b": "x-"}),
        ("2: a c; 1: a b", {"b": "xu", "c": "?x"}),
        ("2: a c; 1: a b; 1: a b d", {"b": "xu", "c": "?x", "d": "uu"}),
    ],
)
def test_who_owes_which_lesson(steps, unusual):
    members, lessons = after(steps)
    rows = {id: "".join(cell(member, lesson) for lesson in lessons) for id, member in members.items()}
    assert {id: row for id, row in rows.items() if set(row) != {"x"}} == unusual


def test_a_newcomer_is_asked_about_what_was_due_before_the_first_roster_that_has_them():
    newcomer = after("1: a; 2: a b")[0]["b"]
    assert [bool(newcomer.arrival_after("2", START + timedelta(days=days))) for days in (6, 8)] == [True, False]
