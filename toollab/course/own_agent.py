"""Lesson 23's last step: saving the agent's file, with the learner's five cells in it."""

import hashlib
import io
import shutil
from contextlib import redirect_stdout
from pathlib import Path

from toollab.course.exercises.agent_guards import (
    FOLDER,
    PARTS,
    agent_with,
    failing_guards,
    load,
    right_cells,
)
from toollab.errors import ExplainedError
from toollab.files import free_name, replace_file
from toollab.language import tr

STAMP = "as_built.txt"


def save_agent(name: str) -> None:
    """Write `agent.py` in this folder, if it passes the guards and would replace no edits."""
    file, stamp = Path(name, "agent.py"), Path(name, STAMP)
    as_saved = stamp.read_bytes().strip() if stamp.exists() else None
    if file.exists() and as_saved != _digest(file.read_bytes()):
        print(
            tr(
                "You have edited {file}, so it stays. To save your cells again, rename it.",
                file=file.as_posix(),
            )
        )
        return
    content = _checked_text().encode()
    if not (file.parent / "shop").exists():
        shutil.copytree(FOLDER / "shop", file.parent / "shop", copy_function=shutil.copyfile)
    if not file.exists() or file.read_bytes() != content or not file.with_stem("guards").exists():
        _write_and_keep_the_earlier(file.with_stem("guards"), (FOLDER / "guards.py").read_bytes())
        _write_and_keep_the_earlier(file, content)
        # With the line break, an old copy of the lesson takes the file for edited, and leaves it.
        replace_file(stamp, _digest(content) + b"\n")
    print(tr("Your agent is in {file}", file=file.as_posix()))


def _checked_text() -> str:
    """Each cell has passed alone. They must also pass together."""
    if missing := [part for part in PARTS if part not in right_cells]:
        raise ExplainedError(
            tr("Nothing was saved. Run these exercises again: {names}", names=", ".join(missing))
        )
    text = agent_with(right_cells)
    with redirect_stdout(io.StringIO()):
        failed = failing_guards(load(text))
    if failed:
        raise ExplainedError(
            tr(
                "Nothing was saved. Each cell passes alone, but in one file they fail: {names}",
                names=", ".join(failed),
            )
        )
    return text


def _write_and_keep_the_earlier(file: Path, content: bytes) -> None:
    if file.exists() and file.read_bytes() != content:
        spare = free_name(file, "_earlier_")
        replace_file(spare, file.read_bytes())
        print(tr("The earlier {name} is kept as {spare}", name=file.name, spare=spare.as_posix()))
    replace_file(file, content)


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
