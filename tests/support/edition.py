"""The browser edition in real Chromium, for its tests and its benchmark."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from urllib.parse import quote, urlsplit

import nbformat
from browser import button, chromium
from playwright.sync_api import expect
from processes import free_port

from toollab.browser.serve import Handler, Server

ROOM = "laptop.test"  # like a classroom's laptop, it is no secure origin, so has no service worker
GONE = "The site does not answer"
NOTEBOOK = "jupyterapp.shell.currentWidget"


class Counting(Handler):
    def copyfile(self, source, target):
        content = source.read()
        self.server.bytes_sent += len(content)
        target.write(content)


@contextmanager
def static_files(folder, handler=Counting):
    with Server(("127.0.0.1", 0), partial(handler, directory=str(folder))) as server:
        server.bytes_sent = 0
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def loopback_only(*options):
    """A Chromium that sends all but loopback to a proxy that is not there."""
    return chromium(
        f"--proxy-server=127.0.0.1:{free_port()}",
        f"--proxy-bypass-list={ROOM}",
        f"--host-resolver-rules=MAP {ROOM} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *options,
    )


@contextmanager
def new_tab(*options, **device):
    """A page in a new browser, which must ask nothing of any other computer."""
    with loopback_only(*options) as launched:
        context = launched.new_context(**{"viewport": {"width": 1280, "height": 1100}} | device)
        opened, asked = context.new_page(), set()
        opened.context.on("request", lambda request: asked.add(urlsplit(request.url).hostname))
        yield opened
        assert asked <= {"127.0.0.1", ROOM, None}


def link(site, name):
    return f"{site}/run/lab/index.html?path={quote(name)}"


def wait_for_python(page):
    expect(bar(page)).to_contain_text("Your work lives in this browser", timeout=180_000)


def open_lesson(page, site, name):
    page.goto(link(site, name))
    wait_for_python(page)


def bar(page):
    return page.locator(".jp-NotebookPanel:not(.lm-mod-hidden) .toollab-bar")


def command(page, name, **arguments):
    run = """([name, options]) => new Promise((resolve, reject) => {
      jupyterapp.commands.execute(name, options).then(() => resolve(), reject);
      setTimeout(() => reject(new Error(`${name} did not end`)), 240000);
    })"""
    page.evaluate(run, [name, arguments])


def notebook_in(page):
    return nbformat.from_dict(page.evaluate(f"{NOTEBOOK}.model.toJSON()"))


def run_all(page):
    command(page, "notebook:run-all-cells")
    return notebook_in(page)


def set_source(page, place, source):
    change = f"([n, text]) => {NOTEBOOK}.model.cells.get(n).sharedModel.setSource(text)"
    page.evaluate(change, [place, source])


def run_new_cell(page, source):
    """Run code at the end of the open notebook, and give what it shows, as text."""
    start_new_cell(page, source)
    page.wait_for_function("window.hasRun", polling=50, timeout=240_000)
    return text_of(notebook_in(page).cells[-1])


def start_new_cell(tab, source):
    """All in one go, since a widget that takes the focus makes its own cell the active one."""
    start = f"""(source) => {{
      const {{ content, model }} = {NOTEBOOK};
      model.sharedModel.addCell({{ cell_type: "code", source }});
      content.deselectAll();
      content.activeCellIndex = model.cells.length - 1;
      window.hasRun = false;
      jupyterapp.commands.execute("notebook:run-cell").finally(() => (window.hasRun = true));
    }}"""
    tab.evaluate(start, source)


def text_of(cell):
    def one(output):
        if output.output_type == "error":
            return "\n".join(output.traceback) + "\n"
        if output.output_type == "stream":
            return "".join(output.text)
        return "".join(output.data["text/plain"]) + "\n"

    return "".join(map(one, cell.get("outputs", []))).strip()


def wait_until_saved(page):
    page.wait_for_function(f"!{NOTEBOOK}.model.dirty")


def choose_a_live_model(form, kind, url, model, key=""):
    button(form, "Get a live model").click()
    form.get_by_label(kind).check()
    form.get_by_label("URL", exact=True).fill(url)
    form.get_by_label("Model", exact=True).fill(model)
    if key:
        form.get_by_label("Key", exact=True).fill(key)
    button(form, "Use it").click()


def everything_stored(page):
    """Cookies, local and session storage, and IndexedDB, as text."""
    kept = page.context.storage_state(indexed_db=True)
    return json.dumps(kept) + page.evaluate("JSON.stringify(sessionStorage)")
