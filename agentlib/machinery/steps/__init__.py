"""Stepping through a run. This file only decides whether to record: the others are imported when it does."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from agentlib.pictures.canvas import is_attended, shows_html
from agentlib.settings import in_check, in_nbval

if TYPE_CHECKING:
    from agentlib.machinery.steps.tape import Allowance, Tape

_allowance: "Allowance | None" = None


def show_steps() -> AbstractContextManager[None]:
    """Run the block of `with show_steps():` once, and draw it step by step, to be read forwards and backwards."""
    if not shows_html() or in_nbval() or in_check():
        return nullcontext()
    from agentlib.machinery.steps.block import Block

    return Block()


@contextmanager
def taping(is_visible: bool, at_any_cost: bool = False) -> Iterator["Allowance | None"]:
    """Around a check. Gives the allowance for recording its examples, if it has one of its own."""
    global _allowance
    outer, own = _allowance, None
    if not is_visible:
        _allowance = None
    elif not in_check() and is_attended():
        from agentlib.machinery.steps.tape import Allowance

        _allowance = own = Allowance(at_any_cost)
    try:
        yield own
    finally:
        _allowance = outer


def new_tape(names: dict[str, Any]) -> "Tape | None":
    return _allowance.new_tape(names) if _allowance else None


def tracer() -> Any:
    """For a thread that runs part of an example."""
    return sys.gettrace() if _allowance else None
