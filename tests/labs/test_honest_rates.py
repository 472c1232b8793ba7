"""No rate hides a failure, and no comparison contradicts itself."""

import re
from enum import Enum
from itertools import count
from math import comb

import pytest
from pydantic import BaseModel, Field
from samples import TOOLS, by_hand, completion, entry

from toollab import call, connect, recording, scripted, tool
from toollab.labs import Rate, evaluate, evaluate_tasks
from toollab.labs.statistics import Comparison

PING, HELLO = completion(entry("a", "ping", "{}")), completion(content="Hello.")
DESIGNS = {name: lambda state: TOOLS for name in "ab"}
TASK = ("Hello!", lambda state: True)


def error(status, message):
    return lambda handler: handler.send(status, {"error": {"message": message}})


def hang(handler):
    handler.server.closing.wait(30)


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (error(400, "maximum context length is 4096"), "refused request"),
        (error(500, "the request exceeds the available context size"), "refused request"),
        (error(429, "Request too large: limit 30000, requested 50000"), "refused request"),
        (completion(content="I", finish="content_filter"), "refused request"),
        (completion(content="I", finish="length"), "cut off"),
        (error(413, "too large"), "refused request"),
        (error(400, "Invalid schema for function"), "refused request"),
        (error(403, "flagged by moderation"), "refused request"),
        (completion(*[entry("a", "ping", "{}")] * 129), "refused request"),
        (hang, "timed out"),
        (error(500, "overloaded"), "failed request"),
        (error(400, "API key not valid"), "failed request"),
        (error(404, "model not found"), "failed request"),
    ],
)
def test_only_what_is_not_the_designs_doing_is_left_out(server, reply, verdict):
    model = connect(base_url=server.url, timeout=2 if reply is hang else 60)
    server.replies = [PING, reply, HELLO, reply]
    asked = evaluate({"a": TOOLS}, [("Ping?", "ping")] * 2, model)
    tried = evaluate_tasks({"a": DESIGNS["a"]}, [TASK] * 2, list, model)
    for measured in (asked, tried):
        assert measured.outcomes()[1].verdict == verdict
        assert measured.rate("a") == Rate(1, 1 if verdict == "failed request" else 2)


def test_what_is_left_out_is_named_beside_every_figure():
    down = {"error": "Overloaded"}
    asked = evaluate(dict.fromkeys("ab", TOOLS), [("?", "ping")] * 2, scripted(*[PING] * 3, down))
    tried = evaluate_tasks(DESIGNS, [TASK] * 2, list, scripted(*[HELLO] * 3, down))
    for one in (asked, tried):
        row, caption = repr(one).splitlines()[2], one.chart().caption
        for figure in (one.rate("b"), one.compare("a", "b"), one.chart(), row, caption):
            assert "1 × failed request" in str(figure)
        assert "b 1/1*" in repr(one.chart())
        assert "left out" not in repr(one.rate("a"))
    assert "1 × failed request" in repr(tried.every_try("b"))


def test_a_task_that_failed_once_is_not_excused_by_a_lost_try():
    model = scripted("No.", {"error": "Overloaded"})
    tried = evaluate_tasks({"a": DESIGNS["a"]}, [("Do it.", bool)], list, model, tries=2)
    assert tried.every_try("a") == Rate(0, 1)


@pytest.mark.parametrize(
    ("culprit", "rate"),
    [("approve", Rate(9, 10)), ("design", Rate(9, 10)), ("fresh_state", Rate(9, 9))],
)
def test_an_error_on_the_last_try_loses_none_before_it(culprit, rate):
    calls, before_the_first_try = count(1), {"approve": 0, "design": 1, "fresh_state": 2}[culprit]

    def giving(name, make):
        def function(*_):
            if name == culprit and next(calls) == 10 + before_the_first_try:
                raise OSError("gone")
            return make()

        return function

    designs = {"a": giving("design", lambda: [tool(TOOLS[0], needs_approval=True)])}
    model = scripted(*[call("ping"), "Done."] * 9, call("ping"), call("ping"), "Done.")
    fresh_state, approve = giving("fresh_state", list), giving("approve", lambda: True)
    tried = evaluate_tasks(designs, [TASK] * 10, fresh_state, model, approve=approve)
    assert tried.rate("a") == rate
    assert "OSError: gone" in repr(tried)
    assert tried.resume().rate("a") == Rate(10, 10)


def test_replies_of_two_models_are_not_compared(server, tmp_path):
    server.policy = lambda body: HELLO
    old = recording(tmp_path / "r.jsonl", connect(base_url=server.url, model="old"))
    evaluate({"a": TOOLS}, [("Hello!", None)], old)
    new = recording(tmp_path / "r.jsonl", connect(base_url=server.url, model="new"))
    asked = evaluate({"a": TOOLS, "b": TOOLS[:1]}, [("Hello!", None)], new)
    tried = evaluate_tasks(DESIGNS | {"b": lambda state: TOOLS[:1]}, [TASK], list, new)
    for measured in (asked, tried):
        with pytest.raises(ValueError, match="not one model's"):
            measured.compare("a", "b")


def outcomes_of(total):
    return [(lost, won) for lost in range(total + 1) for won in range(total + 1 - lost)]


@pytest.mark.parametrize("total", [1, 6, 12, 25])
def test_the_interval_and_the_test_agree(total):
    for lost, won in outcomes_of(total):
        compared = Comparison("a", "b", lost, won, total)
        shown = [*map(float, re.search(r"\((\S+) to (\S+)\)", repr(compared)).groups())]
        for low, high in (compared.interval, shown):
            assert (low > 0 or high < 0) == (compared.p_value < 0.05)
        assert -1 <= compared.interval[0] <= compared.difference <= compared.interval[1] <= 1


def test_the_interval_holds_the_truth_at_least_95_times_in_100():
    intervals = {pair: Comparison("a", "b", *pair, 12).interval for pair in outcomes_of(12)}
    for lose, win in [(x / 20, y / 20) for x, y in outcomes_of(20)]:
        held = sum(
            comb(12, x) * comb(12 - x, y) * lose**x * win**y * (1 - lose - win) ** (12 - x - y)
            for (x, y), (low, high) in intervals.items()
            if low <= win - lose <= high
        )
        assert held >= 0.95


NOTHING = [
    completion(),
    completion(content=" \n"),
    completion(content="", reasoning="I need no tool."),
    completion(content="<think>I need no tool.</think>\n"),
]


@pytest.mark.parametrize("nothing", NOTHING)
def test_an_empty_reply_is_never_right_and_the_table_counts_it(nothing):
    questions = [("Hello!", None), ("Thanks.", None), ("Ping?", "ping")]
    asked = evaluate({"a": TOOLS}, questions, scripted(*[nothing] * 3))
    assert [one.verdict for one in asked.failures()] == ["empty reply"] * 3
    rates = [asked.rate("a", verdict) for verdict in ("right", "miss", "false call")]
    assert rates == [Rate(0, 1), Rate(1, 1), Rate(2, 2)]
    tried = evaluate_tasks({"a": DESIGNS["a"]}, [TASK] * 5, list, scripted(*[nothing] * 5))
    assert tried.rate("a") == Rate(0, 5)
    for measured, empty in ((asked, "3"), (tried, "5")):
        headings, row = (line.split(" | ") for line in repr(measured).splitlines()[:2])
        assert row[headings.index("empty reply")] == empty


@pytest.mark.parametrize("replies", [[call("ping"), ""], ["", "Bye."], ["Hi.", ""]])
def test_an_empty_reply_at_any_turn_fails_a_task(replies):
    task = (["Hello!", "Goodbye."], lambda state: True)
    tried = evaluate_tasks({"a": DESIGNS["a"]}, [task], list, scripted(*replies))
    assert tried.outcomes()[0].verdict == "empty reply"


Unit = Enum("Unit", {"C": "celsius", "F": "fahrenheit"})
NO_TAGS = Field(default_factory=list)


class Span(BaseModel):
    days: int = 1
    city: str | None = None


@tool(name="f", description="d")
def forecast(unit: Unit = Unit.C, span: Span | None = None, tags: list[str] = NO_TAGS): ...


UNIT = {"type": "object", "properties": {"unit": {"type": "string"}}}
SAYS_SO = {"type": "object", "properties": {"unit": {"type": "string", "default": "celsius"}}}


@pytest.mark.parametrize(
    ("offered", "sent", "expected", "verdict"),
    [
        (forecast, {}, {"unit": "celsius"}, "right"),
        (tool(forecast, strict=True), {"unit": None}, {"unit": "celsius"}, "right"),
        (forecast, {}, {"span": None, "tags": []}, "right"),
        (forecast, {"span": {}}, {"span": {"days": 1}}, "right"),
        (forecast, {"span": {"days": 1, "city": None}}, {"span": {}}, "right"),
        (by_hand(UNIT, lambda unit="celsius": 0), {}, {"unit": "celsius"}, "right"),
        (by_hand(SAYS_SO, lambda **_: 0), {}, {"unit": "celsius"}, "right"),
        (by_hand(SAYS_SO, lambda unit="kelvin": 0), {}, {"unit": "celsius"}, "wrong arguments"),
        (forecast, {}, {"unit": "fahrenheit"}, "wrong arguments"),
        (forecast, {}, {"unit": None}, "wrong arguments"),
        (forecast, {}, {"misspelt": None}, "wrong arguments"),
        (forecast, {"span": {}}, {"span": {"days": 2}}, "wrong arguments"),
    ],
)
def test_an_argument_that_is_left_out_has_its_default(offered, sent, expected, verdict):
    asked = evaluate({"a": [offered]}, [("?", "f", expected)], scripted(call("f", sent)))
    assert asked.outcomes()[0].verdict == verdict


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ('<tool_call>{"name": "ping", "arguments": {}}', ["false call", "unreadable call"]),
        ('</tool_call>\n{"name": "ping", "arguments": {}}', ["false call", "unreadable call"]),
        ('```json\n{"name": "ping", "arguments": {}}\n```', ["false call", "unreadable call"]),
        ('````json\n{"name": "ping", "arguments": {}}', ["false call", "unreadable call"]),
        ("`" * 200 + " is a long fence.", ["right", "passed"]),
        ('A call looks like {"name": "ping", "arguments": {}}.', ["right", "passed"]),
    ],
)
def test_a_call_that_is_left_in_place_of_an_answer_is_no_answer(text, verdicts):
    asked = evaluate({"a": TOOLS}, [("Hello!", None)], scripted(text))
    tried = evaluate_tasks({"a": DESIGNS["a"]}, [TASK], list, scripted(text))
    assert [one.outcomes()[0].verdict for one in (asked, tried)] == verdicts
