"""`course class`, run again: the course's corrections come in, and the instructor's edits stay."""

import shutil
import tarfile

import pytest
from support import LESSON, NINE, ROOT, SOLUTIONS, Class, cell, code, graded_cell, insert_after, load, prose

from autograde.upkeep.corrections import Merge, merged
from autograde.upkeep.origins import Origin, marking_of, seen

pytestmark = pytest.mark.slow

PRIVATE = "# mine\nassert masked([]) == []\n"


@pytest.fixture
def upstream(room, tmp_path):
    """The course's own masters, which `editing` reaches as it does a class's."""
    return Class(shutil.copytree(room.root / "source", tmp_path / "course" / "source").parent)


def again(room, upstream):
    return room.course("class", room.root, "--from", upstream.root / "source")


def master(room, lesson=LESSON):
    return load(room.root / "source" / lesson / f"{lesson}.ipynb")


def add_hidden(notebook, line):
    test = cell(notebook, "masked_test")
    test["source"] = test["source"].replace("### END HIDDEN", f"{line}### END HIDDEN")


def test_corrections_and_edits_are_merged_and_a_clash_is_listed_until_it_is_dealt_with(room, upstream):
    checks = f"source/{LESSON}/checks.py"
    with room.editing() as mine:
        add_hidden(mine, PRIVATE)
        cell(mine, "masked_test")["metadata"]["nbgrader"]["points"] = 5
        mine["cells"][0]["source"] += "\nMy opening."
        insert_after(mine, "masked_test", prose("aside", "My aside."))
    room.write(checks, (room.root / checks).read_bytes() + b"\n\ndef mine():\n    pass\n")
    with upstream.editing() as theirs:
        add_hidden(theirs, "checks.masked(masked, turns=[('user', 'corrected', '***')])\n")
        theirs["cells"][0]["source"] += "\nThe course's opening."
        theirs["cells"][2]["source"] += "\nA corrected sentence."
    upstream.write(checks, (upstream.root / checks).read_bytes() + b"\nCORRECTED = True\n")
    shutil.copytree(SOLUTIONS / "04_dataclasses", upstream.root / "source" / "04_dataclasses")
    shutil.rmtree(room.root / "source" / NINE)
    said = again(room, upstream)
    assert all(
        words in said for words in [f"clashes/{LESSON}.diff: # 03.", "Corrected: 03.", "out: 09.", "1 lesson(s)"]
    )
    now, test = master(room), cell(master(room), "masked_test")
    assert test["source"].endswith(f"'corrected', '***')])\n{PRIVATE}### END HIDDEN TESTS")
    assert test["metadata"]["nbgrader"]["points"] == 5 and now["cells"][now["cells"].index(test) + 1]["id"] == "aside"
    assert now["cells"][0]["source"].endswith("My opening.")
    assert (room.root / checks).read_bytes().endswith(b"CORRECTED = True\n\n\ndef mine():\n    pass\n")
    released = (room.root / "release" / LESSON / f"{LESSON}.ipynb").read_text(encoding="utf-8")
    assert "A corrected sentence." in released and "# mine" not in released
    assert "+The course's opening." in (room.root / "clashes" / f"{LESSON}.diff").read_text(encoding="utf-8")
    before = room.everything()
    assert "clashes/" in again(room, upstream) and room.everything() == before
    shutil.rmtree(room.root / "clashes")
    assert "clashes/" not in again(room, upstream) and master(room) == now


def test_a_correction_that_would_break_the_instructors_lesson_waits(room, upstream):
    checks = f"source/{LESSON}/checks.py"
    original = (room.root / checks).read_bytes()
    room.write(checks, original.replace(b'"bye"', b'"farewell"'))
    upstream.write(checks, original + b"\n\ndef more(masked):\n    pass\n")
    with upstream.editing() as theirs:
        add_hidden(theirs, "checks.more(masked)\n")
    before = master(room)
    assert "the model answers would fail masked_test" in again(room, upstream) and master(room) == before
    room.write(checks, (room.root / checks).read_bytes() + b"\n\ndef more(masked):\n    pass\n")
    assert "Corrected: 03." in again(room, upstream) and b"farewell" in (room.root / checks).read_bytes()


def test_a_class_of_format_1_gets_todays_lessons_and_keeps_its_private_test_and_marks(tmp_path):
    with tarfile.open(ROOT / "tests" / "released" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    for lesson in (LESSON, NINE):
        shutil.copytree(SOLUTIONS / lesson, tmp_path / "today" / lesson)
    room = Class(tmp_path / "class")
    with room.editing() as mine:
        add_hidden(mine, PRIVATE)
    scores = room.scores()
    said = room.course("class", room.root, "--from", tmp_path / "today")
    assert "Corrected: 03, 09." in said and "clashes/" not in said and room.scores() == scores
    today = load(SOLUTIONS / LESSON / f"{LESSON}.ipynb")
    add_hidden(today, PRIVATE)
    assert [entry["source"] for entry in master(room)["cells"]] == [entry["source"] for entry in today["cells"]]


def cells(ids):
    """A capital is an answer, a digit a test of the answer before it, and any other letter prose."""
    return [
        graded_cell(id, id, solution=id.isupper(), grade=id.isdigit()) | {"id": id} if id < "a" else prose(id, id)
        for id in ids
    ]


@pytest.mark.parametrize(
    ("before", "yours", "courses", "result"),
    [
        ("aA1z", "aA1mM9z", "aA12z", "aA12mM9z"),
        ("aA1z", "aA19z", "aA1bB2z", "aA19bB2z"),
        ("aA1bB2z", "bB2z", "aA13bB2z", "bB2z"),
        ("aA1bB2z", "bB2aA1z", "aA1bB23cz", "bB23caA1z"),
        ("abcz", "abmcz", "acbz", "acbmz"),
        ("abz", "abmz", "az", "amz"),
    ],
)
def test_cells_keep_their_places(before, yours, courses, result):
    origin = Origin({entry["id"]: seen(entry["source"], marking_of(entry)) for entry in cells(before)})
    merge = merged(origin, Merge(cells(yours)), Merge(cells(courses)))
    assert ("".join(entry["id"] for entry in merge.cells), merge.clashes) == (result, [])


MODULE = """MOVES = [1]
{}
LIMIT = 3


def cases(moves=tuple(MOVES)):
    return moves, LIMIT
"""
BASE = MODULE.format("")


def merged_module(yours, courses, before=BASE):
    origin = Origin(files={"checks.py": seen(before, can_grow=True)})
    return merged(origin, Merge(files={"checks.py": yours}), Merge(files={"checks.py": courses}))


@pytest.mark.parametrize("addition", ["MOVES = MOVES + [9]", "MOVES += [9]", "MOVES.append(9)", "MOVES[1:] += [9]"])
@pytest.mark.parametrize(
    ("courses", "result"),
    [
        (BASE + "\nNEW = 1\n", ((1, 9), 3)),
        (BASE.replace("[1]", "[1, 2]"), ((1, 2, 9), 3)),
        (BASE.replace("LIMIT\n", "LIMIT + 1\n"), ((1, 9), 4)),
        ("LIMIT = 3\n" + BASE.replace("LIMIT = 3\n", ""), ((1, 9), 3)),
        (
            BASE.replace("LIMIT = 3", "FROZEN = tuple(MOVES)\nLIMIT = 3").replace("=tuple(MOVES)", "=FROZEN"),
            ((1, 9), 3),
        ),
    ],
)
def test_an_added_statement_keeps_its_effect(addition, courses, result):
    merge, module = merged_module(MODULE.format(addition), courses), {}
    exec(merge.files["checks.py"], module)
    assert (module["cases"](), merge.clashes) == (result, [])


@pytest.mark.parametrize(
    ("yours", "courses"),
    [
        (MODULE.format("MOVES.append(9)"), BASE.replace("MOVES", "TURNS")),
        (MODULE.format("MOVES = MOVES + [9]"), BASE.replace("tuple(MOVES)", "(1,)")),
        (MODULE.format("MOVES.append(9)"), BASE.replace("LIMIT = 3", "LIMIT = 3\nMOVES = [2]")),
        (BASE + "\ndef cases():\n    return 9\n", BASE.replace("LIMIT\n", "LIMIT + 1\n")),
        (BASE + "\ndef helper():\n    return 9\n", BASE + "\ndef helper():\n    return 1\n"),
    ],
)
def test_an_addition_that_would_lose_its_effect_or_undo_a_correction_is_a_clash(yours, courses):
    merge = merged_module(yours, courses)
    assert (merge.files["checks.py"], [clash.place for clash in merge.clashes]) == (yours, ["checks.py"])


def test_added_tests_stay_in_order_and_on_their_side_of_the_markers():
    def test(*lines):
        return "\n".join(lines).replace("<", "### BEGIN HIDDEN TESTS").replace(">", "### END HIDDEN TESTS")

    before = test("f(0)", "<", "x = [1]", "f(x)", ">")
    courses = before.replace("f(0)", "f(1)")
    yours = test("f(0)", "g(2)", "<", "x = [1]", "x.append(3)", "f(x)", "g(4)", ">", "g(5)")
    assert merged_module(yours, courses, before).files["checks.py"] == yours.replace("f(0)", "f(1)")
    now_hidden = test("<", "f(0)", "x = [1]", "f(x)", "g(4)", ">")
    for courses in (before.replace("[1]", "[2]"), before.replace("f(0)", "f(1)")):
        merge = merged_module(now_hidden, courses, before)
        assert merge.clashes and merge.files["checks.py"] == now_hidden


def test_a_cell_of_the_instructors_is_not_moved_past_one_that_needs_it():
    a, mine, b, c = (
        code(source) | {"id": source} for source in ("moves = [1]", "moves.append(9)", "n = len(moves)", "other = 1")
    )
    origin = Origin({entry["id"]: seen(entry["source"]) for entry in (a, c, b)})
    merge = merged(origin, Merge([a, c, mine, b]), Merge([a, b, c]))
    assert merge.cells == [a, c, mine, b] and [clash.place for clash in merge.clashes] == ["moves.append(9)"]
