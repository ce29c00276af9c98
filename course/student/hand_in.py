"""`course hand-in`: runs a lesson from a clean start, says what will score, and writes the file to upload."""

import re
import sys
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from agentlib.languages import language, say
from agentlib.settings import IN_BROWSER
from autograde import CourseError, files
from autograde.notebook.cells import Cell, notebook_of
from autograde.notebook.outputs import outcome_on_screen
from autograde.notebook.reading import MOST_BYTES
from autograde.notebook.repair import Layout, lay_out, rebuild, written_in
from autograde.notebook.template import Template
from course import library
from course.student.progress import MARKS, Progress, is_outdated, newer_edition, run_checks
from course.student.screen import is_saving
from course.student.work import Work


@dataclass
class ReceiptLine:
    exercise: str
    title: str
    state: str
    remark: str


@dataclass
class Receipt:
    rows: list[ReceiptLine]
    warnings: list[str]
    score: str
    path: Path

    def lines(self) -> list[str]:
        return [
            *(f"{MARKS[row.state]} {row.exercise}{f': {row.remark}' if row.remark else ''}" for row in self.rows),
            *(f"! {warning}" for warning in self.warnings),
            self.score,
            say(f"이 파일을 올리세요: {self.path}", f"Upload this file: {self.path}"),
        ]


def hand_in(work: Work, lesson: str, number: str | None) -> Receipt:
    template = library.released(lesson, language())
    if not template.answers:
        raise CourseError(
            say(
                f"{lesson}에는 채점할 문제가 없습니다. 다른 레슨을 고르세요.",
                f"{lesson} has nothing to grade. Choose another lesson.",
            )
        )
    saved = work.read(lesson)
    number = _student_number(work, number)
    layout = lay_out(saved, template)
    progress = run_checks(template, layout)
    points = {test["id"]: template.points[test["id"]] for tests in template.tests.values() for test in tests}
    earned = sum(verdict.points(points[test]) or 0 for test, verdict in progress.verdicts.items())
    score = say(
        f"보이는 검사 기준 {earned:g} / {sum(points.values()):g}점입니다. 채점할 때는 숨은 테스트도 실행합니다.",
        f"By the visible checks, {earned:g} of {sum(points.values()):g} points. Grading also runs hidden tests.",
    )
    path = work.root / "hand-in" / f"{number}_{lesson}.ipynb"
    files.write_whole(path, _file(saved.cells, lesson, layout.language, number))
    rows = [
        ReceiptLine(
            template.name_of(name, language()), template.title_of(name, language()), state, _remark(name, progress)
        )
        for name, state in progress.states.items()
    ]
    outdated = [newer_edition()] if not IN_BROWSER and is_outdated(work, template, saved) else []
    return Receipt(rows, outdated + _warnings(layout, template, progress), score, path)


def _file(cells: list[Cell], lesson: str, edition: str, number: str) -> bytes:
    """Without its outputs, if they would make it too large to be graded."""
    # The hand-in cell was saved while it ran, with the script that saves.
    cells = [cell | {"outputs": []} if is_saving(cell) else cell for cell in cells]
    notebook = notebook_of(cells, lesson, edition)
    notebook["metadata"]["course"]["student"] = number
    if len(data := files.as_json(notebook)) <= MOST_BYTES:
        return data
    return files.as_json(
        notebook | {"cells": [cell | {"outputs": []} if "outputs" in cell else cell for cell in cells]}
    )


def _remark(exercise: str, progress: Progress) -> str:
    if progress.states[exercise] == "not_attempted":
        return say("풀지 않았습니다", "not attempted")
    verdicts = (verdict for verdict in progress.verdicts.values() if verdict.exercise == exercise and verdict.mistake)
    return next((verdict.sentences(language())[0] for verdict in verdicts), "")


def _warnings(layout: Layout, template: Template, progress: Progress) -> list[str]:
    warnings = [say(*note) for note in layout.doubts + progress.obstacles]
    warnings += [
        say(
            f"`{module}` 모듈은 파이썬에도 이 레슨에도 없습니다. 채점하는 곳에 없으면 그 셀이 멈추니, import를 지우세요.",
            f"The module `{module}` is part of neither Python nor this lesson. If the grader lacks it, that cell will stop: remove the import.",
        )
        for module in _outside_modules(layout, template)
    ]
    failed = {test: verdict.exercise for test, verdict in progress.verdicts.items() if verdict.mistake}
    return warnings + [
        say(
            f"{name}: 노트북에서는 통과했지만 처음부터 순서대로 실행하면 실패합니다. 아래쪽 셀이나 지운 셀에 기대고 있거나, 검사한 뒤에 답을 고쳤습니다. 커널을 재시작하고 위에서부터 실행해 보세요.",
            f"{name}: It passed in your notebook, but fails when run in order from a clean start: it relies on a later or deleted cell, or has changed since. Restart the kernel, and run from the top.",
        )
        for name in dict.fromkeys(
            template.name_of(name, language())
            for test, name in failed.items()
            if outcome_on_screen(layout.found.get(test, {})) == "passed"
        )
    ]


def _outside_modules(layout: Layout, template: Template) -> list[str]:
    """They may be installed here, so that the checks pass, and not where the notebook is graded."""

    def imported(sources: list[str]) -> set[str]:
        return set(re.findall(r"(?m)^ *(?:import|from(?= +[\w.]+ +import)) +(\w+)", "\n".join(sources)))

    written = written_in(rebuild(layout, template), template, layout.language)
    theirs = imported([cell["source"] for cell in written if cell["cell_type"] == "code"])
    given = imported([cell["source"] for cell in template.cells])
    return sorted(theirs - given - sys.stdlib_module_names - {"IPython", "anthropic"})


def _student_number(work: Work, given: str | None) -> str:
    number = given or work.settings.get("student")
    if not number and sys.stdin:
        try:
            number = input(say("학번: ", "Your student number: "))
        except (EOFError, OSError):
            number = ""
    number = unicodedata.normalize("NFKC", str(number or "")).strip()
    if not files.is_safe_id(number):
        raise CourseError(
            say(
                "학번이 필요합니다. 20260001처럼 글자와 숫자로만 쓰세요(터미널에서는 --student 뒤에).",
                "A student number is needed. Give it in letters and digits, such as 20260001 (in a terminal, after --student).",
            )
        )
    work.remember(student=number)
    return number
