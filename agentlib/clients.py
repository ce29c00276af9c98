"""`client()`: the real Anthropic SDK, offline unless live mode was asked for."""

import json
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from agentlib.blocks import Json
from agentlib.machinery import spending
from agentlib.offline.clock import Clock
from agentlib.offline.script import Script
from agentlib.settings import CONTEXT_WINDOW, must_stay_offline, started_live

if TYPE_CHECKING:
    import anthropic

# Keyed by the HTTP client, which the copies made by `with_options` share.
_bodies: WeakKeyDictionary[Any, list[bytes]] = WeakKeyDictionary()


def client(
    script: Script | None = None,
    *,
    live: bool | None = None,
    by_hand: bool = False,
    context_window: int = CONTEXT_WINDOW,
    max_retries: int = 2,
    clock: Clock | None = None,
) -> "anthropic.Anthropic":
    """An SDK client. Offline, a simulation plays `script`, or the refund desk if there is none.

    `live=True` talks to the real API, which costs money, or under `--local` to the model on this computer.
    A script, a small window or a clock needs the simulation.

    `by_hand=True` asks you, or your chatbot, for each reply. In a check, in grading and under Run All the simulation answers.
    """
    return _connect(script, live, by_hand, context_window, max_retries, clock, asynchronous=False)


def async_client(
    script: Script | None = None,
    *,
    live: bool | None = None,
    by_hand: bool = False,
    context_window: int = CONTEXT_WINDOW,
    max_retries: int = 2,
    clock: Clock | None = None,
) -> "anthropic.AsyncAnthropic":
    """Like `client`, for code that uses `await`."""
    return _connect(script, live, by_hand, context_window, max_retries, clock, asynchronous=True)


def sent_requests(client: Any, skip: int = 0) -> list[Json]:
    """The body of each request for a message that `client` has sent, retries and refused ones too, bar the first `skip`."""
    if getattr(client, "_client", client) not in _bodies:
        raise TypeError("sent_requests needs a client that was made by agentlib.client().")
    return [json.loads(body) for body in _bodies[client._client][skip:]]


def _connect(
    script: Script | None,
    live: bool | None,
    by_hand: bool,
    window: int,
    max_retries: int,
    clock: Clock | None,
    asynchronous: bool,
) -> Any:
    if live and by_hand:
        raise ValueError("Either a real model answers, or you do. Leave out live=True or by_hand=True.")
    needs_simulation = by_hand or script is not None or window != CONTEXT_WINDOW or clock is not None
    if live and needs_simulation:
        raise ValueError(
            "A real model takes no script, context_window or clock. Leave them out, or leave out live=True."
        )
    if live is None:
        live = started_live() and not needs_simulation
    options = {"max_retries": max_retries}
    if live and not must_stay_offline():
        from agentlib.machinery.live import connect_live

        sdk = connect_live(asynchronous, options)
    else:
        from agentlib.machinery.by_hand import Person
        from agentlib.offline.sdk import connect
        from agentlib.offline.simulation import Simulation

        sdk = connect(Simulation(script, window, clock, Person() if by_hand else None), asynchronous, options)
        if not needs_simulation:
            spending.show_offline()
    _record(sdk._client, asynchronous)
    return sdk


def _record(http_client: Any, asynchronous: bool) -> None:
    bodies = _bodies[http_client] = []

    def record(request: Any) -> None:
        # Only the body: headers hold the key.
        if request.url.path.endswith("/v1/messages"):
            bodies.append(request.content)

    async def record_async(request: Any) -> None:
        record(request)

    http_client.event_hooks["request"].append(record_async if asynchronous else record)
