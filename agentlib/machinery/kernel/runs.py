"""What this kernel has been asked to run, and when."""

import math
import time
from datetime import datetime

from agentlib.pictures.canvas import current_shell
from agentlib.settings import IN_BROWSER

# A cell that starts this soon after the last one ended was waiting behind it, as under Run All.
QUEUED_SECONDS = 0.4

_last_run: dict[str, float] = {}
_ended = 0.0
_was_queued = False


def cell_started(source: str) -> None:
    global _was_queued
    _was_queued = is_queued()
    _last_run[source] = time.time()


def is_queued() -> bool:
    """Of a cell that is about to start."""
    return time.monotonic() - _seconds_on_the_way() - _ended < QUEUED_SECONDS


def _seconds_on_the_way() -> float:
    """On the site the page keeps the queue, and a busy one is slow to pass a cell on. It has the same clock."""
    sent = current_shell().kernel.get_parent().get("header", {}).get("date") if IN_BROWSER else None
    return max(time.time() - datetime.fromisoformat(sent).timestamp(), 0) if sent else 0


def cell_ended() -> None:
    global _ended
    _ended = time.monotonic()


def forget_last_cell() -> None:
    """For one that the learner did not ask for: the next is not run along with it."""
    global _ended
    _ended = -math.inf


def are_watched() -> bool:
    """They are from the set-up on."""
    return bool(_last_run)


def was_queued() -> bool:
    return _was_queued


def sources_run_since(moment: float) -> list[str]:
    return [source for source, when in _last_run.items() if when > moment and source.strip()]
