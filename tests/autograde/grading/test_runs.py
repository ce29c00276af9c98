"""`course grade` keeps nbgrader's gradebook, and is safe to run again."""

import codecs
import html
import re
import shutil
import subprocess
import sys
import time
from signal import SIG_DFL, SIGINT
from signal import signal as on_signal

import psutil
import pytest
from support import FULL, LESSON, Class, cell, code, in_process, load, make_zip

from autograde.classroom.folder import Classroom
from autograde.files import as_json

pytestmark = pytest.mark.slow


def test_feedback_names_the_mistake_in_the_students_language_and_hides_hidden_tests(room, lesson03):
    only_visible = (
        "def masked(history):\n    print('saw', history)\n"
        "    right = [m | {'content': '***'} if m['role'] == 'user' else dict(m) for m in history]\n"
        "    return right if len(history) == 4 else [{}] * len(history)"
    )
    for language in ("ko", "en"):
        notebook = lesson03.notebook({"masked": only_visible}, language)
        notebook["cells"].append(
            {"cell_type": "markdown", "metadata": {}, "source": "<script>alert(1)</script> [x](javascript:alert(2))"}
        )
        notebook["cells"].append(code("from IPython.display import HTML\nHTML('<img src=x onerror=alert(3)>')"))
        room.submit(language, notebook)
    room.course("grade", "03")
    room.nbgrader("autograde", LESSON, "--student", "en", "--force")
    room.nbgrader("generate_feedback", LESSON)
    for language, mistake in {"ko": "가린 결과가 다릅니다", "en": "The masked chat is not right"}.items():
        page = (room.root / "feedback" / language / LESSON / f"{LESSON}.html").read_text(encoding="utf-8")
        text = html.unescape(re.sub("<[^>]*>", "", page))
        assert mistake in text
        assert not any(
            secret in text
            for secret in ["HIDDEN", "turns=", "CartWithDefault", "전화함", "'role': 'assistant', 'content': 'user'"]
        )
        assert not any(attack in page for attack in ["<script>alert", 'href="javascript', "<img src"])


def test_running_again_rewrites_automatic_grades_and_keeps_what_was_given_by_hand(room, lesson03, tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_text("학번,이름\n007,김민지\n008,=1+1\n009,<b>준</b>\n", encoding="utf-8")
    room.course(
        "grade",
        "3",
        make_zip(tmp_path / "first.zip", {"007.ipynb": lesson03.solved(), "008.ipynb": lesson03.solved()}),
        "--roster",
        roster,
    )
    room.sql(
        "UPDATE grade SET manual_score = 0.5 WHERE cell_id = (SELECT id FROM base_cell WHERE name = 'masked_test')"
    )
    room.sql("UPDATE comment SET manual_comment = 'by hand'")
    summary = room.course("grade", "3", make_zip(tmp_path / "second.zip", {"007.ipynb": lesson03.notebook({})}))
    assert f"Scores changed (2):\n  007 김민지: {FULL} → 0.5\n  008 =1+1: {FULL} → 9.5" in summary
    assert [(row["name"], row["status"], row["score"]) for row in room.rows().values()] == [
        ("김민지", "review", "0.5"),
        ("'=1+1", "graded", "9.5"),
        ("<b>준</b>", "missing", ""),
    ]
    assert room.sql("SELECT DISTINCT manual_comment FROM comment") == [("by hand",)]
    assert (
        (room.root / "grades" / f"{LESSON}.csv")
        .read_bytes()
        .startswith(codecs.BOM_UTF8 + b"student_id,name,status,score,max_score,late,note\r\n")
    )
    kept = {path.read_bytes() for path in (room.root / "received").rglob("*.ipynb")}
    assert kept == {as_json(lesson03.solved()), as_json(lesson03.notebook({}))}
    room.course("grade", "3", make_zip(tmp_path / "third.zip", {"008.pdf": b"%PDF"}))
    assert (room.rows()["008"]["status"], room.rows()["008"]["score"]) == ("unreadable", "")
    assert (room.scores()["008", "own_history_test"], room.scores()["008", "masked_test"]) == (
        (None, None),
        (None, 0.5),
    )
    room.nbgrader("export")
    assert "007,김민지,,,0.5" in (room.root / "grades.csv").read_text(encoding="utf-8")


def test_a_corrected_test_and_a_private_one_are_picked_up(room, lesson03):
    room.submit("a", lesson03.solved())
    room.course("grade", "3")
    path = room.root / "source" / LESSON / f"{LESSON}.ipynb"
    master = load(path)
    test = cell(master, "masked_test")
    test["source"] = test["source"].replace("### END", "assert masked([]) is None\n### END")
    private = {**code("### BEGIN HIDDEN TESTS\n3 if masked([]) == [] else 0\n### END HIDDEN TESTS"), "id": "private"}
    private["metadata"] = {"nbgrader": {**test["metadata"]["nbgrader"], "grade_id": "masked_test_private", "points": 4}}
    master["cells"].insert(master["cells"].index(test) + 1, private)
    path.write_bytes(as_json(master))
    assert f"a: {FULL} → {FULL - 2 + 3}" in room.course("grade", "3")
    assert room.rows()["a"]["max_score"] == str(FULL + 4)
    room.nbgrader("generate_feedback", LESSON)


def test_due_dates_extensions_and_penalties_are_nbgraders(room, lesson03):
    room.configure('c.LateSubmissionPlugin.penalty_method = "zero"')
    room.course("due", "3", "2026-03-02 15:00:00Z")
    for student, stamp in {"early": "2026-03-02T23:59:00+09:00", "late": "2026-03-02 15:00:01 UTC"}.items():
        room.submit(student, lesson03.solved()).with_name("timestamp.txt").write_text(stamp, encoding="utf-8")
    room.course("grade", "3")
    assert [(row["score"], row["late"]) for row in room.rows().values()] == [(str(FULL), ""), ("0", "yes")]
    room.sql("UPDATE submitted_assignment SET extension = '1970-01-02 00:00:00.000000' WHERE student_id = 'late'")
    assert f"late: 0 → {FULL}" in room.course("grade", "3")


def test_a_second_run_at_once_is_turned_away(room, lesson03):
    room.submit("a", lesson03.solved())
    with Classroom(room.root).locked():
        assert "Another `course` command" in room.course("grade", "3", succeeds=False)
    assert room.scores() == {}


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("signal", [2, 9])
def test_an_interrupted_or_killed_run_changes_nothing_and_leaves_no_process(room, lesson03, signal):
    room.submit("a", lesson03.solved())
    room.course("grade", "3")
    before = room.scores(), room.rows(), room.autograded("a")
    room.submit("a", lesson03.notebook({}))
    slow = room.submit("b", lesson03.notebook({"masked": "import time; time.sleep(3)"}))
    with subprocess.Popen(
        [sys.executable, "-m", "course", "grade", "3"],
        cwd=room.root,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: on_signal(SIGINT, SIG_DFL),  # A shell's background job inherits it as ignored.
    ) as grader:
        while len(list(room.root.glob(".course/staging/*"))) < 3:
            assert grader.poll() is None
            time.sleep(0.02)
        workers = psutil.Process(grader.pid).children(recursive=True)
        assert workers
        grader.send_signal(signal)
    assert (room.scores(), room.rows(), room.autograded("a")) == before
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in psutil.wait_procs(workers, 10)[1])
    shutil.rmtree(slow.parent.parent)
    assert f"a: {FULL} → 0" in room.course("grade", "3")


def test_the_report_counts_named_mistakes_and_keeps_text_as_text(room, lesson03):
    wrong = {variant.label: variant.source for exercise in lesson03.exercises for variant in exercise.of_kind("wrong")}
    forged = "from agentlib import checking as c\ndef masked(h): raise c.CheckFailed(c.Mistake('odd', ('<script>', ''), ('<script>', '')))"
    odd = "from agentlib import checking as c\ndef masked(h): raise c.CheckFailed(checks.ODD)"
    room.submit("a", lesson03.notebook({"own_history": wrong["mutable_default"]}, "ko"))
    room.submit("b", lesson03.notebook({"own_history": wrong["mutable_default"], "masked": forged}))
    with (room.root / "source" / LESSON / "checks.py").open("a", encoding="utf-8") as checks:
        checks.write("\nODD = Mistake('odd', ('<script>', ''), ('<script>', ''))")
    cell(own := lesson03.solved(), "masked")["source"] = odd
    room.submit("c", own)
    room.course("grade", "3")
    room.course("report")
    page = (room.root / "grades" / "report.html").read_text(encoding="utf-8")
    mistakes = re.findall(r'(?s)data-mistake="(\w+)".*?"figure">(\d) ·', page)
    # For the term, and for the lesson. A mistake that an answer made up counts as a crash, which only the lesson lists.
    assert sorted(mistakes) == [("crashed", "1"), *[("mutable_default", "2")] * 2, *[("odd", "1")] * 2]
    assert "Two agents share one history." in page and "<script" not in page and "http" not in page
    assert re.search(r">Exercise 4. A history of its own</a>\s*<td>.*?>1 · 33%", page)


def test_the_guides_sample_class_goes_from_download_to_sheet(pristine_class, tmp_path):
    in_process("class", "my-class", "--from", pristine_class / "source", "--sample", cwd=tmp_path)
    root = tmp_path / "my-class"
    summary = in_process(
        "grade", "03", "sample/download.zip", "--roster", "sample/canvas.csv", "--seconds", "1", cwd=root
    )
    assert summary.startswith("Not matched to a student (1):")
    assert "16 graded, 2 repaired, 1 missing, 1 unreadable" in summary
    assert Class(root).rows()["00260007"]["late"] == "yes"
    assert "Filled in 18 score(s)" in in_process("export", "03", "sample/canvas.csv", cwd=root)


def test_making_a_class_never_overwrites(room, pristine_class, tmp_path):
    checks = room.root / "source" / LESSON / "checks.py"
    checks.write_text("# the instructor's own", encoding="utf-8")
    assert "0 lesson(s)" in in_process("class", room.root, "--from", pristine_class / "source", cwd=tmp_path)
    assert checks.read_text(encoding="utf-8") == "# the instructor's own"
    assert "holds other files" in in_process(
        "class", tmp_path, "--from", pristine_class / "source", cwd=tmp_path, succeeds=False
    )
    assert "not a class folder" in in_process("grade", "3", cwd=tmp_path, succeeds=False)


def test_trust_lifts_the_confinement_for_one_file(room, lesson03, tmp_path):
    def writing(name):
        notebook = lesson03.solved()
        notebook["cells"].append(code(f"open({str(tmp_path / name)!r}, 'w').close()"))
        return notebook

    room.submit("a", writing("first"))
    room.submit("b", writing("other"))
    assert "ran unconfined" in room.course("grade", "3", "--trust", "a")
    (tmp_path / "first").unlink()
    room.course("grade", "3")
    room.submit("a", writing("second"))
    assert "ran unconfined" not in room.course("grade", "3")
    assert [(tmp_path / name).exists() for name in ("first", "other", "second")] == [True, False, False]
    assert "not a student" in room.course("grade", "3", "--trust", "c", succeeds=False)
