"""`course report`: one page that shows the term, whom to talk to, and what to teach again."""

import math
import re
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

from markupsafe import Markup

from autograde.classroom.ledger import Ledger
from autograde.lms.roster import Student
from autograde.lms.tables import as_number
from autograde.notebook.cells import has_tag, is_answer, is_task, is_test
from autograde.notebook.template import Template
from autograde.scores.settling import Settled
from autograde.scores.standings import Standing
from autograde.views.alike import Alike, alike_in, is_too_short
from autograde.views.exam_comparison import comparison_of
from autograde.views.pages import page
from autograde.views.term import VAGUE, Term

MOST_MISTAKES = 10
MOST_BANDS = 20
PRIVATE = re.compile(r"(?s)=== BEGIN MARK SCHEME.*?(=== END MARK SCHEME( ===)?|\Z)")


@dataclass
class CommonMistake:
    name: str
    text: str
    exercises: list[str]
    students: int


@dataclass
class ExerciseTally:
    id: str
    passed: int
    unmarked: int


@dataclass
class Section:
    outline: Template
    count: int
    median: float
    mean: float
    most: float
    mistakes: list[CommonMistake]
    exercises: list[ExerciseTally]
    spread: list[tuple[str, int]]
    alike: list[Alike]
    is_too_short: bool
    comparison: Markup

    @property
    def id(self) -> str:
        return self.outline.lesson

    def title_of(self, exercise: str = "") -> str:
        outline, language = self.outline, self.outline.language
        return (
            outline.title_of(exercise, language) if exercise in outline.by_id else exercise or outline.title(language)
        )


def report_page(sections: list[Section], term: Term | None, language: str) -> str:
    def cells_of(student: Student, states: dict[str, tuple[str, str]]) -> Markup:
        """Here, since a template is slow at 15,000 of them. Nothing in a cell is a student's text."""
        assert term
        cells = []
        for column, mark in zip(term.columns, term.marks_of(student), strict=True):
            if mark is None:
                cells.append("<td>")
                continue
            band = min(int(4 * (mark.score or 0) / (column.most or 1)), 4)
            look, (sign, word) = f"b{band}" if mark.state == "scored" else mark.state, states.get(mark.state, ("", ""))
            score = "" if mark.score is None else f"{as_number(mark.score)}/{as_number(column.most)} "
            cells.append(f'<td class="{look}{" late" if mark.is_late else ""}" title="{score}{word}">{sign}')
        return Markup("".join(cells))

    named = [(found, mistake) for found in sections for mistake in found.mistakes if mistake.name not in VAGUE]
    again = sorted(named, key=lambda pair: -pair[1].students / pair[0].count)[:MOST_MISTAKES]
    return page("report.html", language, lessons=sections, term=term, again=again, cells_of=cells_of)


def lesson_page(outline: Template) -> str:
    """What the report's links lead to. A task has its exercise's id."""
    tasks = {outline.position[answer["id"]] - 1: answer["id"] for answer in outline.answers}
    cells = [
        (tasks.get(index, cell["id"]), cell | {"source": PRIVATE.sub("", cell["source"])})
        for index, cell in enumerate(outline.cells)
        if is_task(cell) or not (is_answer(cell) or is_test(cell) or has_tag(cell, "hand-in"))
    ]
    return page("lesson.html", outline.language, title=outline.title(outline.language), cells=cells)


def section_for(ledger: Ledger, settled: Settled, outline: Template) -> Section | None:
    scored = [standing for standing in settled.standings if standing.score is not None]
    scores = [standing.score or 0 for standing in scored]
    if not scored:
        return None
    middle, mean, most = statistics.median(scores), round(statistics.fmean(scores), 1), settled.max_score
    tables = _mistakes(outline, scored), _exercises(outline, ledger.gradebook.points, scored), _spread(scores, most)
    alike = alike_in(ledger, scored)
    comparison = comparison_of(ledger, scored)
    return Section(outline, len(scored), middle, mean, most, *tables, alike, is_too_short(ledger), comparison)


def _mistakes(template: Template, scored: list[Standing]) -> list[CommonMistake]:
    """Work that was not attempted is no mistake. Two exercises may word one name differently, and then it is two."""
    made_by: dict[tuple[str, str], set[str]] = defaultdict(set)
    places: dict[tuple[str, str], set[str]] = defaultdict(set)
    for standing in scored:
        for verdict in standing.result.verdicts.values():
            if verdict.outcome == "failed" and verdict.mistake and verdict.exercise in template.by_id:
                key = verdict.mistake.name, verdict.sentences(template.language)[0]
                made_by[key].add(standing.student.id)
                places[key].add(verdict.exercise)
    return [
        CommonMistake(
            *key,
            sorted(places[key], key=template.position.__getitem__),
            len(made_by[key]),
        )
        for key in sorted(made_by, key=lambda key: (-len(made_by[key]), key))[:MOST_MISTAKES]
    ]


def _exercises(template: Template, points: dict[str, float], scored: list[Standing]) -> list[ExerciseTally]:
    cells = defaultdict(list)
    for id, exercise in template.exercise_of.items():
        if id in points:
            cells[exercise].append(id)
    return [
        ExerciseTally(
            exercise,
            sum(all((standing.cells[id] or 0) >= points[id] for id in ids) for standing in scored),
            sum(any(standing.cells[id] is None for id in ids) for standing in scored),
        )
        for exercise, ids in cells.items()
    ]


def _spread(scores: list[float], most: float) -> list[tuple[str, int]]:
    top = int(max(most, *scores))
    width = max(1, math.ceil(top / MOST_BANDS))
    bands = Counter(int(score) // width for score in scores)
    return [
        (str(band) if width == 1 else f"{band * width}–{min(top, band * width + width - 1)}", bands[band])
        for band in range(top // width, -1, -1)
    ]
