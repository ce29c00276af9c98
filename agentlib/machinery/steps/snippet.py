"""Records code that no cell holds, such as the code in a task."""

import ast
import hashlib
import io
import linecache
import warnings
from contextlib import redirect_stdout, suppress
from typing import Any

from agentlib.machinery.steps.block import Block
from agentlib.machinery.steps.recording import Recording
from agentlib.settings import offline_only


class _Kept(Block):
    recording: Recording

    def finished(self, recording: Recording) -> None:
        self.recording = recording


def record(code: str, names: dict[str, Any]) -> Recording:
    """It runs offline, among a copy of `names`, so that it sets none of the learner's. An error is its last step."""
    strings = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant | ast.JoinedStr)]
    in_a_string = {number for node in strings for number in range(node.lineno, node.end_lineno or 0)}
    lines = [line if number in in_a_string else f"    {line}" for number, line in enumerate(code.split("\n"))]
    text = "\n".join(["with __steps__:", *lines])
    file = f"<ipython-input-0-{hashlib.sha256(text.encode()).hexdigest()[:12]}>"
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    with warnings.catch_warnings(action="ignore"):  # A task may show a doubtful line on purpose.
        compiled, block = compile(text, file, "exec"), _Kept()
    with offline_only(), redirect_stdout(io.StringIO()), suppress(Exception):
        exec(compiled, {**names, "__name__": "__main__", "__steps__": block})
    return block.recording
