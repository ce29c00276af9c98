"""Every file is kept, one rule says which counts, and the instructor can overrule it."""

import shutil

import pytest
from support import FULL, LESSON, NINE, SOLUTIONS, cell, load

from autograde.authoring.sample import Submissions
from autograde.files import as_json

pytestmark = pytest.mark.slow

ROSTER = "Student ID,Name,Username\n20260001,Ann Lee,alee\n20260002,Jun Park,jpark\n"
CANVAS = f'Student,ID,SIS User ID,SIS Login ID,Section,{LESSON} (501)\n    Points Possible,,,,,11\n"Lee, Ann",101,20260001,alee,A,\n"Park, Jun",102,20260002,jpark,A,\n'
ANN, JUN = "20260001", "20260002"
SOLVED, MISSING = ("graded", str(FULL)), ("missing", "")


@pytest.fixture
def room(room):
    room.write("roster.csv", ROSTER)
    room.write("canvas.csv", CANVAS)
    return room


@pytest.fixture
def partly(lesson03):
    """Worth 2 points."""
    return lesson03.notebook({"masked": cell(lesson03.solved(), "masked")["source"]})


def test_of_one_hand_ins_files_the_fullest_counts_and_a_rival_is_flagged(room, lesson03, partly):
    entries = {"leeann_101_1_a.ipynb": lesson03.solved(), "leeann_101_2_b.ipynb": lesson03.notebook({})}
    entries |= {"parkjun_102_3_a.ipynb": lesson03.solved(), "parkjun_102_4_b.ipynb": partly}
    said = room.grade(entries, "--roster", "canvas.csv")
    assert room.outcomes() == {ANN: SOLVED, JUN: ("review", str(FULL))}
    assert f"{ANN} Lee, Ann: attempt 1 (leeann_101_1_a.ipynb) from download.zip" in said
    assert f"{JUN} Park, Jun: {FULL} → 2" in room.course("grade", "3", "--use", f"{JUN}=4")
    assert room.outcomes()[JUN] == ("graded", "2")
    room.course("grade", "3", "download.zip")
    assert "* 4  parkjun_102_4_b.ipynb" in room.course("attempts", "3", "jpark")
    room.course("grade", "3", "--use", "jpark=none")
    assert room.outcomes()[JUN] == MISSING and not (room.root / "submitted" / JUN / LESSON / f"{LESSON}.ipynb").exists()
    room.course("grade", "3", "--use", "jpark=auto")
    assert room.outcomes()[JUN] == ("review", str(FULL))


@pytest.mark.parametrize("word", ["attempt", "poging", "시도", "tentative de"])
def test_blackboards_latest_attempt_counts_in_any_language(word, room, lesson03, partly):
    name = f"HW_3_alee_{word}_2026-03-0{{}}-10-00-00"
    entries = {
        f"{name.format(1)}_a.ipynb": lesson03.solved(),
        f"{name.format(2)}_a.ipynb": partly,
        f"{name.format(2)}.txt": b"x",
    }
    assert "Not matched" not in room.grade(entries, "--roster", "roster.csv")
    assert room.outcomes()[ANN] == ("graded", "2")


@pytest.mark.parametrize("name", [f"{LESSON}.ipynb", "emailed.ipynb", "mail/과제.ipynb"])
def test_a_file_put_in_by_hand_counts_and_the_same_download_does_not_undo_it(name, room, lesson03, partly):
    room.grade(
        {f"{ANN}.ipynb": as_json(lesson03.solved())[:5000], f"{JUN}.ipynb": lesson03.notebook({})},
        "--roster",
        "roster.csv",
    )
    for student in (ANN, JUN):
        room.submit(student, lesson03.solved(), name=name)
    for download in ([], ["download.zip"], []):
        room.course("grade", "3", *download)
        assert [row["score"] for row in room.rows().values()] == [str(FULL)] * 2
        assert "review" not in str(room.outcomes())
    room.grade({f"{JUN}.ipynb": partly})
    assert room.outcomes()[JUN] == ("review", str(FULL)) and "came after you chose" in room.rows()[JUN]["note"]


def test_a_note_beside_a_submission_or_saving_it_again_is_no_choice(room, lesson03, partly):
    room.grade({f"{ANN}.ipynb": partly}, "--roster", "roster.csv")
    room.submit(ANN, b"spoke to her on Monday", name="note.txt")
    room.submit(ANN, {**partly, "nbformat_minor": 4})
    room.course("grade", "3")
    assert room.outcomes()[ANN] == ("graded", "2")
    room.grade({f"{ANN}.ipynb": lesson03.solved()})
    assert room.outcomes()[ANN] == SOLVED and (room.root / "submitted" / ANN / LESSON / "note.txt").exists()


def test_the_right_download_mends_a_wrong_one(room, lesson03, partly):
    right = {"HW3_alee_attempt_2026-03-10-10-00-00_a.ipynb": lesson03.solved()}
    room.grade(right, "--roster", "roster.csv")
    other = Submissions(SOLUTIONS, NINE).solved()
    said = room.grade(
        {"HW9_alee_attempt_2026-03-17-10-00-00_a.ipynb": other, "HW9_alee_attempt_2026-03-17-10-00-00_a.py": b"1"}
    )
    assert said.startswith(f"This download has no notebook of {LESSON}") and room.outcomes()[ANN] == (
        "review",
        str(FULL),
    )
    room.grade({"Practice_alee_attempt_2026-03-18-10-00-00_a.ipynb": partly})
    assert f"{ANN} Ann Lee: 2 → {FULL}" in room.grade(right)
    assert room.outcomes()[ANN] == SOLVED


def test_an_older_download_does_not_undo_a_resubmission_that_the_lms_shows_to_be_later(room, lesson03, partly):
    old = {"leeann_101_1_a.ipynb": partly}
    room.grade(old, "--roster", "canvas.csv")
    room.grade({"leeann_LATE_101_2_a-1.ipynb": lesson03.solved()})
    room.grade(old)
    assert room.outcomes()[ANN] == ("review", str(FULL)) and room.rows()[ANN]["late"] == "yes"


def test_a_moved_submission_moves_its_score_everywhere_and_stays_moved(room, lesson03):
    room.grade({f"{ANN}.ipynb": lesson03.solved()}, "--roster", "canvas.csv")
    room.course("export", "3", "canvas.csv")
    (room.root / "submitted" / ANN).rename(room.root / "submitted" / JUN)
    said = room.course("grade", "3")
    assert f"Lee, Ann: {FULL} → no score" in said and f"Park, Jun: no score → {FULL}" in said
    room.course("grade", "3", "download.zip")
    assert room.outcomes() == {ANN: MISSING, JUN: SOLVED}
    assert f"Took {FULL} out" in room.course("export", "3", "canvas.csv")
    assert (room.root / "canvas.csv").read_text(encoding="utf-8") == CANVAS.replace("jpark,A,", f"jpark,A,{FULL}")
    pages = room.feedback()
    assert "No score" in pages[ANN] and f"Score: {FULL} / {FULL}" in pages[JUN]


def test_deleting_submitted_loses_nothing(room, lesson03):
    room.grade({f"{ANN}.ipynb": lesson03.solved()}, "--roster", "roster.csv")
    room.submit(JUN, lesson03.solved("ko"))
    room.course("grade", "3")
    shutil.rmtree(room.root / "submitted")
    room.course("grade", "3", "download.zip")
    assert room.outcomes() == {ANN: SOLVED, JUN: MISSING} and f"--use {JUN}=2" in room.rows()[JUN]["note"]
    room.course("grade", "3", "--use", f"{JUN}=2")
    assert load(room.root / "submitted" / JUN / LESSON / f"{LESSON}.ipynb") == lesson03.solved("ko")


def test_an_unmatched_file_is_kept_until_the_roster_or_the_instructor_places_it(room, lesson03, partly):
    said = room.grade({"20260003.ipynb": lesson03.solved(), "mine.ipynb": partly}, "--roster", "roster.csv")
    assert "Not matched to a student (2)" in said and room.outcomes() == {ANN: MISSING, JUN: MISSING}
    (room.root / "download.zip").unlink()
    room.write("roster.csv", ROSTER + "20260003,Min Kim,mkim\n")
    assert "Not matched" not in room.course("grade", "3", "--roster", "roster.csv", "--use", f"{ANN}=2")
    assert room.outcomes() == {ANN: ("graded", "2"), JUN: MISSING, "20260003": SOLVED}


def test_a_folder_named_by_a_login_is_that_student_and_an_unknown_one_is_flagged(room, lesson03):
    room.submit("alee", lesson03.solved())
    room.submit("2026002", lesson03.solved())
    for roster in (["--roster", "roster.csv"], []):
        room.course("grade", "3", *roster)
        assert room.outcomes() == {ANN: SOLVED, JUN: MISSING, "2026002": ("review", str(FULL))}


@pytest.mark.parametrize(
    ("choice", "cause"), [(f"{ANN}=9", "names no attempt"), ("1", "names no attempt"), ("nobody=1", "not one student")]
)
def test_a_bad_choice_is_refused(choice, cause, room, lesson03):
    assert cause in room.grade(
        {f"{ANN}.ipynb": lesson03.solved()}, "--roster", "roster.csv", "--use", choice, succeeds=False
    )
    assert not (room.root / "received").exists()


def test_a_lesson_that_the_class_does_not_have_is_still_another_lesson(room, lesson03):
    room.grade({"20260001.ipynb": lesson03.solved()})
    said = room.grade({"20260001.ipynb": Submissions(SOLUTIONS, "04_dataclasses").solved()}, name="hw04.zip")
    assert "it has 04_dataclasses" in said and room.outcomes() == {"20260001": ("review", str(FULL))}
