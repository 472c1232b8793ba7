"""Lesson 21's widget, by mouse and keyboard, in JupyterLab and as it is saved."""

import pytest
from browser import IMPORTS, button, show
from playwright.sync_api import expect
from samples import logprob, with_tokens
from token_controls import CLAUSES, CODE, column, press_everything

from toollab import Step
from toollab.widgets.token_view import as_html
from toollab.widgets.tokens import SCRIPT


def test_in_jupyterlab(page, url, home):
    press_everything(page, show(page, url, home, "tokens", CODE))


def test_the_saved_view_offers_no_dead_control(page):
    page.set_content(CLAUSES.outputs[-1].data["text/html"])
    widget = page.locator(".tl-tokens")
    expect(widget.locator(".tl-decides:visible")).to_have_count(1)
    expect(widget.locator("input:enabled, select:enabled")).to_have_count(0)


@pytest.mark.parametrize(
    ("written", "listed", "unlisted"),
    [
        (0.56, {"a": 0.56, "b": 0.1}, [0.1, 0.1, 0.1, 0.04]),
        (0.04, {"b": 0.5, "c": 0.2}, [0.2, 0.06]),  # the written one is not among the likeliest
        (0.3, {}, [0.7]),
        (0.75, {"a": 0.75, "b": 0.25, "c": 1e-300}, []),
    ],
)
def test_the_unlisted_tokens_are_as_few_as_they_can_be(page, written, listed, unlisted):
    reply = Step("recorded", reply=with_tokens(logprob("a", written, listed)))
    page.set_content(as_html({("A reply",): reply}))
    page.add_script_tag(path=SCRIPT)
    page.locator(".tl-tokens").evaluate("(root) => wakeTokens(root)")
    groups = [*([chance] for chance in (listed | {"a": written}).values()), unlisted]
    for temperature in (0.1, 0.5, 1, 2):
        page.get_by_role("slider").fill(str(temperature))
        weights = [sum(chance ** (1 / temperature) for chance in group) for group in groups]
        wanted = [100 * weight / sum(weights) for weight in weights]
        assert column(page, 3) == pytest.approx(wanted, abs=1)


def test_the_stepper_opens_it_for_each_reply(page, url, home):
    code = """chat = Chat(connect(), request_options={"logprobs": True, "top_logprobs": 5})
Stepper(chat.start("Is it raining in Shenzhen?", [get_weather]))"""
    stepper = show(page, url, home, "stepper-tokens", IMPORTS + code)
    button(stepper, "Run to end").click()
    button(stepper, "Tokens").click()
    menu = stepper.get_by_label("Reply", exact=True)
    expect(menu).to_have_value("Message 4")
    stepper.get_by_role("slider").press("End")
    menu.press("ArrowUp")
    expect(stepper.locator(".tl-decides:visible")).to_contain_text("<tool_call>")
    expect(menu).to_be_focused()
    expect(stepper.get_by_role("slider")).to_have_value("2")
