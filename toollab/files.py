"""Reading and writing the files that users keep."""

import hashlib
import json
import os
import tempfile
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from toollab.text import Json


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
    """The same for data that has been read. `name` is what an error calls it."""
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
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def lock_for(path: Path) -> AbstractContextManager[object]:
    """Held by one thread of one process at a time. It leaves nothing beside the file."""
    from filelock import FileLock  # slow to import

    name = hashlib.sha256(bytes(path)).hexdigest()[:16]
    return FileLock(Path(tempfile.gettempdir(), f"toollab-record-{name}.lock"))


def files_under(folder: Path) -> dict[Path, Path]:
    """Each file at any depth, by its name within the folder."""
    return {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
