"""Reads messages in any of the forms that the SDK accepts."""

from typing import Any

Json = dict[str, Any]
THOUGHTS = ("thinking", "redacted_thinking")


def plain(value: Any) -> Any:
    """A copy made of dicts and lists only: SDK objects unpacked, and their empty fields left out."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value


def blocks_of(content: Any) -> list[Json]:
    """Content as a list of blocks. A string is short for one text block."""
    if isinstance(content, list):
        return [block if isinstance(block, dict) else {"type": "text", "text": str(block)} for block in content]
    return [{"type": "text", "text": str(content)}] if content else []


def text_in(content: Any) -> str:
    """The text blocks, and each search result as a line."""
    return "\n".join(
        str(block.get("text", "")) if block["type"] == "text" else f"{block.get('title')}: {_joined(block)}"
        for block in blocks_of(content)
        if block.get("type") in ("text", "search_result")
    )


def _joined(search_result: Json) -> str:
    return " ".join(str(block.get("text", "")) for block in blocks_of(search_result.get("content")))
