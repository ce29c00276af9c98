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
def taping(is_visible: bool) -> Iterator[float]:
    """Around a check. Gives the seconds that recording its examples may add to it."""
    global _allowance
    outer = _allowance
    if not is_visible:
        _allowance = None
    elif not in_check() and is_attended():
        from agentlib.machinery.steps.tape import Allowance

        _allowance = Allowance()
    try:
        yield _allowance.seconds if _allowance else 0
    finally:
        _allowance = outer


def new_tape(names: dict[str, Any]) -> "Tape | None":
    return _allowance.new_tape(names) if _allowance else None


def tracer() -> Any:
    """For a thread that runs part of an example."""
    return sys.gettrace() if _allowance else None
