"""`toollab doctor` and a model that does not answer."""

from importlib import import_module

import pytest
from processes import free_port

from toollab.cli import main


@pytest.fixture
def mine(unset):
    assert main(["start", "--no-launch"]) == 0
    return unset / "toollab-lessons"


def test_doctor_says_what_it_waits_for_and_gives_up(mine, server, monkeypatch, capsys):
    doctor = import_module("toollab.cli.doctor")
    assert doctor.SECONDS_FOR_THE_KERNEL + doctor.SECONDS_FOR_THE_MODEL <= 60
    monkeypatch.setattr(doctor, "SECONDS_FOR_THE_MODEL", 0.3)
    (mine / ".env").write_text(f"TOOLLAB_BASE_URL={server.url}")
    server.replies = [lambda _: server.closing.wait()]
    assert main(["doctor"]) == 1
    waiting, failure = capsys.readouterr().out.splitlines()[-3:-1]
    assert "Waiting up to 0.3 s for the model's server" in waiting
    assert "gave no reply in 0.3 s" in failure


def test_doctor_ends_its_sentence_when_the_server_is_down(mine, capsys):
    (mine / ".env").write_text(f"TOOLLAB_BASE_URL=http://127.0.0.1:{free_port()}/v1")
    assert main(["doctor"]) == 1
    assert "failed (ConnectError). Check the URL, that the server" in capsys.readouterr().out
