"""`toollab doctor`: what goes wrong in the first ten minutes, and its cure."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from zoneinfo import ZoneInfo

from toollab import Model
from toollab.choosing import prove
from toollab.cli.folders import changed_note, find_lessons, holds_the_course
from toollab.cli.launch import use_this_environment
from toollab.connecting.connect import go_live, recorded
from toollab.connecting.settings import read_settings
from toollab.course.copies import LIST, Copies, read_list
from toollab.course.damage import spoiled_drawings
from toollab.course.grading import progress
from toollab.errors import CommandError, ModelError
from toollab.models.http import is_loopback

WIDGET_EXTENSION = "@jupyter-widgets/jupyterlab-manager"
PIP = "With this environment's Python, run: python -m pip install"
NO_LESSONS = "`toollab update` repairs the folder, keeping your work. `toollab start` makes one."
NO_MODEL = "`toollab model recorded` needs no model. If yours was still loading, try again."
SECONDS_FOR_THE_KERNEL, SECONDS_FOR_THE_MODEL = 20, 40
SHOWN_FILES = 5


def doctor(folder: Path | None) -> int:
    """Check the kernel, widgets, timezones, lessons and model. The output is safe to share."""
    start = folder or Path()
    folder = (find_lessons(start) if start.is_dir() else None) or start
    use_this_environment()
    print(f"toollab {version('toollab')}, Python {platform.python_version()}, {platform.system()}")
    checks: list[tuple[str, Callable[[], str], str]] = [
        ("kernel", _kernel, f"{PIP} --force-reinstall ipykernel"),
        ("widgets", _widgets, f"{PIP} --force-reinstall ipywidgets jupyterlab_widgets"),
        ("timezones", _timezones, f"{PIP} tzdata"),
        ("lessons", partial(_lessons, folder), NO_LESSONS),
        ("model", partial(_model, folder), NO_MODEL),
    ]
    failed = False
    for name, look, cure in checks:
        try:
            with warnings.catch_warnings(record=True) as warned:  # Python's form names paths
                line = f"ok    {name:10} {look()}"
        except Exception as error:
            cause = str(error) if isinstance(error, CommandError) else f"{type(error).__name__}."
            line, failed = f"FAIL  {name:10} {cause}\n{'Cure:':>16} {cure}", True
        notes = dict.fromkeys(f"{'Note:':>16} {one.message}" for one in warned)
        print(_without_paths("\n".join([line, *notes]), folder))
    return int(failed)


def _say_waiting(what: str, seconds: float) -> None:
    print(f"      Waiting up to {seconds:g} s for {what}…")


def _kernel() -> str:
    from jupyter_client.kernelspec import KernelSpecManager

    spec = KernelSpecManager().get_kernel_spec("python3")
    python = spec.argv[0]
    if python in ("python", "python3", "python{}.{}".format(*sys.version_info)):
        python = sys.executable  # as Jupyter itself reads these names
    _say_waiting("a kernel to start", SECONDS_FOR_THE_KERNEL)
    probe = "import ipykernel, os, sys, toollab; assert os.path.samefile(sys.prefix, sys.argv[1])"
    found = subprocess.run(
        [shutil.which(python) or python, "-c", probe, sys.prefix],
        capture_output=True,
        timeout=SECONDS_FOR_THE_KERNEL,
        env=os.environ | spec.env,
    )
    if found.returncode:
        raise CommandError("The python3 kernel does not start in the environment that has toollab.")
    return f"ipykernel {_at_least('ipykernel', (7, 4))}, in this environment"


def _widgets() -> str:
    import ipywidgets
    from jupyter_core.paths import jupyter_path
    from jupyterlab_server.config import get_page_config

    extensions = jupyter_path("labextensions")
    if not any(Path(place, WIDGET_EXTENSION, "package.json").exists() for place in extensions):
        raise CommandError("JupyterLab's widget extension is missing.")
    if not any(Path(place, "toollab", "package.json").exists() for place in extensions):
        raise CommandError("toollab's own extension is missing. First install toollab again.")
    if WIDGET_EXTENSION in get_page_config(extensions).get("disabledExtensions", ()):
        raise CommandError(
            f"It is switched off. First try: jupyter labextension enable {WIDGET_EXTENSION}"
        )
    return f"ipywidgets {ipywidgets.__version__}, JupyterLab {_at_least('jupyterlab', (4, 7))}"


def _at_least(package: str, oldest: tuple[int, ...]) -> str:
    installed = version(package)
    if tuple(map(int, re.findall(r"\d+", installed))) < oldest:
        raise CommandError(f"{package} {installed} is too old. First: pip install -U {package}")
    return installed


def _timezones() -> str:
    return f"{ZoneInfo('Asia/Shanghai')} and {ZoneInfo('America/New_York')} are known"


def _lessons(folder: Path) -> str:
    if not holds_the_course(folder):
        raise CommandError("There is no lesson folder here. If it is elsewhere, pass --folder.")
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        raise CommandError("The folder cannot be written. First go to one that can.") from None
    try:
        copies = Copies(folder, read_list(folder))
    except ValueError:
        raise CommandError(f"{LIST.as_posix()} is damaged or too new.") from None
    if spoiled := copies.spoiled() | spoiled_drawings(folder):
        found = [f"{name.as_posix()} {damage}." for name, damage in spoiled.items()]
        more = [f"{len(found) - SHOWN_FILES} more are spoiled."] if found[SHOWN_FILES:] else []
        raise CommandError(" ".join(found[:SHOWN_FILES] + more))
    if outdated := copies.outdated():
        warnings.warn(
            f"There is a newer version of {outdated[0].as_posix()} ({len(outdated)} in all). "
            "`toollab update` gets them, and keeps your work.",
            stacklevel=1,
        )
    if changed := copies.changed():
        warnings.warn(changed_note(changed), stacklevel=1)
    try:
        progress.read(folder / progress.FILE)
    except ValueError:
        raise CommandError(f"{progress.FILE} is damaged or too new. First rename it.") from None
    notebooks = [name for name in copies.originals() if name.suffix == ".ipynb"]
    return f"{len(notebooks)} notebooks, in a folder that can be written"


def _model(folder: Path) -> str:
    live = None
    try:
        settings = read_settings(folder)
        if settings.provider == "recorded":
            return prove(recorded(folder))
        place = " It is behind the recordings." if settings.replays else ""
        live = go_live(settings.provider, settings, timeout=SECONDS_FOR_THE_MODEL)
        _say_waiting(f"the model's server ({settings.provider}) to reply", SECONDS_FOR_THE_MODEL)
        return _without_host(prove(live) + place, live)
    except (ModelError, CommandError) as error:
        # A server's own words, after the colon, may name an account.
        first, *rest = re.sub(r" \((\w+): .*\)\.", r" (\1).", str(error), count=1).splitlines()
        said = ". ".join([first.partition(": ")[0].rstrip("."), *rest[-1:]])
        said = re.sub(r"timed out\..*", f"gave no reply in {SECONDS_FOR_THE_MODEL:g} s.", said)
        said = re.sub(r"no provider '.*'", "no such provider", said)
        raise CommandError(_without_host(said, live) if live else said) from None


def _without_host(text: str, live: Model) -> str:
    """An error has the host as the client spells it, which may differ from what was typed."""
    url = live.client.base_url
    if is_loopback(str(url)):
        return text
    spellings = "|".join(re.escape(x.rstrip(".")) for x in (url.raw_host.decode(), url.host))
    return re.sub(rf"(?i)(?<![a-z0-9])({spellings})(?![a-z0-9])", "[server]", text)


def _without_paths(text: str, folder: Path) -> str:
    if folder.is_absolute() or len(folder.parts) > 1:
        text = text.replace(str(folder), "[lessons]")
    return text.replace(str(folder.resolve()), "[lessons]").replace(str(Path.home()), "~")
