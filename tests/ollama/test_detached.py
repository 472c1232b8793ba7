"""The Ollama that toollab starts outlives whatever started it."""

import os
import signal
import subprocess
import sys

import fake_ollama
import pytest
from jupyter_client.manager import start_new_kernel
from processes import end

from toollab.errors import CommandError
from toollab.ollama import program
from toollab.ollama.server import Ollama


@pytest.fixture
def start(computer):
    """Code that starts the stand-in."""
    found = fake_ollama.install(computer.bin, "0.24.0")
    return (
        "from pathlib import Path\n"
        "from toollab.ollama import program, server\n"
        f"program.cache = lambda: Path({str(program.cache())!a})\n"
        f"program.start(server.Ollama({computer.url!r}), {str(found)!a})\n"
    )


def assert_it_runs_until_it_is_stopped(url):
    assert Ollama(url).version() == "0.24.0"
    assert program.stop_ours() == 1
    assert Ollama(url).version() is None


def test_it_outlives_a_kernels_interrupt_restart_and_end(computer, start):
    manager, client = start_new_kernel()
    try:
        assert client.execute_interactive(start, timeout=120)["content"]["status"] == "ok"
        manager.interrupt_kernel()
        manager.restart_kernel()
    finally:
        client.stop_channels()
        manager.shutdown_kernel()
    assert_it_runs_until_it_is_stopped(computer.url)


def test_it_outlives_a_terminal_that_is_closed(computer, start):
    shell = subprocess.Popen(
        [sys.executable, "-c", f"{start}print('up', flush=True); input()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert shell.stdout.readline().strip() == b"up"
    if os.name == "posix":
        os.killpg(shell.pid, signal.SIGHUP)
    else:  # as VS Code does. A console's own window ends those that are attached to it.
        end(shell)
    shell.communicate(timeout=60)  # which would wait for ever, if Ollama held this pipe
    assert_it_runs_until_it_is_stopped(computer.url)


@pytest.mark.parametrize("broken", [sys.executable, "no-such-program"])
def test_one_that_cannot_start_points_to_its_log(computer, broken):
    with pytest.raises(CommandError, match="Ollama did not start"):
        program.start(Ollama(computer.url), broken)
    assert program.log_file().read_bytes()
