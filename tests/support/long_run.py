"""A live evaluation that is held half way, in JupyterLab or in the browser edition."""

import threading

from playwright.sync_api import expect
from samples import completion

CODE = """from toollab import connect
from toollab.course import Shop
from toollab.labs import evaluate_tasks
tasks = [("Hello.", lambda shop: print("Judged.") or True)] * 6
evaluate_tasks(dict(all=lambda shop: [shop]), tasks, Shop, connect(base_url="{}", model="m"))"""


def assert_one_bar_is_drawn(page, server, start_cell):
    go_on = threading.Event()

    def answer(body):
        if len(server.requests) == 4:
            go_on.wait(120)
        return completion(content="Hi.")

    server.policy = answer
    start_cell(CODE.format(server.url))
    outputs = page.locator(".jp-CodeCell", has_text="evaluate_tasks").locator(".jp-OutputArea")
    red = outputs.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
    try:
        expect(outputs.locator("progress")).to_have_js_property("position", 0.5)
        expect(outputs.locator("progress")).to_be_visible()
        expect(outputs).to_contain_text("3 of 6 tasks")
    finally:
        go_on.set()
    expect(outputs.locator("table")).to_contain_text("6/6")
    expect(outputs.locator("progress").or_(red)).to_have_count(0)
