"""An exam's cells, as nbgrader's generator would have left them. The ids and points are the same in every version."""

import json
import re
from typing import Any

from agentlib.checking import Mistake
from agentlib.checking.undefined import defined_names
from agentlib.languages import LANGUAGES
from autograde.exams.exam import DrawnQuestion, Exam, Slot
from autograde.exams.wording import NOTHING_GIVEN, heading_of
from autograde.notebook.cells import COURSE_PREFIX, Cell, code_cell, fingerprint
from autograde.notebook.template import Template
from autograde.questions.question import Question

COVER = f"{COURSE_PREFIX}cover"


def prose(id: str, source: str) -> Cell:
    metadata = {"deletable": False, "editable": False, "released": fingerprint(source)}
    return {"id": id, "cell_type": "markdown", "source": source, "metadata": metadata}


def task_id(slot: Slot) -> str:
    return f"{COURSE_PREFIX}{slot.id}-task"


def trial_id(slot: Slot) -> str:
    return f"{COURSE_PREFIX}{slot.id}-trial"


def released_cells(slot: Slot, drawn: DrawnQuestion, language: str) -> list[Cell]:
    """The paper has them all but the test, which only holds the place of the real one."""
    question = drawn.question
    cells = [prose(task_id(slot), drawn.task.said_in(language)), *_graded(slot, question.given, question.starter)]
    if trial := drawn.trial.said_in(language):
        # With this tag, Run All goes on past a question that is not answered yet.
        metadata = {"tags": ["raises-exception"], "released": fingerprint(trial)}
        cells.insert(-1, code_cell(trial) | {"id": trial_id(slot), "metadata": metadata})
    return cells


def graded_cells(slot: Slot, question: Question, released: list[Cell]) -> list[Cell]:
    """With the hidden test, and without the examples, which no score may depend on."""
    sources = {slot.id: f"# {slot.id}\n{_test(question)}", trial_id(slot): ""}
    return [cell | {"source": sources.get(cell["id"], cell["source"])} for cell in released]


def exam_outline(exam: Exam, language: str) -> Template:
    """What all versions share: the ids, the points and the topics. It has no question in it."""
    editions = {code: [prose(COVER, f"# {exam.name}")] for code in LANGUAGES}
    for code, cells in editions.items():
        for slot in exam.slots:
            # A family's title is plain text.
            title = re.sub(r"__\w+__", r"`\g<0>`", slot.title.said_in(code))
            heading = f"## {heading_of(slot).said_in(code)} {title}"
            cells += [prose(task_id(slot), heading), *_graded(slot, "", "")]
    return Template(exam.name, editions, language)


def _graded(slot: Slot, given: str, starter: str) -> list[Cell]:
    return [
        *([_code(f"{slot.id}_given", given or NOTHING_GIVEN, locked=True)] if slot.has_given else []),
        _code(slot.answer_id, starter, solution=True),
        _code(slot.id, f"# {slot.id}", grade=True, locked=True, points=slot.points),
    ]


def _code(id: str, source: str, **kind: Any) -> Cell:
    nbgrader = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3, "grade_id": id}
    metadata = {"deletable": False, "editable": not kind.get("locked"), "released": fingerprint(source)}
    return code_cell(source) | {"id": id, "metadata": metadata | {"nbgrader": nbgrader | kind}}


def _test(question: Question) -> str:
    """A call of questions/checks.py. The right answer is not in it, since it runs in the student's process."""
    words = set(
        re.findall(r"\w+", " ".join(f"{each.setup} {each.expression}" for part in question.parts for each in part))
    )
    scoring = [question.kind, question.given, list(question.options), *question.parts]
    wrong = [[each.name, each.ko, each.en, source] for each, source in question.wrong if isinstance(each, Mistake)]
    return (
        f"checks.question(lambda: [{', '.join(sorted(words & defined_names(question.answer)))}], globals(),\n"
        f"{_as_text(scoring)},\n{_as_text([question.examples, *wrong])},\n)"
    )


def _as_text(items: list[Any]) -> str:
    """JSON in a string, a line to each item. The grader analyses each test, and literals would make that slow."""
    texts = [json.dumps(item, ensure_ascii=False) for item in items]
    return "\n".join(f"    {line!r}" for line in ("[" + ",\n".join(texts) + "]").split("\n"))
