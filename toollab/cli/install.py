"""Install the course from this folder, with no network: python install.py TARGET

`toollab bundle` copies this file into a bundle, so it uses the standard library alone.
"""

import argparse
import io
import platform
import subprocess
import sys
import sysconfig
from pathlib import Path

OWN_LESSONS = "own-lessons"
LANGUAGE = "language.txt"  # holds the code that the bundle was made with


def this_platform() -> str:
    """This computer, as a bundle names it."""
    if sys.platform == "win32":  # an Arm computer may run a Python for x64
        return "windows-arm" if sysconfig.get_platform() == "win-arm64" else "windows"
    system, is_arm = platform.system().lower(), platform.machine().lower() in ("arm64", "aarch64")
    if system == "darwin":
        return "macos-arm" if is_arm else "macos-intel"
    return f"{system}-arm" if is_arm else system


def this_python() -> str:
    """This Python's version, such as 3.12."""
    return f"{sys.version_info.major}.{sys.version_info.minor}"


def run(cure: str, *command: object) -> None:
    """Run a command, and stop with the cure if it fails."""
    if subprocess.call([str(part) for part in command]):
        sys.exit(f"The installation stopped. {cure}")


def main() -> None:
    """Install the course from the bundle that holds this file."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe may not take the folder's name
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(description="Install toollab with no network.")
    parser.add_argument("target", type=Path, help="a folder on your own disk, such as course")
    parser.add_argument("--language", metavar="CODE", help="such as zh or en")
    given, here = parser.parse_args(), Path(__file__).resolve().parent
    target, language = given.target.resolve(), given.language
    if not language and (here / LANGUAGE).exists():
        language = (here / LANGUAGE).read_text(encoding="utf-8-sig").strip()
    pins = here / "requirements" / f"{this_platform()}-{this_python()}.txt"
    if not pins.exists():
        offered = ", ".join(sorted(path.stem for path in pins.parent.glob("*.txt")))
        sys.exit(
            f"This bundle has nothing for {pins.stem}. It has: {offered}.\n"
            "Run this with one of those Python versions, or ask for a bundle that has yours."
        )
    scripts = target / ".venv" / ("Scripts" if sys.platform == "win32" else "bin")
    print(f"Installing into {target}. This takes a minute or two.", flush=True)
    cure = "Choose a folder that you can write to. On Debian or Ubuntu, install python3-venv."
    run(cure, sys.executable, "-m", "venv", scripts.parent)
    pip = [scripts / "python", "-m", "pip", "--isolated", "--disable-pip-version-check", "install"]
    offline = [*pip, "--quiet", "--no-index", "--no-deps", "--find-links", here / "wheels"]
    cure = "Check that the disk has room, and copy the bundle again: it may be incomplete."
    run(cure, *offline, "--requirement", pins)
    run(cure, *offline, "--force-reinstall", "toollab")
    lessons = target / "toollab-lessons"
    options = ["--lessons", here / OWN_LESSONS] if (here / OWN_LESSONS).is_dir() else []
    options += ["--language", language] if language else []
    run(cure, scripts / "python", "-m", "toollab", "start", "--no-launch", lessons, *options)
    call = "& " if sys.platform == "win32" else ""  # PowerShell needs it before a quoted program
    program = scripts / "toollab"
    print(f'\nInstalled. To start, now and every time:\n\n  {call}"{program}" start "{lessons}"')


if __name__ == "__main__":
    main()
