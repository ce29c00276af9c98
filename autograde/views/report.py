"""`course report`: one page that shows this week and what to decide, the term, whom to talk to, and what to teach again."""

import math
import re
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date

from autograde.classroom.ledger import Ledger
from autograde.notebook.cells import has_tag, is_answer, is_task, is_test
from autograde.notebook.template import Template
from autograde.scores.settling import Settled
from autograde.scores.standings import Standing
from autograde.views.agenda import Matter
from autograde.views.alike import Alike, alike_in, is_too_short
from autograde.views.grid import blocks_of, cells_of, states
from autograde.views.pages import page
from autograde.views.term import VAGUE, Term

MOST_MISTAKES, MOST_TO_TEACH_AGAIN = 10, 3
MOST_BANDS = 12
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
    short: str

    @property
    def id(self) -> str:
        return self.outline.lesson

    def title_of(self, exercise: str = "") -> str:
        outline, language = self.outline, self.outline.language
        return (
            outline.title_of(exercise, language) if exercise in outline.by_id else exercise or outline.title(language)
        )


def report_page(sections: list[Section], term: Term, matters: list[Matter], language: str, is_whole: bool) -> str:
    """If it is not whole, `term` has just one lesson."""
    by_id = {found.id: found for found in sections}
    latest_first = [by_id[column.lesson] for column in reversed(term.graded) if column.lesson in by_id]
    again = [
        (found, mistake)
        for found in (by_id[column.lesson] for column in term.recent if column.lesson in by_id)
        for mistake in [each for each in found.mistakes if each.name not in VAGUE][:MOST_TO_TEACH_AGAIN]
    ]
    week = [(column, by_id.get(column.lesson)) for column in term.this_week]
    grid = {"blocks": blocks_of(term), "cells_of": cells_of, "states": states(language)}
    shown = {"lessons": latest_first, "week": week, "matters": matters, "again": again}
    return page("report.html", language, term=term, is_whole=is_whole, today=date.today(), **shown, **grid)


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
    exercises = _exercises(outline, ledger.gradebook.points, scored)
    tables = commonest_mistakes(outline, scored), exercises, _spread(scores, most)
    alike = alike_in(ledger, scored)
    return Section(outline, len(scored), middle, mean, most, *tables, alike, is_too_short(ledger), ledger.short_name)


def commonest_mistakes(template: Template, standings: list[Standing]) -> list[CommonMistake]:
    """In the lesson's own words, with no student's name or work, so they can be shown in class.

    Work that was not attempted is no mistake. Two exercises may word one name differently, and then it is two.
    """
    made_by: dict[tuple[str, str], set[str]] = defaultdict(set)
    places: dict[tuple[str, str], set[str]] = defaultdict(set)
    for standing in standings:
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
    return [(f"{band * width}{'+' if width > 1 else ''}", bands[band]) for band in range(top // width + 1)]
