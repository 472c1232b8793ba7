"""What a live evaluation draws in real JupyterLab while it runs."""

import pytest
from browser import IMPORTS, show
from long_run import assert_one_bar_is_drawn

pytestmark = pytest.mark.exhaustive


def test_a_live_evaluation_draws_one_bar(page, url, home, server):
    def start_cell(source):
        page.locator(".jp-CodeCell .cm-content").last.fill(source)
        page.keyboard.press("Control+Enter")

    show(page, url, home, "long-run", [IMPORTS + "LiveModel()", "0"])
    assert_one_bar_is_drawn(page, server, start_cell)
