"""Lesson 21's switches, and a learner who tries every control of their widget."""

from playwright.sync_api import expect

from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.lesson_files import read_lesson

CELLS = read_lesson(shipped_lessons() / "21_inside_the_model.ipynb").cells
(CLAUSES,) = [cell for cell in CELLS if cell.source.endswith("Tokens(replies)")]
STARTS = ("import json", "CHANCES", "CLAUSES", "def with_each_set")
CODE = [x.source for x in CELLS if x.cell_type == "code" and x.source.startswith(STARTS)]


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
    assert shares == own
    assert 98 <= sum(own) <= 102
    expect(widget.locator("tbody tr").last).to_contain_text("All the others")
    slider = widget.get_by_role("slider")
    slider.press("Home")
    assert column(widget, 3) == [100, 0, 0, 0, 0, 0]
    slider.press("End")
    assert column(widget, 3)[0] < own[0]
    assert column(widget, 2) == own
    expect(widget).to_contain_text("the last column is an estimate")

    written = widget.locator("tbody tr", has=page.locator("b:visible"))
    slider.press("Shift+Tab")
    for key, token in [("ArrowRight", "↵"), ("ArrowRight", '{"'), ("Home", "<tool_call>")]:
        page.keyboard.press(key)
        expect(chosen).to_be_focused()
        expect(written.locator("code")).to_have_text(token)
    widget.get_by_role("option", name="_weather").click()
    expect(written.locator("code")).to_have_text("_weather")
