"""`course exam`, the first time and again."""

import itertools
import re
import shutil
from contextlib import chdir
from dataclasses import replace
from unittest.mock import patch

import pytest
from support import LESSON, ROOT, cell, load, text_of

from autograde import CourseError
from autograde.authoring.family_gate import failure_of
from autograde.exams.wording import trial_of
from autograde.files import as_json
from autograde.questions.question import Question
from autograde.questions.running import example_of
from course.handout.contents import handout

PRIVATE = re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "questions.md").read_text(encoding="utf-8"))[1]


def add_family(room, text=PRIVATE):
    (room.root / "questions").mkdir(exist_ok=True)
    return room.write("questions/fees.py", text)


def test_no_version_earns_a_third_on_another_by_the_real_judge(drawn):
    papers = drawn.papers()
    assert sorted(drawn.dealt().values()) == list(papers.exam.versions) and len(papers.exam.versions) == 20
    # Naming the mistakes would take most of the time.
    questions = [
        [replace(each.question, wrong=[], examples=[]) for _, _, each in papers.questions(version)]
        for version in papers.exam.versions
    ]

    def by_the_judge(own, other):
        parts = [replace(own, parts=[part]) for part in own.parts]
        return sum(part.points for part in parts if not failure_of(part, other.answer))

    shares = [
        sum(itertools.starmap(by_the_judge, zip(*pair, strict=True))) / papers.exam.points
        for pair in itertools.permutations(questions, 2)
    ]
    assert max(shares) < 1 / 3
    said = drawn.root.with_name("said.txt").read_text(encoding="utf-8")
    assert f"earn {sum(shares) / len(shares):.0%} on average, and {int(100 * max(shares))}% at most" in said


def test_a_paper_gives_nothing_away_and_its_key_has_the_ids_and_points(drawn):
    papers = drawn.papers()
    for version in ("v001", "v020"):
        folder = drawn.folder / "papers" / version / "midterm"
        sources = "\n".join(each["source"] for each in drawn.paper(version)["cells"])
        shown = " ".join(f"{sources} {text_of(folder / 'midterm.html')}".split())
        raw = "".join(path.read_text(encoding="utf-8") for path in folder.iterdir())
        key = text_of(drawn.folder / "keys" / version / "midterm" / "midterm.html")
        assert not re.search(f"{papers.exam.seed}|agentlib|autograde|checks\\.", raw)
        for slot, _, each in papers.questions(version):
            question = each.question
            hidden = {example for part in question.parts for example in part} - set(question.examples)
            secrets = [question.answer, question.explanation.en, *(example.shown("en") for example in hidden)]
            assert slot.family not in raw and not [text for text in secrets if " ".join(text.split()) in shown]
            assert f"({slot.points} points) {slot.id} " in key
    in_gradebook = drawn.sql(
        "SELECT name, max_score FROM grade_cells JOIN base_cell USING (id) WHERE name GLOB 'q[0-9]*'"
    )
    assert dict(in_gradebook) == papers.template("v007").points


@pytest.mark.parametrize(
    ("lines", "printed"), [("a = 1\na, 'b'", "(1, 'b')"), ("[1]  # a list", "[1]"), ("{}['a']", "raise KeyError")]
)
def test_any_example_can_be_tried(lines, printed, capsys):
    question = Question("writing", None, "", "", [], None, examples=[example_of(lines, {})])
    exec(trial_of(question).en, {})
    assert capsys.readouterr().out == f"{printed}\n"


def test_running_it_again_changes_no_paper_and_needs_no_family(hall):
    before, tried = hall.files(), hall.folder / "papers" / "v002" / "midterm" / "midterm.ipynb"
    tried.write_bytes(as_json(hall.key("v002")))
    before[tried] = tried.read_bytes()
    shutil.rmtree(hall.folder / "keys")
    add_family(hall, "raise SystemError")
    roster = (hall.root / "sample" / "canvas.csv").read_text(encoding="utf-8")
    changed = roster.replace("Sample 20,120,00260020,sample20", "<b>새 학생</b>,121,00260021,sample21")
    dealt = hall.dealt()
    with patch("autograde.questions.families.Family.draw", side_effect=AssertionError):
        said = hall.exam("--lessons", "3-12", "--minutes", "30", "--roster", hall.write("new.csv", changed))
    assert {path: data for path, data in hall.files().items() if "v021" not in path.parts} == before
    assert hall.dealt() == dealt | {"00260021": "v021"}
    assert (
        "is dealt v021" in said and "00260020 Sample 20: v020" in said and "papers/v002/midterm/midterm.ipynb" in said
    )
    printed = text_of(hall.folder / "papers.html")
    assert "<b>새 학생</b>" in printed and "v020" not in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("midterm --lessons 03", "--lessons would change its papers"),
        ("midterm --minutes 20 --versions 4", "--minutes, --versions would change"),
        ("midterm --swap 99", "names no question"),
        ("midterm --swap 1=nothing", "no such family"),
        ("final", "needs its lessons"),
        ("final --lessons 09-03", "cannot be read"),
        ("final --lessons 03 --minutes 90", "Too few families for 90 minutes"),
        ("final --lessons 03 --minutes 1", "The shortest question"),
        ("final --lessons 25", "no family of questions"),
        ("final --lessons 03 --versions 0", "from 1 to"),
        ("final --lessons 03 --roster none.csv", "There is no file"),
        *((f"{name} --lessons 03", "would be taken for") for name in (LESSON, "03", "13_next", "Midterm")),
        *((f"{name} --lessons 03", "cannot name an exam") for name in ("../out", "a.b", "NUL", "term", "x*")),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(hall, arguments, cause):
    before = hall.everything()
    assert cause in hall.course("exam", *arguments.split(), succeeds=False)
    assert hall.everything() == before


def test_a_private_family_must_pass_the_gate_and_a_swap_keeps_the_rest(hall):
    first, dealt = hall.papers().exam, hall.dealt()
    own = PRIVATE.replace('lesson="01"', 'lesson="03"')
    add_family(hall, own.replace('code("True")', """code(f'order["fee"] {operator} {limit}')"""))
    assert "earns full marks" in hall.exam("--swap", "1=qualifying_orders", succeeds=False)
    add_family(hall, own)
    old = hall.paper("v003")
    assert f"Question 1 was {first.slots[0].family}, and is now qualifying_orders" in hall.exam(
        "--swap", "1=qualifying_orders"
    )
    second = hall.papers().exam
    assert "def qualifying(orders)" in cell(hall.paper("v003"), "q1_answer")["source"]
    assert [picks[1:] for picks in second.versions.values()] == [picks[1:] for picks in first.versions.values()]
    assert hall.dealt() == dealt
    [kept] = hall.root.glob("replaced/exams/*/midterm/papers/v003/midterm/midterm.ipynb")
    assert load(kept) == old


def test_a_redraw_with_few_versions_says_how_to_seat(hall):
    said = hall.exam("--redraw", "--versions", "3", "--minutes", "12", "--no-predictions")
    assert "Up to 7 students share a version" in said and "Every paper has changed" in said
    assert list(hall.dealt().values())[:4] == ["v001", "v002", "v003", "v001"]
    assert [path.name for path in sorted((hall.folder / "papers").iterdir())] == ["v001", "v002", "v003"]
    assert "prediction" not in {slot.kind for slot in hall.papers().exam.slots}


def test_a_class_with_no_roster_and_no_families_of_its_own(room):
    for path in room.root.glob("source/*/questions.py"):
        path.unlink()
    arguments = "exam", "쪽지-시험", "--lessons", "03", "--minutes", "10"
    assert "no students yet" in room.course(*arguments, succeeds=False)
    assert "With no roster" in room.course(*arguments, "--versions", "2")
    assert (room.root / "exams" / "쪽지-시험" / "papers" / "v002" / "쪽지-시험" / "쪽지-시험.ipynb").is_file()


@pytest.mark.parametrize(
    "copied", ["exams/midterm/keys.html", "exams/midterm/papers/v001/midterm/midterm.html", "questions/fees.py"]
)
def test_nothing_of_an_exam_is_handed_out(hall, tmp_path, copied):
    add_family(hall)
    name = shutil.copy(hall.root / copied, hall.root / "source" / LESSON / "notes.txt").name
    hall.write(f"source/{LESSON}/for-students.txt", name)
    with chdir(hall.root), pytest.raises(CourseError, match="notes.txt holds something of .*, which is for an exam"):
        handout("03", [], {}, tmp_path / "out")


def test_a_student_copy_has_no_exam_even_when_it_is_asked_for(hall, tmp_path):
    add_family(hall, PRIVATE.replace("qualifying_orders", "a_private_family"))
    for command in ("student-copy", "site"):
        assert "never goes into" in hall.course(command, tmp_path / "out", "--also", "midterm", succeeds=False)
    hall.course("student-copy", tmp_path / "out", "--through", "03")
    given = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
    exam = hall.papers().exam
    assert not [text for text in (exam.code, exam.seed, "a_private_family") if text.encode() in given]


def test_an_edited_list_is_read_as_people_save_it_and_gives_nobody_two_versions(hall):
    first, second = list(hall.dealt())[:2]
    listed = hall.folder / "versions.csv"
    listed.write_text(f"Room 3\n\nVersion;Student ID\nV002;{first}\nv001;{second}\n", encoding="utf-8")
    hall.exam()
    assert [hall.dealt()[who] for who in (first, second)] == ["v002", "v001"]
    for text, cause in {
        f"student_id,version\n{first},v003\n{first},v004\n": "a second version",
        f"student_id,paper\n{first},v003\n": "lacks the column",
    }.items():
        listed.write_text(text, encoding="utf-8")
        assert cause in hall.exam(succeeds=False)
    assert hall.papers().exam.dealt[first] == "v002"
