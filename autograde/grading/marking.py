"""Grades the attempt that counts for one student."""

from dataclasses import dataclass, field
from typing import Any

from agentlib.languages import Phrase
from autograde.classroom.gradebook import AutomaticScores
from autograde.classroom.ledger import Ledger
from autograde.classroom.record import BY_HAND, NO_SUBMISSION, Result
from autograde.grading.counting import Counted
from autograde.grading.shapes import shapes_in
from autograde.notebook.cells import Cell, fingerprint, is_answer, is_task, notebook_of
from autograde.notebook.markdown import as_inert_markdown
from autograde.notebook.reading import Unreadable
from autograde.notebook.suspicion import suspicious
from autograde.notebook.template import Template
from autograde.running.examining import Examination, examine
from autograde.running.runner import Runner, Trusting


@dataclass
class Graded:
    """`answers` has a digest of the work behind each cell with points."""

    result: Result
    automatic: AutomaticScores = field(default_factory=AutomaticScores)
    answers: dict[str, str] = field(default_factory=dict)


def mark(counted: Counted, ledger: Ledger, runner: Runner, briefly: bool) -> tuple[Graded, dict[str, Any]]:
    """What was found, and the notebook for autograded/."""
    template, attempt = ledger.template, counted.attempt
    result = Result(attempt.number if attempt else 0, template.language, ledger.edition, doubts=list(counted.doubts))
    graded = Graded(result)
    try:
        if attempt is None or (attempt.problem and not attempt.other_lesson):
            raise Unreadable(*(attempt and attempt.problem or NO_SUBMISSION))
        layout, template = ledger.layout_of(attempt)
    except Unreadable as reason:
        result.problem = reason.note
        return graded, _notebook([reason.note], template.cells, template, template.language)
    found = examine(layout, template, Trusting(runner) if attempt.is_trusted else runner, briefly)
    result.language, result.verdicts, result.obstacles = layout.language, found.verdicts, found.obstacles
    result.remarks, result.repairs = found.stops + layout.remarks, layout.repairs + found.repairs
    result.version = template.version
    result.doubts += ledger.papers.doubts_of_owner(template.version, attempt.student) if ledger.papers else []
    result.doubts += found.doubts
    result.doubts += layout.doubts + suspicious(
        [cell["source"] for cell in found.written if cell["cell_type"] == "code"]
    )
    if attempt.source == BY_HAND and attempt.name != f"{template.lesson}.ipynb":
        result.repairs.append(Phrase(f"{attempt.name} 파일을 채점했습니다", f"graded the file {attempt.name}"))
    _score(found, template, graded)
    result.shapes = shapes_in({cell["id"]: cell["source"] for cell in found.written}, template)
    written = {cell["id"] for cell in found.written}
    cells = [_made_inert(cell) if cell["id"] in written else cell for cell in found.cells]
    return graded, _notebook(result.obstacles + result.repairs, cells, template, layout.language)


def _score(found: Examination, template: Template, graded: Graded) -> None:
    """By nbgrader's rules: an untouched written answer gets 0, and any other waits for a person, as a task does."""
    written = {cell["id"]: cell["source"] for cell in found.written}
    graded.automatic.unanswered = {answer["id"] for answer in template.answers} - written.keys()
    for id, points in template.points.items():
        cell, verdict = template.by_id[id], found.verdicts.get(id)
        if verdict:
            score = verdict.points(points)
            if score is None:
                graded.result.doubts.append(
                    Phrase(
                        f"{id}: 테스트가 배점보다 많은 점수를 주었습니다", f"{id}: the test gave more than its points"
                    )
                )
        else:
            score = 0 if is_answer(cell) and id not in written else None
        graded.automatic.scores[id] = score
        graded.answers[id] = work_behind(id, written, score, template)


def work_behind(id: str, written: dict[str, str], score: float | None, template: Template) -> str:
    """A task can be done in any cell."""
    exercise = template.exercise_of[id]
    work = "\n".join(written.values()) if is_task(template.by_id[id]) else written.get(exercise, "")
    return fingerprint(f"{work}\n{score if score is None else float(score)}")


def _made_inert(cell: Cell) -> Cell:
    if cell["cell_type"] != "markdown":
        return cell
    return {
        **cell,
        "source": as_inert_markdown(cell["source"]),
        "metadata": {**cell["metadata"], "typed": cell["source"]},
    }


def _notebook(notes: list[Phrase], cells: list[Cell], template: Template, language: str) -> dict[str, Any]:
    if notes:
        heading = Phrase("채점하면서 알게 된 점", "Noted while grading").said_in(language)
        source = "\n".join([f"**{heading}**\n", *(f"- {note.said_in(language)}" for note in notes)])
        notice = {"id": "grading-notes", "cell_type": "markdown", "metadata": {}, "source": as_inert_markdown(source)}
        cells = [notice, *cells]
    return notebook_of(cells, template.lesson, language)
