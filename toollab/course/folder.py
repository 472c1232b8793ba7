"""A learner's lesson folder: filling it, updating it, and never losing their work."""

import hashlib
from collections.abc import Iterator
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from toollab.connecting.course_recordings import FOLDER as RECORDINGS
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.lesson_files import (
    NUMBER,
    course_files,
    english_of,
    files_in,
    read_lesson,
    write_lesson,
)
from toollab.course.overview import START_PAGE, list_the_lessons
from toollab.course.own_lessons import ORIGINALS, STATE
from toollab.course.translation.catalogue import catalogue
from toollab.course.translation.lessons import translate_folder
from toollab.errors import CommandError
from toollab.files import NewerFormatError, read_versioned, replace_file
from toollab.language import language_of
from toollab.text import dumps

DEFAULT_FOLDER = "toollab-lessons"
KIND, FORMAT = "list of copied files", 1
LAB_SETTINGS = {  # JupyterLab's defaults for a lesson folder
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},  # it covers the lesson
    "@jupyterlab/filebrowser-extension:browser": {"showLastModifiedColumn": False},  # or cuts names
}


def lessons_in(folder: Path, names: list[str] | None = None) -> list[Path]:
    """All the notebooks, or those whose names start with one of `names`."""
    notebooks = sorted(folder.glob("*.ipynb"))
    return named(notebooks, names) if names else notebooks


def named(notebooks: list[Path], names: list[str]) -> list[Path]:
    """The one notebook that each name is the start of."""
    chosen = []
    for name in names:
        start = name.zfill(2) if name.isdigit() else Path(name).name
        exact = [path for path in notebooks if path.stem == start]
        found = exact or [path for path in notebooks if path.name.startswith(start)]
        if len(found) != 1:
            raise CommandError(
                f"{name!r} must name one of: {', '.join(path.stem for path in notebooks)}."
            )
        chosen += found
    return chosen


class LessonFolder:
    """Keeps a fingerprint of each file as copied, to tell the learner's changes from ours.

    It stays in the language that it has, unless it is given another.
    """

    def __init__(self, path: Path, language: str | None = None) -> None:
        if path.resolve() == shipped_lessons().resolve():
            raise CommandError(f"{path} holds the course's originals. Choose another folder.")
        code = language or language_of(path)
        self._catalogue = catalogue(code) if code else None
        self.path, self._list = path, path / STATE / "copied.json"
        self._list.parent.mkdir(parents=True, exist_ok=True)
        self._copied: dict[str, str] = {}
        self.repair = ""  # what to tell the user, if the list had to be made again
        try:
            if self._list.exists():
                saved = read_versioned(self._list, KIND, FORMAT)
                self._copied = TypeAdapter(dict[str, str]).validate_python(saved.get("files"))
        except NewerFormatError:
            raise
        except ValueError:
            self._list_again()

    def _list_again(self) -> None:
        """A file that differs from its original may be the learner's work, so it is not listed."""
        damaged = _free_name(self._list, "damaged")
        replace_file(damaged, self._list.read_bytes())
        for name, original in self.originals().items():
            copy, as_shipped = self.path / name, fingerprint(original)
            if copy.is_file() and fingerprint(copy) == as_shipped:
                self._copied[name.as_posix()] = as_shipped
        self._save_list()
        self.repair = (
            f"{self._list} was damaged, so it was made again. No lesson was changed, but one "
            f"that you have edited now counts as outdated. The old list is {damaged.name}."
        )

    def originals(self) -> dict[Path, Path]:
        """Each file that belongs here, with the original that it is a copy of."""
        kept = self.path / ORIGINALS
        own = {name: kept / name for name in files_in(kept, lessons_in(kept))}
        return {name: shipped_lessons() / name for name in course_files()} | own

    def adopt(self, files: dict[Path, Path]) -> None:
        """Keep the originals of an instructor's own lessons, whose folder may be a USB stick."""
        for name, original in files.items():
            kept = self.path / ORIGINALS / name
            kept.parent.mkdir(parents=True, exist_ok=True)
            replace_file(kept, original.read_bytes())

    def fill(self) -> int:
        """Copy what is missing, and return how many files that was."""
        originals = self.originals()
        missing = [name for name in originals if not (self.path / name).exists()]
        for name in missing:
            self._copy(name, originals[name])
        if missing:  # once is enough: a file that is not listed is taken as it is
            self._save_list()
        self._finish()
        return len(missing)

    def _finish(self) -> None:
        if self._catalogue:
            translate_folder(self.path, self._catalogue)
        list_the_lessons(self.path)

    def outdated(self) -> list[Path]:
        """Files of which the course has a newer version than the one that was copied."""
        return [
            name
            for name, original in self.originals().items()
            if self._as_copied(name) != fingerprint(original)
        ]

    def _as_copied(self, name: Path) -> str | None:
        """A file that was put here by hand is taken as it is."""
        copy = self.path / name
        return self._copied.get(name.as_posix()) or (fingerprint(copy) if copy.is_file() else None)

    def renew(self, names: list[Path]) -> Iterator[str]:
        """Copy these again. What was there is kept beside the copy, unless it was untouched."""
        originals = self.originals()
        for name in names:
            kept = self._keep(name, originals[name])
            self._copy(name, originals[name], is_again=True)
            self._save_list()
            yield f"{name.as_posix()} is fresh{kept}."
        self._finish()

    def withdraw(self, name: Path) -> str:
        """Take an own lesson's file away. It is kept under another name, unless it is untouched."""
        original = self.path / ORIGINALS / name
        kept = self._keep(name, original)
        (self.path / name).unlink(missing_ok=True)
        original.unlink()
        return f"{name.as_posix()} is withdrawn{kept}."

    def _keep(self, name: Path, original: Path) -> str:
        """It is copied, and not moved, so that a full disk leaves the lesson where it was."""
        if not (spare := self._spare_for(name, original)):
            return ""
        replace_file(spare, (self.path / name).read_bytes())
        return f"; the old one is now {spare.name}"

    def _spare_for(self, name: Path, original: Path) -> Path | None:
        """Where to keep a file that is about to be replaced, if it is worth keeping."""
        target = self.path / name
        if not target.exists():
            return None
        as_copied = self._copied.get(name.as_posix())
        as_shipped = fingerprint(original)
        # Old recordings always stay: the learner's kept notebooks still ask for them.
        is_old_recording = name.parts[0] == RECORDINGS and as_copied != as_shipped
        if is_old_recording:
            return _free_name(target, "earlier")
        if fingerprint(target) in (as_copied, as_shipped) and not _has_been_run(target):
            return None
        numbered = NUMBER.match(target.name) if target.suffix == ".ipynb" else None
        # Short enough for a list of files, in which it comes straight after its lesson.
        return _free_name(target.with_stem(numbered[1]) if numbered else target, "yours")

    def _copy(self, name: Path, source: Path, is_again: bool = False) -> None:
        target = self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if name.suffix == ".ipynb":
            fresh = without_outputs(read_lesson(source))
            if is_again:  # so that a tab which has it open can tell, and does not save over it
                fresh.metadata.setdefault("toollab", {})["renewed"] = datetime.now().isoformat()
            write_lesson(target, fresh)
        else:
            replace_file(target, source.read_bytes())
        self._copied[name.as_posix()] = fingerprint(source)

    def _save_list(self) -> None:
        replace_file(self._list, dumps({"kind": KIND, "format": FORMAT, "files": self._copied}, 1))


def _free_name(path: Path, label: str) -> Path:
    spares = (path.with_stem(f"{path.stem}-{label}-{number}") for number in count(1))
    return next(spare for spare in spares if not spare.exists())


def _has_been_run(path: Path) -> bool:
    """Outputs are work too: they may hold a live model's replies, or a stepper's transcript."""
    if path.suffix != ".ipynb" or path.name == START_PAGE:
        return False
    return any(cell.get("outputs") for cell in read_lesson(path).cells)


def without_outputs(notebook: Any) -> Any:
    """The notebook as if it had never been run."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook


def fingerprint(path: Path) -> str:
    """Of a notebook, only what was typed counts: running or translating it is no change."""
    content = path.read_bytes()
    if path.suffix == ".ipynb":
        try:
            content = ascii(
                [english_of(cell) for cell in read_lesson(path).cells if cell.source]
            ).encode()
        except CommandError:
            return "unreadable"
    return hashlib.sha256(content).hexdigest()
