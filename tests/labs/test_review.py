from dataclasses import dataclass
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from toollab import tool
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course import get_current_time, get_weather
from toollab.labs import review
from toollab.labs.review import LESSONS

GOOD = "Do it. Use when asked."


@dataclass
class Login:
    apiKey: str


class Account(BaseModel):
    logins: list[Login]
    tokens_used: int


class Page(BaseModel):
    title: str


def made(name="get_it", description=GOOD, returns=None, options=None, **parameters):
    scope = {}
    exec(f"def f({', '.join(parameters)}): ...", scope)
    scope["f"].__annotations__ = parameters | {"return": returns}
    return tool(scope["f"], name=name, description=description, **options or {})


@pytest.mark.parametrize(
    ("rule", "faulty", "mended"),
    [
        ("no-when", made(description="Gets data."), made(description="当用户询问天气时调用")),
        ("no-when", made(description="Calls home."), made(description="Call this for any date.")),
        ("undescribed-parameter", made(x=str), made(x=Annotated[list[str] | None, "d"])),
        ("undescribed-parameter", made(x=Annotated[list[Page], "d"]), made()),
        (
            "unbounded-number",
            made(x=Annotated[list[Annotated[float, Field(ge=1)]], "from 1"]),
            made(x=Annotated[int | None, "1 to 5", Field(ge=1, le=5)]),
        ),
        (
            "secret-field",
            made(returns=list[Account]),
            made(returns=Account, options={"result_converter": len}),
        ),
        (
            "unapproved-write",
            made("deleteUser"),
            made("deleteUser", options={"needs_approval": True}),
        ),
        (
            "dropped-keyword",
            made(x=Annotated[int, "1 to 50", Field(ge=1, le=5)]),
            made(x=Annotated[float, "From 0 to 5.", Field(ge=0, le=5)]),
        ),
    ],
)
def test_each_rule_fires_and_can_be_satisfied(rule, faulty, mended):
    assert [finding.rule for finding in review([faulty])] == [rule]
    assert review([mended]) == [] == review([faulty], ignore=[rule])


@pytest.mark.parametrize(
    "description",
    [
        "Get the weather for a city. Use this function for questions about rain or heat.",
        "Call this to find out where a parcel is.",
        "Gets the forecast. Best for planning a trip.",
        "For questions about rain or heat.",
        "Gets the weather, for questions about rain.",
        "Answers questions about the weather.",
        "Returns the weather when the user asks about rain.",
        "Returns the status. Use\n    this tool whenever an order is late.",
        "Should be used before a refund.",
        "Useful for checking a delivery date.",
        "Invoke it any time the user names a city.",
        "If the sky matters, this is the tool.",
        "Tracks a parcel if it is late.",
        "Helps users who want to practise.",
        "查询天气。用户询问天气时使用。",
        "查询天气，适用于出行前的问题。",
        "如果用户想知道订单在哪里，请调用此工具。",
        "需要当前时间时调用",
    ],
)
def test_ordinary_ways_to_say_when(description):
    assert review([made(description=description)]) == []


@pytest.mark.parametrize(
    "description",
    [
        "Get the weather for a city.",
        "Get the current date and time.",
        "Draw interview questions from a bank.",
        "Check if a year is a leap year.",
        "Tell when the shop opens.",
        "Look up an order. Returns None if there is none.",
        "Uses the weather service to get a forecast.",
        "Find the best price for an item.",
        "Place a call to a phone number.",
        "Check if the user exists.",
        "获取当前时间。",
        "查询当地天气，返回温度。",
        "把分钟换算成小时。",
    ],
)
def test_saying_only_what_the_tool_does_is_flagged(description):
    assert [finding.rule for finding in review([made(description=description)])] == ["no-when"]


def test_look_alikes():
    twin = made("fetch_weather", "Fetch a forecast. Use when asked for one.")
    assert [x.rule for x in review([get_weather, twin])] == ["look-alike"]
    assert review([get_weather, get_current_time]) == []


def test_findings_name_real_lessons_and_the_reviews_limits():
    assert all((shipped_lessons() / f"{name}.ipynb").exists() for name in LESSONS.values())
    assert "cannot judge" in repr(review([]))


def test_a_dropped_keyword_names_the_values_to_write():
    (finding,) = review([made(x=Annotated[int, "One to five", Field(ge=1, le=5)])])
    assert "drops maximum=5, minimum=1 from 'x'" in finding.message


def test_a_limit_inside_an_arrays_items_is_not_dropped():
    def grade(scores: Annotated[list[Annotated[int, Field(ge=0, le=10)]], "The scores"]):
        """Grade. Use when asked."""

    assert review([tool(grade, read_only=True)]) == []


@pytest.mark.parametrize(
    "name",
    """merge_branch push_changes git_commit fork_repository issue_write dismissNotification
    mark_all_notifications_read check_in get_or_create_user search_replace frobnicate _""".split(),  # noqa: SIM905
)
def test_a_tool_counts_as_a_write_until_it_says_otherwise(name):
    assert [finding.rule for finding in review([made(name)])] == ["unapproved-write"]
    for option in ("needs_approval", "read_only"):
        assert review([made(name, options={option: True})]) == []


@pytest.mark.parametrize("name", ["get_refund", "listOrders", "search-code", "read_file"])
def test_a_plain_read_need_not_say_so(name):
    assert review([made(name)]) == []
