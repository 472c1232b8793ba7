"""Saving from inside a widget, in real JupyterLab."""

from contextlib import contextmanager

import pytest
from browser import IMPORTS, button, show, wait_until
from every_control import CODE, open_every_panel, save_from_and_leave_each, undo_in_each_text_box
from playwright.sync_api import expect

pytestmark = pytest.mark.exhaustive
LONDON = 'Stepper(Chat(connect()).start("What time is it in London?", tools=[get_current_time]))'
CHANGED = ".lm-TabBar-tab.jp-mod-dirty"


def saved(home, name):
    return (home / f"toollab-lessons/{name}.ipynb").read_text(encoding="utf-8")


def test_each_control_saves_and_can_be_left(page, url, home):
    page.set_viewport_size({"width": 1280, "height": 5000})  # JupyterLab draws only what is in view
    show(page, url, home, "controls", ["0", CODE, "0"])
    open_every_panel(page)
    page.locator(".cm-content").last.fill("import time; time.sleep(600)")  # no save waits for it
    page.keyboard.press("Control+Enter")
    expect(page.locator(".jp-StatusBar-Widget")).to_contain_text("| Busy")

    @contextmanager
    def after_a_change(number):
        page.locator(".cm-content").first.fill(f"answer_{number}_")
        yield
        wait_until(page, lambda: f"answer_{number}_" in saved(home, "controls"))
        expect(page.locator(CHANGED)).to_have_count(0)

    save_from_and_leave_each(page, after_a_change)
    undo_in_each_text_box(page)


def test_a_move_by_keyboard_is_a_change_and_is_saved(page, url, home):
    stepper = show(page, url, home, "moves", [IMPORTS, LONDON, "0"])
    question = stepper.get_by_label("Your question")
    question.fill("Is this one mine?")
    for control, key, cards in [
        (button(stepper, "Step"), "Space", 2),
        (stepper.get_by_label("Try another"), "ArrowDown", 1),
        (stepper.get_by_label("Showing"), "ArrowUp", 2),
        (question, "Enter", 1),
    ]:
        control.press("Meta+s")
        expect(page.locator(CHANGED)).to_have_count(0)
        control.press(key)
        expect(stepper.locator(".tl-card")).to_have_count(cards)
        expect(page.locator(CHANGED)).to_have_count(1)

    page.keyboard.type("And this one?\n")
    page.keyboard.press("Control+s")  # before the kernel has drawn it
    wait_until(page, lambda: "And this one?" in saved(home, "moves"))


def test_a_move_during_a_save_is_still_a_change(page, url, home):
    stepper, waiting = show(page, url, home, "during", [IMPORTS, LONDON, "0"]), []

    def hold_a_save(route):
        waiting.append(route) if route.request.method == "PUT" else route.continue_()

    page.route("**/api/contents/during.ipynb*", hold_a_save)
    page.keyboard.press("Control+s")
    wait_until(page, lambda: waiting)
    button(stepper, "Step").press("Enter")
    expect(stepper.locator(".tl-card")).to_have_count(2)
    waiting[0].continue_()
    expect(page.get_by_text("Saving completed")).to_be_visible()
    expect(page.locator(CHANGED)).to_have_count(1)
