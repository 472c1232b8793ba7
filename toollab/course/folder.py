"""A learner's lesson folder: filling it, updating it, and never losing their work."""

import hashlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from toollab.course.execute import read_lesson, write_lesson
from toollab.errors import CommandError
from toollab.files import read_versioned, replace_file
from toollab.jsontext import dumps
from toollab.models.recordings import FOLDER as RECORDINGS
from toollab.models.recordings import shipped_lessons

DEFAULT_FOLDER = "toollab-lessons"
STATE = ".toollab"
KIND, FORMAT = "list of copied files", 1


def lessons_in(folder: Path, names: list[str] | None = None) -> list[Path]:
    """All the notebooks, or those whose names start with one of `names`."""
    notebooks = sorted(folder.glob("*.ipynb"))
    chosen = []
    for name in names or []:
        start = name.zfill(2) if name.isdigit() else Path(name).name
        exact = [path for path in notebooks if path.stem == start]
        found = exact or [path for path in notebooks if path.name.startswith(start)]
        if len(found) != 1:
            raise CommandError(
                f"{name!r} must name one of: {', '.join(path.stem for path in notebooks)}."
            )
        chosen += found
    return chosen or notebooks


def course_files() -> list[Path]:
    """The course's files, relative to its folder."""
    course = shipped_lessons()
    patterns = ["*.ipynb", "data/**/*.*", "images/*", f"{RECORDINGS}/**/*.jsonl"]
    found = (path for pattern in patterns for path in sorted(course.glob(pattern)))
    return [path.relative_to(course) for path in found if path.suffix != ".pyc"]


class LessonFolder:
    """Keeps a fingerprint of each file as copied, to tell the learner's changes from ours."""

    def __init__(self, path: Path) -> None:
        if path.resolve() == shipped_lessons().resolve():
            raise CommandError(f"{path} holds the course's originals. Choose another folder.")
        self.path, self._list = path, path / STATE / "copied.json"
        self._list.parent.mkdir(parents=True, exist_ok=True)
        saved = read_versioned(self._list, KIND, FORMAT) if self._list.exists() else {}
        self._copied: dict[str, str] = saved.get("files", {})

    def fill(self) -> int:
        """Copy what is missing, and return how many files that was."""
        missing = [name for name in course_files() if not (self.path / name).exists()]
        for name in missing:
            self._copy(name)
        return len(missing)

    def outdated(self) -> list[Path]:
        """Files of which the course has a newer version than the one that was copied."""
        return [
            name
            for name in course_files()
            if self._copied.get(name.as_posix()) != _fingerprint(shipped_lessons() / name)
        ]

    def renew(self, names: list[Path]) -> Iterator[str]:
        """Copy these again. What was there is kept beside the copy, unless it was untouched."""
        for name in names:
            spare = self._spare_for(name)
            if spare:  # copied, not moved, so that a full disk leaves the lesson where it was
                replace_file(spare, (self.path / name).read_bytes())
            self._copy(name)
            kept = f"; the old one is now {spare.name}" if spare else ""
            yield f"{name.as_posix()} is fresh{kept}."

    def _spare_for(self, name: Path) -> Path | None:
        """Where to keep a file that is about to be replaced, if it is worth keeping."""
        target = self.path / name
        if not target.exists():
            return None
        as_copied = self._copied.get(name.as_posix())
        as_shipped = _fingerprint(shipped_lessons() / name)
        # Old recordings always stay: the learner's kept notebooks still ask for them.
        is_old_recording = name.parts[0] == RECORDINGS and as_copied != as_shipped
        if not is_old_recording and _fingerprint(target) in (as_copied, as_shipped):
            return None
        label = "earlier" if is_old_recording else "yours"
        spares = (target.with_stem(f"{target.stem}-{label}-{number}") for number in count(1))
        return next(path for path in spares if not path.exists())

    def _copy(self, name: Path) -> None:
        source, target = shipped_lessons() / name, self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if name.suffix == ".ipynb":
            write_lesson(target, without_outputs(read_lesson(source)))
        else:
            replace_file(target, source.read_bytes())
        self._copied[name.as_posix()] = _fingerprint(source)
        replace_file(self._list, dumps({"kind": KIND, "format": FORMAT, "files": self._copied}, 1))


def without_outputs(notebook: Any) -> Any:
    """The notebook as if it had never been run."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook


def _fingerprint(path: Path) -> str:
    """Of a notebook, only what was typed counts: running it is no change."""
    content = path.read_bytes()
    if path.suffix == ".ipynb":
        try:
            content = ascii(
                [cell.source for cell in read_lesson(path).cells if cell.source]
            ).encode()
        except CommandError:
            return "unreadable"
    return hashlib.sha256(content).hexdigest()
