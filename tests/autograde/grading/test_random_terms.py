"""Random terms, played against a small model of what should come of them. TERMS=200 plays more."""

import hashlib
import itertools
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test
from support import Class, cell, graded_cell, in_process, load, prose, text_of

from autograde.files import as_json
from autograde.notebook.cells import notebook_of

pytestmark = pytest.mark.slow

LESSON, OTHER = "01_sums", "02_other"
# Two are namesakes, one's name is inside a stranger's, and the numbers have leading zeros.
PEOPLE = {"00260001": "Ann Lee", "00260002": "Min Kim", "00260003": "Min Kim", "00260004": "김민수"}
STRANGERS = {"00269998": "Mary Ann Lee", "00269999": "Min Kim"}
EVERYONE = PEOPLE | STRANGERS
LATE = "2026-03-20-10-00-00"
students, qualities = st.sampled_from(list(PEOPLE)), st.sampled_from(["right", "half", "wrong", "cut short"])


def exercise(name, points):
    answer = f"### BEGIN SOLUTION\n{name} = 1\n### END SOLUTION"
    test = graded_cell(f"{name}-test", f"assert {name} == 1", points=points, grade=True, locked=True)
    return [prose(f"{name}-task", f"### Set {name}"), graded_cell(name, answer, solution=True), test]


def make_class(folder):
    essay = graded_cell("essay", "Because.", "markdown", 3, grade=True, solution=True)
    for lesson, cells in {LESSON: [*exercise("a", 2), *exercise("b", 4), essay], OTHER: exercise("z", 1)}.items():
        (folder / "solutions" / lesson).mkdir(parents=True)
        (folder / "solutions" / lesson / f"{lesson}.ipynb").write_bytes(as_json(notebook_of(cells, lesson, "en")))
    in_process("class", "class", "--from", "solutions", "--lang", "en", cwd=folder)
    room = Class(folder / "class")
    room.configure('c.LateSubmissionPlugin.penalty_method = "zero"')
    room.course("due", LESSON, "2026-03-15 00:00:00Z")
    return room.root


@dataclass
class Work:
    author: str
    quality: str
    data: bytes


class Term(RuleBasedStateMachine):
    def __init__(self, pristine):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.room = Class(shutil.copytree(pristine, Path(self.scratch.name, "class")))
        self.serials = itertools.count(1000)
        self.works, self.received, self.downloads = {}, [], []
        self.marks, self.points, self.reported, self.by_hand = {}, {"a": 2, "b": 4}, {}, {}
        self.first_release = load(self.room.root / "release" / LESSON / f"{LESSON}.ipynb")
        self.sheet = self.room.write("sheet.csv", self.canvas(PEOPLE))

    def canvas(self, people, zeros=True):
        rows = [f"{name},{id[-4:]},{id if zeros else id.lstrip('0')},u{id},A,\n" for id, name in people.items()]
        return f"Student,ID,SIS User ID,SIS Login ID,Section,{LESSON} (5)\n" + "".join(rows)

    def work(self, author, quality, lesson=LESSON):
        serial = next(self.serials)
        notebook = (
            load(self.room.root / "release" / OTHER / f"{OTHER}.ipynb") if lesson == OTHER else self.first_release
        )
        notebook["metadata"]["course"]["student"] = author
        if lesson == LESSON:
            cell(notebook, "a")["source"] = f"a = {int(quality != 'wrong')}  # work {serial}"
            cell(notebook, "b")["source"] = f"b = {int(quality == 'right')}"
            cell(notebook, "essay")["source"] = f"Essay {serial}"
        data = as_json(notebook)
        self.works[serial] = Work(
            author, quality, data[:300] + str(serial).encode() if quality == "cut short" else data
        )
        self.received.append(self.works[serial].data)
        return serial

    def file_name(self, style, author, serial):
        name = EVERYONE[author]
        return {
            "Canvas": f"{name.replace(' ', '').lower()}_{author[-4:]}_{serial}_a.ipynb",
            "Moodle": f"{name}_{int(author[-4:]) + 70}_assignsubmission_file/{author}.ipynb",
            "Blackboard": f"HW_u{author}_attempt_2026-03-01-10-{serial // 60 % 60:02}-{serial % 60:02}_a.ipynb",
            "late": f"Late_u{author}_attempt_{LATE}_a.ipynb",
            "folders": f"{author} {name}/a.ipynb",
        }[style]

    def counting(self, student):
        path = self.room.root / "autograded" / student / LESSON / f"{LESSON}.ipynb"
        found = path.exists() and re.search(r"# work (\d+)", path.read_text(encoding="utf-8"))
        return int(found[1]) if found else None

    def said(self, text):
        """Checks the sheet against the model, and that every change of score was reported."""
        rows = self.room.rows(LESSON)
        assert set(rows) <= set(PEOPLE)
        for student in PEOPLE:
            row, serial = rows.get(student, {"score": "", "status": "missing"}), self.counting(student)
            assert (row["score"] == "") == (row["status"] in ("missing", "left?", "unreadable")) == (serial is None)
            if serial:
                work = self.works[serial]
                assert work.author == student
                earned = {"a": work.quality != "wrong", "b": work.quality == "right"}
                marks = {name: mark for (who, name), mark in self.marks.items() if who == student}
                cells = {f"{name}-test": points * earned.get(name, 0) for name, points in self.points.items()}
                total = sum((cells | {name: score for name, (score, _) in marks.items()}).values())
                assert float(row["score"]) == (0 if row["late"] == "yes" else total)
                # The essay and the first answer differ in every notebook.
                if any(given_for != serial for _, given_for in marks.values()):
                    assert row["status"] == "review"
            if self.reported and row["score"] != self.reported.get(student, ""):
                assert re.search(
                    rf"{student} .*: {self.reported[student] or 'no score'} → {row['score'] or 'no score'}\n", text
                )
        self.reported = {student: rows.get(student, {"score": ""})["score"] for student in PEOPLE}
        kept = {hashlib.sha256(path.read_bytes()).digest() for path in self.room.root.glob("received/*/*")}
        assert {hashlib.sha256(data).digest() for data in self.received} <= kept

    @initialize(quality=qualities)
    def first_download(self, quality):
        serial = self.work("00260001", quality)
        self.said(self.room.grade({"00260001.ipynb": self.works[serial].data}, "--roster", self.sheet, lesson=LESSON))

    @rule(
        style=st.sampled_from(["Canvas", "Moodle", "Blackboard", "late", "folders"]),
        handed=st.dictionaries(st.sampled_from(list(EVERYONE)), qualities, min_size=2),
    )
    def download(self, style, handed):
        serials = {author: self.work(author, quality) for author, quality in handed.items()}
        entries = {self.file_name(style, author, serial): self.works[serial].data for author, serial in serials.items()}
        self.downloads.append(entries)
        self.said(self.room.grade(entries, lesson=LESSON))
        for student in serials.keys() & PEOPLE.keys():
            if student in self.by_hand:
                assert self.counting(student) == self.by_hand[student]
            elif style != "late":
                assert self.counting(student) == (None if handed[student] == "cut short" else serials[student])

    @rule(student=students)
    def wrong_download(self, student):
        serial, before = self.work(student, "right", OTHER), self.counting(student)
        self.said(self.room.grade({self.file_name("Canvas", student, serial): self.works[serial].data}, lesson=LESSON))
        assert self.counting(student) == before

    @precondition(lambda self: self.downloads)
    @rule(which=st.integers(0, 9))
    def earlier_download_again(self, which):
        self.said(self.room.grade(self.downloads[which % len(self.downloads)], lesson=LESSON))
        assert all(self.counting(student) == serial for student, serial in self.by_hand.items())

    @rule(student=students, quality=st.sampled_from(["right", "half"]), name=st.sampled_from([None, "emailed.ipynb"]))
    def put_in_by_hand(self, student, quality, name):
        self.by_hand[student] = serial = self.work(student, quality)
        self.room.submit(student, self.works[serial].data, LESSON, name)
        self.said(self.room.course("grade", LESSON))
        assert self.counting(student) == serial

    @rule(student=students)
    def take_out(self, student):
        shutil.rmtree(self.room.root / "submitted" / student, ignore_errors=True)
        self.by_hand.pop(student, None)
        self.said(self.room.course("grade", LESSON))
        assert self.counting(student) is None

    @rule(student=students, name=st.sampled_from(["essay", "a-test"]), score=st.sampled_from([0, 1, 1.5]))
    def mark_by_hand(self, student, name, score):
        if serial := self.counting(student):
            self.room.mark(student, name, score, LESSON)
            self.marks[student, name] = score, serial
            self.said(self.room.course("report"))

    @rule(staying=st.sets(students, min_size=1), zeros=st.booleans())
    def change_the_roster(self, staying, zeros):
        roster = self.room.write("roster.csv", self.canvas({id: PEOPLE[id] for id in sorted(staying)}, zeros))
        self.said(self.room.course("grade", LESSON, "--roster", roster))

    @rule(points=st.integers(1, 5))
    def edit_the_lesson(self, points):
        with self.room.editing(LESSON) as master:
            cell(master, "uuid-b-test")["metadata"]["nbgrader"]["points"] = self.points["b"] = points
            if "c" not in self.points:
                master["cells"] += exercise("c", 1)
                self.points["c"] = 1
        self.said(self.room.course("grade", LESSON))

    @rule()
    def export_and_compare_every_view(self):
        self.said(self.room.course("export", LESSON, self.sheet))
        exported = [line.split(",") for line in self.sheet.read_text(encoding="utf-8").splitlines()[1:]]
        assert {row[2]: row[5] for row in exported} == self.reported
        pages = self.room.feedback(LESSON)
        assert {id: "".join(re.findall(r"Score: (\S+)", pages.get(id, ""))) for id in PEOPLE} == self.reported
        if scores := [float(score) for score in self.reported.values() if score]:
            self.room.course("report")
            count, mean = re.search(
                r"(\d+) students .* mean (\S+)", text_of(self.room.root / "grades" / "report.html")
            ).groups()
            assert int(count) == len(scores) and abs(float(mean) - sum(scores) / len(scores)) < 0.051

    def teardown(self):
        try:
            if self.reported:
                self.export_and_compare_every_view()
        finally:
            self.scratch.cleanup()


def test_random_terms(tmp_path):
    pristine = make_class(tmp_path)
    run_state_machine_as_test(
        lambda: Term(pristine),
        settings=settings(
            max_examples=int(os.environ.get("TERMS", 8)),
            stateful_step_count=12,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
