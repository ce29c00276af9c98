"""Plays a lesson in this process, so that any answer can be tried at any exercise. One lesson per process."""

import builtins
import getpass
import os
import re
import shutil
import sys
import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path

import autograde  # isort: skip  # noqa: F401  (before nbformat, which is then quick to import)
import nbformat
from IPython.core.error import StdinNotImplementedError

from agentlib.checking import undefined
from autograde.build import editions
from autograde.lesson import exercises, grade_id, is_answer, read_lesson
from autograde.outputs import first_error
from autograde.shell import start_shell


def nobody_to_ask(*args, **kwargs):
    raise StdinNotImplementedError("raw_input was called, but this frontend does not support input requests.")


@contextmanager
def rehearse(folder):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = Path(shutil.copytree(folder, Path(scratch) / "내 과제 folder"))
        os.environ.update(AGENTLIB_OFFLINE="1", IPYTHONDIR=str(Path(scratch) / "ipython"))
        builtins.input = getpass.getpass = nobody_to_ask
        sys.path.insert(0, str(copy))
        rehearsal = Rehearsal(folder)
        with chdir(copy):
            yield rehearsal


class Rehearsal:
    def __init__(self, folder):
        self.master = read_lesson(folder.parent, folder.name)
        self.exercises = {exercise.id: exercise for exercise in exercises(self.master)}
        self.editions = {
            path.parts[0]: nbformat.reads(data.decode(), 4)
            for path, data in editions(folder.parent, [folder.name]).items()
            if path.suffix == ".ipynb"
        }
        self.shell = start_shell()
        self._fresh = dict(self.shell.user_ns)

    def play(self, language, solved):
        """Yields (cell, None) before an answer cell runs, and (cell, outputs) after any code cell has."""
        self._restore(self._fresh)
        for cell in self.editions[language].cells:
            if cell.cell_type == "code":
                if is_answer(cell):
                    yield cell, None
                yield cell, self.shell.run(cell.source if is_answer(cell) and not solved else self.solved_source(cell))

    def solved_source(self, cell):
        """With the solution, or with the hidden tests."""
        return next((master.source for master in self.master.cells if grade_id(master) == cell.id), cell.source)

    def attempt(self, exercise, *sources, **names):
        """For each test of `exercise`, its error or None. The notebook's names are put back afterwards."""
        before = dict(self.shell.user_ns)
        try:
            self.shell.user_ns.update(names)
            for source in sources:
                self.shell.run(source)
            return [first_error(self.shell.run(test.source)) for test in exercise.tests]
        finally:
            self._restore(before)

    def _restore(self, names):
        self.shell.user_ns.clear()
        self.shell.user_ns.update(names)
        undefined._unfinished.clear()


def mistake_name(error):
    named = error and re.match(r"\[(\w+)\]", error["evalue"])
    return named[1] if named else error and error["ename"]


def checked_names(exercise):
    """The names that the answer defines and its visible checks are given."""
    given = {name for test in exercise.tests for name in re.findall(r"\w+", test.source.partition("###")[0])}
    defined = re.findall(r"^(?:(?:async )?def |class )(\w+)|^(\w+) *=", exercise.answer.source, re.MULTILINE)
    return sorted(given & {name for pair in defined for name in pair})
