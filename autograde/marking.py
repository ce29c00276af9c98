"""Grades one student's folder in submitted/."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import utils

from autograde.cells import Cell, grade_id, is_answer, notebook_of
from autograde.gradebook import Marks
from autograde.intake import origin_of
from autograde.reading import Note, Saved, Unreadable
from autograde.recognising import Recogniser
from autograde.repair import as_text, lay_out, rebuild
from autograde.running.runner import REASONS, Run, Runner
from autograde.suspicion import suspicious


@dataclass
class Result:
    status: str
    notes: list[str] = field(default_factory=list)
    marks: Marks = field(default_factory=Marks)
    late: bool = False


def mark(folder: Path, recogniser: Recogniser, runner: Runner) -> tuple[Result, dict[str, Any]]:
    """The result, and the notebook for autograded/."""
    template = recogniser.template
    origin = origin_of(folder)
    result = Result("graded", list(origin.get("doubts", [])), late=bool(origin.get("late")))
    _read_timestamp(folder / "timestamp.txt", result)
    try:
        saved = _read(folder, recogniser, origin, result)
    except Unreadable as reason:
        result.status = "unreadable"
        result.notes.insert(0, f"{origin['file']}: {reason}" if origin.get("file") else str(reason))
        result.marks.flagged = True
        cells = [_notice([reason.note], template.language), *template.cells]
        return result, notebook_of(cells, template.lesson, template.language)
    layout = lay_out(saved, template)
    cells = rebuild(layout, template)
    run = runner.run(cells, layout.language)
    stops = [_stop_note(cells, index, reason) for index, reason in sorted(run.stops.items()) if reason != "abandoned"]
    doubts = layout.doubts + suspicious(cells, template)
    if result.notes or doubts or {"tampered", "abandoned"} & set(run.stops.values()):
        result.status = "review"
    elif layout.repairs:
        result.status = "repaired"
    result.marks.flagged = result.status == "review"
    result.notes += [english for _, english in [*doubts, *stops, *layout.repairs]]
    cells = [_with_outputs(cell, index, run) for index, cell in enumerate(cells)]
    _score(cells, result.marks)
    notice = [_notice(layout.repairs, layout.language)] if layout.repairs else []
    return result, notebook_of(notice + cells, template.lesson, layout.language)


def _read(folder: Path, recogniser: Recogniser, origin: dict[str, Any], result: Result) -> Saved:
    expected = folder / f"{folder.name}.ipynb"
    others = sorted(
        path for path in folder.rglob("*") if path.is_file() and path.name not in ("timestamp.txt", "origin.json")
    )
    others = [path for path in others if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    reasons, readable = [], []
    for path in [expected] if expected.is_file() else sorted(others, key=lambda path: path.suffix != ".ipynb")[:50]:
        try:
            if path.is_symlink():
                raise Unreadable("파일이 아니라 링크입니다", "it is a link, not a file")
            readable.append((path.name, recogniser.read(path)))
        except Unreadable as reason:
            reasons.append(Unreadable(reason.note[0], origin.get("problem") or reason.note[1]))
    if not readable:
        raise reasons[0] if reasons else Unreadable("폴더에 파일이 없습니다", "the folder holds no file")
    name, saved = readable[0]
    if len(readable) > 1:
        result.notes.append(f"several notebooks: graded {name}, not {readable[1][0]}")
    if name != expected.name:
        saved.notes.append((f"{name} 파일을 채점했습니다", f"graded the file {name}"))
    return saved


def _read_timestamp(path: Path, result: Result) -> None:
    try:
        text = path.read_text(encoding="utf-8-sig").strip() if path.is_file() else ""
        result.marks.timestamp = utils.parse_utc(text) if text else None
    except (ValueError, OverflowError, TypeError):
        result.notes.append("its timestamp.txt cannot be read, so it is not counted late")


def _stop_note(cells: list[Cell], index: int, reason: str) -> Note:
    where = grade_id(cells[index]) or f"cell {index + 1}"
    _, korean, english = REASONS[reason]
    return f"{where}: {korean}", f"{where}: {english}"


def _with_outputs(cell: Cell, index: int, run: Run) -> Cell:
    return {**cell, "outputs": run.outputs[index]} if index in run.outputs else cell


def _score(cells: list[Cell], marks: Marks) -> None:
    """By nbgrader's own rules."""
    for cell in map(nbformat.from_dict, filter(grade_id, cells)):
        if is_answer(cell) and cell.metadata.nbgrader.checksum == utils.compute_checksum(cell):
            marks.unanswered.add(cell.id)
        if utils.is_grade(cell):
            try:
                marks.scores[cell.id] = utils.determine_grade(cell)[0]
            except (ValueError, KeyError):  # A test gave partial credit above its points.
                marks.scores[cell.id] = None


def _notice(notes: list[Note], language: str) -> Cell:
    heading = "채점하면서 알게 된 점" if language == "ko" else "Noted while grading"
    source = "\n".join([f"**{heading}**\n", *(f"- {note[language != 'ko']}" for note in notes)])
    return {"id": "grading-notes", "cell_type": "markdown", "metadata": {}, "source": as_text({"source": source})}
