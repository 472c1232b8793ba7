import json
import sys
from pathlib import Path

import nbformat
import openai
import pytest
from pressing import control, text
from samples import completion, entry, ping

from toollab import Chat, ModelError, connect, scripted
from toollab.cli import main
from toollab.connecting.course_recordings import SMOLLM2, SMOLLM3, model_folder, shipped_lessons
from toollab.course import get_current_time, get_weather, now
from toollab.course.authoring.studio import find_writer
from toollab.errors import CommandError
from toollab.labs import evaluate, evaluate_tasks
from toollab.models.recordings import key_of, read_file
from toollab.widgets import go_on

pytestmark = pytest.mark.usefixtures("unset")
ASK = {"role": "user", "content": "go"}
CALL = {"role": "assistant", "tool_calls": [entry("a", "ping", "{}")]}
RESULT = {"role": "tool", "tool_call_id": "a", "content": "pong"}


def test_the_course_replays_with_its_source_and_a_stopped_clock():
    conversation = Chat(connect()).ask("What time is it in Shanghai?", tools=[get_current_time])
    assert conversation.steps[1].source == "recorded"
    assert conversation.steps[1].model
    assert now().isoformat() == "2026-07-15T14:30:00+08:00"
    assert now().isoformat() in conversation.messages[2]["content"]
    streamed = Chat(connect(), stream=True).ask(
        "What time is it in Shanghai?", tools=[get_current_time]
    )
    assert streamed.messages == conversation.messages


def test_the_clock_runs_with_a_live_model(monkeypatch):
    stopped = now()
    monkeypatch.setenv("TOOLLAB_PROVIDER", "ollama")
    assert now() != stopped


def test_every_shipped_recording_says_where_it_came_from():
    folder = shipped_lessons() / "recordings"
    for path in folder.rglob("*.jsonl"):
        is_part_three = path.name[:2].isdigit() and int(path.name[:2]) >= 16
        unnamed = SMOLLM3 if is_part_three else SMOLLM2
        name = unnamed if path.parent == folder else path.parent.name
        assert {(x.model, x.reply["model"]) for x in read_file(path)} == {(name, name)}, path
        assert all(x.server and x.date for x in read_file(path))


def test_few_of_smollm3s_calls_are_left_in_its_text():
    files = (shipped_lessons() / "recordings").rglob("*.jsonl")
    # A request that was cut off, and asked again with a higher limit, counts once.
    replies = {
        (x.model, key_of(x.request | {"max_tokens": 0})): x.reply["choices"][0]["message"]
        for path in sorted(files)
        for x in read_file(path)
        if SMOLLM3 in x.model and "choices" in x.reply and x.request.get("tools")
    }
    parsed = sum(bool(one.get("tool_calls")) for one in replies.values())
    left = sum('"arguments"' in x["content"] for x in replies.values() if not x.get("tool_calls"))
    print(f"{left} of {left + parsed} are left in the text")
    assert left / (left + parsed) <= 0.03  # docs/measurements.md has the figure


def test_a_question_whose_call_was_forced_is_not_offered():
    opening = Chat(connect()).start("Hello!", [get_current_time, get_weather]).fork(0)
    assert "Is it raining in Beijing?" in opening.recorded_questions()
    assert "Is it foggy in Chengdu?" not in opening.recorded_questions()


def test_plain_connect_gives_what_was_recorded_by_a_models_name():
    lesson_17 = model_folder(shipped_lessons(), SMOLLM3) / "17_whole_tasks.jsonl"
    client = connect().client
    for recording in read_file(lesson_17):
        assert client.chat.completions.create(model="", **recording.request).model == SMOLLM3


@pytest.mark.parametrize("question", ["What time is it in Shanghai?", "Is this new?"])
def test_a_request_with_another_option_is_told_which_are_recorded(question):
    with pytest.raises(ModelError, match="these tools, but with no options: .What time"):
        Chat(connect(), request_options={"seed": 7}).ask(question, [get_current_time])


@pytest.mark.parametrize(
    "measure",
    [
        lambda: evaluate({"one": [ping]}, [("Is this new?", None)]),
        lambda: evaluate_tasks({"one": lambda _: [ping]}, [("Is this new?", bool)], list),
    ],
)
def test_go_on_after_an_evaluation_offers_the_models_seat(measure, monkeypatch):
    monkeypatch.setattr(sys, "last_value", None, raising=False)
    measure()
    assert "Is this new?" in text(stepper := go_on())
    assert control(stepper, "Take the model's seat")


@pytest.mark.parametrize(
    ("asked", "name"), [(None, SMOLLM2), ("smollm2", SMOLLM2), ("smollm3", SMOLLM3)]
)
def test_two_recorded_models_answer_the_same_request(asked, name):
    main(["start", "--no-launch", "."])
    lesson_12 = model_folder(shipped_lessons(), SMOLLM2) / "12_measure_descriptions.jsonl"
    request = read_file(lesson_12)[0].request
    model = connect("recorded", model=asked)
    assert model.client.chat.completions.create(model="", **request).model == model.name == name


def test_a_near_match_is_explained_and_never_replayed():
    with pytest.raises(ModelError) as caught:
        Chat(connect()).ask("What time is it in Shanghai??", tools=[get_current_time])
    words = str(caught.value)
    assert 'recorded: "What time is it in Shanghai?"' in words
    assert "`toollab model`" in words
    with pytest.raises(ModelError, match="No reply to this request was recorded"):
        connect().client.chat.completions.create(model="m", messages=[ASK])


def test_matching_goes_by_meaning():
    def request(call_id, arguments, result, **more):
        call = {"role": "assistant", "tool_calls": [entry(call_id, "f", arguments)], **more}
        return {
            "messages": [ASK, call, {"role": "tool", "tool_call_id": call_id, "content": result}]
        }

    one = request("a", '{"x":1,"y":2}', '{"c": "深"}', content="")
    assert key_of(one) == key_of(request("b", '{"y": 2, "x": 1}', '{"c":"\\u6df1"}', refusal=None))
    assert key_of(one) != key_of(request("a", '{"x":1,"y":3}', '{"c": "深"}'))
    assert key_of(one) != key_of(one | {"tools": [ping.entry]}) != key_of(one | {"seed": 1})


@pytest.mark.parametrize("make", [connect, lambda: scripted("done")])
@pytest.mark.parametrize(
    "body",
    [
        {"messages": [ASK, CALL]},
        {"messages": [ASK, CALL, ASK]},
        {"messages": [ASK, RESULT]},
        {"messages": [ASK, CALL, RESULT, RESULT]},
        {"messages": [ASK, CALL, RESULT | {"content": {"a": 1}}]},
        {"messages": [ASK, {"role": "assistant", "content": "x", "tool_calls": []}]},
        {"messages": [ASK, CALL | {"tool_calls": [entry("a", "ping", "")]}, RESULT]},
        {"messages": [ASK], "parallel_tool_calls": True},
        {"messages": [ASK], "tools": [{"type": "function", "function": {"name": "a b"}}]},
    ],
)
def test_offline_endpoints_are_strict(make, body):
    with pytest.raises(openai.BadRequestError):
        make().client.chat.completions.create(model="m", **body)


def test_record_keeps_what_is_asked_for_and_asks_only_what_is_missing(unset, server, monkeypatch):
    def lesson(*others):
        code = (
            "from toollab import *\nfrom toollab.widgets import Stepper\n"
            f"Stepper(Chat(connect()).start('first'), questions={others})"
        )
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
        nbformat.write(notebook, unset / "00_mine.ipynb")

    def kept():
        return [
            x.request["messages"][0]["content"]
            for x in read_file(unset / "recordings/00_mine.jsonl")
        ]

    lesson("second")
    assert main(["record"]) == 1  # there is no live model yet
    monkeypatch.setenv("TOOLLAB_BASE_URL", server.url)
    monkeypatch.setenv("TOOLLAB_API_KEY", "sk-0123456789")
    server.policy = lambda body: completion(content=f"re: {body['messages'][0]['content']}")
    assert main(["record"]) == 0
    assert kept() == ["first", "second"]
    (unset / "recordings/09_gone.jsonl").touch()
    lesson("third")
    assert main(["record"]) == 0
    assert kept() == ["first", "third"]
    assert len(server.requests) == 3
    assert [x.name for x in (unset / "recordings").iterdir()] == ["00_mine.jsonl"]
    assert "0123456789" not in (unset / "recordings/00_mine.jsonl").read_text()
    assert Chat(connect("recorded")).ask("third").answer == "re: third"
    assert main(["refresh"]) == 0
    assert len(server.requests) == 3
    (output,) = json.loads((unset / "00_mine.ipynb").read_bytes())["cells"][0]["outputs"]
    assert set(output["data"]) == {"text/html", "text/plain"}


def test_record_makes_a_cells_tries_and_keeps_a_named_model_apart(unset, server, monkeypatch):
    first = nbformat.v4.new_code_cell("from toollab import *\ncity = 'Beijing'")
    first.metadata.tries = [{"change": "Beijing", "to": ["Chengdu"], "cells": 2}]
    second = nbformat.v4.new_code_cell("Chat(connect()).ask(city)")
    named = nbformat.v4.new_code_cell("Chat(connect('recorded', model='m:1')).ask('Apart')")
    nbformat.write(nbformat.v4.new_notebook(cells=[first, second, named]), unset / "00_mine.ipynb")
    monkeypatch.setenv("TOOLLAB_BASE_URL", server.url)
    monkeypatch.setenv("TOOLLAB_MODEL", "m:1")
    server.policy = lambda body: completion(content="Yes.")
    assert main(["record"]) == 0
    assert [x["messages"][0]["content"] for x in server.requests] == ["Chengdu", "Beijing", "Apart"]
    assert Chat(connect("recorded")).ask("Chengdu").done
    assert Chat(connect("recorded", model="m:1")).ask("Apart").done
    with pytest.raises(ModelError, match="No reply"):
        Chat(connect("recorded")).ask("Apart")


@pytest.mark.parametrize(
    ("line", "words"), [('{"format": 1, "model": "m', "Line 1"), ('{"format": 2}', "newer")]
)
def test_unreadable_recordings_are_named(unset, line, words):
    (unset / "recordings").mkdir()
    (unset / "recordings/a.jsonl").write_text(line)
    with pytest.raises(ModelError, match=words):
        connect()


def test_record_stops_at_a_failure_that_the_lesson_catches_and_then_resumes(
    unset, server, monkeypatch, capsys
):
    code = (
        "from toollab import *\nfrom toollab.course import on_purpose\n"
        "Chat(connect()).ask('First')\nwith on_purpose(): Chat(connect()).ask('Second')"
    )
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    nbformat.write(notebook, unset / "00_mine.ipynb")
    monkeypatch.setenv("TOOLLAB_BASE_URL", server.url)
    server.policy = lambda body: completion(content="Yes.") if "First" in str(body) else {}
    assert main(["record"]) == 1
    assert "00_mine.ipynb is not all recorded" in capsys.readouterr().err
    server.policy = lambda body: completion(content="No.")
    assert main(["record"]) == 0
    answers = [Chat(connect("recorded")).ask(question).answer for question in ("First", "Second")]
    assert answers == ["Yes.", "No."]


def test_a_model_is_found_in_ollama_with_no_setting(unset, computer):
    assert main(["start", "--no-launch", "."]) == 0
    assert main(["model", "tiny:1b"]) == 0
    assert main(["model", "recorded"]) == 0
    live, server = find_writer("tiny:1b", unset)
    assert (live.name, live.source, server) == ("tiny:1b", "live", "Ollama 0.24.0")
    with pytest.raises(CommandError, match="python scripts/build_smollm3.py"):
        find_writer(SMOLLM3, unset)


SHANGHAI = "What time is it in Shanghai?"


@pytest.mark.parametrize(
    "content", [b'{"speaker": "a"}\n', b'{"format": "wav"}', b"\xff\x00", b"["]
)
def test_another_programs_recordings_are_left_alone(content):
    Path("recordings/folder.jsonl").mkdir(parents=True)
    Path("recordings/x.jsonl").write_bytes(content)
    assert Chat(connect()).ask(SHANGHAI, tools=[get_current_time]).done
