from sample_answers import samples
from toollab import tool
from toollab.course.weather import WEATHER


def from_the_schema(tool):
    def required_names(function):
        return tuple(tool(function).definition.input_schema.get("required", []))

    return required_names


samples(
    "required-names",
    right=[from_the_schema, {"is p.empty": "== inspect._empty"}],
    wrong=[
        ("no default", {"is p.empty": "is None"}),
        ("in order", {"return [": "return sorted([", "empty]": "empty])"}),
        ("None or 0", {"is p.empty": "in (p.empty, None)"}),
        ("no default", {"p.name for": "p for"}),
    ],
)


def without_the_at_sign(Field):
    def wx(city: str = Field(description="Where")):
        return WEATHER[city]

    wx = tool(wx, name="get_weather", description="Today's sky. Good before going out.")
    return wx


CITY = 'Annotated[str, "City name, such as Shenzhen"]'

samples(
    "decorate-the-weather",
    right=[
        without_the_at_sign,
        {CITY: "str", 'wear."""': 'wear.\n\n    Args:\n        city: Which city.\n    """'},
    ],
    wrong=[
        ("look up the weather", {"WEATHER[city]": "WEATHER"}),
        ("name get_weather", {'(name="get_weather")': ""}),
        ("needs a description", {CITY: "str"}),
        ("needs the decorator", {'@tool(name="get_weather")\n': ""}),
        ("look up the weather", {"[city]": '["Chengdu"]'}),
    ],
)

LIMITS = ", Field(ge=1, le=5)"


def _in_the_body(line: str) -> dict[str, str]:
    return {LIMITS: "", "    return": f"    if not 1 <= count <= 5:\n        {line}\n    return"}


samples(
    "keep-the-promise",
    right=[
        _in_the_body('raise ValueError("count must be from 1 to 5")'),
        _in_the_body('return "Please ask for 1 to 5."'),
        {LIMITS: "", "    return": "    assert 1 <= count <= 5\n    return"},
        {"ge=1, le=5": "gt=0, lt=6"},
    ],
    wrong=[
        ("optional", {" = 3": ""}),
        ("should be refused", {LIMITS: ""}),
        ("should be refused", _in_the_body("return []")),
        ("should be refused", _in_the_body("count = 3")),
        ("from toollab import ToolError", _in_the_body('raise ToolError("1 to 5")')),
    ],
)
