"""One machine for a whole room. Run it as root; docs/hub.md has the steps.

Each learner is a system user with a password and a private home, so the operating system keeps
them apart. add_learners.py makes the accounts.
"""

import os
import sys
from pathlib import Path

c = get_config()  # noqa: F821 (JupyterHub provides it)

scripts = Path(sys.executable).parent
os.environ["PATH"] = f"{scripts}:/usr/local/bin:/usr/bin:/bin"

state = Path(os.environ.get("TOOLLAB_HUB_STATE", "/var/lib/toollab-hub"))
state.mkdir(parents=True, exist_ok=True)
state.chmod(0o700)  # whoever reads the cookie secret can sign in as anyone
c.JupyterHub.cookie_secret_file = str(state / "cookie_secret")
c.JupyterHub.db_url = f"sqlite:///{state / 'hub.sqlite'}"
c.ConfigurableHTTPProxy.pid_file = str(state / "proxy.pid")

# Passwords cross this connection, so anything wider than loopback needs a certificate.
c.JupyterHub.bind_url = os.environ.get("TOOLLAB_HUB_URL", "http://127.0.0.1:8000")
c.JupyterHub.ssl_cert = os.environ.get("TOOLLAB_HUB_CERT", "")
c.JupyterHub.ssl_key = os.environ.get("TOOLLAB_HUB_KEY", "")
if not c.JupyterHub.bind_url.startswith("http://127.0.0.1:") and not c.JupyterHub.ssl_cert:
    sys.exit("To serve beyond this machine, set TOOLLAB_HUB_CERT and TOOLLAB_HUB_KEY.")

c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {os.environ.get("TOOLLAB_HUB_GROUP", "toollab")}
c.Authenticator.allow_existing_users = False  # leaving the group ends access

# The lessons are copied as the learner, never as root, and never over their work.
c.Spawner.cmd = [
    "/bin/sh",
    "-c",
    'umask 077 && toollab start --no-launch && exec jupyterhub-singleuser "$@"',
    "sh",
]
c.Spawner.notebook_dir = "~/toollab-lessons"
c.Spawner.default_url = "/lab/tree/start_here.ipynb"
c.Spawner.args = [
    # Over TCP, any user of the machine could listen to a kernel's output.
    "--KernelManager.transport=ipc",
    "--LabApp.extension_manager=readonly",
]
c.Spawner.start_timeout = c.Spawner.http_timeout = 600  # the whole room signs in at once

# Recorded replies, unless the hub was started with a shared model. No key is passed on.
shared = ("TOOLLAB_PROVIDER", "TOOLLAB_MODEL", "TOOLLAB_BASE_URL")
c.Spawner.environment = {
    "PATH": os.environ["PATH"],
    "LANG": "C.UTF-8",
    "JUPYTER_PREFER_ENV_PATH": "1",
    "TOOLLAB_PROVIDER": "recorded",
    "TOOLLAB_SHARED_SERVER": "1",  # no learner's start-up should launch an Ollama of their own
} | {name: os.environ[name] for name in shared if os.environ.get(name)}
