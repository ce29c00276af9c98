"""The story of lesson 27: a small world in which the desk can be killed at any moment. The notebook reaches it through checks.py."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import agentlib
from agentlib import failure, say, shop, show_flow
from agentlib.blocks import Json
from agentlib.offline.desk import desk as simulated_model
from agentlib.offline.script import Reply


class Crash(BaseException):
    """The program was killed. It is no Exception, so that a tool's `except Exception` cannot survive it."""


class Waiting(Exception):
    """A call has no result yet, because a person has not answered."""


class KeyReused(ValueError):
    """The bank has seen this key, with another order."""


class NotJson(TypeError):
    """A store was handed something that JSON cannot hold."""


class Disk:
    """Keeps JSON text, as a file would, so nothing that is loaded is an alias of what was saved."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def save(self, name: str, value: Any) -> None:
        try:
            self._texts[name] = json.dumps(value)
        except TypeError as error:
            raise NotJson(error) from None

    def load(self, name: str) -> Any:
        return json.loads(self._texts.get(name, "null"))


class Bank:
    def __init__(self, moment: Callable[[str], None]) -> None:
        self.payments: list[str] = []
        self._receipts: dict[str, Json] = {}
        self._moment = moment

    def pay(self, order_id: str, key: str | None = None) -> Json:
        self._moment(say("지급 직전", "just before paying"))
        if key in self._receipts:
            receipt = self._receipts[key]
            if receipt["order_id"] != order_id:
                raise KeyReused(say(f"{key!r} 키는 다른 주문에 쓰였습니다", f"the key {key!r} was used for another order"))
        else:
            self.payments.append(order_id)
            receipt = {"order_id": order_id, "receipt": len(self.payments)}
            if key is not None:
                self._receipts[key] = receipt
        self._moment(say("지급 직후", "just after paying"))
        return dict(receipt)


class World:
    """All that outlives the desk's program: a store and a bank. The program dies once, at moment `crash_at`."""

    def __init__(self, crash_at: int | None = None, store: Any = None) -> None:
        self.moments: list[str] = []
        self.died_at: int | None = None
        self._crash_at, self._is_dead = crash_at, False
        self._disk = Disk() if store is None else store
        self.store = SimpleNamespace(save=self._save, load=self._disk.load)
        self.bank = Bank(self.moment)

    def moment(self, what: str) -> None:
        # A killed program runs no `finally`, so nothing may be saved or paid on the way out.
        if self._is_dead:
            raise Crash(say("world.restart()를 호출하기 전에는 아무것도 할 수 없습니다", "nothing works until world.restart()"))
        self.moments.append(what)
        if len(self.moments) == self._crash_at:
            self._is_dead, self.died_at = True, self._crash_at
            raise Crash(what)

    def restart(self) -> None:
        self._is_dead = False

    def _save(self, name: str, value: Any) -> None:
        self.moment(say("저장 직전", "just before saving"))
        self._disk.save(name, value)
        self.moment(say("저장 직후", "just after saving"))


class DraftDesk:
    """Lesson 12's way: the history takes a turn only once it has ended well."""

    def __init__(self, script: Sequence[Any], bank: Bank) -> None:
        self.client = agentlib.client(script, max_retries=0)
        self.functions: dict[str, Callable[..., Any]] = {"get_order": shop.get_order, "refund_order": bank.pay}
        self.history: list[Any] = []

    def ask(self, text: str) -> None:
        draft = [*self.history, {"role": "user", "content": text}]
        for _ in range(10):
            response = self.client.messages.create(model=agentlib.MODEL, max_tokens=1024, tools=shop.schemas(*self.functions), messages=draft)
            draft.append(response.to_param())
            if response.stop_reason == "end_turn":
                self.history = draft
            if response.stop_reason != "tool_use":
                return
            calls = [block for block in response.content if block.type == "tool_use"]
            draft.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": block.id, "content": str(self.functions[block.name](**block.input))} for block in calls]})


def paid_then_down() -> list[Any]:
    """A script: the simulation looks the order up and refunds it, and then the API is overloaded."""
    return [simulated_model, simulated_model, failure(529)]


def empty_folder(name: str) -> Path:
    """A folder in output/, without what an earlier run of the cell left in it."""
    folder = Path("output") / name
    folder.mkdir(parents=True, exist_ok=True)
    for path in list(folder.rglob("*")):
        if path.is_file():
            path.unlink()
    return folder


def draw_resume() -> None:
    no = say("아니요", "no")
    show_flow(
        [
            say("저장된 대화 기록을 불러온다", "Load the saved history"),
            (say("마지막 메시지에 남은 일이 있는가?", "Does its last message leave anything to do?"), no, say("저장된 답을 반환한다", "Return the saved answer")),
            say("한 가지만 한다: 모델에게 묻거나, 호출에 답한다", "Do one thing: ask the model, or answer its calls"),
            say("새 메시지를 붙여 저장한다", "Add the new message, and save"),
        ],
        repeat_from=1,
        repeat_label=say("어디서 죽어도 맨 위에서 다시 시작하면 된다", "wherever it dies, it can start again from the top"),
    )


@dataclass
class Run:
    """A saved run, the replies that it should go on to ask for, and the stop or exception that should end it."""

    saved: list[Reply]
    script: list[Any]
    ends: Any
    answered: bool = True
    max_steps: int | None = None
