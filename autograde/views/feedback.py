"""A student's page of feedback, in their language. It shows no hidden test, no mark scheme and no doubt.

Nor does it show anything that the student's code made after a hidden test, since that code may have kept its inputs.
"""

import re
from dataclasses import dataclass, field, replace

from autograde.files import as_json
from autograde.lms.dates import as_local
from autograde.notebook.cells import KERNEL, Cell, is_answer, is_test
from autograde.notebook.markdown import as_inert_html
from autograde.notebook.template import Template
from autograde.notebook.verdict import Verdict
from autograde.scores.standings import Standing
from autograde.views.pages import page


@dataclass
class ShownCell:
    text: str
    is_code: bool
    error: str


@dataclass
class ExerciseFeedback:
    id: str
    title: str
    task: str
    most: float = 0
    score: float | None = 0
    is_marked_by_hand: bool = False
    work: list[ShownCell] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


def feedback_page(
    standing: Standing,
    cells: list[Cell],
    template: Template,
    points: dict[str, float],
    comments: dict[tuple[str, str], str],
) -> str:
    """`cells` are the autograded notebook's."""
    result = standing.result
    language = result.language or template.language
    exercises: dict[str, ExerciseFeedback] = {}
    for id, name in template.exercise_of.items():
        exercise = exercises.setdefault(
            name, ExerciseFeedback(name, template.title_of(name, language), template.task_of(name, language))
        )
        exercise.comments += filter(None, [comments.get((standing.student.id, id))])
        if verdict := result.verdicts.get(id):
            exercise.verdicts.append(_safe_to_show(verdict, id, template))
        if id in standing.cells and standing.submission:
            score, grade = standing.cells[id], standing.submission.grades.get(id)
            exercise.most += points[id]
            exercise.score = None if score is None or exercise.score is None else exercise.score + score
            exercise.is_marked_by_hand |= bool(grade and grade.by_hand is not None)
    _add_work(exercises, cells, template)
    return page(
        "feedback.html",
        language,
        title=template.title(language),
        standing=standing,
        is_exam=bool(template.version),
        until=standing.until and as_local(standing.until),
        most=sum(points.values()),
        exercises=[exercise for exercise in exercises.values() if exercise.most or exercise.comments],
        notes=[
            _with_title(note.said_in(language), template, language)
            for note in (*result.obstacles, *result.remarks, *result.repairs)
        ],
    )


def _safe_to_show(verdict: Verdict, test: str, template: Template) -> Verdict:
    """After a hidden test, all that stays of an example is the line of the student's own copy of the test that failed."""
    if verdict.hidden:
        return replace(verdict, example=())
    if not template.follows_a_hidden_test(test):
        return verdict
    visible = {line.strip() for line in template.released_source(test).splitlines()}
    return replace(verdict, example=tuple(line for line in verdict.example[:1] if line in visible))


def feedback_notebook(page: str) -> bytes:
    """The same page, for an LMS that can give back only a notebook. It is no lesson, so it is never taken for one."""
    body = page.partition("</style>")[2].replace("</html>", "")
    cells = [
        {"cell_type": "markdown", "id": f"part-{number}", "metadata": {}, "source": as_inert_html(part)}
        for number, part in enumerate(re.split(r"(?=<h2 id=)", body))
    ]
    # With no kernel named, Jupyter opens it with a question.
    return as_json({"cells": cells, "metadata": KERNEL, "nbformat": 4, "nbformat_minor": 5})


def _with_title(note: str, template: Template, language: str) -> str:
    """A note about a cell begins with its id, which students never see."""
    id, _, rest = note.partition(": ")
    return f"{template.title_of(template.exercise_of[id], language)}: {rest}" if id in template.exercise_of else note


def _add_work(exercises: dict[str, ExerciseFeedback], cells: list[Cell], template: Template) -> None:
    """The answers, and the student's own cells that stand with an exercise's."""
    current = None
    for cell in cells:
        if cell["id"] in template.by_id:
            current = exercises.get(template.exercise_of.get(cell["id"], ""))
        is_theirs = is_answer(cell) or (cell["id"].startswith("own-") and not is_test(cell))
        text = str(cell["metadata"].get("typed", cell["source"]))
        if current and is_theirs and text.strip() and not (is_answer(cell) and template.is_untouched(cell, cell["id"])):
            errors = [
                f"{output['ename']}: {output['evalue']}" for output in cell.get("outputs", []) if "ename" in output
            ]
            is_safe = cell["id"] in template.tests and not template.follows_a_hidden_test(cell["id"])
            current.work.append(
                ShownCell(text, cell["cell_type"] == "code", errors[0][:300] if errors and is_safe else "")
            )
