# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 19."""

import io
import json
import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any
from unittest.mock import patch

from story import Desk, draw_incidents, event, mention_browser, small_trace, visits  # noqa: F401

from agentlib import say
from agentlib.checking import Mistake, Trial, check, judge, same

ENCODING_LEFT_OUT = Mistake(
    "encoding_left_out",
    ko=("파일을 UTF-8로 열지 않았습니다.", "인코딩을 정해 주지 않으면 컴퓨터마다 다른 것을 씁니다. 이 검사는 한국어 윈도우처럼 동작합니다. 쓸 때도 읽을 때도 적어 주세요."),
    en=("A file is not opened as UTF-8.", "If you name no encoding, each computer uses its own, and this check acts like Korean Windows. Name it for writing and for reading."),
)
FILE_OVERWRITTEN = Mistake(
    "file_overwritten",
    ko=("새 이벤트가 앞의 이벤트를 지웁니다.", "파일을 여는 순간 비워 버리는 모드가 있고, 끝에 이어 쓰는 모드가 있습니다."),
    en=("A new event wipes out the earlier ones.", "One mode empties the file as it opens it. Another adds to the end."),
)
NOT_ONE_LINE = Mistake(
    "not_one_line",
    ko=("이벤트 하나가 줄바꿈으로 끝나는 JSON 한 줄이 아닙니다.", "`write`는 줄을 바꿔 주지 않고, `indent`는 여러 줄을 만들고, `str`은 JSON을 만들지 않습니다."),
    en=("An event is not one line of JSON that ends in a newline.", "`write` adds no newline, `indent` makes many lines, and `str` does not make JSON."),
)
HANGUL_ESCAPED = Mistake(
    "hangul_escaped",
    ko=("파일 속의 한글이 `\\u` 코드로 바뀌었습니다.", "그러면 편집기에서 읽을 수도 검색할 수도 없습니다. `json.dumps`의 옵션을 떠올려 보세요."),
    en=("Hangul in the file was turned into `\\u` codes.", "Nobody can read that in an editor, or search it. Recall the option of `json.dumps`."),
)
CUT_LINE_FATAL = Mistake(
    "cut_line_fatal",
    ko=("깨진 줄 하나 때문에 멀쩡한 이벤트를 잃습니다.", "트레이스가 가장 필요한 때는 프로그램이 죽은 뒤입니다. 줄마다 따로 시도하고, 안 되는 줄만 건너뛰세요."),
    en=("One broken line costs you sound events.", "You need a trace most after a crash. Try each line by itself, and skip only those that fail."),
)
WRONG_EVENTS = Mistake(
    "wrong_events",
    ko=("읽어 온 것이 파일 속 이벤트의 리스트가 아닙니다.", "줄마다 딕셔너리로 바꿔, 적힌 순서대로 새 리스트에 담으세요. JSON이 아닌 줄에서는 아무것도 담지 않습니다."),
    en=("What was read is not the list of the file's events.", "Turn each line into a dict, and collect them in a new list, in the order written. A line that is not JSON adds nothing."),
)


@contextmanager
def korean_windows():
    """Files opened with no encoding get cp949 meanwhile, so that the slip shows on every computer."""
    notebook, text_encoding = vars(sys.modules["__main__"]), io.text_encoding
    usual, had_open = notebook.get("open", open), "open" in notebook

    def legacy_open(file, mode="r", buffering=-1, encoding=None, *args, **kwargs):
        return usual(file, mode, buffering, encoding if encoding or "b" in mode else "cp949", *args, **kwargs)

    notebook["open"], io.text_encoding = legacy_open, lambda encoding, stacklevel=2: encoding or "cp949"
    try:
        yield
    finally:
        notebook["open"], io.text_encoding = usual, text_encoding
        if not had_open:
            del notebook["open"]


def file_mistake(error):
    if isinstance(error, json.JSONDecodeError):
        return WRONG_EVENTS if "\n" in error.doc.strip() else CUT_LINE_FATAL
    return ENCODING_LEFT_OUT if isinstance(error, UnicodeError) else None


def parsed(line):
    try:
        return json.loads(line)
    except ValueError:
        return None


def check_file(trial, path, events):
    subject, data = say("파일의 내용", "the file holds"), path.read_bytes() if path.exists() else b""
    wanted = repr("".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in events))
    try:
        text = data.decode("utf-8")
    except UnicodeError:
        trial.fail(ENCODING_LEFT_OUT, subject, wanted, repr(data))
    *lines, rest = text.split("\n")
    found = [parsed(line) for line in lines]
    if rest or found != events:
        trial.fail(FILE_OVERWRITTEN if found == events[-1:] and not rest else NOT_ONE_LINE, subject, wanted, repr(text))
    if re.search(r"\\u[a-d]", text):
        trial.fail(HANGUL_ESCAPED, subject, wanted, repr(text))


EVENTS = ({"name": "fee", "tokens": 120}, {"name": "환불", "parent": None}, {}, {"name": "fee", "tokens": 120}, {"name": "a\nb", "input": {"ids": [0], "ok": False}})


@check(ko="이벤트가 한 줄씩 쌓이고, 깨진 줄이 있어도 읽힙니다.", en="Events pile up a line at a time, and a broken line loses nothing else.")
def trace_file(write_event, read_events, events=EVENTS, broken='{"name": "cut o'):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, korean_windows():
        path, events = Path(scratch, "오늘의 trace.jsonl"), list(events)
        trial = Trial(file_mistake, write_event=write_event, read_events=read_events, path=path)
        for count, entry in enumerate(events, 1):
            trial.run(f"write_event(path, {entry})")
            check_file(trial, path, events[:count])
            trial.expect("read_events(path)", events[:count], lambda got: None if got is None else WRONG_EVENTS)
        path.write_bytes(path.read_bytes() + f'{broken}\n\n{{"name": "later"}}\n{broken}'.encode())
        trial.note(f'파일에 네 줄이 더 붙습니다: {broken!r}, 빈 줄, {{"name": "later"}}, {broken!r}', f'four more lines are added to the file: {broken!r}, a blank one, {{"name": "later"}}, {broken!r}')
        trial.expect("read_events(path)", [*events, {"name": "later"}], lambda got: None if got is None else CUT_LINE_FATAL if same([], got) or same(events, got) else WRONG_EVENTS)
        lines = ['{"input": {"n": 1}', "  ", '{"n": 2}', "not JSON", '{"n": 2}']
        path.write_bytes("\n".join(lines).encode())
        trial.note(f"파일을 이 줄들로 바꿉니다. 끝에 줄바꿈은 없습니다: {lines}", f"the file is replaced by these lines, with no newline at the end: {lines}")
        trial.expect("read_events(path)", [{"n": 2}] * 2, lambda got: CUT_LINE_FATAL if same([], got) else WRONG_EVENTS)
        path.write_bytes(b"")
        trial.note("파일을 비웁니다", "the file is emptied")
        trial.expect("read_events(path)", [], WRONG_EVENTS)


RESULT_LOST = Mistake(
    "result_lost",
    ko=("`work`의 반환값이 그대로 나오지 않습니다.", "기록한다고 프로그램의 동작이 달라지면 안 됩니다. `work`를 한 번 부르고 그 값을 반환하세요."),
    en=("What `work` returned does not come back out.", "Recording must not change what the program does. Call `work` once, and return its value."),
)
NOT_WRITTEN_ONCE = Mistake(
    "not_written_once",
    ko=("이벤트가 끝날 때 한 번씩 기록되지 않습니다.", "`self.write`는 이벤트마다 한 번, `work`가 끝난 뒤에 부릅니다. 그래서 자식이 부모보다 먼저 적힙니다."),
    en=("Events are not written once each, as they end.", "Call `self.write` once for each event, after `work` is over. That is why a child is written before its parent."),
)
FAILURE_NOT_RECORDED = Mistake(
    "failure_not_recorded",
    ko=("실패한 일이 트레이스에 제대로 남지 않습니다.", "가장 보고 싶은 이벤트가 바로 그것입니다. 예외가 나도 실행되는 곳에서 적고, `error`에는 클래스 이름을 넣으세요."),
    en=("Work that failed is not properly in the trace.", "That is the very event you will want. Write it from a place that runs even after an exception, with the class name in `error`."),
)
EXCEPTION_SWALLOWED = Mistake(
    "exception_swallowed",
    ko=("`work`의 예외가 그대로 밖으로 나오지 않습니다.", "기록하는 것과 처리하는 것은 다릅니다. 적어 둔 다음에는 같은 예외를 다시 내보내세요."),
    en=("The exception from `work` does not come out unchanged.", "To record an error is not to handle it. Note it, and then raise that same one again."),
)
IDS_REPEAT = Mistake(
    "ids_repeat",
    ko=("이벤트마다 다른 문자열 `id`가 붙지 않습니다.", "같은 이름의 일이 같은 순간에 시작할 수 있고, 다른 `Tracer`도 같은 파일에 씁니다. 언제 어디서 만들어도 겹치지 않는 값이 필요합니다."),
    en=("Events do not each get a different string as `id`.", "Work of one name can start at the same moment, and another `Tracer` writes to the same file. You need a value that is new wherever and whenever it is made."),
)
ID_NOT_TEXT = Mistake(
    "id_not_text",
    ko=("`id`가 문자열이 아닙니다.", "이벤트는 JSON으로 파일에 적힙니다. `uuid.uuid4()`가 주는 객체는 그대로는 JSON이 되지 않으니 문자열로 바꾸세요."),
    en=("An `id` is not a string.", "Events go into the file as JSON. The object from `uuid.uuid4()` cannot become JSON as it is, so turn it into text."),
)
WRONG_TIMES = Mistake(
    "wrong_times",
    ko=("`start`와 `end`가 일의 앞뒤 시각이 아닙니다.", "`self.clock()`을 `work` 전에 한 번, 후에 한 번 읽으세요. `end`는 걸린 시간이 아니라 시각입니다."),
    en=("`start` and `end` are not the times before and after the work.", "Read `self.clock()` once before `work` and once after. `end` is a time, not a duration."),
)
WRONG_FIELDS = Mistake(
    "wrong_fields",
    ko=("이벤트의 내용이 맞지 않습니다.", "`work`에 넘긴 바로 그 딕셔너리를 적나요? 그것은 호출마다 새로 만든 지역 변수인가요? `error`는 실패했을 때만 넣습니다."),
    en=("An event does not hold what it should.", "Is the dict that you write the one that `work` was given? Is it a local, made anew for each call? `error` is only for failures."),
)


class Scene:
    """A clock that moves only while work is done, and the events written meanwhile."""

    def __init__(self, now):
        self.now, self.written, self.runs = now, [], 0

    def write(self, entry):
        self.written.append(deepcopy(entry))

    def spend(self, entry, seconds, result, **details):
        self.now += seconds
        self.runs += 1
        entry.update(details)
        if isinstance(result, BaseException):
            raise result
        return result


def stopped_clocks() -> AbstractContextManager[Any]:
    """The computer's own clocks can also read the same twice, as they often do on Windows and in a browser."""
    readings = {name: getattr(time, name)() for name in ("time", "time_ns", "perf_counter", "perf_counter_ns")}
    return patch.multiple(time, **{name: lambda reading=reading: reading for name, reading in readings.items()})


def field_mistake(error):
    return WRONG_FIELDS if isinstance(error, KeyError) else None


def try_failing_child(Tracer: type) -> None:
    """One tracer, from time 0: an error belongs to the events that it came out of, and to no later one."""
    scene = Scene(0)
    trial = Trial(field_mistake, Tracer=Tracer, write=scene.write, clock=lambda: scene.now, written=scene.written)
    trial.names["failing"] = lambda entry: scene.spend(entry, 0.0625, ValueError())
    trial.note("clock은 0에서 시작하고, failing은 0.0625초 뒤에 ValueError를 냅니다", "clock starts at 0, and failing raises ValueError after 0.0625 seconds")
    trial.run("tracer = Tracer(write, clock)")
    code = 'tracer.record("agent", "desk", None, lambda event: tracer.record("tool", "fee", event["id"], failing))'
    trial.expect_error(code, ValueError, EXCEPTION_SWALLOWED)
    trial.note(f"{code}에서 예외가 나왔습니다", f"{code} raised it")
    trial.expect('[event.get("error") for event in written]', ["ValueError"] * 2, FAILURE_NOT_RECORDED)
    trial.expect('[(event["start"], event["end"]) for event in written]', [(0, 0.0625)] * 2, WRONG_TIMES)
    trial.expect('tracer.record("tool", "fee", None, lambda event: event.get("start"))', 0.0625, WRONG_FIELDS, remember=True)
    trial.expect('tracer.record("tool", "fee", None, lambda event: None)', None, RESULT_LOST, remember=True)
    trial.expect('[(event["parent"], event.get("error")) for event in written[2:]]', [(None, None)] * 2, WRONG_FIELDS)


@check(ko="실패한 일까지 빠짐없이, 부모와 시각이 함께 기록됩니다.", en="All work is recorded with its parent and its times, failures included.")
def tracer(Tracer, now=100, kind="model", name="ask", result="10%", errors=(LookupError, OSError, KeyError)):
    scene = Scene(now)
    trial = Trial(field_mistake, Tracer=Tracer, write=scene.write, clock=lambda: scene.now, written=scene.written)
    trial.names["child"] = lambda entry: scene.spend(entry, 2, result, tokens=50)
    trial.note(f"write는 이벤트를 written에 모으고, clock은 {now}에서 시작합니다", f"write collects events in written, and clock starts at {now}")
    trial.note(f'child는 2초가 걸리고, event["tokens"] = 50을 적고, {result!r}을(를) 반환합니다', f'child takes 2 seconds, sets event["tokens"] = 50, and returns {result!r}')
    trial.run("tracer = Tracer(write, clock)")
    trial.run(f'def parent(event):\n    return [tracer.record({kind!r}, {name!r}, event["id"], child) for _ in range(2)]')
    trial.expect('tracer.record("agent", "desk", None, parent)', [result, result], RESULT_LOST, remember=True)
    if scene.runs != 2:
        trial.fail(RESULT_LOST, say("child가 실행된 횟수", "times that child ran"), "2", str(scene.runs))
    trial.expect("len(written)", 3, NOT_WRITTEN_ONCE)
    trial.expect('[event["name"] for event in written]', [name, name, "desk"], lambda names: NOT_WRITTEN_ONCE if names == ["desk", name, name] else WRONG_FIELDS)
    trial.expect('[(event["start"], event["end"]) for event in written]', [(now, now + 2), (now + 2, now + 4), (now, now + 4)], WRONG_TIMES)
    fields = '[event["kind"], event["parent"], event.get("tokens"), event.get("error")]'
    for number, expected in enumerate([[kind, scene.written[2].get("id"), 50, None]] * 2 + [["agent", None, None, None]]):
        trial.expect(fields.replace("event", f"written[{number}]"), expected, WRONG_FIELDS)
    for error in errors:
        count, start = len(scene.written), scene.now
        raised = error("no")
        trial.names["failing"] = lambda entry, raised=raised: scene.spend(entry, 1, raised, tokens=7)
        code = f'Tracer(write, clock).record("tool", {name!r}, "p1", failing)'
        trial.note(f'failing은 event["tokens"] = 7을 적고, 1초 뒤에 {error.__name__}을(를) 냅니다', f'failing sets event["tokens"] = 7, and raises {error.__name__} after 1 second')
        if (came_out := trial.expect_error(code, error, EXCEPTION_SWALLOWED)) is not raised:
            trial.fail(EXCEPTION_SWALLOWED, code, repr(raised), say(f"새로 만든 {came_out!r}", f"a new {came_out!r}"))
        trial.note(f"{code}에서 예외가 나왔습니다", f"{code} raised it")
        trial.expect("len(written)", count + 1, lambda got, count=count: FAILURE_NOT_RECORDED if got == count else NOT_WRITTEN_ONCE)
        trial.expect('[written[-1].get(key) for key in ("error", "parent", "start", "end")]', [error.__name__, "p1", start, start + 1], FAILURE_NOT_RECORDED)
        trial.expect('written[-1].get("tokens")', 7, WRONG_FIELDS)
    trial.note("이제 시계가 멈춰 있습니다", "now the clock stands still")
    trial.run("first, second = Tracer(write, clock), Tracer(write, clock)")
    with stopped_clocks():
        for owner in ("first", "second", "first"):
            trial.expect(f'{owner}.record("tool", {name!r}, "p1", lambda event: 0)', 0, RESULT_LOST, remember=True)
    trial.expect("len(written)", 6 + len(errors), NOT_WRITTEN_ONCE)
    try_failing_child(Tracer)
    ids = trial.value('[event["id"] for event in written]')
    for number, id in enumerate(ids):
        if not isinstance(id, str):
            trial.fail(ID_NOT_TEXT, f'written[{number}]["id"]', say("문자열", "a string"), repr(id))
    if len(set(ids)) < len(ids):
        trial.fail(IDS_REPEAT, '[event["id"] for event in written]', say("모두 다른 문자열", "strings, all different"), str(ids))


TOKENS_MISSING = Mistake(
    "tokens_missing",
    ko=("`tokens`가 없는 이벤트에서 멈춥니다.", "토큰을 쓰는 것은 일부 이벤트뿐입니다. 없으면 0으로 치세요."),
    en=("It stops at an event that has no `tokens`.", "Only some events use tokens. Count the others as 0."),
)
DESCENDANTS_MISSED = Mistake(
    "descendants_missed",
    ko=("에이전트의 토큰을 다 세지 못했습니다.", "에이전트 자신의 것도, 몇 단계 아래 자손의 것도 모두 더합니다. 예의 트리를 그려 놓고 어느 이벤트가 빠졌는지 찾아보세요."),
    en=("Some of an agent's tokens are not counted.", "Its own tokens count, and so do those of every descendant, however deep. Draw the example's tree, and find which events are left out."),
)
TOKENS_OVERCOUNTED = Mistake(
    "tokens_overcounted",
    ko=("그 에이전트의 것이 아닌 토큰까지 셌습니다.", "누구의 것인지는 시각이나 이름이 아니라 `parent`가 정합니다. 같은 이벤트를 두 번 세지도 마세요."),
    en=("An agent is charged for tokens that are not its own.", "`parent` says whose they are, not the time or the name. And count no event twice."),
)
SECONDS_ADDED_UP = Mistake(
    "seconds_added_up",
    ko=("자식들이 쓴 시간을 더했습니다.", "동시에 돈 자식들의 시간을 더하면 실제보다 길어집니다. 에이전트 자신의 이벤트를 보세요."),
    en=("The children's seconds were added up.", "Adding up children that ran together gives more time than passed. Look at the agent's own event."),
)
WRONG_SECONDS = Mistake(
    "wrong_seconds",
    ko=("`seconds`가 에이전트의 시작부터 끝까지의 시간과 다릅니다.", "에이전트 자신의 이벤트에 있는 두 시각으로 구하고, 반올림은 하지 않습니다."),
    en=("The seconds are not the time from the agent's start to its end.", "Work them out from the two times in the agent's own event, and do not round."),
)
WRONG_AGENTS = Mistake(
    "wrong_agents",
    ko=("에이전트마다 항목이 하나씩 있지 않습니다.", '`kind`가 `"agent"`인 이벤트마다, 그 `id`를 키로 `name`, `tokens`, `seconds`를 담습니다. 이름은 겹칠 수 있습니다.'),
    en=("There is not one entry for each agent.", 'Each event whose `kind` is `"agent"` gets `name`, `tokens` and `seconds`, under its `id`. Names can repeat.'),
)
TRACE_CHANGED = Mistake(
    "trace_changed",
    ko=("읽기만 해야 할 트레이스를 바꿨습니다.", "다음 질문에도 같은 트레이스를 씁니다. 이벤트와 리스트는 그대로 두고 새 것을 만드세요."),
    en=("The trace was changed by reading it.", "The next question will use the same trace. Leave the events and their list alone, and build something new."),
)


def trial_on(events, errors, **names):
    trial = Trial(errors, events=deepcopy(events), **names)
    trial.note("events (id, parent, kind, name, start, end, ...):", "events (id, parent, kind, name, start, end, ...):")
    for entry in events:
        line = "  " + ", ".join(repr(value) if number < 6 else f"{key}={value!r}" for number, (key, value) in enumerate(entry.items()))
        trial.note(line, line)
    return trial


OTHER_RUN = [
    event("a9", None, "agent", "fee", 2, 3.0625, tokens=5),
    event("t7", "a9", "tool", "compare", 2, 3),
    event("t8", "t7", "tool", "summarise", 2, 3),
    event("t9", "t8", "tool", "translate", 2, 3),
    event("m8", "t9", "model", "ask", 2, 3, tokens=30),
    event("m9", "lost", "model", "ask", 5, 6, tokens=9000),
]


# Agents three deep, the youngest first, under a parent that was never written. And one that did nothing.
NESTED = [
    event("m1", "a3", "model", "ask", 2, 3, tokens=40),
    event("m2", "a3", "model", "ask", 2, 3, tokens=40),
    event("a3", "a2", "agent", "clerk", 2, 3.015625, tokens=1),
    event("t1", "a1", "tool", "delegate", 1, 5, tokens=200),
    event("a2", "t1", "agent", "clerk", 1, 4),
    event("a1", "gone", "agent", "desk", 0, 6),
    event("a0", None, "agent", "idle", 0, 0),
]


@check(ko="토큰과 시간이 에이전트별로 맞게 나옵니다.", en="Tokens and time come out right for each agent.")
def agent_totals(agent_totals, events=None, totals=(("desk", "desk", 700, 4), ("fee", "fee", 400, 2), ("order", "order", 200, 3), ("a9", "fee", 35, 1.0625))):
    try_totals(agent_totals, [*small_trace(), *OTHER_RUN] if events is None else events, totals)
    if events is None:
        try_totals(agent_totals, NESTED, [("a3", "clerk", 81, 1.015625), ("a2", "clerk", 81, 3), ("a1", "desk", 281, 6), ("a0", "idle", 0, 0)])
        try_totals(agent_totals, [], [])


def try_totals(agent_totals, events, totals):
    trial = trial_on(events, lambda error: TOKENS_MISSING if isinstance(error, KeyError) and error.args == ("tokens",) else None, agent_totals=agent_totals)
    expected = {id: {"name": name, "tokens": tokens, "seconds": seconds} for id, name, tokens, seconds in totals}
    got = trial.value("agent_totals(events)")
    if not isinstance(got, dict):
        trial.expect("agent_totals(events)", expected, lambda got: got and WRONG_AGENTS)
    trial.expect("events", events, TRACE_CHANGED)
    trial.run("totals = agent_totals(events)")
    trial.expect("sorted(totals)", sorted(expected), WRONG_AGENTS)
    for id, row in expected.items():
        trial.expect(f"sorted(totals[{id!r}])", sorted(row), WRONG_AGENTS)
        trial.expect(f'totals[{id!r}]["name"]', row["name"], WRONG_AGENTS)
        trial.expect(f'totals[{id!r}]["tokens"]', row["tokens"], lambda got, row=row: DESCENDANTS_MISSED if got < row["tokens"] else TOKENS_OVERCOUNTED)
        added_up = sum(child["end"] - child["start"] for child in events if child["parent"] == id)
        trial.expect(f'totals[{id!r}]["seconds"]', row["seconds"], lambda got, added_up=added_up: SECONDS_ADDED_UP if added_up and same(added_up, got) else WRONG_SECONDS)


OTHER_EVENTS_LISTED = Mistake(
    "other_events_listed",
    ko=("이 고객의 메모리 이벤트만 빠짐없이 고르지 못했습니다.", "종류는 읽기와 쓰기 둘입니다. 종류를 먼저 보고, 그다음에 고객을 보세요. `customer`가 없는 이벤트도 있습니다."),
    en=("The log is not exactly this customer's memory events.", "There are two kinds, read and write. Look at the kind first and the customer second, since some events have no `customer`."),
)
FILE_ORDER = Mistake(
    "file_order",
    ko=("메모리 이벤트가 시작한 순서로 놓이지 않았습니다.", "파일에는 끝난 순서로 적혀 있습니다. `start` 하나만 기준으로, 이른 것부터 정렬하세요."),
    en=("The memory events are not in the order in which they started.", "The file's order is the order of ending. Sort by `start` and nothing else, earliest first."),
)
WRONG_AGENT_NAMED = Mistake(
    "wrong_agent_named",
    ko=("메모리를 건드린 에이전트를 잘못 짚었습니다.", "부모도, 그 부모도 도구일 수 있고, 맨 위까지 가면 지나칠 수 있습니다. 처음 만나는 에이전트의 이름을 쓰고, 만나지 못하면 `None`입니다."),
    en=("The wrong agent is named for a memory event.", "The parent may be a tool, and so may its parent, while the very top may be too far. Take the name of the first agent that you meet, or `None` if you meet none."),
)
PARENT_NEVER_WRITTEN = Mistake(
    "parent_never_written",
    ko=("트레이스에 없는 부모를 찾다가 멈춥니다.", "부모는 자식보다 나중에 적히므로, 프로그램이 죽었다면 파일에 없습니다. `parent`가 `None`일 수도 있습니다."),
    en=("It stops while looking for a parent that is not in the trace.", "A parent is written after its children, so after a crash it is not in the file. `parent` may also be `None`."),
)
WRONG_ROWS = Mistake(
    "wrong_rows",
    ko=("행의 모양이 문제의 설명과 다릅니다.", "행은 시작 시각, 종류, 메모의 키, 에이전트 이름 순서의 튜플이고, 전체는 리스트입니다."),
    en=("The rows are not as the task describes.", "Each is a tuple of start time, kind, the note's key and the agent's name, and together they make a list."),
)
MEMORY_EVENTS = [
    event("w0", "t2", "memory_write", "email", 3, 3.5, customer="minji"),
    event("t2", "t1", "tool", "save", 3, 3.5),
    event("r1", "sub", "memory_read", "address", 3, 4, customer="minji"),
    event("w1", "t1", "memory_write", "address", 2, 5, customer="minji"),
    event("t1", "top", "tool", "remember", 2, 5, customer="minji"),
    event("sub", "top", "agent", "courier", 3, 6),
    event("w2", "top", "memory_write", "address", 6, 7, customer="jun"),
    event("top", None, "agent", "desk", 0, 8),
    event("w3", "lost", "memory_write", "phone", 9, 10, customer="minji"),
    event("r2", "t3", "memory_read", "phone", 11, 12, customer="minji"),
    event("t3", None, "tool", "recall", 11, 12),
]
MEMORY_ROWS = [(2, "memory_write", "address", "desk"), (3, "memory_write", "email", "desk"), (3, "memory_read", "address", "courier"), (9, "memory_write", "phone", None), (11, "memory_read", "phone", None)]


# Ties that no other field would sort this way, a row that repeats, and near misses in kind and customer.
LOOKALIKES = [
    event("w5", "r6", "memory_write", "phone", 10, 14, customer="jun"),
    event("r6", "a", "memory_read", "address", 10, 11, customer="jun"),
    event("r4", "a", "memory_read", "address", 10, 12, customer="jun"),
    event("d1", "a", "tool", "phone", 1, 2, customer="jun"),
    event("r7", "a", "memory_read", "phone", 1, 2, customer="Jun"),
    event("r8", "a", "memory_read", "phone", 1, 2, customer="junho"),
    event("r9", None, "memory_read", "phone", 0, 1, customer="jun"),
    event("a", "lost", "agent", "desk", 1, 15, customer="jun"),
]
LOOKALIKE_ROWS = [(0, "memory_read", "phone", None), (10, "memory_write", "phone", "desk"), *[(10, "memory_read", "address", "desk")] * 2]


def log_mistake(error: Exception, memory_log: Callable[..., Any], events: list[dict[str, Any]], customer: str) -> Mistake | None:
    if isinstance(error, KeyError) and error.args == ("customer",):
        return OTHER_EVENTS_LISTED
    # The missing parent is to blame only if the answer gets through once every trail leads to an agent.
    ids = {entry["id"] for entry in events}
    mended = [entry | {"parent": entry["parent"] if entry["parent"] in ids else "root"} for entry in events]
    try:
        memory_log([*mended, event("root", None, "agent", "root", 0, 99)], customer)
    except Exception:
        return None
    return PARENT_NEVER_WRITTEN


@check(ko="누가 언제 어느 메모를 읽고 썼는지 보입니다.", en="It shows who read and wrote which note, and when.")
def memory_log(memory_log, events=MEMORY_EVENTS, logs=(("minji", MEMORY_ROWS), ("min", []))):
    try_log(memory_log, events, logs)
    if events is MEMORY_EVENTS:
        try_log(memory_log, LOOKALIKES, [("jun", LOOKALIKE_ROWS)])
        try_log(memory_log, [], [("jun", [])])


def try_log(memory_log, events, logs):
    trial = trial_on(events, lambda error: log_mistake(error, memory_log, events, customer), memory_log=memory_log)
    for customer, rows in logs:

        def diagnose(got, rows=rows):
            if not isinstance(got, list) or not all(isinstance(row, tuple) and len(row) == 4 for row in got):
                return got and WRONG_ROWS
            if len(got) != len(rows):
                return OTHER_EVENTS_LISTED
            if [row[:3] for row in got] == [row[:3] for row in rows]:
                return WRONG_AGENT_NAMED
            return FILE_ORDER if all(row[:3] in [other[:3] for other in got] for row in rows) else WRONG_ROWS

        trial.expect(f"memory_log(events, {customer!r})", rows, diagnose)
        trial.expect("events", events, TRACE_CHANGED)


NO_REPEAT = Mistake(
    "no_repeat",
    ko=("이 실행에는 되풀이되는 호출이 없습니다.", "맴도는 에이전트는 같은 도구를 같은 인자로 부릅니다. 괄호 안까지 비교해 보세요."),
    en=("No call is repeated in this run.", "An agent going in circles calls the same tool with the same arguments. Compare what is in the brackets too."),
)
NO_JUMP = Mistake(
    "no_jump",
    ko=("이 실행에는 줄일 만큼 큰 도구 결과가 없습니다.", "큰 결과는 바로 다음 요청의 토큰을 껑충 뛰게 하고, 그 뒤로도 내려오지 않습니다."),
    en=("This run has no tool result big enough to be worth trimming.", "A big result makes the tokens of the very next request leap, and they stay up."),
)
NO_STAIRCASE = Mistake(
    "no_staircase",
    ko=("이 실행에는 동시에 돌려서 빨라질 일이 없습니다.", "한 응답이 맡긴 일들이 사이에 모델 요청도 없이 계단을 이루는 곳을 찾으세요."),
    en=("Nothing in this run would gain from running in parallel.", "Look for tasks from one reply that form a staircase, with no model request between them."),
)
NO_SLOW_TOOL = Mistake(
    "no_slow_tool",
    ko=("이 실행에서 시간을 끈 것은 도구가 아닙니다.", "`tool` 막대 하나가 전체의 대부분을 차지하는지 보세요."),
    en=("This run's time did not go on a tool.", "See whether one `tool` bar takes up most of the whole."),
)
CURES = {"stop_repeats": NO_REPEAT, "trim_result": NO_JUMP, "run_parallel": NO_STAIRCASE, "speed_up_tool": NO_SLOW_TOOL}


@check(ko="네 실행 모두 트레이스만 보고 원인을 짚었습니다.", en="You found all four causes from the traces alone.")
def diagnose_trace(cures):
    for case, absent in zip("abcd", [NO_JUMP, NO_STAIRCASE, NO_REPEAT, NO_SLOW_TOOL], strict=True):
        judge(f"cures[{case!r}]", cures.get(case), list(CURES), {cure: mistake for cure, mistake in CURES.items() if mistake is not absent})
