"""Makes a master's answer key: each answer in pieces, with its reasons, and the code that a prediction is about."""

import ast
import re
from itertools import pairwise
from pathlib import Path

from agentlib.languages import LANGUAGES
from autograde.authoring.master import Exercise, exercises, read_lesson
from autograde.notebook import names
from autograde.notebook.answer_key import Key, Portion, Solution
from autograde.notebook.cells import in_language

# To the end of the cell, if its last marker is missing.
PRIVATE = re.compile(r"(?ms)^[^\n]*BEGIN (HIDDEN TESTS|MARK SCHEME).*?(END \1[^\n]*\n?|\Z)")
MARKER = re.compile(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?")
BLANK = "____"


def key_of(source: Path, lesson: str) -> Key:
    found = exercises(read_lesson(source, lesson), cleared=True)
    return {code: {exercise.id: answer_to(exercise, code) for exercise in found} for code in LANGUAGES}


def answer_to(exercise: Exercise, language: str) -> Solution:
    source = PRIVATE.sub("", exercise.answer.source.replace("\r\n", "\n"))
    text = MARKER.sub("", in_language(source, language) if exercise.is_written else source).strip()
    if exercise.is_written:
        return Solution("written", text, _prose_pieces(text))
    explained = explained_pieces(exercise, text)
    if parts := _values(text):
        return Solution("value", text, explained or _value_pieces(exercise, parts), _runs(exercise, text, language))
    return Solution("code", text, explained or _plain_pieces(text))


def explained_pieces(exercise: Exercise, text: str) -> list[Portion]:
    """None at all unless every quoted line is there, in order: a reason beside the wrong lines would mislead."""
    cells, lines = exercise.of_kind("reasons"), text.split("\n")
    starts, reasons = list[int](), list[dict[str, str]]()
    for entry in re.split(r"(?m)^>", cells[0].source)[1:] if len(cells) == 1 else []:
        quoted, _, rest = entry.partition("\n")
        later = range(starts[-1] + 1 if starts else 0, len(lines))
        start = next((number for number in later if lines[number].strip() == quoted.strip()), None)
        if start is None:
            return []
        starts.append(start)
        reasons.append({code: why.strip() for code, why in re.findall(r"(?m)^(ko|en): *(\S.*)", rest)})
    if not starts or any(line.strip()[:1] not in ("", "#") for line in lines[: starts[0]]):
        return []
    return [Portion(piece, reason) for piece, reason in zip(_cut(lines, starts[1:]), reasons, strict=True)]


def _cut(lines: list[str], starts: list[int]) -> list[str]:
    return ["\n".join(lines[start:end]) for start, end in pairwise([0, *starts, len(lines)])]


def _plain_pieces(text: str) -> list[Portion]:
    """About three lines each, and cut between statements unless one is long."""
    lines, starts = text.split("\n"), [0]
    statements = [node for node in ast.walk(names.tree_of(text)) if isinstance(node, ast.stmt | ast.ExceptHandler)]
    heads = {min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1 for node in statements}
    for number, line in enumerate(lines[1:], 1):
        size, is_after_a_gap = number - starts[-1], not lines[number - 1].strip()
        if line.strip() and (size >= 6 or (number in heads and (size >= 3 or is_after_a_gap))):
            starts.append(number)
    return [Portion(piece) for piece in _cut(lines, starts[1:])]


def _prose_pieces(text: str) -> list[Portion]:
    """Paragraphs, else lines, else sentences."""
    ways = [re.split(gap, text) for gap in (r"\n\s*\n", r"\n", r"(?<=[^\d\s][.!?]) +(?![a-z])")]
    return [Portion(part) for part in next((parts for parts in ways if len(parts) > 1), [text])]


def _values(text: str) -> dict[str, str]:
    """What each name, or each key of a dict, is set to. Empty unless all of `text` is such lines."""
    found: dict[str, str] = {}
    for statement in names.tree_of(text).body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Dict(keys, values)) if keys and _is_a_value(statement):
                places = [f"{name}[{_written(text, key)}]" for key in keys if key]
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if _is_a_value(statement):
                places = [_written(text, target) for target in targets]
            case ast.Assign([ast.Name(name)], value) if _is_a_value(statement):
                places, values = [name], [value]
            case _:
                return {}
        found |= {place: _written(text, value) for place, value in zip(places, values, strict=False)}
    return found


def _is_a_value(statement: ast.Assign) -> bool:
    try:
        ast.literal_eval(statement.value)
    except (ValueError, TypeError):
        return False
    return statement.lineno == statement.end_lineno


def _written(text: str, node: ast.expr) -> str:
    return ast.get_source_segment(text, node) or ""


def _value_pieces(exercise: Exercise, right: dict[str, str]) -> list[Portion]:
    """A wrong answer that differs in one place tells which mistake that value is."""
    pieces = {place: Portion(f"{place} = {value}") for place, value in right.items()}
    for variant in exercise.of_kind("wrong"):
        wrong = _values(variant.source)
        differing = [place for place in wrong if wrong[place] != right.get(place)]
        if wrong.keys() == right.keys() and len(differing) == 1:
            pieces[differing[0]].ruled_out[wrong[differing[0]]] = variant.label
    return list(pieces.values())


def _runs(exercise: Exercise, text: str, language: str) -> dict[str, str]:
    """Its `# steps` cells, or else the code in its task. A table may give an expression, or a blank's line, a name."""
    if given := exercise.of_kind("steps"):
        return {variant.label: variant.source for variant in given}
    task = re.sub(r"(?s)<details.*?</details>", "", in_language(exercise.task.source, language))
    headings = [found.start() for found in re.finditer(r"(?ms)^```.*?^```|^#+ ", task) if found[0].startswith("#")]
    task = task[max(headings, default=0) :]
    code = "\n".join(re.findall(r"(?ms)^```python\n(.*?)^```", task))
    table = re.findall(r"(?m)^\| *`(\w+)` *\| *`([^`]+)` *\|$", task)
    rows = {name: line for name, line in table if name in names.bound(text)}
    if BLANK in code:
        return {f"{name}: {line}": code.replace(BLANK, line) for name, line in rows.items()}
    code += "".join(f"{name} = {line}\n" for name, line in rows.items())
    # Definitions alone do nothing that could be watched.
    body = names.tree_of(code).body
    is_idle = body and all(isinstance(node, (*names.DEFINITIONS, ast.Import, ast.ImportFrom)) for node in body)
    return {"": code} if code and not is_idle else {}
