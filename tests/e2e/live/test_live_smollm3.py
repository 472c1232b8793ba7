"""Ollama's prompt for SmolLM3, beside the one that the model's own template makes.

`.ci/live` runs these, once scripts/build_smollm3.py has built the model.
"""

import json
import re
import subprocess
import sys
from copy import deepcopy
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import httpx2
import pytest
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import BaseModel
from samples import entry

from toollab import Chat, connect, tool
from toollab.connecting.course_recordings import SMOLLM3, read_model, shipped_lessons
from toollab.course import Shop, draw_questions, get_current_time, get_weather
from toollab.course.exercises.agent_guards import FOLDER
from toollab.models.responses_server import as_chat
from toollab.ollama.install import usual_url
from toollab.widgets import Tokens

pytestmark = pytest.mark.live
THINKER = f"{SMOLLM3}-think"
KEPT = {"type", "description", "enum", "items", "properties", "required", "anyOf"}


def ours(request, model):
    body = request | {"model": model, "_debug_render_only": True}
    reply = httpx2.post(f"{usual_url()}/chat/completions", json=body, timeout=300, trust_env=False)
    return reply.json()["_debug_info"]["rendered_template"]


@pytest.fixture(scope="module")
def theirs():
    from huggingface_hub import hf_hub_download  # .ci/live installs it, to build the model

    source = Path(hf_hub_download("HuggingFaceTB/SmolLM3-3B", "chat_template.jinja")).read_text()
    # As Transformers renders it. `generation` only marks what training learns from.
    jinja = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
    template = jinja.from_string(re.sub(r"{% (end)?generation %}", "{# #}", source))

    def render(request, model):
        return template.render(
            messages=request["messages"],
            tools=request.get("tools"),
            add_generation_prompt=True,
            enable_thinking=model == THINKER,
            # The date is the course clock's and not today's, so that a reply can be repeated.
            strftime_now=date(2026, 7, 15).strftime,
        )

    return render


# The other differences. Each changes the request that the model's own template is given.


def earlier_calls_are_written_out(request):
    """Its template prints only a message's text, so it expects calls there, as it wrote them.

    Ollama hands a template the arguments sorted by name.
    """
    for message in request["messages"]:
        parts = [message["content"]] if message.get("content") else []
        for call in message.get("tool_calls", []):
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            written = json.dumps(arguments, sort_keys=True, ensure_ascii=False)
            parts.append(f'<tool_call>\n{{"name": "{name}", "arguments": {written}}}\n</tool_call>')
        message["content"] = "\n".join(parts)


def some_keywords_are_dropped(request):
    """Ollama drops `default`, `maximum`, `additionalProperties` and so on, before any template."""

    def kept(schema):
        inner = {name: kept(one) for name, one in schema.get("properties", {}).items()}
        schema = schema | ({"properties": inner} if inner else {})
        return {key: value for key, value in schema.items() if key in KEPT}

    for one in request.get("tools", []):
        given = one["function"]
        schema = kept(given["parameters"])
        one["function"] = {x: given[x] for x in ("name", "description") if x in given}
        one["function"]["parameters"] = {
            x: schema[x] for x in ("type", "properties", "required") if schema.get(x, []) != []
        }


def some_keys_are_sorted(request):
    """Ollama keeps no order for optional parameters, or for anything inside `items`."""
    for one in request.get("tools", []):
        schema = one["function"]["parameters"]
        names = [*schema.get("required", []), *sorted(schema["properties"])]
        schema["properties"] = {name: schema["properties"][name] for name in names}
        for name, parameter in schema["properties"].items():
            if next(iter(parameter)) == "description":  # as the SDK's helper writes it
                schema["properties"][name] = {"type": parameter["type"]} | parameter
            if "items" in parameter:
                parameter["items"] = json.loads(json.dumps(parameter["items"], sort_keys=True))


DIFFERENCES = [earlier_calls_are_written_out, some_keywords_are_dropped, some_keys_are_sorted]


def with_the_differences(request, differences=DIFFERENCES):
    request = deepcopy(request)
    for difference in differences:
        difference(request)
    return request


class Line(BaseModel):
    item: str
    count: int


@tool
def order(
    speed: Annotated[Literal["slow", "it's urgent"], 'Say "slow" if it\'s not said.\nC:\\ <深圳>'],
    lines: list[Line],
    first: Line,
    wrapped: bool = False,
    floor: Literal[1, 2, None] = None,
):
    """Place the customer's order."""


SYSTEM, ASK = {"role": "system", "content": "Be brief."}, {"role": "user", "content": "雨？ <b>"}
ARGUMENTS = {"speed": 'a > b & "c"\n深', "lines": [{"item": "x", "count": 2}], "wrapped": True}
CALLS = [entry("a", "order", json.dumps(ARGUMENTS)), entry("b", "list_orders", "{}")]
RESULTS = [{"role": "tool", "tool_call_id": x, "content": '{"a": 1}'} for x in "ab"]
TOOLS = [one.entry for one in (order, Shop().list_orders, get_current_time, draw_questions)]
CHAIN = {
    "messages": [
        SYSTEM,
        ASK,
        {"role": "assistant", "content": "So.", "tool_calls": CALLS},
        *RESULTS,
    ],
    "tools": TOOLS,
}
PROBES = [
    {"messages": [SYSTEM, ASK]},
    {"messages": [SYSTEM, ASK, {"role": "assistant", "content": "Yes."}, ASK]},
    {"messages": [SYSTEM, ASK], "tools": TOOLS},
    CHAIN,
]


@pytest.mark.parametrize("probe", PROBES)
@pytest.mark.parametrize("model", [SMOLLM3, THINKER])
def test_the_prompt_is_the_models_own_but_for_the_listed_differences(theirs, probe, model):
    assert ours(probe, model) == theirs(with_the_differences(probe), model)


@pytest.mark.parametrize("left_out", DIFFERENCES)
def test_each_listed_difference_is_real(theirs, left_out):
    others = [one for one in DIFFERENCES if one is not left_out]
    assert ours(CHAIN, SMOLLM3) != theirs(with_the_differences(CHAIN, others), SMOLLM3)


def test_only_thinking_with_no_system_prompt_has_another_default(theirs):
    """Its own adds a long paragraph on how to reason. The course always gives a prompt there."""
    bare = {"messages": [ASK]}
    assert ours(bare, SMOLLM3) == theirs(bare, SMOLLM3)
    assert ours(bare, THINKER) == re.sub(" Your role as an assistant .*", "", theirs(bare, THINKER))


def test_blank_lines_after_a_system_prompt_are_kept_where_its_own_trims_them(theirs):
    spaced = {"messages": [SYSTEM | {"content": "Be brief.\n\n"}, ASK]}
    assert ours(spaced, SMOLLM3) == theirs(spaced, SMOLLM3).replace("brief.", "brief.\n\n")


def test_every_recorded_request_was_put_in_that_form(theirs):
    for recording in read_model(shipped_lessons(), SMOLLM3).values():
        request = {
            x: y for x, y in as_chat(recording.request).items() if x in ("messages", "tools")
        }
        if (first := request["messages"][0])["role"] == "system":
            first["content"] = first["content"].rstrip()
        assert ours(request, SMOLLM3) == theirs(with_the_differences(request), SMOLLM3)


def test_ollama_reads_a_call_out_of_its_reply():
    chat = Chat(connect("ollama", model=SMOLLM3))
    asked = chat.start("Is it raining in Shenzhen?", [get_weather]).step()
    assert [call.name for call in asked.pending] == ["get_weather"]


@pytest.mark.parametrize("stream", [False, True])
def test_a_live_call_has_the_chance_of_its_first_token(stream):
    options = {"logprobs": True, "top_logprobs": 5, "temperature": 0}
    chat = Chat(connect("ollama", model=SMOLLM3), request_options=options, stream=stream)
    asked = chat.start("Is it snowing in Harbin?", [get_weather]).step()
    first = asked.steps[-1].tokens[0]
    assert (first.text, len(first.alternatives)) == ("<tool_call>", 5)
    assert f"Chance of a call: {first.chance:.0%}" in repr(Tokens(asked))


def test_lesson_23s_agent_fixes_the_bug_from_a_terminal():
    task = (
        "subtotal in prices.py gives 82 for two kettles, and should give 160. "
        "Read the file, call edit_file, and run the tests."
    )
    command = [sys.executable, "agent.py", "shop", task, "--model", SMOLLM3, "--url", usual_url()]
    ran = subprocess.run(command, cwd=FOLDER, input="y\ny\n", capture_output=True, text=True)
    assert "> run_tests {}\nOK" in ran.stdout, ran.stdout + ran.stderr
    assert "+        amount += PRICES[item] * count" in ran.stdout


def test_lesson_23s_agent_stops_when_ollama_drops_its_oldest_messages():
    task = (
        "subtotal in prices.py gives 82 for two kettles, and should give 160. "
        "Read the file, call edit_file, and run the tests."
    )
    words = ["shop", task, "--model", f"{SMOLLM3}-small", "--url", usual_url()]
    command = [sys.executable, "agent.py", *words]
    ran = subprocess.run(command, cwd=FOLDER, input="y\ny\n", capture_output=True, text=True)
    assert ran.returncode == 1
    assert "context is full" in ran.stderr


def test_lesson_24s_solution_rolls_back_once_from_a_terminal():
    words = ["--assistant", "data/oncall/solution.py", "--model", SMOLLM3, "--url", usual_url()]
    command = [sys.executable, "-m", "data.oncall.chat", "--flaky", *words]
    typed = "Why is checkout unhealthy?\nRoll back checkout.\ny\n"
    ran = subprocess.run(
        command, cwd=shipped_lessons(), input=typed, capture_output=True, text=True
    )
    assert "connection refused" in ran.stdout, ran.stdout + ran.stderr
    assert ran.stdout.count("'action': 'rollback'") == 1
