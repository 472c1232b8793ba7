"""Lesson 21's widget, by mouse and keyboard, in JupyterLab and with no kernel."""

import pytest
from browser import IMPORTS, button, show
from playwright.sync_api import expect

from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.lesson_files import read_lesson
from toollab.widgets.tokens import SCRIPT

CELLS = read_lesson(shipped_lessons() / "21_inside_the_model.ipynb").cells
(CLAUSES,) = [cell for cell in CELLS if cell.source.endswith("Tokens(replies)")]


def column(widget, number):
    cells = widget.locator(f"tbody td:nth-child({number})").all_inner_texts()
    return [int(text.strip("<>%")) for text in cells]


def press_everything(page, widget):
    verdict, chosen = widget.locator(".tl-box:visible"), widget.get_by_role("option", selected=True)
    chosen = chosen.filter(has=page.locator("code"))
    before = verdict.inner_text()
    widget.get_by_label("Use for any question about a trip.").check()
    expect(verdict).not_to_have_text(before)
    expect(chosen).to_contain_text("<tool_call>")
    expect(chosen).to_contain_text("decides")

    own, shares = column(widget, 2), column(widget, 3)
    assert f"Chance of a call: {own[0]}%" in verdict.inner_text()
    slider = widget.get_by_role("slider")
    slider.press("Home")
    assert column(widget, 3) == [100, 0, 0, 0, 0]
    slider.press("End")
    assert column(widget, 3)[0] < own[0] <= shares[0]
    assert column(widget, 2) == own
    expect(widget).to_contain_text("The server gave only these few")

    written = widget.locator("tbody tr", has=page.locator("b:visible"))
    slider.press("Shift+Tab")
    for key, token in [("ArrowRight", "↵"), ("ArrowRight", '{"'), ("Home", "<tool_call>")]:
        page.keyboard.press(key)
        expect(chosen).to_be_focused()
        expect(written.locator("code")).to_have_text(token)
    widget.get_by_role("option", name="_weather").click()
    expect(written.locator("code")).to_have_text("_weather")


def test_in_jupyterlab(page, url, home):
    starts = ("import json", "CHANCES", "CLAUSES", "sets")
    code = [x.source for x in CELLS if x.cell_type == "code" and x.source.startswith(starts)]
    press_everything(page, show(page, url, home, "tokens", code))


@pytest.mark.parametrize("has_the_script", [True, False])
def test_the_saved_view(page, has_the_script):
    page.set_content(CLAUSES.outputs[0].data["text/html"])
    widget = page.locator(".tl-tokens")
    if has_the_script:  # as on the website
        page.add_script_tag(path=SCRIPT)
        widget.evaluate("(root) => wakeTokens(root)")
        press_everything(page, widget)
    else:
        expect(widget.locator(".tl-decides:visible")).to_have_count(1)
        expect(widget.locator("input:enabled, select:enabled")).to_have_count(0)


def test_the_stepper_opens_it_for_each_reply(page, url, home):
    code = """chat = Chat(connect(), request_options={"logprobs": True, "top_logprobs": 5})
Stepper(chat.start("Is it raining in Shenzhen?", [get_weather]))"""
    stepper = show(page, url, home, "stepper-tokens", IMPORTS + code)
    button(stepper, "Run to end").click()
    button(stepper, "Tokens").click()
    menu = stepper.get_by_label("Reply", exact=False).and_(stepper.locator("fieldset select"))
    expect(menu).to_have_value("Message 4")
    menu.select_option("Message 2")
    expect(stepper.locator(".tl-decides:visible")).to_contain_text("<tool_call>")
