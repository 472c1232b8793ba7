"""Start a program that belongs to no one, and print its id: python detached.py COMMAND...

On Windows a kernel that restarts ends all its descendants. This process stands between and exits,
so the program has no ancestor left. It writes to this one's stderr.
"""

import subprocess
import sys


def start(command: list[str]) -> int:
    """Start it out of reach of Ctrl-C, and of a terminal that is closed."""
    flags = 0
    if sys.platform == "win32":  # a console of its own, which its children share and no one sees
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        stderr=sys.stderr,
        start_new_session=True,
        creationflags=flags,
    ).pid


if __name__ == "__main__":
    print(start(sys.argv[1:]))
