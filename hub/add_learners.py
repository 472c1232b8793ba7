"""Make an account for each learner, and print its new password. Run it as root."""

import argparse
import os
import pwd
import re
import secrets
import subprocess
import sys
from pathlib import Path

GROUP = os.environ.get("TOOLLAB_HUB_GROUP", "toollab")
COMMENT = "toollab learner"
LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that can be misread on a paper slip


def add_learner(name: str) -> str:
    password = "-".join("".join(secrets.choice(LETTERS) for _ in range(4)) for _ in range(3))
    subprocess.run(["groupadd", "--force", GROUP], check=True)
    account = ["--create-home", "--groups", GROUP, "--shell", "/bin/bash"]
    subprocess.run(["useradd", *account, "--comment", COMMENT, name], check=True)
    Path(pwd.getpwnam(name).pw_dir).chmod(0o700)
    subprocess.run(["chpasswd"], input=f"{name}:{password}", text=True, check=True)
    return password


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", metavar="NAME")
    names = list(dict.fromkeys(parser.parse_args().names))
    taken = {account.pw_name for account in pwd.getpwall()}
    for name in names:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", name):
            sys.exit(f"{name!r} is no account name. Use a-z, digits, _ and -. Nobody was added.")
        if name in taken:
            sys.exit(f"{name} already has an account, which is left alone. Nobody was added.")
        if Path("/home", name).exists():
            sys.exit(f"/home/{name} holds someone's files. Move it first. Nobody was added.")
    if os.geteuid() != 0:
        sys.exit("Making accounts needs root. Run this with sudo.")
    for name in names:
        print(name, add_learner(name), flush=True)


if __name__ == "__main__":
    main()
