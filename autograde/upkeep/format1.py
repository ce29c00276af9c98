"""Brings in what a class folder of format 1 kept in loose files. They are only read, and only once."""

import csv
import re
from contextlib import suppress
from pathlib import Path

from agentlib.checking import Mistake
from agentlib.languages import Phrase
from autograde import CourseError
from autograde.classroom.ledger import Ledger, digest_of
from autograde.classroom.record import BY_HAND, EARLIER, NO_SUBMISSION, Attempt, Result
from autograde.files import read_record
from autograde.grading.marking import work_behind
from autograde.grading.shapes import model_shapes, shapes_in
from autograde.grading.submitted import TIME, files_in
from autograde.lms.archives import Item
from autograde.lms.matching import Matcher
from autograde.lms.roster import Student
from autograde.lms.system import Told
from autograde.notebook.cells import Cell, is_answer, is_as_released
from autograde.notebook.lesson import notebook_path
from autograde.notebook.reading import Unreadable, read_saved
from autograde.notebook.repair import lay_out
from autograde.notebook.verdict import Verdict

# Today these are worked out each time.
WORKED_OUT = re.compile(r"late penalty of .*|\d+ to mark by hand")


def bring_in_class(ledger: Ledger) -> None:
    class_record, saved = ledger.class_record, read_record(ledger.classroom.records / "roster.json", [])
    class_record.has_roster = bool(saved) or any(student.name for student in class_record.students.values())
    for student in class_record.students.values() if saved else []:
        student.enrolled = False
    for entry in saved:
        keys = {"Canvas": entry["canvas_id"]} if entry["canvas_id"] else {}
        class_record.students[entry["id"]] = Student(entry["id"], entry["name"], entry["logins"], keys)


def bring_in_lesson(ledger: Ledger) -> None:
    classroom, lesson, record = ledger.classroom, ledger.lesson, ledger.record
    rows = _rows_of(classroom.grades / f"{lesson}.csv")
    if not rows:
        return
    record.runs = 1
    submissions = ledger.gradebook.submissions()
    exported = read_record(classroom.records / "exported" / f"{lesson}.json", {})
    matcher = Matcher(list(ledger.class_record.students.values()), lesson, [])
    for id in ledger.class_record.students:
        entry, row = record.entry(id), rows.get(id)
        record.exports.of(id).scores = exported.get(id, [])
        for path in sorted((classroom.root / "replaced" / id / lesson).glob("*.ipynb")):
            _attempt(ledger, id, EARLIER, Item(path.name, path)).set_aside = True
        attempt = _what_was_submitted(ledger, id, matcher)
        if row and (row["status"] != "missing" or id in submissions):
            entry.result, entry.reported = _result(row, attempt), float(row["score"]) if row["score"] else None
            entry.flagged = row["status"] in ("review", "unreadable")
            with suppress(Unreadable):
                saved = read_saved(notebook_path(classroom.autograded / id, lesson))
                entry.result.language = ledger.template.language_of(saved)
                entry.result.verdicts = _verdicts(saved.cells, ledger)
                written = {
                    cell["id"]: _as_typed(cell) for cell in saved.cells if is_answer(cell) and not is_as_released(cell)
                }
                for name, grade in submissions[id].grades.items() if id in submissions and row["score"] else []:
                    if name in ledger.template.points:
                        entry.answers[name] = work_behind(name, written, grade.automatic, ledger.template)


def fill_in_shapes(ledger: Ledger) -> None:
    """Format 1 had none, and format 2 added them only when a report was asked for."""
    record = ledger.record
    if not record.runs or not notebook_path(ledger.classroom.source, ledger.lesson).is_file():
        return
    if record.model_shapes is None:
        record.model_shapes = model_shapes(ledger.template)
    for result in (entry.result for entry in record.entries.values()):
        if result and result.shapes is None and not result.problem and (attempt := record.attempt(result.attempt)):
            with suppress(Unreadable, CourseError):
                found = lay_out(read_saved(ledger.path_of(attempt)), ledger.template).found
                written = {
                    id: cell["source"] for id, cell in found.items() if not ledger.template.is_untouched(cell, id)
                }
                result.shapes = shapes_in(written, ledger.template)


def _rows_of(path: Path) -> dict[str, dict[str, str]]:
    """The sheet was the only place for statuses and notes. One that Excel has rewritten gives what it still can."""
    if not path.is_file():
        return {}
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = [
            row
            for row in csv.DictReader(file)
            if all(row.get(key) is not None for key in ("student_id", "status", "score", "note"))
        ]
    return {row["student_id"]: row for row in rows if re.fullmatch(r"[\d.]*", row["score"])} or {"": {}}


def _attempt(ledger: Ledger, student: str, source: str, item: Item) -> Attempt:
    attempt = ledger.receive(source, item, digest_of(item))
    attempt.student = student
    return attempt


def _what_was_submitted(ledger: Ledger, student: str, matcher: Matcher) -> Attempt | None:
    """Any other file in the folder is left to be found as new, by the next run."""
    folder = ledger.classroom.submitted / student / ledger.lesson
    items = {item.name: item for item in files_in(folder)}
    item, origin = items.get(f"{ledger.lesson}.ipynb"), read_record(folder / "origin.json", {})
    if item is None:
        return None
    if origin.get("digest") == digest_of(item):
        problem = _as_it_was(origin["problem"]) if origin["problem"] else None
        attempt = _attempt(ledger, student, EARLIER, Item(origin["file"], item.path, problem))
        attempt.doubts = list(map(_as_it_was, origin["doubts"]))
    else:
        attempt = _attempt(ledger, student, BY_HAND, item)
        entry = ledger.record.entry(student)
        attempt.assigned_by_hand, entry.choice, entry.chosen_after = True, attempt.number, attempt.number
    attempt.flag_is_free = bool(origin.get("late"))
    attempt.told = Told("Canvas", "LATE") if attempt.flag_is_free else matcher.label(attempt.name).told
    ledger.record.folders[student] = {item.name: attempt.digest}
    if TIME in items:
        attempt.time = (folder / TIME).read_text(encoding="utf-8-sig", errors="replace").strip()
    return attempt


def _result(row: dict[str, str], attempt: Attempt | None) -> Result:
    result = Result(attempt.number if attempt else 0)
    notes = [_as_it_was(note) for note in row["note"].split("; ") if note and not WORKED_OUT.fullmatch(note)]
    if row["status"] in ("missing", "unreadable"):
        result.problem = (attempt and attempt.problem) or (notes[0] if notes else NO_SUBMISSION)
    else:
        {"review": result.doubts, "repaired": result.repairs}.get(row["status"], result.remarks).extend(notes)
    return result


def _verdicts(cells: list[Cell], ledger: Ledger) -> dict[str, Verdict]:
    """Format 1 kept a verdict only as an error's text, in the student's language."""
    verdicts, blank = {}, set()
    for cell in cells:
        exercise = ledger.template.exercise_of.get(cell["id"])
        if is_answer(cell) and is_as_released(cell):
            blank.add(exercise)
        elif exercise and not is_answer(cell):
            error = next((output for output in cell.get("outputs", []) if "ename" in output), None)
            named = error and re.match(r"\[(\w+)\] (.*)\n?(.*)", error["evalue"])
            name, what, nudge = named.groups() if named else ("crashed", error["ename"] if error else "", "")
            mistake = Mistake(name, (what, nudge), (what, nudge))
            failed = Verdict(exercise, "not_attempted" if exercise in blank else "failed", mistake)
            verdicts[cell["id"]] = failed if error else Verdict(exercise, "passed")
    return verdicts


def _as_typed(cell: Cell) -> str:
    source = cell["source"]
    return source if cell["cell_type"] == "code" else source.replace("&lt;", "<").replace("&#8288;", "")


def _as_it_was(note: str) -> Phrase:
    return Phrase(note, note)
