"""On a hub, nothing is downloaded, and the shared model is only a default."""

import pytest

from toollab import connect
from toollab.cli import main

PAID = "TOOLLAB_PROVIDER=deepseek\nDEEPSEEK_API_KEY=sk-0123456789\n"


@pytest.fixture
def mine(unset):
    assert main(["start", "--no-launch"]) == 0
    return unset / "toollab-lessons"


def test_a_shared_server_downloads_nothing(computer, monkeypatch, capsys):
    monkeypatch.setenv("TOOLLAB_SHARED_SERVER", "1")
    for words in (["model"], ["model", "smollm2"], ["model", "llama3"]):
        assert main(words) == 1
        assert "nothing is downloaded on a shared server" in capsys.readouterr().err
    assert computer.fetched == []


def test_a_hubs_model_is_only_a_default(mine, server, monkeypatch):
    monkeypatch.chdir(mine)
    monkeypatch.setenv("TOOLLAB_DEFAULT_BASE_URL", server.url)
    monkeypatch.setenv("TOOLLAB_DEFAULT_MODEL", "shared")
    assert (connect().source, connect().name) == ("live", "shared")
    monkeypatch.setenv("TOOLLAB_DEFAULT_RECORDED_FIRST", "1")
    assert connect().source == "recorded-first"
    (mine / ".env").write_text(PAID)
    assert (connect().name, connect().client.base_url.host) == (
        "deepseek-flash",
        "api.deepseek.com",
    )
    assert main(["model", "recorded"]) == 0
    assert connect().live is None
