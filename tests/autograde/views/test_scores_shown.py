"""One score, wherever it is shown, and a mark by hand that has outlived its answer."""

import csv
import shutil

import pytest
from support import FULL, LESSON, NINE, SOLUTIONS, cell, text_of

from autograde.authoring.sample import Submissions

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def lesson09():
    return Submissions(SOLUTIONS, NINE)


def answered(lesson09, text, language="en"):
    notebook = lesson09.solved(language)
    cell(notebook, "rules_or_model")["source"] = text
    return notebook


def everywhere(room, lesson):
    """Student a's score in the sheet, the export, the feedback, the report and nbgrader's export."""
    room.write("own.csv", f"Student ID,{lesson}\na,\n")
    room.course("export", lesson, "own.csv")
    page = room.feedback(lesson)["a"]
    exported = (room.root / "own.csv").read_text(encoding="utf-8").split(",")[-1].strip()
    shown = [room.rows(lesson)["a"]["score"], exported, page.partition("Score: ")[2].partition(" ")[0]]
    room.course("report", lesson, succeeds=bool(exported))
    report = text_of(room.root / "grades" / f"{lesson}-report.html") if exported else ""
    shown.append(report.partition("median ")[2].partition(" ")[0])
    room.nbgrader("export")
    with (room.root / "grades.csv").open(encoding="utf-8") as file:
        [theirs] = [
            row["score"] for row in csv.DictReader(file) if (row["assignment"], row["student_id"]) == (lesson, "a")
        ]
    assert len(set(shown)) == 1 and theirs.removesuffix(".0") == shown[0], (shown, theirs)
    return shown[0]


def test_a_late_zero_stays_zero_once_the_written_answer_is_marked_until_it_is_extended(room, lesson09):
    room.configure('c.LateSubmissionPlugin.penalty_method = "zero"')
    room.course("due", "9", "2026-03-02 15:00:00Z")
    room.submit("a", answered(lesson09, "Rules."), NINE).with_name("timestamp.txt").write_bytes(
        b"2026-03-03 00:00:00 UTC"
    )
    room.course("grade", "9")
    room.mark("a", "rules_or_model", 3, NINE)
    assert everywhere(room, NINE) == "0"
    room.sql("UPDATE submitted_assignment SET extension = '1970-01-09 00:00:00.000000'")
    assert "a: 0 → 18" in room.course("report")
    assert everywhere(room, NINE) == "18"


def test_an_unreadable_resubmission_has_no_score_anywhere_and_feedback_says_why(room, lesson03):
    room.submit("a", lesson03.solved())
    room.course("grade", "3")
    room.mark("a", "masked_test", 1)
    room.submit("a", b"%PDF-1.7")
    room.submit("b", b"<html>")
    assert "a: 11 → no score" in room.course("grade", "3")
    assert everywhere(room, LESSON) == ""
    assert "it is a PDF" in room.feedback()["a"] and "HTML page" in room.feedback()["b"]
    room.course("grade", "3", "--use", "a=1")
    assert room.outcomes()["a"] == ("graded", "10")


def test_a_mark_is_kept_and_flagged_when_its_answer_changes_until_it_is_given_again(room, lesson03):
    blank = lesson03.notebook({"own_history": "class Agent: pass"})
    room.submit("a", blank)
    room.course("grade", "3")
    room.mark("a", "own_history_test", 1)
    assert "a: 0 → 1" in room.course("grade", "3") and room.outcomes()["a"] == ("graded", "1")
    for notebook, outcome in [
        (lesson03.solved(), ("review", "9")),
        (blank, ("graded", "1")),
        (lesson03.solved("ko"), ("review", "9")),
    ]:
        room.submit("a", notebook)
        for _ in "12":
            said = room.course("grade", "3")
            assert room.outcomes()["a"] == outcome and ("marked 1 by hand" in said) == (outcome[0] == "review")
            assert room.sql("SELECT flagged FROM submitted_notebook") == [(outcome[0] == "review",)]
    room.mark("a", "own_history_test", 1)
    room.course("report")
    assert room.outcomes()["a"] == ("graded", "9")


def test_a_written_answer_that_is_rewritten_is_flagged_and_one_that_is_not_is_not(room, lesson09):
    for student in "ab":
        room.submit(student, answered(lesson09, "First."), NINE)
    room.course("grade", "9")
    for student in "ab":
        room.mark(student, "rules_or_model", 2, NINE)
    room.submit("a", answered(lesson09, "Second."), NINE)
    room.submit("b", lesson09.notebook({"rules_or_model": "First."}), NINE)
    room.course("grade", "9")
    assert room.outcomes(NINE) == {"a": ("review", "17"), "b": ("graded", "2")}


def test_a_mark_above_lowered_points_is_kept_and_flagged(room, lesson09):
    room.submit("a", answered(lesson09, "Rules."), NINE)
    room.course("grade", "9")
    room.mark("a", "rules_or_model", 3, NINE)
    with room.editing(NINE) as master:
        cell(master, "rules_or_model")["metadata"]["nbgrader"]["points"] = 2
    room.course("report")
    assert "the lesson has changed" in room.rows(NINE)["a"]["note"]
    room.course("grade", "9")
    assert list(room.rows(NINE)["a"].values())[2:] == [
        "review",
        "18",
        "17",
        "",
        "rules_or_model: marked 3 by hand, out of 2",
    ]


@pytest.mark.parametrize(
    ("language", "mistake", "title"),
    [
        ("en", "You gave a and b separate lists", "Exercise 4. A history of its own"),
        ("ko", "두 에이전트가 대화 기록 하나를", "문제 4."),
    ],
)
def test_the_report_is_in_the_classs_language_whatever_the_students_was(language, mistake, title, room, lesson03):
    room.configure(f'c.MakeEdition.language = "{language}"')
    wrong = {variant.label: variant.source for exercise in lesson03.exercises for variant in exercise.of_kind("wrong")}
    answers = {"own_history": wrong["mutable_default"], "two_agents": wrong["assumed_separate"]}
    room.submit("a", lesson03.notebook(answers, "ko" if language == "en" else "en"))
    room.course("grade", "3")
    room.course("report")
    text = text_of(room.root / "grades" / "report.html")
    assert mistake in text and title in text
    assert not any(raw in text for raw in ["`", "own_history", "mutable_default"])
    assert any("가" <= letter <= "힣" for letter in text) == (language == "ko")


def test_feedback_has_titles_and_shows_a_written_answer_as_it_was_typed(room, lesson09):
    typed = "I use `x <y` and `handlers[name](text)`, if a<b.\n\n```python\nif a<b: table[key](arg)\n```\n<img src=x> ![a](http://x.invalid/a)"
    room.submit("a", answered(lesson09, typed), NINE)
    room.course("grade", "9")
    text = room.feedback(NINE)["a"]
    assert all(
        part in text for part in ["x <y", "handlers[name](text)", "if a<b.", "if a<b: table[key](arg)", "<img src=x>"]
    )
    assert "Exercise 2. The transcript" in text and "Test cell" not in text and "not yet marked" in text
    assert "<img" not in (room.root / "feedback" / "a" / NINE / f"{NINE}.html").read_text(encoding="utf-8")


def test_formgrader_has_no_none_for_a_name_in_one_piece(room, lesson03):
    room.write("roster.csv", '학번,이름\n1,김민수\n2,"Lee, Ann"\n')
    room.grade({"1.ipynb": lesson03.solved()}, "--roster", "roster.csv")
    assert room.sql("SELECT last_name, first_name FROM student ORDER BY id") == [("김민수", ""), ("Lee", "Ann")]
    assert room.outcomes()["1"] == ("graded", str(FULL))


def test_feedback_blames_an_endless_answer_cell_and_names_it_by_its_title(room, lesson03):
    room.submit("a", lesson03.notebook({"two_agents": "while True:\n    pass"}))
    room.course("grade", "3", "--seconds", "0.5")
    page = room.feedback()["a"]
    assert "did not end" in page and "two_agents" not in page and "Did you run the answer cell" not in page


def test_a_graded_lesson_counts_for_the_term_after_it_is_taken_out(room, lesson03):
    room.submit("a", lesson03.solved())
    room.course("grade", "3")
    room.course("term")
    term = (room.root / "grades" / "term.csv").read_bytes()
    for folder in (f"source/{LESSON}", f"release/{LESSON}", "grades", "autograded"):
        shutil.rmtree(room.root / folder)
        room.course("term", "--weights", "none")
        assert (room.root / "grades" / "term.csv").read_bytes() == term
    room.course("term", "--weights", "3=2")
    assert room.outcomes() == {"a": ("graded", str(FULL))}
