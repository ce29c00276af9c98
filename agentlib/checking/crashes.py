"""Recognises an error by making it again."""

from collections.abc import Callable


def fails_like(error: BaseException, slip: Callable[..., object], *arguments: object) -> bool:
    """Whether `slip` raises this very error. Wording differs between versions, so the running Python supplies it."""
    try:
        slip(*arguments)
    except Exception as model:
        return (type(model), str(model)) == (type(error), str(error))
    return False
