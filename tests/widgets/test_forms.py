"""What is typed into the widgets, and where each fork stands in a script."""

import re
from datetime import date
from typing import Annotated

import pytest
from pressing import control, press, text, visible
from processes import free_port
from pydantic import Field
from samples import TOOLS, completion, entry

from toollab import Chat, call, connect, scripted, tool
from toollab.labs import Question, evaluate
from toollab.widgets import Failures, Inspector, LiveModel, Stepper
from toollab.widgets.key_field import KeyField


@tool(needs_approval=True, description="Pay.")
def pay(yuan: int):
    return "paid"


@tool(description="Book.")
def book(start: date, end: date, guests: Annotated[int, Field(ge=1)] = 1):
    return "booked"


def test_a_fork_does_not_use_up_the_originals_script():
    chat = Chat(scripted(call("pay", {"yuan": 5}), "Paid."))
    stepper = Stepper(chat.start("Pay.", tools=[pay]))
    control(stepper, "Your question").value = "Mine."
    press(stepper, "Ask", "Step", "Deny", "Step", "Reset", "Step", "Allow", "Step")
    assert [one["content"] for one in stepper.conversation.messages[2:]] == ["paid", "Paid."]


@pytest.mark.parametrize("stream", [False, True])
def test_conversations_take_turns_in_a_script_and_each_fork_keeps_to_its_own(stream):
    chat = Chat(scripted("a1", "b1", "a2", "b2"), stream=stream)
    first, second = chat.ask("a"), chat.ask("b")
    assert first.fork().say("more").run().answer == first.say("more").run().answer == "a2"
    assert second.fork(1).run().answer == "b1"
    assert second.say("more").run().answer == "b2"


@pytest.mark.parametrize(
    ("opener", "label"), [("Edit…", "To"), ("Take the model's seat", "Your words")]
)
def test_cancel_drops_the_text(opener, label):
    stepper = Stepper(Chat(scripted()).start("Hello."))
    press(stepper, opener)
    before, control(stepper, label).value = control(stepper, label).value, "abandoned"
    press(stepper, "Cancel", opener)
    assert control(stepper, label).value == before


@pytest.mark.parametrize("then_types", [False, True])
def test_the_form_fills_json_that_was_cleared(then_types):
    inspector = Inspector(book)
    control(inspector, "start").value = control(inspector, "end").value = "2026-07-16"
    control(inspector, "As JSON").value = " "
    if then_types:
        control(inspector, "guests").value = "2"
    press(inspector, "Run the tool")
    assert "booked" in text(inspector)


@pytest.mark.parametrize(
    ("arguments", "at_fault"),
    [
        ({"start": "soon", "end": "later"}, ["end", "start"]),
        ({"start": "soon", "end": "2026-07-16", "guests": 0}, ["guests", "start"]),
        ({"start": "soon"}, ["end", "start"]),
        ({"start": 5, "end": "2026-07-16", "guests": 0}, ["guests", "start"]),
    ],
)
def test_each_bad_argument_is_reported_once(arguments, at_fault):
    assert sorted(re.findall(r"Argument '(\w+)'", book.run(arguments).content)) == at_fault


def test_failures_opens_at_the_top_and_shows_whole_answers():
    answer = "Well. " * 100 + "The end."
    found = evaluate({"a": [book]}, [Question("Book.", "book")], scripted(answer))
    failures = Failures(found)
    shown = list(visible(failures))
    (table,) = [one for one in shown if answer in str(getattr(one, "value", ""))]
    assert shown.index(control(failures, "Open")) < shown.index(table)


def refusing(status):
    return lambda handler: handler.send_error(status)


@pytest.mark.parametrize(
    ("kind", "url", "key", "reply", "field"),
    [
        ("own server", "", "", None, "The URL field"),
        ("own server", "localhost:8000", "", None, "The URL field"),
        ("own server", "http://me:pw@127.0.0.1/v1", "", None, "the Key field"),
        ("own server", "closed", "", None, "Check the URL"),
        ("own server", "ours", "sk-wrong", refusing(401), "the Key field"),
        ("own server", "ours", "", refusing(404), "the Model field"),
        ("own server", "no /v1", "", refusing(404), "The URL field does not end in /v1"),
        ("own server", "ours", "", refusing(500), "Try again"),
        ("hosted", "", "", None, "the Key field"),
    ],
)
def test_the_live_model_forms_errors_name_its_own_fields(
    unset, server, kind, url, key, reply, field
):
    server.replies = [reply]
    form = LiveModel(unset)
    press(form, "Get a live model")
    form._kind.value = kind
    known = {"ours": server.url, "closed": f"http://127.0.0.1:{free_port()}/v1"}
    known["no /v1"] = server.url.removesuffix("/v1")
    form._url.value = known.get(url, url)
    next(one for one in visible(form) if isinstance(one, KeyField)).typed = key
    press(form, "Use it")
    assert field in form.problem.value
    assert not re.search(r"TOOLLAB_|_API_KEY|base_url|toollab model|the step", form.problem.value)


def test_qwen_takes_the_url_of_a_region(unset, server):
    server.replies = [refusing(401), completion(entry("a", "get_current_time", "{}"))]
    form = LiveModel(unset)
    press(form, "Get a live model")
    form._kind.value = "own server"
    control(form, "URL").value = "http://127.0.0.1:9/typed-for-another"
    form._kind.value, form._provider.value = "hosted", "qwen"
    assert (control(form, "URL").value, "dashscope" in form._url.placeholder) == ("", True)
    control(form, "URL").value = server.url
    next(one for one in visible(form) if isinstance(one, KeyField)).typed = "key-of-qwen"
    press(form, "Use it")
    assert "only in its own region" in form.problem.value
    press(form, "Use it")
    assert str(connect().live.client.base_url) == f"{server.url}/"
    assert server.requests[-1]["model"] == "qwen3.7-plus"


def test_a_learner_who_chose_the_shared_model_follows_it(unset, server, monkeypatch):
    server.replies = [completion(entry("a", "get_current_time", "{}"))]
    shared = {"SHARED_SERVER": "1", "DEFAULT_BASE_URL": server.url, "DEFAULT_MODEL": "first"}
    for name, value in shared.items():
        monkeypatch.setenv(f"TOOLLAB_{name}", value)
    press(LiveModel(unset), "Get a live model", "Use it")
    monkeypatch.setenv("TOOLLAB_DEFAULT_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setenv("TOOLLAB_DEFAULT_MODEL", "moved")
    model = connect()
    assert (model.source, model.live.name) == ("recorded-first", "moved")
    assert model.live.client.base_url.port == 9


def test_a_fork_whose_call_was_edited_goes_on_after_that_call():
    original = Chat(scripted(call("double", {"n": 1}), "Done.")).start("go", TOOLS).step()
    edited = {"role": "assistant", "tool_calls": [call("double", {"n": 5}, id="mine")]}
    fork = original.fork(1).add(edited).run()
    assert [one["content"] for one in fork.messages[2:]] == ["10", "Done."]
    assert [one["content"] for one in original.run().messages[2:]] == ["2", "Done."]


def test_a_reply_by_hand_uses_up_none_that_has_not_been_given():
    chat = Chat(scripted("First.", "Second."))
    opening = chat.start("a").add({"role": "assistant", "content": "Mine."}).say("b")
    assert [opening.fork().run().answer for _ in range(2)] == ["First.", "First."]
