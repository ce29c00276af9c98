"""How far the student is: the visible checks, run on the saved notebooks as a grader would run them."""

import functools
import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import agentlib
from agentlib.languages import language, say
from autograde import files
from autograde.cells import Cell
from autograde.outputs import Output, first_error
from autograde.reading import Saved, Unreadable, read_saved
from autograde.repair import Layout, is_blank, lay_out, rebuild
from autograde.template import Template
from course import library
from course.work import Work

DONE = ("passed", "written")


@dataclass
class Progress:
    """`states` has "passed", "failed", "not_attempted" or "written" for each exercise."""

    states: dict[str, str]
    started: bool = False
    problem: str = ""
    errors: dict[str, Output | None] = field(default_factory=dict)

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
    attempted = [
        name for name in template.tests if name in layout.found and not is_blank(layout.found[name], name, template)
    ]
    attempted += [name for name in template.tests if name not in layout.found or layout.own[name]]
    errors: dict[str, Output | None] = {}
    if any(template.tests[name] for name in attempted):
        errors = _test_errors(template, rebuild(layout, template))
    states = {}
    for name, tests in template.tests.items():
        blank = name not in layout.found or is_blank(layout.found[name], name, template)
        failures = [error for test in tests if (error := errors.get(test["id"]))]
        if not tests:
            states[name] = "not_attempted" if blank else "written"
        elif errors and not failures:
            states[name] = "passed"
        else:
            states[name] = "not_attempted" if blank else "failed"
    return Progress(states, errors=errors)


def _test_errors(template: Template, cells: list[Cell]) -> dict[str, Output | None]:
    from autograde.running.limits import Limits
    from autograde.running.runner import Runner

    with Runner(library.edition(template.language) / template.lesson, Limits()) as runner:
        run = runner.run(cells, language())
    tests = {test["id"] for tests in template.tests.values() for test in tests}
    return {cell["id"]: first_error(run.outputs[index]) for index, cell in enumerate(cells) if cell["id"] in tests}


def _cached(work: Work, lesson: str, cache: dict) -> Progress:
    template = library.released(lesson, language())
    try:
        saved = read_saved(work.notebook(lesson))
    except Unreadable as reason:
        return Progress(dict.fromkeys(template.tests, "not_attempted"), problem=say(*reason.note))
    key = _key(template, saved)
    if not (isinstance(cache.get(lesson), dict) and cache[lesson].get("key") == key):
        cache[lesson] = {"key": key, "states": run_checks(template, lay_out(saved, template)).states}
    states = {name: cache[lesson]["states"][name] for name in template.tests}
    has_run = any(cell.get("execution_count") for cell in saved.cells)
    return Progress(states, started=has_run or set(states.values()) - {"not_attempted"} != set())


def _key(template: Template, saved: Saved) -> str:
    """Changes with anything that could change a result, and not with outputs."""
    sources = [(cell["id"], cell["cell_type"], cell["source"]) for cell in [*saved.cells, *template.cells]]
    checks = (library.edition("en") / template.lesson / "checks.py").read_bytes()
    return hashlib.sha256(ascii(sources).encode() + checks + _agentlib_digest()).hexdigest()


@functools.cache
def _agentlib_digest() -> bytes:
    return hashlib.sha256(
        b"".join(path.read_bytes() for path in sorted(Path(agentlib.__file__).parent.rglob("*.py")))
    ).digest()


def first_unfinished(progress: dict[str, Progress]) -> str | None:
    """A lesson with no exercises is finished once it, or any other, has been started."""
    anything_started = any(found.started for found in progress.values())
    return next(
        (lesson for lesson, found in progress.items() if found.left or not (found.states or anything_started)), None
    )


def overview(progress: dict[str, Progress]) -> str:
    marks = {"passed": "✓", "written": "✎", "failed": "✗", "not_attempted": "○"}
    lines = []
    for lesson, found in progress.items():
        count = f"{len(found.states) - len(found.left)}/{len(found.states)}" if found.states else ""
        remark = ""
        if found.problem:
            remark = f"{found.problem}. " + say("`course update`로 복구하세요.", "`course update` restores it.")
        elif found.left and (found.started or len(progress) == 1):
            remark = say("남은 문제: ", "left: ") + ", ".join(found.left)
        lines.append(
            f"{lesson:<19}{count:>5}  {' '.join(marks[state] for state in found.states.values()):<12} {remark}".rstrip()
        )
    lines.append(say("\n✓ 통과  ✗ 틀림  ○ 안 풂  ✎ 서술형 작성함", "\n✓ passed  ✗ failed  ○ not attempted  ✎ written"))
    if upcoming := first_unfinished(progress):
        exercise = "".join(f" → {name}" for name in progress[upcoming].left[:1])
        lines.append(say("다음: ", "Next: ") + upcoming + exercise)
    else:
        lines.append(
            say(
                "모두 풀었습니다. 제출하려면: course hand-in 레슨",
                "All done. To hand a lesson in: course hand-in LESSON",
            )
        )
    return "\n".join(lines)
