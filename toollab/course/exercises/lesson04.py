import inspect
from typing import Any

from toollab import DefinitionError, tool
from toollab.course.checking import Untouched, Wrong, exercise, expect
from toollab.course.exercises.trials import as_tool, expect_refusal, expect_result


@exercise(
    "Each of the three is a row of the table above. `forecast` has two of them.",
    "percent: Annotated[int, Field(ge=1, le=100)] = 100",
    solution='''
    def refund(
        order_ids: Annotated[list[str], "Order numbers"],
        reason: Annotated[Literal["damaged", "late"], "Why"],
        percent: Annotated[int, "From 1 to 100", Field(ge=1, le=100)] = 100,
    ):
        """Refund orders. Use when a customer asks for money back."""
        return f"Refunded {percent}% of {len(order_ids)} orders ({reason})."
    ''',
)
def type_the_refund(answer: Any) -> None:
    if all(p.annotation is p.empty for p in inspect.signature(answer).parameters.values()):
        raise Untouched
    refund, sound = as_tool(answer), {"order_ids": ["A100"], "reason": "late"}
    said = expect_result(refund, sound, "a list of ids and a reason should be enough.")
    expect("100%" in said, "an omitted percent should mean 100.", said)
    for percent in (1, 100):
        allowed = sound | {"reason": "damaged", "percent": percent}
        expect_result(refund, allowed, "both reasons, and 1 and 100 percent, should be allowed.")
    for name, value, because in [
        ("order_ids", "A100", "order_ids should be a list."),
        ("order_ids", [1], "the items of order_ids should be text."),
        ("reason", "bored", "only the two reasons should be allowed."),
        ("percent", 0, "percent should be at least 1."),
        ("percent", 101, "percent should be at most 100."),
        ("percent", 2.5, "percent should be a whole number."),
    ]:
        expect_refusal(refund, sound | {name: value}, because)


@exercise(
    '`arguments` is a dict, and arguments.get("city") may be None or "".',
    "Compare city.lower() with question.lower(), using `in`.",
    solution="""
    def trusted_city(question, arguments):
        city = arguments.get("city")
        return city if city and city.lower() in question.lower() else None
    """,
)
def ask_dont_guess(trusted_city: Any) -> None:
    for question, arguments, city, because in [
        ("Rain in Beijing?", {"city": "Beijing"}, "Beijing", "a city that the user named is fine."),
        ("Umbrella today?", {"city": "London"}, None, "an invented city should give None."),
        ("rain in chengdu?", {"city": "Chengdu"}, "Chengdu", "letter case should not matter."),
        ("深圳下雨吗？", {"city": "深圳"}, "深圳", "Chinese has no spaces between its words."),
        ("Umbrella today?", {}, None, "no city should give None."),
        ("Umbrella today?", {"city": ""}, None, "a blank city should give None."),
    ]:
        got = trusted_city(question, arguments)
        expect(got == city, because, got)


@exercise(
    "Define a dataclass Item with two annotated fields, and take items: list[Item].",
    "Your function now receives real Item objects, so add up item.quantity.",
    solution='''
    from dataclasses import dataclass


    @dataclass
    class Item:
        name: str
        quantity: int


    @tool(strict=True)
    def count_items(items: list[Item]):
        """Count the things in a basket. Use when the user asks how many there are."""
        return sum(item.quantity for item in items)
    ''',
)
def make_it_strict(answer: Any) -> None:
    given = as_tool(answer)
    if given.run({"items": {"tea": 2}}).content == "2":
        raise Untouched
    try:
        strict = tool(given, strict=True)
    except DefinitionError as error:
        raise Wrong("strict mode still refuses the schema.", str(error)) from None
    items = [{"name": "tea", "quantity": 2}, {"name": "cup", "quantity": 5}]
    total = expect_result(strict, {"items": items}, "it should take a list of such objects.")
    expect(total == "7", "2 of one thing and 5 of another should make 7.", total)
    wrong = [{"name": "tea", "quantity": 1.5}]
    expect_refusal(strict, {"items": wrong}, "quantity should be a whole number.")
