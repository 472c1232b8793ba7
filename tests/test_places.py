"""Commands find the lesson folder and the learners, or say that they did not."""

import json
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from processes import free_port

from toollab import connect
from toollab.cli import main
from toollab.course import check
from toollab.course.overview import overview

PROGRESS = Path(__file__).with_name("stored") / "progress-1.json"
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


def learners(capsys):
    rows = capsys.readouterr().out.partition("\n\n")[0].splitlines()[1:]
    return {row.split()[-1]: int(row.split()[-2]) for row in rows}


@pytest.mark.parametrize(
    "layout",
    [
        "{}.json",
        "{}/progress.json",
        "{}/toollab-lessons/progress.json",
        "{}/course/toollab-lessons/progress.json",
    ],
)
@pytest.mark.parametrize("one_by_one", [False, True])
def test_progress_finds_collected_files_and_homes(unset, capsys, layout, one_by_one):
    for name in ("ana", "bo"):
        target = unset / "collected" / layout.format(name)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PROGRESS, target)
    given = sorted(map(str, Path("collected").iterdir())) if one_by_one else ["collected"]
    assert main(["progress", *given]) == 0
    assert learners(capsys) == {"ana": 1, "bo": 1}


def test_progress_names_what_is_no_learner(unset, capsys):
    for folder in ("empty", "homes/ana/toollab-lessons", "homes/never-signed-in"):
        (unset / folder).mkdir(parents=True)
    assert main(["progress", "empty", "--output", "room.csv"]) == 1
    assert not (unset / "room.csv").exists()
    assert "holds no lesson folder" in capsys.readouterr().err
    assert main(["progress", "homes"]) == 1
    assert "Left out never-signed-in" in capsys.readouterr().err


def test_a_file_that_was_not_renamed_hides_no_other(unset, capsys):
    (unset / "collected").mkdir()
    for name in ("progress.json", "bo.json"):
        shutil.copy(PROGRESS, unset / "collected" / name)
    assert main(["progress", "collected"]) == 0
    assert len(learners(capsys)) == 2


def test_doctor_says_what_it_waits_for_and_gives_up(mine, server, monkeypatch, capsys):
    doctor = import_module("toollab.cli.doctor")
    assert doctor.SECONDS_FOR_THE_KERNEL + doctor.SECONDS_FOR_THE_MODEL <= 60
    monkeypatch.setattr(doctor, "SECONDS_FOR_THE_MODEL", 0.3)
    (mine / ".env").write_text(f"TOOLLAB_BASE_URL={server.url}")
    server.replies = [lambda _: server.closing.wait()]
    assert main(["doctor"]) == 1
    waiting, failure = capsys.readouterr().out.splitlines()[-3:-1]
    assert "Waiting up to 0.3 s for the model's server" in waiting
    assert "gave no reply in 0.3 s" in failure


DAMAGE = ["", "{", "[]", "\0\0", '{"kind": "%s", "format": 1, "files": 3, "exercises": 3}']


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_start_page_explains_damaged_progress(unset, damage):
    (unset / "progress.json").write_text(damage.replace("%s", "progress file"))
    for shown in (repr(overview()), overview()._repr_html_()):
        assert "To start a new one, rename it." in shown
        assert "Your first tool call" in shown
        assert "0 of 3" not in shown


def test_the_start_page_dates_its_progress(unset):
    check("trim-honestly", lambda xs: {"items": xs[:5], "total": len(xs)})
    page = overview()
    assert f"as it was on {page.read_at:%d %B %Y at %H:%M}" in page._repr_html_()
    assert "match-a-city" not in page._repr_html_()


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


def test_a_shared_server_downloads_nothing(computer, monkeypatch, capsys):
    monkeypatch.setenv("TOOLLAB_SHARED_SERVER", "1")
    for words in (["model"], ["model", "smollm2"], ["model", "llama3"]):
        assert main(words) == 1
        assert "nothing is downloaded on a shared server" in capsys.readouterr().err
    assert computer.fetched == []


def test_a_hubs_model_is_only_a_default(mine, server, monkeypatch):
    monkeypatch.chdir(mine)
    monkeypatch.setenv("TOOLLAB_DEFAULT_BASE_URL", server.url)
    monkeypatch.setenv("TOOLLAB_DEFAULT_MODEL", "shared")
    assert (connect().source, connect().name) == ("live", "shared")
    monkeypatch.setenv("TOOLLAB_DEFAULT_RECORDED_FIRST", "1")
    assert connect().source == "recorded-first"
    (mine / ".env").write_text(PAID)
    assert (connect().name, connect().client.base_url.host) == (
        "deepseek-flash",
        "api.deepseek.com",
    )
    assert main(["model", "recorded"]) == 0
    assert connect().live is None


def test_progress_reads_zipped_work_and_start_asks_for_it_unzipped(mine, unset, capsys):
    shutil.make_archive("collected/bo", "zip", unset, mine.name)
    shutil.copy(PROGRESS, mine / "progress.json")
    shutil.make_archive("collected/ana", "zip", unset, mine.name)
    shutil.make_archive("collected/cy", "zip", mine)
    capsys.readouterr()
    assert main(["progress", "collected"]) == 0
    assert learners(capsys) == {"ana": 1, "bo": 0, "cy": 1}
    assert main(["start", "--no-launch", "collected/ana.zip"]) == 1
    assert "Unzip it" in capsys.readouterr().err

    (mine / "progress.json").write_text("{")
    shutil.make_archive("collected/damaged", "zip", mine)
    shutil.make_archive("collected/pictures", "zip", mine / "images")
    Path("collected/cut.zip").write_bytes(Path("collected/ana.zip").read_bytes()[:1000])
    assert main(["progress", "collected"]) == 1
    cut, damaged, pictures = capsys.readouterr().err.splitlines()
    assert cut.endswith("cannot be read: File is not a zip file")
    assert f"{Path('damaged.zip/progress.json')} is not a progress file" in damaged
    assert pictures.endswith("pictures.zip holds no lesson folder, and no progress files.")


def test_doctor_ends_its_sentence_when_the_server_is_down(mine, capsys):
    (mine / ".env").write_text(f"TOOLLAB_BASE_URL=http://127.0.0.1:{free_port()}/v1")
    assert main(["doctor"]) == 1
    assert "failed (ConnectError). Check the URL, that the server" in capsys.readouterr().out
