"""Live mode's transport on the site: the browser's own fetch, made to fail as a socket does."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

import httpx2

from agentlib.machinery.browser.loops import LoopWatchdog


class Fetching(httpx2.BaseTransport):
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        with _sending(request):
            return _Body.put_in(httpx2.HTTPTransport().handle_request(request))


class AsyncFetching(httpx2.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        with _sending(request):
            return _Body.put_in(await httpx2.AsyncHTTPTransport().handle_async_request(request))


@contextmanager
def _sending(request: httpx2.Request) -> Iterator[None]:
    """To a browser, all before a reply's first byte is connecting. So a request that fails may still be charged for."""
    request.headers["anthropic-dangerous-direct-browser-access"] = "true"
    limits = request.extensions.get("timeout", {})
    request.extensions["timeout"] = limits | {"connect": limits.get("read")}
    try:
        with LoopWatchdog.paused():
            yield
    except httpx2.ConnectTimeout as error:
        raise httpx2.ReadTimeout(str(error)) from None
    except httpx2.ConnectError as error:
        raise httpx2.ReadError(str(error)) from None


class _Body(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    @classmethod
    def put_in(cls, response: httpx2.Response) -> httpx2.Response:
        response.stream = cls(response.stream)
        return response

    def __iter__(self) -> Iterator[bytes]:
        chunks = iter(self._stream)
        while True:
            with LoopWatchdog.paused():
                chunk = next(chunks, None)
            if chunk is None:
                return
            yield bytes(chunk)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = aiter(self._stream)
        while True:
            with LoopWatchdog.paused():
                chunk = await anext(chunks, None)
            if chunk is None:
                return
            yield bytes(chunk)
