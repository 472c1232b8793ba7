"""One hub at a time, and nothing that outlives it with its old settings."""

import fcntl
import os
import sys
from pathlib import Path

from jupyterhub.spawner import LocalProcessSpawner

# Linux stops a command that starts with this when the hub ends, even by a hang-up or a kill.
ENDS_WITH_THE_HUB = ["setpriv", "--pdeathsig", "TERM"]


class FreshSpawner(LocalProcessSpawner):
    """Takes over no server of an earlier hub. One that is still there is on its way out."""

    def load_state(self, state: dict) -> None:
        super().load_state(state | {"pid": 0})


def claim(pid_file: Path) -> None:
    """Write the hub's process number, and hold a lock on that file until the hub ends."""
    held = os.open(pid_file, os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(f"The hub is already running. To stop it: kill {pid_file.read_text().strip()}")
    os.ftruncate(held, 0)
    os.write(held, f"{os.getpid()}\n".encode())
