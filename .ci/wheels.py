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
# No version of it has a wheel there. It builds as plain Python if it finds no compiler, which
# .ci/windows tries.
PLAIN_PYTHON = {("windows-arm", "3.11"): "pyyaml=="}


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
    excused = PLAIN_PYTHON.get((platform, python), ())
    pins = [pin for pin in chosen.stdout.split() if not pin.startswith(excused)]
    return [] if have_wheels(*pins) else [pin for pin in pins if not have_wheels(pin)]


targets = list(product(PLATFORMS, PYTHONS))
with ThreadPoolExecutor(12) as pool:  # most of the time is spent waiting for the index
    found = list(pool.map(lambda target: lacking(*target), targets))
for (platform, python), missing in zip(targets, found, strict=True):
    print(f"{platform}, Python {python}:", f"NO WHEEL for {missing}" if missing else "ok")
sys.exit(any(found))
