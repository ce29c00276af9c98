"""Importing nbgrader is a quarter of the time that a class takes to grade, and much of it is never used here."""

import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

# nbgrader imports these at once, and the functions named here out of them. They bring in a web server and setuptools.
PUT_OFF = {
    **{
        f"nbgrader.server_extensions.{name}": ["load_jupyter_server_extension"]
        for name in ("assignment_list", "course_list", "formgrader", "validate_assignment")
    },
    "setuptools.archive_util": ["unpack_archive", "unpack_tarfile", "unpack_zipfile"],
    "requests": [],
    "yaml": [],
}
# Grading keeps most of what it makes, so frequent collections find nothing.
OBJECTS_BETWEEN_COLLECTIONS = 50_000
# A thread that a student's process has answered waits this long for the other threads, many times a notebook.
SWITCH_SECONDS = 0.0005


@contextmanager
def quickly() -> Iterator[None]:
    """For a block that makes many objects and little garbage, and may be the first to import nbgrader."""
    gc.disable()
    try:
        _import_nbgrader()
        yield
    finally:
        gc.freeze()
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
        sys.setswitchinterval(SWITCH_SECONDS)


def _import_nbgrader() -> None:
    stand_ins = [_StandIn(name) for name in PUT_OFF if name not in sys.modules]
    sys.modules.update({module.__name__: module for module in stand_ins})
    try:
        importlib.import_module("nbgrader.converters")
    finally:
        for module in stand_ins:
            module.step_aside()


class _StandIn(ModuleType):
    """Imports the real module when something of it is used."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in PUT_OFF[self.__name__]:
            return lambda *arguments, **options: self._real(name)(*arguments, **options)
        return self._real(name)

    def _real(self, name: str) -> Any:
        self.step_aside()
        return getattr(importlib.import_module(self.__name__), name)

    def step_aside(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
