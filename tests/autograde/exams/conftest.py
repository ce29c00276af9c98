import csv
import itertools
import shutil
from unittest.mock import patch

import pytest
from support import LESSON, Class, built_once, in_process, load

from autograde.authoring.sample import write_sample
from autograde.exams.exam import read_exam, read_pools
from autograde.exams.papers import Papers


class ExamClass(Class):
    """The sample class, with an exam called midterm."""

    @property
    def folder(self):
        return self.root / "exams" / "midterm"

    def exam(self, *arguments, **options):
        return self.course("exam", "midterm", *arguments, **options)

    def dealt(self):
        with (self.folder / "versions.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student_id"]: row["version"] for row in csv.DictReader(file)}

    def paper(self, version, kind="papers", name="midterm.ipynb"):
        return load(self.folder / kind / version / "midterm" / name)

    def key(self, version):
        return self.paper(version, "keys")

    def papers(self):
        exam = read_exam(self.folder)
        return Papers(exam, read_pools(self.folder, exam))

    def files(self):
        return {path: path.read_bytes() for path in self.folder.glob("*/v*/midterm/*")}


@pytest.fixture(scope="session", autouse=True)
def known_seeds():
    """Only an exam's own secrets, so that every run draws the same papers."""
    numbers = itertools.count(0xC0DE5EED00)
    with patch("autograde.upkeep.exam_setting.secrets") as secrets:
        secrets.token_hex = lambda size: f"{next(numbers):x}" if size == 5 else "5eed" * 8
        yield


@pytest.fixture(scope="session")
def drawn_class(pristine_class, tmp_path_factory):
    def build(folder):
        root = shutil.copytree(pristine_class, folder / "class")
        write_sample(root / "source", LESSON, root / "sample")
        arguments = "--lessons", "03-12", "--minutes", "30", "--roster", "sample/canvas.csv", "--both-languages"
        (folder / "said.txt").write_text(in_process("exam", "midterm", *arguments, cwd=root), encoding="utf-8")

    return built_once(tmp_path_factory, "drawn", build) / "class"


@pytest.fixture
def drawn(drawn_class):
    """Not to be changed."""
    return ExamClass(drawn_class)


@pytest.fixture
def hall(drawn_class, tmp_path):
    return ExamClass(shutil.copytree(drawn_class, tmp_path / "우리 반 class"))
