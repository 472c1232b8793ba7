"""The real model in the page, from the weights that Ollama built. `.ci/live` runs this."""

import re
from pathlib import Path

import httpx2
import pytest
from browser import button
from edition import notebook_in, open_lesson, run_all, set_source
from page_model import DOWNLOAD, site_with
from playwright.sync_api import expect

from toollab.connecting.course_recordings import SMOLLM2
from toollab.ollama.install import url_for

pytestmark = pytest.mark.live
SLOW = {"timeout": 600_000}
OWN_WORDS = '''@tool
def to_fahrenheit(celsius: float):
    """Turn degrees Celsius into degrees Fahrenheit. Use it whenever someone wants that done."""
    return celsius * 9 / 5 + 32


check("first-tool", to_fahrenheit)'''


@pytest.fixture
def weights(tmp_path):
    show = url_for(SMOLLM2).removesuffix("/v1") + "/api/show"
    modelfile = httpx2.post(show, json={"model": SMOLLM2}, trust_env=False).json()["modelfile"]
    (named := tmp_path / "smollm2.gguf").symlink_to(Path(re.search("(?m)^FROM (.+)", modelfile)[1]))
    return named


def test_a_docstring_in_the_learners_own_words_gets_their_tool_called(tab, built, weights):
    with site_with(built, weights) as server:
        open_lesson(tab, server.site, "00_first_tool_call.ipynb")
        cells = notebook_in(tab).cells
        place = next(n for n, cell in enumerate(cells) if 'check("first-tool"' in cell.source)
        set_source(tab, place, OWN_WORDS)
        run_all(tab)
        stepper = tab.locator(".tl-widget", has_text="What is 28°C in Fahrenheit?").last
        button(stepper, "Run to end").click()
        button(stepper, "Get a live model").click()
        expect(stepper).to_contain_text("smollm2: 1,056 MB")
        button(stepper, DOWNLOAD).click()
        expect(stepper).to_contain_text("The user has the answer", **SLOW)
    expect(stepper).to_contain_text(re.compile(r"to_fahrenheit\(celsius=28(\.0)?\)"))
    expect(stepper.locator(".tl-card").last).to_contain_text("82.4")
    expect(stepper.locator(".tl-card").last).to_contain_text("live: smollm2")
