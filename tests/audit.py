"""Does any wrong answer earn full marks? `python tests/audit.py [LESSON ...]` tries mutants of every solution."""

import multiprocessing
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from mutants import Rote, mutants
from rehearsal import checked_names, rehearse

from autograde.lesson import find_lesson, lesson_ids

SOLUTIONS = Path(__file__).resolve().parents[1] / "solutions"


def passes_by_rote(rehearsal, exercise):
    names = ", ".join(checked_names(exercise))
    visible = "\n".join(test.source.partition("### BEGIN HIDDEN")[0] for test in exercise.tests)
    source = f"{exercise.answer.source}\n[{names}] = map(rote.wrap, [{names}])\n{visible}\nrote.learning = False"
    rote = Rote()
    return not any(rehearsal.attempt(exercise, source, rote=rote)) and bool(rote.seen)


def explains(excuse, label):
    return label == excuse or (excuse.endswith("*") and label.startswith(excuse[:-1]))


def audit(lesson):
    os.environ.update(AGENTLIB_CHECK_SECONDS="1.5", AGENTLIB_CELL_SECONDS="10")
    counts, problems = Counter(), []
    with rehearse(SOLUTIONS / lesson) as rehearsal:
        for cell, outputs in rehearsal.play("en", solved=False):
            if outputs is not None or not (exercise := rehearsal.exercises[cell.id]).is_code:
                continue
            tried = mutants(exercise.answer.source)
            survivors = [label for label, source in tried.items() if not any(rehearsal.attempt(exercise, source))]
            survivors += ["by rote"] * passes_by_rote(rehearsal, exercise)
            # Were the solution failing, every mutant would look caught.
            if any(rehearsal.attempt(exercise, exercise.answer.source)):
                problems.append(f"{lesson} {exercise.id}: the solution itself fails")
            excuses = [line for note in exercise.of_kind("harmless") for line in note.source.splitlines() if line]
            unexplained = [label for label in survivors if not any(explains(excuse, label) for excuse in excuses)]
            unused = [excuse for excuse in excuses if not any(explains(excuse, label) for label in survivors)]
            problems += [f"{lesson} {exercise.id} survivor:  {label}" for label in unexplained]
            problems += [f"{lesson} {exercise.id} excuses no survivor:  {excuse}" for excuse in unused]
            counts.update(
                exercises=1,
                mutants=len(tried) + 1,
                caught=len(tried) + 1 - len(survivors),
                harmless=len(survivors) - len(unexplained),
                unexplained=len(unexplained),
            )
    return counts, problems


def main():
    sys.stdout.reconfigure(encoding="utf-8")
    lessons = [find_lesson(SOLUTIONS, name) for name in sys.argv[1:]] or lesson_ids(SOLUTIONS)
    total, failed = Counter(), False
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for lesson, (counts, problems) in zip(lessons, pool.map(audit, lessons), strict=True):
            print(*problems, f"{lesson}: {dict(counts)}", sep="\n", flush=True)
            total.update(counts)
            failed = failed or bool(problems)
    print(f"Total: {dict(total)}")
    return failed


if __name__ == "__main__":
    sys.exit(main())
