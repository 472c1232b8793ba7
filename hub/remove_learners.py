"""Stop all that each learner is running, and remove their account. Run it as root."""

import argparse
import grp
import os
import pwd
import subprocess
import sys
from pathlib import Path

import psutil
from add_learners import COMMENT, GROUP


def is_a_learner(name: str) -> bool:
    """Whether add_learners.py made it, or it is in the group. No other account is touched."""
    made = {account.pw_name for account in pwd.getpwall() if account.pw_gecos == COMMENT}
    members = {one for group in grp.getgrall() if group.gr_name == GROUP for one in group.gr_mem}
    return name in made | members


def stop_processes(uid: int) -> None:
    """userdel refuses an account that has any."""
    theirs = [one for one in psutil.process_iter(["uids"]) if one.info["uids"].real == uid]
    for signal in ("-TERM", "-KILL"):
        subprocess.run(["pkill", signal, "--uid", str(uid)])
        _, theirs = psutil.wait_procs(theirs, timeout=10)


def remove_learner(name: str, delete_work: bool) -> str:
    account = pwd.getpwnam(name)
    subprocess.run(["usermod", "--lock", name], check=True)
    subprocess.run(["gpasswd", "--delete", name, GROUP], capture_output=True)
    stop_processes(account.pw_uid)
    command = ["userdel", *(["--remove"] if delete_work else []), name]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{name} is locked out, but was not removed. {done.stderr.strip()}")
    if delete_work:
        return f"{name} is removed, with their files."
    if Path(account.pw_dir).is_dir():
        os.chown(account.pw_dir, 0, 0)  # the next account may be given the same number
    return f"{name} is removed. Their files are still in {account.pw_dir}, for root alone."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.add_argument("--delete-work", action="store_true", help="delete their homes too")
    options = parser.parse_args()
    names = list(dict.fromkeys(options.names))
    for name in names:
        if not is_a_learner(name) or pwd.getpwnam(name).pw_uid == 0:
            sys.exit(f"{name!r} is no learner's account. Nobody was removed.")
    if os.geteuid() != 0:
        sys.exit("Removing accounts needs root. Run this with sudo.")
    for name in names:
        print(remove_learner(name, options.delete_work), flush=True)


if __name__ == "__main__":
    main()
