"""What toollab does follows from what it was given, and its files survive bad days."""

import dataclasses
import json
import os
import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest
from samples import TOOLS, completion, converse, entry, results

from toollab import Chat, ModelError, call, connect, tool
from toollab.cli import main
from toollab.course import get_current_time
from toollab.course.demo.clock import STOPPED_AT
from toollab.models.recordings import read_file
from toollab.widgets import Stepper

pytestmark = pytest.mark.usefixtures("unset")
SHANGHAI = "What time is it in Shanghai?"
STOPPED = STOPPED_AT.strftime("%Y-%m-%dT14:30:00")


def test_a_step_is_plain_data():
    steps = converse(call("ping")).steps
    fields = json.loads(json.dumps([dataclasses.asdict(step) for step in steps]))
    assert list(fields[1]) == [
        "source",
        "model",
        "reply",
        "calls",
        "repairs",
        "notes",
        "usage",
        "seconds",
        "result",
        "sent",
    ]
    assert fields[2]["result"]["content"] == "pong"
    assert pickle.loads(pickle.dumps(steps[3])).request == steps[3].request


def test_a_forks_tools_are_its_own():
    conversation = converse()
    conversation.fork().tools.clear()
    assert list(conversation.tools.values()) == TOOLS


@pytest.mark.parametrize("options", [{}, {"read_only": True}, {"timeout": 20}])
def test_a_live_model_gets_the_real_time_whatever_is_set(server, options):
    calls = [entry(call_id, "get_current_time", "{}") for call_id in "ab"]
    server.replies = [completion(*calls), completion(content="done")]
    chat = Chat(connect("ollama", base_url=server.url))
    told = results(chat.ask("go", tools=[tool(get_current_time, **options)]))
    assert [STOPPED in result for result in told] == [False, False]


def test_recorded_replies_get_the_stopped_clock_whatever_is_set(monkeypatch):
    monkeypatch.setenv("TOOLLAB_PROVIDER", "ollama")
    conversation = Chat(connect("recorded")).ask(SHANGHAI, tools=[get_current_time])
    assert STOPPED in results(conversation)[0]


def test_no_variable_changes_what_a_constructor_does(monkeypatch):
    monkeypatch.setenv("TOOLLAB_JOURNAL", "a/b/journal.jsonl")
    monkeypatch.setenv("TOOLLAB_REHEARSE", "1")
    stepper = Stepper(Chat(connect()).start("This is not recorded."))
    assert len(stepper.conversation.messages) == 1
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    "content", [b'{"speaker": "a"}\n', b'{"format": "wav"}', b"\xff\x00", b"["]
)
def test_another_programs_recordings_are_left_alone(content):
    Path("recordings/folder.jsonl").mkdir(parents=True)
    Path("recordings/x.jsonl").write_bytes(content)
    assert Chat(connect()).ask(SHANGHAI, tools=[get_current_time]).done


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('$env:TOOLLAB_PROVIDER="hunter2"', "NAME=value"),
        ("set TOOLLAB_PROVIDER=hunter2", "NAME=value"),
        ("TOOLLAB_PROVIDER: hunter2", "NAME=value"),
        ("TOOLLAB_PROVIDER＝hunter2", "NAME=value"),
        ("sk-hunter2", "NAME=value"),
        ('TOOLLAB_MODEL="hunter2', "NAME=value"),
        ("TOOLAB_PROVIDER=hunter2", "Did you mean TOOLLAB_PROVIDER"),
        ("openai_api_key=hunter2", "as OPENAI_API_KEY"),
    ],
)
def test_a_line_that_is_no_setting_gets_a_warning_that_does_not_quote_it(line, words):
    Path(".env").write_text(f"# mine\nexport OTHER=1\n\n{line}\n", encoding="utf-8")
    with pytest.warns(UserWarning, match=f"Line 4 of .*env is ignored.*{words}") as caught:
        assert connect().source == "recorded"
    assert "hunter2" not in str([warning.message for warning in caught])


def test_a_sound_env_file_gets_no_warning():
    Path(".env").write_text("\n# a\nEARLIER_TOOLLAB_API_KEY=a\nTOOLLAB_MODEL=\nA='b c' # d\r\n")
    with warnings.catch_warnings(action="error"):
        assert connect().source == "recorded"


def fill_the_disk_after(writes, monkeypatch):
    left = iter(range(writes))

    def fsync(_):
        if next(left, None) is None:
            raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)


def test_a_full_disk_loses_no_key(monkeypatch):
    Path(".env").write_text("OPENAI_API_KEY=mine\nTOOLLAB_PROVIDER=openai\n")
    fill_the_disk_after(0, monkeypatch)
    assert main(["model", "recorded", "--folder", "."]) == 1
    assert Path(".env").read_text() == "OPENAI_API_KEY=mine\nTOOLLAB_PROVIDER=openai\n"


@pytest.mark.parametrize("writes", [0, 1])
def test_a_full_disk_leaves_the_lesson_where_it_was(monkeypatch, writes):
    lesson = write_lesson("my_answer = 1", "00_first_tool_call.ipynb")
    fill_the_disk_after(writes, monkeypatch)
    assert main(["reset", "00"]) == 1
    assert "my_answer" in lesson.read_text()


def write_lesson(code, name="00_mine.ipynb"):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), name)
    return Path(name)


@pytest.fixture
def live(server, monkeypatch):
    monkeypatch.setenv("TOOLLAB_BASE_URL", server.url)
    server.policy = lambda body: completion(content="Yes.")
    write_lesson("from toollab import *\nChat(connect()).ask('Mine?')")
    return server


def test_record_keeps_other_files_and_resumes_after_half_a_line(live):
    assert main(["record"]) == 0
    line = Path("recordings/00_mine.jsonl").read_text()
    others = {"00_mine-earlier-1.jsonl": line.replace("Mine?", "Old?"), "notes.jsonl": "{}"}
    for name, text in (others | {"00_mine.unfinished.jsonl": line + line[:200]}).items():
        Path("recordings", name).write_text(text)
    assert main(["record"]) == 0
    kept = {path.name: path.read_text() for path in Path("recordings").iterdir()}
    assert kept == others | {"00_mine.jsonl": line}


def test_recording_twice_at_once_loses_nothing(live):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(main, [["record"]] * 2)) == [0, 0]
    assert len(read_file(Path("recordings/00_mine.jsonl"))) == len(live.requests) == 1


def test_a_damaged_recording_is_named_and_no_deletion_is_advised(live):
    Path("recordings").mkdir()
    Path("recordings/a.jsonl").write_text('{"format": 1, "model": "m"}')
    with pytest.raises(ModelError, match="Line 1 of .*a.jsonl is damaged. Move the file"):
        connect("recorded")
