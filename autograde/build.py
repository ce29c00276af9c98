"""solutions/ → notebooks/, through nbgrader's `generate_assignment`."""

import copy
import json
import logging
import shutil
import sys
import tempfile
from pathlib import Path

from nbformat import ValidationError
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import CheckCellMetadata, ClearOutput, ClearSolutions, ComputeChecksums, LockCells
from traitlets.config import Config

from agentlib.languages import LANGUAGES
from autograde import CourseError
from autograde.cells import fingerprint
from autograde.config import configure
from autograde.editions import MakeEdition
from autograde.lesson import LEFT_OUT, read_lesson
from autograde.template import Template, released_source

# A lesson imports `checks` first, so this lets it run in a checkout where only requirements.txt was installed.
FIND_AGENTLIB = b"""# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""


def generate(root: Path, language: str, gradebook: bool, lesson: str = "*") -> None:
    """Fill root/release from root/source, and if asked, enter the lessons in root/gradebook.db."""
    config = Config()
    configure(config, language)
    # Without force, nbgrader skips a lesson that has release files, and the gradebook stays empty.
    config.GenerateAssignment.force = True
    config.GenerateAssignment.no_database = not gradebook
    config.SaveCells.enabled = gradebook
    causes = _Causes()
    log = logging.Logger("generate_assignment", logging.ERROR)
    log.addHandler(causes)
    coursedir = CourseDirectory(root=str(root), assignment_id=lesson, config=config)
    try:
        GenerateAssignment(coursedir=coursedir, config=config, log=log).start()
    except NbGraderException as error:
        raise CourseError(f"nbgrader could not build {causes.first or error}") from error


def graded_template(source: Path, lesson: str, language: str = "en") -> Template:
    """Both editions as `generate_assignment` enters them in the gradebook: with starters and hidden tests."""
    master = read_lesson(source, lesson)
    cells = {}
    for edition in LANGUAGES:
        config = Config()
        configure(config, edition)
        notebook, resources = copy.deepcopy(master), {"nbgrader": {"notebook": lesson}}
        for step in (LockCells, ClearSolutions, MakeEdition, ClearOutput, CheckCellMetadata, ComputeChecksums):
            try:
                notebook, resources = step(config=config).preprocess(notebook, resources)
            except (RuntimeError, ValidationError) as error:
                raise CourseError(f"{lesson} in {source} has a fault ({error}). Correct it and try again.") from error
        cells[edition] = json.loads(json.dumps(notebook.cells))
        for cell in cells[edition]:
            cell["metadata"]["released"] = fingerprint(released_source(cell))
    return Template(lesson, cells, language)


def editions(solutions: Path, lessons: list[str]) -> dict[Path, bytes]:
    """The content of each built file, by its path below notebooks/."""
    built: dict[Path, bytes] = {}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        for lesson in lessons:
            shutil.copytree(solutions / lesson, root / "source" / lesson, ignore=LEFT_OUT)
        for language in LANGUAGES:
            generate(root, language, gradebook=False)
            built |= {language / path: data for path, data in _files(root / "release").items()}
    return {path: FIND_AGENTLIB * (path.name == "checks.py") + data for path, data in built.items()}


def build(solutions: Path, notebooks: Path, lessons: list[str], whole: bool, write: bool) -> list[Path]:
    """The files of notebooks/ that were stale. With `whole`, those of vanished lessons count too."""
    wanted = editions(solutions, lessons)
    present = {
        path: data
        for path, data in _files(notebooks).items()
        if len(path.parts) > 2 and (whole or path.parts[1] in lessons)
    }
    stale = sorted(path for path in {*wanted, *present} if wanted.get(path) != present.get(path))
    for path in stale if write else []:
        if path in wanted:
            (notebooks / path).parent.mkdir(parents=True, exist_ok=True)
            (notebooks / path).write_bytes(wanted[path])
        else:
            (notebooks / path).unlink()
    return stale


def _files(folder: Path) -> dict[Path, bytes]:
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    return {path: _unix_lines(folder / path) for path in paths if not LEFT_OUT("", list(path.parts))}


def _unix_lines(path: Path) -> bytes:
    data = path.read_bytes()
    return data.replace(b"\r\n", b"\n") if path.suffix in (".ipynb", ".py") else data


class _Causes(logging.Handler):
    """nbgrader logs why a lesson failed, and then raises an error that does not say."""

    first = ""

    def emit(self, record: logging.LogRecord) -> None:
        error = sys.exc_info()[1]
        if error and not self.first and isinstance(record.args, tuple) and "processing" in record.msg:
            self.first = f"{Path(str(record.args[0])).name}: {error}"
