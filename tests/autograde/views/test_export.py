"""A column is filled only when it names the lesson, or was chosen."""

import pytest
from support import FULL, LESSON

from autograde.lms.placement import names_lesson
from autograde.lms.tables import read_number

WORKSHEET = "Identifier,Full name,Status,Grade,Maximum Grade\nParticipant {},Ann Lee,Submitted,{},11.00\n"


@pytest.fixture(scope="module")
def graded(new_room, lesson03):
    room = new_room()
    room.write("roster.csv", "Student ID,Name,Username\n20260001,Ann Lee,alee\n20260002,Jun Park,jpark\n")
    room.grade({"Ann Lee_770_assignsubmission_file/a.ipynb": lesson03.solved()}, "--roster", "roster.csv")
    return room, (room.root / "gradebook.db").read_bytes()


@pytest.fixture
def export(graded):
    """Exports into `text`, which has {} where Ann's score belongs. Returns what stands there then, or the refusal."""
    room, gradebook = graded
    room.write("gradebook.db", gradebook)

    def exporting(text, *options, succeeds=True):
        path = room.write("sheet.csv", text.format(""))
        said = room.course("export", "3", path, *options, succeeds=succeeds)
        before, _, after = text.partition("{}")
        filled = path.read_text(encoding="utf-8")
        assert filled.startswith(before) and filled.endswith(after) and (succeeds or filled == before + after)
        return filled[len(before) : len(filled) - len(after)] if succeeds else said

    return exporting


def canvas(title, out_of="11.00"):
    points = f"    Points Possible,,,,,{out_of}\n" if out_of else ""
    return f'Student,ID,SIS User ID,SIS Login ID,Section,{title} (500)\n{points}"Lee, Ann",101,20260001,alee,A,{{}}\n'


@pytest.mark.parametrize("title", [LESSON, "Lesson 3", "레슨 03 과제", "Shared state", "HW: 03 Shared State (part A)"])
def test_titles_that_name_the_lesson(title):
    assert names_lesson(title, LESSON)


@pytest.mark.parametrize(
    "title",
    [
        "Quiz 3",
        "Midterm exam",
        "Lesson 04",
        "Lesson 13",
        "HW3",
        "Lesson 3 quiz",
        "Shared state exam",
        "Lesson 4: shared state",
        "",
    ],
)
def test_titles_that_do_not(title, export):
    assert "--column" in export(canvas(title), succeeds=False)


def test_a_chosen_column_is_remembered_and_a_column_of_names_cannot_be_chosen(export):
    assert export(canvas("Quiz 3"), "--column", "quiz") == export(canvas("Quiz 3")) == str(FULL)
    assert "No column" in export(canvas("Quiz 4"), succeeds=False)
    assert "0 columns" in export(canvas("Quiz 3"), "--column", "SIS User", succeeds=False)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,000", 1000),
        ("1,000.50", 1000.5),
        ("1.000,00", 1000),
        ("11,00", 11),
        ("12.5", 12.5),
        ("1.000", None),
        ("EX", None),
    ],
)
def test_numbers_as_sheets_write_them(text, number):
    assert read_number(text) == number


def test_scale_uses_the_real_maximum_or_refuses(export):
    assert export(f'Username,"{LESSON} [Total Pts: 1,000 Score] |55"\nalee,{{}}\n', "--scale") == "1000"
    own = "Student ID,Name,HW3\n20260001,Ann Lee,{}\n"
    for text, options in [
        (canvas(LESSON, ""), []),
        (canvas(LESSON, "1.000"), []),
        (canvas(LESSON, "0"), []),
        (own, ["--column", "HW3"]),
    ]:
        assert "--out-of" in export(text, "--scale", *options, succeeds=False)
    assert export(own, "--column", "HW3", "--out-of", "100") == "100"


def test_moodles_gradebook_export_and_a_totals_row_are_read(export):
    item = f"Assignment: {LESSON}"
    header = f"First name,Last name,ID number,Email address,{item} (Percentage),{item} (Real),Course total (Real)\n"
    assert export(header + "Ann,Lee,20260001,alee@x.example,,{},-\n") == str(FULL)
    assert export(WORKSHEET.format(770, "{}") + "Total,,,,\n") == str(FULL)
    assert export(f"학번,이름,{LESSON}\n20260001,Ann Lee,{{}}\n합계,1,0\n") == str(FULL)


def test_another_assignments_worksheet_is_filled_only_when_chosen(export):
    assert "Nothing shows" in export(WORKSHEET.format(880, "{}"), succeeds=False)
    assert export(WORKSHEET.format(880, "{}"), "--column", "Grade") == export(WORKSHEET.format(880, "{}")) == str(FULL)
    assert "Nothing shows" in export(WORKSHEET.format(990, "{}"), succeeds=False)


@pytest.mark.parametrize(
    "text",
    [
        f"Student ID,Name,{LESSON}\n20269999,Ann Lee,{{}}\n",
        f"Student ID,Name,{LESSON}\n20260001,Jun Park,{{}}\n",
        f"Student ID,Username,{LESSON}\n20260001,jpark,{{}}\n",
        f"Student ID,{LESSON}\n20260001,{{}}\n20260001,\n",
    ],
)
def test_a_row_that_may_be_someone_elses_is_left_alone(text, export):
    assert export(text) == ""


def test_a_namesake_in_the_worksheet_gets_nothing(export):
    assert export(WORKSHEET.format(770, "{}") + "Participant 771,Ann Lee,No submission,,11.00\n") == str(FULL)


@pytest.mark.parametrize("options", [["--out-of", "100"], ["--scale"]])
def test_the_scale_is_remembered_like_the_column(options, export):
    assert export(canvas(LESSON, "100"), *options) == export(canvas(LESSON, "100")) == "100"
    assert export(f"Student ID,{LESSON}\n20260001,{{}}\n") == str(FULL)
    assert export(canvas(LESSON, "100"), "--out-of", "11") == export(canvas(LESSON, "100")) == str(FULL)


@pytest.mark.parametrize("waiting", ["Needs Grading", "Needs Grading(7.00)", "In Progress (3.50)", "채점 필요(7.00)"])
def test_what_waits_for_a_mark_is_no_mark(waiting, graded):
    room, gradebook = graded
    room.write("gradebook.db", gradebook)
    sheet = room.write("sheet.csv", f"Username,{LESSON} [Total Pts: 11 Score] |55\nalee,{waiting}\n")
    room.course("export", "3", sheet)
    assert sheet.read_text(encoding="utf-8").endswith(f"alee,{FULL}\n")
