"""Was a `raise NotImplementedError()` untouched, or left behind beside an answer?"""

import ast
import linecache
import traceback

from agentlib.checking.mistakes import LEFT_RAISE, NO_CODE, STOPS_AT_RAISE, CheckFailed, Mistake, NotAttempted
from agentlib.machinery.watchdog import is_students


def why_unfinished(error: NotImplementedError) -> CheckFailed:
    """A statement above the starter's comment may have been given, so only one below it is surely the learner's."""
    for frame, number in list(traceback.walk_tb(error.__traceback__))[-1:]:
        lines = linecache.getlines(frame.f_code.co_filename)
        others = [other.lineno for other in _block_at("".join(lines), number or 0) if other.lineno != number]
        is_under_the_comment = "# YOUR CODE HERE" in "".join(lines[(number or 0) - 2 :][:1])
        if others and (max(others) > (number or 0) or not is_under_the_comment):
            return CheckFailed(LEFT_RAISE, [line.rstrip() for line in lines[max((number or 0) - 3, 0) : number]])
        if others:
            return NotAttempted(STOPS_AT_RAISE)
    return NotAttempted(_blank_helper(error) or NO_CODE)


def _blank_helper(error: NotImplementedError) -> Mistake | None:
    """Someone whose answer calls a blank one, from another cell, must be told which is meant."""
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__) if is_students(frame)]
    functions = [code for code in codes if not code.co_name.startswith("<")]
    if len(functions) < 2 or functions[0].co_filename == functions[-1].co_filename:
        return None
    caller, blank = functions[0].co_qualname, functions[-1].co_qualname
    return Mistake(
        NO_CODE.name,
        ko=(f"`{caller}`에서 호출하는 `{blank}` 함수가 아직 비어 있습니다.", NO_CODE.ko[1]),
        en=(f"`{caller}` calls `{blank}`, which is not written yet.", NO_CODE.en[1]),
    )


def _block_at(source: str, number: int) -> list[ast.stmt]:
    try:
        blocks = [getattr(node, "body", None) for node in ast.walk(ast.parse(source))]
    except SyntaxError:
        return []
    for block in (block for block in blocks if isinstance(block, list)):
        if any(isinstance(statement, ast.Raise) and statement.lineno == number for statement in block):
            given = (ast.Import, ast.ImportFrom)
            return [s for s in block if not isinstance(s, given) and not ast.unparse(s).startswith(("'", '"'))]
    return []
