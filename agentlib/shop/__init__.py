"""The shop behind the refund desk: its policies, its orders, and the tools that reach them."""

from agentlib.shop.documents import policies, search
from agentlib.shop.orders import Orders
from agentlib.shop.tools import calculate, get_order, schemas, search_docs

__all__ = ["Orders", "calculate", "get_order", "policies", "schemas", "search", "search_docs"]
