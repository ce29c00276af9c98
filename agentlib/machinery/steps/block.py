"""What `with show_steps():` does in a notebook."""

import ast
import sys
from types import FrameType
from typing import Any, ClassVar

from agentlib.languages import say
from agentlib.machinery.steps.drawing import draw
from agentlib.machinery.steps.recording import Recorder, Recording, is_an_error
from agentlib.machinery.steps.source import Source, Span, names_in, source_of
from agentlib.machinery.steps.values import error_text
from agentlib.pictures.canvas import current_shell, show


class Block:
    """A block inside another is drawn as part of that one."""

    running: ClassVar["Block | None"] = None
    _recorder: "_BlockRecorder"

    def __enter__(self) -> None:
        frame = sys._getframe(1)
        if Block.running:
            return
        source = source_of(frame.f_code)
        statement = source and source.statement_at(frame.f_lineno)
        if not (source and isinstance(statement, ast.With)):
            ko = "단계를 그리려면 셀에 `with agentlib.show_steps():`를 쓰고 그 아래에 코드를 들여 쓰세요."
            print(
                say(ko, "To draw steps, write `with agentlib.show_steps():` in a cell, and indent the code under it.")
            )
            return
        Block.running, self._recorder = self, _BlockRecorder(frame, source, statement)
        self._former_trace, frame.f_trace = frame.f_trace, self._recorder.trace
        if shell := current_shell():
            shell.events.register("post_run_cell", self._cell_ended)
        self._recorder.start()

    def _cell_ended(self, result: Any) -> None:
        """Some Pythons, the site's among them, skip `__exit__` when a loop is stopped as it goes round."""
        self.__exit__(None, result and result.error_in_exec, None)

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        if Block.running is not self:
            return
        recorder, Block.running = self._recorder, None
        del self._recorder
        recorder.stop()
        if shell := current_shell():
            shell.events.unregister("post_run_cell", self._cell_ended)
        if recorder.frame.f_trace == recorder.trace:
            recorder.frame.f_trace = self._former_trace
        if not recorder.recording.is_cut:
            recorder.finish(error)
        self.finished(recorder.recording)

    def finished(self, recording: Recording) -> None:
        show(*draw(recording))


class _BlockRecorder(Recorder):
    """Also follows the frame that holds the `with`."""

    def __init__(self, frame: FrameType, source: Source, statement: ast.With) -> None:
        self.frame, self._source = frame, source
        self._body = Span(source, source.whole(statement.body[0]).first, source.whole(statement).last)
        self._names = names_in(ast.Module(statement.body, []))
        # A name that the block sets waits for that, or it would show what the cell's last run left in it.
        shown = {name: None for name, is_read in self._names.items() if is_read}
        self._is_in_function = frame.f_locals is not frame.f_globals
        super().__init__(Recording([self._body]), frame.f_globals, shown)
        self.place = self._body if self._body.first == statement.lineno else None

    def follow(self, frame: FrameType, event: str, argument: Any) -> bool:
        if frame is not self.frame:
            return super().follow(frame, event, argument)
        if event == "line" and self._body.first <= frame.f_lineno <= self._body.last:
            if place := self.moved(self._source, frame.f_lineno, self.place):
                self._show_what_was_set()
                former, self.place = self.place, place
                self.add("line", after=None if self._was_raising() else former)
        elif event == "exception" and is_an_error(argument[1], frame):
            self.add("error", detail=error_text(argument[1]))
        return True

    def _was_raising(self) -> bool:
        return any(step.kind == "error" for step in self.recording.steps[-1:])

    def before_a_call(self) -> None:
        if self._is_in_function:
            self.outer = {**self.frame.f_globals, **self.frame.f_locals}

    def _show_what_was_set(self) -> None:
        self.before_a_call()
        node = self.place and self._source.statement_at(self.place.first)
        if node and self.place:
            is_beside = self._source.whole(node) == self.place or isinstance(node, ast.FunctionDef | ast.ClassDef)
            parts = [node] if is_beside else [x for x in ast.iter_child_nodes(node) if not isinstance(x, ast.stmt)]
            self.shown |= {name: None for part in parts for name in names_in(part) if name in self._names}
            if isinstance(node, ast.ExceptHandler) and node.name:
                self.shown[node.name] = None

    def finish(self, error: BaseException | None) -> None:
        steps = self.recording.steps
        if error is None:
            self._show_what_was_set()
            self.place = None
        elif steps and steps[-1].kind == "error" and not steps[-1].function:
            steps[-1].kind = "failed"
            return
        self.add("end" if error is None else "failed", detail="" if error is None else error_text(error))
