import ast
import re
from typing import Annotated

import openai
import pytest
from pydantic import BaseModel, Field
from samples import TOOLS, by_hand, completion, entry, results

from toollab import Chat, Model, ModelError, connect, recording, scripted, tool
from toollab.models.providers import PROVIDERS

pytestmark = pytest.mark.usefixtures("unset")
HOSTED = [name for name, provider in PROVIDERS.items() if provider.key_variable]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("name", PROVIDERS)
def test_each_providers_documented_rules(server, monkeypatch, name, stream):
    for other in HOSTED:
        monkeypatch.setenv(PROVIDERS[other].key_variable, f"key-of-{other}")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    fields = {"reasoning_content": "hm", "reasoning_details": [{"data": "x"}], "reasoning": "so"}
    signed = entry("a", "ping", "{}", extra_content={"google": {"thought_signature": "sig"}})
    server.provider = name
    server.replies = [completion(signed, **fields), *[completion(content="done", **fields)] * 2]
    model = connect(name, base_url=server.url)
    conversation = Chat(model, stream=stream).ask("go", tools=TOOLS).say("more").run()
    assert results(conversation) == ["pong"]
    assert conversation.answer == "done"
    sent = str(server.headers)
    assert [x for x in HOSTED if f"key-of-{x}" in sent] == ([name] if name in HOSTED else [])
    assert ("org-private" in sent) == (name == "openai")
    assert "key-of" not in repr(model) + repr(conversation.chat) + repr(conversation.steps)


@pytest.mark.parametrize("name", ["openai", "azure"])
def test_the_responses_api_is_told_to_keep_nothing(server, name):
    server.replies = [completion(content="done")]
    Chat(connect(name, base_url=server.url, api_key="k")).ask("go")
    assert server.requests[0]["store"] is False


@pytest.mark.parametrize("copied", ["", "/chat/completions"])
def test_an_azure_url_keeps_its_api_version(server, copied):
    server.replies = [completion(content="done")]
    url = f"{server.url}/openai/deployments/mine{copied}?api-version=2024-10-21"
    assert Chat(connect("azure", base_url=url, api_key="k")).ask("go").answer == "done"
    assert server.paths == ["/v1/openai/deployments/mine/chat/completions?api-version=2024-10-21"]
    assert server.headers[0]["api-key"] == "k"


def test_azure_says_what_its_url_looks_like():
    with pytest.raises(ModelError, match="openai.azure.com/openai/v1"):
        connect("azure", api_key="k")


@pytest.mark.parametrize("name", [*PROVIDERS, "recorded"])
def test_only_a_server_that_is_known_to_take_a_temperature_gets_one(server, name):
    model = connect(name) if name == "recorded" else connect(name, base_url=server.url, api_key="k")
    is_steady = name in ("recorded", "ollama", "llama-server", "vllm", "lmstudio")
    assert model.steady_options == ({"temperature": 0} if is_steady else {})


def test_the_strict_server_does_refuse(server):
    server.provider = "openai"
    with pytest.raises(ModelError, match="tools need /v1/responses"):
        Chat(connect("openai", base_url=server.url, api_key="k", api="chat")).ask("go", tools=TOOLS)


def test_options_are_translated_for_responses():
    named = {"type": "function", "function": {"name": "ping"}}
    chat = Chat(
        connect("openai", api_key="k"), request_options={"tool_choice": named, "max_tokens": 9}
    )
    body = chat.start("go", tools=TOOLS).next_request()
    assert body["tool_choice"] == {"type": "function", "name": "ping"}
    assert body["max_output_tokens"] == 9
    assert body["tools"][0]["strict"] is False


@pytest.mark.parametrize("name", HOSTED)
def test_a_missing_key_names_its_variable(name):
    with pytest.raises(ModelError, match=PROVIDERS[name].key_variable):
        connect(name)


def test_a_key_alone_selects_nothing(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-1")
    model = connect()
    assert model.source == "recorded"
    assert isinstance(model.client, openai.OpenAI)


def test_a_scripted_client_never_passes_for_live():
    assert Model(scripted().client, "x").source == "scripted"
    assert Model(openai.OpenAI(api_key="k"), "x").source == "live"


def test_an_env_file_as_notepad_saves_it(unset):
    text = "\ufeffTOOLLAB_PROVIDER = DeepSeek \r\n# mine\r\n"
    text += "DEEPSEEK_API_KEY='sk-1'\r\nTOOLLAB_MODEL=m\r\n"
    (unset / ".env").write_bytes(text.encode())
    model = connect()
    assert (model.provider, model.name, model.client.api_key) == ("deepseek", "m", "sk-1")
    (unset / ".env").write_bytes(text.encode("utf-16"))
    with pytest.raises(ModelError, match="UTF-8"):
        connect()


def test_one_providers_settings_never_reach_another(unset, monkeypatch):
    (unset / ".env").write_text(
        "TOOLLAB_PROVIDER=vllm\nTOOLLAB_BASE_URL=http://127.0.0.1:1/v1\nTOOLLAB_API_KEY=mine"
    )
    monkeypatch.setenv("DEEPSEEK_API_KEY", "sk-1")
    assert connect().client.api_key == "mine"
    assert connect("deepseek").client.base_url.host == "api.deepseek.com"
    assert connect(base_url="http://127.0.0.1:2/v1").client.api_key != "mine"
    with pytest.raises(ModelError, match="would be sent your deepseek key"):
        connect("deepseek", base_url=PROVIDERS["openai"].base_url)
    monkeypatch.setenv("TOOLLAB_PROVIDER", "deepseek")
    assert connect().client.base_url.host == "api.deepseek.com"
    monkeypatch.setenv("TOOLLAB_PROVIDER", "openai")
    monkeypatch.setenv("TOOLLAB_API_KEY", "mine")
    with pytest.raises(ModelError, match="OPENAI_API_KEY"):
        connect()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"provider": "nope"}, "Use recorded, openai"),
        ({"base_url": "localhost:8000"}, "http://localhost:8000/v1"),
        ({"base_url": "http://me:hunter2@127.0.0.1/v1"}, "TOOLLAB_API_KEY"),
        ({"provider": "openai", "api_key": "hunter2\nx"}, "Copy it again"),
        ({"provider": "ollama", "api": "grpc"}, "responses"),
        ({"model": "other"}, "name a provider"),
    ],
)
def test_bad_arguments(arguments, words):
    with pytest.raises(ModelError, match=words) as caught:
        connect(**arguments)
    assert "hunter2" not in str(caught.value)


def test_loopback_and_offline_ignore_proxies(server, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:1")
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:1")
    server.replies = [completion(content="done")]
    assert Chat(connect(base_url=server.url)).ask("go").answer == "done"
    assert Chat(scripted("done")).ask("go").answer == "done"
    assert connect().source == "recorded"


def test_remote_servers_honour_proxies(server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))
    server.replies = [completion(content="by proxy")]
    assert Chat(connect(base_url="http://models.invalid/v1")).ask("go").answer == "by proxy"


@pytest.mark.parametrize("name", ["openai", "azure"])
@pytest.mark.parametrize(
    ("model", "reasons"),
    [
        *((one, True) for one in ("gpt-6-luna", "gpt-5.4-mini", "o4-mini", "prod-gpt-5")),
        *((one, False) for one in ("gpt-4.1", "gpt-4o", "gpt-35-turbo", "gpt-5-chat", "ours")),
    ],
)
def test_only_a_reasoning_model_is_asked_for_its_reasoning(server, name, model, reasons):
    server.provider = name
    server.replies = [completion(entry("a", "ping", "{}")), completion(content="done")]
    assert Chat(connect(name, model=model, base_url=server.url, api_key="k")).ask("go", TOOLS).done
    last = server.requests[-1]
    assert ("include" in last, "opaque" in str(last), last["store"]) == (reasons, reasons, False)


class Bounded(BaseModel):
    minimum: int = Field(ge=1, le=5)
    tags: list[Annotated[str, Field(max_length=9)]] = Field(["a", "b"], min_length=2)


class Open(Bounded):
    counts: dict[str, int] = {}


class Nested(Bounded):
    inner: "Nested | None" = None


@pytest.mark.parametrize("is_recorded", [False, True])
@pytest.mark.parametrize(("kind", "is_sent"), [(Bounded, True), (Open, False), (Nested, False)])
def test_anthropic_gets_a_schema_that_it_takes_and_the_rest_is_checked_here(
    server, kind, is_sent, is_recorded
):
    server.provider = "anthropic"
    server.replies = [completion(content=f'{{"minimum": {n}}}') for n in (0, 2)]
    model = connect("anthropic", base_url=server.url, api_key="k")
    model = recording("replies.jsonl", model) if is_recorded else model
    assert Chat(model).ask("go", answer_type=kind).parsed.minimum == 2
    assert ["response_format" in sent for sent in server.requests] == [is_sent] * 2


def test_a_lookaround_is_checked_here_and_not_sent_in_strict_mode(server):
    schema = {"type": "object", "properties": {"to": {"type": "string", "pattern": "^(?!root)"}}}
    mail = tool(by_hand(schema, lambda to: "sent"), strict=True)
    server.replies = [completion(entry("a", "f", '{"to": "root"}')), completion(content="done")]
    assert "matching" in results(Chat(connect(base_url=server.url)).ask("go", [mail]))[0]


@pytest.mark.parametrize("name", ["deepseek", "qwen"])
def test_a_forced_call_that_thinking_forbids_has_a_cure_that_works(server, name):
    server.provider, server.replies = name, [completion(entry("a", "ping", "{}"))]
    model, forced = connect(name, base_url=server.url, api_key="k"), {"tool_choice": "required"}
    with pytest.raises(ModelError, match="thinking off") as raised:
        Chat(model).start("go", TOOLS).step(options=forced)
    cure = ast.literal_eval(re.search(r"Add (.*) to request_options", str(raised.value))[1])
    assert Chat(model, request_options=cure).start("go", TOOLS).step(options=forced).pending


@pytest.mark.parametrize("name", ["mistral", "groq"])
def test_another_models_history_is_made_acceptable(server, name):
    signed = entry("a", "ping", "{}", extra_content={"google": {}})
    tools = [tool(TOOLS[0], return_direct=True)]
    begun = Chat(scripted(completion(signed, reasoning_content="hm"))).ask("go", tools)
    server.provider, server.replies = name, [completion(content="done")]
    chat = Chat(connect(name, base_url=server.url, api_key="k"))
    moved = chat.from_dict(begun.to_dict(), tools).say("more").run()
    assert (moved.messages[:3], moved.answer) == (begun.messages, "done")
    assert "extra_content" not in str(server.requests)


@pytest.mark.parametrize("stream", [False, True])
def test_commentary_is_no_part_of_a_final_answer_and_is_sent_back_as_it_came(server, stream):
    class Sky(BaseModel):
        sky: str

    working = completion(entry("a", "ping", "{}"), commentary="Let me look.")
    answer = completion(content='{"sky": "rain"}', commentary='{"sky": "rain"}')
    server.provider, server.replies = "openai", [working, answer, answer]
    chat = Chat(connect("openai", base_url=server.url, api_key="k"), stream=stream)
    asked = chat.ask("go", tools=TOOLS, answer_type=Sky)
    assert (asked.messages[1]["content"], asked.answer) == ("Let me look.", '{"sky": "rain"}')
    assert asked.say("more").run().parsed == Sky(sky="rain")
    log = server.requests[-1]["input"]
    assert [x["phase"] for x in log if "phase" in x] == ["commentary", "commentary", "final_answer"]
    opened = chat.from_messages(log[:-1])
    assert (opened.messages[1]["content"], opened.answer) == ("Let me look.", '{"sky": "rain"}')


def test_anthropics_workspace_is_sent_to_anthropic_alone(server, unset):
    def ask(provider, key="key-of-a-whole-organization"):
        return Chat(connect(provider, base_url=server.url, api_key=key)).ask("go").answer

    server.policy = lambda body: completion(content="done")
    with pytest.raises(ModelError, match="Or set ANTHROPIC_WORKSPACE_ID"):
        ask("anthropic")
    (unset / ".env").write_text("ANTHROPIC_WORKSPACE_ID=wrkspc_1")
    assert ask("anthropic") == ask("groq", "k") == "done"
    assert ["wrkspc_1" in str(headers) for headers in server.headers] == [False, True, False]


def test_gemini_is_not_sent_a_lessons_temperature(server, unset):
    server.provider, server.replies = "gemini", [completion(content="done")]
    model = recording(unset / "r.jsonl", connect("gemini", base_url=server.url, api_key="k"))
    assert Chat(model, request_options=model.steady_options).ask("go").answer == "done"
