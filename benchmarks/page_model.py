"""The model in the page, beside a bare wllama page that is sent the same requests.

python benchmarks/page_model.py SITE MODEL.gguf
python benchmarks/page_model.py SITE MODEL.gguf --bare '{"n_threads": 1}'   # to try other options
"""

import argparse
import json
import sys
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from browser import button
from edition import new_tab, open_lesson, run_new_cell
from page_model import get_the_model, site_with

from toollab.course import get_current_time

PAIRS, SECONDS_TO_TYPE = 3, 20
QUESTIONS = ["What time is it in Lisbon?", "What time is it in Oslo?"]
SET_UP = """from toollab import Chat, connect
from toollab.course import get_current_time
from toollab.widgets import Stepper
def start(question): return Chat(connect("page")).start(question, tools=[get_current_time])"""
BARE = """async ([options, requests]) => {
  const parts = new URL("run/course/model/", location).href;
  const { Wllama } = await import(`${parts}wllama.js`);
  const wllama = new Wllama({ default: `${parts}wllama.wasm` }, { suppressNativeLog: true });
  await wllama.loadModel([await (await fetch("model.gguf")).blob()], {
    n_ctx: 4096, n_threads: navigator.hardwareConcurrency, jinja: true,
    chat_template: await (await fetch(`${parts}smollm2.jinja`)).text(), ...options,
  });
  const results = [];
  for (const request of requests) {
    const started = performance.now();
    const { timings, usage } = await wllama.createChatCompletion(request);
    results.push({ seconds: (performance.now() - started) / 1000, timings, usage });
  }
  return results;
}"""


def bare(site, options, questions=QUESTIONS):
    same = {"tools": [get_current_time.entry], "temperature": 0, "max_tokens": 400}
    same |= {"repeat_penalty": 1.1, "parallel_tool_calls": True}
    requests = [same | {"messages": [{"role": "user", "content": one}]} for one in questions]
    with new_tab() as tab:
        tab.goto(f"{site}/search.html")
        return tab.evaluate(BARE, [options, requests])


def ours(site):
    """Seconds for each cell, from outside the page, and the tokens that each reply took."""
    with new_tab() as tab:
        open_lesson(tab, site, "playground.ipynb")
        get_the_model(tab)
        run_new_cell(tab, SET_UP)
        results = []
        for question in QUESTIONS:
            started = time.perf_counter()
            shown = run_new_cell(tab, f"start({question!r}).step().steps[-1].reply['usage']")
            results.append(
                {"seconds": time.perf_counter() - started, "usage": " ".join(shown.split())}
            )
        return results


def after_typing(site):
    """Seconds from Step to the first reply, for a learner who types the question in a stepper."""
    with new_tab() as tab:
        open_lesson(tab, site, "playground.ipynb")
        get_the_model(tab)
        run_new_cell(tab, f"{SET_UP}\nStepper(start('Hello.'))")
        stepper, delay = tab.locator(".tl-widget").last, 1000 * SECONDS_TO_TYPE / len(QUESTIONS[0])
        stepper.get_by_label("Your question").press_sequentially(QUESTIONS[0], delay=delay)
        button(stepper, "Ask").click()
        started = time.perf_counter()
        button(stepper, "Step").click()
        stepper.get_by_text("live: ").wait_for(timeout=600_000)
        return time.perf_counter() - started


def compare(site):
    pairs = [(bare(site, {}), ours(site)) for _ in range(PAIRS)]
    for place, question in enumerate(QUESTIONS):
        print(question)
        for name, runs in zip(("Bare wllama", "toollab"), zip(*pairs, strict=True), strict=True):
            seconds = ", ".join(f"{run[place]['seconds']:.1f}" for run in runs)
            print(f"  {name}: {seconds} s; {runs[0][place]['usage']}")
        ratio = median(mine[place]["seconds"] / theirs[place]["seconds"] for theirs, mine in pairs)
        print(f"  Ratio: {ratio:.2f} (target: 1.15)")
    share = median(second["seconds"] / first["seconds"] for _, (first, second) in pairs)
    print(f"The second question, as a share of the first: {share:.2f} (target: 0.33)")
    print(f"The first question, after {SECONDS_TO_TYPE} s of typing: {after_typing(site):.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("site", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--bare", type=json.loads, metavar="OPTIONS")
    given = parser.parse_args()
    with site_with(given.site, given.model) as server:
        if given.bare is None:
            compare(server.site)
        else:
            [timings] = [one["timings"] for one in bare(server.site, given.bare, QUESTIONS[:1])]
            said = "{prompt_per_second:.1f} read and {predicted_per_second:.1f} written a second"
            print("Tokens:", said.format(**timings))
