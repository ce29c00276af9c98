"""A class whose students change, and a report whose commands settle what it asks. Its lessons are tiny."""

import csv
import html
import json
import re
import shlex
import shutil
import tarfile

import pytest
from support import LESSON, ROOT, ZERO, Class, built_once, cell, graded_cell, in_process, load, prose, text_of

from autograde.classroom.pasting import as_meant, command, word_for
from autograde.files import as_json
from autograde.lms.directory import Directory
from autograde.lms.roster import Student
from autograde.notebook.cells import notebook_of

pytestmark = pytest.mark.slow

ONE, TWO, EXAM = "01_one", "02_two", "midterm 1"
PEOPLE = {"a": "Ann Lee", "b": "Bo Kim", "c": "Cy Park", "d": "Di Cho"}


def work(room, lesson, body="return 1"):
    notebook = load(room.root / "release" / lesson / f"{lesson}.ipynb")
    cell(notebook, "f")["source"] = f"def f():\n    {body}"
    return notebook


def roster(room, people, name="roster.csv", columns=()):
    """As Canvas gives it."""
    header = ["Student,ID,SIS User ID,SIS Login ID,Section", *columns]
    rows = [f"{PEOPLE.get(id, id.upper())},{ord(id)},{id},u{id},A{',' * len(columns)}" for id in people]
    return room.write(name, "\n".join([",".join(header), *rows, ""]))


def week(room, lesson, people, handing):
    entries = {f"{id}/hw.ipynb": work(room, lesson, f"return 1  # {id}") for id in handing}
    return room.grade(entries, "--roster", roster(room, people), lesson=lesson)


def term(room):
    room.course("term")
    with (room.root / "grades" / "term.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row[0]: " ".join(filter(None, row[3:])) for row in list(csv.reader(file))[1:]}


def matters(room):
    """Each one's text, and its commands."""
    page = (room.root / "grades" / "report.html").read_text(encoding="utf-8")
    rows = page.partition('id="matters"')[2].partition("</table>")[0].split("<tr>")[2:]
    return {
        html.unescape(row.partition("<div>")[0]): list(map(html.unescape, re.findall("<code>(.*?)</code>", row)))
        for row in rows
    }


def last_column(path):
    return {row[2]: row[-1] for row in list(csv.reader(path.read_text(encoding="utf-8").splitlines()))[1:]}


@pytest.fixture(scope="module")
def first_week(tmp_path_factory):
    def build(folder):
        for lesson, points in {ONE: 4, TWO: 6, EXAM: 10}.items():
            answer = "def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"
            test = graded_cell("f-test", "assert f() == 1", points=points, grade=True, locked=True)
            cells = [prose("task", "### One"), graded_cell("f", answer, solution=True), test]
            (folder / "solutions" / lesson).mkdir(parents=True)
            (folder / "solutions" / lesson / f"{lesson}.ipynb").write_bytes(as_json(notebook_of(cells, lesson, "en")))
        in_process("class", "class", "--from", "solutions", "--lang", "en", cwd=folder)
        room = Class(folder / "class")
        assert "The class has 3" in room.course("roster", roster(room, "abc"))
        week(room, ONE, "abc", "ab")

    return built_once(tmp_path_factory, "first-week", build) / "class"


@pytest.fixture
def room(first_week, tmp_path):
    return Class(shutil.copytree(first_week, tmp_path / "우리 반"))


def test_one_leaves_one_joins_and_one_comes_back(room):
    said = week(room, TWO, "ad", "ad")
    assert "Their work is kept: b Bo Kim / c Cy Park" in said and "Joined: d Di Cho" in said and "--undo" in said
    assert term(room) == {"a": "4 6 10", "b": "4 left 4", "c": "missing left 0", "d": "undecided 6 6"}
    assert room.outcomes(ONE)["b"] == ("graded", "4") and set(room.rows(TWO)) == {"a", "d"}
    assert list(matters(room).values()) == [["course excuse 01 d", "course excuse 01 d --no"]]

    # The first week's sheet, given again for the first week, is no news.
    old = room.write("old.csv", roster(room, "abc").read_text(encoding="utf-8").replace("Ann Lee", "An Lea"))
    said = room.course("grade", "1", "--roster", old)
    assert (
        "shown as having left: b" in said and "may have left" not in said and room.rows(ONE)["a"]["name"] == "Ann Lee"
    )
    room.course("excuse", "1", "Di Cho")
    assert "Back: b Bo Kim" in week(room, EXAM, "abd", "a")
    assert term(room) == {
        "a": "4 6 10 20",
        "b": "4 undecided missing 4",
        "c": "missing left left 0",
        "d": "excused 6 missing 7.5",
    }
    assert "Stopped" not in room.course("term") and room.outcomes(ONE)["d"] == ("excused", "")
    room.course("excuse", "1", "d", "--undo")
    room.course("excuse", "2", "b", "--no")
    assert (term(room)["d"], matters(room)) == ("missing 6 missing 6", {})
    assert "b Bo Kim: 02, midterm 1" in room.course("term", "--weights", f"{EXAM}=2")
    room.course("excuse", "1", "2", EXAM, "a")
    room.course("excuse", EXAM, "b")
    assert [term(room)[id] for id in "ab"] == ["excused excused excused", "4 missing excused 50"]


def test_a_roster_that_lacks_many_takes_nobody_out_until_the_instructor_says(room):
    room.course("roster", roster(room, "abcd"))
    said = week(room, TWO, "a", "a")
    assert "may have left: b Bo Kim / c Cy Park / d Di Cho" in said and "Missing" not in said
    assert term(room)["b"] == "4 left? 4" and room.outcomes(TWO)["b"] == ("left?", "")
    assert ["course roster --add b c d", "course roster --left b c d"] in matters(room).values()
    room.course("roster", "--left", "b", "d")
    room.course("roster", "--add", "c")
    assert [term(room)[id] for id in "bc"] == ["4 left 4", "missing missing 0"]
    assert not any("may have left" in text for text in matters(room))


def test_a_wrong_roster_leaves_no_trace_once_it_is_undone(room):
    before, wrong = term(room), roster(room, "xyz", "wrong.csv")
    assert "course roster --undo" in room.grade({"a/hw.ipynb": work(room, ONE)}, "--roster", wrong, lesson=ONE)
    assert before.items() < term(room).items()
    room.course("grade", "1", "--roster", wrong)
    room.course("roster", "--undo")
    assert (term(room), matters(room)) == (before, {})
    room.course("roster", room.write("other.csv", "Student ID,Name,Section\na,Al Other,A\nw,Wu,A\n"))
    assert term(room)["b"] == "4 4" and room.rows(ONE)["a"]["name"] == "Al Other"
    assert "Back: b Bo Kim / c Cy Park" in room.course("roster", "--undo")
    assert (term(room), matters(room), room.rows(ONE)["a"]["name"]) == (before, {}, "Ann Lee")


def test_the_instructors_word_holds_until_a_roster_changes_its_own(room):
    room.course("roster", "--left", "c")
    assert "shown as having left: c Cy Park" in week(room, TWO, "ac", "a")
    room.course("roster", "--add", "b")
    room.course("roster", roster(room, "a"))
    assert "Have left (1):\n  c Cy Park\nThe class has 2" in room.course("roster")
    assert "Back: c Cy Park" in room.course("roster", roster(room, "ac"))


def test_a_student_added_or_renamed_in_formgrader(room):
    room.sql("INSERT INTO student (id, first_name, last_name) VALUES ('e', '이든', '오')")
    room.sql("UPDATE student SET first_name = 'Ann', last_name = 'Smith, Jr.' WHERE id = 'a'")
    room.grade({"오이든.ipynb": work(room, TWO)}, "--roster", "roster.csv", lesson=TWO)
    assert room.outcomes(TWO)["e"] == ("graded", "6") and term(room)["e"] == "undecided 6 6"
    assert room.rows(ONE)["a"]["name"] == "Ann Smith, Jr."
    room.course("roster", room.write("new.csv", "Student ID,Name\na,Ann Jones\nb,Bo Kim\nc,Cy Park\n"))
    assert room.rows(ONE)["a"]["name"] == "Ann Jones" and "e" in room.rows(ONE)
    assert room.sql("SELECT last_name, first_name FROM student WHERE id = 'a'") == [("Ann Jones", "")]


def test_an_excuse_and_the_total_reach_the_lms(room):
    week(room, TWO, "abcd", "acd")
    sheet, totals = roster(room, "abcd", "1.csv", ["01 one (7)"]), roster(room, "abcd", "t.csv", ["Term total (8)"])
    room.course("export", "1", sheet)
    assert "Left blank until" in room.course("export", "term", totals, "--out-of", "100")
    assert last_column(totals) == {"a": "100", "b": "40", "c": "60", "d": ""}
    for id in "bd":
        assert "course export term SHEET" in room.course("excuse", "1", id)
    room.course("export", "1", sheet)
    room.course("export", "term", totals)
    assert last_column(sheet) == {"a": "4", "b": "EX", "c": "", "d": "EX"}
    assert last_column(totals) == {"a": "100", "b": "0", "c": "60", "d": "100"}
    moodle = room.write("m.csv", "First name,Last name,ID number,Assignment: 01 one (Real)\nBo,Kim,b,4\n")
    assert "Moodle cannot be told" in room.course("export", "1", moodle) and last_column(moodle) == {"b": ""}
    for id in "bd":
        room.course("excuse", "1", id, "--undo")
    sheet.write_bytes(sheet.read_bytes().replace(b"ua,A,4", b"ua,A,EX"))
    assert "Kept EX for a" in room.course("export", "1", sheet)
    assert last_column(sheet) == {"a": "EX", "b": "4", "c": "", "d": ""}
    before = sheet.read_bytes()
    assert "--column" in room.course("export", "term", sheet, succeeds=False) and sheet.read_bytes() == before


def test_every_command_of_the_report_settles_its_matter(room, tmp_path):
    room.configure(ZERO)
    room.course("due", "1", "2020-01-01")
    room.grade({"a/hw.ipynb": b"cut short"}, lesson=ONE)
    entries = {"b/hw.ipynb": work(room, TWO), "a/hw.ipynb": work(room, TWO, "return x\nx = int(input())")}
    room.grade(entries | {"Ann Lee/Cy Park.ipynb": work(room, TWO)}, "--roster", roster(room, "acd"), lesson=TWO)
    room.submit("d", work(room, ONE), ONE).with_name("timestamp.txt").write_bytes(b"2021-01-01 00:00:00 UTC")
    room.course("grade", "1")
    room.sql("INSERT INTO student (id, last_name) VALUES ('-$x %y%', 'Odd')")
    room.submit("O'Neil & co", work(room, EXAM), EXAM)
    room.submit("b", work(room, EXAM), EXAM)
    room.course("grade", EXAM)
    room.course("report")
    asked = matters(room)
    for reason in [
        "unreadable",
        "waits for input",
        "not matched",
        "on no roster",
        "since they left",
        "being late",
        "Odd",
    ]:
        assert sum(reason in text for text in asked) == 1, reason + "\n".join(asked)
    for number, (text, way) in enumerate((text, way) for text, ways in asked.items() for way in ways):
        copy = Class(shutil.copytree(room.root, tmp_path / str(number)))
        copy.course(*shlex.split(way)[1:])
        if way.startswith("course grade"):
            copy.course("report")
        assert text not in matters(copy), way
    room.course("accept", "2", "a")
    assert room.outcomes(TWO)["a"] == ("graded", "0")
    room.grade({"a/hw.ipynb": work(room, TWO, "return y\ny = int(input())")}, lesson=TWO)
    assert room.outcomes(TWO)["a"] == ("review", "0")
    before = room.everything()
    for refused in (["accept", "2", "b"], ["ignore", "2", "99"], ["excuse", "1", "7", "a"], ["roster", "--left", "z"]):
        room.course(*refused, succeeds=False)
    assert room.everything() == before


@pytest.mark.parametrize(
    "id", ["007", "김 민지", "a.b@c", "a  b", "-x", "$x", "%x%", "a!", 'a"b', "a\\", "hex:41", "a`b"]
)
def test_any_id_is_spelled_alike_for_every_shell(id):
    word = word_for(Student(id), Directory([Student(id)]))
    line = command("excuse", word)
    assert as_meant(shlex.split(line)[2]) == id and not re.search(r"[$%!`\\^]|  | -", line)


def test_the_report_has_numbers_whole_names_and_identical_files(room):
    twin, blank = work(room, EXAM), load(room.root / "release" / EXAM / f"{EXAM}.ipynb")
    room.course("roster", roster(room, "abcd"))
    room.grade({"a/x.ipynb": twin, "b/x.ipynb": twin, "c/x.ipynb": blank, "d/x.ipynb": blank}, lesson=EXAM)
    room.course("report")
    text = text_of(room.root / "grades" / "report.html")
    assert "01 midterm 1 Total Out of 4 10 14 A a Ann Lee 4 10 14" in text
    alike = text.partition("No score is changed.")[2].partition("4 students")[0]
    assert "a Ann Lee · b Bo Kim identical" in alike and "Cy" not in alike


@pytest.mark.parametrize("format", [1, 2])
def test_an_earlier_class_gets_no_guessed_dates_and_no_guessed_lms(format, tmp_path):
    with tarfile.open(ROOT / "tests" / "released" / f"format-{format}.tar.xz") as archive:
        wanted = [each for each in archive if re.match(r"(\./)?class/(?!(source|release)/(?!0[39]))", each.name)]
        archive.extractall(tmp_path, wanted, filter="data")
    room, name = Class(tmp_path / "class"), "Ann_Lee_2026_1002_hw.ipynb"
    if format == 1:
        path = room.root / "submitted" / "00260001" / LESSON / "origin.json"
        path.write_bytes(as_json(json.loads(path.read_bytes()) | {"file": name, "late": False}))
    else:
        [(text,)] = room.sql("SELECT json FROM course_record WHERE name = ?", LESSON)
        record = json.loads(text)
        for attempt in record["attempts"]:
            attempt |= {"name": name, "time": "", "late": False, "is_on_time": False, "seconds_late": 0}
        room.sql("UPDATE course_record SET json = ? WHERE name = ?", json.dumps(record), LESSON)
    room.course("due", "3", "2020-01-01")
    assert room.rows()["00260001"]["late"] == "unknown"
    rows = "".join(f"{id},{row['name']}\n" for id, row in room.rows().items() if "roster" not in row["note"])
    room.course("roster", room.write("now.csv", f"Student ID,Name\n{rows}00269999,New\n"))
    assert [id for id, row in term(room).items() if "undecided" in row] == ["00269999"]
