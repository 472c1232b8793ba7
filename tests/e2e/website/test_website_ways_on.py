"""Arriving at the website, leaving it, and getting past a cell that does not end."""

import pytest
from browser import IMPORTS, assert_it_fits, button
from edition import NOTEBOOK, bar, notebook_in, open_lesson, run_new_cell, text_of, wait_for_python
from playwright.sync_api import expect

pytestmark = pytest.mark.edition
RESTART = "Restart, and run the cells above"


def test_a_stranger_steps_at_once_starts_lesson_00_and_can_go_back(tab, site):
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.goto(f"{site}/index.html")
    article = tab.locator("article")
    expect(article).not_to_contain_text("venv")
    expect(article.get_by_role("heading", level=2)).to_have_count(6)
    button(article, "Step").click()
    expect(article.locator(".tl-card:visible").last).to_contain_text("recorded: ")
    start = article.get_by_role("link", name="Start the course")
    expect(start).to_be_in_viewport()
    start.click()
    wait_for_python(tab)
    expect(tab.get_by_role("heading", name="Your first tool call")).to_be_visible()
    tab.go_back()
    expect(start).to_be_visible()

    tab.get_by_role("link", name="01 · Define a tool by hand").last.click()
    tab.get_by_role("link", name="Run this lesson").click()
    wait_for_python(tab)
    bar(tab).get_by_role("link", name="Manual").click()
    expect(tab.get_by_role("heading", name="The manual", exact=False).last).to_be_visible()


@pytest.mark.parametrize("is_served", [False, True])
def test_search_finds_chinese_and_shows_excerpts(tab, built, site, is_served):
    tab.goto(f"{site if is_served else built.as_uri()}/index.html")
    tab.get_by_placeholder("Search").fill("东京")
    tab.keyboard.press("Enter")
    first = tab.locator("#search-results li").first
    expect(first).to_contain_text("东京现在几点")
    first.get_by_role("link").click()
    expect(tab.locator("article")).to_contain_text("Your first tool call")


def test_on_a_phone_the_lesson_has_the_width(tab, site):
    tab.set_viewport_size({"width": 390, "height": 800})
    open_lesson(tab, site, "00_first_tool_call.ipynb")
    assert tab.locator(".jp-NotebookPanel").bounding_box()["width"] > 300
    assert_it_fits(bar(tab))
    for part in bar(tab).locator("a:visible, button:visible").all():
        expect(part).to_be_in_viewport(ratio=1)
    tab.set_viewport_size({"width": 800, "height": 390})  # it is turned on its side
    expect(bar(tab)).to_have_js_property("offsetHeight", 44)


def start_new_cell(tab, source):
    start = f"""(source) => {{
      const {{ content, model }} = {NOTEBOOK};
      model.sharedModel.addCell({{ cell_type: "code", source }});
      content.activeCellIndex = model.cells.length - 1;
      jupyterapp.commands.execute("notebook:run-cell");
    }}"""
    tab.evaluate(start, source)


def assert_it_comes_back(tab, source):
    button(bar(tab), RESTART).click()
    expect(bar(tab)).to_contain_text("You can go on from here.")
    expect(tab.locator(".jp-Cell.jp-mod-active")).to_contain_text(source)
    assert run_new_cell(tab, "above") == "42"


@pytest.mark.parametrize("body", ["pass", "print('again')"])
def test_a_cell_that_does_not_end_has_a_way_on(tab, site, body):
    open_lesson(tab, site, "playground.ipynb")
    run_new_cell(tab, "above = 42")
    start_new_cell(tab, f"while True: {body}")
    expect(tab.locator(".jp-StatusBar-Widget")).to_contain_text("| Busy")
    if body == "pass":
        tab.keyboard.type("ii")
        expect(button(bar(tab), RESTART)).to_be_focused()
    else:
        tab.locator('[data-command="notebook:interrupt-kernel"]').first.click()
        expect(tab.get_by_text("The rest of its output is left out.")).to_be_attached()
        assert len(text_of(notebook_in(tab).cells[-1])) < 101_000
    assert_it_comes_back(tab, "while True")


def test_so_has_a_live_server_that_never_answers(tab, site):
    tab.context.route("**/hung/**", lambda route: None)
    open_lesson(tab, site, "playground.ipynb")
    run_new_cell(tab, "above = 42")
    run_new_cell(tab, f"{IMPORTS}Stepper(Chat(connect(base_url='{site}/hung')).start('Go on.'))")
    button(tab.locator(".tl-widget", has_text="Go on."), "Step").click()
    assert_it_comes_back(tab, "Go on.")
