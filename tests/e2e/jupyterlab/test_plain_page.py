"""As in VS Code: no JupyterLab theme and no extension, on a light page or a dark one."""

import pytest
from browser import IMPORTS, button, show
from playwright.sync_api import expect

from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.lesson_files import read_lesson

pytestmark = pytest.mark.maintainer
DARK = "color: #ccc; background: #1e1e1e;"
PAGES = {
    "light": "color: #222; background: #fff;",
    "dark": DARK,
    "dark, in VS Code's colours": DARK
    + "--vscode-editor-foreground: #ccc; --vscode-editor-background: #1e1e1e;",
    "dark, with a light theme for widgets": DARK
    + "--jp-content-font-color1: #000; --jp-layout-color0: #fff;",
}
each_page = pytest.mark.parametrize("style", PAGES.values(), ids=PAGES)

# Each visible text whose contrast is under WCAG's 4.5, with how many were looked at.
FAINT = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const lightness = (layers) => {
    for (const colour of ["#fff", ...layers]) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) =>
      value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (part) =>
    part ? [...behind(part.parentElement), getComputedStyle(part).backgroundColor] : [];
  const hasText = (part) => part.matches("select, textarea, input[type=text]") ||
    [...part.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const parts = [...document.body.querySelectorAll(":not(style, :disabled)")]
    .filter((part) => part.checkVisibility() && hasText(part));
  const faint = parts.filter((part) => {
    const paper = lightness(behind(part));
    const ink = lightness([...behind(part), getComputedStyle(part).color]);
    return Math.max(ink / paper, paper / ink) < 4.5;
  });
  return [parts.length, faint.map((part) => part.outerHTML.slice(0, 120))];
}"""
# ipywidgets' own rules come along, as they do in VS Code, but not the theme that they refer to.
THEIR_RULES = """() => [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules])
  .filter((rule) => /widget-|jupyter-/.test(rule.selectorText) && !/tl-/.test(rule.selectorText))
  .map((rule) => rule.cssText).join("")"""


def assert_it_can_be_read(page, style, html, at_least):
    page.set_content(f'<!doctype html><body style="font-family: sans-serif; {style}">{html}')
    looked_at, faint = page.evaluate(FAINT)
    assert faint == []
    assert looked_at >= at_least


@each_page
def test_what_the_lessons_saved(page, style):
    saved = [
        output.data["text/html"]
        for path in sorted(shipped_lessons().glob("*.ipynb"))
        for cell in read_lesson(path).cells
        for output in cell.get("outputs", ())
        if "text/html" in output.get("data", ())
    ]
    styles, _, _ = zip(*(html.partition("</style>") for html in saved), strict=True)
    bodies = (html.partition("</style>")[2] for html in saved)
    html = "".join(f"{one}</style>" for one in set(styles)) + "".join(bodies)
    assert_it_can_be_read(page, style, html, at_least=1000)
    expect(page.get_by_text("This is a saved view").first).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)  # nothing here would answer one


@pytest.fixture(scope="module")
def widgets(browser, url, home):
    """The stepper while it edits, the inspector and the form for a key, as they were drawn."""
    cells = [
        IMPORTS + "import os; del os.environ['TOOLLAB_PROVIDER']; chat = Chat(connect())",
        'Stepper(chat.start("What time is it in London?", tools=[get_current_time]))',
        "Inspector(get_weather)",
        "LiveModel()",
    ]
    page = browser.new_page(viewport={"width": 1280, "height": 4000})
    shown = show(page, url, home, "plain", cells)
    button(shown.first, "Run to end").click()
    expect(shown.first).to_contain_text("Done.")
    button(shown.first, "Edit…").click()
    expect(shown.first.get_by_label("To", exact=True)).to_be_visible()
    button(page, "Get a live model").last.click()
    page.get_by_role("radio").last.check()
    expect(page.locator(".tl-key").last).to_be_visible()
    outermost = page.locator(".tl-widget:not(.tl-widget *)")
    html = "".join(outermost.evaluate_all("(all) => all.map((one) => one.outerHTML)"))
    yield f"<style>{page.evaluate(THEIR_RULES)}</style>{html}"
    page.close()


@each_page
def test_the_widgets(page, widgets, style):
    assert_it_can_be_read(page, style, widgets, at_least=40)
    expect(button(page, "Cancel").first).to_have_css("border-top-style", "solid")
