import json
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pressing import control, press, text
from samples import ROOT, TOOLS, as_format_3, entry, results
from strict_server import check_chat

from toollab import Chat, call, scripted
from toollab.widgets import Stepper

USER, ANSWER = {"role": "user", "content": "go"}, {"role": "assistant", "content": "hi"}


def asks(*ids, arguments="{}"):
    return {"role": "assistant", "tool_calls": [entry(one, "ping", arguments) for one in ids]}


def result(call_id, content="pong"):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def opened(log, *replies):
    return Chat(scripted(*replies), system="unused").from_messages(log, TOOLS)


def parts(*texts):
    return [{"type": "text", "text": one} for one in texts]


def test_a_sound_log_in_any_dress_goes_on():
    sdk = scripted(call("ping", id="a")).client.chat.completions.create(model="", messages=[USER])
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    log = [
        {"role": "developer", "content": parts("Be", "brief.")},
        ANSWER,
        {"role": "user", "content": [*parts("Look:"), picture], "sent_at": 5},
        sdk.choices[0].message,
        result("a", parts("first")),
        sdk.choices[0].message.model_dump(),  # the same id again, and many a None
        result("a", "second"),
        {"role": "assistant", "function_call": {"name": "ping", "arguments": "{}"}},
        {"role": "function", "name": "ping", "content": "third"},
        {"role": "system", "content": "Hurry."},
    ]
    before = deepcopy(log)
    conversation = opened({"model": "m", "messages": log}, "done")
    assert {step.source for step in conversation.steps} == {"imported"}
    assert conversation.messages[0] == {"role": "system", "content": "Be\nbrief."}
    assert conversation.messages[2] == {"role": "user", "content": "Look:\n[image_url]"}
    assert "image_url" in conversation.steps[2].repairs[0]
    assert results(conversation) == ["first", "second", "third"]
    check_chat(conversation.next_request())
    assert conversation.run().answer == "done"
    assert log == before


def test_a_long_log_does_not_use_up_the_rounds():
    rounds = [message for n in range(20) for message in (asks(f"c{n}"), result(f"c{n}"))]
    assert opened([USER, *rounds, asks("last")], "done").run().answer == "done"


@pytest.mark.parametrize(
    ("log", "number", "words"),
    [
        ([USER, asks("a", "b"), result("a"), USER], 4, "before the result of b"),
        ([USER, asks("a"), ANSWER], 3, "before the result of a"),
        ([USER, result("a")], 2, "No call is waiting"),
        ([USER, asks("a"), result("a"), result("a")], 4, "No call is waiting"),
        ([USER, asks("a"), result(None)], 3, "Waiting: a"),
        ([USER, asks("a"), result("a", {"sky": "fog"})], 3, "must be text"),
        ([USER, asks("a", arguments='{"n":')], 2, "not valid JSON"),
        ([USER, asks("a", arguments={})], 2, "as JSON text"),
        ([USER, asks("a", "a")], 2, "repeated call id"),
        ([USER, ANSWER | {"tool_calls": "ping"}], 2, "unreadable"),
        ([USER, ANSWER | {"tool_calls": 7}], 2, "unreadable"),
        ([USER, {"role": "assistant", "content": None}], 2, "no content"),
        ([USER, {"role": "model", "content": "hi"}], 2, "Its role is 'model'"),
        ([USER, "hi"], 2, "Its role is ''"),
    ],
)
def test_a_broken_log_opens_with_a_note_and_only_an_earlier_fork_is_sent(log, number, words):
    first = opened(log, "done")
    for broken in (first, first.chat.from_dict(first.to_dict(), TOOLS)):
        assert len(broken.messages) == len(log)
        assert words in broken.steps[number - 1].notes[0]
        for move in (broken.step, broken.fork(number).step, lambda one=broken: one.say("hi")):
            with pytest.raises(ValueError, match=rf"message {number}\..*fork\({number - 1}\)"):
                move()
    check_chat(broken.fork(number - 1).run().steps[-1].request)


def test_the_unanswered_call_is_marked_and_the_stepper_goes_on_from_it():
    view = Stepper(opened([USER, asks("a", "b"), result("a"), USER], "done"))
    assert "no result here for ping (b)" in view.conversation.steps[1].notes[0]
    assert "Nothing can be sent, because of message 4" in text(view)
    assert control(view, "Step").disabled
    press(view, "Back", "Go on from here", "Run to end")
    assert view.conversation.answer == "done"


@pytest.mark.parametrize(
    ("log", "words"),
    [
        ("[]", "json.loads"),
        ([], "from 1 to"),
        ([USER] * 10_001, "10,001"),
        ([USER, {1}], "Message 2"),
    ],
)
def test_what_is_no_log_is_refused(log, words):
    with pytest.raises(ValueError, match=words):
        opened(log)


def test_a_saved_log_of_format_2_opens_and_cannot_lose_its_fault():
    data = json.loads((ROOT / "tests/stored/conversation-2.json").read_bytes())
    again = as_format_3(Chat(scripted()).from_dict(data).to_dict())
    assert again["messages"] == data["messages"]
    for old, new in zip(data["steps"], again["steps"], strict=True):
        assert old.items() <= new.items()
    del data["steps"][3]["fault"]
    with pytest.raises(ValueError, match="damaged conversation, at message 4"):
        Chat(scripted()).from_dict(data)


def uses(*ids):
    content = [{"type": "tool_use", "id": one, "name": "ping", "input": {}} for one in ids]
    return {"role": "assistant", "content": [*parts("Wait."), *content]}


def told(*ids, **more):
    content = [{"type": "tool_result", "tool_use_id": x, "content": x} | more for x in ids]
    return {"role": "user", "content": content}


def item(call_id, **more):
    return {"type": "function_call", "call_id": call_id, "name": "ping", "arguments": "{}"} | more


def output(call_id):
    return {"type": "function_call_output", "call_id": call_id, "output": call_id}


DEVELOPER = {"role": "developer", "content": "Hurry."}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": []}
SAID = {
    "type": "message",
    "role": "assistant",
    "content": [{"type": "output_text", "text": "Wait."}],
}
THOUGHT = {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}]}


@pytest.mark.parametrize(
    "log",
    [
        {"system": parts("Hurry."), "messages": [USER, uses("a", "b"), told("b", "a")]},
        {"system": "Hurry.", "messages": [USER, THOUGHT, uses("a", "b"), told("b"), told("a")]},
        [DEVELOPER, USER, REASONING, SAID, item("a"), item("b"), output("b"), output("a")],
        {"instructions": "Hurry.", "input": [USER, item("a"), SAID, item("b"), *map(output, "ba")]},
        [DEVELOPER, USER, item("a"), item("b"), SAID, output("b"), REASONING, output("a")],
    ],
)
def test_the_other_two_formats_are_read(log):
    conversation = opened(log, "done")
    assert conversation.messages == [
        {"role": "system", "content": "Hurry."},
        USER,
        asks("a", "b") | {"content": "Wait."},
        result("b", "b"),
        result("a", "a"),
    ]
    check_chat(conversation.run().steps[-1].request)


@pytest.mark.parametrize(
    ("log", "words"),
    [
        ([USER, uses("a"), USER], "before the result of a"),
        ([USER, uses("a"), ANSWER], "before the result of a"),
        ([USER, uses("a", "b"), told("a"), ANSWER], "before the result of b"),
        ([USER, uses("a"), USER | {"content": parts("Well?") + told("a")["content"]}], "before"),
        ([USER, told("a")], "No call is waiting"),
        ([USER, item("a"), USER], "before the result of a"),
        ([USER, item("a"), SAID], "before the result of a"),
        ([USER, item("a", id="fc_1"), output("fc_1")], "No call is waiting"),
        ([USER, asks("a"), result("a"), asks("a"), result("call_0001")], "No call is waiting"),
    ],
)
def test_a_fault_is_found_in_any_format(log, words):
    assert words in opened(log).fault


def test_what_chat_completions_has_no_place_for_is_named():
    custom = {"type": "custom_tool_call", "call_id": "c", "name": "sql", "input": "select 1"}
    answered = output("c") | {"type": "custom_tool_call_output"}
    conversation = opened([USER, REASONING, {"type": "web_search_call"}, custom, answered, SAID])
    assert conversation.steps[1].calls[0].arguments == '{"input": "select 1"}'
    said = " ".join(conversation.steps[1].repairs)
    assert all(name in said for name in ("reasoning", "web_search_call", "custom_tool_call"))
    assert conversation.answer == "Wait."
    assert opened([USER, uses("a"), told("a", is_error=True)]).steps[2].result.is_error
    for cut in (item("a", status="incomplete"), uses("a") | {"stop_reason": "max_tokens"}):
        assert "cut off" in results(opened([USER, cut]).step())[0]
    assert opened([USER, SAID | {"id": "msg_1"}]).messages[1] == ANSWER | {"content": "Wait."}
    assert opened({"input": "go"}).messages == [USER]


@pytest.mark.parametrize(
    ("log", "name"),
    [
        ({"contents": [{"role": "user", "parts": [{"text": "go"}]}]}, "Gemini"),
        ([USER, {"role": "model", "parts": [{"functionCall": {"name": "ping"}}]}], "Gemini"),
        ([USER, ANSWER | {"content": [{"toolUse": {"name": "ping"}}]}], "Bedrock"),
        ([USER, ANSWER | {"content": [{"type": "tool-call", "toolName": "ping"}]}], "Vercel"),
        ([{"type": "human", "data": {"content": "go"}}], "LangChain"),
        ([{"kind": "request", "parts": [{"part_kind": "user-prompt"}]}], "Pydantic AI"),
        ([{"from": "human", "value": "go"}], "ShareGPT"),
        ([Path()], "pathlib"),
        (Chat(scripted()).start("go").to_dict(), "from_dict"),
    ],
)
def test_any_other_format_is_refused_by_name(log, name):
    with pytest.raises(ValueError, match=name):
        opened(log)


def test_each_result_stays_beside_its_call():
    two = {"role": "assistant", "tool_calls": [entry("a", "ping", "{}"), entry("b", "total", "{}")]}
    by_name = [{"role": "function", "name": name, "content": name} for name in ("total", "ping")]
    clash = two | {"tool_calls": [entry("a", "ping", "{}"), entry("call_0001", "total", "{}")]}
    log = [USER, two, *by_name, clash, result("call_0001", "total"), result("a", "ping"), DEVELOPER]
    first = opened(log, "done").run()
    again = first.chat.from_dict(first.to_dict())
    names = {asked.id: asked.name for step in again.steps for asked in step.calls}
    pairs = [
        (names[x["tool_call_id"]], x["content"]) for x in again.messages if x["role"] == "tool"
    ]
    assert pairs == [("total", "total"), ("ping", "ping")] * 2


ODD = st.sampled_from(
    [None, "", " ", "a", 7, [], [7], {}, parts("x"), [{"type": 7}], [{"id": "a"}], {"id": "a"}]
)
KEYS = ["role", "content", "tool_calls", "tool_call_id", "type", "call_id", "name", "arguments"]
MESSAGES = st.builds(
    lambda sound, changes: sound | changes,
    st.sampled_from(
        [USER, ANSWER, DEVELOPER, asks("a"), asks("a", "b"), result("a"), result("b")]
        + [uses("a"), told("a"), THOUGHT, item("a"), output("a"), REASONING, SAID]
    ),
    st.dictionaries(st.sampled_from([*KEYS, "function_call", "refusal"]), ODD, max_size=1),
)


@settings(max_examples=150)
@given(st.lists(MESSAGES, max_size=5))
def test_any_log_opens_saves_shows_and_sends_only_what_is_valid(rest):
    conversation = opened([USER, *rest], "done")
    assert conversation.chat.from_dict(conversation.to_dict()).cards == conversation.cards
    if not conversation.fault and not conversation.done:
        finished = conversation.fork().run()
        check_chat(finished.steps[-1].request)
        assert finished.chat.from_dict(finished.to_dict()).messages == finished.messages
    view = Stepper(conversation)
    control(view, "Request and reply").value = True
    for _ in conversation.messages[1:]:
        press(view, "Back")
        assert not view.problem.value


@pytest.mark.parametrize("kind", ["input_text", "output_text"])
def test_text_under_its_responses_name_is_kept(kind):
    log = [{"role": "user", "content": [{"type": kind, "text": "go"}]}]
    assert opened(log).messages == [USER]


def test_an_empty_list_of_calls_is_noted_and_left_out():
    conversation = opened([USER, ANSWER | {"tool_calls": []}, USER], "done")
    assert "OpenAI refuses" in conversation.steps[1].notes[0]
    assert conversation.run().steps[-1].request["messages"] == [USER, ANSWER, USER]


@pytest.mark.parametrize("log", [[USER | {"role": "human"}, ANSWER], [{"role": "system"}, USER]])
def test_a_fault_before_any_question_opens_and_offers_no_fork(log):
    conversation = opened(log)
    assert conversation.fault.endswith("Correct it in the log, and open that again.")
    assert "Correct it in the log" in repr(Stepper(conversation))


def test_a_log_with_no_question_opens_in_the_stepper():
    stepper = Stepper(opened([{"role": "system", "content": "Greet."}, ANSWER]))
    press(stepper, "Back")
    assert stepper.walk.cursor == 1


def test_a_log_can_have_a_typed_answer():
    @dataclass
    class Count:
        n: int

    chat = Chat(scripted('{"n": 2}'))
    assert chat.from_messages([USER], answer_type=Count).run().parsed == Count(2)
