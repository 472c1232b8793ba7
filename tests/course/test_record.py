"""`toollab record` keeps exactly what a lesson asks for, and resumes."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest
from samples import completion

from toollab import ModelError, connect
from toollab.cli import main
from toollab.models.recordings import read_file

pytestmark = pytest.mark.usefixtures("unset")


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


def test_a_preferred_model_is_recorded_as_a_named_one_is(live, monkeypatch):
    monkeypatch.setenv("TOOLLAB_MODEL", "m")
    for form in ("prefer='m'", "'recorded', model='m'", "prefer='m'"):
        write_lesson(f"from toollab import *\nChat(connect({form})).ask('Mine?')")
        assert main(["record"]) == 0
        (path,) = Path("recordings").rglob("*.jsonl")
        assert path == Path("recordings/m/00_mine.jsonl")
        assert len(read_file(path)) == len(live.requests) == 1
    write_lesson("from toollab import *\nconnect('recorded', prefer='m')")
    assert main(["record"]) == 1


def test_recording_twice_at_once_loses_nothing(live):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(main, [["record"]] * 2)) == [0, 0]
    assert len(read_file(Path("recordings/00_mine.jsonl"))) == len(live.requests) == 1


def test_a_damaged_recording_is_named_and_no_deletion_is_advised(live):
    Path("recordings").mkdir()
    Path("recordings/a.jsonl").write_text('{"format": 1, "model": "m"}')
    with pytest.raises(ModelError, match="Line 1 of .*a.jsonl is damaged. Move the file"):
        connect("recorded")
