"""A student keeps one identity when the roster changes, or the roster is refused with the cause."""

import pytest
from support import FULL

from autograde import CourseError
from autograde.classroom.record import ClassListing, ClassRecord
from autograde.grading.enrolment import enrol
from autograde.lms.roster import Student, read_roster
from autograde.scores.membership import memberships

CANVAS = (
    'Student,ID,SIS User ID,SIS Login ID,Section\n"Lee, Ann",101,00260001,alee,A\n"Park, Jun",102,00260002,jpark,A\n'
)


def class_after(tmp_path, *rosters):
    roll = ClassRecord()
    for text in rosters:
        (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
        enrol(roll, read_roster(tmp_path / "roster.csv")[0], set(roll.students))
    return roll


def after(tmp_path, *rosters):
    return {id: (each.shown_id, each.enrolled) for id, each in class_after(tmp_path, *rosters).students.items()}


@pytest.mark.parametrize(
    ("roster", "number"),
    [
        (CANVAS.replace(",00", ","), "00260001"),
        ("Student ID,Name\n260001,Ann Lee\n260002,Jun Park\n", "00260001"),
        ("학번,이름\n00260001,이앤\n00260002,박준\n", "00260001"),
        ("Username,Name\nALEE,Ann Lee\njpark,Jun Park\n", "00260001"),
        ("Email,Name\nalee@x.example,Ann Smith\njpark@x.example,Jun Park\n", "00260001"),
        (CANVAS.replace("00260001", "00990001"), "00990001"),
        ("Student ID,Name,Former ID\n00990001,Ann Lee,260001\n00260002,Jun Park,\n", "00990001"),
    ],
)
def test_the_same_students_in_another_form(roster, number, tmp_path):
    assert after(tmp_path, CANVAS, roster) == {"00260001": (number, True), "00260002": ("00260002", True)}


def test_zeros_that_were_missing_at_first_come_back(tmp_path):
    assert after(tmp_path, CANVAS.replace(",00", ","), CANVAS)["260001"] == ("00260001", True)


def test_a_namesake_with_her_own_lms_id_is_another_student(tmp_path):
    found = after(tmp_path, CANVAS, CANVAS.replace("101,00260001,alee", "103,00260003,alee2"))
    assert (found["00260001"], found["00260003"]) == (("00260001", False), ("00260003", True))


@pytest.mark.parametrize(
    "roster",
    [
        "Student ID,Name\n00260001,Jun Park\n00260002,Ann Lee\n",
        "Student ID,Name\n260001,Zoe Quinn\n",
        "Student ID,Name\n00990001,Ann Lee\n",
    ],
)
def test_a_roster_that_could_move_or_double_work_is_refused(roster, tmp_path):
    with pytest.raises(CourseError, match="Former ID"):
        after(tmp_path, CANVAS, roster)


def test_marks_survive_a_roster_that_excel_stripped_of_zeros(room, lesson03):
    room.grade({"leeann_101_1_a.ipynb": lesson03.solved()}, "--roster", room.write("canvas.csv", CANVAS))
    room.mark("00260001", "masked_test", 1)
    stripped = room.write("canvas.csv", CANVAS.replace(",00", ",").replace("Section", "Section,Lesson 3 (5)"))
    assert "zeros were kept" in room.course("grade", "3", "download.zip", "--roster", stripped)
    assert room.outcomes() == {"00260001": ("graded", str(FULL - 1)), "00260002": ("missing", "")}
    room.course("export", "3", stripped)
    assert f"260001,alee,A,{FULL - 1}" in stripped.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("first", "then", "name"),
    [
        ("김민준", "민준 김", "김민준"),
        ("김민준", "김 민준", "김민준"),
        ("Ann Lee", '"Lee, Ann"', "Ann Lee"),
        ("lea mele", "Léa Mélé", "Léa Mélé"),
    ],
)
def test_a_name_in_another_order_is_no_new_name(first, then, name, tmp_path):
    assert class_after(tmp_path, *(f"학번,이름\n1,{each}\n" for each in (first, then))).students["1"].name == name


@pytest.mark.parametrize(("graded", "is_late"), [([], False), (["01_one"], True)])
def test_nobody_is_late_beside_names_that_were_typed_before_the_term(graded, is_late):
    typed = ClassListing("roster", {"a": ""}, graded=graded)
    roll = ClassRecord(students={"a": Student("a")}, has_roster=True, listings=[typed])
    lines = enrol(roll, [Student("b")], set())[1]
    assert bool(memberships(roll)["b"].arrivals) == any("nobody who was" in line for line in lines) == is_late
