"""Against real llama-server, on the weights that Ollama built. `.ci/live` runs these."""

import subprocess
import time

import httpx2
import pytest
from processes import free_port, wait_for_port
from pydantic import BaseModel
from samples import ROOT

from toollab import Chat, connect
from toollab.course import get_current_time, get_weather

pytestmark = pytest.mark.live
SERVE = ROOT / "scripts/serve_with_llama.sh"
NEEDS_NO_TOOL = "I am off to Chengdu today."


@pytest.fixture(scope="module")
def model():
    port = free_port()
    with subprocess.Popen([SERVE, "--port", str(port)]) as process:
        try:
            wait_for_port(port, process)
            url = f"http://127.0.0.1:{port}/v1"
            while httpx2.get(f"{url}/health", trust_env=False).status_code == 503:  # still loading
                time.sleep(0.5)
            yield connect("llama-server", base_url=url, timeout=1800)
        finally:
            process.terminate()


@pytest.mark.parametrize("stream", [False, True])
def test_a_call_that_is_forced_once_is_followed_by_an_answer(model, stream):
    conversation = Chat(model, stream=stream).start(NEEDS_NO_TOOL, [get_weather])
    conversation.step(options={"tool_choice": "required"})
    assert [call.name for call in conversation.pending] == ["get_weather"]
    assert conversation.run().answer
    assert conversation.steps[-1].source == "live"


def test_while_a_call_is_forced_the_model_cannot_end_its_answer(model):
    chat = Chat(model, request_options={"tool_choice": "required", "max_tokens": 45})
    last = chat.ask(NEEDS_NO_TOOL, [get_weather]).steps[-1]
    assert last.reply["choices"][0]["finish_reason"] == "length"


def test_a_named_choice_is_ignored_and_noted(model):
    named = {"type": "function", "function": {"name": "get_current_time"}}
    conversation = Chat(model).start("Is it raining in Chengdu?", [get_weather, get_current_time])
    conversation.step(options={"tool_choice": named})
    assert [call.name for call in conversation.pending] == ["get_weather"]
    assert "Some servers ignore" in conversation.steps[-1].notes[0]


def test_a_typed_answer_is_held_to_its_schema(model):
    class City(BaseModel):
        name: str

    asked = Chat(model, max_rounds=1).ask("Which city is the capital of France?", answer_type=City)
    assert asked.parsed.name == "Paris"
