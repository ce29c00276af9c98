"""`course update`: the installed edition, with the student's answers and own cells carried into it."""

import ast
import hashlib
import re
from datetime import datetime
from pathlib import Path

from agentlib.languages import say
from agentlib.settings import IN_BROWSER
from autograde import files
from autograde.notebook.cells import (
    COURSE_PREFIX,
    LANGUAGE_LINE,
    Cell,
    code_cell,
    grade_id,
    has_tag,
    is_answer,
    is_as_released,
    is_test,
    notebook_of,
)
from autograde.notebook.lesson import lesson_files
from autograde.notebook.names import tree_of
from autograde.notebook.reading import TooLarge, Unreadable, read_saved
from autograde.notebook.reliance import Reliance
from autograde.notebook.repair import Layout, is_blank, lay_out
from autograde.notebook.template import Template
from course import library
from course.student import trust
from course.student.work import Work


def update(work: Work, language: str, lessons: list[str] | None = None) -> list[str]:
    """Each file is backed up, and then replaced in one step, so an interruption loses nothing."""
    backups = new_backup_folder(work)
    edition, updated, lines = library.edition(language), [], []
    for lesson in lessons or library.lessons():
        changed = False
        notes: list[str] = []
        for source in lesson_files(edition / lesson):
            target = work.root / source.relative_to(edition)
            data: bytes | None = source.read_bytes()
            if target == work.notebook(lesson) and target.exists():
                data, notes = _merged(target, source, library.released(lesson, language))
            old = target.read_bytes() if target.exists() else None
            if data is not None and data != old:
                if old is not None and target.suffix == ".ipynb":
                    trust.carry_over(old, data)
                if old is not None:
                    files.write_whole(backups / source.relative_to(edition), old)
                files.write_whole(target, data)
                changed = True
        updated += [lesson] if changed else []
        lines += [f"{lesson}: {note}" for note in notes]
    work.remember(language=language)
    if not updated:
        return [say("이미 최신입니다.", "Everything is up to date."), *lines]
    numbers = ", ".join(lesson.partition("_")[0] for lesson in updated)
    lines.insert(
        0, say(f"답은 그대로 두고 새 판을 반영했습니다: {numbers}", f"Updated, with your answers kept: {numbers}")
    )
    return lines + reload_advice(backups)


def new_backup_folder(work: Work) -> Path:
    return work.root / "backups" / f"{datetime.now():%Y-%m-%d_%H-%M-%S_%f}"[:-3]


def reload_advice(backups: Path) -> list[str]:
    if IN_BROWSER or not backups.exists():
        return []
    return [
        say(f"바뀌기 전의 파일: {backups}", f"The files as they were: {backups}"),
        say(
            "열려 있는 노트북에 저장하지 않은 내용이 있다면, 저장하면서 덮어쓰기(Overwrite)를 고른 뒤 이 명령을 한 번 더 실행하세요.",
            "If an open notebook has unsaved work, save it, choose Overwrite, and run this once more.",
        ),
        say(
            "없다면 파일 메뉴의 디스크에서 노트북 다시 불러오기(Reload Notebook from Disk)를 고르고 커널을 재시작하세요.",
            "Otherwise choose File → Reload Notebook from Disk, and restart its kernel.",
        ),
    ]


def _merged(path: Path, fresh: Path, template: Template) -> tuple[bytes | None, list[str]]:
    """The new content, or None if the notebook needs no change."""
    try:
        saved = read_saved(path, most_bytes=float("inf"))
    except TooLarge as reason:
        ko, en = reason.note
        return None, [
            say(
                f"{ko}. 그대로 두었으니, 줄인 뒤 다시 실행하세요.",
                f"{en}. It is left as it is: shorten it, and run this again.",
            )
        ]
    except Unreadable as reason:
        ko, en = reason.note
        return fresh.read_bytes(), [
            say(
                f"{ko}. 새 노트북으로 바꾸고 원래 파일은 백업했습니다.",
                f"{en}. A fresh notebook replaces it; the old file is in the backup.",
            )
        ]
    cells, notes = merge(lay_out(saved, template), template)
    if _essence(cells) == _essence(saved.cells) and not saved.notes:
        return None, []
    return files.as_json(notebook_of(cells, template.lesson, template.language)), notes


def merge(layout: Layout, template: Template) -> tuple[list[Cell], list[str]]:
    """Whatever ran from top to bottom still does."""
    notes = [say(*note) for note in layout.doubts]
    reliance = Reliance(layout, template)
    cells = _own_cells(layout.own[""], reliance, notes)
    for course_id in reliance.order:
        course_cell, theirs = template.by_id[course_id], layout.found.get(course_id)
        if theirs is None:
            cells += _put_back(course_cell, cells, reliance, notes)
        elif is_answer(course_cell) and not theirs["source"].strip() and reliance.is_answered_elsewhere(course_id):
            cells.append({**course_cell, "source": ""})
        elif not template.is_untouched(theirs, course_id) and reliance.would_undo(course_cell, cells, theirs["source"]):
            cells.append(theirs)
        elif is_blank(theirs, course_id, template):
            cells += [_as_own(theirs)] if reliance.needs_the_old(theirs) else []
            cells.append(_with_results(course_cell, theirs))
        elif is_answer(course_cell) or has_tag(course_cell, "yours") or has_tag(course_cell, "hand-in"):
            cells.append(_with_results({**course_cell, "source": theirs["source"]}, theirs))
        else:
            cells += _restored(course_cell, theirs, template.language)
            notes.append(
                say(
                    f"{course_id}: 셀을 복구하고, 고쳐 쓴 내용은 바로 옆에 두었습니다",
                    f"{course_id}: restored, with your version kept next to it",
                )
            )
        cells += [_fenced(copy) for key, copy in layout.replaced_copies if key == course_id]
        cells += _own_cells(layout.own[course_id], reliance, notes)
    if reliance.order != list(template.by_id):
        notes.append(
            say(
                "코드가 지금의 셀 순서에 기대고 있어서 순서는 그대로 두었습니다",
                "the cells stay in your order, since your code relies on it",
            )
        )
    return _with_unique_ids(cells, template), notes


def _put_back(course_cell: Cell, above: list[Cell], reliance: Reliance, notes: list[str]) -> list[Cell]:
    course_id = course_cell["id"]
    if is_answer(course_cell) and reliance.is_answered_elsewhere(course_id):
        course_cell = {**course_cell, "source": ""}
    elif reliance.would_undo(course_cell, above):
        notes.append(
            say(
                f"{course_id}: 이 셀은 코드에서 쓰는 이름을 덮어쓰므로 넣지 않았습니다",
                f"{course_id}: this cell is left out, since it would replace a name that your code uses",
            )
        )
        return []
    if grade_id(course_cell):
        notes.append(say(f"{course_id}: 없던 셀을 넣었습니다", f"{course_id}: this cell was not there, and is now"))
    return [course_cell]


def _own_cells(cells: list[Cell], reliance: Reliance, notes: list[str]) -> list[Cell]:
    kept = []
    for cell in cells:
        from_course = bool(grade_id(cell)) or cell["id"].startswith(COURSE_PREFIX)
        if from_course and is_as_released(cell) and not reliance.needs_the_old(cell):
            continue  # An older edition's cell, which the student never changed.
        if is_answer(cell):
            notes.append(
                say(
                    f"{grade_id(cell)}: 이 답은 들어갈 자리가 없어 일반 셀로 남겼습니다",
                    f"{grade_id(cell)}: this answer no longer has a place, and is kept as a cell of your own",
                )
            )
        kept.append(_as_own(cell) if from_course else cell)
    return kept


def _restored(course_cell: Cell, theirs: Cell, language: str) -> list[Cell]:
    """What the student changed in a course cell may be needed by an answer, so it stays code if it can run."""
    statements = tree_of(theirs["source"]).body if theirs["cell_type"] == "code" else []
    if not statements:
        return [course_cell, _fenced(theirs)]
    if not is_test(course_cell):
        source = LANGUAGE_LINE.sub(f'agentlib.setup("{language}")', theirs["source"])
        return [course_cell, _as_own({**theirs, "source": source})]
    # It ran the test as well, so what it has beside the test must stay on the same side of it.
    lines, tested = theirs["source"].split("\n"), {ast.dump(line) for line in tree_of(course_cell["source"]).body}
    first = next((line.lineno - 1 for line in statements if ast.dump(line) in tested), len(lines))
    for statement in statements:
        if ast.dump(statement) in tested and ";" not in lines[statement.lineno - 1]:
            span = range(statement.lineno - 1, statement.end_lineno or 0)
            lines[span.start : span.stop] = [""] * len(span)
    before, after = (
        [code_cell(text)] if (text := "\n".join(part).strip("\n")).strip() else []
        for part in (lines[:first], lines[first:])
    )
    return [*before, course_cell, *after]


def _as_own(cell: Cell) -> Cell:
    return {**cell, "id": "", "metadata": {}}


def _fenced(cell: Cell) -> Cell:
    fence = "`" * max([2, *map(len, re.findall("`+", cell["source"]))]) + "`"
    source = f"{fence}python\n{cell['source']}\n{fence}" if cell["cell_type"] == "code" else cell["source"]
    return {
        **{key: cell[key] for key in ["attachments"] if key in cell},
        "id": "",
        "cell_type": "markdown",
        "metadata": {},
        "source": source,
    }


def _with_results(cell: Cell, theirs: Cell) -> Cell:
    unchanged = (cell["cell_type"], cell["source"]) == (theirs["cell_type"], theirs["source"])
    # In the browser, a cell itself records that its outputs may be drawn.
    trusted = {key: theirs["metadata"][key] for key in ["trusted"] if key in theirs["metadata"]}
    return (
        cell
        | {"metadata": cell["metadata"] | trusted}
        | {key: theirs[key] for key in ("outputs", "execution_count", "attachments") if unchanged and key in theirs}
    )


def _with_unique_ids(cells: list[Cell], template: Template) -> list[Cell]:
    seen: set[str] = set()
    result = []
    for index, cell in enumerate(cells):
        id = cell["id"]
        if id in seen or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", id):
            id = "own-" + hashlib.sha256(ascii((index, cell["source"], sorted(seen))).encode()).hexdigest()[:12]
        seen.add(id)
        unrun: Cell = {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else {}
        result.append({**unrun, **cell, "id": id})
    return result


def _essence(cells: list[Cell]) -> list[tuple]:
    return [
        (
            cell["id"],
            cell["cell_type"],
            cell["source"],
            cell["metadata"].get("nbgrader"),
            cell["metadata"].get("released"),
        )
        for cell in cells
    ]
