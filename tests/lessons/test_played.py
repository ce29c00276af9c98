"""Every lesson, through the gate and through `course grade`. nbval runs the masters too: see pyproject.toml."""

import os
import shutil

import pytest
from forked import gate_problems
from support import ROOT, SOLUTIONS, Class, built_once, cell, course, in_process, sampled

from autograde.authoring.sample import Submissions
from autograde.notebook.lesson import lesson_ids

pytestmark = pytest.mark.slow
LESSONS = lesson_ids(SOLUTIONS)
GRADED = sampled(LESSONS[1:], "09", "12", "18", "20", "27", "30")


@pytest.mark.parametrize("lesson", LESSONS)
def test_gate(lesson):
    if lesson == LESSONS[0]:
        assert course("check", lesson, cwd=ROOT) == f"{lesson}: no problems\n"
    else:
        assert gate_problems(SOLUTIONS / lesson, dict(os.environ)) == []


@pytest.fixture(scope="module")
def whole_course(tmp_path_factory):
    def build(folder):
        for lesson in GRADED:
            shutil.copytree(SOLUTIONS / lesson, folder / "solutions" / lesson)
        in_process("class", "class", "--from", folder / "solutions", cwd=folder)

    built = built_once(tmp_path_factory, "whole-course", build)
    return Class(shutil.copytree(built / "class", tmp_path_factory.mktemp("whole") / "class"))


@pytest.mark.parametrize("lesson", GRADED)
def test_confined_each_lesson_gives_the_solution_all_points_and_the_starter_none(whole_course, lesson):
    submissions = Submissions(SOLUTIONS, lesson)
    whole_course.submit("solved", submissions.solved("ko"), lesson)
    whole_course.submit("blank", submissions.notebook({}), lesson)
    whole_course.course("grade", lesson)
    rows = whole_course.rows(lesson)
    points = sum(test.metadata.nbgrader.points for exercise in submissions.exercises for test in exercise.tests)
    assert [(row["status"], float(row["score"])) for row in (rows["solved"], rows["blank"])] == [
        ("graded", points),
        ("graded", 0),
    ]
    errors = [
        output
        for entry in whole_course.autograded("solved", lesson)["cells"]
        for output in entry.get("outputs", [])
        if "ename" in output
    ]
    assert errors == []


def test_an_answer_that_opens_a_missing_file_is_wrong_and_in_no_doubt(whole_course):
    lesson = "27_checkpoints"
    submissions = Submissions(SOLUTIONS, lesson)
    notebook = submissions.solved()
    store = next(entry for entry in notebook["cells"] if entry["source"].count("class Store:"))
    store["source"] += "\nStore.load = lambda self, name: (self.folder / 'absent.json').read_text()"
    last = submissions.exercises[-1].id
    cell(notebook, last)["source"] += "\nrequire_approval = print"
    whole_course.submit("careless", notebook, lesson)
    whole_course.course("grade", lesson)
    row = whole_course.rows(lesson)["careless"]
    assert (row["status"], row["note"]) == ("graded", "") and float(row["score"]) < float(row["max_score"])
