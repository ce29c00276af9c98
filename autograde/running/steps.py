"""A rebuilt notebook's cells as steps. What is the same for every student is worked out once."""

import functools
import os.path

from autograde.notebook import names
from autograde.notebook.cells import Cell, is_answer, is_test
from autograde.notebook.template import Template
from autograde.running.messages import Compiled, Step, compile_cell


def step_for(cell: Cell, template: Template, language: str) -> Step:
    id, source = cell["id"], cell["source"]
    if id not in template.by_id:
        return Step(source)
    course_step = _course_step(template, language, id)
    if source == course_step.source:
        return course_step
    return Step(source, "answer", course_step.names) if is_answer(cell) else Step(source)


@functools.lru_cache(maxsize=1024)
def _course_step(template: Template, language: str, id: str) -> Step:
    cell = template.editions[language][template.position[id]]
    source = cell["source"]
    if is_answer(cell):
        return Step(source, "answer", tuple(sorted(template.defined_by(id))), _compiled(source))
    if not is_test(cell):
        return Step(source, "course", tuple(sorted(names.bound(source))), _compiled(source))
    exercise = template.exercise_of[id]
    answers = names.handed_to_checks(source) | template.names.get(exercise, set())
    # From the first hidden line on, anything may hold a hidden input.
    visible = os.path.commonprefix([source + "\n", template.released_source(id, language) + "\n"]).count("\n")
    return Step(source, "test", tuple(sorted(answers)), _compiled(source), exercise, visible)


@functools.lru_cache(maxsize=4096)
def _compiled(source: str) -> Compiled | None:
    """An exam's versions share their cells."""
    try:
        with names.PARSING:
            return compile_cell(source)
    except SyntaxError:  # A magic, or a starter that is not yet Python.
        return None
