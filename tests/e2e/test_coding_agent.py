"""Lesson 23's finished file, as a program, and the suite that tries it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from samples import completion, entry

from toollab.cli import main
from toollab.course.authoring.execute import execute
from toollab.course.exercises.agent_guards import FOLDER
from toollab.text import dumps

EDIT = {"path": "prices.py", "old": "] + count", "new": "] * count"}
NO_TOOLLAB = "import runpy, sys; sys.modules['toollab'] = None; sys.argv.pop(0); "


@pytest.fixture
def folder(tmp_path):
    being_written = shutil.ignore_patterns("__pycache__")  # by lesson 23, in another worker
    return Path(shutil.copytree(FOLDER, tmp_path / "我的 agent", ignore=being_written))


def run(folder, *words, typed=""):
    settings = {"PYTHONUTF8": "1", "TMPDIR": str(folder.parent), "OPENAI_API_KEY": "sk-not-for-it"}
    start = f"{NO_TOOLLAB}runpy.run_path(sys.argv[0], run_name='__main__')"
    return subprocess.run(
        [sys.executable, "-c", start, *words],
        cwd=folder,
        input=typed,
        env=os.environ | settings,
        capture_output=True,
        encoding="utf-8",
    )


def fix(folder, server, typed, last=None):
    calls = [("run_tests", {}), ("edit_file", EDIT), ("run_tests", {})]
    replies = [completion(entry(f"c{n}", x, dumps(y))) for n, (x, y) in enumerate(calls)]
    server.replies = [*replies, last or completion(content="Done.\x1b[2J")]
    ran = run(folder, "agent.py", "shop", "Fix", "--model", "m", "--url", server.url, typed=typed)
    return ran, [x["content"] for x in server.requests[-1]["messages"] if x["role"] == "tool"][-3:]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_it_fixes_a_copy_and_leaves_the_project_alone(folder, server, line_end):
    prices = folder / "shop/prices.py"
    prices.write_bytes(before := prices.read_bytes().replace(b"\n", line_end.encode()))
    ran, results = fix(folder, server, "y\nY\nyes\n")
    assert ran.returncode == 0, ran.stderr
    assert "AssertionError: 82 != 160" in results[0]
    assert results[2] == "OK"
    assert "+        amount += PRICES[item] * count" in ran.stdout
    assert ran.stdout.count("This runs the model's code") == 2
    assert "\x1b" not in ran.stdout
    assert prices.read_bytes() == before
    copy = Path(re.search("The copy is in (.*)", ran.stdout)[1], "prices.py")
    assert copy.read_bytes() == before.replace(b"] + count", b"] * count")
    assert "sk-not-for-it" not in str(server.headers)


@pytest.mark.parametrize("typed", ["", "\nno\nyep\n"])
def test_anything_but_yes_declines(folder, server, typed):
    ran, results = fix(folder, server, typed)
    assert results == ["Error: the user declined this call."] * 3
    assert "No file was changed." in ran.stdout


@pytest.mark.parametrize(
    ("last", "words"),
    [
        ({"error": {"message": "Out of credit."}}, "Out of credit."),
        (completion(content="It is fi", finish="length"), "cut off"),
        ({"choices": [{"message": None}]}, "Stopped by"),
        (lambda handler: handler.send(200, '{"choi'), "Stopped by"),
    ],
)
def test_a_failure_still_shows_what_was_changed(folder, server, last, words):
    ran, _ = fix(folder, server, "n\ny\nn\n", last)
    assert ran.returncode == 1
    assert words in ran.stderr
    assert "Traceback" not in ran.stderr
    assert "* count" in ran.stdout.partition("--- a/prices.py")[2]


def test_the_suite_passes_the_finished_file(folder):
    ran = run(folder, "guards.py", "agent.py")
    assert ran.returncode == 0, ran.stdout
    assert ran.stdout.count("PASS ") + ran.stdout.count("SKIP links") == 23


@pytest.mark.parametrize(
    ("old", "new", "guard"),
    [
        ("env=no_keys", "env=None", "no_keys_in_the_tests"),
        ("len(result) > MAX_RESULT", "False", "long_results"),
        (r"\..*|__pycache__", "__pycache__", "the_scratch_copy"),
        ("file = inside(self.root, path)", "file = self.root / path", "two_dots"),
    ],
)
def test_the_suite_names_a_guard_that_was_taken_out_of_the_given_code(folder, old, new, guard):
    source = (folder / "agent.py").read_text(encoding="utf-8")
    (folder / "agent.py").write_text(source.replace(old, new), encoding="utf-8")
    ran = run(folder, "guards.py", "agent.py")
    assert ran.returncode == 1
    assert f"FAIL {guard}" in ran.stdout


OWN_CELLS = [
    "from __future__ import annotations\nimport os.path as paths\nfrom itertools import islice",
    "WHY = 'Not once.'\ndef times(text, old):\n    return len([*islice(text.split(old), 9)]) - 1",
    """def edit(text: str, old, new):
    if not old or times(text, old) != 1 or paths.sep == "?":
        raise ValueError(WHY)
    return text.replace(old, new)
print(edit("a", "a", "tried by hand"))""",
    "from data.build_agent import build_agent\nbuild_agent('my_agent', {'replace_once': edit})",
    "with open('my_agent/agent.py', 'a') as file: file.write('# mine')",
    "build_agent('my_agent', {})",
    "def lines_of(text): ...\ndef page(text, start): return lines_of(text)",
    "try: build_agent('other', {'page_of': page})\nexcept ValueError as error: print(error)",
]


def test_the_file_is_built_with_the_learners_helpers_and_never_over_their_edits(unset):
    assert main(["start", "--no-launch", "."]) == 0
    notebook = new_notebook(cells=[new_code_cell(source) for source in OWN_CELLS])
    cells = execute(notebook, unset / "mine.ipynb", {}).cells
    assert "You have edited" in cells[5].outputs[0].text
    assert "has a lines_of of its own" in cells[7].outputs[0].text
    source = (unset / "my_agent/agent.py").read_text(encoding="utf-8")
    assert source.endswith("# mine")
    assert "Not once." in source
    assert "tried by hand" not in source
    ran = run(unset / "my_agent", "guards.py", "agent.py")
    assert ran.returncode == 0, ran.stdout + ran.stderr
