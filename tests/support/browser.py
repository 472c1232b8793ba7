"""Real JupyterLab in real Chromium, for the browser tests and the benchmark."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright
from processes import end, free_port, wait_for_port

expect.set_options(timeout=60_000)
IMPORTS = "from toollab import *\nfrom toollab.course import *\nfrom toollab.widgets import *\n"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def chromium(*options):
    found = os.environ.get("TOOLLAB_TEST_CHROMIUM") or shutil.which("chromium")
    if not found:
        stop = pytest.fail if os.environ.get("TOOLLAB_TEST_REQUIRE_BROWSER") else pytest.skip
        stop("there is no chromium on PATH, and TOOLLAB_TEST_CHROMIUM names none")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=[*QUIET, *options])


@contextmanager
def jupyterlab(home, env=None):
    """Run `toollab start` with a home of its own, and give JupyterLab's address."""
    port = free_port()
    env = (
        os.environ
        | {"HOME": str(home), "USERPROFILE": str(home), "JUPYTER_TOKEN": "test"}
        | ({"SHELL": "/bin/bash"} if os.name == "posix" else {})
        | (env or {})
    )
    command = [sys.executable, "-m", "toollab", "start", "--no-browser", f"--port={port}"]
    with (home / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=home, env=env, stdout=log, stderr=log)
    try:
        wait_for_port(port, server)
        yield f"http://127.0.0.1:{port}"
    finally:
        end(server)


def run_all(page):
    expect(page.locator(".jp-StatusBar-Widget")).to_contain_text("| Idle")
    menu(page, "Run", "runmenu:run-all")
    # JupyterLab moves the focus there in its own time, and would take it from a widget.
    expect(page.locator(".jp-Notebook:visible .jp-Cell").last).to_be_focused()


def menu(page, title, command):
    page.get_by_role("menuitem", name=title, exact=True).click()
    page.locator(f'.lm-Menu [data-command="{command}"]').click()


def show(page, url, home, name, code):
    """Run a cell or several in a new notebook, and give the widget that it shows."""
    kernel = {"name": "python3", "display_name": "Python 3"}
    sources = [code] if isinstance(code, str) else code
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, home / "toollab-lessons" / f"{name}.ipynb")
    page.goto(f"{url}/lab/workspaces/{name}/tree/{name}.ipynb?token=test")
    run_all(page)
    widget = page.locator(".tl-widget")
    expect(widget.first).to_be_visible()
    return widget


def button(widget, name):
    return widget.get_by_role("button", name=name, exact=True)


BROKEN_WORDS = """(root) => {
  const broken = [], texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/[A-Za-z_]+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""
OVERFLOWS = """(root) =>
  [root, ...root.querySelectorAll("div, table")].some((x) => x.scrollWidth > x.clientWidth + 1)
"""


def assert_it_fits(part):
    assert part.evaluate(BROKEN_WORDS) == []
    assert not part.evaluate(OVERFLOWS)


def wait_until(page, holds):
    for _ in range(600):
        if holds():
            return
        page.wait_for_timeout(100)
    raise AssertionError("it never happened")
