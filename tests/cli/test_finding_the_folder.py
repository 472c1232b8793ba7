"""Commands find the lesson folder, or say that they did not."""

import pytest
from samples import completion, entry

from toollab import Chat, ModelError, connect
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


@pytest.mark.parametrize("place", [".", "toollab-lessons/data"])
def test_outside_the_lesson_folder_an_error_says_where_it_looked(mine, server, monkeypatch, place):
    monkeypatch.chdir(here := mine.parent / place)
    server.replies = [completion(entry("a", "get_current_time", "{}")), completion(content="Hi.")]
    assert main(["model", "m", "--url", server.url]) == 0
    with pytest.raises(ModelError, match="copy that folder's .env here") as missed:
        Chat(connect()).ask("Is this live?")
    with pytest.raises(ModelError, match="needs a key") as keyless:
        connect("deepseek")
    assert all(str(here / ".env") in str(error.value) for error in (missed, keyless))
    (here / ".env").write_bytes((mine / ".env").read_bytes())
    assert Chat(connect()).ask("Is this live?").answer == "Hi."
