"""The orders, in SQLite."""

import csv
import sqlite3
import threading
from importlib.resources import files
from pathlib import Path

from agentlib.blocks import Json
from agentlib.languages import say

FEE_PERCENT = 10
TABLES = """
CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, customer TEXT, item TEXT, amount INTEGER, status TEXT);
CREATE TABLE IF NOT EXISTS refunds (order_id TEXT, amount INTEGER);
"""


class Orders:
    """A database of its own, filled with the sample orders. With a `path` it is kept in that file."""

    def __init__(self, path: str | Path = ":memory:") -> None:
        self._lock = threading.RLock()
        self._database = sqlite3.connect(path, check_same_thread=False)
        self._database.row_factory = sqlite3.Row
        self._database.executescript(TABLES)
        lines = files("agentlib.shop").joinpath("orders.csv").read_text(encoding="utf-8").splitlines()
        rows = [
            (row["id"], row["customer"], say(row["item_ko"], row["item_en"]), row["amount"], row["status"])
            for row in csv.DictReader(lines)
        ]
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO orders VALUES (?, ?, ?, ?, ?)", rows)

    def all(self) -> list[Json]:
        return self._select("SELECT * FROM orders ORDER BY id")

    def get(self, order_id: str) -> Json:
        found = self._select("SELECT * FROM orders WHERE id = ?", str(order_id))
        if not found:
            raise LookupError(say(f"{order_id} 주문이 없습니다", f"there is no order {order_id}"))
        return found[0]

    def refund(self, order_id: str) -> Json:
        """Pay the order back, less the fee. Like a bank, it pays each time that it is told to."""
        with self._lock, self._database:
            amount = self.get(order_id)["amount"]
            paid = amount - amount * FEE_PERCENT // 100
            self._database.execute("INSERT INTO refunds VALUES (?, ?)", [order_id, paid])
            self._database.execute("UPDATE orders SET status = 'refunded' WHERE id = ?", [order_id])
        return {"order_id": order_id, "amount": paid}

    def refunds(self) -> list[Json]:
        """Every payment made, oldest first."""
        return self._select("SELECT * FROM refunds ORDER BY rowid")

    def close(self) -> None:
        self._database.close()

    def __del__(self) -> None:
        # Python 3.13 warns about an open connection, and lessons make many short-lived ones.
        if hasattr(self, "_database"):
            self.close()

    def _select(self, sql: str, *values: str) -> list[Json]:
        with self._lock:
            return [dict(row) for row in self._database.execute(sql, values)]
