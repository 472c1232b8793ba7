"""Functions as people write them become right definitions, and receive real Python values."""

import asyncio
import enum
import io
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Annotated, Literal, NotRequired, TypedDict

import jsonschema
import pytest
from pydantic import BaseModel, Field, field_validator
from samples import by_hand, returning, taking

from toollab import (
    Chat,
    DefinitionError,
    ToolError,
    scripted,
    tool,
    tools_from,
)


class Colour(enum.Enum):
    RED = "red"


class Address(BaseModel):
    city: str
    floor: int = 1


@dataclass
class Point:
    x: int


class Span(TypedDict):
    start: date
    end: NotRequired[date]


class Trip(TypedDict, total=False):
    spans: list[Span]


class Tree(BaseModel):
    value: int
    children: list["Tree"] = []


def properties(made):
    return made.definition.input_schema["properties"]


DAY = date(2026, 7, 15)


@pytest.mark.parametrize(
    ("kind", "sent", "python", "bad"),
    [
        (int, 2.0, 2, "2"),
        (int, 2, 2, True),
        (int | None, None, None, "x"),
        (Literal["a"], "a", "a", "b"),
        (Literal["a", "b"] | None, None, None, "c"),
        (Colour, "red", Colour.RED, "RED"),
        (list[Colour], ["red"], [Colour.RED], ["blue"]),
        (dict[str, int], {"a": 1}, {"a": 1}, {"a": "b"}),
        (tuple[int, str], [1, "a"], (1, "a"), [1]),
        (set[int], [1], {1}, [1, 1]),
        (date, "2026-07-15", DAY, "tomorrow"),
        (Address, {"city": "深圳"}, Address(city="深圳"), {}),
        (Point | None, {"x": 1}, Point(1), {"x": "a"}),
        (Span, {"start": "2026-07-15"}, {"start": DAY}, {}),
        (
            list[Trip],
            [{}, {"spans": [{"start": "2026-07-15"}]}],
            [{}, {"spans": [{"start": DAY}]}],
            [1],
        ),
        (
            Tree,
            {"value": 1, "children": [{"value": 2}]},
            Tree(value=1, children=[Tree(value=2)]),
            {"value": 1, "children": [{}]},
        ),
        (Annotated[int, "faces", Field(ge=2)], 2, 2, 1),
    ],
)
def test_types(kind, sent, python, bad):
    made, received = taking(kind)
    jsonschema.Draft202012Validator.check_schema(made.definition.input_schema)
    assert not made.run({"value": sent}).is_error
    refused = made.run({"value": bad})
    assert isinstance(refused.exception, ToolError)
    assert "'value" in refused.content
    assert received == [python]
    assert type(received[0]) is type(python)


def test_only_recursive_models_keep_references():
    assert "$ref" not in str(taking(list[Address])[0].entry)
    assert "const" not in str(taking(Literal["a"])[0].entry)
    assert list(taking(Tree)[0].definition.input_schema["$defs"]) == ["Tree"]


def test_future_annotations():
    scope = {"Colour": Colour}
    source = (
        "from __future__ import annotations\ndef f(c: {}) -> Unimported:\n 'Doc.'\n return c.name"
    )
    exec(source.format("Colour"), scope)
    assert tool(scope["f"]).run('{"c": "red"}').content == "RED"
    exec(source.format("Missing"), scope)
    with pytest.raises(DefinitionError, match="'c'.*Missing"):
        tool(scope["f"])


def test_nullable_is_not_optional_and_strict_null_means_the_default():
    def pair(a: int | None, b: int = 3, home: Address | None = None):
        """Pair."""
        return [a, b, home and home.floor]

    assert tool(pair).definition.input_schema["required"] == ["a"]
    assert tool(pair).run('{"a": null, "b": null}').is_error
    strict = tool(pair, strict=True)
    sent = {"a": None, "b": None, "home": {"city": "x", "floor": None}}
    schema = strict.entry["function"]["parameters"]
    jsonschema.validate(sent, schema)
    assert schema["required"] == ["a", "b", "home"]
    assert schema["properties"]["home"]["additionalProperties"] is False
    assert strict.run(sent).content == "[null, 3, 1]"


def test_an_open_dict_cannot_be_strict():
    with pytest.raises(DefinitionError, match="value is a dict with open keys"):
        taking(dict[str, int], strict=True)


def test_field_defaults_and_descriptions():
    @tool
    def roll(
        faces: Annotated[int, "faces", Field(ge=2)], n: int = Field(1, le=5, description="dice")
    ):
        """Roll."""
        return n

    assert properties(roll) == {
        "faces": {"type": "integer", "description": "faces", "minimum": 2},
        "n": {"type": "integer", "description": "dice", "default": 1, "maximum": 5},
    }
    assert roll.run('{"faces": 6}').content == "1"
    assert roll.run('{"faces": 6, "n": 6}').content == (
        "Error: Argument 'n' was 6, but must be an integer, at most 5."
    )


def test_names_that_pydantic_reserves():
    def awkward(title: str, schema: str, json: str, model_config: str, _x: str):
        """Awkward."""
        return title + schema + json + model_config + _x

    with warnings.catch_warnings(action="error"):
        made = tool(awkward)
    assert list(properties(made)) == ["title", "schema", "json", "model_config", "_x"]
    assert made.run(dict(zip(properties(made), "abcde", strict=True))).content == "abcde"


@pytest.mark.parametrize(
    ("docstring", "described"),
    [
        (
            "Look up.\n\nArgs:\n    city (str): The\n        city.\n\nReturns:\n    Sky.",
            "The city.",
        ),
        ("Look up.\n\nParameters\n----------\ncity : str\n    The city.", "The city."),
        ("Look up.\n\n:param city: The city.\n:return: Sky.", "The city."),
        ("Look up.\n\n参数：\n    city：城市名称\n返回：\n    天气", "城市名称"),
        ("Look up.\n参数:\n- city（str）：城市名称", "城市名称"),
        ("Look up.\n\n参数：city：城市名称", "城市名称"),
        ("Look up.\n\nArgs:\n    city：城市名称", "城市名称"),
    ],
)
def test_docstring_styles(docstring, described):
    def weather(city: str): ...

    weather.__doc__ = docstring
    assert tool(weather).definition.description == "Look up."
    assert properties(tool(weather))["city"]["description"] == described


class Desk:
    label = "class"

    def __init__(self, label):
        self.label = label

    @tool(description="d")
    def own(self, n: int):
        return f"{self.label}{n}"

    @tool(description="d")
    @staticmethod
    def static_inside(n: int):
        return f"static{n}"

    @staticmethod
    @tool(description="d")
    def static_outside(n: int):
        return f"static{n}"

    @tool(description="d")
    @classmethod
    def class_inside(cls, n: int):
        return f"{cls.label}{n}"

    @classmethod
    @tool(description="d")
    def class_outside(cls, n: int):
        return f"{cls.label}{n}"

    def plain(self, n: int):
        """Not a tool."""
        return n

    @property
    def trap(self):
        raise AssertionError("tools_from read a property")


def test_methods():
    mine, yours = tools_from(Desk("mine")), tools_from(Desk("yours"))
    assert [x.run('{"n": 1}').content for x in mine] == ["mine1", *["static1"] * 2, *["class1"] * 2]
    assert all(list(properties(x)) == ["n"] for x in mine)
    assert (yours[0](2), Desk("a").own(3), Desk.class_outside(4)) == ("yours2", "a3", "class4")
    assert list(properties(tool(Desk("a").plain))) == ["n"]
    offered = Chat(scripted()).start("go", tools=[Desk.class_outside, Desk("a").own]).tools
    assert [x.run('{"n": 1}').content for x in offered.values()] == ["class1", "a1"]


def test_parameter_kinds_and_async_inside_a_running_loop():
    @tool
    async def mixed(a: int, b: int = 5, /, *, c: int):
        """Mixed."""
        await asyncio.sleep(0)
        return [a, b, c]

    async def as_in_a_kernel():
        return mixed.run('{"a": 1, "c": 3}').content

    assert asyncio.run(as_in_a_kernel()) == "[1, 5, 3]"


def test_partial_hides_what_it_binds():
    def search(query: str, api_key: str):
        """Search."""
        return api_key == "k3y"

    made = tool(partial(search, api_key="k3y"))
    assert made.name == "search"
    assert "k3y" not in str(made.entry)
    assert "api_key" not in str(made.entry)
    assert made.run('{"query": "x"}').content == "true"
    assert made.run('{"query": "x", "api_key": "mine"}').is_error


@pytest.mark.parametrize(
    "kind", [Callable[[], int], Iterator[int], Iterable[int], io.TextIOBase, Callable | int, type]
)
def test_parameters_that_are_not_data(kind):
    with pytest.raises(DefinitionError, match="'value'.*functools.partial"):
        taking(kind)


def 天气(city: str):
    """Weather."""


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda *args: 0, "'args'.*take a list"),
        (lambda city: 0, "'city'.*Annotate it"),
        (lambda: 0, "<lambda>.*name="),
        (天气, "天气.*name="),
        ("a name", "name="),
    ],
)
def test_functions_that_cannot_be_tools(function, words):
    with pytest.raises(DefinitionError, match=words):
        tool(function)


def test_no_description_warns_and_uses_the_name():
    def bare(): ...

    with pytest.warns(UserWarning, match="bare has no description"):
        assert tool(bare).definition.description == "bare"


def test_results_are_readable():
    value = {"on": DAY, "home": Address(city="深圳"), "colour": Colour.RED}
    expected = '{"on": "2026-07-15", "home": {"city": "深圳", "floor": 1}, "colour": "red"}'
    assert returning(value).content == expected
    assert returning(None).content == "Done."
    assert returning("a\udc80").content == "a?"
    assert returning(object(), result_converter=lambda _: [1]).content == "[1]"


@pytest.mark.parametrize(
    "value", [len, iter(int, 1), io.StringIO("x"), {"a": [Point(iter(int, 1))]}]
)
def test_results_that_are_not_data(value):
    result = returning(value)
    assert result.content == "f ran, but its result cannot be shown. Do not repeat the call."
    assert "result_converter" in str(result.exception)


def test_a_validator_that_crashes_keeps_its_words_private():
    class Login(BaseModel):
        name: str

        @field_validator("name")
        @classmethod
        def known(cls, name):
            raise OSError("cannot read /etc/secret")

    said = taking(Login)[0].run({"value": {"name": "x"}}).content
    assert said == "Error: function failed with OSError."


def test_a_hand_written_schema_hides_the_parameters_that_it_leaves_out():
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    made = by_hand(schema, lambda n, user="mei": f"{user}{n}")
    assert made.run('{"n": 1.0}').content == "mei1"
    assert made.run('{"n": 1, "user": "omar"}').content == (
        "Error: There is no argument 'user'. Allowed: n."
    )


def test_faulty_hand_written_definitions_are_refused_before_any_request():
    with pytest.raises(DefinitionError, match="does not fit"):
        by_hand({"type": "object", "properties": {"town": {}}}, lambda city: 0)
    with pytest.raises(DefinitionError, match="not JSON"):
        by_hand({"type": "object", "properties": {"city": {"type": str}}}, lambda city: 0)
    broken = by_hand({"type": "object", "properties": {"city": {"type": "str"}}}, lambda city: 0)
    with pytest.raises(DefinitionError, match="properties.city.type"):
        Chat(scripted()).start("go", tools=[broken])


def test_defining_a_tool_imports_nothing_heavy():
    code = (
        "import sys, toollab\n@toollab.tool\ndef f(n: int): 'Doc.'\n"
        "print({'openai', 'ipywidgets', 'jsonschema'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
