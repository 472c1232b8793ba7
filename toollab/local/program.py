"""The `ollama` program: the user's own, or conda-forge's build in the user's cache."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from toollab.errors import CommandError
from toollab.tools.running import in_thread

# The recordings came from this release, and later ones cannot convert a model from safetensors.
PINNED = "0.24"
# Elsewhere the plain name picks a CUDA build of 600 MB.
PACKAGE = f"ollama {PINNED}.*" if sys.platform == "darwin" else f"ollama {PINNED}.* cpu*"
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
            in_thread(_fetch).result()  # a kernel's own thread already runs an event loop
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
    from rattler import Gateway, VirtualPackage, install, solve

    async def solve_and_install() -> None:
        packages = await solve(
            ["conda-forge"],
            [PACKAGE],
            gateway=Gateway(cache_dir=cache() / "conda-index"),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(packages, _prefix(), cache() / "conda-packages", show_progress=False)

    cache().mkdir(parents=True, exist_ok=True)
    with FileLock(cache() / "ollama.lock"):  # an interrupted fetch may still be finishing
        if not fetched_ollama():
            shutil.rmtree(_prefix(), ignore_errors=True)
            asyncio.run(solve_and_install())
            (_prefix() / "complete").touch()
