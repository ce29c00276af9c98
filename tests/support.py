"""Runs the commands as their users do, and looks at what they leave behind."""

import csv
import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

from autograde.files import as_json

ROOT = Path(__file__).resolve().parents[1]
SOLUTIONS = ROOT / "solutions"
LESSON = "03_shared_state"
FULL = 11


def run(*command, cwd, succeeds=True, env=None, input=""):
    environment = {**os.environ, "LANGUAGE": "", "LC_ALL": "C.UTF-8", "PYTHONIOENCODING": "utf-8", **(env or {})}
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment,
        input=input,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done


def course(*arguments, succeeds=True, **options):
    done = run(sys.executable, "-m", "course", *arguments, succeeds=succeeds, **options)
    assert "Traceback" not in done.stderr
    return done.stdout if succeeds else done.stderr


def load(path):
    notebook = json.loads(path.read_bytes())
    for entry in notebook["cells"]:
        entry["source"] = "".join(entry["source"])
    return notebook


def cell(notebook, id):
    return next(entry for entry in notebook["cells"] if entry.get("id") == id)


def code(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}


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

    def course(self, *arguments, **options):
        return course(*arguments, cwd=self.root, **options)

    def nbgrader(self, *arguments, **options):
        return run(sys.executable, "-m", "nbgrader", *arguments, cwd=self.root, **options)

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
