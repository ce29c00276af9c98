"""Work from another place is brought in, and nothing on either side is lost."""

import shutil

import pytest
from support import LESSON, cell, code, insert_after, load, make_zip

from autograde import CourseError
from autograde.files import as_json
from course.student.restore import pack, restore
from course.student.work import Work

PASSED = [{"output_type": "display_data", "data": {}, "metadata": {"course": {"outcome": "passed"}}}]
NAME = f"{LESSON}/{LESSON}.ipynb"


@pytest.fixture
def folders(tmp_path):
    def make(name, language, passed=(), **answers):
        work = Work(tmp_path / name)
        work.copy_missing(language)
        work.remember(language=language)
        notebook = load(work.notebook(LESSON))
        for id, source in answers.items():
            cell(notebook, id)["source"] = source
        for id in passed:
            cell(notebook, f"{id}_test")["outputs"] = PASSED
        insert_after(notebook, "masked_test", code(f"note = '{name}'") | {"id": name})
        work.notebook(LESSON).write_bytes(as_json(notebook))
        return work

    return make


def sources(work):
    return [entry["source"] for entry in load(work.notebook(LESSON))["cells"]]


@pytest.mark.parametrize("form", ["zip", "zipped by hand", "folder", "notebook"])
def test_answers_from_both_places_are_kept_and_a_second_time_changes_nothing(form, folders, tmp_path):
    here = folders("here", "en", masked="a = 'here'", class_list="b = 'here'", two_agents="same = 1")
    there = folders(
        "there",
        "ko",
        ["class_list"],
        masked="a = '저기'",
        class_list="b = '저기'",
        own_history="c = 1",
        two_agents="same = 1",
    )
    (tmp_path / "zip").write_bytes(pack(there))
    source = {
        "zip": tmp_path / "zip",
        "zipped by hand": shutil.make_archive(tmp_path / "내 과제", "zip", tmp_path, "there"),
        "folder": there.root,
        "notebook": there.notebook(LESSON),
    }[form]
    assert restore(here, tmp_path / source)[0] == "Brought in: 03"
    notebook, all_sources = load(here.notebook(LESSON)), sources(here)
    in_place = [cell(notebook, id)["source"] for id in ("masked", "class_list", "own_history")]
    assert in_place == ["a = 'here'", "b = '저기'", "c = 1"]
    assert {"```python\na = '저기'\n```", "```python\nb = 'here'\n```", "note = 'here'", "note = 'there'"} <= {
        *all_sources
    }
    assert sum("same = 1" in source for source in all_sources) == 1 and "Exercise" in "".join(all_sources)
    assert restore(here, tmp_path / source) == ["Everything in that file is here already."]
    assert sources(here) == all_sources


def test_other_files_go_beside_those_that_are_here_and_never_outside(folders, tmp_path):
    here = folders("here", "en")
    (here.root / "notes.txt").write_bytes(b"here")
    entries = {NAME: b'{"cells": [', "notes.txt": b"there", "../../out.txt": b"x", f"{LESSON}/checks.py": b"old"}
    restore(here, make_zip(tmp_path / "work.zip", entries | {".course/settings.json": {"student": "007"}}))
    found = {path.name: path.read_bytes() for path in tmp_path.rglob("*.txt")}
    assert found == {"notes.txt": b"here", "notes (2).txt": b"there", "out.txt": b"x"}
    assert (here.root / "out.txt").exists() and (here.root / LESSON / f"{LESSON} (2).ipynb").exists()
    assert (here.root / LESSON / "checks.py").read_bytes() != b"old" and Work(here.root).settings["student"] == "007"


def test_what_is_not_work_is_refused_and_changes_nothing(folders, tmp_path):
    here = folders("here", "en", masked="a = 1")
    before = pack(here)
    (tmp_path / "cut.zip").write_bytes(before[:5000])
    many = make_zip(tmp_path / "many.zip", {f"{number}": b"" for number in range(5001)})
    photos = make_zip(tmp_path / "photos.zip", {"cat.png": b"x"})
    for source, cause in {tmp_path / "cut.zip": "is damaged", photos: "not work from", many: "5,000 files"}.items():
        with pytest.raises(CourseError, match=cause):
            restore(here, source)
    assert pack(here) == before


def test_a_lesson_stays_in_its_work_folders_language(folders):
    here, there = folders("here", "ko"), folders("there", "en", masked="a = 1")
    restore(here, there.root)
    assert "a = 1" in sources(here) and 'agentlib.setup("ko")' in "".join(sources(here))
