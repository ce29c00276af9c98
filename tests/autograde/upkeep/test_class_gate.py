"""An instructor's own lesson: `course check` in a class folder, and what its exercises are called."""

import pytest
from support import LESSON, cell, graded_cell, prose

from agentlib.checking import Mistake
from autograde.notebook.template import Template
from course.cli import _language_here, main


@pytest.mark.slow
def test_check_looks_at_the_classs_own_lesson_and_not_at_its_style(room, capsys, monkeypatch):
    with (room.root / "source" / LESSON / "checks.py").open("a", encoding="utf-8") as file:
        file.write('\nMINE = Mistake("mine", en=("It is wrong.", "Look again."))\n')
    with room.editing() as master:
        cell(master, "masked_test")["source"] = "assert callable(masked)"
        master["cells"] += [
            prose("task", "Only English, with no hints."),
            graded_cell("cell-66231d74", "### BEGIN SOLUTION\ndouble = lambda n: n\n### END SOLUTION", solution=True),
            graded_cell("cell-77", "assert double(2) == 4", points=1, grade=True, locked=True),
        ]
    monkeypatch.chdir(room.root)
    assert main(["check", "3"]) == 1
    said = [line.removeprefix(f"{LESSON}: ") for line in capsys.readouterr().out.splitlines()]
    assert {line.partition(":")[0] for line in said} == {"masked", "double"}
    assert all(problem in str(said) for problem in ["left as released", "earns full marks", "the model answer fails"])


def test_a_mistake_in_one_language_serves_both():
    said = ("It is wrong.", "Look again.")
    assert Mistake("m", en=said) == Mistake("m", ko=said) == Mistake("m", said) == Mistake("m", said, said)
    assert Mistake("m", en="It is wrong.").ko == ("It is wrong.", "")


@pytest.mark.parametrize(
    ("task", "title"),
    [("Intro\n### Why?\nExplain.", "Why?"), ("Say **why** it\nfails.", "Say why it fails."), ("", "Exercise no. 1")],
)
def test_an_exercise_is_never_called_by_a_made_up_id(task, title):
    answer = graded_cell("cell-66231d74aa", "", "markdown", 1, solution=True, grade=True) | {"id": "cell-66231d74aa"}
    template = Template("quiz", {"en": [prose("task", task), answer]})
    assert template.title_of(answer["id"], "en") == template.name_of(answer["id"], "en") == title


def test_a_commented_out_language_does_not_count(tmp_path, monkeypatch):
    (tmp_path / "submitted").mkdir()
    settings = 'configure(c, language="en")  # language="ko"\n# configure(c, language="ko")\n'
    (tmp_path / "nbgrader_config.py").write_text(settings, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert _language_here() == "en"
