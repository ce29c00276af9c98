"""Runs a released lesson's examples in a real kernel, for the page that shows it without running it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from agentlib.languages import say
from autograde import CourseError, files
from autograde.notebook.cells import Cell, has_tag, is_answer, is_test
from autograde.notebook.outputs import Output
from autograde.notebook.reading import parse
from course.site.downloads import cached, digest
from course.student.progress import agentlib_digest

MOST_SECONDS = 300


def needs_the_student(cell: Cell) -> bool:
    is_tagged = has_tag(cell, "uses-answer") or has_tag(cell, "hand-in")
    return is_answer(cell) or is_test(cell) or is_tagged or "agentlib.progress()" in cell["source"]


def outputs_of(lesson: str, content: dict[Path, bytes]) -> dict[str, list[Output]]:
    """By cell id. `content` is the lesson's folder."""

    def fill(folder: Path) -> None:
        (folder / "outputs.json").write_bytes(_run(lesson, content))

    key = digest(agentlib_digest(), *(content[path] for path in sorted(content)))
    return files.read_record(cached(f"{lesson}-{key}", fill) / "outputs.json", {})


def _run(lesson: str, content: dict[Path, bytes]) -> bytes:
    cells = parse(content[Path(f"{lesson}.ipynb")]).cells
    examples = [cell for cell in cells if cell["cell_type"] == "code" and not needs_the_student(cell)]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell["source"]) for cell in examples])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(scratch).resolve()
        for path, data in content.items():
            files.write_whole(home / lesson / path, data)
        # With no folders to look in, the kernel is this very Python.
        kernels = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        client = NotebookClient(
            notebook, kernels, allow_errors=True, timeout=MOST_SECONDS, startup_timeout=MOST_SECONDS
        )
        environment = os.environ | {"AGENTLIB_OFFLINE": "1", "PYTHONUTF8": "1", "IPYTHONDIR": str(home / "ipython")}
        try:
            client.execute(cwd=home / lesson, env=environment, cleanup_kc=True, stderr=subprocess.DEVNULL)
        except (CellTimeoutError, DeadKernelError):
            raise CourseError(
                say(
                    f"{lesson}의 예제 하나가 끝나지 않거나 커널을 죽입니다. 노트북에서 실행해 보고 고치세요.",
                    f"An example in {lesson} does not end, or kills the kernel. Run it in the notebook, and mend it.",
                )
            ) from None
    outputs = files.as_json({cell["id"]: ran.outputs for cell, ran in zip(examples, notebook.cells, strict=True)})
    # The site is public, and this computer's folders are not.
    for private, shown in {sys.executable: "python", str(home): "work"}.items():
        outputs = outputs.replace(files.as_json(private).strip(b'"\n'), shown.encode())
    return outputs
