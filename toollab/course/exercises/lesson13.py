import ast
from typing import Any

from toollab import tools_from
from toollab.course.checking import exercise, expect
from toollab.course.exercises.trials import expect_refusal, expect_result, tool_error_of
from toollab.course.orders import sample_orders
from toollab.tools.result import to_text


@exercise(
    "The record is a dict. Build a new one.",
    "Name the two fields to keep, not the ones to drop.",
    solution="""
    def customer_view(record):
        return {"name": record["name"], "city": record["city"]}
    """,
)
def allowed_fields(customer_view: Any) -> None:
    record = {"name": "Mei", "city": "Chengdu", "phone": "555-0100", "password_hash": "9f8e"}
    record["passport"] = "E1234"
    given = dict(record)
    told = to_text(customer_view(given))
    expect("Mei" in told and "Chengdu" in told, "the view needs the name and the city.", told)
    expect("555" not in told and "9f8e" not in told, "a private field is in the view.", told)
    expect("E1234" not in told, "a field that was added later leaks. List what to keep.", told)
    expect(given == record, "the record itself was changed.")


@exercise(
    "self.orders.get(order_id) is None for an order that does not exist.",
    "One `if` with an `or`, and one raise, keeps the two errors the same.",
    solution='''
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
    ''',
)
def check_the_owner(kind: Any) -> None:
    for customer, own, item, other in [
        ("mei", "A100", "teapot", "B200"),
        ("omar", "B200", "ring", "A100"),
    ]:
        desk = {x.name: x for x in tools_from(kind(sample_orders(), customer))}["get_order"]
        fields = list(desk.definition.input_schema["properties"])
        expect(fields == ["order_id"], "the model should choose only the order_id.", fields)
        said = expect_result(desk, {"order_id": own}, "a customer should get their own order.")
        expect(item in said, "a customer should get their own order.", said)
        theirs = expect_refusal(desk, {"order_id": other}, "another's order needs a ToolError.")
        absent = expect_refusal(desk, {"order_id": "Z999"}, "an unknown order needs a ToolError.")
        same = theirs.replace(other, "Z999") == absent
        expect(same, "the two errors differ, which shows which orders exist.", [theirs, absent])


@exercise(
    "Three kinds of node are allowed: ast.Constant, ast.UnaryOp and ast.BinOp.",
    "A Constant can be text too, so test type(node.value). Look type(node.op) up in a dict.",
    solution="""
    from operator import add, mul, sub, truediv

    OPERATORS = {ast.Add: add, ast.Sub: sub, ast.Mult: mul, ast.Div: truediv}


    def value_of(node):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            return node.value
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return -value_of(node.operand)
        if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
            return OPERATORS[type(node.op)](value_of(node.left), value_of(node.right))
        raise ToolError("Only numbers, + - * / and brackets are allowed.")
    """,
)
def calculator(value_of: Any) -> None:
    def calculate(text: str) -> Any:
        return value_of(ast.parse(text, mode="eval").body)

    for text, value in [("7", 7), ("2 * (3 + 4)", 14), ("1 - 2.5", -1.5), ("-(9 / 2)", -4.5)]:
        got = calculate(text)
        expect(got == value, f"{text} should give {value}.", got)
    for text, what in [
        ("len", "a name"),
        ("abs(1)", "a function call"),
        ("(1).real", "an attribute"),
        ("'a' * 3", "text"),
        ("2 ** 3", "**"),
        ("1 + ~2", "any other operator"),
    ]:
        tool_error_of(calculate, text, because=f"{what} should raise a ToolError.")
