from typing import Annotated, Any, no_type_check

from toollab import Tool, ToolError, tool, tools_from
from toollab.course.checking import NOT_JUDGED, exercise
from toollab.course.demo.shop import Order, sample_orders
from toollab.course.exercises.trials import SECRET, fields_of, try_call, try_tool


@no_type_check
def stub():
    class OrderDesk:
        def __init__(self, orders, customer):
            self.orders, self.customer = orders, customer

        @tool
        def get_order(self, order_id: Annotated[str, "Order number, such as A100"]):
            """Look up an order. Use when the user asks about a purchase."""
            return ...

    return OrderDesk


@no_type_check
def solution():
    class OrderDesk:
        def __init__(self, orders, customer):
            self.orders, self.customer = orders, customer

        @tool
        def get_order(self, order_id: Annotated[str, "Order number, such as A100"]):
            """Look up an order. Use when the user asks about a purchase."""
            order = self.orders.get(order_id)
            if order is None or order.customer != self.customer:
                raise ToolError(f"You have no order {order_id}.")
            return order

    return OrderDesk


@exercise(
    "self.orders.get(order_id) is None for an order that does not exist.",
    "Test both cases in one `if`, with one `raise`. Then the two errors are the same.",
    stub=stub,
    solution=solution,
)
def check_the_owner(kind: Any) -> str:
    orders = sample_orders() | {"C300": Order("C300", "meiling", "kettle", "shipped")}
    desks = {name: _get_order(kind, dict(orders), name) for name in ("mei", "omar", "meiling")}
    for customer, get_order in desks.items():
        for order in orders.values():
            setting = f"for {customer}, when it belongs to {order.customer}"
            trial = try_tool(get_order, {"order_id": order.id}, setting)
            if order.customer == customer:
                is_alone = trial.picks(order.item, [one.item for one in orders.values()])
                trial.expect(is_alone, "a customer should get their own order, and no other.")
                continue
            said = trial.expect_error(ToolError, "another's order needs a ToolError.")
            # The same number in a shop without that order, since an error may quote the number.
            rest = {key: other for key, other in orders.items() if other is not order}
            setting = f"for {customer}, when there is no such order"
            absent = try_tool(_get_order(kind, rest, customer), {"order_id": order.id}, setting)
            words = absent.expect_error(ToolError, "an unknown order needs a ToolError.").text
            both = said.showing({"another's order": said.text, "no such order": words})
            both.expect(
                said.text == words, "the two errors differ, which shows which orders exist."
            )
    for crash in (ConnectionError, ValueError):
        broken = _get_order(kind, _unreachable(crash), "mei")
        trial = try_tool(broken, {"order_id": "A100"}, f"when the orders raise {crash.__name__}")
        trial.expect_secret_kept("an exception's own words reached the model.")
    return NOT_JUDGED


def _unreachable(crash: type[Exception]) -> dict[str, Order]:
    """Orders in a database that is down."""

    def fail(*_: object) -> Any:
        raise crash(f"cannot reach postgres://shop:{SECRET}@db.internal")

    down = type("Orders", (dict,), {"get": fail, "__getitem__": fail})
    orders: dict[str, Order] = down(sample_orders())
    return orders


def _get_order(kind: Any, orders: dict[str, Order], customer: str) -> Tool:
    trial = try_call(kind, orders, customer, tried=f"OrderDesk(orders, {customer!r})")
    desk = trial.expect_value("a desk should take the orders and the customer.")
    tools = {found.name: found for found in tools_from(desk)}
    trial.showing(list(tools)).expect("get_order" in tools, "get_order should be a tool.")
    fields = fields_of(tools["get_order"])
    fields.expect(list(fields.got) == ["order_id"], "the model should choose only the order_id.")
    return tools["get_order"]
