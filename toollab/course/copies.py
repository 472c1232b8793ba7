"""How the files of a lesson folder differ from their originals. Nothing here writes."""

import hashlib
from pathlib import Path

from pydantic import BaseModel

from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.damage import damage_to
from toollab.course.lesson_files import course_files, english_of, files_in, read_lesson
from toollab.course.notice import is_a_notice
from toollab.course.overview import START_PAGE
from toollab.course.own_lessons import ORIGINALS, STATE
from toollab.errors import CommandError
from toollab.files import read_versioned

LIST = Path(STATE, "copied.json")
KIND, FORMAT = "list of copied files", 1


class Copied(BaseModel):
    """What a folder remembers, to tell the learner's changes from ours."""

    files: dict[str, str]  # the fingerprint of each, as it was copied
    withdrawn: dict[str, str] = {}  # the name under which the learner's work on each is kept


def read_list(folder: Path) -> Copied:
    """Raises a ValueError if it is damaged."""
    if not (folder / LIST).exists():
        return Copied(files={})
    return Copied.model_validate(read_versioned(folder / LIST, KIND, FORMAT))


class Copies:
    """The files that were copied to a folder. Each is named by its path within that."""

    def __init__(self, path: Path, copied: Copied) -> None:
        self.path, self._copied = path, copied
        self._fingerprints: dict[Path, str] = {}  # of originals, since a notebook is slow to read

    def originals(self) -> dict[Path, Path]:
        """Each file that belongs here, with the original that it is a copy of."""
        kept = self.path / ORIGINALS
        own = {name: kept / name for name in files_in(kept, sorted(kept.glob("*.ipynb")))}
        return {name: shipped_lessons() / name for name in course_files()} | own

    def outdated(self) -> list[Path]:
        """Files of which the course has a newer version than the one that was copied."""
        return [
            name
            for name, original in self.originals().items()
            if self._as_copied(name) != self._as_shipped(original)
        ]

    def changed(self) -> list[Path]:
        """Files beside the notebooks that are neither as they were copied, nor as they are now."""
        return [
            name
            for name, original in self.originals().items()
            if name.suffix != ".ipynb" and not self._is_one_of_ours(name, original)
        ]

    def spoiled(self, with_notebooks: bool = True) -> dict[Path, str]:
        """Files that a lesson cannot use, each with what is wrong. Notebooks are slow to read."""
        originals = self.originals()
        notebooks = [name for name in originals if with_notebooks and name.suffix == ".ipynb"]
        return {
            name: damage
            for name in [*notebooks, *self.changed()]
            if (damage := damage_to(self.path / name, originals[name]))
        }

    def _holds_work(self, name: Path, original: Path) -> bool:
        return not self._is_one_of_ours(name, original) or _has_been_run(self.path / name)

    def _is_one_of_ours(self, name: Path, original: Path) -> bool:
        ours = self._copied.files.get(name.as_posix()), self._as_shipped(original)
        return fingerprint(self.path / name) in ours

    def _as_copied(self, name: Path) -> str:
        """A file that was put here by hand is taken as it is."""
        return self._copied.files.get(name.as_posix()) or fingerprint(self.path / name)

    def _as_shipped(self, original: Path) -> str:
        if original not in self._fingerprints:
            self._fingerprints[original] = fingerprint(original)
        return self._fingerprints[original]


def _has_been_run(path: Path) -> bool:
    """Outputs are work too: they may hold a live model's replies, or a stepper's transcript."""
    if path.suffix != ".ipynb" or path.name == START_PAGE:
        return False
    return any(cell.get("outputs") for cell in read_lesson(path).cells)


def fingerprint(path: Path) -> str:
    """Of a notebook, only what was typed counts: running or translating it is no change."""
    try:
        if path.suffix == ".ipynb":
            cells = (cell for cell in read_lesson(path).cells if not is_a_notice(cell))
            content = ascii([english_of(cell) for cell in cells if cell.source]).encode()
        else:
            content = path.read_bytes()
    except (CommandError, OSError, AttributeError):  # the last is a cell with a part missing
        return "unreadable"
    return hashlib.sha256(content).hexdigest()
