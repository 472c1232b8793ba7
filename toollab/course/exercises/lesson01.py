from typing import Any

from toollab import Tool, ToolDefinition, call
from toollab.course.checking import exercise, expect
from toollab.course.exercises.trials import (
    expect_refusal,
    expect_result,
    expect_what_and_when,
    sdk_choice,
)


@exercise(
    "Start with json.loads(call.function.arguments).",
    '`.get("timezone")` gives None for an omitted field and for null. `or` replaces None and "".',
    solution="""
    def zone_of(call):
        zone = json.loads(call.function.arguments).get("timezone")
        return (zone or "").strip() or "Asia/Shanghai"
    """,
)
def read_the_arguments(zone_of: Any) -> None:
    for text, zone, because in [
        ('{"timezone": "Asia/Tokyo"}', "Asia/Tokyo", "it should return the zone in the call."),
        ("{}", "Asia/Shanghai", "an omitted zone should mean Asia/Shanghai."),
        ('{"timezone": null}', "Asia/Shanghai", "a null zone should mean Asia/Shanghai."),
        ('{"timezone": ""}', "Asia/Shanghai", "a blank zone should mean Asia/Shanghai."),
        ('{"timezone": " "}', "Asia/Shanghai", "a zone of only spaces is blank too."),
    ]:
        try:
            got = zone_of(sdk_choice(call("get_current_time", text)).message.tool_calls[0])
        except KeyError as error:
            got = error
        expect(got == zone, because, got)


@exercise(
    '"properties" maps each field\'s name to a dict like {"type": "string", "description": "…"}.',
    'The unit is {"type": "string", "enum": [...]}, and only the city goes in "required".',
    solution="""
    weather = {
        "name": "get_weather",
        "description": "Look up today's weather. Use when the user asks about rain or heat.",
        "parameters": {
            "type": "object",
            "properties": {
                "city": {"type": "string", "description": "City name, such as Shenzhen"},
                "unit": {"type": "string", "enum": ["celsius", "fahrenheit"]},
            },
            "required": ["city"],
        },
    }
    """,
)
def define_the_weather(weather: Any) -> None:
    expect_what_and_when(weather["description"])
    schema = weather["parameters"]
    definition = ToolDefinition(name=weather["name"], description="", input_schema=schema)
    tried = Tool(definition, lambda **_: "fine")
    _ = tried.checker
    expect(set(schema["properties"]) == {"city", "unit"}, "the fields should be city and unit.")
    expect_result(tried, {"city": "Beijing"}, "a city alone should be enough.")
    for unit in ("celsius", "fahrenheit"):
        expect_result(tried, {"city": "Beijing", "unit": unit}, "both units should be allowed.")
    expect_refusal(tried, {}, "the city should be required.")
    expect_refusal(tried, {"city": 5}, "the city should be a string.")
    expect_refusal(tried, {"city": "Beijing", "unit": "kelvin"}, "the unit needs an enum.")
    expect(schema["properties"]["city"].get("description"), "the city needs a description.")


@exercise(
    "It is Tool(ToolDefinition(name=…, description=…, input_schema=…), order_status).",
    "Fields are passed by keyword, so the field must be named as the parameter is: order_id.",
    solution="""
    def order_status(order_id):
        return {"A100": "shipped", "A101": "packing"}.get(order_id, "no such order")


    order_definition = ToolDefinition(
        name="order_status",
        description="Look up an order. Use when the user asks where a purchase is.",
        input_schema={
            "type": "object",
            "properties": {"order_id": {"type": "string", "description": "Such as A100"}},
            "required": ["order_id"],
        },
    )
    order_tool = Tool(order_definition, order_status)
    """,
)
def bind_a_function(answer: Any) -> None:
    expect(isinstance(answer, Tool), "a definition runs nothing. Bind it with Tool(...).", answer)
    status = expect_result(answer, {"order_id": "A101"}, "it should take an order_id as text.")
    expect(status == "packing", "it should run order_status.", status)
    expect_refusal(answer, {}, "order_id should be required.")
    expect_refusal(answer, {"order_id": 7}, "order_id should be a string.")
    expect_what_and_when(answer.definition.description)
