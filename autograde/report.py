"""`course report`: one page that says what to teach again."""

import statistics
from collections import Counter, defaultdict
from html import escape
from pathlib import Path

from agentlib.languages import language_of, say
from autograde import CourseError, files
from autograde.cells import is_as_released, is_test
from autograde.classroom import Classroom
from autograde.gradebook import Book
from autograde.lesson import lesson_ids
from autograde.outputs import first_error, named_mistake
from autograde.reading import Unreadable, read_saved

MOST_MISTAKES = 10
STYLE = """
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; width: 100% }
td { border-top: 1px solid #8884; padding: .35em .6em; vertical-align: top; overflow-wrap: anywhere }
td:nth-child(2) { width: 28% }
td:last-child { width: 6em; text-align: right; white-space: nowrap }
.bar { background: #3b8fd9; height: .9em; margin-top: .3em; border-radius: 3px }
small { opacity: .75 }
"""


def write_report(classroom: Classroom, lesson: str | None) -> Path:
    graded = {path.name for path in classroom.autograded.glob("*/*")}
    lessons = [name for name in lesson_ids(classroom.source) if name in graded and lesson in (None, name)]
    if not lessons:
        raise CourseError("Nothing has been graded for that yet. Run `course grade` first.")
    title = say("수업 리포트", "Class report")
    sections = "".join(_section(classroom, name) for name in lessons)
    page = (
        f'<!doctype html><html lang="{say("ko", "en")}"><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width"><title>{title}</title>'
        f"<style>{STYLE}</style><h1>{title}</h1>{sections}</html>"
    )
    path = classroom.grades / (f"{lesson}-report.html" if lesson else "report.html")
    files.write_whole(path, page.encode())
    return path


def _section(classroom: Classroom, lesson: str) -> str:
    with Book(classroom, lesson) as book:
        points = book.points
        standings = {id: standing for id, standing in book.standings().items() if standing.total is not None}
    totals = [standing.total or 0 for standing in standings.values()]
    count, top = len(totals), sum(points.values())
    if not count:
        return ""
    middle, mean = statistics.median(totals), statistics.mean(totals)
    overview = say(
        f"{count}명 · 중앙값 {middle:g} · 평균 {mean:.1f} · 만점 {top:g}",
        f"{count} students · median {middle:g} · mean {mean:.1f} · out of {top:g}",
    )
    spread = Counter(int(total) for total in totals)
    order = [cell["id"] for cell in read_saved(classroom.source / lesson / f"{lesson}.ipynb").cells]
    passes = [
        (escape(name), sum(standing.scores.get(name, 0) >= points[name] for standing in standings.values()))
        for name in sorted(points, key=lambda name: order.index(name) if name in order else len(order))
    ]
    tables = {
        say("가장 많이 한 실수", "Commonest mistakes"): _mistakes(classroom, lesson, list(standings)),
        say("문제별 통과율", "Pass rate per exercise"): passes,
        say("점수 분포", "Spread of scores"): [
            (str(score), spread[score]) for score in range(max(int(top), *spread), -1, -1)
        ],
    }
    return f"<h2>{escape(lesson)}</h2><p>{overview}</p>" + "".join(
        f"<h3>{heading}</h3>{_bars(rows, count)}" for heading, rows in tables.items()
    )


def _mistakes(classroom: Classroom, lesson: str, students: list[str]) -> list[tuple[str, int]]:
    """How many students made each one. Work that was not attempted is no mistake."""
    made_by: dict[str, set[str]] = defaultdict(set)
    places: dict[str, set[str]] = defaultdict(set)
    wordings: dict[str, Counter[str]] = defaultdict(Counter)
    for student in students:
        try:
            cells = read_saved(classroom.autograded / student / lesson / f"{lesson}.ipynb").cells
        except Unreadable:
            continue
        untouched = False
        for cell in cells:
            if not is_test(cell):
                # The starter of a fix-the-bug exercise fails with a mistake that the student did not make.
                untouched = is_as_released(cell)
                continue
            error = first_error(cell.get("outputs", []))
            mistake = error and named_mistake(error)
            if mistake and mistake[0] != "not_attempted" and not untouched:
                made_by[mistake[0]].add(student)
                places[mistake[0]].add(cell["id"].partition("_test")[0])
                wordings[mistake[0]][mistake[1].partition("\n")[0]] += 1
    rows = []
    for name in sorted(made_by, key=lambda name: (-len(made_by[name]), name))[:MOST_MISTAKES]:
        text = max(wordings[name], key=lambda text: (language_of(text) == say("ko", "en"), wordings[name][text]))
        rows.append(
            (
                f"{escape(text)}<br><small>{escape(name)} · {escape(', '.join(sorted(places[name])))}</small>",
                len(made_by[name]),
            )
        )
    return rows


def _bars(rows: list[tuple[str, int]], whole: int) -> str:
    body = "".join(
        f'<tr><td>{label}<td><div class="bar" style="width:{part / whole:.0%}"></div><td>{part} · {part / whole:.0%}'
        for label, part in rows
    )
    return f"<table>{body}</table>" if rows else f"<p>{say('없습니다.', 'None.')}</p>"
