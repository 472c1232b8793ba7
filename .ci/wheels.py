"""Fails if the README's first command would need a compiler on an ordinary laptop.

pip takes the newest version of each package, whether or not that has a wheel. So this resolves
in the same way, and then asks for a wheel of each version that was chosen.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from toollab.cli.platforms import PLATFORMS, PYTHONS

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
# JupyterLab needs PyYAML, and no release of that has a wheel there. The README says so.
NOT_SUPPORTED = [("windows-arm", "3.11")]


def resolve(source, platform, python, *options, given=""):
    target = ["--python-platform", PLATFORMS[platform][0], "--python-version", python]
    command = [sys.executable, "-m", "uv", "pip", "compile", "--no-header", "--no-annotate"]
    return subprocess.run(
        [*command, source, *target, *options], input=given, capture_output=True, text=True
    )


def lacking(platform, python):
    def have_wheels(*pins):
        only = ["--offline", "--no-deps", "--only-binary", ":all:"]
        return resolve("-", platform, python, *only, given="\n".join(pins)).returncode == 0

    chosen = resolve(PROJECT, platform, python)
    if chosen.returncode:
        sys.exit(chosen.stderr)
    pins = chosen.stdout.split()
    return [] if have_wheels(*pins) else [pin for pin in pins if not have_wheels(pin)]


targets = [one for one in product(PLATFORMS, PYTHONS) if one not in NOT_SUPPORTED]
with ThreadPoolExecutor(12) as pool:  # most of the time is spent waiting for the index
    found = list(pool.map(lambda target: lacking(*target), targets))
for (platform, python), missing in zip(targets, found, strict=True):
    print(f"{platform}, Python {python}:", f"NO WHEEL for {missing}" if missing else "ok")
sys.exit(any(found))
