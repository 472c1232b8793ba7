import json
from typing import Any

from toollab import Tool
from toollab.course.checking import Untouched, exercise, expect
from toollab.course.exercises.trials import (
    as_tool,
    expect_refusal,
    expect_result,
    expect_what_and_when,
)


@exercise(
    "Loop over inspect.signature(function).parameters.values(), as above.",
    "Test `parameter.default is parameter.empty`. None and 0 are real defaults.",
    solution="""
    def required_names(function):
        parameters = inspect.signature(function).parameters.values()
        return [p.name for p in parameters if p.default is p.empty]
    """,
)
def required_names(answer: Any) -> None:
    for function, names, because in [
        (lambda city, day, unit="C": 0, ["city", "day"], "it should list those with no default."),
        (lambda zone=None, count=0: 0, [], "a default of None or 0 is still a default."),
        (lambda *, days=1, city: 0, ["city"], "a keyword-only parameter can be required too."),
    ]:
        got = answer(function)
        expect(isinstance(got, list | tuple) and list(got) == names, because, got)


@exercise(
    '@tool(name="…") sets the name that the model sees.',
    'Add a docstring, and write the parameter as city: Annotated[str, "…"].',
    solution='''
    @tool(name="get_weather")
    def wx(city: Annotated[str, "City name, such as Shenzhen"]):
        """Look up today's weather. Use when the user asks about rain, heat or what to wear."""
        return WEATHER[city]
    ''',
)
def decorate_the_weather(wx: Any) -> None:
    if not isinstance(wx, Tool) and not wx.__doc__:
        raise Untouched
    expect(isinstance(wx, Tool), "the function needs the decorator.")
    expect(wx.name == "get_weather", "the model should see the name get_weather.", wx.name)
    expect_what_and_when(wx.definition.description)
    city = wx.definition.input_schema["properties"].get("city", {})
    expect(city.get("description"), "the parameter city needs a description.")
    sky = expect_result(wx, {"city": "Chengdu"}, "it should still look up the weather.")
    expect("fog" in sky, "it should still look up the weather.", sky)


@exercise(
    "The description makes two promises: a default, and a range.",
    "Field(ge=1, le=5) goes inside Annotated, and `= 3` goes after it.",
    solution='''
    @tool
    def draw(
        count: Annotated[int, "How many questions, from 1 to 5.", Field(ge=1, le=5)] = 3,
    ):
        """Draw interview questions. Use when the user wants to practise."""
        return [f"Question {number + 1}" for number in range(count)]
    ''',
)
def keep_the_promise(answer: Any) -> None:
    draw = as_tool(answer)
    if not draw.accepts({}) and all(not draw.run({"count": n}).is_error for n in (0, 6)):
        raise Untouched
    drawn = json.loads(expect_result(draw, {}, "count should be optional."))
    expect(len(drawn) == 3, "an omitted count should mean 3.", drawn)
    for count in (1, 5):
        drawn = json.loads(expect_result(draw, {"count": count}, "1 and 5 should be allowed."))
        expect(len(drawn) == count, "it should draw as many as it is asked for.", drawn)
    for count in (0, 6):
        expect_refusal(draw, {"count": count}, "a count outside 1 to 5 should be refused.")
