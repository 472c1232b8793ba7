"""What a returning learner finds, when the originals have changed or their copies are spoiled."""

import shutil
from contextlib import chdir
from importlib import import_module
from pathlib import Path

import pytest
from nbformat.v4 import new_output
from samples import ROOT

from toollab.cli import main
from toollab.connecting.course_recordings import recordings_for, shipped_lessons
from toollab.course import check
from toollab.course.lesson_files import read_lesson, write_lesson
from toollab.course.notice import is_a_notice
from toollab.course.overview import overview
from toollab.files import files_under

doctor = import_module("toollab.cli.doctor")

LESSON, JUDGES, START = "30_library.ipynb", "library_checks.py", "start_here.ipynb"
OWN_FILES = {
    "data/loans.json": b"[]",
    "data/broken.json": b"{",
    "data/empty.txt": b"",
    "images/shelf.png": b"\x89PNG shelf",
}


@pytest.fixture(scope="module")
def first_visit(tmp_path_factory):
    root = tmp_path_factory.mktemp("first")
    own = shutil.copytree(ROOT / "docs/example-lessons", root / "own")
    for name, content in OWN_FILES.items():
        (own / name).parent.mkdir(exist_ok=True)
        (own / name).write_bytes(content)
    assert main(["start", "--no-launch", str(root / "toollab-lessons"), "--lessons", str(own)]) == 0
    return root


@pytest.fixture
def mine(first_visit, unset, monkeypatch, capsys):
    for slow in ("_kernel", "_widgets"):
        monkeypatch.setattr(doctor, slow, str)
    shutil.copytree(first_visit, unset, dirs_exist_ok=True)
    capsys.readouterr()
    return unset / "toollab-lessons"


def start(*options):
    assert main(["start", "--no-launch", "--lessons", "own", *options]) == 0


def replace_in(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def revise():
    for name in (LESSON, JUDGES):
        replace_in(Path("own", name), "late", "overdue")


def notice(folder):
    return "".join(cell.source for cell in read_lesson(folder / START).cells if is_a_notice(cell))


def spares(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*-yours-*")
    }


def test_start_updates_what_was_never_touched(mine):
    revise()
    start()
    assert all("overdue" in (mine / name).read_text(encoding="utf-8") for name in (LESSON, JUDGES))
    assert (notice(mine), spares(mine)) == ("", {})


def run(path):
    lesson = read_lesson(path)
    lesson.cells[1].outputs = [new_output("stream", name="stdout", text="My model's reply.")]
    write_lesson(path, lesson)


def edit(path):
    replace_in(path, "return ...", "return 1")


def edit_and_lose_the_list(path):
    edit(path)
    (path.parent / ".toollab/copied.json").unlink()


def leave_a_cell_with_no_source(path):
    path.write_text('{"cells": [{"cell_type": "code"}], "metadata": {}, "nbformat": 4}')


@pytest.mark.parametrize("touch", [run, edit, edit_and_lose_the_list, leave_a_cell_with_no_source])
def test_work_stays_where_it_is_and_the_start_page_says_so_until_update(mine, touch):
    touch(mine / LESSON)
    work, page = (mine / LESSON).read_bytes(), read_lesson(mine / START).cells
    replace_in(Path("own", LESSON), "2 yuan", "3 yuan")
    start()
    start()
    assert ((mine / LESSON).read_bytes(), spares(mine)) == (work, {})
    assert notice(mine).count(f"]({LESSON})") == 1
    assert main(["update"]) == 0
    assert spares(mine) == {"30-yours-1.ipynb": work}
    assert read_lesson(mine / START).cells == page


def test_the_notice_follows_the_language_and_what_is_typed_in_it_stays(mine):
    edit(mine / LESSON)
    revise()
    start("--language", "zh")
    assert "新版本" in notice(mine)
    start("--language", "en")
    assert "新版本" not in (mine / START).read_text(encoding="utf-8")
    replace_in(mine / START, "so they stayed", "MY NOTE")
    assert main(["update"]) == 0
    assert "MY NOTE" in (mine / START).read_text(encoding="utf-8")


def test_the_start_page_says_where_work_on_a_withdrawn_lesson_went(mine):
    start()
    edit(mine / LESSON)
    Path("own", LESSON).rename("own/30_books.ipynb")
    start()
    start()
    assert "was withdrawn.** Your work is kept as [30-yours-1.ipynb]" in notice(mine)
    assert main(["update"]) == 0
    assert not notice(mine)


def test_a_saved_table_of_progress_stays_until_it_lacks_a_lesson(mine):
    page = read_lesson(mine / START)
    with chdir(mine):
        table = new_output("display_data", {"text/html": str(overview()._repr_html_())})
    page.cells[1].update(outputs=[table], execution_count=1)
    write_lesson(mine / START, page)
    start()
    assert read_lesson(mine / START) == page
    Path("own", LESSON).rename("own/30_books.ipynb")
    start()
    (listed,) = read_lesson(mine / START).cells[1].outputs
    assert "](30_books.ipynb)" in listed.data["text/markdown"]


def test_an_unknown_exercise_names_the_cure():
    with pytest.raises(ValueError, match="There is no exercise 'gone'.*toollab update"):
        check("gone", 1)


RECORDING = "recordings/00_first_tool_call.jsonl"
SPOILED = {
    JUDGES: b"late_fee = None",
    "data/handbook.json": b"{",
    "data/loans.json": b"",
    "data/shop_tasks.csv": b"oops",
    "data/agent/shop/prices.py": b"def (",
    "images/loop.svg": b"<svg",
    "images/shelf.png": b"oops",
    RECORDING: (shipped_lessons() / RECORDING).read_bytes()[:2000],
}


@pytest.mark.parametrize("cure", ["update", "reset 30"])
def test_doctor_names_each_spoiled_file_and_its_cure_keeps_them_out_of_the_way(
    mine, monkeypatch, capsys, cure
):
    monkeypatch.setattr(doctor, "SHOWN_FILES", 20)
    fresh = {name: (mine / name).read_bytes() for name in [*SPOILED, "data/broken.json"]}
    project = list(files_under(mine / "data/agent"))
    for name, content in SPOILED.items():
        (mine / name).write_bytes(content)
    start()
    assert all(f"]({name})" in notice(mine) for name in SPOILED)
    (mine / "data/broken.json").unlink()
    capsys.readouterr()
    assert main(["doctor"]) == 1
    said = capsys.readouterr().out
    assert [name for name in fresh if name not in said] == []

    assert main(cure.split()) == main(["doctor"]) == 0
    assert {name: (mine / name).read_bytes() for name in fresh} == fresh
    assert sorted(spares(mine).values()) == sorted(filter(None, SPOILED.values()))
    assert not notice(mine)
    assert recordings_for(mine)  # the damaged one is no longer read
    assert list(files_under(mine / "data/agent")) == project  # which lesson 23's agent lists


def test_doctor_names_a_lesson_that_stayed_behind(mine, capsys):
    replace_in(mine / LESSON, "return ...", "return 0")
    revise()
    start()
    capsys.readouterr()
    assert main(["doctor"]) == 0
    assert f"newer version of {LESSON} (1 in all). `toollab update`" in capsys.readouterr().out


def test_doctor_sees_a_spoiled_translation_of_a_drawing(mine, capsys):
    start("--language", "zh")
    (mine / "images/zh/loop.svg").write_text("")
    assert main(["doctor"]) == 1
    assert "FAIL  lessons    images/zh/loop.svg is empty.\n" in capsys.readouterr().out
    assert main(["update"]) == main(["doctor"]) == 0


def test_a_file_that_a_lesson_changed_is_not_spoiled_and_only_its_own_lesson_resets_it(
    mine, capsys
):
    changed = {
        "data/loans.json": b"[1]",
        "data/broken.json": b"{{",
        "data/tuning_questions.csv": b"question,tool\nMine?,\n",
        "data/agent/guards.py": b"# mine",
        "images/shelf.png": b"\x89PNG drawn again",
    }
    for name, content in changed.items():
        (mine / name).write_bytes(content)
    start()
    assert not notice(mine)
    for command in ("doctor", "update", "reset 03"):
        assert main(command.split()) == 0
        said = capsys.readouterr().out
        assert [name for name in changed if name not in said] == []
        assert "Up to date" not in said
    assert spares(mine) == {}
    for name, kept in [
        ("12", ["data/tuning_questions-yours-1.csv"]),
        ("images/shelf.png", ["images/shelf-yours-1.png"]),
        ("23", ["data/guards-yours-1.py"]),
        ("30", ["data/broken-yours-1.json", "data/loans-yours-1.json"]),
    ]:
        before = spares(mine)
        assert main(["reset", name]) == 0
        assert sorted(spares(mine).keys() - before) == kept
    assert sorted(spares(mine).values()) == sorted(changed.values())
    assert (mine / "data/loans.json").read_bytes() == b"[]"
