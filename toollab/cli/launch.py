"""Starting JupyterLab so that its kernel and its terminal use this environment."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

from toollab.course.folder import LAB_SETTINGS
from toollab.course.own_lessons import STATE
from toollab.course.translation.catalogue import catalogue
from toollab.files import replace_file
from toollab.language import ENGLISH, language_of
from toollab.text import dumps

SCRIPTS = sysconfig.get_path("scripts")


def use_this_environment() -> None:
    """Do for child processes what activating the environment would."""
    for name, first in {
        "PATH": SCRIPTS,
        "JUPYTER_PATH": str(Path(sys.prefix, "share", "jupyter")),
    }.items():
        os.environ[name] = os.pathsep.join(filter(None, [first, os.environ.get(name)]))
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"


def write_lab_settings(folder: Path) -> None:
    """JupyterLab's defaults for this folder, and its language for our extension."""
    replace_file(folder / STATE / "overrides.json", dumps(LAB_SETTINGS))
    chosen = catalogue(language_of(folder) or ENGLISH)
    language = {"tag": chosen.tag, "words": chosen.for_javascript}
    page = {"toollabLanguage": json.dumps(language)}  # Jupyter would keep only a dict's keys
    replace_file(folder / STATE / "page_config.json", json.dumps(page))


def launch(folder: Path, notebook: str, options: list[str]) -> int:
    """Open a notebook in JupyterLab, which takes over this process where it can."""
    folder = folder.resolve()
    config = folder / STATE / "jupyter.json"
    server = {"terminado_settings": _terminal(folder / STATE), "root_dir": str(folder)}
    lab = {"default_url": f"/lab/tree/{notebook}", "app_settings_dir": str(folder / STATE)}
    # In ASCII, since Jupyter reads it in the system's code page.
    config.write_text(json.dumps({"ServerApp": server, "LabApp": lab}), encoding="ascii")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # usual in containers
        options = [*options, "--allow-root"]
    command = [sys.executable, "-m", "jupyterlab", f"--config={config}", *options]
    if os.name == "posix":
        os.chdir(folder)
        os.execv(sys.executable, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # JupyterLab handles Ctrl-C itself
    return subprocess.call(command, cwd=folder)


def _terminal(state: Path) -> dict[str, list[str]]:
    """A shell's start-up files may put another Python first, so ours goes on PATH after them."""
    if os.name != "posix":
        return {}
    shell = os.environ.get("SHELL") or shutil.which("bash") or "sh"
    name = Path(shell).name
    if name not in ("bash", "zsh"):
        return {"shell_command": [shell]}
    script = state / f".{name}rc"
    script.write_text(
        f"unset ZDOTDIR\n[ -f ~/.{name}rc ] && . ~/.{name}rc\n"
        f'export PATH={shlex.quote(SCRIPTS)}:"$PATH"\n',
        encoding="utf-8",
    )
    if name == "zsh":
        return {"shell_command": ["env", f"ZDOTDIR={state}", shell]}
    return {"shell_command": [shell, "--rcfile", str(script)]}
