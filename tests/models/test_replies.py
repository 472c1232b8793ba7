"""Whatever a model or server sends, on both wire formats, streamed and not."""

import json
import socket
import traceback

import pytest
from samples import TOOLS, completion, entry, results
from strict_server import chunk

from toollab import Chat, ModelError, RoundLimitError, connect, tool

KEY = "sk-test-0123456789"
DONE = completion(content="done")


@pytest.fixture(params=["chat", "chat streamed", "responses", "responses streamed"])
def chat(request, server):
    model = connect(base_url=server.url, api_key=KEY, api=request.param.split()[0], timeout=20)
    return Chat(model, stream="streamed" in request.param, default_tools=TOOLS)


@pytest.mark.parametrize(
    ("name", "sent", "result", "kept", "repaired"),
    [
        ("double", '{"n": 2}', "4", '{"n": 2}', False),
        ("ping", "", "pong", "{}", True),
        ("ping", None, "pong", "{}", True),
        ("ping", "null", "pong", "{}", True),
        ("double", {"n": 2}, "4", '{"n": 2}', True),
        ("total", '{"xs":"[1,2]"}', "3", '{"xs":"[1,2]"}', True),
        ("double", json.dumps('{"n": 2}'), "4", '{"n": 2}', True),
        ("total", '{"xs":[1,', 'Error: The arguments are not valid JSON: {"xs":[1,\n', "{}", True),
        ("double", "null", "Error: The arguments are not a JSON object: null\n", "{}", True),
        ("total", "[1,2]", "Error: The arguments are not a JSON object: [1,2]\n", "{}", True),
        ("double", '{"n": NaN}', "Error: The arguments are not valid JSON", "{}", True),
        (
            "double",
            '{"n": 1e999}',
            "Error: The arguments hold a number that is too large",
            "{}",
            True,
        ),
        ("double", '{"n": "\\ud800"}', "Error: The arguments are not valid JSON", "{}", True),
        ("double", "{}", "Error: Argument 'n' is missing. It must be an integer.", "{}", False),
        (
            "double",
            '{"n":"x"}',
            "Error: Argument 'n' was \"x\", but must be an integer.",
            '{"n":"x"}',
            False,
        ),
        (
            "ping",
            '{"n":1}',
            "Error: There is no argument 'n'. Allowed: no arguments.",
            '{"n":1}',
            False,
        ),
        (
            "nope",
            "{}",
            "Error: There is no tool named 'nope'. The tools are: ping, double, total.",
            "{}",
            False,
        ),
        ("functions.ping", "{}", "Error: There is no tool named 'functions.ping'.", "{}", True),
    ],
)
def test_one_call(chat, server, name, sent, result, kept, repaired):
    server.replies = [completion(entry("a", name, sent)), DONE]
    conversation = chat.ask("go")
    assert conversation.answer == "done"
    assert results(conversation)[0].startswith(result)
    assert conversation.messages[1]["tool_calls"][0]["function"]["arguments"] == kept
    assert any(step.repairs for step in conversation.steps) == repaired
    assert bool(conversation.steps[2].result.python_call) != result.startswith("Error")
    assert [x.request for x in conversation.steps if x.request] == server.requests


def test_messages_look_the_same_on_every_wire(chat, server):
    server.replies = [completion(entry("a", "ping", "{}"), content="Wait."), DONE]
    assert chat.ask("go").messages == [
        {"role": "user", "content": "go"},
        {"role": "assistant", "content": "Wait.", "tool_calls": [entry("a", "ping", "{}")]},
        {"role": "tool", "tool_call_id": "a", "content": "pong"},
        {"role": "assistant", "content": "done"},
    ]


def test_bad_ids_are_repaired_the_same_way_every_time(chat, server):
    def ids():
        calls = [entry(x, "double", f'{{"n": {n}}}') for n, x in enumerate(["", None, "a", "a"])]
        server.replies = [completion(*calls), completion(calls[2]), DONE]
        conversation = chat.ask("go")
        assert results(conversation) == ["0", "2", "4", "6", "4"]
        return [call.id for step in conversation.steps for call in step.calls]

    first = ids()
    assert len(set(first)) == 5
    assert first == ids()


def test_no_call_of_a_cut_off_reply_runs(chat, server):
    calls = entry("a", "ping", "{}"), entry("b", "double", '{"n')
    server.replies = [completion(*calls, finish="length"), DONE]
    assert ["cut off" in text for text in results(chat.ask("go"))] == [True, True]


def test_a_call_in_the_text_is_explained_and_not_run(chat, server):
    server.replies = [completion(content='{"name": "ping", "arguments": {}}')]
    conversation = chat.ask("go")
    assert not results(conversation)
    assert "looks like a tool call" in repr(conversation)


def test_an_empty_reply_can_be_followed_up(chat, server):
    server.replies = [completion(), DONE]
    conversation = chat.ask("go")
    assert conversation.answer == ""
    assert "empty" in conversation.steps[1].notes[0]
    assert conversation.say("again").run().answer == "done"


def test_secrets_and_floods_do_not_reach_the_model(chat, server):
    def leak():
        raise RuntimeError("password=hunter2")

    tools = [tool(leak, description="d"), tool(lambda: "x" * 10**7, name="flood", description="d")]
    server.replies = [completion(entry("a", "leak", ""), entry("b", "flood", "")), DONE]
    conversation = chat.ask("go", tools=tools)
    assert "hunter2" not in str(server.requests)
    assert "hunter2" in conversation.steps[2].result.traceback
    flood = results(conversation)[1]
    assert len(flood) == 20_000
    assert "10,000,000 characters" in flood


def test_endless_calls(chat, server):
    server.policy = lambda _: completion(entry("a", "ping", "{}"))
    with pytest.raises(RoundLimitError) as caught:
        chat.ask("go")
    assert len(server.requests) == 10
    assert not caught.value.conversation.pending
    server.policy = lambda _: DONE
    assert caught.value.conversation.say("Stop.").run().answer == "done"


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (401, {"error": {"message": f"Bad key {KEY}"}}, r"Bad key \[key\]\nCheck the key"),
        (429, [{"error": {"message": "Slow down"}}], "Slow down\nWait"),
        (404, {"error": "model not found"}, "model not found\nCheck the model's name"),
        (502, "<html>" + "x" * 9000, "(?s)502.*The fault is the server's"),
        (400, {"error": {"message": "No", "param": "reasoning_effort"}}, 'api="responses"'),
        (200, {"error": {"message": "Overloaded"}}, "Overloaded"),
        (200, {"choices": []}, "holds no"),
        (200, {"choices": [None], "output": [None]}, "holds no"),
        (200, "<html>Sign in to the wifi</html>", "/v1"),
        (200, [], "/v1"),
    ],
)
def test_a_failed_request_names_cause_and_cure_and_can_be_retried(
    chat, server, status, body, words
):
    server.replies = [lambda handler: handler.send(status, body), DONE]
    conversation = chat.start("go")
    with pytest.raises(ModelError, match=words) as caught:
        conversation.step()
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert len(str(caught.value)) < 2100
    assert caught.value.conversation is conversation
    assert len(conversation.messages) == 1
    assert conversation.run().answer == "done"


def trickle(handler):
    handler.send(200, "")
    while not handler.server.closing.wait(0.02):
        handler.wfile.write(b"\n")


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("stall", [lambda handler: handler.server.closing.wait(), trickle])
def test_a_server_that_never_finishes(server, stall, stream):
    server.replies = [stall]
    with pytest.raises(ModelError, match="timed out"):
        Chat(connect(base_url=server.url, timeout=0.3), stream=stream).ask("go")


def test_a_refused_connection():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        model = connect("ollama", base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        with pytest.raises(ModelError, match="connection.*ollama serve"):
            Chat(model).ask("go")


def piece(arguments, name=None, **fields):
    return chunk({"tool_calls": [{"function": {"name": name, "arguments": arguments}, **fields}]})


ONE, TWO = '{"n": 1}', '{"n": 2}'


@pytest.mark.parametrize(
    "pieces",
    [
        [piece(ONE, "double", index=0, id="a"), piece(TWO, "double", index=0, id="b")],
        [piece(ONE, "double", index=0), piece(TWO, "double", index=0)],
        [piece(ONE, "double", index=0, id="a"), piece(TWO, "double", index=0, id="a")],
        [piece('{"n"', "double", id="a"), piece(": 1}"), piece("", "double", id="b"), piece(TWO)],
        [
            piece("", "double", index=0, id="a"),
            piece(TWO, "double", index=1, id="b"),
            piece(ONE, index=0, id=""),
        ],
        [
            piece('{"n"', "double", index=0, id="a"),
            piece(": 1}", "double", index=0, id="a"),
            piece(TWO, "double", index=1, id="b"),
        ],
        [
            piece("", "double", index=0, id="a"),
            piece(TWO, "double", index=0, id="b"),
            piece(ONE, index=0, id="a"),
        ],
    ],
)
def test_streams_with_unhelpful_indexes(server, pieces):
    server.replies = [lambda handler: handler.stream([*pieces, chunk(finish="stop")]), DONE]
    conversation = Chat(connect(base_url=server.url), stream=True).ask("go", tools=TOOLS)
    assert results(conversation) == ["2", "4"]


@pytest.mark.parametrize(
    ("api", "events", "words"),
    [
        ("chat", [piece("{}", "ping", index=0, id="a")], "ended before"),
        ("chat", [chunk({"content": "a"}), {"error": {"message": "Overloaded"}}], "Overloaded"),
        ("responses", [{"type": "response.output_text.delta", "delta": "a"}], "ended before"),
        ("responses", [{"type": "error", "message": "Overloaded"}], "Overloaded"),
        (
            "responses",
            [{"type": "response.failed", "response": {"error": {"message": "Bust"}}}],
            "Bust",
        ),
    ],
)
def test_a_broken_stream_leaves_no_half_reply(server, api, events, words):
    server.replies = [lambda handler: handler.stream(events)]
    with pytest.raises(ModelError, match=words) as caught:
        Chat(connect(base_url=server.url, api=api), stream=True).ask("go", tools=TOOLS)
    assert len(caught.value.conversation.messages) == 1


def test_a_server_that_ignores_the_wish_to_stream(server):
    server.replies = [lambda handler: handler.send(200, DONE)]
    assert Chat(connect(base_url=server.url), stream=True).ask("go").answer == "done"


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_stream_can_be_watched(server, api):
    server.replies = [completion(entry("a", "double", ONE), content="Hm")]
    seen = []
    conversation = Chat(connect(base_url=server.url, api=api), stream=True).start("go", tools=TOOLS)
    conversation.step(watch=lambda message: seen.append(json.dumps(message)))
    assert any('"content": "H"' in x for x in seen)
    assert any('"arguments": "{"' in x for x in seen)
    assert conversation.steps[1].usage == {
        "prompt_tokens": 11,
        "completion_tokens": 3,
        "total_tokens": 14,
    }


@pytest.mark.parametrize(
    ("fields", "answer"),
    [
        ({"content": [{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]}, "ab"),
        ({"refusal": "I cannot."}, "I cannot."),
        ({"content": "a\ud800", "tool_calls": []}, "a?"),
    ],
)
def test_odd_content(server, fields, answer):
    server.replies = [completion(**fields), DONE]
    conversation = Chat(connect(base_url=server.url)).ask("go")
    assert conversation.answer == answer
    assert conversation.say("more").run().answer == "done"


def test_limits(server):
    chat = Chat(connect(base_url=server.url), default_tools=TOOLS)
    sizes = [
        '{"xs": [' + "1," * 600_000 + "1]}",
        '{"xs": ' + "[" * 60 + "]" * 60 + "}",
        "[" * 10**5,
    ]
    server.replies = [completion(*(entry("", "total", text) for text in sizes)), DONE]
    long, deep, deeper = results(chat.ask("go"))
    assert "limit of 1,000,000" in long
    assert len(long) < 400
    assert "limit of 50 levels" in deep
    assert "limit of 50 levels" in deeper
    server.replies = [completion(*[entry("", "ping", "")] * 129)]
    with pytest.raises(ModelError, match="limit of 128"):
        chat.ask("go")
