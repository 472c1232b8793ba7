import inspect
import shutil
import subprocess
import sys

import pytest
from samples import ROOT

import toollab
import toollab.course
import toollab.labs
import toollab.widgets

LINT = "from importlinter.cli import lint_imports; raise SystemExit(lint_imports(no_cache=True))"


def lint_imports(folder):
    return subprocess.run([sys.executable, "-c", LINT], cwd=folder, capture_output=True, text=True)


def test_imports_run_one_way():
    linted = lint_imports(ROOT)
    assert linted.returncode == 0, linted.stdout


def test_an_import_inside_a_function_is_held_too(tmp_path):
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    being_written = shutil.ignore_patterns("__pycache__")  # by other workers
    shutil.copytree(ROOT / "toollab", tmp_path / "toollab", ignore=being_written)
    with (tmp_path / "toollab/display/html.py").open("a") as file:
        file.write("def late():\n    import toollab.loop.chat\n")
    assert "toollab.display.html -> toollab.loop.chat" in lint_imports(tmp_path).stdout


@pytest.mark.parametrize("package", [toollab, toollab.labs, toollab.widgets, toollab.course])
def test_each_public_name_has_a_docstring_of_its_own(package):
    for name in package.__all__:
        public = getattr(package, name)
        if callable(public):
            assert public.__doc__, name
            assert not public.__doc__.startswith(f"{name}("), name  # what a dataclass makes up


@pytest.mark.parametrize(
    "public", [toollab.Chat, toollab.Model, toollab.Tool, toollab.tool, toollab.connect]
)
def test_each_parameter_is_named_in_the_signature_and_explained(public):
    for name in inspect.signature(public).parameters:
        assert f"    {name}: " in public.__doc__


@pytest.mark.parametrize(
    ("code", "unneeded"),
    [
        ("from toollab.cli import main; main(['--help'])", {"pydantic", "openai", "nbformat"}),
        (
            "from toollab import *\n@tool\ndef f(n: int): 'Doc.'\n"
            "Chat(scripted(call('f', {'n': 1}), 'Done.')).ask('Go.', [f])",
            {"rfc3987_syntax", "ipywidgets", "IPython", "regex"},
        ),
    ],
)
def test_a_start_imports_only_what_it_needs(code, unneeded):
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    printed = subprocess.check_output([sys.executable, "-c", f"{listing}\n{code}"], text=True)
    assert unneeded & set(printed.splitlines()[-1].split()) == set()
