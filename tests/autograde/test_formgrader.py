"""Formgrader's lists and buttons, through the API that its pages call, in turn with the course's commands."""

import logging
from contextlib import chdir
from types import SimpleNamespace

import pytest
from nbgrader.apps.api import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from nbgrader.server_extensions.formgrader.handlers import SubmissionHandler
from support import FULL, LESSON, ZERO, text_of

from autograde.classroom.folder import Classroom

pytestmark = pytest.mark.slow


def formgrader(room):
    config = Classroom(room.root).config
    log = logging.Logger("formgrader")
    with chdir(room.root):
        api = NbGraderAPI(CourseDirectory(root=str(room.root), config=config), config=config, log=log)
    return api


def refusal(result):
    assert not result["success"] and "Traceback" not in str(result), result
    return " ".join(result["log"].split())


def test_each_list_and_button(room, lesson03, tmp_path):
    room.configure(f"{ZERO}\nc.Exchange.root = {str(tmp_path)!r}")
    room.course("due", "3", "2026-03-02 15:00Z")
    room.submit("late", lesson03.solved()).with_name("timestamp.txt").write_bytes(b"2026-03-03 00:00:00.123456 UTC")
    room.submit("pdf", b"%PDF-1.7")
    api = formgrader(room)
    assert "Press Autograde" in refusal(api.generate_feedback(LESSON))
    graded = api.autograde(LESSON, "late")
    assert graded["success"] and f"0 / {FULL}" in graded["log"] and "exporter_class" not in graded["log"]
    assert "it is a PDF" in refusal(api.autograde(LESSON, "pdf"))

    def scores():
        lists = [
            api.get_submissions(LESSON),
            [api.get_submission(LESSON, "late")],
            api.get_notebook_submissions(LESSON, LESSON),
            api.get_student_notebook_submissions("late", LESSON),
            api.get_student_submissions("late"),
            api.get_students(),
        ]
        averages = [api.get_assignment(LESSON), *api.get_notebooks(LESSON)]
        return {rows[0]["score"] for rows in lists} | {row["average_score"] for row in averages}

    late, pdf = api.get_submissions(LESSON)
    assert scores() == {0} and late["autograded"] and "late penalty of 11" in late["display_timestamp"]
    assert not pdf["autograded"] and "it is a PDF" in pdf["display_timestamp"]
    with api.gradebook as gradebook:
        page = SimpleNamespace(api=api, coursedir=api.coursedir, gradebook=gradebook, get_status=lambda: 200)
        page.settings, page.path_args = {}, [gradebook.find_submission_notebook(LESSON, LESSON, "late").id]
        SubmissionHandler.on_finish(page)
    live = room.root / "autograded" / "late" / LESSON
    assert (live / "checks.py").is_file() and not (live / f"{LESSON}.ipynb").stat().st_mode & 0o222
    room.mark("late", "masked_test", 1)
    assert api.get_submission(LESSON, "late")["score"] == 0
    with Classroom(room.root).locked():
        assert api.get_submissions(LESSON)[0]["score"] == 0
        assert "Another `course` command" in refusal(api.autograde(LESSON, "late"))
        assert "Another `course` command" in refusal(api.generate_feedback(LESSON))
    assert room.autograded("late")
    assert "course feedback" in refusal(api.release_feedback(LESSON))

    room.configure('c.CourseDirectory.course_id = "default_course"')
    api = formgrader(room)
    assert "Generate Feedback first" in refusal(api.release_feedback(LESSON))
    room.course("feedback", "3")
    zipped = (room.root / "feedback" / f"{LESSON}.zip").read_bytes()
    # As the Edit button does.
    with api.gradebook as gradebook:
        gradebook.update_or_create_assignment(LESSON, duedate="2026-04-01T00:00 +0000")
    released = api.release_feedback(LESSON, "late")
    [page] = tmp_path.glob("default_course/feedback/*.html")
    assert (
        released["success"]
        and "cannot fetch" in " ".join(released["log"].split())
        and f"Score: 10 / {FULL}" in text_of(page)
    )
    assert scores() == {10} and api.generate_feedback(LESSON, "late")["success"]
    assert (room.root / "feedback" / f"{LESSON}.zip").read_bytes() != zipped
