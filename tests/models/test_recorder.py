import errno
import os

import pytest
from samples import TOOLS, completion, entry

from toollab import Chat, ModelError, NoReplyError, connect, recording, scripted
from toollab.models import recordings
from toollab.models.recordings import Recording, read_file

KEY = "sk-a-long-secret-key"


@pytest.fixture
def path(unset):
    return unset / "tests/replies.jsonl"


def sources(conversation):
    return [(step.source, step.model) for step in conversation.steps if step.model]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_it_records_once_and_then_needs_no_model(path, server, api, stream):
    server.replies = [completion(entry("a", "ping", "{}")), completion(content=f"done {KEY}")]
    live = connect(base_url=server.url, model="real", api=api, api_key=KEY)
    first, second, third = (
        Chat(recording(path, behind), stream=stream).ask("go", TOOLS)
        for behind in (live, live, None)
    )
    assert sources(first) == [("live", "real")] * 2
    assert sources(second) == sources(third) == [("recorded", "real")] * 2
    assert first.messages == third.messages
    assert len(server.requests) == 2
    assert KEY not in path.read_text(encoding="utf-8")
    assert [found.name for found in path.parent.iterdir()] == [path.name]
    with pytest.raises(NoReplyError, match=r"(?s)differs.*live=connect"):
        Chat(recording(path)).ask("stop", TOOLS)


def test_two_models_on_one_file_keep_each_others_replies(path, server):
    server.policy = lambda body: completion(content="done")
    one, other = (recording(path, connect(base_url=server.url)) for _ in range(2))
    for model, question in [(one, "a"), (other, "b"), (one, "c")]:
        Chat(model).ask(question)
    assert [x.request["messages"][0]["content"] for x in read_file(path)] == ["a", "b", "c"]


def test_a_failure_keeps_its_words_and_is_not_recorded(path, server):
    server.replies = [{"error": {"message": "overloaded"}}]
    with pytest.raises(ModelError, match="overloaded"):
        Chat(recording(path, connect(base_url=server.url))).ask("go")
    assert not path.exists()


def test_only_a_live_model_is_recorded_and_only_into_its_own_file(path, server):
    with pytest.raises(ModelError, match="There is no file"):
        recording(path)
    for not_live in (scripted("hi"), connect("recorded"), "ollama"):
        with pytest.raises(ModelError, match="Only a live model"):
            recording(path, not_live)
    notes = path.parents[1] / "notes.jsonl"
    notes.write_text('{"mine": 1}')
    with pytest.raises(ModelError, match="left alone"):
        recording(notes, connect(base_url=server.url))


@pytest.mark.parametrize("is_shared", [True, False])
def test_each_line_is_parsed_once_at_most_and_never_written_again(
    path, server, monkeypatch, is_shared
):
    server.policy = lambda body: completion(content="done")
    parsed, written, real = [], [], (recordings._parse, Recording.line)
    monkeypatch.setattr(recordings, "_parse", lambda *x: parsed.append(len(x[1])) or real[0](*x))
    monkeypatch.setattr(Recording, "line", lambda self: written.append(1) or real[1](self))
    live = connect(base_url=server.url)
    shared = recording(path, live)
    for number in range(20):
        Chat(shared if is_shared else recording(path, live)).ask(str(number))
    assert (len(read_file(path)), len(written), sum(parsed)) == (20, 20, path.stat().st_size)


def test_a_full_disk_names_the_file_and_loses_no_reply(path, server, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    server.replies = [completion(content="one"), completion(content="two")]
    chat = Chat(recording(path, connect(base_url=server.url)))
    conversation, before = chat.ask("a").say("b"), path.read_bytes()
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        with pytest.raises(ModelError, match=r"replies.jsonl \(No space") as raised:
            conversation.run()
        with pytest.raises(OSError, match="No space.*saved.json"):
            conversation.save(path.with_name("saved.json"))
    assert "URL" not in str(raised.value)
    assert path.read_bytes() == before
    path.write_bytes(before.strip())  # as an editor may save it
    assert (conversation.run().answer, len(read_file(path))) == ("two", 2)
