"""`toollab grade`: our own copy of lesson 24's suite, on files that learners wrote."""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from toollab.course.exercises.oncall_drafts import FOLDER
from toollab.course.exercises.oncall_suite import scenarios
from toollab.errors import CommandError
from toollab.text import printable

MAX_SECONDS = 120  # for one file, where the solution needs two
# Only these variables are passed on, so that none of the instructor's keys is.
PASSED_ON = ("PATH", "PYTHONPATH", "HOME", "SYSTEMROOT", "USERPROFILE", "APPDATA", "TEMP")
IN_A_FOLDER = ("assistant.py", "my_oncall/assistant.py", "toollab-lessons/my_oncall/assistant.py")


def grade(files: list[Path]) -> int:
    """Print each file's score, and why each scenario that failed did."""
    results = [_grade_one(file) for file in list(map(_assistant_in, files))]
    return int(not all(results))


def _assistant_in(place: Path) -> Path:
    for file in [place, *(place / name for name in IN_A_FOLDER)]:
        if file.suffix == ".py" and file.is_file():
            _refuse_to_lend_root(file)
            return file
    raise CommandError(f"{place} is no Python file, and holds no my_oncall/assistant.py.")


def _refuse_to_lend_root(file: Path) -> None:
    """The hub's other commands are run as root, so this one would be too."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    if is_root and (file.lstat().st_uid or file.parent.lstat().st_uid):
        raise CommandError(
            f"{file} is another user's, and its code would run as root. "
            "Put `runuser -u NAME --` before the command, to run it as that user."
        )


def _grade_one(file: Path) -> bool:
    try:
        report = _run_the_suite(file)
    except subprocess.TimeoutExpired:
        print(printable(f"{file}: no score, as it was stopped after {MAX_SECONDS} seconds."))
        return False
    passed = set(re.findall(r"(?m)^PASSED .*?::(\w+)", report)) & scenarios().keys()
    reasons = dict(re.findall(r"(?m)^FAILED .*?::(\w+) - (?:\S+Failure: )?(.*)", report))
    print(printable(f"{file}: {len(passed)} of {len(scenarios())}"))
    for name in (name for name in scenarios() if name not in passed):
        print(printable(f"  FAIL {name}: {reasons.get(name, 'it ended the whole run.')}"))
    return len(passed) == len(scenarios())


def _run_the_suite(file: Path) -> str:
    command = [sys.executable, "-B", "-X", "utf8", "-m", "pytest", str(FOLDER), "-rpf", "--tb=no"]
    command += ["-p", "no:cacheprovider", f"--assistant={file.absolute()}"]
    env = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
    env |= {"COLUMNS": "1000", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        ran = subprocess.run(
            command,
            cwd=scratch,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=MAX_SECONDS,
        )
    return ran.stdout
