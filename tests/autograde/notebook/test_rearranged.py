"""However a notebook is rearranged, what passes from top to bottom earns its points, and still passes after an update."""

import random
from copy import deepcopy

import nbformat
import pytest
from nbclient import NotebookClient
from support import LESSON, SOLUTIONS, cell, code, insert_after

from autograde.authoring.sample import Submissions
from autograde.files import as_json
from autograde.notebook.cells import fingerprint, is_test, notebook_of
from autograde.notebook.reading import parse
from autograde.notebook.repair import lay_out
from autograde.running.examining import examine
from autograde.running.limits import Limits
from autograde.running.messages import Step
from autograde.running.runner import Runner
from course import library
from course.student.update import merge

# The last three have a copy of a test below a second try.
SEEDS = [*range(20), 303, 402, 405]
IN_A_KERNEL = SEEDS[:2]
# Each answer as a helper, a part that needs it, and a wrong answer.
PARTS = {
    "two_agents": ("start = ['x', 'y']", "a_notes = start + ['w']\nb_notes = ['z']", "a_notes = b_notes = []"),
    "class_list": (
        "def fresh():\n    return []",
        "class Ticket:\n    def __init__(self, order_id):\n        self.order_id, self.notes = order_id, fresh()\n"
        "    def add_note(self, text):\n        self.notes.append(text)",
        "class Ticket:\n    pass",
    ),
    # The lesson's examples bind `number` too.
    "plus_equals": ("number = 10", "b_count = number\nb_tags = ['new', 'vip']", "b_count = 11\nb_tags = []"),
    "masked": (
        "from copy import copy as clone",
        "def masked(history):\n    return [clone(m) | ({'content': '***'} if m['role'] == 'user' else {}) for m in history]",
        "def masked(history):\n    return history",
    ),
}
PASSED = "[passed] "


class Student:
    def __init__(self, lesson03, seed):
        self.chance = random.Random(seed)
        self.notebook = lesson03.solved(self.chance.choice(["ko", "en"]))
        self.cells, self.done = self.notebook["cells"], []
        ways = [self.second_copy, self.split, self.helper_in_an_added_cell, self.helper_in_a_course_cell]
        ways += [self.answer_in_an_added_cell, self.answer_in_its_test, self.second_try, self.wrong_copy]
        for id in self.chance.sample(list(PARTS), 3):
            self.do(self.chance.choice(ways), cell(self.notebook, id), *PARTS[id])
        for _ in range(self.chance.randrange(4)):
            self.do(self.chance.choice([self.move, self.move_several, self.copy, self.delete, self.clear]))
        if self.chance.random() < 0.25:
            self.do(self.paste_without_metadata)
        for number, entry in enumerate(self.cells):
            entry.setdefault("id", f"added-{number}")

    def do(self, way, *arguments):
        self.done.append(way.__name__)
        way(*arguments)

    def pasted(self, original, source):
        """JupyterLab gives a pasted cell a new id, and keeps its metadata."""
        return {key: value for key, value in deepcopy(original).items() if key != "id"} | {"source": source}

    def place(self, entry):
        return next(index for index, other in enumerate(self.cells) if other is entry)

    def above(self, answer):
        return self.chance.randint(2, self.place(answer))

    def below(self, answer):
        return self.chance.randint(self.place(answer) + 1, len(self.cells))

    def second_copy(self, answer, helper, rest, wrong):
        answer["source"] = f"{helper}\n{wrong}"
        self.cells.insert(self.place(answer) + 1, self.pasted(answer, rest))

    def split(self, answer, helper, rest, wrong):
        answer["source"] = rest
        self.cells.insert(self.above(answer), self.pasted(answer, helper))

    def helper_in_an_added_cell(self, answer, helper, rest, wrong):
        answer["source"] = rest
        self.cells.insert(self.above(answer), code(helper))

    def helper_in_a_course_cell(self, answer, helper, rest, wrong):
        answer["source"] = rest
        host = self.chance.choice([entry for entry in self.cells[: self.place(answer)] if entry["cell_type"] == "code"])
        host["source"] += f"\n{helper}"

    def answer_in_an_added_cell(self, answer, helper, rest, wrong):
        self.cells.insert(self.above(answer), code(f"{helper}\n{rest}"))
        answer["source"] = ""
        if self.chance.random() < 0.5:
            del self.cells[self.place(answer)]

    def answer_in_its_test(self, answer, helper, rest, wrong):
        test = cell(self.notebook, f"{answer['id']}_test")
        answer["source"], test["source"] = self.chance.choice(["", wrong]), f"{helper}\n{rest}\n{test['source']}"

    def second_try(self, answer, helper, rest, wrong):
        test, at = cell(self.notebook, f"{answer['id']}_test"), self.below(answer)
        answer["source"] = f"{helper}\n{wrong}"
        self.cells[at:at] = [code(rest), self.chance.choice([code(test["source"]), self.pasted(test, test["source"])])]

    def wrong_copy(self, answer, helper, rest, wrong):
        self.cells.insert(self.below(answer), self.pasted(answer, wrong))

    def move(self, most=1):
        start = self.chance.randrange(2, len(self.cells))
        moved = self.cells[start : start + self.chance.randint(1, most)]
        del self.cells[start : start + len(moved)]
        at = self.chance.randint(2, len(self.cells))
        self.cells[at:at] = moved

    def move_several(self):
        self.move(most=12)

    def copy(self):
        original = self.chance.choice([entry for entry in self.cells if entry["cell_type"] == "code"])
        self.cells.insert(self.chance.randint(2, len(self.cells)), self.pasted(original, original["source"]))

    def delete(self):
        start = self.chance.randrange(2, len(self.cells))
        del self.cells[start : start + self.chance.randint(1, 6)]

    def clear(self):
        self.chance.choice([entry for entry in self.cells[2:] if entry["cell_type"] == "code"])["source"] = ""

    def paste_without_metadata(self):
        for entry in self.cells:
            entry["metadata"] = {}
            entry.pop("id", None)


def to_judge(cells, template):
    """The code as it stands. Each test says when it has passed."""
    sources = [entry["source"] for entry in cells if entry["cell_type"] == "code" and "hand_in" not in entry["source"]]
    for test in filter(is_test, template.cells):
        call = template.released_source(test["id"]).strip()
        sources = [source.replace(call, f"{call}\nprint({PASSED + test['id']!r})") for source in sources]
    return sources


def passes_in(printed):
    return {line.removeprefix(PASSED) for line in printed.splitlines() if line.startswith(PASSED)}


def top_to_bottom(cells, template, runner):
    """With none of the grader's repair, and none of its care for tests."""
    run = runner.run(dict(enumerate(map(Step, to_judge(cells, template)))), set())
    return passes_in("".join(reply.printed for reply in run.replies.values()))


def updated(notebook, language="en"):
    template = library.released(LESSON, language)
    return notebook_of(merge(lay_out(parse(as_json(notebook)), template), template)[0], LESSON, language)


def graded(notebook, template, runner):
    layout = lay_out(parse(as_json(notebook)), template)
    found = examine(layout, template, runner, briefly=True)
    return {id for id, verdict in found.verdicts.items() if verdict.outcome == "passed"}, found


@pytest.fixture(scope="module")
def runner():
    with Runner(SOLUTIONS / LESSON, Limits()) as runner:
        yield runner


@pytest.mark.parametrize("seed", SEEDS)
def test_what_passes_is_earned_and_hand_in_agrees_and_an_update_keeps_it(seed, lesson03, runner):
    student, template = Student(lesson03, seed), lesson03.template
    passing = top_to_bottom(student.cells, template, runner)
    earned, found = graded(student.notebook, template, runner)
    held_for_review = {id for id in passing if any(note.en.startswith(id) for note in found.obstacles)}
    assert passing <= earned | held_for_review, student.done
    assert graded(student.notebook, library.released(LESSON, "en"), runner)[0] == earned, student.done
    after = updated(student.notebook, student.chance.choice(["ko", "en"]))
    nbformat.validate(after)
    assert passing <= top_to_bottom(after["cells"], template, runner), student.done
    again = updated(after, after["metadata"]["course"]["language"])
    assert [entry["source"] for entry in again["cells"]] == [entry["source"] for entry in after["cells"]]


@pytest.mark.slow
@pytest.mark.parametrize("seed", IN_A_KERNEL)
def test_a_real_kernel_judges_alike(seed, lesson03, runner):
    cells, template = Student(lesson03, seed).cells, lesson03.template
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, to_judge(cells, template))))
    folder = {"metadata": {"path": str(library.edition("en") / LESSON)}}
    NotebookClient(notebook, kernel_name="python3", allow_errors=True, resources=folder).execute()
    printed = "".join(output.get("text", "") for entry in notebook.cells for output in entry.outputs)
    assert passes_in(printed) == top_to_bottom(cells, template, runner) != set()


def test_a_second_copy_may_use_the_helper_of_the_first_with_no_second_run(lesson03, runner):
    notebook, (helper, rest, wrong) = lesson03.solved(), PARTS["masked"]
    cell(notebook, "masked")["source"] = f"{helper}\n{wrong}"
    insert_after(notebook, "masked", cell(notebook, "masked") | {"id": "pasted", "source": rest})
    earned, found = graded(notebook, lesson03.template, runner)
    assert len(earned) == 6 and not found.repairs


def test_a_pass_that_needs_a_changed_given_cell_is_for_review_and_survives_an_update():
    lesson = Submissions(SOLUTIONS, "07_dispatcher")
    notebook, template = lesson.solved(), library.released("07_dispatcher", "en")
    cell(notebook, "given_tool_result")["source"] += "\n    mine = True"
    cell(notebook, "dispatch")["source"] = "ToolResult.mine\n" + cell(notebook, "dispatch")["source"]
    with Runner(SOLUTIONS / "07_dispatcher", Limits()) as runner:
        earned, found = graded(notebook, lesson.template, runner)
        after, _ = merge(lay_out(parse(as_json(notebook)), template), template)
        assert "dispatch_test" in top_to_bottom(after, template, runner)
    assert "dispatch_test" not in earned and "passes only as it was handed in" in found.obstacles[0].en


def test_an_update_puts_back_an_order_that_nothing_relies_on(lesson03):
    notebook = lesson03.solved()
    in_order = [entry["id"] for entry in notebook["cells"]]
    notebook["cells"].insert(2, notebook["cells"].pop(in_order.index("masked_test")))
    assert [entry["id"] for entry in updated(notebook)["cells"]] == in_order


@pytest.mark.parametrize("left", [None, "", "other = 0"])
def test_an_update_does_not_bring_back_an_example_over_the_students_name(left, lesson03, runner):
    notebook, (helper, rest, _) = lesson03.solved(), PARTS["plus_equals"]
    example = next(entry for entry in notebook["cells"] if entry["source"].startswith("number = 0"))
    example["source"], cell(notebook, "plus_equals")["source"] = left, rest
    notebook["cells"] = [entry for entry in notebook["cells"] if entry["source"] is not None]
    insert_after(notebook, "two_agents_test", code(helper))
    assert len(graded(notebook, lesson03.template, runner)[0]) == 6
    assert len(top_to_bottom(updated(notebook)["cells"], lesson03.template, runner)) == 6


@pytest.mark.parametrize("id", ["course-retired", "course-b7e1edc6"])
def test_an_update_keeps_an_older_example_that_an_answer_uses(id, lesson03, runner):
    notebook, source = lesson03.solved(), "def flat(items):\n    return list(items)"
    notebook["cells"] = [entry for entry in notebook["cells"] if entry["id"] != id]
    insert_after(notebook, "masked_test", code(source) | {"id": id, "metadata": {"released": fingerprint(source)}})
    assert source not in [entry["source"] for entry in updated(notebook)["cells"]]
    cell(notebook, "catch_sharing")["source"] += "\n    flat([])"
    assert len(top_to_bottom(updated(notebook)["cells"], lesson03.template, runner)) == 6
