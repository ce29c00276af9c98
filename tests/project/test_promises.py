"""What a release promised still holds. tests/released/ has what 89f8c54 (format 1) and 578eb11 (format 2) really wrote."""

import importlib
import inspect
import json
import shutil
import sys
import tarfile

import pytest
from support import LESSON, NINE, ROOT, SOLUTIONS, Class, cell, in_process, load, run, text_of

from autograde.authoring.master import exercises, read_lesson
from autograde.authoring.pipeline import graded_template
from autograde.grading.control import try_the_model_answers
from autograde.notebook.lesson import lesson_ids
from autograde.running.limits import Limits
from autograde.running.runner import Runner
from course.cli import make_parser

RELEASED = ROOT / "tests" / "released"
LESSONS = {1: 23, 2: 31}
in_each_format = pytest.mark.parametrize("format", LESSONS)


def promised(format):
    return json.loads((RELEASED / f"format-{format}.json").read_bytes())


def unpack(format, folder):
    with tarfile.open(RELEASED / f"format-{format}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def stored(format, tmp_path):
    return unpack(format, tmp_path)


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    """For tests that only read it."""
    return unpack(2, tmp_path_factory.mktemp("format-2"))


@in_each_format
def test_released_names_keep_their_parameters(format):
    for module, names in promised(format)["names"].items():
        for name, parameters in names.items():
            value = getattr(importlib.import_module(module), name)
            if parameters:
                kept = [word for word in inspect.signature(value).parameters if word in parameters.split()]
                assert kept == parameters.split(), f"{module}.{name}"


@in_each_format
def test_released_commands_keep_their_flags(format, capsys):
    for command, flags in promised(format)["commands"].items():
        with pytest.raises(SystemExit) as ended:
            make_parser().parse_args([command, "--help"])
        assert ended.value.code == 0
        assert set(flags.split()) <= set(capsys.readouterr().out.split())


@in_each_format
def test_released_lessons_keep_every_id(format, stored):
    def ids(folder, lesson):
        cells = load(folder / lesson / f"{lesson}.ipynb")["cells"]
        return {(entry["id"], entry["metadata"].get("nbgrader", {}).get("grade_id")) for entry in cells}

    assert len(lesson_ids(stored / "work")) == LESSONS[format]
    for lesson in lesson_ids(stored / "work"):
        assert ids(stored / "work", lesson) - {("mine", None)} <= ids(ROOT / "notebooks" / "en", lesson)


@pytest.mark.parametrize("format", [1])
def test_every_released_checks_file_still_loads_and_uses_only_what_is_there(stored):
    for lesson in lesson_ids(stored / "work"):
        source = (stored / "work" / lesson / "checks.py").read_text(encoding="utf-8")
        specification = importlib.util.spec_from_file_location("released", stored / "work" / lesson / "checks.py")
        module = importlib.util.module_from_spec(specification)
        specification.loader.exec_module(module)
        for entry in load(stored / "work" / lesson / f"{lesson}.ipynb")["cells"]:
            if entry["source"].startswith("checks."):
                name = entry["source"].removeprefix("checks.").partition("(")[0]
                assert callable(getattr(module, name)) and f"def {name}(" in source


@pytest.mark.slow
@in_each_format
def test_a_released_work_folder_opens_whole(stored):
    work = stored / "work"
    path = work / LESSON / f"{LESSON}.ipynb"
    answer = cell(load(path), "masked")["source"]
    for _ in ("as stored", "updated"):
        states = json.loads(in_process("status", "3", "--json", cwd=work))[LESSON]
        assert list(states.values()) == ["passed"] * 5 + ["not_attempted"]
        assert (cell(load(path), "masked")["source"], cell(load(path), "mine")["source"]) == (
            answer,
            'mine = "내 메모"',
        )
        in_process("update", cwd=work)
    assert "00260001_03_shared_state.ipynb" in in_process("hand-in", "3", cwd=work)


@pytest.mark.slow
@in_each_format
def test_a_released_hand_in_earns_what_it_did(stored, room):
    room.course("grade", "3", stored / "work" / "hand-in")
    assert [(row["status"], row["score"]) for row in room.rows().values()] == [("graded", "9")]


@pytest.mark.slow
@pytest.mark.parametrize("format", [1])
def test_a_class_folder_of_format_1_opens_whole(stored):
    room = Class(stored / "class")
    rows, scores, sheet = room.rows(), room.scores(), (room.root / "canvas.csv").read_bytes()
    assert scores["00260001", "rules_or_model"] == (None, 2.5)
    for lesson in (LESSON, NINE):
        room.course("export", lesson, "canvas.csv")
    assert (room.root / "canvas.csv").read_bytes() == sheet
    room.course("report")
    assert "Two agents share one history." in (room.root / "grades" / "report.html").read_text(encoding="utf-8")
    for download in ([], ["second.zip"]):
        assert "No score changed." in room.course("grade", "3", *download)
        # A repair is worded afresh.
        assert [list(row.values())[:-1] for row in room.rows().values()] == [
            list(row.values())[:-1] for row in rows.values()
        ]
        assert room.scores() == scores
    room.course("grade", "9")
    assert [room.rows(NINE)["00260001"][key] for key in ("status", "score")] == ["graded", "17.5"]
    room.nbgrader("generate_feedback", NINE)
    page = room.root / "feedback" / "00260001" / NINE / f"{NINE}.html"
    assert "예를 하나 더 들어 보세요." in page.read_text(encoding="utf-8")
    shutil.rmtree(room.root / "release")
    assert "Corrected: 03, 09." in in_process("class", room.root, "--from", SOLUTIONS, cwd=stored)
    assert lesson_ids(room.root / "release") == lesson_ids(SOLUTIONS)
    assert room.scores() == scores


@pytest.mark.slow
@pytest.mark.parametrize("format", [2])
def test_a_class_folder_of_format_2_opens_whole(stored, zone):
    """It has a late Moodle hand-in, an extension, Blackboard's times, a hand mark, a scaled export and an edited lesson."""
    zone("Asia/Seoul")
    room = Class(stored / "class")

    def all_of_it():
        sheets = [(room.root / name).read_bytes() for name in ("grades/term.csv", "worksheet.csv", "centre.csv")]
        return room.rows(), room.rows(NINE), room.scores(), sheets

    before = all_of_it()
    assert before[2]["00260001", "rules_or_model"] == (None, 2.5)
    assert [row["score"] for row in before[0].values()] == ["9", "0", "11", ""]
    assert "Scores changed" not in room.course("term") and all_of_it() == before
    assert "Tick" in room.course("export", "3", "worksheet.csv")
    # The late zero now has its reason beside it.
    reason = b'"Handed in late: the work earned 11 of 11, and the late penalty is 11."'
    filled = (room.root / "worksheet.csv").read_bytes()
    assert reason in filled and filled.replace(reason, b"") == before[3][1]
    before[3][1] = filled
    assert "--scale or --out-of" in room.course("export", "9", "centre.csv", succeeds=False)
    room.course("export", "9", "centre.csv", "--scale")
    for arguments in (["3"], ["3", "moodle.zip", "--roster", "worksheet.csv"], ["9", "blackboard.zip"]):
        assert "No score changed." in room.course("grade", *arguments) and all_of_it() == before
    room.course("feedback", "9")
    assert "예를 하나 더 들어 보세요." in text_of(room.root / "feedback" / "00260001" / NINE / f"{NINE}.html")
    zone("UTC")
    assert "handed in 2026-10-01 09:00" in room.course("attempts", "9")


@pytest.mark.slow
@pytest.mark.parametrize("lesson", [lesson for lesson in lesson_ids(SOLUTIONS) if lesson < "31"])
def test_the_released_model_answers_pass_the_released_checks(lesson, second):
    source = second / "class" / "source"
    with Runner(source / lesson, Limits()) as runner:
        assert try_the_model_answers(graded_template(source, lesson), runner).failed == []


@pytest.mark.slow
def test_the_programs_that_the_released_lessons_exported_still_run(second):
    desk, own = second / "work" / "22_capstone" / "output", second / "work" / "30_own_agent" / "output" / "plant_care"
    said = run(sys.executable, "refund_desk.py", cwd=desk, input="주문 A-1001은 지금 어떤 상태예요?\n").stdout
    assert "무선 키보드" in said
    for folder in (desk, own):
        assert " passed" in run(sys.executable, "-m", "pytest", "-q", cwd=folder).stdout


@pytest.mark.slow
def test_a_released_model_answer_that_has_since_been_changed_still_earns_its_marks(second):
    def answers(source, lesson):
        return {each.id: each.answer.source for each in exercises(read_lesson(source, lesson)) if each.is_code}

    source = second / "class" / "source"
    changed = [lesson for lesson in lesson_ids(source) if answers(source, lesson) != answers(SOLUTIONS, lesson)]
    assert "28_file_agent" in changed
    for lesson in changed:
        template = graded_template(SOLUTIONS, lesson)
        template.solutions |= answers(source, lesson)
        with Runner(SOLUTIONS / lesson, Limits()) as runner:
            assert try_the_model_answers(template, runner).failed == [], lesson
