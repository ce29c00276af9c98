"""Which of the files beside a lesson's notebook are for students. Any other stays behind."""

import ast
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote

from agentlib.languages import say
from autograde import CourseError, files
from autograde.notebook.cells import Cell, has_tag, is_test
from autograde.notebook.lesson import QUESTIONS, lesson_files

LIST = "for-students.txt"
# Class folders hold this lesson with no list.
COURSES_OWN = {"29_evaluation": ["notes.json", "record.py", "runs.jsonl"]}
LINK = re.compile(r"""\]\(\s*<([^>\n]+)>|\]\(\s*([^)\s]+)|\b(?:src|href)=["']([^"'\n]+)""")


@dataclass
class Selection:
    """By paths within the lesson's folder. `mentioned` are those left out whose name is in something that goes."""

    given: dict[str, Path]
    left_out: list[str]
    mentioned: list[str]

    def notes(self, folder: str) -> list[str]:
        hint = say(
            f" (레슨에 이 이름이 나옵니다. 학생에게 필요하면 {LIST}에 적으세요)",
            f" (the lesson mentions it; if students need it, list it in {LIST})",
        )
        return [f"{folder}/{name}{hint if name in self.mentioned else ''}" for name in self.left_out]


def choose(folder: Path, released: list[Cell]) -> Selection:
    """`released` are the cells as students get them, so what only a hidden test or a solution needs is not found."""
    present = {plain(path.relative_to(folder).as_posix()): path for path in lesson_files(folder)}
    present.pop(plain(f"{folder.name}.ipynb"), None)
    wanted = ["checks.py", QUESTIONS, LIST, *COURSES_OWN.get(folder.name, []), *_listed(folder, list(present))]
    for cell in released:
        if cell["cell_type"] == "markdown":
            wanted += links_in(cell["source"])
        # Those may import a module that the student is to write.
        elif cell["cell_type"] == "code" and not is_test(cell) and not has_tag(cell, "uses-answer"):
            wanted += _imported(cell["source"], "", present)
    given: dict[str, Path] = {}
    texts = [cell["source"] for cell in released]
    while wanted:
        if (name := wanted.pop()) in present and name not in given:
            given[name] = present[name]
            if name.endswith(".py"):
                texts.append(present[name].read_text(encoding="utf-8-sig", errors="replace"))
                wanted += _imported(texts[-1], posixpath.dirname(name), present)
    left_out, public = sorted(present.keys() - given.keys()), "\n".join(texts)
    mentioned = [name for name in left_out if re.search(rf"(?<![\w-]){_mention(name)}(?![\w-])", public)]
    return Selection(dict(sorted(given.items())), left_out, mentioned)


def links_in(markdown: str) -> list[str]:
    targets = ("".join(groups).partition("#")[0] for groups in LINK.findall(markdown))
    return [plain(unquote(target)) for target in targets]


def plain(name: str) -> str:
    """macOS may store Hangul in another form than the one that is typed."""
    return posixpath.normpath(unicodedata.normalize("NFC", name.replace("\\", "/")))


def _mention(name: str) -> str:
    path = Path(name)
    return rf"(?:{re.escape(path.name)}|(?:import|from) {re.escape(path.stem)})"


def _listed(folder: Path, present: list[str]) -> Iterator[str]:
    if not (path := folder / LIST).is_file():
        return
    text = path.read_bytes().decode(_encoding(path))
    for line in map(str.strip, text.removeprefix("\ufeff").splitlines()):
        if line and not line.startswith("#"):
            entry = plain(line)
            found = [name for name in present if f"{name}/".startswith(f"{entry}/") or fnmatchcase(name, entry)]
            if not found and entry != plain(f"{folder.name}.ipynb"):
                raise CourseError(
                    say(
                        f"{path}에 적힌 {line!r}에 해당하는 파일이 그 폴더에 없습니다. 그 줄을 고치거나 지우세요.",
                        f"{path} lists {line!r}, but that folder has no such file to give. Correct or delete the line.",
                    )
                )
            yield from found


def _encoding(path: Path) -> str:
    try:
        return files.encoding_of(path.read_bytes())
    except ValueError:
        raise CourseError(
            say(f"{path} 파일을 읽을 수 없습니다. UTF-8로 저장하세요.", f"{path} cannot be read. Save it as UTF-8.")
        ) from None


def _imported(source: str, package: str, present: Iterable[str]) -> list[str]:
    """The modules without which `source` cannot run. An import in a function or a `try` may be for the grader alone."""
    try:
        statements = ast.parse(re.sub(r"(?m)^[%!].*", "", source)).body
    except (SyntaxError, ValueError):
        return []
    modules: list[str] = []
    for node in statements:
        if isinstance(node, ast.Import):
            modules += [alias.name.replace(".", "/") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = posixpath.join(package, *[".."] * (node.level - 1)) if node.level else ""
            module = posixpath.join(start, *(node.module or "").split("."))
            modules += [plain(posixpath.join(module, alias.name)) for alias in node.names]
    steps = {step.as_posix() for module in modules for step in [Path(module), *Path(module).parents]}
    return [name for name in present if name.endswith(".py") and name[:-3].removesuffix("/__init__") in steps]
