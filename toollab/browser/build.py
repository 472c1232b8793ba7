"""Putting the browser edition together."""

import json
import os
import shutil
import sys
import tempfile
from concurrent.futures import Future
from pathlib import Path

from toollab.browser import languages, lessons
from toollab.browser.downloads import Downloads, download, run
from toollab.browser.python import SCRIPTS, write_python
from toollab.course.folder import LAB_SETTINGS, LessonFolder
from toollab.text import Json

PACKAGE = Path(__file__).parents[1]
KERNEL_PLUGIN = "@jupyterlite/pyodide-kernel-extension:kernel"
# JupyterLite would install these at each start, unless it is told that they are there.
PRELOADED = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"]
LITE_SETTINGS = {
    # Our extension saves each second. JupyterLab's timer would wait ten times its slowest save.
    # A save from another tab goes unnoticed within the margin, in ms, and 0 would stand for 500.
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False, "lastModifiedCheckMargin": 0.5},
    # Or a cell that is run at the very start would ask which of the one kernel to use.
    "@jupyterlab/notebook-extension:tracker": {"autoStartDefaultKernel": True},
}


def build(folder: Path, executed: dict[str, Future[Path]], own: dict[Path, Path]) -> None:
    """Write it to a new folder. `executed` has the lessons as they ran here, in each language."""
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        downloads = download(scratch)
        copies = LessonFolder(scratch / "lessons")
        copies.adopt(own)
        copies.fill()
        languages.write_languages(scratch / "languages", copies.path)
        version = write_python(scratch / "python", downloads, lessons.beside_lessons(copies, own))
        ran = {code: running.result() for code, running in executed.items()}
        lessons.write_contents(scratch / "contents", copies, ran)
        for_widgets = shutil.copytree(PACKAGE / "widgets/extension", scratch / "extension")
        shutil.copy(PACKAGE / "display/page.css", for_widgets / "static")  # as an install does
        extensions = [*downloads.widget_extensions, for_widgets, PACKAGE / "browser/extension"]
        write_lab(folder, downloads, scratch / "contents", extensions, _page_settings(version))
        # On Windows, what is moved out of a temporary folder stays for its owner alone.
        shutil.copytree(scratch / "python", folder / "course")
        shutil.copytree(scratch / "languages", folder / "course", dirs_exist_ok=True)
        lessons.write_originals(folder / "course", copies)
        _write_wllama(folder / "course/model", downloads)


def _write_wllama(folder: Path, downloads: Downloads) -> None:
    """A page fetches these only once its learner has asked for the model in it."""
    wllama = downloads.node_modules / "@wllama/wllama"
    folder.mkdir()
    shutil.copyfile(wllama / "esm/index.min.js", folder / "wllama.js")
    for part in [wllama / "esm/wasm/wllama.wasm", wllama / "LICENCE", SCRIPTS / "smollm2.jinja"]:
        shutil.copyfile(part, folder / part.name)


def _page_settings(version: str) -> Json:
    kernel = {
        "pyodideUrl": f"./course/python.mjs?v={version}",
        "disablePyPIFallback": True,
        "loadPyodideOptions": {"packages": PRELOADED},
    }
    return {
        "appName": "toollab",
        "toollabLanguages": languages.offered(),
        "litePluginSettings": {KERNEL_PLUGIN: kernel},
        "settingsOverrides": LAB_SETTINGS | LITE_SETTINGS,
        "showLoadingIndicator": True,
        "exposeAppInBrowser": True,  # as window.jupyterapp, which the tests read
        # A link opens its own lesson alone: each one that was reopened would start a Python.
        "enableMemoryStorage": True,
        "workspacesStorageDrivers": ["memoryStorageDriver"],
        "contentsStorageDrivers": ["asyncStorage"],  # IndexedDB, and never a silent fallback
    }


def write_lab(
    folder: Path, downloads: Downloads, contents: Path, extensions: list[Path], settings: Json
) -> None:
    """JupyterLite, with its Pyodide kernel and these extensions."""
    project = Path(tempfile.mkdtemp(dir=downloads.folder))
    page = {"jupyter-lite-schema-version": 0, "jupyter-config-data": settings}
    options = {
        "apps": ["lab"],
        "contents": [str(contents)],
        "output_dir": str(folder.resolve()),
        "federated_extensions": [str(each) for each in [downloads.kernel_extension, *extensions]],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
    }
    (project / "jupyter-lite.json").write_text(json.dumps(page), encoding="utf-8")
    config = json.dumps({"LiteBuildConfig": options})
    (project / "jupyter_lite_config.json").write_text(config, encoding="utf-8")
    env = os.environ | {"PYTHONPATH": str(downloads.builder)}
    run("JupyterLite", [sys.executable, "-m", "jupyterlite_core", "build"], project, env)
