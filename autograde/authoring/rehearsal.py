"""Plays a lesson in this process, so that any answer can be tried at any exercise. One lesson per process."""

import gc
import importlib
import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentlib.checking import undefined
from agentlib.languages import say
from agentlib.machinery.watchdog import Watchdog
from agentlib.settings import number_setting
from autograde import CourseError
from autograde.authoring.master import Exercise, exercises, read_lesson
from autograde.authoring.pipeline import graded_template
from autograde.notebook.cells import Cell, is_answer
from autograde.notebook.verdict import Verdict
from autograde.running.messages import Response
from autograde.running.proctor import Proctor
from autograde.running.steps import step_for


@contextmanager
def rehearse(folder: Path) -> Iterator["Rehearsal"]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = Path(shutil.copytree(folder, Path(scratch) / "내 과제 folder"))
        os.environ.update(AGENTLIB_OFFLINE="1", IPYTHONDIR=str(Path(scratch) / "ipython"))
        sys.path.insert(0, str(copy))
        rehearsal = Rehearsal(folder)
        gc.freeze()  # What has been imported would make each collection slow.
        with chdir(copy):
            yield rehearsal


def _checks_in(folder: Path) -> dict[str, Any]:
    """The names in checks.py, which an instructor's own lesson may lack."""
    try:
        return vars(importlib.import_module("checks")) if (folder / "checks.py").is_file() else {}
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith("checks.py")
        ]
        place = "".join(f":{line}" for line in lines[-1:])
        cause = f"checks.py{place}: {type(error).__name__}: {error}"
        raise CourseError(say(f"{cause}. 고친 뒤 다시 실행하세요.", f"{cause}. Correct it, and try again.")) from None


@dataclass
class Played:
    """With no `reply`, `cell` is an answer that is about to run."""

    cell: Cell
    reply: Response | None = None


class Rehearsal:
    def __init__(self, folder: Path) -> None:
        self.master = read_lesson(folder.parent, folder.name)
        self.exercises = {exercise.id: exercise for exercise in exercises(self.master)}
        self.template = graded_template(folder.parent, folder.name)
        self.checks = _checks_in(folder)
        self._proctor = Proctor()
        self.names = self._proctor.interpreter.names
        self._spaces = [self._proctor.interpreter.names, self._proctor.course_names, self._proctor.answers]
        self._fresh = self._saved()
        self._language = "en"

    def play(self, language: str, solved: bool) -> Iterator[Played]:
        self._language = language
        self._restore(self._fresh)
        for cell in self.template.editions[language]:
            if cell["cell_type"] == "code":
                if is_answer(cell):
                    yield Played(cell)
                yield Played(cell, self.run(cell, self.template.solutions.get(cell["id"]) if solved else None))

    def run(self, cell: Cell, source: str | None = None) -> Response:
        step = step_for(cell if source is None else {**cell, "source": source}, self.template, self._language)
        watchdog = Watchdog(number_setting("AGENTLIB_CELL_SECONDS", 20))
        try:
            return self._proctor.run(step)
        finally:
            watchdog.stop()

    def attempt(self, exercise: Exercise, *sources: str, **names: Any) -> list[Verdict]:
        """The verdict of each test of `exercise`. The notebook's names are put back afterwards."""
        before = self._saved()
        try:
            self._proctor.interpreter.names.update(names)
            for source in sources:
                self.run(self.template.by_id[exercise.id], source)
            return [verdict for test in self.template.tests[exercise.id] if (verdict := self.run(test).verdict)]
        finally:
            self._restore(before)

    def passes(self, exercise: Exercise, source: str, **names: Any) -> list[bool]:
        return [verdict.outcome == "passed" for verdict in self.attempt(exercise, source, **names)]

    def _saved(self) -> list[dict[str, Any]]:
        return [dict(space) for space in self._spaces]

    def _restore(self, saved: list[dict[str, Any]]) -> None:
        for space, names in zip(self._spaces, saved, strict=True):
            space.clear()
            space.update(names)
        undefined.forget()
