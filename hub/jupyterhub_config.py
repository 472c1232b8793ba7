"""One machine for a whole room. Run it as root; docs/hub.md has the steps.

Each learner is a system user with a password and a private home, so the operating system keeps
them apart. add_learners.py makes the accounts.
"""

import os
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

here = Path(__file__).resolve().parent
sys.path.insert(0, str(here))
from lifetime import ENDS_WITH_THE_HUB, FreshSpawner, claim  # noqa: E402
from returning import at_sign_in  # noqa: E402
from settings_checks import (  # noqa: E402
    check_certificate,
    check_language,
    check_lessons,
    check_model,
)

c = get_config()  # noqa: F821 (JupyterHub provides it)

scripts = Path(sys.executable).parent
learners_path = f"{scripts}:/usr/local/bin:/usr/bin:/bin"
os.environ["PATH"] = f"{learners_path}:{os.environ.get('PATH', '/sbin')}"  # Node may be on root's

state = Path(os.environ.get("TOOLLAB_HUB_STATE", "/var/lib/toollab-hub"))
state.mkdir(parents=True, exist_ok=True)
state.chmod(0o700)  # whoever reads the cookie secret can sign in as anyone
claim(state / "hub.pid")
c.JupyterHub.cookie_secret_file = str(state / "cookie_secret")
c.JupyterHub.db_url = f"sqlite:///{state / 'hub.sqlite'}"
c.ConfigurableHTTPProxy.pid_file = str(state / "proxy.pid")

# Passwords cross this connection, so anything wider than loopback needs a certificate.
c.JupyterHub.bind_url = os.environ.get("TOOLLAB_HUB_URL", "http://127.0.0.1:8000")
c.JupyterHub.ssl_cert = os.environ.get("TOOLLAB_HUB_CERT", "")
c.JupyterHub.ssl_key = os.environ.get("TOOLLAB_HUB_KEY", "")
certificate = [c.JupyterHub.ssl_cert, c.JupyterHub.ssl_key]
if any(certificate) or not c.JupyterHub.bind_url.startswith("http://127.0.0.1:"):
    check_certificate(*certificate)
    c.JupyterHub.bind_url = c.JupyterHub.bind_url.replace("http://", "https://", 1)

install_proxy = f"npm install --global --prefix {sys.prefix} configurable-http-proxy@5"
if not (proxy := shutil.which("configurable-http-proxy")):
    sys.exit(f"The hub needs its proxy. Run: {install_proxy}")
if any(certificate) and find_spec("configurable_http_proxy") and Path(proxy).parent == scripts:
    sys.exit(
        "The Python proxy cannot serve HTTPS. Run: "
        f"{scripts}/pip uninstall configurable-http-proxy && {install_proxy}"
    )
c.ConfigurableHTTPProxy.command = [*ENDS_WITH_THE_HUB, proxy]

group = os.environ.get("TOOLLAB_HUB_GROUP", "toollab")
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {group}
c.Authenticator.allow_existing_users = False  # leaving the group ends access
end_sessions = [*ENDS_WITH_THE_HUB, sys.executable, str(here / "end_sessions.py"), group]
c.JupyterHub.services = [{"name": "end-sessions", "command": end_sessions}]
c.JupyterHub.load_roles = [
    {"name": "end-sessions", "services": ["end-sessions"], "scopes": ["list:users", "delete:users"]}
]

# The lessons are copied as the learner, never as root, and never over their work.
start = "toollab start --no-launch toollab-lessons"
if language := os.environ.get("TOOLLAB_HUB_LANGUAGE"):
    check_language(language)
    # Only for a folder that has none, so that a learner's own choice stays.
    start += f" $(test -e toollab-lessons/.toollab/language.json || echo --language {language})"
if own_lessons := os.environ.get("TOOLLAB_HUB_LESSONS"):
    check_lessons(Path(own_lessons).resolve(), group)
    # If the folder goes wrong later, the log says why, and learners still get the course.
    start = f"({start} --lessons {shlex.quote(str(Path(own_lessons).resolve()))} || {start})"
start = f"umask 077 && {start}"
lab = 'jupyterhub-singleuser --LabApp.app_settings_dir="$HOME/toollab-lessons/.toollab"'
script = f'{start} && cd toollab-lessons && exec {lab} "$@"'  # a terminal opens where it runs
c.JupyterHub.spawner_class = FreshSpawner
c.Spawner.cmd = [*ENDS_WITH_THE_HUB, "/bin/sh", "-c", script, "sh"]
c.Spawner.notebook_dir = "~/toollab-lessons"
c.Spawner.default_url = "/lab/tree/start_here.ipynb"
c.Spawner.args = [
    # Over TCP, any user of the machine could listen to a kernel's output.
    "--KernelManager.transport=ipc",
    "--LabApp.extension_manager=readonly",
    # With no terminal of its own, Jupyter would start a login shell, which resets PATH.
    "--ServerApp.terminado_settings=shell_command=/bin/bash",
]
c.Spawner.start_timeout = c.Spawner.http_timeout = 600  # the whole room signs in at once

# A shared model is only the default, so a learner's own choice wins. No key is passed on.
check_model(state)
shared = {
    f"TOOLLAB_DEFAULT_{name}": os.environ.get(f"TOOLLAB_{name}", "")
    for name in ("PROVIDER", "MODEL", "BASE_URL", "RECORDED_FIRST")
}
environment = {
    "PATH": learners_path,
    "LANG": "C.UTF-8",
    "JUPYTER_PREFER_ENV_PATH": "1",
    "TOOLLAB_SHARED_SERVER": "1",  # no learner is offered a download, or starts an Ollama
} | {name: value for name, value in shared.items() if value}
c.Spawner.environment = environment
c.Authenticator.post_auth_hook = at_sign_in(start, environment)
