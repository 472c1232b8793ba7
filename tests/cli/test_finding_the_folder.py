"""Commands find the lesson folder, or say that they did not."""

import pytest

from toollab import connect
from toollab.cli import main

PAID = "TOOLLAB_PROVIDER=deepseek\nDEEPSEEK_API_KEY=sk-0123456789\n"


COMMANDS = [["model", "recorded"], ["update"], ["reset", "00"], ["refresh", "00"], ["record"]]


@pytest.fixture
def mine(unset):
    assert main(["start", "--no-launch"]) == 0
    return unset / "toollab-lessons"


def everything(folder):
    return sorted(folder.rglob("*"))


@pytest.mark.parametrize("inside", ["data", "data/assistant", "recordings", ".toollab"])
def test_commands_find_the_folder_from_anywhere_inside_it(mine, monkeypatch, inside):
    (mine / ".env").write_text(PAID)
    before = everything(mine)
    monkeypatch.chdir(mine / inside)
    for words in (["model", "recorded"], ["update"], ["reset", "0"], ["start", "--no-launch"]):
        assert main(words) == 0
    assert everything(mine) == before
    monkeypatch.chdir(mine)
    assert connect().source == "recorded"


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: words[0])
@pytest.mark.parametrize("option", [[], ["--folder", "typo"], ["--folder", "photos"]])
def test_commands_refuse_any_other_folder(unset, capsys, words, option):
    (unset / "photos").mkdir()
    (unset / "photos/00_holiday.ipynb").write_text('{"cells": [], "metadata": {}, "nbformat": 4}')
    before = everything(unset)
    assert main([*words, *option]) == 1
    assert "othing was changed" in capsys.readouterr().err
    assert everything(unset) == before
