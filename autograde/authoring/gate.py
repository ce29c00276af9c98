"""The gate that every lesson of the course passes. `course check` lists a lesson's problems."""

import builtins
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import agentlib
from agentlib.checking import Mistake, mistakes
from agentlib.languages import LANGUAGES
from agentlib.machinery.steps.snippet import record
from autograde.authoring.duration import minutes_for
from autograde.authoring.for_students import LIST
from autograde.authoring.imports import undeclared
from autograde.authoring.leaks import leaks_in_lesson, secrets_of
from autograde.authoring.master import Exercise, read_lesson
from autograde.authoring.pieces import answer_to, explained_pieces
from autograde.authoring.pipeline import default_config, lesson_for_students
from autograde.authoring.rehearsal import Played, Rehearsal, rehearse
from autograde.authoring.vocabulary import untaught
from autograde.notebook.answer_key import shuffled
from autograde.notebook.cells import halves, has_tag, is_answer, is_test
from autograde.notebook.lesson import lesson_files, notebook_path
from autograde.notebook.names import used
from autograde.notebook.verdict import Verdict
from autograde.running.messages import Response

VAGUE = {"crashed", "wrong_shape", "cell_failed", "not_defined", "not_attempted"}
MOST_LINES_IN_A_PIECE = 12


def problems(folder: Path) -> list[str]:
    # First, since a lesson that imports what is not there cannot be played.
    if refused := list(import_problems(folder)):
        return refused
    with rehearse(folder) as rehearsal:
        found = [*_cell_problems(rehearsal), *_exercise_problems(rehearsal), *_leak_problems(rehearsal, folder)]
        found += [*_frame_problems(rehearsal), *untaught(folder)]
        for language in LANGUAGES:
            found += _solved_problems(rehearsal, language)
            found += _rerun_problems(rehearsal) if language == "en" else []
            found += _blank_problems(rehearsal, language)
        found += [*_unproved_mistakes(rehearsal), *way_on_problems(rehearsal)]
        if "01" <= folder.name[:2] <= "09" and "anthropic" in sys.modules:
            found.append("lessons 01 to 09 must not import the SDK")
        found += _export_problems(rehearsal)
    return list(dict.fromkeys(found))


def import_problems(folder: Path) -> Iterator[str]:
    cells = read_lesson(folder.parent, folder.name).cells
    yield from undeclared({cell.id: cell.source for cell in cells if cell.cell_type != "markdown"})
    for path in lesson_files(folder):
        if path.suffix == ".py":
            yield from undeclared({path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8-sig")})


def _cell_problems(rehearsal: Rehearsal) -> Iterator[str]:
    cells = rehearsal.master.cells
    if not next(cell for cell in cells if cell.cell_type == "code").source.startswith("import checks\n"):
        yield "the first code cell must begin with `import checks`, which finds agentlib"
    for cell in cells:
        if cell.get("outputs"):
            yield f"{cell.id}: a master stores no outputs"
        if cell.cell_type == "code" and re.search(r"^\s*[%!]\w", cell.source, re.MULTILINE):
            yield f"{cell.id}: lessons use no magics or shell commands"
        if cell.cell_type == "raw" and not cell.source.startswith("# "):
            yield f"{cell.id}: a raw cell must begin with '# wrong:', '# right:', '# starter', '# harmless:', '# reasons' or '# steps'"
        if cell.cell_type == "markdown" and not is_answer(cell):
            ko, en = (halves(cell.source).get(language, "") for language in ("ko", "en"))
            if not re.search("[가-힣]", ko) or not en:
                yield f"{cell.id}: needs a <!-- ko --> half in Korean, and an <!-- en --> half"
            if any(f"\n{ko}".count(mark) != f"\n{en}".count(mark) for mark in ("<details>", "```", "\n#", "](")):
                yield f"{cell.id}: the halves differ in hints, code blocks, headings or links"


def _frame_problems(rehearsal: Rehearsal) -> Iterator[str]:
    first, last, minutes = rehearsal.master.cells[0], rehearsal.master.cells[-1], minutes_for(rehearsal.master)
    for words in (f"약 {minutes}분", f"About {minutes} minutes"):
        if words not in first.source:
            yield f"the first cell must give the estimated time: {words}"
    if rehearsal.exercises and not (last.source == 'agentlib.hand_in(student="")' and has_tag(last, "hand-in")):
        yield 'the last cell must be agentlib.hand_in(student=""), with the tag hand-in'


def _exercise_problems(rehearsal: Rehearsal) -> Iterator[str]:
    template = rehearsal.template
    for exercise in rehearsal.exercises.values():
        needs: dict[str, object] = {"a heading in its task": template.title_of(exercise.id, "en") != exercise.id}
        hints, wrong = exercise.task.source.count("<details>") // 2, exercise.of_kind("wrong")
        tests = [test["id"] for test in template.tests[exercise.id]]
        if not exercise.is_written:
            needs |= {
                "a test": tests,
                "tests whose ids begin <answer id>_test": all(id.startswith(f"{exercise.id}_test") for id in tests),
                "its keyword arguments, which are hidden inputs, inside the markers": not any(
                    re.search(r"\w=[^=]", template.released_source(id)) for id in tests
                ),
                "a hint": hints,
                "a wrong answer": wrong,
                "a name that its check is given": template.names[exercise.id],
            }
        if exercise.is_code:
            needs |= {
                "three hints": hints == 3,
                "two wrong answers with mistakes of their own": sum(v.label not in VAGUE for v in wrong) >= 2,
                "a differently written right answer": exercise.of_kind("right"),
                "hidden tests": all("BEGIN HIDDEN TESTS" in test.source for test in exercise.tests),
            }
        yield from (f"{exercise.id}: needs {need}" for need, met in needs.items() if not met)


def _leak_problems(rehearsal: Rehearsal, folder: Path) -> Iterator[str]:
    secrets = secrets_of(notebook_path(folder.parent, folder.name))
    choice, content = lesson_for_students(folder, rehearsal.template.released, default_config())
    yield from map(str, leaks_in_lesson(folder.name, content, secrets))
    yield from (f"{name} is mentioned, but students do not get it: list it in {LIST}" for name in choice.mentioned)


def _solved_problems(rehearsal: Rehearsal, language: str) -> Iterator[str]:
    for played in rehearsal.play(language, solved=True):
        id, reply = played.cell["id"], played.reply
        if reply is None:
            for label, source in {"the starter": played.cell["source"], "an empty cell": ""}.items():
                if any(rehearsal.passes(rehearsal.exercises[id], source)):
                    yield f"{id}: {label} earns points when the other exercises are solved"
        elif failure := _failure(reply):
            yield f"{id} fails when solved:\n{failure}"
        elif reply.warned:
            yield f"{id} writes to stderr: {reply.warned}"
        elif is_test(played.cell) and (len(reply.printed.splitlines()) != 1 or reply.value):
            yield f"{id} must print its check's one line, and nothing else"


def _rerun_problems(rehearsal: Rehearsal) -> Iterator[str]:
    """Learners run a cell twice, and go back up the page. After the solved English edition, neither may raise."""
    cells = [cell for cell in rehearsal.template.editions["en"] if cell["cell_type"] == "code"]
    for order, again in {
        "twice in a row": [cell for cell in cells for _ in "12"],
        "bottom to top": cells[::-1],
    }.items():
        for cell in again:
            if failure := _failure(rehearsal.run(cell, rehearsal.template.solutions.get(cell["id"]))):
                yield f"{cell['id']} fails when cells are run {order}:\n{failure}"


def _blank_problems(rehearsal: Rehearsal, language: str) -> Iterator[str]:
    for played in rehearsal.play(language, solved=False):
        cell = played.cell
        if played.reply is None:
            yield from _answer_problems(rehearsal, rehearsal.exercises[cell["id"]], cell["source"], language)
        elif played.reply.error and not _may_need_an_answer(played):
            yield f"{cell['id']} fails while exercises are blank; tag it uses-answer: {played.reply.error.text}"


def _may_need_an_answer(played: Played) -> bool:
    return is_answer(played.cell) or has_tag(played.cell, "uses-answer")


def _answer_problems(rehearsal: Rehearsal, exercise: Exercise, starter: str, language: str) -> Iterator[str]:
    # The code is the same in both editions, so the other answers are dealt out between them.
    share = slice(LANGUAGES.index(language), None, len(LANGUAGES))
    right = [("solution", exercise.answer.source), *((v.label, v.source) for v in exercise.of_kind("right")[share])]
    for label, source in right:
        for verdict in rehearsal.attempt(exercise, source):
            if verdict.mistake:
                yield f"{exercise.id}: right answer '{label}' fails with the others blank:\n{_shown(verdict)}"
    expected = next((variant.label for variant in exercise.of_kind("starter")), "") or "not_attempted"
    names = [verdict.mistake and verdict.mistake.name for verdict in rehearsal.attempt(exercise, starter)]
    if None in names or names[:1] != [expected]:
        yield f"{exercise.id}: the starter should fail every test, first as {expected}, but gave {names}"
    for variant in exercise.of_kind("wrong")[share]:
        verdicts = rehearsal.attempt(exercise, starter, variant.source)
        made = {verdict.mistake.name: verdict for verdict in verdicts if verdict.mistake}
        if variant.label not in made:
            shown = next(map(_shown, made.values()), "it passed")
            yield f"{exercise.id}: wrong answer '{variant.label}' gave {list(made)}:\n{shown}"
        elif all(verdict.hidden for verdict in made.values()) and "# by rote" not in variant.source:
            yield f"{exercise.id}: wrong answer '{variant.label}' gets a tick, since only a hidden test catches it"


def way_on_problems(rehearsal: Rehearsal) -> Iterator[str]:
    """All that `agentlib.stuck` shows of each exercise, with the others blank."""
    for played in rehearsal.play("en", solved=False):
        if played.reply is not None:
            continue
        exercise = rehearsal.exercises[played.cell["id"]]
        id, answer = exercise.id, answer_to(exercise, "en")
        if exercise.is_code or exercise.of_kind("reasons"):
            if not (explained := explained_pieces(exercise, answer.text)):
                yield f"{id}: needs one '# reasons' cell, whose '>' lines quote the answer in order, from its first line"
            for piece in explained:
                lines = [line.strip() for line in piece.text.split("\n") if line.strip()]
                if not (re.search("[가-힣]", piece.reason.get("ko", "")) and piece.reason.get("en")):
                    yield f"{id}: the piece at `{lines[0]}` needs a ko: reason in Korean, and an en: reason"
                if len(lines) > MOST_LINES_IN_A_PIECE:
                    yield f"{id}: the piece at `{lines[0]}` has more than {MOST_LINES_IN_A_PIECE} lines"
        wholes = {"pieces": [piece.text for piece in answer.pieces]} if answer.kind == "code" else {}
        wholes |= {"values": [answer.text]} if answer.kind == "value" else {}
        wholes |= {"shuffled rows": [row for rows in answer.puzzles for row in rows]} if answer.puzzles else {}
        for name, parts in wholes.items():
            if not all(rehearsal.passes(exercise, "\n".join(parts))):
                yield f"{id}: its {name}, put together, do not pass the checks"
        if any(shuffled(rows) == rows for rows in answer.puzzles):
            yield f"{id}: its shuffled order is the right one"
        if not all(answer_to(exercise, language).text for language in LANGUAGES):
            yield f"{id}: needs a model answer"
        for code in {code for language in LANGUAGES for code in answer_to(exercise, language).runs.values()}:
            missing = used(code) - rehearsal.names.keys() - vars(builtins).keys()
            try:
                if missing or len(record(code, rehearsal.names).steps) < 2:
                    yield f"{id}: its code cannot be stepped ({', '.join(sorted(missing)) or 'no steps'}); add a '# steps' cell"
            except SyntaxError as error:
                yield f"{id}: its code cannot be stepped ({error.msg}); add a '# steps' cell"


class AlwaysEqual:
    def __eq__(self, other: object) -> bool:
        return True

    def __getattr__(self, name: str) -> "AlwaysEqual":
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "AlwaysEqual":
        return self

    def __iter__(self) -> Iterator["AlwaysEqual"]:
        return iter([self])

    __getitem__ = __call__
    __contains__ = __eq__
    __hash__ = object.__hash__


def _export_problems(rehearsal: Rehearsal) -> Iterator[str]:
    exports = {name: getattr(module, name) for module in (agentlib, agentlib.shop) for name in module.__all__}
    exports["always-equal stand-in"] = AlwaysEqual()
    practice = ("practice", "warm_up", "check_practice")
    for command in ("progress", "hand_in", "model_answers", "stuck", "update", "restore", *practice):
        del exports[command]  # They return nothing, and work on the student's folder.
    for played in rehearsal.play("en", solved=False):
        if played.reply is None:
            exercise = rehearsal.exercises[played.cell["id"]]
            for name, export in exports.items():
                if any(rehearsal.passes(exercise, "", **dict.fromkeys(rehearsal.template.names[exercise.id], export))):
                    yield f"{exercise.id}: agentlib's {name} earns points"


def _unproved_mistakes(rehearsal: Rehearsal) -> Iterator[str]:
    proved = {variant.label for exercise in rehearsal.exercises.values() for variant in exercise.variants}
    values = rehearsal.checks.values()
    declared = {value.name for value in values if isinstance(value, Mistake) and value not in vars(mistakes).values()}
    for value in values:
        if isinstance(value, Mistake) and value.ko == value.en:
            yield f"the mistake {value.name} needs its sentences in both languages"
    if rehearsal.exercises:
        yield from (f"no wrong answer proves the mistake {name}" for name in sorted(declared - proved))


def _failure(reply: Response) -> str:
    return "\n".join(reply.error.lines) if reply.error else _shown(reply.verdict) if reply.verdict else ""


def _shown(verdict: Verdict) -> str:
    return "\n".join(line for output in verdict.as_outputs("en") for line in output["traceback"])
