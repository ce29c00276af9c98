"""Follows the learner's code as it runs. A step keeps only text, so no object lives longer for being recorded."""

import ast
import dis
import inspect
import sys
import time
import types
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, Literal

from agentlib.languages import say
from agentlib.machinery.steps.source import Source, Span, names_in, source_of
from agentlib.machinery.steps.values import (
    Brief,
    as_messages,
    as_text,
    brief_of,
    class_data,
    error_text,
    is_a,
    look_inside,
    printable,
)
from agentlib.machinery.watchdog import excuse, is_students
from agentlib.pictures.references import Box, Inside, Row, link
from agentlib.settings import in_check

MOST_STEPS, MOST_CALLS_DRAWN, MOST_NAMES, MOST_PRINTED = 300, 6, 20, 4000
# Looked into, over all steps. It is a count and not a time, so a slow computer draws what a fast one does.
MOST_VALUES = 150_000
VALUES_IN_A_MESSAGE = 5
# Functions that Python makes by itself, and not in every version.
UNWRITTEN = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>", "__annotate__")

Kind = Literal["line", "call", "resume", "return", "yield", "wait", "error", "value", "end", "failed"]


@dataclass
class Moment:
    """`detail` is the value or the error that `kind` speaks of, and `printed` is what is new since the step before."""

    kind: Kind
    place: Span | None
    function: str
    detail: str
    callers: list[Span]
    printed: str
    boxes: list[Box] = field(default_factory=list)
    # Both by the identity of a box.
    conversations: dict[object, list[Any]] = field(default_factory=dict)
    briefs: dict[object, Brief] = field(default_factory=dict)
    # Whether the condition of the `if` or `while` that came just before was true.
    condition: bool | None = None


@dataclass
class Recording:
    """`listing` is the code that the run started from, and `ran` has every statement that it reached."""

    listing: list[Span]
    steps: list[Moment] = field(default_factory=list)
    ran: set[Span] = field(default_factory=set)
    is_cut: bool = False
    starts_late: bool = False
    wants_error: bool = False


@dataclass(eq=False)
class Activation:
    source: Source
    place: Span | None = None
    is_raising: bool = False
    identity: object = field(default_factory=object)


class Recorder:
    """Records between `start` and `stop`. Of the `outer` names, it draws those that are in `shown`."""

    def __init__(self, recording: Recording, outer: dict[str, Any], shown: dict[str, None]) -> None:
        self.recording, self.outer, self.shown = recording, outer, shown
        # Where the outermost code is, and how many values have been looked into.
        self.place: Span | None = None
        self.values = 0
        self._calls: dict[int, Activation] = {}
        self._read_by_calls: dict[str, dict[str, Any]] = {}
        self._is_on, self._is_check = False, in_check()

    def start(self) -> None:
        self._former = sys.gettrace()
        self._tee = sys.stdout = _Tee(sys.stdout)
        self._is_on = True
        sys.settrace(self._entered)

    def stop(self) -> None:
        if self._is_on:
            # A debugger, or the watchdog, may have taken over.
            self.recording.is_cut |= sys.gettrace() != self._entered
            self._is_on = False
        if sys.gettrace() in (self._entered, None):
            sys.settrace(self._former)
        if sys.stdout is self._tee:
            sys.stdout = self._tee.stream

    def _cut(self) -> None:
        self.recording.is_cut, self._is_on = True, False
        sys.settrace(None)

    def _entered(self, frame: FrameType, event: str, argument: Any) -> Any:
        # This is called for every function of every library, so it must turn them down quickly.
        if not is_students(frame):
            return None
        code = frame.f_code
        if not code.co_flags & inspect.CO_NEWLOCALS or code.co_name in UNWRITTEN or in_check() != self._is_check:
            return None
        return self.trace(frame, event, argument)

    def trace(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not self._is_on:
            return None
        began, count = time.process_time(), len(self.recording.steps)
        try:
            return self.trace if self.follow(frame, event, argument) else None
        except Exception:  # Such as no room left on the stack. The run must go on as it would have.
            self._cut()
            return None
        finally:
            # An endless loop may make events without end, but not steps.
            if len(self.recording.steps) > count:
                excuse(time.process_time() - began)

    def follow(self, frame: FrameType, event: str, argument: Any) -> bool:
        """False if this frame is not one to follow."""
        call, code = self._calls.get(id(frame)), frame.f_code
        if event == "call":
            return self._called(frame)
        if call is None:
            return False
        operation = dis.opname[code.co_code[frame.f_lasti]]
        if event == "line":
            was_raising, call.is_raising = call.is_raising, False
            if code.co_name != "<lambda>" and (place := self.moved(call.source, frame.f_lineno, call.place)):
                former, call.place = call.place, place
                self.add("line", frame, after=None if was_raising else former)
        elif event == "exception" and is_an_error(argument[1], frame):
            call.is_raising = True
            self.add("error", frame, error_text(argument[1]))
        elif event == "return" and operation in ("YIELD_VALUE", "RESUME") and not call.is_raising:
            is_waiting = code.co_flags & inspect.CO_COROUTINE
            self.add("wait" if is_waiting else "yield", frame, "" if is_waiting else as_text(argument))
        elif event == "return":
            if operation.startswith("RETURN"):
                self.add("return", frame, as_text(argument), after=call.place)
            del self._calls[id(frame)]
        return True

    def _called(self, frame: FrameType) -> bool:
        code = frame.f_code
        source = source_of(code)
        if source is None:
            return False
        # The argument of RESUME is 0 at the start of a function, and something else after a `yield` or an `await`.
        is_new = dis.opname[code.co_code[frame.f_lasti]] == "RESUME" and not code.co_code[frame.f_lasti + 1] & 3
        if is_new or id(frame) not in self._calls:
            self._calls[id(frame)] = Activation(
                source, source.place_at(code.co_firstlineno if is_new else frame.f_lineno)
            )
        for statement in getattr(source.statement_at(code.co_firstlineno), "body", ()):
            self._read_by_calls |= {
                name: frame.f_globals
                for name in names_in(statement)
                if name in code.co_names and name not in code.co_varnames
            }
        self.before_a_call()
        self.add("call" if is_new else "resume", frame)
        return True

    def before_a_call(self) -> None:
        """For subclasses."""

    def moved(self, source: Source, number: int, former: Span | None) -> Span | None:
        """The statement that is about to run, or None if Python is still working through the `former` one."""
        place, node = source.place_at(number), source.statement_at(number)
        self.recording.ran.add(place)
        has_body_beside = hasattr(node, "body") and source.whole(node) == place  # type: ignore[arg-type]
        goes_round = has_body_beside and not isinstance(node, ast.If | ast.With | ast.ClassDef)
        return place if place != former or goes_round else None

    def add(self, kind: Kind, frame: FrameType | None = None, detail: str = "", after: Span | None = None) -> None:
        """A step in `frame`, or in the outermost code. It comes `after` that statement of the same code."""
        if self._is_on and (len(self.recording.steps) >= MOST_STEPS or self.values > MOST_VALUES):
            self._cut()
            return
        stack: list[tuple[FrameType, Activation]] = []
        while frame:
            stack += [(frame, self._calls[id(frame)])] if id(frame) in self._calls else []
            frame = frame.f_back
        stack.reverse()
        *callers, place = [self.place, *(call.place for _, call in stack)]
        function = _title(stack[-1][0]) if stack else ""
        step = Moment(kind, place, function, detail, list(filter(None, callers)), self._tee.take())
        step.condition = _outcome(after, place if kind == "line" else None) if after else None
        self._picture(step, stack)
        self.recording.steps.append(step)

    def _picture(self, step: Moment, stack: list[tuple[FrameType, Activation]]) -> None:
        outer = {name: self.outer[name] for name in self.shown if name in self.outer}
        outer = outer | {x: space[x] for x, space in self._read_by_calls.items() if x in space and x not in outer}
        outer = {name: value for name, value in outer.items() if _is_data(value)}
        scopes = [(Box(say("이름", "names"), 0, identity="outer"), outer)] if outer else []
        left_out = range(1, len(stack) - MOST_CALLS_DRAWN + 2) if len(stack) > MOST_CALLS_DRAWN else range(0)
        for depth, (frame, call) in enumerate(stack):
            if depth not in left_out:
                box = Box(f"{_title(frame)}()", 0, identity=call.identity, is_marked=depth == len(stack) - 1)
                scopes.append((box, _locals(frame)))
            elif depth == left_out[0]:
                scopes.append((Box(say(f"… 호출 {len(left_out)}개", f"… {len(left_out)} more calls"), 0), {}))
        opened: dict[object, Any] = {}

        def inside(value: Any) -> Inside | None:
            if messages := as_messages(value):
                step.conversations[id(value)] = messages
                count = len(messages)
                return Inside("list", [], say(f"메시지 {count}개", f"{count} message{'s' * (count > 1)}"))
            opened[id(value)] = value
            return look_inside(value)

        step.boxes = link([(box, dict(list(names.items())[:MOST_NAMES])) for box, names in scopes], inside, as_text)
        for box, names in scopes:
            box.rows += [Row(f"… +{len(names) - MOST_NAMES}")] if len(names) > MOST_NAMES else []
        for box in step.boxes:
            if box.identity in opened and (brief := brief_of(opened[box.identity])):
                step.briefs[box.identity] = brief
        self.values += 1 + len(opened) + VALUES_IN_A_MESSAGE * sum(map(len, step.conversations.values()))
        # `link` leaves closures that refer to each other. They must not keep the learner's objects alive.
        opened.clear()


def _outcome(test: Span, then: Span | None) -> bool | None:
    node = test.source.statement_at(test.first)
    if not isinstance(node, ast.If | ast.While) or isinstance(node.test, ast.Constant):
        return None
    body = Span(test.source, node.body[0].lineno, node.body[-1].end_lineno or 0)
    return None if body.first <= test.last else then is not None and body.holds(then)


def is_an_error(error: BaseException, frame: FrameType) -> bool:
    """Not the way in which Python ends a `for` or an `await`, or closes a generator."""
    is_asked_for = dis.opname[frame.f_code.co_code[frame.f_lasti]].startswith(("CALL", "PRECALL", "RAISE"))
    return is_asked_for or not is_a(error, StopIteration | StopAsyncIteration | GeneratorExit)


def _title(frame: FrameType) -> str:
    return frame.f_code.co_qualname.rpartition("<locals>.")[2].replace("<lambda>", "lambda")


def _locals(frame: FrameType) -> dict[str, Any]:
    return {name: value for name, value in frame.f_locals.items() if name.isidentifier() and name != "__class__"}


def _is_data(value: Any) -> bool:
    if is_a(value, type):
        return bool(class_data(value))
    return not is_a(value, types.ModuleType | types.FunctionType | types.BuiltinFunctionType)


class _Tee:
    """Stands in for `sys.stdout`, and passes everything on."""

    def __init__(self, stream: Any) -> None:
        self.stream, self._new, self._room = stream, "", MOST_PRINTED

    def write(self, text: str) -> Any:
        written = self.stream.write(text)
        if self._room >= 0 and type(text) is str:
            self._new += text[: self._room] + ("…" if len(text) > self._room else "")
            self._room -= len(text)
        return written

    def take(self) -> str:
        new, self._new = self._new, ""
        return printable(new)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)
