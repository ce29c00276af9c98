"""An instructor uses nbgrader as they know it, in the class folder."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import forked
import pytest
from support import FULL, LESSON, Class, cell, code, graded_cell, insert_after, load, prose, text_of

from autograde.files import as_json

pytestmark = pytest.mark.slow

SQUARES = "def squares(n):\n    return [i * i for i in range(1, n + 1)]\n\n\ndef total(n):\n    return sum(squares(n))"
NEW_CELLS = [
    prose("task", "Write `squares(n)` and `total(n)`."),
    graded_cell("cell-1a2b", f"### BEGIN SOLUTION\n{SQUARES}\n### END SOLUTION", solution=True),
    graded_cell(
        "cell-3c4d",
        "# end of the easy part\nn=2\nassert total(n) == 5\n### BEGIN HIDDEN TESTS\nassert list(squares(31))[-1] == 961, 'secret'\n### END HIDDEN TESTS",
        points=2,
        grade=True,
        locked=True,
    ),
    graded_cell(
        "cell-5e6f",
        "kept = squares\ndel squares\ntry:\n    total(1)\nexcept NameError:\n    pass\nelse:\n    raise AssertionError('use squares')\nfinally:\n    squares = kept",
        points=1,
        grade=True,
        locked=True,
    ),
    {"cell_type": "raw", "id": "raw", "source": "\\newpage", "metadata": {}},
    graded_cell(
        "cell-7a8b",
        "### Draw it\nDraw the desk.\n\n=== BEGIN MARK SCHEME ===\nOne point per arrow.\n=== END MARK SCHEME ===",
        "markdown",
        4,
        task=True,
        locked=True,
    ),
]


def released(room):
    return load(room.root / "release" / LESSON / f"{LESSON}.ipynb")


def solving(room, lesson03, **answers):
    notebook = released(room)
    for id, source in ({exercise.id: exercise.answer.source for exercise in lesson03.exercises} | answers).items():
        cell(notebook, id)["source"] = source
    return notebook


def test_a_new_exercise_and_a_task_after_work_has_come_in(room, lesson03):
    early = lesson03.solved()
    early["cells"].append(code("scratch = 1"))
    room.submit("early", early)
    room.course("grade", "3")
    room.mark("early", "masked_test", 1)
    with room.editing() as master:
        master["cells"] += NEW_CELLS
    room.nbgrader("generate_assignment", LESSON, "--force")
    assert not any(secret in str(released(room)) for secret in ["per arrow", "== 961", "i * i"])
    assert "assert total(n) == 5" in str(released(room)) and "newpage" in str(released(room))
    assert "grade it again" in room.rows()["early"]["note"] and room.feedback()
    answers = {"right": SQUARES + "\nlist = 'mine'", "rote": "squares = lambda n: [1, 4]\ntotal = lambda n: 5"}
    for student, answer in answers.items():
        notebook = solving(room, lesson03, **{"cell-1a2b": answer})
        insert_after(notebook, "cell-7a8b", prose("mine", "a → b"))
        room.submit(student, notebook)
    room.course("grade", "3")
    assert room.outcomes() == {
        "early": ("graded", str(FULL - 1)),
        "right": ("graded", str(FULL + 3)),
        "rote": ("graded", str(FULL)),
    }
    assert room.rows()["early"]["max_score"] == str(FULL + 7) and "added later" in room.rows()["early"]["note"]
    assert "per arrow" in cell(room.autograded("right"), "cell-7a8b")["source"]
    room.mark("right", "cell-7a8b", 3)
    room.nbgrader("generate_feedback", LESSON, "--force")
    right, rote = (text_of(room.root / "feedback" / student / LESSON / f"{LESSON}.html") for student in answers)
    assert f"Score: {FULL + 6} / {FULL + 7}" in right and "Draw it" in right and "a → b" in right
    assert "A hidden test failed" in rote and "use squares" in rote
    assert not any(secret in right + rote for secret in ["per arrow", "== 961", "secret"])
    assert "squares, total" in right and "cell-1a2b" not in right + rote
    scores = room.scores()
    room.nbgrader("autograde", LESSON, "--force")
    assert room.scores() == scores


@pytest.fixture(scope="module")
def marked(new_room, lesson03):
    room = new_room()
    room.submit("a", lesson03.solved())
    room.course("grade", "3")
    room.mark("a", "masked_test", 1)
    return room.root


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("### AUTOTEST masked([])", "AUTOTEST is not supported"),
        ("### HASHED AUTOTEST masked([])", "AUTOTEST is not supported"),
        ("### BEGIN HIDDEN TESTS\nassert True", "No end hidden tests"),
        ("### BEGIN HIDEN TESTS\nassert True\n### END HIDEN TESTS", "would show students"),
        (None, "has marks given by hand"),
    ],
)
def test_a_lesson_that_cannot_be_built_is_refused_by_name_and_the_old_release_stays(source, cause, marked, tmp_path):
    room = Class(shutil.copytree(marked, tmp_path / "우리 반 class"))
    with room.editing() as master:
        cell(master, "masked_test").update({"source": source} if source else {"metadata": {}, "source": ""})
    before = room.everything()
    said = room.nbgrader("generate_assignment", LESSON, "--force", succeeds=False).stderr
    assert cause in said and "Traceback" not in said
    assert cause in room.course("grade", "3", succeeds=False)
    assert room.everything() == before


def test_the_classs_own_settings_are_used_for_releasing_and_for_grading(room, lesson03):
    header = {**lesson03.notebook({}), "cells": [prose("head", "Hand in by Friday.")]}
    room.write("source/header.ipynb", header)
    room.configure(
        'c.IncludeHeaderFooter.header = "source/header.ipynb"\nc.ClearSolutions.code_stub = {"python": "raise NotImplementedError  # TODO"}'
    )
    shutil.rmtree(room.root / "release")
    room.course("class", ".", "--from", shutil.copytree(room.root / "source", room.root.parent / "solutions"))
    assert "by Friday" in str(released(room)) and "# TODO" in str(released(room))
    room.submit("blank", released(room))
    room.submit("earlier", lesson03.solved())
    room.course("grade", "3")
    assert room.outcomes() == {"blank": ("graded", "0"), "earlier": ("graded", str(FULL))}
    assert room.sql("SELECT count(*) FROM comment WHERE auto_comment = 'No response.'") == [(6,)]


def test_an_assignment_of_the_instructors_own_is_left_to_nbgrader(room, lesson03):
    (room.root / "source" / "ps1").mkdir()
    room.write("source/ps1/problem.ipynb", {**lesson03.notebook({}), "cells": NEW_CELLS})
    room.nbgrader("generate_assignment", "ps1")
    notebook = load(room.root / "release" / "ps1" / "problem.ipynb")
    notebook["cells"][1]["source"] = SQUARES
    room.submit("a", notebook, "ps1", "problem.ipynb")
    room.nbgrader("autograde", "ps1")
    room.nbgrader("generate_feedback", "ps1")
    assert "Score: 3.0 / 7.0" in text_of(room.root / "feedback" / "a" / "ps1" / "problem.html")
    room.sql("INSERT INTO student (id) VALUES ('b')")
    assert "Wrote 1 answer" in room.course("marks", "ps1")
    room.course("marks", "ps1", room.write("m.csv", "id,exercise,mark,comment\na,cell-7a8b,4,Neat\nb,cell-3c4d,1,\n"))
    assert room.scores()["a", "cell-7a8b"] == (None, 4) and room.scores()["b", "cell-3c4d"] == (None, 1)
    assert room.sql("SELECT manual_comment FROM comment WHERE manual_comment IS NOT NULL") == [("Neat",)]


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="only root can act as other accounts")
def test_the_exchanges_round_trip_with_two_accounts(room, lesson03):
    with tempfile.TemporaryDirectory() as scratch:
        place = Path(scratch)
        place.chmod(0o755)
        exchange = place / "exchange"
        exchange.mkdir()
        exchange.chmod(0o777)
        room.configure(f'c.CourseDirectory.course_id = "desk"\nc.Exchange.root = {str(exchange)!r}')

        def as_account(name, step):
            forked.exchange_as(name, step, exchange, LESSON, place / name)

        room.nbgrader("release_assignment", LESSON)
        work = {"nobody": lesson03.solved(), "daemon": lesson03.notebook({})}
        for name, notebook in work.items():
            (place / name).mkdir(0o700)
            shutil.chown(place / name, name)
            as_account(name, "ExchangeFetchAssignment")
            (place / name / LESSON / f"{LESSON}.ipynb").write_bytes(as_json(notebook))
            as_account(name, "ExchangeSubmit")
        room.nbgrader("collect", LESSON)
        room.course("grade", "3")
        (place / "daemon" / LESSON / f"{LESSON}.ipynb").write_bytes(
            as_json(lesson03.notebook({"two_agents": lesson03.exercises[0].answer.source}))
        )
        as_account("daemon", "ExchangeSubmit")
        room.nbgrader("collect", LESSON, "--update")
        # One more student, who came by an LMS and has no secret.
        assert "daemon: 0 → 1" in room.grade({"20260001.ipynb": lesson03.solved()})
        assert {status for status, _ in room.outcomes().values()} == {"graded"}
        room.nbgrader("generate_feedback", LESSON)
        room.nbgrader("release_feedback", LESSON)
        for name, score in {"nobody": FULL, "daemon": 1}.items():
            as_account(name, "ExchangeFetchFeedback")
            [page] = (place / name / LESSON / "feedback").rglob("*.html")
            assert f"{name} Score: {score} / {FULL}" in text_of(page) and page.owner() == name


def test_release_feedback_works_for_students_who_came_by_an_lms(room, lesson03, tmp_path):
    (tmp_path / "exchange").mkdir()
    room.configure(f'c.CourseDirectory.course_id = "desk"\nc.Exchange.root = {str(tmp_path / "exchange")!r}')
    room.grade({"20260001.ipynb": lesson03.solved(), "20260002.pdf": b"%PDF"})
    room.feedback()
    room.nbgrader("release_feedback", LESSON, succeeds=sys.platform != "win32")
    assert sys.platform == "win32" or len(list(tmp_path.glob("exchange/desk/feedback/*.html"))) == 2
