"""Only what is known to be for students goes out, and it is searched for answers first."""

import html
import io
import json
import shutil
import zipfile
from contextlib import chdir

import pytest
from support import LESSON, ROOT, SOLUTIONS, Class, cell, code, graded_cell, insert_after, load, prose

from autograde import CourseError
from autograde.authoring import leaks
from autograde.authoring.for_students import choose
from autograde.authoring.master import exercises, named_exercise, read_lesson
from autograde.authoring.pipeline import generate, graded_template
from autograde.classroom.folder import Classroom
from autograde.files import as_json, text_digest, write_whole
from autograde.notebook.lesson import lesson_ids
from course import library
from course.handout.contents import handout

MASTER = f"source/{LESSON}/{LESSON}.ipynb"
STRAYS = [f"{LESSON}-Copy1.ipynb", f"{LESSON}.html", f"{LESSON}.ipynb.bak", "notes.txt", "answers.py", "old/checks.py"]
DOUBLE = [
    prose("double_task", "### Double\nWrite `double(n)`."),
    graded_cell(
        "double", "def double(n):\n    ### BEGIN SOLUTION\n    return n * 2\n    ### END SOLUTION", solution=True
    ),
    graded_cell(
        "double_test",
        "assert double(1) == 2\n### BEGIN HIDDEN TESTS\nassert double(1) == 2\nassert double(4711) == 9422\n### END HIDDEN TESTS",
        points=1,
        grade=True,
        locked=True,
    ),
]


@pytest.fixture(scope="module")
def small_class(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    shutil.copytree(SOLUTIONS / LESSON, folder / "solutions" / LESSON)
    Class(folder).course("class", folder / "class", "--from", folder / "solutions", "--lang", "en")
    return folder / "class"


@pytest.fixture
def room(small_class, tmp_path):
    return Class(shutil.copytree(small_class, tmp_path / "우리 반 class"))


@pytest.fixture(scope="module")
def secrets():
    return leaks.secrets_in(SOLUTIONS)


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def add_midterm(room):
    write_whole(room.root / "source/midterm/midterm.ipynb", as_json(load(room.root / MASTER) | {"cells": DOUBLE}))


def regenerate(room):
    generate(room.root, Classroom(room.root).config, gradebook=True, lesson=LESSON)


@pytest.mark.slow
def test_strays_stay_behind_and_are_named_while_listed_files_go(room, tmp_path):
    folder = room.root / "source" / LESSON
    for name in STRAYS:
        write_whole(folder / name, (room.root / MASTER).read_bytes())
    listed = {
        "가격 표.csv": b"a,1\r\n",
        "data/a/b.bin": b"\0\1",
        "for-students.txt": "가격 표.csv\r\ndata\\\r\n".encode("utf-16"),
    }
    for name, data in listed.items():
        write_whole(folder / name, data)
    add_midterm(room)
    wanted = {f"{LESSON}.ipynb", "checks.py", "questions.py", *listed}
    said = room.course("student-copy", tmp_path / "copy")
    assert names_in(tmp_path / "copy/notebooks/ko") == {f"{LESSON}/{name}" for name in wanted}
    assert all(f"source/{LESSON}/{name}" in said for name in STRAYS) and "--also midterm" in said
    assert (tmp_path / "copy/notebooks/en" / LESSON / "가격 표.csv").read_bytes() == b"a,1\r\n"
    said = room.nbgrader("generate_assignment", LESSON, "--force").stderr
    assert names_in(room.root / "release" / LESSON) == wanted and all(name in said for name in STRAYS)
    (folder / "가격 표.csv").unlink()
    assert "lists '가격 표.csv'" in room.course("student-copy", tmp_path / "copy", succeeds=False)


def test_what_the_students_notebook_imports_or_links_to_goes_but_not_what_it_only_mentions(tmp_path):
    content = {"checks.py": "import tools.money\ndef hidden():\n    import cases", "tools/money.py": "from . import fx"}
    content |= dict.fromkeys(
        ["tools/__init__.py", "tools/fx.py", "tools/key.py", "cases.py", "mine.py", "helper.py"], ""
    )
    content |= dict.fromkeys(["my map.png", "notes.txt"], "")
    for name, text in content.items():
        write_whole(tmp_path / name, text.encode())
    cells = [prose("a", "![](my%20map.png)"), code("import helper\nopen('notes.txt')")]
    choice = choose(tmp_path, [*cells, graded_cell("test", "import mine", grade=True)])
    assert choice.left_out == ["cases.py", "mine.py", "notes.txt", "tools/key.py"]
    assert choice.mentioned == ["cases.py", "mine.py", "notes.txt"]


@pytest.mark.slow
def test_an_unnumbered_assignment_goes_only_while_it_is_asked_for(room, tmp_path):
    add_midterm(room)

    def has_midterm(*flags):
        room.course("student-copy", tmp_path / "copy.zip", *flags)
        with zipfile.ZipFile(tmp_path / "copy.zip") as archive:
            return "dict-to-agent/notebooks/ko/midterm/midterm.ipynb" in archive.namelist()

    assert has_midterm("--through", "3", "--also", "midterm") and has_midterm() and not has_midterm("--also", "none")
    assert "no lesson 'final'" in room.course("student-copy", tmp_path / "copy.zip", "--also", "final", succeeds=False)


@pytest.mark.slow
def test_renewing_a_copy_takes_back_what_leaked_and_no_ones_work(room, tmp_path):
    copy, master = tmp_path / "copy", (room.root / MASTER).read_bytes()
    room.course("student-copy", copy)
    manifest = json.loads((copy / "student-copy.json").read_bytes())
    del manifest["also"]
    leaked = [
        f"{LESSON}/old.bak",
        f"{LESSON}/Copy1.ipynb",
        "midterm/midterm.ipynb",
        "quiz/quiz.ipynb",
        "quiz/checks.py",
    ]
    for name in leaked:
        write_whole(copy / "notebooks/en" / name, master)
        write_whole(copy / "work" / name, master)
        manifest["files"][f"notebooks/en/{name}"] = text_digest(master)
    (copy / "student-copy.json").write_bytes(as_json(manifest))
    for name in (f"work/{LESSON}/Copy1.ipynb", "work/quiz/quiz.ipynb", f"notebooks/en/{LESSON}/Copy1.ipynb"):
        (copy / name).write_bytes(master.replace(b"Ticket", b"MyTicket"))
    assert "Move them out" in room.course("student-copy", copy, succeeds=False)
    assert names_in(copy / "work") == {f"{LESSON}/Copy1.ipynb", "quiz/quiz.ipynb", "quiz/checks.py"}
    assert names_in(copy / "notebooks/en") == {
        f"{LESSON}/{name}" for name in ("Copy1.ipynb", "checks.py", "questions.py", f"{LESSON}.ipynb")
    }
    assert not (copy / "notebooks/en/midterm").exists()
    (copy / "notebooks/en" / LESSON / "Copy1.ipynb").unlink()
    assert "ready to share" in room.course("student-copy", copy)


@pytest.mark.slow
def test_a_stray_that_was_released_and_entered_in_the_gradebook_is_taken_back(room, small_class, lesson03):
    shutil.copy(room.root / MASTER, room.root / "source" / LESSON / "Copy1.ipynb")
    listing = room.write(f"source/{LESSON}/for-students.txt", "Copy1.ipynb")
    with pytest.raises(CourseError, match="Copy1.ipynb holds an answer of"):
        regenerate(room)
    room.write(f"source/{LESSON}/Copy1.ipynb", load(room.root / MASTER) | {"cells": DOUBLE})
    regenerate(room)
    assert "4711" not in (room.root / "release" / LESSON / "Copy1.ipynb").read_text(encoding="utf-8")
    room.grade({"20260001.ipynb": lesson03.solved()})
    scores = room.scores()
    listing.unlink()
    assert f"replaced/release/ (2): {LESSON}/Copy1.ipynb" in " ".join(
        room.course("class", ".", "--from", small_class / "source").split()
    )
    assert names_in(room.root / "release" / LESSON) == {f"{LESSON}.ipynb", "checks.py", "questions.py"}
    regenerate(room)
    assert names_in(room.root / "release" / LESSON) == {f"{LESSON}.ipynb", "checks.py", "questions.py"}
    assert room.sql("SELECT name FROM notebook") == [(LESSON,)] and room.scores() == scores


@pytest.mark.slow
@pytest.mark.parametrize("place", ["hint", "checks.py", "listed"])
def test_a_leak_is_refused_by_file_and_exercise_before_anything_is_written(place, room, tmp_path):
    private = "assert masked([]) == [], 'private'"
    with room.editing() as master:
        test = cell(master, "masked_test")
        test["source"] = test["source"].replace("### END", f"{private}\n### END")
        if place == "hint":
            insert_after(master, "masked_test", prose("hint", f"```python\n{cell(master, 'masked')['source']}\n```"))
    if place == "checks.py":
        room.write(
            f"source/{LESSON}/checks.py", (SOLUTIONS / LESSON / "checks.py").read_bytes() + f"# {private}".encode()
        )
    if place == "listed":
        room.write(f"source/{LESSON}/for-students.txt", "*.txt")
        room.write(f"source/{LESSON}/tips.txt", private.replace("'", '"'))
    file = {"hint": f"{LESSON}.ipynb", "listed": "tips.txt"}.get(place, place)
    expected = f"{LESSON}/{file} holds {'an answer' if place == 'hint' else 'a hidden test'} of masked"
    before = room.everything()
    for command in ("student-copy", "site"):
        assert expected in room.course(command, tmp_path / "out", succeeds=False)
    with pytest.raises(CourseError, match=expected):
        regenerate(room)
    assert room.everything() == before and not (tmp_path / "out").exists()


def zipped(text):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner.txt", text)
    return packed.getvalue()


@pytest.mark.parametrize(
    "disguised",
    [
        lambda text: text.replace("    ", "\t").replace("\n", "\r\n").encode("utf-16"),
        lambda text: "".join(f"<span>{html.escape(word)} </span>" for word in text.split(" ")).encode(),
        lambda text: as_json({"cells": [{"source": text.splitlines(keepends=True)}]}),
        lambda text: as_json({"cells": [{"source": text.splitlines(keepends=True)}]})[:-4],
        lambda text: "\n".join(f"# {line}" for line in text.splitlines()).encode(),
        zipped,
    ],
)
def test_an_answer_is_found_in_whatever_form_it_was_saved(disguised, secrets):
    answer = cell(load(SOLUTIONS / LESSON / f"{LESSON}.ipynb"), "masked")["source"]
    assert {leak.secret.exercise for leak in leaks.leaks_in_file("file", disguised(answer), secrets)} == {"masked"}


def test_the_whole_course_goes_out_with_no_alarm(tmp_path):
    with chdir(tmp_path):
        given = handout(None, [], {}, tmp_path / "copy")
    assert given.lessons == lesson_ids(SOLUTIONS) and given.left_out == []
    built = {path.relative_to(ROOT / "notebooks") for path in ROOT.glob("notebooks/*/[0-9]*/[!.]*.*")}
    assert given.editions.keys() == built


@pytest.mark.slow
def test_the_guides_own_example_and_a_repeated_visible_test_raise_no_alarm(room, tmp_path):
    with room.editing() as master:
        test = cell(master, "masked_test")
        test["source"] = test["source"].replace("### END", "assert masked([]) == []\n### END")
        master["cells"] += DOUBLE
    assert "Left out" not in room.course("student-copy", tmp_path / "copy")
    assert names_in(tmp_path / "copy/docs") == names_in(ROOT / "docs")


def test_a_checkouts_strays_and_a_notebook_solved_in_place_do_not_go(tmp_path, monkeypatch):
    project = tmp_path / "project"
    for name in ("agentlib/shop", f"notebooks/en/{LESSON}", f"notebooks/ko/{LESSON}"):
        shutil.copytree(ROOT / name, project / name)
    strays = ["agentlib/shop/orders-Copy1.py", "docs/exam.md", f"notebooks/ko/{LESSON}/Untitled.ipynb"]
    for name in ["start.py", *strays]:
        write_whole(project / name, b"")
    shutil.copy(ROOT / "pyproject.toml", project)
    monkeypatch.setattr(library, "PROJECT", project)
    monkeypatch.setattr("course.handout.student_copy.PROJECT", project)
    said = Class(tmp_path).course("student-copy", tmp_path / "copy")
    assert all(name in said and not (tmp_path / "copy" / name).exists() for name in strays)
    assert (tmp_path / "copy/agentlib/shop/orders.csv").exists()
    path = project / "notebooks/ko" / LESSON / f"{LESSON}.ipynb"
    notebook = load(path)
    cell(notebook, "masked")["source"] = "masked = 'my own try'"
    path.write_bytes(as_json(notebook))
    assert "has answers written in it" in Class(tmp_path).course("student-copy", tmp_path / "copy", succeeds=False)


@pytest.mark.slow
def test_another_assignments_export_is_refused(room):
    write_whole(room.root / "source/ps1/problem.ipynb", as_json(load(room.root / MASTER) | {"cells": DOUBLE}))
    shutil.copy(room.root / "source/ps1/problem.ipynb", room.root / "source/ps1/problem.bak")
    with pytest.raises(CourseError, match="ps1/problem.bak holds an answer of double"):
        generate(room.root, Classroom(room.root).config, gradebook=True, lesson="ps1")
    assert not (room.root / "release/ps1").exists()


def students_cells(room):
    return {entry["id"]: entry["source"] for entry in graded_template(room.root / "source", LESSON).released["en"]}


def untag(master):
    """As a class folder from an earlier release has it."""
    for entry in master["cells"]:
        if entry["cell_type"] == "raw":
            entry["metadata"] = {}


def put_in_under(master, id):
    for new in reversed(DOUBLE):
        insert_after(master, id, new)


def take_out_masked(master):
    master["cells"] = [entry for entry in master["cells"] if not entry["id"].startswith("masked")]


def raw_cells_to_the_top(master):
    master["cells"].sort(key=lambda entry: entry["cell_type"] != "raw")


def test_every_raw_cell_of_the_course_names_its_exercise():
    for lesson in lesson_ids(SOLUTIONS):
        for exercise in exercises(read_lesson(SOLUTIONS, lesson)):
            assert {named_exercise(variant.cell) for variant in exercise.variants} <= {exercise.id}, "Run: course build"


@pytest.mark.slow
@pytest.mark.parametrize(
    "edit", [lambda master: put_in_under(master, "masked_test"), take_out_masked, raw_cells_to_the_top, untag]
)
def test_a_starter_stays_with_its_exercise(edit, room):
    before = students_cells(room)
    with room.editing() as master:
        edit(master)
    after = students_cells(room)
    assert all(after[id] == before[id] for id in after.keys() & before.keys())
    assert after.get("double", "def double").startswith("def double")


@pytest.mark.slow
@pytest.mark.parametrize("edit", [lambda master: put_in_under(master, "masked_test"), take_out_masked])
def test_a_stored_master_whose_starter_is_in_doubt_says_so_and_course_class_mends_it(edit, room, small_class, tmp_path):
    starter = students_cells(room)["masked"]
    earlier = Class(shutil.copytree(room.root / "source", tmp_path / "earlier" / "source").parent)
    with earlier.editing() as master:
        untag(master)
    room.course("class", ".", "--from", earlier.root / "source")
    with room.editing() as master:
        assert not any(map(named_exercise, master["cells"]))
        edit(master)
    with pytest.raises(CourseError, match="not clear which exercise .* '# starter: shallow_copy_edited"):
        students_cells(room)
    said = room.course("class", ".", "--from", small_class / "source")
    assert "clashes" not in said and "Left as" not in said and "Corrected" not in said
    assert students_cells(room).get("masked", starter) == starter


@pytest.mark.slow
def test_a_stored_master_with_an_exercise_before_one_of_the_courses_is_in_no_doubt(room):
    before = students_cells(room)
    with room.editing() as master:
        untag(master)
        put_in_under(master, master["cells"][1]["id"])
    assert before.items() <= students_cells(room).items()


@pytest.mark.slow
def test_a_copied_starter_is_refused(room):
    with room.editing() as master:
        starter = next(entry for entry in master["cells"] if entry["source"].startswith("# starter: shallow"))
        master["cells"] += [*DOUBLE, starter | {"id": "copy", "source": "# starter\ndef double(n):\n    return n"}]
    with pytest.raises(CourseError, match="not clear which exercise"):
        students_cells(room)
