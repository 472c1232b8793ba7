from typing import Any, no_type_check

from toollab import ToolError
from toollab.course.checking import exercise
from toollab.course.demo.shop import Shop
from toollab.course.exercises.trials import try_call


@no_type_check
def stub():
    def find_order(orders, words):
        return ...

    return find_order


@no_type_check
def solution():
    def find_order(orders, words):
        found = [order["id"] for order in orders if words.lower() in order["item"].lower()]
        if not found:
            raise ToolError("No order has such an item.")
        if len(found) > 1:
            raise ToolError(f"Several orders fit. Ask the customer which: {found}")
        return found[0]

    return find_order


@exercise(
    'Collect order["id"] for each order where words.lower() is in order["item"].lower().',
    "Then there are three cases, by the length of that list: none, one, and more.",
    stub=stub,
    solution=solution,
)
def find_the_order(find_order: Any) -> None:
    more = [("K990", "travel kettle"), ("C145", "USB Cable")]
    rest = {"placed": "2026-07-14", "status": "packing"}
    orders = Shop().list_orders() + [{"id": key, "item": item} | rest for key, item in more]
    items = ", ".join(f"{order['id']} {order['item']}" for order in orders)

    def find(words: str) -> Any:
        copies = [dict(order) for order in orders]
        return try_call(find_order, copies, words, tried=f"the words {words!r}, among {items}")

    find("teapot").expect_equal("T208", "it should return the number of the order that fits.")
    find("lamp").expect_equal("L933", "the words may be only part of the item.")
    for words, number in [("Umbrella", "U561"), ("usb cable", "C145")]:
        find(words).expect_equal(number, "upper or lower case should not matter.")
    find("bicycle").expect_error(ToolError, "when none fits, it should raise a ToolError.")
    said = find("kettle").expect_error(ToolError, "when several fit, it should raise a ToolError.")
    said.expect("K417" in said.text and "K990" in said.text, "the error should give their numbers.")
    said.expect("T208" not in said.text, "the error should give only the numbers that fit.")
