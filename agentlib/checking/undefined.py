"""A check cannot start if the answer was never defined. This says why, in place of a NameError."""

import re

from agentlib.checking.mistakes import NO_CODE, CheckFailed, Mistake, NotAttempted

NOT_DEFINED = Mistake(
    "not_defined",
    ko=("검사할 답을 찾지 못했습니다.", "위의 답 셀을 실행했나요? 이름은 문제에 나온 그대로 썼나요?"),
    en=(
        "There is no answer to check yet.",
        "Did you run the answer cell above? Is the name spelt as in the task?",
    ),
)
CELL_FAILED = Mistake(
    "cell_failed",
    ko=("답 셀이 오류로 멈춰서 검사할 수 없습니다.", "그 오류를 고치고 답 셀부터 다시 실행하세요."),
    en=(
        "Your answer cell stopped with an error.",
        "Fix that error, run the cell again, and then run this check.",
    ),
)

failed_cells: list[tuple[str, BaseException]] = []
_explanations: dict[str, Mistake] = {}


def explain_error(pattern: str, mistake: Mistake) -> None:
    """Name the mistake behind an error that the answer cell itself raises, by a regex on its text."""
    _explanations[pattern] = mistake


def why_undefined(name: str) -> CheckFailed:
    definition = re.compile(
        rf"^(?:(?:async )?def|class) {re.escape(name)}\b|^{re.escape(name)} *=", re.MULTILINE
    )
    error = next((error for source, error in reversed(failed_cells) if definition.search(source)), None)
    if error is None:
        return CheckFailed(NOT_DEFINED, [f"NameError: {name}"])
    if isinstance(error, NotImplementedError):
        return NotAttempted(NO_CODE)
    text = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
    mistake = next(
        (found for pattern, found in _explanations.items() if re.search(pattern, text)), CELL_FAILED
    )
    return CheckFailed(mistake, [text])
