"""A learner's lesson folder: filling it, updating it, and never losing their work."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from toollab.connecting.course_recordings import FOLDER as RECORDINGS
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.copies import FORMAT, KIND, LIST, Copied, Copies, fingerprint, read_list
from toollab.course.damage import can_be_read
from toollab.course.lesson_files import NUMBER, course_files, read_lesson, write_lesson
from toollab.course.notice import notice_of, post
from toollab.course.overview import list_the_lessons
from toollab.course.own_lessons import ORIGINALS, STATE
from toollab.course.translation.catalogue import catalogue
from toollab.course.translation.lessons import translate_folder
from toollab.errors import CommandError
from toollab.files import NewerFormatError, copy_files, free_name, replace_file
from toollab.language import language_of, words_of
from toollab.text import dumps

DEFAULT_FOLDER = "toollab-lessons"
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


class LessonFolder(Copies):
    """Copies the originals to a folder, and keeps any work that a fresh copy would replace.

    It stays in the language that it has, unless it is given another.
    """

    def __init__(self, path: Path, language: str | None = None) -> None:
        if path.resolve() == shipped_lessons().resolve():
            raise CommandError(f"{path} holds the course's originals. Choose another folder.")
        super().__init__(path, Copied(files={}))
        code = language or language_of(path)
        self._catalogue = catalogue(code) if code else None
        (path / STATE).mkdir(parents=True, exist_ok=True)
        self.repair = ""  # what to tell the user, if the list had to be made again
        self.notice = ""  # what the start page tells them, once the folder is filled
        try:
            self._copied = read_list(path)
        except NewerFormatError:
            raise
        except ValueError:
            damaged = free_name(path / LIST, "-damaged-")
            replace_file(damaged, (path / LIST).read_bytes())
            self._save_list()
            self.repair = (
                f"{path / LIST} was damaged, so it was made again. No lesson was changed, but one "
                f"that you have edited now counts as outdated. The old list is {damaged.name}."
            )

    def adopt(self, files: dict[Path, Path]) -> None:
        """Keep the originals of an instructor's own lessons, whose folder may be a USB stick."""
        self._fingerprints.clear()
        copy_files(files, self.path / ORIGINALS)

    def fill(self) -> int:
        """Copy what is missing, and what is newer and replaces no work. Return how many files."""
        before, copied = dict(self._copied.files), 0
        for name, original in self.originals().items():
            if not (self.path / name).exists():
                self._copy(name, original)
                copied += 1
            elif before.get(name.as_posix()) != self._as_shipped(original):
                with suppress(OSError, CommandError):  # it stays outdated, and the lessons open
                    copied += self._catch_up(name, original)
        if self._copied.files != before:  # once is enough: _catch_up lists what this leaves out
            self._save_list()
        self._finish()
        return copied

    def _catch_up(self, name: Path, original: Path) -> bool:
        """Whether it was copied again."""
        if fingerprint(self.path / name) == self._as_shipped(original):
            self._copied.files[name.as_posix()] = self._as_shipped(original)
            return False
        if self._holds_work(name, original):
            return False
        self._keep(name, original)
        self._copy(name, original, is_again=True)
        return True

    def _finish(self) -> None:
        if self._catalogue:
            translate_folder(self.path, self._catalogue)
        list_the_lessons(self.path)
        spoiled = self.spoiled(with_notebooks=False)  # JupyterLab says so when one is opened
        outdated = [name for name in self.outdated() if name not in spoiled]
        withdrawn = {
            x: kept for x, kept in self._copied.withdrawn.items() if (self.path / kept).exists()
        }
        self.notice = notice_of(outdated, spoiled, withdrawn, words_of(self.path))
        post(self.notice, self.path)

    def renew(self, names: list[Path]) -> Iterator[str]:
        """Copy these again. What was there is kept beside the copy, unless it was untouched."""
        originals = self.originals()
        for name in names:
            kept = self._keep(name, originals[name])
            self._copy(name, originals[name], is_again=True)
            self._save_list()
            yield f"{name.as_posix()} is fresh{_where(kept)}."
        self._finish()

    def withdraw(self, name: Path) -> str:
        """Take an own lesson's file away. It is kept under another name, unless it is untouched."""
        original = self.path / ORIGINALS / name
        if kept := self._keep(name, original):
            self._copied.withdrawn[name.as_posix()] = kept
            self._save_list()
        (self.path / name).unlink(missing_ok=True)
        original.unlink()
        return f"{name.as_posix()} is withdrawn{_where(kept)}."

    def forget_withdrawn(self) -> None:
        """Take them off the start page."""
        self._copied.withdrawn.clear()
        self._save_list()

    def _keep(self, name: Path, original: Path) -> str:
        """Give the name of the spare, if one was worth making.

        It is copied, and not moved, so that a full disk leaves the lesson where it was.
        """
        target = self.path / name
        if not target.exists() or not (content := target.read_bytes()):
            return ""
        if self._holds_work(name, original):
            spare = free_name(self._place_for_work(name), "-yours-")
        elif name.parts[0] == RECORDINGS and content != original.read_bytes():
            spare = free_name(target, "-earlier-")  # the learner's kept notebooks still ask for it
        else:
            return ""
        replace_file(spare, content)
        return spare.relative_to(self.path).as_posix()

    def _place_for_work(self, name: Path) -> Path:
        """Beside the fresh copy, unless a lesson would find it there and fail."""
        target = self.path / name
        if name.suffix == ".ipynb" and (numbered := NUMBER.match(name.name)):
            # Short enough for a list of files, in which it comes straight after its lesson.
            return target.with_stem(numbered[1])
        if name.parts[0] == RECORDINGS:
            return target if can_be_read(target) else target.with_suffix(".txt")
        if len(name.parts) > 2 and name in course_files():  # in a project that is used whole
            return self.path / name.parts[0] / name.name
        return target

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
        self._copied.files[name.as_posix()] = self._as_shipped(source)
        self._copied.withdrawn.pop(name.as_posix(), None)

    def _save_list(self) -> None:
        saved = {"kind": KIND, "format": FORMAT} | self._copied.model_dump()
        replace_file(self.path / LIST, dumps(saved, 1))


def _where(kept: str) -> str:
    return kept and f"; the old one is now {kept}"


def without_outputs(notebook: Any) -> Any:
    """The notebook as if it had never been run."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook
