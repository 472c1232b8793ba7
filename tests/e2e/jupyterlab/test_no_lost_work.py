"""Saving, resetting and typing in real JupyterLab, on a slow kernel too."""

import nbformat
import pytest
from browser import IMPORTS, button, menu, show, wait_until
from playwright.sync_api import expect
from turns import LONDON, TYPED_IN_TURNS, take_turns

from toollab.cli import main

pytestmark = pytest.mark.exhaustive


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


def test_two_tabs_take_turns_without_saving_and_make_no_copies(browser, url, home):
    lessons = home / "toollab-lessons"
    with browser.new_context(viewport={"width": 1280, "height": 1100}) as context:
        tabs = [context.new_page(), context.new_page()]
        show(tabs[0], url, home, "turns", IMPORTS + LONDON)
        tabs[1].goto(f"{url}/lab/workspaces/turns-too/tree/turns.ipynb?token=test")
        expect(tabs[1].locator(".tl-card")).to_have_count(1)
        take_turns(tabs, leave=lambda page: None)
        tabs[1].keyboard.press("Control+s")
        expect(tabs[0].locator(".jp-Notebook")).to_contain_text(TYPED_IN_TURNS)

        (lessons / "turns.txt").write_text("")
        for place, page in enumerate(tabs):
            page.goto(f"{url}/lab/workspaces/text{place}/tree/turns.txt?token=test")
            expect(page.locator(".jp-FileEditor .cm-content")).to_be_visible()
        for turn in range(4):
            editor = tabs[turn % 2].locator(".jp-FileEditor .cm-content")
            tabs[turn % 2].evaluate("dispatchEvent(new Event('focus'))")
            expect(editor).to_have_text("x" * turn)
            editor.press("x")
    assert TYPED_IN_TURNS in (lessons / "turns.ipynb").read_text(encoding="utf-8")
    assert list(lessons.glob("turns-yours-*")) == []


def test_a_program_that_writes_over_saved_work_leaves_a_copy(page, url, home):
    path = home / "toollab-lessons/outside.ipynb"
    show(page, url, home, "outside", [IMPORTS + LONDON, "'old'"])
    stale = nbformat.read(path, 4)
    page.locator(".jp-CodeCell .cm-content").last.fill("'mine'")
    page.keyboard.press("Control+s")
    wait_until(page, lambda: "'mine'" in path.read_text(encoding="utf-8"))
    # JupyterLab reads the file's hash after it saves, and takes any write before then as its own.
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)

    stale.cells.insert(0, nbformat.v4.new_markdown_cell("From an editor."))
    nbformat.write(stale, path)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_text("is kept as outside-yours-1.ipynb")).to_be_visible()
    expect(page.locator(".jp-Cell").first).to_contain_text("From an editor.")
    assert "'mine'" in path.with_name("outside-yours-1.ipynb").read_text(encoding="utf-8")
