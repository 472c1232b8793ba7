"""Fetching the pinned parts of the browser edition, with the user's own pip and npm."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from toollab.errors import CommandError
from toollab.library_internals import hide_isolation_from

PINS = Path(__file__).with_name("pins")
PYTHON = "3.14"
FOR_PYODIDE = [
    f"--python-version={PYTHON}",
    "--platform=pyemscripten_2026_0_wasm32",
    "--ignore-requires-python",  # an older pip compares that with its own Python
]
EXTENSIONS = "share/jupyter/labextensions"


@dataclass(frozen=True)
class Downloads:
    """A folder that `download` has filled."""

    folder: Path

    @property
    def builder(self) -> Path:
        """JupyterLite's command, for PYTHONPATH."""
        return self.folder / "builder"

    @property
    def packages(self) -> Path:
        """What the browser's Python can import."""
        return self.folder / "kernel"

    @property
    def kernel_extension(self) -> Path:
        """JupyterLite's Pyodide kernel."""
        return self.folder / "pyodide-kernel" / EXTENSIONS / "@jupyterlite/pyodide-kernel-extension"

    @property
    def widget_extensions(self) -> list[Path]:
        """The half of the widgets that runs in the page."""
        names = ("@jupyter-widgets/jupyterlab-manager", "anywidget")
        return [self.packages / EXTENSIONS / name for name in names]

    @property
    def node_modules(self) -> Path:
        """Pyodide, fflate for zip files, and wllama for the model in the page."""
        return self.folder / "node_modules"


def download(folder: Path) -> Downloads:
    """Raises a CommandError if a client is missing, or cannot get what is pinned."""
    npm = program("npm")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    pip += ["--only-binary=:all:", "--retries=1", "--no-user"]
    for name, target in {"builder": [], "pyodide-kernel": [], "kernel": FOR_PYODIDE}.items():
        run("pip", [*pip, *target, f"--target={folder / name}", "-r", PINS / f"{name}.txt"])
    shutil.copyfile(PINS / "package.json", folder / "package.json")
    quiet = ["--no-audit", "--no-fund", "--fetch-retries=0"]
    run("npm", [npm, "install", "--ignore-scripts", *quiet], cwd=folder)
    downloads = Downloads(folder)
    hide_isolation_from(downloads.kernel_extension)
    return downloads


def program(name: str) -> str:
    """The path of one of Node's programs."""
    if found := shutil.which(name):
        return found
    raise CommandError(f"There is no {name} here. It comes with Node.js.")


def run(
    name: str, command: list[str | Path], cwd: Path | None = None, env: dict[str, str] | None = None
) -> None:
    """Run a program, and show the end of what it said only if it fails."""
    done = subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise CommandError(f"{name} failed:\n{(done.stdout + done.stderr).strip()[-1500:]}")
