"""A student copy as the template of repositories that are named, and cloned, as GitHub Classroom does it."""

import shutil

import pytest
from support import FULL, LESSON, run

from autograde.files import as_json

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("git"), reason="needs git")]


def git(folder, *arguments):
    return run("git", "-c", "user.name=A", "-c", "user.email=a@example.invalid", *arguments, cwd=folder).stdout


def commit(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Work", "--allow-empty")
    return git(folder, "ls-files").splitlines()


def test_students_push_their_work_and_nothing_private_and_it_is_graded(room, lesson03, tmp_path):
    template, clones, solved = tmp_path / "template", tmp_path / "agent-submissions", as_json(lesson03.solved())
    work = f"work/{LESSON}/{LESSON}.ipynb"
    git(tmp_path, "init", "-q", template)
    room.course("student-copy", template, "--through", "3")
    given = commit(template, {work: solved})
    assert work not in given
    private = ["work/backups/a/a.ipynb", "work/.course/progress.json", f"work/{LESSON}/.env", "api.key"]
    private += [f"work/{LESSON}/__pycache__/a.pyc", f"work/{LESSON}/.ipynb_checkpoints/a.ipynb"]
    in_place = f"notebooks/en/{LESSON}/{LESSON}.ipynb"
    pushed = {"ann-lee": {work: solved}, "Jun99": {in_place: solved}, "lee": {}, "bo-lee": {work: solved}}
    for login, files in pushed.items():
        git(tmp_path, "clone", "-q", template, clones / f"agent-{login}")
        assert {*commit(clones / f"agent-{login}", files | dict.fromkeys(private, b"x"))} == {*given, *files}
    roster = room.write("roster.csv", "Student ID,Name,Username\n1,Ann,ann-lee\n2,Jun,jun99\n3,Lee,lee\n")
    assert "the login in agent-bo-lee is not on the roster" in room.course("grade", "3", clones, "--roster", roster)
    assert room.outcomes() == {"1": ("graded", str(FULL)), "2": ("graded", str(FULL)), "3": ("missing", "")}
