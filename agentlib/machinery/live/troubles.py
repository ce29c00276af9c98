"""The SDK's own exceptions, each put in one sentence, and raised soon."""

from typing import Any, TypeVar

import anthropic
import httpx2

from agentlib.languages import say

Error = TypeVar("Error", bound=Exception)
# The SDK would sleep for as long as a server asks, in silence.
LONGEST_PAUSE = 15


def plainly(error: Error, sentence: str) -> Error:
    """A notebook then shows the sentence, with no traceback."""
    error.args = (sentence,)
    vars(error).update(message=sentence, _render_traceback_=lambda: [f"✗ {sentence}"])
    return error


class _PlainSpeaking:
    """Its HTTP client is one of `transport`'s."""

    _client: Any
    _parse_retry_after_header: Any

    def _make_status_error(self, *args: Any, body: Any, response: httpx2.Response) -> Any:
        sdk: Any = super()
        error = sdk._make_status_error(*args, body=body, response=response)
        details = body.get("error") if isinstance(body, dict) else None
        details = details if isinstance(details, dict) else {"message": details or body}
        pause = self._parse_retry_after_header(response.headers) or 0
        words = " ".join(str(details.get("message") or "").split())[:400]
        if self._client.local_model:
            return plainly(error, _local_trouble(self._client.local_model, response, words))
        if response.status_code == 401:
            self._client.on_refused_key()
        return plainly(error, _trouble(response.status_code, str(details.get("type")), words, pause))

    def _make_timeout_error(self, request: httpx2.Request, cause: httpx2.TimeoutException) -> Any:
        sdk: Any = super()
        if isinstance(cause, httpx2.ConnectTimeout):
            return plainly(sdk._make_timeout_error(request, cause), self._unreachable(request))
        seconds = f"{request.extensions.get('timeout', {}).get('read') or 0:.0f}"
        sentence = say(
            f"서버가 {seconds}초 동안 답하지 않았습니다. 다시 실행하거나, AGENTLIB_WAIT_SECONDS를 더 크게 설정하세요.",
            f"The server said nothing for {seconds} seconds: run this again, or set AGENTLIB_WAIT_SECONDS higher.",
        )
        return plainly(sdk._make_timeout_error(request, cause), sentence)

    def _make_connection_error(self, request: httpx2.Request, cause: Exception) -> Any:
        sdk: Any = super()
        error = sdk._make_connection_error(request, cause)
        return plainly(error, self._unreachable(request)) if isinstance(cause, httpx2.RequestError) else error

    def _process_response(self, *, response: httpx2.Response, stream: bool, **options: Any) -> Any:
        sdk: Any = super()
        if _is_garbled(response, stream):
            sentence = say(
                f"{response.url.host}에서 온 내용이 모델의 응답이 아니거나 중간에 끊겼습니다. 주소가 맞는지, 네트워크에 로그인해야 하는지 확인하고 다시 실행하세요.",
                f"What came from {response.url.host} is cut off, or is not a model's reply: check the address, and whether your network wants a login, and run this again.",
            )
            raise plainly(anthropic.APIResponseValidationError(response, None), sentence)
        return sdk._process_response(response=response, stream=stream, **options)

    def _process_response_data(self, *, data: Any, **options: Any) -> Any:
        sdk: Any = super()
        # Ollama sends null for an empty reply, which would crash a learner's loop.
        if isinstance(data, dict) and data.get("type") == "message" and data.get("content") is None:
            data = data | {"content": []}
        return sdk._process_response_data(data=data, **options)

    def _should_retry(self, response: httpx2.Response) -> bool:
        sdk: Any = super()
        return sdk._should_retry(response) and (self._parse_retry_after_header(response.headers) or 0) <= LONGEST_PAUSE

    def _should_retry_exception(self, error: BaseException) -> Any:
        sdk: Any = super()
        return (False, None) if isinstance(error, anthropic.APITimeoutError) else sdk._should_retry_exception(error)

    def _unreachable(self, request: httpx2.Request) -> str:
        if self._client.local_model:
            return say(
                "모델 서버와의 연결이 끊겼습니다. `ollama serve`(또는 llama-server)를 다시 시작하고 다시 실행하세요.",
                "The connection to the model's server was lost: start `ollama serve` (or llama-server), and run this again.",
            )
        return say(
            f"{request.url.host}에 연결하지 못했거나 연결이 끊겼습니다. 인터넷 연결을 확인하고 다시 실행하세요.",
            f"The connection to {request.url.host} failed or was lost: check your internet, and run this again.",
        )


class PlainSpoken(_PlainSpeaking, anthropic.Anthropic):  # type: ignore[misc]
    pass


class AsyncPlainSpoken(_PlainSpeaking, anthropic.AsyncAnthropic):  # type: ignore[misc]
    pass


def cannot_call_tools(model: str) -> str:
    return say(
        f"{model} 모델은 도구를 호출하지 못합니다. `ollama pull qwen3:8b`처럼 도구를 지원하는 모델을 받아 그 이름으로 다시 시작하세요.",
        f"The model {model} cannot call tools: get one that can, as with `ollama pull qwen3:8b`, and start again with it.",
    )


def not_pulled(model: str) -> str:
    return say(
        f"{model} 모델이 이 컴퓨터에 없습니다. 터미널에서 `ollama pull {model}` 명령으로 받으세요.",
        f"The model {model} is not on this computer: run `ollama pull {model}` in a terminal.",
    )


def _is_garbled(response: httpx2.Response, stream: bool) -> bool:
    """A network's login page has the status 200 too."""
    wanted = {"messages": "content", "count_tokens": "input_tokens"}.get(response.url.path.rpartition("/")[2])
    if not wanted or response.request.method != "POST":
        return False
    if stream:
        return "event-stream" not in response.headers.get("content-type", "")
    try:
        body = response.json()
    except httpx2.ResponseNotRead:
        return False
    except ValueError:
        return True
    return not (isinstance(body, dict) and (wanted in body or body.get("type") == "message"))


def _local_trouble(model: str, response: httpx2.Response, words: str) -> str:
    status, path = response.status_code, response.url.path
    if status == 404 and "model" in words:
        return not_pulled(model)
    if status == 404 and path.endswith("/count_tokens"):
        return say(
            "이 모델 서버는 토큰을 미리 세지 못합니다. 응답의 `usage`를 읽거나, `agentlib.client(live=False)`로 어림하세요.",
            "This model's server cannot count tokens in advance: read a reply's `usage`, or get an estimate from `agentlib.client(live=False)`.",
        )
    if status == 404:
        return say(
            f"이 모델 서버에는 {path} 기능이 없습니다. 서버를 최신 버전으로 올리거나 이 요청을 빼세요.",
            f"This model's server does not offer {path}: update the server, or leave this request out.",
        )
    if "does not support tools" in words:
        return cannot_call_tools(model)
    return say(
        f"모델 서버가 요청을 처리하지 못했습니다({status}): {words}", f"The model's server failed ({status}): {words}"
    )


def _trouble(status: int, kind: str, words: str, pause: float) -> str:
    """An error in the middle of a stream has the status 200, so `kind` counts too."""
    later = say(f"{pause:.0f}초 뒤에", f"in {pause:.0f} seconds") if pause >= 1 else say("잠시 뒤에", "in a minute")
    if status == 401:
        return say(
            "API가 키를 거부했습니다. Claude Console에서 키를 다시 복사해 클라이언트를 새로 만드세요.",
            "The API refused this key: copy it again from the Claude Console, and make a new client.",
        )
    if status == 402 or "credit balance" in words:
        return say(
            "계정에 크레딧이 없습니다. Claude Console에서 충전하거나 오프라인으로 계속하세요.",
            "This account has no credit: add some in the Claude Console, or go on offline.",
        )
    if status == 404:
        return say(
            f"그 모델은 없거나 서비스가 끝났습니다({words}). AGENTLIB_MODEL에 지금 쓸 수 있는 모델을 설정하세요.",
            f"That model is retired or unknown ({words}): set AGENTLIB_MODEL to a current one, and start again.",
        )
    if status == 429 or kind == "rate_limit_error":
        return say(
            f"계정의 요청 한도에 걸렸습니다. {later} 다시 실행하세요.",
            f"This account has reached its rate limit: run this again {later}.",
        )
    if status >= 500 or kind in ("overloaded_error", "api_error"):
        return say(
            f"API가 붐비거나 고장 났습니다. 코드의 문제가 아니니 {later} 다시 실행하세요.",
            f"The API is overloaded or down, through no fault of your code: run this again {later}.",
        )
    return say(f"API가 요청을 거부했습니다({status}): {words}", f"The API refused the request ({status}): {words}")
