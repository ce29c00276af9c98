"""The lesson's prose and examples, in order. An exercise is only named: its task, hints and tests stay in the notebook."""

import base64
import json
import mimetypes
import re
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

import mistune
from markupsafe import Markup

from agentlib.languages import say
from autograde.authoring.leaks import Secret, leaks_in_file
from autograde.notebook import names
from autograde.notebook.cells import COURSE_PREFIX, LANGUAGE_LINE, Cell, has_tag, is_answer, is_task, is_test
from autograde.notebook.outputs import Output
from autograde.notebook.template import Template
from course.site.examples import needs_the_student
from course.site.pages import Prose, code_html, outputs_html
from course.slides.withholding import HINT, asked_about, split_task

LEAVE_OUT = "no-slides"
TITLE_AND_TIME = re.compile(r"\A\s*# .*\s*(\*(About|약) \d+.*)?")
RECAP = re.compile(r"(?m)^(?=## +(?:Recap|정리)\s*$)")
ONLY_DRAWS = re.compile(r"checks\.\w+\(\)")
STEPS = re.compile(r'(?s)<script type="application/json">(.*?)</script>')

markdown = mistune.create_markdown(renderer=Prose([]), plugins=["table"])


@dataclass
class Passage:
    """`html` is the prose, an example's code or an exercise's title. `steps` are shown on a slide of their own."""

    kind: Literal["prose", "example", "unrun", "asked", "left out", "exercise"]
    html: str
    shown: str = ""
    steps: str = ""


class Story:
    """`body` is what comes before the `recap`, and `remarks` tell the lecturer what was withheld.

    All that is shown comes from `template`, the students' edition. `master` only says what to withhold.
    """

    def __init__(
        self,
        template: Template,
        master: Template,
        outputs: dict[str, list[Output]],
        content: dict[Path, bytes],
        secrets: list[Secret],
    ) -> None:
        self._template, self._outputs, self._content = template, outputs, content
        self._asked_about, self._secrets = asked_about(template, master, outputs), secrets
        self._answered = {name for answer in master.answers for name in master.defined_by(answer["id"])}
        self.body: list[Passage] = []
        self.recap: list[Passage] = []
        self.remarks: list[str] = []
        for cell, following in zip(template.cells, [*template.cells[1:], None], strict=True):
            if is_answer(cell) or is_task(cell):
                self._add(cell, Passage("exercise", self._title_of(cell["id"])))
            elif _is_for_the_notebook(cell):
                continue
            elif cell["cell_type"] == "code":
                self._add(cell, self._example(cell))
            elif cell["cell_type"] == "markdown":
                self._add_prose(cell, is_a_task=bool(following and is_answer(following)))

    def _title_of(self, exercise: str) -> str:
        task = split_task(self._template.task_of(exercise, self._template.language))[1]
        return heading[1] if (heading := re.match(r"#+ +(.+)", task)) else ""

    def _add_prose(self, cell: Cell, is_a_task: bool) -> None:
        source = HINT.sub("", split_task(cell["source"])[0] if is_a_task else cell["source"])
        before, *recap = RECAP.split(TITLE_AND_TIME.sub("", source), maxsplit=1)
        self._add(cell, Passage("prose", self._prose(before, cell)))
        for text in recap:
            self._add(cell, Passage("prose", self._prose(text, cell)), is_recap=True)

    def _add(self, cell: Cell, passage: Passage, is_recap: bool = False) -> None:
        """A later lesson may hand out what an earlier one grades, and steps list the code of other cells."""
        stepped = [line or "" for data in STEPS.findall(passage.steps) for line in json.loads(data)["code"]]
        text = "\n".join(["<p>", passage.html, passage.shown, passage.steps, *stepped])
        if leaks := leaks_in_file(_name_of(cell), text.encode(), self._secrets):
            self.remarks.append(say(f"뺀 셀: {leaks[0]}.", f"Left out: {leaks[0]}."))
            passage = Passage("left out", "")
        (self.recap if is_recap or self.recap else self.body).append(passage)

    def _example(self, cell: Cell) -> Passage:
        source, outputs = cell["source"].strip(), self._outputs.get(cell["id"], [])
        lacks_a_name = any(output.get("ename") == "NameError" for output in outputs)
        if needs_the_student(cell) or (lacks_a_name and names.used(source) & self._answered):
            return Passage("unrun", code_html(source))
        if cell["id"] in self._asked_about:
            self.remarks.append(
                say(
                    f"채점하는 예측 문제의 답이 드러날 수 있어 출력을 뺀 예제: {_name_of(cell)}",
                    f"Shown without its output, which may answer a graded prediction: {_name_of(cell)}",
                )
            )
            return Passage("asked", code_html(source))
        steps = [output for output in outputs if STEPS.search(output.get("data", {}).get("text/html", ""))]
        shown = outputs_html([output for output in outputs if output not in steps])
        code = "" if shown and ONLY_DRAWS.fullmatch(source) else code_html(source)
        return Passage("example", code, shown, outputs_html(steps))

    def _prose(self, source: str, cell: Cell) -> str:
        """With its pictures inside it, and no link to a file that is not beside the slides."""

        def picture(tag: re.Match[str]) -> str:
            address = unquote(unescape(tag["address"]))
            kind, data = mimetypes.guess_type(address)[0], self._content.get(Path(address))
            encoded = base64.b64encode(data).decode() if data else ""
            for attached in cell.get("attachments", {}).get(address.removeprefix("attachment:"), {}).items():
                kind, encoded = attached[0], "".join(attached[1])
            if encoded or address.startswith("data:"):
                return tag[0].replace(tag["address"], f"data:{kind};base64,{encoded}") if encoded else tag[0]
            self.remarks.append(
                say(f"레슨 폴더에 없어 뺀 그림: {address}", f"Left out, as not in the lesson's folder: {address}")
            )
            return Markup("<code>[{}]</code>").format(address)

        # mistune takes this scheme for a harmful one.
        html = str(markdown(source.replace("](attachment:", "](")))
        html = re.sub(r"""<img\b[^>]*?\bsrc=["'](?P<address>[^"']+)["'][^>]*>""", picture, html)
        return re.sub(r'(?s)<a href="(?!https?:)[^>]*>(.*?)</a>', r"\1", html)


def _is_for_the_notebook(cell: Cell) -> bool:
    is_tagged = any(has_tag(cell, tag) for tag in ("hand-in", "warm-up", LEAVE_OUT))
    is_set_up = cell["cell_type"] == "code" and bool(LANGUAGE_LINE.search(cell["source"]))
    return is_test(cell) or is_tagged or is_set_up or cell["id"] == f"{COURSE_PREFIX}closing"


def _name_of(cell: Cell) -> str:
    first_line = cell["source"].strip().partition("\n")[0]
    return f'"{first_line[:40]}…"'
