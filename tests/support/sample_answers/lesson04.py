from pydantic import Field

from sample_answers import samples


def with_an_enum(tool):
    from enum import StrEnum

    Reason = StrEnum("Reason", "damaged late")

    @tool
    def refund(order_ids: list[str], reason: Reason, percent: int = Field(100, gt=0, lt=101)):
        """Refund."""
        return {"percent": percent}

    return refund


samples(
    "type-the-refund",
    right=[with_an_enum],
    wrong=[
        ("items of order_ids", {"list[str]": "list"}),
        ("at least 1", {"ge=1": "ge=0"}),
        ("enough", {"] = 100": "]"}),
        ("whole number", {"[int": "[float"}),
        ("reason should be required", {'"Why"]': '"Why"] = "late"'}),
        ("'order_ids' of refund has no type", {': Annotated[list[str], "Order numbers"]': ""}),
    ],
)


def from_json_text():
    import json

    def trusted_city(question, arguments):
        values = json.loads(arguments)
        if "city" in values and values["city"].casefold() in question.casefold():
            return values["city"]
        return None

    return trusted_city


samples(
    "ask-dont-guess",
    right=[from_json_text, {"if city and": 'if "city" in arguments and'}],
    wrong=[
        ("letter case", {".lower()": ""}),
        ("Chinese", {"in question.lower()": "in question.lower().strip('?').split()"}),
        ("as the model sent it", {"return city": "return city.lower()"}),
        ("no city", {'"city")': '"city", "")', "if city and": "if"}),
    ],
)


def with_a_typed_dict():
    from typing import TypedDict

    class Line(TypedDict):
        name: str
        quantity: int

    def count_items(items: list[Line]):
        """Count."""
        return {"total": sum(line["quantity"] for line in items)}

    return count_items


samples(
    "make-it-strict",
    right=[with_a_typed_dict, {"(strict=True)": ""}],
    wrong=[
        ("whole number", {"quantity: int": "quantity: float"}),
        ("name should be text", {"name: str": "name: str | int"}),
        ("TypeError", {"item.quantity": 'item["quantity"]'}),
        ("add up", {"item.quantity": "1"}),
        ("still refuses", {"(strict=True)": "", "list[Item]": "list[dict]"}),
    ],
)
