"""The HTTP side of the simulation: a request from the SDK goes in, and a response comes out."""

import hashlib
import itertools
import json
import threading
from collections.abc import Callable

import httpx2

from agentlib.blocks import Json
from agentlib.offline.caching import Cache, marked_prefixes
from agentlib.offline.clock import Clock
from agentlib.offline.desk import desk
from agentlib.offline.errors import NotSimulated, Refusal, ScriptExhausted, SimulationError
from agentlib.offline.fields import check_fields
from agentlib.offline.history import check_history
from agentlib.offline.messages import build_message
from agentlib.offline.models import facts_of
from agentlib.offline.schemas import format_of, require_kept_schemas
from agentlib.offline.script import ERROR_TYPES, Failure, Reply, Script, reply
from agentlib.offline.stream import Events
from agentlib.offline.tokens import estimate_request
from agentlib.settings import CONTEXT_WINDOW


class Simulation:
    def __init__(
        self,
        script: Script | None = None,
        context_window: int = CONTEXT_WINDOW,
        clock: Clock | None = None,
        person: Callable[[Json], Reply | None] | None = None,
    ) -> None:
        """A `person` is asked first. The script answers when that gives None."""
        self._person = person
        if script is None:
            script = desk
        if isinstance(script, str | Reply | Failure):
            script = [script]
        self.context_window = context_window
        self.clock = clock or Clock()
        self._cache = Cache()
        self._steps = itertools.repeat(script) if callable(script) else iter(script)
        self._played = 0
        self._is_paused = False
        self._lock = threading.Lock()

    def handle(self, http_request: httpx2.Request) -> httpx2.Response:
        path = http_request.url.path
        if not path.endswith(("/v1/messages", "/v1/messages/count_tokens")):
            raise NotSimulated(f"`{http_request.method} {path}`")
        try:
            response = self._answer(http_request.content, counting=path.endswith("count_tokens"))
        except Refusal as refusal:
            response = _error(http_request, refusal.status, str(refusal), refusal.rule)
        except SimulationError:
            raise
        except Exception as error:  # The SDK would call it a connection error.
            raise NotSimulated(f"this request, which it could not read ({error!r})") from error
        else:
            if isinstance(response, Failure):
                response = _fail(http_request, response)
        response.headers["request-id"] = _request_id(http_request)
        return response

    def _answer(self, body: bytes, counting: bool) -> httpx2.Response | Failure:
        request, started = json.loads(body), self.clock.now
        if request.get("thread"):
            raise Refusal("thread", "thread: this server keeps no conversations")
        check_fields(request, counting)
        check_history(request, may_end_with_reply=counting or self._is_paused)
        prefixes = marked_prefixes(request) if b'"cache_control"' in body else []
        size, window = estimate_request(request), min(self.context_window, facts_of(request["model"]).context_window)
        if counting:
            return httpx2.Response(200, json={"input_tokens": size})
        if size > window:
            raise Refusal("too_long", f"prompt is too long: {size} tokens > {window} maximum")
        # A request for no tokens only warms the cache, so it takes no step of the script.
        step = self._play(request) if request["max_tokens"] else reply()
        failure: Failure | None = None
        if isinstance(step, Failure):
            if not (step.partial and request.get("stream")):
                return step
            failure = step
            step = step.partial
        message = build_message(step, request, window, size)
        self._is_paused = message["stop_reason"] == "pause_turn"
        if not failure:
            require_kept_schemas(message, request)
        if prefixes:
            usage = message["usage"] = message["usage"] | self._cache.use(request, prefixes, started)
            usage["input_tokens"] -= usage["cache_creation_input_tokens"] + usage["cache_read_input_tokens"]
        if request.get("stream"):
            return httpx2.Response(200, stream=Events(message, failure), headers={"content-type": "text/event-stream"})
        return httpx2.Response(200, json=message)

    def _play(self, request: Json) -> Reply | Failure:
        if self._person and (answer := self._person(request)):
            return answer
        with self._lock:
            step = next(self._steps, None)
            if step is None:
                raise ScriptExhausted(self._played)
            self._played += 1
        if step is desk and format_of(request):
            raise NotSimulated("structured output without a script")
        if callable(step):
            try:
                step = step(request)
            except SimulationError:
                raise
            except Exception as error:
                raise SimulationError(f"The script's function raised {error!r}. Fix that function.") from error
        if not isinstance(step, str | Reply | Failure):
            raise SimulationError(f"A script step was {step!r}. Use a text, a reply(...) or a failure(...).")
        return reply(step) if isinstance(step, str) else step


def _fail(request: httpx2.Request, failure: Failure) -> httpx2.Response:
    if failure.kind == "timeout":
        raise httpx2.ReadTimeout("A simulated timeout", request=request)
    if failure.kind in ("connection", "end"):
        raise httpx2.ConnectError("A simulated connection failure", request=request)
    status = int(failure.kind)
    response = _error(request, status, f"A simulated {ERROR_TYPES[status]}", "scripted")
    if failure.retry_after is not None:
        response.headers["retry-after"] = f"{failure.retry_after:g}"
    return response


def _error(request: httpx2.Request, status: int, message: str, rule: str) -> httpx2.Response:
    error: Json = {"type": ERROR_TYPES[status], "message": message}
    if rule == "thread":
        # On this code the SDK's tool runner falls back to sending the whole history.
        error["details"] = {"error_code": "thread_unsupported_request"}
    body = {"type": "error", "error": error, "request_id": _request_id(request)}
    return httpx2.Response(status, json=body, headers={"simulation-rule": rule})


def _request_id(request: httpx2.Request) -> str:
    return f"req_{hashlib.sha256(request.content).hexdigest()[:16]}"
