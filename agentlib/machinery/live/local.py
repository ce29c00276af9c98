"""The model that Ollama or llama.cpp serves on this computer: where it is, and what to send it."""

import os
from typing import Any

import anthropic
import httpx2

from agentlib.blocks import Json, text_in
from agentlib.languages import say
from agentlib.machinery.live.troubles import cannot_call_tools, not_pulled, plainly

# Ollama's, and then llama.cpp's.
USUAL_ADDRESSES = ("http://127.0.0.1:11434", "http://127.0.0.1:8080")


class NoLocalModel(anthropic.AnthropicError):
    pass


def find_server(model: str) -> str:
    chosen = os.environ.get("AGENTLIB_LOCAL_URL", "").rstrip("/").removesuffix("/v1")
    addresses = [chosen if "://" in chosen else f"http://{chosen}"] if chosen else USUAL_ADDRESSES
    problems = []
    for address in addresses:
        problem = _problem_at(address, model)
        if problem == "":
            return address
        problems.append(problem)
    no_server = say(
        f"{', '.join(addresses)}에 모델 서버가 없습니다. ollama.com에서 Ollama를 설치하고 `ollama serve`를 실행하세요.",
        f"No model server answers at {' or '.join(addresses)}: install Ollama from ollama.com, and run `ollama serve`.",
    )
    raise plainly(NoLocalModel(), next(filter(None, problems), no_server))


def adapted(body: Json, model: str) -> Json:
    """A request that was written for Claude, as these servers need it."""
    body = dict(body)
    if str(body.get("model")).startswith("claude-"):
        body["model"] = model
    # Left to itself, a model such as qwen3 would think until `max_tokens` is spent.
    if "thinking" not in body and "effort" not in (body.get("output_config") or {}):
        body["thinking"] = {"type": "disabled"}
    return body | {"messages": _with_search_results_as_text(body.get("messages"))}


def _with_search_results_as_text(value: Any) -> Any:
    """Ollama drops these blocks in silence."""
    match value:
        case list():
            return list(map(_with_search_results_as_text, value))
        case {"type": "search_result"}:
            return {"type": "text", "text": f"[{value.get('source')}] {text_in([value])}\n"}
        case {"content": list(content)}:
            return value | {"content": _with_search_results_as_text(content)}
    return value


def _problem_at(address: str, model: str) -> str | None:
    """Empty if the model is ready there, and None if neither server is."""
    if "version" in _ask(f"{address}/api/version"):
        shown = _ask(f"{address}/api/show", json={"model": model})
        if "capabilities" not in shown:
            return not_pulled(model)
        return "" if "tools" in shown["capabilities"] else cannot_call_tools(model)
    settings = _ask(f"{address}/props")
    if settings.get("role") == "router":
        return _problem_at_router(address, model)
    if isinstance(error := settings.get("error"), dict) and error.get("code") == 503:
        return say(
            "llama.cpp가 아직 모델을 불러오는 중입니다. 잠시 뒤에 다시 실행하세요.",
            "llama.cpp is still loading its model: run this again in a minute.",
        )
    # Otherwise llama.cpp serves one model under any name.
    return _problem_with_template(settings) if "chat_template" in settings else None


def _problem_at_router(address: str, model: str) -> str:
    served = _ask(f"{address}/models").get("data") or []
    if any(model in (entry.get("id"), *(entry.get("aliases") or [])) for entry in served):
        # A model that is not loaded yet shows no template.
        return _problem_with_template(_ask(f"{address}/props", params={"model": model, "autoload": "false"}))
    names = ", ".join(str(entry.get("id")) for entry in served) or say("없음", "none")
    return say(
        f"llama.cpp에 {model} 모델이 없습니다. 서버에 있는 모델({names})의 이름으로 다시 시작하세요.",
        f"llama.cpp has no model called {model}: start again with one that it serves ({names}).",
    )


def _problem_with_template(settings: Json) -> str:
    # llama.cpp drops the tools in silence if its template has no place for them.
    if settings.get("chat_template_caps", {}).get("supports_tool_calls", True):
        return ""
    return say(
        "llama.cpp의 모델이 도구를 호출하지 못합니다. `llama-server --jinja -hf Qwen/Qwen3-8B-GGUF`처럼 도구를 지원하는 모델로 시작하세요.",
        "The model in llama.cpp cannot call tools: start one that can, as with `llama-server --jinja -hf Qwen/Qwen3-8B-GGUF`.",
    )


def _ask(url: str, **sent: Any) -> Json:
    try:
        answer = httpx2.request("POST" if "json" in sent else "GET", url, **sent, timeout=5, trust_env=False).json()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
        return {}
    return answer if isinstance(answer, dict) else {}
