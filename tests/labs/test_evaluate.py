from types import SimpleNamespace

import pytest
from samples import TOOLS, completion, double, entry, ping

from toollab import call, connect, scripted, tool
from toollab.labs import Question, Variant, evaluate, pacing, read_questions
from toollab.labs.statistics import Comparison, Rate

TWICE = Question("Twice 2?", "double", {"n": 2})


def test_verdicts_and_that_no_tool_runs():
    runs = []

    @tool(name="double", description="d")
    def counted(n: int):
        runs.append(n)

    cases = [
        (TWICE, call("double", {"n": 2}), "right"),
        (TWICE, "Four.", "miss"),
        (TWICE, call("ping"), "wrong tool"),
        (TWICE, call("double", {"n": 3}), "wrong arguments"),
        (("Twice?", "double"), call("double", "{"), "wrong arguments"),
        (TWICE, {"error": "Overloaded"}, "failed request"),
        (("Hi", None), "Hello.", "right"),
        (("Hi", None), call("ping"), "false call"),
    ]
    questions, replies, verdicts = zip(*cases, strict=True)
    measured = evaluate({"v": [ping, counted]}, questions, scripted(*replies))
    assert tuple(x.verdict for x in measured.outcomes()) == verdicts
    assert not runs
    assert (measured.rate("v"), measured.rate("v", "false call")) == (Rate(1, 5), Rate(1, 2))
    assert "1 failed requests" in repr(measured)


def test_an_interrupt_keeps_finished_answers(monkeypatch):
    model = scripted(
        call("double", {"n": 2}), "Four.", call("double", {"n": 2}), call("double", {"n": 2})
    )
    real, asked = model.ask, []

    def interrupted_once(body, *more):
        asked.append(body)
        if len(asked) == 3:
            raise KeyboardInterrupt
        return real(body, *more)

    monkeypatch.setattr(model, "ask", interrupted_once)
    measured = evaluate({"a": TOOLS, "b": Variant(TOOLS, "Rules.")}, [TWICE, TWICE], model)
    assert len(measured.outcomes()) == 2
    assert "2 still to ask" in repr(measured)
    assert measured.resume().compare("a", "b") == Comparison("a", "b", 0, 1, 2)
    assert asked[-1]["messages"][0] == {"role": "system", "content": "Rules."}


@pytest.mark.parametrize(("stop_at", "left"), [(3, 4), (6, 1)])
def test_stop_ends_a_run_that_is_given_new_options_at_once(server, monkeypatch, stop_at, left):
    """As in lesson 12, whose first two replies here are cut off until they get more tokens."""
    cut, model = completion(content="Let me", finish="length"), connect(base_url=server.url)
    server.replies = [cut, cut, *[completion(content="Hi.")] * 4]
    real, attempts = model.ask, []

    def stopped_once(*arguments):
        attempts.append(1)
        if len(attempts) == stop_at:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(model, "ask", stopped_once)
    short = evaluate({"a": TOOLS}, [("Hi", None)] * 4, model, request_options={"max_tokens": 96})
    measured = short.resume({"max_tokens": 400})
    assert (len(attempts), len(measured.outcomes())) == (stop_at, min(stop_at - 1, 4))
    assert f"Interrupted with {left} still to ask. Call .resume()" in repr(measured)
    assert measured.resume().counts("a") == {"right": 4}
    assert (len(server.requests), server.requests[-1]["max_tokens"]) == (6, 400)


@pytest.mark.parametrize("question", [TWICE, ("Hi", None)])
@pytest.mark.parametrize("calls", [(), (entry("a", "double", '{"n": 2}'),)])
def test_a_reply_that_was_cut_off_is_not_right(question, calls):
    cut = completion(*calls, content="Let me", finish="length")
    measured = evaluate({"v": TOOLS}, [question], scripted(cut))
    assert measured.counts("v") == {"cut off": 1}
    assert "cut off at the token limit count as not right: 1" in repr(measured)
    if question is TWICE:
        assert measured.rate("v") == Rate(0, 1)
    else:
        said = "1/1 = 100% (21% to 100%)" if calls else "0/0 [left out: 1 × cut off]"
        assert repr(measured.rate("v", "false call")) == said


def test_a_cut_reply_is_asked_for_again_only_with_new_options(server):
    cut = completion(content="Let me", finish="length")
    server.replies = [cut, completion(content="Hello."), completion(content="Hi.")]
    questions, options = [("Hi", None), ("Hello", None)], {"max_tokens": 5, "seed": 1}
    model = connect(base_url=server.url)
    measured = evaluate({"v": TOOLS}, questions, model, request_options=options).resume()
    assert len(server.requests) == 2
    assert measured.resume({"max_tokens": 50}).counts("v") == {"right": 2}
    assert [(x["max_tokens"], x["seed"]) for x in server.requests] == [(5, 1), (5, 1), (50, 1)]


def refusal(status, code, headers=()):
    body = {"error": {"message": "No.", "code": code}}
    return lambda handler: handler.send(status, body, headers=headers)


RIGHT = completion(entry("a", "double", '{"n": 2}'))


def test_a_call_that_the_server_could_not_read_is_the_models_mistake(server):
    server.replies = [RIGHT, refusal(400, "tool_use_failed")] * 5 + [
        refusal(400, "tool_use_failed")
    ]
    model = connect("groq", base_url=server.url, api_key="k")
    measured = evaluate({"v": TOOLS}, [*[TWICE] * 10, ("Hi", None)], model)
    assert measured.counts("v") == {"right": 5, "wrong arguments": 5, "false call": 1}
    assert measured.rate("v") == Rate(5, 10)
    assert "Model: live replies" in repr(measured)


@pytest.fixture
def slept(monkeypatch):
    waits = []
    monkeypatch.setattr(pacing, "time", SimpleNamespace(sleep=waits.append, monotonic=lambda: 1))
    return waits


@pytest.mark.parametrize(
    ("status", "headers", "waits", "verdict"),
    [
        (429, {"Retry-After": "7"}, [7], "right"),
        (429, {"retry-after-ms": "1500"}, [1.5], "right"),
        (503, {"Retry-After": "2"}, [2], "right"),
        (429, {"Retry-After": "Wed, 15 Jul 2020 06:30:00 GMT"}, [], "right"),
        (429, {}, [1], "failed request"),
    ],
)
def test_it_waits_as_long_as_the_server_asks(server, slept, status, headers, waits, verdict):
    server.replies = [refusal(status, "rate_limit", headers), RIGHT, RIGHT]
    measured = evaluate({"v": TOOLS}, [TWICE] * 2, connect(base_url=server.url))
    assert slept == waits
    assert [outcome.verdict for outcome in measured.outcomes()] == [verdict, "right"]


def test_it_stops_when_the_server_says_to_come_back_tomorrow(server, slept):
    server.replies = [refusal(429, "rate_limit", {"Retry-After": "86400"}), *[RIGHT] * 50]
    measured = evaluate({"v": TOOLS}, [TWICE] * 50, connect(base_url=server.url))
    assert (slept, len(server.requests)) == ([], 1)
    assert "Stopped by the server's limit with 49 still to ask" in repr(measured)
    assert measured.resume().counts("v") == {"right": 50}


def test_a_live_run_shows_progress(server, capsys):
    server.replies = [completion(entry("a", "double", '{"n": 2}'))]
    evaluate({"v": TOOLS}, [TWICE], connect(base_url=server.url))
    assert "1/1" in capsys.readouterr().err


def test_a_misspelt_tool_is_refused_before_any_request():
    with pytest.raises(ValueError, match="expects 'dubble'.*offers: double"):
        evaluate({"v": [double]}, [("Twice?", "dubble")], scripted())


def test_statistics_match_known_values():
    assert Rate(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert Rate(0, 20).interval == pytest.approx((0, 0.1611), abs=1e-4)
    assert Comparison("a", "b", 1, 9, 50).p_value == 22 / 1024
    assert Comparison("a", "b", 0, 0, 50).p_value == 1
    assert Comparison("a", "b", 86, 150, 1600).interval == pytest.approx((0.021, 0.059), abs=1e-3)


ROWS = '"Rain, or not?"{0}get_weather{0}"{{""city"": ""深圳""}}"\n你好{0}{0}\n'
CLEAN = "question,tool,arguments\n" + ROWS.format(",")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "```csv\n" + CLEAN.replace(" or ", "\xa0or\xa0") + "```\n",
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Question*,Tool (or none),Arguments (JSON)\n" + ROWS.format(","),
        "问题：,工具,参数（JSON）\n" + ROWS.format(","),
        "question,tool_name,expected_args_json\n" + ROWS.format(","),
        "sep=;\n Question ;Expected Tool;ARGUMENTS\n;;\n" + ROWS.format(";") + "\n;;\n",
        'My questions, "draft\n\nQUESTION\tTOOL\tArguments\n' + ROWS.format("\t"),
        "问题,工具,参数\n" + ROWS.format(",").replace("你好,,", "你好,None"),
        ",id,question,tool,arguments,\n"
        ',1,"Rain, or not?", get_weather ,"{""city"":""深圳""}",\n,2,你好,,,\n',
    ],
)
def test_csv_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "q.csv").write_bytes(text.encode())
    expected = [Question("Rain, or not?", "get_weather", {"city": "深圳"}), Question("你好")]
    assert read_questions(tmp_path / "q.csv") == expected


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.encode("gbk"), "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (b"", "no header"),
        (b"question,tool\n", "no questions"),
        (b"question,tool,Tool\na,b,c", "two columns"),
        (b"question,tool\nok,\nRain, or not?,get_weather\n", "line 3.*more cells"),
        (b'question,tool\n"open,ping\nnext,ping\n', "line 2.*quotation"),
        (b"question,tool\n,ping\n", "line 2.*blank"),
        (b"question,tool,arguments\na,ping,city=x\n", "line 2.*not valid JSON"),
        ("question,tool\n几点了，get_current_time\n".encode(), "line 2.*，get_current_time"),
        ('question,tool,args\n天气，weather，{"a": 1}\n'.encode(), "line 2.*looks like its tool"),
        (b"question,tool\nHi,ping\nThere?;ping\n", "line 3.*looks like its tool"),
        (b"question,tool\nTime?\tget_current_time,\n", "line 2.*looks like its tool"),
        (b'question,tool,wanted\na,ping,{"n": 1}\n', "line 2.*'wanted' holds JSON"),
        pytest.param(b"x" * 6_000_000, "limit", id="huge"),
    ],
)
def test_a_csv_that_cannot_be_read_names_the_cause(tmp_path, content, words):
    (tmp_path / "q.csv").write_bytes(content)
    with pytest.raises(ValueError, match=words):
        read_questions(tmp_path / "q.csv")
