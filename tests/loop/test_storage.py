import json
import os

import pytest
from samples import ROOT, TOOLS, completion, converse, entry, ping, results

from toollab import Chat, call, connect, scripted, tool

FORMAT_1 = ROOT / "tests/stored/conversation-1.json"


def test_nothing_is_lost(tmp_path):
    def leak():
        print("深圳")
        raise RuntimeError("boom")

    tools = [*TOOLS, tool(leak, description="d")]
    odd = completion(
        entry("", "total", '{"xs":[1,'), entry("b", "leak", ""), reasoning_content="hm"
    )
    saved = converse(odd, tools=tools, system="Be brief.")
    saved.save(tmp_path / "a.json")
    loaded = Chat(scripted("more")).load(tmp_path / "a.json", tools=tools)
    assert loaded.messages == saved.messages
    assert loaded.steps == saved.steps
    assert [x.request for x in loaded.steps] == [x.request for x in saved.steps]
    assert str(loaded.steps[4].result.exception) == "RuntimeError: boom"
    loaded.save(tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
    assert loaded.say("again").run().answer == "more"


def test_pending_calls_kept_reads_and_refusals_survive(tmp_path):
    runs = []
    read = tool(
        lambda: runs.append(1), name="read", description="d", read_only=True, thread_safe=True
    )
    cut = completion(entry("z", "read", "{}"), finish="length")
    chat = Chat(scripted([call("read")] * 2, cut, "done"), default_tools=[read])
    conversation = chat.start("go")
    while not conversation.done:
        conversation.step().save(tmp_path / "a.json")
        conversation = chat.load(tmp_path / "a.json")
    assert len(runs) == 2
    assert "cut off" in results(conversation)[2]


def test_reasoning_items_survive_and_the_key_is_not_saved(server, tmp_path):
    server.provider, server.replies = (
        "openai",
        [completion(entry("a", "ping", "")), completion(content="done")],
    )
    chat = Chat(
        connect("openai", base_url=server.url, api_key="sk-0123456789"), default_tools=[ping]
    )
    chat.start("go").step().save(tmp_path / "a.json")
    assert "0123456789" not in (tmp_path / "a.json").read_text()
    assert chat.load(tmp_path / "a.json").run().answer == "done"


def test_a_file_of_format_1_still_opens():
    loaded = Chat(scripted("done")).load(FORMAT_1, tools=TOOLS)
    assert [x.name for x in loaded.pending] == ["ping"]
    assert results(loaded.run()) == ["4", "pong"]


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError("disk full")

    (tmp_path / "a.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="disk full"):
        converse().save(tmp_path / "a.json")
    assert [(x.name, x.read_text()) for x in tmp_path.iterdir()] == [("a.json", "old")]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda saved: "not json", "not a saved conversation"),
        (lambda saved: json.dumps(saved)[:200], "cut short"),
        (lambda saved: "[" * 10**5, "not a saved conversation"),
        (lambda saved: json.dumps(saved["messages"]), "not a saved conversation"),
        (lambda saved: json.dumps(saved | {"format": 5}), "newer format 5"),
        (lambda saved: json.dumps(saved | {"steps": []}), "damaged"),
        (lambda saved: json.dumps(saved | {"messages": saved["messages"][::-1]}), "damaged"),
    ],
)
def test_other_files_are_refused(tmp_path, damage, words):
    (tmp_path / "a.json").write_text(damage(json.loads(FORMAT_1.read_bytes())))
    with pytest.raises(ValueError, match=words):
        Chat(scripted()).load(tmp_path / "a.json")


@pytest.mark.parametrize(
    ("place", "value", "words"),
    [
        (["steps", 1, "usage"], {"prompt_tokens": "many"}, "steps.1.usage"),
        (["steps", 1, "seconds"], "1", "steps.1.seconds"),
        (["steps", 1, "notes"], "text", "steps.1.notes"),
        (["steps", 1, "source"], "<b>", "steps.1.source"),
        (["steps", 1, "template"], -1, "steps.1.template"),
        (["steps", 1, "template"], 7, "message 2: .*template is missing"),
        (["steps", 1, "calls", 1, "name"], "double", "message 2: Its calls"),
        (["steps", 1, "calls", 0, "arguments"], '{"n": 9}', "message 2: Its calls"),
        (["steps", 2, "result"], None, "message 3: .*must have a result"),
        (["steps", 2, "result", "content"], 4, "steps.2.result.content"),
        (["steps", 0, "direct"], True, "message 1"),
        (["messages", 1, "content"], 4, "message 2"),
        (["templates", 0, "api"], "grpc", "templates.0.api"),
        (["templates", 0, "api"], "responses", "message 2"),
        (["templates", 0, "tools", 0], {}, "templates: Each tool"),
    ],
)
def test_damage_is_refused_on_loading_and_named(tmp_path, place, value, words):
    saved = part = json.loads(FORMAT_1.read_bytes())
    for key in place[:-1]:
        part = part[key]
    part[place[-1]] = value
    (tmp_path / "a.json").write_text(json.dumps(saved))
    with pytest.raises(ValueError, match=f"damaged conversation, at {words}"):
        Chat(scripted()).load(tmp_path / "a.json")


def test_an_earlier_file_whose_call_gives_a_key_two_values_opens_and_refuses_it():
    loaded = Chat(scripted()).load(FORMAT_1.with_name("conversation-1-two-values.json"), TOOLS)
    assert loaded.pending[0].arguments == '{"n": 1, "n": 9}'
    assert "two different values" in results(loaded.step())[0]


def test_two_values_are_refused_when_encoded_twice_too():
    twice = json.dumps('{"n": 1, "n": 9}')
    assert "two different values" in results(converse(call("double", twice)))[0]
