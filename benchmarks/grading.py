"""`course grade` beside `nbgrader autograde`, on the same submissions: python benchmarks/grading.py --help"""

import argparse
import os
import platform
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil

from autograde.authoring.sample import Submissions
from autograde.files import as_json, write_whole
from autograde.notebook.lesson import find_lesson
from autograde.upkeep.new_class import make_class

SOLUTIONS = Path(__file__).resolve().parents[1] / "solutions"
# A run of a few seconds is at the mercy of the machine. nbgrader's one run is long enough to even that out.
ROUNDS = 3
# nbgrader's own steps only: none of the course's repair is charged to it.
PLAIN = 'del c["Autograde"]\nc.IgnorePattern.enabled = True\nc.IgnorePattern.pattern = "(?s).*"\n'
ENDLESS = "def spin():\n    while True:\n        try:\n            sum(range(99))\n        except BaseException:\n            pass\nspin()"


def solved_differently(submissions: Submissions, chance: random.Random) -> dict[str, Any]:
    answers = {}
    for exercise in submissions.exercises:
        source = chance.choice([exercise.answer.source, *(variant.source for variant in exercise.of_kind("right"))])
        answers[exercise.id] = f"{source}\n# {chance.getrandbits(48):x}"
    return submissions.notebook(answers, chance.choice(["ko", "en"]))


def make_submissions(root: Path, lesson: str, count: int, loops: int = 0) -> Path:
    shutil.copytree(SOLUTIONS / lesson, root / "solutions" / lesson)
    make_class(root / "class", root / "solutions", "en")
    submissions, chance = Submissions(SOLUTIONS, lesson), random.Random(0)
    for number in range(count):
        notebook = solved_differently(submissions, chance)
        if loops and number % (count // loops) == 0:
            next(cell for cell in notebook["cells"] if cell["id"] == submissions.exercises[-1].id)["source"] = ENDLESS
        write_whole(root / "class" / "submitted" / f"s{number:04}" / lesson / f"{lesson}.ipynb", as_json(notebook))
    return root / "class"


def timed(label: str, folder: Path, command: list[str]) -> float:
    """Prints the whole command's time, and the most memory that it and its processes held at once."""
    log, peak = folder / "log.txt", 0
    started = time.perf_counter()
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", *command], cwd=folder, stdout=output, stderr=subprocess.DEVNULL
        )
        finished = threading.Event()

        def sample_memory() -> None:
            nonlocal peak
            while not finished.wait(1):
                with suppress(psutil.Error):
                    parent = psutil.Process(process.pid)
                    peak = max(peak, sum(each.memory_info().rss for each in [parent, *parent.children(True)]))

        threading.Thread(target=sample_memory).start()
        process.wait()
        finished.set()
    seconds = time.perf_counter() - started
    said = log.read_text(encoding="utf-8")
    if process.returncode:
        sys.exit(f"{label} failed: {said}")
    print(f"  {label:<28}{seconds:8.1f} s {peak / 2**20:5.0f} MB  {''.join(said.splitlines()[-1:])}", flush=True)
    return seconds


def graded(label: str, pristine: Path, command: list[str], config: str = "") -> tuple[float, list]:
    """The time on a fresh copy of the class, and every score that was stored."""
    folder = Path(shutil.copytree(pristine, pristine.with_name(label)))
    with (folder / "nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.write(config)
    seconds = timed(label, folder, command)
    with closing(sqlite3.connect(folder / "gradebook.db")) as database:
        scores = database.execute(
            "SELECT a.student_id, c.name, g.auto_score FROM grade g JOIN base_cell c ON c.id = g.cell_id "
            "JOIN submitted_notebook n ON n.id = g.notebook_id JOIN submitted_assignment a ON a.id = n.assignment_id "
            "ORDER BY 1, 2"
        ).fetchall()
    return seconds, scores


def by_nbgrader(pristine: Path, lesson: str, sample: int | None) -> tuple[float, list]:
    """It takes one notebook after another, so its time for the class can be worked out from one and a `sample`."""
    students = sorted((pristine / "submitted").iterdir())

    def first(count: int) -> tuple[float, list]:
        folder = Path(shutil.copytree(pristine, pristine.with_name(f"first {count}")))
        for student in students[count:]:
            shutil.rmtree(folder / "submitted" / student.name)
        return graded(f"nbgrader autograde, {count}", folder, ["nbgrader", "autograde", lesson], PLAIN)

    seconds, scores = first(sample or len(students))
    if sample:
        one = first(1)[0]
        seconds = one + (seconds - one) / (sample - 1) * (len(students) - 1)
        print(f"    so {seconds:.0f} s for all {len(students)}")
    return seconds, scores


def compare(pristine: Path, lesson: str, with_peer: bool, with_kernels: bool, sample: int | None) -> None:
    labels = ["course grade", "course grade --kernels"] if with_kernels else ["course grade"]
    ours = {
        label: [graded(f"{label}, {round + 1}", pristine, [*label.split(), lesson]) for round in range(ROUNDS)]
        for label in labels
    }
    if not with_peer:
        return
    theirs, their_scores = by_nbgrader(pristine, lesson, sample)
    for label, runs in ours.items():
        for _, every_score in runs:
            scores = every_score[: len(their_scores)] if sample else every_score
            if scores != their_scores:
                sys.exit(f"The scores differ: {sorted(set(scores) ^ set(their_scores))[:10]}")
        median = statistics.median(seconds for seconds, _ in runs)
        print(f"    {label}: all {len(their_scores)} scores agree; the median is {theirs / median:.1f} times as fast")


def stress(scratch: Path, lesson: str, students: int) -> None:
    grade = ["course", "grade", lesson]
    graded("ten endless loops", make_submissions(scratch / "loops", lesson, students, 10), grade)
    graded("ten times the class", make_submissions(scratch / "large", lesson, 10 * students), grade)
    folder = scratch / "large" / "ten times the class"
    for rows in (12_500, 25_000, 50_000):
        lines = [f"Student ID,Name,{lesson}", *(f"s{number:04},Student {number}," for number in range(rows - 1))]
        (folder / "sheet.csv").write_text("\n".join(lines), encoding="utf-8")
        timed(f"export, {rows} rows", folder, ["course", "export", lesson, "sheet.csv"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", default=["03", "12"])
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--kernels", nargs="*", default=["03"], help="the lessons to time with Windows' engine too")
    parser.add_argument("--no-peer", action="store_true", help="leave nbgrader out: it takes nearly all of the time")
    parser.add_argument("--peer-sample", type=int, metavar="N", help="time nbgrader on only N notebooks, 2 or more")
    parser.add_argument("--stress", action="store_true", help="also endless loops, ten times the class, long sheets")
    options = parser.parse_args()
    # nbgrader runs `alembic` by name.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for lesson in (find_lesson(SOLUTIONS, name) for name in options.lessons):
        print(f"{lesson}, {options.students} submissions")
        with tempfile.TemporaryDirectory() as scratch:
            pristine = make_submissions(Path(scratch, "usual"), lesson, options.students)
            compare(pristine, lesson, not options.no_peer, lesson[:2] in options.kernels, options.peer_sample)
            if options.stress:
                stress(Path(scratch), lesson, options.students)


if __name__ == "__main__":
    main()
