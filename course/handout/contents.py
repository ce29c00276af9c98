"""What a student copy or a site holds. Each remembers its lessons, so that making it again gives nothing away early."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentlib.languages import LANGUAGES, say
from autograde import CourseError
from autograde.authoring.for_students import choose
from autograde.authoring.leaks import Secret, leaks_in_editions, leaks_in_file, leaks_in_project, refuse, secrets_in
from autograde.authoring.pieces import key_of
from autograde.classroom.folder import find_class
from autograde.exams.exam import exam_names
from autograde.exams.secrecy import exam_secrets
from autograde.notebook.answer_key import as_stored, key_path
from autograde.notebook.cells import is_answer, is_as_released
from autograde.notebook.lesson import find_lesson, lesson_ids, notebook_path
from autograde.notebook.reading import Unreadable, read_saved
from course import library


@dataclass
class Handout:
    """`editions` is each released file, by its path below notebooks/, and `answers` each answer key, likewise.

    `terms` are for the next time.
    """

    editions: dict[Path, bytes]
    lessons: list[str]
    terms: dict[str, Any]
    left_out: list[str]
    secrets: list[Secret]
    answers: dict[Path, bytes]

    @property
    def answered(self) -> list[str]:
        return [path.stem for path in self.answers]


def is_numbered(lesson: str) -> bool:
    return bool(re.match(r"\d\d[a-z]?[_ -]", lesson))


def handout(
    through: str | None, also: Iterable[str], earlier: dict[str, Any], target: Path, answers_through: str | None = None
) -> Handout:
    """In a class folder, that class's own lessons. Raises if a hidden test or an answer not asked for would go out."""
    classroom = find_class(Path.cwd())
    if earlier.get("from_class") and not classroom:
        raise CourseError(
            say(
                f"{target}에는 어느 수업의 레슨이 들어 있습니다. 그 수업 폴더에서 실행하거나 새 이름을 지정하세요.",
                f"{target} holds a class's own lessons. Run this in that class's folder, or give a new name.",
            )
        )
    source = classroom.source if classroom else library.edition("en")
    known = lesson_ids(source)
    last = find_lesson(source, through) if through else earlier.get("through")
    asked = {name for name in earlier.get("also", []) if name in known}
    # To stop at an unnumbered assignment is to ask for it.
    if last in known and not is_numbered(last):
        asked, last = asked | {last}, None
    for name in also:
        if classroom and name in exam_names(classroom.exams):
            raise CourseError(
                say(
                    f"{name}은(는) 시험이라 학생용 사본이나 사이트에 넣지 않습니다. exams/{name}/papers/에서 각자에게 자기 시험지를 주세요.",
                    f"{name} is an exam, which never goes into a student copy or a site. Give each student their own paper from exams/{name}/papers/.",
                )
            )
        asked = set() if name == "none" else asked | {name if name in known else find_lesson(source, name)}
    lessons = [id for id in known if id in asked or (is_numbered(id) and (last is None or id <= last))]
    if not lessons:
        raise CourseError(
            say(
                f"{source}에 내보낼 레슨이 없습니다. `course class` 명령으로 가져오세요.",
                f"{source} has no lessons to hand out. `course class` brings them in.",
            )
        )
    if classroom:
        from autograde.authoring.build import editions

        content, left_out = editions(source, lessons, classroom.config)
    else:
        content, left_out = _as_installed(lessons)
    masters = source if classroom else library.PROJECT / "solutions"
    secrets = secrets_in(masters) + (exam_secrets(classroom.exams, classroom.questions) if classroom else [])
    refuse([*leaks_in_editions(content, secrets), *leaks_in_project(library.packaged(), secrets)])
    last_answered = _last_answered(source, answers_through) if answers_through else earlier.get("answers_through")
    answered = [
        id for id in lessons if last_answered and is_numbered(id) and (last_answered == "all" or id <= last_answered)
    ]
    answers = _answer_keys(masters, answered, secrets)
    terms = {"through": last, "answers_through": last_answered, "also": sorted(asked), "from_class": bool(classroom)}
    left_out = [*_not_asked_for(source, lessons), *left_out, *library.unpackaged()]
    return Handout(content, lessons, terms, left_out, secrets, answers)


def _last_answered(source: Path, name: str) -> str | None:
    if name in ("none", "all"):
        return None if name == "none" else name
    lesson = find_lesson(source, name)
    if not is_numbered(lesson):
        raise CourseError(
            say(
                f"번호 없는 과제({lesson})의 답은 내보내지 않습니다. --answers-through에는 레슨 번호나 all, none을 쓰세요.",
                f"The answers to an unnumbered assignment ({lesson}) never go out. Give --answers-through a lesson's number, all or none.",
            )
        )
    return lesson


def _answer_keys(masters: Path, lessons: list[str], secrets: list[Secret]) -> dict[Path, bytes]:
    if missing := [lesson for lesson in lessons if not notebook_path(masters, lesson).is_file()]:
        raise CourseError(
            say(
                f"{masters}에 {missing[0]}의 답이 없습니다. 전체 저장소나 수업 폴더에서 실행하거나 --answers-through none을 쓰세요.",
                f"{masters} has no answers to {missing[0]}. Run this in a full checkout or a class folder, or give --answers-through none.",
            )
        )
    keys = {key_path(Path(), lesson): as_stored(key_of(masters, lesson)) for lesson in lessons}
    tests = [secret for secret in secrets if secret.kind == "test"]
    refuse(leak for path, data in keys.items() for leak in leaks_in_file(path.as_posix(), data, tests))
    return keys


def _not_asked_for(source: Path, lessons: list[str]) -> list[str]:
    """All else that is there, but for the lessons that are still to come."""
    known, found = lesson_ids(source), []
    for path in sorted(source.glob("[!.]*")):
        name = f"{source.name}/{path.name}{'/' if path.is_dir() else ''}"
        if path.name not in [*known, "__pycache__"]:
            found.append(name)
        elif path.name in known and path.name not in lessons and not is_numbered(path.name):
            flag = f'--also "{path.name}"' if " " in path.name else f"--also {path.name}"
            found.append(say(f"{name} (내보내려면 {flag})", f"{name} ({flag} hands it out)"))
    return found


def _as_installed(lessons: list[str]) -> tuple[dict[Path, bytes], list[str]]:
    content, left_out = dict[Path, bytes](), []
    for code in LANGUAGES:
        for lesson in lessons:
            notebook = notebook_path(library.edition(code), lesson)
            try:
                cells = read_saved(notebook).cells
            except Unreadable:
                cells = []
            if not cells or any(is_answer(cell) and not is_as_released(cell) for cell in cells):
                raise CourseError(
                    say(
                        f"{notebook} 파일에 답이 적혀 있거나 파일이 손상되었습니다. `course build`나 git으로 되돌린 뒤 다시 실행하세요.",
                        f"{notebook} has answers written in it, or is damaged. Restore it with `course build` or git, and try again.",
                    )
                )
            choice = choose(notebook.parent, cells)
            left_out += choice.notes(f"notebooks/{code}/{lesson}")
            paths = {notebook.name: notebook} | choice.given
            content |= {Path(code, lesson, name): path.read_bytes() for name, path in paths.items()}
    return content, left_out
