"""Replacing a file, as Windows needs it done."""

import os
import threading
from pathlib import Path

import pytest

from toollab import files
from toollab.cli import main
from toollab.files import replace_file


@pytest.fixture
def moves(monkeypatch):
    seen, replace = [], os.replace

    def note(source, target):
        seen.append((Path(source), Path(target)))
        replace(source, target)

    monkeypatch.setattr(os, "replace", note)
    return seen


def test_the_draft_is_beside_its_target_and_so_has_that_folders_access_list(tmp_path, moves):
    replace_file(tmp_path / "a.json", "{}")
    ((draft, target),) = moves
    assert draft.parent == target.parent
    assert list(tmp_path.iterdir()) == [target]


def test_a_first_start_writes_no_file_twice(unset, moves):
    assert main(["start", "--no-launch"]) == 0
    written = [target.name for _, target in moves if target.suffix == ".json"]
    assert written.count("copied.json") == 1


def test_a_file_that_another_program_has_open_is_replaced_once_it_is_closed(tmp_path):
    path = tmp_path / "progress.json"
    path.write_text("old")
    with path.open() as held:  # on Windows, this forbids a replacement
        threading.Timer(0.2, held.close).start()
        replace_file(path, "new")
    assert path.read_text() == "new"


@pytest.mark.parametrize(("refusals", "left"), [(3, "new"), (99, "old")])
def test_a_held_file_is_tried_again_but_not_for_ever(tmp_path, monkeypatch, refusals, left):
    path, replace, tries = tmp_path / "a.json", os.replace, iter(range(refusals))
    path.write_text("old")

    def refuse_at_first(source, target):
        if next(tries, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse_at_first)
    monkeypatch.setattr(files, "SECONDS_BETWEEN_TRIES", [0] * 5)
    if left == "old":
        with pytest.raises(PermissionError, match=r"a\.json"):
            replace_file(path, "new")
    else:
        replace_file(path, "new")
    assert [one.read_text() for one in tmp_path.iterdir()] == [left]


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_mode_and_a_new_one_gets_the_usual(tmp_path, mode):
    old, new, usual = (tmp_path / name for name in ("old", "new", "usual"))
    usual.touch()
    old.touch()
    old.chmod(mode)
    before = old.stat().st_mode
    for path in (old, new):
        replace_file(path, "x")
    assert (old.stat().st_mode, new.stat().st_mode) == (before, usual.stat().st_mode)
