"""The error that ends an endless loop, whichever watchdog raises it."""

import opcode
import sys
from types import FrameType
from typing import Any

from agentlib.languages import say


def is_students(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") == "__main__"


class EndlessLoop(BaseException):
    """Not an Exception, so that `except Exception` in the loop lets it through."""

    def __init__(self) -> None:
        # A bare `except:` would still swallow it, so every later line of the student's raises again.
        frame: FrameType | None = sys._getframe()
        while frame:
            if is_students(frame):
                frame.f_trace = _raise_again
            frame = frame.f_back
        # Python turns tracing off when a tracer raises. The profile hook turns it back on.
        sys.setprofile(lambda *event: sys.settrace(lambda *call: None))

    def _render_traceback_(self) -> list[str]:
        return [
            say(
                "✗ 이 셀이 끝나지 않아 멈췄습니다. 반복문의 조건이 언젠가는 거짓이 되는지 살펴보세요.",
                "✗ This cell was stopped because it did not end. Does your loop's condition ever turn false?",
            )
        ]


def _raise_again(frame: FrameType, event: str, argument: Any) -> Any:
    # Raising as a `with` begins to tidy up would skip its `__exit__`.
    next_operations = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 4 : 2]
    if event == "line" and opcode.opmap["WITH_EXCEPT_START"] not in next_operations:
        raise EndlessLoop
    return _raise_again
