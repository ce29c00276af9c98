"""Each language's front page, and a page for reading each lesson."""

import re
from dataclasses import dataclass
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

import mistune
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograde import files
from autograde.config import WRITTEN_STUB
from autograde.notebook.cells import COURSE_PREFIX, has_tag, is_answer, is_test
from autograde.notebook.outputs import Output
from autograde.notebook.template import Template
from autograde.views.pages import templates_of
from course import library
from course.site.examples import needs_the_student

LESSON_LINK = re.compile(r"\.\./([^/]+)/\1\.ipynb")
page = templates_of("course.site")


@dataclass
class LessonPage:
    """One edition of it. `outputs` are its examples', by cell id."""

    template: Template
    outputs: dict[str, list[Output]]

    @property
    def id(self) -> str:
        return self.template.lesson

    @property
    def title(self) -> str:
        return self.template.title(self.template.language)

    @property
    def minutes(self) -> str:
        return "".join(re.findall(r"\*(?:About|약) (\d+)", self.template.cells[0]["source"])[:1])

    @property
    def exercises(self) -> dict[str, list[str]]:
        return {name: [test["id"] for test in tests] for name, tests in self.template.tests.items()}


def write_pages(
    folder: Path, language: str, lessons: list[LessonPage], conversation: list[Output], has_practice: bool
) -> None:
    parts = [(part.said_in(language), list(group)) for part, group in groupby(lessons, lambda x: library.part_of(x.id))]
    values: dict[str, Any] = {"parts": parts, "lessons": lessons, "stub": WRITTEN_STUB, "name": "index"}
    front = page("front.html", language, conversation=outputs_html(conversation), has_practice=has_practice, **values)
    files.write_whole(folder / "index.html", front.encode())
    prose = mistune.create_markdown(renderer=Prose([lesson.id for lesson in lessons]), plugins=["table"])
    for before, lesson, after in zip([None, *lessons], lessons, [*lessons[1:], None], strict=False):
        values = {"lesson": lesson, "before": before, "after": after, "name": lesson.id}
        reading = page("lesson.html", language, blocks=_blocks(lesson, prose), **values)
        files.write_whole(folder / f"{lesson.id}.html", reading.encode())


def _blocks(lesson: LessonPage, prose: mistune.Markdown) -> list[dict[str, Any]]:
    blocks = []
    for cell in lesson.template.cells:
        if is_test(cell) or has_tag(cell, "hand-in") or cell["id"] == f"{COURSE_PREFIX}closing":
            continue
        is_code = cell["cell_type"] == "code"
        kind = (
            "answer"
            if is_answer(cell)
            else "prose"
            if not is_code
            else "unrun"
            if needs_the_student(cell)
            else "example"
        )
        html = code_html(cell["source"]) if is_code else prose(cell["source"])
        shown = outputs_html(lesson.outputs.get(cell["id"], []))
        blocks.append({"id": cell["id"], "kind": kind, "html": Markup(html), "shown": shown})
    return blocks


def code_html(source: str) -> str:
    return f'<pre class="code">{highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))}</pre>'


def outputs_html(outputs: list[Output]) -> Markup:
    shown = []
    for kind, group in groupby(outputs, lambda output: output["output_type"]):
        if kind == "stream":
            shown.append(f"<pre>{escape(''.join(output['text'] for output in group))}</pre>")
        else:
            shown += map(_output, group)
    return Markup("".join(shown))


def _output(output: Output) -> str:
    match output:
        case {"data": {"text/html": html}}:
            return f"<div>{html}</div>"
        case {"data": {"image/png": picture}}:
            return f'<img alt="" src="data:image/png;base64,{escape(picture)}">'
        case {"data": {"text/plain": text}}:
            return f"<pre>{escape(text)}</pre>"
        case {"ename": name, "evalue": text}:
            return f'<pre class="error">{escape(name)}: {escape(text)}</pre>'
    return ""


class Prose(mistune.HTMLRenderer):
    def __init__(self, lessons: list[str]) -> None:
        super().__init__(escape=False)
        self._lessons = lessons

    def block_code(self, code: str, info: str | None = None) -> str:
        return code_html(code) if info == "python" else f'<pre class="code">{escape(code)}</pre>'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if found := LESSON_LINK.match(url):
            return super().link(text, f"{found[1]}.html") if found[1] in self._lessons else text
        return super().link(text, url, title)
