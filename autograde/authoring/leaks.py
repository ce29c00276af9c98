"""Searches what is about to go to students for the masters' answers and hidden tests."""

import ast
import html
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentlib.languages import say
from autograde import CourseError
from autograde.authoring.master import VARIANT, defines_code, named_exercise
from autograde.notebook import names
from autograde.notebook.cells import grade_id, halves, is_answer
from autograde.notebook.lesson import lesson_ids, notebook_path
from autograde.notebook.reading import Unreadable, read_saved

# Characters, without white space. Anything shorter, such as `assert ok`, turns up by chance.
SHORTEST = 16
# The part of a function that students write, without the line that names it, needs more to be told from an example.
SHORTEST_PART = 60
# The guides show a short private test, which instructors copy.
SHORTEST_IN_A_GUIDE = 100
MARKERS = re.compile(r"(?:#{3}|={3})\s*BEGIN\s+(?:SOLUTION|HIDDEN\s+TESTS|MARK\s+SCHEME)")


@dataclass(frozen=True)
class Secret:
    """`kind` is "answer", "test", "value" for an answer that is only a value or a choice, or "exam"."""

    lesson: str
    exercise: str
    kind: str
    text: str


@dataclass(frozen=True)
class Leak:
    """With no `secret`, the file has a master's markers around text that no master has now."""

    file: str
    secret: Secret | None

    def __str__(self) -> str:
        if not self.secret:
            return say(
                f"{self.file}에 정답이나 숨은 테스트의 BEGIN 표시가 있습니다",
                f"{self.file} has the BEGIN marker of a solution or a hidden test",
            )
        if self.secret.kind == "exam":
            return say(
                f"{self.file}에 시험용인 {self.secret.lesson}의 내용이 있습니다",
                f"{self.file} holds something of {self.secret.lesson}, which is for an exam",
            )
        exercise = f"{self.secret.exercise} ({self.secret.lesson})"
        ko, en = ("숨은 테스트가", "a hidden test") if self.secret.kind == "test" else ("정답이", "an answer")
        return say(f"{self.file}에 {exercise}의 {ko} 있습니다", f"{self.file} holds {en} of {exercise}")


def refuse(leaks: Iterable[Leak]) -> None:
    if found := list(dict.fromkeys(map(str, leaks))):
        shown, rest = "; ".join(found[:3]), len(found[3:])
        shown += say(f"; 외 {rest}건", f"; and {rest} more") if rest else ""
        raise CourseError(
            say(
                f"{shown}. 그래서 아무것도 내보내지 않았습니다. 그 내용을 지우거나 파일을 옮긴 뒤 다시 실행하세요.",
                f"{shown}, so nothing was handed out. Take that text out, or move the file away, and try again.",
            )
        )


def secrets_in(source: Path) -> list[Secret]:
    """Of every lesson there, whether or not it goes out."""
    return [secret for lesson in lesson_ids(source) for secret in secrets_of(notebook_path(source, lesson))]


def secrets_of(master: Path) -> list[Secret]:
    try:
        cells = read_saved(master, most_bytes=float("inf")).cells
    except Unreadable:  # It cannot be built either, and that says why.
        return []
    found, exercise, is_code, tested = [], "", {}, frozenset[str]()
    for cell in cells:
        source, owner = cell["source"], ""
        if is_answer(cell):
            exercise, tested = grade_id(cell), names.bound(source, imports=False)
            is_code[exercise] = cell["cell_type"] == "markdown" or defines_code(source)
        texts = [("test", text) for text in _hidden_tests(source, tested)]
        texts += [("answer", text) for text in _between("MARK SCHEME", source)]
        if is_answer(cell):
            answers = [*halves(source).values()] or [source]
            answers += [part for part in _between("SOLUTION", source) if len(squeezed(part)) >= SHORTEST_PART]
            texts += [("answer" if is_code[exercise] else "value", text) for text in answers]
        elif cell["cell_type"] == "raw" and (heading := VARIANT.match(source)) and heading[1] == "right":
            owner = named_exercise(cell) or exercise
            texts.append(("answer" if is_code.get(owner) else "value", source[heading.end() :]))
        elif cell["cell_type"] == "markdown":
            owner = grade_id(cell)
        name = owner or exercise or grade_id(cell)
        found += [Secret(master.parent.name, name, kind, squeezed(text)) for kind, text in texts]
    return [secret for secret in dict.fromkeys(found) if len(secret.text) >= SHORTEST]


def leaks_in_editions(editions: Mapping[Path, bytes], secrets: list[Secret]) -> Iterator[Leak]:
    """`editions` is by paths below notebooks/. Most files are the same in both languages, and are searched once."""
    for lesson, name, data in dict.fromkeys((path.parts[1], path.parts[1:], data) for path, data in editions.items()):
        yield from leaks_in_lesson(lesson, {"/".join(name): data}, secrets)


def leaks_in_lesson(lesson: str, content: Mapping[str, bytes], secrets: list[Secret]) -> Iterator[Leak]:
    """`content` is one lesson's files, by the names that a message should give them."""
    # A choice is among those that its task offers, and a later lesson may build on an answer.
    own = [s for s in secrets if s.kind in ("test", "exam") or (s.lesson == lesson and s.kind == "answer")]
    for name, data in content.items():
        if Path(name).name in (f"{lesson}.ipynb", "checks.py", "story.py"):
            yield from _search(name, _text_of(data), own)
        else:
            yield from leaks_in_file(name, data, secrets)


def leaks_in_file(name: str, data: bytes, secrets: list[Secret]) -> list[Leak]:
    text = _text_of(data)
    return _search(name, text, secrets) or ([Leak(name, None)] if MARKERS.search(text) else [])


def leaks_in_project(content: Mapping[str, bytes], secrets: list[Secret]) -> Iterator[Leak]:
    """The course's code and guides, which name the markers and have examples of their own."""
    in_code = [secret for secret in secrets if secret.kind not in ("value", "exam")]
    in_guides = [secret for secret in in_code if len(secret.text) >= SHORTEST_IN_A_GUIDE]
    for name, data in content.items():
        is_guide = name.startswith(("docs/instructors", "docs/authors."))
        yield from _search(name, _text_of(data), in_guides if is_guide else in_code)


def _search(name: str, text: str, secrets: list[Secret]) -> list[Leak]:
    commented_out = "\n".join(re.findall(r"(?m)^[ \t]*#(.*)", text))
    public = f"{squeezed(text)} {squeezed(commented_out)}"
    return [Leak(name, secret) for secret in secrets if secret.text in public]


def squeezed(text: str) -> str:
    """The same however it is indented, wrapped or quoted, and with or without its comments on lines of their own."""
    text = re.sub(r"(?m)^[ \t]*(#|===).*", "", text)
    return "".join(text.split()).replace("'", '"')


def _between(marker: str, source: str) -> list[str]:
    return re.findall(rf"(?s)BEGIN {marker}[^\n]*\n(.*?)[^\n]*END {marker}", source)


def _hidden_tests(source: str, tested: frozenset[str]) -> Iterator[str]:
    """Each block, and each of its statements that gives one of the `tested` names an input, unless the cell shows it."""
    if not (blocks := _between("HIDDEN TESTS", source)):
        return
    try:
        nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Assert | ast.Expr)]
    except (SyntaxError, ValueError):
        nodes = []
    tests = [ast.get_source_segment(source, node) or "" for node in nodes if _has_an_input(node, tested)]
    for block in blocks:
        shown = squeezed(re.sub(r"(?s)BEGIN HIDDEN TESTS.*?END HIDDEN TESTS", "", source))
        texts = [test for test in tests if test in block] + [block] * (len(squeezed(block)) >= SHORTEST_PART)
        yield from (text for text in texts if squeezed(text) not in shown)


def _has_an_input(statement: ast.AST, tested: frozenset[str]) -> bool:
    """`assert result == expected` tells nothing, and may well be in a visible test too."""
    nodes = list(ast.walk(statement))
    is_about_it = any(isinstance(node, ast.Name) and node.id in tested for node in nodes)
    return is_about_it and any(isinstance(node, ast.Constant | ast.List | ast.Dict | ast.keyword) for node in nodes)


def _text_of(data: bytes, depth: int = 0) -> str:
    """What a reader would find in it: in JSON's strings, between HTML's tags, or in an archive such as a .docx."""
    if data.startswith(b"PK\3\4") and depth < 3:
        with suppress(zipfile.BadZipFile, RuntimeError, zlib.error), zipfile.ZipFile(io.BytesIO(data)) as archive:
            return "\n".join(_text_of(archive.read(entry), depth + 1) for entry in archive.infolist())
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return "\n".join(_strings(json.loads(text, strict=False)))
        # Lines of JSON, or a notebook that was cut short.
        lines = re.sub(r'\\n",\s*"|\\n', "\n", text)
        return f"{text}\n" + lines.replace('\\"', '"').replace("\\\\", "\\")
    if text.lstrip().startswith("<"):
        return f"{text}\n" + html.unescape(re.sub(r"<[^<>]*>", "", re.sub(r"</(?:w:p|p|div)>|<br ?/?>", "\n", text)))
    return text


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
