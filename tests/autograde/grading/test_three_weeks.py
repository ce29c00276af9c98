"""A Korean class on Moodle, through three weeks, with a correction in the second. One student is played for real,
one leaves, and one joins.
"""

import ast
import csv
import io
import json
import re
import shutil
import sys
import zipfile

import openpyxl
import pytest
from support import (
    LESSON,
    NINE,
    ROOT,
    SCREEN,
    SOLUTIONS,
    Class,
    cell,
    course,
    graded_cell,
    in_process,
    insert_after,
    load,
    prose,
    run,
    text_of,
)

from agentlib.pictures.canvas import columns
from autograde.authoring.sample import Submissions
from autograde.files import as_json

SECOND = "04_dataclasses"
STUDENTS = {"0001": "김민지", "0002": "박준", "0003": "=이<b>하나", "0004": "최솔", "0005": "정다온", "0006": "한결"}
LEAVER, JOINER = "0006", "0007"
PRINTING = {
    LESSON: ("masked", "def masked(history):\n    print(history)"),
    NINE: ("transcript", "def transcript(history):\n    print(history)"),
}
NEW_EXERCISE = [
    graded_cell(
        "double_test",
        "assert double(2) == 4\n### BEGIN HIDDEN TESTS\nassert double(0) == 0\n### END HIDDEN TESTS",
        points=2,
        grade=True,
        locked=True,
    ),
    graded_cell(
        "double", "def double(n):\n    ### BEGIN SOLUTION\n    return 2 * n\n    ### END SOLUTION", solution=True
    ),
    prose("double-task", "### 두 배"),
]


@pytest.fixture
def narrow(monkeypatch):
    monkeypatch.setitem(SCREEN, "COLUMNS", "80")


def is_korean_and_fits(said):
    """English is left only in commands and in names of files."""
    assert max(map(columns, said.splitlines())) < 80 and re.search("[가-힣]", said), said
    assert not re.search(r"\b(the|is|of|not|has|for)\b ", said), said
    return " ".join(said.split())


@pytest.mark.slow
def test_three_weeks(tmp_path, narrow):
    upstream, copy = Class(tmp_path / "course"), tmp_path / "학생용"
    for lesson in (LESSON, SECOND, NINE):
        shutil.copytree(SOLUTIONS / lesson, upstream.root / "source" / lesson)
    in_process("class", tmp_path / "수업", "--from", upstream.root / "source", "--lang", "ko", cwd=tmp_path)
    room = Class(tmp_path / "수업")
    room.configure('c.LateSubmissionPlugin.penalty_method = "zero"')

    students = dict(STUDENTS)

    def teacher(*arguments, **options):
        return is_korean_and_fits(room.course(*arguments, **options))

    def student(*arguments):
        return run(sys.executable, "-m", "course", *arguments, cwd=copy, env={"PYTHONPATH": str(copy)}).stdout

    def answer(lesson, **answers):
        notebook = load(path := copy / "work" / lesson / f"{lesson}.ipynb")
        for id, source in answers.items():
            cell(notebook, id)["source"] = source
        path.write_bytes(as_json(notebook))

    def week(lesson, notebooks, late=()):
        key = {id: f"{lesson[:2]}{id}".lstrip("0") for id in students}
        text = io.StringIO()
        sheet = csv.writer(text)
        sheet.writerow(
            [
                "Identifier",
                "Full name",
                "ID number",
                "Group",
                "Status",
                "Grade",
                "Maximum Grade",
                "Last modified (submission)",
                "Last modified (grade)",
                "Feedback comments",
            ]
        )
        for id, name in students.items():
            status, time = (
                ("Submitted for grading", "Monday, 2 June 2025, 9:00 AM") if id in notebooks else ("No submission", "-")
            )
            status += " - 2 hours late" if id in late else ""
            sheet.writerow(
                [
                    f"Participant {key[id]}",
                    name,
                    id,
                    "가반" if id < "0004" else "나반",
                    status,
                    "",
                    "10.00",
                    time,
                    "-",
                    "",
                ]
            )
        room.write("sheet.csv", text.getvalue())
        entries = {
            f"{students[id]}_{key[id]}_assignsubmission_file/a.ipynb": notebook for id, notebook in notebooks.items()
        }
        said = is_korean_and_fits(room.grade(entries, "--roster", "sheet.csv", lesson=lesson))
        teacher("export", lesson, "sheet.csv", "--scale")
        assert f"학생 {len(notebooks)}명의 피드백" in teacher("feedback", lesson)
        return said

    def handed_in(lesson):
        student("hand-in", lesson, "--student", "0001")
        return load(copy / "work" / "hand-in" / f"0001_{lesson}.ipynb")

    def careless(submissions):
        return submissions.notebook(dict([PRINTING[submissions.template.lesson]]), "ko")

    # Week 1.
    teacher("student-copy", copy, "--through", "3")
    assert [path.name for path in (copy / "notebooks" / "ko").iterdir()] == [LESSON]
    student("start", "--no-open", "--lang", "ko")
    first = Submissions(room.root / "source", LESSON)
    answer(LESSON, masked=first.template.solutions["masked"])
    week(
        LESSON,
        {"0001": handed_in(LESSON), "0002": first.solved(), "0003": careless(first)}
        | dict.fromkeys(["0004", LEAVER], first.solved()),
        ["0002"],
    )
    assert [row["score"] for row in room.rows().values()] == ["2", "0", "0", "11", "", "11"]
    assert "0 → 11" in teacher("extend", "3", "박준", "--until", "2025-06-03")

    # Week 2: the instructor adds an exercise, and the course corrects two lessons.
    with room.editing(SECOND) as master:
        for new in NEW_EXERCISE:
            insert_after(master, master["cells"][1]["id"], new)
    for lesson in (LESSON, SECOND):
        with upstream.editing(lesson) as master:
            master["cells"][0]["source"] = master["cells"][0]["source"].replace(
                "<!-- en -->", "고친 문장.\n<!-- en -->"
            )
    assert "반영했습니다: 03, 04" in teacher("class", room.root, "--from", upstream.root / "source")
    (copy / "README.md").write_bytes(b"My own welcome")
    assert "달라진 레슨: 03 " in teacher("student-copy", copy) and not (copy / "notebooks" / "ko" / SECOND).exists()
    assert "README.md" in teacher("student-copy", copy, "--through", "4")
    assert "새 판이 있습니다" in student("start", "--no-open")
    student("update")
    assert "고친 문장." in load(copy / "work" / LESSON / f"{LESSON}.ipynb")["cells"][0]["source"]
    answer(SECOND, double="def double(n):\n    return n + n")
    states = json.loads(student("status", "--json"))
    assert (states[LESSON]["masked"], states[SECOND]["double"]) == ("passed", "passed")
    second = Submissions(room.root / "source", SECOND)
    del students[LEAVER]
    students[JOINER] = "서온"
    handed = {"0001": handed_in(SECOND), "0002": second.solved(), "0003": b"cut short", JOINER: second.solved()}
    said = week(SECOND, handed)
    assert "(기록은 그대로 둡니다): 0006 한결" in said and "새로 수강: 0007 서온" in said
    assert room.outcomes(SECOND)["0001"] == ("graded", "2")
    assert f"course excuse 03 {JOINER}" in teacher("term")
    teacher("excuse", "03", JOINER)
    assert (room.root / "grades" / "term.csv").read_text(encoding="utf-8-sig").splitlines()[
        1
    ] == "0001,김민지,가반,2,2,,4"

    # Week 3: a zip, an extension given beforehand, and a written answer.
    teacher("student-copy", tmp_path / "week 3.zip", "--through", "9")
    with zipfile.ZipFile(tmp_path / "week 3.zip") as archive:
        assert not any(b"double(0)" in archive.read(name) for name in archive.namelist())
        archive.extractall(tmp_path / "새 폴더")
    former, copy = copy, tmp_path / "새 폴더" / "dict-to-agent"
    student("start", "--no-open", "--lang", "ko")
    assert "가져왔습니다: 03, 04" in student("restore", former)
    teacher("extend", "9", "0001", "--until", "2999-01-01")
    third = Submissions(room.root / "source", NINE)
    week(NINE, {"0002": third.solved(), "0003": careless(third)})
    said = teacher("term")
    assert "제출을 멈춘 학생 (2): 0005 정다온: 03, 04, 09 0004 최솔: 04, 09" in said and "course marks 09" in said
    assert LEAVER not in said and JOINER not in said and room.outcomes()[LEAVER] == ("graded", "11")
    full = sum(second.template.points.values())
    with (room.root / "grades" / "term.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["student_id", "name", "section", LESSON, SECOND, NINE, "total"],
            ["0001", "김민지", "가반", "2", "2", "extended", "4"],
            ["0002", "박준", "가반", "11", f"{full:g}", "unmarked (15 so far)", f"{26 + full:g}"],
            ["0003", "'=이<b>하나", "가반", "0", "unreadable", "0", "0"],
            ["0004", "최솔", "나반", "11", "missing", "missing", "11"],
            ["0005", "정다온", "나반", "missing", "missing", "missing", "0"],
            [LEAVER, "한결", "나반", "11", "left", "left", "11"],
            [JOINER, "서온", "나반", "excused", f"{full:g}", "missing", "20"],
        ]
    # Two assistants mark the written answer. The second comes later, and disagrees.
    teacher("marks", "9")
    workbook = openpyxl.load_workbook(room.root / "marks" / f"{NINE}.xlsx")
    workbook.active["E2"], workbook.active["F2"] = " 3 ", "예가 좋습니다"
    workbook.save(room.root / "조교 1.xlsx")
    room.write("조교 2.csv", "student_id;mark\r\n2;2,5\r\n")
    assert "2행을 저장하지" in room.course("marks", "9", "조교 1.xlsx", "조교 2.csv", succeeds=False)
    assert "15 → 18" in teacher("marks", "9", "조교 1.xlsx")
    assert "1행을 저장하지" in room.course("marks", "9", "조교 2.csv", succeeds=False)
    teacher("export", NINE, "sheet.csv")
    assert "예가 좋습니다" in (room.root / "sheet.csv").read_text(encoding="utf-8")
    teacher("term", "--weights", "9=2")
    assert "가중치: 09=2" in teacher("term")
    totals = [line.split(",")[-1] for line in (room.root / "grades" / "term.csv").read_text("utf-8-sig").splitlines()]
    assert totals[2::2] == ["100", "25", "25"] and totals[-1] == "33.33"
    sheet = room.write("합계.csv", f"학번,학기 합계\n0002,\n{JOINER},\n")
    teacher("export", "term", sheet.name)
    assert sheet.read_text(encoding="utf-8").split()[-2:] == ["0002,100", f"{JOINER},33.33"]
    page = room.root / "grades" / "report.html"
    text, html = text_of(page), page.read_text(encoding="utf-8")
    headings = [
        "학생의 이름과 성적이 들어",
        "이번 주",
        "결정할 일",
        "학기 한눈에 보기",
        "제출을 멈춘 학생",
        "같은 실수를 되풀이",
        "다시 가르칠 것",
        "답이 같은 제출물",
    ]
    assert sorted(headings, key=text.index) == headings and "<b>하나" not in html
    assert re.search(r'(?s)id="repeating">\s*<tr><td>0003 .*?03, 09', html)
    assert re.search(r'(?s)id="alike">.*?09<td>0002 박준 · <b>모범 답안', html)
    for lesson, anchor in re.findall(r'href="(lessons/.*?)#(.*?)"', html):
        linked = (page.parent / lesson).read_text(encoding="utf-8")
        assert f'id="{anchor}"' in linked and "BEGIN" not in linked and "김민지" not in linked
    before = room.everything()
    for arguments in (["term", "--weights", "9=two"], ["term", "--weights", "77=1"], ["student-copy", room.root]):
        assert re.search("[가-힣]", room.course(*arguments, succeeds=False))
    assert room.everything() == before


@pytest.mark.slow
def test_the_help_follows_the_class_and_fits(room, narrow):
    room.configure('c.MakeEdition.language = "ko"')
    assert "다음 인자가 필요합니다: --until" in course("extend", "3", "a", cwd=room.root, succeeds=False)
    for arguments in (["--help"], ["grade", "--help"]):
        assert is_korean_and_fits(course(*arguments, cwd=room.root).replace("--use", "")).startswith("사용법: course")


def test_every_error_and_help_of_an_instructors_is_in_both_languages():
    paths = [path for package in ("autograde", "course") for path in (ROOT / package).rglob("*.py")]
    only_english = [
        f"{path.name}:{node.lineno}"
        for path in paths
        if path != ROOT / "course" / "commands" / "authoring.py"
        for node in ast.walk(ast.parse(path.read_bytes()))
        for words in (
            node.args[:1]
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("CourseError", "NotInGradebook")
            else [node.value]
            if isinstance(node, ast.keyword) and node.arg in ("help", "description")
            else []
        )
        if isinstance(words, ast.Constant | ast.JoinedStr) and not re.search("[가-힣]", ast.unparse(words))
    ]
    assert only_english == []
