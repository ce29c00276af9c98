"""The course's step for `nbgrader generate_feedback`."""

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from autograde.cells import is_test, visible_part
from autograde.outputs import Output, error_output, first_error, named_mistake, stream_output


class HideHiddenTests(NbGraderPreprocessor):
    """A test keeps its visible source and its verdict, and loses all that could show a hidden input."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        korean = nb.metadata.get("course", {}).get("language") == "ko"
        for cell in nb.cells:
            if cell.cell_type == "code" and is_test(cell):
                cell.source = visible_part(cell.source)
                cell.outputs = nbformat.from_dict(_verdict(cell.outputs, korean))
        return nb, resources


def _verdict(outputs: list[Output], korean: bool) -> list[Output]:
    printed = "".join(output.get("text", "") for output in outputs[:1])
    passed = [stream_output(printed.splitlines()[0] + "\n")] if printed.startswith("✓") else []
    error = first_error(outputs)
    if error is None:
        return passed
    mistake = named_mistake(error)
    if mistake and error["ename"] != "HiddenTestFailed" and not passed:
        return [error]
    heading = "✗ 숨은 테스트를 통과하지 못했습니다." if korean else "✗ A hidden test failed."
    lines = [heading, *(f"  {line}" for line in (mistake[1].splitlines() if mistake else [error["ename"]]))]
    return [*passed, error_output(error["ename"], "", lines)]
