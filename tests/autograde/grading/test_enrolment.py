"""A student keeps one identity when the roster changes, or the roster is refused with the cause."""

import pytest
from support import FULL

from autograde import CourseError
from autograde.classroom.record import ClassRecord
from autograde.grading.enrolment import enrol
from autograde.lms.roster import read_roster

CANVAS = (
    'Student,ID,SIS User ID,SIS Login ID,Section\n"Lee, Ann",101,00260001,alee,A\n"Park, Jun",102,00260002,jpark,A\n'
)


def after(tmp_path, *rosters):
    roll = ClassRecord()
    for text in rosters:
        (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
        enrol(roll, read_roster(tmp_path / "roster.csv")[0], set(roll.students))
    return {id: (student.shown_id, student.enrolled) for id, student in roll.students.items()}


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


def test_a_student_who_leaves_keeps_their_work(room, lesson03):
    room.grade({"leeann_101_1_a.ipynb": lesson03.solved()}, "--roster", room.write("canvas.csv", CANVAS))
    said = room.course("grade", "3", "--roster", room.write("new.csv", "Student ID,Name\n00260009,Zoe Quinn\n"))
    assert "Their work is kept" in said
    assert room.outcomes() == {"00260001": ("review", str(FULL)), "00260009": ("missing", "")}
