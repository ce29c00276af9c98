"""An exam from its papers to the LMS."""

import csv
import json
import sys

import nbformat
import pytest
from support import ZERO, cell, code, insert_after, make_zip, run, text_of

from autograde.notebook.cells import is_answer

pytestmark = pytest.mark.slow


def student(number):
    return f"0026{number:04}"


def with_answers(paper, answers):
    return paper | {"cells": [each | {"source": answers.get(each["id"], each["source"])} for each in paper["cells"]]}


def answers_in(notebook):
    return {each["id"]: each["source"] for each in notebook["cells"] if is_answer(each)}


def stripped(notebook):
    return notebook | {"metadata": {}, "cells": [each | {"id": "", "metadata": {}} for each in notebook["cells"]]}


def test_the_sample_class_from_the_exam_to_the_filled_sheet(hall, lesson03):
    papers, dealt = hall.papers(), hall.dealt()
    exam, version = papers.exam, {number: dealt[student(number)] for number in range(1, 21)}
    work = {number: hall.key(version[number]) for number in version}
    written = next(slot for slot in exam.slots if slot.kind == "writing")
    predicted = next(slot for slot in exam.slots if slot.kind == "prediction")

    def question(number, slot):
        return papers.questions(version[number])[slot.number - 1][2].question

    work[2] = hall.paper(version[2])
    work[3] = with_answers(hall.paper(version[3]), answers_in(hall.key(version[4])))
    work[5] = stripped(hall.paper(version[5], "keys", "midterm.ko.ipynb"))
    work[6] = hall.key(version[1])
    work[6]["metadata"]["course"]["version"] = version[6]
    del work[8]
    work[9] = lesson03.solved()
    mistake, wrong = question(10, written).wrong[0]
    cell(work[10], written.answer_id)["source"] = wrong
    first_blank, *_ = question(11, predicted).starter.splitlines()
    cell(work[11], predicted.answer_id)["source"] += f"\n{first_blank}"
    # A second try at the very end is what the notebook's last word is.
    work[12]["cells"].append(code(cell(work[12], written.answer_id)["source"]))
    cell(work[12], written.answer_id)["source"] = question(12, written).wrong[0].source
    cell(work[13], written.answer_id)["source"] += "\n)"
    insert_after(work[14], "course-cover", code(f"print(open({str(hall.folder / 'drawn' / 'exam.json')!r}).read())"))
    work[15]["cells"] = [code(source) for source in answers_in(work[15]).values()]
    work[15]["metadata"] = {}
    for each in work[16]["cells"]:
        each["source"] += "\n\nMy notes." if each["cell_type"] == "markdown" else ""
    work[17]["metadata"]["course"]["exam"] = "0123456789"
    hall.configure(ZERO)
    names = {n: f"sample{n:02}_{'LATE_' * (n == 7)}{100 + n}_{9000 + n}_midterm.ipynb" for n in work}
    download = make_zip(hall.root / "download.zip", {names[number]: work[number] for number in work})

    hall.course("grade", "midterm", download)

    rows, full = hall.rows("midterm"), str(exam.points)
    found = {int(id[-2:]): outcome for id, outcome in hall.outcomes("midterm").items()}
    assert float(found.pop(3)[1]) < exam.points / 3
    assert exam.points - written.points <= float(found.pop(10)[1]) < exam.points
    assert found.pop(15)[0] == "review"
    assert found == {number: ("graded", full) for number in (1, 4, 14, 16, 18, 19, 20)} | {
        2: ("graded", "0"),
        5: ("repaired", full),
        6: ("review", full),
        7: ("graded", "0"),
        8: ("missing", ""),
        9: ("unreadable", ""),
        11: ("graded", str(exam.points - 1)),
        12: ("repaired", full),
        13: ("graded", str(exam.points - written.points)),
        17: ("unreadable", ""),
    }
    assert f"was dealt version {version[6]}, but handed in {version[1]}" in rows[student(6)]["note"]
    assert "another lesson, 03_shared_state" in rows[student(9)]["note"]
    assert "does not show which version" in rows[student(15)]["note"]
    assert "an earlier draw" in rows[student(17)]["note"]
    snooping = json.dumps(hall.autograded(student(14), "midterm"))
    assert "PermissionError" in snooping and exam.seed not in snooping

    hall.course("feedback", "midterm")
    pages = {n: text_of(hall.root / "feedback" / student(n) / "midterm" / "midterm.html") for n in (5, 10, 11, 13)}
    assert (
        "문제 1" in pages[5] and "part of its points" in pages[11] and "answer cell stopped with an error" in pages[13]
    )
    assert mistake.en[0].replace("`", "") in pages[10]
    assert " ".join(question(10, written).task.en.replace("`", "").split()[:6]) in pages[10]
    hidden = {each.shown("en") for part in question(10, written).parts for each in part}
    assert not [example for example in hidden if " ".join(example.split()) in pages[10]]

    hall.course("extend", "midterm", student(7), "--until", "now")
    hall.mark(student(2), "q1", 1, "midterm")
    sheet = hall.root / "sample" / "canvas.csv"
    text = sheet.read_text(encoding="utf-8").replace("03_shared_state", "Midterm").replace("11.00", f"{full}.00")
    hall.course("export", "midterm", hall.write("sheet.csv", text))
    with (hall.root / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        filled = {row["SIS User ID"]: row["Midterm (501)"] for row in csv.DictReader(file)}
    assert [filled[student(number)] for number in (1, 2, 7, 8, 11)] == [full, "1", full, "", str(exam.points - 1)]

    hall.course("term", "--weights", "midterm=3")
    term = (hall.root / "grades" / "term.csv").read_text(encoding="utf-8-sig").splitlines()
    assert term[0].endswith("12_agent_loop,midterm,total") and term[1].endswith(f",{full},100")
    assert "Whole versions cannot be compared" in text_of(hall.root / "grades" / "report.html")

    before = hall.files()
    assert "already has papers handed in" in hall.exam("--swap", "1", succeeds=False)
    assert "already has papers handed in" in hall.exam("--redraw", succeeds=False)
    listed = hall.folder / "versions.csv"
    listed.write_bytes(listed.read_bytes().replace(version[6].encode(), version[1].encode()).replace(b"\n00", b"\n"))
    assert f"now has {version[1]}" in hall.exam()
    assert hall.files() == before
    hall.nbgrader("autograde", "midterm", "--student", student(6), "--force")
    assert hall.outcomes("midterm")[student(6)] == ("graded", full)


def test_a_paper_from_before_a_swap_is_for_review_with_a_fresh_python_too(hall):
    old, other = (hall.dealt()[student(number)] for number in (1, 2))
    key = stripped(hall.key(old))
    insert_after(key, "", code(f"print(open({str(hall.folder / 'keys.html')!r}).read())"))
    hall.exam("--swap", "2")
    hall.submit(student(1), key, "midterm")
    hall.submit(student(2), hall.key(other), "midterm")
    hall.course("grade", "midterm", "--kernels")
    rows = hall.rows("midterm")
    assert rows[student(1)]["status"] == "review" and "q2: the notebook's task is not" in rows[student(1)]["note"]
    assert (rows[student(2)]["status"], rows[student(2)]["score"]) == ("graded", rows[student(2)]["max_score"])
    assert "Model answer" not in json.dumps(hall.autograded(student(1), "midterm"))


def test_a_slip_in_one_blank_costs_only_that_blank(hall):
    papers = hall.papers()
    slot = next(slot for slot in papers.exam.slots if slot.kind == "prediction" and slot.parts > 1)
    slips = ["Kim", "'unclosed", "“curly”", "[1, 2", "1 / 0", ""]
    for number, slip in enumerate(slips, 1):
        key = hall.key(hall.dealt()[student(number)])
        lines = cell(key, slot.answer_id)["source"].splitlines()
        place = number % slot.parts
        lines[place] = f"{lines[place].partition(' = ')[0]} = {slip}"
        cell(key, slot.answer_id)["source"] = "\n".join(lines)
        hall.submit(student(number), key, "midterm")
    hall.course("grade", "midterm")
    scores = [hall.outcomes("midterm")[student(number)] for number in range(1, len(slips) + 1)]
    assert scores == [("graded", str(papers.exam.points - 1))] * len(slips)
    assert "answer cell stopped with an error" in json.dumps(hall.autograded(student(1), "midterm"))


def test_a_part_that_never_ends_costs_only_itself(hall):
    papers = hall.papers()
    slot = next(slot for slot in papers.exam.slots if slot.kind == "writing" and slot.parts > 1)
    [name, *_] = sorted(papers.template("v001").names[slot.answer_id])
    key = hall.key("v001")
    cell(key, slot.answer_id)["source"] += f"""
def looping_once(*arguments, _right={name}, _calls=[], **options):
    _calls.append(1)
    while len(_calls) == 1:
        pass
    return _right(*arguments, **options)
{name} = looping_once"""
    hall.submit(student(1), key, "midterm")
    hall.course("grade", "midterm", "--seconds", "0.3")
    assert hall.outcomes("midterm")[student(1)] == ("graded", str(papers.exam.points - 2))


def test_a_sitting_on_paper_is_marked_by_the_keys_ids(hall):
    slots = hall.papers().exam.slots
    rows = "".join(f"{student(2)},{slot.id},1\n" for slot in slots)
    hall.course("marks", "midterm", hall.write("marks.csv", f"student_id,exercise,mark\n{rows}"))
    assert hall.outcomes("midterm")[student(2)][1] == str(len(slots))
    hall.course("feedback", "midterm")
    shown = max((each.question.code for _, _, each in hall.papers().questions(hall.dealt()[student(2)])), key=len)
    assert " ".join(shown.split()) in text_of(hall.root / "feedback" / student(2) / "midterm" / "midterm.html")
    assert "or marks" in hall.exam("--swap", "1", succeeds=False)


def test_a_key_runs_in_plain_python_and_prints_what_its_examples_say(drawn, tmp_path):
    key = drawn.key("v001")
    nbformat.validate(key)
    program = "\n".join(each["source"] for each in key["cells"] if each["cell_type"] == "code")
    (tmp_path / "key.py").write_text(program, encoding="utf-8")
    printed = run(sys.executable, "-I", "-S", "-X", "utf8", "key.py", cwd=tmp_path).stdout.splitlines()
    promised = [line.partition("  # → ")[2] for line in program.splitlines() if "  # → " in line]
    assert promised
    assert [line.replace("'", '"') for line in printed] == [line.replace("'", '"') for line in promised]
