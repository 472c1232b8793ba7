"""The `ollama` program: the user's own, or conda-forge's build in the user's cache."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from toollab.errors import CommandError

# The recordings came from this release, and later ones cannot convert a model from safetensors.
PINNED = "0.24"
# Elsewhere the plain name picks a CUDA build of 600 MB.
PACKAGE = f"ollama {PINNED}.*" if sys.platform == "darwin" else f"ollama {PINNED}.* cpu*"
FETCHER = "py-rattler>=0.30,<1"  # too large to install for everyone, so pip gets it when needed
HOW_TO_INSTALL = (
    "You can install Ollama yourself, from https://ollama.com/download. Until then, the lessons "
    "run on recorded replies (`toollab model recorded`)."
)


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


def version_of(program: str) -> str:
    """The version of this `ollama` program, or nothing if it gives none."""
    said = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=60)
    # A running server's version comes first, and the program's own comes last.
    versions = re.findall(r"\d+\.\d+\.\d+", said.stdout + said.stderr)
    return versions[-1] if versions else ""


def can_convert(version: str) -> bool:
    """Whether this release can build a model from safetensors."""

    def release(text: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", text)[:2]]

    return bool(version) and release(version) <= release(PINNED)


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
        (_prefix() / "complete").touch()


def _run_python(*arguments: str | Path) -> None:
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise OSError(done.stderr.strip()[-600:])
