"""A failed request names its real cause, ends within its limits, and keeps the key out."""

import gzip
import json
import threading
import traceback

import httpx2
import openai
import pytest
from samples import TOOLS, completion, entry
from strict_server import chunk

from toollab import Chat, Model, ModelError, connect, scripted
from toollab.models import http, sockets

KEY = "sk-0123456789abcdefghij"
DONE = completion(content="done")


def error(message, **more):
    return {"error": {"message": message, **more}}


@pytest.mark.parametrize(
    ("provider", "status", "body", "cause", "cure"),
    [
        ("gemini", 400, [error("API key not valid.")], "API key not valid", "GEMINI_API_KEY"),
        ("gemini", 400, [error("Please pass a valid API key")], "valid API key", "GEMINI_API_KEY"),
        ("gemini", 400, error("User location is not supported"), "location", "your country"),
        (
            "openrouter",
            400,
            error("Provider returned error", metadata={"provider_name": "X", "raw": "Bad items"}),
            "X said: Bad items",
            "Change what it names",
        ),
        (
            "openrouter",
            200,
            error("Provider returned error", code=429, metadata={"raw": "Limited upstream"}),
            "Limited upstream",
            "Wait",
        ),
        (
            "openrouter",
            403,
            error("Your input was flagged", metadata={"reasons": ["violence"]}),
            "violence",
            "moderation",
        ),
        ("deepseek", 200, completion(finish="insufficient_system_resource"), "overloaded", "Wait"),
        ("deepseek", 400, error("Model Not Exist"), "Not Exist", "TOOLLAB_MODEL"),
        ("openai", 429, error("Over quota", code="insufficient_quota"), "Over quota", "credit"),
        ("anthropic", 400, error("Your credit balance is too low"), "too low", "credit"),
        ("groq", 400, error("No.", code="context_length_exceeded"), "No.", "Send less"),
        (
            "groq",
            400,
            error("Failed.", code="tool_use_failed", failed_generation="<function=ping"),
            "<function=ping",
            "could not read",
        ),
    ],
)
def test_a_providers_error_has_its_cause_and_its_cure(server, provider, status, body, cause, cure):
    server.replies = [lambda handler: handler.send(status, body)]
    with pytest.raises(ModelError) as caught:
        Chat(connect(provider, base_url=server.url, api_key=KEY)).ask("go")
    said, _, advice = str(caught.value).rpartition("\n")
    assert cause in said
    assert cure in advice


def test_headers_that_never_end_time_out(server):
    def endless_headers(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while not handler.server.closing.wait(0.02):
            handler.wfile.write(b"a")

    server.replies = [endless_headers]
    with pytest.raises(ModelError, match="timed out"):
        Chat(connect(base_url=server.url, timeout=0.3)).ask("go")


def test_a_late_stall_gets_only_the_time_that_is_left(server, monkeypatch):
    passed, hung_up = [0.0], threading.Event()

    def stall_late(handler):
        passed[0] = 3600 - 0.05  # by the clock below, nearly all of the hour has gone
        handler.send(200, "{")
        handler.rfile.read()
        hung_up.set()

    clock = type("Clock", (), {"monotonic": staticmethod(lambda: passed[0])})
    monkeypatch.setattr(sockets, "time", clock)
    monkeypatch.setattr(http, "time", clock)
    server.replies = [stall_late]
    with pytest.raises(ModelError, match="timed out"):
        Chat(connect(base_url=server.url, timeout=3600)).ask("go")
    assert hung_up.wait(20)


@pytest.mark.parametrize("stream", [False, True])
def test_the_limit_on_size_holds_for_a_compressed_reply(server, monkeypatch, stream):
    def packed(handler):
        text = json.dumps(completion(content="a" * 200_000))
        kind = "text/event-stream" if stream else "application/json"
        handler.send(200, "", kind, {"content-encoding": "gzip"})
        handler.wfile.write(gzip.compress(text.encode()))

    monkeypatch.setattr(http, "MAX_REPLY_BYTES", 100_000)
    server.replies = [packed]
    with pytest.raises(ModelError, match="limit of 100,000 bytes"):
        Chat(connect(base_url=server.url), stream=stream).ask("go")


@pytest.mark.parametrize("stream", [False, True])
def test_a_key_that_a_server_echoes_is_never_kept(server, tmp_path, stream):
    echo = completion(entry("a", "ping", json.dumps({"k": KEY})), content=f"Yours is {KEY}.")
    server.replies, seen = [echo | {"debug": {KEY: f"Bearer {KEY}"}}], []
    conversation = Chat(connect(base_url=server.url, api_key=KEY), stream=stream).start("go", TOOLS)
    conversation.step(watch=seen.append).save(tmp_path / "saved.json")
    assert conversation.messages[1]["content"] == "Yours is [key]."
    assert KEY[:12] not in (tmp_path / "saved.json").read_text()
    assert KEY not in str(seen)


@pytest.mark.parametrize("padding", [170, 180, 190, 960, 975, 990])
@pytest.mark.parametrize("status", [200, 401])
def test_a_key_is_hidden_before_an_error_is_cut_short(server, status, padding):
    server.replies = [lambda handler: handler.send(status, {"echo": "." * padding + KEY})]
    with pytest.raises(ModelError) as caught:
        Chat(connect(base_url=server.url, api_key=KEY)).ask("go")
    assert KEY[:5] not in "".join(traceback.format_exception(caught.value))


def test_a_word_that_stands_for_a_key_stays_in_the_models_answer(server):
    server.replies = [completion(content="Ask me anything.")]
    model = connect(base_url=server.url, api_key="anything")
    assert Chat(model).ask("go").answer == "Ask me anything."


def test_control_codes_are_spelled_out_for_a_terminal():
    codes = "\x1b[2J\x9b\r\x07"
    conversation = Chat(scripted(f"Hi{codes}")).ask("go")
    assert conversation.answer == f"Hi{codes}"
    assert r"Hi\x1b[2J\x9b\r" in repr(conversation)
    with pytest.raises(ModelError) as caught:
        Chat(scripted(error(codes))).ask("go")
    assert not set("\x1b\x9b\r\x07") & set(repr(conversation) + str(caught.value))


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize("kind", [KeyError, ModelError])
def test_an_error_in_watch_is_the_users_own(server, api, kind):
    def my_watcher(message):
        raise kind("mine")

    server.replies = [DONE, DONE]
    conversation = Chat(connect(base_url=server.url, api=api), stream=True).start("go")
    with pytest.raises(kind, match="mine") as caught:
        conversation.step(watch=my_watcher)
    assert caught.traceback[-1].name == "my_watcher"
    assert conversation.run().answer == "done"


def test_a_watcher_cannot_change_the_reply(server):
    events = [chunk({"content": "a"}), chunk({"content": "b"}, "stop")]
    server.replies = [lambda handler: handler.stream(events)]
    conversation = Chat(connect(base_url=server.url), stream=True).start("go")
    assert conversation.step(watch=dict.clear).answer == "ab"


@pytest.mark.parametrize(
    ("client", "words"),
    [(openai.AsyncOpenAI(api_key="k"), "AsyncOpenAI is async"), ("gpt", "not a str")],
)
def test_a_client_that_cannot_be_used_is_named(client, words):
    with pytest.raises(ModelError, match=words):
        Model(client, "m")


def test_a_closed_client_is_named(server):
    model = connect(base_url=server.url)
    model.client.close()
    with pytest.raises(ModelError, match="client has been closed"):
        Chat(model).ask("go")


def test_a_key_that_a_function_gives_is_hidden_too(server):
    server.replies = [completion(content=f"Yours is {KEY}.")]
    http_client = httpx2.Client(trust_env=False)
    client = openai.OpenAI(base_url=server.url, api_key=lambda: KEY, http_client=http_client)
    assert Chat(Model(client, "m")).ask("go").answer == "Yours is [key]."


@pytest.mark.parametrize("stream", [False, True])
def test_a_browser_sends_none_of_the_sdks_own_headers(server, monkeypatch, stream):
    monkeypatch.setattr(http, "IN_BROWSER", True)
    server.replies = [completion(content="done")]
    assert Chat(connect(base_url=server.url), stream=stream).ask("go").answer == "done"
    assert "authorization" in map(str.lower, server.headers[0])
    assert not any("stainless" in name.lower() for name in server.headers[0])
