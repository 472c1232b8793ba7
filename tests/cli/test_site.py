"""Building the site with no npm or no network, and serving it."""

import json
import os
import shutil
import subprocess
import sys
from importlib import import_module

import httpx2
import pytest
from edition import static_files
from processes import free_port

from toollab.browser import serve
from toollab.browser.downloads import download
from toollab.cli import main
from toollab.cli.site import add_model
from toollab.errors import CommandError


def test_a_download_that_fails_quotes_its_client(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(
        CommandError, match=r"(?s)pip failed:.*No (matching distribution|module named pip)"
    ):
        download(tmp_path)


@pytest.mark.exhaustive
def test_without_npm_the_pages_are_built_and_an_earlier_edition_stays(unset, monkeypatch, capsys):
    site = import_module("toollab.cli.site")
    lessons_in = site.lessons_in
    monkeypatch.setattr(site, "lessons_in", lambda folder: lessons_in(folder, ["00", "21"]))
    monkeypatch.setattr(site, "languages", lambda: ["en"])
    monkeypatch.setattr(shutil, "which", lambda name: None)
    lesson = unset / "site/notebooks/00_first_tool_call.html"

    assert main(["site"]) == 0
    said = capsys.readouterr().out
    assert "Left out: the course that runs in a browser. It needs pip, npm" in said
    assert "There is no npm here" in said
    assert "Your first tool call" in lesson.read_text(encoding="utf-8")
    assert "Run this lesson" not in lesson.read_text(encoding="utf-8")

    (unset / "site/run").mkdir()
    (unset / "site/run/index.html").write_text("earlier")
    assert main(["site", "--readable-only"]) == 0
    assert "from an earlier build is still there" in capsys.readouterr().out
    assert (unset / "site/run/index.html").read_text() == "earlier"
    assert "Run this lesson" in lesson.read_text(encoding="utf-8")


def test_the_server_needs_only_python_and_serves_only_its_folder(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/python.mjs").write_text("mine")
    (tmp_path / "private.txt").write_text("not for the room")
    (tmp_path / "site/run/.git").mkdir(parents=True)
    for name in (".env", "run/.git/config"):
        (tmp_path / "site" / name).write_text("not for the room")
    hidden = [
        "/.env",
        "/%2Eenv",
        "/run/../.env?x",
        "/run/.git/config",
        "/run/.git/",
        "/run/",
        "/%00",
    ]
    if sys.platform != "win32":  # where a link takes a right that few have
        (tmp_path / "site/out").symlink_to(tmp_path)
        (tmp_path / "site/index.html").symlink_to(tmp_path / "site/.env")
        hidden += ["/out/private.txt", "/index.html", "/"]
    script, port = shutil.copy(serve.__file__, tmp_path / "site"), free_port()
    command = [sys.executable, "-S", script, "--no-browser", f"--port={port}"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert f"http://127.0.0.1:{port}/" in server.stdout.readline()
            with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
                found = client.get("/python.mjs")
                assert (found.text, found.headers["content-type"]) == ("mine", "text/javascript")
                for path in ["/%2e%2e/private.txt", *hidden]:
                    assert client.get(path).status_code == client.head(path).status_code == 404
            second = subprocess.run(command, capture_output=True, text=True)
            assert second.stderr.startswith(f"Port {port} cannot be used")
        finally:
            server.terminate()


def test_a_changed_file_is_sent_again_whatever_its_date(tmp_path):
    def publish(text):
        (tmp_path / "app.js").write_text(text)
        os.utime(tmp_path / "app.js", (499162500, 499162500))  # as npm dates its files

    with static_files(tmp_path) as server, httpx2.Client(trust_env=False) as client:
        address = f"http://127.0.0.1:{server.server_port}/app.js"
        publish("old")
        first = client.get(address).headers
        known = {"If-None-Match": first["etag"], "If-Modified-Since": first["last-modified"]}
        assert client.get(address, headers=known).status_code == 304
        publish("new")
        for name in known:
            assert client.get(address, headers={name: known[name]}).text == "new"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--model", "gone.gguf"], "There is no file gone.gguf"),
        (["--model", "page.gguf"], "page.gguf is not a GGUF file"),
        (["--model", "page.gguf", "--readable-only"], "--model would have no use"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_before_the_build(unset, capsys, options, said):
    (unset / "page.gguf").write_text("<html>")
    assert main(["site", *options]) == 1
    assert said in capsys.readouterr().err
    assert not (unset / "site").exists()


def test_a_sites_own_model_can_be_given_again_and_keeps_its_name(tmp_path):
    (tmp_path / "Small.v2.GGUF").write_bytes(b"GGUF....")
    for given in ("Small.v2.GGUF", "model.gguf"):
        add_model(tmp_path / given, tmp_path)
        assert (tmp_path / "model.gguf").read_bytes() == b"GGUF...."
        assert json.loads((tmp_path / "model.json").read_text()) == {"name": "Small.v2", "bytes": 8}
