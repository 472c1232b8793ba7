"""`toollab doctor` and a kernel or a model that does not answer."""

import re
import subprocess
from importlib import import_module
from types import SimpleNamespace

import pytest
from processes import free_port
from samples import completion, entry

from toollab.cli import main

doctor = import_module("toollab.cli.doctor")


@pytest.fixture
def mine(unset):
    assert main(["start", "--no-launch"]) == 0
    return unset / "toollab-lessons"


def test_doctor_allows_its_waits_a_minute_in_all_and_announces_each(
    mine, server, monkeypatch, capsys
):
    allowed = []

    def run_and_note_the_limit(command, **options):
        allowed.append(options["timeout"])
        return subprocess.run(command, **options)

    monkeypatch.setattr(doctor, "subprocess", SimpleNamespace(run=run_and_note_the_limit))
    (mine / ".env").write_text(f"TOOLLAB_BASE_URL={server.url}")
    server.policy = lambda _: lambda handler: handler.send(500, {})  # it invites a second try
    assert main(["doctor"]) == 1
    allowed += [float(headers["x-stainless-read-timeout"]) for headers in server.headers]
    announced = re.findall(r"Waiting up to (\d+) s", capsys.readouterr().out)
    assert allowed == [float(seconds) for seconds in announced]
    assert 0 < sum(allowed) <= 60


def test_doctor_gives_up_on_a_kernel_that_hangs_and_goes_on(mine, unset, monkeypatch, capsys):
    monkeypatch.setattr(doctor, "SECONDS_FOR_THE_KERNEL", 0.3)
    (unset / "ipykernel.py").write_text("import time; time.sleep(60)")
    monkeypatch.setenv("PYTHONPATH", str(unset))
    assert main(["doctor"]) == 1
    printed = capsys.readouterr().out
    assert "Waiting up to 0.3 s for a kernel to start…\nFAIL  kernel     TimeoutExpired." in printed
    assert "ok    model" in printed


def test_doctor_gives_up_on_a_model_that_hangs(mine, server, monkeypatch, capsys):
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


@pytest.mark.parametrize(
    ("host", "spellings"),
    [
        ("GPU-01.acme.invalid", ["gpu-01", "acme"]),
        ("gpu-01.ACME.invalid.:8000", ["gpu-01", "acme"]),
        ("Bücher.acme.invalid", ["bücher", "xn--", "acme"]),
        ("[2001:DB8::A]:8000", ["db8"]),
        ("me:secret@GPU-01.acme.invalid", ["gpu-01", "acme", "secret"]),
    ],
)
@pytest.mark.parametrize("status", [200, 401, 500])
def test_doctor_names_no_host_in_any_spelling(
    unset, server, monkeypatch, capsys, host, spellings, status
):
    monkeypatch.setattr(doctor, "_kernel", str)
    monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))  # so nothing is looked up
    name = host.rpartition("@")[2].removesuffix(":8000")
    settings = f"TOOLLAB_BASE_URL=http://{host}/v1\nTOOLLAB_MODEL={name}/m\nno setting\n"
    (unset / ".env").write_text(settings, encoding="utf-8")
    reply = completion(entry("a", "get_current_time", "{}"))
    body = reply if status == 200 else {"error": f"Not at {host}.\nAsk {host}."}
    server.policy = lambda _: lambda handler: handler.send(status, body)
    main(["doctor"])
    printed = "".join(capsys.readouterr()).lower()
    assert [x for x in [*spellings, str(unset).lower()] if x in printed] == []
    assert "line 3 of [lessons]" in printed
    assert ("[server]" in printed) == bool(server.requests) == ("@" not in host)
