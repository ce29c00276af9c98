"""Importing nbgrader is a quarter of the time that a class takes to grade, and much of it is never used here."""

import gc
import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

# nbgrader imports these at once, for one function or three. They bring in a web server and setuptools.
PUT_OFF = {
    **{
        f"nbgrader.server_extensions.{name}": ["load_jupyter_server_extension"]
        for name in ("assignment_list", "course_list", "formgrader", "validate_assignment")
    },
    "setuptools.archive_util": ["unpack_archive", "unpack_tarfile", "unpack_zipfile"],
}


@contextmanager
def quickly() -> Iterator[None]:
    """For a block that makes many objects and little garbage, and may be the first to import nbgrader."""
    gc.disable()
    try:
        _import_nbgrader()
        yield
    finally:
        gc.freeze()
        gc.enable()


def _import_nbgrader() -> None:
    stand_ins = {name: ModuleType(name) for name in PUT_OFF if name not in sys.modules}
    for name, module in stand_ins.items():
        vars(module).update({function: _on_first_call(name, function) for function in PUT_OFF[name]})
    sys.modules.update(stand_ins)
    try:
        importlib.import_module("nbgrader.utils")
    finally:
        for name in stand_ins:
            del sys.modules[name]


def _on_first_call(module: str, function: str) -> Callable[..., Any]:
    return lambda *arguments, **options: getattr(importlib.import_module(module), function)(*arguments, **options)
