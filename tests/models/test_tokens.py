"""Step.tokens, from each place that a reply can come from."""

import math

import pytest
from samples import TOOLS, completion, logprob, with_tokens

from toollab import Chat, ModelError, connect, recording, scripted
from toollab.models.tokens import Token

ASK = {"logprobs": True, "top_logprobs": 2}
SENT = [logprob("Hi", 0.5, {"Yo": 0.25, "Hi": 0.5}), logprob("!", 1)]
READ = (Token("Hi", 0.5, {"Hi": 0.5, "Yo": 0.25}), Token("!", 1, {}))


def tokens_from(model, **options):
    return Chat(model, request_options=ASK, **options).ask("Hello").steps[-1].tokens


@pytest.mark.parametrize("stream", [False, True])
def test_they_are_read_whole_or_streamed_with_the_likeliest_first(stream):
    tokens = tokens_from(scripted(with_tokens(*SENT)), stream=stream)
    assert tokens == READ
    assert list(tokens[0].alternatives) == ["Hi", "Yo"]


def test_the_responses_api_is_asked_in_its_own_way(server):
    part = {"type": "output_text", "text": "Hi!", "logprobs": SENT}
    body = {"output": [{"type": "message", "role": "assistant", "content": [part]}]}
    server.replies = [lambda handler: handler.send(200, body)]
    assert tokens_from(connect("openai", base_url=server.url, api_key="k")) == READ
    (sent,) = server.requests
    assert sent["include"] == ["reasoning.encrypted_content", "message.output_text.logprobs"]
    assert (sent["top_logprobs"], "logprobs" in sent) == (2, False)


def test_they_are_not_uploaded_again(server):
    server.replies = [with_tokens(*SENT)] * 2
    chat = Chat(connect("openai", base_url=server.url, api_key="k"), request_options=ASK)
    asked = chat.ask("Hello").say("Again").run()
    assert "logprob" not in str(server.requests[1]["input"])
    assert asked.steps[1].tokens == asked.steps[3].tokens == READ


def test_they_are_recorded_saved_and_opened_again(server, tmp_path):
    server.replies = [with_tokens(*SENT)]
    tokens_from(recording(tmp_path / "r.jsonl", live=connect(base_url=server.url, model="m")))
    chat = Chat(recording(tmp_path / "r.jsonl"), request_options=ASK)
    chat.ask("Hello").save(tmp_path / "saved.json")
    assert chat.load(tmp_path / "saved.json").steps[-1].tokens == READ


def test_part_of_a_character_and_an_impossible_token():
    halves = [{"token": "\ufffd", "bytes": [230, x], "logprob": math.log(0.5)} for x in (183, 184)]
    first = halves[0] | {"top_logprobs": [*halves, {"token": "x", "logprob": None}]}
    (token,) = tokens_from(scripted(with_tokens(first)))
    assert token.alternatives == {r"\xe6\xb7": 0.5, r"\xe6\xb8": 0.5, "x": 0}


@pytest.mark.parametrize(
    "logprobs",
    [None, [], {"content": None}, {"content": [1]}, {"content": [{"token": "a", "logprob": "x"}]}],
)
def test_what_cannot_be_read_gives_none(logprobs):
    reply = completion(content="Hi!")
    reply["choices"][0]["logprobs"] = logprobs
    assert tokens_from(scripted(reply)) == ()


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("provider", ["openai", "gemini", "groq", "ollama"])
def test_a_server_that_refuses_them_is_asked_again_without(server, provider, stream):
    server.provider, server.replies = provider, [completion(content="Hi!")]
    model = connect(provider, base_url=server.url, api_key="k")
    asked = Chat(model, request_options=ASK, stream=stream).ask("Hello", TOOLS)
    assert (asked.answer, len(server.requests)) == ("Hi!", 2)
    for step in (asked.steps[-1], asked.chat.from_dict(asked.to_dict()).steps[-1]):
        assert (step.logprobs_refused, step.tokens, step.request) == (True, (), server.requests[1])


@pytest.mark.parametrize(("options", "requests"), [(ASK, 2), (None, 1)])
def test_a_refusal_that_leaving_them_out_does_not_cure_is_raised(server, options, requests):
    server.policy = lambda body: lambda handler: handler.send(400, {"error": "No logprobs!"})
    with pytest.raises(ModelError, match="No logprobs!"):
        Chat(connect(base_url=server.url), request_options=options).ask("Hello")
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    ("written", "alternatives"),
    [
        (0.5, {"\ufffd": 0.5, "\ufffd #2": 0.25, "a": 0.125}),
        (0.25, {"\ufffd #1": 0.5, "\ufffd": 0.25, "a": 0.125}),
        (0.03, {"\ufffd #1": 0.5, "\ufffd #2": 0.25, "a": 0.125}),
    ],
)
def test_parts_of_characters_that_ollama_spells_alike_are_not_added_up(written, alternatives):
    def part(chance):
        return logprob("\ufffd", chance) | {"bytes": [239, 191, 189]}

    first = part(written) | {"top_logprobs": [part(0.5), part(0.25), logprob("a", 0.125)]}
    (token,) = tokens_from(scripted(with_tokens(first)))
    assert token.alternatives == pytest.approx(alternatives)
