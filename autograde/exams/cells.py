"""An exam's cells, as nbgrader's generator would have left them. The ids and points are the same in every version."""

from dataclasses import astuple
from typing import Any

from agentlib.checking import Mistake
from agentlib.languages import LANGUAGES
from autograde.exams.exam import DrawnQuestion, Exam, Slot
from autograde.exams.wording import NOTHING_GIVEN, heading_of
from autograde.notebook import names
from autograde.notebook.cells import COURSE_PREFIX, Cell, code_cell, fingerprint
from autograde.notebook.template import Template
from autograde.questions.question import POINTS_A_PART, Question

COVER = f"{COURSE_PREFIX}cover"


def prose(id: str, source: str) -> Cell:
    metadata = {"deletable": False, "editable": False, "released": fingerprint(source)}
    return {"id": id, "cell_type": "markdown", "source": source, "metadata": metadata}


def task_id(slot: Slot) -> str:
    return f"{COURSE_PREFIX}{slot.id}-task"


def trial_id(answer: str) -> str:
    return f"{COURSE_PREFIX}{answer}-trial"


def released_cells(slot: Slot, drawn: DrawnQuestion, language: str) -> list[Cell]:
    """The paper has them all but the tests, which only hold the places of the real ones."""
    question = drawn.question
    cells = [prose(task_id(slot), drawn.task.said_in(language)), *_graded(slot, question.given, question.starter)]
    if trial := drawn.trial.said_in(language):
        # With this tag, Run All goes on past a question that is not answered yet.
        metadata = {"tags": ["raises-exception"], "released": fingerprint(trial)}
        cells.insert(-slot.parts, code_cell(trial) | {"id": trial_id(slot.id), "metadata": metadata})
    return cells


def graded_cells(slot: Slot, question: Question, released: list[Cell]) -> list[Cell]:
    """With the hidden tests, and without the examples, which no score may depend on."""
    sources = {id: f"# {id}\n{_test(question, part)}" for part, id in enumerate(slot.test_ids)}
    sources[trial_id(slot.id)] = ""
    return [cell | {"source": sources.get(cell["id"], cell["source"])} for cell in released]


def exam_outline(exam: Exam, language: str) -> Template:
    """What all versions share: the ids, the points and the topics. It has no question in it."""
    editions = {code: [prose(COVER, f"# {exam.name}")] for code in LANGUAGES}
    for code, cells in editions.items():
        for slot in exam.slots:
            heading = f"## {heading_of(slot).said_in(code)} {slot.title.said_in(code)}"
            cells += [prose(task_id(slot), heading), *_graded(slot, "", "")]
    return Template(exam.name, editions, language)


def _graded(slot: Slot, given: str, starter: str) -> list[Cell]:
    points = POINTS_A_PART[slot.kind]
    return [
        *([_code(f"{slot.id}_given", given or NOTHING_GIVEN, locked=True)] if slot.has_given else []),
        _code(slot.id, starter, solution=True),
        *(_code(id, f"# {id}", grade=True, locked=True, points=points) for id in slot.test_ids),
    ]


def _code(id: str, source: str, **kind: Any) -> Cell:
    nbgrader = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3, "grade_id": id}
    metadata = {"deletable": False, "editable": not kind.get("locked"), "released": fingerprint(source)}
    return code_cell(source) | {"id": id, "metadata": metadata | {"nbgrader": nbgrader | kind}}


def _test(question: Question, part: int) -> str:
    """A call of questions/checks.py. The right answer is not in it, since it runs in the student's process."""
    wanted = question.parts[part]
    others = [each for examples in [question.examples, *question.parts] for each in examples if each not in wanted]
    used = {name for each in wanted for name in names.used(f"{each.setup}\n{each.expression}")}
    lists = {
        "wanted": list(map(tuple, wanted)),
        "others": list(map(tuple, others)) if question.is_code else [],
        "wrong": [(astuple(mistake), source) for mistake, source in question.wrong if isinstance(mistake, Mistake)],
    }
    lines = [
        "checks.part(" + "".join(f"{name}, " for name in sorted(used & names.bound(question.answer, imports=False))),
        f"    names=globals(), kind={question.kind!r}, options={list(question.options)!r}, given={question.given!r},",
    ]
    for name, items in lists.items():
        lines += [f"    {name}=[", *(f"        {item!r}," for item in items), "    ],"]
    return "\n".join([*map(str.rstrip, lines), ")"])
