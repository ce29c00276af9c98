"""What a failed check knows, and the steps that it offers."""

import importlib.util
import sys
import time

import pytest
from cells_in_process import run_as_cell
from support import SOLUTIONS

import agentlib
from agentlib.checking import CheckFailed, Mistake, NotAttempted, Trial, check, display, undefined
from agentlib.machinery import steps
from agentlib.machinery.steps import recording, tape

WRONG = Mistake("wrong", ko=("다릅니다.", "짐작입니다."), en=("It differs.", "A guess."))
INIT = "class Agent:\n    def __init__(self, name, max_steps=5):\n"
BODY = (
    "        self.name = name\n        self.max_steps = max_steps\n        self.history = []\n        self.steps = 0\n"
)
COUNTING = "class Agent:\n    def __init__(self):\n        self.steps = 0\n    def take_step(self):\n"


@pytest.fixture(scope="module")
def lesson02():
    spec = importlib.util.spec_from_file_location("checks02", SOLUTIONS / "02_agent_class" / "checks.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def attended(monkeypatch):
    monkeypatch.setattr(steps, "is_attended", lambda: True)


@pytest.fixture(autouse=True)
def tidy():
    before = sys.gettrace()
    yield
    undefined.forget()
    assert sys.gettrace() is before


@check("", "")
def doubles(double, cases=(1, 2)):
    for number in cases:
        trial = Trial(double=double)
        trial.run(f"n = {number}")
        trial.expect("double(n)", 2 * number, lambda got, trial=trial: trial.value("double(77)") and WRONG)


def failure_of(checker, source, name, **hidden):
    with pytest.raises(CheckFailed) as caught:
        checker(run_as_cell(source)[name], **hidden)
    return caught.value


def read(failure):
    return "\n".join(failure._render_traceback_())


def test_the_failing_example_is_offered_from_the_one_time_that_it_ran(attended, monkeypatch):
    names = run_as_cell("calls = []\ndef double(n):\n    calls.append(n)\n    return n + 1")
    with pytest.raises(CheckFailed) as caught:
        doubles(names["double"])
    assert names["calls"] == [1, 2, 77]
    taken = caught.value.steps
    assert [place.lines for place in taken.listing] == [["n = 2"], ["double(n)"]]
    assert [(step.kind, step.detail) for step in taken.steps[-2:]] == [("return", "3"), ("value", "3")]
    shown = []
    monkeypatch.setattr(display, "show", lambda html, *rest: shown.append(html))
    display.show_failure(caught.value)
    assert shown[0].index("A guess.") < shown[0].index('<details class="agentlib-fold">')


def test_a_slow_computer_offers_the_same_steps_and_is_not_taken_for_an_endless_loop(attended, monkeypatch):
    source = "def double(n):\n    return n + 1"
    usual = failure_of(doubles, source, "double")
    link = recording.link

    def slow_link(*arguments):
        until = time.process_time() + 0.08
        while time.process_time() < until:
            pass
        return link(*arguments)

    monkeypatch.setattr(recording, "link", slow_link)
    monkeypatch.setenv("AGENTLIB_CHECK_SECONDS", "0.3")
    slow = failure_of(doubles, source, "double")
    assert slow.mistake is WRONG and not slow.steps.is_cut
    assert [step.detail for step in slow.steps.steps] == [step.detail for step in usual.steps.steps]


def test_a_long_check_is_run_again_for_the_steps_of_a_late_failure_only(attended, monkeypatch):
    monkeypatch.setattr(tape, "MOST_VALUES", 1)
    names = run_as_cell("calls = []\ndef double(n):\n    calls.append(n)\n    return n * 2")
    doubles(names["double"])
    assert names["calls"] == [1, 2]
    late = failure_of(doubles, "def double(n):\n    return n + 1", "double")
    assert [place.lines for place in late.steps.listing] == [["n = 2"], ["double(n)"]]


@pytest.mark.parametrize("second_time", ["n * 2", "n / 0"])
def test_the_first_failure_stands_if_a_second_run_goes_another_way(attended, monkeypatch, second_time):
    monkeypatch.setattr(tape, "MOST_VALUES", 1)
    source = f"calls = []\ndef double(n):\n    calls.append(n)\n    return n + 1 if len(calls) < 4 else {second_time}"
    failure = failure_of(doubles, source, "double")
    assert (failure.mistake, failure.steps) == (WRONG, None)


def test_a_hidden_test_and_the_grader_record_nothing(monkeypatch):
    source = "import sys\ndef double(n):\n    assert sys.gettrace() is tracer\n    return 5\ntracer = sys.gettrace()"
    graded = failure_of(doubles, source, "double")
    monkeypatch.setattr(steps, "is_attended", lambda: True)
    hidden = failure_of(doubles, source, "double", cases=[9])
    around = failure_of(check("", "")(lambda double, secret: doubles(double)), source, "double", secret=1)
    within = failure_of(check("", "")(lambda double: doubles(double, cases=[9])), source, "double")
    assert [(one.mistake, one.steps) for one in (graded, hidden, around, within)] == [(WRONG, None)] * 4


@pytest.mark.parametrize(
    ("body", "last", "is_cut"),
    [("return n / 0", "error", False), ("while True: n += 1", "line", True), ("return double(n)", "call", True)],
)
def test_a_crash_and_an_endless_run_have_steps_too(attended, monkeypatch, body, last, is_cut):
    monkeypatch.setenv("AGENTLIB_CHECK_SECONDS", "0.2")
    failure = failure_of(doubles, f"def double(n):\n    {body}\n", "double")
    assert (failure.steps.steps[-1].kind, failure.steps.is_cut, list(failure.facts)) == (last, is_cut, [])


def test_a_trial_that_judges_anothers_result_has_its_steps_and_an_unrelated_one_has_none(attended):
    def judge(f, is_related):
        first = Trial(f=f)
        first.run("made = f()")
        Trial(made=first.names["made"] if is_related else [2]).expect("made", [1], WRONG)

    related, unrelated = (
        failure_of(check("", "")(lambda f, flag=flag: judge(f, flag)), "def f():\n    return [2]", "f")
        for flag in (True, False)
    )
    assert related.steps.listing[0].lines == ["made = f()"] and unrelated.steps is None


def test_an_awaited_example_is_followed_in_its_thread(attended):
    awaited = check("", "")(lambda f: Trial(f=f).expect("await f()", 1, WRONG))
    failure = failure_of(awaited, "async def f():\n    return 2", "f")
    assert [step.kind for step in failure.steps.steps] == ["line", "call", "line", "return", "value"]


def test_lines_that_never_ran_come_before_the_guess(attended):
    source = "def double(n):\n    'Doc.'\n    if n < 0:\n        raise ValueError\n    if n > 5:\n        n *= 2\n    return n"
    assert read(failure_of(doubles, source, "double")).endswith(
        "  In this example, these lines never ran:\n    n *= 2\n  A guess."
    )
    refuses = check("", "")(lambda f: Trial(f=f).expect_error("f(0)", ValueError, WRONG))
    assert failure_of(refuses, source, "double").facts[0].lines == ("raise ValueError", "n *= 2")


def test_nothing_is_claimed_of_a_run_that_was_cut(attended):
    source = "def double(n):\n    for _ in range(400):\n        n += 1\n    return n"
    assert failure_of(doubles, source, "double").facts == []


@pytest.mark.parametrize(
    ("body", "facts"),
    [
        ("twice = n * 2\n    return n", ["`twice` is set, and nothing in `double` reads it:"]),
        ("return 3", ["`double` never reads its parameter `n`:"]),
        ("m = n\n    return (lambda unused: m)(0)", []),
        ("global m\n    m = n\n    a, b = _ = 1, 2\n    return f'{n}'\n    raise NotImplementedError()", []),
        ("m = n\n    return locals()['m']", []),
    ],
)
def test_a_name_is_called_unread_only_if_nothing_can_read_it(body, facts):
    failure = failure_of(doubles, f"def double(n):\n    {body}", "double")
    assert [fact.sentence for fact in failure.facts] == facts and failure.mistake == WRONG


@pytest.mark.parametrize(
    ("checker", "source", "known"),
    [
        ("bad_limit", INIT + "        if max_steps < 1:\n            raise ValueError\n" + BODY.replace("  self", "      self"), "under `raise`"),
        ("initialiser", INIT + "        return\n" + BODY, "under `return`"),
        ("initialiser", INIT + BODY.replace("self.steps", "self.step"), "says `step`, but the name that is looked for is `steps`"),
        ("initialiser", INIT + BODY.replace("self.history", "self.History"), "says `History`"),
        ("initialiser", INIT.replace("max_steps", "max_step") + BODY, "says `max_step`"),
        ("initialiser", INIT.replace("max_steps", "max_step") + BODY.replace("= max_steps", "= max_step"), "says `max_step`"),
        ("missing_self", COUNTING + "        self.steps += 1\n        return self.steps\n    def reset(self):\n        self.step = 0", "says `step`"),
        ("missing_self", COUNTING.replace(".steps", ".step") + "        self.step += 1\n        return self.step", "says `step`"),
        ("initialiser", "class Agent:\n    ...\ndef __init__(self, name, max_steps=5):\n" + BODY, "outside its class"),
        ("initialiser", "class Agent:\n    def other(self): pass\ndef __init__(self, name):\n" + BODY, "no part of `Agent`"),
    ],
)  # fmt: skip
def test_a_known_cause_takes_the_place_of_the_guess(lesson02, checker, source, known):
    failure = failure_of(getattr(lesson02, checker), source, "Agent")
    assert known in read(failure) and not isinstance(failure, NotAttempted)
    assert not any(guess in read(failure) for guess in ["in front", "Did you mean", "bare name"])
    agentlib.setup("ko")
    korean = failure_of(getattr(lesson02, checker), source, "Agent")
    assert korean.mistake == failure.mistake and not any(fact.sentence.isascii() for fact in korean.facts)


def test_a_guess_that_nothing_contradicts_is_kept(lesson02):
    failure = failure_of(lesson02.initialiser, INIT + BODY.replace("self.steps", "steps"), "Agent")
    assert failure.mistake == lesson02.ATTRIBUTE_MISSING
    assert [fact.lines for fact in failure.facts] == [("steps = 0",)]
    assert isinstance(failure_of(lesson02.initialiser, "class Agent:\n    ...", "Agent"), NotAttempted)
