import json
import os
import shutil
import signal
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import fake_ollama
import httpcore2
import pytest
from browser import chromium, jupyterlab
from edition import new_tab, static_files
from processes import free_port
from strict_server import StrictServer

from toollab.models.providers import PROVIDERS
from toollab.ollama import program, smollm2

# A shell's background job ignores Ctrl-C, and the tests of an interrupt would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Or each of a thousand clients would spend 30 ms on reading the same certificates.
httpcore2.default_ssl_context = cache(httpcore2.default_ssl_context)


@pytest.fixture
def server():
    with StrictServer() as running:
        yield running


@pytest.fixture
def computer(unset, monkeypatch):
    """A computer with no Ollama, whose ports are free and whose downloads are only noted."""
    url, fetched = f"http://127.0.0.1:{free_port()}/v1", []

    def fetch_ollama():
        fetched.append("ollama")
        fake_ollama.install(program._prefix() / "bin", "0.24.0")
        (program._prefix() / "complete").touch()

    def fetch_weights(name, downloads, report):
        fetched.append("weights")
        (downloads / name).write_text(json.dumps({"pre_tokenizer": {"pretokenizers": []}}))
        return downloads / name

    own = unset / "bin"
    monkeypatch.setitem(PROVIDERS, "ollama", replace(PROVIDERS["ollama"], base_url=url))
    monkeypatch.setattr(program, "PINNED_URL", f"http://127.0.0.1:{free_port()}/v1")
    monkeypatch.setattr(program, "cache", lambda: unset / ".cache")
    monkeypatch.setattr(smollm2, "cache", program.cache)
    monkeypatch.setattr(program, "own_ollama", lambda: shutil.which("ollama", path=own))
    monkeypatch.setattr(program, "_fetch", fetch_ollama)
    monkeypatch.setattr(smollm2, "_fetch", fetch_weights)
    monkeypatch.delenv("OLLAMA_CONTEXT_LENGTH", raising=False)
    (unset / ".toollab").mkdir()
    yield SimpleNamespace(url=url, fetched=fetched, bin=own)
    program.stop_ours()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    opened = browser.new_page(viewport={"width": 1280, "height": 1100})
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A user who has another Jupyter, with a broken kernel, and a shell that resets PATH."""
    home = tmp_path_factory.mktemp("home")
    kernel = home / ".local/share/jupyter/kernels/python3"
    kernel.mkdir(parents=True)
    spec = {"argv": ["/bin/false"], "display_name": "Other", "language": "python"}
    (kernel / "kernel.json").write_text(json.dumps(spec))
    (home / ".bashrc").write_text("export PATH=/usr/bin:/bin\n")
    return home


@pytest.fixture(scope="module")
def url(browser, home):
    if running := os.environ.get("TOOLLAB_TEST_LAB"):  # .ci/windows starts one under Wine
        yield running
        return
    with jupyterlab(home, {"JUPYTER_PREFER_ENV_PATH": "0"}) as address:
        yield address


@pytest.fixture(scope="session")
def built():
    """A site that was built with the example lessons."""
    return Path(os.environ["TOOLLAB_TEST_SITE"]).resolve()


@pytest.fixture(scope="module")
def site(built):
    """Its address, under a prefix."""
    with static_files(built.parents[1]) as server:
        yield f"http://127.0.0.1:{server.server_port}/{built.parent.name}/{built.name}"


@pytest.fixture
def tab():
    with new_tab() as opened:
        yield opened
