"""What the tests of authoring share."""

import shutil

import pytest
from support import SOLUTIONS


@pytest.fixture
def small_project(tmp_path):
    shutil.copytree(SOLUTIONS / "03_shared_state", tmp_path / "solutions" / "03_shared_state")
    return tmp_path
