"""Where in a learner's code an error happened, and what can be learnt there without running anything."""

import ast
import inspect
from types import TracebackType
from typing import Any

import executing
import pure_eval

from agentlib.machinery.slips.code_text import error_in
from agentlib.machinery.slips.slip import Slip

UNKNOWN = object()


def around(node: Any, kinds: Any) -> list[Any]:
    """The nodes of these kinds that hold `node`, from the inside out."""
    parent = getattr(node, "parent", None)
    return [] if parent is None else [parent] * isinstance(parent, kinds) + around(parent, kinds)


class Scene:
    def __init__(self, trace: TracebackType) -> None:
        self.frame, self._number = trace.tb_frame, trace.tb_lineno
        found = executing.Source.executing(trace)
        self.source = found.source
        self.node: Any = found.node
        # `executing` names only expressions, but these statements fail by themselves.
        if found.node is None and len(found.statements or ()) == 1:
            [statement] = found.statements
            self.node = statement if isinstance(statement, ast.For | ast.AugAssign | ast.Assign) else None
        self._values = pure_eval.Evaluator.from_frame(self.frame)

    def value_of(self, node: ast.expr) -> Any:
        # From 3.12 a comprehension shares the frame, and its variables are gone by now, or hold older values.
        loops = [loop for outer in around(node, ast.expr) for loop in getattr(outer, "generators", ())]
        if _names_in(node) & _names_in(*(loop.target for loop in loops)) and ".0" not in self.frame.f_locals:
            return UNKNOWN
        try:
            return self._values[node]
        except pure_eval.CannotEval:
            return UNKNOWN

    def held_by(self, node: ast.expr) -> Any:
        """As `value_of`, but a method is found too, as its class holds it."""
        if isinstance(node, ast.Attribute) and (owner := self.value_of(node.value)) is not UNKNOWN:
            return inspect.getattr_static(owner, node.attr, UNKNOWN)
        return self.value_of(node)

    def text_of(self, node: ast.expr) -> str:
        return ast.get_source_segment(self.source.text, node) or ast.unparse(node)

    def operands(self) -> list[ast.expr]:
        match self.node:
            case ast.Subscript(value=one) | ast.For(iter=one) | ast.Assign(targets=[ast.Tuple()], value=one):
                return [one]
            case ast.BinOp(left=one, right=other) | ast.AugAssign(target=one, value=other):
                return [one, other]
            case ast.Compare(left=one, comparators=[other]):
                return [one, other]
            # A function written in Python that fails here has not looked at its arguments.
            case ast.Call(func=called, args=arguments) if not inspect.isfunction(self.held_by(called)):
                return [called] if self.value_of(called) is None else arguments
        return []

    def slip(self, kind: str, sentence: str, node: Any = None, instead: str = "") -> Slip:
        """`instead` is what should stand in the place of `node`."""
        node = node or self.node
        number = node.end_lineno if isinstance(node, ast.expr) and node.end_lineno else self._number
        line = self.source.lines[number - 1]
        start, end = len(line) - len(line.lstrip()), len(line)
        if isinstance(node, ast.expr) and node.lineno == number:
            # The tree counts bytes, and Hangul takes three.
            start, end = (len(line.encode()[:at].decode()) for at in (node.col_offset, node.end_col_offset))
        else:
            instead = ""
        fixed = instead and line[:start] + instead + line[end:]
        if fixed and error_in([*self.source.lines[: number - 1], fixed, *self.source.lines[number:]]):
            fixed = ""
        return Slip(kind, sentence, number, line, start, end, fixed)


def _names_in(*nodes: ast.expr) -> set[str]:
    return {part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)}
