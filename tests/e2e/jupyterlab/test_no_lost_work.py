"""Saving, resetting and typing in real JupyterLab, on a slow kernel too."""

import pytest
from browser import IMPORTS, button, menu, show, wait_until
from playwright.sync_api import expect

from toollab.cli import main

pytestmark = pytest.mark.exhaustive
LONDON = 'Stepper(Chat(connect()).start("What time is it in London?", tools=[get_current_time]))'


def make_busy(page):
    page.locator(".jp-CodeCell", has_text="time.sleep").locator(".cm-content").click()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".jp-StatusBar-Widget")).to_contain_text("| Busy")


def test_text_that_is_typed_while_the_kernel_is_busy_arrives_whole(page, url, home):
    cells = [IMPORTS + "import time; seconds = 0", LONDON, "time.sleep(seconds); seconds = 3"]
    stepper = show(page, url, home, "busy", cells)
    expect(page.locator(".jp-StatusBar-Widget")).to_contain_text("| Idle")
    make_busy(page)
    stepper.get_by_label("Your question").press_sequentially("What time is it in Oslo?")
    page.keyboard.press("Enter")
    expect(stepper.locator(".tl-card")).to_have_text("1. User asksWhat time is it in Oslo?")
    expect(stepper.get_by_label("Your question")).to_have_value("")

    button(stepper, "Take the model's seat").click()
    expect(stepper.get_by_label("Your words")).to_be_visible()
    make_busy(page)
    stepper.get_by_label("Your words").press_sequentially("It is late.")
    button(stepper, "Send as the model").dblclick()
    expect(stepper.locator(".tl-card").last).to_contain_text("It is late.written by you")


def test_jupyters_keys_work_after_tab(page, url, home):
    stepper = show(page, url, home, "tab", [IMPORTS, LONDON, "'next'"])
    button(stepper, "Run to end").press("Enter")
    expect(stepper).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Control+s")
    wait_until(page, lambda: "Model answers" in (home / "toollab-lessons/tab.ipynb").read_text())
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text("next")


@pytest.mark.parametrize("raises_in", [0, 1])
def test_a_saved_transcript_outlives_an_error_on_the_way_to_it(page, url, home, raises_in):
    name, cells = f"raises-{raises_in}", [IMPORTS, LONDON]
    broken = home / f"toollab-lessons/{name}.flag"
    cells[raises_in] = f"import os; assert not os.path.exists('{broken.name}')\n{cells[raises_in]}"
    stepper = show(page, url, home, name, cells)
    button(stepper, "Run to end").click()
    expect(stepper).to_contain_text("Done.")
    menu(page, "Kernel", "kernelmenu:shutdown")
    broken.touch()
    button(page, "Run the lesson to here").click()
    expect(page.get_by_text("This cell stopped the lesson.")).to_be_visible()
    expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text("AssertionError")
    expect(page.locator(".tl-card")).to_have_count(4)
    broken.unlink()
    button(page, "Run the lesson to here").click()
    expect(button(stepper, "Step")).to_be_focused()


@pytest.mark.parametrize(("lesson", "is_saved"), [("01", False), ("02", True)])
def test_an_open_tab_never_saves_over_a_lesson_that_was_reset(page, url, home, lesson, is_saved):
    lessons = home / "toollab-lessons"
    (path,) = lessons.glob(f"{lesson}_*.ipynb")
    page.goto(f"{url}/lab/workspaces/reset{lesson}/tree/{path.name}?token=test")
    page.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.type("spoiled")
    if is_saved:
        page.keyboard.press("Control+s")
        wait_until(page, lambda: "spoiled" in path.read_text(encoding="utf-8"))
    page.keyboard.type("_and_unsaved")
    assert main(["reset", lesson, "--folder", str(lessons)]) == 0
    page.keyboard.press("Control+s") if is_saved else page.evaluate(
        "dispatchEvent(new Event('focus'))"
    )
    copy = f"{lesson}-yours-{1 + is_saved}.ipynb"
    expect(page.get_by_text(f"is kept as {copy}")).to_be_visible()
    expect(page.locator(".jp-Notebook")).not_to_contain_text("spoiled")
    assert "spoiled_and_unsaved" in (lessons / copy).read_text(encoding="utf-8")
    assert "spoiled" not in path.read_text(encoding="utf-8")

    listed = page.locator(".jp-DirListing-itemText")
    expect(listed.get_by_text(copy)).to_be_visible()
    names = listed.all_text_contents()
    assert names.index(path.name) + 1 + is_saved == names.index(copy)
    assert listed.get_by_text(copy).evaluate("x => x.scrollWidth <= x.clientWidth")
