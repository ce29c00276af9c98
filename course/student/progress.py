"""How far the student is: the visible checks, run on the saved notebooks as a grader would run them."""

import functools
import hashlib
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import agentlib
from agentlib.languages import Phrase, language, say
from agentlib.settings import IN_BROWSER
from autograde import files
from autograde.notebook.cells import grade_id
from autograde.notebook.lesson import companions
from autograde.notebook.outputs import outcome_on_screen
from autograde.notebook.reading import Saved
from autograde.notebook.repair import Layout, is_blank, lay_out
from autograde.notebook.template import Template
from autograde.notebook.verdict import Verdict
from autograde.running.limits import Limits
from course import library
from course.student.work import CannotRead, Work, update_command

if TYPE_CHECKING:
    from autograde.running.examining import Runs

DONE = ("passed", "written")
MARKS = {"passed": "✓", "written": "✎", "failed": "✗", "not_attempted": "○"}


@dataclass
class Progress:
    """`states` has "passed", "failed", "not_attempted" or "written" for each exercise."""

    states: dict[str, str]
    started: bool = False
    problem: str = ""
    is_outdated: bool = False
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    obstacles: list[Phrase] = field(default_factory=list)
    # What a terminal calls each exercise.
    names: dict[str, str] = field(default_factory=dict)

    @property
    def left(self) -> list[str]:
        return [name for name, state in self.states.items() if state not in DONE]


def progress_of(work: Work, lessons: list[str]) -> dict[str, Progress]:
    cache_path = work.records / "progress.json"
    cache = files.read_record(cache_path, {})
    before = dict(cache)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        found = dict(zip(lessons, pool.map(lambda lesson: _cached(work, lesson, cache), lessons), strict=True))
    if cache != before:
        files.write_whole(cache_path, files.as_json(cache))
    return found


def run_checks(template: Template, layout: Layout) -> Progress:
    has_work = any(cell["cell_type"] == "code" and not is_blank(cell, id, template) for id, cell in layout.written)
    progress = Progress({})
    # With nothing but the starters, no Python need be started.
    if has_work:
        from autograde.running.examining import examine

        with _runner(library.edition(template.language) / template.lesson) as runner:
            found = examine(layout, template, runner)
        progress.verdicts, progress.obstacles = found.verdicts, found.doubts + found.obstacles
    progress.states = _states(template, layout, {test: verdict.outcome for test, verdict in progress.verdicts.items()})
    return progress


def progress_on_screen(work: Work, lesson: str) -> Progress:
    """By what the checks showed when they were last run. The browser cannot run every lesson again."""
    template = library.released(lesson, language())
    try:
        saved = work.read(lesson) if work.notebook(lesson).exists() else Saved([], {})
    except CannotRead as problem:
        return Progress(dict.fromkeys(template.tests, "not_attempted"), problem=str(problem))
    layout = lay_out(saved, template)
    shown = {id: outcome_on_screen(cell) or "not_attempted" for id, cell in layout.found.items()}
    return Progress(_states(template, layout, shown), any(cell.get("execution_count") for cell in saved.cells))


def _states(template: Template, layout: Layout, outcomes: Mapping[str, str]) -> dict[str, str]:
    states = {}
    for name, tests in template.tests.items():
        seen = {outcomes.get(test["id"], "not_attempted") for test in tests}
        if not tests:
            is_written = name in layout.found and not is_blank(layout.found[name], name, template)
            states[name] = "written" if is_written else "not_attempted"
        elif seen == {"not_attempted"}:
            states[name] = "not_attempted"
        else:
            states[name] = "passed" if seen == {"passed"} else "failed"
    return states


def _runner(lesson_folder: Path) -> AbstractContextManager["Runs"]:
    if IN_BROWSER:
        from autograde.running.in_process import InProcess

        return InProcess(lesson_folder, Limits())
    from autograde.running.runner import Runner

    return Runner(lesson_folder, Limits())


def _cached(work: Work, lesson: str, cache: dict) -> Progress:
    template = library.released(lesson, language())
    try:
        saved = work.read(lesson)
    except CannotRead as problem:
        return Progress(dict.fromkeys(template.tests, "not_attempted"), problem=str(problem))
    key = _key(template, saved)
    if not (isinstance(cache.get(lesson), dict) and cache[lesson].get("key") == key):
        cache[lesson] = {"key": key, "states": run_checks(template, lay_out(saved, template)).states}
    states = {name: cache[lesson]["states"][name] for name in template.tests}
    has_run = any(cell.get("execution_count") for cell in saved.cells)
    started = has_run or set(states.values()) - {"not_attempted"} != set()
    names = {id: template.name_of(id, language()) for id in states}
    return Progress(states, started, is_outdated=is_outdated(work, template, saved), names=names)


def is_outdated(work: Work, template: Template, saved: Saved) -> bool:
    known = {cell["metadata"].get("released") for cells in template.editions.values() for cell in cells}
    theirs, newest = (companions(folder / template.lesson) for folder in (work.root, library.edition("en")))
    has_old_cells = any(cell["metadata"].get("released") not in (None, *known) for cell in saved.cells)
    present = {id for cell in saved.cells for id in (cell["id"], grade_id(cell))}
    return has_old_cells or not template.points.keys() <= present or not newest.items() <= theirs.items()


def outdated_advice(progress: dict[str, Progress]) -> str:
    if not (count := sum(found.is_outdated for found in progress.values())):
        return ""
    return say(
        f"레슨 {count}개에 새 판이 있습니다. `{update_command()}` 명령을 실행하면 답을 그대로 둔 채 반영합니다.",
        f"{count} lesson(s) have a newer edition. `{update_command()}` brings it in, and keeps your answers.",
    )


def newer_edition() -> str:
    return say(
        f"이 레슨에 새 판이 있거나 빠진 셀이 있습니다. `{update_command()}` 명령을 실행하면 답을 그대로 둔 채 반영합니다.",
        f"This lesson has a newer edition, or lacks a cell. `{update_command()}` brings it in, and keeps your answers.",
    )


def legend() -> str:
    return say("✓ 통과  ✗ 틀림  ○ 안 풂  ✎ 서술형 작성함", "✓ passed  ✗ failed  ○ not attempted  ✎ written")


def _key(template: Template, saved: Saved) -> str:
    """Changes with anything that could change a result, and not with outputs."""
    sources = [(cell["id"], cell["cell_type"], cell["source"]) for cell in [*saved.cells, *template.cells]]
    checks = b"".join(companions(library.edition("en") / template.lesson).values())
    return hashlib.sha256(ascii(sources).encode() + checks + agentlib_digest()).hexdigest()


@functools.cache
def agentlib_digest() -> bytes:
    """Its data too, and the code that runs the checks."""
    folders = [Path(agentlib.__file__).parent, *map(Path(files.__file__).with_name, ["notebook", "running"])]
    paths = sorted(
        path
        for folder in folders
        for path in folder.rglob("*")
        if path.suffix in (".py", ".toml", ".csv", ".js", ".css")
    )
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()


def first_unfinished(progress: dict[str, Progress]) -> str | None:
    """A lesson with no exercises is finished once it, or any other, has been started."""
    anything_started = any(found.started for found in progress.values())
    return next(
        (lesson for lesson, found in progress.items() if found.left or not (found.states or anything_started)), None
    )


def overview(progress: dict[str, Progress], practice: str = "") -> str:
    lines = []
    for lesson, found in progress.items():
        count = f"{len(found.states) - len(found.left)}/{len(found.states)}" if found.states else ""
        remark = found.problem
        if not remark and found.left and (found.started or len(progress) == 1):
            remark = say("남은 문제: ", "left: ") + ", ".join(found.names.get(id, id) for id in found.left)
        marks = " ".join(MARKS[state] for state in found.states.values())
        lines.append(f"{lesson:<21}{count:>5}  {marks:<14} {remark}".rstrip())
    lines += ["", legend(), *filter(None, [outdated_advice(progress), practice])]
    if not any(found.states for found in progress.values()):
        lines.append(say("이 레슨에는 채점할 문제가 없습니다.", "This lesson has nothing to grade or hand in."))
    elif upcoming := first_unfinished(progress):
        exercise = "".join(f" → {progress[upcoming].names.get(id, id)}" for id in progress[upcoming].left[:1])
        lines.append(say("다음: ", "Next: ") + upcoming + exercise)
    else:
        lines.append(
            say("모두 풀었습니다. 레슨의 마지막 셀로 제출합니다.", "All done. A lesson's last cell hands it in.")
        )
    return "\n".join(lines)
