"""A made-up shop's orders."""

from dataclasses import dataclass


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
