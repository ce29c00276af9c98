"""A person in the model's place. The simulation still checks each request, and streams each reply.

`wording` puts a request in words, `cards` shows it, and `reading` and `literals` read what comes back.
"""

import threading
import time

from agentlib.blocks import Json
from agentlib.languages import say
from agentlib.machinery import spending
from agentlib.machinery.by_hand import cards
from agentlib.machinery.by_hand.literals import UnclearReply
from agentlib.machinery.by_hand.reading import Doubtful, read_reply
from agentlib.machinery.kernel import runs
from agentlib.offline.errors import SimulationError
from agentlib.offline.script import Reply
from agentlib.pictures.canvas import is_attended, shows_html
from agentlib.settings import IN_BROWSER, must_stay_offline

# On the site, an input box that gave up sooner than this could not be shown at all.
LEAST_SECONDS_WAITED = 5
_one_at_a_time = threading.RLock()


class NoReply(SimulationError):
    def _render_traceback_(self) -> list[str]:
        return [f"✗ {self}"]


class Person:
    def __init__(self) -> None:
        self._asked = 0
        self._last_request: Json = {}

    def __call__(self, request: Json) -> Reply | None:
        """None if nobody should be waited for. A client outlives its cell, so each request decides."""
        if must_stay_offline() or (shows_html() and (not is_attended() or runs.was_queued())):
            spending.show_nobody_asked()
            return None
        with _one_at_a_time:
            self._asked += 1
            cards.show_request(request, self._asked, self._last_request)
            self._last_request = request
            answer = _ask_until_read(request)
            cards.show_reply(answer)
            return answer


def _ask_until_read(request: Json) -> Reply:
    doubted = None
    while True:
        typed = _ask().strip()
        if typed == "STOP":
            raise NoReply(
                say("멈췄습니다. 처음부터 하려면 셀을 다시 실행하세요.", "Stopped. To begin again, run the cell again.")
            )
        try:
            return read_reply(typed, request, is_meant=typed == doubted)
        except Doubtful as why:
            doubted = typed
            again = say(" 그대로 보내려면 똑같이 한 번 더 입력하세요.", " To send it as it is, enter it once more.")
            cards.show_reason(f"{why}{again}")
        except UnclearReply as why:
            cards.show_reason(str(why))


def _ask() -> str:
    while True:
        began = time.monotonic()
        try:
            return input(say("모델의 응답: ", "The model's reply: ")) if shows_html() else _ask_in_a_terminal()
        except (EOFError, OSError):
            # The site's input box waits through a service worker, which a browser ends after some minutes.
            if not (IN_BROWSER and time.monotonic() - began > LEAST_SECONDS_WAITED):
                raise NoReply(
                    say(
                        "응답을 입력받지 못했습니다. 다시 실행하거나, by_hand=True를 빼세요.",
                        "No reply could be read. Run this again, or leave out by_hand=True.",
                    )
                ) from None


def _ask_in_a_terminal() -> str:
    """What is pasted may have many lines, blank ones too."""
    print(
        say(
            "모델의 응답(마침표 하나만 있는 줄로 끝냅니다):", "The model's reply (end it with a line of one full stop):"
        )
    )
    lines: list[str] = []
    while lines != ["STOP"] and (line := input()).strip() != ".":
        lines.append(line)
    return "\n".join(lines)
