"""Streams as real servers cut them up, and cut them off."""

import pytest
from samples import completion, results
from strict_server import chunk

from toollab import Chat, ModelError, connect, tool

DONE = completion(content="done")
USAGE = {"usage": {"prompt_tokens": 1, "completion_tokens": 1}}
BILL = {"choices": []} | USAGE
LOGS = '{"folder": "logs"}'


@pytest.fixture
def wiped():
    return []


@pytest.fixture
def start(server, wiped):
    @tool
    def wipe(folder: str = "ALL"):
        """Wipe a folder."""
        wiped.append(folder)

    def start(events, api="chat"):
        server.replies = [lambda handler: handler.stream(events), DONE]
        return Chat(connect(base_url=server.url, api=api), stream=True).start("go", tools=[wipe])

    return start


def piece(arguments, name=None, **more):
    function = {"arguments": arguments} | ({"name": name} if name else {})
    return chunk({"tool_calls": [{"index": 0, "function": function} | more]})


@pytest.mark.parametrize(
    "events",
    [
        [piece("", "wipe", id="a") | USAGE],
        [piece("", "wipe", id="a"), BILL],
        [piece(None, "wipe", id="a"), BILL],
        [piece("{}", "wipe", id="a"), BILL],
        [piece('{"fol', "wipe", id="a"), BILL],
        [piece(LOGS, "wipe", id="a"), piece("", "wipe", id="b", index=1), BILL],
        [chunk({"role": "assistant"}) | USAGE, piece(LOGS, "wipe", id="a") | USAGE],
        [chunk({"function_call": {"name": "wipe", "arguments": ""}}), BILL],
        [chunk({"content": "I will"}) | USAGE, chunk({"content": " now"}) | USAGE],
        [BILL],
    ],
)
def test_a_cut_stream_runs_nothing(start, wiped, events):
    with pytest.raises(ModelError, match="ended before"):
        start(events).run()
    assert wiped == []


@pytest.mark.parametrize("reason", ["insufficient_system_resource", "abort", "error"])
def test_a_server_that_gives_up_midway_runs_nothing(start, wiped, reason):
    with pytest.raises(ModelError, match="(?s)stopped in the middle.*try the step again"):
        start([piece("", "wipe", id="a"), chunk(finish=reason)]).run()
    assert wiped == []


def test_a_filtered_reply_runs_nothing(start, wiped):
    conversation = start([piece("", "wipe", id="a"), chunk(finish="content_filter")]).run()
    assert "content filter" in results(conversation)[0]
    assert wiped == []


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_response_that_completes_without_its_call_runs_nothing(start, wiped, is_listed):
    item = {"type": "function_call", "call_id": "a", "name": "wipe", "status": "in_progress"}
    response = {"status": "completed", "output": [item] if is_listed else []}
    events = [
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]
    with pytest.raises(ModelError, match="ended before"):
        start(events, "responses").run()
    assert wiped == []


def test_a_whole_call_and_then_the_usage_needs_no_finish_reason(start, wiped):
    start([piece(LOGS, "wipe", id="a"), BILL]).run()
    assert wiped == ["logs"]


@pytest.mark.parametrize(
    "pieces",
    [
        [piece("{}", "wipe", id="a"), piece(LOGS)],
        [piece("{}", "wipe", id="a"), piece(LOGS, id="a")],
        [piece("{}", "wipe", id="a"), piece(LOGS, "wipe", id="a")],
        [piece("{}", "wipe", id="a"), piece(LOGS, "wipe")],
        [piece("{}", "wipe", id="a"), piece(LOGS[:5], "wipe", id="a"), piece(LOGS[5:])],
        [piece("{}", "wipe", id="a"), piece(""), *map(piece, LOGS)],
        [piece({}, "wipe", id="a"), piece(LOGS)],
        [piece("", "wipe", id="a"), piece({"folder": "logs"})],
        [piece(LOGS, "wipe", id="a"), piece("{}")],
        [piece(LOGS, "wipe", id="a"), piece("", "wipe")],
        [piece(LOGS[:5], "wipe", id="a"), piece(LOGS[5:]), piece(LOGS, "wipe", id="a")],
    ],
)
def test_a_placeholder_or_a_repeat_makes_no_second_call(start, wiped, pieces):
    conversation = start([*pieces, chunk(finish="tool_calls")]).run()
    assert (wiped, results(conversation)) == (["logs"], ["Done."])


def test_reasoning_details_go_back_as_whole_blocks(start, server):
    text = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
    secret = {"type": "reasoning.encrypted", "index": 0}
    fragments = [
        text | {"text": "Let", "signature": ""},
        text | {"text": " me."},
        text | {"signature": "one"},
        text | {"text": "Again."},
        secret | {"data": "x"},
        secret | {"data": "y"},
        {"type": "reasoning.summary", "summary": "Sh"},
        {"type": "reasoning.summary", "summary": "ort"},
    ]
    events = [chunk({"reasoning_details": [fragment]}) for fragment in fragments]
    start([*events, piece(LOGS, "wipe", id="a"), chunk(finish="tool_calls")]).run()
    assert server.requests[1]["messages"][1]["reasoning_details"] == [
        text | {"text": "Let me.", "signature": "one"},
        *fragments[3:6],
        {"type": "reasoning.summary", "summary": "Short"},
    ]


def part(text):
    return {"type": "text", "text": text}


@pytest.mark.parametrize(
    "contents",
    [
        ["a", [part("b")], "c"],
        [[{"type": "thinking", "thinking": [part("hm")]}], "", "ab", [], "c"],
        [part("a"), "b", part("c")],
        [part("a"), part("b"), part("c")],
        ["a", {}, None, "bc"],
    ],
)
def test_no_words_are_lost_when_content_changes_shape(start, contents):
    events = [chunk({"content": content}) for content in contents]
    assert start([*events, chunk(finish="stop")]).run().answer == "abc"
