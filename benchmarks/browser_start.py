"""From opening a link to the first reply, beside a bare JupyterLite kernel's first result.

It also times the first cell of a learner who has read for a while.

python benchmarks/browser_start.py SITE
"""

import hashlib
import json
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import nbformat

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from edition import NOTEBOOK, command, link, loopback_only, static_files

from toollab.browser.build import KERNEL_PLUGIN, write_lab
from toollab.browser.downloads import FOR_PYODIDE, PINS, download, run
from toollab.browser.lessons import KERNEL

PAIRS, SECONDS_OF_READING = 5, 25
LESSON = "00_first_tool_call.ipynb"
# What JupyterLite's kernel loads from Pyodide's CDN, which is served from here instead.
IPYTHON_NEEDS = [
    *("asttokens", "executing", "ipython-pygments-lexers", "matplotlib-inline", "prompt-toolkit"),
    *("pure-eval", "pygments", "stack-data", "traitlets", "typing-extensions", "wcwidth"),
]
DEPENDS = {"micropip": [], "comm": [], "jedi": ["parso"], "ipython": IPYTHON_NEEDS}


def build_bare(site, scratch):
    downloads = download(scratch)
    (scratch / "contents").mkdir()
    cells = [nbformat.v4.new_code_cell("1 + 1")]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, scratch / "contents/bare.ipynb")
    kernel = {"pyodideUrl": "./pyodide/pyodide.mjs", "disablePyPIFallback": True}
    settings = {"litePluginSettings": {KERNEL_PLUGIN: kernel}, "exposeAppInBrowser": True}
    write_lab(site / "run", downloads, scratch / "contents", [], settings)
    pyodide = shutil.copytree(downloads.node_modules / "pyodide", site / "run/pyodide")
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "-c", PINS / "kernel.txt"]
    pip += ["--only-binary=:all:", *FOR_PYODIDE]
    run("pip", [*pip, "-d", pyodide, *DEPENDS, *IPYTHON_NEEDS, "parso"])
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes())
    lock["packages"] = {entry["name"]: entry for entry in map(locked, pyodide.glob("*.whl"))}
    (pyodide / "pyodide-lock.json").write_text(json.dumps(lock))


def locked(wheel):
    module, version = wheel.name.lower().split("-")[:2]
    name = module.replace("_", "-")
    return {
        "name": name,
        "version": version,
        "file_name": wheel.name,
        "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
        "depends": DEPENDS.get(name, []),
        "imports": [module],
        "install_dir": "site",
        "package_type": "package",
    }


def first_visit(site, name, result):
    """Seconds and megabytes, in a new browser that presses Run All as soon as it can."""
    with static_files(site) as server, loopback_only() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 1100})
        page.set_default_timeout(300_000)
        started = time.perf_counter()
        page.goto(link(f"http://127.0.0.1:{server.server_port}", name))
        page.wait_for_function(f"window.jupyterapp && {NOTEBOOK}?.sessionContext?.isReady")
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        page.locator(result).first.wait_for(state="attached")
        return time.perf_counter() - started, server.bytes_sent / 1e6


def first_cell(site):
    """Seconds for the lesson to appear, and for its first cell once the learner has read."""
    with static_files(site) as server, loopback_only() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 1100})
        started = time.perf_counter()
        page.goto(link(f"http://127.0.0.1:{server.server_port}", LESSON))
        page.get_by_role("heading", name="Your first tool call").wait_for()
        to_appear = time.perf_counter() - started
        page.locator(".jp-CodeCell .jp-InputPrompt").first.click()
        page.wait_for_timeout(SECONDS_OF_READING * 1000)
        started = time.perf_counter()
        command(page, "notebook:run-cell")
        page.locator(".jp-OutputArea").get_by_text("<Model: recorded").wait_for()
        return to_appear, time.perf_counter() - started


def main(site):
    with tempfile.TemporaryDirectory() as scratch:
        bare = Path(scratch, "site")
        build_bare(bare, Path(scratch))
        pairs = [
            (
                first_visit(bare, "bare.ipynb", ".jp-OutputArea-executeResult"),
                first_visit(site, LESSON, ".tl-card"),
            )
            for _ in range(PAIRS)
        ]
    for label, visits in zip(
        ("Bare JupyterLite", "toollab"), zip(*pairs, strict=True), strict=True
    ):
        seconds, megabytes = zip(*visits, strict=True)
        spread = f"{min(seconds):.1f} to {max(seconds):.1f}"
        print(f"{label}: {median(seconds):.1f} s ({spread}), {max(megabytes):.1f} MB")
    ratio = median(ours[0] / theirs[0] for theirs, ours in pairs)
    print(f"Ratio: {ratio:.2f} (target: 1.5, and 30 MB)")
    visits = [first_cell(site) for _ in range(PAIRS)]
    to_appear, to_run = map(median, zip(*visits, strict=True))
    print(f"The lesson appears in {to_appear:.1f} s, and its first cell then takes {to_run:.2f} s")
    print(f"Ratio: {median(cell / page for page, cell in visits):.2f} (target: 0.25)")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
