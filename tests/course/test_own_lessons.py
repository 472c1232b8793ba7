"""The example in docs/example-lessons, in every command. `.ci/installs` bundles it."""

import shutil
from pathlib import Path

import pytest
from samples import ROOT

from toollab.cli import main
from toollab.course import checking
from toollab.course.authoring.execute import execute
from toollab.course.grading import progress
from toollab.course.lesson_files import read_lesson, write_lesson
from toollab.course.overview import overview

EXAMPLE = ROOT / "docs/example-lessons"
LESSON = "30_library.ipynb"


@pytest.fixture
def own(unset, monkeypatch):
    monkeypatch.setattr(checking, "_registered", checking.exercises())  # forget its judges later
    return shutil.copytree(EXAMPLE, unset / "own")


@pytest.fixture(params=["handed out", "dropped in"])
def mine(request, own, unset):
    if request.param == "handed out":
        assert main(["start", "--no-launch", "--lessons", "own"]) == 0
    else:
        assert main(["start", "--no-launch"]) == 0
        shutil.copytree(own, unset / "toollab-lessons", dirs_exist_ok=True)
    return unset / "toollab-lessons"


def change(path, old, new):
    notebook = read_lesson(path)
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    write_lesson(path, notebook)


def test_the_start_page_lists_it_once_and_no_copy_or_scratch_notebook(mine, monkeypatch):
    for name in ("30-yours-1", "30_library-yours-1", "30_library-Copy1", "a", "30_library mine"):
        shutil.copy(mine / LESSON, mine / f"{name}.ipynb")
    for name in ("mine", "00_first_tool_call-2"):
        shutil.copy(mine / "00_first_tool_call.ipynb", mine / f"{name}.ipynb")
    shutil.copy(mine / "playground.ipynb", mine / "Untitled.ipynb")
    (mine / "31_broken.ipynb").write_text("{")
    monkeypatch.chdir(mine)
    assert [one.file for one in overview() if one.file >= "25"] == [LESSON]
    assert "00_first_tool_call-2.ipynb" not in [one.file for one in overview()]
    assert repr(overview()).endswith("30 · A tool for the library (10 min): 0 of 1")
    progress.keep(mine, "late-fee", "right", "")
    assert overview()[-1].state == "✓ done"


def test_progress_has_its_column_and_runs_no_learners_code(mine, unset, monkeypatch, capsys):
    (mine / "library_checks.py").write_text("import toollab.course.checking; raise SystemExit")
    progress.keep(mine, "late-fee", "right", "")
    (unset.parent / "elsewhere").mkdir(exist_ok=True)
    monkeypatch.chdir(unset.parent / "elsewhere")
    file = str(mine / "progress.json")
    for given, label in [
        ([str(mine)], "30"),
        ([file, "--lessons", str(EXAMPLE)], "30"),
        ([file], "other"),
    ]:
        capsys.readouterr()
        assert main(["progress", *given]) == 0
        heading, row = capsys.readouterr().out.splitlines()[:2]
        assert row[heading.index(f" {label} solved") + 1] == "+"


def test_solutions_solves_it(mine, unset):
    assert main(["solutions", "solved"]) == 0
    path = unset / "solved" / LESSON
    outputs = str([cell.get("outputs") for cell in execute(read_lesson(path), path, {}).cells])
    assert "✓ Right." in outputs
    assert "My book is 3 days late." in outputs


def test_solutions_names_an_exercise_that_it_could_not_solve(own, capsys):
    (own / "library_checks.py").unlink()
    assert main(["solutions", "solved", "--lessons", "own"]) == 0
    assert "late-fee in 30_library.ipynb is not solved" in capsys.readouterr().out


def test_reset_and_update_keep_work_and_reset_needs_no_source(own, unset):
    main(["start", "--no-launch", "--lessons", "own"])
    mine = unset / "toollab-lessons"
    change(mine / LESSON, "return ...", "return 'first'")
    change(own / LESSON, "2 yuan", "two yuan")
    assert main(["update", "--lessons", "own"]) == 0
    shutil.rmtree(own)
    change(mine / LESSON, "return ...", "return 'second'")
    assert main(["reset", "30"]) == 0
    first, second, fresh = [path.read_text() for path in sorted(mine.glob("30*"))]
    assert "'first'" in first
    assert "'second'" in second
    assert "return ..." in fresh
    assert "two yuan" in fresh


def test_reset_asks_where_a_dropped_in_lesson_came_from(own, capsys):
    main(["start", "--no-launch"])
    shutil.copytree(own, "toollab-lessons", dirs_exist_ok=True)
    change(Path("toollab-lessons", LESSON), "return ...", "return 1")
    assert main(["reset", "30"]) == 1
    assert "Add --lessons" in capsys.readouterr().err
    assert main(["reset", "30", "--lessons", "own"]) == 0
    assert "return 1" in Path("toollab-lessons/30-yours-1.ipynb").read_text()


def test_its_data_goes_too_but_no_key_or_progress(own, unset):
    for name in ("data/books", "images/a.svg", ".env", "progress.json", "data/.env"):
        (own / name).parent.mkdir(exist_ok=True)
        (own / name).write_text("x")
    main(["start", "--no-launch", "--lessons", "own"])
    found = {x.name for x in (unset / "toollab-lessons").rglob("*")}
    assert found & {"books", "a.svg", ".env", "progress.json"} == {"books", "a.svg"}


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("playground.ipynb", "{}", "has a file called playground.ipynb too"),
        ("31_broken.ipynb", "{", "31_broken.ipynb is not a notebook"),
        (LESSON, None, "holds no lesson of your own"),
    ],
)
def test_a_folder_that_would_not_arrive_whole_is_refused(own, capsys, name, text, said):
    if text is None:
        (own / name).unlink()
    else:
        (own / name).write_text(text)
    assert main(["start", "--no-launch", "--lessons", "own"]) == 1
    assert said in capsys.readouterr().err
    assert not Path("toollab-lessons").exists()


def test_an_exercise_cannot_take_a_name_of_the_courses(own, capsys):
    change(own / LESSON, "late_fee)", "late_fee)\ncheck('first-tool', 1)")
    assert main(["start", "--no-launch", "--lessons", "own"]) == 1
    assert "both have an exercise called 'first-tool'" in capsys.readouterr().err


def test_it_can_be_refreshed_where_it_is_written(own, monkeypatch):
    monkeypatch.chdir(own)
    assert main(["model", "recorded"]) == main(["refresh"]) == 0
    assert "Not attempted" in (own / LESSON).read_text()
    assert main(["update"]) == 1  # which would copy the course into it


@pytest.mark.parametrize("other", ["30_key.ipynb", "30_library_answers.ipynb", "31_next.ipynb"])
@pytest.mark.parametrize("command", ["start --no-launch", "solutions solved", "progress own"])
def test_two_notebooks_with_one_exercise_are_refused_by_name(own, capsys, other, command):
    shutil.copy(own / LESSON, own / other)
    assert main([*command.split(), "--lessons", "own"]) == 1
    said = capsys.readouterr().err
    assert LESSON in said
    assert other in said
    assert not Path("toollab-lessons").exists()


def test_a_lesson_whose_only_exercise_is_the_courses_is_refused_too(own, capsys):
    change(Path(shutil.copy(own / LESSON, own / "31_next.ipynb")), '"late-fee"', '"first-tool"')
    assert main(["start", "--no-launch", "--lessons", "own"]) == 1
    assert "00_first_tool_call.ipynb and 31_next.ipynb both" in capsys.readouterr().err


def test_in_a_lesson_folder_a_working_copy_is_no_clash_but_a_new_number_is(unset, capsys):
    main(["start", "--no-launch"])
    shutil.copy("toollab-lessons/00_first_tool_call.ipynb", "toollab-lessons/mine.ipynb")
    assert main(["solutions", "solved"]) == 0
    shutil.move("toollab-lessons/mine.ipynb", "toollab-lessons/31_mine.ipynb")
    assert main(["solutions", "solved-again"]) == 1
    assert "31_mine.ipynb both" in capsys.readouterr().err


@pytest.mark.parametrize("is_from_0_1_0", [False, True])
@pytest.mark.parametrize("is_touched", [False, True])
def test_an_answer_key_is_withdrawn_and_no_work_with_it(own, unset, is_from_0_1_0, is_touched):
    mine, key = unset / "toollab-lessons", "30_key.ipynb"
    (own / LESSON).rename(own / key)
    main(["start", "--no-launch", "--lessons", "own"])
    if is_from_0_1_0:
        (mine / ".toollab/sources.json").unlink()
    if is_touched:
        change(mine / key, "return ...", "return 'mine'")
    (own / key).rename(own / LESSON)
    assert main(["start", "--no-launch", "--lessons", "own"]) == main(["update"]) == 0
    assert not list(mine.rglob(key))
    assert (mine / LESSON).exists()
    assert ["'mine'" in path.read_text() for path in mine.glob("30-*")] == [True] * is_touched


def test_another_folders_lessons_stay_unless_they_clash(own, unset, capsys):
    main(["start", "--no-launch", "--lessons", "own"])
    (unset / "week2").mkdir()
    second = Path(shutil.copy(own / LESSON, unset / "week2/31_next.ipynb"))
    assert main(["update", "--lessons", "week2"]) == 1
    assert f"31_next.ipynb and {LESSON} both" in capsys.readouterr().err
    change(second, "late-fee", "lost-book")
    assert main(["update", "--lessons", "week2"]) == 0
    assert len(list(unset.glob("toollab-lessons/3*.ipynb"))) == 2


def test_reset_brings_a_newer_lesson_with_its_newer_judge(own, unset):
    main(["start", "--no-launch", "--lessons", "own"])
    change(own / LESSON, "2 yuan", "3 yuan")
    (own / "library_checks.py").write_text("# the newer judge")
    main(["start", "--no-launch", "--lessons", "own"])
    assert main(["reset", "30"]) == 0
    assert "3 yuan" in (unset / "toollab-lessons" / LESSON).read_text()
    assert (unset / "toollab-lessons/library_checks.py").read_text() == "# the newer judge"


def test_the_start_page_lists_every_lesson_before_it_is_run(own, unset):
    main(["start", "--no-launch"])
    main(["start", "--no-launch", "--lessons", "own"])
    (output,) = read_lesson(unset / "toollab-lessons/start_here.ipynb").cells[1].outputs
    listed = output.data["text/markdown"]
    assert listed.startswith(
        "## The call\n\n- [00 · Your first tool call](00_first_tool_call.ipynb)"
    )
    assert listed.endswith(
        f"## More lessons\n\n- [30 · A tool for the library]({LESSON}) (10 min)\n"
    )
    assert listed.count("\n- ") == len(overview()) + 1


def test_the_manual_alone_shows_a_whole_lesson():
    manual = (EXAMPLE.parent / "own-lessons.md").read_text(encoding="utf-8")
    sources = [cell.source for cell in read_lesson(EXAMPLE / LESSON).cells]
    for source in [*sources, (EXAMPLE / "library_checks.py").read_text(encoding="utf-8")]:
        assert source.strip() in manual


def test_the_last_lesson_can_be_withdrawn(own, unset):
    main(["start", "--no-launch", "--lessons", "own"])
    (own / LESSON).unlink()
    assert main(["update", "--lessons", "own"]) == 0
    assert not list(unset.glob(f"toollab-lessons/**/{LESSON}"))


def test_another_folder_cannot_replace_the_judges_of_a_lesson_that_stays(own, unset, capsys):
    main(["start", "--no-launch", "--lessons", "own"])
    (unset / "week2").mkdir()
    change(Path(shutil.copy(own / LESSON, "week2/31_next.ipynb")), "late-fee", "lost-book")
    Path("week2/library_checks.py").write_text("# other judges")
    assert main(["update", "--lessons", "week2"]) == 1
    assert f"library_checks.py, which came with {LESSON}" in capsys.readouterr().err
    assert "late_fee" in Path("toollab-lessons/library_checks.py").read_text()


@pytest.mark.parametrize(
    ("name", "owner"), [("late_fee", "library_checks.py"), ("first_tool", "00_first_tool_call")]
)
def test_two_judges_with_one_name_are_refused(own, capsys, name, owner):
    judges = (own / "library_checks.py").read_text()
    (own / "old.py").write_text(judges.replace("def late_fee(answer)", f"def {name}(answer)"))
    assert main(["solutions", "solved", "--lessons", "own"]) == 1
    said = capsys.readouterr().err
    assert owner in said
    assert "old.py both have an exercise" in said


SECOND_JUDGE = """
@exercise(solution="days = 14")
def loan_days(answer):
    expect(answer == 14, "a loan is for two weeks.")
"""


def test_a_cell_with_two_exercises_is_solved_whole_and_shows_both_verdicts(own, unset, capsys):
    with (own / "library_checks.py").open("a") as judges:
        judges.write(SECOND_JUDGE)
    checks = 'check("late-fee",\n      late_fee)\ndays = ...\ncheck("loan-days", days)'
    change(own / LESSON, 'check("late-fee", late_fee)', checks)
    change(own / LESSON, "    model = ", '    check("indented", 1) if 0 else None\n    model = ')
    assert main(["solutions", "solved", "--lessons", "own"]) == 0
    (unsolved,) = [line for line in capsys.readouterr().out.splitlines() if "not solved" in line]
    assert unsolved.startswith(f"indented in {LESSON}")
    path = unset / "solved" / LESSON
    (cell,) = [x for x in execute(read_lesson(path), path, {}).cells if "loan-days" in x.source]
    assert [output.data["text/plain"] for output in cell.outputs] == ["✓ Right."] * 2
