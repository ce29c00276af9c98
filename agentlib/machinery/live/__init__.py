"""A real model: Claude behind a spending cap, or one on this computer."""

import getpass
from typing import Any

import anthropic

from agentlib.languages import say
from agentlib.machinery import spending
from agentlib.machinery.live.local import find_server
from agentlib.machinery.live.transport import SpendingCapReached, http_client
from agentlib.machinery.live.troubles import AsyncPlainSpoken, PlainSpoken, plainly
from agentlib.offline.sdk import SELF_CONTAINED
from agentlib.settings import IN_BROWSER, local_model

__all__ = ["MissingKey", "SpendingCapReached", "connect_live"]

# Asked for once, and kept only in memory.
_typed_key: str | None = None


class MissingKey(anthropic.AnthropicError):
    pass


def connect_live(asynchronous: bool, options: dict[str, Any]) -> Any:
    sdk_class: Any = AsyncPlainSpoken if asynchronous else PlainSpoken
    if model := local_model():
        settings = SELF_CONTAINED | options | {"base_url": find_server(model)}
        spending.show_local(model)
        return sdk_class(**settings, http_client=http_client(asynchronous, model))
    options = {**options, "http_client": http_client(asynchronous)}
    try:
        sdk = sdk_class(**options)
    except anthropic.CredentialsError:
        sdk = None
    if not (sdk and (sdk.api_key or sdk.auth_token or sdk.credentials)):
        sdk = sdk_class(api_key=_ask_for_key(), **options)
        sdk._client.on_refused_key = _forget_key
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
        if IN_BROWSER:  # Only a cell could set the variable there, and cells are saved.
            sentence = say(
                "API 키가 없습니다. 다시 실행해 입력 칸에 키를 붙여 넣으세요.",
                "There is no API key: run this again, and paste a key at the prompt.",
            )
        raise plainly(MissingKey(), sentence) from None
    _typed_key = key
    return key


def _forget_key() -> None:
    global _typed_key
    _typed_key = None
