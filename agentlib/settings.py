"""The model, its prices, and when a request may leave this computer."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# If this optional package is there, importing jsonschema spends two seconds on URL grammars
# that nothing in the course uses. A None in sys.modules makes it look absent.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]

MODEL = os.environ.get("AGENTLIB_MODEL") or "claude-haiku-5-5"

# US dollars per million tokens, from Anthropic's price list of December 2026.
PRICES = {
    "claude-haiku-5-5": {"input": 0.10, "output": 0.50},
    "claude-sonnet-5-6": {"input": 2.0, "output": 10.0},
    "claude-sonnet-4-6": {"input": 3.0, "output": 15.0},
}

CONTEXT_WINDOW = 1_000_000

# On the course's site, where there are no threads, other processes or sockets.
IN_BROWSER = sys.platform == "emscripten"
BROWSER_DRIVE = Path("/drive")

_running_checks = 0


@contextmanager
def offline_only() -> Iterator[None]:
    global _running_checks
    _running_checks += 1
    try:
        yield
    finally:
        _running_checks -= 1


def in_check() -> bool:
    return _running_checks > 0


def must_stay_offline() -> bool:
    """True during a check, a test or grading, whatever the notebook asks for."""
    return in_check() or bool(os.environ.get("AGENTLIB_OFFLINE") or os.environ.get("NBGRADER_EXECUTION"))


def in_nbval() -> bool:
    return "::Cell " in os.environ.get("PYTEST_CURRENT_TEST", "")


def started_live() -> bool:
    """True under `course start --live` or `--local`. A key in the environment is never enough."""
    return os.environ.get("AGENTLIB_LIVE") == "1" or bool(local_model())


def local_model() -> str:
    """The MODEL of `course start --local MODEL`. It then answers in place of every Claude."""
    return os.environ.get("AGENTLIB_LOCAL", "")


def number_setting(name: str, default: float) -> float:
    text = os.environ.get(name) or default
    try:
        if float(text) >= 0:
            return float(text)
    except ValueError:
        pass
    raise ValueError(f"{name} is {text!r}. Set it to a number such as {default:g}, or unset it.")
