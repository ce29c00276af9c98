"""The story of lesson 13: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import anthropic

from agentlib import say

STATUSES = {
    "BadRequestError": 400,
    "AuthenticationError": 401,
    "NotFoundError": 404,
    "RateLimitError": 429,
    "InternalServerError": 500,
    "OverloadedError": 529,
}


def draw_family():
    """The tree is read from the SDK's own classes, and cut down to those that the lesson meets."""
    shown = ["APIStatusError", *STATUSES, "APIConnectionError", "APITimeoutError"]

    def branches(parent, indent):
        children = [name for name in shown if parent in getattr(anthropic, name).__bases__]
        for name in children:
            last = name == children[-1]
            print(f"{indent}{'└─' if last else '├─'} {name} {STATUSES.get(name, '')}".rstrip())
            branches(getattr(anthropic, name), indent + ("   " if last else "│  "))

    print("APIError")
    branches(anthropic.APIError, "")


def try_something_else():
    return say("이미 해 본 호출입니다. 다른 방법을 쓰거나 고객에게 물어보세요.", "You have made this call already. Try another way, or ask the customer.")
