"""`course grade` gives each cell the score that nbgrader's own autograder gives."""

import os
import shutil
from itertools import islice

import pytest
from support import LESSON, SOLUTIONS, Class

from autograde.authoring.sample import Submissions
from autograde.notebook.lesson import lesson_ids

pytestmark = pytest.mark.slow

PLAIN_NBGRADER = """
del c["Autograde"]
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = "(?s).*"
c.Execute.iopub_timeout = 120
c.Execute.shutdown_kernel = "immediate"
"""


def wrong_answer_notebooks(submissions):
    """A solved notebook, a blank one, and as few as hold every wrong answer of the lesson."""
    yield from (submissions.solved("ko"), submissions.notebook({}))
    wrong = {exercise.id: exercise.of_kind("wrong") for exercise in submissions.exercises}
    for number in range(max(map(len, wrong.values()))):
        yield submissions.notebook(
            {id: variants[number].source for id, variants in wrong.items() if number < len(variants)},
            ["ko", "en"][number % 2],
        )


# nbgrader needs half an hour for them all, so CI compares the first few notebooks of three lessons.
COMPARED, MOST_COMPARED = [LESSON, "09_rule_agent", "12_agent_loop"], 3
if os.environ.get("COMPARE_ALL_LESSONS"):
    COMPARED, MOST_COMPARED = lesson_ids(SOLUTIONS)[1:], None


@pytest.mark.parametrize("lesson", COMPARED)
def test_scores_equal_nbgraders_cell_by_cell(lesson, room, tmp_path):
    if lesson not in lesson_ids(room.root / "source"):
        shutil.copytree(SOLUTIONS / lesson, tmp_path / "solutions" / lesson)
        room.course("class", ".", "--from", tmp_path / "solutions")
    submissions = Submissions(SOLUTIONS, lesson)
    for number, notebook in enumerate(islice(wrong_answer_notebooks(submissions), MOST_COMPARED)):
        room.submit(f"s{number:02}", notebook, lesson)
    peer = Class(shutil.copytree(room.root, room.root.with_name(f"peer {lesson}")))
    peer.configure(PLAIN_NBGRADER)
    room.course("grade", lesson)
    peer.nbgrader("autograde", lesson)
    assert room.scores() == peer.scores()
    for table in (
        "SELECT needs_manual_grade, count(*) FROM grade GROUP BY 1",
        "SELECT auto_comment, count(*) FROM comment GROUP BY 1",
    ):
        assert room.sql(table) == peer.sql(table)
    assert {row["status"] for row in room.rows(lesson).values()} == {"graded"}
