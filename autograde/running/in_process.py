"""Runs a notebook in this very process, for the browser. The caller makes a new Python for it, and throws that away."""

import importlib
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack, chdir
from pathlib import Path

from agentlib.machinery.watchdog import EndlessLoop, keep_watch
from autograde.running.limits import Limits
from autograde.running.messages import Response, Run, Step
from autograde.running.proctor import Proctor


class InProcess:
    def __init__(self, lesson_folder: Path, limits: Limits) -> None:
        self._folder, self._limits, self._stack = lesson_folder, limits, ExitStack()
        self._asleep, self._plain_sleep = 0.0, time.sleep

    def __enter__(self) -> "InProcess":
        scratch = self._stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        shutil.copytree(self._folder, scratch, ignore=shutil.ignore_patterns("*.ipynb"), dirs_exist_ok=True)
        self._stack.enter_context(chdir(scratch))
        sys.path.insert(0, scratch)
        importlib.import_module("checks")
        self._stack.callback(setattr, time, "sleep", time.sleep)
        vars(time).update(sleep=self._sleep)
        return self

    def _sleep(self, seconds: float) -> None:
        """Nothing watches from outside here, and a wait must be stopped as the grader would stop it."""
        self._asleep += seconds
        if self._asleep > self._limits.sleep_seconds:
            raise KeyboardInterrupt
        self._plain_sleep(seconds)

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def run(self, steps: dict[int, Step], showing_answers: set[int]) -> Run:
        run, proctor = Run(), Proctor()
        for index, step in steps.items():
            if index in showing_answers and run.stops:
                run.replies[index] = Response()
                continue
            self._asleep = 0
            watchdog = keep_watch(self._limits.cell_seconds)
            try:
                run.replies[index] = proctor.run(step)
            except EndlessLoop:
                run.replies[index] = Response()
            finally:
                watchdog.stop()
            if self._asleep > self._limits.sleep_seconds:
                run.stops[index] = "asleep"
            elif watchdog.fired or run.replies[index].met_endless_loop:
                run.stops[index] = "time"
        return run
