import json
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pressing import control, press, text
from samples import TOOLS, entry, results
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
        ([USER, result("a")], 2, "not waiting"),
        ([USER, asks("a"), result("a"), result("a")], 4, "not waiting"),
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
    data = json.loads((Path(__file__).with_name("stored") / "conversation-2.json").read_bytes())
    again = Chat(scripted()).from_dict(data).to_dict()
    assert again["messages"] == data["messages"]
    for old, new in zip(data["steps"], again["steps"], strict=True):
        assert old.items() <= new.items()
    del data["steps"][3]["fault"]
    with pytest.raises(ValueError, match="damaged conversation, at message 4"):
        Chat(scripted()).from_dict(data)


ODD = st.sampled_from([None, "", "a", 7, [], [7], {}, parts("x"), [{"type": 7}], [{"id": "a"}]])
MESSAGES = st.builds(
    lambda sound, changes: sound | changes,
    st.sampled_from([USER, ANSWER, asks("a"), asks("a", "b"), result("a"), result("b")]),
    st.dictionaries(
        st.sampled_from(["role", "content", "tool_calls", "tool_call_id"]), ODD, max_size=1
    ),
)


@settings(max_examples=60)
@given(st.lists(MESSAGES, max_size=5))
def test_any_log_opens_saves_shows_and_sends_only_what_is_valid(rest):
    conversation = opened([USER, *rest], "done")
    assert conversation.chat.from_dict(conversation.to_dict()).cards == conversation.cards
    if not conversation.fault and not conversation.done:
        check_chat(conversation.fork().run().steps[-1].request)
    view = Stepper(conversation)
    control(view, "Request and reply").value = True
    for _ in rest:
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
