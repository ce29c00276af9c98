# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 27."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import anthropic
from story import (  # noqa: F401
    Crash,
    Disk,
    DraftDesk,
    KeyReused,
    NotJson,
    Run,
    Waiting,
    World,
    draw_resume,
    empty_folder,
    paid_then_down,
)

import agentlib
from agentlib import call, failure, reply, say, shop
from agentlib.blocks import Json, blocks_of
from agentlib.checking import CheckFailed, Mistake, Trial, check, meaning, predict, same
from agentlib.offline.errors import ScriptExhausted, broken_rule
from agentlib.offline.script import Call, Failure, Reply

THREE_COUNTS = Mistake(
    "three_counts",
    ko=("정수 세 개가 든 리스트가 아닙니다.", "a, b, c에서 죽었을 때의 지급 횟수를 차례로 적으세요."),
    en=("That is not a list of three whole numbers.", "Give the number of payments for a crash at a, at b and at c, in that order."),
)
RESTART_LEFT_OUT = Mistake(
    "restart_left_out",
    ko=("죽은 순간까지의 지급만 셌습니다.", "재시작한 뒤 함수가 처음부터 한 번 더 실행됩니다. 그때 나가는 돈도 더하세요."),
    en=("Those are the payments up to the crash only.", "After the restart, the function runs once more from the top. Add what that run pays."),
)
NOTE_TRUSTED = Mistake(
    "note_trusted",
    ko=("어디서 죽어도 한 번만 지급된다고 보았습니다.", "두 번째 실행이 보는 것은 메모뿐입니다. 메모와 은행의 지급 내역이 어긋나는 때는 없나요?"),
    en=("You expect one payment wherever it dies.", "The second run sees only the note. Is there a point at which the note and the bank disagree?"),
)
MISCOUNTED = Mistake(
    "miscounted",
    ko=("실제 지급 횟수와 다릅니다.", "지점마다 두 가지를 적어 보세요. 돈은 나갔나요? 메모는 남았나요? 그런 다음 `if`부터 다시 따라가세요."),
    en=("That is not how often it pays.", "For each point, write down two things: has the money left, and is the note there? Then follow it again from the `if`."),
)


def payments_after(order: Sequence[str], crash_at: int, runs: int) -> int:
    world = World(crash_at)
    acts = {"pay": partial(world.bank.pay, "A-1001"), "note": partial(world.store.save, "A-1001", "paid")}
    for _ in range(runs):
        with suppress(Crash):
            for act in order if world.store.load("A-1001") is None else ():
                acts[act]()
        world.restart()
    return len(world.bank.payments)


@check(ko="맞습니다. 어느 순서에도 위험한 지점이 하나씩 있습니다.", en="Right. Either way round, there is one point at which it goes wrong.")
def crash_points(pay_first: Any, note_first: Any) -> None:
    for name, answer, order in [("pay_first", pay_first, ("pay", "note")), ("note_first", note_first, ("note", "pay"))]:
        if type(answer) not in (list, tuple) or [type(count) for count in answer] != [int] * 3:
            raise CheckFailed(THREE_COUNTS, [f"{name} = {answer!r}"])
        before, truth = ([payments_after(order, moment, runs) for moment in (1, 2, 4)] for runs in (1, 2))
        predict(name, list(answer), truth, MISCOUNTED, [(before, RESTART_LEFT_OUT), ([1, 1, 1], NOTE_TRUSTED)])


PAID_TWICE = Mistake(
    "paid_twice",
    ko=("같은 호출을 되풀이했더니 돈이 또 나갔습니다.", "은행은 키가 같아야 같은 요청인 줄 압니다. 두 번의 실행에서 은행이 받은 키는 각각 무엇인가요?"),
    en=("Repeating the same call paid again.", "The bank knows a repeat only by its key. Which key did it get on each of the two runs?"),
)
NEVER_PAID = Mistake(
    "never_paid",
    ko=("호출이 끝났는데 그 주문의 돈은 나가지 않았습니다.", "메모가 있다고 지급까지 끝난 것은 아닙니다. 확실히 아는 쪽은 은행뿐이고, 같은 키로는 몇 번을 요청해도 안전합니다."),
    en=("The call ended, and that order has not been paid.", "A note does not prove a payment. Only the bank knows, and with the same key it is safe to ask again."),
)
RIGHTFUL_CALL_REFUSED = Mistake(
    "rightful_call_refused",
    ko=("거부하면 안 되는 호출에서 `ValueError`가 났습니다.", "거부할 것은 같은 주문에 다른 키로 온 호출뿐입니다. 처음 온 호출, 같은 호출의 반복, 다른 호출을 메모로 구별할 수 있나요?"),
    en=("A call that must go through raised `ValueError`.", "Only another key for the same order is refused. Can your note tell a first call, a repeat and a different call apart?"),
)
KEY_FOR_TWO_ORDERS = Mistake(
    "key_for_two_orders",
    ko=("서로 다른 주문에 같은 키를 써서 은행이 거부했습니다.", "키는 같은 호출을 되풀이할 때만 같아야 합니다."),
    en=("The bank refused one key for two different orders.", "A key must be the same for a repeat, and for nothing else."),
)
NO_RECEIPT = Mistake(
    "no_receipt",
    ko=("은행의 영수증을 반환하지 않았습니다.", "첫 실행의 반환값은 크래시와 함께 사라졌을 수 있습니다. 되풀이된 호출도 같은 영수증을 돌려줘야 고객에게 알릴 수 있습니다."),
    en=("It did not return the bank's receipt.", "What the first run returned may have died with it. A repeat must give the same receipt, or the customer is never told."),
)
OTHER_KEY_ACCEPTED = Mistake(
    "other_key_accepted",
    ko=("이미 지급한 주문인데 다른 키로 온 호출을 거부하지 않았습니다.", "키가 다르면 은행은 새 요청으로 봅니다. 돈이 나가기 전에 이 주문이 어느 키의 것인지 메모에 남아 있나요?"),
    en=("A call with another key was not refused, though the order had been paid.", "To the bank, another key is a new request. Before any money leaves, does your note say which key this order belongs to?"),
)


def why_refused(error: Exception) -> Mistake | None:
    return KEY_FOR_TWO_ORDERS if isinstance(error, KeyReused) else RIGHTFUL_CALL_REFUSED if type(error) is ValueError else None


def expect_paid(trial: Trial, code: str, paid: list[str]) -> None:
    trial.run(f"receipt = {code}")
    trial.expect("bank.payments", paid, lambda payments: PAID_TWICE if payments.count(paid[-1]) > 1 else NEVER_PAID)
    trial.expect("receipt", {"order_id": paid[-1], "receipt": len(paid)}, NO_RECEIPT)


@check(ko="어디서 죽어도 한 번만 지급하고, 같은 영수증을 돌려줍니다.", en="Wherever it dies, it pays once and gives the same receipt.")
def double_payment(refund_once: Any, orders: Sequence[str] = ("A-1001", "A-1002"), keys: Sequence[str] = ("key-10", "key-1", "key-3")) -> None:
    first, rival, other = (f"refund_once(store, bank, {order!r}, {key!r})" for order, key in zip([orders[0], *orders], keys, strict=True))

    def begin(crash_at: int | None) -> tuple[World, Trial]:
        world = World(crash_at)
        trial = Trial(why_refused, refund_once=refund_once, store=world.store, bank=world.bank)
        with suppress(Crash):
            trial.run(first) if crash_at else expect_paid(trial, first, [orders[0]])
        if world.died_at:
            trial.note(f"{first} 실행 중 {world.moments[-1]}에 죽고, 재시작합니다", f"{first} dies {world.moments[-1]}, and the program restarts")
        world.restart()
        return world, trial

    moments = range(1, len(begin(None)[0].moments) + 1)
    for crash_at in [*moments, None]:
        expect_paid(begin(crash_at)[1], first, [orders[0]])
    for crash_at in [None, *moments]:
        world, trial = begin(crash_at)
        if world.bank.payments:
            trial.expect_error(rival, ValueError, lambda error: None if error else OTHER_KEY_ACCEPTED)
            trial.note(f"{rival} 호출은 ValueError를 냅니다", f"{rival} raises ValueError")
            trial.expect("bank.payments", [orders[0]], OTHER_KEY_ACCEPTED)
            expect_paid(trial, first, [orders[0]])
            expect_paid(trial, other, list(orders))
            for stranger in (rival, f"refund_once(store, bank, {orders[0]!r}, {keys[0] + '0'!r})"):
                trial.expect_error(stranger, ValueError, lambda error: None if error else OTHER_KEY_ACCEPTED)
            trial.expect(first, {"order_id": orders[0], "receipt": 1}, NO_RECEIPT)
            trial.expect("bank.payments", list(orders), PAID_TWICE)


MISSING_NOT_NONE = Mistake(
    "missing_not_none",
    ko=("이 폴더에 저장한 적 없는 이름인데 `None`을 반환하지 않습니다.", "처음 시작하는 실행에는 파일이 없습니다. 그때 `load`가 어느 줄을 지나 무엇을 반환하는지 따라가 보세요."),
    en=("A name that was never saved in this folder does not give `None`.", "A new run has no file yet. Follow which lines `load` then takes, and what it returns."),
)
LOADED_AS_TEXT = Mistake(
    "loaded_as_text",
    ko=("저장한 값이 문자열이 되어 돌아옵니다.", "파일에 쓸 때 JSON으로 바꿨다면, 읽을 때는 되돌려야 합니다."),
    en=("The value comes back as text.", "What is turned into JSON on the way to the file must be turned back on the way out."),
)
NOT_WHAT_WAS_SAVED = Mistake(
    "not_what_was_saved",
    ko=("그 이름으로 마지막에 저장한 값이 나오지 않습니다.", "이름마다 파일이 따로 있나요? `save`가 마지막에 남기는 파일과 `load`가 읽는 파일은 같은가요?"),
    en=("That is not the value last saved under that name.", "Has each name a file of its own? Is the file that `save` leaves the one that `load` reads, and does `load` return it?"),
)
NOT_IN_THE_FOLDER = Mistake(
    "not_in_the_folder",
    ko=("폴더를 복사해서 열었더니 저장한 값이 없습니다.", "변수에 든 것은 프로그램과 함께 사라집니다. 값은 모두 `self.folder` 안의 파일에 있어야 합니다."),
    en=("A copy of the folder does not hold what was saved.", "What is in a variable dies with the program. Every value must be in a file inside `self.folder`."),
)
HALF_SAVED = Mistake(
    "half_saved",
    ko=("`save` 도중의 어느 한 순간에 죽으면 옛 값도 새 값도 읽을 수 없게 됩니다.", "그 순간에는 `load`가 읽는 파일이 없거나 덜 쓰여 있습니다. 그 파일에 바로 쓸 때뿐 아니라, 먼저 지우거나 복사해 덮을 때, 임시 파일을 닫기 전에 바꿔 끼울 때도 그렇게 됩니다."),
    en=("There is a moment in `save` at which a crash leaves neither the old value nor the new.", "At that moment the file that `load` reads is missing or unfinished. Writing straight to it does that. So does deleting it first, copying over it, or swapping in a draft that is still open."),
)
DRAFT_READ = Mistake(
    "draft_read",
    ko=("크래시 뒤에도 저장된 파일은 온전한데, 옆에 남은 임시 파일 때문에 `load`가 틀립니다.", "임시 파일은 쓰다 만 것일 수 있습니다. `load`는 완성된 파일 하나만 보게 하세요."),
    en=("After a crash the saved files are whole, but a draft that is left beside them misleads `load`.", "A draft may be half written. Let `load` look only at the one finished file."),
)
DRAFT_IN_THE_WAY = Mistake(
    "draft_in_the_way",
    ko=("크래시가 남긴 폴더에서는 다음 `save`가 제대로 되지 않습니다.", "쓰다 만 임시 파일이 남아 있을 수 있습니다. 다음 `save`는 그 파일을 처음부터 덮어써야 합니다."),
    en=("In the folder that a crash leaves, the next `save` does not work.", "A half-written draft may still be there. The next `save` has to write over it from the start."),
)
EMPTY_VALUE_LOST = Mistake(
    "empty_value_lost",
    ko=("`0`이나 `[]`처럼 거짓 같은 값이 그대로 돌아오지 않습니다.", "그런 값도 저장한 값입니다. `if value`나 `or`가 그것을 없는 값처럼 다루지 않나요?"),
    en=("A falsy value, such as `0` or `[]`, does not come back.", "It was saved like any other. Does an `if value` or an `or` treat it as nothing?"),
)
OTHER_NAME_CHANGED = Mistake(
    "other_name_changed",
    ko=("한 이름에 저장했더니 다른 이름의 값이 달라졌습니다.", "임시 파일까지 포함해, 두 이름이 같은 파일을 쓰는 일이 없어야 합니다. `name`에는 `-`와 `_`가 들어갈 수 있지만 점은 들어가지 않습니다."),
    en=("Saving under one name changed the value of another.", "No two names may share a file, drafts included. A `name` can hold `-` and `_`, but never a dot."),
)
KEPT_IN_MEMORY = Mistake(
    "kept_in_memory",
    ko=("`load`가 지금 그 폴더의 파일에 없는 값을 반환합니다.", "변수에 기억해 둔 값은 다른 `Store`가 저장하면 낡은 값이 됩니다. 매번 `self.folder`의 파일에서 읽으세요."),
    en=("`load` gives a value that is not in that folder's files now.", "What a variable remembers goes stale when another `Store` saves. Read from `self.folder` every time."),
)


def files_in(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def folder_of(files: dict[Path, bytes], folder: Path) -> Path:
    folder.mkdir()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@contextmanager
def watching(folder: Path) -> Iterator[list[dict[Path, bytes]]]:
    """Every state that the folder passes through, which is what a crash could leave, however the answer writes."""
    states, before = [files_in(folder)], sys.getprofile()

    def look(frame: Any, event: str, function: Any) -> None:
        # Only a call into C can change a file, and none that works on plain data does.
        if event == "c_return" and not isinstance(getattr(function, "__self__", None), str | list | dict):
            with suppress(OSError):
                states.extend(state for state in [files_in(folder)] if state != states[-1])

    sys.setprofile(look)
    try:
        yield states
    finally:
        sys.setprofile(before if callable(before) else None)


def why_not_loaded(value: Any, got: Any) -> Mistake:
    if not value and not (type(got) is str and got in (str(value), json.dumps(value))):
        return EMPTY_VALUE_LOST
    return LOADED_AS_TEXT if type(got) is str and got in (str(value), json.dumps(value), json.dumps(value, ensure_ascii=False)) else NOT_WHAT_WAS_SAVED


ASKED = {"role": "user", "content": "환불해 주세요"}
SAVES = [("run-1", [ASKED]), ("A-1001", "key-1"), ("run_2", {"answer": None}), ("run-1", [ASKED, {"role": "assistant", "content": []}]), ("run_2", [])]
SAVES += [("run_2", 0), ("run_2", ""), ("run_2", False), ("A-1001", None)]
# Names that a careless draft of "run" might take, or that begin as it does.
NEIGHBOURS = ["run_tmp", "run-tmp", "run_temp", "run_new", "run_draft", "tmp_run", "_run", "tmp", "temp", "draft", "run-1", "run"]


@check(ko="저장한 값이 그대로 돌아오고, 저장 도중에 죽어도 깨지지 않습니다.", en="What is saved comes back, and a crash while saving breaks nothing.")
def save_load(Store: Any, saves: Sequence[tuple[str, Any]] = SAVES) -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = folder_of({}, Path(scratch) / "runs")
        trial = Trial(lambda error: MISSING_NOT_NONE if isinstance(error, FileNotFoundError) else None, Store=Store, folder=folder)
        trial.expect(f"Store(folder).load({saves[0][0]!r})", None, MISSING_NOT_NONE)
        trial = Trial(Store=Store, folder=folder)
        trial.run("store = Store(folder)")
        kept: Json = {}
        crashes = []
        for name, value in saves:
            with watching(folder) as states:
                trial.run(f"store.save({name!r}, {value!r})")
            crashes += [(state, why_broken(states[0], state, files_in(folder)), name, kept.get(name), value) for state in states[1:]]
            kept[name] = value
            trial.expect(f"store.load({name!r})", value, partial(why_not_loaded, value))
            for each, latest in kept.items():
                trial.expect(f"store.load({each!r})", latest, lambda got: OTHER_NAME_CHANGED)
        trial.names |= {"copy": folder_of(files_in(folder), Path(scratch) / "copy"), "empty": folder_of({}, Path(scratch) / "empty")}
        trial.note("copy는 folder의 복사본, empty는 빈 폴더입니다", "copy is a copy of folder, and empty is an empty folder")
        for name, value in kept.items():
            trial.expect(f"Store(copy).load({name!r})", value, lambda got: NOT_IN_THE_FOLDER)
            trial.expect(f"Store(empty).load({name!r})", None, KEPT_IN_MEMORY)
        trial.run(f"Store(folder).save({name!r}, ['newer'])")
        trial.expect(f"store.load({name!r})", ["newer"], lambda got: KEPT_IN_MEMORY)
        try_neighbours(Store, folder_of({}, Path(scratch) / "neighbours"))
        for number, (state, mistake, name, old, new) in enumerate(crashes):
            trial = Trial(mistake, Store=Store, folder=folder_of(state, Path(scratch) / str(number)))
            sizes = {str(path): len(content) for path, content in state.items()}
            trial.note(f"save({name!r}, …) 도중에 죽었습니다. 남은 파일의 크기: {sizes}", f"it died during save({name!r}, …), leaving files of these sizes: {sizes}")
            code = f"Store(folder).load({name!r})"
            if not any(same(value, got) for got in [trial.value(code)] for value in (old, new)):
                trial.fail(mistake, code, say(f"{old!r} 또는 {new!r}", f"{old!r} or {new!r}"), repr(trial.value(code)))
            again = Trial(DRAFT_IN_THE_WAY, Store=Store, folder=trial.names["folder"])
            again.note(f"크래시 뒤에 남은 파일의 크기: {sizes}", f"a crash left files of these sizes: {sizes}")
            again.run(f"Store(folder).save({name!r}, 7)")
            again.expect(code, 7, lambda got: DRAFT_IN_THE_WAY)


def why_broken(before: dict[Path, bytes], state: dict[Path, bytes], after: dict[Path, bytes]) -> Mistake:
    is_whole = all(state.get(path) in (before.get(path), content) for path, content in after.items())
    return DRAFT_READ if is_whole and set(state) - set(after) else HALF_SAVED


def try_neighbours(Store: Any, folder: Path) -> None:
    trial = Trial(Store=Store, folder=folder)
    trial.run(f"for name in {NEIGHBOURS}:\n    Store(folder).save(name, [name])")
    for name in NEIGHBOURS:
        trial.expect(f"Store(folder).load({name!r})", [name], lambda got: OTHER_NAME_CHANGED)
    trial.expect("Store(folder).load('ru')", None, MISSING_NOT_NONE)


BLOCKS_NOT_PLAIN = Mistake(
    "blocks_not_plain",
    ko=("JSON으로 바꿀 수 없는 것을 저장하려 합니다.", "SDK의 응답과 블록은 딕셔너리가 아닙니다. 대화 기록에 넣기 전에 `plain`을 거치세요."),
    en=("You save something that JSON cannot hold.", "The SDK's replies and blocks are not dicts. Put a reply's message through `plain` before it joins the history."),
)
ASKED_OUT_OF_TURN = Mistake(
    "asked_out_of_turn",
    ko=("마지막 메시지가 모델의 응답인데 모델에게 또 묻습니다.", "이어 가는 실행은 루프의 중간에서 시작할 수도 있습니다. 무엇을 하기 전에 마지막 메시지부터 보세요."),
    en=("You ask the model when the last message is its own reply.", "A resumed run may begin in the middle of the loop. Look at the last message before doing anything."),
)
ACTED_BEFORE_SAVING = Mistake(
    "acted_before_saving",
    ko=("호출이 담긴 응답을 저장하기 전에 도구를 실행합니다.", "여기서 죽으면 호출의 id가 사라지고, 다시 물어 받은 호출은 키가 다릅니다. 하려는 일을 먼저 적으세요."),
    en=("A tool runs before the reply that calls it has been saved.", "Die here and the call's id is lost, so asking again brings another key. Write the intent first."),
)
RESULTS_NOT_SAVED = Mistake(
    "results_not_saved",
    ko=("요청에 담은 대화 기록이 그때 저장되어 있던 것과 다릅니다.", "이 요청이 실패하면 저장된 것만 남습니다. 도구 결과까지 저장한 다음, 그 기록 전체를 보내세요."),
    en=("A request's history is not the one that was saved at that time.", "If this request fails, only what was saved is left. Save the results first, and then send that whole history."),
)
UNFINISHED_REPLY_KEPT = Mistake(
    "unfinished_reply_kept",
    ko=("온전하지 않은 응답을 저장하거나 그 호출을 실행합니다.", "중단 사유는 대화 기록에 남지 않으므로, 저장하고 나면 온전한 응답과 구별할 수 없습니다. 저장하기 전에 확인하세요."),
    en=("A reply that is not whole gets saved, or its calls get run.", "The stop reason is not in the history, so once saved it looks like any other reply. Look before you save."),
)
WRONG_CALLS = Mistake(
    "wrong_calls",
    ko=("`run_tool`이 받은 호출이나 키가 맞지 않습니다.", "결과가 아직 없는 호출만 한 번씩 실행합니다. `answer_calls`에 마지막 메시지, `run_id`, 넘겨받은 `run_tool`을 주나요?"),
    en=("`run_tool` did not get the right calls and keys.", "Only calls with no result yet are run, once each. Does `answer_calls` get the last message, `run_id` and the `run_tool` that was passed in?"),
)
WRONG_REQUEST = Mistake(
    "wrong_request",
    ko=("요청에 모델이나 넘겨받은 도구가 담기지 않았습니다.", "요청마다 `agentlib.MODEL`과 인자로 받은 `tools`를 보내세요."),
    en=("A request lacks the model or the tools that were given.", "Every request needs `agentlib.MODEL` and the `tools` that were passed in."),
)
OVER_THE_CAP = Mistake(
    "over_the_cap",
    ko=("대화 기록에 응답이 이미 `max_steps`개 이상 있는데 또 묻습니다.", "재시작할 때마다 0부터 세면 상한이 소용없습니다. 기록에 있는 assistant 메시지를 세세요. 기본값은 10입니다."),
    en=("It asks again though the history already holds `max_steps` replies.", "A count that starts at 0 on every restart is no cap. Count the assistant messages in the history. The default is 10."),
)
REQUEST_COUNT = Mistake(
    "request_count",
    ko=("넘겨받은 클라이언트로 보낸 요청의 수가 맞지 않습니다.", "문제에서 반환하라고 한 경우에만 멈추고, 그때는 바로 멈춥니다. 상한을 따질 때는 assistant 메시지만 셉니다."),
    en=("The wrong number of requests went through the client that was passed in.", "Stop where the task says to return, and nowhere else. Only assistant messages count towards the cap."),
)
CALLS_LEFT_WAITING = Mistake(
    "calls_left_waiting",
    ko=("저장된 응답의 호출에 답하지 않은 채 끝납니다.", "`max_steps`가 세는 것은 반복 횟수가 아니라 모델의 응답입니다. 상한은 물을 차례에만 확인하고, 호출에는 언제나 답하세요."),
    en=("It ends with the calls of a saved reply unanswered.", "`max_steps` counts the model's replies, not passes of the loop. Look at the cap only when it is time to ask, and always answer calls."),
)
CHECKPOINT_DIFFERS = Mistake(
    "checkpoint_differs",
    ko=("끝났을 때 저장되어 있는 대화 기록이 맞지 않습니다.", "마지막 답을 포함해, 메시지가 하나 늘 때마다 블록을 빼지 말고 `run_id`에 저장하세요."),
    en=("The history that is left in the store is not right.", "Save under `run_id` after every new message, with all its blocks. That includes the final answer."),
)
WRONG_OUTCOME = Mistake(
    "wrong_outcome",
    ko=("반환한 `Outcome`이 맞지 않습니다.", "끝난 실행은 저장된 답의 텍스트와 `\"end_turn\"`을, 나머지는 멈춘 까닭을 `stop`에 담아 반환합니다."),
    en=("That is not the right `Outcome`.", "A finished run gives its saved answer's text and `\"end_turn\"`. Any other gives why it stopped, as `stop`."),
)
ERROR_SWALLOWED = Mistake(
    "error_swallowed",
    ko=("API나 도구에서 난 예외가 밖으로 나오지 않았습니다.", "체크포인트가 있으니 잡을 필요가 없습니다. 언제 다시 이어 갈지는 호출한 쪽이 정합니다."),
    en=("An exception from the API or a tool did not come out.", "With a checkpoint there is no need to catch it. The caller decides when to resume."),
)


def calls_of(*steps: Reply) -> list[Call]:
    return [part for step in steps for part in step.parts if isinstance(part, Call)]


def history_of(question: str, steps: Sequence[Reply], answered: bool) -> list[Json]:
    """Unless `answered`, the last reply's calls have no results yet."""
    messages: list[Json] = [{"role": "user", "content": question}]
    for number, step in enumerate(steps, 1):
        blocks: list[Json] = [{"type": "thinking"}] * step.thinking
        for index, part in enumerate(step.parts):
            blocks.append({"type": "tool_use", "id": f"toolu_{number}_{index}", "name": part.name, "input": part.input} if isinstance(part, Call) else {"type": "text", "text": part})
        messages.append({"role": "assistant", "content": blocks})
        results = [{"type": "tool_result", "tool_use_id": block["id"], "content": f"{block['name']} done"} for block in blocks if "id" in block]
        if results and (answered or number < len(steps)):
            messages.append({"role": "user", "content": results})
        elif number < len(steps):
            messages.append({"role": "user", "content": question})
    return messages


class Stage:
    """Notes what the store held at each request and each call, since that is what a crash would leave."""

    def __init__(self, run: Run, run_id: str, question: str) -> None:
        self.run, self.run_id, self.store = run, run_id, Disk()
        self.store.save(run_id, history_of(question, run.saved, run.answered))
        replies = [step for step in run.script if not isinstance(step, Failure)]
        whole = [step for step in replies if step.stop in ("tool_use", "end_turn")]
        self.unfinished = [step for step in replies if step not in whole]
        self.calls = calls_of(*([] if run.answered else run.saved[-1:]), *whole)
        self.history, self.with_unfinished = (meaning(history_of(question, run.saved + steps, answered)) for steps, answered in [(whole, run.ends is not TimeoutError), (replies, False)])
        self.client = agentlib.client([partial(self.answer, step) for step in run.script], max_retries=0)
        self.tools = shop.schemas("get_order", "refund_order")
        self.asked: list[tuple[Json, list[str]]] = []
        self.ran: list[tuple[Call, str, Json]] = []

    def answer(self, step: Any, request: Json) -> Any:
        self.asked.append((request, meaning(self.store.load(self.run_id))))
        return step

    def run_tool(self, name: str, args: Json, key: str) -> str:
        self.ran.append((Call(name, args), key, self.store.load(self.run_id)[-1]))
        if self.run.ends is TimeoutError:
            raise TimeoutError("the bank did not answer")
        return f"{name} done"

    def kept_unfinished(self) -> bool:
        ran = [made for made, _, _ in self.ran[len(self.calls) :]]
        return bool(self.unfinished) and (meaning(self.store.load(self.run_id)) == self.with_unfinished or (bool(ran) and ran == calls_of(*self.unfinished)))

    def why_it_crashed(self, error: Exception | None) -> Mistake | None:
        if error is None or isinstance(error, NotJson):
            return BLOCKS_NOT_PLAIN if error else ERROR_SWALLOWED
        if self.kept_unfinished():
            return UNFINISHED_REPLY_KEPT
        if broken_rule(error) in ("prefill", "unanswered_call") and agentlib.sent_requests(self.client)[-1]["messages"][-1]["role"] == "assistant":
            return ASKED_OUT_OF_TURN
        if isinstance(error, ScriptExhausted):
            return OVER_THE_CAP if self.run.ends == "max_steps" else REQUEST_COUNT
        return None

    def verify(self, trial: Trial) -> None:
        kept, stored = self.store.load(self.run_id), say("저장된 기록", "the saved history")
        if not isinstance(kept, list):
            trial.fail(CHECKPOINT_DIFFERS, stored, say("메시지의 리스트", "a list of messages"), repr(kept)[:200])
        saved = meaning(kept)
        if self.kept_unfinished():
            trial.fail(UNFINISHED_REPLY_KEPT, stored, str(self.history), str(saved))
        for made, key, last in self.ran:
            keys = [f"{self.run_id}-{block['id']}" for block in blocks_of(last["content"]) if (block.get("name"), block.get("input")) == (made.name, made.input)]
            if not keys and [each for each, _, _ in self.ran] == self.calls:
                trial.fail(ACTED_BEFORE_SAVING, say(f"{made.name} 실행 시점에 저장된 마지막 메시지", f"the last saved message when {made.name} ran"), f"assistant tool_use: {made.name}", str(meaning([last])))
            if keys and key not in keys:
                trial.fail(WRONG_CALLS, "key", keys[0], str(key))
        for number, (request, held) in enumerate(self.asked, 1):
            subject = say(f"요청 {number}", f"request {number}")
            if [request["model"], request.get("tools")] != [agentlib.MODEL, self.tools]:
                trial.fail(WRONG_REQUEST, subject, f"{agentlib.MODEL}, tools", f"{request['model']}, {request.get('tools')}"[:200])
            if meaning(request["messages"]) != held:
                trial.fail(RESULTS_NOT_SAVED, stored + ", " + subject, str(meaning(request["messages"])), str(held))
        if len(self.ran) < len(self.calls) and saved == self.history[: len(saved)] and any("tool_use" in entry for entry in meaning(kept[-1:])):
            trial.fail(CALLS_LEFT_WAITING, say("실행한 호출", "calls run"), outline(self.calls), outline([made for made, _, _ in self.ran]))
        if len(self.asked) != len(self.run.script):
            trial.fail(REQUEST_COUNT, say("보낸 요청 수", "requests sent"), str(len(self.run.script)), str(len(self.asked)))
        if (ran := [made for made, _, _ in self.ran]) != self.calls:
            trial.fail(WRONG_CALLS, say("실행한 호출", "calls run"), outline(self.calls), outline(ran))
        if saved != self.history:
            trial.fail(CHECKPOINT_DIFFERS, stored, str(self.history), str(saved))


def outline(parts: Sequence[Any]) -> str:
    return ", ".join(f"{part.name}({part.input})" if isinstance(part, Call) else repr(part) for part in parts) or say("(없음)", "(nothing)")


LOOK, REFUND = call("get_order", order_id="A-1001"), call("refund_order", order_id="A-1001")
RUNS = [
    Run([], [reply("Hello. ", "How can I help?", thinking=True)], "end_turn"),
    Run([], [reply("Let me check.", LOOK, thinking=True), reply(REFUND, LOOK), reply("Refunded.")], "end_turn"),
    Run([reply(LOOK), reply("Now the refund.", REFUND)], [reply("Refunded.")], "end_turn", answered=False),
    Run([reply(REFUND)], [reply("Refunded.")], "end_turn"),
    Run([reply(REFUND), reply("Refunded.")], [], "end_turn", max_steps=2),
    Run([], [reply(REFUND), reply("A-10", stop="max_tokens")], "max_tokens"),
    Run([], [reply(REFUND, stop="max_tokens")], "max_tokens"),
    Run([], [reply("No.", stop="refusal")], "refusal"),
    Run([], [reply(REFUND), failure(529)], anthropic.OverloadedError),
    Run([], [reply(REFUND)], TimeoutError),
    Run([reply(LOOK)], [reply(LOOK), reply(REFUND)], "max_steps", max_steps=3),
    Run([reply(LOOK)] * 2, [], "max_steps", answered=False, max_steps=1),
    Run([reply(LOOK)] * 9, [reply(LOOK)], "max_steps"),
    *(Run([], [reply("Wait.", REFUND, stop=stop)], stop) for stop in ("pause_turn", "stop_sequence")),
    Run([], [], "max_steps", max_steps=0),
    Run([reply("Hello."), reply(LOOK)], [reply(REFUND)], "max_steps", max_steps=3),
    Run([reply(LOOK), reply(" It is ", "done. ")], [], "end_turn", max_steps=1),
    Run([], [reply(thinking=True)], "end_turn"),
    Run([], [failure(400)], anthropic.BadRequestError),
]


@check(ko="어느 체크포인트에서든 이어 가고, 실행하기 전에 먼저 저장합니다.", en="It goes on from any checkpoint, and saves before it acts.")
def resume(resume: Any, run_id: str = "run-7", question: str = "Refund A-1001.", runs: Sequence[Run] = RUNS) -> None:
    for run in runs:
        stage = Stage(run, run_id, question)
        trial = Trial(stage.why_it_crashed, resume=resume, client=stage.client, store=stage.store, tools=list(stage.tools), run_tool=stage.run_tool)
        last = meaning(stage.store.load(run_id))[-1]
        trial.note(f"저장된 기록: 응답 {len(run.saved)}개, 마지막 블록은 [{last}]", f"saved so far: {len(run.saved)} replies, ending in [{last}]")
        for number, step in enumerate(run.script, 1):
            what = f"✗ {step.kind}" if isinstance(step, Failure) else f"{outline(step.parts)} ({step.stop})"
            trial.note(f"요청 {number}의 응답: {what}", f"request {number} gets: {what}")
        code = f"outcome = resume(client, store, {run_id!r}, tools, run_tool{'' if run.max_steps is None else f', max_steps={run.max_steps}'})"
        if not isinstance(run.ends, str):
            trial.note(f"도중에 {run.ends.__name__} 예외가 납니다", f"{run.ends.__name__} is raised on the way")
            trial.expect_error(code, run.ends, stage.why_it_crashed)
            stage.verify(trial)
            continue
        trial.run(code)
        stage.verify(trial)
        trial.expect("type(outcome).__name__", "Outcome", WRONG_OUTCOME)
        trial.expect("outcome.stop", run.ends, WRONG_OUTCOME)
        if run.ends == "end_turn":
            trial.expect("outcome.text", "".join((run.saved + run.script)[-1].parts), WRONG_OUTCOME)


CRASH_ESCAPED = Mistake(
    "crash_escaped",
    ko=("`Crash`가 테스트 밖으로 나왔습니다.", "`except Exception`으로는 잡히지 않으니 이름을 적어 잡으세요. 다시 실행하는 것은 크래시가 났을 때만, `world.restart()`를 한 뒤에 합니다."),
    en=("A `Crash` came out of your test.", "`except Exception` does not catch it, so name it. Serve a world again only after it has crashed, and after `restart()`."),
)
FALSE_ALARM = Mistake(
    "false_alarm",
    ko=("올바른 창구인데 `assert`가 실패합니다.", "크래시가 난 바로 그 `world`로 다시 실행하고, 그 실행이 끝난 뒤에 확인하나요? 순간마다 새 `World`를 만드나요?"),
    en=("An `assert` fails on a correct desk.", "Do you serve the very world that crashed again, and look only after that? Has each moment a new `World`?"),
)
MOMENT_SKIPPED = Mistake(
    "moment_skipped",
    ko=("버그가 숨은 순간에 크래시를 내 보지 않았거나, 낸 뒤에 다시 실행하지 않았습니다.", "순간은 1부터 세고, 몇 개인지는 창구마다 다릅니다. 크래시 없이 끝나는 실행이 나올 때까지 하나씩 늘리세요."),
    en=("The desk was never crashed, and served again, at the moment where it goes wrong.", "Moments count from 1, and desks differ in how many they have. Go up by one until a run meets no crash."),
)
PAYMENTS_UNCHECKED = Mistake(
    "payments_unchecked",
    ko=("재시작한 뒤의 지급 내역이 틀렸는데 테스트가 통과합니다.", "두 번 지급, 미지급, 엉뚱한 주문 지급을 모두 잡아야 합니다. 크래시마다 내역 전체를 비교하세요."),
    en=("The payments are wrong after a restart, and your test passes.", "It must catch paying twice, never paying, and paying another order. Compare the whole list, after every crash."),
)
ANSWER_UNCHECKED = Mistake(
    "answer_unchecked",
    ko=("고객이 끝내 답을 받지 못했는데 테스트가 통과합니다.", "`paid_then_down`에서도 돈은 정확히 한 번 나갔습니다. 다시 실행한 `serve`가 반환한 것도 확인하세요."),
    en=("The customer never got an answer, and your test passes.", "In `paid_then_down` the money left exactly once, too. Look at what the second `serve` returns."),
)


@dataclass
class StandIn:
    """A desk with no model. It has `moments` moments, and ends with `payments` and `stop` if it died at `at`."""

    moments: int
    at: int = 0
    payments: Sequence[str] = ("A-1001",)
    stop: str = "end_turn"
    went_wrong: bool = field(default=False, repr=False)

    def __call__(self, world: World) -> SimpleNamespace:
        for _ in range(self.moments):
            world.moment(say("일하는 도중", "while working"))
        is_faulty = world.died_at == self.at
        self.went_wrong |= is_faulty
        world.bank.payments[:] = self.payments if is_faulty else ["A-1001"]
        return SimpleNamespace(text="A-1001", stop=self.stop if is_faulty else "end_turn")


TWICE = ["A-1001", "A-1001"]
FAULTS = [(6, 3, TWICE), (6, 2, []), (6, 4, ["A-1002"]), (6, 5, "max_steps"), (6, 2, "refusal"), (6, 1, TWICE), (6, 6, TWICE), (130, 129, [])]
FAULTS += [(6, 3, ["A-1001", "A-1002"]), (6, 3, ["A-1002", "A-1001"]), (6, 6, "max_tokens"), (6, 1, "pause_turn"), (1, 1, []), (7, 7, TWICE)]


@check(ko="어느 순간에 숨은 버그든 테스트가 찾아냅니다.", en="Your test finds a bug at whichever moment it hides.")
def crash_anywhere(test: Any, faults: Sequence[tuple[int, int, Any]] = FAULTS) -> None:
    desks = [StandIn(moments) for moments in sorted({moments for moments, _, _ in faults})]
    desks += [StandIn(moments, at, stop=wrong) if isinstance(wrong, str) else StandIn(moments, at, wrong) for moments, at, wrong in faults]
    for desk in desks:
        trial = Trial(lambda error: FALSE_ALARM if isinstance(error, AssertionError) else None, test_crash_anywhere=test, serve=desk)
        trial.note(f"serve에는 순간이 {desk.moments}개 있습니다", f"serve has {desk.moments} moments")
        try:
            if not desk.at:
                trial.run("test_crash_anywhere(serve)")
                continue
            ending = f"payments == {list(desk.payments)}, stop == {desk.stop!r}"
            trial.note(f"{desk.at}번째 순간에 죽었다가 다시 실행하면: {ending}", f"served again after a crash at moment {desk.at}: {ending}")
            trial.expect_error("test_crash_anywhere(serve)", AssertionError, partial(why_missed, desk))
        except Crash as crash:
            trial.fail(CRASH_ESCAPED, "test_crash_anywhere(serve)", say("Crash 없음", "no Crash"), f"Crash: {crash}")


def why_missed(desk: StandIn, error: Exception | None) -> Mistake | None:
    return None if error else MOMENT_SKIPPED if not desk.went_wrong else PAYMENTS_UNCHECKED if desk.stop == "end_turn" else ANSWER_UNCHECKED


NOT_WAITING = Mistake(
    "not_waiting",
    ko=("아직 대답이 없는 호출인데 `Waiting(key)`를 내지 않습니다.", "대답이 없는 것은 승인도 거부도 아닙니다. 처음 물을 때도, 대답이 오기 전에 다시 실행될 때도 기다려야 합니다."),
    en=("A call that has no answer yet does not raise `Waiting(key)`.", "No answer is neither a yes nor a no. It waits when it first asks, and whenever it is resumed too early."),
)
REQUEST_NOT_KEPT = Mistake(
    "request_not_kept",
    ko=("`key`에 저장된 승인 요청이 맞지 않습니다.", "저장된 것이 없을 때만, 예외를 내기 전에 저장합니다. 이미 있는 요청에는 직원의 대답이 들어 있을 수 있습니다."),
    en=("The request that is saved under `key` is not right.", "Save it only when there is none, and before you raise. One that is already there may hold the person's answer."),
)
YES_IGNORED = Mistake(
    "yes_ignored",
    ko=("바로 이 호출이 승인되었는데 통과시키지 않습니다.", "저장된 요청을 먼저 읽고, 그 대답과 이름과 인자를 확인하세요. 승인은 크래시 뒤에 다시 실행될 때도 유효해야 합니다."),
    en=("This very call was approved, and it is not let through.", "Read the saved request first, and look at its answer, name and arguments. A yes must still hold when a crash repeats the call."),
)
NOT_DENIED = Mistake(
    "not_denied",
    ko=("`True`가 아닌 대답인데 `PermissionError`를 내지 않습니다.", "`None`은 기다리라는 뜻이고, 승인은 `True`뿐입니다. `False`를 비롯한 나머지는 모두 거부입니다."),
    en=("An answer that is not `True` does not raise `PermissionError`.", "`None` means wait, and only `True` itself is a yes. All else, `False` included, is a no."),
)
YES_TO_ANOTHER_CALL = Mistake(
    "yes_to_another_call",
    ko=("직원이 본 것과 다른 호출인데 `PermissionError`를 내지 않습니다.", "승인은 저장된 이름과 인자에 대한 것입니다. 둘 다 지금의 호출과 같은가요?"),
    en=("A call other than the one that the person saw does not raise `PermissionError`.", "The yes was for the saved name and arguments. Are both the same as this call's?"),
)


@check(ko="대답이 올 때까지 기다리고, 승인받은 그 호출만 통과시킵니다.", en="It waits for an answer, and lets only the approved call through.")
def overnight(require_approval: Any, name: str = "refund_order", args: Json | None = None, key: str = "run-2-toolu_1", denials: Sequence[Any] = (False, "no", 1, 0, "", "yes", "True")) -> None:
    args = args or {"order_id": "A-1004"}
    request, code = {"name": name, "args": args, "answer": None}, f"require_approval(store, {name!r}, {args!r}, {key!r})"
    cases: list[tuple[Json | None, Any, Mistake]] = [(None, Waiting, NOT_WAITING), (request, Waiting, NOT_WAITING), (request | {"answer": True}, None, YES_IGNORED)]
    cases += [(request | {"answer": answer}, PermissionError, NOT_DENIED) for answer in denials]
    for other in ({"args": {"order_id": "A-1005"}}, {"name": "get_order"}, {"args": {}}, {"args": args | {"amount": 1}}):
        cases += [(request | other | {"answer": True}, PermissionError, YES_TO_ANOTHER_CALL), (request | other, Waiting, NOT_WAITING), (request | other | {"answer": False}, PermissionError, NOT_DENIED)]
    for saved, raises, mistake in cases:

        def verdict(error: Exception | None, mistake: Mistake = mistake) -> Mistake | None:
            return mistake if error is None or isinstance(error, Waiting | PermissionError) else None

        trial = Trial(verdict, require_approval=require_approval, store=Disk())
        if saved:
            trial.run(f"store.save({key!r}, {saved!r})")
        if raises is None:
            trial.run(code)
        else:
            error = trial.expect_error(code, raises, verdict)
            if raises is Waiting and str(error) != key:
                trial.fail(NOT_WAITING, code, f"Waiting({key!r})", repr(error))
            trial.note(f"{code} 호출은 {raises.__name__} 예외를 냅니다", f"{code} raises {raises.__name__}")
        trial.expect(f"store.load({key!r})", saved or request, lambda got: REQUEST_NOT_KEPT)
