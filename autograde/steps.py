"""The course's steps for plain `nbgrader autograde`."""

import functools
import os
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader.preprocessors import Execute, NbGraderPreprocessor
from traitlets import Unicode

from autograde.build import graded_template
from autograde.cells import is_test, notebook_of
from autograde.outputs import error_output, first_error, inert
from autograde.reading import read_saved
from autograde.repair import lay_out, rebuild
from autograde.running.limits import Limits

_template = functools.lru_cache(maxsize=1)(lambda source, lesson, changed: graded_template(source, lesson))


class RepairingExporter(NotebookExporter):
    """Repairs a submission as it is read. One copied cell would otherwise stop the whole class's run."""

    parent: Any

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        coursedir, lesson = self.parent.coursedir, resources["nbgrader"]["notebook"]
        source = Path(coursedir.root, coursedir.source_directory)
        template = _template(source, lesson, (source / lesson / f"{lesson}.ipynb").stat().st_mtime_ns)
        layout = lay_out(read_saved(Path(filename)), template)
        notebook = nbformat.from_dict(notebook_of(rebuild(layout, template), lesson, layout.language))
        resources["metadata"] = {"name": lesson, "path": str(Path(filename).parent)}
        return self.from_notebook_node(notebook, resources, **options)


class ExecuteOffline(Execute):
    """The kernel gets none of the instructor's variables. The config file cannot do this: JupyterLab loads it too."""

    kernel_name = Unicode("python3").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: Any = None, km: Any = None) -> Any:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as self._home:
            return super().preprocess(nb, resources, km)

    def setup_kernel(self, **options: Any) -> Any:
        variables = {name: os.environ[name] for name in ["PYTHONPATH", "NBGRADER_EXECUTION"] if name in os.environ}
        variables |= Limits().environment(Path(self._home)) | {"AGENTLIB_CELL_SECONDS": "20"}
        return super().setup_kernel(**options, env=variables)


class RequireVerdicts(NbGraderPreprocessor):
    """nbgrader reads silence as a pass. A check that never ran is silent."""

    def preprocess_cell(self, cell: NotebookNode, resources: dict, index: int) -> tuple[NotebookNode, dict]:
        if cell.cell_type == "code":
            outputs = inert(list(cell.outputs))
            if (
                is_test(cell)
                and cell.source.startswith("checks.")
                and not first_error(outputs)
                and "✓" not in str(outputs)
            ):
                outputs.append(
                    error_output("CheckFailed", "[not_run] The check did not run.", ["✗ The check did not run."])
                )
            cell.outputs = nbformat.from_dict(outputs)
        return cell, resources
