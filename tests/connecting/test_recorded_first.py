"""A live model behind the recordings."""

import json

import pytest
from samples import completion, entry

from toollab import Chat, ModelError, NoReplyError, connect
from toollab.cli import main
from toollab.connecting.connect import lessons_behind
from toollab.connecting.course_recordings import SMOLLM2, SMOLLM3
from toollab.connecting.settings import write_settings
from toollab.course import clock_note, get_current_time, get_weather, now, on_one_model
from toollab.labs import Variant, evaluate, evaluate_tasks
from toollab.models.providers import PROVIDERS

pytestmark = pytest.mark.usefixtures("unset")
RECORDED, OWN = "What time is it in Shanghai?", "What time is it in Lisbon?"
RAIN = "Is it raining in Shenzhen?"
TOOLS = [get_current_time]
REASONING = {"reasoning_content": "hm", "reasoning_details": [{"data": "x"}]}
SIGNED = {"extra_content": {"google": {"thought_signature": "sig"}}}
CALL = completion(entry("a", "get_current_time", "{}", **SIGNED), **REASONING)
ANSWER = completion(content="Live.", **REASONING)


@pytest.fixture
def choose(unset, server):
    def chosen(provider="custom"):
        variable = PROVIDERS[provider].key_variable or "TOOLLAB_API_KEY"
        keys = {variable: "sk-0123456789"}
        write_settings(unset, provider, "big", server.url, recorded_first=True, keys=keys)
        server.provider = provider

    return chosen


def writers(conversation):
    return [(step.source, step.model) for step in conversation.steps if step.model]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_provider_carries_on_from_recorded_replies(server, choose, provider, stream):
    choose(provider)
    conversation = Chat(connect(), stream=stream).ask(RECORDED, tools=TOOLS)
    assert server.requests == []
    server.replies = [CALL, ANSWER]
    assert conversation.say(OWN).next_request()["model"] == "big"
    assert conversation.run().answer == "Live."
    assert writers(conversation) == [("recorded", SMOLLM2)] * 2 + [("live", "big")] * 2
    assert conversation.steps[-1].request == server.requests[-1]
    assert "2026-07-15T14:30" in conversation.messages[-2]["content"]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_raw_client_works_with_every_provider(server, choose, provider, capsys):
    def send(*added):
        messages.extend(added)
        create, tools = model.client.chat.completions.create, [get_current_time.entry]
        response = create(model=model.name, messages=messages, tools=tools, temperature=0)
        messages.append(response.choices[0].message.to_dict())
        return response.choices[0].message

    def result_of(message):
        return {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "Noon."}

    choose(provider)
    model, messages, server.replies = connect(), [], [CALL, ANSWER]
    recorded = send({"role": "user", "content": RECORDED})
    assert (server.requests, capsys.readouterr().out) == ([], "")
    assert send(result_of(send(result_of(recorded)))).content == "Live."
    assert capsys.readouterr().out == "[not recorded, so this reply is live: big]\n" * 2
    assert [request["model"] for request in server.requests] == ["big", "big"]


def test_a_connected_model_takes_up_the_setting_at_its_next_miss(unset, server, monkeypatch):
    (unset / ".toollab").mkdir()
    conversation = Chat(connect()).start(OWN)
    with pytest.raises(NoReplyError):
        conversation.step()
    server.replies = [CALL, ANSWER]
    assert main(["model", "big", "--url", server.url, "--recorded-first", "--folder", "."]) == 0
    assert "TOOLLAB_RECORDED_FIRST=1" in (unset / ".env").read_text()
    (unset / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert writers(conversation.step()) == [("live", "big")]
    assert main(["model", "recorded", "--folder", ".."]) == 0
    with pytest.raises(NoReplyError):
        conversation.say("More.").step()


def test_without_the_flag_the_command_goes_fully_live(server, choose):
    choose()
    assert connect().source == "recorded-first"
    server.replies = [CALL]
    assert main(["model", "big", "--url", server.url, "--folder", "."]) == 0
    assert connect().source == "live"


def test_the_clock_stays_stopped_and_says_so(choose):
    choose()
    assert now().isoformat() == "2026-07-15T14:30:00+08:00"
    assert "stays stopped for live replies" in clock_note()


def test_connect_recorded_never_goes_live(server, choose):
    choose()
    with pytest.raises(NoReplyError, match="never goes live"):
        Chat(connect("recorded")).ask(OWN)
    assert server.requests == []


def test_a_missing_key_stops_only_the_request_that_needs_it(unset):
    write_settings(unset, "deepseek", recorded_first=True)
    chat = Chat(connect())
    assert chat.ask(RECORDED, tools=TOOLS).done
    with pytest.raises(ModelError, match="DEEPSEEK_API_KEY"):
        chat.ask(OWN)


@pytest.mark.parametrize(("text", "source"), [("True", "recorded-first"), ("off", "live")])
def test_the_switch_as_people_type_it(unset, text, source):
    (unset / ".env").write_text(f"TOOLLAB_PROVIDER=vllm\nTOOLLAB_RECORDED_FIRST={text}")
    assert connect().source == source


def test_a_switch_that_is_neither_on_nor_off(unset):
    (unset / ".env").write_text("TOOLLAB_PROVIDER=vllm\nTOOLLAB_RECORDED_FIRST=maybe")
    with pytest.raises(ModelError, match="must be 1 or 0, not 'maybe'"):
        connect()


def test_a_mixed_conversation_is_saved_with_its_sources(unset, server, choose):
    choose("gemini")
    server.replies = [ANSWER]
    mixed = Chat(connect()).ask(RECORDED, tools=TOOLS).say(OWN).run()
    mixed.save("mixed.json")
    loaded = Chat(connect()).load("mixed.json", tools=TOOLS)
    assert writers(loaded) == writers(mixed)
    assert loaded.steps[-1].request == server.requests[-1]
    assert "0123456789" not in json.dumps(json.loads((unset / "mixed.json").read_bytes()))


def test_an_evaluation_that_leaves_the_recordings_is_all_live(server, choose):
    choose()
    server.policy = lambda body: ANSWER  # worse than the recorded model, under any design
    questions = [(RECORDED, "get_current_time"), (OWN, "get_current_time")]
    designs = {"recorded": TOOLS, "new": Variant(TOOLS, "Be brief.")}
    measured = evaluate(designs, questions[:1])
    assert (measured.compare("recorded", "new").difference, len(server.requests)) == (0, 2)
    assert "big was asked for the recorded ones too" in repr(measured)
    assert "Model: live replies from big." in repr(measured.chart())
    designs = {name: lambda _, given=given: given for name, given in designs.items()}
    tried = evaluate_tasks(designs, [(RECORDED, lambda _: True)], list)
    assert [one.written_by for one in tried.outcomes()] == [[("live", "big")]] * 2
    assert "Model: live replies from big." in repr(evaluate({"a": TOOLS}, questions[1:]))
    assert f"recorded replies from {SMOLLM2}." in repr(evaluate({"a": TOOLS}, questions[:1]))


@pytest.mark.parametrize("recorded_first", [True, False])
def test_a_preferred_model_replays_whatever_the_switch_and_a_miss_is_live(
    unset, server, recorded_first
):
    write_settings(unset, "custom", "big", server.url, recorded_first=recorded_first)
    server.policy = lambda body: ANSWER
    chat = Chat(connect(prefer="smollm3"), request_options={"logprobs": True, "top_logprobs": 5})
    assert repr(chat.model) == f"<Model: recorded replies from {SMOLLM3}, or else live from big>"
    assert writers(chat.start(RAIN, [get_weather]).step()) == [("recorded", SMOLLM3)]
    assert server.requests == []
    assert writers(chat.ask(OWN)) == [("live", "big")]


def test_a_preferred_model_takes_no_other_models_recording(choose, server):
    model = connect(prefer="smollm3")
    with pytest.raises(NoReplyError, match="or to get a live model"):
        Chat(model).ask(RECORDED, tools=TOOLS)
    assert lessons_behind(model)  # so the stepper offers one
    choose()
    server.replies = [ANSWER]
    assert writers(Chat(model).ask(RECORDED, tools=TOOLS)) == [("live", "big")]


@pytest.mark.parametrize(
    "other",
    [
        {"provider": "recorded"},
        {"provider": "ollama"},
        {"model": "smollm2"},
        {"base_url": "http://localhost/v1"},
        {"api_key": "sk-0123456789"},
        {"api": "responses"},
    ],
)
def test_prefer_is_refused_beside_another_choice(other):
    with pytest.raises(ModelError, match="prefer= .* takes no provider, model, URL, key or API"):
        connect(prefer="smollm3", **other)


def test_an_unknown_model_cannot_be_preferred():
    with pytest.raises(ModelError, match="no recordings of 'big'. The course has smollm2 and"):
        connect(prefer="big")


def test_an_evaluation_that_leaves_a_preferred_model_is_all_live(server, choose):
    choose()
    server.policy = lambda body: ANSWER
    designs = {"recorded": TOOLS, "new": Variant(TOOLS, "Be brief.")}
    measured = evaluate(designs, [(RECORDED, "get_current_time")], connect(prefer="smollm2"))
    assert [one.written_by for one in measured.outcomes()] == [[("live", "big")]] * 2
    assert "big was asked for the recorded ones too" in repr(measured)


def asking(*questions):
    return lambda model: [Chat(model).ask(one, tools=TOOLS) for one in questions]


def test_a_comparison_that_is_all_recorded_asks_no_live_model(server, choose, capsys):
    choose()
    (talk,) = on_one_model(asking(RECORDED), prefer="smollm2")
    assert (writers(talk), server.requests) == ([("recorded", SMOLLM2)] * 2, [])
    assert capsys.readouterr().out.endswith(f"[recorded: {SMOLLM2}]\n")
    server.replies = [ANSWER]
    assert writers(talk.say(OWN).run())[-1] == ("live", "big")


def test_a_comparison_with_one_miss_is_all_live_and_asks_each_once(server, choose, capsys):
    choose()
    server.policy = lambda body: ANSWER
    talks = on_one_model(asking(RECORDED, OWN), prefer="smollm2")
    assert (list(map(writers, talks)), len(server.requests)) == ([[("live", "big")]] * 2, 2)
    assert capsys.readouterr().out.endswith("[not all recorded, so every reply is live: big]\n")


def test_a_comparison_with_a_miss_and_no_live_model_offers_one():
    with pytest.raises(NoReplyError, match="or to get a live model"):
        on_one_model(asking(RECORDED, OWN), prefer="smollm2")
