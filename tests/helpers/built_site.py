"""One build of a small class's site, for every file of tests and every worker."""

import os
import shutil

import pytest
from static_host import static_host
from support import LESSON, SOLUTIONS, Class, built_once, cell, course

from autograde.notebook.lesson import lesson_ids

WELCOME, FIRST = "00_start", "01_dict_vs_class"
SOLVED = lesson_ids(SOLUTIONS) if os.environ.get("ALL_LESSONS_IN_BROWSER") else [LESSON, "20_mcp"]
PRIVATE = "a private input"
SITE = "우리 site"


def build(folder):
    for lesson in {WELCOME, FIRST, *SOLVED, "21_choosing"}:
        shutil.copytree(SOLUTIONS / lesson, folder / "solutions" / lesson)
    course("class", folder / "class", "--from", folder / "solutions", "--lang", "en", cwd=folder)
    room = Class(folder / "class")
    with room.editing(FIRST) as master:
        master["cells"][0]["source"] += "\n\nOffice hours are on Monday."
        test = cell(master, "make_message_test")
        test["source"] = test["source"].replace("### END", f"assert make_message('user', '{PRIVATE}')\n### END")
    course("site", folder / SITE, "--through", SOLVED[-1], cwd=room.root)


@pytest.fixture(scope="session")
def classroom(tmp_path_factory):
    return Class(built_once(tmp_path_factory, "built-for-tests", build) / "class")


@pytest.fixture(scope="session")
def site(classroom):
    return classroom.root.parent / SITE


@pytest.fixture
def host(site):
    with static_host(site) as host:
        yield host
