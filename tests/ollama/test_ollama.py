"""Getting Ollama and a model, against a stand-in. test_live_ollama.py does it for real."""

import hashlib
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import fake_ollama
import pytest
from processes import end, wait_for_port

from toollab import connect
from toollab.cli import main
from toollab.connecting.course_recordings import SMOLLM2
from toollab.connecting.settings import read_settings
from toollab.ollama import install, program
from toollab.ollama.download import download, size_and_tag
from toollab.ollama.server import Ollama


@pytest.fixture
def run_own(computer):
    """Start an Ollama of the user's own."""
    started = []

    def run(version, converts=None, folder=computer.bin):
        command = [fake_ollama.install(folder, version, converts), "serve"]
        started.append(subprocess.Popen(command, env=Ollama(computer.url).environment()))
        wait_for_port(urlsplit(computer.url).port, started[-1])

    yield run
    for server in started:
        end(server)


def test_with_only_python_it_fetches_ollama_once_and_can_stop_and_revive_it(computer, capsys):
    assert main(["model"]) == 0
    assert (connect().source, connect().name) == ("live", install.DEFAULT_MODEL)
    assert Ollama(computer.url).contexts(install.DEFAULT_MODEL)[0] == 16_384
    assert main(["model", "--stop"]) == 0
    assert Ollama(computer.url).version() is None
    assert main(["model", "--stop"]) == 0
    assert "No Ollama that toollab started" in capsys.readouterr().out
    assert main(["start", "--no-launch"]) == 0
    assert Ollama(computer.url).version() == "0.24.0"
    assert computer.fetched == ["ollama"]


def test_start_never_downloads(computer, unset, capsys):
    (unset / ".env").write_text("TOOLLAB_PROVIDER=ollama")
    assert main(["start", "--no-launch"]) == 0
    assert "`toollab model` fetches it" in capsys.readouterr().out
    assert computer.fetched == []


def test_a_failed_fetch_says_how_to_install_it(computer, unset, monkeypatch, capsys):
    def refuse():
        raise OSError("no route")

    monkeypatch.setattr(program, "_fetch", refuse)
    assert main(["model"]) == 1
    assert "no route\nYou can install Ollama yourself" in capsys.readouterr().err
    assert not (unset / ".env").exists()


def test_a_failed_pull_gives_ollamas_reason(computer, capsys):
    assert main(["model", "missing"]) == 1
    assert "could not pull missing: file does not exist" in capsys.readouterr().err


@pytest.mark.parametrize("is_running", [False, True])
@pytest.mark.parametrize("version", ["0.24.3", "0.32.0", "2.0.0"])
def test_an_able_ollama_of_your_own_converts_smollm2(computer, run_own, version, is_running):
    if is_running:
        run_own(version, converts=True)
    else:
        fake_ollama.install(computer.bin, version, converts=True)
    assert "conda-forge" not in "".join(install.downloads(SMOLLM2))
    assert main(["model", "smollm2"]) == 0
    assert set(computer.fetched) == {"weights"}
    assert Ollama(computer.url).contexts(SMOLLM2) == (8192, 8192)
    assert connect().name == SMOLLM2


@pytest.mark.parametrize("is_running", [False, True])
def test_the_pinned_build_converts_smollm2_where_yours_is_too_new(computer, run_own, is_running):
    if is_running:
        run_own("0.35.1")
    else:
        fake_ollama.install(computer.bin, "1.0.0")
    assert "conda-forge" in install.downloads(SMOLLM2)[0]
    assert main(["model", "smollm2"]) == 0
    assert computer.fetched[:2] == ["ollama", "weights"]
    assert read_settings().base_url == program.PINNED_URL
    assert main(["model", "--stop"]) == main(["start", "--no-launch"]) == 0
    assert Ollama(program.PINNED_URL).version() == "0.24.0"
    assert bool(Ollama(computer.url).version()) == is_running


@pytest.mark.parametrize(("version", "is_used"), [("0.34.0", True), ("0.34.1", False)])
def test_a_server_whose_program_is_elsewhere_goes_by_its_release(
    computer, run_own, unset, version, is_used
):
    run_own(version, folder=unset / "container")
    assert (install.url_for(SMOLLM2) == computer.url) == is_used


@pytest.mark.parametrize(
    ("system", "installed", "sought"),
    [("win32", "Library/lib/ollama", "Library/bin/lib/ollama"), ("darwin", "lib/ollama", "bin")],
)
def test_the_fetched_build_has_its_libraries_where_it_looks(computer, system, installed, sought):
    (program._prefix() / installed).mkdir(parents=True)
    (program._prefix() / installed / "ggml-cpu-haswell").touch()
    program._show_it_its_libraries(system)
    assert (program._prefix() / sought / "ggml-cpu-haswell").exists()


def test_a_server_that_gives_no_version_is_not_trusted_to_convert(computer):
    assert not program.server_can_convert("")


def test_a_named_server_that_is_too_new_is_refused_before_the_download(computer, run_own, capsys):
    run_own("0.35.1")
    assert main(["model", "smollm2", "--url", computer.url]) == 1
    assert "too new" in capsys.readouterr().err
    assert computer.fetched == []


def test_a_server_with_a_small_context_gets_a_copy_with_a_larger_one(computer, run_own):
    run_own("0.35.1")
    assert main(["model", "mine:1b"]) == 0
    assert connect().name == "mine:1b-toollab"
    contexts = [Ollama(computer.url).contexts(x)[0] for x in ("mine:1b", "mine:1b-toollab")]
    assert contexts == [4096, 16_384]


def test_stop_leaves_other_programs_alone(computer, run_own, capsys):
    run_own("0.35.1")
    program.cache().mkdir()
    reused = {"pid": os.getpid(), "at": 1}
    (program.cache() / "started-1.json").write_text(json.dumps(reused))
    assert main(["model", "--stop"]) == 1
    assert "not toollab's" in capsys.readouterr().err
    assert Ollama(computer.url).version()


@pytest.mark.parametrize("words", [["--stop", "smollm2"], ["recorded", "--recorded-first"]])
def test_flags_that_contradict_each_other(computer, unset, words):
    assert main(["model", *words]) == 1
    assert not (unset / ".env").exists()


CONTENT = bytes(range(256)) * 4000
ETAG = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def files():
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            is_large = self.path == "/large"
            linked = {"Location": "/", "X-Linked-Size": len(CONTENT), "X-Linked-ETag": f'"{ETAG}"'}
            self.send_response(302 if is_large else 200)
            for header in (linked if is_large else {"Content-Length": 7, "ETag": 'W/"a"'}).items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            server.starts.append(start)
            self.send_response(206 if server.takes_ranges else 200)
            self.end_headers()
            self.wfile.write(CONTENT[start if server.takes_ranges else 0 :])

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.starts = f"http://127.0.0.1:{server.server_port}/", []
        server.takes_ranges, server.handle_error = True, lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_an_interrupted_download_goes_on_from_where_it_stopped(unset, files, takes_ranges):
    def interrupt(progress):
        raise KeyboardInterrupt

    files.takes_ranges, target, seen = takes_ranges, unset / "weights", []
    with pytest.raises(KeyboardInterrupt):
        download(files.url, len(CONTENT), ETAG, target, "", interrupt)
    assert not target.exists()
    download(files.url, len(CONTENT), ETAG, target, "", seen.append)
    assert target.read_bytes() == CONTENT
    assert files.starts[0] == 0 < files.starts[1]
    assert seen[-1].bytes_done == seen[-1].bytes_in_all


def test_a_large_files_size_and_hash_come_from_its_redirect(unset, files):
    assert size_and_tag(f"{files.url}large") == (len(CONTENT), ETAG)
    assert size_and_tag(files.url) == (7, "a")


def test_a_damaged_download_is_not_kept(unset, files):
    with pytest.raises(OSError, match="arrived damaged"):
        download(files.url, len(CONTENT), "0" * 64, unset / "weights", "", lambda _: None)
    assert list(unset.iterdir()) == []
