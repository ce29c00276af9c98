"""How long a lesson takes. It is an estimate from the lesson's size: no learner has been timed."""

import re

from nbformat import NotebookNode

from autograde.authoring.master import Exercise, exercises
from autograde.notebook.cells import halves, has_tag, is_answer, is_test

WORDS_A_MINUTE = 120
# Beside the minute that its cell has as an example.
MINUTES_A_WARM_UP = 3


def minutes_for(master: NotebookNode) -> int:
    """To the nearest ten."""
    prose = " ".join(halves(cell.source).get("en", "") for cell in master.cells if cell.cell_type == "markdown")
    reading = len(re.sub(r"(?s)<details>.*?</details>", "", prose).split()) / WORDS_A_MINUTE
    examples = sum(cell.cell_type == "code" and not is_answer(cell) and not is_test(cell) for cell in master.cells)
    warm_ups = MINUTES_A_WARM_UP * sum(has_tag(cell, "warm-up") for cell in master.cells)
    return round((reading + examples + warm_ups + sum(map(_solving, exercises(master)))) / 10) * 10


def _solving(exercise: Exercise) -> int:
    """Three minutes to begin, and one for each line that the learner has to write."""
    if exercise.is_written:
        return 10
    given = {line.strip() for starter in exercise.of_kind("starter") for line in starter.source.splitlines()}
    written = re.findall(r"(?s)### BEGIN SOLUTION(.*?)### END SOLUTION", exercise.answer.source)
    lines = "\n".join(written or [exercise.answer.source]).splitlines()
    return 3 + sum(line.strip() not in given | {""} for line in lines)
