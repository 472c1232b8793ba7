from contextlib import suppress
from typing import Annotated, Any, no_type_check

from toollab import ToolError, tool
from toollab.course.checking import exercise
from toollab.course.exercises.trials import (
    SECRET,
    Trial,
    as_tool,
    expect_description,
    try_call,
    try_tool,
)
from toollab.text import Json

DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
PARCELS = {"SF-31": "travel kettle", "SF-77": "kettle", "SF-52": "desk lamp"}


@no_type_check
def stub():
    def delivery_tool(parcels, book):
        return ...

    def arguments_for(item, day):
        return ...

    return delivery_tool, arguments_for


@no_type_check
def solution():
    from typing import Literal, get_args

    Day = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]

    def delivery_tool(parcels, book):
        @tool
        def move_delivery(item: Annotated[str, "What is in the parcel"], day: Day):
            """Move a delivery to another day. Use when the customer asks for a day."""
            refs = [ref for ref, inside in parcels.items() if inside == item]
            if len(refs) != 1:
                raise ToolError(f"Name exactly one of these parcels: {list(parcels.values())}")
            if book(refs[0], get_args(Day).index(day)) != 0:
                raise ToolError("That day is full, so nothing has changed. Ask for another.")
            return f"The {item} will now come on {day}."

        return move_delivery

    def arguments_for(item, day):
        return {"item": item, "day": day}

    return delivery_tool, arguments_for


@exercise(
    "The customer knows no reference and no day number. Let your code work out both.",
    "A Literal can list the days. A model cannot tell what 0 or 1 means, so turn each into words.",
    stub=stub,
    solution=solution,
)
def wrap_the_courier(answer: Any) -> str:
    is_pair = isinstance(answer, tuple | list) and len(answer) == 2
    Trial("reading the answer", answer).expect(is_pair, "it should be the two functions.")
    delivery_tool, arguments_for = answer
    booked: list[tuple[object, object]] = []

    def build(parcels: dict[str, str], code: int | None) -> Any:
        def book(ref: str, day: int) -> int:
            if code is None:
                raise ValueError(f"login failed: pw={SECRET}")
            booked.append((ref, day))
            return code

        made = try_call(delivery_tool, dict(parcels), book, tried=f"delivery_tool({parcels}, book)")
        return as_tool(made.expect_value("it should return the tool."))

    def send(sent: Json, code: int | None = 0, parcels: dict[str, str] = PARCELS) -> Trial:
        booked.clear()
        does = "crashes" if code is None else f"returns {code}"
        return try_tool(build(parcels, code), sent, f"for {parcels}, where book {does}")

    def call_for(item: str, day: str) -> Json:
        trial = try_call(arguments_for, item, day)
        trial.expect(isinstance(trial.got, dict), "arguments_for should return a dict.")
        return dict(trial.got)

    for number, (ref, item) in enumerate([*PARCELS.items(), *PARCELS.items()][1:]):
        trial = send(call_for(item, DAYS[number]))
        trial.expect_value("a good call should work.")
        trial.showing(booked).expect_equal([(ref, number)], "it should book that parcel and day.")
        trial.expect(item in trial.text.lower(), "the result should name the item that was moved.")
    good, other = call_for("kettle", "Friday"), call_for("desk lamp", "Monday")
    send(good, 1).expect_error(ToolError, "when the day is full, it should raise a ToolError.")
    twins = send(good, parcels=PARCELS | {"SF-90": "kettle"})
    Trial(twins.tried, booked).expect_equal([], "when two parcels fit, it should not guess.")
    twins.expect_error(ToolError, "when two parcels fit, it should raise a ToolError.")
    crash = send(good, None)
    told = Trial(crash.tried, crash.got)
    told.expect(crash.error, "a crash of book should reach the model as an error.")
    crash.expect_secret_kept("a crash's own words should not reach the model.")

    careless = []
    for words in [("kettle", "Saturday"), ("kettle", "Sunday"), ("bicycle", "Friday")]:
        with suppress(Exception):  # their schema may have no way to say it
            careless.append(dict(arguments_for(*words)))
    for key in [key for key in good if good[key] != other.get(key)]:
        values: list[object] = ["Saturday", "bicycle", ""]
        if isinstance(good[key], int):  # the days just outside their own numbering
            values = [other[key] - 1, good[key] + 1]
        careless += [good | {key: value} for value in values]
        careless.append({name: value for name, value in good.items() if name != key})
    for sent in careless:
        trial = send(sent)
        Trial(trial.tried, booked).expect_equal([], "a careless call should book nothing.")
        trial.expect_error(ToolError, "a careless call should get an error that the model can use.")
    offered = build(PARCELS, 0)
    return expect_description(offered.definition.description, offered.name)
