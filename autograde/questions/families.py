"""Finds the families in a file, and draws their questions."""

import ast
import functools
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from agentlib.checking import Mistake, mistakes
from agentlib.languages import Phrase, say
from autograde import CourseError
from autograde.notebook.lesson import QUESTIONS, find_lesson, lesson_ids
from autograde.questions.question import Question

Maker = Callable[[random.Random], Question]


@dataclass(frozen=True)
class Family:
    """`lesson` is the last lesson that it needs. Its name is permanent: histories and exams refer to it."""

    name: str
    title: Phrase
    minutes: int
    make: Maker
    lesson: str = ""
    checks: Path | None = None

    def draw(self, seed: int | str) -> Question:
        question = self.make(random.Random(f"{self.name}:{seed}"))
        return replace(question, wrong=[each._replace(mistake=self._mistake(each.mistake)) for each in question.wrong])

    def _mistake(self, named: Mistake | str) -> Mistake:
        if isinstance(named, Mistake):
            return named
        if not (found := _mistakes_in(self.checks).get(named)):
            raise LookupError(f"lesson {self.lesson} has no mistake named {named!r}")
        return found


def family(*, ko: str, en: str, minutes: int, lesson: str = "") -> Callable[[Maker], Family]:
    """`ko` and `en` name the topic. Only a family that is not in a lesson's folder needs `lesson`."""
    return lambda make: Family(make.__name__, Phrase(ko, en), minutes, make, lesson)


def families_of(lessons: Path, lesson: str) -> list[Family]:
    """`lessons` is a folder of masters, or an edition."""
    path = lessons / lesson / QUESTIONS
    return families_in(path, lessons, lesson) if path.is_file() else []


def every_family(lessons: Path) -> list[Family]:
    return [each for lesson in lesson_ids(lessons) for each in families_of(lessons, lesson)]


def families_in(path: Path, lessons: Path, lesson: str = "") -> list[Family]:
    names: dict[str, object] = {"__name__": path.stem, "__file__": str(path)}
    source = path.read_bytes()
    try:
        exec(compile(source, path, "exec", dont_inherit=True), names)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise CourseError(
            say(
                f"{path} 파일을 실행할 수 없습니다({cause}). 고친 뒤 다시 실행하세요.",
                f"{path} does not run ({cause}). Mend it, and try again.",
            )
        ) from error
    found = []
    for declared in (value for value in names.values() if isinstance(value, Family)):
        if not (wanted := declared.lesson or lesson):
            raise CourseError(
                say(
                    f'{path}의 {declared.name}에 레슨이 없습니다. @family에 lesson="03"처럼 적으세요.',
                    f'{declared.name} in {path} names no lesson. Give @family one, such as lesson="03".',
                )
            )
        whole = find_lesson(lessons, str(wanted))
        found.append(replace(declared, lesson=whole, checks=lessons / whole / "checks.py"))
    return found


@functools.cache
def _mistakes_in(checks: Path | None) -> dict[str, Mistake]:
    """Read, not imported: every lesson's module is called `checks`, and some take seconds to import."""
    found = {each.name: each for each in vars(mistakes).values() if isinstance(each, Mistake)}
    for node in ast.walk(ast.parse(checks.read_bytes() if checks else "")):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "Mistake":
            with suppress(ValueError):
                words = {keyword.arg or "": ast.literal_eval(keyword.value) for keyword in node.keywords}
                made = Mistake(*map(ast.literal_eval, node.args), **words)
                found[made.name] = made
    return found
