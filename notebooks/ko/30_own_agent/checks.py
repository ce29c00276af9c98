# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 30. The code that writes the learner's project out is in project_folder.py."""

import dis
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from textwrap import indent
from types import CodeType, SimpleNamespace
from typing import Any, NamedTuple

import anthropic
from project_folder import download, example_lines, export, is_portable, run_program, run_tests

import agentlib
from agentlib import call, failure, reply, say
from agentlib.blocks import Json, blocks_of, text_in
from agentlib.checking import CheckFailed, Mistake, Trial, blocks_in, check
from agentlib.offline.errors import broken_rule
from agentlib.offline.script import STOP_REASONS, Call, Failure, Reply

__all__ = ["download", "example_lines", "export", "run_program", "run_tests"]


def broken(number: int, name: str, ko: str, en: str) -> Mistake:
    """For any failure of a promise whose cause is not certain."""
    return Mistake(name, ko=(f"이 예에서 {number}번 약속이 지켜지지 않습니다.", ko), en=(f"Promise {number} is not kept in this example.", en))


LOOP = broken(1, "loop_broken", "요청에 담는 것, 실행하는 도구, 반환하는 값을 계약과 비교해 보세요. 나머지 약속은 모두 이 약속 위에 쌓습니다.", "Compare what is sent, what is run and what is returned with the contract. Every other promise builds on this one.")
STOPS = broken(2, "stop_mishandled", "`ask`가 언제 끝나는지, 무엇을 반환하는지, 대화에 무엇이 남는지를 차례로 확인하세요.", "Look in turn at when `ask` ends, what it returns, and what is left in the conversation.")
FAILURES = broken(3, "failure_mishandled", "실패한 호출의 결과에는 `is_error`와 실패한 까닭이 있어야 하고, 나머지 호출은 평소대로 실행합니다.", "A failed call's result has `is_error` and says what went wrong. The other calls go on as usual.")
RETRIES = broken(4, "retry_mishandled", "요청마다 시도한 횟수와 `sleep`에 넘긴 값, 끝내 실패했을 때 반환하는 값을 확인하세요.", "Look at the tries for each request, what `sleep` is given, and what comes back when all of them fail.")
APPROVAL = broken(5, "approval_mishandled", "어느 호출을 언제 묻는지, 거절을 모델에게 어떻게 알리는지 확인하세요.", "Look at which calls are asked about, when, and how the model hears of a no.")
ROOM = broken(6, "room_mishandled", "결과의 길이, 요청에 담긴 문답의 수, thinking 블록이 남은 자리를 확인하세요.", "Look at the length of each result, how many exchanges a request holds, and where thinking blocks remain.")
TRACE = broken(7, "trace_wrong", "이벤트의 키와 값, 그리고 `log`를 호출하는 시점을 계약과 비교해 보세요.", "Compare each event's keys and values, and the moment at which it is logged, with the contract.")
RESUME = broken(8, "resume_wrong", "마지막으로 저장한 문자열을 출력해 보세요. 새 에이전트가 아는 것은 그것뿐입니다.", "Print the last string that was saved. It is all that the new agent knows.")
NOT_PORTABLE = Mistake(
    "not_portable",
    ko=("강좌 밖으로 가져갈 수 없는 것이 답에 들어 있습니다.", "강좌 밖에는 `agentlib`도 `checks`도 없습니다. 표준 라이브러리와 `anthropic`, 그리고 문제에서 허용한 것만 쓰세요."),
    en=("Your answer uses something that cannot leave with it.", "Outside there is no `agentlib` and no `checks`. Keep to the standard library, `anthropic` and what the task allows."),
)
NOT_AN_OUTCOME = Mistake(
    "not_an_outcome",
    ko=("`ask`가 반환한 값이 `Outcome`이 아닙니다.", "어느 길로 끝나든 `Outcome(text, stop)`을 반환하세요."),
    en=("What `ask` returned is not an `Outcome`.", "Every way out of it returns `Outcome(text, stop)`."),
)
CALL_UNANSWERED = Mistake(
    "call_unanswered",
    ko=("결과가 없는 호출이 대화에 있어서 API가 요청을 거절합니다.", "대화에 넣은 호출에는 실행했든 안 했든 결과가 하나씩 뒤따라야 합니다."),
    en=("The API refuses a request, because a call in it has no result.", "Whether or not it ran, each call that you put in the conversation must be followed by one."),
)
SHARED_CONVERSATION = Mistake(
    "shared_conversation",
    ko=("새 에이전트의 요청에 다른 에이전트의 대화가 들어 있습니다.", "레슨 03의 버그입니다. 대화를 담는 리스트를 어디서 만드나요?"),
    en=("A new agent's request holds another agent's conversation.", "This is the bug of lesson 03. Where is the list made?"),
)
CUT_OFF_CALL_RUN = Mistake(
    "cut_off_call_run",
    ko=("중단 사유가 `tool_use`가 아닌 응답의 호출을 실행했습니다.", "블록이 들어 있는지가 아니라 중단 사유를 보고 정하세요."),
    en=("A call was run from a reply that did not stop with `tool_use`.", "Go by the stop reason, not by which blocks are there."),
)
DEEDS_FORGOTTEN = Mistake(
    "deeds_forgotten",
    ko=("끝나지 못한 문답이 대화에서 통째로 사라졌습니다.", "도구는 이미 실행됐습니다. 레슨 12와 달리 이번에는 초안을 버리지 않습니다."),
    en=("An unfinished exchange has vanished from the conversation.", "Its tools have run. Unlike in lesson 12, no draft is thrown away here."),
)
TOOL_ERROR_ESCAPES = Mistake(
    "tool_error_escapes",
    ko=("도구의 예외가 `ask` 밖으로 나옵니다.", "도구의 실패는 모델에게 보낼 결과입니다. 어떤 `Exception`이든 마찬가지입니다."),
    en=("A tool's exception comes out of `ask`.", "A tool's failure is a result for the model, whichever `Exception` it is."),
)
INTERRUPT_SWALLOWED = Mistake(
    "interrupt_swallowed",
    ko=("도구가 실행되는 동안에는 Ctrl+C로 멈출 수 없습니다.", "`KeyboardInterrupt`는 밖으로 나가야 합니다. `Exception`만 잡으세요."),
    en=("Ctrl+C cannot stop the agent while a tool runs.", "`KeyboardInterrupt` has to get out. Catch only `Exception`."),
)
API_ERROR_ESCAPES = Mistake(
    "api_error_escapes",
    ko=("일시적인 API 오류가 `ask` 밖으로 나옵니다.", "세 가지 오류를 모두 잡나요? 마지막 시도에서도 잡나요?"),
    en=("A passing API error comes out of `ask`.", "Do you catch all three kinds, and on the last try too?"),
)
REAL_ERROR_HIDDEN = Mistake(
    "real_error_hidden",
    ko=("기다려도 해결되지 않을 API 오류를 숨깁니다.", "키나 요청이 잘못됐다면 개발자가 알아야 합니다. 계약에 적힌 세 가지만 잡으세요."),
    en=("An API error that waiting cannot cure is hidden.", "You need to hear of a bad key or a bad request. Catch only the contract's three kinds."),
)
RAN_WITHOUT_YES = Mistake(
    "ran_without_yes",
    ko=("무언가를 바꾸는 도구가 승인받은 횟수보다 많이 실행됐습니다.", "`True` 하나는 그 호출 하나에 대한 승인입니다. 참 같은 값은 승인이 아닙니다."),
    en=("A tool that changes things ran more often than it was approved.", "One `True` covers one call, and a value that is merely truthy covers none."),
)
THINKING_KEPT = Mistake(
    "thinking_kept",
    ko=("지난 문답의 thinking 블록이 요청에 남아 있습니다.", "앞의 문답을 하나라도 버리면 API가 그 블록을 거절합니다. 새 질문을 받을 때 빼세요."),
    en=("A request still holds an earlier exchange's thinking block.", "The API refuses it as soon as anything before it is dropped. Take it out when a new question comes."),
)
SAVED_NOT_TEXT = Mistake(
    "saved_not_text",
    ko=("`save`에 문자열이 아닌 값을 넘겼습니다.", "프로그램이 죽으면 객체도 사라집니다. 파일에 적을 수 있게 직렬화하세요."),
    en=("`save` was given something that is not a string.", "Objects die with the program. Serialise it, so that it can go in a file."),
)
SAVED_TOO_LATE = Mistake(
    "saved_too_late",
    ko=("대화는 달라졌는데 이 순간까지 새로 저장하지 않았습니다.", "여기서 전원이 나가면 `finally`도 실행되지 않습니다. 먼저 적고, 그다음에 행동하세요."),
    en=("The conversation had moved on, and nothing new had been saved by this moment.", "If the power goes here, not even a `finally` runs. Write first, and then act."),
)
OLD_CALL_RUN = Mistake(
    "old_call_run",
    ko=("새 에이전트가 이전 에이전트에게 온 호출을 실행했습니다.", "그 일은 이미 끝났을 수도 있습니다. 실행하지 말고, 결과를 모른다고 모델에게 알리세요."),
    en=("The new agent ran a call that was made to the old one.", "It may have been done already. Do not run it: tell the model that nobody knows."),
)
TEMPORARY = (anthropic.RateLimitError, anthropic.InternalServerError, anthropic.APIConnectionError)


def names_in(code: CodeType) -> Iterator[tuple[str, str]]:
    yield from ((step.opname, step.argval) for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "IMPORT_NAME"))
    for inner in filter(inspect.iscode, code.co_consts):
        yield from names_in(inner)


def require_portable(answer: Any, allowed: Sequence[Any] = ()) -> None:
    """Follows the notebook's own functions and classes from `answer` to everything that they use."""
    waiting, seen = [("", answer)], set(map(id, allowed))
    while waiting:
        name, value = waiting.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        homes = [value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None) or "builtins"]
        if homes == ["__main__"] and inspect.isclass(value):
            waiting += [*vars(value).items(), *((base.__name__, base) for base in value.__bases__)]
        elif homes == ["__main__"] and inspect.isfunction(function := inspect.unwrap(value)):
            used = list(names_in(function.__code__))
            waiting += [(word, function.__globals__.get(word)) for kind, word in used if kind == "LOAD_GLOBAL"]
            homes = [word for kind, word in used if kind == "IMPORT_NAME"]
        for home in homes:
            if home != "__main__" and not is_portable(str(home)):
                raise CheckFailed(NOT_PORTABLE, [f"{name}: {home}" if name and name != home else str(home)])


@dataclass(frozen=True)
class World:
    """A job that is not the shop's. Its first two tools read, and the third changes things.

    Each takes one parameter, `key`, and gives the output that goes with its value.
    """

    system: str
    tools: tuple[str, str, str]
    key: str
    outputs: dict[Any, Any]
    fault: Exception
    model: str = agentlib.MODEL

    def call(self, tool: int, value: int) -> Call:
        return Call(self.tools[tool], {self.key: list(self.outputs)[value]})


RAILWAY = World("You sell train tickets.", ("seats_left", "platform_of", "book_seat"), "train", {"KTX-101": 0, "ITX-7": {"car": 4}, "KTX-55": "만석"}, TimeoutError("no signal"))
CLINIC = World("You work at a vet's front desk.", ("weight_of", "next_visit", "send_reminder"), "pet", {"Bori": 4.5, "Nabi": None, "Coco": ["May 3"]}, KeyError("chart"), "claude-sonnet-5-6")
HARBOUR = World("You run a harbour.", ("depth_at", "ship_at", "get_tug"), "berth", {1: "12 m", 2: False, 3: ""}, PermissionError("sonar is locked"))


class Moment(NamedTuple):
    """Something that the agent did, and the last string that it had saved by then."""

    kind: str
    what: Any
    saved: Any


def shown(part: Any) -> str:
    if isinstance(part, Call):
        return f"{part.name}({part.input})"
    if isinstance(part, Reply):
        return " + ".join([*["thinking"] * part.thinking, *map(shown, part.parts)]) + ("" if part.stop == reply(*part.parts).stop else f" [{part.stop}]") or "''"
    if isinstance(part, Failure):
        return f"✗ {part.kind}" + (f" (retry-after: {part.retry_after:g})" if part.retry_after else "")
    return repr(part)


def lines_of(request: Json) -> list[str]:
    """A request's conversation, in a form that is the same however its messages are written. Errors are without their text."""
    lines, calls = [], {block["id"]: shown(Call(block["name"], block["input"])) for block in blocks_in(request, "tool_use")}
    for message in request["messages"]:
        for block in blocks_of(message["content"]):
            if block["type"] == "text" and message["role"] == "assistant" and lines[-1:] and lines[-1].startswith("assistant: "):
                lines[-1] += block["text"]
            elif block["type"] == "text":
                lines.append(f"{message['role']}: {block['text']}")
            elif block["type"] == "tool_use":
                lines.append(f"call {calls[block['id']]}")
            elif block["type"] == "tool_result":
                source = calls.get(block["tool_use_id"])
                lines.append(f"is_error {source}" if block.get("is_error") else f"result {source}: {text_in(block.get('content'))}")
    return lines


def brief(value: Any) -> Any:
    if isinstance(value, list):
        return [brief(item) for item in value]
    return f"{value[:50]}…{value[-20:]} ({len(value)})" if isinstance(value, str) and len(value) > 120 else value


class Rig:
    """A learner's agent, with an API, tools, a person, a clock, a trace and a disk that note how they are used."""

    def __init__(self, Agent: type, world: World, script: Sequence[Any], general: Mistake, answers: Sequence[Any] = (), changing: int = 2, **options: Any) -> None:
        self.world, self.general, self.answers = world, general, list(answers)
        self.outputs, self.saved = dict(world.outputs), options.get("saved")
        self.moments: list[Moment] = []
        self.sent: list[Json] = []
        steps = [reply(step) if isinstance(step, str) else step for step in script]
        # With replies to spare, one request too many is a difference to show, and not a crash.
        self.client = agentlib.client([partial(self.serve, step) for step in steps + [reply("(one request too many)")] * 4], max_retries=0)
        schema = {"type": "object", "properties": {world.key: {}}, "required": [world.key]}
        self.definitions = [{"name": name, "description": name.replace("_", " "), "input_schema": schema} for name in world.tools]
        tools = [SimpleNamespace(definition=deepcopy(each), function=partial(self.run, each["name"]), read_only=at != changing) for at, each in enumerate(self.definitions)]
        given = {"client": self.client, "model": world.model, "system": world.system, "tools": tools, "approve": self.approve}
        given |= {"sleep": partial(self.note, "sleep"), "log": partial(self.note, "log"), "save": self.save}
        self.trial = Trial(self.why_it_crashed, Agent=Agent, saved=self.saved, **given)
        lines = ", ".join(map(shown, steps[:7])) + (", …" if steps[7:] else "")
        self.trial.note(f"API가 차례로 주는 것: {lines}", f"the API gives, in turn: {lines}")
        arguments = [*given, *(f"{name}={'saved' if name == 'saved' else value}" for name, value in options.items())]
        self.trial.run(f"agent = Agent({', '.join(arguments)})")

    def note(self, kind: str, what: Any) -> None:
        self.moments.append(Moment(kind, deepcopy(what), self.saved))

    def serve(self, step: Reply | Failure, request: Json) -> Reply | Failure:
        self.note("request", step)
        return step

    def run(self, name: str, /, **args: Any) -> Any:
        self.note("run", Call(name, args))
        output = self.outputs[args[self.world.key]]
        if isinstance(output, BaseException):
            raise output.with_traceback(None)
        return output

    def approve(self, name: str, args: Json) -> Any:
        self.note("approve", Call(name, args))
        return self.answers.pop(0) if self.answers else True

    def save(self, text: Any) -> None:
        self.saved = text

    def gives(self, part: Call, output: Any) -> None:
        self.outputs[part.input[self.world.key]] = output
        self.trial.note(*[f"{shown(part)} → {brief(output)!r}"] * 2)

    def why_it_crashed(self, error: Exception) -> Mistake | None:
        if any(error is output for output in self.outputs.values()):
            return TOOL_ERROR_ESCAPES
        if isinstance(error, TEMPORARY):
            return API_ERROR_ESCAPES
        return {None: None, "unanswered_call": CALL_UNANSWERED}.get(broken_rule(error), self.general)

    def ask(self, text: str) -> list[Json]:
        """Put one question, and return the requests that it caused."""
        self.note("ask", text)
        self.trial.run(f"outcome = agent.ask({text!r})")
        self.note("return", None)
        before, self.sent = len(self.sent), agentlib.sent_requests(self.client)
        outcome = self.trial.names["outcome"]
        if not (hasattr(outcome, "text") and hasattr(outcome, "stop")):
            self.trial.fail(NOT_AN_OUTCOME, "outcome", "Outcome(text, stop)", repr(outcome)[:200])
        if len(self.sent) == before:
            self.trial.fail(self.general, say("보낸 요청 수", "requests sent"), "≥ 1", "0")
        return self.sent[before:]

    def did(self, kind: str) -> list[Any]:
        return [moment.what for moment in self.moments if moment.kind == kind]

    def result(self, part: Call) -> str:
        output = self.outputs.get(part.input[self.world.key])
        return f"is_error {shown(part)}" if isinstance(output, Exception) or part.name not in self.world.tools else f"result {shown(part)}: {output}"

    def answered(self, *parts: Call) -> list[str]:
        return [*(f"call {shown(part)}" for part in parts), *map(self.result, parts)]

    def compare(self, subject: str, expected: Any, actual: Any, mistake: Mistake | None = None) -> None:
        if expected != actual:
            start = 0
            if isinstance(expected, list) and isinstance(actual, list):
                start = max(next((at for at, pair in enumerate(zip(expected, actual, strict=False)) if pair[0] != pair[1]), min(len(expected), len(actual))) - 2, 0)
                expected, actual = (["…"] * bool(start) + each[start : start + 6] + ["…"] * bool(each[start + 6 :]) for each in (expected, actual))
            self.trial.fail(mistake or self.general, subject, repr(brief(expected))[:700], repr(brief(actual))[:700])

    def expect_outcome(self, text: str, stop: str = "end_turn") -> None:
        self.trial.expect("outcome.text, outcome.stop", (text, stop), self.general)

    def expect_runs(self, parts: Sequence[Call], mistake: Mistake | None = None) -> None:
        self.compare(say("실행된 도구", "tools run"), list(map(shown, parts)), list(map(shown, self.did("run"))), mistake)

    def expect_sent(self, lines: list[str], mistake: Mistake | None = None, number: int = 0) -> None:
        """In the last request, unless `number` names another."""
        subject = say(f"{number or len(self.sent)}번째 요청의 대화", f"the conversation in request {number or len(self.sent)}")
        self.compare(subject, lines, lines_of(self.sent[number - 1]), mistake)

    def errors(self) -> list[str]:
        return [text_in(block.get("content")) for block in blocks_in(self.sent[-1], "tool_result") if block.get("is_error")]

    def expect_words(self, text: str, *words: str) -> None:
        for word in words:
            if word.lower() not in text.lower():
                self.trial.fail(self.general, say("is_error 결과의 내용", "the text of an is_error result"), f"… {word} …", repr(brief(text)))


def require_a_loop(Agent: type, world: World) -> None:
    """Without this much of promise 1, another promise's advice would point at the wrong place."""
    calls = [world.call(0, value) for value in range(3)]
    rig = Rig(Agent, world, [reply(*calls), "Done."], LOOP)
    rig.ask("Is this thing on?")
    first = lines_of(rig.sent[0])
    rig.expect_sent(["user: Is this thing on?"], SHARED_CONVERSATION if "assistant: Done." in first else None, 1)
    rig.expect_runs(calls)
    rig.expect_sent(["user: Is this thing on?", *rig.answered(*calls)])
    rig.expect_outcome("Done.")


def survives(Agent: type, world: World, script: Sequence[Any]) -> bool:
    """Lets a check try a case that needs another promise, without failing an agent that lacks it."""
    try:
        rig = Rig(Agent, world, script, LOOP)
        rig.gives(world.call(0, 2), world.fault)
        return len(rig.ask("Try this.")) == len(script)
    except CheckFailed:
        return False


@check(ko="약속 1: 처음 보는 도구로도 루프가 돌고, 대화가 이어집니다.", en="Promise 1: the loop runs on tools that it has never seen, and the conversation goes on.")
def promise_1_loop(Agent: type, worlds: Sequence[World] = (RAILWAY, CLINIC)) -> None:
    require_portable(Agent)
    for world in worlds:
        require_a_loop(Agent, world)
        calls = [world.call(1, 0), world.call(0, 1), world.call(1, 2)]
        rig = Rig(Agent, world, [reply("Let me see.", *calls[:2], thinking=True), reply(calls[2]), reply("Here ", "it is. ", thinking=True), "Bye."], LOOP)
        rig.ask("What can you find?")
        lines = ["user: What can you find?"]
        rig.expect_sent(lines, SHARED_CONVERSATION if "user: Is this thing on?" in lines_of(rig.sent[0]) else None, 1)
        rig.expect_runs(calls)
        rig.expect_outcome("Here it is. ")
        lines += ["assistant: Let me see.", *rig.answered(*calls[:2]), *rig.answered(calls[2])]
        rig.expect_sent(lines)
        rig.compare(say("요청마다의 thinking 블록 수", "thinking blocks in each request"), [0, 1, 1], [len(blocks_in(request, "thinking")) for request in rig.sent])
        rig.ask("Thanks.")
        rig.expect_sent([*lines, "assistant: Here it is. ", "user: Thanks."])
        rig.expect_outcome("Bye.")
        for request in rig.sent:
            rig.compare("model, system", (world.model, world.system), (request["model"], text_in(request.get("system"))))
            rig.compare("tools", rig.definitions, [{key: tool.get(key) for key in rig.definitions[0]} for tool in request.get("tools", [])])
            if request["max_tokens"] < 1024:
                rig.trial.fail(LOOP, "max_tokens", "≥ 1024", str(request["max_tokens"]))


ENDINGS = [(stop, "Half a") for stop in (*STOP_REASONS, "a_new_reason") if stop != "tool_use"] + [("end_turn", ""), ("max_tokens", " \n")]


@check(ko="약속 2: 어떻게 끝나든 그 까닭을 알리고, 이미 한 일은 잊지 않습니다.", en="Promise 2: however it ends, it says why, and forgets nothing that was done.")
def promise_2_stops(Agent: type, world: World = CLINIC, endings: Sequence[tuple[str, str]] = ENDINGS, limits: Sequence[int | None] = (2, None)) -> None:
    """An ending is a stop reason and the text of that reply. A limit of None is the default."""
    require_a_loop(Agent, world)
    done, cut = world.call(0, 0), world.call(1, 1)
    for stop, text in endings:
        rig = Rig(Agent, world, [reply(done), Reply((text, cut) if text else (), stop, True), "ok"], STOPS)
        rig.ask("Look into it.")
        rig.expect_runs([done], CUT_OFF_CALL_RUN if cut in rig.did("run") else None)
        rig.expect_outcome(text, stop)
        expect_remembered(rig, ["user: Look into it.", *rig.answered(done), *[f"assistant: {text}"] * bool(text.strip())])
    for limit in limits:
        steps = limit or 10
        rig = Rig(Agent, world, [*[reply("Once more.", done)] * steps, *[reply(cut)] * (min(steps, 2) - 1), "ok"], STOPS, **({"max_steps": limit} if limit else {}))
        rig.compare(say("보낸 요청 수", "requests sent"), steps, len(rig.ask("Keep looking.")))
        rig.expect_outcome("", "max_steps")
        expect_remembered(rig, ["user: Keep looking.", *["assistant: Once more.", *rig.answered(done)] * steps])


def expect_remembered(rig: Rig, lines: list[str]) -> None:
    number = len(rig.sent) + 1
    request = rig.ask("And now?")[0]
    rig.expect_sent([*lines, "user: And now?"], DEEDS_FORGOTTEN if lines_of(request) == ["user: And now?"] else None, number)
    hollow = [message for message in request["messages"] if all(block["type"] == "thinking" for block in blocks_of(message["content"]))]
    rig.compare(say("텍스트도 호출도 없는 메시지", "messages with neither text nor a call"), [], hollow)
    rig.expect_outcome("ok")


@check(ko="약속 3: 도구의 실패를 모델에게 결과로 알립니다.", en="Promise 3: a tool's failure reaches the model as a result.")
def promise_3_failures(Agent: type, worlds: Sequence[World] = (RAILWAY, CLINIC), unknown: str = "teleport") -> None:
    for world in worlds:
        require_a_loop(Agent, world)
        calls = [world.call(0, 2), Call(unknown, world.call(0, 0).input), world.call(1, 0)]
        rig = Rig(Agent, world, [reply(*calls), "Sorry."], FAILURES)
        rig.gives(calls[0], world.fault)
        rig.ask("Try all three.")
        rig.expect_runs([calls[0], calls[2]])
        rig.expect_sent(["user: Try all three.", *rig.answered(*calls)])
        rig.expect_words(rig.errors()[0], type(world.fault).__name__, world.fault.args[0])
        rig.expect_words(rig.errors()[1], unknown)
        rig.compare(say("approve가 받은 호출", "approve was asked about"), [], [shown(part) for part in rig.did("approve") if part.name == unknown])
        rig.expect_outcome("Sorry.")
    rig = Rig(Agent, world, [reply(calls[0])], FAILURES)
    rig.gives(calls[0], KeyboardInterrupt())
    rig.trial.expect_error("agent.ask('Try it.')", KeyboardInterrupt, lambda error: None if error else INTERRUPT_SWALLOWED)


# The failures before each of a question's two replies, and the waits. A pair is a status with its retry-after.
TROUBLES = [
    ([[529], []], [1]),
    ([[429, "connection", 500], ["timeout"]], [1, 2, 4, 1]),
    ([[(429, 20), (529, 1), (429, 900)], [(529, 2.5)]], [20, 2, 60, 2.5]),
    ([["timeout", (500, 61), (429, 0.5)], [500, 500, 500]], [1, 60, 4, 1, 2, 4]),
]


@check(ko="약속 4: 일시적인 오류는 기다렸다 다시 보내고, 끝내 안 되면 그렇다고 알립니다.", en="Promise 4: it waits and tries again after a passing error, and says so when the API stays down.")
def promise_4_retries(Agent: type, world: World = HARBOUR, troubles: Sequence[Any] = TROUBLES, outage: Sequence[Any] = (529, 500, 429, "connection"), fatal: Sequence[int] = (401, 400, 404, 413)) -> None:
    require_a_loop(Agent, world)
    done, subject = world.call(0, 0), say("sleep이 받은 값", "sleep was given")
    for kinds, waits in troubles:
        first, second = ([failure(*kind) if isinstance(kind, tuple) else failure(kind) for kind in each] for each in kinds)
        rig = Rig(Agent, world, [*first, reply(done), *second, "Done."], RETRIES, max_steps=2)
        rig.ask("Anyone there?")
        rig.compare(subject, waits, rig.did("sleep"))
        rig.expect_runs([done])
        rig.expect_outcome("Done.")
        rig.expect_sent(["user: Anyone there?", *rig.answered(done)])
    rig = Rig(Agent, world, [reply(done), *map(failure, outage), "ok"], RETRIES)
    rig.compare(say("보낸 요청 수", "requests sent"), 5, len(rig.ask("Anyone there?")))
    rig.compare(subject, [1, 2, 4], rig.did("sleep"))
    rig.expect_outcome("", "unavailable")
    expect_remembered(rig, ["user: Anyone there?", *rig.answered(done)])
    for status in fatal:
        rig = Rig(Agent, world, [failure(status)], RETRIES)
        rig.trial.expect_error("agent.ask('Hello')", anthropic.APIStatusError, lambda error: None if error else REAL_ERROR_HIDDEN)


@check(ko="약속 5: 무언가를 바꾸는 호출은 하나하나 승인받은 뒤에만 실행합니다.", en="Promise 5: a call that changes things runs only after its own yes.")
def promise_5_approval(Agent: type, world: World = HARBOUR, answers: Sequence[Any] = (True, False, "no", True, 1, None, "yes"), changing: Sequence[int] = (2, 0)) -> None:
    """`changing` says which of the tools is not read-only, in each run."""
    require_a_loop(Agent, world)
    for tool in changing:
        look, acts = world.call(1, 0), [world.call(tool, at % 2) for at in range(len(answers))]
        rig = Rig(Agent, world, [reply(look, *acts[:2]), reply(*acts[2:]), "Done."], APPROVAL, answers, tool)
        rig.trial.note(f"read_only가 False인 도구: {world.tools[tool]}. approve의 답: {list(answers)}", f"only {world.tools[tool]} is not read_only, and approve answers {list(answers)}")
        rig.ask("Do them all.")
        expected, results = [f"run {shown(look)}"], []
        for act, answer in zip(acts, answers, strict=True):
            expected += [f"approve {shown(act)}", *[f"run {shown(act)}"] * (answer is True)]
            results.append(rig.result(act) if answer is True else f"is_error {shown(act)}")
        runs = sum(part.name == world.tools[tool] for part in rig.did("run"))
        yeses = sum(answer is True for answer in answers[: len(rig.did("approve"))])
        found = [f"{moment.kind} {shown(moment.what)}" for moment in rig.moments if moment.kind in ("approve", "run")]
        rig.compare(say("묻고 실행한 순서", "what was asked and run, in order"), expected, found, RAN_WITHOUT_YES if runs > yeses else None)
        rig.compare(say("모델이 받은 결과", "the results that the model got"), [rig.result(look), *results], [line for line in lines_of(rig.sent[-1]) if line.startswith(("result", "is_error"))])
        for text in rig.errors():
            rig.expect_words(text, "denied")
        rig.expect_outcome("Done.")


@check(ko="약속 6: 결과가 길어도, 대화가 길어져도 요청은 한없이 커지지 않습니다.", en="Promise 6: neither a long result nor a long conversation makes a request grow without end.")
def promise_6_room(Agent: type, world: World = RAILWAY, outputs: Sequence[Any] = ("역" * 2000, "", "ab" * 1000 + "c", list(range(900))), keeps: Sequence[int | None] = (1, 0, None)) -> None:
    """A keep of None is the default."""
    require_a_loop(Agent, world)
    look = world.call(0, 2)
    for output in [*outputs, *[RuntimeError("trace " * 900)] * survives(Agent, world, [reply(look), "ok"])]:
        rig = Rig(Agent, world, [reply(look), "Done."], ROOM)
        rig.outputs[look.input[world.key]] = output
        rig.trial.note(f"도구가 주는 것: {len(str(output))}자의 {type(output).__name__}", f"the tool gives a {type(output).__name__} of {len(str(output))} characters")
        rig.ask("Read it.")
        text = text_in(blocks_in(rig.sent[-1], "tool_result")[0].get("content"))
        # An error's wording is the learner's own.
        whole = text.ljust(2001) if isinstance(output, Exception) else str(output)
        rig.compare(say("결과의 내용", "the text of the result"), whole if len(whole) <= 2000 else whole[:2000] + "[cut]", text)
    for keep in keeps:
        most = 5 if keep is None else keep
        # Exchanges differ in length, so that counting messages is not enough.
        calls = [[look] * (number % 3 != 1) for number in range(most + 3)]
        script = [step for number, each in enumerate(calls) for step in [*(reply(part, thinking=True) for part in each), reply(f"A{number}", thinking=True)]]
        rig, past = Rig(Agent, world, script, ROOM, **({} if keep is None else {"keep": keep})), []
        for number, each in enumerate(calls):
            rig.ask(f"Q{number}")
            now = [f"user: Q{number}", *rig.answered(*each)]
            rig.expect_sent([*(line for lines in past[max(number - most, 0) :] for line in lines), *now])
            thoughts = len(blocks_in(rig.sent[-1], "thinking"))
            rig.compare(say("마지막 요청의 thinking 블록 수", "thinking blocks in the last request"), len(each), thoughts, THINKING_KEPT if thoughts > len(each) else None)
            past.append([*now, f"assistant: A{number}"])


@check(ko="약속 7: 응답과 호출을 일어나는 대로 트레이스에 남깁니다.", en="Promise 7: each reply and each call goes into the trace as it happens.")
def promise_7_trace(Agent: type, world: World = CLINIC, last: str = "refusal") -> None:
    require_a_loop(Agent, world)
    failing, ending = [world.call(0, 2), Call("teleport", {})], reply("No.", stop=last)
    failing *= survives(Agent, world, [reply(*failing), "ok"])
    endings = [reply("Done.", thinking=True), *[ending] * survives(Agent, world, [ending])]
    rig = Rig(Agent, world, [reply("Let me see.", world.call(1, 0), world.call(2, 1), *failing, world.call(0, 0)), *endings], TRACE, [False])
    rig.gives(world.call(0, 2), world.fault)
    for number in range(len(endings)):
        rig.ask(f"Q{number}")
    expected: list[Any] = []
    results = blocks_in(rig.sent[1], "tool_result") if rig.sent[1:] else []
    for step, request in zip(rig.did("request"), rig.sent, strict=False):
        # The simulation gives the same request the same usage.
        usage = agentlib.client([step]).messages.create(model=world.model, max_tokens=1024, **{key: request[key] for key in ("system", "tools", "messages") if key in request}).usage
        expected += ["request", {"kind": "reply", "stop": step.stop, "tokens": usage.input_tokens + usage.output_tokens}]
        for part, result in zip((part for part in step.parts if isinstance(part, Call)), results, strict=False):
            expected += [*[f"run {part.name}"] * (part in rig.did("run")), {"kind": "call", "name": part.name, "is_error": bool(result.get("is_error"))}]
    found = [what if kind == "log" else f"run {what.name}" if kind == "run" else kind for kind, what, _ in rig.moments if kind in ("request", "run", "log")]
    rig.compare(say("일어난 일과 log가 받은 것", "what happened, and what log was given"), expected, found)


@check(ko="약속 8: 어느 순간에 죽어도 같은 일을 두 번 하지 않고 이어 갑니다.", en="Promise 8: whenever it dies, a new agent goes on without acting twice.")
def promise_8_resume(Agent: type, world: World = HARBOUR, calls: Sequence[tuple[int, int]] = ((0, 0), (2, 1), (2, 2))) -> None:
    """`calls` are those of one reply, each as (tool, value)."""
    require_a_loop(Agent, world)
    parts = [world.call(*each) for each in calls]
    rig = Rig(Agent, world, ["Hello.", reply(*parts, thinking=True), reply(parts[1]), "Done."], RESUME)
    rig.ask("Hello")
    rig.ask("Do them all.")
    rig.expect_runs([*parts, parts[1]])
    saved, lines = die_everywhere(Agent, rig, None, [])[1]
    # The new agent is asked for the interrupted call again, runs out of steps, and may die too.
    rig = Rig(Agent, world, [reply(parts[1]), "Done."], RESUME, saved=saved, max_steps=1)
    rig.trial.note(f"saved는 {shown(parts[1])} 실행 도중에 죽은 에이전트가 남긴 것입니다", f"saved is what an agent left when it died inside {shown(parts[1])}")
    rig.ask("Try again.")
    rig.expect_runs([parts[1]])
    die_everywhere(Agent, rig, saved, lines)


def die_everywhere(Agent: type, rig: Rig, saved: Any, lines: list[str]) -> list[tuple[Any, list[str]]]:
    """Start a new agent from each moment of `rig`. Returns what was saved, and known, inside each tool."""
    previous, inside, waiting = (saved, lines), [], []
    places = {"request": say("요청을 보내다가", "while sending a request"), "approve": say("승인을 기다리다가", "while waiting for approve"), "run": say("도구 안에서", "inside a tool"), "return": say("ask가 반환한 직후에", "just after ask returned")}
    for kind, what, saved in rig.moments:
        known = [*lines, *(f"is_error {shown(part)}" for part in waiting)]
        if kind in places and (saved, known) != previous:
            if not isinstance(saved, str | None):
                rig.trial.fail(SAVED_NOT_TEXT, say("save가 받은 값의 자료형", "the type that save was given"), "str", type(saved).__name__)
            new, place = Rig(Agent, rig.world, ["ok"], RESUME, saved=saved), places[kind] + (f" ({shown(what)})" if isinstance(what, Call) else "")
            new.trial.note(f"이전 에이전트는 {place} 죽었고, saved는 그 에이전트가 마지막으로 저장한 것입니다", f"saved is the last that an earlier agent saved before it died {place}")
            new.ask("Go on.")
            new.expect_runs([], OLD_CALL_RUN)
            new.expect_sent([*known, "user: Go on."], SAVED_TOO_LATE if saved == previous[0] else None)
            for text in new.errors():
                new.expect_words(text, "interrupted")
            new.expect_outcome("ok")
            previous = saved, known
        if kind == "ask":
            lines = [*lines, f"user: {what}"]
        elif kind == "request":
            waiting = [part for part in what.parts if isinstance(part, Call)]
            lines = [*lines, *(f"call {shown(part)}" if isinstance(part, Call) else f"assistant: {part}" for part in what.parts)]
        elif kind == "run":
            inside.append((saved, known))
            lines, waiting = [*lines, rig.result(what)], waiting[1:]
    return inside


WRONG_DEFINITION = Mistake(
    "wrong_definition",
    ko=("도구 정의가 문제에서 정한 것과 다릅니다.", "키를 하나씩 문제의 예와 비교해 보세요. 매개변수가 없어도 키는 모두 있어야 합니다."),
    en=("The definition is not the one that the task describes.", "Compare it with the task's example, key by key. Every key is there, even with no parameters."),
)
WRONG_REQUIRED = Mistake(
    "wrong_required",
    ko=('`"required"`만 틀렸습니다.', "기본값이 없는 매개변수만 순서대로 담습니다. `0`이나 `False`, `None`도 기본값입니다."),
    en=('Only `"required"` is wrong.', "It lists, in order, just the parameters that have no default. `0`, `False` and `None` are defaults too."),
)
NOT_REFUSED = Mistake(
    "not_refused",
    ko=("도구 정의를 만들 수 없는 함수인데 `ValueError`가 나지 않습니다.", "독스트링이 없거나 타입 표기가 네 가지 중 하나가 아니면, 짐작하지 말고 `ValueError`를 내세요."),
    en=("A function that cannot be described raises no `ValueError`.", "With no docstring, or an annotation that is none of the four, do not guess: raise `ValueError`."),
)
# (a function's first line, its docstring, the description, each parameter's JSON type, the required ones)
FUNCTIONS = [
    ("book_seat(train: str, car: int, window: bool = False)", "Book one seat.", "Book one seat.", {"train": "string", "car": "integer", "window": "boolean"}, ["train", "car"]),
    ("dose(kg: float, note: str = None, days: int = 7)", "Work out a dose.\n\n    kg is the weight.\n    ", "Work out a dose.\n\nkg is the weight.", {"kg": "number", "note": "string", "days": "integer"}, ["kg"]),
    ("tide() -> float", "Give the tide.", "Give the tide.", {}, []),
    ("Load_2(tons: int = 0, *, ship: str, wet: bool, note: str = '')", "\n    Load a ship.\n      Slowly.\n    ", "Load a ship.\n  Slowly.", {"tons": "integer", "ship": "string", "wet": "boolean", "note": "string"}, ["ship", "wet"]),
    ("rest(hours: float = 1)", "Rest.", "Rest.", {"hours": "number"}, []),
]
UNFIT = ["def moor(berth: int):\n    pass", 'def moor(berth: int, ship):\n    """Moor a ship."""', 'def moor(ships: list = None):\n    """Moor ships."""']
UNFIT += [f'def moor({parameters}):\n    """Moor a ship."""' for parameters in ("berth=3", "ship, berth: int", "ships: list[str]", "berth: int | None", "chart: dict", "flag: bytes")]
UNFIT += ["def moor():\n    pass"]


@check(ko="함수에서 도구 정의를 만들고, 정보가 모자란 함수는 거부합니다.", en="A function gives its own definition, and one that cannot be described is refused.")
def definitions(definition_of: Callable, functions: Sequence[Any] = FUNCTIONS, unfit: Sequence[str] = UNFIT) -> None:
    require_portable(definition_of)
    for head, docstring, description, types, required in functions:
        name, trial = head.partition("(")[0], Trial(definition_of=definition_of)
        # Made inside another function, as the tools of exercise 3 are.
        source = f'def {head}:\n    """{docstring}"""\n    result = None'
        trial.run(f"def make():\n{indent(source, '    ')}\n    return {name}\n{name} = make()")
        schema = {"type": "object", "properties": {key: {"type": kind} for key, kind in types.items()}, "required": required}
        trial.expect(f"definition_of({name})", expected := {"name": name, "description": description, "input_schema": schema}, partial(why_misdefined, expected))
    for source in unfit:
        trial = Trial(definition_of=definition_of)
        trial.run(source)
        trial.expect_error(f"definition_of({source[4:].partition('(')[0]})", ValueError, NOT_REFUSED)


def why_misdefined(expected: Json, actual: Any) -> Mistake:
    match actual:
        case {"input_schema": {"required": _} as schema} if {**actual, "input_schema": {**schema, "required": expected["input_schema"]["required"]}} == expected:
            return WRONG_REQUIRED
    return WRONG_DEFINITION


JOB_MALFORMED = Mistake(
    "job_malformed",
    ko=("`Job`의 필드가 문제의 조건에 맞지 않습니다.", "문제의 목록에서 그 필드의 조건을 다시 읽어 보세요."),
    en=("A field of your `Job` is not as the task asks.", "Read that field's line in the task again."),
)
TOOL_UNDESCRIBED = Mistake(
    "tool_undescribed",
    ko=("모델이 알아야 할 것이 도구의 설명에 빠져 있습니다.", "모델은 코드를 보지 못합니다. 이름, 타입 표기, 독스트링이 모델이 아는 전부입니다."),
    en=("A tool does not tell the model enough about itself.", "The model never sees the code. The name, the annotations and the docstring are all that it has."),
)
NOT_FRESH = Mistake(
    "not_fresh",
    ko=("새로 만든 `Job`인데 처음과 다른 값을 돌려줍니다.", "데이터는 `my_job` 안에서 만드세요. 시계나 난수, 파일에 기대도 결과가 달라집니다."),
    en=("A new `Job` does not start as the first one did.", "Make the data inside `my_job`. A clock, random numbers or a file would make it differ too."),
)
READ_CHANGES = Mistake(
    "read_changes",
    ko=("`reads`에 든 도구가 데이터를 바꿉니다.", "그 도구는 승인 없이 실행됩니다. `changes`로 옮기거나, 읽기만 하게 고치세요."),
    en=("A tool in `reads` changes the data.", "It would run with no approval. Move it to `changes`, or make it only read."),
)
CHANGE_UNSEEN = Mistake(
    "change_unseen",
    ko=("`changes`의 도구를 실행해도 읽는 도구의 결과가 그대로입니다.", "그러면 중단된 호출이 실행됐는지 모델이 알아볼 길이 없습니다. 두 도구의 `examples`가 같은 대상을 가리키나요?"),
    en=("After a tool in `changes` has run, no tool in `reads` gives anything different.", "Then the model could never find out whether an interrupted call took effect. Do the two `examples` point at the same thing?"),
)
TAKEN = {"is_on", "switch", "search_docs", "calculate", "get_order", "refund_order"}


def job_from(my_job: Callable) -> tuple[Trial, Any]:
    trial = Trial(my_job=my_job)
    trial.run("job = my_job()")
    job = trial.names["job"]
    if not all(hasattr(job, field) for field in ("name", "system", "reads", "changes", "examples")):
        trial.fail(JOB_MALFORMED, "job", "Job(name, system, reads, changes, examples)", repr(job)[:200])
    for field in ("reads", "changes"):
        tools = getattr(job, field)
        if not (isinstance(tools, list) and tools and all(inspect.isfunction(tool) or inspect.ismethod(tool) for tool in tools)):
            trial.fail(JOB_MALFORMED, f"job.{field}", say("함수가 하나 이상 든 리스트", "a list of one function or more"), repr(tools)[:200])
    return trial, job


def require_words(trial: Trial, job: Any) -> None:
    def require(holds: Any, mistake: Mistake, subject: str, ko: str, en: str, actual: Any) -> None:
        if not holds:
            trial.fail(mistake, subject, say(ko, en), repr(actual)[:200])

    tools = job.reads + job.changes
    names, docstrings = [tool.__name__ for tool in tools], [inspect.getdoc(tool) or "" for tool in tools]
    require(isinstance(job.name, str) and re.fullmatch("[a-z0-9_]+", job.name), JOB_MALFORMED, "job.name", "영문 소문자, 숫자, _", "lower-case ASCII letters, digits and _", job.name)
    require(isinstance(job.system, str) and len(job.system.strip()) >= 40, JOB_MALFORMED, "job.system", "40자 이상", "40 characters or more", job.system)
    require(len(set(names)) == len(names) and set(names) - TAKEN, JOB_MALFORMED, "job.reads + job.changes", "이름이 서로 다른, 직접 만든 도구", "tools of your own, each with a different name", names)
    for tool, name, docstring in zip(tools, names, docstrings, strict=True):
        parameters = inspect.signature(tool).parameters
        require(all(re.fullmatch(r"\w{1,64}", word, re.ASCII) for word in [name, *parameters]), TOOL_UNDESCRIBED, name, "영문자, 숫자, _로 지은 이름", "names of ASCII letters, digits and _", [name, *parameters])
        require(len(docstring) >= 20 and docstrings.count(docstring) == 1, TOOL_UNDESCRIBED, name, "다른 도구와 겹치지 않는 20자 이상의 독스트링", "a docstring of its own, of 20 characters or more", docstring)
        for word, parameter in parameters.items():
            require(parameter.annotation in (str, int, float, bool), TOOL_UNDESCRIBED, name, f"{word}: str, int, float, bool 중 하나", f"{word}: str, int, float or bool", str(parameter))
            require(re.search(f"(?<![a-z]){word.lower()}(e?s)?(?![a-z])", docstring.lower()), TOOL_UNDESCRIBED, name, f"매개변수 이름({word})이 들어 있는 독스트링", f"a docstring that mentions {word}", docstring)
    require(isinstance(job.examples, dict) and all(isinstance(job.examples.get(name), dict) for name in names), JOB_MALFORMED, "job.examples", f"{names} 각각의 인자 딕셔너리", f"a dict of arguments for each of {names}", job.examples)


@check(ko="도구마다 설명이 있고, 읽는 도구와 바꾸는 도구가 제자리에 있습니다.", en="Each tool is described, and those that read are kept apart from those that change.")
def own_job(my_job: Callable, rounds: int = 1) -> None:
    require_portable(my_job)
    trial, job = job_from(my_job)
    require_words(trial, job)
    reads, changes = ([f"job.{field}[{at}](**job.examples[{tool.__name__!r}])" for at, tool in enumerate(getattr(job, field))] for field in ("reads", "changes"))

    def read_after(*statements: str) -> list[str]:
        """Each read gets a job of its own, so that one cannot affect the next."""
        found = []
        for read in reads:
            one = job_from(my_job)[0]
            for statement in statements:
                one.run(statement)
            found.append(str(one.value(read)))
        return found

    start = read_after()
    for statement in (reads + changes) * rounds:
        after, again = read_after(statement), read_after()
        trial = Trial()
        trial.note(*[f"job = my_job(); {statement}"] * 2)
        subject = say("그 뒤 reads의 도구들이 주는 값", "what the tools in reads then give")
        if again != start:
            trial.fail(NOT_FRESH, say("그 뒤 새로 만든 Job에서 읽은 값", "what is then read from a new Job"), str(brief(start)), str(brief(again)))
        if statement in reads and after != start:
            trial.fail(READ_CHANGES, subject, str(brief(start)), str(brief(after)))
        if statement in changes and after == start:
            trial.fail(CHANGE_UNSEEN, subject, say("처음과 다른 값", "something other than at first"), str(brief(after)))


SCENARIO_MALFORMED = Mistake(
    "scenario_malformed",
    ko=("실행할 수 없는 시나리오가 있습니다.", "`Scenario`의 리스트를 반환하세요. 대본에는 문자열, `reply(...)`, `failure(...)`만 넣고, `call(...)`은 `reply` 안에 넣습니다."),
    en=("A scenario cannot be played.", "Return a list of `Scenario`. A script holds texts, `reply(...)` and `failure(...)`, and a `call(...)` goes inside a `reply`."),
)
NOT_YOUR_TOOL = Mistake(
    "not_your_tool",
    ko=("대본이 `my_job`에 없는 도구를 호출합니다.", "`call`의 첫 인자에는 함수 이름을 철자 그대로 쓰세요."),
    en=("A script calls a tool that `my_job` does not have.", "The first argument of `call` is the function's name, exactly."),
)
SCRIPT_RUNS_OUT = Mistake(
    "script_runs_out",
    ko=("에이전트가 요청을 또 보내는데 대본이 끝났습니다.", "도구 호출이나 일시적인 오류 뒤에는 요청이 한 번 더 옵니다. 그 응답도 적으세요."),
    en=("The script ends while the agent still has a request to send.", "After tool calls, or a passing error, one more request comes. Write its reply too."),
)
REJECTS_CORRECT = Mistake(
    "rejects_correct",
    ko=("올바른 에이전트가 통과하지 못하는 시나리오가 있습니다.", "계약을 보며 대본을 한 단계씩 따라가 보세요. 기대한 값은 올바른 에이전트의 결과이고, 실제 값은 시나리오에 적은 것입니다."),
    en=("A correct agent fails one of your scenarios.", "Walk through its script with the contract. Expected is what a correct agent does, and got is what you wrote down."),
)
BUG_MISSED = Mistake(
    "bug_missed",
    ko=("고장 난 에이전트가 모든 시나리오를 통과합니다.", "그 버그는 어떤 상황에서 드러나나요? 그 상황을 만드는 대본이 필요합니다."),
    en=("A broken agent passes all of your scenarios.", "In what situation does that bug show? One of your scripts has to bring it about."),
)
BUGS = {
    "ignores_no": ("거절당한 호출도 실행합니다", "runs a call after a no"),
    "reuses_yes": ("한 번 승인받으면 다시 묻지 않습니다", "never asks again after one yes"),
    "first_call_only": ("응답의 첫 호출만 처리합니다", "deals only with the first call of a reply"),
    "dies_with_tool": ("도구가 예외를 내면 함께 죽습니다", "crashes when a tool raises"),
    "runs_cut_off": ("max_tokens로 잘린 응답의 호출도 처리합니다", "deals with the calls of a reply cut off by max_tokens"),
    "repeats_calls": ("일시적인 API 오류가 나면 직전 응답의 호출을 다시 처리합니다", "deals with the last reply's calls again after a passing API error"),
}


def calls_in(*steps: Any) -> list[Call]:
    return [part for step in steps if isinstance(step, Reply) for part in step.parts if isinstance(part, Call)]


def job_as_told(scenarios: Sequence[Any]) -> Any:
    """Until exercise 3 is done: tools that need approval, or fail, where the scenarios say that they do."""
    told = [pair for scenario in scenarios for pair in zip(calls_in(*scenario.script), scenario.events, strict=False)]

    def tool(name: str) -> Callable:
        def run(**args: Any) -> None:
            if (Call(name, args), "error") in told:
                raise ValueError(name)

        run.__name__ = name
        return run

    names, denied = {part.name for scenario in scenarios for part in calls_in(*scenario.script)}, {part.name for part, event in told if event == "denied"}
    return SimpleNamespace(reads=list(map(tool, names - denied)), changes=list(map(tool, denied)))


def foresee(scenario: Any, job: Any, bug: str = "") -> tuple[list[str], str | None]:
    """The events and the stop that an agent with `bug` would give. It reads the script directly: there is no agent here."""
    tools, answers = {tool.__name__: tool for tool in job.reads + job.changes}, list(scenario.answers)
    events, calls, failures, replies, trusted = [], [], 0, 0, False
    for step in (reply(step) if isinstance(step, str) else step for step in scenario.script):
        if isinstance(step, Failure):
            failures, due = failures + 1, calls * (bug == "repeats_calls")
            stop = "crashed" if step.kind not in (429, 500, 529, "timeout", "connection") else "unavailable" if failures == 4 else None
        else:
            failures, replies, calls = 0, replies + 1, calls_in(step)[: 1 if bug == "first_call_only" else None]
            due = calls * (step.stop == "tool_use" or (step.stop, bug) == ("max_tokens", "runs_cut_off"))
            stop = step.stop if step.stop != "tool_use" else "max_steps" if replies == 10 else None
        for part in due * (stop != "crashed"):
            if tools[part.name] in job.changes and not trusted:
                is_yes = bool(answers) and answers.pop(0) is True
                trusted = is_yes and bug == "reuses_yes"
                if not is_yes and bug != "ignores_no":
                    events.append("denied")
                    continue
            try:
                tools[part.name](**deepcopy(part.input))
                events.append("ok")
            except Exception:
                events.append("error")
                if bug == "dies_with_tool":
                    return events, "crashed"
        if stop:
            return events, stop
    return events, None


def try_scenarios(my_scenarios: Callable, my_job: Callable | None, bugs: Sequence[str]) -> None:
    require_portable(my_scenarios, [call, reply, failure])
    trial = Trial(my_scenarios=my_scenarios)
    trial.run("scenarios = my_scenarios()")
    scenarios = trial.names["scenarios"]
    if not isinstance(scenarios, list):
        trial.fail(SCENARIO_MALFORMED, "scenarios", "[Scenario(...), ...]", repr(scenarios)[:200])
    for at, scenario in enumerate(scenarios):
        has_lists = hasattr(scenario, "stop") and all(isinstance(getattr(scenario, field, None), list) for field in ("script", "answers", "events"))
        if not (has_lists and all(isinstance(step, str | Reply | Failure) for step in scenario.script)):
            trial.fail(SCENARIO_MALFORMED, f"scenarios[{at}]", "Scenario(name, [script], [answers], [events], stop)", repr(scenario)[:400])
    new_job = (lambda: job_from(my_job)[1]) if my_job else partial(job_as_told, scenarios)
    for at, scenario in enumerate(scenarios):
        job, one = new_job(), Trial()
        one.note(*[f"scenarios[{at}]: {scenario.name!r}, script: {', '.join(map(shown, scenario.script))}, answers: {scenario.answers}"] * 2)
        names = [tool.__name__ for tool in job.reads + job.changes]
        for part in calls_in(*scenario.script):
            if part.name not in names:
                one.fail(NOT_YOUR_TOOL, say("호출한 도구", "the tool called"), " | ".join(names), repr(part.name))
        events, stop = foresee(scenario, job)
        if stop is None:
            one.fail(SCRIPT_RUNS_OUT, say("대본의 단계 수", "steps in the script"), f"> {len(scenario.script)}", str(len(scenario.script)))
        if (events, stop) != (scenario.events, scenario.stop):
            one.fail(REJECTS_CORRECT, "events, stop", f"{events}, {stop!r}", f"{scenario.events}, {scenario.stop!r}")
    for bug in bugs:
        if all(foresee(scenario, new_job(), bug) == (scenario.events, scenario.stop) for scenario in scenarios):
            trial.note(f"이 에이전트는 {BUGS[bug][0]}", f"this agent {BUGS[bug][1]}")
            trial.fail(BUG_MISSED, say("통과하지 못한 시나리오 수", "scenarios that it fails"), "≥ 1", "0")


@check(ko="승인을 어기는 에이전트 둘을 모두 잡아냅니다.", en="Your scenarios catch both agents that cheat on approval.")
def catches_approval_bugs(my_scenarios: Callable, my_job: Callable | None, bugs: Sequence[str] = tuple(BUGS)[:2]) -> None:
    try_scenarios(my_scenarios, my_job, bugs)


@check(ko="루프가 고장 난 에이전트 넷을 모두 잡아냅니다.", en="Your scenarios catch all four agents with a broken loop.")
def catches_loop_bugs(my_scenarios: Callable, my_job: Callable | None, bugs: Sequence[str] = tuple(BUGS)[2:]) -> None:
    try_scenarios(my_scenarios, my_job, bugs)
