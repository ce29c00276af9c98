"""What the guard's rules have in common."""

import errno
import functools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, NoReturn

# By audit event. A rule takes the event's arguments, and raises to refuse.
Rules = dict[str, Callable[..., object]]
WORDS = "Not allowed while a notebook is graded"
# Refusals that no PermissionError carries to the end of the cell. The worker reports them.
unraised: list[OSError] = []


def refuse(what: object) -> NoReturn:
    """With the kind of error that the system gives under Landlock."""
    raise PermissionError(errno.EACCES, WORDS, what)


def refusing(*events: str) -> Rules:
    return {event: lambda *arguments, event=event: refuse(event) for event in events}


def add_event(module: ModuleType, name: str) -> None:
    """For a function that Python does not audit, or not in every version."""
    if original := getattr(module, name, None):

        @functools.wraps(original)
        def audited(*arguments: Any, **options: Any) -> Any:
            sys.audit(f"{module.__name__}.{name}", *arguments, *options.values())
            return original(*arguments, **options)

        setattr(module, name, audited)


class Permit(threading.local):
    """Lets one thread through a rule, for the length of a call that has been vetted as a whole."""

    is_held = False

    @contextmanager
    def held(self) -> Iterator[None]:
        self.is_held = True
        try:
            yield
        finally:
            self.is_held = False

    def needed_for(self, *events: str) -> Rules:
        return {event: lambda *arguments, event=event: self.is_held or refuse(event) for event in events}
