"""Arriving at the website, leaving it, and getting past a cell that does not end."""

import pytest
from browser import IMPORTS, assert_it_fits, button, wait_until
from edition import (
    GONE,
    ROOM,
    bar,
    new_tab,
    notebook_in,
    open_lesson,
    run_new_cell,
    start_new_cell,
    text_of,
    wait_for_python,
)
from playwright.sync_api import expect

pytestmark = pytest.mark.edition
RESTART = "Restart, and run the cells above"


def test_a_stranger_steps_at_once_starts_lesson_00_and_can_go_back(tab, site):
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.goto(f"{site}/index.html")
    article = tab.locator("article")
    expect(article).not_to_contain_text("venv")
    expect(article.get_by_role("heading", level=2)).to_have_count(7)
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


COVERED = """(bar) => {
  const parts = [...bar.children].filter((x) => x.offsetParent);
  const box = (x) => x.getBoundingClientRect();
  const lesson = bar.closest(".jp-NotebookPanel").querySelector(".jp-Notebook");
  const isBefore = (a, b) => a.right <= b.left || a.bottom <= b.top;
  const meet = (a, b) => a !== b && !isBefore(box(a), box(b)) && !isBefore(box(b), box(a));
  const isCut = (x) => x.scrollHeight > x.clientHeight + 2 || box(x).bottom > box(lesson).top;
  return parts.some((x) => isCut(x) || parts.some((y) => meet(x, y)));
}"""


def assert_the_bar_covers_nothing(tab):
    for width in (320, 390):
        tab.set_viewport_size({"width": width, "height": 800})
        wait_until(tab, lambda: not bar(tab).evaluate(COVERED))
        assert_it_fits(bar(tab))
        for part in bar(tab).locator("a:visible, button:visible").all():
            expect(part).to_be_in_viewport(ratio=1)


def test_on_a_phone_a_lesson_has_the_width_and_runs_by_touch(site):
    with new_tab(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True) as tab:
        open_lesson(tab, site, "00_first_tool_call.ipynb")
        assert tab.locator(".jp-NotebookPanel").bounding_box()["width"] > 300
        expect(tab.locator(".jp-MarkdownCell").first).to_contain_text("▶")
        cell = tab.locator(".jp-CodeCell").first
        cell.locator(".cm-content").tap()
        tab.locator('.jp-NotebookPanel-toolbar [data-command$="run-cell-and-select-next"]').tap()
        expect(cell.locator(".jp-InputPrompt")).to_have_text("[1]:")

        for language in ("简体中文", "English"):
            button(bar(tab), language).tap()
            expect(button(bar(tab), language)).to_be_hidden()
            assert_the_bar_covers_nothing(tab)
        tab.set_viewport_size({"width": 800, "height": 390})  # it is turned on its side
        expect(bar(tab)).to_have_js_property("offsetHeight", 44)
        tab.context.route("**/*", lambda route: route.abort())
        button(bar(tab), "Start afresh").tap()
        expect(bar(tab)).to_contain_text(GONE)  # which is the longest that it says
        assert_the_bar_covers_nothing(tab)


def assert_it_comes_back(tab, source):
    button(bar(tab), RESTART).dblclick()
    expect(bar(tab)).to_contain_text("You can go on from here.")
    expect(tab.locator(".jp-Cell.jp-mod-active")).to_contain_text(source)
    assert run_new_cell(tab, "above") == "42"


@pytest.mark.parametrize("body", ["pass", "print('again')"])
@pytest.mark.mishap
def test_a_cell_that_does_not_end_has_a_way_on(tab, site, body):
    open_lesson(tab, site, "playground.ipynb")
    run_new_cell(tab, "above = 42")
    start_new_cell(tab, f"while True: {body}")
    expect(tab.locator(".jp-StatusBar-Widget")).to_contain_text("| Busy")
    if body == "pass":
        tab.keyboard.type("ii")
        expect(button(bar(tab), RESTART)).to_be_focused()
        tab.context.route("**/*", lambda route: route.abort())
        tab.keyboard.press("Enter")
        expect(bar(tab)).to_contain_text(GONE)
        tab.context.unroute("**/*")
    else:
        tab.locator('[data-command="notebook:interrupt-kernel"]').first.click()
        expect(tab.get_by_text("The rest of its output is left out.")).to_be_attached()
        assert len(text_of(notebook_in(tab).cells[-1])) < 101_000
    assert_it_comes_back(tab, "while True")


@pytest.mark.mishap
def test_so_has_a_live_server_that_never_answers(tab, site):
    tab.context.route("**/hung/**", lambda route: None)
    open_lesson(tab, site, "playground.ipynb")
    run_new_cell(tab, "import time; time.sleep(6); above = 42")  # the offer comes and goes
    run_new_cell(tab, f"{IMPORTS}Stepper(Chat(connect(base_url='{site}/hung')).start('Go on.'))")
    button(tab.locator(".tl-widget", has_text="Go on."), "Step").click()
    assert_it_comes_back(tab, "Go on.")


@pytest.mark.mishap
def test_input_is_waited_for_or_refused(tab, site):
    open_lesson(tab, site, "playground.ipynb")
    start_new_cell(tab, "print('Hello,', input('Name? '))\nwhile True: pass")
    expect(bar(tab)).to_contain_text("Python is waiting for your answer.")
    tab.wait_for_timeout(6000)  # by now a cell that was only busy would have been offered a restart
    expect(bar(tab)).to_contain_text("Python is waiting for your answer.")
    expect(button(bar(tab), RESTART)).to_be_hidden()
    tab.locator(".jp-Stdin input").fill("Ada")
    tab.keyboard.press("Enter")
    expect(button(bar(tab), RESTART)).to_be_visible()
    expect(bar(tab)).to_contain_text("Python is still busy.")

    tab.close()
    room = tab.context.new_page()
    open_lesson(room, site.replace("127.0.0.1", ROOM), "playground.ipynb")
    assert run_new_cell(room, "input()").startswith("In a browser, Python can ask for input only")
