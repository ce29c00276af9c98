"""One notebook, from its saved cells to its verdicts. `status`, `hand-in`, `grade` and nbgrader all come here."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol

from agentlib.checking.mistakes import NO_CODE
from agentlib.checking.undefined import NOT_DEFINED
from agentlib.languages import Phrase
from autograde.notebook.cells import Cell, grade_id, has_tag, is_test
from autograde.notebook.outputs import Output, error_output, outcome_on_screen, result_output, stream_output
from autograde.notebook.repair import Layout, as_it_stands, is_given, rebuild, written_in
from autograde.notebook.template import Template
from autograde.notebook.verdict import Verdict
from autograde.running.demonstrations import unneeded
from autograde.running.independence import is_independent
from autograde.running.messages import Response, Run, Step
from autograde.running.reasons import LACKS, STOPS
from autograde.running.steps import step_for

WRONG_ANYWHERE = {"NameError", "SyntaxError", "IndentationError", "TabError", "NotImplementedError"}
IN_THEIR_ORDER = Phrase(
    "노트북을 제출한 그대로 위에서부터 실행하면 통과하므로 그 결과로 채점했습니다",
    "it passes when the notebook is run from the top as it was handed in, and that counts",
)
WITHOUT_A_GIVEN_CELL = Phrase(
    "강좌가 준 셀을 바꾸거나 지운 그대로 실행해야만 통과합니다",
    "it passes only as it was handed in, where a cell that the course gives is changed or gone",
)
ONLY_THERE = Phrase(
    "노트북에는 통과했다고 저장되어 있지만, 채점하는 곳에서는 끝까지 실행되지 않습니다",
    "the notebook shows a pass, but the code does not run to its end where it is graded",
)


class Runs(Protocol):
    def run(self, steps: dict[int, Step], showing_answers: set[int]) -> Run: ...


@dataclass
class Examination:
    """`cells` are the rebuilt notebook, with outputs, and `written` those of them that hold the student's work.

    `obstacles` may have cost points that the answers deserve. `stops` name the cells that had to be stopped.
    `doubts` are for instructors alone: words that the student's code made after it had seen a hidden test.
    """

    cells: list[Cell]
    written: list[Cell]
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    obstacles: list[Phrase] = field(default_factory=list)
    stops: list[Phrase] = field(default_factory=list)
    doubts: list[Phrase] = field(default_factory=list)
    repairs: list[Phrase] = field(default_factory=list)


def examine(layout: Layout, template: Template, runner: Runs, briefly: bool = False) -> Examination:
    """`briefly` leaves out the examples that no test seems to depend on, unless that may have cost a point."""
    cells, language = rebuild(layout, template), layout.language
    found = Examination(cells, written_in(cells, template, language))
    attempted = {cell["id"] for cell in found.written} | {id for id in template.tests if layout.work_after(id)}
    blank = template.tests.keys() - attempted
    steps = _steps(cells, template, language)
    left_out = unneeded(cells, found.written, template) if briefly else set()
    run = _run(cells, {index: step for index, step in steps.items() if index not in left_out}, runner)
    for index in reversed(steps if left_out else {}):
        step = steps[index]
        is_lost = step.role == "test" and _verdict(cells, step, run, index, template, blank).outcome != "passed"
        if is_lost and not _is_sure(cells, left_out, index, step.exercise, step.exercise in blank):
            again = _run(cells, _up_to(index, steps), runner)
            run = Run(run.replies | again.replies, {at: stop for at, stop in run.stops.items() if at > index})
            run.stops |= again.stops
            break
    stopped = {cells[index]["id"]: stop for index, stop in run.stops.items()}
    for index in sorted(run.replies):
        step, outputs = steps[index], _outputs(run.replies[index])
        if step.role == "test":
            verdict = _verdict(cells, step, run, index, template, blank)
            if verdict.mistake == NOT_DEFINED and step.exercise in stopped:
                verdict = Verdict(step.exercise, "failed", STOPS[stopped[step.exercise]])
            found.verdicts[cells[index]["id"]] = verdict
            outputs += verdict.as_outputs(language)
        elif index in run.stops:
            outputs = outputs[:1] if run.replies[index].printed else []
            outputs += Verdict("", "failed", STOPS[run.stops[index]]).as_outputs(language)
        cells[index] = {**cells[index], "outputs": outputs}
    _try_as_it_stands(found, layout, template, runner, steps)
    _note_causes(found, layout, template, steps, run, blank)
    return found


def _steps(cells: list[Cell], template: Template, language: str) -> dict[int, Step]:
    return {
        index: step_for(cell, template, language)
        for index, cell in enumerate(cells)
        if cell["cell_type"] == "code" and (cell["source"].strip() or is_test(cell))
    }


def _up_to(last: int, steps: dict[int, Step]) -> dict[int, Step]:
    return {index: step for index, step in steps.items() if index <= last}


def _run(cells: list[Cell], steps: dict[int, Step], runner: Runs) -> Run:
    return runner.run(steps, {index for index in steps if has_tag(cells[index], "uses-answer")})


def _is_sure(cells: list[Cell], left_out: set[int], test: int, exercise: str, is_blank: bool) -> bool:
    """A blank answer has no point to lose."""
    try:
        return is_blank or is_independent(cells, left_out, test, exercise)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _try_as_it_stands(
    found: Examination, layout: Layout, template: Template, runner: Runs, rebuilt: dict[int, Step]
) -> None:
    """A repair must cost nothing: what passes from top to bottom in the student's own notebook has passed."""
    lost = {id for id, verdict in found.verdicts.items() if verdict.outcome != "passed"}
    if not lost or not layout.written:
        return
    cells = as_it_stands(layout, template)
    steps = _steps(cells, template, layout.language)
    steps = _up_to(max(index for index in steps if cells[index]["id"] in lost), steps)
    theirs, ours = ([(step.source, step.role) for step in each.values()] for each in (steps, rebuilt))
    if theirs == ours[: len(theirs)]:
        return
    run = _run(cells, steps, runner)
    # A test may rely on a given cell, so a pass with another in its place is for a person to judge.
    given = {cell["id"] for cell in template.cells if is_given(cell, template)}
    for index, step in steps.items():
        id = cells[index]["id"]
        if id not in lost:
            continue
        verdict, most = _verdict(cells, step, run, index, template, set()), template.points[id]
        if verdict.mistake or (verdict.outcome != "passed" and not _earns_more(verdict, found.verdicts[id], most)):
            continue
        lost.remove(id)
        if {key for key in given if template.position[key] < template.position[id]} - {cell["id"] for cell in cells}:
            found.obstacles.append(_at(cells, index, *WITHOUT_A_GIVEN_CELL))
        else:
            found.verdicts[id] = verdict
            found.repairs.append(_at(cells, index, *IN_THEIR_ORDER))
            shown = next(cell for cell in found.cells if cell["id"] == id)
            shown["outputs"] = _outputs(run.replies[index])


def _earns_more(new: Verdict, old: Verdict, most: float) -> bool:
    return (new.points(most) or 0) > (old.points(most) or 0)


def _note_causes(
    found: Examination, layout: Layout, template: Template, steps: dict[int, Step], run: Run, blank: set[str]
) -> None:
    cells = found.cells
    lost = {
        index: verdict
        for index, cell in enumerate(cells)
        if (verdict := found.verdicts.get(cell["id"])) and verdict.outcome != "passed" and verdict.exercise not in blank
    }
    last_lost = max(lost, default=-1)
    for index, stop in sorted(run.stops.items()):
        note = _at(cells, index, STOPS[stop].ko[0], STOPS[stop].en[0])
        # A wait would have ended in the student's own kernel.
        is_obstacle = stop in ("tampered", "abandoned") or (stop == "asleep" and index <= last_lost)
        (found.obstacles if is_obstacle else found.stops).append(note)
        if stop == "abandoned":
            break
    has_seen_hidden = False
    for index in sorted(index for index in run.replies if index <= last_lost):
        reply = run.replies[index]
        has_seen_hidden |= bool(reply.verdict and reply.verdict.hidden)
        for cause, words in _obstacles(cells[index], reply, steps[index], template):
            detail = f" ({words})" if words and not has_seen_hidden else ""
            found.obstacles.append(_at(cells, index, cause.ko + detail, cause.en + detail))
            found.doubts += [_at(cells, index, words, words)] if words and has_seen_hidden else []
        has_seen_hidden |= cells[index]["id"] in template.with_hidden_tests
    for index, verdict in lost.items() if not found.obstacles else ():
        has_passed = outcome_on_screen(layout.found.get(cells[index]["id"], {})) == "passed"
        if has_passed and not verdict.hidden and _did_not_finish(cells, run, index, verdict.exercise):
            found.obstacles.append(_at(cells, index, *ONLY_THERE))


def _did_not_finish(cells: list[Cell], run: Run, test: int, exercise: str) -> bool:
    """For a cause that another computer may not have. A name or a syntax is wrong on all of them."""
    answer = [index for index in run.replies if cells[index]["id"] == exercise]
    errors = {error.name for index in answer if (error := run.replies[index].error)}
    return bool(run.stops.keys() & {test, *answer} or errors - WRONG_ANYWHERE)


def _verdict(cells: list[Cell], step: Step, run: Run, index: int, template: Template, blank: set[str]) -> Verdict:
    given = run.replies[index].verdict
    if index in run.stops or given is None:
        return Verdict(step.exercise, "failed", STOPS[run.stops[index]])
    verdict = replace(given, exercise=step.exercise)
    if verdict.mistake and step.exercise in blank:
        # The starter of a fix-the-bug exercise fails with a mistake that the student did not make.
        return Verdict(step.exercise, "not_attempted", NO_CODE)
    if verdict.credit is not None and verdict.credit < template.points[cells[index]["id"]]:
        return replace(verdict, outcome="partial")
    return verdict


def _outputs(reply: Response) -> list[Output]:
    outputs = [stream_output(reply.printed)] if reply.printed else []
    if reply.error:
        outputs.append(error_output(reply.error.name, reply.error.text, reply.error.lines))
    elif reply.value is not None:
        outputs.append(result_output(reply.value))
    return outputs


def _obstacles(cell: Cell, reply: Response, step: Step, template: Template) -> Iterator[tuple[Phrase, str]]:
    """Each with the error's own words, which the student's code may have made."""
    # A check, or an example that tries an answer, makes the files that it needs. A missing one is the answer's mistake.
    tries_an_answer = step.role == "test" or (step.role == "course" and has_tag(cell, "uses-answer"))
    if reply.lack and not (reply.lack[0] == "file" and tries_an_answer):
        yield LACKS[reply.lack[0]], reply.lack[1]
    elif reply.error and step.role == "course" and is_given(cell, template):
        words = f"{reply.error.name}: {reply.error.text}"[:200]
        yield Phrase("강좌가 준 셀이 실패했습니다", "a cell that the course gives failed"), words
    if reply.rebound in step.names:
        ko = f"답 셀 뒤의 셀이 `{reply.rebound}`에 다른 값을 넣어서, 그 값을 검사했습니다"
        yield Phrase(ko, f"a cell after the answer gave `{reply.rebound}` another value, and that was tested"), ""


def _at(cells: list[Cell], index: int, ko: str, en: str) -> Phrase:
    name = grade_id(cells[index])
    if name:
        return Phrase(f"{name}: {ko}", f"{name}: {en}")
    start = cells[index]["source"].strip().partition("\n")[0][:30]
    return Phrase(f"`{start}`(으)로 시작하는 셀: {ko}", f"the cell that begins `{start}`: {en}")
