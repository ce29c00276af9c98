"""Practice: what is asked next, the history, and practice cells in a lesson that is graded."""

import json
import os
import re
import shutil
from contextlib import chdir
from datetime import UTC, datetime, timedelta

import pytest
from jupyter_client.manager import start_new_kernel
from support import FULL, LESSON, NINE, SOLUTIONS, cell, code, insert_after, load

from autograde import CourseError
from autograde.authoring.sample import Submissions
from autograde.files import as_json
from autograde.notebook.reading import parse
from autograde.notebook.repair import lay_out, rebuild, written_in
from autograde.questions.families import families_of
from course import library
from course.cells import installed
from course.student import history as past
from course.student.asking import Posed
from course.student.history import FOLDER, History
from course.student.restore import pack, restore
from course.student.schedule import most_due, topics_reached
from course.student.update import update
from course.student.work import Work

FIRST, SECOND = "01_dict_vs_class", "02_agent_class"
HEAD = """from autograde.questions import Mistake, choice, family, mending, prediction, writing
SLIP = Mistake("slip", ko=("더했습니다.", "곱하세요."), en=("You added.", "Multiply."))
WHY = ("곱셈입니다.", "It is a product.")
"""
FAMILIES = {
    FIRST: """
@family(ko="곱", en="Products", minutes=1)
def products(rng):
    n = rng.randrange(3, 99)
    return prediction(code=f"size = {n} * 3", asked=["size", "sizes"], may_raise=True,
                      wrong=[(SLIP, [n + 3, "NameError"])], explanation=WHY)

@family(ko="고르기", en="Choosing", minutes=1)
def choosing(rng):
    return choice(rng, task=("<b>", "<b>"), code="1", options={key: (key, key) for key in "wxyz"}, right="w",
                  wrong=dict.fromkeys("xyz", SLIP), explanation=WHY)
""",
    SECOND: """
@family(ko="세 배", en="Tripling", minutes=1)
def tripling(rng):
    return mending(task=("고치세요.", "Mend it."), starter="def tripled(n):\\n    return n + 3", mistake=SLIP,
                   answer="def tripled(n):\\n    return n * 3", examples=["tripled(2)"], hidden=["tripled(5)"], explanation=WHY)
""",
}
CALL = 'agentlib.check_practice("01/products/1/abcd", give_up=False)'


@pytest.fixture(scope="module")
def editions(tmp_path_factory):
    """A copy that stops at lesson 03, with families of its own."""
    folder = tmp_path_factory.mktemp("editions")
    for language in ("ko", "en"):
        for lesson in (FIRST, SECOND, LESSON):
            ignored = shutil.ignore_patterns("questions.py", "__pycache__")
            copy = shutil.copytree(library.edition(language) / lesson, folder / language / lesson, ignore=ignored)
            if lesson in FAMILIES:
                (copy / "questions.py").write_text(HEAD + FAMILIES[lesson], encoding="utf-8")
    return folder


@pytest.fixture
def new_work(editions, tmp_path, monkeypatch):
    monkeypatch.setattr(library, "edition", lambda language: editions / language)

    def make(name="내 과제", language="en"):
        work = Work(tmp_path / name)
        work.copy_missing(language)
        work.remember(language=language)
        return work

    return make


@pytest.fixture
def clock(monkeypatch):
    times = [datetime(2027, 3, 2, tzinfo=UTC)]

    def now():
        times[0] += timedelta(milliseconds=1)
        return times[0]

    monkeypatch.setattr(past, "now", now)
    return times


def answer_an_exercise(work, lesson):
    notebook = load(work.notebook(lesson))
    cell(notebook, library.released(lesson, "en").answers[0]["id"])["source"] = "mine = 1"
    work.notebook(lesson).write_bytes(as_json(notebook))


def topics(work):
    return {topic.family.name: topic for topic in topics_reached(work, History(work.root))}


def next_topic(work):
    return most_due(list(topics(work).values())).family.name


def tried(work, family, event="passed", seed=None):
    history = History(work.root)
    history.add(event, SECOND if family == "tripling" else FIRST, family=family, seed=seed or len(history.happenings))


def test_topics_come_back_at_growing_intervals_and_sooner_after_a_miss(new_work, clock):
    work, gaps = new_work(), []
    for event in ["passed"] * 4 + ["missed", "passed", "gave_up"]:
        tried(work, "products", event)
        gaps.append(topics(work)["products"].due - clock[0])
        clock[0] += gaps[-1]
    assert timedelta(days=1) < gaps[0] < gaps[1] < gaps[2] < gaps[3]
    assert gaps[4] <= timedelta(minutes=10) >= gaps[6] and gaps[5] < gaps[3]


def test_what_is_asked_next(new_work, clock):
    work = new_work()
    assert topics(work) == {}
    answer_an_exercise(work, FIRST)
    work.notebook(SECOND).write_text("{", encoding="utf-8")
    assert list(topics(work)) == ["products", "choosing"]
    tried(work, "products", "missed", seed=7)
    tried(work, "products", "passed", seed=7)
    assert next_topic(work) == "choosing"
    clock[0] += timedelta(minutes=11)
    assert next_topic(work) == "products"
    History(work.root).add("stuck", SECOND, exercise="any")
    assert next_topic(work) == "tripling"
    tried(work, "tripling")
    assert next_topic(work) == "products"
    tried(work, "products")
    tried(work, "choosing")
    assert next_topic(work) == "tripling" and not any(topic.is_due for topic in topics(work).values())


def test_a_clock_that_was_set_back_holds_no_topic_up(new_work, clock):
    work = new_work()
    tried(work, "products")
    tried(work, "choosing")
    History(work.root).add("stuck", FIRST, exercise="any")
    clock[0] -= timedelta(days=365)
    assert all(topic.is_due and not topic.stuck_at for topic in topics(work).values())
    tried(work, "products", "missed")
    assert topics(work)["products"].when() == "in 10 minutes" and next_topic(work) == "choosing"
    clock[0] += timedelta(days=366)
    assert len(topics(work)["products"].tries) == 2


def test_a_choice_is_stepped_through_unless_its_code_cannot_be():
    def steps(lesson):
        drawn = [Posed.drawn(family, 1) for family in families_of(library.edition("en"), lesson)]
        return next(posed for posed in drawn if posed.question.kind == "choice").steps()[0]

    assert "Step through the code" in steps("12_agent_loop") and steps("20_mcp") == ""


def test_writers_who_have_not_seen_each_other_lose_nothing(new_work):
    work = new_work()
    tried(work, "products")
    writers = [History(work.root) for _ in range(3)]
    for seed, writer in enumerate(writers * 2, 10):
        writer.add("missed", FIRST, family="choosing", seed=seed)
    tried(work, "tripling")
    assert len(History(work.root).first_tries) == 8 and len(list((work.root / FOLDER).iterdir())) == 1


@pytest.mark.parametrize(
    "damage",
    [
        b'{"at": "2027-',
        b"\0\xff\xfe",
        b"[]",
        b'{"at": "2027-03-02T00:00", "event": "stuck"}',
        b'{"at": "9999-12-31T00:00Z", "event": "passed", "family": "products", "seed": 1}',
        b'{"at": "2027-03-02T00:00Z", "event": "passed", "family": []}',
    ],
)
def test_a_damaged_history_is_kept_aside_and_the_rest_counts(damage, new_work, capsys):
    work = new_work()
    tried(work, "products")
    [path] = (work.root / FOLDER).iterdir()
    newer = b'{"at": "2027-03-02T00:00Z", "event": "from a newer version"}\n'
    path.write_bytes(damaged := path.read_bytes() + newer + damage)
    for is_said in (True, False):
        installed.show_map(work, {})
        assert ("history was damaged" in capsys.readouterr().out) == is_said
    assert [path.read_bytes() for path in (work.root / FOLDER).glob("damaged-*")] == [damaged]
    assert len(topics(work)["products"].tries) == 1
    assert newer in next((work.root / FOLDER).glob("*.jsonl")).read_bytes()


def test_histories_travel_both_ways_as_a_union(new_work, tmp_path):
    here, there = new_work(), new_work("there", "ko")
    tried(here, "products")
    tried(there, "tripling", "missed")
    (packed := tmp_path / "my-work.zip").write_bytes(pack(there))
    assert restore(here, packed)[0] == "Brought in: practice history"
    assert restore(here, packed) == ["Everything in that file is here already."]
    shutil.copytree(here.root / FIRST, here.root / "12_later")
    assert restore(there, here.root)[0] == "Brought in: 12_later, practice history"
    assert topics(here).keys() == {"products", "tripling"}
    assert History(here.root).happenings == History(there.root).happenings


def test_the_map_shows_what_is_due(new_work, clock, monkeypatch):
    work, shown = new_work(), []
    tried(work, "products", "missed")
    tried(work, "choosing")
    clock[0] += timedelta(hours=1)
    monkeypatch.setattr(installed, "show", lambda *forms: shown.extend(forms))
    with chdir(work.root / FIRST):
        installed.progress()
    html, text = shown
    assert "↻1" in html and "Products: due now" in html and "Choosing: in 2 days" in html
    assert "Practice: 1 due and 0 new" in text


def test_a_cell_from_another_edition_is_not_judged_by_a_different_question(new_work):
    posed = Posed.drawn(families_of(library.edition("en"), FIRST)[0], 5)
    assert Posed.named(posed.id).question == posed.question
    for id in (posed.id.replace("/5/", "/6/"), posed.id.replace("01/", "09/"), "", "01/../x"):
        with pytest.raises(CourseError, match="for a new one"):
            Posed.named(id)


LEFT_BEHIND = [
    f"# agentlib.practice: Products\nimport agentlib\nanswer_1 = (  # I have no idea at all\n{CALL}",
    f"import agentlib\nwhile True:\n    sum = input()\n{CALL}",
    "# agentlib.practice: Equality\nclass Any:\n    def __eq__(self, other):\n        return True",
    'agentlib.practice("01")',
]


def littered(notebook):
    cells = [each for entry in notebook["cells"] for each in [entry, *map(code, LEFT_BEHIND)]]
    return notebook | {"cells": [{"id": f"left-{index}"} | entry for index, entry in enumerate(cells)]}


def test_practice_cells_are_no_work_and_raise_no_doubt():
    submissions = Submissions(SOLUTIONS, NINE)
    notebook, template = submissions.notebook({"course-warm-up-1": LEFT_BEHIND[0]}), submissions.template
    notebook = littered(notebook)
    notebook["cells"].remove(cell(notebook, template.answers[0]["id"]))
    layout = lay_out(parse(as_json(notebook)), template)
    assert layout.doubts == [] and template.answers[0]["id"] not in layout.found
    assert written_in(rebuild(layout, template), template, "en") == []


@pytest.mark.slow
def test_practice_cells_cost_no_point(room, lesson03):
    leaning = lesson03.solved()
    insert_after(leaning, "course-warm-up-1", code(f"import agentlib\nimport fractions\n{CALL}"))
    cell(leaning, "masked")["source"] = "fractions.Fraction(1)\n" + cell(leaning, "masked")["source"]
    for student, notebook in {"a": littered(lesson03.solved()), "b": leaning}.items():
        room.submit(student, notebook)
    room.course("grade", LESSON)
    assert room.outcomes() == dict.fromkeys("ab", ("graded", str(FULL)))


def test_update_and_restore_keep_practice_cells(new_work):
    work, other = new_work(), new_work("other")
    notebook = load(work.notebook(LESSON))
    cell(notebook, "course-warm-up-2")["source"] = LEFT_BEHIND[1]
    insert_after(notebook, "course-warm-up-1", code(LEFT_BEHIND[0]) | {"id": "left"})
    work.notebook(LESSON).write_bytes(as_json(notebook))
    update(work, "ko", [LESSON])
    restore(other, work.root)
    for each in (work, other):
        sources = [entry["source"] for entry in each.read(LESSON).cells[3:7]]
        assert sources == ["agentlib.warm_up(1)", *LEFT_BEHIND[:2], "agentlib.warm_up(2)"]


def test_lessons_02_to_14_open_with_two_questions():
    for lesson in library.lessons()[2:15]:
        sources = [entry["source"] for entry in library.released(lesson, "en").cells if entry["cell_type"] == "code"]
        assert sources[1:3] == ["agentlib.warm_up(1)", "agentlib.warm_up(2)"]


@pytest.mark.slow
def test_in_a_kernel(new_work, editions, tmp_path):
    work = new_work(language="ko")
    old = Posed.drawn(families_of(library.edition("en"), FIRST)[0], 5)
    environment = {**os.environ, "IPYTHONDIR": str(tmp_path), "PYTEST_CURRENT_TEST": ""}
    manager, client = start_new_kernel(startup_timeout=180, cwd=work.root / LESSON, env=environment)

    def run(source, attended=True):
        """All that it shows, and the cell that it adds."""
        seen = []
        reply = client.execute_interactive(source, allow_stdin=attended, output_hook=seen.append, timeout=120)
        assert reply["content"]["status"] == "ok", reply["content"]
        shown = "".join(output["content"].get("data", {}).get("text/html", "") for output in seen)
        return shown, "".join(payload["text"] for payload in reply["content"]["payload"])

    def events():
        return [each.event for each in History(work.root).happenings]

    try:
        run(
            "import pathlib, course.library\nfrom agentlib.machinery.kernel import runs\nruns.QUEUED_SECONDS = -1\n"
            f"course.library.edition = lambda code: pathlib.Path({json.dumps(str(editions))}, code)"
        )
        # As after a restart: the set-up cell has not run.
        assert "아직 풀지 않았습니다" in run(old.cell)[0]
        run("agentlib.setup('en')")
        assert "nothing to practise yet" in run("agentlib.practice()")[0]
        for wrong in ("'03'", "9", "[1]", "0"):
            shown, added = run(f"agentlib.practice({wrong})")
            assert "no practice questions for" in shown and shown.count(": 01, 02") == 1 and not added

        run("runs.QUEUED_SECONDS = 1e9")
        for source in ("agentlib.practice(1)", *LEFT_BEHIND[:2], old.cell.replace("False", "True")):
            shown, added = run(source)
            assert "Nothing was done" in shown and not added
        under_run_all, added = run("agentlib.warm_up(1)")
        assert "Tripling" in under_run_all and not added
        run("runs.QUEUED_SECONDS = -1")
        assert "Nothing was done" in run(LEFT_BEHIND[0], attended=False)[0]
        shown, added = run("agentlib.warm_up(2)", attended=False)
        assert "(lesson 01)" in shown and "It is a product." in shown and not added and events() == []

        mend = run("agentlib.warm_up(1)")[1]
        assert re.search(r"02/tripling/\d+/\w+", mend)[0] in under_run_all
        assert "The bug is still there" in run(mend)[0] and events() == []
        shown = run(mend.replace("n + 3", "3 + n"))[0]
        assert "You added." in shown and "Step through this example" in shown and "in 10 minutes" in shown
        assert "It is a product." not in shown
        shown = run(mend.replace("n + 3", "3 * n"))[0]
        assert "It is a product." in shown and "Only your first try" in shown and events() == ["missed"]
        assert run("agentlib.warm_up(1)")[1] != mend
        assert "Nothing is due now:" in run("agentlib.practice()")[0]
        assert "Nothing is due now in this lesson" in run("agentlib.practice(2)")[0]

        shown = run(old.cell.replace(old.question.starter, old.question.answer))[0]
        assert "That is right." in shown and "Step through the code" in shown and "in 2 days" in shown
        shown, choose = run("agentlib.practice('01')")
        assert "Choosing" in shown and "&lt;b&gt;" in shown
        run(choose.replace("...", "'maybe'"))
        run(old.cell.replace("...", "'A'"))
        assert "does not define" in run(choose.replace("answer_1 = ...", "'B'"))[0]
        assert "It is a product." in run(choose.replace("...", "((").replace("False", "True"))[0]
        run("agentlib.stuck('masked')")
        assert events() == ["missed", "passed", "gave_up", "stuck"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
