"""`course marks`: the workbook that goes out, and what assistants make of it."""

import csv
import io
import json
import os
import shutil
from contextlib import chdir
from datetime import datetime
from unittest.mock import patch

import openpyxl
import pytest
from support import LESSON, NINE, SCREEN, SOLUTIONS, ZERO, Class, insert_after, prose, text_of

from autograde.authoring.sample import Submissions
from autograde.lms.marked_rows import read_mark
from autograde.views.comments import _joined
from course.cli import main

pytestmark = pytest.mark.slow

WRITTEN = "rules_or_model"
BOOK = f"marks/{NINE}.xlsx"
HEADER = ["student_id", "exercise", "answer", "max", "mark", "comment"]
ANSWERS = {
    "001": '=HYPERLINK("x")\nRules; "fail", often.\x0b',
    "002": "모델에게 맡깁니다 🙂",
    "003": "Keep the budget.",
}


@pytest.fixture(scope="module")
def lesson09():
    return Submissions(SOLUTIONS, NINE)


@pytest.fixture(scope="module")
def graded(new_room, lesson09):
    """003 is late, 004 wrote in the wrong place, and 005 handed in nothing."""
    room = new_room()
    room.configure(ZERO)
    room.course("due", "9", "2026-03-02 15:00Z")
    elsewhere = lesson09.notebook({})
    insert_after(elsewhere, elsewhere["cells"][0]["id"], prose("mine", "My answer stands up here."))
    for id, notebook in {
        **{id: lesson09.notebook({WRITTEN: text}) for id, text in ANSWERS.items()},
        "004": elsewhere,
    }.items():
        stamp = f"2026-03-0{3 if id == '003' else 1} 00:00:00 UTC"
        room.submit(id, notebook, NINE).with_name("timestamp.txt").write_bytes(stamp.encode())
    room.write("roster.csv", "Student ID,Name\n001,Ann\n002,김민지\n003,Cy\n004,Di\n005,Ed\n")
    assert "course marks 09" in room.course("grade", "9", "--roster", "roster.csv")
    said = room.course("marks", "9")
    assert "Wrote 4 answer" in said and f'\n  course marks 09 "{BOOK}"\n' in said
    return room.root


@pytest.fixture
def room(graded, tmp_path):
    return Class(shutil.copytree(graded, tmp_path / "우리 반 class"))


def rows_of(room, name=BOOK, tab=0):
    return [list(row) for row in openpyxl.load_workbook(room.root / name).worksheets[tab].values]


def save(room, name, rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return room.write(name, text.getvalue().encode(encoding, "replace"))


def by_hand(room):
    return {key[0] if key[1] == WRITTEN else key: mark for key, (_, mark) in room.scores().items() if mark is not None}


def comments(room):
    return sorted(text for (text,) in room.sql("SELECT manual_comment FROM comment") if text)


def refusals(room, capsys, *arguments):
    """`Class.course` keeps only the last line of a command that fails."""
    with chdir(room.root), patch.dict(os.environ, SCREEN):
        assert main(["marks", "9", *map(str, arguments)]) == 1
    return " ".join(capsys.readouterr().out.split())


def test_the_workbook_has_what_waits_with_its_rubric_and_no_formula(room):
    header, *rows = rows_of(room)
    assert header == HEADER and [row[:2] + row[3:] for row in rows] == [
        [f"00{n}", WRITTEN, 3, None, None] for n in "1234"
    ]
    assert [row[2] for row in rows[:3]] == ["'" + ANSWERS["001"][:-1], ANSWERS["002"], ANSWERS["003"]]
    assert rows[3][2].endswith("\n\nMy answer stands up here.")
    [_, [name, most, rubric, model]] = rows_of(room, tab=1)
    assert (
        (name, most) == (WRITTEN, 3) and "| 1 | Two things" in rubric and "allow-list" in model and "예산" not in model
    )


def test_each_row_is_as_high_as_its_answer_or_says_that_it_goes_on(room, lesson09):
    for id, text in {"001": "a _x000D_ b", "002": "가" * 200, "003": "line\n" * 40}.items():
        room.submit(id, lesson09.notebook({WRITTEN: text}), NINE)
    room.course("grade", "9")
    room.course("marks", "9")
    workbook = openpyxl.load_workbook(room.root / BOOK)
    sheet, rubric = workbook.worksheets
    assert [sheet.row_dimensions[row].height for row in (2, 3, 4)] == [19, 79, 409]
    assert rubric.row_dimensions[2].height > 100 and sheet["C4"].value.startswith("[A long answer")
    marked = [[*row[:4], 1] for row in rows_of(room)[1:]]
    assert "Stored 4 mark" in room.course("marks", "9", save(room, "marked.csv", [HEADER, *marked]))


def test_sheets_that_were_sorted_cut_down_and_saved_as_csv_reach_every_view(room):
    _, ann, minji, cy, di = rows_of(room)
    room.course("feedback", "9")
    first = [
        HEADER[::-1],
        ["See <b>,\nand more", "2,5", *ann[3::-1]],
        [],
        ["", " 2 ", *minji[3::-1]],
        ["", 4.5, "", "", "", "Total"],
    ]
    save(room, "first.csv", first, "cp949", delimiter=";")
    workbook = openpyxl.Workbook()
    for tab, row in {workbook.active: [3, 3, "잘했어요"], workbook.create_sheet(): [4, None, None]}.items():
        for cells in (["Marks"], ["Student ID", "Mark", "Comment"], row):
            tab.append(cells)
    workbook.save(room.root / "second.xlsx")
    assert "Stored 3 mark(s) and 2 comment(s)" in room.course("marks", "9", "first.csv", "second.xlsx")
    assert by_hand(room) == {"001": 2.5, "002": 2, "003": 3} and comments(room) == ["See <b>,\nand more", "잘했어요"]
    assert [row["score"] for row in room.rows(NINE).values()] == ["2.5", "2", "0", "0", ""]
    assert "See <b>, and more" in text_of(room.root / "feedback" / "001" / NINE / f"{NINE}.html")
    save(room, "blank.csv", [HEADER, ann, minji, cy, di])
    assert "Stored 0 mark(s) and 0 comment(s). 2 mark(s) were" in room.course("marks", "9", "blank.csv", "first.csv")
    assert len(by_hand(room)) == 3 and len(comments(room)) == 2

    sheet = room.write(
        "lms.csv",
        "Username,Lesson 9 [Total Pts: 18] |6,Feedback to Learner\n001,,Élève déjà vu\n003,,\n".encode("cp1252"),
    )
    for _ in "12":
        room.course("export", "9", sheet)
        _, first, late = csv.reader(io.StringIO(sheet.read_bytes().decode("cp1252"), newline=""))
        assert (
            first[2]
            == "Élève déjà vu\nExercise 6. What to hand over, and what to keep (written): See &lt;b&gt;, and more"
        )
        assert late[2].startswith("Handed in late: the work earned 3 of 18, and the late penalty is 3. / Exercise 6.")
        assert late[2].endswith(": " + "".join(f"&#{ord(letter)};" for letter in "잘했어요"))
    room.course("extend", "9", "003", "--until", "now")
    room.course("export", "9", sheet)
    assert b"late" not in sheet.read_bytes() and b"003,3," in sheet.read_bytes()


def test_what_is_in_doubt_is_reported_and_the_rest_is_stored(room, capsys):
    _, ann, minji, cy, di = (row[:4] for row in rows_of(room))
    rows = {
        "“4” is not a number from 0 to 3": [*ann, "4", "lost with its mark"],
        "“-1” is not": [*ann, "-1"],
        "“good” is not": [*ann, "good"],
        "“none” is not": [*ann, "none"],
        "marked out of 5": [*ann[:3], 5, "2"],
        "only some columns were sorted": [*ann[:2], cy[2], 3, "1"],
        "not one student": ["009", *ann[1:], "1"],
        "one of: budgeted_agent_test, budgeted_agent_test_budget": ["001", "budgeted_agent", "", "", "1"],
        "turned the comment into #NAME?": [*ann, "1", "#NAME?"],
        "turned letters into ?": [*minji[:2], "???? ???? ?", 3, "1", "????"],
        "different marks (1, 2)": [*minji, "1"],
    }
    save(room, "a.csv", [HEADER, *rows.values(), [*cy, "1", "Mine"]])
    save(room, "b.csv", [HEADER, [*minji, "2"], [*cy, "1.0"]])
    said = refusals(room, capsys, "a.csv", "b.csv")
    assert [reason for reason in rows if reason not in said] == [] and "b.csv, row 2 (002" in said
    assert by_hand(room) == {"003": 1} and comments(room) == ["Mine"]
    assert "already marked 1" in refusals(room, capsys, save(room, "c.csv", [HEADER, [*cy, "2", "Theirs"]]))
    assert "only the comment" in refusals(room, capsys, save(room, "d.csv", [HEADER, [*cy, "1", "Theirs"]]))
    assert by_hand(room) == {"003": 1} and comments(room) == ["Mine"]
    assert "1 → 2" in room.course("marks", "9", "c.csv", "--overwrite") and comments(room) == ["Theirs"]
    room.course("marks", "9", save(room, "e.csv", [HEADER, [*cy, "none", "none"]]), "--overwrite")
    assert not by_hand(room) and not comments(room) and "1 to mark by hand" in room.rows(NINE)["003"]["note"]
    assert "lacks the column" in room.course("marks", "9", save(room, "f.csv", [HEADER[1:]]), succeeds=False)
    assert f"for {NINE} and not" in room.course(
        "marks", "3", save(room, f"{NINE} (1).csv", [HEADER, [*di, 1]]), succeeds=False
    )


def test_a_workbook_is_never_replaced_before_its_marks_are_read(room):
    workbook = openpyxl.load_workbook(room.root / BOOK)
    workbook.copy_worksheet(workbook.active)["E2"] = 2
    workbook.active["E3"] = 7
    workbook.save(room.root / BOOK)
    typed = (room.root / BOOK).read_bytes()
    assert "have not been read" in room.course("marks", "9", "--all", succeeds=False)
    assert (room.root / BOOK).read_bytes() == typed
    assert "1 row(s) were not stored" in room.course("marks", "9", BOOK, succeeds=False)
    room.course("marks", "9")
    assert [row[0] for row in rows_of(room)[1:]] == ["002", "003", "004"]
    assert typed in [path.read_bytes() for path in room.root.glob("replaced/marks/*")]


def test_changed_answers_appeals_and_papers_through_a_regrade(room, lesson09, capsys):
    _, ann, minji, *_ = (row[:4] for row in rows_of(room))
    typed = [
        ["student_id", "exercise", "mark"],
        ["003", "transcript", "1.5"],
        ["005", "serve_test", "4"],
        ["005", WRITTEN, "1"],
    ]
    room.course("marks", "9", save(room, "typed.csv", [*typed, ["002", WRITTEN, "1"]]))
    assert room.outcomes(NINE)["005"] == ("graded", "5")
    for id in ("001", "002"):
        room.submit(id, lesson09.notebook({WRITTEN: ANSWERS[id] + " Not."}), NINE)
    room.course("grade", "9")
    assert room.outcomes(NINE)["005"] == ("graded", "5") and by_hand(room)["003", "transcript_test"] == 1.5
    assert "has changed since the sheet" in refusals(
        room, capsys, save(room, "old.csv", [HEADER, [*ann, 3]]), "--overwrite"
    )
    room.course("marks", "9")
    assert "does not show which" in refusals(room, capsys, save(room, "bare.csv", [["student_id", "mark"], ["001", 3]]))
    assert "001" not in by_hand(room) and room.outcomes(NINE)["002"] == ("review", "1")
    renewed = [[*row[:4], 2] for row in rows_of(room) if row[0] in ("001", "002")]
    room.course("marks", "9", save(room, "new.csv", [HEADER, *renewed]))
    assert room.outcomes(NINE)["001"] == room.outcomes(NINE)["002"] == ("graded", "2")
    room.submit("005", lesson09.notebook({}), NINE)
    room.course("grade", "9")
    assert room.outcomes(NINE)["005"] == ("review", "5")


def test_a_paper_counts_for_the_term_though_nothing_was_ever_graded(room):
    room.course("marks", "3", "--all")
    header, *rows = rows_of(room, f"marks/{LESSON}.xlsx")
    assert header[:7] == [*HEADER, "name"] and len(rows) == 5 * 6
    room.course(
        "marks", "3", save(room, "paper.csv", [header, *([*row[:4], row[3], "", *row[6:]] for row in rows[:6])])
    )
    assert room.outcomes()["001"] == ("graded", "11") and room.outcomes()["002"] == ("missing", "")
    room.course("term")
    assert "\n001,Ann,,11," in (room.root / "grades" / "term.csv").read_text(encoding="utf-8-sig")
    assert "Score: 11 / 11" in room.feedback()["001"]


def test_attempts_shows_every_time_by_this_computers_clock(room, zone):
    zone("Asia/Seoul")
    [(record,)] = room.sql("SELECT json FROM course_record WHERE name = ?", NINE)
    received = datetime.fromisoformat(json.loads(record)["attempts"][0]["received"]).astimezone()
    said = room.course("attempts", "9", "001")
    assert "handed in 2026-03-01 09:00" in said and f"on {received:%Y-%m-%d %H:%M};" in said


def test_marks_as_people_type_them():
    typed = {"2,5": 2.5, ".5": 0.5, "2.": 2, "２": 2, "2점": 2, "2 / 3": 2, "'1": 1, "0": 0, "2.50E+00": 2.5, "−1": -1}
    typed |= dict.fromkeys(["2/5", "1.000", "50%", "2-3", "nan", "2026-02-05", "-"])
    assert {text: read_mark(text, 3) for text in typed} == typed


@pytest.mark.parametrize(
    ("present", "joined"),
    [
        ("<p>Mine</p><p>A: x &lt; 1 / B: old</p>", "<p>Mine</p><p>A: x &lt; 1 / B: new</p>"),
        ("A: x < 1 / B: old. See me", "A: x &lt; 1 / B: new. See me"),
        ("A: x  &lt; 1 / B: my own words", "A: x  &lt; 1 / B: my own words\nB: new"),
        ("B: new, and A: x < 1", "B: new, and A: x < 1"),
    ],
)
def test_a_comment_that_the_lms_or_a_person_rewrote_is_not_doubled(present, joined):
    parts, earlier = ["A: x &lt; 1", "B: new"], ["A: x &lt; 1 / B: old"]
    assert _joined(parts, earlier, present) == joined == _joined(parts, earlier, joined)
