"""What a `questions.py` is written with. A family is a function from a seed to a question."""

from agentlib.checking import Mistake
from autograde.questions.families import family
from autograde.questions.kinds import choice, mending, prediction, writing

__all__ = ["Mistake", "choice", "family", "mending", "prediction", "writing"]
