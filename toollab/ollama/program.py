"""The `ollama` program: finding or fetching it, starting it, and stopping one that we started."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from toollab.errors import CommandError
from toollab.ollama import detached
from toollab.ollama.server import CONTEXT_TOKENS, Ollama
from toollab.runtime import IN_BROWSER

PINNED = "0.24"  # the recordings came from this release
FIRST_THAT_CANNOT_CONVERT = (0, 34, 1)
# Elsewhere the plain name picks a CUDA build of 600 MB.
PACKAGE = f"ollama {PINNED}.*" if sys.platform == "darwin" else f"ollama {PINNED}.* cpu*"
FETCHER = "py-rattler>=0.30,<1"  # too large to install for everyone, so pip gets it when needed
HOW_TO_INSTALL = (
    "You can install Ollama yourself, from https://ollama.com/download. Until then, the lessons "
    "run on recorded replies (`toollab model recorded`)."
)

if not IN_BROWSER:  # which has no build of it, and starts no server
    import psutil

# The pinned build listens here when the user's own Ollama has the usual port.
PINNED_URL = "http://127.0.0.1:11524/v1"
SECONDS_TO_START = 60


def cache() -> Path:
    """The user's cache folder for toollab."""
    return user_cache_path("toollab", appauthor=False)


def own_ollama() -> str | None:
    """The program, if the user has installed it."""
    beside_python = sysconfig.get_path("scripts")  # where conda puts it
    return shutil.which("ollama", path=beside_python) or shutil.which("ollama")


def fetched_ollama() -> str | None:
    """The pinned build, if all of it has been fetched."""
    if not (_prefix() / "complete").exists():
        return None
    folders = (str(_prefix() / name) for name in ("bin", "Library/bin", "Scripts"))
    return shutil.which("ollama", path=os.pathsep.join(folders))


def pinned_ollama() -> str:
    """The pinned build, which is fetched if need be."""
    if not fetched_ollama():
        try:
            _fetch()
        except Exception as error:
            raise CommandError(
                f"Ollama could not be fetched from conda-forge: {error}\n{HOW_TO_INSTALL}"
            ) from error
    if found := fetched_ollama():
        return found
    raise CommandError(f"conda-forge's package holds no ollama program. {HOW_TO_INSTALL}")


def can_convert(program: str) -> bool:
    """Whether it can make a 4-bit GGUF model from safetensors. If so, its help names that level."""
    return "q4_" in _said_by(program, "create", "--help").lower()


def server_can_convert(version: str) -> bool:
    """A server tells only its version, so its program is asked if that is on this computer."""
    own = own_ollama()
    # A running server's version comes first, and the program's own comes last.
    if own and _said_by(own, "--version").split()[-1:] == [version]:
        return can_convert(own)
    release = tuple(map(int, re.findall(r"\d+", version)[:3]))
    return bool(version) and release < FIRST_THAT_CANNOT_CONVERT


def _said_by(*command: str) -> str:
    said = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", timeout=60
    )
    return said.stdout + said.stderr


def _prefix() -> Path:
    return cache() / f"ollama-{PINNED}"


def _fetch() -> None:
    cache().mkdir(parents=True, exist_ok=True)
    with FileLock(cache() / "ollama.lock"), tempfile.TemporaryDirectory(dir=cache()) as fetcher:
        if fetched_ollama():  # another notebook has just done it
            return
        shutil.rmtree(_prefix(), ignore_errors=True)
        pip = ["-m", "pip", "install", "--no-user", "--no-compile", "--only-binary=:all:"]
        _run_python(*pip, "--disable-pip-version-check", "--target", fetcher, FETCHER)
        script = shutil.copy(Path(__file__).with_name("from_conda.py"), fetcher)
        _run_python(script, PACKAGE, _prefix(), cache())
        _show_it_its_libraries(sys.platform)
        (_prefix() / "complete").touch()


def _show_it_its_libraries(system: str) -> None:
    """Without those for this CPU it is slow, and conda-forge puts them where only Linux looks."""
    places = {  # where they are, and where Ollama's ml/path.go looks
        "win32": ("Library/lib/ollama", "Library/bin/lib/ollama"),
        "darwin": ("lib/ollama", "bin"),
    }
    if system in places:
        installed, sought = (_prefix() / place for place in places[system])
        if installed.is_dir():
            shutil.copytree(installed, sought, dirs_exist_ok=True)


def _run_python(*arguments: str | Path) -> None:
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise OSError(done.stderr.strip()[-600:])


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
        between = subprocess.run(
            [sys.executable, "-I", detached.__file__, program, "serve"],
            env=environment,
            cwd=cache(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
        )
    note = _note_on(int(between.stdout)) if between.stdout else None
    deadline = time.monotonic() + SECONDS_TO_START
    while not server.version():
        process = note and _still_running(note)
        if not process or time.monotonic() > deadline:
            _stop([process] if process else [])
            raise CommandError(f"Ollama did not start. Its reason is at the end of {log_file()}.")
        time.sleep(0.2)


def _note_on(pid: int) -> Path | None:
    """Write down that this process is ours, unless it has ended already."""
    note = cache() / f"started-{pid}.json"
    with suppress(psutil.NoSuchProcess):
        # A number alone could be another program's by the time that we stop it.
        started = {"pid": pid, "at": psutil.Process(pid).create_time()}
        note.write_text(json.dumps(started), encoding="utf-8")
        return note
    return None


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
