"""The files that the README's first command installs, beside those that any such course needs."""

import subprocess
import sys
import tempfile
from pathlib import Path

UV = [sys.executable, "-m", "uv", "--quiet"]
BARE = ["jupyterlab", "ipywidgets", "openai", "pydantic", "nbval", "pytest"]


def megabytes(*packages):
    """Of a new environment that holds them, before any bytecode is written."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*UV, "venv", "--python", sys.executable, folder], check=True)
        subprocess.run([*UV, "pip", "install", "--python", folder, *packages], check=True)
        files = (path for path in Path(folder).rglob("*") if path.is_file())
        return sum(path.lstat().st_size for path in files if "lib64" not in path.parts) / 1e6


bare, ours = megabytes(*BARE), megabytes(Path(__file__).parents[1])
print(f"{', '.join(BARE)}: {bare:.0f} MB")
print(f"toollab: {ours:.0f} MB, {ours / bare:.2f}x (target: 1.6x)")
