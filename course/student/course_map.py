"""The course as a map: its parts, their lessons, and each exercise and practice topic by its title."""

from collections.abc import Callable, Sequence
from html import escape
from itertools import groupby
from urllib.parse import quote

from agentlib.languages import language, say
from agentlib.pictures.canvas import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, box
from agentlib.pictures.cards import card, sentence
from course import library
from course.student.progress import MARKS, Progress, first_unfinished, legend, outdated_advice
from course.student.schedule import Topic, summary

COLOURS = {"passed": GREEN, "written": BLUE, "failed": RED, "not_attempted": GREY}


def course_map(progress: dict[str, Progress], link: Callable[[str], str], topics: Sequence[Topic] = ()) -> str:
    upcoming = first_unfinished(progress)
    total = sum(len(found.states) for found in progress.values())
    done = total - sum(len(found.left) for found in progress.values())
    headline = say(f"문제 {total}개 가운데 {done}개를 마쳤습니다.", f"You have finished {done} of {total} exercises.")
    advice = map(sentence, [summary(topics), outdated_advice(progress)])
    parts = [card(BLUE, headline, _what_next(upcoming, progress, link), *advice)]
    for part, lessons in groupby(progress, key=library.part_of):
        rows = "".join(
            _lesson(lesson, progress[lesson], link(lesson), lesson == upcoming, topics) for lesson in lessons
        )
        parts.append(f'<div style="margin:12px 0 4px;font-weight:bold">{escape(say(*part))}</div>{rows}')
    key = legend() + say("  ↻ 연습 주제", "  ↻ practice topic") * bool(topics)
    return f'<div style="max-width:760px">{"".join(parts)}<div style="margin-top:8px">{key}</div></div>'


def mark(state: str) -> str:
    return f'<b style="color:{COLOURS[state]}">{MARKS[state]}</b>'


def _what_next(lesson: str | None, progress: dict[str, Progress], link: Callable[[str], str]) -> str:
    if lesson is None:
        return ""
    template, found = library.released(lesson, language()), progress[lesson]
    address, words = link(lesson), template.title(language())
    if found.started and found.left:
        exercise = template.title_of(found.left[0], language())
        address, words = f"{address}#{quote(exercise.replace('`', '').replace(' ', '-'))}", f"{words} → {exercise}"
    return f'{say("다음", "Next")}: <a href="{address}">{sentence(words)}</a>'


def _lesson(lesson: str, found: Progress, address: str, is_next: bool, topics: Sequence[Topic]) -> str:
    template = library.released(lesson, language())
    title = f'<a href="{address}">{sentence(template.title(language()))}</a>'
    topics = [topic for topic in topics if topic.family.lesson == lesson]
    due = f'<b style="color:{PURPLE}">↻{count}</b> ' if (count := sum(topic.is_due for topic in topics)) else ""
    marks = f'<span style="float:right;white-space:nowrap">{due}{" ".join(map(mark, found.states.values()))}</span>'
    exercises = "".join(
        f'<div style="margin-left:1.2em">{mark(state)} {sentence(template.title_of(name, language()))}</div>'
        for name, state in found.states.items()
    )
    problem = f"<div>⚠ {sentence(found.problem)}</div>" if found.problem else ""
    colour = ORANGE if problem else BLUE if is_next else GREEN if found.states and not found.left else GREY
    return (
        f'<details{" open" if is_next or problem else ""} style="{box(colour)};margin:3px 0">'
        f'<summary style="cursor:pointer">{marks}{title}</summary>{problem}{exercises}{"".join(map(_topic, topics))}</details>'
    )


def _topic(topic: Topic) -> str:
    words = f"{say(*topic.family.title)}: {topic.when()}"
    return f'<div style="margin-left:1.2em"><b style="color:{PURPLE if topic.is_due else GREY}">↻</b> {sentence(words)}</div>'
