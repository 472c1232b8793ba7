"""Lesson 21's widget, wherever the website shows it, and the keys in each widget that runs."""

import json
from contextlib import contextmanager

import every_control
import pytest
from browser import wait_until
from edition import NOTEBOOK, open_lesson, run_new_cell, set_source, wait_until_saved
from playwright.sync_api import expect
from token_controls import CODE, press_everything

pytestmark = pytest.mark.edition
# The edition also saves by itself, which must not pass for the key's doing.
COUNT_SAVES = """window.saves = 0;
jupyterapp.commands.commandExecuted.connect((_, { id }) => (saves += id === "docmanager:save"))"""
STORED = """jupyterapp.serviceManager.contents.get("playground.ipynb", { content: true })
  .then((file) => file.content.cells)"""


@pytest.mark.parametrize("name", ["index.html", "notebooks/21_inside_the_model.html"])
def test_on_a_page_that_is_opened_from_a_folder(tab, built, name):
    tab.goto(f"{built.as_uri()}/{name}")
    press_everything(tab, tab.locator(".tl-tokens", has=tab.get_by_role("checkbox")).first)


def test_after_back_the_controls_and_the_tokens_agree(tab, site):
    tab.goto(f"{site}/index.html")
    widget = tab.locator(".tl-tokens")
    widget.get_by_role("combobox").select_option(index=1)
    widget.get_by_role("checkbox").first.check()
    widget.get_by_role("slider").fill("2")
    tab.get_by_role("link", name="Lesson 21", exact=True).click()
    tab.go_back()
    chosen = [widget.get_by_role("combobox"), *widget.get_by_role("checkbox", checked=True).all()]
    shown = json.loads(widget.locator(".tl-reply:visible").get_attribute("data-key"))
    assert shown == [control.input_value() for control in chosen]
    temperature = float(widget.get_by_role("slider").input_value())
    expect(widget.locator(".tl-heat")).to_have_text(f"{temperature:.1f}")


def test_in_the_browser_edition(tab, site):
    tab.set_viewport_size({"width": 1280, "height": 5000})  # JupyterLab draws only what is in view
    open_lesson(tab, site, "playground.ipynb")
    run_new_cell(tab, "\n".join(CODE))
    press_everything(tab, tab.locator(".tl-widget .tl-tokens"))
    assert_the_keys_work(tab)  # here, since Python takes long to load


def assert_the_keys_work(tab):
    tab.evaluate(f"{NOTEBOOK}.model.sharedModel.deleteCellRange(1, {NOTEBOOK}.model.cells.length)")
    run_new_cell(tab, every_control.CODE)
    every_control.open_every_panel(tab)
    tab.evaluate(COUNT_SAVES)

    @contextmanager
    def after_a_change(number):
        set_source(tab, 0, f"answer_{number}_")
        yield
        assert tab.evaluate("saves") == number + 1
        wait_until_saved(tab)
        assert f"answer_{number}_" in tab.evaluate(STORED)[0]["source"]

    every_control.save_from_and_leave_each(tab, after_a_change, one_of_each_kind=True)
    every_control.undo_in_each_text_box(tab)
    tab.get_by_label("Your question").first.press_sequentially("Mine?\n")
    wait_until(tab, lambda: "Mine?" in json.dumps(tab.evaluate(STORED)))  # as it is a change
