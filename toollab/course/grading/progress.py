"""Exercise verdicts, kept in the learner's own folder and sent nowhere."""

import os
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, TypeAdapter

from toollab.files import read_versioned, replace_file
from toollab.text import dumps

FILE = "progress.json"
KIND, FORMAT = "progress file", 1
MAX_BYTES = 5_000_000
CURE = "To start a new one, rename it. Your answers stay in the lessons: run their checks again."


class Record(BaseModel):
    """What is kept of one exercise."""

    solved: bool = False  # stays true, so experimenting afterwards costs nothing
    mistakes: dict[str, int] = {}  # how often each reason for "wrong" was given


def is_on() -> bool:
    """Tests and recording turn it off, so that they neither leave progress nor show any."""
    return os.environ.get("TOOLLAB_PROGRESS") != "off"


def read(path: Path) -> dict[str, Record]:
    """The records in a progress file, by exercise. A missing file has none."""
    if not path.exists():
        return {}
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is not a {KIND} of at most {MAX_BYTES:,} bytes.")
    saved = read_versioned(path, KIND, FORMAT)
    try:
        return TypeAdapter(dict[str, Record]).validate_python(saved.get("exercises"))
    except ValueError:
        raise ValueError(f"{path} is damaged: its exercises cannot be read.") from None


def keep(folder: Path, exercise: str, state: str, because: str) -> None:
    """Add a verdict to the folder's progress file."""
    with FileLock(folder / f".{FILE}.lock", timeout=20):  # each open lesson has its own kernel
        try:
            records = read(folder / FILE)
        except ValueError as error:
            raise ValueError(f"{error} {CURE}") from None
        record = records.setdefault(exercise, Record())
        if state == "right":
            record.solved = True
        else:
            record.mistakes[because] = record.mistakes.get(because, 0) + 1
        saved = {name: record.model_dump() for name, record in records.items()}
        replace_file(folder / FILE, dumps({"kind": KIND, "format": FORMAT, "exercises": saved}, 1))
