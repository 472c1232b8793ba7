"""Lesson 21's widget, by mouse and keyboard, in JupyterLab and as it is saved."""

from browser import IMPORTS, button, show
from playwright.sync_api import expect
from token_controls import CLAUSES, CODE, press_everything


def test_in_jupyterlab(page, url, home):
    press_everything(page, show(page, url, home, "tokens", CODE))


def test_the_saved_view_offers_no_dead_control(page):
    page.set_content(CLAUSES.outputs[0].data["text/html"])
    widget = page.locator(".tl-tokens")
    expect(widget.locator(".tl-decides:visible")).to_have_count(1)
    expect(widget.locator("input:enabled, select:enabled")).to_have_count(0)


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
