"""A site that holds a model, and the steps that a learner takes to run it in the page."""

import shutil
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

from browser import button
from edition import bar, run_new_cell, static_files
from playwright.sync_api import expect

from toollab.browser.serve import Handler
from toollab.cli.site import MODEL, MODEL_NOTE, add_model

READY = "The live model is ready"
DOWNLOAD = "Download and use it"
FIRST_BYTES = 4000


class WithAModel(Handler):
    """Serves a model as if it were in the site. A test can hold its download up, or cut it."""

    def do_GET(self):
        site = self.directory
        if (name := self.path.rpartition("/")[2]) in (MODEL, MODEL_NOTE):
            self.directory, self.path = str(self.server.models), f"/{name}"
        super().do_GET()
        self.directory = site

    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")  # when it stands in for a model hub
        super().end_headers()

    def copyfile(self, source, target):
        if self.path == f"/{MODEL}":
            self.server.downloads += 1
            target.write(source.read(FIRST_BYTES))
            self.server.may_go_on.wait()
            if self.server.cuts:
                self.close_connection = True
                return
        shutil.copyfileobj(source, target)


@contextmanager
def site_with(built, model):
    """The server, whose `site` is its address. With no model, the site holds none."""
    with static_files(built, WithAModel) as server, tempfile.TemporaryDirectory() as models:
        server.models, server.downloads, server.cuts = Path(models), 0, False
        server.site, server.may_go_on = f"http://127.0.0.1:{server.server_port}", threading.Event()
        server.may_go_on.set()
        if model:
            add_model(model, server.models)
        try:
            yield server
        finally:
            server.may_go_on.set()


def open_the_form(tab):
    run_new_cell(tab, "from toollab.widgets import go_on; go_on()")
    form = tab.locator(".jp-OutputArea", has=tab.locator(".tl-widget")).last
    button(form, "Get a live model").click()
    return form


def get_the_model(tab, ready=READY):
    form = open_the_form(tab)
    button(form, DOWNLOAD).click()
    expect(form).to_contain_text(ready, timeout=180_000)
    return form


def stop_button(tab):
    return button(bar(tab), "Stop the model")
