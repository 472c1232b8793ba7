"""Click to paint in the stepper, in real JupyterLab and Chromium. Needs the test extra."""

import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from browser import button, chromium, jupyterlab, show

IMPORTS = "from toollab import *\nfrom toollab.course import *\nfrom toollab.widgets import *\n"
RECORDED = """chat = Chat(connect("recorded"))
Stepper(chat.start("What time is it in London?", tools=[get_current_time]))"""
# No lesson records 200 messages. Scripted replies pass through the same SDK and endpoint.
LONG = """chat = Chat(scripted(*[call("get_weather", {"city": "Beijing"})] * 200), max_rounds=200)
conversation = chat.start("Go on.", tools=[get_weather])
for _ in range(199):
    conversation.step()
Stepper(conversation)"""
# From the click until the frame after the new card appears, on the page's own clock.
TIMED_CLICK = """step => new Promise(done => {
    const widget = step.closest(".tl-widget");
    const cards = () => widget.querySelectorAll(".tl-card").length;
    const before = cards(), started = performance.now();
    const watcher = new MutationObserver(() => {
        if (cards() === before) return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - started)));
    });
    watcher.observe(widget, {childList: true, subtree: true});
    step.click();
})"""


def clicks(page, widget, count):
    for _ in range(count):
        page.wait_for_timeout(400)
        yield button(widget, "Step").evaluate(TIMED_CLICK)


def report(title, times):
    print(f"{title:42} median {statistics.median(times):4.0f} ms, slowest {max(times):4.0f} ms")


with tempfile.TemporaryDirectory() as folder, chromium() as browser:
    home, page = Path(folder), browser.new_page(viewport={"width": 1280, "height": 900})
    with jupyterlab(home) as url:
        times = []
        for attempt in range(5):  # each in a fresh kernel, so that first clicks count
            times += clicks(page, show(page, url, home, f"r{attempt}", IMPORTS + RECORDED), 3)
        report("Recorded replies", times)
        widget = show(page, url, home, "long", IMPORTS + LONG)
        report("From 200 messages", list(clicks(page, widget, 16)))
        button(widget, "Request and reply").click()
        report("From 216 messages, with the request shown", list(clicks(page, widget, 16)))
