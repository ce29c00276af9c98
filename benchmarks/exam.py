"""An exam with a version for each student, made and graded, beside as many of lesson 03: python benchmarks/exam.py --help"""

import argparse
import csv
import os
import platform
import random
import shutil
import statistics
import sys
import sysconfig
import tempfile
from pathlib import Path

from grading import SOLUTIONS, solved_differently, timed

from autograde.authoring.sample import Submissions
from autograde.exams.exam import read_exam, read_pools
from autograde.exams.papers import Papers
from autograde.files import as_json, write_whole
from autograde.notebook.lesson import find_lesson, lesson_ids
from autograde.upkeep.new_class import make_class

NAME, LAST_LESSON = "midterm", "09"
# As in `Submissions.mixed`.
WRONG_SHARE = 0.3


def prepare(scratch: Path, lesson: str, count: int, is_mixed: bool) -> Path:
    """A class with a roster, whose students have all handed the lesson in."""
    for id in lesson_ids(SOLUTIONS):
        if "01" <= id[:2] <= LAST_LESSON:
            shutil.copytree(SOLUTIONS / id, scratch / "solutions" / id)
    make_class(root := scratch / "class", scratch / "solutions", "en")
    submissions, chance = Submissions(SOLUTIONS, lesson), random.Random(0)
    students = [f"2026{number:04}" for number in range(count)]
    for id in students:
        notebook = submissions.mixed(chance) if is_mixed else solved_differently(submissions, chance)
        write_whole(root / "submitted" / id / lesson / f"{lesson}.ipynb", as_json(notebook))
    write_whole(
        root / "roster.csv", "\n".join(["Student ID,Name", *(f"{id},Student {id}" for id in students)]).encode()
    )
    return root


def sit(root: Path, wrong_share: float) -> dict[str, bool]:
    """Each student hands in their own version. Returns whether all their answers are right."""
    exam, chance, is_right = read_exam(root / "exams" / NAME), random.Random(0), {}
    assert exam
    papers = Papers(exam, read_pools(root / "exams" / NAME, exam))
    for id, version in exam.dealt.items():
        answers, is_right[id] = {}, True
        for slot, _, drawn in papers.questions(version):
            is_wrong = bool(drawn.question.wrong) and chance.random() < wrong_share
            source = chance.choice(drawn.question.wrong).source if is_wrong else drawn.question.answer
            answers[slot.answer_id] = f"{source}\n# {chance.getrandbits(48):x}"
            is_right[id] &= not is_wrong
        notebook = papers.notebook(version, "en")
        notebook["cells"] = [cell | {"source": answers.get(cell["id"], cell["source"])} for cell in notebook["cells"]]
        write_whole(root / "submitted" / id / NAME / f"{NAME}.ipynb", as_json(notebook))
    return is_right


def one_round(root: Path, lesson: str, minutes: int, wrong_share: float) -> float:
    """The exam's time, as a multiple of the lesson's."""
    usual = timed("course grade 03", root, ["course", "grade", lesson, "--roster", "roster.csv"])
    making = timed(
        "course exam", root, ["course", "exam", NAME, "--lessons", f"01-{LAST_LESSON}", "--minutes", str(minutes)]
    )
    said = (root / "log.txt").read_text(encoding="utf-8").splitlines()
    print(*(f"    {line}" for line in said if line.startswith((NAME, "Another", "There"))), sep="\n")
    is_right = sit(root, wrong_share)
    grading = timed(f"course grade {NAME}", root, ["course", "grade", NAME])
    with (root / "grades" / f"{NAME}.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    found = {row["student_id"]: row["score"] == row["max_score"] for row in rows if row["status"] == "graded"}
    if found != is_right:
        sys.exit(
            f"Wrongly graded: {[row for row in rows if found.get(row['student_id']) != is_right[row['student_id']]][:5]}"
        )
    return (making + grading) / usual


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--mixed", action="store_true", help="three answers in ten are wrong, in the lesson and the exam"
    )
    options = parser.parse_args()
    # nbgrader runs `alembic` by name.
    os.environ.update(PATH=os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]), COLUMNS="300")
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    lesson, ratios = find_lesson(SOLUTIONS, "03"), []
    with tempfile.TemporaryDirectory() as scratch:
        pristine = prepare(Path(scratch), lesson, options.students, options.mixed)
        for number in range(1, options.rounds + 1):
            print(f"Round {number}, {options.students} students")
            root = Path(shutil.copytree(pristine, pristine.with_name(f"round {number}")))
            ratios.append(one_round(root, lesson, options.minutes, WRONG_SHARE * options.mixed))
    print(
        f"Making and grading the exam takes {statistics.median(ratios):.2f} times as long as grading lesson 03 (median)."
    )


if __name__ == "__main__":
    main()
