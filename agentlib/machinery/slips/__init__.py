"""Puts the errors that beginners make into a sentence that points at the place and says what to type.

Nothing here goes by Python's wording, which changes between versions. An error that is not understood gets no sentence.
"""

from agentlib.machinery.slips.slip import Slip


def explain(error: BaseException, source: str = "") -> Slip | None:
    """`source` is needed for a cell that could not be compiled."""
    from agentlib.machinery.slips import runtime, syntax

    try:
        return syntax.explain(source) if source else runtime.explain(error)
    except Exception:  # Python's own message is there already, and must not be buried under one of ours.
        return None
