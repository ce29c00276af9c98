"""`course class`: makes a class folder, and when it is run again, brings in the course's new lessons and corrections."""

import json
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from agentlib.languages import say, set_language
from autograde import CourseError, files
from autograde.authoring.pipeline import generate, graded_template
from autograde.classroom.folder import Classroom
from autograde.grading.control import try_the_model_answers
from autograde.notebook.lesson import LEFT_OUT, lesson_ids, notebook_path
from autograde.notebook.reading import Unreadable, read_saved
from autograde.running.limits import Limits
from autograde.running.runner import Runner
from autograde.upkeep import release
from autograde.upkeep.corrections import Clash, Merge, merged
from autograde.upkeep.origins import FORMAT_1, Origin, origin_of, read_origins, texts_in, write_origins

CONFIG = '''"""nbgrader's settings for this class. Add your own at the end."""

from autograde.config import configure

c = get_config()  # noqa: F821
configure(c, language="{language}")

# Late work gets no points (the LMS says what is late, or `course due` sets the date):
# c.LateSubmissionPlugin.penalty_method = "zero"

# The limits of `course grade`:
{limits}
'''


@dataclass
class BroughtIn:
    """`held` has the reason why each of those lessons was left as it is, and `clashes` the places in each."""

    added: list[str] = field(default_factory=list)
    corrected: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    held: dict[str, str] = field(default_factory=dict)
    clashes: dict[str, list[str]] = field(default_factory=dict)


def make_class(root: Path, solutions: Path, language: str) -> BroughtIn:
    classroom, brought = _class_folder(root.resolve(), solutions, language), BroughtIn()
    record = classroom.records / "origins.json"
    origins = read_origins(record)
    former = read_origins(FORMAT_1) if lesson_ids(classroom.source) else {}
    for lesson in lesson_ids(classroom.source):
        brought.withdrawn += release.withdraw_strays(classroom, lesson)
    for lesson in lesson_ids(solutions):
        if (classroom.source / lesson).exists():
            origin = origins.get(lesson) or former.get(lesson) or Origin()
            try:
                brought.corrected += [lesson] if _correct(classroom, solutions / lesson, origin) else []
            except (CourseError, Unreadable) as reason:
                brought.held[lesson] = str(reason) if isinstance(reason, CourseError) else say(*reason.note)
                continue
        elif lesson in origins:
            brought.removed.append(lesson)
            continue
        else:
            with tempfile.TemporaryDirectory(dir=classroom.root) as scratch:
                shutil.copytree(solutions / lesson, Path(scratch, lesson), ignore=LEFT_OUT)
                Path(scratch, lesson).rename(classroom.source / lesson)
        if lesson not in lesson_ids(classroom.release):
            generate(classroom.root, classroom.config, gradebook=True, lesson=lesson)
            brought.added.append(lesson)
        origins[lesson] = origin_of(solutions / lesson)
        write_origins(record, origins)
    for lesson in lesson_ids(classroom.source):
        if choice := release.as_released(classroom, lesson):
            brought.left_out += choice.notes(f"{classroom.source.name}/{lesson}")
    for path in sorted((classroom.root / "clashes").glob("*.diff")):
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
        brought.clashes[path.stem] = [
            line.removeprefix("--- source/ ") for line in lines if line.startswith("--- source/ ")
        ]
    return brought


def _class_folder(root: Path, solutions: Path, language: str) -> Classroom:
    taken = CourseError(
        say(
            f"{root}에 다른 파일이 있습니다. 새 폴더나 빈 폴더를 지정하세요.",
            f"{root} holds other files. Name a new or empty folder.",
        )
    )
    if not lesson_ids(solutions):
        raise CourseError(
            say(
                f"{solutions}에 레슨이 없습니다. --from으로 강좌의 solutions 폴더를 지정하세요.",
                f"There are no lessons in {solutions}. Name the course's solutions folder with --from.",
            )
        )
    if any(character in str(root) for character in "[]*?"):
        raise CourseError(
            say(
                f"경로에 [, ], *, ?가 있으면 nbgrader가 동작하지 않습니다. {root} 대신 다른 곳을 고르세요.",
                f"nbgrader cannot work in a path with [, ], * or ? in it. Choose another place than {root}.",
            )
        )
    config = root / "nbgrader_config.py"
    if not config.exists():
        if root.exists() and any(root.iterdir()):
            raise taken
        (root / "source").mkdir(parents=True)
        limits = "\n".join(f"# c.Limits.{name} = {value}" for name, value in vars(Limits()).items())
        config.write_text(CONFIG.format(language=language, limits=limits), encoding="utf-8")
    classroom = Classroom(root)
    set_language(classroom.language)
    if not classroom.source.is_dir() or classroom.source == solutions.resolve():
        raise taken
    classroom.submitted.mkdir(exist_ok=True)
    return classroom


def _correct(classroom: Classroom, course: Path, origin: Origin) -> bool:
    """Whether the class's lesson changed. If the result would not work, it raises, and leaves the lesson alone."""
    folder = classroom.source / course.name
    if origin == origin_of(course):
        return False
    yours, courses = _read(folder), _read(course)
    merge = merged(origin, yours, courses)
    is_changed = (merge.cells, merge.files) != (yours.cells, yours.files)
    try:
        if is_changed:
            _replace(classroom, folder, merge, is_edited=origin != origin_of(folder))
    except CourseError:
        _note_clashes(classroom, course.name, merge.clashes)
        raise
    _note_clashes(classroom, course.name, merge.clashes)
    return _as_taught(merge) != _as_taught(yours)


def _as_taught(lesson: Merge) -> object:
    """A raw cell's tags are no correction: they change nothing that students get, and no score."""
    return [cell["source"] if cell["cell_type"] == "raw" else cell for cell in lesson.cells], lesson.files


def _read(folder: Path) -> Merge:
    cells = read_saved(notebook_path(folder.parent, folder.name)).cells
    ids = [cell["id"] for cell in cells]
    if not all(ids) or len(set(ids)) < len(ids):
        raise CourseError(
            say(
                "셀의 id가 없거나 겹칩니다. JupyterLab에서 열어 저장한 뒤 다시 실행하세요.",
                "Its cells' ids are missing or repeated. Open and save it in JupyterLab, and run this again.",
            )
        )
    return Merge(cells, texts_in(folder))


def _replace(classroom: Classroom, folder: Path, merge: Merge, is_edited: bool) -> None:
    lesson = folder.name
    backup = classroom.root / "replaced" / "source" / f"{datetime.now():%Y-%m-%d_%H-%M-%S}" / lesson
    with tempfile.TemporaryDirectory(dir=classroom.root, prefix=".merging-") as scratch:
        new = Path(shutil.copytree(folder, Path(scratch, lesson)))
        master = json.loads(notebook_path(folder.parent, lesson).read_bytes())
        notebook_path(new.parent, lesson).write_bytes(files.as_json(master | {"cells": merge.cells}))
        for name in texts_in(new).keys() - merge.files.keys():
            (new / name).unlink()
        for name, text in merge.files.items():
            files.write_whole(new / name, text.encode("utf-8", "surrogateescape"))
        broken = set(_failing(classroom, new)) if is_edited else set()
        # What the correction mends may be just what kept the lesson from being built.
        with suppress(CourseError):
            broken -= set(_failing(classroom, folder) if broken else [])
        if broken:
            raise CourseError(
                say(
                    f"직접 고친 내용과 합치면 모범 답안이 {', '.join(sorted(broken))} 테스트를 통과하지 못합니다. 고친 부분을 강좌의 새 판에 맞춘 뒤 다시 실행하세요.",
                    f"Merged with your edits, the model answers would fail {', '.join(sorted(broken))}. Fit your edits to the course's version, and run this again.",
                )
            )
        backup.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder, backup)
        try:
            shutil.move(new, folder)
            generate(classroom.root, classroom.config, gradebook=True, lesson=lesson)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            shutil.move(backup, folder)
            raise


def _failing(classroom: Classroom, folder: Path) -> list[str]:
    template = graded_template(folder.parent, folder.name, classroom.config, classroom.root)
    with Runner(folder, classroom.limits) as runner:
        return try_the_model_answers(template, runner).failed


def _note_clashes(classroom: Classroom, lesson: str, clashes: list[Clash]) -> None:
    """A clash is listed for as long as its file is there."""
    path = classroom.root / "clashes" / f"{lesson}.diff"
    noted = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    if new := "".join(clash.as_diff() for clash in clashes if clash.as_diff() not in noted):
        files.write_whole(path, (noted + new).encode("utf-8", "replace"))
