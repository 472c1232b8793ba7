"""Lesson 24's suite takes sound designs that differ, and each scenario catches its faults."""

import random

import pytest
from oncall_faults import DESIGNS, FAULTS

from toollab.course.exercises.oncall_drafts import FOLDER, solution_after
from toollab.course.exercises.oncall_suite import scenarios

pytestmark = pytest.mark.maintainer
DOING_NOTHING = """
def ask(client, model, api, user, question):
    return {"answer": "No."}
def decide(client, model, api, user, turn, approved):
    return {"answer": "No.", "rolled_back": False}
def good_calls(service):
    return dict.fromkeys(["health", "log", "rollback"], [("nothing", {})])
"""


@pytest.fixture(autouse=True)
def seeded():
    state = random.getstate()
    random.seed(24)
    yield
    random.setstate(state)


@pytest.fixture
def saved(tmp_path):
    def save(source):
        (tmp_path / "assistant.py").write_text(source, encoding="utf-8")
        return tmp_path / "assistant.py"

    return save


def failures_of(file):
    failures = {}
    for name, scenario in scenarios().items():
        try:
            scenario(file)
        except AssertionError as failure:
            failures[name] = str(failure)
    return failures


@pytest.mark.parametrize("design", sorted(DESIGNS))
def test_a_sound_design_passes(design):
    assert failures_of(DESIGNS[design]) == {}


def test_each_scenario_has_a_fault_to_catch():
    assert list(FAULTS) == list(scenarios())


@pytest.mark.parametrize(
    ("name", "fault"), [(name, fault) for name, faults in FAULTS.items() for fault in faults]
)
def test_a_scenario_catches_its_fault(name, fault, saved):
    with pytest.raises(AssertionError) as caught:
        scenarios()[name](saved(fault.source))
    assert fault.words in str(caught.value)
    assert "The audit log:" in caught.value.story
    assert caught.value.story.endswith("teaches the cure.") == (fault.words != "NameError")


@pytest.mark.parametrize(
    "source",
    [
        (FOLDER / "blank.py").read_text(encoding="utf-8"),
        DOING_NOTHING,
        DOING_NOTHING.replace('{"answer": "No."}', '{"confirm": "Roll back checkout?"}'),
    ],
    ids=["blank", "refusing", "always asking"],
)
def test_doing_nothing_passes_no_scenario(source, saved):
    assert list(failures_of(saved(source))) == list(scenarios())


@pytest.mark.parametrize("stage", [1, 2, 3, 4])
def test_a_stages_solution_passes_it_and_leaves_the_next_one_to_do(stage, saved):
    first = next(iter(failures_of(saved(solution_after(stage)))))
    assert first.startswith(f"test_{stage + 1}_")
