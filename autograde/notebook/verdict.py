"""What came of one test. It is a value: a cell's output is drawn from it, and never read back."""

from dataclasses import dataclass
from typing import Literal

from agentlib.checking import HiddenTestFailed, Mistake
from autograde.notebook.outputs import Output, error_output

Outcome = Literal["passed", "partial", "failed", "not_attempted"]


class PartlyRight(HiddenTestFailed):
    """From a test that has a mistake to name, and still gives some of its points."""

    credit: float = 0


@dataclass(frozen=True)
class Verdict:
    """`example` shows the failure. When `hidden`, it holds a hidden test's input, and only instructors may see it.

    `credit` is the number that a test ended with, which nbgrader takes for its points, or that of a `PartlyRight`.
    """

    exercise: str
    outcome: Outcome
    mistake: Mistake | None = None
    example: tuple[str, ...] = ()
    hidden: bool = False
    credit: float | None = None

    def points(self, most: float) -> float | None:
        """None if the test gave more than it is worth."""
        if self.credit is not None:
            return self.credit if self.credit <= most else None
        return most if self.outcome == "passed" else 0

    def sentences(self, language: str) -> tuple[str, str]:
        """What went wrong, and a nudge."""
        if not self.mistake:
            return "", ""
        return self.mistake.ko if language == "ko" else self.mistake.en

    def as_outputs(self, language: str) -> list[Output]:
        if not self.mistake:
            return []
        what, nudge = self.sentences(language)
        mark = "○" if self.outcome == "not_attempted" else "✗"
        lines = [f"{mark} {what}", *(f"    {line}" for line in self.example), f"  {nudge}"]
        return [error_output("HiddenTestFailed" if self.hidden else "CheckFailed", what, lines)]
