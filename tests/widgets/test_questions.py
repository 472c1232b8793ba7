"""A question of the learner's own: the box, the message for a miss, and the way to a live model."""

import json
import stat
import sys

import ipywidgets
import pytest
from pressing import control, press, text, visible
from samples import completion, entry

from toollab import Chat, NoReplyError, connect, scripted, tool
from toollab.connecting.settings import read_settings
from toollab.course import get_current_time, get_weather, on_purpose
from toollab.ollama.server import Ollama, Progress
from toollab.widgets import LiveModel, Stepper, go_on
from toollab.widgets.key_field import KeyField

pytestmark = pytest.mark.usefixtures("unset")
OWN, KEY = "What time is it in Lisbon?", "sk-typed-0123456789"
CLOCK = completion(entry("a", "get_current_time", "{}"))


def london(model=None):
    chat = Chat(model or connect())
    return Stepper(chat.start("What time is it in London?", tools=[get_current_time]))


def ask(view, question, button="Ask"):
    control(view, "Your question").value = question
    press(view, button)


def labels(view):
    return [getattr(part, "description", "") for part in visible(view)]


def choose(view, kind):
    (kinds,) = [x for x in visible(view) if isinstance(x, ipywidgets.RadioButtons)]
    kinds.value = kind


def type_key(view, key):
    (field,) = [x for x in visible(view) if isinstance(x, KeyField)]
    field._handle_custom_msg({"key": key}, [])


def test_a_typed_question_and_a_follow_up_each_get_a_fork():
    view = london(scripted("One.", "Two."))
    original = view.conversation
    assert control(view, "Follow up").disabled
    ask(view, " ")
    assert "Type a question first." in text(view)
    ask(view, " Mine? ")
    press(view, "Step")
    ask(view, "And?", "Follow up")
    press(view, "Step")
    assert [x["content"] for x in view.conversation.messages] == ["Mine?", "One.", "And?", "Two."]
    assert len(original.messages) == 1


def test_the_recorded_questions_and_follow_ups_are_offered():
    view = london()
    press(view, "Run to end")
    control(view, "Try another").label = "Follow up: And in Tokyo?"
    press(view, "Run to end")
    assert view.conversation.messages[4]["content"] == "And in Tokyo?"
    assert view.conversation.steps[-1].source == "recorded"
    control(view, "Try another").label = "What time is it in Paris?"
    press(view, "Run to end")
    assert "Europe/Paris" in text(view)
    assert view.conversation.done


def test_another_question_leaves_the_seat():
    view = london()
    ask(view, OWN)
    press(view, "Step")
    assert {"Your move", "Get a live model"} <= set(labels(view))
    control(view, "Try another").label = "What time is it in Shanghai?"
    assert not {"Your move", "Get a live model"} & set(labels(view))


@pytest.mark.parametrize("make", [scripted, lambda: connect("recorded")])
def test_no_live_model_is_offered_where_it_would_not_be_asked(make):
    view = london(make())
    ask(view, OWN)
    press(view, "Step")
    assert "Your move" in labels(view)
    assert "Get a live model" not in labels(view)


@pytest.mark.parametrize(("move", "messages"), [("Step", 2), ("Run to end", 4)])
def test_the_button_asks_first_and_carries_on_with_the_move_that_missed(computer, move, messages):
    view = london()
    ask(view, OWN)
    press(view, move, "Get a live model")
    assert "25 MB, from conda-forge" in text(view)
    assert "2.5 GB" in text(view)
    choose(view, "toollab-smollm2")
    assert "3.4 GB" in text(view)
    assert computer.fetched == []
    press(view, "Download and use it")
    assert len(view.conversation.messages) == messages
    assert "live: toollab-smollm2" in text(view)
    assert "Get a live model" not in labels(view)


def test_it_shows_progress_and_resumes_after_an_interrupt(computer, unset, monkeypatch):
    def interrupted(self, model, report):
        report(Progress("Downloading.", 500_000_000, 2_500_000_000))
        shown.append(text(view))
        raise KeyboardInterrupt

    view, shown = london(), []
    ask(view, OWN)
    with monkeypatch.context() as patch:
        patch.setattr(Ollama, "pull", interrupted)
        press(view, "Step", "Get a live model", "Download and use it")
    assert "500 of 2,500 MB" in shown[0]
    assert "Interrupted." in text(view)
    assert not (unset / ".env").exists()
    press(view, "Resume")
    assert view.conversation.steps[-1].source == "live"


def test_a_stopped_model_can_be_started_from_the_step_that_needs_it(computer, unset):
    (unset / ".env").write_text("TOOLLAB_PROVIDER=ollama\nTOOLLAB_RECORDED_FIRST=1")
    view = london()
    ask(view, OWN)
    press(view, "Step")
    assert "The connection to" in text(view)
    press(view, "Get a live model", "Download and use it")
    assert view.conversation.steps[-1].source == "live"


def test_a_key_goes_to_the_settings_and_to_no_widget(computer, unset, server):
    refusal = {"error": {"message": f"{KEY} is wrong"}}
    server.replies = [lambda handler: handler.send(401, refusal), CLOCK]
    (unset / ".env").write_text("TOOLLAB_API_KEY=for-another-server")
    view, states = LiveModel(), []
    press(view, "Get a live model")
    choose(view, "own server")
    control(view, "URL").value = server.url
    type_key(view, KEY)
    for said in ("401", "The live model is ready"):
        press(view, "Use it")
        assert said in text(view)
        states.append(json.dumps(ipywidgets.Widget.get_manager_state(), default=str))
    assert KEY not in str(states)
    assert [x["authorization"] for x in server.headers] == [f"Bearer {KEY}"] * 2
    assert connect().live.client.api_key == KEY
    assert "for-another-server" in (unset / ".env").read_text()
    assert sys.platform == "win32" or stat.S_IMODE((unset / ".env").stat().st_mode) == 0o600


def test_a_key_never_follows_the_learner_to_another_server(computer, unset, server):
    server.replies = [CLOCK]
    (unset / ".env").write_text("TOOLLAB_API_KEY=for-another-server")
    view = LiveModel()
    press(view, "Get a live model")
    choose(view, "hosted")
    assert "may charge" in text(view)
    type_key(view, KEY)
    choose(view, "own server")
    control(view, "URL").value = server.url
    press(view, "Use it")
    assert server.headers[0]["authorization"] == "Bearer no-key-needed"
    assert "TOOLLAB_API_KEY" not in read_settings().variables


def test_a_choice_that_the_environment_would_overrule_is_not_offered(monkeypatch):
    monkeypatch.setenv("TOOLLAB_PROVIDER", "recorded")
    view = LiveModel()
    press(view, "Get a live model")
    assert "TOOLLAB_PROVIDER is set" in text(view)
    assert "Download and use it" not in labels(view)


def test_a_miss_says_what_differs_what_is_recorded_and_how_to_go_on():
    with pytest.raises(NoReplyError) as caught:
        Chat(connect()).ask(OWN, tools=[get_current_time])
    (shown,) = caught.value._render_traceback_()
    assert f'yours:    "{OWN}"' in shown
    assert 'Recorded for these tools: "What time is it in ' in shown
    assert "go_on()" in shown
    assert len(shown.splitlines()) <= 8
    with pytest.raises(NoReplyError, match="definition of get_weather(.|\n)*No question is"):
        Chat(connect()).ask("Is it raining in Shenzhen?", [tool(get_weather, description="Mine.")])


def test_go_on_opens_the_conversation_that_missed(monkeypatch):
    monkeypatch.setattr(sys, "last_value", None, raising=False)
    assert isinstance(go_on(), LiveModel)
    with on_purpose():
        Chat(connect()).ask(OWN, tools=[get_current_time])
    view = go_on()
    assert view.conversation.messages == [{"role": "user", "content": OWN}]
    assert {"Your move", "Get a live model"} <= set(labels(view))
