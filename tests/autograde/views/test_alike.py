"""The same work twice. independent_answers.json has six models' answers, each written from the student's copy alone."""

import ast
import itertools
import json

import pytest
from support import ROOT, SOLUTIONS, text_of

from autograde.authoring.pipeline import graded_template
from autograde.authoring.sample import Submissions
from autograde.grading.shapes import model_shapes, shapes_in
from autograde.views.alike import groups_in

ANSWERS = json.loads((ROOT / "tests" / "autograde" / "views" / "independent_answers.json").read_bytes())
TWELVE = "12_agent_loop"


@pytest.fixture(scope="module")
def templates():
    return {lesson: graded_template(SOLUTIONS, lesson) for lesson in ANSWERS}


def disguised(source):
    """With other local names, quotes and spacing, and new comments."""
    tree = ast.parse(source)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    parameters = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    local = {node.id for node in names if isinstance(node.ctx, ast.Store)} - parameters
    for node in names:
        node.id = f"내_{node.id}" if node.id in local else node.id
    return "# All my own work.\n" + ast.unparse(tree).replace("\n", "\n\n").replace("    ", "\t")


def test_false_alarms_are_rare_and_copies_are_found(templates):
    alarms, found = [], {"renamed": [], "one answer their own": []}
    for lesson, template in templates.items():
        shapes = {who: shapes_in(answers, template) for who, answers in ANSWERS[lesson].items()}
        for pair in itertools.combinations([*shapes.items(), ("model", model_shapes(template))], 2):
            alarms.append(bool(groups_in(dict(pair))))
        for (who, answers), other in zip(ANSWERS[lesson].items(), [*shapes][1:] + [*shapes][:1], strict=True):
            copy = shapes_in({id: disguised(source) for id, source in answers.items()}, template)
            assert copy == shapes[who]
            changed = copy | dict([*shapes[other].items()][1:2])
            for kind, theirs in zip(found, (copy, changed), strict=True):
                found[kind].append(bool(groups_in({who: shapes[who], "copy": theirs})))
    print(f"false alarms {sum(alarms)} of {len(alarms)}", {kind: f"{sum(x)} of {len(x)}" for kind, x in found.items()})
    assert sum(alarms) <= 0.02 * len(alarms) and sum(found["renamed"]) >= 0.8 * len(found["renamed"])


@pytest.mark.slow
def test_the_report_lists_copies_and_no_blank_or_honest_work_and_scores_stay(room):
    lesson, own = Submissions(SOLUTIONS, TWELVE), ANSWERS[TWELVE]
    work = {
        "ann": own["a"],
        "bob": {id: disguised(source) for id, source in own["a"].items()},
        "cho": own["c"],
        "dan": {id: disguised(source) for id, source in lesson.template.solutions.items()},
        "eve": {},
        "fay": {},
        "gus": {"run_agent": "def run_agent(" + "(" * 500},
    }
    for student, answers in work.items():
        room.submit(student, lesson.notebook(answers), TWELVE)
    room.course("grade", "12")
    outcomes = room.outcomes(TWELVE)
    assert "The same work twice (1):\n  12_agent_loop: 3 student(s)" in room.course("term")
    listed = text_of(room.root / "grades" / "report.html").partition("No score is changed.")[2].partition("12. The")[0]
    assert "ann · bob" in listed and "dan · the model answers" in listed
    assert not any(student in listed.split() for student in ("cho", "eve", "fay", "gus"))
    assert room.outcomes(TWELVE) == outcomes and outcomes["ann"] == outcomes["bob"] == ("graded", "12")
