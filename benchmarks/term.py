"""Times `course term` for a whole term of a large class: python benchmarks/term.py

Twenty submissions of each lesson are really graded. Their rows are then dealt out to the rest of the class.
"""

import argparse
import copy
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from grading import SOLUTIONS, timed

from autograde.authoring.sample import Submissions
from autograde.classroom.folder import Classroom
from autograde.classroom.gradebook import AutomaticScores
from autograde.files import as_json, write_whole
from autograde.lms.roster import Student
from autograde.notebook.lesson import lesson_ids
from autograde.transaction import finish, open_ledger
from autograde.upkeep.new_class import make_class

GRADED = 20


def fill(classroom: Classroom, lesson: str, students: int, chance: random.Random) -> None:
    submissions = Submissions(SOLUTIONS, lesson)
    for number in range(GRADED):
        path = classroom.submitted / f"s{number:04}" / lesson / f"{lesson}.ipynb"
        write_whole(path, as_json(submissions.mixed(chance)))
    subprocess.run(
        [sys.executable, "-m", "course", "grade", lesson], cwd=classroom.root, check=True, capture_output=True
    )
    with open_ledger(classroom, lesson) as ledger:
        record, graded, marks = ledger.record, ledger.gradebook.submissions(), {}
        for id in (f"s{number:04}" for number in range(GRADED, students)):
            ledger.class_record.students[id] = Student(id, f"학생 {id[1:]}", section=f"{int(id[1:]) % 8 + 1}반")
            like = chance.choice(sorted(graded))
            entry = record.entries[id] = copy.deepcopy(record.entries[like])
            assert entry.result
            attempt = copy.copy(record.attempts[entry.result.attempt - 1])
            record.attempts.append(attempt)
            attempt.student, attempt.number = id, len(record.attempts)
            entry.choice = entry.result.attempt = attempt.number
            marks[id] = AutomaticScores({name: grade.automatic for name, grade in graded[like].grades.items()})
            (classroom.autograded / id / lesson).mkdir(parents=True)
        ledger.gradebook.name_students(list(ledger.class_record.students.values()))
        ledger.gradebook.store(marks)
        finish(ledger)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--keep", type=Path, help="a class folder to make once, and time again later")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, lessons = (options.keep or Path(scratch, "class")).resolve(), lesson_ids(SOLUTIONS)[1:]
        make_class(root, SOLUTIONS, "en")
        classroom, chance = Classroom(root), random.Random(0)
        for lesson in lessons:
            if not (classroom.grades / f"{lesson}.csv").exists():
                fill(classroom, lesson, options.students, chance)
        print(f"{options.students} students, {len(lessons)} lessons")
        for _ in range(3):
            timed("course term", root, ["course", "term"])


if __name__ == "__main__":
    main()
