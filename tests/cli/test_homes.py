"""`toollab progress` over homes and collected files."""

import shutil
from pathlib import Path

import pytest
from samples import ROOT

from toollab.cli import main

PROGRESS = ROOT / "tests/stored/progress-1.json"


@pytest.fixture
def mine(unset):
    assert main(["start", "--no-launch"]) == 0
    return unset / "toollab-lessons"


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


def test_an_account_that_is_no_learners_is_named_and_is_no_failure(unset, capsys):
    files = {
        "ana/.bashrc": "",
        "ana/toollab-lessons/progress.json": PROGRESS.read_text(),
        "bo/.bashrc": "",
        "bo/course/progress.json": PROGRESS.read_text(),
        "not-begun/.bashrc": "",
        "teacher/.profile": "",
        "teacher/clone/notebooks/00_first_tool_call.ipynb": "{}",
        "teacher/clone/tests/progress-1.json": PROGRESS.read_text(),
        "teacher/backup.tar.gz": "",
        "service/settings.json": "{",
        "lost+found/#12": "",
    }
    for name, text in files.items():
        Path("home", name).parent.mkdir(parents=True, exist_ok=True)
        Path("home", name).write_text(text)
    assert main(["progress", "home", "--csv"]) == 0
    table, notes = capsys.readouterr()
    assert [row.split(",")[0] for row in table.splitlines()[1:-1]] == ["ana", "course"]
    left_out = [line.split()[2] for line in notes.splitlines() if line.startswith("Left out")]
    assert left_out == ["lost+found:", "not-begun:", "service:", "teacher:"]
    for damaged in ("ana/toollab-lessons", "bo/course"):
        Path("home", damaged, "progress.json").write_text("{")
        assert main(["progress", "home"]) == 1
        shutil.copy(PROGRESS, Path("home", damaged, "progress.json"))
