"""Puts a child Python under its parent's guard. Python imports this name at start, from the PYTHONPATH that it is given."""

import importlib.util
import json
import os
import sys
from pathlib import Path


def _guard_this_python() -> None:
    here = Path(__file__).parent
    sys.path.remove(str(here))
    spec = importlib.util.spec_from_file_location("course_guard", here / "__init__.py")
    assert spec and spec.loader
    guard = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(guard)
    folder, readable, path = json.loads(os.environ.pop(guard.programs.ORDERS))
    guard.install(folder, readable)
    os.environ["PYTHONPATH"] = os.pathsep.join(path)
    sys.path[:0] = map(os.path.abspath, path)


if __name__ == "sitecustomize":
    try:
        _guard_this_python()
    except BaseException as error:
        # Python would print the error and go on, unguarded.
        print(f"This Python could not be confined: {error!r}", file=sys.stderr, flush=True)
        os._exit(1)
