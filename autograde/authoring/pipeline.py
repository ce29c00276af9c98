"""The steps of `generate_assignment`, as a folder's settings list them, run on disk or in memory."""

import copy
import json
import logging
import sys
from contextlib import chdir
from pathlib import Path

import nbformat
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import CheckCellMetadata, SaveCells
from traitlets import TraitError
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from agentlib.languages import LANGUAGES, say
from autograde import CourseError, files
from autograde.authoring.for_students import Selection, choose
from autograde.authoring.master import read_lesson
from autograde.config import configure
from autograde.notebook.cells import Cell, grade_id, is_answer
from autograde.notebook.template import Template


def default_config(language: str = "en") -> Config:
    config = Config()
    configure(config, language)
    return config


def generate(root: Path, config: Config, gradebook: bool, lesson: str = "*") -> None:
    """Fill root/release from root/source, and if asked, enter the lessons in the gradebook."""
    config = copy.deepcopy(config)
    # Without force, nbgrader skips a lesson that has release files, and the gradebook stays empty.
    config.GenerateAssignment.force = True
    config.GenerateAssignment.no_database = not gradebook
    config.SaveCells.enabled = gradebook
    causes = _Causes()
    log = logging.Logger("generate_assignment", logging.ERROR)
    log.addHandler(causes)
    try:
        coursedir = CourseDirectory(root=str(root), assignment_id=lesson, config=config)
        GenerateAssignment(coursedir=coursedir, config=config, log=log).start()
    except (NbGraderException, TraitError) as error:
        raise CourseError(
            say(
                f"nbgrader가 배포본을 만들지 못했습니다: {causes.first or error}",
                f"nbgrader could not build {causes.first or error}",
            )
        ) from error


def graded_template(source: Path, lesson: str, config: Config | None = None, root: Path | None = None) -> Template:
    """Both editions, as they are entered in the gradebook and as they are released. Nothing is written."""
    config, master = config or default_config(), read_lesson(source, lesson)
    editions, released = {}, {}
    try:
        # A header or footer is named from the folder above source/.
        with chdir(root or source.parent):
            for language in LANGUAGES:
                editions[language], released[language] = _edition(copy.deepcopy(master), lesson, config, language)
    except (CourseError, RuntimeError, OSError, nbformat.ValidationError) as error:
        raise CourseError(
            say(
                f"{source}의 {lesson} 레슨에 문제가 있습니다: {' '.join(str(error).split())[:400]}",
                f"{lesson} in {source} has a fault: {' '.join(str(error).split())[:400]}",
            )
        ) from error
    except (TraitError, ImportError, AttributeError, TypeError) as error:
        raise CourseError(
            say(
                f"nbgrader_config.py에 잘못된 설정이 있습니다({error}). 고친 뒤 다시 실행하세요.",
                f"nbgrader_config.py has a bad setting ({error}). Correct it and try again.",
            )
        ) from error
    solutions = {grade_id(cell): cell.source for cell in master.cells if is_answer(cell) and cell.cell_type == "code"}
    return Template(lesson, editions, config.MakeEdition.get("language", "en"), released, solutions)


def lesson_for_students(
    folder: Path, released: dict[str, list[Cell]], config: Config
) -> tuple[Selection, dict[str, bytes]]:
    """What would go out, by its path below source/, with both editions' cells standing for the notebook."""
    cells = [cell for edition in released.values() for cell in edition]
    choice = choose(folder, cells)
    content = {f"{folder.name}.ipynb": files.as_json(cells)}
    content |= {name: side_file(path, folder, config) for name, path in choice.given.items()}
    return choice, {f"{folder.name}/{name}": data for name, data in content.items()}


def side_file(path: Path, folder: Path, config: Config) -> bytes:
    """As nbgrader releases it: another notebook in a lesson's `folder` loses its solutions too."""
    if path.suffix != ".ipynb" or path.parent != folder:
        return path.read_bytes()
    resources = {"nbgrader": {"notebook": path.stem, "assignment": folder.name}}
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        with chdir(folder.parents[1]):
            for step in _steps(config):
                if not issubclass(step, SaveCells):
                    notebook, resources = step(config=config)(notebook, resources)
    except (CourseError, RuntimeError, OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        cause = " ".join(str(error).split())[:400]
        raise CourseError(say(f"{path} 파일에 문제가 있습니다: {cause}", f"{path} has a fault: {cause}")) from error
    return files.as_json(notebook)


def _steps(config: Config) -> list[type]:
    return [import_item(step) if isinstance(step, str) else step for step in config.GenerateAssignment.preprocessors]


def _edition(
    notebook: nbformat.NotebookNode, lesson: str, config: Config, language: str
) -> tuple[list[Cell], list[Cell]]:
    config = copy.deepcopy(config)
    config.MakeEdition.language = language
    resources = {"nbgrader": {"notebook": lesson, "assignment": lesson}}
    graded: list[Cell] = []
    for step in _steps(config):
        if issubclass(step, SaveCells):
            graded = json.loads(json.dumps(notebook.cells))
        # It is slow, and the metadata is the same in each language and at each stage.
        elif not (issubclass(step, CheckCellMetadata) and (graded or language != LANGUAGES[0])):
            notebook, resources = step(config=config)(notebook, resources)
    released = json.loads(json.dumps(notebook.cells))
    if [cell["id"] for cell in graded] != [cell["id"] for cell in released]:
        raise TraitError("a step of GenerateAssignment.preprocessors adds or removes cells after they are saved")
    for cell, as_released in zip(graded, released, strict=True):
        cell["metadata"]["released"] = as_released["metadata"].get("released")
    return graded, released


class _Causes(logging.Handler):
    """nbgrader logs why a lesson failed, and then raises an error that does not say."""

    first = ""

    def emit(self, record: logging.LogRecord) -> None:
        error = sys.exc_info()[1]
        if error and not self.first and isinstance(record.args, tuple) and "processing" in record.msg:
            self.first = f"{Path(str(record.args[0])).name}: {error}"
