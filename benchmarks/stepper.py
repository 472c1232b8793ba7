"""What a click on Step costs, in a short conversation and a long one. Needs the test extra.

It is timed in the kernel alone, and then from click to paint in real JupyterLab and Chromium.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests/support"))
from browser import IMPORTS, button, chromium, jupyterlab, show  # noqa: E402
from long_conversations import after_turns  # noqa: E402
from pressing import control, press, sent_to_the_page  # noqa: E402

from toollab.widgets import Stepper  # noqa: E402

TURNS = (10, 100)
PANELS = (None, "Tokens", "Request and reply")
CLICKS = 16
RECORDED = """chat = Chat(connect("recorded"))
Stepper(chat.start("What time is it in London?", tools=[get_current_time]))"""
LONG = f"""import sys; sys.path.insert(0, {sys.path[0]!r})
from long_conversations import after_turns
Stepper(after_turns({{turns}}))"""
# From the click until the frame after the last part has changed, on the page's own clock.
TIMED_CLICK = """step => new Promise(done => {
    const started = performance.now();
    let painted, quiet;
    const watcher = new MutationObserver(() => {
        requestAnimationFrame(() => setTimeout(() => (painted = performance.now())));
        clearTimeout(quiet);
        quiet = setTimeout(finish, 500);
    });
    const widget = step.closest(".tl-widget");
    const cards = () => widget.querySelectorAll(".tl-card").length, before = cards();
    function finish() {
        if (cards() === before || widget.matches(".tl-busy")) return;
        watcher.disconnect();
        done(painted - started);
    }
    watcher.observe(widget, {childList: true, subtree: true, attributes: true});
    step.click();
})"""


def kernel_click(stepper):
    with sent_to_the_page() as messages:
        started = time.process_time()
        press(stepper, "Step")
        seconds = time.process_time() - started
    return seconds * 1000, len(json.dumps(messages)) / 1000


def compare(panel, click, steppers, measures):
    """Click the two by turns. `click` returns a figure for each of the measures."""
    rounds = [[click(stepper) for stepper in steppers] for _ in range(CLICKS)]
    for place, (measure, unit) in enumerate(measures):
        short, long = (median_click([one[which][place] for one in rounds]) for which in (0, 1))
        title = f"{measure}, {panel or 'no panel'}"
        print(f"{title:44} {short:7.1f} {unit} {long:7.1f} {unit} {long / short:6.2f}", flush=True)


def median_click(figures):
    """Clicks add a reply and a result by turns, and the two cost differently, so pair them."""
    return statistics.median(map(statistics.mean, zip(figures[::2], figures[1::2], strict=True)))


def in_the_kernel():
    for panel in PANELS:
        steppers = [Stepper(after_turns(turns)) for turns in TURNS]
        for stepper in steppers if panel else ():
            control(stepper, panel).value = True
        compare(panel, kernel_click, steppers, [("Kernel's CPU", "ms"), ("Sent", "kB")])


def browser_click(widget):
    tools, step = widget.page.context.new_cdp_session(widget.page), button(widget, "Step")
    found = step.element_handle()  # finding it costs the page more in a long conversation
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    to_paint = found.evaluate(TIMED_CLICK)
    metrics = {x["name"]: x["value"] for x in tools.send("Performance.getMetrics")["metrics"]}
    tools.detach()
    return to_paint, metrics["TaskDuration"] * 1000


def in_the_browser(browser, url, home):
    pages = [browser.new_page(viewport={"width": 1280, "height": 900}) for _ in TURNS]
    for number, panel in enumerate(PANELS):
        steppers = [
            show(page, url, home, f"long{number}-{turns}", IMPORTS + LONG.format(turns=turns))
            for page, turns in zip(pages, TURNS, strict=True)
        ]
        for stepper in steppers if panel else ():
            button(stepper, panel).click()
            stepper.locator(".tl-tokens, .tl-json").first.wait_for()
        compare(panel, browser_click, steppers, [("Click to paint", "ms"), ("Page's CPU", "ms")])
    times = []
    for attempt in range(5):  # each in a fresh kernel, so that first clicks count
        stepper = show(pages[0], url, home, f"recorded{attempt}", IMPORTS + RECORDED)
        times += [browser_click(stepper)[0] for _ in range(3)]
    print(
        f"Recorded replies: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"
    )


print(f"{'Median, from this many turns':44} {TURNS[0]:10} {TURNS[1]:10}  ratio")
in_the_kernel()
with (
    tempfile.TemporaryDirectory() as folder,
    chromium() as browser,
    jupyterlab(Path(folder)) as url,
):
    in_the_browser(browser, url, Path(folder))
