"""Reading and writing the files that users keep."""

import hashlib
import json
import os
import tempfile
import time
from contextlib import AbstractContextManager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from toollab.text import Json

SECONDS_BETWEEN_TRIES = (0.01, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


class NewerFormatError(ValueError):
    """The file is sound, and a later release wrote it."""


def read_versioned(path: Path, kind: str, newest: int) -> Json:
    """Read a JSON file of ours, refusing any other kind and any newer format."""
    try:
        saved = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise ValueError(f"{path} is not a {kind}: it is not JSON, or was cut short.") from None
    return check_versioned(saved, str(path), kind, newest)


def check_versioned(saved: Any, name: str, kind: str, newest: int) -> Json:
    """Return data if it has this kind and a known format. `name` is what an error calls it."""
    match saved:
        case {"kind": found, "format": int(number)} if found == kind:
            if number > newest:
                raise NewerFormatError(f"{name} has the newer format {number}. Upgrade toollab.")
            return dict(saved)
    raise ValueError(f"{name} is not a {kind} from toollab.")


def replace_file(path: Path, content: str | bytes) -> None:
    """Write so that an interruption leaves either the old file or the new one."""
    try:
        _replace(path.resolve(), content)
    except OSError as error:
        # It names no file, or only the draft.
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


def _replace(path: Path, content: str | bytes) -> None:
    # Not in a temporary folder, whose owner-only access list a file keeps on Windows.
    draft = path.with_name(f".writing-{os.urandom(6).hex()}")
    mode = path.stat().st_mode if path.exists() else None
    create = partial(os.open, mode=0o666 if mode is None else 0o600)  # it may hold a key
    try:
        with open(draft, "xb", opener=create) as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        move_over(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    if mode is not None:
        path.chmod(mode)


def move_over(source: Path, target: Path) -> None:
    """Replace a file, and try again while Windows refuses because a program has it open."""
    for seconds in SECONDS_BETWEEN_TRIES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)


def free_name(path: Path, mark: str) -> Path:
    """Return a name beside the path that is not taken: its stem, then the mark and a number."""
    spares = (path.with_stem(f"{path.stem}{mark}{number}") for number in count(1))
    return next(spare for spare in spares if not spare.exists())


def lock_for(path: Path) -> AbstractContextManager[object]:
    """Return a lock on a file, across threads and processes, that leaves nothing beside it."""
    from filelock import FileLock  # slow to import

    name = hashlib.sha256(bytes(path)).hexdigest()[:16]
    return FileLock(Path(tempfile.gettempdir(), f"toollab-record-{name}.lock"))


def files_under(folder: Path) -> dict[Path, Path]:
    """Return each file at any depth, by its path within the folder."""
    return {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}


def copy_files(files: dict[Path, Path], folder: Path) -> None:
    """Copy each original into the folder, under the name that is its key."""
    for name, original in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        replace_file(folder / name, original.read_bytes())
