"""Lesson 23's agent on projects as they really are: their odd files, their tests, and the patch."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from agent_runs import results_sent, run_agent_on, script, write_project
from samples import completion

from toollab.course.exercises.agent_guards import agent_with, load
from toollab.files import files_under

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
not_on_windows = pytest.mark.skipif(sys.platform == "win32", reason="it needs links and modes")
slow = pytest.mark.exhaustive  # each starts a Python that imports a lot


@pytest.fixture
def agent():
    return load(agent_with({}))


@pytest.fixture
def no_pytest(monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda x: None if x == "pytest" else find(x))


def contents(folder):
    return {x.as_posix(): y.read_bytes() for x, y in files_under(folder).items()}


def run_the_printed_command(output, folder):
    command = output.partition("To take these changes, run:\n")[2].strip()
    ran = subprocess.run(command, shell=True, cwd=folder, capture_output=True)
    assert (bool(command), ran.returncode, ran.stderr) == (True, 0, b"")


ODD_FILES = {  # each with the edit that is made, and what it must then hold
    "no_final_newline.py": (b"a = 1\nb = 2", "b = 2", "b = 3", b"a = 1\nb = 3"),
    "gains_a_newline.py": (b"b = 2", "b = 2", "b = 3\n", b"b = 3\n"),
    "near_the_end.py": (b"a = 1\nb = 2\n", "b = 2", "b = 3 ", b"a = 1\nb = 3 \n"),
    "crlf.py": (b"a = 1\r\nb = 2\r\n", "1\nb = 2", "1\nc\nb = 3", b"a = 1\r\nc\r\nb = 3\r\n"),
    "mixed.py": (b"a\r\nb\nc\n", "b\nc", "b\nd", b"a\r\nb\nd\n"),
    "bom.py": (b"\xef\xbb\xbfa = 1\n", "a = 1", "a = 2", b"\xef\xbb\xbfa = 2\n"),
    "gbk.py": ("# coding: gbk\n'茶'\n".encode("gbk"), "茶", "水", b"# coding: gbk\n'\xcb\xae'\n"),
    "latin.txt": (b"caf\xe9 1\n", "1", "2", b"caf\xe9 2\n"),
    "form_feed.py": (b"a\n\x0c\nb\rc\n-- d\n", "-- d", "++ e", b"a\n\x0c\nb\rc\n++ e\n"),
    "shop/我的 文件's.py": ("价 = 1\n".encode(), "1", "2", "价 = 2\n".encode()),
    "emptied.py": (b"a\n", "a\n", "", b""),
}


@needs_git
@pytest.mark.parametrize(
    "repository", ["my work", *(pytest.param(x, marks=slow) for x in [None, "my work/shop"])]
)
def test_the_printed_command_makes_exactly_the_edits(tmp_path, server, repository):
    before = {name: x[0] for name, x in ODD_FILES.items()} | {"logo.png": b"\x89\0", ".env": b"K"}
    project = write_project(tmp_path / "my work/shop", before)
    if repository:
        subprocess.run(["git", "init", "-q", tmp_path / repository], check=True)
    (project / "crlf.py").chmod(0o755)
    mode = (project / "crlf.py").stat().st_mode
    edits = [("edit_file", {"path": x, "old": y[1], "new": y[2]}) for x, y in ODD_FILES.items()]

    def meanwhile(handler):
        (project / "mine.py").write_bytes(b"written by the user during the run\n")
        handler.send(200, completion(content="Done."))

    server.replies = script(*edits, last=meanwhile)
    ran = run_agent_on(project, server)
    assert ran.returncode == 0, ran.stderr
    assert "Left out of the copy: .env" in ran.stdout
    expected = contents(project) | {name: x[3] for name, x in ODD_FILES.items()}
    run_the_printed_command(ran.stdout, tmp_path)
    assert contents(project) == expected
    assert (project / "crlf.py").stat().st_mode == mode


@needs_git
def test_the_patch_holds_files_that_a_new_tool_makes_or_removes(agent, tmp_path, capsys):
    project = write_project(tmp_path / "project", {"old.py": "a\n"})
    after = write_project(tmp_path / "after", {"new/a b.py": "b", "new/__init__.py": ""})
    agent.hand_over(project, project, after)
    run_the_printed_command(capsys.readouterr().out, tmp_path)
    assert contents(project) == contents(after)


def test_what_the_model_is_shown_of_odd_files(agent, server, tmp_path):
    files = {name: x[0] for name, x in ODD_FILES.items()} | {"logo.png": b"\0caf"}
    project = write_project(tmp_path, files | {"env/pyvenv.cfg": "caf"})
    reads = [("read_file", {"path": x}) for x in ["crlf.py", "bom.py", "gbk.py", "logo.png"]]
    unknown = ("edit_file", {"path": "latin.txt", "old": "1", "new": "é"})
    server.replies = script(*reads, ("search", {"text": "caf"}), unknown)
    with agent.client_for(server.url) as client:
        agent.work(client, "m", project, "Fix", lambda name, values: True)
    *shown, refusal = results_sent(server)
    assert shown == [
        "a = 1\nb = 2",
        "a = 1",
        "# coding: gbk\n'茶'",
        "Error: logo.png is not a text file that can be read here.",
        "latin.txt:1: caf? 1",
    ]
    assert refusal.startswith("Error:")
    assert (project / "latin.txt").read_bytes() == files["latin.txt"]


@not_on_windows
def test_the_copy_keeps_modes_empty_folders_and_the_links_that_stay_inside(agent, tmp_path):
    project = write_project(tmp_path / "project", {"bin/run": "a\n", "../outer/secret": "s"})
    (project / "bin/run").chmod(0o555)
    (project / "empty").mkdir()
    links = {"go": project / "bin/run", "tools": "bin", "out": "../outer", "loop": "loop"}
    for name, target in links.items():
        (project / name).symlink_to(target)
    os.mkfifo(project / "pipe")
    agent.scratch_copy(project, copy := tmp_path / "copy")
    assert sorted(path.name for path in copy.iterdir()) == ["bin", "empty", "go", "tools"]
    assert (copy / "bin/run").stat().st_mode & 0o777 == 0o755
    agent.Project(copy).edit_file("go", "a", "b")
    assert agent.changes(project, copy) == "--- a/bin/run\n+++ b/bin/run\n@@ -1 +1 @@\n-a\n+b"


def unit(body, top=""):
    return f"import unittest\n{top}\nclass A(unittest.TestCase):\n    def test_a(self): {body}\n"


CRASH = "class Refused(Exception): pass\ndef go():\n    raise Refused('no stock')\n"
FOR_BOTH = {  # each project, and words that the report must hold
    "a crash in a helper": (
        {"helper.py": CRASH, "tests/test_a.py": unit("helper.go()", "import helper")},
        [r"helper.py(:|\", line )3", "Refused: no stock"],
    ),
    "src, and a helper beside the tests": (
        {
            "src/shop/__init__.py": "",
            "tests/fakes.py": "",
            "tests/test_a.py": unit("open('made.txt', 'w').close()", "import shop, fakes"),
        },
        ["^OK$"],
    ),
    "tests.py": ({"tests.py": unit("self.assertEqual(1, 2)")}, ["1 != 2"]),
    "a syntax error": (
        {"app.py": "\ndef (", "test_a.py": unit("pass", "import app")},
        ['app.py", line 2', "SyntaxError"],
    ),
    "huge output": (
        {"test_a.py": unit("print('noise\\n' * 10**6); raise KeyError('the cause')")},
        ["KeyError: 'the cause'", r"test_a.py(:|\", line )4"],
    ),
    "an exit with 0": ({"test_a.py": unit("os._exit(0)", "import os")}, [r"\[Exit status 0\]"]),
    "an exit with 3": ({"test_a.py": unit("os._exit(3)", "import os")}, [r"\[Exit status 3\]"]),
    "only skipped": ({"test_a.py": unit("self.skipTest('later')")}, ["skipped"]),
    "no tests": ({"app.py": ""}, ["^No tests were found.$"]),
}
FIXTURE = "import pytest\n@pytest.fixture\ndef price(): return 80\n"
FOR_PYTEST = {
    "conftest.py": (
        {"tests/conftest.py": FIXTURE, "tests/test_a.py": "def test_a(price): assert price == 8"},
        ["test_a.py:1", "assert 80 == 8"],
    ),
    "pyproject.toml": (
        {
            "pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['lib']\naddopts = '-qq'",
            "lib/shop.py": "",
            "test_a.py": "import shop\ndef test_a(): pass",
        },
        ["^OK$"],
    ),
    "a dot file": (
        {".pytest.ini": "[pytest]\npython_files = check_*.py", "check_a.py": "def test_a(): pass"},
        ["^OK$"],
    ),
    "many failures": (
        {"test_a.py": "".join(f"def test_{n}(): assert {n} < 0\n" for n in range(200))},
        ["assert 0 < 0", "200 failed"],
    ),
}


def expect_report(agent, server, folder, files, patterns):
    before = contents(write_project(folder, files))
    server.replies = script(("run_tests", {}))
    with agent.client_for(server.url) as client:
        agent.work(client, "m", folder, "Fix", lambda name, values: True)
    (report,) = results_sent(server)
    assert [x for x in patterns if not re.search(x, report)] == [], report
    assert len(report) < 6100
    assert contents(folder) == before


@pytest.mark.parametrize("name", FOR_BOTH)
def test_the_report_without_pytest(agent, server, tmp_path, no_pytest, name):
    expect_report(agent, server, tmp_path, *FOR_BOTH[name])


@pytest.mark.parametrize(
    "name",
    [x if x == "conftest.py" else pytest.param(x, marks=slow) for x in FOR_PYTEST | FOR_BOTH],
)
def test_the_report_with_pytest(agent, server, tmp_path, name):
    expect_report(agent, server, tmp_path, *(FOR_PYTEST | FOR_BOTH)[name])


def test_tests_that_need_pytest_are_not_passed_over_without_it(agent, server, tmp_path, no_pytest):
    files = {"test_a.py": unit("pass"), "test_b.py": "def test_b(): assert False"}
    expect_report(agent, server, tmp_path, files, ["^Error: .*pip install pytest"])


@pytest.mark.parametrize(
    ("options", "then", "report"),
    [
        ("", "time.sleep(600)", "^Error: The tests were stopped"),
        ("start_new_session=True", "time.sleep(600)", "^Error: The tests were stopped"),
        pytest.param("", "pass", "^OK$", marks=not_on_windows),
    ],
)
def test_a_tests_children_end(
    agent, server, tmp_path, no_pytest, monkeypatch, options, then, report
):
    if options and sys.platform != "win32" and not shutil.which("pgrep"):
        pytest.skip("pgrep is not installed")
    note, wait = tmp_path / "child.txt", subprocess.Popen.wait

    def time_is_up_once_the_child_runs(process, timeout=None):
        while timeout == agent.TEST_SECONDS and then != "pass" and process.poll() is None:
            if note.exists() and note.read_text():
                return wait(process, 0)
            time.sleep(0.01)
        return wait(process, timeout)

    monkeypatch.setattr(subprocess.Popen, "wait", time_is_up_once_the_child_runs)
    child = f"subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'], {options})"
    body = f"pathlib.Path({str(note)!a}).write_text(str({child}.pid)); {then}"
    files = {"test_a.py": unit(body, "import pathlib, subprocess, sys, time")}
    expect_report(agent, server, tmp_path / "project", files, [report])
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(int(note.read_text()))
        for _ in range(1000):  # a signal takes a moment to arrive
            if process.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.01)
        process.kill()
        pytest.fail("The child went on.")
