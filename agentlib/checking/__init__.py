"""What a lesson's `checks.py` is written with."""

from agentlib.checking.check import check
from agentlib.checking.compare import same
from agentlib.checking.mistakes import CheckFailed, HiddenTestFailed, Mistake, NotAttempted
from agentlib.checking.questions import judge, predict
from agentlib.checking.trial import Trial
from agentlib.checking.undefined import explain_error

__all__ = [
    "CheckFailed",
    "HiddenTestFailed",
    "Mistake",
    "NotAttempted",
    "Trial",
    "check",
    "explain_error",
    "judge",
    "predict",
    "same",
]
