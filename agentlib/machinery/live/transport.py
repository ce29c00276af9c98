"""What happens to each request on its way to a real model: the cap, the time limit and the meter."""

import json
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from typing import Any

import anthropic
import httpx2

from agentlib.blocks import Json
from agentlib.languages import say
from agentlib.machinery import spending
from agentlib.machinery.live.local import adapted
from agentlib.machinery.live.troubles import plainly
from agentlib.offline.simulation import Simulation
from agentlib.settings import IN_BROWSER, must_stay_offline, number_setting

SLOWEST_TOKENS_PER_SECOND = 40
# No token is shorter than a byte. This allows for what the API adds to a prompt that has tools.
MOST_ADDED_TOKENS = 1000


class SpendingCapReached(anthropic.AnthropicError):
    pass


def http_client(asynchronous: bool, local_model: str = "") -> Any:
    # A proxy in the environment must not stand between a learner and their own computer.
    settings: Json = {"trust_env": False, "mounts": {"all://": None}} if local_model else {}
    if IN_BROWSER:
        from agentlib.machinery.browser.fetching import AsyncFetching, Fetching

        settings = {"trust_env": False, "transport": AsyncFetching() if asynchronous else Fetching()}
    client = (_AsyncWatched if asynchronous else _Watched)(**settings)
    client.local_model = local_model
    return client


class _Watching:
    local_model = ""
    on_refused_key: Callable[[], None] = staticmethod(lambda: None)


class _Watched(_Watching, anthropic.DefaultHttpxClient):
    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if must_stay_offline():
            return _simulated(request)
        trip = _Trip(request, self.local_model)
        with trip.sending():
            return trip.watching(super().send(trip.request, **options))


class _AsyncWatched(_Watching, anthropic.DefaultAsyncHttpxClient):
    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if must_stay_offline():
            return _simulated(request)
        trip = _Trip(request, self.local_model)
        with trip.sending():
            return trip.watching(await super().send(trip.request, **options))


def _simulated(request: httpx2.Request) -> httpx2.Response:
    """A check can reach a live client that an earlier cell made."""
    response = Simulation().handle(request)
    response.request = request
    return response


class _Trip(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """One request. It stands in for the response's body, to read the usage as that passes."""

    def __init__(self, request: httpx2.Request, local_model: str) -> None:
        self._is_message = request.url.path.endswith("/v1/messages")
        self._body = _parse(request.content) if "/v1/messages" in request.url.path else {}
        self._is_paid_for = self._is_message and not local_model
        self._seen = bytearray()
        self._stream: Any = None
        self._is_a_stream = False
        if self._is_paid_for:
            _require_room_under_the_cap()
        if local_model and "messages" in self._body:
            headers = {name: value for name, value in request.headers.items() if name != "content-length"}
            body = adapted(self._body, local_model)
            request = httpx2.Request("POST", request.url, headers=headers, json=body, extensions=request.extensions)
        request.headers["accept-encoding"] = "identity"
        self.request = request
        self._seconds = self._patience(local_model)
        self._limit_the_wait()

    @contextmanager
    def sending(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
            raise
        except BaseException:
            # It was sent, so it may be charged for.
            self._count()
            raise

    def watching(self, response: httpx2.Response) -> httpx2.Response:
        if not response.is_success:
            self._is_paid_for = False
        if response.is_closed:
            self._seen += response.content
            self._count()
        else:
            self._is_a_stream = "event-stream" in response.headers.get("content-type", "")
            self._stream, response.stream = response.stream, self
        return response

    def __iter__(self) -> Iterator[bytes]:
        self._limit_the_wait()
        with self.sending():
            for chunk in self._stream:
                self._seen += chunk
                yield chunk
        self._require_an_event()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        self._limit_the_wait()
        with self.sending():
            async for chunk in self._stream:
                self._seen += chunk
                yield chunk
        self._require_an_event()

    def _require_an_event(self) -> None:
        """The SDK would fail on an assertion."""
        if self._is_a_stream and b"data:" not in self._seen:
            raise httpx2.RemoteProtocolError("The stream ended before it began", request=self.request)

    def close(self) -> None:
        self._stream.close()
        self._count()

    async def aclose(self) -> None:
        await self._stream.aclose()
        self._count()

    def _patience(self, local_model: str) -> float | None:
        """A timeout that the learner has set stays. A whole reply is silent until it has all been written."""
        chosen = self.request.extensions.get("timeout", {}).get("read")
        if chosen != anthropic.DEFAULT_TIMEOUT.read:
            return chosen
        tokens = 0 if self._body.get("stream") or local_model else self._most_output()
        return number_setting("AGENTLIB_WAIT_SECONDS", 300 if local_model else 30) + tokens / SLOWEST_TOKENS_PER_SECOND

    def _limit_the_wait(self) -> None:
        self.request.extensions.setdefault("timeout", {})["read"] = self._seconds

    def _most_output(self) -> int:
        most = self._body.get("max_tokens")
        return most if isinstance(most, int) else 0

    def _count(self) -> None:
        """The body is one message, or a stream whose later events update the usage of earlier ones."""
        if not self._is_paid_for:
            return
        self._is_paid_for = False
        lines = bytes(self._seen).splitlines()
        events = [_parse(line.removeprefix(b"data:")) for line in lines if line.startswith(b"data:")]
        usage: Json = {"input_tokens": len(self.request.content) + MOST_ADDED_TOKENS}
        is_whole = False
        for event in events or [_parse(bytes(self._seen))]:
            found = event.get("message", event).get("usage") or {}
            usage.update({name: count for name, count in found.items() if count is not None})
            is_whole |= bool(found) and event.get("type") != "message_start"
        if not is_whole:
            usage["output_tokens"] = self._most_output()
        asked = {name: self._body[name] for name in ("speed", "inference_geo") if self._body.get(name)}
        spending.meter.add(str(self._body.get("model")), asked | usage, is_exact=is_whole)
        spending.show_live()


def _require_room_under_the_cap() -> None:
    if spending.meter.dollars >= spending.meter.cap:
        cap, higher = (
            spending.as_dollars(spending.meter.cap),
            f"agentlib.set_spending_cap({spending.meter.dollars + 1:.2f})",
        )
        sentence = say(
            f"지출 한도 {cap} USD에 이르러 요청을 보내지 않았습니다. 계속하려면 {higher}를 실행하세요.",
            f"The spending cap of {cap} USD is reached, so nothing was sent: run {higher} to go on.",
        )
        raise plainly(SpendingCapReached(), sentence)


def _parse(data: bytes) -> Json:
    try:
        parsed = json.loads(data)
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}
