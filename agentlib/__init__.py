"""The world that the course's agents live in: a shop, a model to talk to, pictures and checks.

Importing this package does not import the Anthropic SDK, which takes seconds; `client()` does.
"""

from agentlib import sample, shop
from agentlib.clients import async_client, client, sent_requests
from agentlib.languages import language, say
from agentlib.machinery.kernel import setup
from agentlib.machinery.kernel.commands import (
    check_practice,
    hand_in,
    model_answers,
    practice,
    progress,
    restore,
    stuck,
    update,
    warm_up,
)
from agentlib.machinery.spending import set_spending_cap
from agentlib.machinery.steps import show_steps
from agentlib.offline.clock import Clock
from agentlib.offline.script import broken_stream, call, cite, failure, reply
from agentlib.pictures.context import show_context
from agentlib.pictures.conversation import show_conversation
from agentlib.pictures.flow import show_flow
from agentlib.pictures.names import show_names
from agentlib.pictures.timeline import show_timeline
from agentlib.settings import MODEL, PRICES

__all__ = [
    "MODEL",
    "PRICES",
    "Clock",
    "async_client",
    "broken_stream",
    "call",
    "check_practice",
    "cite",
    "client",
    "failure",
    "hand_in",
    "language",
    "model_answers",
    "practice",
    "progress",
    "reply",
    "restore",
    "sample",
    "say",
    "sent_requests",
    "set_spending_cap",
    "setup",
    "shop",
    "show_context",
    "show_conversation",
    "show_flow",
    "show_names",
    "show_steps",
    "show_timeline",
    "stuck",
    "update",
    "warm_up",
]
