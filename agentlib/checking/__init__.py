"""What a lesson's `checks.py` is written with."""

from agentlib.checking.check import check
from agentlib.checking.compare import same
from agentlib.checking.crashes import fails_like
from agentlib.checking.display import show_failure
from agentlib.checking.histories import blocks_in, meaning
from agentlib.checking.mistakes import (
    MISSPELT_INIT,
    NO_ANSWER,
    NO_RETURN,
    NO_SELF,
    CheckFailed,
    HiddenTestFailed,
    Mistake,
    NotAttempted,
)
from agentlib.checking.trial import Trial
from agentlib.checking.undefined import explain_error
from agentlib.checking.values import judge, predict

__all__ = [
    "MISSPELT_INIT",
    "NO_ANSWER",
    "NO_RETURN",
    "NO_SELF",
    "CheckFailed",
    "HiddenTestFailed",
    "Mistake",
    "NotAttempted",
    "Trial",
    "blocks_in",
    "check",
    "explain_error",
    "fails_like",
    "judge",
    "meaning",
    "predict",
    "same",
    "show_failure",
]
