"""Live mode: the real API, behind a spending cap, with its usual problems put in plain words."""

import getpass
import json
from collections.abc import AsyncIterator, Iterator
from typing import Any

import anthropic
import httpx2

from agentlib import spending
from agentlib.blocks import Json
from agentlib.languages import say
from agentlib.offline.simulation import Simulation
from agentlib.settings import must_stay_offline

# Asked for once, and kept only in memory.
_typed_key: str | None = None


class MissingKey(anthropic.AnthropicError):
    pass


class SpendingCapReached(anthropic.AnthropicError):
    pass


def connect_live(asynchronous: bool, options: dict[str, Any]) -> Any:
    sdk_class: Any = anthropic.AsyncAnthropic if asynchronous else anthropic.Anthropic
    options = {**options, "http_client": _AsyncMetered() if asynchronous else _Metered()}
    try:
        sdk = sdk_class(**options)
    except anthropic.CredentialsError:
        sdk = None
    if not (sdk and (sdk.api_key or sdk.auth_token or sdk.credentials)):
        sdk = sdk_class(api_key=_ask_for_key(), **options)
    spending.show_live()
    return sdk


def _ask_for_key() -> str:
    global _typed_key
    try:
        key = _typed_key or getpass.getpass(say("API 키(화면에 보이지 않습니다): ", "API key (hidden): ")).strip()
    except (EOFError, NotImplementedError):  # The second is a kernel with nobody to ask.
        key = ""
    if not (key and key.isascii() and key.isprintable()):
        sentence = say(
            "API 키가 없습니다. ANTHROPIC_API_KEY를 설정하거나, 다시 실행해 입력 칸에 키를 붙여 넣으세요.",
            "There is no API key: set ANTHROPIC_API_KEY, or run this again and paste a key at the prompt.",
        )
        raise _plainly(MissingKey(sentence)) from None
    _typed_key = key
    return key


def _plainly(error: Exception) -> Exception:
    """A notebook then shows the sentence, with no traceback."""
    vars(error)["_render_traceback_"] = lambda: [f"✗ {error}"]
    return error


class _Metered(anthropic.DefaultHttpxClient):
    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if simulated := _before(request):
            return simulated
        response = super().send(request, **options)
        if response.is_error:
            response.read()
        return _after(request, response)


class _AsyncMetered(anthropic.DefaultAsyncHttpxClient):
    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if simulated := _before(request):
            return simulated
        response = await super().send(request, **options)
        if response.is_error:
            await response.aread()
        return _after(request, response)


def _before(request: httpx2.Request) -> httpx2.Response | None:
    if must_stay_offline():
        # A check can reach a live client that an earlier cell made.
        response = Simulation().handle(request)
        response.request = request
        return response
    if spending.meter.dollars >= spending.meter.cap:
        cap, higher = (
            f"${spending.meter.cap:.2f}",
            f"agentlib.set_spending_cap({spending.meter.dollars + 1:.2f})",
        )
        sentence = say(
            f"지출 한도 {cap}에 이르러 요청을 보내지 않았습니다. 계속하려면 {higher}를 실행하세요.",
            f"The spending cap of {cap} is reached, so nothing was sent: run {higher} to go on.",
        )
        raise _plainly(SpendingCapReached(sentence))
    # The meter reads a stream's bytes as they pass, so they must not be compressed.
    request.headers["accept-encoding"] = "identity"
    return None


def _after(request: httpx2.Request, response: httpx2.Response) -> httpx2.Response:
    if not request.url.path.endswith("/v1/messages"):
        return response
    model = json.loads(request.content).get("model")
    if response.is_error:
        _explain(response, model)
    elif response.is_closed:
        _count(model, response.content)
    else:
        response.stream = _CountedStream(response.stream, model)
    return response


def _explain(response: httpx2.Response, model: str) -> None:
    global _typed_key
    kind: Any
    if response.status_code == 401:
        _typed_key = None
        kind = anthropic.AuthenticationError
        sentence = say(
            "API가 키를 거부했습니다. Claude Console에서 키를 다시 복사해 클라이언트를 새로 만드세요.",
            "The API refused this key: copy it again from the Claude Console, and make a new client.",
        )
    elif response.status_code == 402 or (response.status_code == 400 and "credit balance" in response.text):
        kind = anthropic.PaymentRequiredError if response.status_code == 402 else anthropic.BadRequestError
        sentence = say(
            "계정에 크레딧이 없습니다. Claude Console에서 충전하거나 오프라인으로 계속하세요.",
            "This account has no credit: add some in the Claude Console, or go on offline.",
        )
    elif response.status_code == 404:
        kind = anthropic.NotFoundError
        sentence = say(
            f"{model} 모델은 없거나 서비스가 끝났습니다. AGENTLIB_MODEL에 지금 쓸 수 있는 모델을 설정하세요.",
            f"The model {model} is retired or unknown: set AGENTLIB_MODEL to a current one, and start again.",
        )
    else:
        return
    raise _plainly(kind(sentence, response=response, body=_parse(response.content) or None))


def _parse(data: bytes) -> Json:
    try:
        parsed = json.loads(data)
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _count(model: str, body: bytes) -> None:
    """`body` is one message, or a stream whose later events update the usage of earlier ones."""
    events = [line.removeprefix(b"data:") for line in body.splitlines() if line.startswith(b"data:")]
    usage: Json = {}
    for event in map(_parse, events or [body]):
        found = event.get("message", event).get("usage") or {}
        usage.update({name: count for name, count in found.items() if count is not None})
    spending.meter.add(model, usage)
    spending.show_live()


class _CountedStream(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, stream: Any, model: str) -> None:
        self._stream = stream
        self._model = model
        self._seen = bytearray()

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            self._seen += chunk
            yield chunk

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._seen += chunk
            yield chunk

    def close(self) -> None:
        self._stream.close()
        _count(self._model, bytes(self._seen))

    async def aclose(self) -> None:
        await self._stream.aclose()
        _count(self._model, bytes(self._seen))
