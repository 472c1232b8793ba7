"""Arguments and results keep all that they hold, or are refused."""

import json
import sqlite3
from array import array
from collections import deque, namedtuple
from contextlib import closing
from dataclasses import dataclass
from email import message_from_string
from types import SimpleNamespace
from typing import Literal, TypedDict
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pydantic import BaseModel, ConfigDict, Json
from samples import by_hand, converse, results, returning, taking

from toollab import call, tool


class Filter(BaseModel):
    older_than_days: int | None = None


class Named(BaseModel):
    name: str = ""


class One(Filter):
    kind: Literal["one"]


class Other(BaseModel):
    kind: Literal["other"]


class Nothing(BaseModel):
    pass


class Tree(BaseModel):
    older_than_days: int = 0
    branches: list["Tree"] = []


@dataclass
class Plain:
    older_than_days: int = 0


class Typed(TypedDict, total=False):
    older_than_days: int


@pytest.mark.parametrize(
    ("kind", "around"),
    [
        *((kind, lambda x: x) for kind in (Filter, Plain, Typed, Filter | None, Filter | Named)),
        (list[Filter], lambda x: [x]),
        (tuple[int, Filter], lambda x: [1, x]),
        (dict[str, Filter], lambda x: {"a": x}),
        (Tree, lambda x: {"branches": [{"branches": [x]}]}),
        (Filter, json.dumps),
        (One | Other, lambda x: x | {"kind": "one"}),
    ],
)
def test_a_misspelt_key_is_refused_at_any_depth(kind, around):
    purge, received = taking(kind)
    refused = purge.run({"value": around({"olderThanDays": 30})}).content
    assert ("olderThanDays" in refused, "older_than_days" in refused, received) == (True, True, [])
    assert not purge.run({"value": around({"older_than_days": 30})}).is_error


def test_keys_that_no_one_type_takes_are_refused():
    assert not taking(Filter | Named)[0].accepts({"value": {"older_than_days": 1, "name": "x"}})
    assert not taking(Nothing)[0].accepts({"value": {"a": 1}})


def test_a_model_drops_no_key_that_the_schema_lets_through():
    either, received = taking(Filter | dict)
    either.run({"value": {"olderThanDays": 30}})
    assert received == [{"olderThanDays": 30}]
    assert not taking(Json[Filter])[0].accepts({"value": '{"olderThanDays": 30}'})


def test_a_condition_on_the_whole_leaves_its_parts_closed():
    schema = {"type": "object", "properties": {"value": A}, "anyOf": [{"required": ["value"]}]}
    assert not by_hand(schema, lambda value: 0).accepts({"value": {"b": 2}})


def test_a_type_that_is_open_stays_open():
    class Open(Filter):
        model_config = ConfigDict(extra="allow")

    assert all(taking(kind)[0].accepts({"value": {"a": 1}}) for kind in (Open, dict))


A, B = ({"type": "object", "properties": {key: {}}} for key in "ab")


@pytest.mark.parametrize(
    ("inner", "is_taken"),
    [
        (A, False),
        ({"$ref": "#/$defs/A"}, False),
        ({"allOf": [A]}, False),
        ({"anyOf": [A, B]}, False),
        ({"type": "object"}, True),
        (A | {"additionalProperties": True}, True),
        ({"allOf": [A, B]}, True),
        ({"allOf": [{"$ref": "#/$defs/A"}, B]}, True),
        (A | {"oneOf": [B]}, True),
        (A | {"if": A, "then": B}, True),
    ],
)
def test_a_hand_written_object_is_closed_if_it_lists_all_its_keys(inner, is_taken):
    schema = {"type": "object", "properties": {"value": inner}, "$defs": {"A": A}}
    assert by_hand(schema, lambda value: 0).accepts({"value": {"a": 1, "b": 2}}) == is_taken


PIECED = [
    A | {"anyOf": [{"required": ["a"]}, {"required": ["b"]}], "allOf": [B]},
    {"allOf": [A, B]},
    {"allOf": [{"$ref": "#/$defs/A"}, B]},
    B | {"$ref": "#/$defs/A"},
    A | {"oneOf": [B, {"properties": {"c": {}}, "required": ["d"]}]},
    A | {"if": {"required": ["a"]}, "then": B, "else": {"properties": {"c": {}}}},
    A | {"dependentSchemas": {"a": B}},
    A | {"patternProperties": {"^b": {}}},
    {"properties": {"a": {}, "b": {}}, "not": {"required": ["d"]}},
]


@pytest.mark.parametrize("schema", PIECED)
@pytest.mark.parametrize(
    ("around", "inside", "path"),
    [
        (lambda x: x, lambda x: x, "c"),
        (lambda x: {"properties": {"v": x}}, lambda x: {"v": x}, "v.c"),
        (lambda x: {"properties": {"v": {"items": x}}}, lambda x: {"v": [x]}, "v.0.c"),
    ],
)
def test_a_schema_in_pieces_takes_the_keys_that_they_name_and_no_other(
    schema, around, inside, path
):
    def made(schema):
        return by_hand(around(schema) | {"type": "object", "$defs": {"A": A}}, lambda **_: "ran")

    known, extra = inside({"a": 1, "b": 2}), inside({"a": 1, "b": 2, "c": 3})
    assert made(schema).run(known).content == "ran"
    assert f"There is no argument '{path}'. Allowed: " in made(schema).run(extra).content
    for keyword in ("additionalProperties", "unevaluatedProperties"):
        assert made(schema | {keyword: True}).accepts(extra)


MORE = {"additionalProperties": True}


@pytest.mark.parametrize("top", [{}, {"anyOf": [{"required": ["v"]}]}])
@pytest.mark.parametrize(
    "inner",
    [
        {"$ref": "#/$defs/A"} | MORE,
        {"allOf": [A]} | MORE,
        {"anyOf": [A]} | MORE,
        {"anyOf": [A, {"type": "object"}]},
        {"type": "object", "if": A, "then": {"minProperties": 1}},
        A | {"required": ["b"]},
        A | {"$ref": "#by-anchor"},
        A | {"$ref": "by-id"},
    ],
)
def test_a_key_that_a_schema_allows_in_a_less_usual_way_is_taken(inner, top):
    named = {"A": A, "B": B | {"$anchor": "by-anchor"}, "C": B | {"$id": "by-id"}}
    schema = {"type": "object", "properties": {"v": inner}, "$defs": named} | top
    assert by_hand(schema, lambda v: "ran").run({"v": {"a": 1, "b": 2}}).content == "ran"


def test_pieces_share_the_keys_of_an_inner_object_and_leave_a_definition_closed():
    pieces = [{"properties": {"v": inner}} for inner in ({"$ref": "#/$defs/A"}, B)]
    fields = {"own": {"$ref": "#/$defs/A"}, "free": {"type": "object"}}
    schema = {"type": "object", "properties": fields, "allOf": pieces, "$defs": {"A": A}}
    made = by_hand(schema, lambda **_: 0)
    assert made.accepts({"v": {"a": 1, "b": 2}, "own": {"a": 1}, "free": {"c": 3}})
    assert not made.accepts({"v": {"c": 3}})
    assert not made.accepts({"own": {"b": 2}})


def test_a_key_with_two_values_is_refused():
    pay, received = taking(int)
    assert "two different values" in pay.run('{"value": 1, "value": 999}').content
    pay.run('{"value": 1, "value": 1}')
    assert received == [1]


SALES = pd.DataFrame({"city": ["b", "a", "b"], "day": [1, 1, 2], "yuan": [30, 8, 10]})
Pair = namedtuple("Pair", "low high")
NEW_YEAR = np.datetime64("2026-01-01", "ns")


@dataclass
class Report:
    span: object


@pytest.mark.parametrize(
    ("value", "told"),
    [
        (SALES.groupby("city")["yuan"].sum(), {"a": 8, "b": 40}),
        (SALES.groupby("city")[["yuan"]].sum(), {"city": ["a", "b"], "yuan": [8, 40]}),
        (
            SALES.groupby(["city", "day"])["yuan"].sum(),
            {"city": ["a", "b", "b"], "day": [1, 1, 2], "yuan": [8, 30, 10]},
        ),
        (SALES.set_index("city")["yuan"], {"city": ["b", "a", "b"], "yuan": [30, 8, 10]}),
        (SALES.groupby(SALES.day - 1)["yuan"].sum(), {"0": 38, "1": 10}),
        (SALES.groupby((SALES.day - 1).to_numpy())["yuan"].sum(), {"0": 38, "1": 10}),
        (pd.Series([0, 0, 1]).value_counts(), {"0": 2, "1": 1}),
        (SALES["yuan"], [30, 8, 10]),
        (SALES.columns, ["city", "day", "yuan"]),
        (SALES["city"].astype("category").unique(), ["b", "a"]),
        ([deque([1]), array("i", [2]), {"a": 3}.values(), {4}], [[1], [2], [3], [4]]),
        (SALES[["yuan"]], {"yuan": [30, 8, 10]}),
        (SALES.iloc[0], {"city": "b", "day": 1, "yuan": 30}),
        (pd.Series([5], [NEW_YEAR]), {"2026-01-01T00:00:00": 5}),
        (pd.Series([5], [pd.Period("2026-01")]), {"2026-01": 5}),
        (pd.Series([NEW_YEAR, pd.NaT]), ["2026-01-01T00:00:00", None]),
        ([pd.NaT, pd.NA], [None, None]),
        (NEW_YEAR, "2026-01-01T00:00:00.000000000"),
        ({"on": np.array([[NEW_YEAR]])}, {"on": [["2026-01-01T00:00:00.000000000"]]}),
        (np.datetime64("2026-01"), "2026-01"),
        (np.array([5], "timedelta64[ns]"), ["5 nanoseconds"]),
        (np.array([(1, 2.5)], [("n", int), ("kg", float)]), [{"n": 1, "kg": 2.5}]),
        (np.ma.array([1, 2], mask=[False, True]), [1, None]),
        (Report([Pair(1, 2)]), {"span": [{"low": 1, "high": 2}]}),
    ],
)
def test_a_result_keeps_its_labels_and_its_meaning(value, told):
    assert json.loads(returning(value).content) == told


def test_a_result_that_would_lose_a_value_or_a_label_is_refused():
    with closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = sqlite3.Row
        joined = db.execute("select 1 as id, 2 as id").fetchall()
        assert returning(db.execute("select 1 a, 2 A").fetchone()).content == '{"a": 1, "A": 2}'
    for value in (joined, {1: "a", "1": "b"}, SALES[["yuan", "yuan"]]):
        assert "two values under the name" in str(returning(value).exception)


class OtherTable:
    columns = ["city"]

    def __len__(self):
        return 0


@pytest.mark.parametrize(
    "value",
    [
        ElementTree.fromstring("<order><item>kettle</item></order>"),
        message_from_string("To: mei\n\nYour kettle has been sent."),
        OtherTable(),
        SimpleNamespace(keys=list, tolist=list),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_only_looks_like_a_dict_or_a_list_is_refused(value):
    for result in (returning(value), returning({"found": [value]})):
        assert f"is a {type(value).__name__}, which is not data" in str(result.exception)
        assert "cannot be shown" in result.content


@pytest.mark.parametrize("converter", [None, lambda cursor: cursor.no_such_secret])
@pytest.mark.parametrize("is_direct", [False, True])
def test_a_write_whose_result_is_refused_is_not_reported_as_failed(converter, is_direct):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("create table paid (yuan)")

        @tool(description="d", result_converter=converter, return_direct=is_direct)
        def pay():
            return db.execute("insert into paid values (5)")

        paid = converse(call("pay"), tools=[pay])
        assert db.execute("select * from paid").fetchall() == [(5,)]
    for one in (paid, paid.chat.from_dict(paid.to_dict())):
        assert results(one) == ["pay ran, but its result cannot be shown. Do not repeat the call."]
        assert (one.steps[2].result.is_error, one.answer) == (False, "done")
        assert "result.exception" in one.steps[2].notes[0]


def test_a_generator_that_never_ran_is_not_reported_as_having_run():
    @tool(description="d")
    def pay():
        yield object()

    assert pay.run().content == "Error: pay failed with TypeError."
    assert tool(pay, result_converter=list).run().content.startswith("pay ran, but")
