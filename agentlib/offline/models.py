"""What differs from model to model. All of it is from Anthropic's documentation; None is a figure that was not found."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Model:
    """`thinking` has the values of `thinking.type` that it takes."""

    context_window: int = 1_000_000
    most_output: int = 128_000
    shortest_cached: int | None = None
    thinking: tuple[str, ...] | None = None
    can_be_forced: bool = True


# For a model that is known only to take no `budget_tokens`.
NO_BUDGET = ("adaptive", "disabled", "between_tools")
MODELS = {
    r"haiku-5-5": Model(shortest_cached=512, thinking=("adaptive", "disabled")),
    r"sonnet-5-6": Model(thinking=("adaptive",), can_be_forced=False),
    r"sonnet-5-5": Model(shortest_cached=512, thinking=NO_BUDGET, can_be_forced=False),
    r"fable-5(-1)?": Model(shortest_cached=512, thinking=("adaptive",)),
    r"mythos-5(-1)?": Model(thinking=("adaptive",)),
    r"opus-5(-5)?|fable-.*": Model(shortest_cached=512, thinking=NO_BUDGET),
    r"opus-5-6|mythos-5-2": Model(thinking=NO_BUDGET),
    r"sonnet-5|opus-4-8": Model(shortest_cached=1024, thinking=("adaptive", "disabled")),
    r"sonnet-4-6": Model(shortest_cached=1024),
    r"opus-4-7": Model(shortest_cached=2048, thinking=("adaptive", "disabled")),
    r"opus-4-6": Model(shortest_cached=4096),
    r"(haiku|opus)-4-5(-\d+)?": Model(
        context_window=200_000, most_output=64_000, shortest_cached=4096, thinking=("enabled", "disabled")
    ),
}


def facts_of(model: str) -> Model:
    return next((facts for name, facts in MODELS.items() if re.fullmatch(f"claude-(?:{name})", model)), Model())
