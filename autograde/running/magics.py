"""IPython, for a cell with `%`, `!` or another of its additions to Python."""

import functools
import re
import subprocess
from types import ModuleType
from typing import Any

from autograde.running.guard.refusal import unraised


def may_be_ipython(source: str) -> bool:
    """A magic, a shell command, a `?`, a pasted prompt, an indented cell, or one line such as `pip install x`."""
    is_one_line = "\n" not in source.strip()
    return is_one_line or bool(re.search(r"(?m)(^|=) *[%!?]|\?$|^(>>>|In \[)|\A\s*^[ \t]+\S", source))


@functools.cache
def shell_for(module: ModuleType) -> Any:
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class Shell(InteractiveShell):
        def system(self, cmd: str) -> None:
            """`!ls`, through a pipe: IPython's own way needs a terminal device, which confinement refuses."""
            command = self.var_expand(cmd, depth=1)
            try:
                process = subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            except PermissionError as refusal:
                # A command that fails does not end its cell. pip has no index here, so it would have done nothing.
                print(refusal)
                if not re.search(r"\bpip3? install\b", command):
                    unraised.append(refusal)
                self.user_ns["_exit_code"] = 126
                return
            with process:
                assert process.stdout
                print(process.stdout.read(100_000).decode("utf-8", "replace"), end="")
            self.user_ns["_exit_code"] = process.returncode

        def ask_exit(self) -> None:
            """`exit()` ends nothing."""

        def enable_gui(self, gui: Any = None) -> None:
            """There is no screen."""

    config = Config({"HistoryManager": {"enabled": False}, "InteractiveShell": {"colors": "nocolor"}})
    shell: Any = Shell.instance(config=config, user_module=module, user_ns=vars(module))
    # With no screen it has nothing to do, and it must not stop the rest of its cell.
    shell.register_magic_function(lambda line: None, "line", "matplotlib")
    return shell
