"""The environment and the `.env` file: what they choose, and what they cannot change."""

import re
import warnings
from pathlib import Path

import pytest
from samples import TOOLS, fill_the_disk_after

import toollab
from toollab import Chat, connect, scripted
from toollab.cli import main
from toollab.widgets import Stepper

pytestmark = pytest.mark.usefixtures("unset")


def test_no_variable_changes_what_a_constructor_does(monkeypatch):
    def made():
        conversation = Stepper(Chat(scripted("done")).start("go", TOOLS)).conversation
        headers = conversation.chat.model.client.default_headers.values()
        sent = [value for value in headers if isinstance(value, str)]
        return conversation.next_request(), sent, conversation.run().answer

    before = made()
    sources = (x.read_text(encoding="utf-8") for x in Path(toollab.__file__).parent.rglob("*.py"))
    ours = set(re.findall(r"TOOLLAB_[A-Z_]+", " ".join(sources)))
    assert "TOOLLAB_PROVIDER" in ours
    for name in (*ours, "OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "ollama")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: 1")
    assert made() == before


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


def test_a_full_disk_loses_no_key(monkeypatch):
    Path(".env").write_text("OPENAI_API_KEY=mine\nTOOLLAB_PROVIDER=openai\n")
    fill_the_disk_after(0, monkeypatch)
    assert main(["model", "recorded", "--folder", "."]) == 1
    assert Path(".env").read_text() == "OPENAI_API_KEY=mine\nTOOLLAB_PROVIDER=openai\n"
