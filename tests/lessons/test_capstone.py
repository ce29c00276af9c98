"""Lesson 22's program, as the solved master exports it."""

import shutil
import sys

import pytest
from support import SOLUTIONS, run

pytestmark = pytest.mark.slow


def test_the_capstone_leaves_a_program_and_tests_that_run_on_their_own(tmp_path):
    folder = shutil.copytree(SOLUTIONS / "22_capstone", tmp_path / "내 창구", ignore=shutil.ignore_patterns("output"))
    run(sys.executable, "-c", "from nbclient.cli import main; main()", "22_capstone.ipynb", cwd=folder)
    typed = "Please refund order A-1001.\nn\nPlease refund order A-1001.\ny\n"
    said = run(sys.executable, "refund_desk.py", cwd=folder / "output", input=typed).stdout
    assert said.index("was not refunded") < said.index("45000")
    assert " passed" in run(sys.executable, "-m", "pytest", "test_refund_desk.py", cwd=folder / "output").stdout
