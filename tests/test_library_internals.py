"""Each of these fails if a library changes something private that toollab leans on."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpcore2
import httpx2
import openai
import pytest
from jupyter_core.paths import jupyter_path
from jupyterlab.commands import get_app_dir
from jupyterlab_server.config import get_page_config

import toollab
from toollab import library_internals


def test_a_clients_own_headers_can_be_replaced():
    client = openai.OpenAI(api_key="k", default_headers={"old": "1"})
    library_internals.replace_headers(client, {"new": "2"})
    assert {"old", "new"} & client.default_headers.keys() == {"new"}


@pytest.mark.parametrize("proxy", [None, "http://127.0.0.1:1"])
def test_every_connection_goes_through_our_network(proxy):
    class Network(httpcore2.SyncBackend):
        def connect_tcp(self, *arguments, **options):
            raise LookupError("ours")

    client = httpx2.Client(proxy=proxy, trust_env=False)
    library_internals.connect_through(client, Network())
    with pytest.raises(LookupError, match="ours"):
        client.get("http://127.0.0.1:1/")


@pytest.mark.parametrize("read", [httpx2.Response.read, lambda x: next(x.iter_lines()).encode()])
def test_every_way_to_read_a_body_passes_our_check(read):
    response = httpx2.Response(200, content=iter([b"abc"]))
    library_internals.read_through(response, lambda pieces: map(bytes.upper, pieces))
    assert read(response) == b"ABC"


def test_jsonschema_is_imported_without_its_grammar_and_can_still_use_it():
    pytest.importorskip(library_internals.URL_GRAMMAR)
    code = (
        "import sys; from toollab.library_internals import *\n"
        "formats = import_jsonschema().FormatChecker()\n"
        "print(URL_GRAMMAR in sys.modules)\n"
        "print(formats.conforms('http://a.example/b', 'iri'), formats.conforms('a b', 'iri'))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["False", "True", "False"]


def test_ipython_forgets_what_is_printed(tmp_path):
    code = (
        "from IPython import InteractiveShell; from toollab.library_internals import *\n"
        "shell = InteractiveShell(); forget_what_is_printed(shell)\n"
        "shell.run_cell('print(6 * 7)', store_history=True)\n"
        "print('42' in str(shell.history_manager.outputs))"
    )
    env = os.environ | {"IPYTHONDIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, env=env)
    assert printed.split() == ["42", "False"]


def test_a_coroutine_runs_inside_a_task_and_leaves_it_as_it_was():
    async def cell():
        task = asyncio.current_task()
        inner = library_internals.run_inside_a_task(asyncio.sleep(0.001, "inner"))
        return inner, asyncio.current_task() is task

    assert asyncio.run(cell()) == ("inner", True)


def modules_that_match(pattern):
    """Outside the exercises, whose answers are learners' code."""
    package = Path(toollab.__file__).parent
    sources = (path for path in package.rglob("*.py") if "exercises" not in path.parts)
    found = (x for x in sources if re.search(pattern, x.read_text(encoding="utf-8"), re.MULTILINE))
    return {path.stem for path in found}


def test_no_other_module_reaches_into_a_library():
    ours_or_documented = "getframe|repr_|history|earlier_tools|update|messages|unbound|read|open"
    pattern = rf"(?<!self)\._(?!_|(?:{ours_or_documented}))[a-z]"
    assert modules_that_match(pattern) == {"library_internals"}


def test_only_the_listed_modules_reach_into_the_browsers_kernel():
    listed = {"kernel", "bytecode", "library_internals"}
    assert modules_that_match(r"import_the_kernel|from pyodide") == listed


PRIVATE_IN_JAVASCRIPT = r"\b_[A-Za-z]\w*|defaultDrive"
# A function that is put on an object, other than an event's handler or our bar's `words`.
REPLACED_METHOD = r"\.(?!on[a-z]+ |words )(\w+) = (?:async )?(?:function|\(.*?\) =>)|\.bind\("


def scripts_that_match(pattern):
    package = Path(toollab.__file__).parent
    scripts = [path for name in ("*.js", "*.mjs", "package.json") for path in package.rglob(name)]
    found = (x for x in scripts if re.search(pattern, x.read_text(encoding="utf-8")))
    return {path.relative_to(package).as_posix() for path in found}


def test_only_the_listed_scripts_reach_into_a_library():
    assert scripts_that_match(f"{PRIVATE_IN_JAVASCRIPT}|{REPLACED_METHOD}") == {
        "widgets/extension/static/library_internals.js",
        "widgets/extension/static/entry.js",
        "widgets/extension/package.json",
        "browser/extension/static/entry.js",
        "browser/extension/package.json",
        "browser/runtime/python.mjs",
    }


def text_of(*paths):
    return "".join(path.read_text(encoding="utf-8") for path in paths)


WIDGETS = Path(toollab.__file__).with_name("widgets")
# How JupyterLab's own minified code uses each name. tests/e2e/jupyterlab tries what each does.
IN_JUPYTERLAB = {
    "_raiseConflict": r"this\._raiseConflict\(\w+,\w+\)",
    "_JUPYTERLAB": r"window\._JUPYTERLAB\[\w+\]\.get\(",
    "save": r"\.context\.save\(\)",
    "revert": r"\.revert\(\)",
    "toJSON": r"this\._model\.toJSON\(\)",
    "get": r"this\._manager\.contents\.get\(",
    "restartKernel": r"await \w+\.restartKernel\(\)",
    "defaultDrive": r"get defaultDrive\(\)",
}


def test_jupyterlab_still_has_each_part_that_we_use():
    ours = text_of(WIDGETS / "extension/static/library_internals.js")
    used = {*re.findall(PRIVATE_IN_JAVASCRIPT, ours), *re.findall(REPLACED_METHOD, ours)} - {""}
    assert used == IN_JUPYTERLAB.keys()
    theirs = text_of(*Path(get_app_dir(), "static").glob("*.js"))
    assert [name for name, use in IN_JUPYTERLAB.items() if not re.search(use, theirs)] == []


def test_jupyterlab_finds_the_entry_of_an_extension_that_no_bundler_built(tmp_path):
    shutil.copytree(WIDGETS / "extension", tmp_path / "toollab")
    (found,) = get_page_config([str(tmp_path)])["federated_extensions"]
    assert (found["name"], found["load"]) == ("toollab", "static/entry.js")


def test_ipywidgets_still_has_each_css_class_that_we_name():
    ours = text_of(WIDGETS / "widget.css", *WIDGETS.glob("extension/static/*.js"))
    named = set(re.findall(r"\.((?:widget|jupyter|mod)-[a-z-]+)(?![\w+-])", ours))
    places = jupyter_path("labextensions", "@jupyter-widgets", "jupyterlab-manager", "static")
    theirs = text_of(*(path for place in places for path in Path(place).glob("*.js")))
    assert "widget-html-content" in named
    assert named - set(re.findall(r"(?:widget|jupyter|mod)-[a-z-]+", theirs)) == set()


def test_threads_and_event_loops_have_one_home():
    # The last four run apart: in a process of its own, or on a browser's event loop.
    others = {"library_internals", "guard", "from_conda", "files", "kernel", "warm_up"}
    assert modules_that_match(r"^\s*(import|from) (threading|asyncio)") == {"concurrency", *others}
