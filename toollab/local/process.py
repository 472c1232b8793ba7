"""Starting Ollama in the background, and stopping one that we started."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from toollab.errors import CommandError
from toollab.local.ollama import CONTEXT_TOKENS, Ollama
from toollab.local.program import cache
from toollab.runtime import IN_BROWSER

if not IN_BROWSER:  # which has no build of it, and starts no server
    import psutil

# The pinned build listens here when the user's own Ollama has the usual port.
PINNED_URL = "http://127.0.0.1:11524/v1"
SECONDS_TO_START = 60


def log_file() -> Path:
    """Where an Ollama that we started writes."""
    return cache() / "ollama.log"


def start(server: Ollama, program: str) -> None:
    """Return once it answers. It stays up after this program ends."""
    defaults = {"OLLAMA_CONTEXT_LENGTH": str(CONTEXT_TOKENS)}
    environment = defaults | server.environment()
    if server == Ollama(PINNED_URL):  # two servers would prune each other's unfinished files
        environment["OLLAMA_MODELS"] = str(cache() / "models")
    cache().mkdir(parents=True, exist_ok=True)
    with log_file().open("ab") as log:
        process = subprocess.Popen(
            [program, "serve"],
            env=environment,
            cwd=cache(),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,  # or interrupting the kernel would stop it
        )
    # A number alone could be another program's by the time that we stop it.
    started = {"pid": process.pid, "at": psutil.Process(process.pid).create_time()}
    (cache() / f"started-{process.pid}.json").write_text(json.dumps(started), encoding="utf-8")
    deadline = time.monotonic() + SECONDS_TO_START
    while not server.version():
        if process.poll() is not None or time.monotonic() > deadline:
            process.terminate()
            raise CommandError(f"Ollama did not start. Its reason is at the end of {log_file()}.")
        time.sleep(0.2)


def stop_ours() -> int:
    """Stop each Ollama that `start` started, and return how many were still running."""
    stopped = 0
    for note in sorted(cache().glob("started-*.json")):
        if process := _still_running(note):
            _stop([process, *process.children(recursive=True)])
            stopped += 1
        note.unlink()
    return stopped


def _still_running(note: Path) -> "psutil.Process | None":
    with suppress(psutil.Error, ValueError, KeyError):
        started = json.loads(note.read_bytes())
        process = psutil.Process(started["pid"])
        is_same = abs(process.create_time() - started["at"]) < 2  # the system clock is adjusted
        if is_same and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def _stop(processes: list["psutil.Process"]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    for process in psutil.wait_procs(processes, timeout=10)[1]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
