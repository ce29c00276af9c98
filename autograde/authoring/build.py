"""solutions/ → notebooks/, through nbgrader's `generate_assignment`."""

import copy
import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from traitlets.config import Config

from agentlib.languages import LANGUAGES
from autograde import files
from autograde.authoring.for_students import choose
from autograde.authoring.leaks import leaks_in_editions, refuse, secrets_in
from autograde.authoring.master import OWNER_TAG, exercises, named_exercise, read_lesson
from autograde.authoring.pipeline import default_config, generate, side_file
from autograde.notebook.lesson import LEFT_OUT, notebook_path
from autograde.notebook.reading import parse

# A lesson imports `checks` first, so this lets it run in a checkout where only requirements.txt was installed.
FIND_AGENTLIB = b"""# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""


def editions(solutions: Path, lessons: list[str], config: Config | None = None) -> tuple[dict[Path, bytes], list[str]]:
    """The content of each built file, by its path below notebooks/, and what was left out. `config` is a class's."""
    config = copy.deepcopy(config or default_config())
    built, left_out = _notebooks(solutions, lessons, config), []
    for lesson in lessons:
        folder = solutions / lesson
        cells = [cell for code in LANGUAGES for cell in parse(built[notebook_path(Path(code), lesson)]).cells]
        choice = choose(folder, cells)
        left_out += choice.notes(f"{solutions.name}/{lesson}")
        for name, path in choice.given.items():
            data = _unix_lines(path, side_file(path, folder, config))
            data = FIND_AGENTLIB + data if name == "checks.py" else data
            built |= {Path(code, lesson, name): data for code in LANGUAGES}
    return built, left_out


def _notebooks(solutions: Path, lessons: list[str], config: Config) -> dict[Path, bytes]:
    built: dict[Path, bytes] = {}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        for lesson in lessons:
            (root / "source" / lesson).mkdir(parents=True)
            shutil.copyfile(notebook_path(solutions, lesson), notebook_path(root / "source", lesson))
        config.CourseDirectory.update(source_directory="source", release_directory="release")
        # The course's own exporter guards a real release/.
        config.GenerateAssignment.exporter_class = "nbconvert.exporters.NotebookExporter"
        for language in LANGUAGES:
            config.MakeEdition.language = language
            # A header or footer is named from the folder above source/.
            with chdir(solutions.parent):
                generate(root, config, gradebook=False)
            built |= {language / path: data for path, data in _files(root / "release").items()}
    return built


def tag_raw_cells(solutions: Path, lesson: str) -> int:
    """Ties each raw cell that has no tag to the exercise above it. Returns how many there were."""
    master, path = read_lesson(solutions, lesson), notebook_path(solutions, lesson)
    owners = {id(variant.cell): exercise.id for exercise in exercises(master) for variant in exercise.variants}
    stored, count = json.loads(path.read_bytes()), 0
    for cell, as_stored in zip(master.cells, stored["cells"], strict=True):
        if id(cell) in owners and not named_exercise(cell):
            as_stored["metadata"].setdefault("tags", []).append(OWNER_TAG + owners[id(cell)])
            count += 1
    if count:
        files.write_whole(path, files.as_json(stored))
    return count


def build(
    solutions: Path, notebooks: Path, lessons: list[str], whole: bool, write: bool
) -> tuple[list[Path], list[str]]:
    """The files of notebooks/ that were stale, and what was left out. With `whole`, vanished lessons are stale too."""
    wanted, left_out = editions(solutions, lessons)
    refuse(leaks_in_editions(wanted, secrets_in(solutions)))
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
    return stale, left_out


def _files(folder: Path) -> dict[Path, bytes]:
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    kept = [path for path in paths if not LEFT_OUT("", list(path.parts))]
    return {path: _unix_lines(path, (folder / path).read_bytes()) for path in kept}


def _unix_lines(path: Path, data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n") if path.suffix in (".ipynb", ".py") else data
