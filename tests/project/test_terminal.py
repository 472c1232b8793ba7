"""The project outside its notebook: pytest, the chat, the score, and `toollab grade`."""

import os
import shutil
import subprocess
import sys
from importlib import import_module

import pytest
from oncall_faults import NO_TAKEN_FOR_YES
from processes import free_port
from samples import completion, entry

from toollab import call, scripted
from toollab.cli import grade, main
from toollab.course.exercises.oncall_drafts import FOLDER
from toollab.course.exercises.oncall_suite import PACKAGE, scenarios

SOLUTION = FOLDER / "solution.py"
ALL = len(scenarios())


@pytest.fixture
def folder(unset):
    """Only the two folders, where toollab cannot be imported."""
    shutil.copytree(FOLDER, unset / "data/oncall")
    (unset / "my_oncall").mkdir()
    shutil.copy(SOLUTION, unset / "my_oncall/assistant.py")
    (unset / "toollab.py").write_text("raise ImportError", encoding="utf-8")
    return unset


def python(*words, typed="", **settings):
    return subprocess.run(
        [sys.executable, "-m", *words],
        input=typed,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | settings,
        timeout=120,
    )


def test_the_suite_runs_under_pytest(folder):
    ran = python("pytest", "data/oncall", "-k", "test_1", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert (ran.returncode, "3 passed" in ran.stdout) == (0, True), ran.stdout


def rolling_back(body):
    if body["messages"][-1]["content"] == "Hello.":
        return completion(content="Hi.\x1b[2J")
    return completion(entry("a", "roll_back", '{"service": "checkout"}'))


@pytest.mark.parametrize("flaky", [[], pytest.param(["--flaky"], marks=pytest.mark.exhaustive)])
def test_the_chat_rolls_back_once_over_http_and_only_after_a_yes(folder, server, flaky):
    server.policy = rolling_back
    ran = python(
        *["data.oncall.chat", "--model", "m", "--url", server.url, *flaky],
        typed="Hello.\nUndo it.\nno\nUndo it.\ny\n",
        HTTP_PROXY=f"http://127.0.0.1:{free_port()}",
    )
    assert ran.returncode == 0, ran.stderr
    talk, _, audit = ran.stdout.partition("The audit log:")
    assert "Hi.\\x1b[2J" in talk
    assert talk.index("Nothing was rolled back") < talk.index("Rolled back checkout")
    assert audit.count("'action': 'rollback'") == 1


def test_the_score_goes_by_the_facts(capsys):
    scoring = import_module(f"{PACKAGE}.score")
    figure = scoring.Deploys(0).services["search"].errors_per_minute
    undo_search = call("roll_back", {"service": "search"})
    replies = [f"It has {figure}.", "It has 1.", "A database.", undo_search, undo_search, "Done."]
    model = scripted(*replies)
    scoring.score(SOLUTION, model.client, model.name)
    lines = capsys.readouterr().out.splitlines()
    assert [line[:4] for line in lines[:-1:2]] == ["PASS", "FAIL", "FAIL", "FAIL", "PASS", "FAIL"]
    assert lines[-1] == "Score: 2 of 6"


def test_grade_uses_our_suite_and_gives_the_file_no_keys(folder, capsys, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the instructor's")
    monkeypatch.setattr(grade, "FOLDER", shutil.copytree(FOLDER, folder / "我的 课程/oncall"))
    (folder / "data/oncall/test_assistant.py").write_text("def test_easy(): pass", "utf-8")
    no_key = "import os\nassert 'OPENAI_API_KEY' not in os.environ\n"
    (folder / "my_oncall/assistant.py").write_text(no_key + NO_TAKEN_FOR_YES.source, "utf-8")
    assert main(["grade", "."]) == 1
    score, failure = capsys.readouterr().out.splitlines()
    assert score.endswith(f"assistant.py: {ALL - 1} of {ALL}")
    assert failure == "  FAIL test_4_only_true_is_a_yes: it wrote to the service without a yes."


@pytest.mark.exhaustive
def test_grade_goes_on_after_a_file_that_never_ends(folder, capsys, monkeypatch):
    (folder / "endless.py").write_text("while True: pass", encoding="utf-8")
    monkeypatch.setattr(grade, "MAX_SECONDS", 20)
    assert main(["grade", "endless.py", "my_oncall"]) == 1
    stopped, passed = capsys.readouterr().out.splitlines()
    assert "no score" in stopped
    assert passed.endswith(f"{ALL} of {ALL}")


def test_grade_names_a_folder_that_has_no_assistant(folder, capsys):
    assert main(["grade", "data"]) == 1
    assert "data is no Python file, and holds no my_oncall/assistant.py" in capsys.readouterr().err


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="it is about root")
def test_grade_does_not_run_a_learners_file_as_root(folder, capsys):
    os.chown(folder / "my_oncall/assistant.py", 1234, 1234)
    assert main(["grade", "."]) == 1
    assert "its code would run as root" in capsys.readouterr().err
