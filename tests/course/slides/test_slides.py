"""`course slides`, and its file in a real browser."""

import base64
import functools
import html
import random
import re
import shutil
from unittest.mock import patch

import pytest
from projector import misfits, project
from support import LESSON, NINE, SOLUTIONS, code, graded_cell, insert_after, prose, sampled

from autograde.authoring.leaks import leaks_in_file, secrets_in
from autograde.classroom.folder import Classroom
from autograde.notebook.lesson import lesson_ids
from autograde.questions.families import every_family
from autograde.questions.kinds import PREDICT, PREDICT_ONE
from autograde.questions.running import example_of, names_after
from course.slides.last_time import last_time
from course.slides.votes import Ballot, as_vote

pytestmark = pytest.mark.slow

DOT = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
WORDS = [f"word{number}" for number in range(400)]


def slides(room, lesson, *flags, suffix=""):
    said = room.course("slides", lesson, "--seed", "1", *flags)
    return room.root / "slides" / f"{lesson}{suffix}.html", said


def words_in(text):
    return " ".join(html.unescape(re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]*>", "", text)).split())


def example(id, source, *tags):
    return code(source) | {"id": id, "metadata": {"tags": list(tags)}}


def prediction(id, task, answer):
    solution = graded_cell(id, f"### BEGIN SOLUTION\n{id} = {answer}\n### END SOLUTION", solution=True)
    test = graded_cell(f"{id}_test", f"assert {id}", points=1, grade=True, locked=True)
    return [prose(f"{id}-task", f"### Guess\n\n{task}"), solution, test]


@pytest.fixture(scope="module")
def whole_course(new_room):
    room = new_room()
    shutil.copytree(SOLUTIONS, room.root / "source", dirs_exist_ok=True)
    # So that the masters are read once, and not for each deck.
    with patch("course.slides.deck.secrets_in", functools.cache(secrets_in)):
        yield room


@pytest.fixture(scope="module")
def edited(new_room):
    """Lesson 03 with an instructor's own cells. Each secret is worked out, so it can only be in an output."""
    room = new_room()
    (room.root / "source" / LESSON / "my dot.gif").write_bytes(DOT)
    own = [
        prose("own", "## Ours\n\n![](my%20dot.gif) ![](https://example.org/far.png) <details>a hint</details>"),
        example("shown", "print('</script><b>', 7000 + 1)"),
        example("pointed-at", "print('x', 7000 + 2)"),
        *prediction("first", "What number does the cell above print?", "'one'"),
        example("named", "total = 7000 + 3\nprint('total', total)"),
        *prediction("second", "What is `total`?", "'two'"),
        example("printed", "print(7000 + 4)"),
        *prediction("third", "And now?", "7004"),
        *prediction("fourth", "Read it.\n\n```python\nrest = 7000\nrest += 5\n```", "'four'"),
        prose("later", "## Later"),
        example("stepped", "with agentlib.show_steps():\n    rest = 7000\n    rest += 5"),
        example("private", "print(7000 + 6)", "no-slides"),
        example("untagged", "print(first)"),
        prose("pasted", ""),
        prose(
            "long",
            " ".join(WORDS) + "\n\n| Row | Is |\n|---|---|\n" + "".join(f"| {w} | a row |\n" for w in WORDS[:30]),
        ),
        example("long-code", "\n".join(f"print('{word}', '{'wide ' * 30}')" for word in WORDS[:30])),
        example("tall", "show_names(**{f'name{n}': [n] for n in range(14)})"),
    ]
    with room.editing() as master:
        answer = next(c for c in master["cells"] if c["metadata"].get("nbgrader", {}).get("grade_id") == "masked")
        next(c for c in own if c["id"] == "pasted")["source"] = f"```python\n{answer['source']}\n```"
        for cell in reversed(own):
            insert_after(master, master["cells"][1]["id"], cell)
    return slides(room, LESSON)


@pytest.mark.parametrize("lesson", sampled(lesson_ids(SOLUTIONS), "12"))
def test_no_slide_overflows(whole_course, page_in_browser, lesson):
    page = page_in_browser()
    for language, suffix, recap in [("en", "", "Recap"), ("ko", ".ko", "정리")]:
        path, _ = slides(whole_course, lesson, "--lang", language, suffix=suffix)
        trouble = project(page, path)
        assert misfits(page) + trouble == []
        assert page.locator(f'.slide > h2 > span:text-is("{recap}")').count()
        assert page.locator(".options .fragment").count() >= (3 if lesson >= "01" else 0)


def test_nothing_graded_is_given_away(edited):
    path, said = edited
    whole = path.read_text(encoding="utf-8")
    text, flow = words_in(whole), whole[whole.index('id="flow"') : whole.index("<script>/*!")]
    assert "</script><b> 7001" in text and "Exercise 5. Mask a chat" in text
    assert [number for number in range(7002, 7007) if str(number) in flow] == []
    assert said.count("Shown without its output") == 4 and "an answer of masked" in said
    assert [each for each in ("a hint", "Hint 1", "____", "NameError", "checks.masked") if each in text] == []
    assert "This runs on your own answers" in text
    assert leaks_in_file("slides", path.read_bytes(), secrets_in(SOLUTIONS)) == []


def test_what_is_too_long_is_paged_whole_and_one_key_goes_through_it_all(edited, page_in_browser):
    (path, said), page = edited, page_in_browser()
    trouble = project(page, path)
    assert misfits(page) == []
    shown = re.findall(r"word\d+", page.locator(".slides").text_content())
    assert shown == WORDS + 3 * WORDS[:30]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [1] and "far.png" in said
    assert "Permission is hereby granted" in path.read_text(encoding="utf-8")

    def go_to(selector):
        return page.evaluate(
            "s => { const at = Reveal.getSlides().findIndex(x => x.querySelector(s)); Reveal.slide(at, 0, -1); return at }",
            selector,
        )

    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("Reveal.getIndices().h"), page.locator(".steps .count").text_content()

    at = go_to(".steps")
    assert after("ArrowRight", "Space", "PageDown", "ArrowLeft") == (at, "3 / 11")
    assert after("ArrowDown") == (at + 1, "3 / 11")
    after("ArrowUp")
    page.get_by_role("button", name="Next ▶").click()
    assert after("Space") == (at, "5 / 11")
    assert after(*["PageDown"] * 7) == (at + 1, "11 / 11")

    at = go_to(".options")
    colours = "[...new Set([...document.querySelectorAll('.present .options tr')].map(x => getComputedStyle(x).backgroundColor))]"
    page.wait_for_function(f"{colours}.length === 1")
    assert after("ArrowRight")[0] == at
    page.wait_for_function(f"{colours}.length === 2")
    assert trouble == []


def test_a_votes_right_option_is_what_python_gives():
    questions = [family.draw(seed) for family in every_family(SOLUTIONS) for seed in range(3)]
    predictions = [question for question in questions if question.kind == "prediction"]
    assert predictions
    for number, question in enumerate(predictions):
        vote, names = as_vote(question, "", "en", random.Random(number)), names_after(question.code)
        real = {expression: example_of(expression, names) for expression in question.asked}
        truth = [real[html.unescape(expression[6:-7])].expected.strip('"') for expression in vote.asked]
        options = [[html.unescape(cell[6:-7]).strip('"') for cell in option] for option in vote.options]
        assert options[vote.right] == truth
        assert PREDICT.en not in vote.task and PREDICT_ONE.en not in vote.task
        assert len({tuple(option) for option in vote.options}) == len(options)


def test_votes_are_fresh_never_from_an_exam_and_there_for_an_earlier_releases_class(room):
    def drawn(seed):
        return [vote.code for vote in Ballot(Classroom(room.root), "en", seed, []).for_lesson(LESSON)[1]]

    first = drawn("1")
    assert len(set(first)) == 3 and drawn("2") != first
    (room.root / "source" / LESSON / "questions.py").unlink()
    assert drawn("1") == first
    paper = "exams/mid/papers/A/mid/mid.ipynb"
    (room.root / paper).parent.mkdir(parents=True)
    room.write(paper, {"cells": [prose("question", html.unescape(re.sub("<[^>]*>", "", first[0])))]})
    assert len(drawn("1")) == 3 and first[0] not in drawn("1")


def test_an_unnumbered_assignment_gets_no_slides(room):
    (room.root / "source" / "midterm").mkdir()
    shutil.copy(SOLUTIONS / LESSON / f"{LESSON}.ipynb", room.root / "source" / "midterm" / "midterm.ipynb")
    assert "may be an exam" in room.course("slides", "midterm", succeeds=False)
    assert not (room.root / "slides").exists()


def test_last_times_mistakes_point_at_nobody(room, lesson03):
    exercises = {exercise.id: exercise for exercise in lesson03.exercises}
    right = {id: exercise.answer.source for id, exercise in exercises.items()}

    def hand_in(students, *wrong):
        for number in students:
            answers = right | {id: exercises[id].of_kind("wrong")[0].source for id in wrong}
            room.submit(f"2026{number:04}", lesson03.notebook(answers))

    def shown():
        room.course("grade", LESSON)
        found, _ = last_time(Classroom(room.root), NINE, "en")
        return found and {stumble.exercises[0][:10]: stumble.students for stumble in found.stumbles}

    hand_in(range(4), "masked", "two_agents")
    assert shown() is None
    hand_in([4, 5], "masked", "class_list")
    assert shown() == {"Exercise 5": None, "Exercise 1": None}
    hand_in(range(6, 10), "masked")
    assert shown() == {"Exercise 5": None, "Exercise 1": 4}

    before = room.everything()
    path, _ = slides(room, NINE, "--lang", "ko", suffix=".ko")
    assert room.everything() == before | {path: path.read_bytes()}
    text = path.read_text(encoding="utf-8").partition('id="flow"')[2].partition("<script>/*!")[0]
    assert (
        text.index("지난 시간에 많이 틀린 것")
        < text.index("같은 오답")
        < text.index("4</b> / 10")
        < text.index("몸풀기")
    )
    assert "20260" not in text
