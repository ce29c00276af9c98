"""All of a student's work as one zip, and that zip brought into another work folder. Nothing on either side is lost."""

import io
import itertools
import json
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath

from agentlib.languages import language, say
from autograde import CourseError, files
from autograde.notebook.cells import Cell, fingerprint, is_as_released, is_test, notebook_of
from autograde.notebook.lesson import lesson_ids
from autograde.notebook.outputs import outcome_on_screen
from autograde.notebook.reading import Saved, Unreadable, parse
from autograde.notebook.repair import Layout, is_blank, lay_out
from autograde.notebook.template import Template
from course import library
from course.student.history import FOLDER, History, is_history
from course.student.update import merge, new_backup_folder, reload_advice
from course.student.work import CannotRead, Work

MOST_BYTES, MOST_FILES = 200 * files.MEGABYTE, 5000
SETTINGS = PurePosixPath(".course/settings.json")


def pack(work: Work) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(work.root.rglob("*")):
            name = PurePosixPath(path.relative_to(work.root).as_posix())
            if path.is_file() and _is_work(name):
                archive.write(path, str(name))
    return packed.getvalue()


def restore(work: Work, source: Path) -> list[str]:
    """`source` is a work folder, a zip of one, or one notebook."""
    backups, lines, changed = new_backup_folder(work), list[str](), list[str]()
    for name, data in sorted(_files_in(source).items()):
        lesson = name.parts[0]
        if name == SETTINGS:
            _take_student_number(work, data)
        elif is_history(name):
            history = History(work.root)
            changed += [say("연습 기록", "practice history")] if history.bring_in(data) else []
            lines += history.notices
        elif lesson in library.lessons() and name == PurePosixPath(lesson, f"{lesson}.ipynb"):
            if _bring_in_notebook(work, lesson, data, backups, lines):
                changed.append(lesson.partition("_")[0])
        elif not (library.edition("en") / name).is_file() and _bring_in_file(work.root / name, data, lines):
            # A lesson that this copy lacks is named once, and not file by file.
            label = str(name) if lesson in library.lessons() else lesson
            changed += [] if lesson in ("backups", "hand-in", FOLDER) or "output" in name.parts else [label]
    if not changed:
        return [say("이 파일에 든 것은 모두 이미 여기 있습니다.", "Everything in that file is here already."), *lines]
    lines.insert(0, say("가져왔습니다: ", "Brought in: ") + ", ".join(dict.fromkeys(changed)))
    return lines + reload_advice(backups)


def _is_work(name: PurePosixPath) -> bool:
    return name == SETTINGS or not any(part.startswith((".", "__")) for part in name.parts)


def _files_in(source: Path) -> dict[PurePosixPath, bytes]:
    if source.stat().st_size > MOST_BYTES:
        raise _too_large(source)
    if source.is_dir():
        found = _in_folder(source / "work" if (source / "start.py").is_file() else source)
    else:
        found = _unzipped(source) if zipfile.is_zipfile(source) else _as_work_folder(source)
    notebooks = [name for name in found if name.stem == name.parent.name and name.stem in library.lessons()]
    if not found or not (notebooks or SETTINGS in found):
        raise _not_work(source)
    # A work folder that was zipped by hand is inside a folder of its own.
    root = min((name.parent.parent for name in notebooks), key=lambda folder: len(folder.parts), default=None)
    inside = {name.relative_to(root or ""): data for name, data in found.items() if name.is_relative_to(root or "")}
    return {name: data for name, data in inside.items() if _is_work(name)}


def _in_folder(folder: Path) -> dict[PurePosixPath, bytes]:
    if not lesson_ids(folder):
        raise _not_work(folder)
    names = {path: PurePosixPath(path.relative_to(folder).as_posix()) for path in folder.rglob("*") if path.is_file()}
    paths = [path for path, name in names.items() if _is_work(name)]
    if len(paths) > MOST_FILES or sum(path.stat().st_size for path in paths) > MOST_BYTES:
        raise _too_large(folder)
    return {names[path]: path.read_bytes() for path in paths}


def _unzipped(source: Path) -> dict[PurePosixPath, bytes]:
    try:
        with zipfile.ZipFile(source) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if len(entries) > MOST_FILES or sum(entry.file_size for entry in entries) > MOST_BYTES:
                raise _too_large(source)
            return {_plain_name(entry.filename): archive.read(entry) for entry in entries}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise _not_work(source) from None


def _plain_name(name: str) -> PurePosixPath:
    """Inside the work folder, and allowed on Windows."""
    parts = name.replace("\\", "/").translate(dict.fromkeys(map(ord, '<>:"|?*'), "_")).split("/")
    return PurePosixPath(*(part for part in parts if part.strip(". ")))


def _as_work_folder(source: Path) -> dict[PurePosixPath, bytes]:
    data = source.read_bytes()
    try:
        lesson = parse(data).course.get("lesson")
    except Unreadable:
        raise _not_work(source) from None
    return {PurePosixPath(lesson, f"{lesson}.ipynb"): data} if lesson in library.lessons() else {}


def _not_work(source: Path) -> CourseError:
    return CourseError(
        say(
            f"{source.name} 파일은 손상되었거나 이 강좌의 과제가 아닙니다. 강좌 사이트에서 내려받은 zip 파일이나 레슨 노트북을 고르세요.",
            f"{source.name} is damaged, or is not work from this course. Choose the zip that the course's site gave you, or a lesson's notebook.",
        )
    )


def _too_large(source: Path) -> CourseError:
    return CourseError(
        say(
            f"{source.name} 파일이 200MB나 파일 5,000개를 넘습니다. 레슨 폴더만 압축해서 다시 해 보세요.",
            f"{source.name} holds more than 200 MB, or 5,000 files. Zip only the lessons' folders, and try again.",
        )
    )


def _take_student_number(work: Work, settings: bytes) -> None:
    with suppress(ValueError):
        match json.loads(settings):
            case {"student": str(number)} if not work.settings.get("student"):
                work.remember(student=number)


def _bring_in_file(path: Path, data: bytes, lines: list[str]) -> bool:
    """Beside a different file of the same name, never over it."""
    places = itertools.chain([path], (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2)))
    place = next(place for place in places if not place.exists() or (place.is_file() and _holds(place, data)))
    if place.exists():
        return False
    files.write_whole(place, data)
    if place != path:
        lines.append(say(f"{path.name}: 가져온 것은 {place.name}입니다", f"{path.name}: the other one is {place.name}"))
    return True


def _holds(path: Path, data: bytes) -> bool:
    """The browser keeps a notebook's content, and not its spacing."""
    with suppress(ValueError):
        if path.suffix == ".ipynb":
            return json.loads(path.read_bytes()) == json.loads(data)
    return path.read_bytes() == data


def _bring_in_notebook(work: Work, lesson: str, data: bytes, backups: Path, lines: list[str]) -> bool:
    # Not the kernel's language, which stays as it was after an update to the other edition.
    edition = work.settings.get("language") or language()
    template, path = library.released(lesson, edition), work.notebook(lesson)
    try:
        incoming = parse(data)
        here = work.read(lesson) if path.exists() else Saved(list(template.cells), {})
    except (Unreadable, CannotRead):
        return _bring_in_file(path, data, lines)
    for cell in incoming.cells:
        # Only this computer may say that an output's scripts can run.
        cell["metadata"].pop("trusted", None)
    layout = lay_out(here, template)
    if not _add_to(layout, lay_out(incoming, template), here, template):
        return False
    if both := [template.title_of(id, language()) for id, _ in layout.replaced_copies if id in template.tests]:
        lines.append(
            say(
                f"{lesson}: 답이 서로 달라 다른 하나를 바로 아래에 남겼습니다: ",
                f"{lesson}: two answers differ, so the other is kept just below: ",
            )
            + ", ".join(both)
        )
    merged = files.as_json(notebook_of(merge(layout, template)[0], lesson, edition))
    if path.exists():
        files.write_whole(backups / lesson / path.name, path.read_bytes())
    files.write_whole(path, merged)
    return True


def _add_to(layout: Layout, incoming: Layout, here: Saved, template: Template) -> bool:
    """An answer that is here keeps its place, unless it is blank, or only the other has passed."""
    known = {fingerprint(text) for cell in here.cells for text in (cell["source"], _unfenced(cell))}

    def is_new(cell: Cell) -> bool:
        return bool(cell["source"].strip()) and fingerprint(cell["source"]) not in known and not is_as_released(cell)

    news = {id: cell for id, cell in incoming.found.items() if is_new(cell) and not is_blank(cell, id, template)}
    for id, cell in news.items():
        mine = layout.found.get(id)
        has_mine = mine is not None and not is_blank(mine, id, template)
        if is_test(template.by_id[id]) or (
            has_mine and _passed(incoming, id, template) <= _passed(layout, id, template)
        ):
            layout.replaced_copies.append((id, cell))
            continue
        if mine and has_mine:
            layout.replaced_copies.append((id, mine))
        layout.found[id] = cell
        for test in template.tests.get(id, []):
            results = incoming.found.get(test["id"], {}).get("outputs", [])
            layout.found[test["id"]] = test | {"outputs": results}
    own = {id: list(filter(is_new, cells)) for id, cells in incoming.own.items()}
    for id, cells in own.items():
        layout.own[id] += cells
    return bool(news or any(own.values()))


def _unfenced(cell: Cell) -> str:
    """The code in a cell that an earlier merge set aside."""
    return "\n".join(cell["source"].splitlines()[1:-1]) if cell["source"].startswith("```") else ""


def _passed(layout: Layout, id: str, template: Template) -> int:
    return sum(outcome_on_screen(layout.found.get(test["id"], {})) == "passed" for test in template.tests.get(id, []))
