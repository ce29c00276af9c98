"""Records a check's example as it runs, in case it fails."""

import copy
import functools
import math
from collections.abc import Callable
from typing import Any

from agentlib.machinery.steps.recording import MOST_STEPS, Kind, Recorder, Recording
from agentlib.machinery.steps.source import Source, Span, names_in
from agentlib.machinery.steps.values import as_text, error_text, look_inside

# For all the examples of one check, which most often pass. It is about half a second's work.
MOST_VALUES = 20_000


class Allowance:
    def __init__(self, at_any_cost: bool) -> None:
        self.values = math.inf if at_any_cost else MOST_VALUES
        self.has_missed_a_line = False
        # The last tape on which the learner's code ran.
        self.latest: Tape | None = None

    def new_tape(self, names: dict[str, Any]) -> "Tape":
        return Tape(names, self)


class Tape:
    """The lines that one `Trial` has run, each with a recording of its own."""

    def __init__(self, names: dict[str, Any], allowance: Allowance) -> None:
        self._names, self._allowance = names, allowance
        self._shown: dict[str, None] = {}
        self._lines: list[_LineRecorder] = []
        self._is_stopped = self._is_running = self._wants_error = False

    def record(self, code: str, evaluate: Callable[[], Any], has_value: bool) -> Any:
        if self._is_stopped or self._is_running:
            return evaluate()
        if self._allowance.values <= 0:
            self._allowance.has_missed_a_line = True
            # Steps that end before the failure would mislead.
            self._lines.clear()
            return evaluate()
        line = _LineRecorder(code, self._names, self._shown)
        self._lines.append(line)
        self._is_running = True
        line.start()
        try:
            result = evaluate()
            line.ending = ("value", as_text(result)) if has_value else None
            return result
        except BaseException as error:
            line.ending = ("error", error_text(error))
            raise
        finally:
            line.stop()
            self._is_running = False
            self._shown |= dict.fromkeys(line.names)
            if line.recording.steps:
                line.finish()
                self._allowance.latest = self
            self._allowance.values -= line.values

    def stop(self, wants_error: bool = False) -> None:
        self._wants_error |= wants_error
        if self._lines and not self._is_stopped:
            self._lines[-1].finish(is_last=True)
        self._is_stopped = True

    def _made(self, names: dict[str, Any]) -> bool:
        """Whether another trial, with these names, looks into a result of this one."""
        last = [line for line in self._lines if line.has_called][-1:]
        results = [self._names.get(name) for line in last for name, is_read in line.names.items() if not is_read]
        return any(result is value and look_inside(value) for result in results for value in names.values())

    def recording(self, shown: list[str]) -> Recording | None:
        """The `shown` lines, and from the last that ran the learner's code. None if none did."""
        self.stop()
        active = [line for line in self._lines if line.has_called]
        if not active:
            maker = self._allowance.latest
            return maker.recording([]) if maker and maker is not self and maker._made(self._names) else None
        lines = [line for line in self._lines if line.code in shown or line in (active[-1], self._lines[-1])]
        joined = Recording([], ran={place for line in self._lines for place in line.recording.ran})
        cut = next((line for line in lines[lines.index(active[-1]) :] if line.recording.is_cut), None)
        for line in reversed(lines[: lines.index(cut) + 1] if cut else lines):
            is_needed = lines.index(line) >= lines.index(active[-1])
            is_too_long = line.recording.is_cut or len(joined.steps) + len(line.recording.steps) > MOST_STEPS
            if is_too_long and not is_needed:
                joined.starts_late = True
                break
            joined.steps[:0] = line.recording.steps
            joined.listing[:0] = line.recording.listing
        joined.is_cut, joined.wants_error = cut is not None, self._wants_error
        joined.starts_late |= any(line.recording.is_cut for line in self._lines if line is not cut)
        return joined


class _LineRecorder(Recorder):
    """Most lines of a check only look at a value, so nothing is kept until the learner's code is called."""

    def __init__(self, code: str, names: dict[str, Any], shown: dict[str, None]) -> None:
        source = _source(code)
        # An example may run the same line twice, and each needs a place of its own in the listing.
        place = Span(copy.copy(source), 1, len(source.lines))
        super().__init__(Recording([place]), names, shown)
        self.code, self.place, self.names = code, place, names_in(source.tree)
        self.ending: tuple[Kind, str] | None = None
        self.has_called = self._is_finished = False
        shown |= {name: None for name, is_read in self.names.items() if is_read}

    def before_a_call(self) -> None:
        if not self.has_called:
            self.has_called = True
            self.add("line")

    def finish(self, is_last: bool = False) -> None:
        if self._is_finished or self.recording.is_cut or not (self.ending or is_last):
            return
        self._is_finished = True
        kind, detail = self.ending or ("end", "")
        self.add(kind, detail=detail)


_source = functools.lru_cache(maxsize=1024)(Source)
