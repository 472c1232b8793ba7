# The solution makes a Literal at run time.
# mypy: disable-error-code="valid-type"
from collections.abc import Iterator
from typing import Annotated, Any, no_type_check

from pydantic import Field

from toollab import Chat, Tool, scripted, tool
from toollab.course.checking import exercise
from toollab.course.exercises.trials import (
    SECRET,
    Trial,
    expect_description,
    is_refusal,
    try_call,
    try_tool,
)
from toollab.text import Json, dumps


@no_type_check
def stub():
    def order_tool(place_order, customer, items):
        return ...

    def arguments_for(item, count):
        return ...

    return order_tool, arguments_for


@no_type_check
def solution():
    from typing import Literal

    def order_tool(place_order, customer, items):
        @tool
        def buy(
            item: Annotated[Literal[*items], "What to buy"],
            count: Annotated[int, "How many, from 1 to 5", Field(ge=1, le=5)],
        ):
            """Order an item. Use when the user wants to buy something."""
            place_order(customer, item, count)

        return buy

    def arguments_for(item, count):
        return {"item": item, "count": count}

    return order_tool, arguments_for


STOCK = {"mei": ["kettle", "umbrella", "doormat"], "omar": ["blender", "kettle"]}


@exercise(
    "place_order has four parameters. Which of them may the model choose?",
    "A function that you define inside order_tool can use customer without a parameter for it.",
    'The type Literal[*items], from typing, or "enum": items in a schema, lists the items.',
    stub=stub,
    solution=solution,
)
def wrap_the_order(answer: Any) -> str:
    is_a_pair = isinstance(answer, tuple) and len(answer) == 2
    Trial("reading your answer", answer).expect(is_a_pair, "it should be the two functions.")
    orders: list[tuple[Any, ...]] = []
    crashes: list[Exception] = []

    def place_order(customer: str, item: str, count: int, discount: int = 0) -> None:
        if crashes:
            raise crashes.pop()
        orders.append((customer, item, count, discount))

    def arguments(item: str, count: float) -> Any:
        trial = try_call(answer[1], item, count)
        trial.expect(isinstance(trial.got, dict), "arguments_for should return a dict.")
        return trial.got

    def play(customer: str, sent: Json) -> Trial:
        orders.clear()
        return try_tool(tools[customer], sent, f"for {customer}, who may buy {STOCK[customer]}")

    # Both are made before either runs, so that anything which they share shows.
    tools = {name: _made(answer[0], place_order, name) for name in STOCK}
    for customer, items in STOCK.items():
        accepted = []
        for item, count in zip(items, (1, 5, 2), strict=False):
            accepted.append(trial := play(customer, arguments(item, count)))
            trial.expect_value("a sound call should place the order.")
            because = "a sound call should place one order, for this customer, with no discount."
            trial.showing(list(orders)).expect_equal([(customer, item, count, 0)], because)
        others = {"teapot", "", *STOCK["mei"], *STOCK["omar"]} - set(items)
        bad: list[tuple[str, float]] = [(other, 1) for other in sorted(others)]
        for item, wrong_count in [*bad, *(("kettle", n) for n in (0, -1, 6, 2.5))]:
            trial = play(customer, arguments(item, wrong_count))
            if orders or not is_refusal(trial, accepted):
                raise trial.wrong("a bad item or count should order nothing, and get an error.")
        schema = tools[customer].definition.input_schema
        for sent in _careless(arguments("kettle", 2), schema):
            trial = play(customer, sent)
            if any((who, discount) != (customer, 0) for who, *_, discount in orders):
                shown = Trial(trial.tried, list(orders))
                raise shown.wrong("the model can choose the customer or the discount.")
    for kind in (ValueError, KeyError, TypeError):
        crashes[:] = [kind(f"password={SECRET}")]
        trial = play("omar", arguments("blender", 1))
        if SECRET in trial.got or trial.got == accepted[0].got:
            because = "when place_order crashes, the model should get an error without its words."
            raise trial.wrong(because)
    return expect_description(tools["mei"].definition.description, tools["mei"].name)


def _made(order_tool: Any, place_order: Any, customer: str) -> Tool:
    tried = f"order_tool for {customer!r} and the items {STOCK[customer]}"
    made = try_call(order_tool, place_order, customer, list(STOCK[customer]), tried=tried)
    because = "order_tool should return one tool, or an object that has one."
    offered = try_call(Chat(scripted()).tools_on_offer, [made.expect_value(because)], tried=tried)
    offered.expect(len(offered.got or ()) == 1, because)
    found: Tool = offered.got.popitem()[1]
    shown = made.showing(dumps(found.entry))
    is_listed = all(item in shown.text for item in STOCK[customer])
    shown.expect(is_listed, "the definition should show the model every item.")
    return found


def _careless(sent: Json, schema: Json) -> Iterator[Json]:
    """The arguments with one field changed or added, at any depth."""
    fields = schema.get("properties", {})
    for name in sorted({*fields, "customer", "discount"}):
        yield from (sent | {name: value} for value in ("mei", "omar", 1, 50))
        if isinstance(sent.get(name), dict):
            yield from (sent | {name: one} for one in _careless(sent[name], fields.get(name, {})))
