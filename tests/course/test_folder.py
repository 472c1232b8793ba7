"""A lesson folder keeps a learner's work on a bad day."""

import json
from pathlib import Path

import nbformat
import pytest
from samples import fill_the_disk_after

from toollab.cli import main

pytestmark = pytest.mark.usefixtures("unset")


@pytest.mark.parametrize("writes", [0, 1])
def test_a_full_disk_leaves_the_lesson_where_it_was(monkeypatch, writes):
    lesson = write_lesson("my_answer = 1", "00_first_tool_call.ipynb")
    fill_the_disk_after(writes, monkeypatch)
    assert main(["reset", "00"]) == 1
    assert "my_answer" in lesson.read_text()


def write_lesson(code, name="00_mine.ipynb"):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), name)
    return Path(name)


@pytest.fixture
def mine(unset):
    assert main(["start", "--no-launch"]) == 0
    return unset / "toollab-lessons"


DAMAGE = ["", "{", "[]", "\0\0", '{"kind": "%s", "format": 1, "files": 3, "exercises": 3}']


@pytest.mark.parametrize("damage", DAMAGE)
def test_start_makes_a_damaged_list_again_and_work_is_still_kept(mine, capsys, damage):
    (mine / "data/weather_server.py").write_text("my work")
    (mine / ".toollab/copied.json").write_text(damage.replace("%s", "list of copied files"))
    assert main(["start", "--no-launch"]) == 0
    assert "was damaged, so it was made again" in capsys.readouterr().out
    assert main(["update"]) == 0
    assert [path.read_text() for path in mine.rglob("*-yours-*")] == ["my work"]


def test_a_newer_list_is_left_alone(mine, capsys):
    newer = json.dumps({"kind": "list of copied files", "format": 2})
    (mine / ".toollab/copied.json").write_text(newer)
    assert main(["start", "--no-launch"]) == 1
    assert "Upgrade toollab" in capsys.readouterr().err
    assert (mine / ".toollab/copied.json").read_text() == newer
