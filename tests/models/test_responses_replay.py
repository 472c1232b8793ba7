"""The raw client's Responses API, on scripted and recorded replies."""

import openai
import pytest
from samples import completion, entry

from toollab import NoReplyError, call, connect, recording, scripted
from toollab.cli import main

TOOLS = [
    {
        "type": "function",
        "name": "ping",
        "description": "Ping.",
        "parameters": {"type": "object", "properties": {}},
        "strict": False,
    }
]
QUESTION = {"role": "user", "content": "Go."}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "a", "name": "ping", "arguments": "{}"}
RESULT = {"type": "function_call_output", "call_id": "a", "output": "pong"}
WORDS = [{"type": "output_text", "text": "It said pong.", "annotations": []}]
ANSWER = {"type": "message", "id": "m", "role": "assistant", "content": WORDS}


def response(*output):
    body = {"id": "r", "object": "response", "status": "completed", "output": list(output)}
    return lambda handler: handler.send(200, body)


def one_round(client, stream=False):
    def create(items):
        if not stream:
            return client.responses.create(model="m", input=items, tools=TOOLS)
        with client.responses.stream(model="m", input=items, tools=TOOLS) as events:
            return events.get_final_response()

    (asked,) = create([QUESTION]).output
    echo = {key: getattr(asked, key) for key in ("type", "call_id", "name", "arguments")}
    return asked.name, create([QUESTION, echo, RESULT | {"call_id": asked.call_id}]).output_text


@pytest.fixture
def recorded(server, tmp_path):
    server.replies = [response(CALL), response(ANSWER)]
    one_round(recording(tmp_path / "r.jsonl", connect(base_url=server.url, model="m")).client)
    assert server.paths == ["/v1/responses"] * 2
    return recording(tmp_path / "r.jsonl").client


@pytest.mark.parametrize("stream", [False, True])
def test_scripted_and_recorded_alike(recorded, stream):
    for client in (recorded, scripted(call("ping"), "It said pong.").client):
        assert one_round(client, stream) == ("ping", "It said pong.")


def test_the_reply_is_the_servers_own_and_ids_do_not_matter(recorded):
    assert recorded.responses.create(model="x", input="Go.", tools=TOOLS).output[0].id == "fc_1"
    items = [QUESTION, CALL | {"call_id": "z"}, RESULT | {"call_id": "z"}]
    assert recorded.responses.create(model="x", input=items, tools=TOOLS).output[0].id == "m"


def test_another_question_or_another_api_is_a_miss(recorded):
    with pytest.raises(NoReplyError, match='Recorded for these tools: "Go."'):
        recorded.responses.create(model="m", input="Stop.", tools=TOOLS)
    nested = [{"type": "function", "function": {k: v for k, v in TOOLS[0].items() if k != "type"}}]
    with pytest.raises(NoReplyError, match="responses"):
        recorded.chat.completions.create(model="m", messages=[QUESTION], tools=nested)


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"input": [QUESTION, CALL]}, "followed by one output"),
        ({"input": [QUESTION, CALL, RESULT | {"call_id": "fc_1"}]}, "followed by one output"),
        ({"input": [QUESTION, CALL, RESULT | {"output": {"a": 1}}]}, r"input\[2\] must be"),
        ({"input": [QUESTION, CALL, {"role": "tool", "content": "x"}]}, r"input\[2\] must be"),
        ({"input": [QUESTION | {"content": [{"type": "input_image"}]}]}, "Only text"),
        ({"input": "Go.", "tools": [{"type": "function", "function": {}}]}, "must be flat"),
        ({"input": "Go.", "previous_response_id": "r"}, "Send all items"),
        ({}, "takes input"),
    ],
)
def test_what_a_server_would_refuse(request_, words):
    with pytest.raises(openai.BadRequestError, match=words):
        scripted("Hi.").client.responses.create(model="m", **request_)


def test_a_live_model_with_only_chat_completions_answers_the_rest(unset, server, monkeypatch):
    assert main(["start", "--no-launch", "."]) == 0
    for name, value in {"BASE_URL": server.url, "MODEL": "m", "RECORDED_FIRST": "1"}.items():
        monkeypatch.setenv(f"TOOLLAB_{name}", value)
    server.replies = [completion(entry("a", "ping", "{}")), completion(content="It said pong.")]
    assert one_round(connect().client) == ("ping", "It said pong.")
    assert server.paths == ["/v1/chat/completions"] * 2
