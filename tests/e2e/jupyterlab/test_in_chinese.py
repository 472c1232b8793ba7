"""The course in Chinese, in real JupyterLab. And each language's drawings, in a real browser."""

import pytest
from browser import jupyterlab, run_all
from in_chinese import use_the_stepper
from playwright.sync_api import expect

from toollab.cli import main
from toollab.course.translation.catalogue import languages

# Each label that leaves the drawing or the box that its middle is in, or that touches another.
MISFITS = """() => {
  const boxOf = (part) => part.getBoundingClientRect();
  const labels = [...document.querySelectorAll("text")];
  const frames = [...document.querySelectorAll("rect")].map(boxOf);
  return labels.filter((label) => {
    const { left, right, top, bottom } = boxOf(label);
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    const isAround = (one) => one.left < x && x < one.right && one.top < y && y < one.bottom;
    const others = labels.filter((one) => one !== label).map(boxOf);
    return frames.filter(isAround).some((one) => left < one.left || right > one.right) ||
      others.some((one) => one.left < right && left < one.right && one.top < y && y < one.bottom);
  }).map((label) => label.textContent);
}"""


def test_lesson_00_with_an_input_method(page, tmp_path):
    main(["start", "--no-launch", "--language", "zh", str(tmp_path / "toollab-lessons")])
    with jupyterlab(tmp_path) as url:
        page.goto(f"{url}/?token=test")
        expect(page.get_by_role("heading", name="你的第一次工具调用")).to_be_visible()
        page.set_viewport_size({"width": 1280, "height": 7000})
        run_all(page)
        expect(page.get_by_text("尚未作答。")).to_have_count(3)
        drawing = page.locator(".jp-RenderedMarkdown img")
        expect(drawing).to_have_js_property("naturalWidth", 720)
        use_the_stepper(page, page.locator(".tl-widget").first)


@pytest.mark.maintainer
@pytest.mark.parametrize("language", languages()[1:])
def test_each_label_of_a_drawing_fits(page, tmp_path, language):
    main(["start", "--no-launch", "--language", language, str(tmp_path)])
    for english in (tmp_path / "images").glob("*.svg"):
        page.goto((english.parent / language / english.name).as_uri())
        assert page.evaluate(MISFITS) == [], english.name
