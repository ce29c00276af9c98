"""For the tests and for nbval's kernels alike: nothing may reach the real API, or a key on this computer."""

import compileall
import gc
import os
import tempfile
from pathlib import Path

import pytest

collect_ignore_glob = ["solutions/*/output"]

for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "AGENTLIB_"))]:
    del os.environ[name]
_no_profiles = tempfile.TemporaryDirectory()
os.environ.update(AGENTLIB_OFFLINE="1", ANTHROPIC_CONFIG_DIR=_no_profiles.name, ANTHROPIC_BASE_URL="http://127.0.0.1:9")


def pytest_sessionstart():
    """Under PYTHONDONTWRITEBYTECODE, each of the hundreds of processes that tests start would compile the course anew."""
    for package in ("agentlib", "autograde", "course"):
        compileall.compile_dir(Path(__file__).with_name(package), quiet=2)


def pytest_collection_finish():
    """The SDK and nbgrader are millions of objects, which each full collection would visit again."""
    gc.freeze()


def pytest_configure(config):
    """The slow tests run only when tests are chosen: with -m, with -k or by path."""
    if not (config.option.markexpr or config.option.keyword or config.args_source == pytest.Config.ArgsSource.ARGS):
        config.option.markexpr = "not slow"
