"""Prompt caching, as Anthropic's documentation describes it: which tokens are read, written, or neither."""

import hashlib
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agentlib.blocks import THOUGHTS, Json, blocks_of
from agentlib.offline.errors import NotSimulated, Refusal
from agentlib.offline.models import facts_of
from agentlib.offline.shapes import check_choice, check_object
from agentlib.offline.tokens import TURN, estimate

SECONDS = {"5m": 300, "1h": 3600}
MOST_MARKS, LOOK_BACK = 4, 20


@dataclass
class Prefix:
    """All of a prompt up to the end of one block. `ttl` is "" unless that block has a mark."""

    key: str
    tokens: int
    position: int
    ttl: str


class Cache:
    def __init__(self) -> None:
        # For each prefix, when it runs out and how long it lasts.
        self._entries: dict[str, tuple[float, int]] = {}
        self._lock = threading.Lock()

    def use(self, request: Json, prefixes: list[Prefix], now: float) -> Json:
        """The cache's fields of `usage`."""
        shortest = facts_of(request["model"]).shortest_cached
        if shortest is None:
            raise NotSimulated(f"caching on {request['model']}, whose minimum length it does not know")
        marks = [prefix for prefix in prefixes if prefix.ttl and prefix.tokens >= shortest]
        with self._lock:
            hits = [
                prefix
                for prefix in prefixes
                if self._entries.get(prefix.key, (now, 0))[0] > now
                and any(prefix.tokens <= mark.tokens and mark.position - prefix.position < LOOK_BACK for mark in marks)
            ]
            read = reached = hits[-1].tokens if hits else 0
            for hit in hits:
                self._keep(hit.key, self._entries[hit.key][1], now)
            written = dict.fromkeys(SECONDS, 0)
            for mark in (mark for mark in marks if mark.tokens > read):
                written[mark.ttl] += mark.tokens - reached
                reached = mark.tokens
                self._keep(mark.key, SECONDS[mark.ttl], now)
        return cache_usage(read, written)

    def _keep(self, key: str, seconds: int, now: float) -> None:
        self._entries[key] = now + seconds, seconds


def cache_usage(read: int = 0, written: dict[str, int] | None = None) -> Json:
    usage: Json = {"cache_creation_input_tokens": sum((written or {}).values()), "cache_read_input_tokens": read}
    by_ttl = {f"ephemeral_{ttl}_input_tokens": (written or {}).get(ttl, 0) for ttl in SECONDS}
    return usage | {"cache_creation": by_ttl}


def marked_prefixes(request: Json) -> list[Prefix]:
    """Every prefix of the prompt, or none if it has no mark. Raises Refusal for marks that the API refuses."""
    digest, prefixes = hashlib.sha256(request["model"].encode()), list[Prefix]()
    tokens, position, last_kind, last_eligible = 0, 0, "", None
    for path, block, setting, is_first in _blocks(request):
        kind = block.get("type", "tool")
        digest.update(json.dumps([setting, _without_marks(block)], sort_keys=True).encode())
        tokens += estimate([block]) + (TURN if is_first else 0)
        position += not (kind == last_kind and kind in ("tool_use", "tool_result"))
        inner = [part.get("cache_control") for part in blocks_of(block.get("content"))]
        mark = block.get("cache_control") or next(filter(None, inner), None)
        prefixes.append(Prefix(digest.hexdigest(), tokens, position, _ttl(mark, f"{path}.cache_control")))
        last_kind, last_eligible = kind, last_eligible if kind in THOUGHTS else prefixes[-1]
    if (automatic := _ttl(request.get("cache_control"), "cache_control")) and last_eligible:
        if last_eligible.ttl not in ("", automatic):
            raise Refusal("cache_ttl", "cache_control: its ttl differs from that of the last block's cache_control")
        last_eligible.ttl = automatic
    ttls = [prefix.ttl for prefix in prefixes if prefix.ttl]
    if len(ttls) > MOST_MARKS:
        raise Refusal("cache_marks", f"cache_control: at most {MOST_MARKS} blocks can have it, and {len(ttls)} do")
    if ttls != sorted(ttls, key=SECONDS.__getitem__, reverse=True):
        raise Refusal("cache_ttl", "cache_control: a ttl of 1h must not come after one of 5m")
    return prefixes if ttls else []


def _blocks(request: Json) -> Iterator[tuple[str, Json, Any, bool]]:
    """In the order that they are cached, each with the settings that it depends on, and whether it begins a turn."""
    for index, tool in enumerate(request.get("tools", [])):
        yield f"tools.{index}", tool, None, False
    output = request.get("output_config") or {}
    for index, block in enumerate(blocks_of(request.get("system"))):
        yield f"system.{index}", block, ["system", output.get("format")], False
    settings = [request.get("tool_choice"), request.get("thinking"), output]
    for index, message in enumerate(request["messages"]):
        for at, block in enumerate(blocks_of(message["content"])):
            yield f"messages.{index}.content.{at}", block, [message["role"], settings], at == 0


def _without_marks(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_marks(item) for key, item in value.items() if key != "cache_control" and item is not None}
    return list(map(_without_marks, value)) if isinstance(value, list) else value


def _ttl(mark: Any, path: str) -> str:
    if mark is None:
        return ""
    check_object(mark, path, {"type": str}, ("type", "ttl"))
    check_choice(mark["type"], f"{path}.type", ("ephemeral",))
    check_choice(mark.get("ttl", "5m"), f"{path}.ttl", tuple(SECONDS))
    return mark.get("ttl", "5m")
