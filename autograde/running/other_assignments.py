"""An assignment that is not a lesson is run by nbgrader, in a Jupyter kernel. This puts that kernel under the guard."""

import tempfile
from pathlib import Path
from typing import Any

from nbgrader.preprocessors import Execute
from traitlets import Bool

from agentlib.languages import say
from autograde.running.guard.refusal import WORDS
from autograde.running.limits import Limits

# IPython only warns when a start-up line fails, so the kernel has to end itself.
START_UP = """
import os, pathlib, sys, tempfile, traceback
try:
    sys.path.append({packages!a})
    from autograde.running import confinement, guard
    sys.path.remove({packages!a})
    readable = confinement.readable_paths([pathlib.Path({private!a})])
    os.environ.clear()
    os.environ.update({variables!a})
    tempfile.tempdir = None
    guard.install(os.getcwd(), readable)
except BaseException:
    traceback.print_exc(file=sys.__stderr__)
    os._exit(1)
"""


class GuardedExecute(Execute):
    extra_arguments: list[str]
    trusted = Bool(False, help=say("노트북을 격리 없이 실행합니다.", "Run the notebooks unconfined.")).tag(config=True)

    def preprocess(self, nb: Any, resources: Any = None, km: Any = None) -> Any:
        if self.trusted:
            return super().preprocess(nb, resources, km)
        folder, given = Path(resources["metadata"]["path"]).resolve(), self.extra_arguments
        kernel = self.kernel_name or nb.metadata.get("kernelspec", {}).get("name") or "python3"
        if kernel not in ("python", "python3"):
            self.log.warning(
                "%s: %s", folder, say(f"{kernel} 커널은 격리하지 못합니다.", f"the kernel {kernel} cannot be confined.")
            )
            return super().preprocess(nb, resources, km)
        with tempfile.TemporaryDirectory(prefix=".home-", dir=folder, ignore_cleanup_errors=True) as home:
            program = START_UP.format(
                packages=str(Path(__file__).parents[2]),
                private=str(folder.parents[2]),
                variables=Limits().environment(Path(home)) | {"NBGRADER_EXECUTION": "autograde"},
            )
            # In hexadecimal, because Jupyter and traitlets each read quotes and braces in their own way.
            line = f"exec(bytes.fromhex('{program.encode().hex()}'), dict())"
            self.extra_arguments = [*given, f"--IPKernelApp.exec_lines={line}"]
            try:
                nb, resources = super().preprocess(nb, resources, km)
            finally:
                self.extra_arguments = given
        errors = [output.get("evalue", "") for cell in nb.cells for output in cell.get("outputs", [])]
        if refusal := next((error[:200] for error in errors if WORDS in error), None):
            self.log.warning(
                "%s",
                say(
                    f"{folder}: 격리 때문에 실패한 셀이 있습니다({refusal}). 믿을 수 있는 노트북이면 `--force --GuardedExecute.trusted=True`로 다시 채점하세요.",
                    f"{folder}: confinement made a cell fail ({refusal}). If you trust the notebook, grade it again with `--force --GuardedExecute.trusted=True`.",
                ),
            )
        return nb, resources
