"""Which examples a graded prediction asks about. Their outputs are its answer, so in doubt one is withheld."""

import ast
import re
from contextlib import suppress

from autograde.authoring.master import defines_code
from autograde.notebook import names
from autograde.notebook.cells import Cell, is_answer, is_test
from autograde.notebook.outputs import Output
from autograde.notebook.template import Template

FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")
HINT = re.compile(r"(?is)<details\b.*?(</details>|\Z)")
# By the way that they point, up or down.
POINTING = {
    -1: re.compile(
        r"(?i)(cell|code|example)s? above|(above|previous|last) (cell|example)|(위|앞|이전)의? ?(셀|코드|예제)"
    ),
    1: re.compile(r"(?i)(cell|code|example)s? below|(next|following) (cell|example)|(아래|다음)의? ?(셀|코드|예제)"),
}


def split_task(source: str) -> tuple[str, str]:
    """The cell above an answer: the lesson's own text, and then the task, from its heading on."""
    outside_code = FENCED.sub(lambda block: " " * len(block[0]), source)
    start = max((heading.start() for heading in re.finditer(r"(?m)^#{2,3} ", outside_code)), default=0)
    return source[:start], source[start:]


def value_exercises(master: Template) -> list[Cell]:
    """The answers that are a prediction or a choice."""
    return [cell for cell in master.answers if cell["cell_type"] == "code" and not defines_code(cell["source"])]


def asked_about(template: Template, master: Template, outputs: dict[str, list[Output]]) -> set[str]:
    """Cell ids. `template` is the students' edition, and `master` has the answers."""
    found = set()
    for answer in value_exercises(master):
        position = template.position[answer["id"]]
        tasks = [HINT.sub("", split_task(template.task_of(answer["id"], code))[1]) for code in template.editions]
        own_code = "\n".join(code for kind, code in FENCED.findall(tasks[0]) if kind == "python")
        found |= {id for id in outputs if _share_code(own_code, template.by_id[id]["source"])}
        for way, pointing in POINTING.items():
            if not (example := _neighbour(template.cells, position, way)):
                continue
            is_pointed_at = not own_code and any(map(pointing.search, tasks))
            # What comes straight after a prediction, under the same heading, shows what really happens.
            is_the_sequel = bool(own_code) and way == 1
            is_named = bool(_names_in(tasks[0], own_code) & names.bound(example["source"], imports=False))
            prints_it = bool(_values_of(answer["source"]) & _lines_of(outputs.get(example["id"], [])))
            if is_pointed_at or is_the_sequel or is_named or prints_it:
                found.add(example["id"])
    return found


def _neighbour(cells: list[Cell], position: int, way: int) -> Cell | None:
    """The nearest example above or below an answer, short of another exercise or, below, a new section."""
    for cell in cells[position + 1 :] if way == 1 else reversed(cells[:position]):
        if is_answer(cell) or (way == 1 and cell["cell_type"] == "markdown" and cell["source"].startswith("#")):
            return None
        if cell["cell_type"] == "code" and not is_test(cell):
            return cell
    return None


def _share_code(task: str, example: str) -> bool:
    asked, shown = ({"".join(line.split()) for line in code.splitlines() if line.strip()} for code in (task, example))
    return len(asked & shown) > len(asked) / 2


def _names_in(task: str, own_code: str) -> set[str]:
    """Those that it takes from the notebook."""
    quoted = re.findall(r"`([^`\n]+)`", FENCED.sub("", task))
    return {name for code in quoted for name in names.used(code)} - names.mentioned(own_code) - names.bound(own_code)


def _values_of(answer: str) -> set[str]:
    values = []
    for statement in names.tree_of(answer).body:
        if isinstance(statement, ast.Assign):
            with suppress(ValueError, TypeError):
                values.append(ast.literal_eval(statement.value))
    return {write(value) for value in values for write in (str, repr)}


def _lines_of(outputs: list[Output]) -> set[str]:
    texts = [output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs]
    return {line.strip() for text in texts for line in text.splitlines()}
