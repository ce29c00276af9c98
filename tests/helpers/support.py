"""Runs the commands as their users do, and looks at what they leave behind."""

import csv
import functools
import html
import io
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import chdir, closing, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import forked
from filelock import FileLock
from nbgrader import api
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateFeedback
from nbgrader.coursedir import CourseDirectory

from agentlib.languages import language, set_language
from autograde.classroom.folder import Classroom
from autograde.files import as_json
from course.cli import main

ROOT = Path(__file__).resolve().parents[2]
SOLUTIONS = ROOT / "solutions"
LESSON = "03_shared_state"
FULL = 11
NINE = "09_rule_agent"
ZERO = 'c.LateSubmissionPlugin.penalty_method = "zero"'
# So that a phrase can be found in a summary. One test narrows it.
SCREEN = {"COLUMNS": "1000"}

# nbgrader starts a program to learn this, for every new gradebook.
api.get_alembic_version = functools.cache(api.get_alembic_version)


def environment_with(env):
    return {**os.environ, **SCREEN, "LANGUAGE": "", "LC_ALL": "C.UTF-8", "PYTHONIOENCODING": "utf-8", **(env or {})}


def run(*command, cwd, succeeds=True, env=None, input=""):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment_with(env),
        input=input,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done


def course(*arguments, succeeds=True, **options):
    """In a process of its own, for what needs its own environment, terminal or end."""
    done = run(sys.executable, "-m", "course", *arguments, succeeds=succeeds, **options)
    assert "Traceback" not in done.stderr
    return done.stdout if succeeds else done.stderr


def in_process(*arguments, cwd, succeeds=True, input=""):
    """As `course`, without the seconds that it takes to load nbgrader."""
    said, failed, spoken = io.StringIO(), io.StringIO(), language()
    with (
        chdir(cwd),
        patch.dict(os.environ, SCREEN, LANGUAGE="en"),
        patch.object(sys, "stdin", io.StringIO(input)),
        redirect_stdout(said),
        redirect_stderr(failed),
    ):
        code = main(list(map(str, arguments)))
    set_language(spoken)
    assert (code == 0) == succeeds, said.getvalue() + failed.getvalue()
    return said.getvalue() if succeeds else failed.getvalue()


def built_once(tmp_path_factory, name, build):
    """A folder that `build` fills for all the workers of a run. Tests copy it before they change it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / name
    with FileLock(folder.with_suffix(".lock")):
        if not folder.with_suffix(".done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            folder.with_suffix(".done").touch()
    return folder


def sampled(lessons, *numbers):
    """For a costly test of lessons that the gate and nbval all play anyway. EVERY_LESSON=1 takes them all."""
    return [lesson for lesson in lessons if os.environ.get("EVERY_LESSON") or lesson[:2] in numbers]


def load(path):
    notebook = json.loads(path.read_bytes())
    for entry in notebook["cells"]:
        entry["source"] = "".join(entry["source"])
    return notebook


def cell(notebook, id):
    return next(entry for entry in notebook["cells"] if entry.get("id") == id)


def code(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}


def graded_cell(id, source, kind="code", points=None, **flags):
    """As JupyterLab's Create Assignment panel makes it."""
    nbgrader = {"grade": False, "solution": False, "locked": False, "task": False, "grade_id": id, "schema_version": 3}
    nbgrader |= flags | ({} if points is None else {"points": points})
    made = code(source) if kind == "code" else {"cell_type": kind, "source": source}
    return {**made, "id": f"uuid-{id}", "metadata": {"nbgrader": nbgrader}}


def prose(id, source):
    return {"cell_type": "markdown", "id": id, "source": source, "metadata": {}}


def text_of(page):
    body = re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "", page.read_text(encoding="utf-8"))
    return " ".join(html.unescape(body).split())


def insert_after(notebook, id, new):
    notebook["cells"].insert(notebook["cells"].index(cell(notebook, id)) + 1, new)


def as_bytes(content):
    return content if isinstance(content, bytes) else as_json(content)


def make_zip(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, as_bytes(content))
    return path


class Class:
    def __init__(self, root):
        self.root = root

    def submit(self, student, content, lesson=LESSON, name=None):
        path = self.root / "submitted" / student / lesson / (name or f"{lesson}.ipynb")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        return path

    def configure(self, text):
        with (self.root / "nbgrader_config.py").open("a", encoding="utf-8") as file:
            file.write(f"\n{text}\n")

    def course(self, *arguments, succeeds=True, **options):
        """In this process unless it needs its own environment."""
        return (course if options else in_process)(*arguments, cwd=self.root, succeeds=succeeds, **options)

    def write(self, name, content):
        (self.root / name).write_bytes(content.encode() if isinstance(content, str) else as_bytes(content))
        return self.root / name

    def grade(self, entries, *arguments, lesson=LESSON, name="download.zip", **options):
        return self.course("grade", lesson, make_zip(self.root / name, entries), *arguments, **options)

    def outcomes(self, lesson=LESSON):
        return {id: (row["status"], row["score"]) for id, row in self.rows(lesson).items()}

    def mark(self, student, name, score, lesson=LESSON):
        """As Formgrader does."""
        with Gradebook(f"sqlite:///{self.root / 'gradebook.db'}") as book:
            grade = book.find_grade(name, lesson, lesson, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            book.db.commit()

    @contextmanager
    def editing(self, lesson=LESSON):
        path = self.root / "source" / lesson / f"{lesson}.ipynb"
        master = load(path)
        yield master
        path.write_bytes(as_json(master))

    def feedback(self, lesson=LESSON):
        """What each student reads, after nbgrader's own converter has run."""
        config = Classroom(self.root).config
        folders = CourseDirectory(root=str(self.root), assignment_id=lesson, config=config)
        GenerateFeedback(coursedir=folders, config=config, force=True).start()
        pages = self.root.glob(f"feedback/*/{lesson}/*.html")
        return {page.parents[1].name: text_of(page) for page in pages}

    def everything(self):
        paths = (
            path for path in self.root.rglob("*") if path.is_file() and path.name != "lock" and path.suffix != ".pyc"
        )
        return {path: path.read_bytes() for path in paths}

    def nbgrader(self, *arguments, succeeds=True, env=None):
        if not forked.CAN_FORK:
            return run(sys.executable, "-m", "nbgrader", *arguments, cwd=self.root, succeeds=succeeds, env=env)
        done = forked.nbgrader(list(map(str, arguments)), self.root, environment_with(env))
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done

    def rows(self, lesson=LESSON):
        with (self.root / "grades" / f"{lesson}.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student_id"]: row for row in csv.DictReader(file)}

    def autograded(self, student, lesson=LESSON):
        return load(self.root / "autograded" / student / lesson / f"{lesson}.ipynb")

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.root / "gradebook.db")) as database, database:
            return database.execute(statement, values).fetchall()

    def scores(self):
        """{(student, cell): (automatic score, score by hand)}"""
        rows = self.sql(
            "SELECT a.student_id, c.name, g.auto_score, g.manual_score FROM grade g JOIN base_cell c ON c.id = g.cell_id "
            "JOIN submitted_notebook n ON n.id = g.notebook_id JOIN submitted_assignment a ON a.id = n.assignment_id"
        )
        return {(student, name): (automatic, by_hand) for student, name, automatic, by_hand in rows}
