"""A made-up shop: a few orders, and a database for tasks that are judged by what they leave."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from toollab import ToolError, tool

ORDERS = [  # nobody could guess these numbers
    ("T208", "mei", "teapot", "2026-06-20", "delivered"),
    ("U561", "mei", "umbrella", "2026-07-02", "delivered"),
    ("L933", "mei", "desk lamp", "2026-07-10", "packing"),
    ("K417", "mei", "kettle", "2026-07-12", "packing"),
    ("H774", "mei", "headphones", "2026-07-13", "delivered"),
    ("K822", "omar", "kettle", "2026-07-11", "packing"),
    ("R350", "omar", "engagement ring", "2026-07-14", "packing"),
]


@dataclass
class Order:
    """One order in the made-up shop."""

    id: str
    customer: str
    item: str
    status: str


def sample_orders() -> dict[str, Order]:
    """A fresh set each time, so that one cell's cancellation does not surprise another."""
    orders = [
        Order("A100", "mei", "teapot", "shipped"),
        Order("A101", "mei", "desk lamp", "packing"),
        Order("B200", "omar", "engagement ring", "packing"),
    ]
    return {order.id: order for order in orders}


def _database(path: str | Path, orders: Sequence[Sequence[str]]) -> sqlite3.Connection:
    db = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
    db.row_factory = sqlite3.Row
    db.execute("CREATE TABLE IF NOT EXISTS orders (id PRIMARY KEY, customer, item, placed, status)")
    db.executemany("INSERT OR IGNORE INTO orders VALUES (?, ?, ?, ?, ?)", orders)
    return db


class Shop:
    """A new database in memory, and the tools of the customer who is signed in."""

    def __init__(self, customer: str = "mei") -> None:
        self.customer = customer
        self.db = _database(":memory:", ORDERS)

    def keep_in(self, path: str | Path) -> None:
        """Use this SQLite file from now on. An order that it already has stays as it is there."""
        with closing(self.db) as before:
            self.db = _database(path, before.execute("SELECT * FROM orders").fetchall())

    @tool
    def list_orders(self) -> list[dict[str, str]]:
        """List the customer's orders, with their numbers. Use before you change an order."""
        query = "SELECT id, item, placed, status FROM orders WHERE customer = ? ORDER BY placed"
        return [dict(row) for row in self.db.execute(query, [self.customer])]

    @tool
    def cancel_order(self, order_id: Annotated[str, "The order's number"]) -> str:
        """Cancel an order that is still packing. Use when the customer no longer wants it."""
        return self._move(order_id, "packing", "cancelled")

    @tool
    def refund_order(self, order_id: Annotated[str, "The order's number"]) -> str:
        """Refund an order that was delivered. Use when the customer wants their money back."""
        return self._move(order_id, "delivered", "refunded")

    def statuses(self) -> dict[str, str]:
        """The status of every customer's orders, by number."""
        return dict(map(tuple, self.db.execute("SELECT id, status FROM orders")))

    def changes(self) -> dict[str, str]:
        """The same, for only the orders whose status is not as it was at first."""
        at_first = {order[0]: order[-1] for order in ORDERS}
        return {key: now for key, now in self.statuses().items() if now != at_first.get(key)}

    def _move(self, order_id: str, before: str, after: str) -> str:
        # One statement tests and sets, since two servers may share the file.
        change = "UPDATE orders SET status = ? WHERE id = ? AND customer = ? AND status = ?"
        has_moved = self.db.execute(change, [after, order_id, self.customer, before]).rowcount
        order = next((one for one in self.list_orders() if one["id"] == order_id), None)
        if order is None:
            raise ToolError(f"You have no order {order_id}.")
        if not has_moved:
            raise ToolError(f"Order {order_id} is {order['status']}, so it cannot be {after}.")
        return f"Order {order_id} ({order['item']}) is {after}."

    def __del__(self) -> None:
        self.db.close()
