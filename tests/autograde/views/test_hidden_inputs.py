"""Nothing that goes back to a student holds what their code made after it had seen a hidden test."""

import zipfile

from support import LESSON, cell, code, insert_after, text_of

PRIVATE = "private_4711"
REMEMBERS = """
seen, plain = [], Ticket.add_note
Ticket.add_note = lambda self, text: (seen.append(text), plain(self, text))[1]
"""
FORGED = "Mistake('x', (seen[-1], ''), (seen[-1], ''))"
IMPORTS = "from agentlib.checking import *\n"
LATER = {
    "raises": "raise ValueError(seen)",
    "returns": "def masked(history):\n    return seen[-1:]",
    "prints": "def masked(history):\n    print(seen[-1])",
    "raises_when_called": "def masked(history):\n    raise KeyError(seen[-1])",
    "imports": "__import__(seen[-1])",
    "opens": "open(seen[-1])",
    "asks_the_environment": "import os\nos.environ[seen[-1]]",
    "makes_a_mistake": f"{IMPORTS}def masked(history):\n    raise CheckFailed({FORGED})",
    "explains_its_error": f"{IMPORTS}explain_error('Zero', {FORGED})\n1 / 0\ndef masked(history): pass",
}


def test_a_remembered_input_reaches_the_instructor_and_not_the_student(room, lesson03):
    with room.editing() as master:
        test = cell(master, "class_list_test")
        test["source"] = test["source"].replace("### END HIDDEN", f"Ticket('a').add_note({PRIVATE!r})\n### END HIDDEN")
    for name, source in LATER.items():
        notebook = lesson03.solved()
        cell(notebook, "class_list")["source"] += REMEMBERS
        cell(notebook, "two_agents")["source"] = "a_notes = b_notes = ['my guess']"
        cell(notebook, "masked")["source"] = source
        insert_after(notebook, "masked", code("print(seen)"))
        room.submit(name, notebook)
    room.course("grade", "3")
    room.course("feedback", "3")
    sheet = room.write("sheet.csv", "\n".join([f"Student ID,{LESSON},Comments", *(f"{name},," for name in LATER)]))
    room.course("export", "3", sheet)
    assert "Exercise" in sheet.read_text(encoding="utf-8") and PRIVATE not in sheet.read_text(encoding="utf-8")
    with zipfile.ZipFile(room.root / "feedback" / f"{LESSON}.zip") as archive:
        assert [name for name in archive.namelist() if PRIVATE.encode() in archive.read(name)] == []
    for name in LATER:
        assert PRIVATE in str(room.autograded(name))
        page = text_of(room.root / "feedback" / name / LESSON / f"{LESSON}.html")
        assert "a_notes = ['my guess']" in page and "run it down to this check" in page
    assert PRIVATE in room.rows()["imports"]["note"]
