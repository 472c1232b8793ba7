"""What the Tokens widget says. tests/e2e/jupyterlab/test_token_controls.py presses it."""

import re

import pytest
from long_conversations import after_turns
from pressing import control, press, sent_to_the_page, text
from samples import TOOLS, completion, entry, logprob, with_tokens

from toollab import Chat, connect, scripted
from toollab.widgets import Stepper, Tokens

ASK = {"logprobs": True}
A_CALL = [entry("a", "ping", "{}")]


def tokens_in(stepper):
    return stepper._tokens.children[0].reply.value


def replies_drawn(stepper):
    return set(re.findall(r"·r(\d+)t", tokens_in(stepper)))


@pytest.fixture
def reply(server):
    def live(sent, options=ASK):
        server.replies = [sent]
        chat = Chat(connect(base_url=server.url, model="m"), request_options=options)
        return chat.start("Go.").step()

    return live


@pytest.mark.parametrize(
    ("tokens", "calls", "decides", "words"),
    [
        ([logprob("<tool_call>", 0.57)], A_CALL, "&lt;tool_call&gt;", "57%"),
        ([logprob("I", 0.6, {"I": 0.6, "<tool_call>": 0.15})], [], "I", "15%"),
        ([logprob("OK", 0.9), logprob("<tool_call>", 0.4)], A_CALL, "&lt;tool_call&gt;", "40%"),
        ([logprob("<", 0.7), logprob("tool", 1), logprob("_call>", 1)], A_CALL, "&lt;", "70%"),
        (
            [*(logprob(x, 1) for x in ("<think>", "<tool_call>", "</think>", "\n"))]
            + [logprob("No", 0.5, {"No": 0.5, "<tool_call>": 0.25})],
            [],
            "No",
            "25%",
        ),
        ([logprob("Hi", 0.9, {"Hi": 0.9, "Yo": 0.02})], [], "Hi", "too low to be listed"),
        ([logprob("Hi", 0.5, {"Hi": 0.5, "<": 0.3})], [], "Hi", "too low to be listed"),
        ([logprob("{", 0.9, {"{": 0.9, "<": 0.1})], A_CALL, "{", "not known"),
        ([logprob("Hi", 0.9)], [], "Hi", "not known"),
    ],
)
def test_the_deciding_token_and_the_chance_of_a_call(reply, tokens, calls, decides, words):
    widget = Tokens(reply(with_tokens(*tokens, calls=calls)))
    assert f"Chance of a call: {words}" in repr(widget)
    assert f"<code>{decides}</code><i>▲ decides" in widget.static_html()


def test_it_says_why_there_are_none(reply):
    plain = completion(content="Hi.")
    assert "the server gave no logprobs for this reply of m" in repr(Tokens(reply(plain)))
    assert '{"logprobs": True' in repr(Tokens(reply(plain, options=None)))
    assert "not replied yet" in repr(Tokens(Chat(scripted()).start("Go.")))
    made_up = Chat(scripted(with_tokens(logprob("Hi", 0.5)))).ask("Go.")
    assert "only a real model" in repr(Tokens(made_up))
    assert "50%" not in repr(Tokens(made_up)) + Tokens(made_up).static_html().split("</style>")[-1]


def test_a_hosted_providers_chance_of_a_call_is_not_known(server):
    server.replies = [with_tokens(logprob("Hi", 0.9, {"Hi": 0.9, "Yo": 0.02}))]
    chat = Chat(connect("deepseek", base_url=server.url, api_key="k"), request_options=ASK)
    assert "Chance of a call: not known. A hosted" in repr(Tokens(chat.ask("Go.", TOOLS)))


def test_lesson_21s_stepper_has_its_reply_and_says_why_it_has_no_tokens(unset, server):
    choice = f"TOOLLAB_PROVIDER=groq\nTOOLLAB_BASE_URL={server.url}\nTOOLLAB_RECORDED_FIRST=1"
    (unset / ".env").write_text(f"{choice}\nGROQ_API_KEY=k")
    server.provider, server.replies = "groq", [completion(content="Take a coat.")]
    stepper = Stepper(Chat(connect(), request_options=ASK).start("Is Oslo cold?", TOOLS))
    press(stepper, "Step")
    control(stepper, "Tokens").value = True
    assert "Take a coat." in text(stepper)
    assert "the server refused to give logprobs" in tokens_in(stepper)


def test_a_token_and_a_label_stay_text(reply):
    evil = '"><img src=x onerror=alert(1)>'
    html = Tokens({(evil, evil): reply(with_tokens(logprob(evil, 0.5, {evil: 0.5})))}).static_html()
    assert "<img" not in html


@pytest.mark.parametrize("given", ["text", {"a": "text"}, None])
def test_anything_else_is_refused(given):
    with pytest.raises(TypeError, match="Tokens needs a conversation"):
        Tokens(given)


def test_the_stepper_offers_them_only_where_they_were_asked_for(reply):
    assert Stepper(reply(completion(content="Hi."), None))._show_tokens.layout.display == "none"
    stepper = Stepper(reply(with_tokens(logprob("Hi", 0.5))))
    assert stepper._show_tokens.layout.display is None
    stepper._show_tokens.value = True
    assert "▲ decides · 50%" in tokens_in(stepper)


def test_the_stepper_draws_the_reply_that_is_chosen_and_follows_the_newest():
    stepper = Stepper(after_turns(3))
    control(stepper, "Tokens").value = True
    assert replies_drawn(stepper) == {"3"}
    control(stepper, "Reply").label = "Message 2"
    assert replies_drawn(stepper) == {"1"}
    press(stepper, "Back")  # which hides only a result
    assert replies_drawn(stepper) == {"1"}
    press(stepper, "Step", "Step")
    assert (control(stepper, "Reply").label, replies_drawn(stepper)) == ("Message 8", {"4"})
    press(stepper, "Reset")
    assert "has not replied yet" in tokens_in(stepper)
    press(stepper, "Step")
    assert replies_drawn(stepper) == {"1"}


def test_a_step_sends_the_page_no_earlier_replys_tokens():
    stepper = Stepper(after_turns(3))
    control(stepper, "Tokens").value = True
    with sent_to_the_page() as messages:
        press(stepper, "Step", "Step")
    assert re.findall(r"<code>·r(\d+)t1<", str(messages)) == ["4"]
