"""What a recording proves about the learner's code."""

import ast
from collections.abc import Iterator

from agentlib.machinery.steps.recording import Recording
from agentlib.machinery.steps.source import Source, Span

# Python runs nothing for these.
IDLE = (ast.Pass, ast.Global, ast.Nonlocal)


def functions_called(recording: Recording) -> list[tuple[Source, ast.FunctionDef | ast.AsyncFunctionDef]]:
    places = dict.fromkeys(step.place for step in recording.steps if step.kind == "call" and step.place)
    nodes = [(place.source, place.source.statement_at(place.first)) for place in places]
    return [(source, node) for source, node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]


def never_ran(recording: Recording) -> list[Span]:
    """In the functions that were called. Nothing, unless the whole run was seen.

    It is no news that an exception skipped the lines after it, or that a `raise` kept quiet when none was wanted.
    """
    if recording.is_cut or recording.starts_late or _ended_in_an_exception(recording):
        return []
    missed = [x for source, function in functions_called(recording) for x in _missed(function, source, recording.ran)]
    return [place for place in missed if recording.wants_error or not place.lines[0].lstrip().startswith("raise")]


def _ended_in_an_exception(recording: Recording) -> bool:
    return any(step.kind == "error" for step in [step for step in recording.steps if step.function][-1:])


def _missed(node: ast.AST, source: Source, ran: set[Span]) -> Iterator[Span]:
    for part in ast.iter_child_nodes(node):
        if isinstance(part, ast.ExceptHandler | ast.match_case):
            yield from _missed(part, source, ran)
        elif isinstance(part, ast.stmt) and not _is_idle(part):
            if not any(map(source.whole(part).holds, ran)) and source.place_at(part.lineno) not in ran:
                yield source.whole(part)
            elif not isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                yield from _missed(part, source, ran)


def _is_idle(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
            return True
    return isinstance(statement, IDLE) or ast.unparse(statement).startswith("raise NotImplementedError")
