"""If the answer cell never ran to its end, the check says so, in place of a NameError or an old answer's mistake."""

import re
from typing import Any

from agentlib.checking.mistakes import CheckFailed, Mistake
from agentlib.checking.unfinished import why_unfinished

NOT_DEFINED = Mistake(
    "not_defined",
    ko=("검사할 답을 찾지 못했습니다.", "위의 답 셀을 실행했나요? 이름은 문제에 나온 그대로 썼나요?"),
    en=("There is no answer to check yet.", "Did you run the answer cell above? Is the name spelt as in the task?"),
)
CELL_FAILED = Mistake(
    "cell_failed",
    ko=("답 셀이 오류로 멈춰서 검사할 수 없습니다.", "그 오류를 고치고 답 셀부터 다시 실행하세요."),
    en=("Your answer cell stopped with an error.", "Fix that error, run the cell again, and then run this check."),
)
DEFINITION = re.compile(r"^(?:(?:async +)?def +|class +)(\w+)|^(\w+) *(?::[^=\n]+)?=(?!=)", re.MULTILINE)

_explanations: dict[str, Mistake] = {}
# For each name that its last cell failed to define, that cell's error, or None if it no longer tries to.
_unfinished: dict[str, BaseException | None] = {}
# For each name, the id of the cell that defined it last.
_homes: dict[str, str] = {}
# For each name, the text of that cell.
_sources: dict[str, str] = {}
_dropped: list[str] = []
_before: dict[str, Any] = {}
_checked: list[str] = []
_running = ""


def defined_names(source: str) -> set[str]:
    """By pattern, so that it also works on code with a syntax error."""
    return {function or variable for function, variable in DEFINITION.findall(source)}


def explain_error(pattern: str, mistake: Mistake) -> None:
    """Name the mistake behind an error that the answer cell itself raises, by a regex on its text."""
    _explanations[pattern] = mistake


def cell_started(source: str, names: dict[str, Any], cell_id: str = "") -> None:
    global _running
    _running = source
    _before.clear()
    _before.update({name: names.get(name) for name in defined_names(source)})
    _sources.update(dict.fromkeys(_before, source))
    _dropped[:] = [name for name, home in _homes.items() if home == cell_id and name not in _before]
    _before.update({name: names.get(name) for name in _dropped})
    _homes.update(dict.fromkeys(_before if cell_id else (), cell_id))
    _checked[:] = re.findall(r"\w+", "".join(re.findall(r"(?m)^checks\.\w+(\(.*)", source)[:1]))


def cell_ended(error: BaseException | None, names: dict[str, Any]) -> None:
    for name, old in _before.items():
        _unfinished.pop(name, None)
        if (error or (name in _dropped and callable(old))) and names.get(name) is old:
            _unfinished[name] = error


def forget() -> None:
    _homes.clear()
    _sources.clear()
    _unfinished.clear()


def running_source() -> str:
    return _running


def source_of(name: str) -> str:
    return _sources.get(name, "")


def why_outdated() -> CheckFailed | None:
    return next((why_undefined(name) for name in _checked if name in _unfinished), None)


def why_undefined(name: str) -> CheckFailed:
    error = _unfinished.get(name)
    if error is None:
        return CheckFailed(NOT_DEFINED, [f"NameError: {name}"])
    if isinstance(error, NotImplementedError):
        return why_unfinished(error)
    text = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
    mistake = next((found for pattern, found in _explanations.items() if re.search(pattern, text)), CELL_FAILED)
    return CheckFailed(mistake, [text])
