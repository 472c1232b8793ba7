"""Against real Ollama and the real model. `.ci/live` sets them up."""

import os

import pytest
from samples import results

from toollab import Chat, connect
from toollab.cli import main
from toollab.course import get_current_time, get_weather
from toollab.course.execute import execute, read_lesson
from toollab.course.folder import lessons_in
from toollab.models.local import SMOLLM2

pytestmark = pytest.mark.live
LIVE = {"TOOLLAB_PROVIDER": "ollama", "TOOLLAB_MODEL": SMOLLM2}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_both_wire_formats(api, stream):
    chat = Chat(connect("ollama", model=SMOLLM2, api=api), stream=stream)
    question = "What time is it in Shanghai, and what is the weather there?"
    conversation = chat.ask(question, tools=[get_current_time, get_weather])
    clock, weather = results(conversation)[:2]
    assert "+08:00" in clock and "cloudy" in weather and "cloudy" in conversation.answer.lower()
    assert conversation.steps[1].source == "live" and conversation.steps[1].usage


@pytest.mark.parametrize("number", os.environ.get("TOOLLAB_TEST_LESSONS", "00").split())
def test_a_lesson_runs_live(unset, number):
    main(["start", "--no-launch", "mine"])
    (path,) = lessons_in(unset / "mine", [number])
    outputs = str([cell.get("outputs") for cell in execute(read_lesson(path), path, LIVE).cells])
    assert "live" in outputs and f"recorded: {SMOLLM2}" not in outputs


def test_model_and_doctor(unset, capsys):
    assert main(["start", "--no-launch"]) == main(["model", "smollm2"]) == main(["doctor"]) == 0
    assert capsys.readouterr().out.count("(live) called get_current_time(") == 2
