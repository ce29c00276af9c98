"""The gate for families of questions, and how an answer to one is judged."""

import re
import textwrap

import pytest
from support import ROOT, SOLUTIONS, in_process

from autograde import CourseError
from autograde.authoring.family_gate import failure_of, family_problems
from autograde.questions.families import families_in
from autograde.questions.scoring import share_earned

PAGE = re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "questions.md").read_text(encoding="utf-8"))[1]
PREDICTION = """
from autograde.questions import choice, family, prediction

@family(ko="셈", en="Sums", minutes=1, lesson="03")
def sums(rng):
    steps = [f"total = total {rng.choice('+-*')} {rng.randrange(2, 9)}" for _ in range(4)]
    code = "\\n".join(["total = 1", *steps])
    return prediction(code=code, asked=["total"], wrong=[("lost_track", [1000.5])], explanation=("셈입니다.", "Sums."))
"""
CHOICE = PREDICTION.partition("    return")[0] + textwrap.indent(
    """
options = {key: ("보기", key) for key in ["a", "bb", "ccc", "dddd"]}
right = rng.choice(list(options))
wrong = dict.fromkeys(options, "lost_track")
words = ("고르세요.", "Choose.")
return choice(rng, task=words, code=code, options=options, right=right, wrong=wrong, explanation=words)
""",
    "    ",
)


@pytest.fixture
def load(tmp_path):
    def family_in(source):
        (tmp_path / "내 문제.py").write_text(source, encoding="utf-8-sig", newline="\r\n")
        [family] = families_in(tmp_path / "내 문제.py", SOLUTIONS)
        return family

    return family_in


@pytest.mark.parametrize("source", [PAGE, PREDICTION, CHOICE], ids=["the manual's", "prediction", "choice"])
def test_a_sound_family_passes(load, source):
    assert family_problems(load(source), SOLUTIONS) == []


@pytest.mark.parametrize(
    ("source", "old", "new", "problem"),
    [
        (PAGE, "rng.choice(list(LIMITS))", '">"', "changes little but names and values"),
        (PAGE, "return result\n", "return next(iter([result]))\n", "no lesson so far has shown: iter, next"),
        (PAGE, 'code("True")', "code(f'{limit} and order[\"fee\"] {operator} {limit}')", "earns full marks"),
        (PAGE, "raise NotImplementedError()", "return 0\\nextra = 1", "must define the same names"),
        (PAGE, "rng.randrange(3, 9)", "__import__('time').monotonic_ns() % 99991", "the same seed gives another"),
        (PAGE, "return result\n", "return {{1, 2}}\n", "Ask for numbers, strings"),
        (PREDICTION, "*steps]", "*steps, 'total = 7']", "one fixed answer earns 100%"),
        (PREDICTION, "*steps]", "*steps, f'total = {rng.randrange(99)}']", "the code's last value earns 100%"),
        (PREDICTION, "lost_track", "no_such", "has no mistake named 'no_such'"),
        (PREDICTION, '["total"]', '["totl"]', "pass may_raise=True"),
        (CHOICE, "rng.choice(list(options))", '"dddd"', "the longest option earns 100%"),
    ],
    ids=lambda value: value[:30],
)
def test_the_gate_names_what_is_wrong_with_a_family(load, source, old, new, problem):
    assert old in source
    assert problem in "\n".join(family_problems(load(source.replace(old, new)), SOLUTIONS))


@pytest.mark.parametrize(
    ("old", "new", "cause"), [(', lesson="03"', "", "names no lesson"), ("def ", "df ", "SyntaxError")]
)
def test_a_file_that_cannot_be_used_says_why(load, old, new, cause):
    with pytest.raises(CourseError, match=cause):
        load(PREDICTION.replace(old, new))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["03", "--show", "-1"], "Give 1 or more"), (["03", "--answers"], "needs --show"), (["no.py"], "Check the path")],
)
def test_the_command_refuses_what_it_cannot_do(arguments, cause):
    assert cause in in_process("questions", *arguments, cwd=ROOT, succeeds=False)


def test_a_mistake_is_named_only_for_an_answer_that_does_just_what_it_does(load):
    question = load(PAGE).draw(0)
    edge = question.wrong[0].source
    assert (
        failure_of(question, edge.replace("order", "each").replace("eachs", "orders")).mistake.name
        == "edge_of_the_limit"
    )
    assert share_earned(question, edge) == 0.5
    assert failure_of(question, "def qualifying(orders):\n    return 'many'").mistake.name == "other_result"
    assert failure_of(question, "def qualifying(orders):\n    return order").mistake.name == "crashed"
    assert failure_of(question, question.starter).mistake.name == "not_attempted"


def test_a_choice_is_read_in_either_case_and_under_any_name(load):
    question = load(CHOICE).draw(0).with_blanks_named("q7")
    assert question.starter.startswith("q7_1 = ...")
    assert not failure_of(question, question.answer.lower())
    assert failure_of(question, 'q7_1 = "Z"').mistake.name == "not_a_choice"
    assert failure_of(question, question.wrong[0].source).mistake.name == "lost_track"
