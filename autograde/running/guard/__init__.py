"""Confinement by Python's audit hooks, for every system that Landlock does not cover.

It sees only what goes through Python, so it stops accidents and casual tries, and not a determined attacker.
A child Python loads this package apart from the course, so it imports only the standard library and its own files.
"""

import os
import sys
from collections.abc import Iterable
from typing import Any

from .files import Files
from .network import Network
from .programs import Programs

PROTECTIONS = ["reading", "writing", "network", "signals"]


def install(folder: str | os.PathLike[str], readable: Iterable[str | os.PathLike[str]]) -> None:
    """For good: a hook cannot be removed. Code may then change only `folder`, and read only that and `readable`."""
    files = Files(os.fspath(folder), [os.fspath(path) for path in readable])
    rule_for = (files.watch() | Network().watch() | Programs(files).watch()).get

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if rule := rule_for(event):
            rule(*arguments)

    sys.addaudithook(hook)
