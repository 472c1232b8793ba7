"""Lesson 24's checks judge the learner's file, which nothing in the course replaces."""

import json
from pathlib import Path

import pytest
from oncall_faults import HOTFIX_ROLLED_BACK, NO_TAKEN_FOR_YES

from toollab.cli import main
from toollab.course import check, own_file
from toollab.course.checking import exercises, judge
from toollab.course.exercises.oncall_drafts import FOLDER, solution_after
from toollab.course.grading import guard
from toollab.course.overview import overview

STAGES = [name for name, one in exercises().items() if one.lesson == "24"]
MINE = Path("my_oncall/assistant.py")
FIRST = solution_after(1)


@pytest.fixture(autouse=True)
def blank(unset):
    own_file(str(FOLDER / "blank.py"), str(MINE))


def verdict_on(source, stage=1, encoding="utf-8"):
    MINE.write_bytes(source.encode(encoding))
    return judge(STAGES[stage - 1], MINE)


@pytest.mark.parametrize("name", STAGES)
def test_the_blank_file_is_not_attempted(name):
    words = "Not attempted. Write in my_oncall/assistant.py, save it, and then run this cell again."
    assert repr(judge(name, MINE)) == words


def test_a_stage_is_right_before_the_later_ones_are_begun_and_counts_as_progress():
    MINE.write_text(FIRST, encoding="utf-8")
    assert check(STAGES[0], MINE).state == "right"
    assert check(STAGES[1], MINE).state == "wrong"
    assert (overview()[24].solved, len(overview()[24].left)) == (1, 4)
    mistakes = json.loads(Path("progress.json").read_bytes())["exercises"][STAGES[1]]["mistakes"]
    assert list(mistakes) == [
        "test_2_a_huge_log fails: each request should stay under 20,000 characters."
    ]


def test_a_verdict_offers_its_own_stages_file_and_no_later_one():
    shown = judge(STAGES[0], MINE)._repr_html_()
    assert "def diagnose" in shown
    assert "def roll_back" not in shown
    assert "Idempotency-Key" in judge(STAGES[4], MINE)._repr_html_()


def test_a_failure_names_its_scenario_and_shows_the_conversation_the_log_and_the_lesson():
    verdict = verdict_on(HOTFIX_ROLLED_BACK.source, stage=5)
    assert verdict.because.startswith("test_5_a_hotfix_lands_while_the_confirmation_waits fails")
    story = ["PASS test_5_the_same", "the model calls: roll_back", "a hotfix", '"actor": "ada"']
    for words in [*story, "Lesson 24 teaches"]:
        assert words in verdict.detail


def test_a_later_stage_holds_the_file_to_the_earlier_ones():
    assert "test_4_only_true_is_a_yes fails" in verdict_on(NO_TAKEN_FOR_YES.source, 5).because


def test_a_file_that_was_not_saved_again_is_pointed_out():
    assert "has not changed" not in verdict_on("x = 'first try'").detail
    assert "has not changed" in judge(STAGES[0], MINE).detail


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def ask(:", 'assistant.py", line 1'),
        ("", "has no attribute 'good_calls'"),
        ("import sys; sys.exit()", "SystemExit"),
        (FIRST.replace("    messages = [", "    mine\n    messages = ["), "in ask\n    mine"),
        (FIRST.replace('"log": [call]', '"log": call'), "(tool name, arguments)"),
        (FIRST.replace("while cursor is not None:", "while True: pass\n    if 1:"), "does not end"),
    ],
    ids=["syntax", "empty", "exit", "name", "calls", "endless"],
)
def test_a_slip_is_wrong_and_is_shown(source, words, monkeypatch):
    monkeypatch.setattr(guard, "MAX_SECONDS", 0.05)
    verdict = verdict_on(source)
    assert verdict.state == "wrong"
    assert words in repr(verdict)


@pytest.mark.parametrize("answer", [None, 7, "nowhere.py", Path("my_oncall")])
def test_what_is_no_file_is_told_how_to_get_one(answer):
    assert "the lesson's cell that makes" in judge(STAGES[0], answer).because


def test_a_file_from_notepad_is_taken():
    source = f"# 我的助手\n{FIRST}".replace("\n", "\r\n")
    assert verdict_on(source, encoding="utf-8-sig").state == "right"


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a_file_in_another_encoding_is_told_so(encoding):
    assert "Save the file as UTF-8." in verdict_on(f"x = '助手'\n{FIRST}", 1, encoding).detail


@pytest.mark.parametrize("module", ["parts", ".parts", "my_oncall.parts"])
def test_a_module_beside_the_file_is_read_afresh(module):
    beside = MINE.with_name("parts.py")
    beside.write_text(FIRST, encoding="utf-8")
    assert verdict_on(f"from {module} import *").state == "right"
    beside.write_text(FIRST.replace("['errors_per_minute']", "['release_id']       "), "utf-8")
    assert judge(STAGES[0], MINE).state == "wrong"


def test_the_file_outlasts_the_lesson_and_each_command():
    MINE.write_text("# mine", encoding="utf-8")
    main(["start", "--no-launch", "."])
    Path("data/oncall/test_assistant.py").write_text("def test_nothing(): pass", encoding="utf-8")
    assert judge(STAGES[0], MINE).state == "wrong"  # the check has its own copy of the suite
    for command in (["update"], ["reset", "24"], ["start", "--no-launch", ".", "--language", "zh"]):
        assert main(command) == 0
    own_file("data/oncall/blank.py", str(MINE))
    assert [path.read_text(encoding="utf-8") for path in MINE.parent.iterdir()] == ["# mine"]
    assert "test_5_" in Path("data/oncall/test_assistant.py").read_text(encoding="utf-8")
