"""Feedback shows a mistake's words even when a hidden test fails, so they must be the course's, not the answer's."""

import sys
import traceback
from typing import Any

from agentlib.checking import Mistake
from autograde.running.messages import Step, file_name

_plain_init = Mistake.__init__


class Forgeries:
    """Notes each mistake that is made while a student's code is running."""

    def __init__(self) -> None:
        self._made: list[Mistake] = []
        self._trusted: set[str] = set()

        def init(mistake: Mistake, *arguments: Any, **options: Any) -> None:
            _plain_init(mistake, *arguments, **options)
            if self._is_in_students_code():
                self._made.append(mistake)

        Mistake.__init__ = init  # type: ignore[assignment, method-assign]

    def trust(self, step: Step) -> None:
        if step.role in ("course", "test"):
            self._trusted.add(step.compiled[0].co_filename if step.compiled else file_name(step.source))

    def includes(self, mistake: Mistake) -> bool:
        return type(mistake) is not Mistake or any(mistake is made for made in self._made)

    def _is_in_students_code(self) -> bool:
        for frame, _ in traceback.walk_stack(sys._getframe()):
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == "checks":
                return False  # They have reloaded the checks.
            if frame.f_code.co_filename.startswith("<cell-") and frame.f_code.co_filename not in self._trusted:
                return True
        return False
