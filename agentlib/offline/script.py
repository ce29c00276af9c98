"""The steps of a script: what the simulation is told to answer, request by request."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from agentlib.blocks import Json

STOP_REASONS = (
    "end_turn",
    "tool_use",
    "max_tokens",
    "stop_sequence",
    "pause_turn",
    "refusal",
    "model_context_window_exceeded",
    "schema_enforcement_failed",
)
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    500: "api_error",
    529: "overloaded_error",
}


@dataclass(frozen=True)
class Call:
    name: str
    input: Json


@dataclass(frozen=True)
class Cited:
    text: str
    result: int
    start: int
    end: int


@dataclass(frozen=True)
class Reply:
    parts: tuple[str | Call | Cited, ...]
    stop: str
    thinking: bool | Literal["redacted"]


@dataclass(frozen=True)
class Failure:
    """With a `partial` reply, it comes when `after` pieces of that have been streamed. At -1, nothing has."""

    kind: int | str
    retry_after: float | None = None
    partial: Reply | None = None
    after: int = 0


# A function gets the request as a dict, whose "messages" are the conversation so far.
Step = str | Reply | Failure | Callable[[Json], "str | Reply | Failure"]
Script = Iterable[Step] | Callable[[Json], "str | Reply | Failure"]


def call(name: str, /, **arguments: Any) -> Call:
    """A tool call, to put in a `reply`."""
    return Call(name, arguments)


def cite(text: str, result: int = 0, start: int = 0, end: int | None = None) -> Cited:
    """Text for a `reply` that cites blocks `start` up to `end` of a search result, counted across the request."""
    return Cited(text, result, start, start + 1 if end is None else end)


def reply(*parts: str | Call | Cited, stop: str | None = None, thinking: bool | Literal["redacted"] = False) -> Reply:
    """A reply made of texts and calls. It stops with `tool_use` if it has a call, unless told otherwise.

    `thinking` puts a thinking block first, or with "redacted" a redacted_thinking block.
    """
    if stop is None:
        stop = "tool_use" if any(isinstance(part, Call) for part in parts) else "end_turn"
    if stop not in STOP_REASONS:
        raise ValueError(f"{stop!r} is not a stop reason. Choose from: {', '.join(STOP_REASONS)}")
    if not all(isinstance(part, str | Call | Cited) for part in parts):
        raise TypeError("Each part of a reply must be a text, a call(...) or a cite(...).")
    return Reply(parts, stop, thinking)


def failure(kind: int | str, retry_after: float | None = None) -> Failure:
    """A request that fails: an HTTP status such as 429, 500 or 529, or "timeout" or "connection".

    `retry_after` is the seconds in the `retry-after` header. A 429 has one of 1 unless it is told otherwise.
    """
    kinds = [*ERROR_TYPES, "timeout", "connection"]
    if kind not in kinds:
        raise ValueError(f"The simulation cannot fail with {kind!r}. Choose from: {kinds}")
    return Failure(kind, 1 if retry_after is None and kind == 429 else retry_after)


def broken_stream(partial: str | Reply | None, kind: int | str = 529, after: int = 2) -> Failure:
    """A stream that fails after `after` pieces of a reply. `kind` is as for `failure`, or "end" for one that just stops.

    With None for the reply, it fails before `message_start`.
    """
    if kind != "end":
        failure(kind)
    if partial is None:
        return Failure(kind, None, reply(), -1)
    return Failure(kind, None, reply(partial) if isinstance(partial, str) else partial, after)
