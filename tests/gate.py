"""The gate that every lesson passes: `python tests/gate.py solutions/03_shared_state` lists its problems."""

import re
import sys
from pathlib import Path

from rehearsal import checked_names, mistake_name, rehearse

import agentlib
from agentlib.checking import Mistake
from agentlib.languages import LANGUAGES
from autograde.editions import HALVES
from autograde.lesson import is_answer, is_test
from autograde.outputs import first_error

VAGUE = {"crashed", "wrong_shape", "cell_failed", "not_defined", "not_attempted"}


def shape_problems(rehearsal):
    if not next(cell for cell in rehearsal.master.cells if cell.cell_type == "code").source.startswith(
        "import checks\n"
    ):
        yield "the first code cell must begin with `import checks`, which finds agentlib"
    for cell in rehearsal.master.cells:
        if cell.get("outputs"):
            yield f"{cell.id}: a master stores no outputs"
        if cell.cell_type == "code" and re.search(r"^\s*[%!]\w", cell.source, re.MULTILINE):
            yield f"{cell.id}: lessons use no magics or shell commands"
        if cell.cell_type == "markdown" and not is_answer(cell):
            ko, en = HALVES.fullmatch(cell.source).groups()
            if not re.search("[가-힣]", ko):
                yield f"{cell.id}: the Korean half has no Korean"
            if any(ko.count(mark) != en.count(mark) for mark in ("<details>", "```", "\n#", "](")):
                yield f"{cell.id}: the halves differ in hints, code blocks, headings or links"
    for exercise in rehearsal.exercises.values():
        if exercise.is_written:
            continue
        hints = exercise.task.source.count("<details>") // 2
        wrong = exercise.of_kind("wrong")
        needs = {
            "a test": exercise.tests,
            "a hint": hints,
            "a wrong answer": wrong,
            "a name that its check is given": checked_names(exercise),
        }
        if exercise.is_code:
            needs |= {
                "three hints": hints == 3,
                "two wrong answers with mistakes of their own": sum(v.label not in VAGUE for v in wrong) >= 2,
                "a differently written right answer": exercise.of_kind("right"),
                "hidden tests": all("BEGIN HIDDEN TESTS" in test.source for test in exercise.tests),
            }
        yield from (f"{exercise.id}: needs {need}" for need, met in needs.items() if not met)


def leak_problems(rehearsal, folder):
    def squeezed(text):
        return re.sub(r"\s+", "", re.sub(r"(?m)^\s*###.*", "", text))

    checks = (folder / "checks.py").read_text(encoding="utf-8")
    for language, edition in rehearsal.editions.items():
        public = squeezed(checks + "".join(cell.source for cell in edition.cells))
        for exercise in rehearsal.exercises.values():
            secrets = [test.source.partition("### BEGIN HIDDEN TESTS")[2] for test in exercise.tests]
            if exercise.is_code or exercise.is_written:
                secrets += [
                    exercise.answer.source,
                    *(variant.source for variant in exercise.of_kind("right")),
                ]
            if any(squeezed(secret) and squeezed(secret) in public for secret in secrets):
                yield f"{exercise.id}: an answer or a hidden test is in the {language} edition or checks.py"


def solved_problems(rehearsal, language):
    for cell, outputs in rehearsal.play(language, solved=True):
        if outputs is None:
            exercise = rehearsal.exercises[cell.id]
            for label, source in {"the starter": cell.source, "an empty cell": ""}.items():
                if not all(rehearsal.attempt(exercise, source)):
                    yield f"{cell.id}: {label} earns points when the other exercises are solved"
        elif error := first_error(outputs):
            yield f"{cell.id} fails when solved:\n" + "\n".join(error["traceback"])
        elif any(output.get("name") == "stderr" for output in outputs):
            yield f"{cell.id} writes to stderr: {outputs}"
        elif is_test(cell) and [output.get("text", "")[:1] for output in outputs] != ["✓"]:
            yield f"{cell.id} must print one line with ✓, and nothing else"


def rerun_problems(rehearsal):
    """Learners run a cell twice, and go back up the page. In a solved notebook, neither may raise."""
    cells = [cell for cell, outputs in rehearsal.play("en", solved=True) if outputs is not None]
    for order, again in {
        "twice in a row": [cell for cell in cells for _ in "12"],
        "bottom to top": cells[::-1],
    }.items():
        for cell in again:
            if error := first_error(rehearsal.shell.run(rehearsal.solved_source(cell))):
                yield f"{cell.id} fails when cells are run {order}: {error['ename']}: {error['evalue']}"


def blank_problems(rehearsal, language):
    for cell, outputs in rehearsal.play(language, solved=False):
        if outputs is None:
            yield from answer_problems(rehearsal, rehearsal.exercises[cell.id], cell.source)
        elif (error := first_error(outputs)) and not (
            is_answer(cell) or is_test(cell) or "uses-answer" in cell.metadata.get("tags", [])
        ):
            yield f"{cell.id} fails while exercises are blank; tag it uses-answer: {error['evalue']}"


def answer_problems(rehearsal, exercise, starter):
    for label, source in [
        ("solution", exercise.answer.source),
        *((v.label, v.source) for v in exercise.of_kind("right")),
    ]:
        for error in filter(None, rehearsal.attempt(exercise, source)):
            yield f"{exercise.id}: right answer '{label}' fails with the others blank:\n" + "\n".join(
                error["traceback"]
            )
    expected = next((variant.label for variant in exercise.of_kind("starter")), "") or "not_attempted"
    names = [mistake_name(error) for error in rehearsal.attempt(exercise, starter)]
    if None in names or names[:1] != [expected]:
        yield f"{exercise.id}: the starter should fail every test, first as {expected}, but gave {names}"
    for variant in exercise.of_kind("wrong"):
        errors = list(filter(None, rehearsal.attempt(exercise, starter, variant.source)))
        if variant.label not in map(mistake_name, errors):
            shown = "\n".join(errors[0]["traceback"]) if errors else "it passed"
            yield f"{exercise.id}: wrong answer '{variant.label}' gave {[mistake_name(e) for e in errors]}:\n{shown}"


class AlwaysEqual:
    def __eq__(self, other):
        return True

    def __getattr__(self, name):
        return self

    def __call__(self, *args, **kwargs):
        return self

    def __iter__(self):
        return iter([self])

    __getitem__ = __call__
    __contains__ = __eq__
    __hash__ = object.__hash__


def export_problems(rehearsal):
    exports = {name: getattr(module, name) for module in (agentlib, agentlib.shop) for name in module.__all__}
    exports["always-equal stand-in"] = AlwaysEqual()
    del exports["progress"]  # It returns nothing, and each call starts a process.
    for cell, outputs in rehearsal.play("en", solved=False):
        if outputs is None:
            exercise = rehearsal.exercises[cell.id]
            for name, export in exports.items():
                if not all(rehearsal.attempt(exercise, "", **dict.fromkeys(checked_names(exercise), export))):
                    yield f"{exercise.id}: agentlib's {name} earns points"


def unproved_mistakes(rehearsal):
    proved = {variant.label for exercise in rehearsal.exercises.values() for variant in exercise.variants}
    declared = {
        value.name
        for value in vars(sys.modules["checks"]).values()
        if isinstance(value, Mistake) and value not in vars(agentlib.checking.mistakes).values()
    }
    if rehearsal.exercises:
        yield from (f"no wrong answer proves the mistake {name}" for name in sorted(declared - proved))


def problems(folder):
    with rehearse(folder) as rehearsal:
        yield from shape_problems(rehearsal)
        yield from leak_problems(rehearsal, folder)
        for language in LANGUAGES:
            yield from solved_problems(rehearsal, language)
            yield from blank_problems(rehearsal, language)
        yield from rerun_problems(rehearsal)
        yield from unproved_mistakes(rehearsal)
        if "01" <= folder.name[:2] <= "09" and "anthropic" in sys.modules:
            yield "lessons 01 to 09 must not import the SDK"
        yield from export_problems(rehearsal)


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    found = list(dict.fromkeys(problems(Path(sys.argv[1]).resolve())))
    print("\n\n".join(found) or "No problems.")
    sys.exit(bool(found))
