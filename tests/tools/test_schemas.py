"""Schemas that providers take, arguments that mean what they say, and results that are JSON."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from types import MappingProxyType
from typing import Annotated

import numpy as np
import pytest
from pydantic import AfterValidator, AnyUrl, BaseModel, Field, model_validator
from pydantic_core import PydanticCustomError
from samples import by_hand, returning, taking
from strict_server import check_schema

from toollab import Chat, DefinitionError, scripted, tool


class Node(BaseModel):
    after: "Node | None" = None
    parent: Annotated["Node", Field(description="Its parent")] = None


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("kind", "sent", "python", "bad"),
    [
        (tuple[float, float], [1.5, 2], (1.5, 2.0), [1.5]),
        (tuple[int, str], [1, "a"], (1, "a"), ["a", 1]),
        (tuple[int, ...], [1, 2], (1, 2), ["a"]),
        (list[tuple[int, int]] | None, [[1, 2]], [(1, 2)], [[1]]),
        (set[str], ["a"], {"a"}, ["a", "a"]),
        (Path, "a/b", Path("a/b"), 1),
        (AnyUrl, "http://a.example/", AnyUrl("http://a.example/"), "no"),
        (bytes, "a", b"a", 1),
        (Node, {"after": None, "parent": None}, Node(), {"parent": 1}),
    ],
)
def test_providers_take_the_schema_and_we_still_hold_to_it(kind, sent, python, bad, strict):
    made, received = taking(kind, strict=strict)
    check_schema(made.entry["function"]["parameters"], strict)
    assert made.run({"value": bad}).is_error
    assert not made.run({"value": sent}).is_error
    assert received == [python]


@pytest.mark.parametrize("kind", [list, dict, dict[str, int], tuple, list[dict], object])
def test_a_type_with_no_fixed_shape_is_sent_whole_and_cannot_be_strict(kind):
    check_schema(taking(kind)[0].entry["function"]["parameters"], strict=False)
    with pytest.raises(DefinitionError, match="function.value .* strict mode cannot"):
        taking(kind, strict=True)


@pytest.mark.parametrize(
    ("schema", "strict"),
    [
        ({"type": "array"}, False),
        ({"type": "object"}, False),
        ({"type": "array", "items": {"type": "string"}, "uniqueItems": True}, True),
        ({"type": "string", "format": "path"}, True),
        ({"$ref": "#", "description": "d"}, True),
    ],
)
def test_the_strict_server_refuses_what_openai_does(schema, strict):
    with pytest.raises(AssertionError):
        check_schema(schema, strict)


def test_an_open_dict_is_not_said_to_have_no_keys():
    assert taking(dict[str, int])[0].run({"value": 1}).content.endswith("must be an object.")


DRAFT_4, DRAFT_7 = (f"http://json-schema.org/draft-0{number}/schema#" for number in (4, 7))
COUNT = {"type": "integer", "minimum": 0, "exclusiveMinimum": True}
PAIR = {"type": "array", "items": [{"type": "integer"}] * 2, "additionalItems": False}


def holding(field, **more):
    return {"type": "object", "properties": {"v": field}, **more}


@pytest.mark.parametrize(
    ("schema", "good", "bad", "words"),
    [
        (holding({"type": "string", "pattern": r"^\p{L}+$"}), "深圳", "1", r"matching ^\p{L}+$"),
        (holding({"type": "string", "pattern": r"^(?<n>a)(?!b)"}), "ac", "ab", "matching"),
        (
            holding({"patternProperties": {r"^\p{Lu}": {}}, "additionalProperties": False}),
            {"É": 1},
            {"é": 1},
            "There is no argument 'v.é'",
        ),
        (
            holding(COUNT, **{"$schema": DRAFT_4}),
            1,
            0,
            "'v' was 0, but must be an integer, above 0",
        ),
        (holding(COUNT), 1.0, 0, "above 0."),
        (
            holding(PAIR, **{"$schema": DRAFT_7}),
            [1, 2],
            [1, "a"],
            "'v.1' was \"a\", but must be an",
        ),
        (
            holding(
                {"$ref": "#/definitions/a"}, definitions={"a": {"enum": ["a"]}}, required=["v"]
            ),
            "a",
            ...,
            "'v' is missing. It must be one of \"a\"",
        ),
        (
            holding({"type": "object", "dependencies": {"a": ["b"]}}),
            {"a": 1, "b": 1},
            {"a": 1},
            "'v.b' is missing",
        ),
        (holding({"type": "string", "default": None}), None, 1, "must be a string"),
    ],
)
def test_others_schemas_work_with_errors_as_clear_as_our_own(schema, good, bad, words):
    made = by_hand(schema, lambda **arguments: "ran")
    request = Chat(scripted()).start("go", tools=[made]).next_request()
    check_schema(request["tools"][0]["function"]["parameters"], strict=False)
    assert made.run({"v": good}).content == "ran"
    assert words in made.run({} if bad is ... else {"v": bad}).content


def test_a_schema_with_no_properties_is_closed_until_it_says_otherwise():
    bare = by_hand({"type": "object"}, lambda **arguments: arguments)
    assert bare.entry["function"]["parameters"] == {"type": "object", "properties": {}}
    assert bare.run({"a": 1}).content == "Error: There is no argument 'a'. Allowed: no arguments."
    free = by_hand({"type": "object", "additionalProperties": True}, bare.function)
    assert free.run({"a": 1}).content == '{"a": 1}'
    private = by_hand({"type": "object"}, lambda user="mei": user)
    assert private.run().content == "mei"
    assert private.run({"user": "omar"}).is_error


@pytest.mark.parametrize("field", [{"pattern": "("}, {"$ref": "#/$defs/gone"}, {"anyOf": 3}])
def test_a_schema_that_is_really_broken_is_refused(field):
    with pytest.raises(DefinitionError, match="Correct that entry"):
        Chat(scripted()).start("go", tools=[by_hand(holding(field), lambda v: v)])


class Stay(BaseModel):
    first: date
    last: date

    @model_validator(mode="after")
    def in_order(self):
        if self.last < self.first:
            raise ValueError("last must not come before first")
        return self


def custom(value):
    raise PydanticCustomError("odd", "it must be even")


BACKWARDS = {"first": "2026-07-15", "last": "2026-07-01"}


@pytest.mark.parametrize(
    ("kind", "sent", "reason"),
    [
        (Stay, BACKWARDS, "last must not come before first"),
        (list[Stay] | None, [BACKWARDS], "last must not come before first"),
        (int | Stay, BACKWARDS, "last must not come before first"),
        (Annotated[int, AfterValidator(custom)], 1, "it must be even"),
    ],
)
def test_a_validators_reason_reaches_the_model(kind, sent, reason):
    assert taking(kind)[0].run({"value": sent}).content.endswith(f"The reason: {reason}")


@pytest.mark.parametrize("sent", ["0", "86400", "20260715", "1.5", "-1", "tomorrow"])
@pytest.mark.parametrize(
    ("kind", "form"),
    [(date, "YYYY-MM-DD"), (date | None, "YYYY-MM-DD"), (datetime, "DDTHH"), (time, "HH:MM")],
)
def test_a_number_is_no_date(kind, form, sent):
    made, received = taking(kind)
    assert form in made.run({"value": sent}).content
    assert received == []


def test_null_is_taken_wherever_the_default_is_none():
    @dataclass
    class Place:
        row: int = None

    @tool
    def find(shelf: str = None, place: Place = None, count: int = 1):
        """Find."""
        return [shelf, place and place.row, count]

    assert find.run({"shelf": None, "place": {"row": None}}).content == "[null, null, 1]"
    assert find.run({"count": None}).is_error
    assert find.definition.input_schema["properties"]["shelf"] == {"type": "string"}


def rows():
    with closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = sqlite3.Row
        return db.execute("select 1 as id, '深圳' as city").fetchall()


class Reading(BaseModel):
    celsius: float


@pytest.mark.parametrize(
    ("value", "data"),
    [
        ({"total": np.int64(5)}, {"total": 5}),
        ({np.int64(5): np.bool_(True)}, {"5": True}),
        (np.array([[1.5, np.nan]], dtype=np.float32), [[1.5, "NaN"]]),
        ([np.datetime64("2026-07-15"), np.float64(2)], ["2026-07-15", 2.0]),
        (rows(), [{"id": 1, "city": "深圳"}]),
        (float("nan"), "NaN"),
        ({"a": (float("-inf"),)}, {"a": ["-Infinity"]}),
        (MappingProxyType({"a": {"b": 1}.keys()}), {"a": ["b"]}),
        (range(2), [0, 1]),
    ],
)
def test_results_are_valid_json(value, data):
    assert json.loads(returning(value).content, parse_constant=pytest.fail) == data


def test_nan_in_a_model_is_valid_json():
    told = returning(Reading(celsius=float("nan"))).content
    assert json.loads(told, parse_constant=pytest.fail)["celsius"] in (None, "NaN")


def holds_itself():
    value = []
    value.append(value)
    return value


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ({"rows": [1, {"run": len}]}, "result['rows'][1]['run'] is a builtin_function_or_method"),
        ([iter([])], "result[0] is a list_iterator"),
        ({"photo": b"\xff"}, "result['photo'] is a bytes"),
        (holds_itself(), "result[0] is a list that holds itself"),
    ],
)
def test_a_refusal_names_the_value_at_fault(value, words):
    assert words in str(returning(value).exception)
