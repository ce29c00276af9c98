"""A small class's site and its next release, each built once for every file of tests and every worker."""

import os
import shutil

import pytest
from static_host import static_host
from support import LESSON, SOLUTIONS, Class, built_once, cell, course, graded_cell, in_process, insert_after, prose

from autograde.notebook.lesson import lesson_ids

WELCOME, FIRST, HARD = "00_start", "01_dict_vs_class", "08_calculator"
SOLVED = lesson_ids(SOLUTIONS) if os.environ.get("ALL_LESSONS_IN_BROWSER") else [LESSON, HARD]
PRIVATE = "a private input"
SITE = "우리 site"


def build(folder):
    for lesson in {WELCOME, FIRST, *SOLVED, "21_choosing"}:
        shutil.copytree(SOLUTIONS / lesson, folder / "solutions" / lesson)
    in_process("class", folder / "class", "--from", folder / "solutions", "--lang", "en", cwd=folder)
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


@pytest.fixture(scope="session")
def next_release(classroom, site, tmp_path_factory):
    """Built over a copy of the site. It has a new exercise, and the answers."""

    def build_again(folder):
        room = Class(shutil.copytree(classroom.root, folder / "class"))
        with room.editing(FIRST) as master:
            new = graded_cell("double", "### BEGIN SOLUTION\ntwo = 2\n### END SOLUTION", solution=True)
            insert_after(master, master["cells"][1]["id"], new)
            insert_after(master, master["cells"][1]["id"], prose("new", "### A new exercise"))
        course("site", shutil.copytree(site, folder / SITE), "--through", "8", "--answers-through", "8", cwd=room.root)

    return built_once(tmp_path_factory, "next-release", build_again) / SITE


@pytest.fixture
def host(site):
    with static_host(site) as host:
        yield host
