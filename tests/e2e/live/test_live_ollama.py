"""Against real Ollama and the real model. `.ci/live` runs these once it has both."""

import os

import pytest
from pydantic import BaseModel
from samples import results

from toollab import Chat, call, connect
from toollab.cli import main
from toollab.connecting.course_recordings import SMOLLM2
from toollab.course import get_current_time, get_weather
from toollab.course.authoring.execute import execute
from toollab.course.folder import lessons_in
from toollab.course.lesson_files import read_lesson

pytestmark = pytest.mark.live
LIVE = {"TOOLLAB_PROVIDER": "ollama", "TOOLLAB_MODEL": SMOLLM2}


class City(BaseModel):
    name: str


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_both_wire_formats(api, stream):
    chat = Chat(connect("ollama", model=SMOLLM2, api=api), stream=stream)
    question = "What time is it in Shanghai, and what is the weather there?"
    conversation = chat.ask(question, tools=[get_current_time, get_weather])
    clock, weather = results(conversation)[:2]
    assert "+08:00" in clock
    assert "cloudy" in weather
    assert "cloudy" in conversation.answer.lower()
    assert conversation.steps[1].source == "live"
    assert conversation.steps[1].usage


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_the_server_holds_a_typed_answer_to_its_schema(api):
    chat = Chat(connect("ollama", model=SMOLLM2, api=api), max_rounds=1)
    assert "Paris" in chat.ask("Which city is the capital of France?", answer_type=City).parsed.name


@pytest.mark.parametrize("number", os.environ.get("TOOLLAB_TEST_LESSONS", "00").split())
def test_a_lesson_runs_live(unset, number):
    main(["start", "--no-launch", "mine"])
    (path,) = lessons_in(unset / "mine", [number])
    outputs = str([cell.get("outputs") for cell in execute(read_lesson(path), path, LIVE).cells])
    assert "live" in outputs
    assert f"recorded: {SMOLLM2}" not in outputs


@pytest.mark.parametrize(("orders", "is_cut"), [(280, False), (5000, True)])
def test_a_long_result_fits_or_gets_a_note(orders, is_cut):
    def all_orders():
        """List every order."""
        return [{"id": f"C{number}", "status": "shipped"} for number in range(orders)]

    model = connect("ollama", model=SMOLLM2, timeout=1800)
    conversation = Chat(model, request_options={"max_tokens": 1}).start("List them.", [all_orders])
    conversation.add({"role": "assistant", "tool_calls": [call("all_orders")]})
    step = conversation.step().step().steps[-1]
    assert step.usage["prompt_tokens"] > 4096  # Ollama's own default
    assert ("cut this prompt" in str(step.notes)) == is_cut


def test_the_raw_client_goes_live_behind_the_recordings(unset, capsys):
    main(["start", "--no-launch", "."])
    assert main(["model", "smollm2", "--recorded-first"]) == 0
    model, question = connect(), {"role": "user", "content": "What time is it in Nairobi?"}
    create, tools = model.client.chat.completions.create, [get_current_time.entry]
    (asked,) = (
        create(model=model.name, messages=[question], tools=tools).choices[0].message.tool_calls
    )
    assert "Nairobi" in asked.function.arguments
    assert f"this reply is live: {SMOLLM2}" in capsys.readouterr().out


def test_model_and_doctor(unset, capsys):
    assert main(["start", "--no-launch"]) == main(["model", "smollm2"]) == main(["doctor"]) == 0
    assert capsys.readouterr().out.count("(live) called get_current_time(") == 2
