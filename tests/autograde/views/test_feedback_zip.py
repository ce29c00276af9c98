"""Feedback as each LMS takes it back, by the rules of its importer, and the mistakes in a sheet's comments."""

import csv
import io
import re
import zipfile

import nbformat
import openpyxl
import pytest
from support import LESSON, make_zip

SHARED = "class Agent:\n    def __init__(self, name, history=[]):\n        self.history = history\n\n    def add_message(self, role, content):\n        self.history.append({'role': role, 'content': content})\n        return len(self.history)"
ROSTER = 'Student ID,Name\n1001,Ann Lee\n1002,김민지\n1003,"<b>=Mia_Cho</b>/.."\n1004,Sam Roe\n'
MISTAKE = "Two agents share one history."


@pytest.fixture(scope="module")
def wrong(lesson03):
    return lambda language="en": lesson03.notebook({"own_history": SHARED, "masked": "x = '<script>$a$'"}, language)


def returned(room):
    with zipfile.ZipFile(room.root / "feedback" / f"{LESSON}.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_moodle_gets_each_page_in_the_folder_that_it_gave(room, wrong):
    entries = {
        "Ann Lee_71_assignsubmission_file/a.ipynb": wrong(),
        "김민지-1002_72_assignsubmission_file_/과제.ipynb": wrong("ko"),
        "~Mia_Cho-1003_73_assignsubmission_file_a.ipynb": b"cut short",
        "Stranger_74_assignsubmission_file/a.ipynb": wrong(),
    }
    room.grade(entries, "--roster", room.write("roster.csv", ROSTER))
    room.course("grade", "3", "--use", f"1004={room.course('attempts', '3').partition('Stranger')[0].split()[-1]}")
    said, pages = room.course("feedback", "3"), returned(room)
    by_participant = {}
    for name, page in pages.items():
        who, participant, plugin = re.split("[_/]", name)[:3]
        assert plugin == "assignsubmission" and who[0] not in ".~" and name.endswith(".html")
        by_participant[participant] = page.decode()
    assert "Ann Lee_71_assignsubmission_file/03-shared-state-feedback.html" in pages and len(pages) == 3
    assert MISTAKE in by_participant["71"] and "두 에이전트가" in by_participant["72"]
    assert "could not be graded" in by_participant["73"] and "<b>=Mia" not in by_participant["73"]
    assert f"1004 Sam Roe: feedback/1004/{LESSON}/{LESSON}.html" in said and "worksheet first" in said


def test_canvas_gets_a_file_of_the_kind_that_the_student_uploaded(room, wrong, tmp_path):
    roster = "Student,ID,SIS User ID,SIS Login ID,Section\n" + "".join(
        f"S{n},1{n},100{n},s{n},A\n" for n in range(1, 5)
    )
    entries = {
        "s1_LATE_11_901_linked.ipynb": wrong(),
        "_12_902_work.zip": make_zip(tmp_path / "work.zip", {"a.ipynb": wrong()}).read_bytes(),
        "s3_13_903_a.pdf": b"%PDF",
    }
    room.grade(entries, "--roster", room.write("canvas.csv", roster))
    said, files = room.course("feedback", "3"), returned(room)
    assert list(files) == ["s1_11_901_feedback.ipynb", "student_12_902_feedback.zip"] and "1003 S3: feedback/" in said
    notebook = nbformat.reads(files["s1_11_901_feedback.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec.name == "python3" and "course" not in notebook.metadata
    text = "".join(entry.source for entry in notebook.cells)
    assert MISTAKE in text and "&lt;script&gt;&#36;a&#36;" in text and "<script" not in text and "<style" not in text
    assert zipfile.ZipFile(io.BytesIO(files["student_12_902_feedback.zip"])).namelist()[0].endswith(".html")


def test_anything_else_gets_a_folder_for_each_student(room, wrong):
    assert "Nothing has been graded" in room.course("feedback", "3", succeeds=False)
    room.grade(
        {f"HW_{id}_attempt_2025-06-12-09-00-00_a.ipynb": wrong() for id in (1002, 1003)},
        "--roster",
        room.write("roster.csv", ROSTER),
    )
    assert "only their own" in room.course("feedback", "3")
    assert [name.split("/")[:-1] for name in returned(room)] == [["1002 김민지"], ["1003 b Mia_Cho b"]]


@pytest.fixture
def graded(room, wrong):
    entries = {
        "Ann Lee_71_assignsubmission_file/a.ipynb": wrong(),
        "김민지_72_assignsubmission_file/a.ipynb": wrong("ko"),
    }
    room.grade(entries, "--roster", room.write("roster.csv", ROSTER))
    return room


def exported(room, name="sheet.csv", encoding="utf-8"):
    room.course("export", "3", name)
    return list(csv.reader(io.StringIO((room.root / name).read_bytes().decode(encoding), newline="")))[1:]


def test_a_comment_is_added_to_renewed_and_never_erased(graded, lesson03):
    mine = 'Good start,  "Ann".\r\nSee me.'
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            [
                "Identifier",
                "Full name",
                "Status",
                "Grade",
                "Maximum Grade",
                "Last modified (grade)",
                "Feedback comments",
            ],
            ["Participant 71", "Ann Lee", "", "", "11.00", "-", mine],
            ["Participant 72", "김민지", "", "", "11.00"],
            ["Participant 74", "Sam Roe", "", "", "11.00", "-", "Ill this week."],
        ]
    )
    graded.write("sheet.csv", text.getvalue())
    ann, minji, sam = rows = exported(graded)
    assert ann[6].startswith(f"{mine}\nExercise 4.") and MISTAKE in ann[6] and "`" not in ann[6]
    assert minji[6].startswith("문제 4.") and len(minji) == 7 and sam[6] == "Ill this week."
    assert exported(graded) == rows
    graded.grade({"Ann Lee_71_assignsubmission_file/b.ipynb": lesson03.solved()})
    assert exported(graded)[0][6] == f"{mine}\nThe tests now find no mistake."


def test_other_sheets_comment_columns(graded):
    board = 'Username,Lesson 3 [Total Pts: 11] |66,Grading Notes,Notes Format,Feedback to Learner,Feedback Format\n1001,,"private",,,\n'
    graded.write("sheet.csv", board)
    [[_, _, notes, _, comment, form]] = exported(graded)
    assert (notes, form) == ("private", "HTML") and MISTAKE in comment
    graded.write("sheet.csv", "Student ID,Lesson 3,Comments,Élève à côté\n1002,,,très bien déjà\n".encode("cp1252"))
    assert MISTAKE in exported(graded, encoding="cp1252")[0][2]
    graded.write("sheet.csv", "Student ID,Lesson 3,Lesson 4,Comments\n1001,,,\n")
    assert exported(graded) == [["1001", "0", "", ""]]
    book = openpyxl.Workbook()
    for row in [["학번", "레슨 3", "의견"], ["1001", None, "=1+1"], ["1002", None, "잘했어요"]]:
        book.active.append(row)
    book.save(graded.root / "sheet.xlsx")
    graded.course("export", "3", "sheet.xlsx")
    sheet = openpyxl.load_workbook(graded.root / "sheet.xlsx").active
    assert sheet["C2"].value == "=1+1" and sheet["C3"].value.startswith("잘했어요\n문제 4.")
