"""A cell's outputs, in the notebook's own format."""

import re
from typing import Any

Output = dict[str, Any]
MOST_CHARACTERS = 20_000
MOST_OUTPUTS = 100


def error_output(name: str, value: str, lines: list[str]) -> Output:
    return {"output_type": "error", "ename": name, "evalue": value, "traceback": lines}


def stream_output(text: str) -> Output:
    return {"output_type": "stream", "name": "stdout", "text": text}


def first_error(outputs: list[Output]) -> Output | None:
    return next((output for output in outputs if output["output_type"] == "error"), None)


def named_mistake(error: Output) -> tuple[str, str] | None:
    """The mistake's name and its sentences, if a check raised this error."""
    named = re.match(r"\[(\w+)\] (.*)", error["evalue"], re.DOTALL)
    is_ours = error["ename"] in ("CheckFailed", "HiddenTestFailed", "NotAttempted")
    return (named[1], named[2]) if named and is_ours else None


def inert(outputs: Any, remove: str = "") -> list[Output]:
    """Student code made these, so only well-formed plain text is kept, and only so much of it.

    stderr goes too: nbgrader would give 0 for a mere warning.
    """
    kept: list[Output] = []
    verdict: list[Output] = []
    room = MOST_CHARACTERS
    for output in outputs if isinstance(outputs, list) else []:
        match output:
            case {"output_type": "error", "ename": name, "evalue": value, "traceback": list(lines)}:
                verdict = [
                    error_output(_text(name, 100), _text(value, 2000), [_text(line, 2000) for line in lines[-100:]])
                ]
                break
            case {"output_type": "execute_result", "data": {"text/plain": str(text)}}:
                data = {"text/plain": _text(text, MOST_CHARACTERS)}
                verdict = [{"output_type": "execute_result", "data": data, "metadata": {}, "execution_count": None}]
                continue
            case {"output_type": "stream", "name": "stdout", "text": str(text)}:
                text = text.replace(remove, "")
            case {"output_type": "display_data", "data": {"text/plain": str(text)}}:
                text += "\n"
            case _:
                continue
        if text and room > 0 and len(kept) < MOST_OUTPUTS:
            kept.append(stream_output(_text(text, room)))
            room -= len(text)
    return kept + verdict


def _text(value: Any, most: int) -> str:
    # A lone surrogate cannot be written to a file.
    text = str(value)[: most + 1].encode("utf-8", "replace").decode()
    return text if len(text) <= most else text[:most] + "\n… (cut short)\n"
