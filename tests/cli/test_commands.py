import json
import os
import shutil
import signal
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_output
from samples import completion, entry

from toollab import connect
from toollab.cli import main
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course import copies
from toollab.course.lesson_files import read_lesson, write_lesson

FIRST, SECOND = "00_first_tool_call.ipynb", "01_define_by_hand.ipynb"
CLOCK = completion(entry("a", "get_current_time", '{"timezone": "Asia/Shanghai"}'))


@pytest.fixture
def mine(unset):
    assert main(["start", "--no-launch"]) == 0
    return unset / "toollab-lessons"


def add_cell(path, text):
    notebook = read_lesson(path)
    notebook.cells.append(nbformat.v4.new_code_cell(text))
    write_lesson(path, notebook)


def test_start_clears_outputs_and_never_overwrites(mine, monkeypatch):
    assert not any(cell.get("outputs") for cell in read_lesson(mine / FIRST).cells)
    (mine / FIRST).write_text("my work")
    (mine / SECOND).unlink()
    monkeypatch.chdir(mine)
    assert main(["start", "--no-launch"]) == 0
    assert (mine / FIRST).read_text() == "my work"
    assert (mine / SECOND).exists()
    assert not (mine / "toollab-lessons").exists()


def test_jupyter_finds_a_chinese_folder_whatever_its_code_page(unset, monkeypatch):
    monkeypatch.setattr(os, "execv", lambda *_: None)
    monkeypatch.setattr(subprocess, "call", lambda *_, **__: 0)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert main(["start", "我的 课程"]) == 0
    config = json.loads((unset / "我的 课程/.toollab/jupyter.json").read_text(encoding="cp1252"))
    assert (unset / "我的 课程").samefile(config["ServerApp"]["root_dir"])


def test_reset_keeps_each_earlier_attempt(mine, capsys):
    for attempt in ("one", "two"):
        add_cell(mine / FIRST, f"attempt = '{attempt}'")
        assert main(["reset", "0"]) == 0
    kept = [read_lesson(x).cells[-1].source for x in sorted(mine.glob("00-yours-*"))]
    assert kept == ["attempt = 'one'", "attempt = 'two'"]
    assert "attempt =" not in (mine / FIRST).read_text(encoding="utf-8")
    assert main(["reset", "99"]) == 1
    assert "must name one of" in capsys.readouterr().err


def test_update_brings_the_newer_course_and_keeps_work_and_recordings(
    mine, unset, monkeypatch, capsys
):
    being_written = shutil.ignore_patterns("my_*", "__pycache__")  # by lessons, in other workers
    newer = shutil.copytree(shipped_lessons(), unset / "newer", ignore=being_written)
    monkeypatch.setattr(copies, "shipped_lessons", lambda: newer)
    for name in (FIRST, SECOND):
        add_cell(newer / name, "newer = True")
    (newer / "recordings/00_first_tool_call.jsonl").write_text("")
    old_recording = (mine / "recordings/00_first_tool_call.jsonl").read_bytes()
    for name in (FIRST, "playground.ipynb"):
        add_cell(mine / name, "my_work = True")
    main(["start", "--no-launch"])
    assert "toollab update" in capsys.readouterr().out
    assert [read_lesson(mine / x).cells[-1].source for x in (FIRST, SECOND)] == [
        "my_work = True",
        "newer = True",
    ]
    assert main(["update"]) == 0
    last = {path.name: read_lesson(path).cells[-1].source for path in mine.glob("*.ipynb")}
    assert last[FIRST] == last[SECOND] == "newer = True"
    assert last["00-yours-1.ipynb"] == last["playground.ipynb"] == "my_work = True"
    assert len(list(mine.glob("*-yours-*"))) == 1
    assert (mine / "recordings/00_first_tool_call-earlier-1.jsonl").read_bytes() == old_recording
    assert main(["update"]) == 0
    assert "Up to date" in capsys.readouterr().out


def test_solutions_refuses_a_folder_with_work_in_it(mine):
    assert main(["solutions", str(mine)]) == 1


def test_model_proves_a_url_before_it_writes_the_setting(mine, server, monkeypatch, capsys):
    (mine / ".env").write_text("\ufeffTOOLLAB_PROVIDER=recorded\nMY_NOTE=kept", encoding="utf-8")
    monkeypatch.chdir(mine)
    server.replies = [completion(content="Noon."), CLOCK]
    assert main(["model", "m:1", "--url", server.url]) == 1
    assert "without calling" in capsys.readouterr().err
    assert connect().source == "recorded"
    assert main(["model", "m:1", "--url", server.url]) == 0
    assert (connect().source, connect().name) == ("live", "m:1")
    assert main(["model", "recorded"]) == 0
    assert connect().source == "recorded"
    assert "MY_NOTE=kept" in (mine / ".env").read_text()


def test_doctor_passes_on_a_sound_set_up(mine, capsys):
    capsys.readouterr()
    assert main(["doctor"]) == 0
    assert capsys.readouterr().out.count("\nok ") == 5


def test_doctor_gives_each_failure_a_cure_and_keeps_private_things_private(mine, server, capsys):
    (mine / FIRST).write_text("{")
    (mine / ".env").write_text(f"TOOLLAB_BASE_URL={server.url}\nTOOLLAB_API_KEY=sk-0123456789")
    refusal = {"error": {"message": "sk-01***89 of mei@example.com\nhas expired"}}
    server.replies = [lambda handler: handler.send(401, refusal)]
    capsys.readouterr()
    assert main(["doctor", "--folder", str(mine)]) == 1
    said = capsys.readouterr().out
    assert f"{FIRST} is damaged." in said
    assert "401. Check the key" in said
    assert said.count("Cure:") == 2
    assert not any(private in said for private in ("sk-01", "mei@", str(mine.parent)))


def test_doctor_runs_when_the_environment_is_broken(mine, unset):
    for module in ("ipywidgets", "ipykernel", "tzdata"):
        (unset / f"{module}.py").write_text("raise ImportError")
    env = os.environ | {"PYTHONPATH": str(unset), "PYTHONTZPATH": ""}
    done = subprocess.run(
        [sys.executable, "-m", "toollab", "doctor"], env=env, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert not done.stderr
    assert all(f"FAIL  {name}" in done.stdout for name in ("kernel", "widgets", "timezones"))


def test_doctor_sees_a_switched_off_widget_extension(mine, unset, monkeypatch, capsys):
    (unset / "labconfig").mkdir()
    off = {"disabledExtensions": {"@jupyter-widgets/jupyterlab-manager": True}}
    (unset / "labconfig/page_config.json").write_text(json.dumps(off))
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(unset))
    assert main(["doctor"]) == 1
    assert "labextension enable" in capsys.readouterr().out


def test_reset_keeps_a_lesson_that_was_only_run(unset):
    main(["start", "--no-launch"])
    path = unset / "toollab-lessons/00_first_tool_call.ipynb"
    assert main(["reset", "00"]) == 0
    assert not list(path.parent.glob("*-yours-*"))
    lesson = read_lesson(path)
    cell = next(cell for cell in lesson.cells if cell.cell_type == "code")
    cell.outputs = [new_output("stream", name="stdout", text="What my live model said.")]
    write_lesson(path, lesson)
    assert main(["reset", "00"]) == 0
    assert "my live model" in path.with_name("00-yours-1.ipynb").read_text(encoding="utf-8")
    assert "my live model" not in path.read_text(encoding="utf-8")
