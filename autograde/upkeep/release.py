"""Keeps a class's release/ to what is for students. By itself, nbgrader copies all that stands beside a notebook."""

import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.utils import find_all_files

from autograde import CourseError, files
from autograde.authoring.for_students import Selection, choose, plain
from autograde.authoring.leaks import leaks_in_file, leaks_in_lesson, refuse, secrets_in, secrets_of
from autograde.authoring.pipeline import graded_template, lesson_for_students
from autograde.classroom.folder import Classroom
from autograde.notebook.lesson import lesson_files, notebook_path
from autograde.notebook.reading import Unreadable, read_saved


def tried(classroom: Classroom, lesson: str) -> Selection:
    """Raises if the lesson cannot be built, or would give an answer away. Nothing is written."""
    template = graded_template(classroom.source, lesson, classroom.config)
    choice, content = lesson_for_students(classroom.source / lesson, template.released, classroom.config)
    is_alone = choice.given.keys() <= {"checks.py", "story.py"}
    secrets = secrets_of(notebook_path(classroom.source, lesson)) if is_alone else secrets_in(classroom.source)
    refuse(leaks_in_lesson(lesson, content, secrets))
    return choice


def try_other_assignment(folder: Path, ignored: list[str]) -> None:
    """One that is no lesson is nbgrader's to release, with all its files. So raises if one of those has its answers."""
    secrets = [secret for notebook in folder.glob("*.ipynb") for secret in secrets_of(notebook)]
    paths = map(Path, find_all_files(str(folder), [*ignored, "*.ipynb"]))
    content = {path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in paths}
    refuse(leak for name, data in content.items() for leak in leaks_in_file(name, data, secrets))


def as_released(classroom: Classroom, lesson: str) -> Selection | None:
    """Nothing if the lesson is not released, or has a fault that the next Generate will name."""
    with suppress(Unreadable, CourseError):
        return choose(classroom.source / lesson, read_saved(notebook_path(classroom.release, lesson)).cells)
    return None


def withdraw_strays(classroom: Classroom, lesson: str) -> list[str]:
    """Moves what an earlier Generate let through to replaced/release/, and returns the names."""
    if not (choice := as_released(classroom, lesson)):
        return []
    released, given = classroom.release / lesson, {*choice.given, plain(f"{lesson}.ipynb")}
    strays = [path for path in lesson_files(released) if plain(path.relative_to(released).as_posix()) not in given]
    names = [path.relative_to(classroom.release).as_posix() for path in strays]
    backups = classroom.root / "replaced" / "release" / f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
    for path, name in zip(strays, names, strict=True):
        (backups / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, backups / name)
    return names


def copy_only(converter: Any, choices: dict[str, Selection]) -> None:
    """Has this one run of Generate copy only what was chosen. nbgrader has no setting or hook for that."""
    copy_files, forget_notebooks = converter.init_assignment, converter._clean_old_notebooks
    folders = converter.coursedir

    def copy_chosen_files(assignment: str, student: str) -> None:
        if assignment not in choices:
            return copy_files(assignment, student)
        ignored, folders.ignore = folders.ignore, ["*"]
        try:
            copy_files(assignment, student)
        finally:
            folders.ignore = ignored
        target = Path(folders.format_path(folders.release_directory, student, assignment))
        for name, path in choices[assignment].given.items():
            if "/" in name or path.suffix != ".ipynb":  # nbgrader converts the others.
                files.write_whole(target / name, path.read_bytes())

    def forget_stray_notebooks(assignment: str, student: str) -> None:
        """nbgrader refuses to drop one once the lesson has submissions, even if none is of that notebook."""
        if assignment not in choices:
            return forget_notebooks(assignment, student)
        with Gradebook(folders.db_url, folders.course_id) as book:
            for notebook in list(book.find_assignment(assignment).notebooks):
                is_given = notebook.name == assignment or f"{notebook.name}.ipynb" in choices[assignment].given
                if not is_given and not notebook.submissions:
                    book.remove_notebook(notebook.name, assignment)

    converter.init_assignment, converter._clean_old_notebooks = copy_chosen_files, forget_stray_notebooks
