"""What can be read off the lessons without running them."""

import json
import re
import tarfile

import pytest
from support import ROOT, SOLUTIONS, in_process, load

from autograde.authoring.master import exercises, read_lesson
from autograde.notebook.lesson import lesson_ids
from autograde.notebook.names import bound

LESSONS = lesson_ids(SOLUTIONS)


def test_notebooks_are_built():
    assert "up to date" in in_process("build", "--check", cwd=ROOT)


def test_each_lesson_links_to_the_next():
    for lesson, following in zip(LESSONS, LESSONS[1:], strict=False):
        assert (
            read_lesson(SOLUTIONS, lesson)
            .cells[-2 if lesson[:2] > "00" else -1]
            .source.count(f"(../{following}/{following}.ipynb)")
            == 2
        )


def test_the_course_is_as_large_as_it_says():
    found = [exercise for lesson in LESSONS for exercise in exercises(read_lesson(SOLUTIONS, lesson))]
    assert len(found) >= 150
    assert sum(exercise.is_code for exercise in found) >= 2 / 3 * len(found)
    assert len({variant.label for exercise in found for variant in exercise.of_kind("wrong")}) >= 200


def test_links_in_lessons_and_docs_lead_somewhere():
    for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*/*/*.ipynb")]:
        if path.suffix == ".md":
            text = path.read_text(encoding="utf-8")
        else:
            text = "\n".join(entry["source"] for entry in load(path)["cells"] if entry["cell_type"] == "markdown")
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)):
            assert (path.parent / target).exists(), f"{path}: {target}"


def test_editions_differ_only_in_prose_and_the_language_line():
    for lesson in LESSONS:
        ko, en = (
            [
                entry["source"]
                for entry in load(ROOT / "notebooks" / language / lesson / f"{lesson}.ipynb")["cells"]
                if entry["cell_type"] == "code"
            ]
            for language in ("ko", "en")
        )
        assert [source.replace('setup("ko")', 'setup("en")') for source in ko] == en


@pytest.mark.parametrize("format", [1, 2])
def test_checks_keeps_every_name_that_a_released_notebook_takes_from_it(format):
    with tarfile.open(ROOT / "tests" / "released" / f"format-{format}.tar.xz") as archive:
        stored = {
            found[1]: json.load(archive.extractfile(member))["cells"]
            for member in archive
            if (found := re.search(r"(?:work|source)/(\w+)/\1\.ipynb$", member.name))
        }
    assert len(stored) >= 23
    for lesson, cells in stored.items():
        code = "\n".join("".join(entry["source"]) for entry in cells if entry["cell_type"] == "code")
        used = re.findall(r"(?<![\w.])checks\.(\w+)", code)
        used += ", ".join(re.findall(r"from checks import (.+)", code)).replace(",", " ").split()
        assert set(used) <= set(bound((SOLUTIONS / lesson / "checks.py").read_text(encoding="utf-8"))), lesson


def test_the_glossary_names_a_term_for_every_lesson_that_teaches_one():
    numbers = set(re.findall(r"\| (\d\d) \|\n", (ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")))
    assert numbers == {lesson[:2] for lesson in LESSONS}
