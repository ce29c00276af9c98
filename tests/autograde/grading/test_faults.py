"""A fault of ours, or of the machine, stops the run, names the cause, and changes nothing."""

import errno
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import FULL, LESSON, cell, make_zip

from autograde.classroom import staging
from autograde.grading import marking

pytestmark = pytest.mark.slow


@pytest.fixture
def refusal(room, lesson03):
    """A class that has been graded once. Calling this grades a resubmission, which must fail."""
    room.grade({"20260001.ipynb": lesson03.solved()})
    make_zip(room.root / "again.zip", {"20260001.ipynb": lesson03.notebook({}), "20260002.ipynb": lesson03.solved()})

    def refused(*options):
        before = room.everything()
        said = room.course("grade", "3", "again.zip", *options, succeeds=False)
        assert room.everything() == before
        return said

    return refused


@pytest.mark.parametrize("writes", [0, 1, 2, 4])
def test_a_disk_that_fills_up(writes, refusal, monkeypatch):
    real, left = Path.write_bytes, iter(range(writes))

    def write_bytes(path, data):
        if next(left, None) is None:
            real(path, b"")
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        return real(path, data)

    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    assert "No space left" in refusal()


def test_a_full_temporary_folder(refusal, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert "is full" in refusal()


def test_a_locked_gradebook(refusal, room):
    room.configure(f"c.CourseDirectory.db_url = {f'sqlite:///{room.root}/gradebook.db?timeout=0.1'!r}")
    with closing(sqlite3.connect(room.root / "gradebook.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "Close the program" in refusal()


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.97])
def test_a_gradebook_that_is_cut_short(share, refusal, room):
    data = (room.root / "gradebook.db").read_bytes()
    room.write("gradebook.db", data[: int(len(data) * share)])
    assert "Restore gradebook.db" in refusal()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("c.Limits.memory_mb = 10", "memory_mb is 10"),
        ("c.Limits.memory = 10", "memory"),
        ("c.Limits.cell_seconds = 'five'", "cell_seconds"),
        ("c.LateSubmissionPlugin.penalty_method = 'half'", "penalty_method"),
        ("c.MakeEdition.language = 'fr'", "'fr'"),
        ("c.ClearSolutions.code_stub = 3", "a bad setting"),
        ("c.CourseDirectory.db_url = 'nonsense'", "nbgrader_config.py"),
        (
            "c.CourseDirectory.directory_structure = '{student_id}/{nbgrader_step}/{assignment_id}'",
            "directory_structure",
        ),
        ("c.Limits.(", "nbgrader_config.py"),
    ],
)
def test_a_bad_setting(setting, cause, refusal, room):
    room.configure(setting)
    assert cause in refusal()


@pytest.mark.parametrize("engine", [[], ["--kernels"]])
def test_a_broken_checks_file(engine, refusal, room):
    room.write(f"source/{LESSON}/checks.py", "def (")
    assert "checks.py cannot be imported (SyntaxError" in refusal(*engine)


def test_a_lesson_that_needs_what_this_computer_lacks(refusal, room):
    with room.editing() as master:
        cell(master, "masked_test")["source"] += "\nimport not_installed_here"
    assert "No module named 'not_installed_here'" in refusal()


def test_a_bug_in_the_grader(refusal, monkeypatch):
    monkeypatch.setattr(marking, "examine", None)
    assert "The grader itself failed on attempt" in refusal()


def test_a_sheet_that_is_open_in_excel(refusal, room, monkeypatch):
    real = Path.open

    def locked(path, mode="r", *arguments, **options):
        if path.suffix == ".csv" and "+" in mode:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", locked)
    assert "Close any program that has it open" in refusal()


def test_a_run_that_is_killed_while_it_moves_files_is_finished_by_the_next_command(refusal, room, monkeypatch):
    real, left = shutil.move, iter(range(2))

    def move(source, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        real(source, target)

    with monkeypatch.context() as patched:
        patched.setattr(staging.shutil, "move", move)
        room.course("grade", "3", "again.zip", succeeds=False)
    room.course("grade", "3")
    assert room.outcomes() == {"20260001": ("graded", "0"), "20260002": ("graded", str(FULL))}
    assert "your choice" not in room.course("attempts", "3")


def test_a_test_that_the_model_answer_fails_is_said_to_be_in_doubt(room, lesson03):
    with room.editing() as master:
        cell(master, "masked_test")["source"] += "\nassert masked([]) is None"
    room.submit("a", lesson03.solved())
    assert room.course("grade", "3").startswith("The model answer in source/ fails masked_test")
    assert room.outcomes() == {"a": ("review", str(FULL - 2))}
