"""Lesson 21's widget, wherever the website shows it."""

import pytest
from edition import open_lesson, run_new_cell
from token_controls import CODE, press_everything

pytestmark = pytest.mark.edition


@pytest.mark.parametrize("name", ["index.html", "notebooks/21_inside_the_model.html"])
def test_on_a_page_that_is_opened_from_a_folder(tab, built, name):
    tab.goto(f"{built.as_uri()}/{name}")
    press_everything(tab, tab.locator(".tl-tokens", has=tab.get_by_role("checkbox")).first)


def test_in_the_browser_edition(tab, site):
    open_lesson(tab, site, "playground.ipynb")
    run_new_cell(tab, "\n".join(CODE))
    press_everything(tab, tab.locator(".tl-widget .tl-tokens"))
